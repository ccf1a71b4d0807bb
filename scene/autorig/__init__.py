"""Turns a model of a vehicle, as it comes, into a rig, and back."""

from .build.wheel_tags import mark_wheels
from .orphans import find_rig
from .removal import remove_rig
from .vehicle import Rigged, life_share, make_life_size, rig_vehicle

__all__ = [
    "Rigged",
    "find_rig",
    "life_share",
    "make_life_size",
    "mark_wheels",
    "remove_rig",
    "rig_vehicle",
]
