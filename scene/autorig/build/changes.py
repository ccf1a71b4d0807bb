"""Each change that rigging makes to a user's object, recorded on it, and `restore` to undo them."""

from collections.abc import Iterable

import bpy
from bpy.types import Mesh, Object
from mathutils import Matrix

from ...blender import animation
from ...rig.rest_state import TRANSFORM_PATHS, mute_drivers, unmute_drivers

_MOVING_PATHS = (*TRANSFORM_PATHS, "scale", "delta_location", "delta_rotation_euler", "delta_scale")


def frame_of(obj: Object, constrained: bool) -> Matrix:
    """The matrix that takes an object's own transform to the world. Read it before anything is changed."""
    if constrained or obj.parent_type != "OBJECT":
        return obj.matrix_world @ obj.matrix_basis.inverted_safe()
    # This also holds for hidden objects, whose world matrix is stale, and for those scaled to nothing.
    return obj.parent.matrix_world @ obj.matrix_parent_inverse if obj.parent else Matrix()


def hang(obj: Object, parent: Object, parent_inverse: Matrix) -> None:
    """Parents an object without touching its own transform, so that shear and its keys survive."""
    obj.parent, obj.parent_type = parent, "OBJECT"
    obj.matrix_parent_inverse = parent_inverse


def reparent(obj: Object, parent: Object, parent_inverse: Matrix) -> None:
    """Like `hang`, and records the old parent for Remove Rig."""
    original = obj.wheelcaster.rigging.original
    original.moved, original.parent, original.parent_type = True, obj.parent, obj.parent_type
    original.parent_inverse = obj.matrix_parent_inverse
    hang(obj, parent, parent_inverse)


def adopt(obj: Object, joint: Object, parent_inverse: Matrix) -> None:
    """Moves a part within its rig. Remove Rig gives it back to the model's own parent, never to the rig's."""
    above = obj.parent.wheelcaster
    is_recorded = above.role == "BODY" or above.rigging.is_joint or obj.wheelcaster.rigging.original.moved
    (hang if is_recorded else reparent)(obj, joint, parent_inverse)


def swap_mesh(obj: Object, mesh: Mesh) -> None:
    obj.wheelcaster.rigging.original.mesh = obj.data
    obj.data = mesh


def switch_off(obj: Object, modifiers: Iterable[str]) -> None:
    for name in modifiers:
        modifier, record = obj.modifiers[name], obj.wheelcaster.rigging.original.modifiers.add()
        record.name, record.show_render = name, modifier.show_render
        modifier.show_viewport = modifier.show_render = False


def stop_instancing(obj: Object) -> None:
    obj.wheelcaster.rigging.original.instance_type = obj.instance_type
    obj.instance_type = "NONE"


def stop_colliding(obj: Object) -> None:
    obj.wheelcaster.rigging.original.collided = obj.wheelcaster.collide
    obj.wheelcaster.collide = False


def is_constrained(obj: Object) -> bool:
    return _is_simulated(obj) or any(constraint.enabled for constraint in obj.constraints)


def _is_simulated(obj: Object) -> bool:
    return bool(obj.rigid_body) and not obj.rigid_body.kinematic


def set_motion_aside(obj: Object, bones: bool = True) -> bool:
    """Holds the object still as it is now. Returns whether anything was moving it.

    Without `bones`, their drivers stay on, which a control rig needs.
    """
    original, data = obj.wheelcaster.rigging.original, obj.animation_data
    for constraint in obj.constraints:
        if constraint.enabled:
            original.constraints.add().name = constraint.name
            constraint.enabled = False
    if _is_simulated(obj):
        original.simulated = obj.rigid_body.kinematic = True
    if data:
        if data.action:
            original.action, original.slot = data.action, animation.slot_of(obj)
            animation.assign(obj, None)
        if data.use_nla and data.nla_tracks:
            original.used_nla, data.use_nla = True, False
        paths = [each.data_path for each in data.drivers]
        moving = [path for path in paths if (path.rpartition(".")[2] if bones else path) in _MOVING_PATHS]
        mute_drivers(obj, moving, original.drivers)
    return any(
        (original.constraints, original.simulated, original.action, original.used_nla, original.drivers)
    )


def restore(obj: Object, keep_mesh: bool) -> None:
    """Undoes every recorded change but that of its parent. With `keep_mesh`, a split object stays split."""
    original = obj.wheelcaster.rigging.original
    if original.mesh and not keep_mesh:
        piece, obj.data = obj.data, original.mesh
        if not piece.users:
            bpy.data.meshes.remove(piece)
    for record in () if keep_mesh else original.modifiers:
        if modifier := obj.modifiers.get(record.name):
            modifier.show_viewport, modifier.show_render = True, record.show_render
    if original.instance_type:
        obj.instance_type = original.instance_type
    if original.collided:
        obj.wheelcaster.collide = True
    _restore_motion(obj)
    obj.wheelcaster.rigging.property_unset("original")


def _restore_motion(obj: Object) -> None:
    original = obj.wheelcaster.rigging.original
    for record in original.constraints:
        if constraint := obj.constraints.get(record.name):
            constraint.enabled = True
    if original.simulated and obj.rigid_body:
        obj.rigid_body.kinematic = False
    if original.action:
        if newer := animation.action_of(obj):
            newer.use_fake_user = True
        animation.assign(obj, original.action, original.slot)
    if data := obj.animation_data:
        data.use_nla |= original.used_nla
    unmute_drivers(obj, original.drivers)
