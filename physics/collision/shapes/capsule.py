"""The capsule: every point within a radius of its spine, which lies along Z."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from math import copysign, hypot, sqrt

import numpy as np

from ... import checks
from ...arrays import Floats
from ...tolerances import PARALLEL, ROUNDING
from ...vectors import Vec3
from ..narrow_phase.nearest import rounded_contact
from .shape import Axes, Contact, Shape, Triangle, less_touch
from .sphere import ball_meets_line, ball_meets_point


@dataclass(frozen=True)
class Capsule(Shape):
    radius: float
    height: float  # tip to tip
    _half: float = field(init=False, repr=False, compare=False)  # half the spine's length

    def __post_init__(self) -> None:
        radius, height = checks.positive("radius", self.radius), checks.positive("height", self.height)
        if height < 2 * radius - ROUNDING:
            raise ValueError(f"height must be at least twice the radius, {2 * radius:g}, not {height:g}")
        object.__setattr__(self, "radius", radius)
        object.__setattr__(self, "height", height)
        object.__setattr__(self, "_half", max(height / 2 - radius, 0.0))

    @cached_property
    def bounding_radius(self) -> float:
        return self.radius + self._half

    def extent(self, x: float, y: float, z: float) -> float:
        return self.radius + self._half * abs(z)

    def extents(self, directions: Floats) -> Floats:
        return self.radius + self._half * np.abs(directions[2])

    def away(self, points: Floats) -> Floats:
        x, y, z = points
        return np.array((x, y, z - np.minimum(np.maximum(z, -self._half), self._half)))

    def support(self, x: float, y: float, z: float) -> Vec3:
        radius = self.radius
        end = self._half if z > PARALLEL else -self._half if z < -PARALLEL else 0.0
        return (x * radius, y * radius, z * radius + end)

    def meet_point(self, point: Vec3, direction: Vec3) -> tuple[float, Vec3] | None:
        x, y, z = point
        dx, dy, dz = direction
        radius, half = self.radius, self._half
        speed = hypot(dx, dy)
        end = dz
        if speed > PARALLEL:
            # The point enters the endless tube round the spine: beside the spine, or past one of its ends.
            ux, uy = dx / speed, dy / speed
            aside = y * ux - x * uy
            square = radius * radius - aside * aside
            if square < 0.0:
                return None
            early = sqrt(square)
            travel = (x * ux + y * uy - early) / speed
            end = z - travel * dz
            if -half <= end <= half:
                return travel, ((aside * uy - early * ux) / radius, (-aside * ux - early * uy) / radius, 0.0)
        return ball_meets_point(radius, (x, y, z - copysign(half, end)), direction)

    def meet_line(self, across: Vec3, offset: float, ahead: Vec3) -> tuple[Vec3, Vec3]:
        # The ball at height z on the spine is cut at a = offset - mz·z, and gets gz·z + √(r² - a²) ahead.
        # That is concave in z, and greatest where a / √(r² - a²) = -gz / mz.
        mz, gz, half = across[2], ahead[2], self._half
        if abs(mz) > PARALLEL:
            z = (offset + copysign(self.radius, mz) * gz / hypot(gz, mz)) / mz
            z = half if z > half else -half if z < -half else z
        else:
            z = half if gz > PARALLEL else -half if gz < -PARALLEL else 0.0
        normal = ball_meets_line(self.radius, across, offset - mz * z, ahead)
        return (normal[0], normal[1], normal[2] + z), normal

    def separating_axes(self, corners: Axes, edges: Axes) -> Iterator[Vec3]:
        # These are searched only when the spine meets the triangle. The way out is then through a side of
        # the prism that the triangle sweeps along the spine.
        for x, y, _ in edges:
            yield (-y, x, 0.0)

    def nearest(self, triangle: Triangle) -> Contact | None:
        return rounded_contact(triangle, self._half, self.radius)

    def shrunk(self) -> "Capsule":
        radius = less_touch(self.radius)
        return Capsule(radius, 2 * (self._half + radius))
