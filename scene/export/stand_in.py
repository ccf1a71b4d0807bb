"""Puts a copy of each of a rig's objects on the stage, with a plain transform that follows the clip."""

from contextlib import ExitStack

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...physics.arrays import Floats
from ..blender import pointers
from .clip import Node
from .matrices import distortion, inverse, is_sheared
from .parts import PartMesh, has_shape, is_shown, leave_out_squash, shapes_of, skinning, transform
from .stage import Bone, Stage


def stage_objects(stage: Stage, meshes: bool, deforms: bool, undo: ExitStack) -> dict[Object, Object]:
    """Gives each part's stand-in. A caster's is an empty. `deforms` says whether meshes may change shape."""
    clip = stage.clip
    nodes = [node for node in clip.nodes if not node.bone]
    parts, distortions = {node.obj for node in nodes}, _distortions(nodes)
    reshaped = [node.obj for node in nodes if node in distortions and meshes and has_shape(node.obj)]
    shapes = shapes_of(clip.scene, clip.first_frame, reshaped, parts, undo)
    names = {part: part.name for part in parts}
    stand_ins: dict[Object, Object] = {}
    for node in nodes:
        part, name = node.obj, names[node.obj]
        if part.type == "ARMATURE":
            obj = stage.add_armature(name, _bones(node, clip.nodes))
        elif part in shapes:
            obj = _reshaped(stage, name, shapes[part], distortions[node])
            for modifier in skinning(part, parts):
                obj.modifiers.new(modifier.name, "ARMATURE").object = modifier.object
        elif is_shown(part) and (meshes or not has_shape(part)):
            obj = _copy(stage, node, name, deforms)
        else:
            obj = stage.add_new(name)
        stand_ins[part] = obj
        if node.parent:
            _hang(obj, stand_ins[node.parent.obj], node.parent.bone)
        local = (
            distortions.get(node.parent, np.eye(4)) @ node.local @ inverse(distortions.get(node, np.eye(4)))
        )
        stage.move(
            obj, local, node.moves and (part.wheelcaster.rest.held or bool(np.ptp(local, axis=0).any()))
        )
    for obj in stand_ins.values():
        for holder in pointers.holders(obj):
            pointers.repoint(holder, stand_ins.get)
    return stand_ins


def _distortions(nodes: list[Node]) -> dict[Node | None, Floats]:
    """No format holds a shear. So it goes into the mesh, as does any uneven scale that could cause one."""
    parents = {node.parent for node in nodes}
    found: dict[Node | None, Floats] = {}
    for node in nodes:
        if node.obj.type != "ARMATURE" and (node in parents or is_sheared(node.world[:1])):
            stretch = distortion(node.world[0])
            if not np.array_equal(stretch, np.eye(4)):
                found[node] = stretch
    return found


def _bones(armature: Node, nodes: list[Node]) -> list[Bone]:
    poses, bones = {armature: np.eye(4)}, []
    for node in nodes:
        if node.obj == armature.obj and node.bone and node.parent:
            bone = node.obj.data.bones[node.bone]
            poses[node], rest = poses[node.parent] @ node.local, np.array(bone.matrix_local, np.float64)
            motion = poses[node] @ inverse(rest)
            bones.append(Bone(node.bone, node.parent.bone, rest, motion, bone.length, bone.use_deform))
    return bones


def _reshaped(stage: Stage, name: str, shapes: list[PartMesh], stretch: Floats) -> Object:
    for shape in shapes:
        transform(shape.mesh, stretch @ shape.matrix)
    obj = stage.add_new(name, shapes[0].mesh if shapes else None)
    for index, shape in enumerate(shapes[1:], 2):
        stage.add_new(f"{name} {index}", shape.mesh, obj)
    return obj


def _copy(stage: Stage, node: Node, name: str, deforms: bool) -> Object:
    copy = stage.add(pointers.local_copy(node.obj), name)
    copy.hide_viewport = False
    if not deforms:
        leave_out_squash(copy)
    copy.animation_data_clear()
    copy.constraints.clear()
    copy.delta_location, copy.delta_rotation_quaternion, copy.delta_scale = (0, 0, 0), (1, 0, 0, 0), (1, 1, 1)
    for setting in ("wheelcaster", "wheelcaster_stamps"):  # USD and Alembic would write them out.
        copy.property_unset(setting)
    if any(curve.owner != node.obj for curve in node.curves):
        copy.data = stage.own(copy.data.copy().make_local())
        for owner in filter(None, (copy.data, getattr(copy.data, "shape_keys", None))):
            owner.animation_data_clear()
    for curve in node.curves:
        if isinstance(curve.owner, bpy.types.Key):
            stage.key(copy.data.shape_keys, curve)
        elif curve.owner != node.obj or (deforms and not curve.channel):
            stage.key(copy if curve.owner == node.obj else copy.data, curve)
    return copy


def _hang(obj: Object, parent: Object, bone: str) -> None:
    obj.parent = parent
    if bone:  # Blender hangs a child from the tail, and the clip's matrices are from the head.
        obj.parent_type, obj.parent_bone = "BONE", bone
        obj.matrix_parent_inverse = Matrix.Translation((0, -parent.data.bones[bone].length, 0))
