"""Finds the road under the lanes. It keeps to one surface, over a hill and under a bridge."""

from collections.abc import Callable, Sequence
from math import inf

import numpy as np

from ..arrays import Floats
from ..collision import World
from ..collision.batch.wheel_field import WheelCasts, WheelField
from ..path.road_profile import trace_ground
from ..vectors import UP
from .network import Edge
from .network.edges import place_text
from .spec import Gauge
from .stations import Stations

# These are in typical car lengths.
HEADROOM = 0.35  # The ground is looked for from this far above a lane.
FEELER = 0.002  # This small a wheel looks for it, and does not slip through a seam as a ray can.
DEEPEST = 1000.0  # It is looked for this far below.
WHEEL = 0.15  # about the diameter of a wheel
STEP = 0.2  # A greater change of height between two stations is no slope, but another surface.
LONGEST_HOLE = 2  # stations in a row without ground


def lay_on_ground(
    world: World,
    edges: Sequence[Edge],
    stations: Stations,
    gauge: Gauge,
    error: Callable[[int, str], ValueError],
) -> tuple[WheelField, Floats]:
    """The ground for the wheels, and its height at each station. `error` makes one for an edge."""
    size, count = gauge.size, len(stations.points)
    boxes = stations.regions(gauge.length + gauge.width)[1].tolist()
    field = WheelField(world, [(x0, y0, -inf, x1, y1, inf) for x0, y0, _, x1, y1, _ in boxes], WHEEL * size)
    axles, forwards, ups = np.diag((1.0, -1.0, 1.0))[..., None].repeat(count, axis=2)
    origins, feelers = stations.points.T + ups * (HEADROOM * size), np.full(count, FEELER * size)
    casts = WheelCasts(origins, axles, forwards, ups, feelers, feelers, np.full(count, DEEPEST * size))
    heights = origins[2] - field.sweep_many(casts).distances - feelers

    # Each edge goes on from the height at which one before it ended, so entries come first.
    fed, done = {each for edge in edges for each in edge.successors}, set[int]()
    waiting = list[tuple[int, float | None]](
        (i, None) for i in np.argsort([i not in fed for i in range(len(edges))], kind="stable")
    )
    while waiting:
        index, level = waiting.pop()
        if index not in done:
            done.add(index)
            own = slice(*stations.firsts[index : index + 2])
            if (hole := _trace(world, stations.points[own], heights[own], level, size)) is not None:
                raise error(index, f"has no ground under it at {place_text(hole)}")
            waiting += ((each, float(heights[own][-1])) for each in edges[index].successors)
    return field, heights


def _trace(world: World, points: Floats, heights: Floats, level: float | None, size: float) -> Floats | None:
    """It corrects the guessed `heights` in place. Returns the first point without ground, if any."""
    if (
        np.isfinite(heights).all()
        and np.abs(np.diff(heights, prepend=heights[0] if level is None else level)).max() < STEP * size
    ):
        return None
    first = 0
    if level is None:
        if np.isinf(heights).all():
            heights[:] = points[:, 2] + world.raycast_many(points, UP).distance
        first = int(np.isfinite(heights).argmax())
        if np.isinf(level := float(heights[first])):
            return points[0, :]
    guesses, above = np.where(np.isfinite(heights), heights, np.nan).tolist(), HEADROOM * size
    trace = trace_ground(
        world, points.tolist(), first, level, above, 2 * above, guesses, STEP * size, LONGEST_HOLE
    )
    for index, height, _, missing in trace:
        if missing > LONGEST_HOLE:
            return points[index, :]
        heights[index] = height
    return None
