"""Wheeled vehicles: a rigid body on sprung, cylinder-cast wheels."""

from .hull import hull_points
from .presets import PRESETS
from .spec import Controls, VehicleSpec, WheelSpec

__all__ = ["PRESETS", "Controls", "VehicleSpec", "WheelSpec", "hull_points"]
