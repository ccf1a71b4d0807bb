"""How a rig follows its path: `object.wheelcaster.follow`."""

from math import tau
from typing import Any

import bpy
from bpy.props import BoolProperty, CollectionProperty, EnumProperty, IntProperty, PointerProperty
from bpy.types import Context

from .fields import control, number, record, switch


def _cue_chosen(mark: Any, _context: Context) -> None:
    """A frame of the shot means nothing as a delay, nor a delay as a frame, so neither carries over."""
    if mark.is_relative != bool(mark.relative_to):
        mark.use_frame = mark.is_relative = bool(mark.relative_to)
        mark.frame = 0


class MarkSettings(bpy.types.PropertyGroup):
    object: PointerProperty(
        name="Object",
        description="The mark is where the path, after the mark before, passes nearest to this object",
        type=bpy.types.Object,
    )
    use_frame: switch("Use Frame", "Reach the mark at a set frame", False)
    frame: IntProperty(
        name="Frame", description="The frame at which to reach the mark", default=120, options=set()
    )
    is_relative: BoolProperty(
        name="Is Relative", description="Whether Frame is a delay after another mark", options={"HIDDEN"}
    )
    relative_to: PointerProperty(
        name="Relative To",
        description="A mark of another rig. Frame then counts from when that rig gets there",
        type=bpy.types.Object,
        update=_cue_chosen,
    )
    use_speed: switch("Use Speed", "Pass the mark at a set speed", False)
    speed: number(
        "Speed (m/s)",
        "The speed at the mark, whichever way the rig faces",
        10,
        (-1000, 1000),
        soft_min=0,
        soft_max=80,
    )
    hold: IntProperty(
        name="Hold", description="Stop at the mark, and wait this many frames", min=0, options=set()
    )
    reverse: switch("Reverse", "Stop at the mark, and go on backward if it came forward, or forward", False)
    drift: number(
        "Drift",
        "The angle from the way of travel to the nose, above 0 to the left. It is eased from mark to mark",
        0,
        (-4 * tau, 4 * tau),
        soft_min=-tau / 2,
        soft_max=tau / 2,
        step=100,
        subtype="ANGLE",
    )
    offset: number(
        "Offset (m)",
        "How far left of the path it passes, eased from mark to mark. Dragging the mark sideways sets it",
        0,
        (-100, 100),
        soft_min=-5,
        soft_max=5,
    )
    land: switch("Land", "Take the jump before this mark at the speed that lands on it", False)
    kick: number(
        "Kick (m/s)",
        "Throw the vehicle up at this speed from under its left side, or below 0 its right, and release it",
        0,
        (-50, 50),
        soft_min=-15,
        soft_max=15,
    )
    jump: switch("Jump", "Jump from this mark onto the next one, at up to the speed of Run", False)
    look_at: PointerProperty(
        name="Look At", description="What a character looks at from this mark", type=bpy.types.Object
    )


def _target_chosen(follow: Any, _context: Context) -> None:
    """Only a guided vehicle can be where its target is on every frame."""
    if follow.target and follow.id_data.wheelcaster.role == "VEHICLE":
        follow.guided = True


class FollowSettings(bpy.types.PropertyGroup):
    target: PointerProperty(
        name="Target",
        description="An animated object to follow in place of a path. The rig goes where that goes, and when",
        type=bpy.types.Object,
        update=_target_chosen,
    )
    use_heading: switch(
        "Use Heading", "Point the vehicle along its target's -Y, which can make it drift", False
    )
    smoothing: number(
        "Smoothing (m)",
        "How far the rig may leave a curve or target that ripples or is too tight, to steer smoothly",
        0.1,
        (0, 100),
        soft_max=2,
    )
    guided: control(
        BoolProperty(
            name="Guided", description="Hold the vehicle exactly to its path and marks. Off, it is driven"
        )
    )
    release_on_hit: switch(
        "Release on Hit", "Stage a crash: become driven at the moment of hitting a vehicle or a wall", False
    )
    after_hit: EnumProperty(
        name="After Hit",
        description="What the driver does once released, or after a hard hit while driven",
        items=[
            ("BRAKE", "Brake", "Let go of the path, and brake to a stop", 0),
            ("COAST", "Coast", "Let go of the path and the pedals", 1),
            ("CARRY_ON", "Carry On", "Drive back to the path, and go on", 2),
        ],
        options=set(),
    )
    anchor: EnumProperty(
        name="Anchor",
        description="The point of the vehicle that follows the path and meets the marks",
        items=[
            ("FRONT_AXLE", "Front Axle", "The tail cuts inside bends", 0),
            ("REAR_AXLE", "Rear Axle", "The nose swings wide in bends. This suits reversing and parking", 1),
            ("NOSE", "Nose", "The front of the body, for stopping at a line", 2),
            (
                "EXACT_REAR_AXLE",
                "Rear Axle, Exact",
                "Take the curve from its first point, just as it is, for the tight manoeuvres of Route To",
                3,
            ),
        ],
        options=set(),
    )
    marks: control(
        CollectionProperty(
            name="Marks",
            description="What to do at places on the path, in order of travel",
            type=MarkSettings,
        )
    )
    mark_index: record(
        IntProperty(name="Mark", description="The mark that is being edited", min=0, options=set())
    )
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
    preview: record(
        switch("Preview", "Draw the simulated trajectory while the rig or its path is active", True)
    )
