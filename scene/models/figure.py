"""A simple figure that stands in for a character and shows which way it faces."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import cos, pi, sin
from typing import NamedTuple

from bpy.types import Mesh
from mathutils import Matrix, Vector

from ...physics.vectors import Vec3
from .finishes import GLASS, ORANGE, TRIM, WHITE, Finish
from .mesh_builder import MeshBuilder, Point, Span

# The figure is drawn for this capsule, then stretched to the one asked for.
RADIUS, HEIGHT = 0.3, 1.8
NECK, SHOULDER, ELBOW, WRIST, HIP, KNEE, ANKLE = 1.5, 1.39, 1.12, 0.87, 0.9, 0.5, 0.1  # heights
TOE = 0.18  # ahead of the ankle
SIDES = {"L": 1, "R": -1}
SUIT = Finish("Suit", (0.04, 0.09, 0.2))
TORSO = [
    (0, 0.84),
    (0.13, 0.86),
    (0.175, 0.94),
    (0.16, 1.1),
    (0.19, 1.34),
    (0.17, 1.44),
    (0.06, 1.5),
    (0, 1.5),
]
HELMET = [(0.135 * sin(pi * step / 10), 1.65 - 0.15 * cos(pi * step / 10)) for step in range(11)]


class FigurePart(NamedTuple):
    """A piece of the figure that moves as one."""

    name: str
    parent: str | None
    joint: Vec3
    draw: Callable[[MeshBuilder], None]


def character_figure(radius: float, height: float) -> Mesh:
    """A figure with its feet at the origin, facing -Y."""
    model = MeshBuilder()
    for part in parts():
        part.draw(model)
    return model.finish("Figure", Matrix.Diagonal((radius / RADIUS, radius / RADIUS, height / HEIGHT, 1)))


def parts() -> Iterator[FigurePart]:
    """A parent comes before its children."""
    yield FigurePart("Hips", None, (0.0, 0.0, HIP), partial(_trunk, TORSO[:3], SUIT))
    yield FigurePart("Spine", "Hips", (0.0, 0.0, TORSO[2][1]), partial(_trunk, TORSO[2:], ORANGE))
    yield FigurePart("Head", "Spine", (0.0, 0.0, NECK), _helmet)
    for label, side in SIDES.items():
        hip, knee, cuff, ankle = ((side * 0.085, 0.0, height) for height in (HIP, KNEE, ANKLE + 0.035, ANKLE))
        yield FigurePart(f"Thigh.{label}", "Hips", hip, partial(_limb, knee, hip, 0.07, 0.085, SUIT))
        yield FigurePart(
            f"Shin.{label}", f"Thigh.{label}", knee, partial(_limb, cuff, knee, 0.055, 0.068, SUIT)
        )
        yield FigurePart(f"Foot.{label}", f"Shin.{label}", ankle, partial(_boot, side))
        top, elbow, wrist = (
            (side * 0.21, 0.0, SHOULDER),
            (side * 0.235, 0.0, ELBOW),
            (side * 0.25, -0.02, WRIST),
        )
        palm, tip = ((side * 0.252, -0.025, WRIST - drop) for drop in (0.035, 0.085))
        yield FigurePart(f"Arm.{label}", "Spine", top, partial(_limb, elbow, top, 0.05, 0.06, ORANGE))
        yield FigurePart(
            f"Forearm.{label}", f"Arm.{label}", elbow, partial(_limb, wrist, elbow, 0.036, 0.048, ORANGE)
        )
        yield FigurePart(
            f"Hand.{label}", f"Forearm.{label}", wrist, partial(_limb, tip, palm, 0.042, 0.04, TRIM)
        )


def _trunk(profile: Sequence[Span], finish: Finish, model: MeshBuilder) -> None:
    model.lathe(profile, finish, matrix=Matrix.Diagonal((1, 0.7, 1, 1)))


def _helmet(model: MeshBuilder) -> None:
    model.lathe(HELMET, lambda row, at: GLASS if 4 <= row <= 5 and 9 <= at <= 14 else WHITE)


def _boot(side: int, model: MeshBuilder) -> None:
    model.box((side * 0.025, side * 0.145), (-TOE, 0.075), (0, ANKLE), TRIM, bevel=0.025)


def _limb(start: Point, end: Point, thin: float, thick: float, finish: Finish, model: MeshBuilder) -> None:
    """A tapered rod with round ends."""
    along = Vector(end) - Vector(start)
    quarter = [pi / 2 * step / 3 for step in range(4)]
    profile = [(thin * sin(angle), -thin * cos(angle)) for angle in quarter]
    profile += [(thick * cos(angle), along.length + thick * sin(angle)) for angle in quarter]
    model.lathe(profile, finish, 12, Matrix.LocRotScale(start, along.to_track_quat("Z", "Y"), None))
