"""Finds linked data that a scene uses and that Blender could not load."""

import bpy
from bpy.types import ID, Scene

from ..notes import Kind, Note
from .changes import shaping_data


def missing_links(scene: Scene) -> list[Note]:
    """A sentence for each library that lacks something which may be scenery, or move or shape it."""
    blocks = (*shaping_data(), *bpy.data.materials, *bpy.data.actions, *bpy.data.scenes)
    missing = [block for block in blocks if block.is_missing]
    users = bpy.data.user_map() if missing else {}
    found = {block.library: block for block in missing if scene in _all_users(block, users)}
    return [
        Note(
            f'"{block.name}" is missing from the library "{library.filepath}". '
            "Restore that file, or use File > External Data > Find Missing Files.",
            Kind.SCENERY,
        )
        for library, block in found.items()
    ]


def _all_users(block: ID, users: dict[ID, set[ID]]) -> set[ID]:
    reached, pending = set[ID](), [block]
    while pending:
        more = users.get(pending.pop(), set()) - reached
        reached |= more
        pending += more
    return reached
