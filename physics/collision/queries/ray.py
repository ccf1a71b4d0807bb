"""The cast of a ray."""

from math import inf

from ...tolerances import PARALLEL, ROUNDING, TOUCH
from ...vectors import Vec3
from ..broad_phase.tile import Excluded, Rows, Tile, as_lists
from ..narrow_phase.frame import Frame
from ..narrow_phase.triangle import EDGE, FACE, inset_of, is_well_inside
from ..narrow_phase.triangle_hits import new_hit
from .cast import Cast

POINT = (TOUCH, TOUCH, TOUCH)  # the extent of a ray
GRAZING = 0.05  # sine; a ray that meets a triangle more steeply is placed by the tree to within its slack


class Ray(Cast):
    __slots__ = ()

    def __init__(self, origin: Vec3, direction: Vec3, distance: float) -> None:
        self.frame, self.origin = Frame(origin), origin
        self.direction = self.motion = direction
        self.extent = POINT
        self.radius = self.within = 0.0
        self.distance, self.limit = distance, distance + ROUNDING
        self.hits = []

    def cross(self, tile: Tile, travel: float, last: float, exclude: Excluded) -> None:
        """Offers the triangles round each of the tree's own hits, until one of them is really hit.

        The tree may misplace a grazing hit. The ray then advances in short strides, as a shape does.
        """
        (x, y, z), (u, v, w), (dx, dy, dz) = self.origin, tile.center, self.direction
        x, y, z, tree, slack, done = x - u, y - v, z - w, tile.tree, tile.slack, travel
        start = (x + dx * done, y + dy * done, z + dz * done)
        # Rounding may put an end of the ray on the wrong side of a surface that is very near it.
        if near := tree.find_nearest_range(start, slack):
            self.offer(tile.take(near, exclude))
        while not (near and any(abs(normal.dot(self.direction)) < GRAZING for _, normal, _, _ in near)):
            place, _, _, reached = tree.ray_cast(start, self.direction, last - done)
            if place is None:
                if not tree.find_nearest_range((x + dx * last, y + dy * last, z + dz * last), slack):
                    return
                break
            near = tree.find_nearest_range(place, 3 * slack)
            self.offer(tile.take(near, exclude))
            done += reached + slack
            if self.limit <= done:
                return
            if done >= last:
                break
            start = (x + dx * done, y + dy * done, z + dz * done)
        super().cross(tile, travel, min(last, self.limit), exclude)

    def offer(self, rows: Rows) -> None:
        (x, y, z), (dx, dy, dz) = self.origin, self.direction
        for ax, ay, az, bx, by, bz, cx, cy, cz, nx, ny, nz, serial, index in as_lists(rows):
            ax, ay, az = ax - x, ay - y, az - z
            closing, level = nx * dx + ny * dy + nz * dz, nx * ax + ny * ay + nz * az
            if -PARALLEL <= closing <= PARALLEL:
                continue
            travel = level / closing
            if -ROUNDING <= level <= ROUNDING:
                # A ray that starts on a face has no side, so the winding says whether it goes in or out.
                travel = max(travel, 0.0) if closing < 0.0 else -1.0
            if 0.0 <= travel <= self.limit:
                point = (travel * dx, travel * dy, travel * dz)
                triangle = (ax, ay, az, bx - x, by - y, bz - z, cx - x, cy - y, cz - z, nx, ny, nz)
                inset = inf if is_well_inside(triangle, point, ROUNDING) else inset_of(triangle, point)
                if inset >= -ROUNDING:
                    normal = (nx, ny, nz) if closing < 0.0 else (-nx, -ny, -nz)
                    kind = FACE if inset > ROUNDING else EDGE
                    self.keep(new_hit((travel, point, normal, kind, serial, index, triangle)))
