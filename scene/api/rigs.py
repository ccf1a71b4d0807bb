"""Makes rigs, and reads them. A rig is given and returned as its start object."""

from collections.abc import Iterable

from bpy.types import Collection, Object, Scene, ViewLayer
from mathutils import Euler, Matrix

from ...physics import CharacterSpec, VehicleSpec, checks
from ...physics.checks import Numbers
from ...physics.traffic import MAX_CARS
from .. import autorig, traffic
from ..autorig import character
from ..autorig.vehicle import FORWARD, TRAILER
from ..blender.units import metres_text
from ..edit import seating
from ..edit.placing import Placer
from ..errors import ArgumentError
from ..models import stock
from ..notes import Kind, Note
from ..rig import specs
from ..rig.reading import reading_parts
from ..rig.rigs import Rig
from ..rig.towing import combination
from ..rig.traffic import cars_among
from ..scenery import Scenery
from ..settings.traffic import FASTEST_TRAFFIC
from ..settings.vehicle import PRESET_ITEMS
from . import arguments

PRESETS = [item[0] for item in PRESET_ITEMS]
MOST_TURN = 1e6  # rad
LARGEST = 1000.0  # m to which a model may be scaled


def add_vehicle(
    preset: str = "sedan",
    location: Numbers = (0, 0, 0),
    heading: float = 0.0,
    *,
    tilt: Numbers = (0, 0),
    collection: Collection | None = None,
    rider: bool = False,
) -> Object:
    """A generated vehicle on the ground below `location`. `tilt` is its rotation about X and Y."""
    scene, layer = arguments.current()
    preset, home = arguments.choice("preset", preset, PRESETS), arguments.home(collection, scene)
    if arguments.switch("rider", rider) and VehicleSpec.preset(preset).hitch:
        raise ArgumentError(f"rider must be False for a {preset}, which has no seat")
    start = stock.add_vehicle(home, preset, standing(scene, layer, location, heading, tilt, True)).start
    layer.update()
    if rider:
        seat_figure(start, notes=[])
    return start


def add_character(
    location: Numbers = (0, 0, 0),
    heading: float = 0.0,
    *,
    figure: bool = True,
    tilt: Numbers = (0, 0),
    collection: Collection | None = None,
) -> Object:
    """A character on the ground below `location`, with or without a figure that stands in for a model."""
    scene, layer = arguments.current()
    figure, home = arguments.switch("figure", figure), arguments.home(collection, scene)
    start = stock.add_character(home, standing(scene, layer, location, heading, tilt, False), figure).start
    layer.update()
    return start


def rig_vehicle(
    objects: Iterable[Object],
    *,
    forward: str = "AUTO",
    length: float = 0.0,
    life_size: bool | None = False,
    trailer: str = "AUTO",
    preset: str = "AUTO",
    keep_animation: bool = False,
    notes: list[Note] | None = None,
) -> Object:
    """Rigs the objects and all under them, and gives the tractor if there are trailers.

    A `life_size` of None scales only a model that is absurdly far from it. The first note that is added to
    `notes` says what was made.
    """
    scene, layer = arguments.current()
    model = arguments.objects("objects", objects, scene)
    arguments.choice("forward", forward, FORWARD)
    arguments.choice("trailer", trailer, TRAILER)
    arguments.choice("preset", preset, ["AUTO", *PRESETS])
    length = arguments.number("length", length, 0, LARGEST)
    arguments.switch("life_size", False if life_size is None else life_size)
    arguments.switch("keep_animation", keep_animation)
    with arguments.telling(notes) as told, arguments.object_mode(stay=True):
        done = autorig.rig_vehicle(
            scene,
            layer,
            model,
            forward,
            length,
            life_size=life_size,
            trailer=trailer,
            preset=preset,
            keep_animation=keep_animation,
        )
        told += [Note(f"{done.summary}.", Kind.CHANGED, done.rig.start), *done.doubts, *done.notes]
    layer.update()
    return done.rig.start


def rig_character(
    objects: Iterable[Object], *, forward: str = "AUTO", height: float = 0.0, notes: list[Note] | None = None
) -> Object:
    """Rigs the skinned model that the objects are part of. The first note says what was made."""
    scene, layer = arguments.current()
    model = arguments.objects("objects", objects, scene)
    arguments.choice("forward", forward, FORWARD)
    height = arguments.number("height", height, 0, LARGEST)
    with arguments.telling(notes) as told, arguments.object_mode(stay=True):
        done = character.rig_character(scene, layer, model, forward, height)
        clips = ", ".join(f'{kind} "{action.name}"' for kind, action in done.clips.items()) or "no clips"
        summary = f"Rigged a character {metres_text(done.height)} tall, with {clips}."
        told += [Note(summary, Kind.CHANGED, done.rig.start), *done.notes]
    layer.update()
    return done.rig.start


def seat_figure(
    start: Object,
    figure: Object | Iterable[Object] | None = None,
    *,
    fit: bool = True,
    notes: list[Note] | None = None,
) -> Object:
    """Seats a humanoid, or else our own figure, on or in a vehicle. Gives the figure's start object.

    `figure` is any of its objects, and is rigged if need be. `fit` scales one that is far off in size.
    """
    scene, layer = arguments.current()
    vehicle, fit = Rig.of(arguments.start(start, scene)), arguments.switch("fit", fit)
    given = [figure] if isinstance(figure, Object) else figure
    model = [] if given is None else arguments.objects("figure", given, scene)
    with arguments.telling(notes) as told, arguments.object_mode(stay=True):
        rider, more = seating.seat_figure(scene, layer, vehicle, model, fit)
        told += more
    layer.update()
    return rider


def place(start: Object, location: Numbers, heading: float | None = None) -> None:
    """Stands a rig, with all that is hitched to it, on the ground below `location`."""
    scene, layer = arguments.current()
    members, point = combination(arguments.start(start, scene)), arguments.place("location", location)
    turn = None if heading is None else arguments.number("heading", heading, -MOST_TURN, MOST_TURN)
    with reading_parts(layer, members) as depsgraph:
        placer, world = Placer(scene, depsgraph, start), Scenery(scene, depsgraph, follow=False).world
        placer.stand(scene, world, point, Euler((0, 0, placer.heading if turn is None else turn)))
    layer.update()


def add_traffic(
    curves: Iterable[Object],
    count: int | None = None,
    speed: float = 12.0,
    seed: int = 0,
    *,
    collection: Collection | None = None,
    repaint: bool = True,
) -> list[Object]:
    """Fills lanes with copies of the rigs in `collection`, or with presets. No `count` suits their length."""
    scene, layer = arguments.current()
    lanes = arguments.lines("curves", curves, scene)
    group = traffic.add_traffic(
        scene,
        layer,
        lanes,
        None if count is None else arguments.whole("count", count, 1, MAX_CARS),
        arguments.number("speed", speed, 0, FASTEST_TRAFFIC),
        arguments.whole("seed", seed, 0, 2**63),
        None if collection is None else arguments.block("collection", collection, Collection),
        arguments.switch("repaint", repaint),
    )
    layer.update()
    return cars_among(group.objects)


def spec_of(start: Object) -> VehicleSpec | CharacterSpec:
    """What a bake would simulate for this rig, in metres, to use with `physics`."""
    scene, layer = arguments.current(to_change=False)
    rig = Rig.of(arguments.start(start, scene))
    with reading_parts(layer, [start]) as depsgraph:
        return (
            specs.read_vehicle(scene, rig, depsgraph).spec
            if rig.is_vehicle
            else specs.read_character(scene, rig)
        )


def standing(
    scene: Scene, layer: ViewLayer, location: Numbers, heading: float, tilt: Numbers, leans: bool
) -> Matrix:
    angles = zip(("tilt", "tilt", "heading"), (*checks.numbers("tilt", tilt, 2), heading), strict=True)
    turn = Euler([arguments.number(name, angle, -MOST_TURN, MOST_TURN) for name, angle in angles])
    return stock.standing_matrix(scene, layer.depsgraph, arguments.place("location", location), turn, leans)
