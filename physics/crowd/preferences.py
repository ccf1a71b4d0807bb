"""How much a character on a route would rather not walk somewhere."""

from collections.abc import Sequence

import numpy as np
from mathutils.bvhtree import BVHTree

from ..arrays import Flags, Floats
from ..collision import World
from ..filters import runs
from .pavements import Crossing, Lane, on_lanes

# A metre of pavement or of a crossing costs 1.
UNPAVED, ROADWAY = 3.0, 12.0
# These are metres from their triangles. A crossing's triangles may lie at the height of the kerbs.
ON_PAVEMENT, ON_CROSSING = 0.1, 0.35


class WalkingCosts:
    def __init__(
        self, world: World, paved: Floats, lanes: Sequence[Lane], crossings: Sequence[Crossing]
    ) -> None:
        """With no (T, 3, 3) `paved` triangles, all that is no road counts as pavement."""
        self._world, self._lanes, self._paved = world, lanes, paved
        middles = (each._replace(width=max(each.width - 2 * ON_CROSSING, 0.1)) for each in crossings)
        self._crossings = np.reshape([each.triangles for each in middles], (-1, 3, 3))

    def costs(self, feet: Floats) -> Floats:
        """Of a metre at each of (N, 3) places."""
        costs = np.where(_near(self._paved, feet, ON_PAVEMENT) | (not len(self._paved)), 1.0, UNPAVED)
        costs[on_lanes(self._world, self._lanes, feet)] = ROADWAY
        return np.where(_near(self._crossings, feet, ON_CROSSING), 1.0, costs)

    def saving(self, route: Floats) -> float:
        """The most that a detour could save. Without a crossing in reach, a road must be crossed anyway."""
        lengths, costs = np.linalg.norm(np.diff(route[:, :2], axis=0), axis=1), self.costs(route[1:])
        excess = lengths * (costs - 1.0)
        by_way_of = np.linalg.norm(self._crossings.reshape(-1, 1, 3) - route[[0, -1]], axis=2).sum(axis=1)
        has_crossing = (by_way_of < lengths.sum() + excess.sum()).any()
        dear = (run for run in runs(costs > 1.0) if has_crossing or costs[run].max() < ROADWAY)
        return float(sum(excess[run].sum() for run in dear))


def _near(triangles: Floats, points: Floats, reach: float) -> Flags:
    low, high = points.min(axis=0) - reach, points.max(axis=0) + reach
    corners = triangles[((triangles.max(axis=1) >= low) & (triangles.min(axis=1) <= high)).all(axis=1)] - low
    if not len(corners):
        return np.zeros(len(points), bool)
    faces = np.arange(3 * len(corners)).reshape(-1, 3)
    find = BVHTree.FromPolygons(corners.reshape(-1, 3).tolist(), faces.tolist()).find_nearest
    return np.array([find(point, reach)[0] is not None for point in (points - low).tolist()])
