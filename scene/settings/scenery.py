"""What materials and the scene say about scenery: `material.wheelcaster` and `scene.wheelcaster`."""

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from ..blender.time_map import FASTEST, SLOWEST
from .character import VisitorSettings
from .delivery import lamp_choice, loose_switch, wet_switch
from .fields import format_field, number, record, switch
from .overrides import root_pointer


class MaterialSettings(bpy.types.PropertyGroup):
    collide: switch(
        "Collide", "Let wheels, characters and probes touch the faces that have this material", True
    )
    friction: number(
        "Friction",
        "Grip on this material, multiplied by the object's: 1 is dry road, 0.5 grass, 0.1 ice",
        1,
        (0, 10),
        soft_max=2,
    )
    loose: loose_switch()
    wet: wet_switch()
    pavement: switch("Pavement", "Crowds walk on the faces that have it, and Route To prefers them", False)
    lamp: lamp_choice()


class KeptScenery(bpy.types.PropertyGroup):
    object: PointerProperty(type=bpy.types.Object, name="Object", description="An object that was hidden")
    collide: switch("Collide", "It collides while it is hidden", False)


def _keep_time_running(settings: "SceneSettings", _context: bpy.types.Context) -> None:
    if round(settings.time_scale, 7) < SLOWEST:
        settings.time_scale = SLOWEST


class SceneSettings(bpy.types.PropertyGroup):
    exclude_collection: PointerProperty(
        type=bpy.types.Collection,
        name="Leave Out",
        description="Nothing collides with the objects in this collection",
    )
    only_collection: PointerProperty(
        type=bpy.types.Collection,
        name="Only",
        description="Collide with this collection alone, even while it is hidden",
    )
    kept_scenery: CollectionProperty(
        type=KeptScenery,
        name="Kept Scenery",
        description="Hidden objects that collide, or do not, as they did under an earlier Wheelcaster",
    )
    driving_side: EnumProperty(
        name="Drive On",
        description="The side of every road that its traffic keeps to",
        items=[("RIGHT", "Right", "Keep to the right", 0), ("LEFT", "Left", "Keep to the left", 1)],
        options=set(),
    )
    keys_per_frame: IntProperty(
        name="Keys per Frame",
        description="More keys follow sharp bumps between frames, for slow motion and long shutters",
        default=1,
        min=1,
        max=10,
        options=set(),
    )
    time_scale: FloatProperty(
        name="Time Scale",
        description="The seconds of action that one second of the timeline shows. Key it for a speed ramp",
        default=1,
        min=0,  # Blender holds a driver to this limit, and a bake must see one that stops time.
        soft_min=SLOWEST,
        max=FASTEST,
        update=_keep_time_running,
    )
    pre_roll: IntProperty(
        name="Pre-Roll",
        description="Start the rigs this many frames before the shot, so that it opens in mid-motion. Above "
        "0 the bake also runs on past the last frame, for its motion blur",
        min=0,
        soft_max=100,
        max=100_000,
        options=set(),
    )
    auto_bake: record(
        switch("Auto Bake", "Bake in the background after an edit, unless the shot takes too long", True)
    )
    prop_speed: record(
        FloatProperty(
            name="Prop Speed",
            description="The Speed that the rigid-body world had before it followed the Time Scale",
            default=1,
            options={"HIDDEN"},
        )
    )
    asked_camera: record(
        StringProperty(
            name="Asked Camera",
            description="The camera that the next bake gives the scene",
            options={"HIDDEN"},
        )
    )
    bake_record: record(
        StringProperty(
            name="Bake Record", description="The last bake's warnings about the scene", options={"HIDDEN"}
        )
    )
    format_version: format_field()
    visitor: record(
        PointerProperty(name="Visitor", description="The character of Walk From Here", type=VisitorSettings)
    )
    show_scenery: record(
        BoolProperty(
            name="Show Scenery",
            description="Draw the edges of everything that can be collided with",
            options=set(),
        )
    )


CLASSES = (MaterialSettings, VisitorSettings, KeptScenery, SceneSettings)


def register() -> None:
    bpy.types.Material.wheelcaster = root_pointer(MaterialSettings)
    bpy.types.Scene.wheelcaster = root_pointer(SceneSettings)


def unregister() -> None:
    del bpy.types.Scene.wheelcaster
    del bpy.types.Material.wheelcaster
