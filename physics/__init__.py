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
from .path import Follower, Line, Mark, MarkError
from .simulation import Simulation
from .snapshot import Stateful
from .traffic import (
    BusStop,
    Car,
    Driver,
    Gauge,
    LaneError,
    Lanes,
    Model,
    Network,
    Road,
    RoadError,
    SignalCycle,
    StopLine,
    Traffic,
)
from .vehicle import PRESETS, Controls, SimulationError, Vehicle, VehicleSpec, WheelSpec

__all__ = [
    "PRESETS",
    "Box",
    "BusStop",
    "Capsule",
    "Car",
    "Character",
    "CharacterControls",
    "CharacterSpec",
    "Collider",
    "Controls",
    "Cylinder",
    "CylinderCaster",
    "Driver",
    "Follower",
    "Gauge",
    "Ground",
    "Hit",
    "Hits",
    "Impact",
    "LaneError",
    "Lanes",
    "Line",
    "Mark",
    "MarkError",
    "Model",
    "Network",
    "Road",
    "RoadError",
    "SignalCycle",
    "Simulation",
    "SimulationError",
    "Sphere",
    "Stateful",
    "StopLine",
    "Traffic",
    "TriangleMesh",
    "Vehicle",
    "VehicleSpec",
    "WalkMap",
    "WheelSpec",
    "World",
]
