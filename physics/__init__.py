"""Queries, vehicles and characters, in metres and float64. Nothing here imports `bpy`."""

from .character import Character, CharacterControls, CharacterSpec, Ground
from .collision import (
    Box,
    Capsule,
    Collider,
    Cylinder,
    CylinderCaster,
    Hit,
    Hits,
    Sphere,
    TriangleMesh,
    World,
)
from .dynamics.impact import Impact
from .navigation import WalkMap
from .simulation import Simulation
from .snapshot import Stateful
from .vehicle import PRESETS, Controls, SimulationError, Vehicle, VehicleSpec, WheelSpec

__all__ = [
    "PRESETS",
    "Box",
    "Capsule",
    "Character",
    "CharacterControls",
    "CharacterSpec",
    "Collider",
    "Controls",
    "Cylinder",
    "CylinderCaster",
    "Ground",
    "Hit",
    "Hits",
    "Impact",
    "Simulation",
    "SimulationError",
    "Sphere",
    "Stateful",
    "TriangleMesh",
    "Vehicle",
    "VehicleSpec",
    "WalkMap",
    "WheelSpec",
    "World",
]
