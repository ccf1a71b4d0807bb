"""The extras of a bake: `object.wheelcaster.delivery`."""

from typing import Any

import bpy
from bpy.props import EnumProperty, PointerProperty, StringProperty

from .cameras import camera_switch, chase_changed
from .fields import number, record, switch

LAMP_ITEMS = [
    ("HEAD", "Head Lamp", "It is lit while Headlights is on", 2),
    ("BRAKE", "Brake Lamp", "It is bright while braking, and dim while Headlights is on", 3),
    ("REVERSE", "Reverse Lamp", "It is lit in reverse gear", 4),
    ("INDICATOR", "Indicator", "It flashes for a turn to the side that it is on", 5),
]


def _made(name: str) -> Any:
    return PointerProperty(
        name=name, description="The object that a bake made for this", type=bpy.types.Object
    )


def loose_switch() -> Any:
    return switch("Loose", "Tyres raise dust from this ground, if their vehicle has Smoke on", False)


def wet_switch() -> Any:
    return switch(
        "Wet", "Tyres throw spray and leave tracks on this ground, in place of smoke and black marks", False
    )


def lamp_choice() -> Any:
    return EnumProperty(
        name="Lamp",
        description="What this lights up as, on a vehicle",
        items=[
            ("AUTO", "Auto", "Tell by name, colour and place", 0),
            ("NONE", "No Lamp", "It never lights up", 1),
            *LAMP_ITEMS,
        ],
        options=set(),
    )


class MadeExtras(bpy.types.PropertyGroup):
    eye_camera: _made("Eye Camera")
    chase_camera: _made("Chase Camera")
    onboard_camera: _made("On-Board Camera")
    skid_marks: _made("Skid Marks")
    lights: _made("Lamps")
    beams: _made("Beams")
    smoke: _made("Smoke")
    tyre_squash: _made("Tyre Contacts")
    swept_path: _made("Swept Path")
    collider: _made("Rigid-Body Collider")


class DeliverySettings(bpy.types.PropertyGroup):
    eye_camera: camera_switch(
        "eye_camera",
        "Eye Camera",
        "Bake a camera that sees what the character does, gliding over stairs",
        True,
    )
    chase_camera: camera_switch(
        "chase_camera", "Chase Camera", "Bake a camera that follows behind and keeps clear of scenery", False
    )
    chase_distance: record(
        number(
            "Distance",
            "How far behind the chase camera stays, in lengths of the rig",
            1.6,
            (0.1, 100),
            soft_max=5,
            update=chase_changed,
        )
    )
    chase_height: record(
        number(
            "Height",
            "How high the chase camera flies, in heights of the rig",
            1.7,
            (0, 100),
            soft_max=5,
            update=chase_changed,
        )
    )
    onboard_camera: camera_switch(
        "onboard_camera", "On-Board Camera", "Mount a camera on the body. Move it wherever you like", False
    )
    skid_marks: switch(
        "Skid Marks",
        "Bake a mesh of tyre marks that appear as the tyres slide, or roll over Wet ground",
        False,
    )
    smoke: switch(
        "Smoke", "Bake smoke from sliding tyres, dust from Loose ground and spray from Wet ground", False
    )
    tyre_squash: switch("Tyre Squash", "Flatten each tyre on the road, and bulge it with its load", False)
    rim_size: number(
        "Rim Size",
        "The radius within which a wheel keeps its shape, as a share of the tyre's. 0 measures the model",
        0,
        (0, 0.95),
        subtype="FACTOR",
    )
    channels: switch(
        "Channels",
        "Key speed, pedals, revs, slip, load and more as custom properties, for lamps and drivers to read",
        False,
    )
    lights: switch("Lights", "Let the channels light the brake, reverse, indicator and head lamps", True)
    beams: switch("Beams", "Put spot lights in the head lamps, which shine while Headlights is on", False)
    beam_strength: number("Beam Strength", "Multiplies the power of the beams", 1, (0, 1000), soft_max=10)
    collider: switch(
        "Rigid-Body Collider",
        "Put the body in Blender's rigid-body world, so that it knocks props over",
        False,
    )
    clearances: switch(
        "Clearances",
        "Measure the room round the rig in each bake, and warn of what is within its margins",
        False,
    )
    swept_path: switch(
        "Swept Path",
        "Bake lines on the ground round all that the body and the tyres pass over, and measure clearances",
        False,
    )
    margin: number(
        "Margin (m)", "The least room that the rig should have beside it and overhead", 0.15, (0, 5)
    )
    ground_margin: number("Ground (m)", "The least room that the body should have under it", 0.05, (0, 5))

    measured: record(
        StringProperty(
            name="Measured",
            description="The least clearances, when they were last measured",
            options={"HIDDEN"},
        )
    )
    made: record(
        PointerProperty(name="Made", description="The objects that bakes have made", type=MadeExtras)
    )
    fingerprint: record(
        StringProperty(
            name="Fingerprint",
            description="On an extra of format 1: its settings when it was made. Only the migration reads it",
            options={"HIDDEN"},
        )
    )

    @property
    def has_channels(self) -> bool:
        """Beams read a channel, and so bring them all."""
        return bool(self.channels or self.beams)
