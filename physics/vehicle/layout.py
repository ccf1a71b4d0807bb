"""What follows from where the wheels stand: their axles, and the weight that each carries."""

from collections.abc import Sequence
from statistics import fmean
from typing import Protocol

import numpy as np

from ..vectors import Vec3, sub
from .tolerances import BALANCED

LIGHTEST_SHARE = 1e-4  # of the weight; a wheel with less is as good as lifted
NEWTON_STEPS = 40


class PlacedWheel(Protocol):
    @property
    def center(self) -> Vec3: ...

    @property
    def radius(self) -> float: ...


def axles(wheels: Sequence[PlacedWheel]) -> list[list[int]]:
    """Indices of the wheels by axle, front to back, and from left to right within each."""
    rows: list[list[int]] = []
    for index in sorted(range(len(wheels)), key=lambda index: wheels[index].center[1]):
        wheel = wheels[index]
        if rows and wheel.center[1] - wheels[rows[-1][0]].center[1] < wheel.radius / 2:
            rows[-1].append(index)
        else:
            rows.append([index])
    return [sorted(row, key=lambda index: -wheels[index].center[0]) for row in rows]


def in_line(wheels: Sequence[PlacedWheel]) -> bool:
    """Whether there are just two, and one runs in the track of the other."""
    if len(wheels) != 2:
        return False
    (x, y, _), radius = sub(wheels[0].center, wheels[1].center), min(wheel.radius for wheel in wheels)
    return abs(x) < radius / 2 and abs(y) > max(wheel.radius for wheel in wheels)


def front_axle(wheels: Sequence[PlacedWheel]) -> Vec3:
    """The ground under the middle of the first axle."""
    centers = [wheels[index].center for index in axles(wheels)[0]]
    return fmean(center[0] for center in centers), fmean(center[1] for center in centers), 0.0


def load_shares(wheels: Sequence[PlacedWheel], center_of_mass: Vec3) -> list[float]:
    """The share of the weight on each wheel at rest.

    Past three wheels, statics leaves a choice. Shares in proportion to exp(tilt · arm) are the most even
    ones that balance, and are never negative. Newton's method finds the tilt.
    """
    arms = np.array([wheel.center[:2] for wheel in wheels]) - center_of_mass[:2]
    if in_line(wheels):  # A rider balances it sideways, so only the weight front to back counts.
        if abs(arms[:, 0].mean()) > wheels[0].radius:
            raise ValueError(f"center_of_mass must lie over 2 wheels in line, not at {center_of_mass}")
        arms = arms[:, 1:]
    spread = np.linalg.svd(arms - arms.mean(axis=0), compute_uv=False)
    if spread[-1] <= spread[0] * LIGHTEST_SHARE:
        raise ValueError("wheels must not all stand in one line")
    arms /= spread[0]
    tilt = np.zeros(len(spread))
    for _ in range(NEWTON_STEPS):
        exponents = arms @ tilt
        shares = np.exp(exponents - exponents.max())
        shares /= shares.sum()
        if shares.min() < LIGHTEST_SHARE**2:
            break
        moment = shares @ arms
        if np.abs(moment).max() < BALANCED:
            if shares.min() < LIGHTEST_SHARE:
                break
            return shares.tolist()
        offsets = arms - moment
        change = np.linalg.solve((offsets.T * shares) @ offsets, moment)
        tilt -= change / max(1.0, np.abs(offsets @ change).max() / 2)
    place = ", ".join(f"{each:.3g}" for each in center_of_mass)
    raise ValueError(f"center_of_mass must lie between the wheels, seen from above, not at ({place})")


def tipping_arm(wheels: Sequence[PlacedWheel], center_of_mass: Vec3) -> float:
    """How far it is sideways from the centre of mass to the nearer edge of the ground between the wheels."""
    x, y, _ = center_of_mass
    front = [wheel.center for wheel in wheels if wheel.center[1] <= y]
    rear = [wheel.center for wheel in wheels if wheel.center[1] > y]
    sides = [a[0] + (b[0] - a[0]) * (y - a[1]) / (b[1] - a[1]) for a in front for b in rear]
    return min(max(sides, default=x) - x, x - min(sides, default=x))


def mirrored(*left: Vec3) -> tuple[Vec3, ...]:
    """Points of the left side, each followed by its mirror image on the right."""
    return tuple((side * x, y, z) for x, y, z in left for side in (1, -1))
