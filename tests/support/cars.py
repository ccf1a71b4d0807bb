"""Generated vehicles whose wheels are known, as arrays. They face −Y and stand on z = 0."""

from dataclasses import dataclass, field, replace
from itertools import pairwise
from math import cos, pi, radians, sin

import numpy as np
from scipy.spatial.transform import Rotation

from .geometry import box, joined, moved, quads

# Side views from nose to tail, as (share of the length, height).
SALOON = [(0, 0.62), (0.05, 0.75), (0.3, 0.9), (0.45, 1.4), (0.72, 1.4), (0.84, 1.0), (1, 0.95)]
HATCHBACK = [(0, 0.65), (0.25, 0.95), (0.42, 1.5), (0.88, 1.45), (1, 0.9)]
VAN = [(0, 0.9), (0.12, 1.15), (0.25, 2.1), (1, 2.1)]
PICKUP = [(0, 1.0), (0.25, 1.1), (0.36, 1.8), (0.6, 1.8), (0.61, 1.15), (1, 1.15)]
CAB_OVER = [(0, 2.4), (0.03, 2.8), (0.24, 2.8), (0.245, 1.2), (1, 1.2)]


def turned(mesh, axis, degrees):
    return Rotation.from_euler(axis, degrees, degrees=True).apply(mesh[0]), mesh[1]


def lathe(profile, sides=24):
    """The (x, radius) points of a profile, turned about X."""
    angles = np.arange(sides) * 2 * pi / sides
    vertices = [(x, r * sin(angle), -r * cos(angle)) for x, r in profile for angle in angles]
    rings = range(0, len(vertices) - sides, sides)
    steps = [(i, (i + 1) % sides) for i in range(sides)]
    return quads(vertices, [(k + i, k + j, k + sides + j, k + sides + i) for k in rings for i, j in steps])


def drum(radius, width, sides=24):
    return lathe([(-width / 2, 0), (-width / 2, radius), (width / 2, radius), (width / 2, 0)], sides)


def tyre(radius, width, sides=24):
    half = [(0.4, 0.62), (0.5, 0.8), (0.45, 0.95), (0.3, 1.0)]
    profile = [(-x, r) for x, r in half] + half[::-1]
    return lathe([(x * width, r * radius) for x, r in profile], sides)


def torus(radius, width, sides=24):
    angles = np.arange(9) * pi / 4
    return lathe([(width / 2 * sin(a), radius + width / 2 * (cos(a) - 1)) for a in angles], sides)


def ring_of(mesh, count):
    return joined(*(turned(mesh, "x", 360 * index / count) for index in range(count)))


def plain_wheel(radius, width, sides=24):
    return [("spin", drum(radius, width, sides))]


def detailed_wheel(radius, width, sides=24):
    """A left wheel: tyre, rim, five spokes, nuts, a valve, a disc, and a caliper with a bolt."""
    r, w = radius, width
    return [
        ("spin", tyre(r, w, sides)),
        ("spin", lathe([(-0.41 * w, 0.63 * r), (0, 0.58 * r), (0.41 * w, 0.63 * r)], sides)),
        ("spin", ring_of(box((0.25 * w, -0.05 * r, 0.1 * r), (0.38 * w, 0.05 * r, 0.6 * r)), 5)),
        ("spin", ring_of(moved(drum(0.03 * r, 0.1 * w, 6), (0.42 * w, 0, 0.15 * r)), 4)),
        ("spin", moved(drum(0.015 * r, 0.15 * w, 6), (0.4 * w, 0.3 * r, 0.45 * r))),
        ("spin", drum(0.48 * r, 0.1 * w, sides)),
        ("steer", box((-0.2 * w, 0.33 * r, -0.17 * r), (0.2 * w, 0.53 * r, 0.17 * r))),
        ("steer", moved(drum(0.02 * r, 0.05 * w, 6), (0.2 * w, 0.43 * r, 0))),
    ]


def knobbly_wheel(radius, width):
    vertices, triangles = drum(radius, width, 48)
    vertices[np.arange(len(vertices)) % 4 < 2, 1:] *= 0.88
    return [("spin", (vertices, triangles))]


def blocked_wheel(radius, width):
    """A carcass with two staggered rows of loose tread blocks."""
    height = (radius**2 - (0.08 * radius) ** 2) ** 0.5
    row = ring_of(box((0.02 * width, -0.08 * radius, 0.85 * radius), (width / 2, 0.08 * radius, height)), 14)
    other = turned(moved(row, (-0.52 * width, 0, 0)), "x", 180 / 14)
    return [("spin", drum(0.87 * radius, 0.9 * width)), ("spin", row), ("spin", other)]


def twin_wheel(radius, width):
    return [("spin", moved(tyre(radius, 0.44 * width), (side * 0.28 * width, 0, 0))) for side in (-1, 1)]


def shell(profile=SALOON, length=4.4, width=1.3, floor=0.25):
    outline = [((share - 0.5) * length, z) for share, z in profile] + [
        (length / 2, floor),
        (-length / 2, floor),
    ]
    count = len(outline)
    vertices = [(x, y, z) for x in (-width / 2, width / 2) for y, z in outline]
    vertices, skin = quads(
        vertices, [(i, (i + 1) % count, count + (i + 1) % count, count + i) for i in range(count)]
    )
    # Each side is a row of panels that stand on the floor.
    panels = [
        quads([(x, a, floor), (x, b, floor), (x, b, zb), (x, a, za)], [(0, 1, 2, 3)])
        for x in (-width / 2, width / 2)
        for (a, za), (b, zb) in pairwise(outline[:-2])
    ]
    return joined((vertices, skin), *panels)


@dataclass(frozen=True)
class Wheel:
    center: np.ndarray
    axis: np.ndarray
    radius: float
    width: float


@dataclass
class Car:
    parts: list = field(default_factory=list)  # (kind, index of its wheel, mesh)
    wheels: list = field(default_factory=list)  # front to back, left before right
    forward: np.ndarray = field(default_factory=lambda: np.array([0.0, -1.0, 0.0]))

    def add(self, mesh, kind="body", wheel=None):
        self.parts.append((kind, wheel, mesh))
        return self

    def axle(self, y, radius=0.33, width=0.22, track=1.6, build=plain_wheel, steer=0.0, camber=0.0):
        """A pair of wheels, or one in the middle if the track is 0."""
        lean = radians(camber)
        height = radius * cos(lean) + width / 2 * abs(sin(lean))
        for side in (1, -1) if track else (1,):
            turn = Rotation.from_euler("yz", (-side * camber, steer), degrees=True)
            center = np.array([side * track / 2, y, height])
            for kind, (vertices, triangles) in build(radius, width):
                self.add((turn.apply(vertices * (side, 1, 1)) + center, triangles), kind, len(self.wheels))
            self.wheels.append(Wheel(center, turn.apply((1, 0, 0)), radius, width))
        return self

    def placed(self, heading=0.0, scale=1.0, offset=(0, 0, 0), pitch=0.0):
        turn = Rotation.from_euler("xz", (pitch, heading), degrees=True)
        parts = [(kind, wheel, (turn.apply(v) * scale + offset, t)) for kind, wheel, (v, t) in self.parts]
        wheels = [
            Wheel(
                turn.apply(w.center) * scale + offset, turn.apply(w.axis), w.radius * scale, w.width * scale
            )
            for w in self.wheels
        ]
        return replace(self, parts=parts, wheels=wheels, forward=turn.apply(self.forward))

    def mesh(self):
        return joined(*(mesh for _, _, mesh in self.parts))


def car(build=plain_wheel, profile=SALOON, **front):
    camber = front.get("camber", 0.0)
    return Car().add(shell(profile)).axle(-1.4, build=build, **front).axle(1.25, build=build, camber=camber)
