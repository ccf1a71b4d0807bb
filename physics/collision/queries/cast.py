"""The search for the first triangle that a ray or a moving shape meets."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

from ...tolerances import ROUNDING, TREE_ERROR
from ...vectors import Vec3
from ..broad_phase.bounds import SweptBox
from ..broad_phase.broad_phase import BroadPhase
from ..broad_phase.partition import Partition
from ..broad_phase.tile import FEW, Excluded, Rows, Tile, unseen
from ..collider import Collider
from ..hit import Hit
from ..narrow_phase.frame import Frame
from ..narrow_phase.triangle_hits import TriangleHit, foremost

FIRST_STRIDE = 1 / 6  # of the radius of the ball round a shape
CROWD = 32  # triangles in one stride's ball, past which strides grow no longer than the radius


class Cast(SweptBox, ABC):
    """A cast is offered triangles, and keeps those met no later than `within` after the first.

    Its `limit` is the travel after which nothing matters any more.
    """

    __slots__ = ("distance", "frame", "hits", "motion", "radius", "within")

    frame: Frame
    motion: Vec3  # `direction` in the shape's frame
    radius: float  # of a ball round the shape
    distance: float
    within: float
    hits: list[TriangleHit]

    @abstractmethod
    def offer(self, rows: Rows) -> None: ...

    def search(self, broad_phase: BroadPhase, exclude: Excluded = ()) -> None:
        shared = broad_phase.shared()
        if shared:
            self.search_in(broad_phase, shared, exclude)
        for proxy in broad_phase.loose():
            if proxy.serial not in exclude and self.meets(proxy.bounds):
                self.search_in(broad_phase, broad_phase.own(proxy))

    def search_in(self, broad_phase: BroadPhase, partition: Partition, exclude: Excluded = ()) -> None:
        for cell, first, last in partition.cells_along(self):
            self.cross(broad_phase.tile(partition, cell), first, last, exclude)

    def cross(self, tile: Tile, travel: float, last: float, exclude: Excluded) -> None:
        """Offers what it could meet in a tile between two travels.

        The ball round the shape skips ahead by its distance from the nearest triangle. Then the triangles in
        reach of a short stride are offered. So a shape that lands on a surface sees only a small patch of it.
        """
        (x, y, z), (u, v, w), (dx, dy, dz) = self.origin, tile.center, self.direction
        x, y, z, tree = x - u, y - v, z - w, tile.tree
        radius = self.radius * (1.0 + TREE_ERROR) + 2 * tile.slack
        stride = radius * FIRST_STRIDE + 4 * tile.slack
        if 2 * radius + last - travel < tile.grain:  # Among such large triangles, one ball finds few enough.
            middle = (travel + last) / 2
            center = (x + dx * middle, y + dy * middle, z + dz * middle)
            near = tree.find_nearest_range(center, radius + last - middle)
            if len(near) <= FEW:
                self.offer(tile.take(near, exclude))
                return
        seen: set[int] = set()
        while True:
            center = (x + dx * travel, y + dy * travel, z + dz * travel)
            _, _, _, apart = tree.find_nearest(center, radius + last - travel)
            if apart is None:
                return
            if apart > radius:
                travel += apart - radius
            end = travel + stride if travel + stride < last else last
            middle = (travel + end) / 2
            center = (x + dx * middle, y + dy * middle, z + dz * middle)
            near = tree.find_nearest_range(center, radius + end - middle)
            if fresh := unseen(near, seen):
                self.offer(
                    tile.take(fresh, exclude, self.between(travel, last) if len(fresh) > FEW else None)
                )
                if self.limit < last:
                    last = self.limit
            if end >= last:
                return
            if apart < radius + stride:
                stride = 2 * stride if len(near) < CROWD or stride < radius else max(stride / 2, radius)
            travel = end

    def keep(self, hit: TriangleHit) -> None:
        self.hits.append(hit)
        limit = (hit.distance if hit.distance > 0.0 else 0.0) + self.within + ROUNDING
        if limit < self.limit:
            self.limit = limit

    def _in_world(self, hit: TriangleHit, colliders: Mapping[int, Collider]) -> Hit:
        travel, distance = hit.distance, self.distance
        if travel <= 0.0:
            return self.frame.hit(hit, self.motion, 0.0, abs(travel), colliders)
        return self.frame.hit(hit, self.motion, travel if travel < distance else distance, 0.0, colliders)

    def first(self, colliders: Mapping[int, Collider]) -> Hit | None:
        hits = self.hits
        if not hits:
            return None
        return self._in_world(hits[0] if len(hits) == 1 else foremost(hits, self.motion), colliders)

    def each(self, colliders: Mapping[int, Collider]) -> list[Hit]:
        """Gives all kept hits, nearest first, starting with the one that `first` gives."""
        # A triangle that lies in two tiles may have been offered twice.
        kept = sorted({(h.serial, h.triangle): h for h in self.hits if h.distance <= self.limit}.values())
        if len(kept) > 1:
            first = foremost(kept, self.motion)
            kept.sort(key=lambda hit: hit is not first)
        return [self._in_world(hit, colliders) for hit in kept]
