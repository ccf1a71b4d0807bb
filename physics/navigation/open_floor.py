"""Tells which places have nothing but walkable floor near them, so that they need no sweep."""

import numpy as np

from ..arrays import Flags, Floats
from ..character.shape import CharacterShape
from ..collision.cache.triangle_cache import TriangleCache
from ..collision.limits import MAX_COORDINATE

TILE = 8  # Triangles are fetched for squares this many cells wide.
FLUSH = 1e-3  # Radii. A triangle that ends this near the floor does not stick out of it.


class OpenFloor:
    def __init__(self, shape: CharacterShape, cell: float) -> None:
        self._shape, self._cache = shape, TriangleCache(shape.world)
        self._tile, self._reach = TILE * cell, shape.radius + 0.75 * cell
        # Each tile has a row for each triangle: its box, its upward normal, that plane's offset, its corners.
        self._tiles: dict[tuple[int, int], Floats] = {}

    def is_open(self, floor: Floats) -> Flags:
        """Takes (N, 3) points on the floor. It errs only toward saying no."""
        if not len(floor):
            return np.zeros(0, bool)
        shape, reach = self._shape, self._reach
        tiles = [self._triangles(x, y) for x, y in (floor[:, :2] // self._tile).astype(int).tolist()]
        owners = np.arange(len(floor)).repeat([len(tile) for tile in tiles])
        height = shape.height + reach * min(shape.tan_slope_limit, 2)
        half = np.array([reach, reach, (height - FLUSH * shape.radius) / 2])
        rows, centers = np.concatenate(tiles), floor[owners] + (0, 0, height - half[2])
        near = ((rows[:, :3] <= centers + half) & (rows[:, 3:6] >= centers - half)).all(axis=1)
        near[near] = _meet_from_above(rows[near, 10:].reshape(-1, 3, 2) - centers[near, None, :2], reach)
        owners, centers, normals, offsets = owners[near], centers[near], rows[near, 6:9], rows[near, 9]
        cuts_box = np.abs((normals * centers).sum(axis=1) - offsets) <= np.abs(normals) @ half
        # A flat triangle whose plane passes near the place is more of the same floor.
        above = offsets - (normals * floor[owners]).sum(axis=1)
        is_overhead = above > min(shape.spec.step_height, shape.radius) / 2 + FLUSH * shape.radius
        in_the_way = np.where(normals[:, 2] < shape.cos_slope_limit, cuts_box, is_overhead)
        return np.bincount(owners[in_the_way], minlength=len(floor)) == 0

    def _triangles(self, x: int, y: int) -> Floats:
        if (x, y) not in self._tiles:
            size, reach = self._tile, self._reach
            low, high = (x * size - reach, y * size - reach), ((x + 1) * size + reach, (y + 1) * size + reach)
            rows = self._cache.batch((*low, -MAX_COORDINATE, *high, MAX_COORDINATE))
            corners, normals = rows[:, :9].reshape(-1, 3, 3), rows[:, 9:12] * np.copysign(1, rows[:, 11:12])
            offsets = (normals * corners[:, 0]).sum(axis=1)
            box, plan = (corners.min(axis=1), corners.max(axis=1)), corners[..., :2].reshape(-1, 6)
            self._tiles[x, y] = np.column_stack([*box, normals, offsets, plan])
        return self._tiles[x, y]


def _meet_from_above(corners: Floats, reach: float) -> Flags:
    """Tells which of (N, 3, 2) triangles no edge of their own separates from a square round the origin."""
    across = (corners[:, (1, 2, 0)] - corners)[..., ::-1] * (-1, 1)
    spans, reaches = across @ corners.transpose(0, 2, 1), reach * np.abs(across).sum(axis=2)
    return ((spans.min(axis=2) <= reaches) & (spans.max(axis=2) >= -reaches)).all(axis=1)
