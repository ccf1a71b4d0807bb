"""Picks the road wheels: paired left and right about one centre line, and standing on one plane."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from math import cos, sin, tan

import numpy as np

from . import tolerances as tol
from .islands import Array, lengths
from .rounds import UP, Round, unit

_FEWEST = 3  # Two wheels are in line or on one axle, and are found in other ways.
_MAX_CANDIDATES = 80  # the largest; sixteen twin wheels leave room for many decoys


@dataclass(frozen=True, eq=False)
class WheelLayout:
    """Road wheels, and the frame that they give the vehicle."""

    wheels: list[Round]
    origin: Array  # on the ground, midway between the end axles
    axes: Array  # rows: left, back, up

    def local(self, points: Array) -> Array:
        return (points - self.origin) @ self.axes.T

    @cached_property
    def hubs(self) -> Array:
        return self.local(np.array([wheel.center for wheel in self.wheels]))

    @cached_property
    def radii(self) -> Array:
        return np.array([wheel.radius for wheel in self.wheels])

    @cached_property
    def axles(self) -> list[Array]:
        """The indices of the wheels on each axle, from −Y to +Y."""
        order = np.argsort(self.hubs[:, 1])
        apart = np.diff(self.hubs[order, 1]) > 2 * tol.ABREAST * self.radii.min()
        return np.split(order, np.flatnonzero(apart) + 1)

    @cached_property
    def axle_places(self) -> Array:
        """The Y of each axle."""
        return np.array([self.hubs[axle, 1].mean() for axle in self.axles])

    @property
    def is_in_line(self) -> bool:
        """Whether it is a two-wheeler's."""
        return len(self.wheels) == len(self.axles) == 2

    def ordered(self) -> "WheelLayout":
        """The wheels run front to back, left before right, and their axes point left."""
        wheels = [self.wheels[i] for axle in self.axles for i in axle[np.argsort(-self.hubs[axle, 0])]]
        left = self.axes[0]
        return replace(
            self, wheels=[replace(w, axis=w.axis if w.axis @ left > 0 else -w.axis) for w in wheels]
        )

    def rotated(self, turn: Array, pivot: Array) -> "WheelLayout":
        wheels = [wheel.rotated(turn, pivot) for wheel in self.wheels]
        return WheelLayout(wheels, turn @ (self.origin - pivot) + pivot, self.axes @ turn.T)

    def turned(self) -> "WheelLayout":
        """Facing the other way."""
        return replace(self, axes=self.axes * [[-1], [-1], [1]])


def find_layout(candidates: list[Round]) -> WheelLayout | None:
    """Each pair proposes a centre line. The one that puts the most wheel on the ground wins."""
    wheels = sorted(candidates, key=lambda wheel: (not wheel.marked, -wheel.radius))[:_MAX_CANDIDATES]
    best, best_score = None, 0.0
    pairs = _pairs(wheels)
    seen: set[tuple[Round, ...]] = set()
    for pair in pairs:
        if pair in seen or (best and pair[0].radius < tol.SMALLEST_WHEEL * best[0][0].radius):
            continue
        axles = _axles(pair, pairs, wheels)
        seen.update(axles)
        score, standing = _standing(axles, _frame(pair[0].center - pair[1].center))
        if score > best_score:
            best, best_score = standing, score
    if best is None:
        return _marked_layout([wheel for wheel in wheels if wheel.marked])
    layout = _fit_frame(best)
    odd = [wheel for wheel in wheels if wheel not in layout.wheels and _belongs(wheel, layout)]
    return replace(layout, wheels=_join_twins(layout.wheels + odd, layout))


def _frame(left: Array) -> Array:
    left = unit(left)
    back = unit(np.cross(UP, left))
    return np.array([left, back, np.cross(left, back)])


def _pairs(wheels: list[Round]) -> list[tuple[Round, ...]]:
    """Wheels of a size that face each other, the largest and squarest first."""
    found = []
    for a, b in combinations(wheels, 2):
        if abs(a.radius - b.radius) > tol.SAME_SIZE * a.radius:
            continue
        line = unit(a.center - b.center)
        square = min(abs(line @ a.axis), abs(line @ b.axis))
        if square >= tol.MAX_STEER and abs(line[2]) <= sin(tol.STEEPEST):
            found.append((square * a.radius, (a, b)))
    return [pair for _, pair in sorted(found, key=lambda item: -item[0])]


def _axles(
    pair: tuple[Round, ...], pairs: list[tuple[Round, ...]], wheels: list[Round]
) -> list[tuple[Round, ...]]:
    """The pairs that are mirrored in the same plane as this one, and the single wheels that lie in it."""
    axes, middle = _frame(pair[0].center - pair[1].center), (pair[0].center + pair[1].center) / 2
    place = {wheel: (axes @ (wheel.center - middle)).tolist() for wheel in wheels}
    axles: list[tuple[Round, ...]] = []
    for a, b in pairs:
        (ax, ay, az), (bx, by, bz) = place[a], place[b]
        askew = tol.ASKEW * (abs(ay) + abs(ax - bx))
        if max(abs(ax + bx) / 2, abs(ay - by), abs(az - bz)) <= tol.ABREAST * a.radius + askew:
            axles.append((a, b))
    for wheel in wheels:
        if abs(place[wheel][0]) <= tol.ABREAST * wheel.radius and abs(wheel.axis @ axes[0]) >= tol.MAX_STEER:
            axles.append((wheel,))
    return axles


def _standing(axles: list[tuple[Round, ...]], axes: Array) -> tuple[float, list[tuple[Round, ...]]]:
    """Seen from the side, the ground is a line under two axles with no other below it."""
    y = np.array([sum(wheel.center @ axes[1] for wheel in axle) / len(axle) for axle in axles])
    z = np.array([sum(wheel.bottom(axes[2]) for wheel in axle) / len(axle) for axle in axles])
    radii, counts = np.array([axle[0].radius for axle in axles]), np.array([len(axle) for axle in axles])
    # Steered wheels count for less, or a diagonal of a square vehicle could pass for an axle.
    weights = radii * counts * [(1 + axle[0].marked) * (axle[0].axis @ axes[0]) ** 4 for axle in axles]
    best: tuple[float, list[tuple[Round, ...]]] = (0.0, [])
    for i, j in combinations(range(len(axles)), 2):
        run, (small, large) = y[j] - y[i], sorted((radii[i], radii[j]))
        if abs(run) < large or small < tol.SMALLEST_WHEEL * large or counts[i] + counts[j] < _FEWEST:
            continue
        slope = (z[j] - z[i]) / run
        steepness = abs(slope) / tan(tol.STEEPEST)
        gaps = (z - z[i] - slope * (y - y[i])) / radii
        sizeable = (radii >= tol.SMALLEST_WHEEL * large) & (radii * tol.SMALLEST_WHEEL <= small)
        if steepness > 1 or (sizeable & (gaps < -tol.ON_GROUND)).any():
            continue
        down = sizeable & (gaps <= tol.ON_GROUND)
        score = float(weights[down].sum() * np.ptp(y[down]) ** 0.5 * (1 - steepness / 2))
        if score > best[0]:
            best = (score, [axle for axle, stands in zip(axles, down, strict=True) if stands])
    return best


def _fit_frame(axles: list[tuple[Round, ...]]) -> WheelLayout:
    lines = np.array([axle[0].center - axle[1].center for axle in axles if len(axle) == 2])
    wheels = list(dict.fromkeys(wheel for axle in axles for wheel in axle))
    lines = (np.sign(lines @ lines[0]) / lengths(lines))[:, None] * lines
    if lengths(lines - lines[0]).max() > tol.LEVEL:  # carelessly placed, so the wheels' own axes have a say
        lines = np.vstack([lines, [wheel.axis * np.sign(wheel.axis @ lines[0]) for wheel in wheels]])
    return stand(wheels, np.median(lines, axis=0))


def stand(wheels: list[Round], left: Array) -> WheelLayout:
    """The frame on the plane that best fits the bottoms of the wheels."""
    centers = np.array([wheel.center for wheel in wheels])
    middle, up = centers.mean(axis=0), UP
    for _ in range(3):  # where a wheel touches depends a little on the plane
        feet = np.array([wheel.center + (wheel.bottom(up) - wheel.center @ up) * up for wheel in wheels])
        rows = np.column_stack([(feet - middle)[:, :2], np.ones(len(feet))])
        slope = np.linalg.lstsq(rows, feet[:, 2], rcond=None)[0]
        up = unit(np.array([-slope[0], -slope[1], 1.0]))
        if not cos(tol.MAX_LEAN) < up[2] < cos(tol.LEVEL):
            up = UP
    back = unit(np.cross(up, left))
    axes = np.array([np.cross(back, up), back, up])
    local = centers @ axes.T
    origin = (local.min(axis=0) + local.max(axis=0)) / 2
    origin[2] = np.mean([wheel.bottom(up) for wheel in wheels])
    return WheelLayout(wheels, origin @ axes, axes)


def _marked_layout(marked: list[Round]) -> WheelLayout | None:
    """What the user marked is taken on trust, as for a sidecar, which has no pair."""
    if len(marked) < _FEWEST:
        return None
    axes = np.array([wheel.axis for wheel in marked])
    return stand(marked, np.sign(axes @ axes[0]) @ axes)


def stands_with(wheel: Round, layout: WheelLayout) -> bool:
    """Whether it is on the same ground as the road wheels, and as large as one."""
    gap = wheel.bottom(layout.axes[2]) - layout.origin @ layout.axes[2]
    return bool(abs(gap) <= tol.ON_GROUND * wheel.radius and wheel.radius > tol.TREAD * layout.radii.min())


def _belongs(wheel: Round, layout: WheelLayout) -> bool:
    """A wheel with no partner still counts if it is marked, or runs in the track of the others."""
    x, y, _ = np.abs(layout.local(wheel.center))
    half_track, half_base, _ = np.abs(layout.hubs).max(axis=0)
    in_track = x <= half_track + tol.ABREAST * wheel.radius and y <= half_base + 3 * wheel.radius
    rolls = abs(wheel.axis @ layout.axes[0]) >= tol.PARALLEL
    return wheel.marked or bool(in_track and rolls and stands_with(wheel, layout))


def _join_twins(wheels: list[Round], layout: WheelLayout) -> list[Round]:
    """Tyres on one hub are one wheel."""
    joined: list[Round] = []
    for wheel in wheels:
        for index, other in enumerate(joined):
            same_side = layout.local(wheel.center)[0] * layout.local(other.center)[0] > 0
            radial = other.cylindrical(wheel.center)[1]
            gap = lengths(wheel.center - other.center) - (wheel.width + other.width) / 2
            if same_side and radial < tol.ABREAST * other.radius and gap < other.radius:
                joined[index] = other.joined(wheel)
                break
        else:
            joined.append(wheel)
    return joined
