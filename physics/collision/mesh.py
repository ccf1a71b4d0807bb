"""Triangles, shared by any number of colliders and worlds."""

from collections.abc import Sized
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from .. import arrays
from ..arrays import Floats
from ..vectors import ZERO, Vec3
from .broad_phase.patches import Patches, find_patches
from .limits import check_limits
from .queries.enclosure import Enclosure, find_enclosure


class TriangleMesh:
    """An unchanging copy of (N, 3) `vertices` and (M, 3) `triangles`."""

    def __init__(self, vertices: ArrayLike, triangles: ArrayLike) -> None:
        if isinstance(triangles, Sized):
            check_limits(triangles=len(triangles))
        self.vertices = arrays.finite("vertices", vertices, (-1, 3))
        self.triangles = arrays.indices("triangles", triangles, len(self.vertices))
        self.center: Vec3 = ZERO  # of its bounding box
        self.extent: Vec3 = ZERO
        if len(self.vertices):
            low, high = np.array([(column.min(), column.max()) for column in self.vertices.T]).T
            self.center = tuple(((low + high) / 2).tolist())
            self.extent = tuple(((high - low) / 2).tolist())

    @cached_property
    def patches(self) -> Patches:
        """Its triangles in small groups of neighbours. The mesh must not be empty."""
        return find_patches(self.vertices, self.triangles)

    @cached_property
    def enclosure(self) -> Enclosure | None:
        """How to count its triangles in an inside test, or None if it is not closed."""
        return find_enclosure(self.vertices, self.triangles)

    def boxes_at(self, matrices: Floats) -> Floats:
        """Its bounds under (N, 4, 4) matrices, as (N, 6): the low corner, then the high."""
        linear = matrices[:, :3, :3]
        centers, extents = linear @ self.center + matrices[:, :3, 3], np.abs(linear) @ self.extent
        return np.concatenate([centers - extents, centers + extents], axis=1)
