"""Gives rigs their paths and marks."""

from collections.abc import Iterable
from itertools import pairwise
from math import tau

from bpy.types import Collection, Object
from mathutils import Vector

from ...physics import vectors
from ...physics.checks import Numbers
from ...physics.path import Mark, MarkError
from ...physics.path.timing.marks import check_settings
from ..blender.clock import Clock
from ..blender.evaluation import unless_deleted
from ..edit.manoeuvring import MARGIN, MAX_MARGIN, VehicleRouter
from ..edit.marking import DISPLAY_SIZE, new_mark
from ..edit.streets import street_router
from ..errors import ArgumentError, SceneError
from ..notes import Note
from ..paths import drawing
from ..paths.path_settings import read_marks
from ..paths.targets import check_target
from ..rig.linking import unlock
from ..rig.towing import is_trailer
from . import arguments
from .arguments import LAST_FRAME


def add_path(
    start: Object,
    points: Iterable[Numbers],
    closed: bool = False,
    *,
    collection: Collection | None = None,
    notes: list[Note] | None = None,
) -> Object:
    """Makes a smooth curve through the points the rig's path. An earlier path of the user's is kept."""
    scene, layer = arguments.current()
    _check_directable(arguments.start(start, scene))
    places, home = _places(points, closed), arguments.home(collection, scene)
    with arguments.telling(notes) as told, arguments.object_mode(stay=False):
        path, kept = drawing.renew_path(start, home)
        drawing.lead_through(path, places, bool(closed))
        told += kept
    layer.update()
    return path


def route_to(
    start: Object,
    location: Numbers,
    use_heading: bool | None = None,
    heading: float | None = None,
    reverse: bool = False,
    margin: float = MARGIN,
    *,
    collection: Collection | None = None,
    notes: list[Note] | None = None,
) -> Object:
    """Finds the rig a way to a place, and gives the path. The heading and what follows are for a vehicle."""
    scene, layer = arguments.current()
    _check_directable(arguments.start(start, scene))
    place = vectors.scale(arguments.place("location", location)[:], scene.unit_settings.scale_length)
    home, margin = arguments.home(collection, scene), arguments.number("margin", margin, 0, MAX_MARGIN)
    aims = heading is not None if use_heading is None else arguments.switch("use_heading", use_heading)
    heading = arguments.number("heading", 0.0 if heading is None else heading, -100 * tau, 100 * tau)
    with arguments.telling(notes) as told, arguments.object_mode(stay=False):
        if start.wheelcaster.role == "VEHICLE":
            driver = VehicleRouter(scene, layer, start)
            list(driver.go_to(place, heading if aims else None, arguments.switch("reverse", reverse), margin))
            told += driver.write(scene, start, home)
        else:
            walker = street_router(scene, layer, start)
            list(walker.go_to(place))
            told += walker.write(start, home)
    layer.update()
    return start.wheelcaster.path


def follow(start: Object, target: Object | None, *, use_heading: bool = False) -> None:
    """Makes the rig go where an animated object goes, and when, in place of any path. None ends that."""
    scene, _ = arguments.current()
    _check_directable(arguments.start(start, scene))
    use_heading = arguments.switch("use_heading", use_heading)
    if target is not None:
        check_target(start, arguments.one("target", target, scene))
    unlock(start)
    start.wheelcaster.follow.target, start.wheelcaster.follow.use_heading = target, use_heading


def add_lane(
    points: Iterable[Numbers], closed: bool = False, *, collection: Collection | None = None
) -> Object:
    """A smooth curve through the points, for `add_traffic`."""
    scene, layer = arguments.current()
    places = _places(points, closed)
    lane = drawing.new_curve(arguments.home(collection, scene), "Lane")
    drawing.lead_through(lane, places, bool(closed))
    layer.update()
    return lane


def add_mark(
    start: Object,
    location: Numbers,
    *,
    frame: int | None = None,
    speed: float | None = None,
    hold: int = 0,
    reverse: bool = False,
    drift: float = 0.0,
    look_at: Object | None = None,
    collection: Collection | None = None,
    offset: float = 0.0,
    land: bool = False,
    kick: float = 0.0,
    relative_to: Object | None = None,
) -> Object:
    """Gives the empty of a new last mark, which is where the path next passes nearest to `location`."""
    scene, layer = arguments.current()
    _check_directable(arguments.start(start, scene))
    if not unless_deleted(start.wheelcaster.path):
        raise SceneError(f'"{start.name}" has no path to put a mark on. Call add_path first.')
    place, home, clock = (
        arguments.place("location", location),
        arguments.home(collection, scene),
        Clock.of(scene),
    )
    settings = {
        "hold": arguments.whole("hold", hold, 0, LAST_FRAME),
        "reverse": arguments.switch("reverse", reverse),
        "drift": arguments.number("drift", drift, -4 * tau, 4 * tau),
        "offset": arguments.number("offset", offset, -100, 100),
        "land": arguments.switch("land", land),
        "kick": arguments.number("kick", kick, -50, 50),
        "relative_to": None if relative_to is None else arguments.one("relative_to", relative_to, scene),
        "look_at": None if look_at is None else arguments.one("look_at", look_at, scene),
    }
    if frame is not None:
        settings |= {"use_frame": True, "frame": arguments.whole("frame", frame, -LAST_FRAME, LAST_FRAME)}
    if speed is not None:
        settings |= {"use_speed": True, "speed": arguments.number("speed", speed, 0, 1000)}
    time = None if frame is None or relative_to else (frame - clock.first_frame) / clock.fps
    try:
        check_settings(
            [
                *read_marks(scene, start),
                Mark("Mark", vectors.ZERO, time, speed, hold / clock.fps, reverse, land=land),
            ]
        )
    except MarkError as error:
        raise SceneError(f'With the new mark, a mark of "{start.name}" {error.problem}.') from error
    unlock(start)
    size = DISPLAY_SIZE * start.empty_display_size * start.matrix_world.median_scale
    mark = new_mark(home, start, place, size)
    for name, value in settings.items():
        setattr(mark, name, value)
    layer.update()
    return mark.object


def _check_directable(start: Object) -> None:
    if is_trailer(start):
        raise SceneError(f'"{start.name}" is a trailer, and follows no path. Direct its tractor.')


def _places(points: Iterable[Numbers], closed: bool) -> list[Vector]:
    least, given = 2 + arguments.switch("closed", closed), arguments.listed("points", points, "points")
    places = [arguments.place(f"points[{index}]", point) for index, point in enumerate(given)]
    if closed and len(places) > 1 and places[0] == places[-1]:
        places.pop()
    if len(places) < least:
        raise ArgumentError(f"points must be at least {least} places, not {len(places)}")
    for index, (before, place) in enumerate(pairwise(places), 1):
        if before.xy == place.xy:
            raise ArgumentError(f"points[{index}] is where the point before it is, seen from above")
    return places
