"""The box."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from math import copysign, inf

import numpy as np

from ... import checks
from ...arrays import Floats
from ...tolerances import PARALLEL, ROUNDING
from ...vectors import IDENTITY, Vec3, add_scaled, axes, cross, dot, scale, sub
from .shape import Axes, Shape, less_touch

BASIS = axes(IDENTITY)


@dataclass(frozen=True)
class Box(Shape):
    size: Vec3  # three full lengths
    _half: Vec3 = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        size = checks.vector("size", self.size)
        checks.positive("size", min(size))
        object.__setattr__(self, "size", size)
        object.__setattr__(self, "_half", scale(size, 0.5))

    def extent(self, x: float, y: float, z: float) -> float:
        hx, hy, hz = self._half
        return hx * abs(x) + hy * abs(y) + hz * abs(z)

    def extents(self, directions: Floats) -> Floats:
        return np.dot(self._half, np.abs(directions))

    def away(self, points: Floats) -> Floats:
        half = np.array(self._half)[:, None]
        return points - np.minimum(np.maximum(points, -half), half)

    def support(self, x: float, y: float, z: float) -> Vec3:
        hx, hy, hz = self._half
        return (
            hx if x > PARALLEL else -hx if x < -PARALLEL else 0.0,
            hy if y > PARALLEL else -hy if y < -PARALLEL else 0.0,
            hz if z > PARALLEL else -hz if z < -PARALLEL else 0.0,
        )

    def meet_point(self, point: Vec3, direction: Vec3) -> tuple[float, Vec3] | None:
        first, last, normal = -inf, inf, direction
        for place, speed, half, axis in zip(point, direction, self._half, BASIS, strict=True):
            if abs(speed) > PARALLEL:
                face = copysign(half, speed)
                last = min(last, (place + face) / speed)
                if (place - face) / speed > first:
                    first, normal = (place - face) / speed, scale(axis, -copysign(1.0, speed))
            elif abs(place) > half + ROUNDING:
                return None
        return (first, normal) if first <= last + ROUNDING else None

    def meet_line(self, across: Vec3, offset: float, ahead: Vec3) -> tuple[Vec3, Vec3]:
        # A fractional knapsack. Start from the corner least far across, and cross the box one axis at a
        # time, those that gain most ahead first, until the plane is reached on one of the box's edges.
        half = self._half
        point = list(self.support(*ahead))
        gains = sorted(
            ((ahead[i] / across[i], i) for i in range(3) if abs(across[i]) > PARALLEL), reverse=True
        )
        for _, i in gains:
            point[i] = -copysign(half[i], across[i])
        left = offset - dot(across, (point[0], point[1], point[2]))
        for gain, i in gains:  # noqa: B007
            step = min(left, 2 * half[i] * abs(across[i]))
            point[i] += step / across[i]
            left -= step
            if left <= 0.0:
                break
        return (point[0], point[1], point[2]), add_scaled(ahead, across, -gain)

    def separating_axes(self, corners: Axes, edges: Axes) -> Iterator[Vec3]:
        yield from BASIS
        for axis, edge in product(BASIS, edges):
            yield cross(axis, edge)
        # The axes above suffice for an overlap. Across a gap, the nearest point may be a corner of either.
        hx, hy, hz = self._half
        for corner, edge in zip(corners, edges, strict=True):
            x, y, z = corner
            yield (x - min(max(x, -hx), hx), y - min(max(y, -hy), hy), z - min(max(z, -hz), hz))
            for own in product((-hx, hx), (-hy, hy), (-hz, hz)):
                apart = sub(corner, own)
                x, y, z = axis = add_scaled(apart, edge, -dot(apart, edge) / dot(edge, edge))
                if x * own[0] >= 0.0 and y * own[1] >= 0.0 and z * own[2] >= 0.0:
                    yield axis

    def shrunk(self) -> "Box":
        x, y, z = (2 * less_touch(half) for half in self._half)
        return Box((x, y, z))
