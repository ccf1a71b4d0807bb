"""Moves a route sideways by the offsets of its marks."""

from collections.abc import Sequence
from copy import copy
from math import ceil

import numpy as np

from ...arrays import Floats
from ..route import Route

RETURN = 10.0  # sizes of the follower, at least, in which it goes back to the line after the last mark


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
    whole, share = np.divmod(np.interp(wrapped, at, np.arange(len(at))), 1.0)
    # This quintic has no curvature at its ends, so the steering has no step at a mark.
    eased = whole + share**3 * (10 - 15 * share + 6 * share**2)
    shifted, moved = route.shifted(np.interp(eased, np.arange(len(at)), by))
    laps, within = np.divmod(places, route.length) if route.closed else (0.0, np.array(places))
    found = within + np.interp(within, samples, moved - samples) + laps * shifted.length
    return shifted, found.tolist()


def _lapped(route: Route, laps: int) -> Route:
    def repeated(rows: Floats) -> Floats:
        return np.concatenate([*[rows[:-1]] * laps, rows[-1:]])

    other = copy(route)
    other.lay(repeated(route.shape), repeated(route.drawn), repeated(route.looping * 1.0) > 0)
    return other
