"""How a camera films its rig: `object.wheelcaster.camera`."""

import json
from collections.abc import Callable
from math import pi
from typing import Any

import bpy
from bpy.props import (
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Context, Object

from ..rig.cameras import KINDS
from ..rig.rigs import START_ROLES, find_start
from .fields import number, switch

watchers: list[
    Callable[[Object, bool], None]
] = []  # told of a change of framing, and whether it was on the camera


def _reframed(self: "CameraSettings", _context: Context) -> None:
    for watcher in watchers if self.kind != "NONE" else ():
        watcher(self.id_data, True)


def chase_changed(delivery: Any, _context: Context) -> None:
    for watcher in watchers if delivery.made.chase_camera else ():
        watcher(delivery.made.chase_camera, False)


def camera_switch(name: str, label: str, description: str, default: bool) -> Any:
    """A switch in `delivery`. Turning it on asks the next bake to give the scene that camera."""

    def asked(delivery: Any, context: Context) -> None:
        if getattr(delivery, name) and (scene := context.scene).is_editable:
            wish = [delivery.id_data.name, name, scene.camera and scene.camera.name]
            scene.wheelcaster.asked_camera = json.dumps(wish)

    return switch(label, description, default, update=asked)


def _keyable(name: str, description: str, default: float, **more: Any) -> Any:
    return FloatProperty(name=name, description=description, default=default, update=_reframed, **more)


def _share(name: str, description: str, default: float, low: float = 0) -> Any:
    return _keyable(name, description, default, min=low, max=10, soft_max=1, soft_min=low, subtype="FACTOR")


class CameraSettings(bpy.types.PropertyGroup):
    kind: EnumProperty(
        name="Kind", description="How it moves", items=[("NONE", "None", "", 0), *KINDS], options=set()
    )
    rig: PointerProperty(
        name="Rig",
        description="The start object of the vehicle or character that it films",
        type=Object,
        poll=lambda _self, obj: obj.wheelcaster.role in START_ROLES,
    )
    orbit: _keyable(
        "Orbit",
        "Where it is round the rig: 0 behind, 90° on its left",
        0,
        unit="ROTATION",
        step=100,
        soft_min=-2 * pi,
        soft_max=2 * pi,
    )
    distance: _keyable("Distance", "How far it is from the rig, on the level", 7, min=0, unit="LENGTH")
    height: _keyable("Height", "How high it is above the ground under the rig", 1.5, unit="LENGTH")
    aim: _share("Aim", "How high on the rig it aims, as a share of the rig's height", 0.5)
    lead: _share("Lead Room", "How much of the frame's spare room is left ahead of the rig", 0, -1)
    zoom: _share(
        "Hold Size", "Zoom so that the rig's length is this share of the frame. 0 leaves the lens", 0
    )
    shake: _share("Shake", "How much it shakes. Speed and impacts add to it", 0)
    lag: number(
        "Lag (s)",
        "How late it answers the rig, in seconds of action",
        0,
        (0, 5),
        soft_max=1.5,
        update=_reframed,
    )
    acceleration: number("Acceleration (m/s²)", "The most that a drone has", 6, (0.1, 100), update=_reframed)
    seed: IntProperty(name="Seed", description="Picks another shake", min=0, options=set(), update=_reframed)
    focus: switch("Focus on Rig", "Key the focus distance", False, update=_reframed)
    trails_nose: switch(
        "Trail the Nose", "Swing behind the rig as it turns or looks, as in a game", False, update=_reframed
    )
    wheel: PointerProperty(
        name="Wheel",
        description="The caster that a mount rises and falls with. With none it is on the body",
        type=Object,
        poll=lambda self, obj: obj.wheelcaster.role == "WHEEL" and find_start(obj) == self.rig,
    )

    size: FloatVectorProperty(
        name="Rig Size",
        description="The rig's length and height, in its body's units",
        size=2,
        options={"HIDDEN"},
    )
    keyed: StringProperty(name="Keyed", description="Which keys are ours", options={"HIDDEN"})
    made_from: StringProperty(
        name="Made From", description="A sum of what they came from", options={"HIDDEN"}
    )
    replaced: StringProperty(name="Replaced", description="The scene's camera before it", options={"HIDDEN"})
