"""A character's build and gait: `object.wheelcaster.character`."""

from math import inf, radians

import bpy
from bpy.props import IntProperty

from .fields import number


class CharacterSettings(bpy.types.PropertyGroup):
    radius: number("Radius", "Half the width of the body", 0.3, (0.001, inf), unit="LENGTH", soft_max=1)
    height: number("Height", "Height of the body standing", 1.8, (0.002, inf), unit="LENGTH", soft_max=3)
    step_height: number(
        "Step Height", "The highest ledge that it walks up", 0.35, (0, inf), unit="LENGTH", soft_max=1
    )
    slope_limit: number(
        "Slope Limit",
        "The steepest ground that it can stand on",
        radians(45),
        (0, radians(89)),
        subtype="ANGLE",
    )
    jump_speed: number("Jump (m/s)", "Upward speed at the start of a jump", 5, (0, inf), soft_max=15)
    walk_speed: number("Walk (m/s)", "Speed of a live walk", 1.8, (0, inf), soft_max=10)
    run_speed: number("Run (m/s)", "Speed of a live walk while the run key is held", 5, (0, inf), soft_max=20)
    turn_time: number(
        "Turn Time (s)",
        "How long the body takes to turn toward where it is going",
        0.12,
        (0, inf),
        soft_max=1,
    )
    spheres: IntProperty(
        name="Spheres",
        description="Use a stack of this many spheres as the body. Zero uses a true capsule",
        min=0,
        soft_max=8,
        options=set(),
    )
