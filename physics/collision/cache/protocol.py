"""The queries that every cache of triangles answers."""

from typing import Protocol

from ...vectors import Quat, Vec3
from ..hit import Hit
from ..shapes.shape import Shape


class CollisionCache(Protocol):
    """Arguments are not checked: vectors are tuples of floats, and directions and rotations are unit."""

    def raycast(self, origin: Vec3, direction: Vec3, distance: float) -> Hit | None: ...

    def sweep(
        self, shape: Shape, origin: Vec3, direction: Vec3, distance: float, rotation: Quat = ...
    ) -> Hit | None: ...

    def sweep_each(
        self,
        shape: Shape,
        origin: Vec3,
        direction: Vec3,
        distance: float,
        rotation: Quat = ...,
        within: float = ...,
    ) -> list[Hit]:
        """Gives a hit for each triangle that is met no later than `within` after the first, nearest first."""

    def contacts(self, shape: Shape, center: Vec3, rotation: Quat = ..., reach: float = ...) -> list[Hit]:
        """Gives a hit for each triangle within `reach`, deepest first. Across a gap, `depth` is negative."""
