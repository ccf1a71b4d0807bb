"""Triangles from Blender's meshes, kept with their search trees from one reading to the next.

They are found again by their content, so no edit, undo or reload can leave a stale one in use.
"""

import hashlib
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from bpy.types import Mesh
from numpy.typing import NDArray

from ...physics.collision import TriangleMesh
from ..blender.mesh import corner_vertices, positions, triangle_corners

SPARE_TRIANGLES = 2_000_000  # kept beyond those that the last reading used
SURFACE_OVERHEAD = 50  # triangles that take as much memory as an empty surface


class Surface(NamedTuple):
    """Triangles in a mesh's own space."""

    digest: bytes
    mesh: TriangleMesh


_kept: dict[bytes, Surface] = {}  # the least recently used first


def read_surface(mesh: Mesh, wanted: NDArray[np.bool_] | None) -> Surface:
    """The triangles of a mesh, or the wanted ones among them. Raises `ValueError` for NaN vertices."""
    vertices, corners, loops = positions(mesh), corner_vertices(mesh), triangle_corners(mesh)
    if wanted is not None:
        loops = loops[wanted]
    content = hashlib.sha1(f"{len(vertices)} {len(corners)}".encode(), usedforsecurity=False)
    for array in (vertices, corners, loops):
        content.update(array.data)
    digest = content.digest()
    return _kept.get(digest) or Surface(digest, TriangleMesh(vertices, corners[loops]))


def keep(surfaces: Iterable[Surface]) -> None:
    """Holds on to the surfaces of a reading, and lets go of the oldest others."""
    used = {surface.digest: surface for surface in surfaces}
    spare = 0
    for digest, surface in reversed(list(_kept.items())):
        if digest not in used:
            spare += len(surface.mesh.triangles) + SURFACE_OVERHEAD
        if digest in used or spare > SPARE_TRIANGLES:
            del _kept[digest]
    _kept.update(used)


def forget() -> None:
    _kept.clear()
