"""Finds the objects that may change from frame to frame, without stepping through any frames.

It errs on the side of change: a wrong guess that way costs only time.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import bpy
from bpy.types import ID, Object

from ..blender.movement import playing_curves
from ..blender.pointers import targets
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
_SIMULATING_MODIFIERS = {"CLOTH", "DYNAMIC_PAINT", "FLUID", "SOFT_BODY"}
_TIMED_MODIFIERS = {"BUILD", "EXPLODE", "MESH_CACHE", "WAVE"}
# Unless they point to other data, these do not care where their object is.
_SELF_CONTAINED_MODIFIERS = {"ARRAY", "BEVEL", "MIRROR", "MULTIRES", "SOLIDIFY", "SUBSURF", "TRIANGULATE"}
_TIMED_CONSTRAINTS = {"CAMERA_SOLVER", "FOLLOW_TRACK", "OBJECT_SOLVER"}
_TIMED_NODES = {"GeometryNodeBake", "GeometryNodeInputSceneTime", "GeometryNodeSimulationOutput"}


def changing_data(rigs_move: bool = False) -> set[ID]:
    """All data that depends on time, directly or through other data.

    Unless `rigs_move`, they are taken to stand still, or one bake would move the scenery for the next.
    """
    rigged = set(filter(moves_with_rig, bpy.data.objects))
    blocks = [block for block in shaping_data() if rigs_move or block not in rigged]
    return with_dependents([block for block in blocks if block in rigged or _is_timed(block)], blocks)


def with_dependents(pending: list[ID], blocks: list[ID]) -> set[ID]:
    """The `pending` data, and all among the `blocks` that depends on it."""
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


def is_simulated(block: ID) -> bool:
    """Whether an object's shape at one frame follows from that at the frame before."""
    return isinstance(block, Object) and (
        any(modifier.type in _SIMULATING_MODIFIERS for modifier in block.modifiers)
        or any(modifier.type == "NODES" and len(modifier.bakes) for modifier in block.modifiers)
        or any(each.settings.type != "HAIR" or each.use_hair_dynamics for each in block.particle_systems)
        or bool(block.rigid_body and block.rigid_body.type == "ACTIVE")
    )


def keeps_shape(obj: Object, changing: set[ID]) -> bool:
    """Whether an object's modifiers and data give the same mesh at every frame, however it moves."""
    paths = (curve.data_path for curve in playing_curves(obj))
    return not (
        obj.data in changing
        or (obj.modifiers and any(path.startswith("modifiers[") for path in paths))
        or any(each.type not in _SELF_CONTAINED_MODIFIERS or targets(each) for each in obj.modifiers)
    )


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
            or is_simulated(block)
        )
    if isinstance(block, bpy.types.NodeTree):
        return any(node.bl_idname in _TIMED_NODES for node in block.nodes)
    if isinstance(block, bpy.types.Image):
        return block.source in {"MOVIE", "SEQUENCE"}
    if isinstance(block, bpy.types.Volume):
        return block.is_sequence
    return isinstance(block, bpy.types.CacheFile)
