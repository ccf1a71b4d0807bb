"""What Wheelcaster remembers for the user: takes, and how an object stood before it was baked."""

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)


class Take(bpy.types.PropertyGroup):
    action: PointerProperty(name="Action", description="The keys of this take", type=bpy.types.Action)


class MutedDriver(bpy.types.PropertyGroup):
    data_path: StringProperty(name="Data Path", description="The property that the driver drives")
    index: IntProperty(name="Index", description="The component that the driver drives")


class BoneRecord(bpy.types.PropertyGroup):
    location: FloatVectorProperty(name="Location", description="The bone's location without the bake")
    rotation: FloatVectorProperty(name="Rotation", description="Its rotation, in its own mode", size=4)
    scale: FloatVectorProperty(name="Scale", description="Its scale")


class RestRecord(bpy.types.PropertyGroup):
    held: BoolProperty(
        name="Baked", description="A bake moves the object, so its rest pose is held here", options=set()
    )
    location: FloatVectorProperty(
        name="Rest Location",
        description="Where the object stands without the bake",
        subtype="TRANSLATION",
        options=set(),
    )
    rotation: FloatVectorProperty(
        name="Rest Rotation",
        description="How the object is turned without the bake",
        subtype="QUATERNION",
        size=4,
        default=(1, 0, 0, 0),
        options=set(),
    )
    rotation_mode: StringProperty(name="Rotation Mode", description="The rotation mode from before the bake")
    action: PointerProperty(
        name="Own Action",
        description="The object's own action, which returns when the bake is cleared",
        type=bpy.types.Action,
    )
    slot: StringProperty(name="Own Slot", description="The slot of that action which the object used")
    blend_type: StringProperty(
        name="Own Blending", description="How the action was blended over the NLA, if it did not replace it"
    )
    influence: FloatProperty(name="Own Influence", description="How strongly it was blended")
    bones: CollectionProperty(
        name="Bones", description="An armature's pose without the bake", type=BoneRecord
    )
    muted_drivers: CollectionProperty(
        name="Muted Drivers", description="Drivers that would override the bake", type=MutedDriver
    )
    sight: StringProperty(
        name="Sight", description="Where a baked character's eyes are and look, for cameras"
    )
    record: StringProperty(name="Record", description="What a body's bake was made from, and its warnings")
    line: StringProperty(name="Line", description="What the preview draws of a body's bake")


def register() -> None:
    bpy.types.ID.wheelcaster_stamps = StringProperty(
        name="Wheelcaster Stamps",
        description="What Wheelcaster made here and how it was then, to tell whether you have changed it",
        options={"HIDDEN"},
        override={"LIBRARY_OVERRIDABLE"},
    )


def unregister() -> None:
    del bpy.types.ID.wheelcaster_stamps
