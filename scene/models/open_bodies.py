"""The left halves of the stock vehicles whose seat is seen, in metres, and their steering wheels."""

from math import cos, radians, sin, tau

from bpy.types import Mesh
from mathutils import Matrix, Vector

from ...physics.vehicle import VehicleSpec
from .finishes import (
    ALLOY,
    BLUE,
    HEADLIGHT,
    INDICATOR,
    RED,
    REVERSE_LIGHT,
    TAIL_LIGHT,
    TRIM,
    WHITE,
    YELLOW,
)
from .mesh_builder import MeshBuilder, Point
from .tubework import TO_AXLE, tube

# The middle of each steering wheel, the degrees by which its column rises, and its steering ratio.
COLUMNS = {
    "tractor": ((0, 0.48, 1.8), 55, 12.0),
    "forklift": ((0, -0.33, 1.4), 55, 10.0),
    "kart": ((0, -0.13, 0.45), 40, 2.0),
}


def steering_wheel(preset: str) -> tuple[Mesh, Matrix, float]:
    """Its mesh about X, its place on the body, and its ratio."""
    (middle, rise, ratio), model = COLUMNS[preset], MeshBuilder()
    rim = [(0.15 + 0.015 * cos(tau * step / 8), 0.015 * sin(tau * step / 8)) for step in range(9)]
    model.lathe(rim, TRIM, 24, TO_AXLE)
    for angle in map(radians, (80, 180, 280)):
        tube(model, [(-0.03, 0, 0), (0, 0.15 * sin(angle), 0.15 * cos(angle))], 0.012, ALLOY, 6)
    tube(model, [(-0.5, 0, 0), (-0.01, 0, 0)], 0.018, TRIM)
    turn = Vector((0, cos(radians(rise)), sin(radians(rise)))).to_track_quat("X", "Z")
    return model.finish("Steering Wheel"), Matrix.LocRotScale(middle, turn, None), ratio


def _seat(model: MeshBuilder, y: float, z: float) -> None:
    """The foot of its back is at this place."""
    model.box((0, 0.24), (y - 0.45, y), (z - 0.1, z), TRIM)
    model.box((0, 0.24), (y, y + 0.1), (z - 0.05, z + 0.5), TRIM)


def _tail_lamps(model: MeshBuilder, corner: Point) -> None:
    x, y, z = corner
    for index, lamp in enumerate((REVERSE_LIGHT, TAIL_LIGHT, INDICATOR)):
        model.box((x + 0.09 * index, x + 0.09 * index + 0.08), (y - 0.05, y), (z, z + 0.09), lamp)


def tractor(spec: VehicleSpec) -> MeshBuilder:
    model = MeshBuilder()
    bonnet = [(-2.0, 0.9), (0.15, 0.9), (0.15, 1.68), (-1.75, 1.58), (-2.0, 1.45)]
    model.prism((0, 0.4), bonnet, RED)
    model.box((0, 0.3), (-2.2, 1.7), (0.55, 0.9), TRIM)
    model.box((0, 0.58), (0.15, 1.7), (0.9, 1.05), TRIM)
    model.box((0, 0.58), (0.9, 1.7), (1.05, 1.3), RED)
    model.box((0, 0.32), (-2.01, -2.0), (0.95, 1.25), TRIM)
    model.box((0.16, 0.36), (-2.02, -2.0), (1.29, 1.41), HEADLIGHT)
    for wheel in spec.wheels[::2]:
        tube(model, [(0, *wheel.center[1:]), wheel.center], 0.09, TRIM)
    arch = [(1.25 + 0.97 * sin(a), 0.82 + 0.97 * cos(a)) for a in map(radians, range(-60, 61, 15))]
    model.prism((0.58, 1.1), [*((y, z - 0.04) for y, z in arch), *arch[::-1]], RED)
    tube(model, [(0.5, 0.15, 1.0), (0.64, 0.2, 2.67)], 0.035, TRIM)
    tube(model, [(0.56, 1.65, 1.3), (0.64, 1.6, 2.67)], 0.035, TRIM)
    model.box((0, 0.7), (0.1, 1.7), (2.67, 2.75), WHITE)
    _seat(model, 1.25, 1.42)
    _tail_lamps(model, (0.75, 2.1, 1.36))
    return model


def forklift(_spec: VehicleSpec) -> MeshBuilder:
    model = MeshBuilder()
    model.box((0, 0.24), (-1.2, 1.2), (0.2, 0.75), TRIM)
    model.box((0, 0.62), (-0.44, 0.42), (0.14, 0.75), YELLOW)
    model.box((0, 0.62), (-1.15, -0.6), (0.75, 1.0), YELLOW)
    model.box((0, 0.5), (0.0, 0.7), (0.75, 0.95), YELLOW)
    model.prism(
        (0, 0.62), [(0.42, 0.66), (1.22, 0.66), (1.3, 0.3), (1.38, 0.3), (1.38, 1.1), (0.7, 1.2)], TRIM
    )
    tube(model, [(0.52, -0.9, 1.0), (0.5, -0.6, 2.12), (0.5, 0.7, 2.12), (0.52, 0.78, 1.15)], 0.035, TRIM)
    for y in (-0.55, -0.25, 0.05, 0.35, 0.65):
        model.box((0, 0.5), (y - 0.03, y + 0.03), (2.11, 2.14), TRIM)
    model.box((0.28, 0.38), (-1.38, -1.24), (0.2, 2.25), TRIM)
    for z in (0.3, 0.65, 2.15):
        model.box((0, 0.28 if z > 1 else 0.5), (-1.41, -1.3), (z, z + 0.1), TRIM)
    tine = [(-2.5, 0.225), (-1.41, 0.2), (-1.41, 0.78), (-1.46, 0.78), (-1.46, 0.25), (-2.5, 0.24)]
    model.prism((0.22, 0.34), tine, ALLOY)
    model.box((0.44, 0.58), (-1.17, -1.15), (0.82, 0.94), HEADLIGHT)
    _seat(model, 0.45, 1.05)
    _tail_lamps(model, (0.3, 1.4, 0.9))
    return model


def kart(spec: VehicleSpec) -> MeshBuilder:
    model = MeshBuilder()
    model.box((0, 0.28), (-0.8, 0.8), (0.05, 0.075), TRIM)
    for wheel in spec.wheels[::2]:
        tube(model, [(0, *wheel.center[1:]), wheel.center], 0.018, ALLOY)
    model.prism((0, 0.5), [(-1.0, 0.07), (-0.75, 0.07), (-0.75, 0.22), (-0.97, 0.15)], BLUE)
    model.prism((0, 0.11), [(-0.76, 0.18), (-0.72, 0.18), (-0.33, 0.5), (-0.37, 0.52)], WHITE)
    model.prism((0.42, 0.66), [(-0.32, 0.06), (0.34, 0.06), (0.34, 0.22), (-0.28, 0.17)], BLUE)
    model.box((0.28, 0.42), (-0.02, 0.02), (0.06, 0.09), ALLOY)
    model.box((0, 0.66), (0.73, 0.83), (0.1, 0.22), TRIM)
    model.prism(
        (0, 0.18), [(0.0, 0.075), (0.38, 0.075), (0.54, 0.55), (0.5, 0.55), (0.33, 0.13), (0.0, 0.16)], TRIM
    )
    model.box((0.22, 0.4), (0.15, 0.42), (0.075, 0.32), ALLOY, 0.02)
    model.box((0.3, 0.5), (0.83, 0.85), (0.13, 0.19), TAIL_LIGHT)
    model.box((0.25, 0.42), (-1.0, -0.96), (0.1, 0.15), HEADLIGHT)
    return model
