"""Reads a mesh into arrays.

Attributes are the arrays as Blender stores them, and so are far faster to read than vertices, loops and
polygons. In Edit Mode they belong to the edit instead, so the slow way is taken there.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from bpy.types import Mesh, Object
from numpy.typing import NDArray

from .bulk import read

SURFACE_TYPES = {"MESH", "CURVE", "SURFACE", "FONT"}  # the types of object that can have faces
Indices = NDArray[np.int32]


def evaluated_mesh(evaluated: Object) -> Mesh | None:
    """What an evaluated object shows, with its modifiers and any edit under way, or None if it has no faces.

    The object owns the mesh, which lasts until the object is evaluated or asked again.
    """
    if evaluated.type not in SURFACE_TYPES:
        return None
    is_ready = evaluated.type == "MESH" and not evaluated.data.is_editmode
    mesh = evaluated.data if is_ready else evaluated.to_mesh()
    return mesh if mesh and mesh.polygons else None


def positions(mesh: Mesh) -> NDArray[np.float32]:
    """(N, 3), in the mesh's own space."""
    if mesh.is_editmode or not mesh.vertices:
        return read(mesh.vertices, "co", np.float32, 3)
    return read(mesh.attributes["position"].data, "vector", np.float32, 3)


def placed_positions(mesh: Mesh, matrix: Any) -> NDArray[np.float64]:
    """(N, 3), through a 4 by 4 matrix."""
    affine = np.array(matrix, np.float64)
    return positions(mesh) @ affine[:3, :3].T + affine[:3, 3]


def corner_vertices(mesh: Mesh) -> Indices:
    """The vertex of each face corner."""
    if mesh.is_editmode or not mesh.loops:
        return read(mesh.loops, "vertex_index", np.int32)
    return read(mesh.attributes[".corner_vert"].data, "value", np.int32)


def edge_chains(mesh: Mesh) -> Iterator[list[int]]:
    """The vertices of each run of edges between ends and forks. A ring ends with its first vertex again.

    A chain runs as most of its edges do, which is the way that they were extruded or imported.
    """
    edges, around = read(mesh.edges, "vertices", np.int32, 2).tolist(), defaultdict(list)
    for index, ends in enumerate(edges):
        for vertex in ends:
            around[vertex].append(index)
    left = set(range(len(edges)))
    for first in sorted(around, key=lambda vertex: len(around[vertex]) == 2):
        for edge in filter(left.__contains__, around[first]):
            chain, votes = [first], 0
            while edge in left:
                left.remove(edge)
                votes += 1 if edges[edge][0] == chain[-1] else -1
                chain.append(sum(edges[edge]) - chain[-1])
                if len(around[chain[-1]]) == 2:
                    edge = sum(around[chain[-1]]) - edge
            yield chain if votes >= 0 else chain[::-1]


def face_slots(mesh: Mesh) -> Indices:
    """The material slot of each face, as stored: it may lie past the object's last slot."""
    if mesh.is_editmode:
        return read(mesh.polygons, "material_index", np.int32)
    layer = mesh.attributes.get("material_index")
    return read(layer.data, "value", np.int32) if layer else np.zeros(len(mesh.polygons), np.int32)


def shown_slots(mesh: Mesh, count: int) -> Indices:
    """The slot that each face is drawn with, on an object that has `count` of them."""
    return face_slots(mesh).clip(0, count - 1) if count > 1 else np.zeros(len(mesh.polygons), np.int32)


def triangle_count(mesh: Mesh) -> int:
    """The number of triangles, found without triangulating anything."""
    return len(mesh.loops) - 2 * len(mesh.polygons)


def triangle_corners(mesh: Mesh) -> NDArray[np.uint32]:
    """(M, 3): the face corners of each triangle."""
    if _is_triangulated(mesh):
        return np.arange(len(mesh.loops), dtype=np.uint32).reshape(-1, 3)
    return read(mesh.loop_triangles, "loops", np.uint32, 3)


def triangle_vertices(mesh: Mesh) -> Indices:
    """(M, 3): the vertices of each triangle."""
    corners = corner_vertices(mesh)
    return corners.reshape(-1, 3) if _is_triangulated(mesh) else corners[triangle_corners(mesh)]


def triangle_faces(mesh: Mesh) -> Indices:
    """The face of each triangle."""
    if _is_triangulated(mesh):
        return np.arange(len(mesh.polygons), dtype=np.int32)
    return read(mesh.loop_triangle_polygons, "value", np.int32)


def _is_triangulated(mesh: Mesh) -> bool:
    return len(mesh.loops) == 3 * len(mesh.polygons)
