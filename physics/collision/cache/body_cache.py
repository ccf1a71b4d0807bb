"""Queries of a rigid body that moves at every step, made in its own frame."""

import numpy as np

from ...vectors import IDENTITY, ZERO, Quat, Vec3, add, axes, inverse, multiply, rotate, sub
from ..broad_phase.bounds import around, grown
from ..hit import Hit
from ..mesh import TriangleMesh
from ..shapes.shape import Shape
from ..world import World
from .protocol import CollisionCache
from .triangle_cache import TriangleCache

ROOM = 100.0  # m round the body within which a query needs no new fetch


class BodyCache(CollisionCache):
    """Its world holds one `collider`, which hits name. A new pose costs no new tiles, because each query is
    taken to a copy of the mesh that never moves, and its hits are brought back.
    """

    def __init__(self, mesh: TriangleMesh) -> None:
        self.world = World()
        self.collider = self.world.add(mesh)
        self._resting = TriangleCache(World())
        self._resting.world.add(mesh)
        self._resting.hold(grown(around(mesh.center, mesh.extent), ROOM))
        self._center, self._rotation, self._back = ZERO, IDENTITY, IDENTITY

    def set_pose(self, center: Vec3, rotation: Quat, velocity: Vec3, spin: Vec3) -> None:
        self._center, self._rotation, self._back = center, rotation, inverse(rotation)
        matrix = np.array([*zip(*axes(rotation), center, strict=True), (0.0, 0.0, 0.0, 1.0)])
        self.collider.set_checked_pose(matrix, velocity, spin)

    def raycast(self, origin: Vec3, direction: Vec3, distance: float) -> Hit | None:
        hit = self._resting.raycast(self._local(origin), rotate(self._back, direction), distance)
        return hit and self._in_world(hit)

    def sweep(
        self, shape: Shape, origin: Vec3, direction: Vec3, distance: float, rotation: Quat = IDENTITY
    ) -> Hit | None:
        way, turn = rotate(self._back, direction), multiply(self._back, rotation)
        hit = self._resting.sweep(shape, self._local(origin), way, distance, turn)
        return hit and self._in_world(hit)

    def sweep_each(
        self,
        shape: Shape,
        origin: Vec3,
        direction: Vec3,
        distance: float,
        rotation: Quat = IDENTITY,
        within: float = 0.0,
    ) -> list[Hit]:
        way, turn = rotate(self._back, direction), multiply(self._back, rotation)
        hits = self._resting.sweep_each(shape, self._local(origin), way, distance, turn, within)
        return [self._in_world(hit) for hit in hits]

    def contacts(
        self, shape: Shape, center: Vec3, rotation: Quat = IDENTITY, reach: float = 0.0
    ) -> list[Hit]:
        hits = self._resting.contacts(shape, self._local(center), multiply(self._back, rotation), reach)
        return [self._in_world(hit) for hit in hits]

    def _local(self, point: Vec3) -> Vec3:
        return rotate(self._back, sub(point, self._center))

    def _in_world(self, hit: Hit) -> Hit:
        turn = self._rotation
        point, normal = add(rotate(turn, hit.point), self._center), rotate(turn, hit.normal)
        face = normal if hit.face_normal is hit.normal else rotate(turn, hit.face_normal)
        return Hit(hit.distance, hit.depth, point, normal, face, self.collider, hit.triangle)
