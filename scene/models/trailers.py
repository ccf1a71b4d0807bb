"""The left halves of the stock trailers and of their tractor, and the trailers' legs."""

from math import cos, pi, sin

from bmesh.types import BMFace
from bpy.types import Mesh
from mathutils import Matrix

from ...physics.vehicle import VehicleSpec
from ...physics.vehicle.presets.trailers import PLATE_HEIGHT, PLATE_LEAD
from .coachwork import Coachwork, Lines
from .finishes import (
    ALLOY,
    BLUE,
    GLASS,
    HEADLIGHT,
    INDICATOR,
    REVERSE_LIGHT,
    RUBBER,
    TAIL_LIGHT,
    TRIM,
    WHITE,
    Finish,
)
from .mesh_builder import MeshBuilder, Span, X, Y, circle, rectangle

LEG_LIFT = 0.65  # of a wheel's radius
_PAINT = Finish("Semi Truck Paint", (0.03, 0.14, 0.5), roughness=0.28, metallic=0.1)


def caravan(_spec: VehicleSpec) -> MeshBuilder:
    model = MeshBuilder()
    roof = [*_corner(1.55, 2.05, 0.45, 0), *_corner(-1.2, 1.6, 0.9, pi / 2)]
    arch = [(0.4 * cos(pi * step / 10), 0.36 + 0.4 * sin(pi * step / 10)) for step in range(10, -1, -1)]
    model.prism((0, 0.8), [(-1.95, 0.36), (1.9, 0.36), (2.0, 0.6), *roof, (-2.1, 0.6)], WHITE)
    model.prism((0.8, 1.08), [(-1.95, 0.36), *arch, (1.9, 0.36), (2.0, 0.6), *roof, (-2.1, 0.6)], WHITE)
    model.weld()
    for outline, finish in (
        (rectangle((-3, 3), (0.95, 1.12)), BLUE),
        (rectangle((-1.5, -0.45), (1.4, 2.0)), GLASS),
        (rectangle((0.5, 1.55), (1.4, 2.0)), GLASS),
    ):
        model.paint(X, outline, finish, lambda face: face.normal.x > 0.5 and _middle(face, X) > 1)
    for facing in (-1, 1):
        model.paint(
            Y,
            rectangle((-1, 0.75), (1.35, 1.95)),
            GLASS,
            lambda face, facing=facing: face.normal.y * facing > 0.5,  # type: ignore[misc]
        )
    _rear_lamps(model, (0.55, 1.0), (1.95, 2.01), (0.65, 0.78))
    ends = [
        [(x, y, z) for x, z in rectangle((out, out + 0.06), (0.38, 0.46))]
        for y, out in ((-1.9, 0.5), (-3.3, 0.0))
    ]
    model.loft([[*end, end[0]] for end in ends], ALLOY)
    model.box((0, 0.05), (-3.5, -3.25), (0.4, 0.5), TRIM, bevel=0.01)
    model.box((0, 0.4), (-2.45, -2.1), (0.46, 0.85), WHITE, bevel=0.03)
    return model


def semi_trailer(spec: VehicleSpec) -> MeshBuilder:
    model, floor = MeshBuilder(), PLATE_HEIGHT + 0.02
    model.box((0, 1.27), (-6.8, 6.8), (floor + 0.16, 3.95), WHITE)
    model.weld()
    model.paint(
        X, [(-6.8, 1.8), (2.2, 1.8), (3.0, 2.35), (-6.8, 2.35)], _PAINT, lambda face: face.normal.x > 0.5
    )
    model.paint(Y, rectangle((-1, 0.012), (0, 4)), TRIM, lambda face: face.normal.y > 0.5)
    model.box((0, 1.27), (-6.8, 6.8), (floor, floor + 0.16), TRIM)
    model.box((0.35, 0.55), (-2.4, 6.7), (0.8, floor), TRIM)
    for wheel in spec.wheels[::2]:
        y = wheel.center[1]
        model.box((0, 0.85), (y - 0.07, y + 0.07), (0.5, 0.85), TRIM)
    for height in (0.55, 0.85):
        model.box((1.16, 1.2), (-2.2, 0.5), (height, height + 0.1), ALLOY)
    for y in (-2.0, 0.3):
        model.box((1.1, 1.16), (y, y + 0.06), (0.55, floor), TRIM)
    model.box((0.83, 1.22), (4.42, 4.45), (0.5, floor), RUBBER)
    model.box((0.4, 0.5), (6.6, 6.7), (0.62, floor), TRIM)
    model.box((0, 1.2), (6.6, 6.7), (0.62, 0.74), ALLOY)
    model.box((0, 1.25), (6.7, 6.78), (0.98, floor), TRIM)
    _rear_lamps(model, (0.62, 1.22), (6.76, 6.8), (1.02, 1.17))
    return model


def semi_truck(spec: VehicleSpec) -> MeshBuilder:
    cab, front = 0.37, (0.0, 0.04)
    lines = Lines(
        belt=[(0, 0.52), (cab, 0.52)],
        roof=[(0, 0.52), (0.035, 0.78), (0.12, 0.94), (0.2, 0.99), (cab, 1)],
        taper=(0.1, 0.02),
        lean=0.07,
        arches=TRIM,
    )
    car = Coachwork(spec, lines, _PAINT)
    car.on_side([(0.045, 0.55), (0.2, 0.57), (0.2, 0.74), (0.07, 0.74)], GLASS)
    car.on_end([(-1, 0.555), (0.78, 0.555), (0.75, 0.75), (-1, 0.75)], GLASS, front)
    car.on_end(rectangle((-1, 1), (0, 0.22)), TRIM, front)
    car.on_end(rectangle((0.58, 0.86), (0.235, 0.285)), HEADLIGHT, front)
    car.on_end(rectangle((0.58, 0.86), (0.295, 0.315)), INDICATOR, front)
    for up in (0.25, 0.31, 0.37, 0.43):
        car.on_end(rectangle((-1, 0.5), (up, up + 0.04)), TRIM, front)
    car.box((0.89, 1), (0.04, 0.055), (0.57, 0.69), TRIM)

    model, axle = car.model, spec.wheels[-1].center[1]
    model.box((0, 0.45), (-1.05, 2.7), (0.62, 0.95), TRIM)
    model.box((0.5, 1.2), (-0.8, 0.85), (0.42, 0.95), ALLOY, bevel=0.1)
    guard = [(axle + r * cos(a), 0.5 + r * sin(a)) for r, a in _arc(0.56, 0.59, 0.25)]
    model.prism((0.68, 1.22), guard, TRIM)
    plate = axle - PLATE_LEAD
    model.box((0, 0.3), (plate - 0.3, plate + 0.3), (0.95, PLATE_HEIGHT - 0.06), TRIM)
    model.box((0, 0.45), (plate - 0.4, plate + 0.45), (PLATE_HEIGHT - 0.06, PLATE_HEIGHT), ALLOY, bevel=0.01)
    model.box((0.45, 1.2), (2.6, 2.68), (0.7, 0.88), TRIM)
    _rear_lamps(model, (0.66, 1.18), (2.66, 2.7), (0.73, 0.85))
    return model


def legs_mesh(spec: VehicleSpec) -> Mesh:
    """A jockey wheel or landing legs, down on the ground, where the physics has them."""
    model = MeshBuilder()
    assert spec.hitch
    for leg in spec.legs:
        x, y, radius = leg.center
        if spec.hitch_kind == "BALL":
            model.prism((x - 0.03, x + 0.03), circle(y, radius, radius), RUBBER)
            tube = [(0.022, radius), (0.022, spec.hitch[2] + 0.2), (0.0, spec.hitch[2] + 0.2)]
            model.lathe(tube, ALLOY, 10, Matrix.Translation((x + 0.05, y, 0)))
        else:
            model.box((x - 0.06, x + 0.06), (y - 0.06, y + 0.06), (0.03, spec.hitch[2] + 0.1), TRIM)
            model.box((x - 0.13, x + 0.13), (y - 0.13, y + 0.13), (0, 0.03), ALLOY)
    return model.finish("Legs")


def _rear_lamps(model: MeshBuilder, x: Span, y: Span, z: Span) -> None:
    for (inner, outer), lamp in (
        ((0, 0.2), REVERSE_LIGHT),
        ((0.23, 0.72), TAIL_LIGHT),
        ((0.75, 1), INDICATOR),
    ):
        model.box((x[0] + inner * (x[1] - x[0]), x[0] + outer * (x[1] - x[0])), y, z, lamp)


def _corner(y: float, z: float, radius: float, start: float) -> list[Span]:
    """A quarter circle about a point, anticlockwise."""
    angles = (start + pi / 2 * step / 6 for step in range(7))
    return [(y + radius * cos(angle), z + radius * sin(angle)) for angle in angles]


def _arc(inner: float, outer: float, start: float) -> list[Span]:
    """The (radius, angle) outline of a band over the top of a circle."""
    angles = [start + (pi - 2 * start) * step / 10 for step in range(11)]
    return [*((outer, angle) for angle in angles), *((inner, angle) for angle in reversed(angles))]


def _middle(face: BMFace, axis: int) -> float:
    return face.calc_center_median()[axis]
