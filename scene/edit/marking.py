"""Adds and removes marks: places on a rig's path where it must be at a given frame or speed."""

from bisect import bisect_right
from math import hypot, inf

from bpy.types import Collection, Object, PropertyGroup, Scene, ViewLayer
from mathutils import Vector

from ...physics import vectors
from ...physics.path import Follower, Mark, MarkError
from ...physics.path.timing.marks import check_settings
from ..blender.clock import current_frame
from ..blender.evaluation import unless_deleted
from ..errors import SceneError
from ..paths.routing import Router
from ..rig import ownership
from ..rig.assemble import attach
from ..rig.reading import reading_rigs
from ..rig.towing import is_trailer
from ..scenery import Scenery
from ..simulate.actors import Actor
from ..simulate.trajectory import Trajectory

DISPLAY_SIZE = 0.15  # of the length of the rig's wheelbase, or of a character's width
NAME_LETTERS = 48  # of the rig's name in a mark's, which Blender cuts off at 63
SLIDES = 20  # A baked rig is looked for along its path in this many moves, each of up to its own size.


def add_mark(
    scene: Scene, view_layer: ViewLayer, collection: Collection, start: Object, pin: bool = True
) -> Object:
    """Adds a mark where the rig is at this frame, in its order along the path. Returns the mark's empty."""
    follow, frame = start.wheelcaster.follow, current_frame(scene)
    if not unless_deleted(start.wheelcaster.path):
        raise SceneError(f'"{start.name}" has no path to put a mark on. Click Add Path, or choose a curve.')
    with reading_rigs(view_layer) as depsgraph:
        trajectory = Trajectory(scene, view_layer, start, Scenery(scene, depsgraph).world, frame)
        trajectory.advance(scene, inf)
        actor, follower = trajectory.actor, trajectory.actor.follower
        if not (follower and actor.course):
            why = "is a trailer. Put the mark on its tractor's path"
            if not is_trailer(start):
                why = "is in traffic, which keeps no marks. Turn on Guided first"
            raise SceneError(f'"{start.name}" {why}.')
        distance = _distance_shown(actor, follower)
    itinerary, listed = follower.itinerary, actor.course.marks
    places = [
        place for mark, place in zip(itinerary.marks, itinerary.distances, strict=True) if mark in listed
    ]
    index = bisect_right(places, distance)
    for mark, place in zip(listed, places, strict=True):
        if not follower.is_short(abs(place - distance)):
            raise SceneError(
                f'"{start.name}" is at the mark "{mark.name}" now. Edit that, or go to another frame.'
            )
    route = itinerary.leg_at(distance).route
    if route.closed and distance - (places[index - 1] if index else 0.0) > route.length:
        raise SceneError(
            f'"{start.name}" has gone over a lap without a mark, and marks count the laps. '
            "Add one in each earlier lap first."
        )

    point = Vector(itinerary.leg_at(distance).point_at(distance)) / actor.unit
    mark = new_mark(collection, start, point, DISPLAY_SIZE * follower.size / actor.unit)
    frame = trajectory.simulation.time_map.action(frame) - actor.controls.delay
    obj, time = mark.object, (round(frame) - trajectory.clock.first_frame) / trajectory.clock.fps
    mark.frame, mark.speed = round(frame), round(hypot(*actor.body.velocity[:2]), 1)
    mark.use_frame = (
        pin and time > 0 and _fits([*listed[:index], Mark("", vectors.ZERO, time), *listed[index:]])
    )
    if follower.planner.attitude and listed:
        mark.drift, _ = follower.planner.attitude.drift_at(distance)
    if any(each.offset for each in listed):  # It is to leave the line as it is.
        leg = itinerary.drawn_legs[itinerary.legs.index(itinerary.leg_at(distance))]
        x, y = itinerary.point(distance)
        mark.offset = leg.route.locate(x, y, leg.arc_length_at(distance), inf).offset
    follow.marks.move(len(follow.marks) - 1, index)
    follow.mark_index = index
    name_marks(start)
    return obj


def new_mark(collection: Collection, start: Object, location: Vector, size: float) -> PropertyGroup:
    """The settings of a mark at the end of the rig's list, which has a new empty."""
    obj = attach(collection, _name(start, len(start.wheelcaster.follow.marks) + 1), None, None)
    obj.location, obj.empty_display_size = location, size
    obj.matrix_world = obj.matrix_basis  # Otherwise it would seem to have been dragged here.
    obj.empty_display_type, obj.show_in_front = "SPHERE", True
    ownership.stamp(obj, "mark")
    mark = start.wheelcaster.follow.marks.add()
    mark.object = obj
    return mark


def _name(start: Object, number: int) -> str:
    return f"{start.name[:NAME_LETTERS]} Mark {number}"


def name_marks(start: Object) -> None:
    """Numbers the marks in order of travel. A name that the user gave stays."""
    numbered = enumerate((mark.object for mark in start.wheelcaster.follow.marks), 1)
    names = {
        obj: _name(start, number)
        for number, obj in numbered
        if obj and obj.is_editable and ownership.is_stamped(obj) and "name" not in ownership.changes(obj)
    }
    with ownership.editing(*names):
        for _ in range(2):  # The first round frees the names that the second gives.
            for obj, name in names.items():
                obj.name = name


def mark_jumps(collection: Collection, start: Object, router: Router) -> None:
    """Gives each jump of a new route a mark at either end. Those of a route that it replaces are removed."""
    marks, site = start.wheelcaster.follow.marks, router.site
    old = {index + end for index, mark in enumerate(marks) if mark.jump for end in (0, 1)}
    for index in sorted(old & set(range(len(marks))), reverse=True) if router.is_fresh else ():
        remove_mark(start, index)
    size = DISPLAY_SIZE * 2 * site.spec.radius / site.unit
    for jump in router.jumps:
        new_mark(collection, start, Vector(jump.takeoff) / site.unit, size).jump = True
        new_mark(collection, start, Vector(jump.landing) / site.unit, size)


def remove_mark(start: Object, index: int) -> None:
    """Takes a mark off the list, and deletes its empty if Add Mark made it and it has only been moved."""
    follow = start.wheelcaster.follow
    obj = follow.marks[index].object
    follow.marks.remove(index)
    follow.mark_index = max(min(index, len(follow.marks) - 1), 0)
    if obj and ownership.is_stamped(obj) and obj.type == "EMPTY" and ownership.changes(obj) <= {"location"}:
        ownership.stamp(obj, "mark")
        ownership.remove(ownership.still_ours([obj]))
    name_marks(start)


def _distance_shown(actor: Actor, follower: Follower) -> float:
    """How far along its itinerary the user sees the rig: by its keys if it has any, and else as simulated."""
    pose, body = actor.pose(), actor.rig.body
    x, y, _ = point = actor.lead()
    if body.wheelcaster.rest.held:
        own = vectors.rotate(vectors.inverse(pose.rotation), vectors.sub(point, pose.position))
        x, y, _ = body.matrix_world.translation * actor.unit + body.matrix_world.to_quaternion() @ Vector(own)
    arc_length = follower.place.arc_length
    for _ in range(SLIDES):
        arc_length = follower.route.locate(x, y, arc_length, follower.size).arc_length
    first, last = follower.leg.ends
    return min(max(follower.leg.distance_at(arc_length), follower.leg.distance, first), last)


def _fits(marks: list[Mark]) -> bool:
    try:
        check_settings(marks)
    except MarkError:
        return False
    return True
