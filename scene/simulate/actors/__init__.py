"""A rig while it is simulated: its physics, fed by its controls."""

from .actor import Actor
from .character import CharacterActor
from .vehicle import VehicleActor, hitch_all

__all__ = ["Actor", "CharacterActor", "VehicleActor", "hitch_all"]
