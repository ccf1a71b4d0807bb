"""Finds the objects that serve to shape others."""

from collections.abc import Iterable

import bpy
from bpy.types import ID, Object

from ..blender import pointers


def operands(users: Iterable[Object]) -> dict[Object, set[str]]:
    """The objects that the modifiers of `users` work with, each with the types of those modifiers."""
    found: dict[Object, set[str]] = {}
    known: dict[ID, set[Object]] = {}

    def objects_in(block: ID) -> set[Object]:
        if block not in known:
            known[block] = {block} if isinstance(block, Object) else set(getattr(block, "all_objects", ()))
            if isinstance(block, bpy.types.NodeTree):
                inner = (each for holder in pointers.node_holders(block) for each in pointers.targets(holder))
                known[block] = known[block].union(*map(objects_in, inner))
        return known[block]

    for modifier in (each for user in users for each in user.modifiers if each.show_render):
        for holder in pointers.modifier_holders(modifier):
            for obj in set[Object]().union(*map(objects_in, pointers.targets(holder))) - {modifier.id_data}:
                found.setdefault(obj, set()).add(modifier.type)
    return found
