"""Makes and finds the objects of a bake's extras. `rig/ownership.py` decides which may be changed."""

from collections.abc import Callable
from typing import Any

import bpy
from bpy.types import ID, Mesh, Object

from ...blender.hierarchy import collections_of
from ...notes import Kind, Note
from ...rig import ownership
from ...rig.assemble import attach
from ...rig.rigs import Rig, find_start


def new_object(rig: Rig, label: str, data: ID, parent: Object) -> Object:
    """An object beside the rig's others, which nothing takes for scenery or for part of the body's shape."""
    name = f"{rig.start.name} {label}"
    if not data.users:  # Data that is shared keeps its name.
        data.name = name
    obj = attach(collections_of(rig.start)[0], name, data, parent)
    obj.wheelcaster.collide = False
    return obj


def adopt(rig: Rig, kind: str, obj: Object) -> Object:
    setattr(rig.start.wheelcaster.delivery.made, kind, obj)
    ownership.stamp(obj, kind)
    return obj


def find(rig: Rig, kind: str) -> Object | None:
    """The extra that an earlier bake made. One that the user has deleted, or taken off the rig, is not."""
    obj = getattr(rig.start.wheelcaster.delivery.made, kind)
    return obj if obj and collections_of(obj) and find_start(obj) == rig.start else None


def is_remodelled(obj: Object) -> bool:
    """Whether the user has edited or replaced its mesh, or converted it to a curve or the like."""
    if obj.type != "MESH":
        return "type" in ownership.changes(obj) if ownership.is_stamped(obj) else obj.type != "CAMERA"
    if obj.mode != "OBJECT":  # Until it leaves that mode, the mesh lacks the edits and cannot be rewritten.
        with bpy.context.temp_override(object=obj, active_object=obj):
            bpy.ops.object.mode_set(mode="OBJECT")
    return "geometry" in ownership.changes(obj.data) or (
        ownership.is_stamped(obj) and not ownership.is_stamped(obj.data)
    )


def let_go(rig: Rig, kind: str, obj: Object) -> Note:
    """Makes a remodelled extra the user's. Returns a note for the user."""
    ownership.disown(obj)
    setattr(rig.start.wheelcaster.delivery.made, kind, None)
    return Note(
        f'"{obj.name}" is yours from now on, as you have changed its geometry. Bakes leave it alone.',
        Kind.KEPT,
        obj,
    )


def emptied_mesh(obj: Object) -> Mesh:
    """The object's mesh with its materials and no geometry."""
    obj.data.clear_geometry()
    return obj.data


def shared(blocks: Any, name: str, build: Callable[..., ID], *arguments: object) -> Any:
    """The file's material or node group of this name, with the user's changes, or else a new one."""
    block = blocks.get((name, None))
    if block is None:
        block = build(name, *arguments)
        ownership.stamp(block)
    return block
