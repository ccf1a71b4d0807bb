"""Takes triangles from world space into a shape's own frame, and brings hits back."""

from collections.abc import Mapping

from ...tolerances import TOUCH
from ...vectors import IDENTITY, Quat, Vec3, axes
from ..broad_phase.tile import TriangleRow
from ..collider import Collider
from ..hit import Hit
from ..shapes.shape import Axes, Shape, Support, Triangle
from .triangle import FACE
from .triangle_hits import TriangleHit, face_normal

UPRIGHT = axes(IDENTITY)


class Frame:
    __slots__ = ("axes", "origin")

    def __init__(self, origin: Vec3, axes: Axes = UPRIGHT) -> None:
        self.origin, self.axes = origin, axes

    @classmethod
    def turned(cls, origin: Vec3, rotation: Quat) -> "Frame":
        return cls(origin, UPRIGHT if rotation == IDENTITY else axes(rotation))

    def extent(self, shape: Shape, margin: float) -> Vec3:
        """Half the size of the shape's bounding box in world space, grown by `margin` and by a touch."""
        return shape.box(self.axes, margin + 2 * TOUCH)

    def support(self, shape: Shape) -> Support:
        """The shape's `support`, taking and giving vectors along the world's axes."""
        return shape.support if self.axes is UPRIGHT else shape.turned_support(self.axes)

    def local(self, row: TriangleRow) -> Triangle:
        """Takes a triangle into this frame. The origin is subtracted first, which is exact nearby."""
        x, y, z = self.origin
        ax, ay, az, bx, by, bz, cx, cy, cz, nx, ny, nz, _, _ = row
        ax, ay, az = ax - x, ay - y, az - z
        bx, by, bz = bx - x, by - y, bz - z
        cx, cy, cz = cx - x, cy - y, cz - z
        if self.axes is UPRIGHT:
            return (ax, ay, az, bx, by, bz, cx, cy, cz, nx, ny, nz)
        (a, b, c), (d, e, f), (g, h, i) = self.axes
        return (
            a * ax + b * ay + c * az, d * ax + e * ay + f * az, g * ax + h * ay + i * az,
            a * bx + b * by + c * bz, d * bx + e * by + f * bz, g * bx + h * by + i * bz,
            a * cx + b * cy + c * cz, d * cx + e * cy + f * cz, g * cx + h * cy + i * cz,
            a * nx + b * ny + c * nz, d * nx + e * ny + f * nz, g * nx + h * ny + i * nz,
        )  # fmt: skip

    def local_direction(self, direction: Vec3) -> Vec3:
        (a, b, c), (d, e, f), (g, h, i) = self.axes
        x, y, z = direction
        return (a * x + b * y + c * z, d * x + e * y + f * z, g * x + h * y + i * z)

    def world_direction(self, direction: Vec3) -> Vec3:
        (a, b, c), (d, e, f), (g, h, i) = self.axes
        x, y, z = direction
        return (a * x + d * y + g * z, b * x + e * y + h * z, c * x + f * y + i * z)

    def hit(
        self,
        hit: TriangleHit,
        motion: Vec3,
        distance: float,
        depth: float,
        colliders: Mapping[int, Collider],
    ) -> Hit:
        _, point, normal, kind, serial, index, _ = hit
        (x, y, z), (u, v, w) = self.origin, point
        if self.axes is UPRIGHT:
            face = normal if kind == FACE else face_normal(hit, motion)
            return Hit(
                distance, depth, (x + u, y + v, z + w), normal, face, colliders[int(serial)], int(index)
            )
        (a, b, c), (d, e, f), (g, h, i) = self.axes
        point = (x + (a * u + d * v + g * w), y + (b * u + e * v + h * w), z + (c * u + f * v + i * w))
        u, v, w = normal
        normal = (a * u + d * v + g * w, b * u + e * v + h * w, c * u + f * v + i * w)
        face = normal if kind == FACE else self.world_direction(face_normal(hit, motion))
        return Hit(distance, depth, point, normal, face, colliders[int(serial)], int(index))
