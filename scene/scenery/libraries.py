"""Finds what a scene uses and Blender has left out: linked data that is missing, and Python drivers."""

from collections.abc import Iterable

import bpy
from bpy.types import ID, Object, Scene

from ..blender.mesh import SURFACE_TYPES
from ..errors import SceneError
from ..notes import Kind, Note
from ..rig.rigs import START_ROLES, find_role
from .changes import shaping_data


def check_whole(scene: Scene) -> None:
    """Refuses a scene in which a bake would meet other scenery than the render does. Evaluate it first."""
    if faults := [
        *map(str, missing_links(scene)),
        *blocked_drivers(scene, filter(_shapes_a_bake, scene.objects)),
    ]:
        raise SceneError(" ".join(faults))


def blocked_drivers(scene: Scene, needed: Iterable[Object]) -> list[str]:
    """A driver that Blender was not allowed to run leaves its object standing still."""
    blocked = [
        block
        for block in (shaping_data() if bpy.app.autoexec_fail else ())
        for curve in getattr(getattr(block, "animation_data", None), "drivers", ())
        if not (curve.mute or curve.driver.is_valid or curve.driver.is_simple_expression)
        and curve.driver.type == "SCRIPTED"
        and curve.data_path != "color"
    ]
    users = bpy.data.user_map() if blocked else {}
    users.pop(scene, None)
    felt = set(needed) if blocked else set()
    return [
        f'"{block.name}" has a Python driver that was not run. If you trust the file, open it with Trusted '
        "Source on, or pass --run-scripts."
        for block in blocked
        if felt & {block, *_all_users(block, users)}
    ][:1]


def _shapes_a_bake(obj: Object) -> bool:
    is_solid = obj.wheelcaster.collide and (obj.type in SURFACE_TYPES or obj.is_instancer)
    return obj.wheelcaster.role in START_ROLES or (is_solid and not find_role(obj, "BODY"))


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
