"""Notes on how a vehicle looks as it moves: `object.wheelcaster.performance`."""

from typing import Any

import bpy
from bpy.props import FloatProperty, IntProperty


def _multiplier(name: str, what: str) -> Any:
    description = f"Multiplies how far the body {what} on its springs. Its line and its timing stay"
    return FloatProperty(name=name, description=description, default=1, min=0, max=10, soft_max=4)


class PerformanceSettings(bpy.types.PropertyGroup):
    roll: _multiplier("Roll", "leans to the side")
    pitch: _multiplier("Pitch", "dives and squats")
    bounce: _multiplier("Bounce", "rises and sinks")
    life: FloatProperty(
        name="Life",
        description="Adds a driver's small corrections and the road's vibration, while the vehicle moves",
        default=0.5,
        min=0,
        max=1,
        subtype="FACTOR",
    )
    seed: IntProperty(name="Seed", description="Picks other corrections and bumps", min=0, options=set())
