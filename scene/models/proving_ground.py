"""The proving ground. Every preset can drive its main lane; the harder obstacles stand on either side."""

from itertools import pairwise
from math import cos, pi, radians, sin, tan

from bpy.types import Collection, Object
from mathutils import Matrix

from ..rig.assemble import attach
from .finishes import BLUE, ORANGE, RED, WHITE, YELLOW, Finish
from .mesh_builder import MeshBuilder, Span
from .paving import EXTENT_X, EXTENT_Y, ICE_X, ICE_Y, LANE, PAD, paving

ICE_FRICTION = 0.1
ACROSS = (-LANE, LANE)
# Where the main lane's obstacles begin, along Y.
KERBS_AT, GAPS_AT, ROUGH_AT, JUMP_AT = -18.0, -30.0, -50.0, -92.0

CONCRETE = Finish("Concrete", (0.5, 0.5, 0.48), 0.9)
TIMBER = Finish("Timber", (0.42, 0.24, 0.1), 0.8)
EARTH = (Finish("Earth", (0.3, 0.19, 0.1), 1.0), Finish("Earth Dark", (0.24, 0.15, 0.08), 1.0))


def proving_ground(collection: Collection) -> Object:
    """Builds the course in `collection` and returns its floor, which is the parent of all the rest."""

    def add(name: str, model: MeshBuilder, parent: Object | None) -> Object:
        return attach(collection, name, model.finish(name), parent)

    floor, ice = paving()
    root = add("Proving Ground", floor, None)
    add("Ice", ice, root).wheelcaster.friction = ICE_FRICTION
    add("Cones", _cones(), root).wheelcaster.collide = False
    obstacles = {
        "Kerbs": _kerbs(),
        "Gaps": _gaps(),
        "Rough Ground": _rough_ground(),
        "Jump": _jump(),
        "Ramps": _ramps(),
        "Stairs": _stairs(),
        "Walls": _walls(),
    }
    for name, model in obstacles.items():
        add(name, model, root)
    return root


def _mound(model: MeshBuilder, x: Span, top: list[Span], finish: Finish) -> None:
    """A solid on the floor, from the (y, z) points of its top in the order that a car meets them."""
    outline = dict.fromkeys([(top[0][0], 0.0), *top, (top[-1][0], 0.0)])
    model.prism(x, list(outline), finish, CONCRETE)


def _kerbs() -> MeshBuilder:
    """Two low kerbs in the lane, one for each side of a car, and a row of rising kerbs to its left."""
    model = MeshBuilder()
    kerbs = [((0.0, LANE), KERBS_AT, 0.06), ((-LANE, 0.0), KERBS_AT - 5, 0.06)]
    kerbs += [((9.0, 15.0), -12.0 - 10 * at, height) for at, height in enumerate((0.05, 0.1, 0.15, 0.2, 0.3))]
    for (left, right), y, height in kerbs:
        for x in range(int(left), int(right)):
            model.box((x, x + 1), (y - 1.5, y), (0, height), YELLOW if x % 2 else WHITE)
    return model


def _gaps() -> MeshBuilder:
    """A low bridge whose planks lie ever further apart."""
    model = MeshBuilder()
    height, y = 0.25, GAPS_AT - 4
    _mound(model, ACROSS, [(GAPS_AT, 0), (y, height)], BLUE)
    for gap in (0.1, 0.15, 0.2, 0.25, 0.3):
        model.box(ACROSS, (y - gap - 1.2, y - gap), (0, height), TIMBER)
        y -= gap + 1.2
    _mound(model, ACROSS, [(y, height), (y - 4, 0)], BLUE)
    return model


def _rough_ground() -> MeshBuilder:
    """Bumps that are mild in the lane and wilder to the right, and fade into the floor at the edges."""
    model = MeshBuilder()
    cell, columns, rows = 0.5, 48, 40

    def point(column: int, row: int) -> tuple[float, float, float]:
        x, y = LANE - column * cell, ROUGH_AT - row * cell
        fade = min(1, min(column, columns - column, row, rows - row) / 4)
        lumps = 0.5 + 0.3 * sin(1.3 * x + cos(0.9 * y)) * sin(1.1 * y) + 0.2 * sin(2.3 * y + 1.7 * x)
        return x, y, fade * lumps * (0.14 + 0.5 * max(0, column / columns - 0.3))

    grid = [[point(column, row) for column in range(columns + 1)] for row in range(rows + 1)]
    model.loft(grid, lambda row, column: EARTH[(row // 2 + column // 2) % 2])
    return model


def _jump() -> MeshBuilder:
    """A curved take-off and a long landing slope, joined by a table so that a slow car rolls over it."""
    model = MeshBuilder()
    length, height = 8.0, 1.1
    take_off = [(JUMP_AT - length * step / 8, height * (step / 8) ** 1.5) for step in range(9)]
    lip = JUMP_AT - length
    landing = [(lip - 3 - 2 * step, height * (1 + cos(pi * step / 8)) / 2) for step in range(9)]
    top = [*take_off, *landing]
    for at, ((near, low), (far, high)) in enumerate(pairwise(top)):
        finish = (ORANGE, WHITE)[at % 2] if near > lip else BLUE
        model.face([(LANE, near, low), (-LANE, near, low), (-LANE, far, high), (LANE, far, high)], finish)
    model.face([(LANE, y, z) for y, z in top], CONCRETE)
    model.face([(-LANE, y, z) for y, z in reversed(top)], CONCRETE)
    return model


def _ramps() -> MeshBuilder:
    """Slopes of 10° to 50° up to one deck. The red one is past a character's default slope limit."""
    model = MeshBuilder()
    height, edge = 2.0, -28.0
    for at, (degrees, finish) in enumerate(((10, BLUE), (20, BLUE), (30, YELLOW), (40, ORANGE), (50, RED))):
        x = -20.0 - 4 * at
        _mound(model, (x - 4, x), [(edge + height / tan(radians(degrees)), 0), (edge, height)], finish)
    _mound(model, (-40, -20), [(edge, height), (edge - 6, height), (edge - 18, 0)], CONCRETE)
    return model


def _stairs() -> MeshBuilder:
    """Shallow, household and steep flights, up to a landing and down again."""
    model = MeshBuilder()
    height, edge = 1.2, -18.0
    for at, (steps, tread, finish) in enumerate(((12, 0.6, BLUE), (7, 0.28, YELLOW), (4, 0.3, ORANGE))):
        rise = height / steps
        up = [
            (edge + (steps - 1 - step) * tread, (step + corner) * rise)
            for step in range(steps)
            for corner in (0, 1)
        ]
        down = [(2 * edge - 3 - y, z) for y, z in reversed(up)]
        _mound(model, (-11.0 - 3 * at, -8.0 - 3 * at), [*up, *down], finish)
    return model


def _walls() -> MeshBuilder:
    """A wall to crash into, and a barrier round the edge."""
    model = MeshBuilder()
    for at in range(6):
        model.box((24 + 2 * at, 26 + 2 * at), (-41, -40), (0, 2.5), RED if at % 2 else WHITE)
    (left, right), (far, near) = EXTENT_X, EXTENT_Y
    for x in range(left, right, 10):
        for y in (far - 1, near):
            model.box((x, x + 10), (y, y + 1), (0, 1.2), BLUE if x % 20 else WHITE)
    for y in range(far, near, 10):
        for x in (left - 1, right):
            model.box((x, x + 1), (y, y + 10), (0, 1.2), BLUE if y % 20 else WHITE)
    return model


def _cones() -> MeshBuilder:
    model = MeshBuilder()
    profile = [(0.22, 0), (0.22, 0.04), (0.16, 0.04), (0.115, 0.26), (0.08, 0.42), (0.035, 0.62), (0, 0.62)]
    places: list[Span] = [
        (side * (LANE + 1.2), y) for side in (-1, 1) for y in (-6, -28, -46, -76, -84, -92, -124)
    ]
    places += [(x, y) for x in ICE_X for y in ICE_Y]
    places += [(PAD[0] + 6 * cos(pi * at / 4), PAD[1] + 6 * sin(pi * at / 4)) for at in range(8)]
    for x, y in places:
        model.lathe(profile, lambda row, _: WHITE if row == 3 else ORANGE, 12, Matrix.Translation((x, y, 0)))
    return model
