"""Keeps a baked rig in its place when the transforms of its start are applied.

Blender makes up for that in each child's own transform, which the baked keys overwrite at the next frame. So
it is moved into the parent inverse. Nothing in the file tells what was applied, so that is remembered here.
"""

import bpy
import numpy as np
from bpy.types import Depsgraph, Object
from mathutils import Euler, Matrix, Quaternion

from ..blender import animation
from ..blender.clock import current_frame
from . import flattened
from .cameras import is_placed_by_keys
from .rigs import START_ROLES, own_rotation

MANY = 200  # updates; after a change of frame with more, objects are remembered only once they are selected

_frames: dict[int, Matrix] = {}  # by `session_uid`: what took each child of a start to the world
_current: set[int] = set()  # the objects that have been remembered since such a change of frame


def remember_all() -> None:
    flattened.forget()
    _frames.clear()
    _remember(list(bpy.data.objects))


def after_undo() -> None:
    flattened.take_back_again(list(bpy.data.objects))
    remember_all()


def remember_moved(depsgraph: Depsgraph) -> None:
    """For a change of frame, which takes in a script's edits with no other update."""
    if bpy.context.screen and bpy.context.screen.is_animation_playing:
        return
    if len(depsgraph.updates) > MANY:
        _current.clear()
        _remember_selected(depsgraph)
    else:
        _remember(_updated(depsgraph))


def keep_in_place(depsgraph: Depsgraph) -> None:
    updated = _updated(depsgraph)
    if restored := flattened.take_back(updated):  # Their world matrices hold again after the next update.
        updated = [obj for obj in updated if obj not in restored]
        _current.update(obj.session_uid for obj in restored)
    for obj in filter(_hangs_from_start, updated):
        before, now = _frames.get(obj.session_uid), _frame(obj)
        if before and is_placed_by_keys(obj) and _was_applied(obj, before, now, depsgraph):
            obj.matrix_parent_inverse = obj.matrix_parent_inverse @ before
            obj.matrix_basis = before.inverted_safe() @ obj.matrix_basis
    _remember(updated)
    _remember_selected(depsgraph)


def _remember(objects: list[Object]) -> None:
    flattened.remember(objects)
    _frames.update({obj.session_uid: _frame(obj) for obj in objects if _hangs_from_start(obj)})
    _current.update(obj.session_uid for obj in objects)


def _remember_selected(depsgraph: Depsgraph) -> None:
    """Apply changes only what is selected and its children, and selecting comes with an update of its own."""
    selected = [obj for obj in depsgraph.view_layer.objects.selected if obj.session_uid not in _current]
    if starts := {obj for obj in selected if obj.wheelcaster.role in START_ROLES}:
        selected += (obj for obj in bpy.data.objects if obj.parent in starts)
    _remember(selected)


def _updated(depsgraph: Depsgraph) -> list[Object]:
    blocks = (update.id.original for update in depsgraph.updates)
    return [obj for obj in blocks if isinstance(obj, Object)]


def _hangs_from_start(obj: Object) -> bool:
    return obj.parent is not None and obj.parent.wheelcaster.role in ("VEHICLE", "CHARACTER")


def _frame(obj: Object) -> Matrix:
    return obj.parent.matrix_world @ obj.matrix_parent_inverse


def _was_applied(obj: Object, before: Matrix, now: Matrix, depsgraph: Depsgraph) -> bool:
    """The object's own transform is then its place in the world. Clearing the start's leaves it as keyed."""
    if not _is_near(now, Matrix()) or _is_near(before, now):
        return False
    curves = [
        *animation.curves(obj),
        *(curve for strip in animation.strips_of(obj) for curve in animation.all_curves(strip.action)),
    ]
    frame = current_frame(depsgraph.scene)
    keyed = {(curve.data_path, curve.array_index): curve.evaluate(frame) for curve in reversed(curves)}
    place, quaternion, angles = (
        [keyed.get((path, index), 0.0) for index in range(size)]
        for path, size in (("location", 3), ("rotation_quaternion", 4), ("rotation_euler", 3))
    )
    turn = Quaternion(quaternion).normalized() if any(quaternion) else Euler(angles).to_quaternion()
    as_keyed = Matrix.LocRotScale(place, turn, obj.scale)
    shown = before @ Matrix.LocRotScale(place, turn, np.divide(obj.scale, before.to_scale()))
    own = Matrix.LocRotScale(obj.location, own_rotation(obj), obj.scale)
    if _is_near(shown, as_keyed):  # Only a scale was applied, while the object stood on its start.
        return _is_near(before.to_3x3() @ Matrix.Diagonal(obj.scale).inverted_safe(), Matrix().to_3x3())
    return bool(_gap(own, shown) < _gap(own, as_keyed)) and not _is_near(own, Matrix())


def _gap(a: Matrix, b: Matrix) -> float:
    return float(np.abs(np.subtract(a, b)).max())


def _is_near(a: Matrix, b: Matrix) -> bool:
    return _gap(a, b) < 1e-3
