"""The sphere."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from math import sqrt

import numpy as np

from ... import checks
from ...arrays import Floats
from ...vectors import Vec3
from ..narrow_phase.nearest import rounded_contact
from .shape import Axes, Contact, Shape, Triangle, less_touch


@dataclass(frozen=True)
class Sphere(Shape):
    radius: float

    def __post_init__(self) -> None:
        object.__setattr__(self, "radius", checks.positive("radius", self.radius))

    @cached_property
    def bounding_radius(self) -> float:
        return self.radius

    def extent(self, x: float, y: float, z: float) -> float:
        return self.radius

    def extents(self, directions: Floats) -> Floats:
        return np.full(directions.shape[1], self.radius)

    def away(self, points: Floats) -> Floats:
        return points.copy()

    def support(self, x: float, y: float, z: float) -> Vec3:
        radius = self.radius
        return (x * radius, y * radius, z * radius)

    def meet_point(self, point: Vec3, direction: Vec3) -> tuple[float, Vec3] | None:
        return ball_meets_point(self.radius, point, direction)

    def meet_line(self, across: Vec3, offset: float, ahead: Vec3) -> tuple[Vec3, Vec3]:
        point = ball_meets_line(self.radius, across, offset, ahead)
        return point, point

    def separating_axes(self, corners: Axes, edges: Axes) -> Iterator[Vec3]:
        # Axes are searched only when the centre is on the triangle. The face normal is then the way out.
        return iter(())

    def nearest(self, triangle: Triangle) -> Contact | None:
        return rounded_contact(triangle, 0.0, self.radius)

    def shrunk(self) -> "Sphere":
        return Sphere(less_touch(self.radius))


def ball_meets_point(radius: float, point: Vec3, direction: Vec3) -> tuple[float, Vec3] | None:
    x, y, z = point
    dx, dy, dz = direction
    # Measuring from the closest approach keeps the precision that the textbook quadratic loses far away.
    along = x * dx + y * dy + z * dz
    x, y, z = x - along * dx, y - along * dy, z - along * dz
    square = radius * radius - x * x - y * y - z * z
    if square < 0.0:
        return None
    early = sqrt(square)
    return along - early, (-(x + early * dx) / radius, -(y + early * dy) / radius, -(z + early * dz) / radius)


def ball_meets_line(radius: float, across: Vec3, offset: float, ahead: Vec3) -> Vec3:
    square = radius * radius - offset * offset
    forward = sqrt(square) if square > 0.0 else 0.0
    return (
        across[0] * offset + ahead[0] * forward,
        across[1] * offset + ahead[1] * forward,
        across[2] * offset + ahead[2] * forward,
    )
