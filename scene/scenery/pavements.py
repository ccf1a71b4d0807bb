"""Where people walk: the faces that are marked as pavement, and the crossings between them."""

from collections.abc import Collection
from functools import cache

import bpy
import numpy as np
from bpy.types import Object, Scene
from mathutils import Vector

from ...physics import World
from ...physics.arrays import Floats
from ...physics.vectors import Vec3
from ..rig.traffic import furniture_in
from .sources import Reference


def is_paved(obj: Object) -> bool:
    materials = (slot.material for slot in obj.material_slots if slot.material)
    return any(each.wheelcaster.pavement for each in (obj, *materials))


def pavement_triangles(
    world: World, objects: Collection[Object] | None = None, marked: bool = True
) -> Floats:
    """(N, 3, 3) in metres: the `marked` triangles, or all, of some objects or of the whole scenery."""

    @cache
    def is_marked(block: Reference | None, kind: str) -> bool:
        found = block and block.find(getattr(bpy.data, kind))
        return bool(found and found.wheelcaster.pavement)

    owners, triangles = {obj.session_uid for obj in objects or ()}, [np.empty((0, 3, 3))]
    for collider in world.colliders:
        origin, corners = collider.data, collider.mesh.triangles
        if objects is not None and origin.owner.uid not in owners:
            continue
        if marked and not (is_marked(origin.owner, "objects") or is_marked(origin.source, "objects")):
            paved = np.array([is_marked(each, "materials") for each in origin.materials])
            if not paved.any():
                continue
            corners = corners if origin.slots is None else corners[paved[origin.slots]]
        triangles.append(collider.mesh.vertices[corners] @ collider.matrix[:3, :3].T + collider.matrix[:3, 3])
    return np.concatenate(triangles)


def read_crossings(scene: Scene) -> list[tuple[Vec3, Vec3, float]]:
    """The two ends and the width of each, in metres. It runs along its X axis, as far as it reaches."""
    unit, crossings = scene.unit_settings.scale_length, []
    for obj in furniture_in(scene, "CROSSING"):
        corners = np.array(obj.bound_box, np.float64)
        low, high = corners.min(axis=0), corners.max(axis=0)
        if low[0] == high[0]:
            low, high = np.outer((-1, 1), (obj.empty_display_size, obj.empty_display_size / 2, 0))
        _, y, z = (low + high) / 2
        left, right = ((obj.matrix_world @ Vector((x, y, z)) * unit)[:] for x in (low[0], high[0]))
        crossings.append((left, right, float(high[1] - low[1]) * obj.matrix_world.col[1].length * unit))
    return crossings
