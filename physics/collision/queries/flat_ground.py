"""The commonest cast of all: a wheel comes down within one face, and all that is near lies in its plane.

It repeats the arithmetic of a `WheelSweep` for a contact within a face, so both give the same bits. Without
this short cut, a car's step on flat ground takes about a quarter longer.
"""

from collections.abc import Mapping
from math import sqrt

from ...tolerances import BORDER, PARALLEL, ROUNDING
from ...vectors import Vec3
from ..broad_phase.tile import INDEX, NORMAL, SERIAL, TriangleRow
from ..collider import Collider
from ..hit import Hit
from ..narrow_phase.triangle import is_well_inside
from ..shapes.cylinder import Cylinder
from ..shapes.shape import Axes

STEEPEST = 0.5  # cosine between the ground's normal and the way up


def land(
    wheel: Cylinder,
    origin: Vec3,
    axes: Axes,
    distance: float,
    rows: list[TriangleRow],
    colliders: Mapping[int, Collider],
) -> Hit | None:
    """The hit, or None if the case is not that simple. `rows` are all that it could meet, in key order."""
    (ox, oy, oz), ((ux, uy, uz), (vx, vy, vz), (wx, wy, wz)) = origin, axes
    nx, ny, nz = normal = rows[0][NORMAL]
    offsets = []
    for row in rows:
        offsets.append(nx * (row[0] - ox) + ny * (row[1] - oy) + nz * (row[2] - oz))
        if row[NORMAL] != normal or abs(offsets[-1] - offsets[0]) > ROUNDING / 4:
            return None
    mx, my, mz = nx * ux + ny * uy + nz * uz, nx * vx + ny * vy + nz * vz, nx * wx + ny * wy + nz * wz
    if mz < 0.0:
        mx, my, mz, offsets = -mx, -my, -mz, [-offset for offset in offsets]
    if mz < STEEPEST:
        return None
    radius, half, radial = wheel.radius, wheel.width / 2, sqrt(my * my + mz * mz)
    x, y = -half if mx > PARALLEL else half if mx < -PARALLEL else 0.0, -radius * my / radial
    earlier = None
    for row, offset in zip(rows, offsets, strict=True):
        if offset != earlier:
            earlier, z = offset, (offset - mx * x - my * y) / mz
            point = (
                ox + (ux * x + vx * y + wx * z),
                oy + (uy * x + vy * y + wy * z),
                oz + (uz * x + vz * y + wz * z),
            )
        if is_well_inside(row[:SERIAL], point, 2 * BORDER):
            travel = -(offset + radius * radial + half * abs(mx)) / mz
            if not BORDER < travel < distance:
                return None
            up = (ux * mx + vx * my + wx * mz, uy * mx + vy * my + wy * mz, uz * mx + vz * my + wz * mz)
            return Hit(travel, 0.0, point, up, up, colliders[int(row[SERIAL])], int(row[INDEX]))
    return None
