"""The one way in to a scene's rigs, for a bake, the preview and a live drive."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager

import bpy
from bpy.types import Depsgraph, Object, PropertyGroup, ViewLayer

from ..blender.evaluation import evaluated
from .rigs import model_start, starts_in
from .traffic import furniture_in, is_background


def reading_rigs(layer: ViewLayer) -> AbstractContextManager[Depsgraph]:
    """Within the block, the scene's rigs, furniture and all that their settings point to are evaluated.

    Of traffic and crowds only the start is read, so the parts of the others need `reading_parts`.
    """
    starts = starts_in(layer.id_data)
    cars = set(filter(is_background, starts))
    objects = _members({start for start in starts if start not in cars})
    return evaluated(layer, {*objects, *cars, *furniture_in(layer.id_data)})


def reading_parts(layer: ViewLayer, starts: Iterable[Object]) -> AbstractContextManager[Depsgraph]:
    """The same for a few rigs, which need not be in the scene."""
    return evaluated(layer, _members(set(starts)))


def _members(starts: set[Object]) -> set[Object]:
    objects = {obj for obj in bpy.data.objects if model_start(obj) in starts} if starts else set()
    for obj in list(objects):
        objects.update(_instanced_by(obj, set()))
        if obj in starts:
            objects.update(_targets(obj.wheelcaster))
    return objects


def _targets(settings: PropertyGroup) -> Iterator[Object]:
    """Paths, marks and whatever else the settings point to."""
    for field in settings.bl_rna.properties:
        if field.type in ("POINTER", "COLLECTION") and field.is_runtime:
            value = getattr(settings, field.identifier)
            for item in value if field.type == "COLLECTION" else [value]:
                if isinstance(item, Object):
                    yield item
                elif isinstance(item, PropertyGroup):
                    yield from _targets(item)


def _instanced_by(obj: Object, found: set[Object]) -> set[Object]:
    if obj.instance_type == "COLLECTION" and obj.instance_collection:
        for member in set(obj.instance_collection.all_objects) - found:
            found.add(member)
            _instanced_by(member, found)
    return found
