"""What each rig's bake is made from, as one checksum for each thing that a user may change.

Scenery that stands still is summed as a bake reads it. Reading all else that way would mean visiting every
frame, so it is summed by all the data that it depends on.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from zlib import crc32

import bpy
import numpy as np
from bpy.types import ID, Object, Scene, ViewLayer

from ..blender import rna
from ..blender.clock import Clock, frame_range
from ..blender.evaluation import unless_deleted
from ..blender.rigid_bodies import active_bodies
from ..rig.cues import awaited_rigs
from ..rig.riding import rider_of
from ..rig.rigs import find_start, model_start
from ..scenery.changes import changing_data
from ..scenery.gravity import gravity_of
from ..scenery.parts import SceneryPart
from ..scenery.rules import may_have_faces
from ..scenery.watch import Watch
from .checksums import Checksums


def scene_sum(scene: Scene) -> int:
    """Of the settings for which Blender sends no update."""
    timing = (frame_range(scene), Clock.of(scene).fps)
    return crc32(repr((timing, gravity_of(scene), scene.unit_settings.scale_length)).encode())


class Sources:
    """Drop it when the file changes. It may not be used while drawing, since it reads the scenery."""

    def __init__(self, layer: ViewLayer, watch: Watch | None = None) -> None:
        """A `watch` may have read the scenery already."""
        self.scene, self._layer, self._watch = layer.id_data, layer, watch or Watch(lambda: None)
        self._sums = Checksums(self.scene)
        self._known: dict[Object, dict[str, int]] = {}
        self._of_part, self._has_settings = cache(self._read_part), cache(_has_settings)
        self._directs_rigs = cache(_directs_rigs)

    def of(self, start: Object) -> dict[str, int]:
        """Its settings take in its path and its marks, so those come first."""
        if start not in self._known:
            settings = start.wheelcaster
            self._known[start] = {
                "path": self._sums.of([unless_deleted(settings.path)]),
                "marks": self._sums.of_settings(start, settings.follow.marks)
                + sum(self._sums.of(self.parts.get(each, ())) for each in awaited_rigs(self.scene, start)),
                **self._shared,
                "props": self._props if settings.delivery.made.collider else 0,
                "settings": self._sums.of(self.parts[start] + self.parts.get(rider_of(start), [])),
            }
        return self._known[start]

    def of_rig(self, start: Object) -> int:
        """All that is its own. Other rigs know it by this, which outlasts a new name."""
        return self.of(start)["settings"]

    def read_ahead(self) -> Iterator[None]:
        """Does the slow part of `of`, an object at a time. With no bake to compare, there is none."""
        objects = list(self.scene.objects)
        if not any(obj.wheelcaster.rest.held for obj in objects):
            return
        for obj in objects:
            self._directs_rigs(obj)
            self._has_settings(obj)
            yield
        for part in self._scenery[0]:
            self._of_part(part)
            yield
        for obj in (*self._scenery[1], *(part for parts in self.parts.values() for part in parts)):
            self._sums.of([obj])
            yield

    @cached_property
    def parts(self) -> dict[Object, list[Object]]:
        """Those of each rig that its bake depends on. Cameras and other extras are not among them."""
        parts = defaultdict(list)
        for obj in self.scene.objects:
            start = model_start(obj)
            if start and ((obj.wheelcaster.collide and may_have_faces(obj)) or self._has_settings(obj)):
                parts[start].append(obj)
        return dict(parts)

    @cached_property
    def bodies(self) -> dict[Object, Object]:
        """The body of each rig that has one."""
        pairs = ((start, part) for start, parts in self.parts.items() for part in parts)
        return {start: part for start, part in pairs if part.wheelcaster.role == "BODY"}

    @cached_property
    def _shared(self) -> dict[str, int]:
        still, moving = self._scenery
        groups = filter(_has_settings, self.scene.collection.children_recursive)
        return {
            "scenery": sum(map(self._of_part, still)) + self._sums.of(moving),
            "roads": self._sums.of(filter(self._directs_rigs, self.scene.objects))
            + sum(self._sums.of_settings(group, [group.wheelcaster]) for group in groups),
            "scene": scene_sum(self.scene) + self._sums.of([self.scene]),
        }

    @cached_property
    def _props(self) -> int:
        """A bake stores how they fall, in the cache of the rigid-body world."""
        return self._sums.of(active_bodies(self.scene))

    @cached_property
    def _blocks(self) -> dict[int, ID]:
        return {block.session_uid: block for block in (*bpy.data.objects, *bpy.data.materials)}

    @cached_property
    def _scenery(self) -> tuple[list[SceneryPart], list[Object]]:
        """What stands still, and the objects that may not, if only because they depend on a rig."""
        reading, changing = self._watch.current(self._layer), changing_data(rigs_move=True)
        owners = {part.origin.owner.uid for part in reading.parts}
        moving = {uid for uid in owners if self._blocks.get(uid) in changing}
        moving.update(mover.uid for mover in reading.movers)
        still = [part for part in reading.parts if part.origin.owner.uid not in moving]
        return still, [self._blocks[uid] for uid in moving & self._blocks.keys()]

    def _read_part(self, part: SceneryPart) -> int:
        """The extras read settings too, such as what is loose, from the object and material that are hit."""
        origin, blocks = part.origin, self._blocks
        holders = [each and blocks.get(each.uid) for each in (origin.owner, origin.source, *origin.materials)]
        settings = [
            (index, self._sums.of_settings(each, [each.wheelcaster]))
            for index, each in enumerate(holders)
            if each and self._has_settings(each)
        ]
        value = crc32(repr((part.surface.digest, part.solid, settings)).encode())
        slots = origin.slots if any(index > 1 for index, _ in settings) else None
        for array in (
            part.matrices + 0.0,
            part.friction,
            () if slots is None else slots,
        ):  # -0.0 + 0.0 is 0.0
            value = crc32(np.ascontiguousarray(array).data, value)
        return value


def _has_settings(block: ID | None) -> bool:
    """Whether any of ours is off its default. Collide says only what is no scenery, so it does not count."""
    root = getattr(block, "wheelcaster", None)
    stored = rna.walk(root, ~rna.SettingKind.RECORD, only_set=True) if root else ()
    return any(
        name != "collide" and value != getattr(group.bl_rna.properties[name], "default", None)
        for group, name, value in stored
    )


def _directs_rigs(obj: Object) -> bool:
    """Whether it is a stop line, a road or the like, which acts on rigs that do not point to it."""
    if obj.wheelcaster.role in ("PROBE", "WHEEL", "SIGNAL_HEAD") or find_start(obj):
        return False
    return (
        obj.wheelcaster.role != "NONE"
        or obj.wheelcaster.road.enabled
        or _has_settings(obj.data)
        or (not (obj.type == "MESH" and obj.wheelcaster.collide) and _has_settings(obj))
    )
