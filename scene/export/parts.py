"""Which objects an export holds, and their geometry."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Depsgraph, Mesh, Modifier, Object, Scene
from mathutils import Matrix

from ...physics.arrays import Floats
from ..blender.evaluation import unless_deleted
from ..blender.mesh import SURFACE_TYPES
from ..blender.scratch import ScratchScene
from ..rig import ownership
from ..rig.rigs import START_ROLES, Rig


class PartMesh(NamedTuple):
    mesh: Mesh  # a new one, with its modifiers applied and its materials its own
    matrix: Floats  # in the frame of the part that it belongs to


def parts_of(rig: Rig) -> list[Object]:
    """Each comes after its parent. Of a bake's extras, only cameras mean anything in another program."""
    extras = rig.start.wheelcaster.delivery.made
    held = (getattr(extras, field.identifier) for field in extras.bl_rna.properties)
    left_out = {obj for obj in held if isinstance(obj, Object) and obj.type != "CAMERA"}
    children: dict[Object, list[Object]] = {}
    for obj in sorted(rig.start.children_recursive, key=asset_name):
        if obj not in left_out and obj.wheelcaster.role not in START_ROLES and unless_deleted(obj):
            children.setdefault(obj.parent, []).append(obj)
    parts = [rig.start]
    for part in parts:
        parts += children.get(part, ())
    return parts


def asset_name(obj: Object) -> str:
    """An override's own name depends on what else is in the shot."""
    return (obj.override_library.reference if obj.override_library else obj).name


def is_shown(obj: Object) -> bool:
    return obj.wheelcaster.role != "WHEEL" and not obj.hide_render


def has_shape(obj: Object) -> bool:
    return is_shown(obj) and (obj.type in SURFACE_TYPES or obj.is_instancer)


def skinning(obj: Object, parts: Collection[Object]) -> list[Modifier]:
    """The modifiers by which an armature of the rig bends the object."""
    return [m for m in obj.modifiers if m.type == "ARMATURE" and m.show_viewport and m.object in parts]


def leave_out_squash(copy: Object) -> None:
    """Turns off tyre squash, for a file whose meshes cannot deform. There its flat spot would spin."""
    for modifier in ownership.parts(copy):
        if isinstance(modifier, Modifier):
            modifier.show_viewport = modifier.show_render = False


def shapes_of(
    scene: Scene, frame: int, wanted: Collection[Object], parts: Collection[Object], undo: ExitStack
) -> dict[Object, list[PartMesh]]:
    """The meshes that each wanted part shows, instances included, before any armature bends them."""
    shapes: dict[Object, list[PartMesh]] = {part: [] for part in wanted}
    before = set(bpy.data.meshes)
    with ScratchScene(scene, frame) as scratch:
        for copy in map(scratch.add_copy, wanted):
            leave_out_squash(copy)
            for modifier in skinning(copy, parts):
                modifier.show_viewport = False
        try:
            for copy, shape in _shapes(scratch.evaluate(frame)):
                shapes[scratch.originals[copy]].append(shape)
        finally:
            undo.callback(bpy.data.batch_remove, set(bpy.data.meshes) - before)
    return shapes


def transform(mesh: Mesh, matrix: Floats) -> None:
    mesh.transform(Matrix(matrix), shape_keys=True)
    if np.linalg.det(matrix) < 0:
        mesh.flip_normals()


def _shapes(depsgraph: Depsgraph) -> Iterator[tuple[Object, PartMesh]]:
    # A curve or a text is listed a second time, as a mesh.
    for item in depsgraph.object_instances:
        obj, owner = item.object, item.parent or item.object
        if obj.type != "MESH" or not item.show_self or not obj.data.polygons or not is_shown(obj.original):
            continue
        plain = not item.is_instance and not any(modifier.show_viewport for modifier in obj.modifiers)
        # Only a copy of the mesh itself keeps its shape keys.
        mesh = obj.original.data.copy().make_local() if plain else bpy.data.meshes.new_from_object(obj)
        for index, slot in enumerate(obj.material_slots[: len(mesh.materials)]):
            mesh.materials[index] = slot.material and slot.material.original
        matrix = np.eye(4)
        if item.is_instance:
            matrix = np.linalg.pinv(np.array(owner.matrix_world, np.float64)) @ np.array(item.matrix_world)
        yield owner.original, PartMesh(mesh, matrix)
