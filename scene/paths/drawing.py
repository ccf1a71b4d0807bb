"""Makes the curves of paths and lanes."""

from collections.abc import Sequence

import bpy
from bpy.types import Collection, Depsgraph, Object, Scene
from mathutils import Matrix, Vector

from ...physics.collision import World
from ...physics.vectors import DOWN
from ..blender.clock import Clock, frame_range
from ..blender.evaluation import unless_deleted
from ..blender.time_map import TimeMap
from ..notes import Kind, Note
from ..rig import ownership
from ..rig.assemble import attach
from ..rig.linking import unlock
from ..rig.rigs import Rig
from ..rig.specs import metres_per_unit
from ..scenery import Scenery

POINTS = 4
SHORTEST, LONGEST = 5.0, 20.0  # sizes of the rig; between them, it lasts the frame range at the target speed
STEEPEST = 0.3  # rise over run that the ground may gain between two points
LIFT = 0.02  # sizes of the rig above the ground, so that the line is seen
HANDLE = 0.39  # of the shorter side of a point, which makes a quarter turn nearly a circle's
STRAIGHT = 0.05  # rad; a turn that is small beside this is the hand's error


def new_curve(collection: Collection, name: str) -> Object:
    curve = bpy.data.curves.new(name, "CURVE")
    curve.dimensions = "3D"
    obj = attach(collection, name, curve, None)
    obj.show_in_front, obj.wheelcaster.collide = True, False
    return obj


def renew_path(start: Object, collection: Collection) -> tuple[Object, list[Note]]:
    """Gives a rig a path that may be overwritten, and notes. A path that is the user's stays in the file."""
    unlock(start)
    old = unless_deleted(start.wheelcaster.path)
    if old and ownership.still_ours([old], ignoring=[start]):
        return old, []
    start.wheelcaster.path = path = new_curve(collection, f"{start.name} Path")
    return path, [
        Note(f'"{start.name}" has a new path. Its old one, "{old.name}", is kept.', Kind.KEPT, old)
    ] if old else []


def lead_through(obj: Object, places: Sequence[Vector], closed: bool = False) -> None:
    """Makes a curve one smooth spline through places in the world.

    Automatic handles would make a straight bulge before a bend. As in Akima's spline, each of these follows
    the side that turns less at its other end, and also the longer one.
    """
    count = len(places)
    ways = [places[(index + 1) % count] - places[index] for index in range(count - (not closed))]
    turns = [
        ways[index - 1].angle(ways[index], 0.0) if closed or 0 < index < count - 1 else 0.0
        for index in range(count)
    ]
    obj.data.splines.clear()
    spline = obj.data.splines.new("BEZIER")
    spline.bezier_points.add(count - 1)
    spline.use_cyclic_u, obj.matrix_world = closed, Matrix.Translation(places[0])
    for index, (point, place) in enumerate(zip(spline.bezier_points, places, strict=True)):
        sides = [(ways[index - 1], turns[index - 1])] if closed or index else []
        sides += [(ways[index], turns[(index + 1) % count])] if index < len(ways) else []
        way = sum((side * side.length / (turn + STRAIGHT) for side, turn in sides), Vector()).normalized()
        handle = way * HANDLE * min(side.length for side, _ in sides)
        point.co = place - places[0]
        point.handle_left, point.handle_right = point.co - handle, point.co + handle
        point.handle_left_type = point.handle_right_type = "ALIGNED"
    ownership.stamp(obj)


def add_path(scene: Scene, depsgraph: Depsgraph, collection: Collection, rig: Rig) -> Object:
    """A straight Bézier curve along the ground, which the rig is set to follow."""
    start, unit = rig.start, scene.unit_settings.scale_length
    unlock(start)
    home, scale = rig.home(), metres_per_unit(scene, rig) / unit
    places = [rig.in_body(wheel).translation.y for wheel in rig.wheels]
    size = scale * (max(places) - min(places) if len(places) > 2 else start.wheelcaster.character.height)
    first, last = frame_range(scene)[0], TimeMap.of(scene).last_action
    speed = start.wheelcaster.target_speed
    length = min(
        max(abs(speed) * (last - first) / Clock.of(scene).fps / unit, SHORTEST * size), LONGEST * size
    )
    turn = Matrix.Rotation(home.to_euler().z, 4, "Z")
    frame = Matrix.Translation(home.translation) @ turn

    world = Scenery(scene, depsgraph, follow=False).world
    path = new_curve(collection, f"{start.name} Path")
    spline = path.data.splines.new("BEZIER")
    spline.bezier_points.add(POINTS - 1)
    spacing, level = length / (POINTS - 1) * (1 if speed >= 0 else -1), 0.0
    for index, point in enumerate(spline.bezier_points):
        above = size / 2 + (STEEPEST * abs(spacing) if index else 0.0)
        drop = _drop(world, frame @ Vector((0.0, -index * spacing, level + above)), unit)
        level += above - drop if drop is not None else 0.0
        point.co = (0.0, -index * spacing, level + LIFT * size)
        point.handle_left_type = point.handle_right_type = "AUTO"
    path.matrix_world, start.wheelcaster.path = frame, path
    return path


def _drop(world: World, origin: Vector, unit: float) -> float | None:
    hit = world.raycast(origin * unit, DOWN)
    return hit.distance / unit if hit else None
