"""Hides a car while it is off its lane: one keyed property of the body, which plain drivers pass on."""

import numpy as np
from bpy.types import Object
from numpy.typing import ArrayLike

from ..blender import animation
from . import ownership
from .rest_state import clear_curves
from .rigs import Rig, descendants

HIDDEN = "wheelcaster_hidden"
KIND = "visibility"  # of the drivers' stamps
_DATA_PATH = f'["{HIDDEN}"]'
SWITCHES = ("hide_viewport", "hide_render")


def write(rig: Rig, frames: ArrayLike, hidden: ArrayLike) -> None:
    """Call `clear` first. A part that the user has hidden, or whose visibility is animated, is left alone."""
    if not np.any(hidden):
        return
    rig.body[HIDDEN] = 0.0
    rig.body.update_tag()  # Without this, the drivers would miss the new property and be disabled.
    rig.body.id_properties_ui(HIDDEN).update(description="1 while the car is off its lane, else 0")
    animation.write_changes(rig.body, _DATA_PATH, 0, frames, hidden, held=True)
    parts = [
        part
        for part in descendants(rig.body)
        if not (
            part.library or part.type == "CAMERA" or (part.type == "EMPTY" and part.instance_type == "NONE")
        )
    ]
    for switch in SWITCHES:
        curves = [part.driver_add(switch) for part in parts if _is_free(part, switch)]
        for driver in (curve.driver for curve in curves):
            driver.type, target = "SUM", driver.variables.new().targets[0]
            target.id, target.data_path = rig.body, _DATA_PATH
        ownership.stamp_alike(curves, KIND)


def clear(rig: Rig) -> None:
    """A driver that the user has changed stays, and so does the property that it reads."""
    if HIDDEN not in rig.body:
        return
    is_read = False
    for part in descendants(rig.body):
        for curve in ownership.parts(part, KIND):
            if ownership.changes(curve):
                is_read = True
                continue
            switch, data = curve.data_path, part.animation_data
            ownership.disown(curve)
            data.drivers.remove(curve)
            setattr(part, switch, False)
            if not (data.action or data.drivers or data.nla_tracks):
                part.animation_data_clear()
    action = animation.action_of(rig.body)
    if action and action.users > 1:
        animation.assign(rig.body, action.copy(), animation.slot_of(rig.body))
    clear_curves(rig.body, [_DATA_PATH])
    show_now(rig.body)
    if not is_read:
        del rig.body[HIDDEN]


def is_hidden_at(body: Object, frame: float) -> bool:
    curves = animation.curves(body) if HIDDEN in body else ()
    return any(curve.data_path == _DATA_PATH and curve.evaluate(frame) >= 0.5 for curve in curves)


def show_now(body: Object) -> None:
    """Overrides an earlier bake until the frame changes."""
    if body.get(HIDDEN):
        body[HIDDEN] = 0.0
        body.update_tag()


def _is_free(part: Object, switch: str) -> bool:
    drivers = part.animation_data.drivers if part.animation_data else ()
    curves = (*animation.curves(part), *drivers)
    return not (getattr(part, switch) or any(curve.data_path == switch for curve in curves))
