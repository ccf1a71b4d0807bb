"""What each rig's bake is made from, as one checksum for each thing that a user may change."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from zlib import crc32

import bpy
from bpy.types import Object, Scene, ViewLayer

from ..blender.clock import Clock, frame_range
from ..blender.evaluation import unless_deleted
from ..blender.movement import may_appear
from ..rig.rigs import find_start
from ..rig.traffic import cars_among, groups_in, is_traffic, lanes_of, stop_lines_in
from ..scenery.gravity import gravity_of
from ..scenery.rules import Rules, may_have_faces
from .checksums import Checksums


def scene_sum(scene: Scene) -> int:
    timing = (frame_range(scene), Clock.of(scene).fps, scene.wheelcaster.keys_per_frame)
    return crc32(repr((timing, gravity_of(scene), scene.unit_settings.scale_length)).encode())


class Sources:
    """Drop it when the file changes."""

    def __init__(self, layer: ViewLayer, sums: Checksums | None = None) -> None:
        self._layer, self._scene, self._sums = layer, layer.id_data, sums or Checksums()
        self._scene_sum = scene_sum(self._scene)

    def of(self, start: Object) -> dict[str, int]:
        """Its settings take in its path and its marks, so those come first."""
        settings = start.wheelcaster
        marks = settings.follow.marks
        deleted = sum(not unless_deleted(mark.object) for mark in marks)
        return {
            "path": self._sums.of([unless_deleted(settings.path)]),
            "marks": self._sums.of_list(start, marks) + deleted,
            "scenery": self._scenery_sum,
            **({"roads": self._roads_sum} if is_traffic(start) else {}),
            "scene": self._scene_sum,
            "settings": self.of_settings(start),
        }

    def of_settings(self, start: Object) -> int:
        return self._sums.of(self.parts[start])

    @cached_property
    def all_settings(self) -> set[int]:
        """A rig that another has met is known by its sum, which outlasts a new name."""
        return set(map(self.of_settings, self.parts))

    def read_ahead(self) -> Iterator[None]:
        """Does the slow part of `of`, an object at a time. With no bake to compare, there is none."""
        parts = [part for each in self.parts.values() for part in each]
        if any(part.wheelcaster.rest.held for part in parts):
            for obj in (*self._scenery, *parts):
                self._sums.of([obj])
                yield

    @cached_property
    def parts(self) -> dict[Object, list[Object]]:
        """Those of each rig that its bake depends on. Cameras and other extras are not among them.

        Nor are the models of traffic, which would take a thousand cars seconds to look over.
        """
        parts, traffic = defaultdict(list), set(cars_among(self._scene.objects))
        for obj in self._scene.objects:
            start = find_start(obj)
            if start and (
                obj == start or obj.wheelcaster.role == "BODY" or (start not in traffic and self.counts(obj))
            ):
                parts[start].append(obj)
        return parts

    def counts(self, part: Object) -> bool:
        settings = part.wheelcaster
        return (
            settings.role != "NONE"
            or (settings.collide and may_have_faces(part))
            or settings.rigging.lies_flat
        )

    @cached_property
    def _scenery(self) -> list[Object]:
        rules, layer = Rules(self._scene), self._layer
        with bpy.context.temp_override(area=None):  # Local View hides nothing from a bake.
            shown = [obj for obj in layer.objects if may_appear(obj) or obj.visible_get(view_layer=layer)]
        members = shown if rules.only is None else rules.only
        return [obj for obj in members if may_have_faces(obj) and not rules.why_not(obj)]

    @cached_property
    def _roads_sum(self) -> int:
        lanes = [curve for group in groups_in(self._scene) for curve in lanes_of(group)]
        return self._sums.of([*lanes, *stop_lines_in(self._scene)])

    @cached_property
    def _scenery_sum(self) -> int:
        return self._sums.of(self._scenery)
