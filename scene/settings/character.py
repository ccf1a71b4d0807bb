"""A character's build and its figure's clips: `object.wheelcaster.character` and `.clips`."""

from math import inf, radians
from typing import Any

import bpy
from bpy.props import IntProperty, PointerProperty, StringProperty

from ...physics.character.spec import MAX_AIR_JUMPS
from ...physics.character.tolerances import MAX_SPEED, MAX_SPHERES
from ...physics.gait.anatomy import PICKS
from ..rig.assemble import resize_stand_in
from ..rig.clip_sources import lender_of
from .fields import number, record, switch


class CharacterSettings(bpy.types.PropertyGroup):
    radius: number("Radius", "Half the width of the body", 0.3, (0.001, inf), unit="LENGTH", soft_max=1)
    height: number(
        "Height",
        "Height of the body standing",
        1.8,
        (0.002, inf),
        unit="LENGTH",
        soft_max=3,
        update=lambda self, _context: resize_stand_in(self.id_data),
    )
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
    jump_speed: number("Jump (m/s)", "Upward speed at the start of a jump", 5, (0, MAX_SPEED), soft_max=15)
    acceleration: number(
        "Acceleration (m/s²)", "How fast it gains and loses speed. 0 is at once", 0, (0, inf), soft_max=100
    )
    air_control: number(
        "Air Control", "The share of its acceleration that it has in the air", 1, (0, 1), subtype="FACTOR"
    )
    air_jumps: IntProperty(
        name="Air Jumps",
        description="How often it can jump again before it lands",
        min=0,
        max=MAX_AIR_JUMPS,
        options=set(),
    )
    coyote_time: number(
        "Coyote Time (s)", "How long it can still jump after running off an edge", 0, (0, 10), soft_max=0.3
    )
    use_max_drop: switch("Limit Drop", "Stop at a ledge that is deeper than Largest Drop", False)
    max_drop: number(
        "Largest Drop", "The deepest ledge that it walks off", 1, (0, inf), unit="LENGTH", soft_max=10
    )
    route_jumps: switch("Route With Jumps", "Let Route To jump, at up to the speed of Run", False)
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
        max=MAX_SPHERES,
        soft_max=8,
        options=set(),
    )
    slow_on_stairs: switch(
        "Slow on Stairs", "Take stairs at a person's pace, on a path and in a live walk", False
    )
    walkthrough: switch(
        "Walkthrough",
        "On a path, move the eye camera as an operator would: look ahead, and ease through corners and stops",
        True,
    )
    map_distance: number(
        "Map Within (m)",
        "Map Reach goes no further than this, and Route To looks for a way at least so far. 0 sets no limit",
        0,
        (0, inf),
        soft_max=200,
    )


def _as_for_any(name: str) -> Any:
    return CharacterSettings.__annotations__[name]


class VisitorSettings(bpy.types.PropertyGroup):
    """The character that Walk From Here makes. Its lengths are in metres, whatever the scene's unit is."""

    height: number("Height (m)", "Height of the body standing", 1.8, (0.02, 1000), soft_max=3)
    radius: number("Radius (m)", "Half the width of the body", 0.3, (0.01, 500), soft_max=1)
    step_height: number("Step Height (m)", "The highest ledge that it walks up", 0.35, (0, 1000), soft_max=1)
    slope_limit: _as_for_any("slope_limit")
    walk_speed: _as_for_any("walk_speed")
    run_speed: _as_for_any("run_speed")


def _clip(name: str, description: str) -> Any:
    def remember_source(clips: bpy.types.PropertyGroup, _context: bpy.types.Context) -> None:
        if action := getattr(clips, name.lower()):
            setattr(clips, f"{name.lower()}_source", lender_of(action, clips.id_data))

    return PointerProperty(name=name, description=description, type=bpy.types.Action, update=remember_source)


def _source(name: str) -> Any:
    description = f"The other armature that the {name} was made for. It is kept here even if you delete it"
    return record(
        PointerProperty(name=f"{name.title()} Source", description=description, type=bpy.types.Object)
    )


class ClipSettings(bpy.types.PropertyGroup):
    idle: _clip("Idle", "The action that plays while it stands")
    walk: _clip("Walk", "A walk cycle, in place or with root motion. It may be that of another humanoid")
    run: _clip("Run", "A run cycle, which takes over from the walk at speed")
    jump: _clip("Jump", "The action that plays in the air")
    crouch: _clip("Crouch", "A crouched walk, or a crouched pose. Without one, it bends its knees")
    idle_source: _source("idle")
    walk_source: _source("walk")
    run_source: _source("run")
    jump_source: _source("jump")
    crouch_source: _source("crouch")
    built_in: switch(
        "Built-in Gaits", "Give a humanoid our own idle, walk and run where it has no clip", False
    )
    plant_feet: switch("Plant Feet", "Bend the legs so that the feet stand still on the real ground", True)


ClipSettings.__annotations__.update(
    {
        pick: StringProperty(
            name=pick.replace("_", " ").title(),
            description=f"The bone of the {pick.replace('_', ' ')}. If this is empty, it is looked for",
        )
        for pick in PICKS
    }
)
