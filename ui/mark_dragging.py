"""Makes a mark's offset follow its empty when that is dragged sideways."""

import bpy
from bpy.app import handlers
from bpy.types import Object
from mathutils import Matrix

from ..physics import vectors
from ..scene.blender.background import Listener
from ..scene.paths.owners import mark_number
from ..scene.rig import ownership
from ..scene.rig.directing import directed_rig
from .overlay.trajectory import preview

SNAP = 0.001  # m; a smaller offset is none, as after a drag that was cancelled


def _pending_matrix(obj: Object) -> Matrix:
    return (
        obj.parent.matrix_world @ obj.matrix_parent_inverse @ obj.matrix_basis
        if obj.parent
        else obj.matrix_basis
    )


def _is_moved(obj: Object) -> bool:
    """Before an update, an object that the user has moved has its new location and still its old matrix."""
    is_free = not (obj.constraints or obj.animation_data or obj.parent_type != "OBJECT")
    return is_free and _pending_matrix(obj).translation != obj.matrix_world.translation


def _follow_drag(*_: object) -> None:
    scene, obj = bpy.context.scene, bpy.context.view_layer.objects.active
    if not (obj and obj.type == "EMPTY" and _is_moved(obj) and ownership.is_stamped(obj)):
        return
    start = directed_rig(scene, obj)
    if not (start and start.wheelcaster.path) or _is_moved(start.wheelcaster.path):
        return
    number, views = mark_number(start, obj), preview.marks_of(start.name)
    if (
        number is None
        or number >= len(views)
        or (mark := start.wheelcaster.follow.marks[number]).object != obj
    ):
        return
    before, after = (
        views[number].left_of_path(vectors.scale(matrix.translation[:], scene.unit_settings.scale_length))
        for matrix in (obj.matrix_world, _pending_matrix(obj))
    )
    if after != before:
        offset = mark.offset + after - before
        mark.offset = offset if abs(offset) > SNAP else 0.0


listener = Listener((handlers.depsgraph_update_pre, _follow_drag))
register, unregister = listener.start, listener.stop
