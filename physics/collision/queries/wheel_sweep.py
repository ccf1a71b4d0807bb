"""The cast of a cylinder square to its axle, as nearly every wheel's is. It is a problem in two dimensions.

In a frame with X along the axle and the motion down Z, a point with |x| ≤ half the width holds the hub at
the level z + √(r² - y²). The contact is where that is highest: at the place where the wheel would land on a
triangle's plane, or else on an edge that has that place outside it. A triangle whose contact is delicate,
such as an overlap, a graze or a contact along a line, is left to the general sweep. That is decided for each
triangle alone, so no answer depends on which others were offered with it.
"""

from math import inf, sqrt

from ...tolerances import BORDER, PARALLEL, ROUNDING, TOUCH
from ...vectors import DOWN, Quat, Vec3
from ..broad_phase.tile import INDEX, SERIAL, TriangleRow
from ..narrow_phase.frame import Frame
from ..narrow_phase.triangle import EDGE, FACE
from ..narrow_phase.triangle_hits import TriangleHit, new_hit
from ..shapes.cylinder import Cylinder
from ..shapes.shape import Axes, Shape
from .sweep import Ranked, Sweep

SQUARE = 1e-13  # cosine between the axle and the motion that is mere rounding
GRAZING = 0.01  # a contact normal with less Z than this is all but square to the motion


# A touch is a point of an edge: the level at which it holds the hub, its x, y and z in the frame, the edge's
# direction if a rim is on it, and the triangle's row and corners. It is a plain tuple, for speed.
Touch = tuple[float, float, float, float, Vec3 | None, TriangleRow, tuple[float, ...]]


def sweep_of(
    shape: Shape, origin: Vec3, direction: Vec3, distance: float, rotation: Quat, within: float = 0.0
) -> Sweep:
    """The quickest search for a shape's first hit."""
    if type(shape) is Cylinder and (axes := wheel_axes(rotation, direction)):
        return WheelSweep(shape, Frame(origin, axes), direction, DOWN, distance, within)
    frame = Frame.turned(origin, rotation)
    return Sweep(shape, frame, direction, frame.local_direction(direction), distance, within)


def wheel_axes(rotation: Quat, direction: Vec3) -> Axes | None:
    """Gives the frame with X along the axle and the motion down Z, or None if the two are not square."""
    (w, x, y, z), (dx, dy, dz) = rotation, direction
    ux, uy, uz = 1.0 - 2.0 * (y * y + z * z), 2.0 * (x * y + w * z), 2.0 * (x * z - w * y)
    if not -SQUARE < ux * dx + uy * dy + uz * dz < SQUARE:
        return None
    return (ux, uy, uz), (uy * dz - uz * dy, uz * dx - ux * dz, ux * dy - uy * dx), (-dx, -dy, -dz)


class WheelSweep(Sweep):
    __slots__ = ()

    shape: Cylinder

    def _offer_few(self, rows: list[TriangleRow]) -> None:
        self._offer_ranked([(0.0, row) for row in rows])

    def _offer_ranked(self, rows: list[Ranked]) -> None:
        delicate: list[TriangleRow] = []
        while (hits := self._meet(rows, delicate)) is None:
            rows = [(square, row) for square, row in rows if row not in delicate]
        for hit in hits:
            self.keep(hit)
        if delicate:
            super()._offer_few(delicate)

    def _meet(self, rows: list[Ranked], delicate: list[TriangleRow]) -> list[TriangleHit] | None:
        """The first contact and those that tie with it. It adds what it cannot solve to `delicate`.

        It returns None if one of those had already ruled out others, which must then be tried again.
        """
        (ox, oy, oz), ((ux, uy, uz), (vx, vy, vz), (wx, wy, wz)) = self.frame.origin, self.frame.axes
        radius, half = self.shape.radius, self.shape.width / 2
        square, inside = radius * radius, half - BORDER
        floor = -self.limit  # no level under it matters any more
        slack, tied = self.within + ROUNDING, -inf  # `tied` is the level of the best contact within a face
        faces: list[TriangleHit] = []
        touches: list[Touch] = []
        for away, row in rows:
            reach = radius - floor + TOUCH
            if away > reach * reach + half * half:
                break
            ax, ay, az, bx, by, bz, cx, cy, cz, nx, ny, nz, serial, index = row
            ax, ay, az = ax - ox, ay - oy, az - oz
            # The level at which it would stand on the plane bounds all of the triangle.
            upward = nx * wx + ny * wy + nz * wz
            mx, my, mz = nx * ux + ny * uy + nz * uz, nx * vx + ny * vy + nz * vz, upward
            offset = nx * ax + ny * ay + nz * az
            if upward < 0.0:
                mx, my, mz, offset = -mx, -my, -mz, -offset
            radial = sqrt(my * my + mz * mz)
            plane = offset + radius * radial + (half * mx if mx > 0.0 else -half * mx)
            if plane < floor * mz:
                continue

            bx, by, bz = bx - ox, by - oy, bz - oz
            cx, cy, cz = cx - ox, cy - oy, cz - oz
            x0, x1, x2 = ax * ux + ay * uy + az * uz, bx * ux + by * uy + bz * uz, cx * ux + cy * uy + cz * uz
            if (x0 > half and x1 > half and x2 > half) or (x0 < -half and x1 < -half and x2 < -half):
                continue
            y0, y1, y2 = ax * vx + ay * vy + az * vz, bx * vx + by * vy + bz * vz, cx * vx + cy * vy + cz * vz
            z0, z1, z2 = ax * wx + ay * wy + az * wz, bx * wx + by * wy + bz * wz, cx * wx + cy * wy + cz * wz
            # Another bound is its highest corner, put where the triangle comes nearest to under the axle.
            if y0 > 0.0:
                y = 0.0 if y1 <= 0.0 or y2 <= 0.0 else y0 if y0 < y1 and y0 < y2 else y1 if y1 < y2 else y2
            else:
                y = 0.0 if y1 >= 0.0 or y2 >= 0.0 else y0 if y0 > y1 and y0 > y2 else y1 if y1 > y2 else y2
            y = square - y * y
            if y < 0.0 or (z0 if z0 > z1 and z0 > z2 else z1 if z1 > z2 else z2) + sqrt(y) < floor:
                continue
            if z0 > radius + BORDER and z1 > radius + BORDER and z2 > radius + BORDER:
                continue  # overhead
            if (
                mz <= GRAZING
                or (x0 > inside and x1 > inside and x2 > inside)
                or (x0 < -inside and x1 < -inside and x2 < -inside)
            ):
                delicate.append(row)  # It is upright, or only a sidewall could meet it.
                continue

            corners = (x0, y0, z0, x1, y1, z1, x2, y2, z2)
            # Where the wheel would land on the plane, and whether that is outside each edge.
            x, y = -half if mx > PARALLEL else half if mx < -PARALLEL else 0.0, -radius * my / radial
            first = ((x1 - x0) * (y - y0) - (y1 - y0) * (x - x0)) * upward < 0.0
            second = ((x2 - x1) * (y - y1) - (y2 - y1) * (x - x1)) * upward < 0.0
            third = ((x0 - x2) * (y - y2) - (y0 - y2) * (x - x2)) * upward < 0.0
            if not (first or second or third):
                level = plane / mz
                if level > -BORDER:
                    delicate.append(row)  # The wheel starts at it or in it.
                    continue
                point, normal = (x, y, (offset - mx * x - my * y) / mz), (mx, my, mz)
                faces.append(new_hit((-level, point, normal, FACE, serial, index, corners + normal)))
                if level - slack > floor:
                    floor, tied = level - slack, -inf if self.within else level + ROUNDING
                continue
            if plane <= tied * mz:
                continue  # no edge wins a tie with a face

            best, touch = floor, None
            for wanted, x, y, z, ex, ey, ez in (
                (first, x0, y0, z0, x1, y1, z1),
                (second, x1, y1, z1, x2, y2, z2),
                (third, x2, y2, z2, x0, y0, z0),
            ):
                if not wanted or (x > half and ex > half) or (x < -half and ex < -half):
                    continue
                # Clip the edge to the sidewalls. The level peaks along it where the circle is tangent.
                low, high = 0.0, 1.0
                if x > half or x < -half:
                    low = ((half if x > 0.0 else -half) - x) / (ex - x)
                if ex > half or ex < -half:
                    high = ((half if ex > 0.0 else -half) - x) / (ex - x)
                ex, ey, ez = ex - x, ey - y, ez - z
                if ey:
                    peak = (radius * (ez if ey > 0.0 else -ez) / sqrt(ey * ey + ez * ez) - y) / ey
                else:
                    peak = inf if ez > 0.0 else -inf
                share = low if peak < low else high if peak > high else peak
                y += share * ey
                if y * y <= square:
                    z += share * ez
                    level = z + sqrt(square - y * y)
                    if level > best:
                        rim = (ex, ey, ez) if share != peak and 0.0 < share < 1.0 else None
                        best, touch = level, (level, x + share * ex, y, z, rim, row, corners)
            if touch and best > -BORDER:
                delicate.append(row)
            elif touch:
                touches.append(touch)
                if best - slack > floor:
                    floor = best - slack

        if len(faces) > 1 or (faces and -faces[0].distance < floor):
            faces = [face for face in faces if -face.distance >= floor]
        if faces and not self.within:
            return faces
        count = len(delicate)
        for each in touches:
            if each[0] >= floor and (hit := self._on_edge(each, delicate)):
                faces.append(hit)
        return faces if len(delicate) == count else None

    def _on_edge(self, touch: Touch, delicate: list[TriangleRow]) -> TriangleHit | None:
        (level, x, y, z, rim, row, corners), radius = touch, self.shape.radius
        nx, ny, nz = 0.0, -y / radius, (level - z) / radius
        if rim:  # The normal is square to both the edge and the rim.
            nx = -(ny * rim[1] + nz * rim[2]) / rim[0]
            size = sqrt(1.0 + nx * nx)
            nx, ny, nz = nx / size, ny / size, nz / size
        # The triangle must fall away from the contact: no corner above it, and no stretch level with it.
        x0, y0, z0, x1, y1, z1, x2, y2, z2 = corners
        a, b, c = nx * x0 + ny * y0 + nz * z0, nx * x1 + ny * y1 + nz * z1, nx * x2 + ny * y2 + nz * z2
        own = nx * x + ny * y + nz * z
        above, below = own + ROUNDING, own - ROUNDING
        falls_away = a <= above and b <= above and c <= above and (a <= below or b <= below or c <= below)
        if not falls_away or nz < GRAZING or (not rim and _runs_along_axle(corners, y, z)):
            delicate.append(row)
            return None
        triangle = corners + self.frame.local_direction((row[9], row[10], row[11]))
        return new_hit((-level, (x, y, z), (nx, ny, nz), EDGE, row[SERIAL], row[INDEX], triangle))


def _runs_along_axle(corners: tuple[float, ...], y: float, z: float) -> bool:
    """Whether two corners are in line with the contact, so that the whole width of the tread touches."""
    _, y0, z0, _, y1, z1, _, y2, z2 = corners
    return (
        (abs(y0 - y) + abs(z0 - z) < BORDER)
        + (abs(y1 - y) + abs(z1 - z) < BORDER)
        + (abs(y2 - y) + abs(z2 - z) < BORDER)
    ) > 1
