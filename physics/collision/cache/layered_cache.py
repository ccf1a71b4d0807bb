"""A body's view of the scenery together with the other bodies that are near it."""

from collections.abc import Collection, Sequence
from operator import attrgetter

from ...vectors import IDENTITY, Quat, Vec3
from ..collider import Collider
from ..hit import Hit
from ..shapes.shape import Shape
from ..world import World
from .protocol import CollisionCache
from .triangle_cache import TriangleCache


class LayeredCache(CollisionCache):
    """Answers as a `TriangleCache` of the world does, and also searches the caches that it is `given`.

    Each body that can be touched has a small world of its own, so the scenery's world never holds one.
    """

    def __init__(
        self,
        world: World,
        given: Sequence[CollisionCache],
        ignored: Collection[Collider] = (),
        skin: float = 0.0,
    ) -> None:
        """Both collections stay the caller's, who changes them in place as bodies come and go.

        A caller that drops the hits behind an earlier one saves work by giving `Occluders` a `skin`.
        """
        self._skin = skin
        self.scenery, self._others, self._ignored = TriangleCache(world), given, ignored

    def raycast(self, origin: Vec3, direction: Vec3, distance: float) -> Hit | None:
        if self._ignored:
            hit = self.scenery.world.raycast(origin, direction, distance, exclude=self._ignored)
        else:
            hit = self.scenery.raycast(origin, direction, distance)
        for other in self._others:
            hit = _earlier(hit, other.raycast(origin, direction, distance))
        return hit

    def sweep(
        self, shape: Shape, origin: Vec3, direction: Vec3, distance: float, rotation: Quat = IDENTITY
    ) -> Hit | None:
        if self._ignored:
            return next(iter(self.sweep_each(shape, origin, direction, distance, rotation)), None)
        hit = self.scenery.sweep(shape, origin, direction, distance, rotation)
        for other in self._others:
            hit = _earlier(hit, other.sweep(shape, origin, direction, distance, rotation))
        return hit

    def sweep_each(
        self,
        shape: Shape,
        origin: Vec3,
        direction: Vec3,
        distance: float,
        rotation: Quat = IDENTITY,
        within: float = 0.0,
    ) -> list[Hit]:
        if not (self._others or self._ignored):
            return self.scenery.sweep_each(shape, origin, direction, distance, rotation, within, self._skin)
        course = (shape, origin, direction, distance, rotation, distance if self._ignored else within)
        found = (hit for cache in (self.scenery, *self._others) for hit in cache.sweep_each(*course))
        hits = sorted((hit for hit in found if hit.collider not in self._ignored), key=_order)
        return [hit for hit in hits if hit.distance <= hits[0].distance + within]

    def contacts(
        self, shape: Shape, center: Vec3, rotation: Quat = IDENTITY, reach: float = 0.0
    ) -> list[Hit]:
        hits = self.scenery.contacts(shape, center, rotation, reach, 0.0 if self._ignored else self._skin)
        for other in self._others:
            if more := other.contacts(shape, center, rotation, reach):
                hits = sorted(hits + more, key=attrgetter("depth"), reverse=True)
        return [hit for hit in hits if hit.collider not in self._ignored] if self._ignored else hits


def _order(hit: Hit) -> tuple[float, float]:
    return hit.distance, -hit.depth


def _earlier(one: Hit | None, other: Hit | None) -> Hit | None:
    return other if one is None or (other is not None and _order(other) < _order(one)) else one
