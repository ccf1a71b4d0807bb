"""Stands a trailer behind a vehicle and hitches it: a new stock one, or one that is in the scene."""

from statistics import fmean

import numpy as np
from bpy.types import Collection, Depsgraph, Object, Scene, ViewLayer
from mathutils import Matrix, Vector

from ...physics import VehicleSpec
from ...physics.vehicle.presets.trailers import PLATE_LEAD
from ..errors import SceneError
from ..models.stock import add_vehicle
from ..rig import specs, towing
from ..rig.body_shape import with_parts
from ..rig.linking import unlock
from ..rig.rigs import Rig

TOW_BAR = 0.12  # m from the tail to a ball, at full size
# A tractor whose width is within these shares of the trailer's gets a trailer of full size.
FULL_SIZE = (0.55, 1.5)
DECK_ROOM = 0.35  # A modelled fifth wheel may rise above the trailer's plate by this share of its height.


def add_trailer(
    scene: Scene, view_layer: ViewLayer, collection: Collection, start: Object, preset: str
) -> Rig:
    """Adds a stock trailer at the end of the combination that `start` is part of."""
    tractor, stock = Rig.of(towing.combination(start)[-1]), VehicleSpec.preset(preset)
    assert stock.hitch
    depsgraph, size = view_layer.depsgraph, specs.metres_per_unit(scene, tractor)
    build = specs.read_vehicle(scene, tractor, depsgraph)
    ratio = _width(build.spec) / _width(stock)
    factor = 1.0 if FULL_SIZE[0] < ratio < FULL_SIZE[1] else ratio
    place = _place_behind(tractor, build, size, stock.scaled(factor), factor, depsgraph)
    trailer = add_vehicle(collection, preset, tractor.home() @ place @ Matrix.Scale(factor / size, 4))
    view_layer.update()
    towing.hitch(trailer.start, tractor.start)
    trailer.start.wheelcaster.collide_with_rigs = tractor.start.wheelcaster.collide_with_rigs
    view_layer.update()
    return trailer


def hitch_up(scene: Scene, view_layer: ViewLayer, trailer: Object, start: Object) -> None:
    """Moves a trailer, at its own size, to the end of the combination that `start` is part of."""
    if towing.tractor_of(trailer) != start:
        if trailer in (members := towing.combination(start)):
            raise SceneError(f'"{trailer.name}" and "{start.name}" are in one combination. Unhitch it first.')
        start = members[-1]
    unlock(trailer)
    tractor, towed, depsgraph = Rig.of(start), Rig.of(trailer), view_layer.depsgraph
    size, own_size = (specs.metres_per_unit(scene, rig) for rig in (tractor, towed))
    build, own = (specs.read_vehicle(scene, rig, depsgraph) for rig in (tractor, towed))
    factor = min(_width(own.spec) / _width(VehicleSpec.preset("semi_trailer")), 1.0)
    place = _place_behind(tractor, build, size, own.spec, factor, depsgraph)
    home = tractor.home() @ place @ Matrix.Scale(own_size / size, 4) @ Matrix.Translation((0, 0, -own.ground))
    trailer.matrix_world = home @ towed.home().inverted() @ trailer.matrix_world
    view_layer.update()
    towing.hitch(trailer, start)
    view_layer.update()


def _place_behind(
    tractor: Rig,
    build: specs.VehicleBuild,
    size: float,
    trailer: VehicleSpec,
    factor: float,
    depsgraph: Depsgraph,
) -> Matrix:
    """Where a trailer's origin goes in its tractor's frame. It is `factor` times full size."""
    spec, name = build.spec, tractor.start.name
    assert trailer.hitch
    if spec.is_two_wheeler:
        raise SceneError(f'"{name}" is a two-wheeler, and cannot tow a trailer.')
    x, height = fmean(wheel.center[0] for wheel in spec.wheels), trailer.hitch[2]
    if trailer.hitch_kind == "BALL":
        y = max(point[1] for point in spec.hull) + TOW_BAR * factor
    else:
        y = fmean(wheel.center[1] for wheel in spec.wheels if not wheel.steer) - PLATE_LEAD * factor
        is_narrow = _width(spec) < 0.8 * _width(trailer)
        if is_narrow or _rear_height(tractor, build, size, y, depsgraph) > height * (1 + DECK_ROOM):
            raise SceneError(
                f'"{name}" has no room for a fifth wheel over its rear axles. Tow the semi-trailer with a '
                "Semi Truck of its own size."
            )
    return Matrix.Translation(
        (Vector((x, y, height)) - Vector(trailer.hitch)) / size + Vector((0, 0, build.ground))
    )


def _width(spec: VehicleSpec) -> float:
    return float(np.ptp([point[0] for point in (*spec.hull, *(wheel.center for wheel in spec.wheels))]))


def _rear_height(rig: Rig, build: specs.VehicleBuild, size: float, y: float, depsgraph: Depsgraph) -> float:
    """The height, in metres, of the tallest part of a vehicle that lies behind `y`."""
    spec = with_parts(rig, build.spec, size, build.ground, depsgraph)
    return max(
        (point[2] for part in spec.parts or [spec.hull] for point in part if point[1] > y), default=0.0
    )
