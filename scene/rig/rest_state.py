"""Records an object's transform and action before a bake keys it, and restores them on Clear Bake."""

from collections.abc import Collection
from secrets import token_hex
from typing import Any

import bpy
from bpy.types import Action, Object

from ..blender import animation
from ..blender.fingerprint import Fingerprint, fingerprint, unnumbered
from ..notes import Kind, Note
from . import ownership
from .loop_tracks import remove_loop_tracks
from .ownership import BAKED
from .rigs import descendants, own_rotation, rotation_path

TRANSFORM_PATHS = ("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle")


def name_members(start: Object) -> None:
    """Gives all that is in a new rig one id, which outlasts the deletion of its start or its body."""
    rig_id = token_hex(4)
    ground = start.wheelcaster.rigging.ground
    for obj in (start, *descendants(start), *([ground] if ground else ())):
        obj.wheelcaster.rigging.rig_id = rig_id


def take_over(obj: Object, bones: bool = False) -> list[Note]:
    """Give the object an action of its own with no keys on its transform. Returns notes for the user.

    Other curves, such as offsets on the delta transform, carry over from the action that it had. With
    `bones`, an armature's pose is taken over too. Call `seal` once the keys are written.
    """
    rest = obj.wheelcaster.rest
    if not rest.held:
        rest.location, rest.rotation, rest.rotation_mode = obj.location, own_rotation(obj), obj.rotation_mode
        rest.held = True
        for bone in obj.pose.bones if bones else ():
            record = rest.bones.add()
            record.name, record.location, record.scale = bone.name, bone.location, bone.scale
            record.rotation = (*getattr(bone, rotation_path(bone)), 0.0)[:4]
    notes = _set_aside(obj) + _own_action(obj)
    data = obj.animation_data
    if (data.action_blend_type, data.action_influence) != ("REPLACE", 1):  # It would distort the bake.
        rest.blend_type, rest.influence = data.action_blend_type, data.action_influence
        data.action_blend_type, data.action_influence = "REPLACE", 1
    clear_curves(obj, _held_paths(obj))
    muted = mute_drivers(obj, TRANSFORM_PATHS, rest.muted_drivers)
    return notes + [
        Note(f'The driver on {path} of "{obj.name}" is muted until Clear Bake.', Kind.CHANGED, obj)
        for path in muted
    ]


def seal(obj: Object) -> None:
    """Records the baked keys, so that the next bake can tell whether the user has edited them."""
    ownership.stamp(animation.action_of(obj))


def hand_back(obj: Object) -> list[Note]:
    """Undo `take_over` and the keys written since. Returns notes for the user."""
    rest = obj.wheelcaster.rest
    if not rest.held:
        return []
    notes = _restore_action(obj)
    remove_loop_tracks(obj)
    if rest.blend_type and (data := obj.animation_data):
        data.action_blend_type, data.action_influence = rest.blend_type, rest.influence
    unmute_drivers(obj, rest.muted_drivers)
    for record in rest.bones:
        if bone := obj.pose.bones.get(record.name):
            rotation = getattr(bone, rotation_path(bone))
            bone.location, bone.scale, rotation[:] = (
                record.location,
                record.scale,
                record.rotation[: len(rotation)],
            )
    move_to_rest(obj)
    obj.wheelcaster.property_unset("rest")
    return notes


def move_to_rest(obj: Object) -> None:
    """Gives a baked object the transform that it had before the bake."""
    rest = obj.wheelcaster.rest
    obj.rotation_mode = "QUATERNION"
    obj.location, obj.rotation_quaternion = rest.location, rest.rotation
    obj.rotation_mode = rest.rotation_mode


def clear_curves(obj: Object, data_paths: Collection[str]) -> None:
    """Removes baked curves. One with modifiers, such as Noise, stays without keys for the next bake."""
    for curve in animation.curves(obj):
        if curve.data_path in data_paths:
            if curve.modifiers:
                curve.keyframe_points.clear()
            else:
                animation.remove_curve(obj, curve)


def mute_drivers(obj: Object, data_paths: Collection[str], records: Any) -> list[str]:
    """Mutes the drivers of these properties, and lists them in a collection of `MutedDriver` records.

    Returns their data paths.
    """
    drivers = obj.animation_data.drivers if obj.animation_data else ()
    muted = [driver for driver in drivers if driver.data_path in data_paths and not driver.mute]
    for driver in muted:
        record = records.add()
        record.data_path, record.index, driver.mute = driver.data_path, driver.array_index, True
    return [driver.data_path for driver in muted]


def unmute_drivers(obj: Object, records: Any) -> None:
    for record in records if obj.animation_data else ():
        if driver := obj.animation_data.drivers.find(record.data_path, index=record.index):
            driver.mute = False


def _held_paths(obj: Object) -> set[str]:
    """Lists the properties whose keys belong to a bake."""
    bones = obj.pose.bones if obj.wheelcaster.rest.bones else ()
    return {
        *TRANSFORM_PATHS,
        *(bone.path_from_id(name) for bone in bones for name in (*TRANSFORM_PATHS, "scale")),
    }


def _set_aside(obj: Object) -> list[Note]:
    """Keeps the user's own action for Clear Bake, and gives the object a copy without its transform."""
    rest, action = obj.wheelcaster.rest, animation.action_of(obj)
    if action is None or action.get(BAKED):
        return []
    held = _held_paths(obj)
    transform = [curve for curve in animation.curves(obj) if curve.data_path in held]
    moves = any(not curve.is_empty for curve in transform)
    if transform and not moves and not (rest.action or action.library or action.users > 1):
        action[BAKED] = True  # It is what `clear_curves` left of an earlier bake.
        return []
    if rest.action and rest.action != action:
        rest.action.use_fake_user = True
    rest.action, rest.slot = action, animation.slot_of(obj)
    _own_action(obj)
    for curve in animation.curves(obj):
        if curve.data_path in held and not curve.is_empty:
            animation.remove_curve(obj, curve)
    note = Note(
        f'"{obj.name}" had the action "{action.name}". It is kept, and returns with Clear Bake.',
        Kind.SET_ASIDE,
        obj,
    )
    return [note] if moves else []


def _own_action(obj: Object) -> list[Note]:
    """Makes sure that nothing is lost by rewriting the object's action. Returns notes for the user."""
    action, slot, notes = animation.action_of(obj), animation.slot_of(obj), []
    if action and action.get(BAKED) and not action.library and _is_edited(action, _held_paths(obj)):
        ownership.disown(action)
        del action[BAKED]
        action.use_fake_user = True
        if unnumbered(action.name).endswith(" Bake"):
            action.name = f"{obj.name} Edited"
        notes.append(
            Note(
                f'You had changed the bake of "{obj.name}". It is kept as the action "{action.name}".',
                Kind.SET_ASIDE,
                obj,
            )
        )
    if action is None or not action.get(BAKED) or action.library or action.users > 1:
        name = f"{obj.name} Bake"
        if action:
            action = action.copy()
            action.name = name
        else:
            action = bpy.data.actions.new(name)
        action.use_fake_user, action[BAKED] = False, True
        animation.assign(obj, action, slot)
    ownership.disown(action)
    return notes


def _is_edited(action: Action, held: Collection[str]) -> bool:
    """Offsets and modifiers are no edit of a bake, since they carry over to the next."""
    changes = ownership.changes(action)
    if "curves" in changes:
        changes |= ownership.additions(action)
    keyed = (change.rpartition("[")[0] for change in changes if change.endswith("/keys"))
    return "name" in changes or any(path in held for path in keyed)


def _restore_action(obj: Object) -> list[Note]:
    rest, current = obj.wheelcaster.rest, animation.action_of(obj)
    if current and not current.get(BAKED):  # The user has put another action in the bake's place.
        if rest.action and rest.action != current:
            rest.action.use_fake_user = True
        return []
    notes = _own_action(obj)
    clear_curves(obj, _held_paths(obj))
    baked, added = animation.action_of(obj), _curve_prints(obj)
    assert baked
    if rest.action or not added:
        animation.assign(obj, rest.action, rest.slot)
        own = _curve_prints(obj)
        if all(each in own for each in added):
            bpy.data.actions.remove(baked, do_unlink=bool(baked.users))  # Unlinking scans the whole file.
            return notes
    del baked[BAKED]
    if unnumbered(baked.name).endswith(" Bake"):
        baked.name = f"{obj.name} Offsets"
    if rest.action:
        baked.use_fake_user = True
        notes.append(
            Note(
                f'"{obj.name}" has its own action again. What you added is kept in "{baked.name}".',
                Kind.SET_ASIDE,
                obj,
            )
        )
    return notes


def _curve_prints(obj: Object) -> list[Fingerprint]:
    return [fingerprint(curve) for curve in animation.curves(obj)]
