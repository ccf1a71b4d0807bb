"""Blender data to physics and back. Only the names exported here are public."""

from .api.cameras import add_camera, cut_here, update_cameras
from .api.crowds import add_crossing, add_crowd, add_door
from .api.directing import add_lane, add_mark, add_path, follow, route_to
from .api.fit import add_from_data_sheet, clearances, export_plan
from .api.results import BakeImpact, BakeResult, bake, clear_bake, export_rig, is_stale
from .api.rigs import (
    add_character,
    add_traffic,
    add_vehicle,
    place,
    rig_character,
    rig_vehicle,
    seat_figure,
    spec_of,
)
from .api.streets import add_bus_stop, add_signals, make_roads, park_cars
from .baking.extras.fit.clearances import Clearance, Clearances
from .errors import SceneError
from .notes import Kind, Note
from .scenery import HitSource, hit_source, world_from_scene

__all__ = [
    "BakeImpact",
    "BakeResult",
    "Clearance",
    "Clearances",
    "HitSource",
    "Kind",
    "Note",
    "SceneError",
    "add_bus_stop",
    "add_camera",
    "add_character",
    "add_crossing",
    "add_crowd",
    "add_door",
    "add_from_data_sheet",
    "add_lane",
    "add_mark",
    "add_path",
    "add_signals",
    "add_traffic",
    "add_vehicle",
    "bake",
    "clear_bake",
    "clearances",
    "cut_here",
    "export_plan",
    "export_rig",
    "follow",
    "hit_source",
    "is_stale",
    "make_roads",
    "park_cars",
    "place",
    "rig_character",
    "rig_vehicle",
    "route_to",
    "seat_figure",
    "spec_of",
    "update_cameras",
    "world_from_scene",
]
