"""The vertices of a model, with the bones that move them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...physics.arrays import Floats, Integers
from ...physics.gait.skeleton import PosedSkeleton, SkinPoints
from ...physics.vectors import Vec3
from .armature import Armature

MAX_VERTICES = 40_000  # A mesh with more has only so many read, since weights come one at a time.
MAX_BONES = 4  # The strongest so many of a vertex's bones count.

Weights = list[tuple[float, str]]  # Each has the name of its bone.


@dataclass(frozen=True)
class Skin:
    points: Floats  # (V, 3), in the armature's frame with its bones at rest
    joints: Integers  # (V, MAX_BONES), the strongest first
    weights: Floats  # (V, MAX_BONES). Each row adds up to 1.
    rests: Floats  # as on `Armature`

    def pick(self, vertices: Integers) -> SkinPoints:
        points, joints = (
            np.pad(self.points[vertices], ((0, 0), (0, 1)), constant_values=1),
            self.joints[vertices],
        )
        return {
            joint: points
            @ np.linalg.inv(self.rests[joint]).T
            * (self.weights[vertices] * (joints == joint)).sum(axis=1, keepdims=True)
            for joint in np.unique(joints).tolist()
        }

    def posed(self, posed: PosedSkeleton) -> Floats:
        """Gives (V, 3) in the figure's frame, at the first sample."""
        matrices = np.array([posed.matrices(joint)[0] for joint in range(len(self.rests))])
        blended = np.einsum(
            "vb,vbij->vij", self.weights, (matrices @ np.linalg.inv(self.rests))[self.joints, :3]
        )
        return np.einsum("vij,vj->vi", blended[..., :3], self.points) + blended[..., 3]


def is_skinned_to(obj: Object, armature: Object) -> bool:
    modified = any(each.type == "ARMATURE" and each.object == armature for each in obj.modifiers)
    return obj.type == "MESH" and (modified or (obj.parent == armature and obj.parent_type != "OBJECT"))


def read_skin(armature: Armature, objects: Iterable[Object]) -> Skin | None:
    """Gives None if the armature moves none of the objects."""
    parts = []
    to_armature = np.linalg.pinv(_rest_matrix(armature.obj))
    for obj in objects:
        if is_skinned_to(obj, armature.obj) and (found := _mesh_skin(obj, armature)):
            matrix = to_armature @ _rest_matrix(obj)
            parts.append((found[0] @ matrix[:3, :3].T + matrix[:3, 3], *found[1:]))
    if not parts:
        return None
    points, joints, weights = map(np.concatenate, zip(*parts, strict=True))
    return Skin(points, joints, weights / weights.sum(axis=1, keepdims=True), armature.rests)


def parent_matrix(obj: Object) -> Floats:
    """Takes an object's own transform to the world, with every bone at rest, even if it is hidden."""
    if obj.parent is None:
        return np.eye(4)
    link = obj.matrix_parent_inverse
    if obj.parent_type == "BONE" and (bone := obj.parent.data.bones.get(obj.parent_bone)):
        link = bone.matrix_local @ Matrix.Translation((0, bone.length, 0)) @ link
    return _rest_matrix(obj.parent) @ np.array(link, np.float64)


def _rest_matrix(obj: Object) -> Floats:
    return parent_matrix(obj) @ np.array(obj.matrix_basis, np.float64)


def _mesh_skin(obj: Object, armature: Armature) -> tuple[Floats, Integers, Floats] | None:
    """Gives the fields of a `Skin`, in the mesh's frame. Figures that share the mesh read it once."""
    key = (obj.data, obj.parent_bone, *(each.type for each in obj.modifiers), *armature.joints)
    if key not in armature.shared:
        found = list(_vertices(obj, armature))
        bones = [(own + [(0.0, own[0][1])] * MAX_BONES)[:MAX_BONES] for _, own in found]
        joints = np.array([[armature.joints[name] for _, name in own] for own in bones])
        weights = np.array([[weight for weight, _ in own] for own in bones])
        armature.shared[key] = (np.array([point for point, _ in found]), joints, weights) if found else None
    return armature.shared[key]


def _vertices(obj: Object, armature: Armature) -> Iterator[tuple[Vec3, Weights]]:
    vertices = obj.data.vertices
    is_rigid = obj.parent == armature.obj and obj.parent_type == "BONE" and obj.parent_bone in armature.joints
    bones = armature.obj.data.bones
    names = {
        group.index: group.name
        for group in obj.vertex_groups
        if group.name in bones and bones[group.name].use_deform
    }
    is_mirrored = any(each.type == "MIRROR" and each.use_axis[0] for each in obj.modifiers)
    flipped = {name: other for name in names.values() if (other := bpy.utils.flip_name(name)) in bones}
    for index in range(0, len(vertices), len(vertices) // MAX_VERTICES + 1):
        (x, y, z), groups = vertices[index].co, vertices[index].groups
        weights = [(each.weight, names[each.group]) for each in groups if each.group in names and each.weight]
        if weights := [(1.0, obj.parent_bone)] if is_rigid else sorted(weights, reverse=True):
            yield (x, y, z), weights
            if is_mirrored:
                yield (-x, y, z), [(weight, flipped.get(name, name)) for weight, name in weights]
