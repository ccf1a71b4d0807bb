"""When a vehicle's indicators are on, and how they flash."""

from itertools import groupby
from math import pi, radians

import numpy as np

from ....physics.arrays import Floats
from ...simulate.actors import VehicleActor
from ..motion import Motion

WIDEST_TURN = 15.0  # The radius in wheelbases; a wider bend is only the road bending.
LEAST_TURN = radians(40)
WARNING_TIME = 3.0  # s ahead of a turn
WARNING_DISTANCE = 3.0  # The wheelbases ahead of a turn, so that a car which waits at a junction signals.
FLASH_PERIOD = 2 / 3  # s; road rules ask for 60 to 120 flashes a minute.
_KEYED = (0, 0, -1, 1)  # by the value of the `indicator` setting, of which 0 is Auto


def indicator(motion: Motion, distances: Floats) -> Floats:
    """-1 for left, 0 or 1 for right at each key, given the metres travelled by then."""
    chosen = np.array(motion.controls.switch("indicator", motion.times.actions.tolist()), np.int64)
    ahead, seconds = np.zeros(len(chosen)), motion.times.seconds
    unknown = np.isnan(motion.indicators)
    if isinstance(motion.actor, VehicleActor) and motion.actor.course and unknown.any():
        wheelbase = float(np.ptp([wheel.center[1] for wheel in motion.actor.build.spec.wheels]))
        way = np.column_stack([motion.positions[:, :2], motion.speeds])
        for keys in (stint for stint in motion.stints if stint.stop - stint.start > 1):
            ahead[keys] = _signalled(
                way[keys], distances[keys] - distances[keys.start], seconds[keys], wheelbase
            )
    ahead = np.where(unknown, ahead, motion.indicators)
    return np.where(chosen == 0, ahead, np.take(np.array(_KEYED), chosen, mode="clip")).astype(np.float64)


def flashing(sides: Floats, seconds: Floats) -> Floats:
    """The side whose indicators are alight at each key. They begin with a whole flash."""
    changed = np.diff(sides, prepend=np.nan) != 0
    since = seconds - np.maximum.accumulate(np.where(changed, seconds, -np.inf))
    return np.where(np.floor(np.round(2 * since / FLASH_PERIOD, 6)) % 2, 0.0, sides)


def _signalled(way: Floats, distances: Floats, seconds: Floats, wheelbase: float) -> Floats:
    """Turns are read from the way that the car went, so a drift or a shunt signals where it is going.

    `way` has its X, Y and speed at each key.
    """
    stations = np.arange(0, distances[-1], wheelbase / 2) if wheelbase else np.empty(0)
    x, y, speeds = (np.interp(stations, distances, column) for column in way.T)
    # Changing between forward and reverse turns the way by half a circle, which is no bend.
    bends = (np.diff(np.arctan2(np.diff(y), np.diff(x))) + pi / 2) % pi - pi / 2
    to_right = -np.sign(bends * speeds[1:-1]) * (np.abs(bends) > 1 / (2 * WIDEST_TURN))
    sides, end = np.zeros(len(distances)), len(bends)
    # The last turn goes first, so that the warning of one never cuts short the turn before it.
    for side, run in groupby(to_right[::-1]):
        start = end - len(list(run))
        if side and abs(bends[start:end].sum()) > LEAST_TURN:
            entry, exit_ = stations[start + 1], stations[end]
            soon = seconds >= np.interp(entry, distances, seconds) - WARNING_TIME
            near = distances >= entry - WARNING_DISTANCE * wheelbase
            sides[(soon | near) & (distances <= exit_)] = side
        end = start
    return sides
