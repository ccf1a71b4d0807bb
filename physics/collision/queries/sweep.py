"""The cast of a shape: bounds rule out most triangles, and the exact test sees the rest.

Along any axis, the shape cannot meet a triangle before the gap between them has closed. Two axes rule out
nearly all of a smooth surface: a triangle's own normal where the surface is hollow, and the normal of the
best contact so far where it bulges. The bounds work in world space, which saves turning what they rule out.
"""

from math import inf, sqrt

import numpy as np

from ...arrays import Floats
from ...tolerances import BORDER, PARALLEL, ROUNDING, TOUCH
from ...vectors import Vec3
from ..broad_phase.tile import CORNERS, INDEX, NORMAL, SERIAL, Rows, TriangleRow
from ..narrow_phase.frame import Frame
from ..narrow_phase.triangle import EDGE, FACE, Entry, contact, sweep_triangle
from ..narrow_phase.triangle_hits import Occluders, new_hit
from ..shapes.shape import Shape
from .cast import Cast

MAX_IN_PYTHON = 48  # triangles; past this many, numpy's bounds repay its overhead
SCOUTS = 6  # triangles of a crowd that are tried first, for a contact to rule out the others by
FIRST_LOOK = 0.02  # of its extent; how far a shape is expected to travel after reaching the nearest triangle

Ranked = tuple[float, TriangleRow]  # a bound on a triangle's squared distance from the start, and its row


class Sweep(Cast):
    __slots__ = ("barrier", "depth", "face_travel", "occluders", "shape")

    def __init__(
        self, shape: Shape, frame: Frame, direction: Vec3, motion: Vec3, distance: float, within: float
    ) -> None:
        self.shape, self.frame, self.direction, self.motion = shape, frame, direction, motion
        self.origin, self.extent = frame.origin, shape.box(frame.axes, 2 * TOUCH)
        self.radius = shape.bounding_radius
        self.distance, self.within, self.limit = distance, within, distance + ROUNDING
        self.hits = []
        # A plane, as a normal and a level, that the shape does not cross before `limit`.
        self.barrier = (0.0, 0.0, 0.0, -inf)
        # This is the travel to the first contact within a face, which wins any tie with an edge.
        self.face_travel = inf
        self.depth = 0.0  # of the deepest overlap so far, if only the first hit is wanted
        self.occluders: Occluders | None = None  # With these, what an earlier hit occludes is left out.

    def offer(self, rows: Rows) -> None:
        if isinstance(rows, list):
            self._offer_few(rows)
        elif len(rows) <= MAX_IN_PYTHON:
            self._offer_few(rows.tolist())
        else:
            self._offer_crowd(rows)

    def offer_nearest(self, rows: Floats, squares: Floats) -> None:
        """Offers only the triangles that matter, given bounds on their squared distances from the start.

        Up to a travel t, a shape with the extent e along its motion stays within √(radius² + 2et + t²) of its
        start. It mostly lands when e + t is about the nearest distance, and that ball holds only a handful.
        """
        extent = self.shape.extent(*self.motion)
        aside = self.radius * self.radius - extent * extent
        travel = max(sqrt(squares.item(squares.argmin())) - extent, 0.0) + FIRST_LOOK * extent + self.within
        travel = min(travel, self.limit)
        near = squares <= (extent + travel + TOUCH) ** 2 + aside
        chosen = near.nonzero()[0]
        first = rows.take(chosen, 0)
        if len(chosen) > MAX_IN_PYTHON:
            self._offer_crowd(first)
        else:
            self._offer_ranked(sorted(zip(squares.take(chosen).tolist(), first.tolist(), strict=True)))
        if self.limit > travel:
            self.offer(rows[~near & (squares <= (extent + self.limit + TOUCH) ** 2 + aside)])

    def _offer_ranked(self, rows: list[Ranked]) -> None:
        """Tests triangles that are sorted by their distance from the start, nearest first."""
        self._offer_few([row for _, row in rows])

    def _offer_few(self, rows: list[TriangleRow]) -> None:
        (x, y, z), (dx, dy, dz) = self.frame.origin, self.direction
        support = self.frame.support(self.shape)
        limit = self.limit
        waiting = []
        for row in rows:
            ax, ay, az, bx, by, bz, cx, cy, cz, nx, ny, nz, _, _ = row
            closing = nx * dx + ny * dy + nz * dz
            if closing < 0.0:
                closing, nx, ny, nz = -closing, -nx, -ny, -nz
            qx, qy, qz = support(nx, ny, nz)
            ux, uy, uz = ax - x - qx, ay - y - qy, az - z - qz
            gap = nx * ux + ny * uy + nz * uz
            if closing > PARALLEL:
                earliest = gap / closing
                if earliest > limit:
                    continue
            elif gap < -TOUCH:
                earliest = -inf
            else:
                continue
            if gap < -TOUCH:
                if gap + 2.0 * (nx * qx + ny * qy + nz * qz) <= TOUCH:
                    continue  # The plane is behind the shape.
            else:
                # Where the leading point lands in the face, the bound is exact: try those triangles first.
                # Its path crosses the plane at a + (s·ab + t·ac) / (ab × ac)·d, with s and t as below.
                px, py, pz = uy * dz - uz * dy, uz * dx - ux * dz, ux * dy - uy * dx
                bx, by, bz, cx, cy, cz = bx - ax, by - ay, bz - az, cx - ax, cy - ay, cz - az
                s, t = px * cx + py * cy + pz * cz, -(px * bx + py * by + pz * bz)
                if s * t >= 0.0:
                    area = dx * (by * cz - bz * cy) + dy * (bz * cx - bx * cz) + dz * (bx * cy - by * cx)
                    if 0.0 <= (s + t) * area <= area * area:
                        self._try(row)
                        limit = self.limit
                        continue
            waiting.append((earliest, row))

        waiting.sort()
        for earliest, row in waiting:
            if earliest > self.limit or earliest >= self.face_travel:
                break
            x, y, z, level = self.barrier
            ax, ay, az, bx, by, bz, cx, cy, cz, _, _, _, _, _ = row
            if (
                x * ax + y * ay + z * az >= level
                or x * bx + y * by + z * bz >= level
                or x * cx + y * cy + z * cz >= level
            ):
                self._try(row)

    def _try(self, row: TriangleRow) -> None:
        frame = self.frame
        triangle = frame.local(row)
        if self.occluders and self.occluders.hide(triangle):
            return
        if self.depth > BORDER:  # Only an overlap that is as deep still matters.
            found = contact(self.shape, triangle, 2 * ROUNDING - self.depth)
            entry = found and Entry(*found, EDGE, False)
        else:
            entry = sweep_triangle(self.shape, triangle, self.motion)
        if entry is None or entry.distance > self.limit:
            return
        travel, point, normal, kind, _ = entry
        self.keep(hit := new_hit((travel, point, normal, kind, row[SERIAL], row[INDEX], triangle)))
        if self.occluders:
            self.occluders.add(hit)
        if not self.within:
            self.depth = max(self.depth, -travel)
            if kind == FACE:
                self.face_travel = min(self.face_travel, travel - ROUNDING)
        self._raise_barrier(normal)

    def _raise_barrier(self, normal: Vec3) -> None:
        x, y, z = self.frame.world_direction(normal)
        (ox, oy, oz), (dx, dy, dz) = self.frame.origin, self.direction
        closing = x * dx + y * dy + z * dz
        level = x * ox + y * oy + z * oz - self.shape.extent(*normal) - ROUNDING
        self.barrier = (x, y, z, level + closing * self.limit if closing < 0.0 else level)

    def _offer_crowd(self, rows: Floats) -> None:
        origin, direction = np.array(self.frame.origin), np.array(self.direction)
        columns = rows.T
        corners = columns[CORNERS].reshape(3, 3, -1) - origin[:, None]
        normals = columns[NORMAL]
        closing = direction @ normals
        extents = self.shape.extents(np.array(self.frame.axes) @ normals)
        gaps = (corners[0] * normals).sum(axis=0) * np.copysign(1.0, closing) - extents
        with np.errstate(over="ignore"):
            earliest = (gaps - ROUNDING / 8) / np.maximum(np.abs(closing), PARALLEL * PARALLEL)
        ahead = (direction @ corners).min(axis=0) - self.shape.extent(*self.motion)
        earliest = np.maximum(earliest, ahead - ROUNDING / 8)
        open_ = (earliest <= self.limit) & (gaps + 2 * extents > TOUCH)

        # Scout round the place where the earliest of them would be met, then round each better contact.
        best = int(np.where(open_, earliest, inf).argmin())
        normal = normals[:, best] * np.copysign(1.0, closing[best])
        aim = self.frame.support(self.shape)(*normal.tolist()) + direction * max(earliest[best], 0.0)
        centers = corners.sum(axis=0)
        while np.count_nonzero(open_) > 2 * SCOUTS:
            apart = centers - 3 * aim[:, None]
            scouts = np.where(open_, (apart * apart).sum(axis=0), inf).argpartition(SCOUTS)[:SCOUTS]
            before = self.limit
            self._offer_few(rows.take(scouts, 0).tolist())
            open_[scouts] = False
            if self.hits:
                self._raise_barrier(min(self.hits).normal)
            x, y, z, level = self.barrier
            level -= x * origin[0] + y * origin[1] + z * origin[2]
            open_ &= (earliest <= self.limit) & ((np.array((x, y, z)) @ corners).max(axis=0) >= level)
            if self.limit >= before - ROUNDING:
                break
            aim = np.array(self.frame.world_direction(min(self.hits).point))
        self._offer_few(rows[open_].tolist())
