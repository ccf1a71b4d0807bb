"""One shape and one triangle, in the shape's frame: where a sweep meets it, and how far apart they are."""

from math import hypot, inf, sqrt
from typing import NamedTuple

from ...tolerances import BORDER, PARALLEL, ROUNDING, TINY, TOUCH
from ...vectors import Vec3, dot, scale, sub
from ..shapes.shape import Contact, Shape, Triangle

# How a triangle is met: by the shape's leading point within its face, or else on an edge or corner.
FACE, EDGE = range(2)


class Entry(NamedTuple):
    """Where a moving shape first meets a triangle."""

    distance: float
    point: Vec3
    normal: Vec3
    kind: int  # FACE or EDGE
    may_graze: bool  # The contact is near the outlines of both the shape and the triangle.


def sweep_triangle(shape: Shape, triangle: Triangle, direction: Vec3) -> Entry | None:
    """Where the triangle stops the shape. A negative distance is the depth of an overlap at the start."""
    entry = _enter(shape, triangle, direction)
    if entry is None:
        return None
    # What the shape's core would miss is only slid along: a flush seam, or the floor that it stands on.
    grazes = entry.may_graze and _enter(shape.core, triangle, direction) is None
    if entry.distance >= 0.0:
        if grazes:
            return None
        return entry if entry.kind == FACE else _with_parting_normal(shape, triangle, direction, entry)
    # The path enters the triangle behind the start, so the shape is in it, touching it or past it.
    found = contact(shape, triangle, TOUCH)
    if found is None:
        return None
    gap, point, normal = found
    if gap >= -TOUCH and (grazes or dot(normal, direction) >= -PARALLEL):
        return None
    return Entry(min(gap, 0.0), point, normal, entry.kind if gap >= -TOUCH else EDGE, False)


def _with_parting_normal(shape: Shape, triangle: Triangle, direction: Vec3, entry: Entry) -> Entry:
    """Where two corners or edges meet exactly, the normal of the one that was tested may cut the triangle."""
    travel, point, (x, y, z), kind, _ = entry
    ax, ay, az, bx, by, bz, cx, cy, cz, nx, ny, nz = triangle
    level = x * point[0] + y * point[1] + z * point[2] + TOUCH / 2
    if max(x * ax + y * ay + z * az, x * bx + y * by + z * bz, x * cx + y * cy + z * cz) <= level:
        return entry
    # Just before the contact, the nearest points give a normal that parts the two.
    x, y, z = scale(direction, travel - TOUCH / 2)
    earlier = (ax - x, ay - y, az - z, bx - x, by - y, bz - z, cx - x, cy - y, cz - z, nx, ny, nz)
    found = contact(shape, earlier, TOUCH)
    if found is None:
        return entry
    _, _, normal = found
    return Entry(travel, point, normal, kind, False)


def _enter(shape: Shape, triangle: Triangle, direction: Vec3) -> Entry | None:
    """The first contact of a shape that comes from infinitely far behind its start.

    The travel at which the shape first holds a point is convex over the triangle's plane, and least where
    the shape's leading point lands. So the contact is there, or on an edge that has that place outside it.
    """
    dx, dy, dz = direction
    ax, ay, az, bx, by, bz, cx, cy, cz, nx, ny, nz = triangle
    closing = nx * dx + ny * dy + nz * dz
    if closing < 0.0:  # wind the triangle so that its normal points along the motion
        closing, nx, ny, nz = -closing, -nx, -ny, -nz
        bx, by, bz, cx, cy, cz = cx, cy, cz, bx, by, bz
    qx, qy, qz = shape.support(nx, ny, nz)
    gap = nx * (ax - qx) + ny * (ay - qy) + nz * (az - qz)
    if closing <= PARALLEL and gap >= -TOUCH:
        return None

    best = None
    inside, doubtful = True, False
    for x, y, z, ex, ey, ez in (
        (ax, ay, az, bx - ax, by - ay, bz - az),
        (bx, by, bz, cx - bx, cy - by, cz - bz),
        (cx, cy, cz, ax - cx, ay - cy, az - cz),
    ):
        # The edge sweeps a plane with the normal m, which points away from the triangle.
        mx, my, mz = ey * dz - ez * dy, ez * dx - ex * dz, ex * dy - ey * dx
        outside = mx * (qx - x) + my * (qy - y) + mz * (qz - z)
        square = mx * mx + my * my + mz * mz
        if outside <= 0.0:
            if outside * outside <= BORDER * BORDER * square:
                doubtful = True
        elif square > PARALLEL * PARALLEL * (ex * ex + ey * ey + ez * ez):
            inside = False
            size = sqrt(square)
            mx, my, mz = mx / size, my / size, mz / size
            offset = mx * x + my * y + mz * z
            overlap = shape.extent(mx, my, mz) + offset
            if overlap < 0.0:
                return None
            entry = _enter_edge(shape, (x, y, z), (ex, ey, ez), (mx, my, mz), offset, direction)
            if entry is not None and (best is None or entry.distance < best.distance):
                best = entry if overlap > BORDER else entry._replace(may_graze=True)

    if inside:
        if closing == 0.0:
            return None
        travel = gap / closing
        return Entry(
            travel, (qx + travel * dx, qy + travel * dy, qz + travel * dz), (-nx, -ny, -nz), FACE, doubtful
        )
    if best is not None and best.distance * closing - gap <= ROUNDING:
        # A flat part of the shape lands on the plane, so the contact has the face's normal.
        return Entry(best.distance, best.point, (-nx, -ny, -nz), EDGE, best.may_graze)
    return best


def _enter_edge(shape: Shape, start: Vec3, edge: Vec3, across: Vec3, offset: float, d: Vec3) -> Entry | None:
    """The first contact with an edge. By convexity, that of the whole line or else at the nearer end."""
    x, y, z = start
    ex, ey, ez = edge
    mx, my, mz = across
    dx, dy, dz = d
    size = sqrt(ex * ex + ey * ey + ez * ez)
    ahead = ((my * ez - mz * ey) / size, (mz * ex - mx * ez) / size, (mx * ey - my * ex) / size)
    (qx, qy, qz), (nx, ny, nz) = shape.meet_line(across, offset, ahead)
    # Seen along the motion, the edge runs along u.
    ux, uy, uz = dy * mz - dz * my, dz * mx - dx * mz, dx * my - dy * mx
    share = (ux * (qx - x) + uy * (qy - y) + uz * (qz - z)) / (ux * ex + uy * ey + uz * ez)
    inset = (share if share < 0.5 else 1.0 - share) * size
    if inset >= -ROUNDING:
        x, y, z = x + share * ex, y + share * ey, z + share * ez
        travel = dx * (x - qx) + dy * (y - qy) + dz * (z - qz)
        size = -sqrt(nx * nx + ny * ny + nz * nz)
        return Entry(travel, (x, y, z), (nx / size, ny / size, nz / size), EDGE, inset <= BORDER)
    corner = start if share < 0.5 else (x + ex, y + ey, z + ez)
    met = shape.meet_point(corner, d)
    if met is None:
        return None
    travel, normal = met
    return Entry(travel, corner, normal, EDGE, shape.core.meet_point(corner, d) is None)


def contact(shape: Shape, triangle: Triangle, reach: float) -> Contact | None:
    """The gap to a triangle, if at most `reach`. A negative gap is the shortest move that frees the shape."""
    found = shape.nearest(triangle)
    if found is not None:
        gap, _, _ = found
        return found if gap <= reach else None
    gap, normal = _widest_gap(shape, triangle, reach)
    if gap > reach:
        return None
    # Coming back along the normal, the shape first touches the triangle at the point of contact.
    entry = _enter(shape, triangle, scale(normal, -1.0))
    if entry is None:  # Rounding lost a touch between two outlines.
        x, y, z = shape.support(*normal)
        return gap, sub(scale(normal, -gap), (x, y, z)), normal
    return gap, entry.point, normal


def _widest_gap(shape: Shape, triangle: Triangle, reach: float) -> tuple[float, Vec3]:
    """The signed distance of convex bodies is their widest gap along any axis. Stops once past `reach`."""
    ax, ay, az, bx, by, bz, cx, cy, cz, nx, ny, nz = triangle
    a, b, c = (ax, ay, az), (bx, by, bz), (cx, cy, cz)
    level = nx * ax + ny * ay + nz * az
    widest = abs(level) - shape.extent(nx, ny, nz)
    normal = (nx, ny, nz) if level <= 0.0 else (-nx, -ny, -nz)
    if widest > reach or _faces_squarely(shape, triangle, normal, max(-widest, 0.0)):
        return widest, normal
    for x, y, z in shape.separating_axes((a, b, c), (sub(b, a), sub(c, b), sub(a, c))):
        size = sqrt(x * x + y * y + z * z)
        if size:
            x, y, z = x / size, y / size, z / size
            p, q, r = x * ax + y * ay + z * az, x * bx + y * by + z * bz, x * cx + y * cy + z * cz
            before = p if p < q and p < r else q if q < r else r
            behind = -(p if p > q and p > r else q if q > r else r)
            gap = (before if before > behind else behind) - shape.extent(x, y, z)
            if gap > widest + ROUNDING:  # In a tie, the face's normal is kept.
                widest, normal = gap, (-x, -y, -z) if before > behind else (x, y, z)
                if widest > reach:
                    break
    return widest, normal


def _faces_squarely(shape: Shape, triangle: Triangle, normal: Vec3, depth: float) -> bool:
    """Whether both ends of the shape are farther inside the face than it is deep. No way out is shorter."""
    x, y, z = shape.support(*normal)
    return (
        inset_of(triangle, (-x, -y, -z)) > depth + BORDER and inset_of(triangle, (x, y, z)) > depth + BORDER
    )


def is_well_inside(triangle: Triangle, point: Vec3, margin: float) -> bool:
    """True only if `inset_of` is over `margin`. It settles the usual case at a third of the cost."""
    ax, ay, az, bx, by, bz, cx, cy, cz, nx, ny, nz = triangle
    x, y, z = point
    ax, ay, az = ax - x, ay - y, az - z
    bx, by, bz = bx - x, by - y, bz - z
    cx, cy, cz = cx - x, cy - y, cz - z
    # The inset from an edge is a doubled area over the edge's length, and no edge is longer than 2 × `size`.
    size = hypot(ax, ay, az, bx, by, bz, cx, cy, cz)
    least = 2 * size * (margin + size * TINY)
    x, y, z = ny * az - nz * ay, nz * ax - nx * az, nx * ay - ny * ax
    return (
        x * bx + y * by + z * bz > least
        and x * cx + y * cy + z * cz < -least
        and nx * (by * cz - bz * cy) + ny * (bz * cx - bx * cz) + nz * (bx * cy - by * cx) > least
    )


def inset_of(triangle: Triangle, point: Vec3) -> float:
    """How far a point of the triangle's plane is inside it. Negative outside."""
    ax, ay, az, bx, by, bz, cx, cy, cz, nx, ny, nz = triangle
    px, py, pz = point
    least = inf
    for x, y, z, ex, ey, ez in (
        (ax - px, ay - py, az - pz, bx - ax, by - ay, bz - az),
        (bx - px, by - py, bz - pz, cx - bx, cy - by, cz - bz),
        (cx - px, cy - py, cz - pz, ax - cx, ay - cy, az - cz),
    ):
        square = ex * ex + ey * ey + ez * ez
        inset = (x * (ey * nz - ez * ny) + y * (ez * nx - ex * nz) + z * (ex * ny - ey * nx)) / sqrt(square)
        if inset < -ROUNDING:
            return inset
        if inset <= 0.0:
            # Measured to the edge itself, or the slack would draw a sliver's tip out into a long needle.
            share = min(max(-(x * ex + y * ey + z * ez) / square, 0.0), 1.0)
            inset = -sqrt((x + share * ex) ** 2 + (y + share * ey) ** 2 + (z + share * ez) ** 2)
            least = inset if least > 0.0 else max(least, inset)
        elif inset < least:
            least = inset
    return least
