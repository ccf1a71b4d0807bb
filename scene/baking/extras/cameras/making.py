"""Makes cameras, among them the eye, chase and on-board cameras that a rig's switches ask for."""

from collections.abc import Mapping
from math import radians
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene

from ....rig import specs
from ....rig.cameras import SWITCHED, set_up
from ....rig.rigs import Rig
from ..objects import new_object
from ..shot import Shot
from .aiming import facing
from .eyes import EYE_CLIP
from .framing import CLEARANCE

FAR_CLIP = 2000.0  # m


def new_camera(
    scene: Scene, rig: Rig, label: str, lens: float, height: float, values: Mapping[str, Any]
) -> Object:
    """`height` is the rig's in metres, and `values` are the camera's settings."""
    kind, unit = values["kind"], scene.unit_settings.scale_length
    is_clamped = kind == "MOUNT" or (kind == "DRIVER" and rig.is_vehicle)
    near = (0.02 if is_clamped else CLEARANCE / 2) * height
    if kind == "DRIVER" and not rig.is_vehicle:
        near = EYE_CLIP * specs.read_character(scene, rig).radius
    data = bpy.data.cameras.new(label)
    data.lens, data.clip_start, data.clip_end = lens, near / unit, FAR_CLIP / unit
    data.display_size = height / (unit if kind == "ROADSIDE" else specs.metres_per_unit(scene, rig)) / 4
    camera = new_object(rig, label, data, rig.body if is_clamped else rig.start)
    if kind == "ROADSIDE":
        camera.parent = None
    set_up(camera, rig.start, values)
    return camera


def make_eye(shot: Shot) -> Object:
    return _switched(shot, "eye_camera", "Eye Camera", 24)


def make_chase(shot: Shot) -> Object:
    return _switched(shot, "chase_camera", "Chase Camera", 30)


def make_onboard(shot: Shot) -> Object:
    """Just above the front of the roof, looking over the bonnet."""
    camera, outline = _switched(shot, "onboard_camera", "On-Board Camera", 20), shot.outline()
    height = outline[:, 2].max()
    roof_front = outline[outline[:, 2] > 0.85 * height, 1].min()
    camera.location = shot.in_body(np.array((0, roof_front, 1.06 * height)))
    camera.rotation_euler = facing(0, radians(-8))
    return camera


def _switched(shot: Shot, switch: str, label: str, lens: float) -> Object:
    height, unit = float(shot.outline()[:, 2].max()), shot.actor.unit
    arm = {"distance": 5 * height / unit, "height": 1.7 * height / unit}  # for a copy of it
    return new_camera(shot.scene, shot.rig, label, lens, height, arm | SWITCHED[switch])
