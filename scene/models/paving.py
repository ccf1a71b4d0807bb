"""The proving ground's floor: one flat sheet with its markings cut in, so that none trips a wheel."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from math import cos, sin, tau

from mathutils.geometry import delaunay_2d_cdt

from .finishes import RED, WHITE, YELLOW, Finish
from .mesh_builder import WELD, MeshBuilder, Point, Span, rectangle

EXTENT_X, EXTENT_Y = (-50, 50), (-210, 30)
TILE = 10
LANE = 4.0  # half the width of the main lane, which runs from the origin toward -Y
LANE_Y = (-130, 10)
PAD, PAD_RADIUS = (0.0, -165.0), 18.0  # the circle to drift round
ICE_X, ICE_Y = (14, 40), (-110, -70)

SLABS = (Finish("Paving", (0.27, 0.28, 0.29), 0.9), Finish("Paving Dark", (0.225, 0.235, 0.25), 0.9))
ASPHALT = Finish("Asphalt", (0.105, 0.11, 0.125), 0.9)
ICE = Finish("Ice", (0.5, 0.76, 0.9), 0.12)

Patch = tuple[list[Span], Finish]


def paving() -> tuple[MeshBuilder, MeshBuilder]:
    """The floor, and the sheet of ice that fills a hole in it."""
    floor, ice = MeshBuilder(), MeshBuilder()
    for corners, finish in inlaid([*_slabs(), *_lane(), *_pad(), (rectangle(ICE_X, ICE_Y), ICE)]):
        (ice if finish is ICE else floor).face(corners, finish)
    return floor, ice


def inlaid(patches: Sequence[Patch]) -> Iterator[tuple[list[Point], Finish]]:
    """The triangles of one level sheet, in which each patch is cut into those before it."""
    points: list[Span] = []
    outlines = []
    for outline, _ in patches:
        outlines.append(list(range(len(points), len(points) + len(outline))))
        points += outline
    corners, _, triangles, _, _, covering = delaunay_2d_cdt(points, [], outlines, 1, WELD)
    for triangle, layers in zip(triangles, covering, strict=True):
        if layers:
            yield [(*corners[index], 0) for index in triangle], patches[max(layers)][1]


def _slabs() -> Iterator[Patch]:
    for x, y in product(range(*EXTENT_X, TILE), range(*EXTENT_Y, TILE)):
        yield rectangle((x, x + TILE), (y, y + TILE)), SLABS[(x + y) // TILE % 2]


def _lane() -> Iterator[Patch]:
    yield rectangle((-LANE, LANE), (LANE_Y[0] - TILE, LANE_Y[1])), ASPHALT
    for y in range(*LANE_Y, 2):
        for edge in ((-LANE - 0.5, -LANE), (LANE, LANE + 0.5)):
            yield rectangle(edge, (y, y + 2)), RED if y % 4 else WHITE
    for y in range(LANE_Y[0], -10, 5):
        yield rectangle((-0.08, 0.08), (y, y + 2)), WHITE
    for column, row in product(range(16), range(3)):
        if (column + row) % 2:
            left, far = column / 2 - LANE, row / 2 - 7
            yield rectangle((left, left + 0.5), (far, far + 0.5)), WHITE


def _pad() -> Iterator[Patch]:
    def at(radius: float, angle: float) -> Span:
        return PAD[0] + radius * cos(angle), PAD[1] + radius * sin(angle)

    angles = [tau * (step + 0.5) / 64 for step in range(65)]
    yield [at(PAD_RADIUS + 13, angle) for angle in angles[:-1]], ASPHALT
    for step, (start, end) in enumerate(pairwise(angles)):
        rings = [(7.0, 7.8, RED if step // 2 % 2 else WHITE)]
        if step % 2:
            rings.append((PAD_RADIUS - 0.1, PAD_RADIUS + 0.1, YELLOW))
        for inner, outer, finish in rings:
            yield [at(inner, start), at(outer, start), at(outer, end), at(inner, end)], finish
