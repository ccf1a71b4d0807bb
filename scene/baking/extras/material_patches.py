"""Reads the triangles of a rig's model, for the extras that depend on what it looks like."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from bpy.types import Material, Object, Scene

from ....physics.arrays import Floats
from ...blender import mesh as meshes
from ...blender.bulk import read
from ...blender.evaluation import evaluated, layer_of, unless_deleted
from ...rig.rigs import Rig


class MaterialPatch(NamedTuple):
    """The triangles of one object that have one material."""

    obj: Object
    material: Material | None
    corners: Floats  # (N, 3, 5): x, y and z of each corner, and then its u and v


def read_patches(scene: Scene, rig: Rig, parts: Sequence[Object]) -> list[MaterialPatch]:
    """The parts that render, with their modifiers, at rest in the body's frame."""
    shown = [
        obj
        for obj in parts
        if obj.type in meshes.SURFACE_TYPES and not obj.hide_render and unless_deleted(obj)
    ]
    patches = []
    with evaluated(layer_of(scene), shown) as depsgraph:
        for obj in shown:
            patches += _patches(obj.evaluated_get(depsgraph), np.array(rig.in_body(obj)))
    return patches


def _patches(obj: Object, matrix: Floats) -> list[MaterialPatch]:
    mesh = meshes.evaluated_mesh(obj)
    if mesh is None:
        return []
    corners = np.zeros((len(mesh.loops), 5))
    corners[:, :3] = meshes.placed_positions(mesh, matrix)[meshes.corner_vertices(mesh)]
    if layer := next((each for each in mesh.uv_layers if each.active_render), None):
        corners[:, 3:] = read(layer.uv, "vector", np.float32, 2)
    materials = [slot.material and slot.material.original for slot in obj.material_slots] or [None]
    triangles = meshes.triangle_corners(mesh)
    slots = meshes.shown_slots(mesh, len(materials))[meshes.triangle_faces(mesh)]
    return [
        MaterialPatch(obj.original, materials[slot], corners[triangles[slots == slot]])
        for slot in np.unique(slots)
    ]
