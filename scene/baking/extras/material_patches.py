"""Reads the triangles of a rig's model, for the extras that depend on what it looks like."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from bpy.types import Material, Object, Scene

from ...blender.bulk import read
from ...blender.evaluation import SURFACE_TYPES, evaluated, layer_of, unless_deleted
from ...rig.rigs import Rig
from .shot import Floats


class MaterialPatch(NamedTuple):
    """The triangles of one object that have one material."""

    obj: Object
    material: Material | None
    corners: Floats  # (N, 3, 5): x, y and z of each corner, and then its u and v


def read_patches(scene: Scene, rig: Rig, parts: Sequence[Object]) -> list[MaterialPatch]:
    """The parts that render, with their modifiers, at rest in the body's frame."""
    shown = [
        obj for obj in parts if obj.type in SURFACE_TYPES and not obj.hide_render and unless_deleted(obj)
    ]
    patches = []
    with evaluated(layer_of(scene), shown) as depsgraph:
        for obj in shown:
            patches += _patches(obj.evaluated_get(depsgraph), np.array(rig.in_body(obj)))
    return patches


def _patches(obj: Object, matrix: Floats) -> list[MaterialPatch]:
    mesh = obj.data if obj.type == "MESH" and obj.mode != "EDIT" else obj.to_mesh()
    patches = []
    if mesh and mesh.polygons:
        points = read(mesh.attributes["position"].data, "vector", np.float32, 3)
        loops = np.zeros((len(mesh.loops), 5))
        vertices = read(mesh.attributes[".corner_vert"].data, "value", np.int32)
        loops[:, :3] = (points @ matrix[:3, :3].T + matrix[:3, 3])[vertices]
        if layer := next((each for each in mesh.uv_layers if each.active_render), None):
            loops[:, 3:] = read(layer.uv, "vector", np.float32, 2)
        triangles = read(mesh.loop_triangles, "loops", np.uint32, 3)
        materials = [slot.material and slot.material.original for slot in obj.material_slots] or [None]
        slots = np.zeros(len(triangles), int)
        if len(materials) > 1 and (indices := mesh.attributes.get("material_index")):
            faces = read(mesh.loop_triangle_polygons, "value", np.int32)
            slots = read(indices.data, "value", np.int32).clip(0, len(materials) - 1)[faces]
        for slot in np.unique(slots):
            patches.append(MaterialPatch(obj.original, materials[slot], loops[triangles[slots == slot]]))
    obj.to_mesh_clear()
    return patches
