"""Hides a car while it is off its lane: one keyed property of the body, which plain drivers pass on."""

from collections.abc import Iterator, Sequence

import numpy as np
from bpy.types import FCurve, Object
from numpy.typing import ArrayLike

from ..blender import animation
from .rest_state import clear_curves
from .rigs import Rig, descendants

HIDDEN = "wheelcaster_hidden"
_DATA_PATH = f'["{HIDDEN}"]'
_SWITCHES = ("hide_viewport", "hide_render")


def write(rig: Rig, frames: ArrayLike, hidden: ArrayLike) -> None:
    """Call `clear` first. A part that the user has hidden, or whose visibility is animated, is left alone."""
    if not np.any(hidden):
        return
    rig.body[HIDDEN] = 0.0
    rig.body.update_tag()  # Without this, the drivers would miss the new property and be disabled.
    rig.body.id_properties_ui(HIDDEN).update(description="1 while the car is off its lane, else 0")
    animation.write_changes(rig.body, _DATA_PATH, 0, frames, hidden, held=True)
    for part in descendants(rig.body):
        if part.type == "CAMERA" or (part.type == "EMPTY" and part.instance_type == "NONE"):
            continue
        animated = {curve.data_path for curve in (*animation.curves(part), *_drivers(part))}
        for switch in _SWITCHES:
            if not (getattr(part, switch) or switch in animated or part.library):
                driver = part.driver_add(switch).driver
                driver.type, target = "SUM", driver.variables.new().targets[0]
                target.id, target.data_path = rig.body, _DATA_PATH


def clear(rig: Rig) -> None:
    if HIDDEN not in rig.body:
        return
    for part in descendants(rig.body):
        for curve in list(_ours(part)):
            switch = curve.data_path
            part.animation_data.drivers.remove(curve)
            setattr(part, switch, False)
            data = part.animation_data
            if not (data.action or data.drivers or data.nla_tracks):
                part.animation_data_clear()
    action = animation.action_of(rig.body)
    if action and action.users > 1:
        animation.assign(rig.body, action.copy(), animation.slot_of(rig.body))
    clear_curves(rig.body, [_DATA_PATH])
    del rig.body[HIDDEN]


def is_hidden_at(body: Object, frame: float) -> bool:
    curves = animation.curves(body) if HIDDEN in body else ()
    return any(curve.data_path == _DATA_PATH and curve.evaluate(frame) >= 0.5 for curve in curves)


def show_now(body: Object) -> None:
    """Overrides an earlier bake until the frame changes."""
    if body.get(HIDDEN):
        body[HIDDEN] = 0.0
        body.update_tag()


def _drivers(obj: Object) -> Sequence[FCurve]:
    return obj.animation_data.drivers if obj.animation_data else ()


def _ours(obj: Object) -> Iterator[FCurve]:
    for curve in _drivers(obj):
        reads = (variable.targets[0].data_path for variable in curve.driver.variables)
        if curve.data_path in _SWITCHES and list(reads) == [_DATA_PATH]:
            yield curve
