"""The nearest points of a triangle and a spine, the segment from -half to +half on the Z axis."""

from math import inf, sqrt

from ...tolerances import PARALLEL, ROUNDING
from ..shapes.shape import Contact, Triangle


def rounded_contact(triangle: Triangle, half: float, radius: float) -> Contact | None:
    """The contact of everything within `radius` of the spine. None if the spine meets the triangle."""
    ax, ay, az, bx, by, bz, cx, cy, cz, nx, ny, nz = triangle
    # The spine's point nearest the plane is at z, and its foot on the plane is p.
    level = nx * ax + ny * ay + nz * az
    z = level / nz if abs(nz) > PARALLEL else 0.0
    z = half if z > half else -half if z < -half else z
    height = nz * z - level
    px, py, pz = -height * nx, -height * ny, z - height * nz

    # Distance from the spine is convex over the plane and least at p. So the triangle's nearest point is p,
    # or lies on an edge that has p outside it.
    least = inf
    for x, y, w, ex, ey, ez in (
        (ax, ay, az, bx - ax, by - ay, bz - az),
        (bx, by, bz, cx - bx, cy - by, cz - bz),
        (cx, cy, cz, ax - cx, ay - cy, az - cz),
    ):
        if (px - x) * (ey * nz - ez * ny) + (py - y) * (ez * nx - ex * nz) + (pz - w) * (
            ex * ny - ey * nx
        ) <= 0:
            continue
        # Take the edge's point nearest the Z axis; if that is past an end of the spine, nearest that end.
        flat, toward = ex * ex + ey * ey, -x * ex - y * ey
        share = toward / flat if flat > PARALLEL * PARALLEL * ez * ez else -w / ez
        share = 0.0 if share < 0.0 else 1.0 if share > 1.0 else share
        z = w + share * ez
        if not -half <= z <= half:
            z = half if z > 0.0 else -half
            share = (toward + (z - w) * ez) / (flat + ez * ez)
            share = 0.0 if share < 0.0 else 1.0 if share > 1.0 else share
        x, y, w = x + share * ex, y + share * ey, w + share * ez
        z = half if w > half else -half if w < -half else w
        square = x * x + y * y + (z - w) * (z - w)
        if square < least:
            least, point, rise = square, (x, y, w), z - w

    if least == inf:
        if abs(height) <= ROUNDING:
            return None
        return abs(height) - radius, (px, py, pz), (nx, ny, nz) if height > 0.0 else (-nx, -ny, -nz)
    distance = sqrt(least)
    if distance <= ROUNDING:
        return None
    return distance - radius, point, (-point[0] / distance, -point[1] / distance, rise / distance)
