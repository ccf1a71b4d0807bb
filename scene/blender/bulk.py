"""Reads and writes Blender's data in bulk."""

from typing import Any

import numpy as np
from bpy.types import Mesh, bpy_prop_collection
from numpy.typing import NDArray


def read(items: bpy_prop_collection, name: str, dtype: type, width: int = 1) -> NDArray[Any]:
    """One property of all N items: (N,), or (N, width)."""
    values: NDArray[Any] = np.empty(len(items) * width, dtype)
    items.foreach_get(name, values)
    return values.reshape(-1, width) if width > 1 else values


def fill_mesh(
    mesh: Mesh, points: NDArray[Any], faces: NDArray[Any] | None = None, **attributes: NDArray[Any]
) -> None:
    """Gives an empty mesh its points, faces of one size, and a number or a vector for each point."""
    mesh.vertices.add(points.size // 3)
    mesh.vertices.foreach_set("co", points.astype(np.float32).ravel())
    if faces is not None and faces.size:
        mesh.loops.add(faces.size)
        mesh.loops.foreach_set("vertex_index", faces.astype(np.int32).ravel())
        mesh.polygons.add(len(faces))
        mesh.polygons.foreach_set("loop_start", np.arange(0, faces.size, faces.shape[1], dtype=np.int32))
    mesh.update(calc_edges=True)
    for name, values in attributes.items():
        kind, field = ("FLOAT_VECTOR", "vector") if values.ndim > 1 else ("FLOAT", "value")
        mesh.attributes.new(name, kind, "POINT").data.foreach_set(field, values.astype(np.float32).ravel())
