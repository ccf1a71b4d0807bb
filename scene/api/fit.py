"""Answers whether a vehicle fits: makes one from its data sheet, measures a bake, and draws its plan."""

from collections.abc import Iterable
from os import PathLike

from bpy.types import Collection, Object

from ...physics.checks import Numbers
from ...physics.vehicle.data_sheet import BODY_STYLES, DataSheet
from ..baking.extras.fit.clearances import Clearances, measure, vehicles_in
from ..errors import SceneError
from ..export import plan
from ..models import stock
from ..notes import Kind, Note
from ..rig.riding import mount_of
from ..rig.towing import combination, leader_of
from ..rig.traffic import is_traffic
from ..status import status_of
from . import arguments
from .rigs import standing

SHORTEST, LONGEST, WIDEST_CIRCLE = 0.05, 30.0, 100.0  # m
_ON_PLANS = (Kind.FALL, Kind.OVERLAP, Kind.BLOCKED, Kind.HIT, Kind.CRASH, Kind.STEERING, Kind.SCENERY)


def add_from_data_sheet(
    length: float,
    width: float,
    height: float,
    wheelbase: float,
    front_overhang: float,
    rear_overhang: float,
    turning_circle: float,
    *,
    preset: str = "AUTO",
    location: Numbers = (0, 0, 0),
    heading: float = 0.0,
    collection: Collection | None = None,
) -> Object:
    """A generated vehicle with these figures, in metres. The circle is a diameter, from kerb to kerb."""
    sizes = dict(
        zip(
            DataSheet.__annotations__,
            (length, width, height, wheelbase, front_overhang, rear_overhang),
            strict=False,
        )
    )
    scene, layer = arguments.current()
    figures = [arguments.number(name, size, SHORTEST, LONGEST) for name, size in sizes.items()]
    figures.append(arguments.number("turning_circle", turning_circle, SHORTEST, WIDEST_CIRCLE))
    preset, home = (
        arguments.choice("preset", preset, ["AUTO", *BODY_STYLES]),
        arguments.home(collection, scene),
    )
    matrix = standing(scene, layer, location, heading, (0, 0), True)
    try:
        sheet = DataSheet(*figures)
        preset = sheet.nearest_style() if preset == "AUTO" else preset
        spec = sheet.spec(preset)
    except ValueError as error:
        raise SceneError(f"The data sheet contradicts itself: {error}.") from error
    start = stock.add_vehicle(home, preset, matrix, (sheet, spec)).start
    layer.update()
    return start


def clearances(start: Object) -> Clearances:
    """The least room round a rig and the trailers behind it, as its keys now play among the scenery."""
    scene, layer = arguments.current()
    return measure(layer, [mount_of(arguments.start(start, scene)) or start])[0]


def export_plan(filepath: str | PathLike[str], starts: Iterable[Object] | None = None) -> list[Note]:
    """Draws swept paths to scale, as .svg or .dxf, and gives the notes on their clearances.

    By default it draws the vehicles that have Swept Path on, or else all that are baked but the traffic.
    """
    scene, layer = arguments.current()
    path, vehicles = arguments.file("filepath", filepath), {rig.start: rig for rig in vehicles_in(scene)}
    if starts is None:
        chosen = [start for start in vehicles if start.wheelcaster.delivery.swept_path]
        chosen = chosen or [
            start for start, rig in vehicles.items() if rig.is_baked and not is_traffic(start)
        ]
    else:
        chosen = [arguments.as_start(each) for each in arguments.objects("starts", starts, scene)]
    if other := next((start for start in chosen if start not in vehicles), None):
        raise SceneError(f'"{other.name}" is no vehicle that drives, so it has no swept path.')
    if not chosen:
        raise SceneError(f'"{scene.name}" has no baked vehicle to draw. Bake one first.')
    leaders, status = list(dict.fromkeys(map(leader_of, chosen))), status_of(layer)
    notes = [
        Note(
            f'The bake of "{start.name}" is stale, and is drawn as it plays. Bake it again.',
            Kind.EXPORT,
            start,
        )
        for start in leaders
        if start.name in status.stale
    ]
    names = {each.name for start in leaders for each in combination(start)}
    warnings = [note.text for note in notes]
    warnings += [each.text for each in status.notes if each.subject in names and each.kind in _ON_PLANS]
    return notes + plan.export_plan(layer, leaders, path, warnings)
