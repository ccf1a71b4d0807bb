"""Which objects an export holds, and their geometry."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Depsgraph, LayerCollection, Mesh, Modifier, Object, Scene
from mathutils import Matrix

from ...physics.arrays import Floats
from ..baking.extras.tyres.squash import KIND as SQUASH
from ..blender import animation
from ..blender.bulk import read
from ..blender.evaluation import layer_of, unless_deleted
from ..blender.hierarchy import holder_of
from ..blender.mesh import SURFACE_TYPES, positions
from ..blender.movement import playing_curves
from ..blender.scratch import ScratchScene
from ..rig import ownership
from ..rig.riding import rider_of
from ..rig.rigs import START_ROLES, Rig, attached_to
from ..rig.visibility import SWITCHES
from ..scenery.render_copies import RenderCopies, differing_data
from .matrices import distortion, inverse


class PartMesh(NamedTuple):
    mesh: Mesh  # a new one, with its modifiers applied and its materials its own
    matrix: Floats  # in the frame of the part that it belongs to


def parts_of(rig: Rig) -> list[Object]:
    """Each comes after its parent. Of a bake's extras, only cameras mean anything in another program."""
    extras = rig.start.wheelcaster.delivery.made
    held = (getattr(extras, field.identifier) for field in extras.bl_rna.properties)
    left_out = {obj for obj in held if isinstance(obj, Object) and obj.type != "CAMERA"}
    children: dict[Object, list[Object]] = {}
    for obj in sorted((*rig.start.children_recursive, *attached_to(rig.start)), key=asset_name):
        is_own = obj.wheelcaster.role not in START_ROLES or obj == rider_of(rig.start)
        if obj not in left_out and is_own and unless_deleted(obj):
            children.setdefault(holder_of(obj), []).append(obj)
    parts = [rig.start]
    for part in parts:
        parts += children.get(part, ())
    return parts


def asset_name(obj: Object) -> str:
    """An override's own name depends on what else is in the shot."""
    return (obj.override_library.reference if obj.override_library else obj).name


def may_vanish(obj: Object) -> bool:
    return any(curve.data_path == "hide_render" for curve in playing_curves(obj))


def shown_parts(scene: Scene, parts: Collection[Object]) -> set[Object]:
    """Those that render at any time. Their collections count unless they hide the whole model."""

    def rendered(branch: LayerCollection) -> Iterator[Object]:
        if not branch.collection.hide_render:
            yield from () if branch.exclude else branch.collection.objects
            yield from (obj for child in branch.children for obj in rendered(child))

    own = {
        obj for obj in parts if obj.wheelcaster.role != "WHEEL" and (not obj.hide_render or may_vanish(obj))
    }
    kept = own.intersection(rendered(layer_of(scene).layer_collection))
    return kept if any(map(has_shape, kept)) else own


def has_shape(obj: Object) -> bool:
    return obj.type in SURFACE_TYPES or obj.is_instancer


def skinning(obj: Object, parts: Collection[Object]) -> list[Modifier]:
    """The modifiers by which an armature of the rig bends the object."""
    return [m for m in obj.modifiers if m.type == "ARMATURE" and m.show_render and m.object in parts]


def leave_out_squash(copy: Object) -> None:
    """Its flat spot would spin in a mesh that cannot deform, and it knows only the scene's own frames."""
    for modifier in ownership.parts(copy, SQUASH):
        copy.modifiers.remove(modifier)


def shapes_of(
    scene: Scene, frame: int, wanted: Collection[Object], parts: Collection[Object], undo: ExitStack
) -> dict[Object, list[PartMesh]]:
    """The meshes that each wanted part renders, instances included, before any armature bends them."""
    shapes: dict[Object, list[PartMesh]] = {part: [] for part in wanted}
    before = set(bpy.data.meshes)
    with ScratchScene(scene, frame) as scratch:
        rendered = RenderCopies(scratch, scene, differing_data(scene) if wanted else set())
        for part in wanted:
            copy = scratch.add_copy(rendered.of(part) or part)
            leave_out_squash(copy)
            _reveal(scratch, copy)
            for modifier in skinning(part, parts):
                copy.modifiers[modifier.name].show_viewport = False
        try:
            for copy, shape in list(_shapes(scratch.evaluate(frame))):
                _keep_shape_keys(scratch, frame, copy, shape.mesh)
                shapes[scratch.originals[copy]].append(shape)
        finally:
            undo.callback(bpy.data.batch_remove, set(bpy.data.meshes) - before)
    return shapes


def transform(mesh: Mesh, matrix: Floats) -> None:
    """Blender would work the normals out anew, where a render turns those that the mesh has."""
    keeps_normals = mesh.has_custom_normals or not np.array_equal(distortion(matrix), np.eye(4))
    if keeps_normals:  # As an attribute, they stay with their corners when the faces are flipped.
        normals = read(mesh.corner_normals, "vector", np.float32, 3) @ inverse(matrix[:3, :3])
        normals /= np.linalg.norm(normals, axis=1, keepdims=True).clip(min=1e-30)
        if custom := mesh.attributes.get("custom_normal"):
            mesh.attributes.remove(custom)
        carried = mesh.attributes.new("wheelcaster_normal", "FLOAT_VECTOR", "CORNER")
        carried.data.foreach_set("vector", normals.astype(np.float32).ravel())
    mesh.transform(Matrix(matrix), shape_keys=True)
    if np.linalg.det(matrix) < 0:
        mesh.flip_normals()
    if keeps_normals:
        normals = read(mesh.attributes["wheelcaster_normal"].data, "vector", np.float32, 3)
        mesh.attributes.remove(mesh.attributes["wheelcaster_normal"])
        mesh.normals_split_custom_set(normals.tolist())


def _keep_shape_keys(scratch: ScratchScene, frame: int, copy: Object, mesh: Mesh) -> None:
    """Applying modifiers drops the shape keys, so each goes through them alone. Its vertices must match."""
    keys = copy.data.shape_keys if copy.type == "MESH" and not mesh.shape_keys else None
    if not (keys and keys.animation_data and keys.use_relative):
        return
    copy.show_only_shape_key, shapes = True, []
    for index in range(len(keys.key_blocks)):
        copy.active_shape_key_index = index
        shapes.append(positions(copy.evaluated_get(scratch.evaluate(frame)).data))
    if all(len(each) == len(mesh.vertices) for each in shapes):
        mesh.vertices.foreach_set("co", shapes[0].ravel())
        holder = scratch.adopt(bpy.data.objects.new("Shapes", mesh), copy)
        for old, places in zip(keys.key_blocks, shapes, strict=True):
            new = holder.shape_key_add(name=old.name, from_mix=False)
            new.slider_min, new.slider_max, new.value, new.mute = (
                old.slider_min,
                old.slider_max,
                old.value,
                old.mute,
            )
            shift = places - shapes[keys.key_blocks.find(old.relative_key.name)]
            new.data.foreach_set("co", (shapes[0] + shift).ravel())


def _reveal(scratch: ScratchScene, copy: Object) -> None:
    """Takes away whatever hides a copy for part of the shot."""
    if any(curve.data_path in SWITCHES for curve in animation.curves(copy)):
        animation.assign(copy, scratch.copy_of(animation.action_of(copy)), animation.slot_of(copy))
        animation.remove_curves(copy, SWITCHES)
    for switch in SWITCHES:
        copy.driver_remove(switch)
        setattr(copy, switch, False)


def _shapes(depsgraph: Depsgraph) -> Iterator[tuple[Object, PartMesh]]:
    # A curve or a text is listed a second time, as a mesh.
    for item in depsgraph.object_instances:
        obj, owner = item.object, item.parent or item.object
        if obj.type != "MESH" or not item.show_self or not obj.data.polygons or obj.original.hide_render:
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
