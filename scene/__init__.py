"""Blender data to physics and back. Only the names exported here are public."""

from .errors import SceneError
from .scenery import HitSource, hit_source, world_from_scene

__all__ = ["HitSource", "SceneError", "hit_source", "world_from_scene"]
