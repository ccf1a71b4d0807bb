"""Lines, points and text to show in the viewport, as plain data that needs no GPU. `canvas` draws it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise, product
from math import cos, pi, sin
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...physics import vectors
from ...physics.vectors import IDENTITY, Quat, Vec3

Rgba = tuple[float, float, float, float]
Color = str | Rgba  # a role that the preferences give a colour to, or the colour itself

LINE_WIDTH = 2.0  # pixels
POINT_SIZE = 8.0  # pixels
CIRCLE_SEGMENTS = 32
ARROW_HEAD = 0.2  # of the arrow's length

_X, _Y, _Z = vectors.axes(IDENTITY)


class Label(NamedTuple):
    position: Vec3
    text: str
    color: Color


class Wires(NamedTuple):
    vertices: NDArray[np.float32]  # (N, 3)
    edges: NDArray[np.int32]  # (E, 2)
    triangles: NDArray[np.int32]  # (T, 3), tinted
    color: Color


class Sketch:
    """What one painter wants shown, in world space.

    Lengths are given in metres, or in whatever `unit` of them make one Blender unit. What the scene hides is
    still drawn, but faintly. A sketch must not change once drawn, and drawing the same one again is cheap.
    """

    def __init__(self, unit: float = 1.0) -> None:
        self.unit = unit
        self.lines: dict[tuple[Color, float], list[Vec3]] = defaultdict(list)  # pairs of ends, by width
        self.gradients: dict[float, list[tuple[Vec3, Rgba]]] = defaultdict(list)  # the same
        self.points: dict[tuple[Color, float], list[Vec3]] = defaultdict(list)  # by size
        self.wires: list[Wires] = []  # hairlines in bulk
        self.labels: list[Label] = []
        self.captions: list[tuple[str, Color]] = []

    def line(self, start: Vec3, end: Vec3, color: Color, width: float = LINE_WIDTH) -> None:
        self.lines[color, width] += (start, end)

    def polyline(self, points: Iterable[Vec3], color: Color, width: float = LINE_WIDTH) -> None:
        for ends in pairwise(points):
            self.lines[color, width] += ends

    def gradient(self, points: Sequence[Vec3], colors: Sequence[Rgba], width: float = LINE_WIDTH) -> None:
        """A polyline with a colour at each point."""
        for ends in pairwise(zip(points, colors, strict=True)):
            self.gradients[width] += ends

    def point(self, position: Vec3, color: Color, size: float = POINT_SIZE) -> None:
        self.points[color, size].append(position)

    def label(self, position: Vec3, text: str, color: Color) -> None:
        """Text beside a point. It may have several lines."""
        self.labels.append(Label(position, text, color))

    def caption(self, text: str, color: Color) -> None:
        """A line of large text at the foot of the viewport, under those given before."""
        self.captions.append((text, color))

    def arrow(self, start: Vec3, vector: Vec3, color: Color, width: float = LINE_WIDTH) -> None:
        if not any(vector):
            return
        tip = vectors.add(start, vector)
        neck = vectors.add_scaled(tip, vector, -ARROW_HEAD)
        spread = vectors.length(vector) * ARROW_HEAD / 3
        self.line(start, tip, color, width)
        for side, sign in product(_square_to(vector), (-1, 1)):
            self.line(tip, vectors.add_scaled(neck, side, sign * spread), color, width)

    def circle(
        self, center: Vec3, axis: Vec3, radius: float, color: Color, width: float = LINE_WIDTH
    ) -> None:
        self.polyline(_arc(center, *_square_to(axis), radius), color, width)

    def cylinder(self, center: Vec3, rotation: Quat, radius: float, width: float, color: Color) -> None:
        """About its own X, like a wheel."""
        x, y, z = vectors.axes(rotation)
        left, right = (_arc(vectors.add_scaled(center, x, s * width / 2), y, z, radius) for s in (-1, 1))
        self.polyline(left, color)
        self.polyline(right, color)
        for index in range(0, CIRCLE_SEGMENTS, CIRCLE_SEGMENTS // 8):
            self.line(left[index], right[index], color)

    def sphere(self, center: Vec3, radius: float, color: Color) -> None:
        for axis in (_X, _Y, _Z):
            self.circle(center, axis, radius, color)

    def capsule(self, center: Vec3, rotation: Quat, radius: float, height: float, color: Color) -> None:
        """About its own Z, with `height` from tip to tip."""
        x, y, z = vectors.axes(rotation)
        top, bottom = (vectors.add_scaled(center, z, s * (height / 2 - radius)) for s in (1, -1))
        self.polyline(_arc(top, x, y, radius), color)
        self.polyline(_arc(bottom, x, y, radius), color)
        half = CIRCLE_SEGMENTS // 2
        for side in (x, y):
            upper, lower = _arc(top, side, z, radius), _arc(bottom, side, z, radius)
            self.polyline([*upper[: half + 1], *lower[half:], upper[0]], color)

    def box(self, center: Vec3, rotation: Quat, size: Vec3, color: Color) -> None:
        corners = [
            vectors.add(center, vectors.rotate(rotation, (x * size[0], y * size[1], z * size[2])))
            for x, y, z in product((-0.5, 0.5), repeat=3)
        ]
        for index, bit in product(range(8), (1, 2, 4)):
            if not index & bit:
                self.line(corners[index], corners[index | bit], color)


def _square_to(axis: Vec3) -> tuple[Vec3, Vec3]:
    """Two unit vectors at right angles to an axis and to each other."""
    first = vectors.unit(vectors.cross(axis, _X if abs(axis[0]) < abs(axis[2]) else _Z))
    return first, vectors.unit(vectors.cross(axis, first))


def _arc(center: Vec3, u: Vec3, v: Vec3, radius: float) -> list[Vec3]:
    """A full circle from `u` through `v`, with its first point repeated at the end."""
    angles = (2 * pi * index / CIRCLE_SEGMENTS for index in range(CIRCLE_SEGMENTS + 1))
    return [
        vectors.add_scaled(vectors.add_scaled(center, u, radius * cos(angle)), v, radius * sin(angle))
        for angle in angles
    ]
