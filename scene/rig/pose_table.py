"""A `PoseBinding` for whole arrays of traffic states, which would take too long a pose at a time.

Each transform is tabled against the steering. Travel and spin add to that in proportion.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...physics.arrays import Floats
from ...physics.path.route import MAX_LAG
from ...physics.traffic import Model, State
from ...physics.vectors import IDENTITY, ZERO, add
from .poses import Pose, PoseBinding, Transform, WheelPose

SAMPLES = 65  # from lock to lock
NUDGE = 0.1  # radii of travel, over which its effect is measured


def wheel_poses(
    model: Model, lag: float, travels: Sequence[float], spins: Sequence[float]
) -> tuple[WheelPose, ...]:
    """Of wheels that roll without slip, and as yet have neither load nor contact."""
    wheels, turns = [], model.steer_angles(np.array([lag]))[0].tolist()
    for mount, turn, travel, spin in zip(model.mounts, turns, travels, spins, strict=False):
        mount.aim(turn)
        center, angles = add(mount.rest, mount.shift(travel)), (spin, mount.lean, mount.yaw)
        wheels.append(WheelPose(center, angles, 0.0, 0.0, 0.0, 0.0, None, False))
    return tuple(wheels)


class PoseTable:
    def __init__(self, binding: PoseBinding, model: Model) -> None:
        self._wheels = count = len(model.mounts)

        def transforms(lag: float, motions: Floats) -> list[Transform]:
            wheels = wheel_poses(model, lag, motions[:count].tolist(), motions[count:].tolist())
            return list(binding.transforms(Pose(ZERO, IDENTITY, 0.0, True, 0, wheels), Matrix()))[1:]

        still = np.zeros(2 * count)
        rest = transforms(0.0, still)
        self._objects = [each.obj for each in rest]
        self._ends = list(accumulate(3 + len(each.rotation) for each in rest))
        lags = np.linspace(-MAX_LAG, MAX_LAG, SAMPLES).tolist()
        self._by_lag = np.array([_flat(transforms(lag, still), rest) for lag in lags])
        nudges = np.array([NUDGE * wheel.radius for wheel in model.spec.wheels] + [1.0] * count)
        nudged = np.array([_flat(transforms(0.0, row), rest) for row in np.diag(nudges)])
        self._by_motion = (nudged - _flat(rest, rest)) / nudges[:, None]

    def rows(self, state: State) -> Iterator[tuple[Object, Floats, Floats]]:
        """Each object but the body, with its location and its rotation for each row of the state."""
        places = (state.lags / MAX_LAG + 1) * (SAMPLES - 1) / 2
        below = places.astype(np.intp).clip(0, SAMPLES - 2)
        shares = (places - below)[:, None]
        rows = self._by_lag[below] * (1 - shares) + self._by_lag[below + 1] * shares
        rows += (
            np.hstack([state.travels[:, : self._wheels], state.spins[:, : self._wheels]]) @ self._by_motion
        )
        for obj, first, last in zip(self._objects, [0, *self._ends], self._ends, strict=False):
            yield obj, rows[:, first : first + 3], rows[:, first + 3 : last]


def _flat(transforms: Sequence[Transform], like: Sequence[Transform]) -> Floats:
    """Quaternions take the sign that agrees with those of `like`, so that they can be blended."""
    values: list[float] = []
    for own, other in zip(transforms, like, strict=True):
        flips = len(own.rotation) == 4 and np.dot(own.rotation, other.rotation) < 0
        values += (*own.location, *(-each if flips else each for each in own.rotation))
    return np.array(values)
