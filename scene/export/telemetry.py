"""Measurements as CSV: a row for each rig at each key."""

import csv
from collections.abc import Sequence
from pathlib import Path

from ..baking import Motion
from ..baking.extras import channels
from ..blender.clock import Clock
from ..rig.poses import Pose

COLUMNS = ("rig", "frame", "time", "x", "y", "z", "qw", "qx", "qy", "qz", "speed", "grounded", "rpm", "gear")
WHEEL_COLUMNS = ("contact", "load", "slip_ratio", "slip_angle", "sliding", "steer", "spin", "height")
# They follow the wheels, whose columns scripts may have counted.
CHANNEL_COLUMNS = tuple(name for name in channels.BODY if name not in COLUMNS)
DECIMALS = 6
_FORMULA = ("=", "+", "-", "@", "\t", "\r")  # a spreadsheet would run a cell that begins so


def write_telemetry(path: Path, clock: Clock, motions: Sequence[Motion]) -> None:
    """Rigs with fewer wheels than the most leave the further columns empty."""
    wheels = max((len(motion.poses[0].wheels) for motion in motions), default=0)
    header = [*COLUMNS, *(f"wheel{index}_{column}" for index in range(wheels) for column in WHEEL_COLUMNS)]
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow([*header, *CHANNEL_COLUMNS])
        for motion in motions:
            name = motion.actor.rig.start.name
            label = f"'{name}" if name.startswith(_FORMULA) else name
            measured = channels.measure(motion, clock)
            for key, (frame, pose) in enumerate(zip(motion.frames, motion.poses, strict=True)):
                numbers = (frame, (frame - clock.first_frame) / clock.fps, *_numbers(pose))
                row = [label, *map(_text, numbers)]
                row += [""] * (len(header) - len(row))
                row += [_text(measured[each][key]) if each in measured else "" for each in CHANNEL_COLUMNS]
                writer.writerow(row)


def _text(number: float) -> str:
    return f"{round(number, DECIMALS) + 0.0:.15g}"


def _numbers(pose: Pose) -> list[float]:
    numbers = [*pose.position, *pose.rotation, pose.speed, pose.grounded, pose.rpm, pose.gear]
    for wheel in pose.wheels:
        spin, _, turn = wheel.angles
        numbers += [wheel.contact is not None, wheel.load, wheel.slip_ratio, wheel.slip_angle, wheel.sliding]
        numbers += [turn, spin, wheel.center[2]]
    return numbers
