"""The extras of a bake: `object.wheelcaster.delivery`."""

from typing import Any

import bpy
from bpy.props import PointerProperty, StringProperty

from .fields import number, switch


def _made(name: str) -> Any:
    return PointerProperty(
        name=name, description="The object that a bake made for this", type=bpy.types.Object
    )


class MadeExtras(bpy.types.PropertyGroup):
    eye_camera: _made("Eye Camera")
    chase_camera: _made("Chase Camera")
    onboard_camera: _made("On-Board Camera")
    skid_marks: _made("Skid Marks")
    collider: _made("Rigid-Body Collider")


class DeliverySettings(bpy.types.PropertyGroup):
    eye_camera: switch(
        "Eye Camera", "Bake a camera that sees what the character does, gliding over stairs", True
    )
    chase_camera: switch(
        "Chase Camera", "Bake a camera that follows behind and keeps clear of scenery", False
    )
    chase_distance: number(
        "Distance",
        "How far behind the chase camera stays, in lengths of the rig",
        1.6,
        (0.1, 100),
        soft_max=5,
    )
    chase_height: number(
        "Height", "How high the chase camera flies, in heights of the rig", 1.7, (0, 100), soft_max=5
    )
    onboard_camera: switch("On-Board Camera", "Mount a camera on the body. Move it wherever you like", False)
    skid_marks: switch("Skid Marks", "Bake a mesh of tyre marks that appear as the tyres slide", False)
    channels: switch(
        "Custom Properties",
        "Key speed, revs and gear on the body, and slip and load on each wheel, for drivers to read",
        False,
    )
    collider: switch(
        "Rigid-Body Collider",
        "Put the body in Blender's rigid-body world, so that it knocks props over",
        False,
    )

    made: PointerProperty(name="Made", description="The objects that bakes have made", type=MadeExtras)
    fingerprint: StringProperty(
        name="Fingerprint",
        description="On an object that a bake made: its settings then, to tell whether you have changed it",
        options={"HIDDEN"},
    )
