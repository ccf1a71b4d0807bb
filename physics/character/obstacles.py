"""Tells what stops a character, and measures it."""

from enum import Enum
from itertools import combinations
from math import acos, dist, hypot, inf
from typing import NamedTuple

from ..collision import Collider, Hit
from ..vectors import DOWN, UP, Vec3, add_scaled, dot, lerp, scale, sub, unit
from .ground import Support
from .shape import CharacterShape, ContactPlane
from .tolerances import RAY_OFFSET, TOUCH

UPRIGHT = 0.1  # A face whose normal has less Z than this is a wall, and no slope or ceiling.
HIGHEST_STEP = 0.7  # A ledge that is higher than this share of the character is a wall.
CRACK = 0.2  # Radii. A narrower gap in the floor is no ledge.
NEAR = 0.05  # Radii. A surface this near counts as touched, since a character in a gap may be off its middle.


class Barrier(Enum):
    """The kinds of obstacle. Each says what an obstacle's size is."""

    STEP = "its height in m"
    SLOPE = "its angle in rad"
    GAP = "its width in m"
    HEADROOM = "the clear height in m"
    DROP = "its depth in m, which is infinite if there is no floor"
    WALL = "nothing"


class Obstacle(NamedTuple):
    kind: Barrier
    collider: Collider | None  # At a drop it is the floor that ends.
    point: Vec3
    size: float = 0.0


def find_obstacle(shape: CharacterShape, feet: Vec3, direction: Vec3) -> Obstacle | None:
    """Describes what the shape is pressed against in a level direction, if anything."""
    near = shape.contacts(feet, NEAR * shape.radius)
    blockers = [each for each in near if not each.is_floor and _opposes(each.normal, direction)]
    if not blockers:
        return None
    floor = shape.raycast(add_scaled(feet, UP, shape.radius), DOWN, shape.height)
    level = floor.point[2] if floor else feet[2]
    walls = {contact.hit.point: _measure(shape, contact, level) for contact in blockers}
    # In a door that is nearly wide enough, one jamb is beside it and does not oppose it.
    for one, other in combinations((each for each in near if not each.is_floor), 2):
        count = (one in blockers) + (other in blockers)
        gap = _gap(shape, feet, one.hit, other.hit) if count else None
        if gap and (count == 2 or (gap.size < 2 * shape.radius and dot(sub(gap.point, feet), direction) > 0)):
            return gap
    # Stairs under a low ceiling touch it twice, and a step that it could climb is not what stops it.
    ranked = sorted(blockers, key=lambda contact: dot(contact.normal, direction))
    found = [walls[contact.hit.point] for contact in ranked]
    real = (each for each in found if each.kind is not Barrier.STEP or each.size > shape.spec.step_height)
    return next(real, None) or _ceiling(shape, found[0], direction)


def find_ledge(shape: CharacterShape, feet: Vec3, support: Support, move: Vec3) -> Obstacle | None:
    """Describes the drop that a level move would put its middle over, if that is deeper than `max_drop`."""
    if shape.spec.max_drop is None or not (stride := hypot(*move)):
        return None
    edge = support.contact.hit

    def depth(distance: float) -> float:
        """How far the floor there is under this one, less what the slope of either accounts for."""
        x, y, z = add_scaled(feet, move, distance / stride)
        floor = shape.raycast((x, y, z + shape.radius), DOWN, shape.radius + shape.height + limit)
        if floor is None:
            return inf
        normals = (each.face_normal for each in (edge, floor) if each.face_normal[2] >= shape.cos_slope_limit)
        slope = max((hypot(*normal[:2]) / normal[2] for normal in normals), default=0.0)
        return edge.point[2] - floor.point[2] - slope * dist((x, y), edge.point[:2])

    limit = shape.spec.deepest_drop + TOUCH
    if (deep := depth(stride)) <= limit or depth(stride + CRACK * shape.radius) <= limit:
        return None
    # One that has landed on the very edge may still come away from it.
    is_leaving = dot(sub(edge.point, feet), move) > 0 and depth(0.0) > limit
    return None if is_leaving else Obstacle(Barrier.DROP, edge.collider, edge.point, deep)


def _opposes(normal: Vec3, direction: Vec3) -> bool:
    """A slope past the limit blocks however gentle it is, so only the way that it faces counts."""
    return dot(normal, direction) < -UPRIGHT * (hypot(*normal[:2]) if normal[2] > 0 else 1.0)


def _gap(shape: CharacterShape, feet: Vec3, one: Hit, other: Hit) -> Obstacle | None:
    """Two contacts make a gap if there is open space between and beyond them. Otherwise it is a corner."""
    z = max(one.point[2], other.point[2])
    left, right, center = ((x, y, z) for x, y, _ in (one.point, other.point, feet))
    middle = lerp(left, right, 0.5)
    if dist(left, right) < shape.radius / 2 or dist(center, middle) < RAY_OFFSET * shape.radius:
        return None
    if shape.raycast(center, unit(sub(middle, center)), dist(center, middle) + 2 * shape.radius):
        return None
    return Obstacle(Barrier.GAP, one.collider, middle, dist(left, right))


def _measure(shape: CharacterShape, contact: ContactPlane, level: float) -> Obstacle:
    hit, (x, y, z) = contact.hit, contact.normal
    if contact.on_face and z > UPRIGHT:
        return Obstacle(Barrier.SLOPE, hit.collider, hit.point, acos(z))
    if z < -UPRIGHT:
        return Obstacle(Barrier.HEADROOM, hit.collider, hit.point, hit.point[2] - level)
    inward = scale((x, y, 0.0), -1 / hypot(x, y))
    x, y, _ = inside = add_scaled(hit.point, inward, RAY_OFFSET * shape.radius)

    def is_clear(height: float) -> bool:
        origin = add_scaled((x, y, level + height), inward, -shape.radius / 2)
        return not shape.raycast(origin, inward, shape.radius / 2)

    highest, lowest = HIGHEST_STEP * shape.height, shape.radius
    top = shape.raycast((x, y, level + highest), DOWN, highest) if is_clear(highest) else None
    if top and top.point[2] >= inside[2] - RAY_OFFSET * shape.radius:
        return Obstacle(Barrier.STEP, hit.collider, top.point, top.point[2] - level)
    if is_clear(lowest) and (beam := shape.raycast((x, y, level + lowest), UP, shape.height - lowest)):
        return Obstacle(Barrier.HEADROOM, beam.collider, beam.point, beam.point[2] - level)
    return Obstacle(Barrier.WALL, hit.collider, hit.point)


def _ceiling(shape: CharacterShape, step: Obstacle, direction: Vec3) -> Obstacle:
    """A step that is low enough stops the character only if there is no room on it."""
    origin = add_scaled(add_scaled(step.point, direction, RAY_OFFSET * shape.radius), UP, RAY_OFFSET)
    if hit := shape.raycast(origin, UP, shape.height):
        return Obstacle(Barrier.HEADROOM, hit.collider, hit.point, hit.point[2] - step.point[2])
    return Obstacle(Barrier.WALL, step.collider, step.point)
