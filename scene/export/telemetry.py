"""Measurements as CSV: a row for each rig at each key."""

import csv
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ...physics.arrays import Floats
from ..baking import Motion
from ..baking.extras import channels

COLUMNS = ("rig", "frame", "time", "x", "y", "z", "qw", "qx", "qy", "qz", "speed", "grounded", "rpm", "gear")
WHEEL_COLUMNS = ("contact", "load", "slip_ratio", "slip_angle", "sliding", "steer", "spin", "height")
# They follow the wheels, whose columns scripts may have counted.
CHANNEL_COLUMNS = tuple(name for name in channels.BODY if name not in COLUMNS)
DECIMALS = 6
_FORMULA = ("=", "+", "-", "@", "\t", "\r")  # a spreadsheet would run a cell that begins so


def write_telemetry(path: Path, motions: Sequence[Motion]) -> None:
    """Rigs with fewer wheels than the most leave the further columns empty."""
    wheels = max((motion.wheels.load.shape[1] for motion in motions), default=0)
    header = [*COLUMNS, *(f"wheel{index}_{column}" for index in range(wheels) for column in WHEEL_COLUMNS)]
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow([*header, *CHANNEL_COLUMNS])
        for motion in motions:
            name = motion.rig.start.name
            label = f"'{name}" if name.startswith(_FORMULA) else name
            measured, blank = channels.measure(motion), [""] * len(motion.speeds)
            columns = [[label] * len(blank), *map(_texts, _numbers(motion))]
            columns += [blank] * (len(header) - len(columns))
            columns += [_texts(measured[each]) if each in measured else blank for each in CHANNEL_COLUMNS]
            writer.writerows(zip(*columns, strict=True))


def _texts(numbers: Floats) -> list[str]:
    return [f"{number:.15g}" for number in (numbers.round(DECIMALS) + 0.0).tolist()]  # -0.0 + 0.0 is 0.0


def _numbers(motion: Motion) -> Floats:
    """A row for each of `COLUMNS` after the name, and then for `WHEEL_COLUMNS` of each wheel."""
    wheels = motion.wheels
    dials = (motion.drive.rpm, motion.drive.gear) if motion.drive else np.zeros((2, len(motion.speeds)))
    tyres = wheels.touching, wheels.load, wheels.slip_ratio, wheels.slip_angle, wheels.sliding
    by_wheel = np.dstack([*tyres, wheels.angles[..., 2], wheels.angles[..., 0], wheels.centers[..., 2]])
    body = *motion.times[:2], motion.positions, motion.rotations, motion.speeds, motion.grounded, *dials
    return np.column_stack([*body, by_wheel.reshape(len(by_wheel), -1)]).T
