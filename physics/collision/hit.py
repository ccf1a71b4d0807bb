"""The answer to a query, and the answers to a batch of them."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Flags
from ..vectors import Vec3
from .collider import Collider


@dataclass(slots=True)
class Hit:
    distance: float  # m travelled before touching; 0 for a shape that starts overlapped
    depth: float  # m of overlap; moving by `normal * depth` frees the shape of the triangle
    point: Vec3  # on the triangle
    normal: Vec3  # of the contact, from the surface toward the shape
    face_normal: Vec3  # of the triangle, on the shape's side
    collider: Collider
    triangle: int  # index into the collider's triangles

    @property
    def friction(self) -> float:
        """The friction of the triangle that was hit."""
        return self.collider.friction_at(self.triangle)


class Hits:
    """`Hit`'s fields as arrays, a row for each query. `hits[i]` is the `Hit` of one, or None for a miss."""

    def __init__(self, count: int) -> None:
        self.distance = np.full(count, np.inf)  # stays inf for a miss
        self.depth = np.zeros(count)
        self.point = np.zeros((count, 3))
        self.normal = np.zeros((count, 3))
        self.face_normal = np.zeros((count, 3))
        self.collider = np.full(count, None, object)
        self.triangle = np.full(count, -1)

    @property
    def found(self) -> Flags:
        return self.triangle >= 0

    def __len__(self) -> int:
        return len(self.distance)

    def __getitem__(self, row: int) -> Hit | None:
        if self.triangle[row] < 0:
            return None
        point, normal, face = (tuple(v[row].tolist()) for v in (self.point, self.normal, self.face_normal))
        distance, depth = float(self.distance[row]), float(self.depth[row])
        return Hit(distance, depth, point, normal, face, self.collider[row], int(self.triangle[row]))

    def put(self, row: int, hit: Hit | None) -> None:
        """Fills a row that is still a miss."""
        if hit is not None:
            self.distance[row], self.depth[row], self.point[row] = hit.distance, hit.depth, hit.point
            self.normal[row], self.face_normal[row] = hit.normal, hit.face_normal
            self.collider[row], self.triangle[row] = hit.collider, hit.triangle
