"""Add Traffic. All that can be refused is tried before the first object is made."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Collection, Object, Scene, ViewLayer
from mathutils import Matrix, Quaternion, Vector

from ...physics import VehicleSpec
from ...physics.traffic import MAX_CARS, Car, Driver, Gauge, Model, Traffic, place_cars, settle_cars
from ..blender.clock import STEP, Clock
from ..blender.hierarchy import indexed
from ..errors import SceneError
from ..models import stock
from ..rig import specs, towing
from ..rig.reading import reading_parts, reading_rigs
from ..rig.rigs import Rig, descendants, starts_in
from ..rig.traffic import cars_among, cars_text, furniture_in
from ..scenery import Scenery
from ..simulate.traffic.fleet import read_fleet
from ..simulate.traffic.furniture import SignalRun
from ..simulate.traffic.roads import Roads, read_stop_line
from .copies import Pattern, stripped_copy
from .paint import Paint

MAX_OBJECTS = 100_000  # that one Add Traffic may make
USUAL_SPACING, USUAL_MOST = 9.0, 100  # car lengths for each car, and cars, if no count is given
STREET = {"sedan": 5, "offroad": 2, "van": 2, "sports": 2, "truck": 1}  # the presets, and how common each is
SPEEDS = (0.88, 1.12)  # of the speed that is asked for
HEADWAYS = (1.0, 1.7)  # s
ACCELERATIONS = (1.2, 2.2)  # m/s²


class Source(NamedTuple):
    """What cars are copied from: one of the user's rigs, or a preset."""

    origin: Rig | str
    model: Model
    size: float = 1.0  # metres in a unit of the body's frame
    ground: float = 0.0  # as on `VehicleBuild`
    objects: int = 0  # in the rig; a preset has too few to matter
    share: int = 1


def add_traffic(
    scene: Scene,
    view_layer: ViewLayer,
    curves: Sequence[Object],
    count: int | None,
    speed: float,
    seed: int,
    collection: Collection | None = None,
    repaint: bool = True,
) -> Collection:
    """Fills lanes, or the whole network of roads, with copies of the rigs in `collection`, or of presets.

    Without a `count`, it takes one that suits the length of the lanes.
    """
    present = cars_among(scene.objects)
    _check(scene, count or 1, len(present))
    unit, rng = scene.unit_settings.scale_length, np.random.default_rng(seed)
    with reading_rigs(view_layer) as depsgraph:
        sources = read_sources(scene, view_layer, collection) if collection else presets()
        others = [member.prototype.model for member in read_fleet(scene, present, depsgraph, meets=False)]
        roads, world = Roads.of(scene, depsgraph, curves), Scenery(scene, depsgraph, follow=False).world
        taken = [(start.matrix_world.translation * unit)[:] for start in starts_in(scene)]
    lanes = roads.lay(world, Gauge.of([*others, *(source.model for source in sources)]))
    chosen = roads.edges_to_fill(curves, lanes)
    usual = int(
        sum(lanes.lengths[edge] for edge in chosen if not lanes.edges[edge].is_turn)
        / (USUAL_SPACING * lanes.gauge.size)
    )
    wanted = count or max(min(usual, USUAL_MOST, MAX_CARS - len(present)), 1)
    cars = place_cars(lanes, chosen, dealt(sources, wanted, rng), taken, rng)
    if len(cars) < (count or 1):
        where = f'"{curves[0].name}" has' if len(curves) == 1 else f"The {len(curves)} selected curves have"
        narrows = roads.narrows(lanes)
        advice = narrows[0].text if narrows else "Ask for fewer, or make the lanes longer."
        raise SceneError(f"{where} room for {cars_text(len(cars))}, not {wanted:,}. {advice}")
    sizes = {source.model: source.objects for source in sources}
    if (total := sum(sizes[car.model] for car in cars)) > MAX_OBJECTS:
        raise SceneError(
            f"{len(cars):,} of these cars would be {total:,} objects, and the limit is {MAX_OBJECTS:,}. "
            "Ask for fewer, or join the parts of each body."
        )
    cars = [replace(car, driver=_driver(speed, rng)) for car in cars]
    with reading_rigs(view_layer):
        lines = [
            read_stop_line(obj, unit)
            for obj in furniture_in(scene, "STOP_LINE")
            if obj.wheelcaster.traffic.stop
        ]
        signals = SignalRun(scene, roads.network)
        held = signals.advance([Clock.of(scene).first_frame], STEP, may_change_frame=False)
    lines += (line for line, (is_red,) in zip(signals.lines, held, strict=True) if is_red)
    cars = settle_cars(lanes, cars, chosen, taken, lines)
    traffic = Traffic(world, lanes, cars)
    traffic.start()
    state, limits = traffic.state_at(0.0), lanes.speed_limit(traffic.flow.addresses()).tolist()

    group = bpy.data.collections.new("Traffic")
    scene.collection.children.link(group)
    for curve in sorted(curves, key=lambda curve: curve.name):
        group.wheelcaster.lanes.add().curve = curve
    used = {car.model for car in cars}
    by_model = {source.model: source for source in sources if source.model in used}
    patterns = {model: pattern_of(source, group, view_layer) for model, source in by_model.items()}
    paints = {model: Paint(pattern.objects) for model, pattern in patterns.items()}
    for car, position, rotation, limit in zip(cars, state.positions, state.rotations, limits, strict=True):
        source, pattern = by_model[car.model], patterns[car.model]
        objects, colour = pattern.copy(group), rng.random()
        objects[0].matrix_world = home_matrix(source, position, rotation, unit) @ pattern.from_body
        _set_driver(objects[0], roads.curves[car.lane], car, limit)
        if repaint:
            paints[car.model].apply(objects, colour)
    bpy.data.batch_remove([obj for pattern in patterns.values() for obj in pattern.objects])
    return group


def _check(scene: Scene, count: int, present: int) -> None:
    if count > MAX_CARS - present:
        more = f", and this one has {present:,} already" if present else ""
        raise SceneError(f"Cannot add {count:,} cars. A scene can have 1 to {MAX_CARS:,}{more}.")
    if not scene.collection.is_editable:
        raise SceneError(f'The scene "{scene.name}" is linked, and takes no new objects.')


def presets(leaving: str = "") -> list[Source]:
    shares = (each for each in STREET.items() if each[0] != leaving)
    return [Source(name, Model(VehicleSpec.preset(name)), share=share) for name, share in shares]


def read_sources(scene: Scene, view_layer: ViewLayer, collection: Collection) -> list[Source]:
    starts = (obj for obj in collection.all_objects if obj.wheelcaster.role == "VEHICLE")
    vehicles = [start for start in starts if not towing.is_trailer(start)]
    sources = []
    with indexed(), reading_parts(view_layer, vehicles) as depsgraph:
        for start in sorted(vehicles, key=lambda start: start.name):
            rig = Rig.of(start)
            build = specs.read_vehicle(scene, rig, depsgraph)
            with specs.naming(start):
                model = Model(build.spec)
            size, objects = specs.metres_per_unit(scene, rig), 1 + len(list(descendants(start)))
            sources.append(Source(rig, model, size, build.ground, objects))
    if not sources:
        raise SceneError(
            f'The collection "{collection.name}" has no vehicle to copy. Use Rig Vehicle on its models first.'
        )
    return sources


def dealt(sources: Sequence[Source], count: int, rng: np.random.Generator) -> list[Model]:
    """From shuffled decks, so that every model turns up, and a greater count only adds to the end."""
    deck = [source.model for source in sources for _ in range(source.share)]
    shuffler = rng.spawn(1)[0]
    decks = (shuffler.permutation(len(deck)) for _ in range(count // len(deck) + 1))
    return [deck[index] for each in decks for index in each][:count]


def pattern_of(source: Source, group: Collection, view_layer: ViewLayer) -> Pattern:
    if isinstance(source.origin, Rig):
        return Pattern(stripped_copy(source.origin, group, view_layer))
    return Pattern(stock.add_vehicle(group, source.origin, Matrix()))


def home_matrix(source: Source, position: Vector, rotation: Quaternion, unit: float) -> Matrix:
    """The body's world matrix."""
    turn = Quaternion(rotation)
    origin = Vector(position) - turn @ Vector((0.0, 0.0, source.ground * source.size))
    return Matrix.LocRotScale(origin / unit, turn, Vector.Fill(3, source.size / unit))


def _driver(speed: float, rng: np.random.Generator) -> Driver:
    share, headway, acceleration = (rng.uniform(*each) for each in (SPEEDS, HEADWAYS, ACCELERATIONS))
    return Driver(speed * share, headway, acceleration, int(rng.integers(1, 2**31)))


def _set_driver(start: Object, lane: Object, car: Car, limit: float) -> None:
    settings, traffic, driver = start.wheelcaster, start.wheelcaster.traffic, car.driver
    settings.path, settings.target_speed = lane, driver.speed
    settings.start_speed = min(driver.speed, limit)  # It counts once the car is out of the traffic.
    traffic.headway, traffic.acceleration, traffic.seed = driver.headway, driver.acceleration, driver.seed
