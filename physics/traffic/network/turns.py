"""The curve that takes a car from the end of one lane to the start of another."""

from math import ceil, cos, radians, sin
from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...filters import arc_lengths_of, points_at
from .edges import heading_of, wrapped

CORNER = radians(20)  # A lesser change of heading has no corner to round.
# The steering locks of a lorry and of a car, each with its wheelbase as a share of the longest.
LOCKS = ((1.0, radians(39)), (0.6, radians(33)))
STIFFNESSES = (0.6, 0.85, 1.2, 1.7)  # wheelbases over which a winding way is smoothed, tried in turn


class Gate(NamedTuple):
    """A place on a lane."""

    point: Floats
    heading: float

    @classmethod
    def at(cls, points: Floats, index: int) -> "Gate":
        index %= len(points)
        return cls(points[index], heading_of(*points[[max(index - 1, 0), min(index + 1, len(points) - 1)]]))

    @property
    def way(self) -> Floats:
        return np.array((cos(self.heading), sin(self.heading), 0.0))


def evenly(points: Floats, spacing: float) -> Floats:
    arc_lengths = arc_lengths_of(points)
    count = max(ceil(arc_lengths[-1] / spacing), 2)
    return points_at(points, arc_lengths, np.linspace(0.0, arc_lengths[-1], count + 1))


def curve_between(start: Gate, end: Gate, spacing: float) -> Floats:
    """Round a corner, it is the widest arc that fits, with a straight before or after. Else it is an S."""
    turn, first, last = wrapped(end.heading - start.heading), start.point, end.point
    if CORNER < abs(turn) < np.pi - CORNER:
        before, after = np.linalg.solve(np.array([start.way[:2], end.way[:2]]).T, (last - first)[:2])
        if (tangent := min(before, after)) > 0.0:
            first, last = first + start.way * (before - tangent), last - end.way * (after - tangent)
    # With these handles, a cubic Bézier curve keeps to a circle.
    chord = float(np.hypot(*(last - first)[:2]))
    handle, t = (
        chord / (3 * cos(turn / 4) ** 2),
        np.linspace(0.0, 1.0, ceil(8 * chord / spacing) + 2)[:, None],
    )
    bend = (1 - t) ** 2 * ((1 + 2 * t) * first + 3 * t * handle * start.way)
    bend += t**2 * ((3 - 2 * t) * last - 3 * (1 - t) * handle * end.way)
    points = evenly(np.vstack([start.point, bend, end.point]), spacing)
    points[:, 2] = np.linspace(start.point[2], end.point[2], len(points))
    return points


def curve_along(start: Gate, guide: Floats, end: Gate, spacing: float, wheelbase: float) -> Floats:
    """It keeps as near to a winding way as the steering allows: a smoothing spline with clamped ends."""
    guide = evenly(np.vstack([start.point, guide, end.point]), spacing)
    count = len(guide)
    bends = np.diff(np.eye(count), 2, axis=0)
    bending, ends = bends.T @ bends, [0, 1, count - 2, count - 1]
    for stiffness in STIFFNESSES:
        pull = (spacing / (stiffness * wheelbase)) ** 4
        matrix, wanted = bending + pull * np.eye(count), pull * (guide - start.point)
        matrix[ends], step = np.eye(count)[ends], spacing * 0.9
        wanted[ends] = (0 * start.way, step * start.way, -step * end.way, 0 * end.way)
        wanted[ends[2:]] += end.point - start.point
        points = evenly(np.linalg.solve(matrix, wanted) + start.point, spacing)
        if can_steer(points, wheelbase):
            break
    return points


def can_steer(points: Floats, wheelbase: float) -> bool:
    """With its front axle on the curve, a car's body lags by the angle to which its wheels are steered."""
    x, y = np.diff(points[:, :2], axis=0).T
    turns, step = np.diff(np.unwrap(np.arctan2(y, x))).tolist(), float(np.hypot(x, y).mean())
    for share, lock in LOCKS:
        lag = 0.0
        for turn in turns:
            lag += turn - sin(lag) * step / (share * wheelbase)
            if abs(lag) > lock:
                return False
    return True
