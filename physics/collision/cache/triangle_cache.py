"""Keeps the triangles round a body, which queries nearly the same place at every step."""

from array import array
from math import sqrt
from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...tolerances import TINY, TOUCH
from ...vectors import IDENTITY, ZERO, Quat, Vec3, scale, sub
from ..broad_phase.bounds import Bounds, SweptBox, around, grown, meet
from ..broad_phase.proxy import Proxy
from ..broad_phase.tile import NO_ROWS, ROW_LENGTH, Rows, TriangleRow, as_lists, boxes_of, merged, within
from ..collider import Collider
from ..hit import Hit
from ..limits import MAX_TRIANGLES
from ..narrow_phase.contacts import contacts, unoccluded
from ..narrow_phase.frame import Frame
from ..narrow_phase.triangle_hits import Occluders
from ..queries.cast import Cast
from ..queries.flat_ground import land
from ..queries.ray import Ray
from ..queries.sweep import Sweep
from ..queries.wheel_sweep import sweep_of, wheel_axes
from ..shapes.cylinder import Cylinder
from ..shapes.shape import Shape
from ..world import World
from .distance_bounds import DistanceBounds
from .protocol import CollisionCache

# The region reaches past the query that fetched it by a margin, which adapts to hold about REGION_SIZE.
REGION_SIZE = 400  # triangles
MIN_MARGIN, MAX_MARGIN = 0.15, 3.0  # of that query's longest side
LEAD = 0.8  # of the margin; how far the region is shifted ahead of queries that move
SHORTEST_SIDE = 0.05  # m; stands in for the side of a smaller query
MAX_LISTED = 48  # triangles that plain Python looks through faster than numpy
BARE, COARSE = 2, 128  # triangles at most in a region of bare floor, and in one of coarse ground
# A cast takes all triangles in the box round it, if its travel off its main axis is within this many metres
# and its whole travel within the second. A longer one searches the world.
SHORT_SIDEWAYS = 1.0
SHORT_TRAVEL = 8.0


class NearTriangle(NamedTuple):
    a: Vec3
    b: Vec3
    c: Vec3
    normal: Vec3  # unit, by the winding
    collider: Collider
    triangle: int


class TriangleCache(CollisionCache):
    """Keeps the triangles round the last query, and fetches again when a query leaves them or they change.

    It answers as the `World` does, but sees only surfaces, so it misses a `solid` that a shape is wholly in.
    Each triangle is solved alone and ties go by rule, so no answer depends on what it held before.
    """

    def __init__(self, world: World) -> None:
        self.world = world
        self._broad_phase, self._colliders = world.registry.broad_phase, world.registry.colliders
        self._revision = -1
        self._region: Bounds = (*ZERO, *ZERO)
        self._margin = 0.0
        self._corner: Vec3 | None = None  # the low corner of the query that fetched the region
        self._still = NO_ROWS  # the triangles in the region that have never moved
        self._boxes: Floats | None = None  # the boxes round them, made when a query first asks
        self._distances: DistanceBounds | None = None  # made for them when a wheel first asks
        self._moved: list[Proxy] = []  # the colliders in the region that have moved
        self._listed: list[tuple[float, float, float, float, float, float, TriangleRow]] | None = None

    def raycast(self, origin: Vec3, direction: Vec3, distance: float) -> Hit | None:
        return self._run(Ray(origin, direction, distance)).first(self._colliders)

    def sweep(
        self, shape: Shape, origin: Vec3, direction: Vec3, distance: float, rotation: Quat = IDENTITY
    ) -> Hit | None:
        return self._run(sweep_of(shape, origin, direction, distance, rotation)).first(self._colliders)

    def land(
        self, wheel: Cylinder, origin: Vec3, direction: Vec3, distance: float, rotation: Quat
    ) -> Hit | None:
        """What `sweep` gives on flat, open ground, in half the time. None means only that it cannot tell."""
        if (
            len(self._still) > COARSE
            or distance > SHORT_SIDEWAYS
            or not (axes := wheel_axes(rotation, direction))
        ):
            return None
        if len(self._still) <= BARE:  # A tight box would cost more than it rules out.
            bounds = grown(origin + origin, wheel.bounding_radius + distance + 2 * TOUCH)
        else:
            bounds = SweptBox(origin, direction, wheel.box(axes, 2 * TOUCH), distance).between(0.0, distance)
        self.hold(bounds)
        rows = self._held(bounds)
        return land(wheel, origin, axes, distance, as_lists(rows), self._colliders) if len(rows) else None

    def sweep_each(
        self,
        shape: Shape,
        origin: Vec3,
        direction: Vec3,
        distance: float,
        rotation: Quat = IDENTITY,
        within: float = 0.0,
        skin: float = 0.0,
    ) -> list[Hit]:
        """With a `skin`, among many triangles it may leave out those that `Occluders` hide."""
        # With a `within` of 0, a sweep would skip whatever cannot be the first hit, such as lesser overlaps.
        sweep = sweep_of(shape, origin, direction, distance, rotation, within or TINY)
        if (
            skin
            and distance <= min(within, SHORT_SIDEWAYS)
            and len(rows := self._rows(sweep.between(0.0, distance))) > MAX_LISTED
        ):
            sweep.occluders = Occluders(skin)
            sweep.offer(rows)
            return sweep.each(self._colliders)
        return self._run(sweep).each(self._colliders)

    def contacts(
        self, shape: Shape, center: Vec3, rotation: Quat = IDENTITY, reach: float = 0.0, skin: float = 0.0
    ) -> list[Hit]:
        """The `skin` is as that of `sweep_each`."""
        frame = Frame.turned(center, rotation)
        rows = self._rows(around(center, frame.extent(shape, max(reach, 0.0))))
        if skin and len(rows) > MAX_LISTED:
            hits = sorted(unoccluded(shape, frame, np.asarray(rows), reach, Occluders(skin)))
        else:
            hits = sorted(contacts(shape, frame, rows, reach))
        return [frame.hit(hit, ZERO, 0.0, -hit.distance, self._colliders) for hit in hits]

    def triangles(self, low: Vec3, high: Vec3) -> list[NearTriangle]:
        """The triangles whose bounds meet a box, in world space, ordered by collider and index."""
        found = []
        for row in as_lists(self._rows((*low, *high))):
            ax, ay, az, bx, by, bz, cx, cy, cz, nx, ny, nz, serial, index = row
            corners = (ax, ay, az), (bx, by, bz), (cx, cy, cz)
            found.append(NearTriangle(*corners, (nx, ny, nz), self._colliders[int(serial)], int(index)))
        return found

    def batch(self, bounds: Bounds) -> Floats:
        """The rows of the triangles whose bounds meet a box. It is for large boxes, and keeps nothing."""
        return merged([tile.in_box(bounds) for tile in self._broad_phase.tiles_in(bounds)])

    def owner(self, key: int) -> tuple[Collider, int]:
        """The collider and the triangle's index, for a key from `keys_of`."""
        serial, index = divmod(key, MAX_TRIANGLES)
        return self._colliders[serial], index

    def _run(self, cast: Cast) -> Cast:
        distance = cast.distance
        if distance > SHORT_SIDEWAYS:
            x, y, z = map(abs, cast.direction)
            if distance > SHORT_TRAVEL or (x + y + z - max(x, y, z)) * distance > SHORT_SIDEWAYS:
                cast.search(self._broad_phase)
                return cast
        bounds = cast.between(0.0, distance)
        self.hold(bounds)
        if isinstance(cast, Sweep) and (distances := self._distances_for(cast.shape)):
            cast.offer_nearest(self._still, distances.squares(cast.origin))
        else:
            cast.offer(self._held(bounds))
        return cast

    def _distances_for(self, shape: Shape) -> DistanceBounds | None:
        """Among many still triangles, a ball round a wheel takes in far fewer than its box does."""
        if type(shape) is not Cylinder or len(self._still) <= COARSE or self._moved:
            return None
        if self._distances is None:
            self._distances = DistanceBounds(self._still)
        return self._distances

    def _rows(self, bounds: Bounds) -> Rows:
        """The triangles whose bounds meet a box."""
        self.hold(bounds)
        return self._held(bounds)

    def hold(self, bounds: Bounds) -> None:
        """Makes sure that the region holds a box, and is up to date."""
        x0, y0, z0, x1, y1, z1 = bounds
        a0, b0, c0, a1, b1, c1 = self._region
        if x0 < a0 or y0 < b0 or z0 < c0 or x1 > a1 or y1 > b1 or z1 > c1:
            self._fetch(bounds)
        elif self._revision != self._broad_phase.revision:
            changes = self._broad_phase.changes(self._region, self._revision)
            self._revision = self._broad_phase.revision
            if any(change.of_still for change in changes):
                self._fetch(bounds)
            elif changes:
                self._find_moved()

    def _held(self, bounds: Bounds) -> Rows:
        rows: Rows
        if self._listed is None:
            if self._boxes is None:
                self._boxes = boxes_of(self._still)
            rows = self._still.take(within(self._boxes, bounds), 0)
        else:
            x0, y0, z0, x1, y1, z1 = array("f", bounds)  # rounded as the boxes were
            rows = [
                row
                for a0, b0, c0, a1, b1, c1, row in self._listed
                if a0 <= x1 and a1 >= x0 and b0 <= y1 and b1 >= y0 and c0 <= z1 and c1 >= z0
            ]
        if self._moved and (tiles := self._broad_phase.own_tiles_in(self._moved, bounds)):
            return merged([np.reshape(rows, (-1, ROW_LENGTH)), *(tile.in_box(bounds) for tile in tiles)])
        return rows

    def _find_moved(self) -> None:
        self._moved = [proxy for proxy in self._broad_phase.moved if meet(proxy.bounds, self._region)]

    def _fetch(self, bounds: Bounds) -> None:
        x0, y0, z0, x1, y1, z1 = bounds
        margin = self._margin
        # The region reaches farther in the direction that the queries have been moving.
        drift = sub((x0, y0, z0), self._corner or (x0, y0, z0))
        x, y, z = scale(drift, LEAD * margin / max(*map(abs, drift), margin, SHORTEST_SIDE))
        self._corner = (x0, y0, z0)
        self._region = region = grown((x0 + x, y0 + y, z0 + z, x1 + x, y1 + y, z1 + z), margin)
        self._revision = self._broad_phase.revision
        self._still = rows = merged(
            [tile.in_box(region) for tile in self._broad_phase.still_tiles_in(region)]
        )
        self._boxes = self._distances = self._listed = None
        self._find_moved()
        if len(rows) <= MAX_LISTED:
            pairs = zip(boxes_of(rows).T.tolist(), rows.tolist(), strict=True)
            self._listed = [(a, b, c, -d, -e, -f, row) for (a, b, c, d, e, f), row in pairs]
        # On a surface, the count goes with the square of the margin.
        margin *= min(sqrt(REGION_SIZE / (len(rows) + 1)), 2.0)
        side = max(x1 - x0, y1 - y0, z1 - z0, SHORTEST_SIDE)
        self._margin = min(max(margin, MIN_MARGIN * side), MAX_MARGIN * side)
