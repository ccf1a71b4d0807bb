"""Moves a route sideways by the offsets of its marks."""

from collections.abc import Sequence
from copy import copy
from math import ceil

import numpy as np
from numpy.typing import ArrayLike

from ...arrays import Floats
from ..route import Route
from ..tolerances import TINY

RETURN = 10.0  # sizes of the follower, at least, in which it goes back to the line after the last mark
ROUNDING = 20 / 3  # the curvature with which a quintic that rises by 1 in 1 ends with no jerk


def beside(
    route: Route, places: Sequence[float], offsets: Sequence[float], direction: float, size: float
) -> tuple[Route, list[float]]:
    """The route that has these offsets at these arc lengths, and where on it those places are.

    They are in the order of travel, which goes in `direction`. After the last one it goes back to the line.
    """
    back = max(abs(places[-1] - places[-2:][0]), RETURN * size)
    keys, values = [*places, places[-1] + back * direction], [*offsets, 0.0]
    order = np.argsort(keys, kind="stable")
    at, by = np.array(keys)[order], np.array(values)[order]
    if route.closed:  # Each lap may have its own line, so the laps are laid end to end.
        route = _lapped(route, ceil(np.ptp(at) / route.length + RETURN * size / route.length))
        at, by = np.append(at, at[0] + route.length), np.append(by, by[0])
    samples = np.linspace(0.0, route.length, len(route.points))
    wrapped = (samples - at[0]) % route.length + at[0] if route.closed else samples
    shifted, moved = route.shifted(_eased(wrapped, at, by))
    laps, within = np.divmod(places, route.length) if route.closed else (0.0, np.array(places))
    found = within + np.interp(within, samples, moved - samples) + laps * shifted.length
    return shifted, found.tolist()


def turning_bends(places: ArrayLike, values: ArrayLike) -> Floats:
    """The second derivative at each key of a chain of quintics, which is 0 unless the value turns back there.

    It then goes round in one curve and does not overshoot. To straighten at the key would show as a twitch.
    """
    rates = np.append(np.diff(values) / (np.diff(places) ** 2 + TINY), 0.0)
    before = np.roll(rates, 1)
    return np.asarray(ROUNDING * np.sign(rates) * np.minimum(abs(before), abs(rates)) * (before * rates < 0))


def _eased(places: Floats, at: Floats, by: Floats) -> Floats:
    """Quintics between the keys, whose curvatures agree at each, so that the steering has no step there."""
    numbers, bends = np.arange(len(at)), turning_bends(at, by)
    whole, t = np.divmod(np.interp(places, at, numbers), 1.0)
    index, u = whole.astype(int), 1 - t
    after = np.minimum(index + 1, len(at) - 1)
    rise, (first, last) = by[after] - by[index], bends[[index, after],] * (at[after] - at[index]) ** 2
    quintic = by[index] + rise * t**3 * (10 - 15 * t + 6 * t**2) + (first * u + last * t) * (t * u) ** 2 / 2
    # A drifting body turns with the line, so where that turns back, its third derivative is taken out too.
    leaving = (60 * rise - 9 * first + 3 * last) * (first != 0)
    coming = (60 * rise + 9 * last - 3 * first) * (last != 0)
    return np.asarray(quintic + (coming * t - leaving * u) * (t * u) ** 3 / 6)


def _lapped(route: Route, laps: int) -> Route:
    def repeated(rows: Floats) -> Floats:
        return np.concatenate([*[rows[:-1]] * laps, rows[-1:]])

    other = copy(route)
    other.lay(repeated(route.shape), repeated(route.drawn), repeated(route.looping * 1.0) > 0)
    return other
