"""Bakes into the NLA strip that an earlier bake was pushed down to, so that layers over it still apply."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager

import bpy
from bpy.types import NlaStrip, Object

from ..blender import animation
from ..notes import Kind, Note
from ..rig import ownership
from ..rig.ownership import BAKED

_IN_STRIP = "in strip"  # the kind of stamp on an action that a bake, and not the user, put in a strip


@contextmanager
def under_layers(objects: Iterable[Object], notes: list[Note]) -> Iterator[None]:
    """Within the block, a bake that lies under layers is its object's active action again."""
    with ExitStack() as lifted:
        for obj in objects:
            if strip := _layered_bake(obj):
                lifted.enter_context(_lifted(obj, strip, notes))
        yield


def _layered_bake(obj: Object) -> NlaStrip | None:
    """The topmost strip that plays a bake, if anything is blended over it."""
    data = obj.animation_data
    if not (data and data.use_nla) or (data.action and data.action.get(BAKED)):
        return None
    layered = data.action is not None and (data.action_blend_type != "REPLACE" or data.action_influence < 1)
    for track in reversed(data.nla_tracks):
        strips = [strip for strip in track.strips if strip.action and not (strip.mute or track.mute)]
        if bakes := [strip for strip in strips if strip.action.get(BAKED)]:
            return bakes[0] if layered else None
        layered = layered or bool(strips)
    return None


@contextmanager
def _lifted(obj: Object, strip: NlaStrip, notes: list[Note]) -> Iterator[None]:
    data, old = obj.animation_data, strip.action
    layer, slot = data.action, animation.slot_of(obj)
    blend_type, influence = data.action_blend_type, data.action_influence
    animation.assign(obj, old)
    data.action_blend_type, data.action_influence = "REPLACE", 1.0
    try:
        yield
    finally:
        new = data.action
        animation.assign(obj, layer, slot)
        data.action_blend_type, data.action_influence = blend_type, influence
    if new is None or new == old:
        return
    animation.swap_strip_action(strip, new)
    ownership.stamp(new, _IN_STRIP)
    # The strip keeps any retiming that the user gave it, and takes on the new length.
    first, last = new.curve_frame_range
    strip.frame_start_ui += (first - strip.action_frame_start) * strip.scale
    strip.action_frame_start, strip.action_frame_end = first, last
    if not old.users and ownership.kind_of(old) == _IN_STRIP and ownership.is_untouched(old):
        bpy.data.actions.remove(old)
    elif not old.users:
        old.use_fake_user = True
        notes.append(
            Note(
                f'The strip "{strip.name}" plays the new bake. The earlier one is kept as "{old.name}".',
                Kind.KEPT,
                obj,
            )
        )
