"""The wheels of traffic and all that turns with them, for whole arrays of states.

A `PoseBinding` would take too long, since it works a pose at a time. So its results are tabled against the
steering once, and travel and spin add to those in proportion.
"""

from collections.abc import Sequence

import numpy as np

from ....physics.arrays import Floats
from ....physics.path.route import MAX_LAG
from ....physics.rotations import aligned
from ....physics.traffic import Model, State
from ....physics.vectors import IDENTITY, add
from .binding import PoseBinding, TransformTrack
from .pose import WheelMotion, WheelPose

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
        nudges = np.array([NUDGE * wheel.radius for wheel in model.spec.wheels] + [1.0] * count)
        # The rows are the rest pose, each sample of the steering, and each wheel's travel and spin alone.
        lags = [0.0, *np.linspace(-MAX_LAG, MAX_LAG, SAMPLES).tolist(), *[0.0] * len(nudges)]
        moves = np.vstack([np.zeros((1 + SAMPLES, len(nudges))), np.diag(nudges)]).tolist()
        wheels = WheelMotion.of(
            [wheel_poses(model, lag, row[:count], row[count:]) for lag, row in zip(lags, moves, strict=True)]
        )
        parts = binding.part_transforms(np.zeros((len(lags), 3)), np.tile(IDENTITY, (len(lags), 1)), wheels)
        columns = [wheels.centers.reshape(len(lags), -1), wheels.angles.reshape(len(lags), -1)]
        for part in parts:
            columns += (
                part.locations,
                part.rotations if part.is_euler else aligned(part.rotations, part.rotations[0]),
            )
        table = np.hstack(columns)
        self._objects = [part.obj for part in parts]
        self._splits = np.cumsum([each.shape[1] for each in columns[:-1]]).tolist()
        self._by_lag = table[1 : 1 + SAMPLES]
        self._by_motion = (table[1 + SAMPLES :] - table[0]) / nudges[:, None]

    def rows(self, state: State) -> tuple[Floats, Floats, list[TransformTrack]]:
        """The `centers` and `angles` of a `WheelMotion`, and the transforms of each object but the body."""
        places = (state.lags / MAX_LAG + 1) * (SAMPLES - 1) / 2
        below = places.astype(np.intp).clip(0, SAMPLES - 2)
        shares = (places - below)[:, None]
        rows = self._by_lag[below] * (1 - shares) + self._by_lag[below + 1] * shares
        rows += (
            np.hstack([state.travels[:, : self._wheels], state.spins[:, : self._wheels]]) @ self._by_motion
        )
        centers, angles, *columns = np.split(rows, self._splits, axis=1)
        parts = list(map(TransformTrack, self._objects, columns[::2], columns[1::2]))
        return centers.reshape(len(rows), -1, 3), angles.reshape(len(rows), -1, 3), parts
