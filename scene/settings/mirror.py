"""Keeps a shot's settings on linked rigs through a save without Wheelcaster.

Blender drops the overrides of properties that it does not know. So a saved file also holds them in a plain
custom property of each scene, which is there only while Wheelcaster is not.
"""

from collections.abc import Iterator
from typing import Any

import bpy
from bpy.types import ID, PropertyGroup

_KEY = "wheelcaster_overrides"
_NOTHING = "wheelcaster_nothing"  # It stands for an empty pointer, which a custom property cannot hold.


def store() -> None:
    for scene in (scene for scene in bpy.data.scenes if not scene.library):
        blocks = (*scene.objects, *scene.collection.children_recursive)
        entries = [
            {"block": block, "settings": changes, "stamps": block.wheelcaster_stamps}
            for block in blocks
            if (asset := _asset_of(block)) and (changes := _changes(block.wheelcaster, asset.wheelcaster))
        ]
        # While an asset's file is missing there is nothing to compare with, and the last mirror has to do.
        if entries and _KEY not in scene:
            scene[_KEY] = entries


def restore() -> None:
    for entry in (entry for entries in _mirrors() for entry in entries):
        if (block := entry.get("block")) and _asset_of(block):
            _apply(block.wheelcaster, entry["settings"])
            if block.wheelcaster_stamps != entry["stamps"]:
                block.wheelcaster_stamps = entry["stamps"]
            block.update_tag()
    drop()


def drop() -> None:
    """Its pointers would count as uses of the paths and the takes."""
    for scene in bpy.data.scenes:
        if not scene.library and _KEY in scene:
            blocks = (entry.get("block") for entry in scene[_KEY])
            if all(_asset_of(block) for block in blocks if block and block.override_library):
                del scene[_KEY]


def _mirrors() -> Iterator[Any]:
    return (scene[_KEY] for scene in bpy.data.scenes if not scene.library and _KEY in scene)


def _asset_of(block: ID) -> ID | None:
    asset = block.override_library and not block.library and block.override_library.reference
    return asset if asset and not asset.is_missing else None


def _changes(group: PropertyGroup, asset: PropertyGroup | None) -> dict[str, Any]:
    """The stored values that differ from the asset's. A list has its items under their indices."""
    changes: dict[str, Any] = {}
    for name in {*group.keys(), *(asset.keys() if asset else ())} & set(group.bl_rna.properties.keys()):
        field, value, theirs = group.bl_rna.properties[name], getattr(group, name), getattr(asset, name, None)
        if field.type == "COLLECTION":
            originals = dict(enumerate(theirs or ()))
            items = {str(at): _changes(item, originals.get(at)) for at, item in enumerate(value)}
            if len(items) > len(originals) or any(items.values()):
                changes[name] = items
        elif isinstance(value, PropertyGroup):
            if inner := _changes(value, theirs):
                changes[name] = inner
        elif asset is None or _comparable(value) != _comparable(theirs):
            changes[name] = _stored(group, field)
    return changes


def _stored(group: PropertyGroup, field: Any) -> Any:
    value = getattr(group, field.identifier)
    if field.type == "POINTER":
        return value or _NOTHING
    if field.identifier in group:
        return group[field.identifier]
    return field.enum_items[value].value if field.type == "ENUM" else _comparable(value)


def _comparable(value: Any) -> Any:
    return [*value] if hasattr(value, "__len__") and not isinstance(value, str) else value


def _apply(group: PropertyGroup, changes: Any) -> None:
    """Values are written as they are stored, since choosing a take or a tractor would change more."""
    for name, value in changes.items():
        if (field := group.bl_rna.properties.get(name)) is None:
            continue
        current = getattr(group, name)
        if field.type == "COLLECTION":
            for index in range(len(value)):
                _apply(current[index] if index < len(current) else current.add(), value[str(index)])
        elif isinstance(current, PropertyGroup):
            _apply(current, value)
        elif field.type == "POINTER" and not isinstance(value, ID):
            group.property_unset(name)
        elif _comparable(_stored(group, field)) != _comparable(value):
            group.property_unset(name)
            group[name] = value
