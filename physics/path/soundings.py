"""Traces the ground under a route, whatever level the line was drawn at."""

from math import ceil

import numpy as np

from ..queries import World
from ..queries.arrays import Floats
from ..vectors import DOWN
from .route import Route

MOST_RAYS = 2000
HEADROOM = 0.5  # of the follower's size, above the last ground; under a bridge, the next ray starts below it
STEEPEST = 0.5  # rise over run that the ground may gain between two rays


def sound(world: World, route: Route, way: float, level: float, size: float) -> tuple[Floats, Floats]:
    """The ground's friction and slope at each sample, traced both ways from `level` at `way`."""
    count = min(ceil(route.length / size), MOST_RAYS) + 1
    ways = np.linspace(0.0, route.length, count)
    frictions, levels = np.ones(count), np.full(count, level)
    start = int(np.abs(ways - way).argmin())
    above = HEADROOM * size + STEEPEST * ways[1]
    for indices in (range(start, count), range(start, -1, -1)):
        friction, height = 1.0, level
        for index in indices:
            x, y, _ = route.at(ways.item(index))
            if hit := world.raycast((x, y, height + above), DOWN):
                friction, height = hit.friction, hit.point[2]
            frictions[index], levels[index] = friction, height
    samples = np.linspace(0.0, route.length, len(route.points))
    before = np.minimum((samples / ways[1]).astype(int), count - 2)
    slopes = np.clip(np.diff(levels) / ways[1], -STEEPEST, STEEPEST)
    return np.minimum(frictions[before], frictions[before + 1]), slopes[before]
