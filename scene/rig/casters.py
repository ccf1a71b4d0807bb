"""Wheel caster objects: the wire cylinder that stands for a wheel."""

import bpy
import numpy as np
from bpy.types import Collection, Mesh, Object

from ...physics import CylinderCaster
from ..blender.mesh import positions

_GENERATED = "wheelcaster_caster"  # a custom property that marks the meshes made here
_SAME_PLACE = 1e-5  # in radii: the rounding of float32 vertices
_RAY_VISIBILITY = ("camera", "diffuse", "glossy", "transmission", "volume_scatter", "shadow")


def new_caster(
    collection: Collection, name: str, radius: float, width: float, resolution: int = 16
) -> Object:
    caster = CylinderCaster(radius, width, resolution)
    obj = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    obj.display_type = "WIRE"
    obj.hide_render = True
    for ray in _RAY_VISIBILITY:  # a rendered viewport ignores `hide_render`
        setattr(obj, f"visible_{ray}", False)
    settings = obj.wheelcaster
    settings.radius, settings.width, settings.resolution = caster.radius, caster.width, caster.resolution
    settings.role = "WHEEL"
    _fill(obj.data, caster)
    collection.objects.link(obj)
    return obj


def refresh_mesh(obj: Object) -> None:
    """Make a caster's mesh match its settings.

    Other users of a shared mesh keep the old one. A mesh that the user made or changed is never rewritten.
    """
    if obj.mode == "EDIT" or not has_plain_mesh(obj):
        return
    if obj.data.users > 1 or obj.data.library:
        obj.data = obj.data.copy()
    settings = obj.wheelcaster
    _fill(obj.data, CylinderCaster(settings.radius, settings.width, settings.resolution))


def has_plain_mesh(obj: Object) -> bool:
    """Whether its mesh is a cylinder as `_fill` makes them, of whatever size.

    The shape is tested in place of a stamp, which Apply Scale on a whole rig would break.
    """
    if obj.type != "MESH" or not obj.data.get(_GENERATED) or obj.data.shape_keys:
        return False
    points = positions(obj.data)
    try:
        caster = CylinderCaster(
            float(np.hypot(*points[0, 1:])), float(np.ptp(points[:, 0])), len(points) // 2
        )
    except (IndexError, ValueError):  # There are too few vertices, or they are flat.
        return False
    vertices, triangles = caster.mesh()
    same_size = points.shape == vertices.shape and len(obj.data.polygons) == len(triangles)
    return same_size and np.allclose(points, vertices, atol=_SAME_PLACE * caster.radius)


def _fill(mesh: Mesh, caster: CylinderCaster) -> None:
    vertices, triangles = caster.mesh()
    mesh.clear_geometry()
    mesh.from_pydata(vertices.tolist(), [], triangles.tolist())
    mesh[_GENERATED] = True
