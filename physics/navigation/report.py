"""Measures what a route asks of a body: the answer for a wheelchair, a trolley or a game's player."""

from itertools import combinations
from math import acos, dist

import numpy as np

from ..arrays import Floats
from ..character.obstacles import Barrier, Obstacle
from ..character.shape import CharacterShape
from ..character.tolerances import STRIDE, TOUCH
from ..vectors import DOWN, Vec3, dot, lerp
from . import band

WIDEST = 6.0  # Radii. A wider way is no gap.
WALL = 0.5  # A surface whose normal has less Z than this is beside the body.
OPPOSED = -0.9  # Two walls make a gap if their normals' product is under this.
FINE = 0.05  # Radii. The floor is measured at this spacing.


def hardest_parts(shape: CharacterShape, route: Floats) -> list[Obstacle]:
    """The narrowest gap, the steepest slope, and the largest step up and down, of those that there are."""
    gaps = (
        gap
        for feet in band.spaced(route, STRIDE * shape.radius)
        for gap in _gaps(shape, tuple(feet.tolist()))
    )
    found = [narrowest] if (narrowest := min(gaps, key=lambda gap: gap.size, default=None)) else []
    line = band.spaced(route, FINE * shape.radius)
    lift = min(shape.spec.step_height + shape.radius, shape.height)
    hits = shape.world.raycast_many(np.add(line, (0, 0, lift)), DOWN, lift + shape.spec.deepest_drop)
    # The riser of a step may lean, or be bevelled, and is no slope.
    rows = np.flatnonzero(hits.found & (hits.face_normal[:, 2] >= shape.cos_slope_limit))
    if len(rows) < 2:
        return found
    points, normals = hits.point[rows], hits.face_normal[rows]
    moves = np.diff(points, axis=0)
    # A step is the change of height that the slope on neither side accounts for.
    before, after = ((moves * each).sum(axis=1) / each[:, 2] for each in (normals[:-1], normals[1:]))
    steps = np.where(abs(before) < abs(after), before, after) * (before * after > 0)
    for kind, index, size in (
        (Barrier.SLOPE, normals[:, 2].argmin(), acos(min(normals[:, 2].min(), 1.0))),
        (Barrier.STEP, steps.argmax() + 1, steps.max()),
        (Barrier.DROP, steps.argmin(), -steps.min()),
    ):
        if size > 10 * TOUCH:
            found.append(
                Obstacle(kind, hits.collider[rows[index]], tuple(points[index].tolist()), float(size))
            )
    return found


def _gaps(shape: CharacterShape, feet: Vec3) -> list[Obstacle]:
    near = shape.contacts(feet, (WIDEST / 2 - 1) * shape.radius)
    lowest = feet[2] + min(shape.spec.step_height, shape.radius / 2)
    walls = [each.hit for each in near if abs(each.normal[2]) < WALL and each.hit.point[2] > lowest]
    return [
        Obstacle(Barrier.GAP, a.collider, lerp(a.point, b.point, 0.5), dist(a.point[:2], b.point[:2]))
        for a, b in combinations(walls, 2)
        if dot(a.normal, b.normal) < OPPOSED
    ]
