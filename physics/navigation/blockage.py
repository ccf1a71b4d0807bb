"""Finds what keeps a character from a place that it cannot reach."""

from math import acos, hypot, inf

import numpy as np

from ..arrays import Floats
from ..character.obstacles import Barrier, Obstacle
from ..vectors import DOWN, UP, Vec3, add_scaled
from .flood import Flood
from .graph import FloorGraph, Nodes, kd_tree
from .trial_walker import TrialWalker

MAX_CELLS = 6000  # At most this much floor is mapped round the place that is not reached.
TRIES = 24  # So many of the nearest approaches are walked.
DETOUR = 0.01  # An approach costs its own length, plus this share of its distance from the place.


def find_blockage(flood: Flood, starts: Nodes, place: Vec3) -> Obstacle:
    """Maps the floor round the place too, and tries where the two floors come nearest.

    The nearest wall is seldom the cause. The floors reach furthest toward each other at a door that is too
    narrow or at a step that is too high, since the character leans into the one and over the other.
    """
    shape, near = flood.shape, flood.graph.feet[starts]
    walker = TrialWalker(shape.world, shape.spec, place)
    stands = walker.land(place[0], place[1], shape.height)
    if stands is None or hypot(stands[0] - place[0], stands[1] - place[1]) > 2 * shape.radius:
        return _at_the_place(flood, place)
    other = Flood(walker, FloorGraph(np.array(stands[:2]), flood.graph.cell), inf)
    for _ in other.run(with_drops=False):
        if other.graph.count > MAX_CELLS:
            break
    far = other.graph.feet[list(other.graph.barriers) or [0]]
    found = [_on_the_way(flood, start, goal) for start, goal in _approaches(near, far, np.array(place))]
    obstacles = [each for each in found if each]
    return min(obstacles, key=lambda each: each.kind is Barrier.WALL, default=None) or _at_the_place(
        flood, place
    )


def _approaches(near: Floats, far: Floats, place: Floats) -> list[tuple[Floats, Floats]]:
    tree = kd_tree(far - place)
    goals = far[[index for _, index, _ in map(tree.find, (near - place).tolist())]]
    costs = np.linalg.norm(goals - near, axis=1) + DETOUR * np.linalg.norm(goals - place, axis=1)
    return [(near[row], goals[row]) for row in costs.argsort()[:TRIES]]


def _on_the_way(flood: Flood, start: Floats, goal: Floats) -> Obstacle | None:
    character, (x, y, z), (goal_x, goal_y, _) = flood.walker.character, start.tolist(), goal.tolist()
    walk = flood.walker.walk((x, y, z), goal_x, goal_y, leaps=True)
    if not walk.has_fallen:
        return (
            None if walk.has_arrived else character.obstacle((goal_x - walk.feet[0], goal_y - walk.feet[1]))
        )
    below = character.world.raycast(character.position, DOWN)
    character.position = walk.feet
    ground = character.probe_ground()
    return Obstacle(
        Barrier.DROP, ground.collider if ground else None, walk.feet, below.distance if below else inf
    )


def _at_the_place(flood: Flood, place: Vec3) -> Obstacle:
    """Says why the character cannot stand there."""
    shape, above = flood.shape, add_scaled(place, UP, flood.shape.radius)
    floor = shape.world.raycast(above, DOWN, shape.height)
    if floor is None:
        return Obstacle(Barrier.DROP, None, place, inf)
    if floor.face_normal[2] < shape.cos_slope_limit:
        return Obstacle(Barrier.SLOPE, floor.collider, floor.point, acos(floor.face_normal[2]))
    if ceiling := shape.world.raycast(above, UP, shape.height - floor.distance):
        return Obstacle(Barrier.HEADROOM, ceiling.collider, ceiling.point, ceiling.distance + floor.distance)
    wall = next((each.hit for each in shape.touching(floor.point) if not each.is_floor), floor)
    return Obstacle(Barrier.WALL, wall.collider, wall.point)
