"""Decides which line a follower takes, which way round, and from where."""

from collections.abc import Iterator, Sequence
from math import ceil, cos, dist, hypot, inf, sin
from typing import NamedTuple

import numpy as np

from ..vectors import Vec3
from .route import Line, Route
from .tolerances import MAX_SAMPLES, TINY

# Each drawback of a place counts as this much more distance, in sizes of the follower.
TURNING_ROUND = 4.0
AGAINST_THE_LINE = 0.5
NOTHING_LEFT = 1e6  # of an open line, with less than `SHORTEST_RUN` sizes to go
SHORTEST_RUN = 1.5
HEIGHT_WEIGHT = 0.25  # is low, since a line may be drawn at any level
STACKED = 0.5  # two places are on different levels if they differ by this many sizes, and by this slope


class Start(NamedTuple):
    """Where a follower takes up a line."""

    line: Line  # runs the way that the follower will face
    share: float  # of its length
    point: Vec3  # where the follower is
    direction: float  # below 0 if it sets off backward
    smoothing: float | None = 0.0  # m by which its route may leave the line, or None to take it as it is

    def route(self, size: float, turning_radius: float) -> tuple[Route, float]:
        """The line as a route, and the arc length of this place on it."""
        route = Route(self.line, size, turning_radius, self.smoothing)
        # Rounding corners has shortened the line, so the share is only near the place.
        apart = np.hypot(*(route.drawn - self.line.point_at(self.share))[:, :2].T)
        apart += np.abs(np.linspace(0.0, 1.0, len(apart)) - self.share) * size
        return route, float(apart.argmin()) * route.spacing


class _Pass(NamedTuple):
    """A place at which a line comes nearest to the follower, seen from above."""

    cost: float
    offset: Vec3  # from the follower
    line: Line
    share: float


def join(lines: Sequence[Line], point: Vec3, heading: float | None, direction: float, size: float) -> Start:
    """Of passes that are stacked above each other, only the nearest in 3D counts."""
    passes = [
        found
        for line in lines
        for each, bias in ((line, 0.0), (line.reversed(), AGAINST_THE_LINE))
        for found in _passes(each, point, heading, direction, size, bias)
    ]
    if not passes:
        raise ValueError("has no length, seen from above")
    nearest = min((each.offset for each in passes), key=lambda offset: hypot(*offset))
    best = min(
        (
            each
            for each in passes
            if abs(each.offset[2] - nearest[2]) <= STACKED * max(size, dist(each.offset[:2], nearest[:2]))
        ),
        key=lambda each: each.cost,
    )
    # The two ends of a closed line are one place, and only rounding would choose between them.
    return Start(best.line, best.share % 1 if best.line.closed else best.share, point, direction)


def _passes(
    line: Line, point: Vec3, heading: float | None, direction: float, size: float, bias: float
) -> Iterator[_Pass]:
    corners, arc_lengths = line.measured()
    length = arc_lengths[-1]
    if not length:
        return
    even = np.linspace(0.0, length, min(ceil(4 * length / size), MAX_SAMPLES) + 1)
    x, y, z = (
        np.interp(even, arc_lengths, column) - own for column, own in zip(corners.T, point, strict=True)
    )
    apart = np.hypot(x, y)
    padded = np.pad(apart, 1, constant_values=inf)
    nearest = np.flatnonzero((apart <= padded[:-2]) & (apart <= padded[2:]))
    dx, dy = np.gradient(x)[nearest], np.gradient(y)[nearest]
    facing = 1.0 if heading is None else (dx * cos(heading) + dy * sin(heading)) / (np.hypot(dx, dy) + TINY)
    left = (
        np.full(len(nearest), length) if line.closed else (length - even if direction >= 0 else even)[nearest]
    )
    costs = (
        (apart[nearest] + size / 4) * (2 - left / length)  # From far off, it prefers more of the line.
        + np.abs(z[nearest]) * HEIGHT_WEIGHT
        + size * (bias + TURNING_ROUND * (1 - facing) / 2)
        + size * NOTHING_LEFT * (left < min(SHORTEST_RUN * size, length / 2))
    )
    for cost, index in zip(costs.tolist(), nearest.tolist(), strict=True):
        yield _Pass(cost, (x.item(index), y.item(index), z.item(index)), line, float(even[index] / length))
