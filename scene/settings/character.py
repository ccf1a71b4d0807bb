"""A character's build and gait: `object.wheelcaster.character`."""

from math import radians

import bpy
from bpy.props import FloatProperty, IntProperty


class CharacterSettings(bpy.types.PropertyGroup):
    radius: FloatProperty(
        name="Radius",
        description="Half the width of the body",
        unit="LENGTH",
        default=0.3,
        min=0.001,
        soft_min=0.1,
        soft_max=1.0,
        options=set(),
    )
    height: FloatProperty(
        name="Height",
        description="Height of the body when it stands",
        unit="LENGTH",
        default=1.8,
        min=0.002,
        soft_min=0.5,
        soft_max=3.0,
        options=set(),
    )
    step_height: FloatProperty(
        name="Step Height",
        description="The highest ledge that it walks up without a jump",
        unit="LENGTH",
        default=0.35,
        min=0.0,
        soft_max=1.0,
        options=set(),
    )
    slope_limit: FloatProperty(
        name="Slope Limit",
        description="The steepest ground that it can stand on",
        subtype="ANGLE",
        default=radians(45),
        min=0.0,
        max=radians(89),
        options=set(),
    )
    jump_speed: FloatProperty(
        name="Jump (m/s)",
        description="Upward speed at the start of a jump",
        default=5.0,
        min=0.0,
        soft_max=15.0,
        options=set(),
    )
    walk_speed: FloatProperty(
        name="Walk (m/s)",
        description="Speed of a live walk",
        default=1.8,
        min=0.0,
        soft_max=10.0,
        options=set(),
    )
    run_speed: FloatProperty(
        name="Run (m/s)",
        description="Speed of a live walk while the run key is held",
        default=5.0,
        min=0.0,
        soft_max=20.0,
        options=set(),
    )
    turn_time: FloatProperty(
        name="Turn Time (s)",
        description="How long the body takes to turn most of the way toward where it is going",
        default=0.12,
        min=0.0,
        soft_max=1.0,
        options=set(),
    )
    spheres: IntProperty(
        name="Spheres",
        description="Use a stack of this many spheres as the body. Zero uses a true capsule",
        default=0,
        min=0,
        soft_max=8,
        max=64,
        options=set(),
    )
