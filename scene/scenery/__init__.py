"""Turns whatever a scene shows into colliders."""

from .reading import Scenery, world_from_scene
from .sources import HitSource, hit_source

__all__ = ["HitSource", "Scenery", "hit_source", "world_from_scene"]
