"""The fast lane for a body that asks about nearly the same place at every step."""

from typing import NamedTuple

from ..vectors import IDENTITY, ZERO, Quat, Vec3
from .casts import Cast, Ray, Sweep
from .collider import Collider
from .contacts import contacts
from .frame import Frame
from .hit import Hit
from .index import meeting, triangles_in
from .shape import Shape
from .tile import EMPTY, KEY_STRIDE, Batch, box_limits, join_batches, join_tiles
from .tree import Bounds, around
from .world import World

MARGIN = 1.0  # how far the region reaches past the query that fetched it, in that query's longest sides


class NearTriangle(NamedTuple):
    a: Vec3
    b: Vec3
    c: Vec3
    normal: Vec3  # unit, by the winding
    collider: Collider
    triangle: int


class Neighbourhood:
    """Keeps the triangles round the last query, and fetches again when a query leaves them or they change.

    Arguments are not checked: vectors are tuples of floats, directions and rotations unit. The answers are
    `World`'s, except that it sees surfaces only, and so not a `solid` collider that a shape is wholly inside.
    """

    def __init__(self, world: World) -> None:
        self.world = world
        self._index = world._index
        self._version = -1
        self._region: Bounds = (*ZERO, *ZERO)
        self._tile = EMPTY

    def raycast(self, origin: Vec3, direction: Vec3, distance: float) -> Hit | None:
        return self._run(Ray(origin, direction, distance)).first(self._index.colliders)

    def sweep(
        self, shape: Shape, origin: Vec3, direction: Vec3, distance: float, rotation: Quat = IDENTITY
    ) -> Hit | None:
        return self._run(Sweep(shape, origin, direction, distance, rotation)).first(self._index.colliders)

    def sweep_each(
        self,
        shape: Shape,
        origin: Vec3,
        direction: Vec3,
        distance: float,
        rotation: Quat = IDENTITY,
        within: float = 0.0,
    ) -> list[Hit]:
        """A hit for each triangle that is touched no later than `within` after the first, nearest first."""
        return self._run(Sweep(shape, origin, direction, distance, rotation, within)).each(
            self._index.colliders
        )

    def contacts(
        self, shape: Shape, center: Vec3, rotation: Quat = IDENTITY, reach: float = 0.0
    ) -> list[Hit]:
        """A hit for each triangle within `reach`, deepest first. Across a gap, `depth` is negative."""
        frame = Frame(center, rotation)
        batch = self.batch(around(center, frame.extent(shape, max(reach, 0.0))))
        meetings = sorted(contacts(shape, frame, batch, reach))
        return [frame.hit(found, ZERO, 0.0, -found[0], self._index.colliders) for found in meetings]

    def triangles(self, low: Vec3, high: Vec3) -> list[NearTriangle]:
        """The triangles whose bounds meet a box, in world space, ordered by collider and index."""
        rows, keys = self.batch((*low, *high))
        colliders = self._index.colliders
        return [
            NearTriangle(
                (ax, ay, az),
                (bx, by, bz),
                (cx, cy, cz),
                (nx, ny, nz),
                colliders[key // KEY_STRIDE],
                key % KEY_STRIDE,
            )
            for key, (ax, ay, az, bx, by, bz, cx, cy, cz, nx, ny, nz) in sorted(
                zip(keys.tolist(), rows.tolist(), strict=True)
            )
        ]

    def batch(self, bounds: Bounds) -> Batch:
        """The triangles whose bounds meet a box, as arrays and in no set order."""
        index = self._index
        x0, y0, z0, x1, y1, z1 = bounds
        a0, b0, c0, a1, b1, c1 = self._region
        if x0 < a0 or y0 < b0 or z0 < c0 or x1 > a1 or y1 > b1 or z1 > c1 or self._version != index.version:
            self._fetch(bounds)
        batch = self._tile.batch(self._tile.within(box_limits(bounds)))
        if index.moved and (moving := meeting(index.moved, bounds, ())):
            return join_batches([batch, triangles_in(moving, bounds)])
        return batch

    def owner(self, key: int) -> tuple[Collider, int]:
        """The collider and the triangle's index for one of a batch's keys."""
        return self._index.colliders[key // KEY_STRIDE], key % KEY_STRIDE

    def _run(self, cast: Cast) -> Cast:
        bounds = cast.bounds()
        if bounds is None:
            cast.search(self._index)
        else:
            cast.offer(self.batch(bounds))
        return cast

    def _fetch(self, bounds: Bounds) -> None:
        x0, y0, z0, x1, y1, z1 = bounds
        margin = MARGIN * max(x1 - x0, y1 - y0, z1 - z0)
        region = (x0 - margin, y0 - margin, z0 - margin, x1 + margin, y1 + margin, z1 + margin)
        limits = box_limits(region)
        tiles = [tile for collider in self._index.still_in(region) for tile in collider._tiles_in(region)]
        self._tile = join_tiles([tile.part(tile.within(limits)) for tile in tiles])
        self._region, self._version = region, self._index.version
