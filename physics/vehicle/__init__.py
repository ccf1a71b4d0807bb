"""Wheeled vehicles: a rigid body on sprung, cylinder-cast wheels."""

from ..collision.shapes.convex_hull import hull_points
from .base_spec import WheelSpec
from .presets.stock import PRESETS
from .spec import Controls, VehicleSpec
from .vehicle import SimulationError, Vehicle

__all__ = ["PRESETS", "Controls", "SimulationError", "Vehicle", "VehicleSpec", "WheelSpec", "hull_points"]
