"""A tyre on a five-spoke rim."""

from math import pi, tau

from bpy.types import Mesh
from mathutils import Matrix, Vector

from .finishes import ALLOY, RUBBER, TRIM, YELLOW, Finish
from .mesh_builder import MeshBuilder

SEGMENTS = 40
SPOKES = 5
# (radius, distance from the middle plane), as shares of the radius and of half the width.
TYRE = [
    (0.66, 0.86),
    (0.74, 0.98),
    (0.79, 1.0),
    (0.87, 1.0),
    (0.95, 0.92),
    (0.99, 0.76),
    (1.0, 0.55),
    (1.0, 0.0),
]
LETTERING = 2  # the band of the sidewall that carries a mark
RIM = [(0.6, 0.3), (0.6, 0.84), (0.63, 0.92), (0.66, 0.86)]
WELL = [(0.0, 0.3), (0.6, 0.3)]
HUB = [(0.0, 0.9), (0.13, 0.88), (0.19, 0.74), (0.19, 0.3)]


def wheel_mesh(radius: float, width: float) -> Mesh:
    """A wheel with its hub at the origin and X as its axle, alike on both sides, within its cylinder."""
    model = MeshBuilder()
    to_axle = Matrix.Rotation(pi / 2, 4, "Y")
    for profile, finish in ((TYRE, _sidewall), (RIM, ALLOY), (WELL, TRIM), (HUB, ALLOY)):
        model.lathe([(r, -side) for r, side in profile], finish, SEGMENTS, to_axle)
    for spoke in range(SPOKES):
        turn = Matrix.Rotation(tau * spoke / SPOKES, 3, "X")
        rows = [
            [turn @ Vector((-side, across * half, r)) for side, across in _spoke_section(face)]
            for r, half, face in ((0.12, 0.1, 0.8), (0.61, 0.065, 0.86))
        ]
        model.loft(rows, ALLOY)
    model.mirror()
    return model.finish("Wheel", Matrix.Diagonal((width / 2, radius, radius, 1)))


def _sidewall(band: int, segment: int) -> Finish:
    """Spokes repeat and so seem to stand still at some speeds; a single mark always shows the spin."""
    return YELLOW if band == LETTERING and segment < SEGMENTS // 8 else RUBBER


def _spoke_section(face: float) -> list[tuple[float, float]]:
    return [(0.3, 1.0), (face - 0.1, 1.0), (face, 0.6), (face, -0.6), (face - 0.1, -1.0), (0.3, -1.0)]
