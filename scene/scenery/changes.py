"""Finds the objects that may change from frame to frame, without stepping through any frames.

It errs on the side of change: a wrong guess that way costs only time.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import bpy
from bpy.types import ID, Object

from .rules import moves_with_rig

# The kinds of data that can shape or place a surface.
_SHAPING = (
    "armatures",
    "cache_files",
    "collections",
    "curves",
    "hair_curves",
    "images",
    "lattices",
    "meshes",
    "metaballs",
    "node_groups",
    "objects",
    "particles",
    "pointclouds",
    "shape_keys",
    "textures",
    "volumes",
)
_TIMED_MODIFIERS = {
    "BUILD",
    "CLOTH",
    "DYNAMIC_PAINT",
    "EXPLODE",
    "FLUID",
    "MESH_CACHE",
    "SOFT_BODY",
    "WAVE",
}
_TIMED_CONSTRAINTS = {"CAMERA_SOLVER", "FOLLOW_TRACK", "OBJECT_SOLVER"}
_TIMED_NODES = {"GeometryNodeBake", "GeometryNodeInputSceneTime", "GeometryNodeSimulationOutput"}


def changing_data(rigs_move: bool = False) -> set[ID]:
    """All data that depends on time, directly or through other data.

    Unless `rigs_move`, they are taken to stand still, or one bake would move the scenery for the next.
    """
    rigged = set(filter(moves_with_rig, bpy.data.objects))
    blocks = [block for block in shaping_data() if rigs_move or block not in rigged]
    pending = [block for block in blocks if block in rigged or _is_timed(block)]
    if not pending:
        return set()
    users: dict[ID, set[ID]] = defaultdict(set, bpy.data.user_map(subset=blocks))
    for block, user in _unlisted_uses():
        users[block].add(user)
    unchanged = set(blocks).difference(pending)
    changing = set(pending)
    while pending:
        reached = users[pending.pop()] & unchanged
        unchanged -= reached
        changing |= reached
        pending += reached
    return changing


def shaping_data() -> Iterator[ID]:
    for kind in _SHAPING:
        yield from getattr(bpy.data, kind)


def _unlisted_uses() -> Iterator[tuple[Object, Object]]:
    """An object and one that depends on it without pointing to it."""
    for obj in bpy.data.objects:
        if obj.parent and obj.parent.instance_type in {"VERTS", "FACES"}:
            yield obj, obj.parent
    blobs = [obj for obj in bpy.data.objects if obj.type == "META"]
    yield from pairwise(blobs + blobs[:1])  # Metaballs melt into each other.


def _is_timed(block: ID) -> bool:
    data = getattr(block, "animation_data", None)
    if data and (data.action or data.drivers or data.nla_tracks):
        return True
    if isinstance(block, Object):
        return (
            any(modifier.type in _TIMED_MODIFIERS for modifier in block.modifiers)
            or any(constraint.type in _TIMED_CONSTRAINTS for constraint in block.constraints)
            or any(
                system.settings.type != "HAIR" or system.use_hair_dynamics
                for system in block.particle_systems
            )
            or bool(block.rigid_body and block.rigid_body.type == "ACTIVE")
        )
    if isinstance(block, bpy.types.NodeTree):
        return any(node.bl_idname in _TIMED_NODES for node in block.nodes)
    if isinstance(block, bpy.types.Image):
        return block.source in {"MOVIE", "SEQUENCE"}
    if isinstance(block, bpy.types.Volume):
        return block.is_sequence
    return isinstance(block, bpy.types.CacheFile)
