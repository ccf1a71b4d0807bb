"""Blender data to physics and back. Only the names exported here are public."""

from .api.directing import add_lane, add_mark, add_path
from .api.rigs import add_character, add_traffic, add_vehicle, place, rig_character, rig_vehicle, spec_of
from .errors import SceneError
from .notes import Kind, Note
from .scenery import HitSource, hit_source, world_from_scene

__all__ = [
    "HitSource",
    "Kind",
    "Note",
    "SceneError",
    "add_character",
    "add_lane",
    "add_mark",
    "add_path",
    "add_traffic",
    "add_vehicle",
    "hit_source",
    "place",
    "rig_character",
    "rig_vehicle",
    "spec_of",
    "world_from_scene",
]
