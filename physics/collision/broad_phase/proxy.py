"""What the broad phase knows of a collider."""

from dataclasses import dataclass

import numpy as np

from ... import arrays
from ...arrays import Floats, Integers
from ..mesh import TriangleMesh
from .bounds import Bounds

UNMOVED = arrays.affine("matrix", np.eye(4))


@dataclass(slots=True, eq=False)
class Proxy:
    serial: int  # counts up from 1, in the order in which colliders are added
    mesh: TriangleMesh
    matrix: Floats
    bounds: Bounds  # in world space

    def place(self, mesh: TriangleMesh, matrix: Floats) -> None:
        self.mesh, self.matrix, self.bounds = mesh, matrix, tuple(mesh.boxes_at(matrix[None])[0].tolist())

    def corners(self, triangles: Integers) -> Floats:
        """Those triangles in world space, as (3 corners, 3 coordinates, N)."""
        mesh, matrix = self.mesh, self.matrix
        corners = mesh.vertices.take(mesh.triangles.take(triangles, 0).T, 0).transpose(0, 2, 1)
        if matrix is UNMOVED:
            return corners
        # The product is spelled out, so that a vertex lands on the same float in every tile that has it.
        x, y, z, origin = matrix[:3].T[:, :, None]
        corners = x * corners[:, :1] + y * corners[:, 1:2] + z * corners[:, 2:] + origin
        return corners[::-1] if np.linalg.det(matrix) < 0 else corners  # a mirror turns no face inside out

    def patch_boxes(self) -> Floats:
        """The bounds of its mesh's patches in world space, as (6, N)."""
        patches, linear = self.mesh.patches, self.matrix[:3, :3]
        centers, extents = linear @ patches.centers + self.matrix[:3, 3:], np.abs(linear) @ patches.extents
        return np.concatenate([centers - extents, centers + extents])
