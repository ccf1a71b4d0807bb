"""Keeps each old bake as stale, or as up to date, as it was.

Its record is compared with the sums of format 2 before the steps, and written anew after them. A record has a
format of its own, since a shot stores that of an overridden rig and the asset stores the rig's.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from zlib import crc32

import bpy
from bpy.types import Object, ViewLayer

from ..blender.clock import Clock, frame_range
from ..blender.evaluation import unless_deleted
from ..blender.hierarchy import indexed
from ..blender.movement import may_appear
from ..rig.rigs import find_role, find_start
from ..rig.traffic import groups_in, is_traffic, lanes_of
from ..scenery.gravity import gravity_of
from ..scenery.rules import may_have_faces
from ..status.handover import take_over
from ..status.record import OTHER_RIGS, store_sums
from ..status.sources import Sources
from .defaults import RIG_DEFAULTS
from .old_checksums import OldChecksums

_UNCOUNTED = ("rigging.modelled_steer", "rigging.flat_tread", "rigging.lies_flat")  # in format 2
_OURS = {f"wheelcaster.{path}": each for path, each in (RIG_DEFAULTS | dict.fromkeys(_UNCOUNTED)).items()}
# A record does not say which Blender made it, and they differ in the defaults that they declare. These are
# those of 4.2, 4.5 and 5.2 for curves, constraints, textures and the common modifiers.
_SWITCHES = ("use_limit_surface", "use_clamp_overlap", "loop_slide", "use_mirror_merge")
_BLENDERS = [
    {"use_deform_bounds": is_oldest, "use_clamp": is_oldest, "enabled": is_newest}
    | dict.fromkeys(_SWITCHES, not is_oldest)
    for is_oldest, is_newest in ((True, False), (False, False), (False, True))
]


@contextmanager
def keeping_status() -> Iterator[None]:
    """A rig that is in no scene yet keeps its old record until it is in one."""
    bodies = {obj for obj in bpy.data.objects if _has_old_record(obj)}
    verdicts: dict[Object, tuple[ViewLayer, set[str]]] = {}
    for scene in bpy.data.scenes if bodies else ():
        present = bodies.intersection(scene.objects)
        for layer in scene.view_layers if present else ():
            for body, changed in _changes(layer, present).items():
                # The record does not say in which view layer it was baked, so the best match is taken.
                if body not in verdicts or len(changed) < len(verdicts[body][1]):
                    verdicts[body] = layer, changed
    yield
    for layer in {layer for layer, _ in verdicts.values()}:
        _store(layer, {body: changed for body, (own, changed) in verdicts.items() if own == layer})
    for scene in list(bpy.data.scenes):
        take_over(scene)


def _has_old_record(obj: Object) -> bool:
    """Later records begin with their format. A linked rig is never called stale."""
    settings = obj.wheelcaster
    return settings.role == "BODY" and not obj.library and settings.rest.record.startswith('{"sums"')


@indexed()
def _store(layer: ViewLayer, changes: dict[Object, set[str]]) -> None:
    assets = {body: body.override_library.reference for body in changes if body.override_library}
    rests = [(body.wheelcaster.rest, asset.wheelcaster.rest) for body, asset in assets.items()]
    following = [(own, asset) for own, asset in rests if own.record == asset.record]
    old = {find_start(body): json.loads(body.wheelcaster.rest.record) for body in changes}
    records = {
        s: {"notes": each.get("notes", []), "touched": bool(each.get("met"))} for s, each in old.items()
    }
    store_sums(Sources(layer), records, {find_start(body): changed for body, changed in changes.items()})
    for own, asset in following:
        asset.record = own.record  # The shot goes on following its asset.


@indexed()
def _changes(layer: ViewLayer, bodies: set[Object]) -> dict[Object, set[str]]:
    """What has changed since each was baked, whichever Blender that was in."""
    changes: dict[Object, set[str]] = {}
    for defaults in ({}, *_BLENDERS):
        sums = _old_sums(layer, OldChecksums(_OURS | defaults))
        rigs = {each["settings"] for each in sums.values()}
        for body in (body for body in bodies if find_start(body) in sums):
            record = json.loads(body.wheelcaster.rest.record)
            now = sums[find_start(body)].items()
            changed = {cause for cause, value in now if record["sums"].get(cause, value) != value}
            changed |= set() if rigs.issuperset(record.get("met", ())) else {OTHER_RIGS}
            changes[body] = changes.get(body, changed) & changed
        if not any(changes.values()):
            break
    return changes


def _old_sums(layer: ViewLayer, sums: OldChecksums) -> dict[Object, dict[str, int]]:
    scene, parts = layer.id_data, defaultdict(list)
    for obj in scene.objects:
        if start := find_start(obj):
            role = obj.wheelcaster.role
            is_model = role != "NONE" or (obj.wheelcaster.collide and may_have_faces(obj))
            if obj == start or role == "BODY" or (is_model and not is_traffic(start)):
                parts[start].append(obj)
    timing = (frame_range(scene), Clock.of(scene).fps, scene.wheelcaster.keys_per_frame)
    shared = {
        "scenery": sums.of(_old_scenery(layer)),
        "scene": crc32(repr((timing, gravity_of(scene), scene.unit_settings.scale_length)).encode()),
    }
    lines = [obj for obj in scene.objects if obj.wheelcaster.role == "STOP_LINE"]
    roads = sums.of([*(curve for group in groups_in(scene) for curve in lanes_of(group)), *lines])

    def of(start: Object) -> dict[str, int]:
        marks = start.wheelcaster.follow.marks
        return {
            "path": sums.of([unless_deleted(start.wheelcaster.path)]),
            "marks": sums.of_list(start, marks) + sum(not unless_deleted(mark.object) for mark in marks),
            "settings": sums.of(parts[start]),
            **shared,
            **({"roads": roads} if is_traffic(start) else {}),
        }

    return {start: of(start) for start in parts}


def _old_scenery(layer: ViewLayer) -> list[Object]:
    """In format 2 it was what the viewport showed."""
    settings = layer.id_data.wheelcaster
    with bpy.context.temp_override(area=None):  # Local View hid nothing from a bake.
        shown = [
            obj for obj in filter(None, layer.objects) if may_appear(obj) or obj.visible_get(view_layer=layer)
        ]
    left_out = set(settings.exclude_collection.all_objects if settings.exclude_collection else ())
    return [
        obj
        for obj in (settings.only_collection.all_objects if settings.only_collection else shown)
        if may_have_faces(obj)
        and obj.wheelcaster.collide
        and obj.wheelcaster.role == "NONE"
        and not (obj in left_out or find_role(obj, "BODY"))
        and not (obj.rigid_body and obj.rigid_body.type == "ACTIVE")
        and not any(each.type == "FLUID" and each.fluid_type == "DOMAIN" for each in obj.modifiers)
    ]
