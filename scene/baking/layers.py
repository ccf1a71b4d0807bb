"""Bakes into the NLA strips that play an earlier bake, so that their timing and layers still apply."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager

import bpy
from bpy.types import Action, NlaStrip, Object

from ..blender import animation
from ..notes import Kind, Note
from ..rig import ownership
from ..rig.ownership import BAKED, IN_STRIP
from ..rig.rigs import find_start


@contextmanager
def under_layers(objects: Iterable[Object], notes: list[Note]) -> Iterator[None]:
    """Within the block, a bake that is in a strip is its object's active action again."""
    kept: dict[Object | None, list[tuple[Object, str, str]]] = {}  # by start: the object, strip and action
    with ExitStack() as lifted:
        for obj in objects:
            if old := _bake_in_strip(obj):
                lifted.enter_context(_lifted(obj, old, kept.setdefault(find_start(obj), [])))
        yield
    for *others, (obj, strip, action) in filter(None, kept.values()):
        more = f", as are {len(others)} more of the rig's" * bool(others)
        text = f'The strip "{strip}" plays the new bake. The earlier one is kept as "{action}"{more}.'
        notes.append(Note(text, Kind.KEPT, obj))


def _bake_in_strip(obj: Object) -> Action | None:
    """The bake in the topmost strip that plays one, unless the active action covers it."""
    data = obj.animation_data
    if not (data and data.use_nla) or (data.action and data.action.get(BAKED)):
        return None
    replaces = data.action_blend_type == "REPLACE" and data.action_influence == 1
    if replaces and any(curve.data_path == "location" for curve in animation.curves(obj)):
        return None
    for track in reversed(data.nla_tracks):
        strips = [] if track.mute else [strip for strip in track.strips if not strip.mute]
        for strip in strips:
            if strip.action and strip.action.get(BAKED):
                return strip.action
            strips += [inner for inner in strip.strips if not inner.mute]  # those of a meta strip
    return None


@contextmanager
def _lifted(obj: Object, old: Action, kept: list[tuple[Object, str, str]]) -> Iterator[None]:
    data = obj.animation_data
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
    strips = [strip for strip in animation.strips_of(obj) if strip.action == old]
    for strip in strips:
        _play(strip, new)
    ownership.stamp(new, IN_STRIP)
    if not old.users and ownership.kind_of(old) == IN_STRIP and ownership.is_untouched(old):
        bpy.data.actions.remove(old)
    elif not old.users:
        old.use_fake_user = True
        kept.append((obj, strips[0].name, old.name))


def _play(strip: NlaStrip, new: Action) -> None:
    """A strip that played the whole bake takes on the new length. A cut or keyed one stays as it is."""
    is_whole = (strip.action_frame_start, strip.action_frame_end) == strip.action.curve_frame_range[:]
    animation.swap_strip_action(strip, new)
    if is_whole and not strip.use_animated_time:
        first, last = new.curve_frame_range
        strip.frame_start_ui += (first - strip.action_frame_start) * strip.scale
        strip.action_frame_start, strip.action_frame_end = first, last
