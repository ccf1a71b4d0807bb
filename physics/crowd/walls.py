"""Finds the scenery that a person would brush against."""

from math import inf, nan

import numpy as np
from mathutils.bvhtree import BVHTree

from ..arrays import Floats
from ..collision import World
from ..collision.cache.triangle_cache import TriangleCache
from .avoidance import RADIUS
from .grid import STEP, FloorGrid
from .plane import Plan, plan_of, points_of

HEADROOM = 1.85  # m
LEVEL = 0.7  # A face whose normal has more Z than this is a floor.
LEVELS = (0.6, 1.1, 1.6)  # m above the floor, from which walls are looked for
REACH = 0.5  # m within which they are
RISER = 0.25  # m; a point that is less far above the floor under it belongs to a step


class WallFinder:
    """It holds only steep faces, so the floor never hides a wall by being nearer."""

    def __init__(self, world: World, grid: FloorGrid) -> None:
        floor = points_of(grid.places, grid.heights)[:-1]
        low, high = floor.min(axis=0) - (REACH, REACH, -RISER), floor.max(axis=0) + HEADROOM
        rows = TriangleCache(world).batch((*low.tolist(), *high.tolist()))
        self._grid, self._middle = grid, (low + high) / 2
        corners = rows[np.abs(rows[:, 11]) < LEVEL, :9].reshape(-1, 3) - self._middle
        faces = np.arange(len(corners)).reshape(-1, 3)
        self._tree = BVHTree.FromPolygons(corners.tolist(), faces.tolist(), all_triangles=True)

    def nearest(self, places: Plan, heights: Floats) -> Plan:
        """The nearest point of a wall to one who stands at each place, or inf."""
        feet, walls = points_of(places, heights), np.full(len(places), inf, complex)
        # One look from each cubic metre rules out most places.
        cubes = np.floor(feet - self._middle).astype(np.int64)
        _, firsts, owners = np.unique(cubes @ (1, 1 << 21, 1 << 42), return_index=True, return_inverse=True)
        middles = cubes[firsts] + self._middle + (0.5, 0.5, 0.5 + LEVELS[1])
        rows = np.isfinite(self._points(middles, 1.25 + REACH)[:, 0])[owners].nonzero()[0]
        for level in LEVELS:
            points = self._points(feet[rows] + (0.0, 0.0, level), REACH)
            rises = points[:, 2] - heights[rows]
            is_wall = (rises > STEP) & (rises < HEADROOM)
            own, points = rows[is_wall], points[is_wall]
            found = plan_of(points)
            is_nearer = np.abs(found - places[own]) < np.abs(walls[own] - places[own])
            is_nearer &= (self._grid.find(found, points[:, 2], RISER) < 0) | (
                np.abs(found - places[own]) < RADIUS
            )
            walls[own[is_nearer]] = found[is_nearer]
        return walls

    def _points(self, origins: Floats, reach: float) -> Floats:
        find, none = self._tree.find_nearest, (nan, nan, nan)
        found = [(find(origin, reach)[0] or none)[:] for origin in (origins - self._middle).tolist()]
        return np.reshape(found, (-1, 3)) + self._middle
