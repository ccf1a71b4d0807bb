"""Actions and F-curves. The differences between Blender 4.2 and the slotted actions of 4.4 on stay here."""

from collections.abc import Callable, Sequence
from math import floor
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Action, FCurve, NlaStrip
from numpy.typing import ArrayLike, NDArray

from ..errors import SceneError
from .clock import shutter_closed

_SLOTTED = bpy.app.version >= (4, 4)
_CONSTANT, _LINEAR = 0, 1  # the values of `Keyframe.interpolation`
_STILL = 1e-7  # A value that varies by less than this only shows rounding.


def action_of(owner: ID) -> Action | None:
    return owner.animation_data.action if owner.animation_data else None


def slot_of(owner: ID) -> str:
    """What `assign` needs to give the owner the same part of its action again."""
    slot = owner.animation_data.action_slot if _SLOTTED and owner.animation_data else None
    return slot.identifier if slot else ""


def is_tweaking(owner: ID) -> bool:
    """In Tweak Mode, Blender refuses to give the owner another action."""
    return bool(owner.animation_data and owner.animation_data.use_tweak_mode)


def check_not_tweaking(owner: ID) -> None:
    if is_tweaking(owner):
        raise SceneError(f'"{owner.name}" has an NLA strip open for editing. Leave Tweak Mode first.')


def assign(owner: ID, action: Action | None, slot: str = "") -> None:
    """Give the owner an action, with the named slot or else the first that suits it."""
    if action is None and owner.animation_data is None:
        return
    data = owner.animation_data_create()
    data.action = action
    if _SLOTTED and action:
        suitable = list(data.action_suitable_slots)
        named = [each for each in suitable if each.identifier == slot]
        if named or (suitable and not data.action_slot):
            data.action_slot = (named or suitable)[0]


def _curve_collection(owner: ID) -> bpy.types.bpy_prop_collection | None:
    action = action_of(owner)
    if action is None or not _SLOTTED:
        return action and action.fcurves
    slot = owner.animation_data.action_slot
    if not (slot and action.layers and action.layers[0].strips):
        return None
    bag = action.layers[0].strips[0].channelbag(slot)
    return bag and bag.fcurves


def curves(owner: ID) -> list[FCurve]:
    """The F-curves of the owner's action that animate it."""
    return list(_curve_collection(owner) or ())


def by_slot(action: Action) -> list[list[FCurve]]:
    """The F-curves of each slot."""
    if not _SLOTTED:
        return [list(action.fcurves)]
    strips = (strip for layer in action.layers for strip in layer.strips)
    return [list(bag.fcurves) for strip in strips for bag in strip.channelbags]


def all_curves(action: Action) -> list[FCurve]:
    return [curve for slot in by_slot(action) for curve in slot]


def strips_of(owner: ID) -> list[NlaStrip]:
    """The NLA strips that play an action, with those inside meta strips."""
    tracks = owner.animation_data.nla_tracks if owner.animation_data else ()
    strips = [strip for track in tracks for strip in track.strips]
    for strip in strips:
        strips.extend(strip.strips)
    return [strip for strip in strips if strip.action]


def swap_strip_action(strip: NlaStrip, copy: Action) -> None:
    """Has a strip play the same slot of a copy of its action."""
    slot = strip.action_slot.identifier if _SLOTTED and strip.action_slot else None
    strip.action = copy
    if slot:
        strip.action_slot = copy.slots[slot]


def remove_curve(owner: ID, curve: FCurve) -> None:
    collection = _curve_collection(owner)
    assert collection is not None
    collection.remove(curve)


def remove_curves(owner: ID, data_paths: Sequence[str]) -> None:
    for curve in curves(owner):
        if curve.data_path in data_paths:
            remove_curve(owner, curve)


def write_curve(
    owner: ID, data_path: str, index: int, frames: ArrayLike, values: ArrayLike, held: ArrayLike = False
) -> FCurve:
    """Replace the keys of one channel in the owner's action, which is made if there is none.

    Keys are linear. `held`, one flag or one a key, makes a key keep its value until the next.
    """
    if action_of(owner) is None:
        assign(owner, bpy.data.actions.new(owner.name))
    action = owner.animation_data.action
    if _SLOTTED:
        curve = action.fcurve_ensure_for_datablock(owner, data_path, index=index)
    else:
        curve = action.fcurves.find(data_path, index=index) or action.fcurves.new(data_path, index=index)
    return _filled(curve, frames, values, held)


def add_loop(
    owner: ID, name: str, action: Action, blend: str, times: Sequence[ArrayLike], weights: Sequence[ArrayLike]
) -> None:
    """Plays an action that starts at frame 0 over and over, on a new track. A curve is frames and values."""
    data, (first, last) = owner.animation_data_create(), np.asarray(times[0])[[0, -1]].tolist()
    track = data.nla_tracks.new()
    strip = track.strips.new(name, floor(first), action)
    if _SLOTTED and action.slots:
        strip.action_slot = action.slots[0]
    track.name, strip.blend_type, data.use_nla = name, blend, True
    strip.scale = max((last + 1 - floor(first)) / action.frame_range[1], 1)
    strip.frame_end = max(last + 1, strip.frame_end)  # The scale has a limit.
    strip.use_animated_time = strip.use_animated_time_cyclic = strip.use_animated_influence = True
    _filled(strip.fcurves.find("strip_time"), times[0], times[1])
    _filled(strip.fcurves.find("influence"), weights[0], weights[1])


def _filled(curve: FCurve, frames: ArrayLike, values: ArrayLike, held: ArrayLike = False) -> FCurve:
    points = np.array([frames, values], np.float32).T
    modes = np.full(len(points), _LINEAR, np.int32)
    modes[np.asarray(held, bool)] = _CONSTANT
    keys = curve.keyframe_points
    keys.clear()
    keys.add(len(points))
    keys.foreach_set("co", points.ravel())
    keys.foreach_set("interpolation", modes)
    # `curve.update()` would merge keys that are close together; only the handles need it.
    keys.handles_recalc()
    return curve


def drive_by_frame(owner: ID, data_path: str, points: ArrayLike, modes: ArrayLike = _LINEAR) -> FCurve:
    """A driver can hold (frame, value) keys, which leaves the owner's action to the user."""
    owner.driver_remove(data_path)
    curve, rows = owner.animation_data_create().drivers.new(data_path), np.asarray(points, np.float32)
    curve.driver.type, curve.driver.expression = "SCRIPTED", "frame"
    curve.keyframe_points.clear()
    curve.keyframe_points.add(len(rows))
    curve.keyframe_points.foreach_set("co", rows.ravel())
    curve.keyframe_points.foreach_set("interpolation", np.full(len(rows), modes, np.int32))
    owner.update_tag()
    return curve


def write_changes(
    owner: ID, data_path: str, index: int, frames: ArrayLike, values: ArrayLike, held: ArrayLike = False
) -> None:
    """`write_curve` without the keys that lie between two others of the same value."""
    times, levels, holds = np.asarray(frames), np.asarray(values, np.float32), np.asarray(held)
    kept = np.ones(len(times), bool)
    differs = levels[1:] != levels[:-1]
    kept[1:-1] = differs[1:] | differs[:-1]
    write_curve(owner, data_path, index, times[kept], levels[kept], holds[kept] if holds.ndim else holds)


def write_unless_constant(
    owner: ID, data_path: str, index: int, frames: ArrayLike, values: ArrayLike, held: ArrayLike = False
) -> None:
    """`write_changes`, but a value that stays the same is only set, so that playing it costs nothing.

    It is still keyed where the value alone would not last: under NLA strips, in an override, or on a curve.
    """
    levels, own = np.asarray(values, np.float32), _curve_collection(owner)
    is_layered = owner.animation_data and owner.animation_data.nla_tracks
    if (
        np.ptp(levels) > _STILL
        or is_layered
        or owner.override_library
        or (own and own.find(data_path, index=index))
    ):
        write_changes(owner, data_path, index, frames, levels, held)
    elif data_path.startswith('["'):
        owner[data_path[2:-2]] = float(levels[0])
        owner.update_tag()  # Drivers would go on reading the old value.
    else:
        owner.path_resolve(data_path)[index] = levels[0]


def write_rows(
    owner: ID,
    data_path: str,
    frames: ArrayLike,
    rows: ArrayLike,
    held: ArrayLike = False,
    write: Callable[..., object] = write_curve,
) -> None:
    """Calls `write` for each component of a property, from a row of values for each frame.

    A key that is `held` comes before a jump.
    """
    values = np.array(rows)
    if np.ndim(held) and np.any(held):
        frames, sources, held = _cut_in_the_dark(np.asarray(frames, np.float64), np.asarray(held, bool))
        values = values[sources]
    if data_path == "rotation_quaternion":
        # q and -q are one rotation, but blending from one to the other is a flip.
        agrees = np.einsum("ij,ij->i", values[1:], values[:-1]) >= 0
        values[1:] *= np.cumprod(np.where(agrees, 1.0, -1.0))[:, None]
    for index, column in enumerate(values.T):
        write(owner, data_path, index, frames, column, held)


def _cut_in_the_dark(frames: NDArray[np.float64], jumps: NDArray[np.bool_]) -> tuple[NDArray[Any], ...]:
    """Moves each jump to where the shutter is closed, so that motion blur draws no streak along it.

    Returns the new frames, the key that gives each its value, and which are held. Keys between a jump and
    its new moment would be on the wrong side of it, and are dropped.
    """
    after = np.flatnonzero(jumps[:-1]) + 1
    cuts, groups = np.unique(shutter_closed(bpy.context.scene, frames[after]), return_inverse=True)
    kept, held, sources = np.ones(len(frames), bool), np.zeros(len(frames), bool), []
    for group, cut in enumerate(cuts):
        own, place = after[groups == group], int(np.searchsorted(frames, cut))
        first, last = max(min(own[0], place), 1), min(max(own[-1], place), len(frames) - 1)
        kept[first : last + (frames[last] == cut)], held[first - 1] = False, True
        sources.append(last)
    times = np.concatenate([frames[kept], cuts])
    order = times.argsort()
    holds = np.concatenate([held[kept], (frames[sources] > cuts) | held[sources]])
    return times[order], np.concatenate([np.flatnonzero(kept), sources])[order], holds[order]
