"""What a convex shape must tell the sweeps about itself.

A shape is symmetric about its centre, and every method works in its own frame. They take plain floats
because they are the innermost calls of every query.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from math import hypot

import numpy as np

from ...arrays import Floats
from ...tolerances import ROUNDING, TOUCH
from ...vectors import Vec3

Axes = tuple[Vec3, Vec3, Vec3]
Triangle = Sequence[float]  # twelve numbers: the corners a, b and c, then the unit normal of that winding
Support = Callable[[float, float, float], Vec3]
Contact = tuple[float, Vec3, Vec3]  # a distance, the point on the triangle, the normal toward the shape


class Shape(ABC):
    """The base of `Sphere`, `Capsule`, `Cylinder` and `Box`."""

    @abstractmethod
    def extent(self, x: float, y: float, z: float) -> float:
        """How far the shape reaches from its centre along a unit direction."""

    def box(self, axes: Axes, margin: float) -> Vec3:
        """Half the size of its bounding box when its own axes lie along these, plus a margin."""
        (a, b, c), (d, e, f), (g, h, i) = axes
        extent = self.extent
        return (extent(a, d, g) + margin, extent(b, e, h) + margin, extent(c, f, i) + margin)

    @abstractmethod
    def extents(self, directions: Floats) -> Floats:
        """`extent` for each column of a (3, N) array."""

    @abstractmethod
    def away(self, points: Floats) -> Floats:
        """Gives its normal nearest each of (3, N) points, of any length. For a point inside, any will do."""

    def ways_to(self, points: Floats) -> Floats:
        """Unit axes that are likely to part the shape from small triangles at those (3, N) points."""
        ways = self.away(points)
        ways[2] += ROUNDING * ROUNDING  # This keeps the axis from being zero.
        return ways / np.sqrt((ways * ways).sum(axis=0))

    @abstractmethod
    def support(self, x: float, y: float, z: float) -> Vec3:
        """The point farthest along a unit direction; the middle one, where a flat part faces that way."""

    def turned_support(self, axes: Axes) -> Support:
        """`support` for the shape turned so that its own axes lie along these."""
        (a, b, c), (d, e, f), (g, h, i) = axes

        def support(x: float, y: float, z: float) -> Vec3:
            x, y, z = self.support(a * x + b * y + c * z, d * x + e * y + f * z, g * x + h * y + i * z)
            return (a * x + d * y + g * z, b * x + e * y + h * z, c * x + f * y + i * z)

        return support

    @abstractmethod
    def meet_point(self, point: Vec3, direction: Vec3) -> tuple[float, Vec3] | None:
        """The travel, of either sign, at which the shape first holds a point, and the contact normal."""

    @abstractmethod
    def meet_line(self, across: Vec3, offset: float, ahead: Vec3) -> tuple[Vec3, Vec3]:
        """The shape's point that first meets an endless line, and its outward normal there, of any length.

        Seen from the shape, the line sweeps the plane `across`·q = `offset`, which cuts the shape. The
        answer is the point of that cut farthest along `ahead`, which is square to the line and to `across`.
        """

    @abstractmethod
    def separating_axes(self, corners: Axes, edges: Axes) -> Iterator[Vec3]:
        """Yields axes of any length and sign. The shortest way in or out is one of them, or the normal."""

    def nearest(self, triangle: Triangle) -> Contact | None:
        """The gap to a triangle by a short cut, or None to have `separating_axes` searched."""
        return None

    @abstractmethod
    def shrunk(self) -> "Shape":
        """The shape with `TOUCH` taken off all round."""

    @cached_property
    def bounding_radius(self) -> float:
        """The radius of a ball round it."""
        return hypot(self.extent(1.0, 0.0, 0.0), self.extent(0.0, 1.0, 0.0), self.extent(0.0, 0.0, 1.0))

    @cached_property
    def core(self) -> "Shape":
        return self.shrunk()


def less_touch(half_size: float) -> float:
    return max(half_size - TOUCH, half_size / 2)
