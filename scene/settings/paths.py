"""How a rig follows its path: `object.wheelcaster.follow`."""

import bpy
from bpy.props import IntProperty, PointerProperty

from .fields import number, switch


class FollowSettings(bpy.types.PropertyGroup):
    slow_for_bends: switch(
        "Slow for Bends", "Brake ahead of bends that the vehicle could not hold at the target speed", True
    )
    cornering: number(
        "Cornering",
        "The share of its grip that the driver dares to use in a bend",
        0.85,
        (0.05, 1),
        subtype="FACTOR",
    )
    arrive: switch(
        "Arrive on Time",
        "Choose the speed so as to reach a point at a frame. The target speed holds from then on",
        False,
    )
    arrive_frame: IntProperty(
        name="Frame", description="The frame at which to reach the point", default=120, options=set()
    )
    arrive_at: number(
        "At",
        "How far along the curve the point lies, from its first point",
        100,
        (0, 100),
        subtype="PERCENTAGE",
    )
    arrive_object: PointerProperty(
        name="Beside",
        description="Take the point of the path that is nearest to this object instead",
        type=bpy.types.Object,
    )
    arrive_laps: IntProperty(
        name="After Laps",
        description="Whole laps of a closed path to go before that",
        min=0,
        max=1000,
        options=set(),
    )
    preview: switch("Preview", "Draw the simulated trajectory while the rig or its path is active", True)
