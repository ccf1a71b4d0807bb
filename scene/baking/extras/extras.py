"""Brings the extras of rigs into line with their switches during a bake, and takes them away with it.

A bake calls `prepare`, writes its keys, and then calls `deliver` and `deliver_traces`. Each takes all rigs at
once, since Blender goes through the whole file to find an object's children or users.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import NamedTuple

import bpy
from bpy.types import Object

from ...blender.evaluation import layer_of
from ...blender.hierarchy import indexed
from ...notes import Note
from ...rig import ownership, visibility
from ...rig.reading import reading_parts
from ...rig.rest_state import hand_back
from ...rig.rigs import Rig
from . import channels, collider, linked_channels, objects
from .cameras import filming, making
from .fit import swept_path
from .lamps import beams, lamps
from .shot import Shot
from .tyres import skid_marks, smoke, squash


class _Extra(NamedTuple):
    roles: tuple[str, ...]
    make: Callable[[Shot], Object]  # runs for a rig that has no such object yet
    update: Callable[[Object, Shot], list[Note]] | None = None  # runs in every bake
    empties: bool = False  # If the user's changes keep it from being removed, its mesh is emptied.
    # With this, rigs that are built alike share one mesh, and only the first of them is updated. It takes
    # that one's object and shot, and another's object, if any, and shot. It returns the other's object.
    share: Callable[[Object, Shot, Object | None, Shot], Object] | None = None
    wanting: Callable[[Sequence[Shot]], list[Shot]] | None = None  # picks those that need it, for the switch
    clear: Callable[[Object], None] | None = None  # takes away what `update` has keyed by itself


_VEHICLE, _CHARACTER = ("VEHICLE",), ("CHARACTER",)
# By the name of the switch in `delivery`, which is also that of the pointer in `delivery.made`.
_EXTRAS = {
    "eye_camera": _Extra(_CHARACTER, making.make_eye, clear=filming.unkey),
    "chase_camera": _Extra(_VEHICLE + _CHARACTER, making.make_chase, clear=filming.unkey),
    "onboard_camera": _Extra(_VEHICLE, making.make_onboard, clear=filming.unkey),
    "skid_marks": _Extra(_VEHICLE, skid_marks.make, skid_marks.update, empties=True),
    "smoke": _Extra(_VEHICLE, smoke.make, smoke.update, empties=True),
    "swept_path": _Extra(_VEHICLE, swept_path.make, swept_path.update, empties=True),
    "tyre_squash": _Extra(_VEHICLE, squash.make, squash.update, empties=True),
    "lights": _Extra(_VEHICLE, lamps.make, lamps.update, empties=True, share=lamps.share),
    "beams": _Extra(_VEHICLE, beams.make, beams.update, wanting=beams.wanting, clear=beams.clear),
    "collider": _Extra(
        _VEHICLE + _CHARACTER, collider.make, collider.update, wanting=collider.wanting, clear=collider.clear
    ),
}
# These go where the body is shown, with all the user's offsets.
_TRACES = ("skid_marks", "smoke", "swept_path")


def prepare(shots: Sequence[Shot]) -> list[Note]:
    """Makes the lamps. Reading a model is much slower once Blender has all the new keys to evaluate."""
    if not shots:
        return []
    with indexed():
        for shot in shots:
            visibility.clear(shot.rig)
    lit = [shot for shot in shots if _wants(shot.rig, lamps.KIND)]
    for shot in lit:
        channels.provide(shot.rig.body)
    firsts = {shot.actor: shot.rig.start for shot in reversed(lit) if shot.motion.background}
    with reading_parts(layer_of(shots[0].scene), firsts.values()) if firsts else nullcontext():
        return _deliver(shots, lamps.KIND)


def deliver(shots: Sequence[Shot]) -> list[Note]:
    """Call it once the keys are written."""
    for shot in shots:
        if shot.rig.start.wheelcaster.delivery.has_channels:
            channels.write(shot.motion)
    notes = [note for kind in _EXTRAS if kind not in (*_TRACES, lamps.KIND) for note in _deliver(shots, kind)]
    with indexed():
        channels.clear(shot.rig for shot in shots if not shot.rig.start.wheelcaster.delivery.has_channels)
        for shot in shots:
            visibility.write(shot.rig, shot.motion.times.frames, shot.motion.hidden)
            notes += linked_channels.notes(shot.rig)
    for shot in shots:
        linked_channels.copy_to_extras(shot.rig)
    return notes + beams.notes(shots)


def deliver_traces(shots: Sequence[Shot]) -> list[Note]:
    """Call it last, once the user's NLA layers lie over the keys again."""
    motions = [shot.motion for shot in shots]
    shots = [replace(shot, all_motions=motions) if _wants(shot.rig, "swept_path") else shot for shot in shots]
    notes = [note for kind in _TRACES for note in _deliver(shots, kind)]
    return notes + (filming.film_shots(shots[0].scene, shots) if shots else [])


def withdraw(rigs: Sequence[Rig]) -> list[Note]:
    """Call it before the keys are cleared."""
    with indexed():
        for rig in rigs:
            visibility.clear(rig)
    notes = [note for kind in _EXTRAS for note in _withdraw(rigs, kind)]
    with indexed():
        channels.clear(rigs)  # They go last, since a channel stays while a lamp's driver reads it.
    return notes


def _wants(rig: Rig, kind: str) -> bool:
    settings = rig.start.wheelcaster
    is_on = getattr(settings.delivery, kind) and (settings.delivery.has_channels or kind != lamps.KIND)
    return is_on and settings.role in _EXTRAS[kind].roles


def _deliver(shots: Sequence[Shot], kind: str) -> list[Note]:
    extra, groups, unwanted = _EXTRAS[kind], defaultdict[object, list[Shot]](list), []
    picked = {shot.rig for shot in extra.wanting(shots)} if extra.wanting and shots else None
    for shot in shots:
        if _wants(shot.rig, kind) if picked is None else shot.rig in picked:
            groups[shot.actor if extra.share else shot.rig].append(shot)
        else:
            unwanted.append(shot.rig)
    notes = _withdraw(unwanted, kind)
    if not groups:
        return notes
    with indexed():
        found = _find([shot.rig for group in groups.values() for shot in group], kind, notes)
        earlier = {obj.data for obj in found.values() if obj.type == "MESH"}
        # A new object or mesh has Blender rebuild its depsgraph when it is next read, so all are made first.
        for first, *_ in groups.values():
            found[first.rig] = _unshared(
                found.get(first.rig) or objects.adopt(first.rig, kind, extra.make(first))
            )
        for first, *_ in groups.values():
            obj = found[first.rig]
            with ownership.editing(obj.data, obj) if obj.type == "MESH" else nullcontext():
                notes += extra.update(obj, first) if extra.update else []
        for first, *others in groups.values():
            for shot in others:
                assert extra.share
                obj = extra.share(found[first.rig], first, found.get(shot.rig), shot)
                if shot.rig not in found:
                    objects.adopt(shot.rig, kind, obj)
    if unused := [mesh for mesh in earlier if not mesh.users]:
        bpy.data.batch_remove(unused)
    return notes


def _withdraw(rigs: Sequence[Rig], kind: str) -> list[Note]:
    notes = squash.remove_modifiers(rigs) if kind == squash.KIND and rigs else []
    rigs = [rig for rig in rigs if getattr(rig.start.wheelcaster.delivery.made, kind)]
    if not rigs:
        return notes
    with indexed():
        found = _find(rigs, kind, notes)
    for obj in found.values():
        if clear := _EXTRAS[kind].clear:
            clear(obj)
        notes += hand_back(obj)
    notes += ownership.discard(found.values(), ignoring=[rig.start for rig in rigs])
    for rig in rigs:
        if (kept := objects.find(rig, kind)) is None:
            setattr(rig.start.wheelcaster.delivery.made, kind, None)
        elif _EXTRAS[kind].empties:
            with ownership.editing(_unshared(kept).data, kept):
                objects.emptied_mesh(kept)
    return notes


def _find(rigs: Sequence[Rig], kind: str, notes: list[Note]) -> dict[Rig, Object]:
    """Each rig's object. One that the user has remodelled becomes theirs, with a note for each mesh."""
    found = {rig: obj for rig in rigs if (obj := objects.find(rig, kind))}
    samples = {obj.data: obj for obj in found.values()}
    remodelled = {data: obj for data, obj in samples.items() if objects.is_remodelled(obj)}
    for rig, obj in list(found.items()):
        if obj.data in remodelled:
            note = objects.let_go(rig, kind, found.pop(rig))
            notes += [note] if obj == remodelled[obj.data] else []
    return found


def _unshared(obj: Object) -> Object:
    """Gives it a mesh of its own to rewrite. A linked duplicate keeps the old one."""
    if obj.type == "MESH" and obj.data.users > 1:
        obj.data = obj.data.copy()
    return obj
