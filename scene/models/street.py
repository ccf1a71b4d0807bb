"""A town's corner: an avenue of four lanes along X, a side street from -Y, and a zebra crossing."""

from itertools import cycle, pairwise
from math import cos, pi, sin

from bpy.types import Collection, Object
from mathutils import Matrix

from ..rig.assemble import attach
from .finishes import GLASS, WHITE, YELLOW, Finish, material
from .mesh_builder import MeshBuilder, Span, rectangle
from .paving import Patch, inlaid

LANE = 3.5
AVENUE, SIDE_STREET = 2 * LANE, 5.5  # from the middle to the kerb
EXTENT = 100  # from the junction to each end
KERB = 0.12
STOP_LINE, CROSSING = 35.0, (36.5, 40.0)  # along X
CORNER = 13.0  # the radius of the kerb round the park
PAVEMENT = 5.0  # from the kerb to the houses
STOREY = 3.2

ROAD = Finish("Road", (0.15, 0.155, 0.17), 0.9)
FLAGS = Finish("Flags", (0.46, 0.44, 0.41), 0.9)
YARD = FLAGS._replace(name="Yard")  # It is no pavement, which keeps a crowd in front of the houses.
LAWN = Finish("Lawn", (0.13, 0.3, 0.07), 1.0)
BARK, LEAVES = Finish("Bark", (0.16, 0.09, 0.05), 1.0), Finish("Leaves", (0.07, 0.24, 0.05), 1.0)
WALLS = (
    Finish("Brick", (0.5, 0.17, 0.1), 0.9),
    Finish("Plaster", (0.75, 0.64, 0.45), 0.9),
    Finish("Slate", (0.25, 0.36, 0.45), 0.9),
    Finish("Chalk", (0.72, 0.72, 0.68), 0.9),
)


def street(collection: Collection) -> Object:
    """Builds it in `collection` and returns the road, which is the parent of all the rest."""
    road = attach(collection, "Street", _road().finish("Street"), None)
    for name, model in (("Pavements", _pavements()), ("Houses", _houses()), ("Trees", _trees())):
        attach(collection, name, model.finish(name), road)
    if not (flags := material(FLAGS).wheelcaster).is_property_set("pavement"):
        flags.pavement = True
    return road


def _road() -> MeshBuilder:
    ends, across = (-EXTENT, EXTENT), (-AVENUE, AVENUE)
    patches: list[Patch] = [(rectangle(ends, across), ROAD)]
    patches.append((rectangle((-SIDE_STREET, SIDE_STREET + CORNER), (-EXTENT, -AVENUE)), ROAD))
    for stretch in ((-EXTENT, -SIDE_STREET), (SIDE_STREET, STOP_LINE), (CROSSING[1] + 1.5, EXTENT)):
        patches.append((rectangle(stretch, (-0.1, 0.1)), YELLOW))
    for x in range(-EXTENT, EXTENT, 6):
        if not STOP_LINE - 3 < x < CROSSING[1] + 1:
            patches += [(rectangle((x, x + 2.5), (y - 0.07, y + 0.07)), WHITE) for y in (-LANE, LANE)]
    patches += [(rectangle((-0.07, 0.07), (y, y + 2.5)), WHITE) for y in range(-EXTENT, -12, 6)]
    patches += [(rectangle(CROSSING, (y + 0.25, y + 0.75)), WHITE) for y in range(-int(AVENUE), int(AVENUE))]
    patches.append((rectangle((STOP_LINE, STOP_LINE + 0.4), (-AVENUE, 0)), WHITE))
    model = MeshBuilder()
    for corners, finish in inlaid(patches):
        model.face(corners, finish)
    return model


def round_the_park(out: float) -> list[Span]:
    """A quarter circle from the side street to the avenue, this far out from the kerb."""
    x, y, radius = SIDE_STREET + CORNER, -AVENUE - CORNER, CORNER + out
    angles = (pi / 2 * step / 12 for step in range(13))
    return [(x - radius * cos(angle), y + radius * sin(angle)) for angle in angles]


def _pavements() -> MeshBuilder:
    model = MeshBuilder()
    front, side = AVENUE + PAVEMENT, -SIDE_STREET - PAVEMENT
    for x, y, finish in (
        ((-EXTENT, EXTENT), (AVENUE, front), FLAGS),
        ((-EXTENT, EXTENT), (front, EXTENT), YARD),
        ((-EXTENT, -SIDE_STREET), (-front, -AVENUE), FLAGS),
        ((side, -SIDE_STREET), (-EXTENT, -front), FLAGS),
        ((-EXTENT, side), (-EXTENT, -front), YARD),
    ):
        model.box(x, y, (0, KERB), finish)
    for out, height, finish in ((0, KERB, FLAGS), (-3, 2 * KERB, LAWN)):
        bend = round_the_park(out)[::-1]
        outline = [(EXTENT, bend[0][1]), *bend, (bend[-1][0], -EXTENT), (EXTENT, -EXTENT)]
        low, high = ([(x, y, z) for x, y in outline] for z in (0, height))
        model.loft([low, high], finish)
        model.face(high, finish)
    return model


def _houses() -> MeshBuilder:
    """A row along the far side of the avenue, and one down the side street. The other corner is a park."""
    model, front = MeshBuilder(), AVENUE + PAVEMENT
    styles = zip(cycle(WALLS), cycle((3, 4, 2, 3, 5)))
    for span in pairwise(range(-EXTENT, EXTENT, 12)):
        _house(model, span, (front, front + 10), *next(styles))
    for span in pairwise(range(-int(front), -EXTENT, -12)):
        _house(model, (-SIDE_STREET - PAVEMENT - 12, -SIDE_STREET - PAVEMENT), span[::-1], *next(styles))
    return model


def _house(model: MeshBuilder, x: Span, y: Span, wall: Finish, storeys: int) -> None:
    """A window runs right through, and shows on both sides."""
    model.box(x, y, (KERB, storeys * STOREY + 0.8), wall)
    for storey in range(storeys):
        z = (storey * STOREY + 1.2, storey * STOREY + 2.8)
        for at in range(int(x[0]) + 1, int(x[1]) - 1, 3):
            model.box((at, at + 1.4), (y[0] - 0.03, y[1] + 0.03), z, GLASS)
        for at in range(int(y[0]) + 1, int(y[1]) - 1, 3):
            model.box((x[0] - 0.03, x[1] + 0.03), (at, at + 1.4), z, GLASS)


def _trees() -> MeshBuilder:
    model = MeshBuilder()
    profile = [(0.16, 0), (0.12, 2.2), (1.1, 2.6), (1.6, 3.6), (1.2, 4.7), (0, 5.3)]
    places: list[Span] = [(x, AVENUE + 2) for x in range(-EXTENT + 5, EXTENT, 15)]
    places += [(SIDE_STREET + 5, y) for y in range(-50, -EXTENT, -12)]
    for x, y in places:
        model.lathe(profile, lambda row, _: LEAVES if row else BARK, 7, Matrix.Translation((x, y, KERB)))
    return model
