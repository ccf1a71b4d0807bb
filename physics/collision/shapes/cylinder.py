"""The solid cylinder, with its axis along X: a tread, two flat caps, and the rims between them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from math import copysign, hypot, inf, sqrt

import numpy as np

from ... import checks
from ...arrays import Floats
from ...tolerances import PARALLEL, ROUNDING
from ...vectors import Vec3, add_scaled, cross, dot, scale, unit
from .shape import Axes, Shape, Support, less_touch

NEWTON_STEPS = 60  # This is the most that are taken. The usual number is five.


@dataclass(frozen=True)
class Cylinder(Shape):
    radius: float
    width: float
    _half: float = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "radius", checks.positive("radius", self.radius))
        object.__setattr__(self, "width", checks.positive("width", self.width))
        object.__setattr__(self, "_half", self.width / 2)

    @cached_property
    def bounding_radius(self) -> float:
        return hypot(self.radius, self._half)

    def extent(self, x: float, y: float, z: float) -> float:
        return self._half * abs(x) + self.radius * sqrt(y * y + z * z)

    def box(self, axes: Axes, margin: float) -> Vec3:
        (x, y, z), radius, half = axes[0], self.radius, self._half
        return (
            half * abs(x) + radius * hypot(y, z) + margin,
            half * abs(y) + radius * hypot(x, z) + margin,
            half * abs(z) + radius * hypot(x, y) + margin,
        )

    def extents(self, directions: Floats) -> Floats:
        x, y, z = directions
        return self._half * np.abs(x) + self.radius * np.sqrt(y * y + z * z)

    def away(self, points: Floats) -> Floats:
        x, y, z = points
        beyond = np.maximum(1.0 - self.radius / (np.hypot(y, z) + ROUNDING), ROUNDING)
        return np.array((x - np.minimum(np.maximum(x, -self._half), self._half), y * beyond, z * beyond))

    def support(self, x: float, y: float, z: float) -> Vec3:
        radial = sqrt(y * y + z * z)
        factor = self.radius / radial if radial > PARALLEL else 0.0
        return (self._half if x > PARALLEL else -self._half if x < -PARALLEL else 0.0, y * factor, z * factor)

    def turned_support(self, axes: Axes) -> Support:
        ux, uy, uz = axes[0]
        radius, half = self.radius, self._half

        def support(x: float, y: float, z: float) -> Vec3:
            axial = x * ux + y * uy + z * uz
            x, y, z = x - axial * ux, y - axial * uy, z - axial * uz
            radial = sqrt(x * x + y * y + z * z)
            factor = radius / radial if radial > PARALLEL else 0.0
            cap = half if axial > PARALLEL else -half if axial < -PARALLEL else 0.0
            return (x * factor + cap * ux, y * factor + cap * uy, z * factor + cap * uz)

        return support

    def meet_point(self, point: Vec3, direction: Vec3) -> tuple[float, Vec3] | None:
        # The point is inside while it is both between the caps and within the tread's endless tube.
        x, y, z = point
        dx, dy, dz = direction
        radius, half = self.radius, self._half
        first, last = -inf, inf
        if abs(dx) > PARALLEL:
            cap = copysign(half, dx)
            first, last = (x - cap) / dx, (x + cap) / dx
        elif abs(x) > half + ROUNDING:
            return None
        speed = hypot(dy, dz)
        if speed > PARALLEL:
            uy, uz = dy / speed, dz / speed
            along, aside = y * uy + z * uz, z * uy - y * uz
            square = radius * radius - aside * aside
            if square < 0.0:
                return None
            early = sqrt(square)
            travel = (along - early) / speed
            if travel > last or (along + early) / speed < first:
                return None
            if travel > first:
                return travel, (0.0, (aside * uz - early * uy) / radius, (-aside * uy - early * uz) / radius)
        elif hypot(y, z) > radius + ROUNDING:
            return None
        return first, (-copysign(1.0, dx), 0.0, 0.0)

    def meet_line(self, across: Vec3, offset: float, ahead: Vec3) -> tuple[Vec3, Vec3]:
        mx, my, mz = across
        gx, gy, gz = ahead
        radius, half = self.radius, self._half
        tilt = hypot(my, mz)
        if tilt <= PARALLEL:  # the cut is a whole circle
            return (offset * mx, gy * radius, gz * radius), ahead
        # Turn Y and Z into a, along `across`, and b. The plane is mx·x + tilt·a = offset, and on the tread
        # the cut gets x·gx / tilt² + |gb|·√(r² - a²) ahead, plus a constant. That is concave in x, so its
        # peak is on the tread if that lies between the caps, and on the nearer rim if not.
        uy, uz = my / tilt, mz / tilt
        ga, gb = gy * uy + gz * uz, gz * uy - gy * uz
        if abs(mx) > PARALLEL:
            size = hypot(gx, tilt * mx * gb)
            factor = radius / size if size else 0.0
            a = -gx * factor if mx > 0.0 else gx * factor
            x = (offset - tilt * a) / mx
            if -half < x < half:
                b = tilt * abs(mx) * gb * factor
                y, z = a * uy - b * uz, a * uz + b * uy
                return (x, y, z), (0.0, y, z)
            x = copysign(half, x)
        else:
            x = half if gx > PARALLEL else -half if gx < -PARALLEL else 0.0
        a = (offset - mx * x) / tilt
        a = radius if a > radius else -radius if a < -radius else a
        if abs(gb) <= PARALLEL:  # the line lies flat on a cap
            return (x, a * uy, a * uz), (x, 0.0, 0.0)
        chord = sqrt(radius * radius - a * a)
        b = copysign(chord, gb)
        # The normal is the mix of `ahead` and `across` that is square to the rim's tangent.
        g, m = chord * tilt, abs(gb) * a - ga * chord
        return (x, a * uy - b * uz, a * uz + b * uy), (gx * g + mx * m, gy * g + my * m, gz * g + mz * m)

    def separating_axes(self, corners: Axes, edges: Axes) -> Iterator[Vec3]:
        yield (1.0, 0.0, 0.0)
        for _, y, z in edges:
            yield (0.0, -z, y)
        for x, y, z in corners:
            yield (0.0, y, z)
            radial = hypot(y, z)
            if radial > self.radius and abs(x) > self._half:
                beyond = 1.0 - self.radius / radial
                yield (x - copysign(self._half, x), y * beyond, z * beyond)
        for corner, edge in zip(corners, edges, strict=True):
            yield from self._rim_axes(corner, unit(edge))

    def _rim_axes(self, corner: Vec3, along: Vec3) -> Iterator[Vec3]:
        """The common normals of a line and each rim. Seen along the line, a rim is an ellipse."""
        sine = hypot(along[1], along[2])
        if sine <= PARALLEL:
            return
        major = (0.0, -along[2] / sine, along[1] / sine)
        minor = cross(along, major)  # its X is `sine`, so it points out of the +X cap
        wide, high = dot(corner, major), dot(corner, minor)
        squash = max(abs(along[0]), PARALLEL)
        for side in (1.0, -1.0):
            slope = _ellipse_normal(self.radius, squash, abs(wide), side * high - self._half * sine)
            if slope is not None:
                yield add_scaled(scale(minor, side), major, copysign(slope, wide))

    def shrunk(self) -> "Cylinder":
        return Cylinder(less_touch(self.radius), 2 * less_touch(self._half))


def _ellipse_normal(radius: float, squash: float, x: float, y: float) -> float | None:
    """The s for which (s, 1) is the normal where an ellipse's upper half is nearest (x ≥ 0, y), if any.

    With half-axes r and r·squash, the normal passes through the point where
    f(s) = r(1 - squash²)·s / √(s² + squash²) + y·s - x is zero. As f is concave and f(0) ≤ 0, Newton's method
    climbs from 0 to the first root without overshooting, or passes the peak if there is none.
    """
    focal = radius * (1.0 - squash * squash)
    slope = 0.0
    for _ in range(NEWTON_STEPS):
        size = hypot(slope, squash)
        value = focal * slope / size + y * slope - x
        rate = focal * squash * squash / (size * size * size) + y
        if rate <= 0.0 or slope * PARALLEL > 1.0:
            return None
        step = -value / rate
        slope += step
        if step <= PARALLEL * slope:
            break
    return slope
