"""The pointers from one data-block to others: finding them, and turning them to copies."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import bpy
from bpy.types import ID, Modifier, NodeTree, Object, PropertyGroup


def local_copy(original: ID) -> ID:
    """A copy that is no override, which Blender would take for the root of the original's hierarchy."""
    obj = original.copy()
    return obj.make_local(clear_liboverride=True) if obj.override_library else obj


def holders(obj: Object, of_data: bool = True) -> Iterator[Any]:
    """An object's modifiers, constraints and driver targets, all of which can point at other data-blocks."""
    for modifier in obj.modifiers:
        yield from modifier_holders(modifier)
    for owner in (obj, *(obj.pose.bones if obj.pose else ())):
        for constraint in owner.constraints:
            yield from (constraint, *getattr(constraint, "targets", ()))
    for animated in (obj, obj.data, getattr(obj.data, "shape_keys", None)) if of_data else (obj,):
        if animated and animated.animation_data:
            for curve in animated.animation_data.drivers:
                yield from (target for variable in curve.driver.variables for target in variable.targets)


def modifier_holders(modifier: Modifier) -> Iterator[Any]:
    yield modifier
    if inputs := getattr(getattr(modifier, "properties", None), "inputs", None):  # from Blender 5.2 on
        sockets = (getattr(inputs, field.identifier) for field in inputs.bl_rna.properties)
        yield from (socket for socket in sockets if hasattr(socket, "value"))


def node_holders(tree: NodeTree) -> Iterator[Any]:
    """The nodes of a tree, and those of their inputs that can point at an object or a collection."""
    for node in tree.nodes:
        yield node
        yield from (socket for socket in node.inputs if socket.type in ("OBJECT", "COLLECTION"))


def groups(group: PropertyGroup) -> Iterator[PropertyGroup]:
    """A property group, and all within it that hold anything."""
    yield group
    for setting in group.bl_rna.properties:
        holds_groups = setting.is_runtime and setting.type in ("POINTER", "COLLECTION")
        if holds_groups and group.is_property_set(setting.identifier):
            value = getattr(group, setting.identifier)
            for inner in value if setting.type == "COLLECTION" else (value,):
                if isinstance(inner, PropertyGroup):
                    yield from groups(inner)


def targets(holder: Any) -> list[ID]:
    return [block for block, _ in _pointers(holder)]


def repoint(holder: Any, replacement: Callable[[ID], ID | None]) -> None:
    """Turns each pointer to its target's `replacement`, if there is one."""
    for block, point_at in _pointers(holder):
        if new := replacement(block):
            point_at(new)


def _pointers(holder: Any) -> Iterator[tuple[ID, Callable[[ID], None]]]:
    for setting in holder.bl_rna.properties:
        if setting.type == "POINTER" and not setting.is_readonly:
            value = getattr(holder, setting.identifier)
            if isinstance(value, ID):
                yield value, partial(setattr, holder, setting.identifier)
    if isinstance(holder, bpy.types.NodesModifier) and not hasattr(holder, "properties"):
        for key, value in holder.items():
            if isinstance(value, ID):
                yield value, partial(holder.__setitem__, key)
