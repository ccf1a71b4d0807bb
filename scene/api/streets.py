"""Makes roads, and furnishes them."""

from collections.abc import Iterable
from math import pi

from bpy.types import Collection, Object
from mathutils import Vector

from ...physics.checks import Numbers
from ...physics.traffic import MAX_CARS
from ...physics.traffic.network.links import MAX_LANES_EACH_WAY
from ..models import street
from ..notes import Note
from ..rig.assemble import attach
from ..settings.roads import LONGEST_WAIT
from ..settings.traffic import FASTEST_TRAFFIC
from ..traffic import parking, streets
from . import arguments
from .directing import add_lane


def make_roads(
    curves: Iterable[Object],
    forward_lanes: int = 1,
    backward_lanes: int = 1,
    *,
    lane_width: float = 3.5,
    speed: float = 13.9,
    priority: int = 0,
    notes: list[Note] | None = None,
) -> None:
    """Makes curves, or meshes of edges, the centre lines of roads. The width is in metres."""
    scene, layer = arguments.current()
    lines = arguments.objects("curves", curves, scene)
    settings = {
        "forward_lanes": arguments.whole("forward_lanes", forward_lanes, 0, MAX_LANES_EACH_WAY),
        "backward_lanes": arguments.whole("backward_lanes", backward_lanes, 0, MAX_LANES_EACH_WAY),
        "lane_width": arguments.number("lane_width", lane_width, 0.009, 100),
        "speed": arguments.number("speed", speed, 0.009, FASTEST_TRAFFIC),
        "priority": arguments.whole("priority", priority, -20, 20),
    }
    with arguments.telling(notes) as told:
        told += streets.make_roads(scene, layer.depsgraph, lines, settings)
    layer.update()


def add_signals(
    location: Numbers, *, model: Object | None = None, collection: Collection | None = None
) -> Object:
    """Gives the controller of new signals at the nearest junction. Its heads are copies of `model`."""
    scene, layer = arguments.current()
    place, home = arguments.place("location", location), arguments.home(collection, scene)
    model = None if model is None else arguments.one("model", model, scene)
    controller = streets.add_signals(scene, layer.depsgraph, home, place, model)
    layer.update()
    return controller


def add_bus_stop(
    location: Numbers,
    vehicles: Iterable[Object] = (),
    dwell: float = 10.0,
    *,
    collection: Collection | None = None,
) -> Object:
    """A stop on the nearest lane, for those vehicles of the traffic, or with none for every bus."""
    scene, layer = arguments.current()
    place, home = arguments.place("location", location), arguments.home(collection, scene)
    starts = [
        arguments.start(each, scene) for each in arguments.listed("vehicles", vehicles, "start objects")
    ]
    dwell = arguments.number("dwell", dwell, 0, LONGEST_WAIT)
    stop = streets.add_bus_stop(scene, layer.depsgraph, home, place, starts)
    stop.wheelcaster.bus_stop.dwell = dwell
    layer.update()
    return stop


def park_cars(
    curves: Iterable[Object], count: int | None = None, seed: int = 0, *, collection: Collection | None = None
) -> list[Object]:
    """Still copies of the rigs in `collection`, or of presets, by roads' kerbs or along other curves."""
    scene, layer = arguments.current()
    arguments.home(None, scene)
    cars = parking.park_cars(
        scene,
        layer,
        arguments.lines("curves", curves, scene),
        None if count is None else arguments.whole("count", count, 1, MAX_CARS),
        arguments.whole("seed", seed, 0, 2**63),
        None if collection is None else arguments.block("collection", collection, Collection),
    )
    layer.update()
    return cars


def lay_roads(collection: Collection, root: Object) -> None:
    """Gives the stock street its centre lines and its crossing, as children."""
    world, far = root.matrix_world, street.EXTENT - 4  # Cars appear at the ends, and need ground under them.
    avenue = add_lane([world @ Vector((x, 0, 0)) for x in (-far, far)], collection=collection)
    side = add_lane([world @ Vector((0, y, 0)) for y in (-far, 0)], collection=collection)
    avenue.name, side.name = "Avenue", "Side Street"
    make_roads([avenue], 2, 2, lane_width=street.LANE, priority=1)
    make_roads([side], lane_width=street.LANE)
    for line in (avenue, side):
        line.parent, line.matrix_parent_inverse = root, world.inverted()
    # The crossing's stripes are painted already, so it needs no mesh.
    zebra, (first, last) = attach(collection, "Crossing", None, root), street.CROSSING
    zebra.location.x, zebra.rotation_euler.z = (first + last) / 2, pi / 2
    zebra.scale.xy, zebra.wheelcaster.role = (street.AVENUE, last - first), "CROSSING"
