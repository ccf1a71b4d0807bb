"""A model as one welded surface, in connected islands, whatever objects and seams it came with."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .tolerances import TINY, WELD

Array = NDArray[Any]

# Large odd numbers that fold a grid cell's three indices into one key.
_HASH = np.array([0x2545F4914F6CDD1D, 0x5851F42D4C957F2D, 0x14057B7EF767814F])
# Shifts the grid so that the round numbers which modellers type do not fall between cells.
_GRID_OFFSET = 0.381966
_SCATTERED = 20_000


@cache
def _shares() -> Array:
    """The barycentric coordinates of scattered points, which are the same each time."""
    return np.random.default_rng(0).dirichlet(np.ones(3), _SCATTERED)


def components(count: int, first: Array, second: Array) -> Array:
    """For each of `count` nodes, the lowest node that the edges from `first` to `second` join it to."""
    roots = np.arange(count, dtype=np.int32)
    while len(first):
        np.minimum.at(roots, np.maximum(first, second), np.minimum(first, second).astype(np.int32))
        while not np.array_equal(above := roots[roots], roots):
            roots = above
        first, second = roots[first], roots[second]
        apart = first != second
        first, second = first[apart], second[apart]
    return roots


def patches(count: int, triangles: Array) -> Array:
    """`components` of the vertices of (M, 3) triangles."""
    return components(count, triangles[:, :2].ravel(), triangles[:, 1:].ravel())


def compact(vertices: Array, triangles: Array) -> tuple[Array, Array]:
    """The same triangles, with only the vertices that they use."""
    used = np.zeros(len(vertices), bool)
    used[triangles] = True
    return vertices[used], (np.cumsum(used, dtype=np.int32) - 1)[triangles]


def lengths(vectors: Array) -> Array:
    return np.sqrt(np.einsum("...i,...i", vectors, vectors))


def area_vectors(vertices: Array, triangles: Array) -> Array:
    """Each triangle's normal times its area."""
    a, b, c = (vertices.take(corner, axis=0) for corner in triangles.T)
    return np.cross(b - a, c - a) / 2


def middles(vertices: Array, triangles: Array) -> Array:
    a, b, c = (vertices.take(corner, axis=0) for corner in triangles.T)
    return (a + b + c) / 3


def sample(rows: Array, most: int) -> Array:
    """At most `most` rows, the same each time. A stride could fall in step with a regular mesh."""
    return rows if len(rows) <= most else rows[np.random.default_rng(0).integers(len(rows), size=most)]


def _weld(vertices: Array, triangles: Array) -> tuple[Array, Array]:
    # Percentiles, so that a ground plane or a stray vertex does not set the size.
    low, high = np.percentile(sample(vertices, 4096), [5, 95], axis=0)
    cell = max(float(lengths(high - low)) * WELD, TINY)
    keys = np.floor((vertices - low) / cell + _GRID_OFFSET).astype(np.int64) @ _HASH
    distinct, welded = np.unique(keys, return_inverse=True)
    kept = np.empty(len(distinct), np.int32)
    kept[welded] = np.arange(len(vertices))
    # Each cell goes by one of its own vertices, which keeps neighbours close in memory.
    return compact(vertices, kept[welded][triangles])


class Islands:
    """Triangles keep their given order. Vertices are welded, and sorted by island; loose ones are dropped."""

    def __init__(self, vertices: Array, triangles: Array) -> None:
        vertices, triangles = _weld(vertices, triangles)
        roots = patches(len(vertices), triangles)
        island = (np.cumsum(roots == np.arange(len(roots)), dtype=np.int32) - 1)[roots]
        order = np.argsort(island, kind="stable")
        place = np.empty(len(order), np.int32)
        place[order] = np.arange(len(order))

        self.count = int(island.max()) + 1
        self.vertices = vertices[order]
        self.triangles = place[triangles]
        self.of_triangle = island[triangles[:, 0]]
        bounds = np.arange(self.count + 1)
        self._vertex_starts = np.searchsorted(island[order], bounds)
        self._by_island = np.argsort(self.of_triangle, kind="stable")
        self._triangle_starts = np.searchsorted(self.of_triangle[self._by_island], bounds)

        self.triangle_areas = lengths(area_vectors(self.vertices, self.triangles)) + TINY**2
        self.triangle_middles = middles(self.vertices, self.triangles)
        self.areas = self.total(self.triangle_areas)
        moments = [self.total(self.triangle_areas * column) for column in self.triangle_middles.T]
        self.centers = np.column_stack(moments) / self.areas[:, None]
        self.low, self.high = self.ranges(self.vertices)
        self.sizes = lengths(self.high - self.low)

    def total(self, per_triangle: Array) -> Array:
        return np.bincount(self.of_triangle, per_triangle, self.count)

    def ranges(self, per_vertex: Array) -> tuple[Array, Array]:
        """Each island's least and greatest value."""
        starts = self._vertex_starts[:-1]
        return np.minimum.reduceat(per_vertex, starts), np.maximum.reduceat(per_vertex, starts)

    def members(self, island: int) -> Array:
        """The indices of its triangles."""
        return self._by_island[self._triangle_starts[island] : self._triangle_starts[island + 1]]

    def points(self, island: int) -> Array:
        return self.vertices[self._vertex_starts[island] : self._vertex_starts[island + 1]]

    def mesh(self, island: int) -> tuple[Array, Array]:
        return self.points(island), self.triangles[self.members(island)] - self._vertex_starts[island]

    def scatter(self, triangles: Array, count: int = _SCATTERED) -> Array:
        """Points spread evenly over some triangles, so that the density of the mesh has no say."""
        areas = np.cumsum(self.triangle_areas[triangles])
        picked = triangles[np.searchsorted(areas, (np.arange(count) + 0.5) * (areas[-1] / count))]
        return np.einsum("ij,ijk->ik", _shares()[:count], self.vertices.take(self.triangles[picked], axis=0))

    def gather(self, islands: Array) -> tuple[Array, Array]:
        """The vertices of several islands, and where each island's begin among them."""
        first = self._vertex_starts[islands]
        counts = self._vertex_starts[islands + 1] - first
        starts = np.cumsum(counts) - counts
        return self.vertices[np.repeat(first - starts, counts) + np.arange(counts.sum())], starts
