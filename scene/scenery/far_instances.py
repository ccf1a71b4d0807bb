"""Tells which of an object's many moving instances are too far from every rig to be worth moving."""

from typing import Any

import numpy as np
from bpy.types import Collection, Depsgraph, Object
from numpy.typing import NDArray

from ...physics.arrays import Floats
from ..blender.bulk import read
from ..blender.mesh import SURFACE_TYPES, positions
from .limits import DEEPEST, SHOWS_NODE_RESULTS

CROWD = 100  # An object with fewer instances than this has all of them moved, however far away they are.

Spheres = Floats  # (N, 4): the centre and the radius of each
_NOWHERE: Spheres = np.empty((0, 4))
_ANYWHERE = np.array([[0.0, 0.0, 0.0, 1e30]])


def touching(spheres: Spheres, others: Spheres) -> NDArray[np.bool_]:
    """For each sphere, whether it meets any of the others."""
    met = np.zeros(len(spheres), bool)
    for other in others:
        gaps = spheres[:, :3] - other[:3]
        met |= np.einsum("ni,ni->n", gaps, gaps) <= (spheres[:, 3] + other[3]) ** 2
    return met


def round_points(points: Floats) -> Spheres:
    """One sphere that holds all the points."""
    low, high = points.min(axis=0), points.max(axis=0)
    return np.array([[*(low + high) / 2, np.linalg.norm(high - low) / 2]])


def placed(spheres: Spheres, matrices: Floats) -> Spheres:
    """Spheres that hold the given ones under each of the (N, 4, 4) matrices."""
    affine = np.ascontiguousarray(matrices[:, :3].T)  # (4, 3, N), since numpy is slow along short last axes
    columns, shifts = affine[:3], affine[3]
    centers = np.tensordot(spheres[:, :3], columns, 1) + shifts
    # No matrix stretches a length by more than the root of the largest row sum of MᵀM (Gershgorin).
    stretch = np.sqrt(np.abs(np.einsum("jin,kin->jkn", columns, columns)).sum(axis=1).max(axis=0))
    radii = np.outer(spheres[:, 3], stretch)
    return np.hstack([centers, radii[:, None]]).transpose(2, 0, 1).reshape(-1, 4)


def extent_of(owner: Object, depsgraph: Depsgraph, unit: float) -> Spheres:
    """Spheres, in metres, that hold all that an object shows. They are read in bulk, unlike its instances."""
    matrix = np.array([owner.evaluated_get(depsgraph).matrix_world], np.float64) * unit
    return placed(_extent(owner, depsgraph, DEEPEST + 1), matrix)


def _extent(source: Any, depsgraph: Depsgraph, depth: int) -> Spheres:
    """Spheres that hold an object, a collection or a node's geometry, in its own space."""
    if source is None or depth < 0:
        return _NOWHERE
    if isinstance(source, Collection):
        members = [obj.evaluated_get(depsgraph) for obj in source.original.all_objects]
        found = (placed(_extent(obj, depsgraph, depth - 1), np.array([obj.matrix_world])) for obj in members)
        return np.concatenate([_NOWHERE, *found]) - (*source.instance_offset, 0)
    if not isinstance(source, Object):
        return _in_geometry(source, depsgraph, depth)
    obj = source.evaluated_get(depsgraph)
    if obj.type == "EMPTY":
        return _extent(obj.instance_collection if obj.instance_type != "NONE" else None, depsgraph, depth)
    if obj.type in ("CAMERA", "LIGHT", "ARMATURE"):
        return _NOWHERE
    legible = obj.is_evaluated and obj.type in SURFACE_TYPES and obj.instance_type == "NONE"
    if not (SHOWS_NODE_RESULTS and legible) or obj.particle_systems or obj.mode == "EDIT":
        return _ANYWHERE
    return _in_geometry(obj.evaluated_geometry(), depsgraph, depth)


def _in_geometry(geometry: Any, depsgraph: Depsgraph, depth: int) -> Spheres:
    found, mesh, points = [_NOWHERE], geometry.mesh, geometry.instances_pointcloud()
    if mesh and mesh.polygons:
        found.append(round_points(positions(mesh)))
    if points and len(points.points):
        kinds = read(points.attributes[".reference_index"].data, "value", np.int32)
        columns = read(points.attributes["instance_transform"].data, "value", np.float32, 16)
        matrices = columns.reshape(-1, 4, 4).transpose(0, 2, 1).astype(np.float64)
        for kind, source in enumerate(geometry.instance_references()):
            inner = _extent(source, depsgraph, depth - 1)
            if len(inner):
                corners = np.vstack([inner[:, :3] - inner[:, 3:], inner[:, :3] + inner[:, 3:]])
                found.append(placed(round_points(corners), matrices[kinds == kind]))
    return np.concatenate(found)
