"""The body of each preset."""

from collections.abc import Callable

from bpy.types import Mesh

from ...physics.vehicle import VehicleSpec
from . import open_bodies, trailers
from .coachwork import Coachwork, Lines
from .finishes import ALLOY, GLASS, HEADLIGHT, INDICATOR, REVERSE_LIGHT, TAIL_LIGHT, TRIM, WHITE, Finish
from .mesh_builder import circle, rectangle

FRONT, BACK = (0.0, 0.08), (1.0, 0.92)


def title_of(preset: str) -> str:
    return preset.replace("_", " ").title()


def vehicle_shell(preset: str) -> Mesh:
    """A body in the vehicle's frame, with arches round the preset's wheels, within its hull's bounds."""
    spec = VehicleSpec.preset(preset)
    model = _DESIGNS[preset](spec).model if preset in _DESIGNS else _BUILT[preset](spec)
    model.mirror()
    return model.finish(f"{title_of(preset)} Shell")


def _paint(name: str, red: float, green: float, blue: float) -> Finish:
    return Finish(f"{name} Paint", (red, green, blue), roughness=0.28, metallic=0.1)


def _sedan(spec: VehicleSpec) -> Coachwork:
    lines = Lines(
        belt=[(0, 0.5), (0.03, 0.555), (0.12, 0.61), (0.28, 0.665), (0.85, 0.71), (0.98, 0.7), (1, 0.66)],
        roof=[(0.27, 0.66), (0.43, 0.97), (0.55, 1), (0.71, 0.975), (0.86, 0.71)],
    )
    car = Coachwork(spec, lines, _paint("Sedan", 0.62, 0.04, 0.025))
    car.on_side([(0.315, 0.675), (0.55, 0.69), (0.56, 0.935), (0.445, 0.915)], GLASS)
    car.on_side([(0.565, 0.69), (0.8, 0.71), (0.695, 0.915), (0.575, 0.935)], GLASS)
    car.on_end([(-1, 0.69), (0.8, 0.69), (0.62, 0.945), (-1, 0.945)], GLASS, (0.28, 0.43))
    car.on_end([(-1, 0.75), (0.74, 0.75), (0.6, 0.945), (-1, 0.945)], GLASS, (0.85, 0.72))
    car.on_end([(0.45, 0.42), (0.92, 0.44), (0.92, 0.52), (0.5, 0.485)], HEADLIGHT, FRONT)
    car.on_end([(-1, 0.39), (0.33, 0.39), (0.4, 0.47), (-1, 0.47)], TRIM, FRONT)
    car.on_end([(-1, 0), (1, 0), (1, 0.2), (0.6, 0.33), (-1, 0.33)], TRIM, FRONT)
    car.on_end(rectangle((-1, 1), (0.53, 0.625)), TRIM, BACK)
    for out, lamp in (((0.28, 0.38), REVERSE_LIGHT), ((0.38, 0.74), TAIL_LIGHT), ((0.74, 1), INDICATOR)):
        car.on_end(rectangle(out, (0.55, 0.605)), lamp, BACK)
    car.on_end(rectangle((0.62, 0.88), (0.375, 0.405)), INDICATOR, FRONT)
    car.on_end(rectangle((-1, 1), (0, 0.35)), TRIM, BACK)
    car.on_end(rectangle((-1, 0.26), (0.43, 0.51)), WHITE, BACK)
    for along in (0.5, 0.68):
        car.on_side(rectangle((along, along + 0.035), (0.585, 0.605)), TRIM)
    car.box((0.85, 1), (0.325, 0.345), (0.68, 0.745), TRIM)
    return car


def _sports(spec: VehicleSpec) -> Coachwork:
    lines = Lines(
        belt=[(0, 0.38), (0.04, 0.46), (0.16, 0.6), (0.3, 0.66), (0.82, 0.73), (0.98, 0.71), (1, 0.66)],
        roof=[(0.28, 0.65), (0.46, 0.975), (0.55, 1), (0.64, 0.975), (0.92, 0.715)],
        taper=(0.3, 0.12),
        lean=0.6,
    )
    car = Coachwork(spec, lines, _paint("Sports", 0.95, 0.52, 0.01))
    car.on_top(rectangle((0.05, 0.22), (-1, 2)), TRIM)
    car.on_side([(0.34, 0.68), (0.66, 0.72), (0.72, 0.8), (0.62, 0.92), (0.48, 0.92)], GLASS)
    car.on_end([(-1, 0.685), (0.8, 0.685), (0.58, 0.94), (-1, 0.94)], GLASS, (0.29, 0.46))
    car.on_end([(-1, 0.78), (0.66, 0.78), (0.54, 0.935), (-1, 0.935)], GLASS, (0.88, 0.66))
    car.on_top([(0.45, 0.012), (0.72, 0.022), (0.84, 0.085), (0.62, 0.055)], HEADLIGHT)
    car.on_end([(-1, 0), (0.9, 0), (0.6, 0.31), (-1, 0.31)], TRIM, FRONT)
    for out, lamp in (((-1, 0.72), TAIL_LIGHT), ((0.72, 1), INDICATOR)):
        car.on_end(rectangle(out, (0.55, 0.605)), lamp, BACK)
    car.on_end(rectangle((0.45, 0.62), (0.49, 0.52)), REVERSE_LIGHT, BACK)
    car.on_end(rectangle((0.62, 0.82), (0.325, 0.35)), INDICATOR, FRONT)
    car.on_end([(-1, 0), (1, 0), (1, 0.3), (0.7, 0.42), (-1, 0.42)], TRIM, BACK)
    car.on_side([(0.56, 0.3), (0.65, 0.3), (0.68, 0.52), (0.64, 0.52)], TRIM)
    car.box((0.5, 0.54), (0.935, 0.97), (0.68, 0.85), TRIM, bevel=0.005)
    car.box((0, 0.88), (0.925, 0.99), (0.84, 0.865), TRIM, bevel=0)
    car.box((0.85, 1), (0.36, 0.38), (0.68, 0.745), TRIM)
    return car


def _offroad(spec: VehicleSpec) -> Coachwork:
    lines = Lines(
        belt=[(0, 0.59), (0.03, 0.62), (0.3, 0.655), (1, 0.655)],
        roof=[(0.3, 0.65), (0.385, 0.945), (0.6, 0.955), (0.965, 0.95), (1, 0.66)],
        taper=(0.14, 0.06),
        lean=0.18,
        arches=TRIM,
    )
    car = Coachwork(spec, lines, _paint("Offroad", 0.1, 0.26, 0.11))
    car.on_side([(0.335, 0.675), (0.56, 0.675), (0.56, 0.895), (0.4, 0.895)], GLASS)
    for along in ((0.58, 0.75), (0.77, 0.93)):
        car.on_side(rectangle(along, (0.675, 0.895)), GLASS)
    car.on_end([(-1, 0.68), (0.8, 0.68), (0.7, 0.905), (-1, 0.905)], GLASS, (0.3, 0.385))
    car.on_end([(-1, 0.7), (0.7, 0.7), (0.64, 0.89), (-1, 0.89)], GLASS, (1, 0.965))
    car.on_end(rectangle((-1, 0.82), (0.45, 0.565)), TRIM, FRONT)
    ring = circle(0.64 * car.side, 0.508 * car.top, 0.048 * car.top)
    car.on_end([(x / car.side, z / car.top) for x, z in ring], HEADLIGHT, FRONT)
    for out in (0.04, 0.18, 0.32):
        car.on_end(rectangle((out, out + 0.05), (0.465, 0.55)), ALLOY, FRONT)
    for up, lamp in (((0.45, 0.48), REVERSE_LIGHT), ((0.48, 0.56), TAIL_LIGHT), ((0.56, 0.6), INDICATOR)):
        car.on_end(rectangle((0.72, 0.9), up), lamp, BACK)
    car.on_end(rectangle((0.56, 0.8), (0.42, 0.44)), INDICATOR, FRONT)
    for end in (FRONT, BACK):
        car.on_end(rectangle((-1, 1), (0, 0.41)), TRIM, end)
    car.box((0.62, 0.67), (0.43, 0.93), (0.975, 1), TRIM)
    for bar in (0.46, 0.67, 0.88):
        car.box((0, 0.64), (bar, bar + 0.014), (0.94, 0.99), TRIM, bevel=0)
    car.box((0.87, 1), (0.335, 0.35), (0.67, 0.75), TRIM)
    return car


def _van(spec: VehicleSpec) -> Coachwork:
    lines = Lines(
        belt=[(0, 0.42), (0.03, 0.48), (0.16, 0.57), (1, 0.57)],
        roof=[(0.15, 0.56), (0.29, 0.9), (0.37, 0.99), (0.6, 1), (0.985, 0.995), (1, 0.96)],
        taper=(0.2, 0.05),
        lean=0.1,
        arches=TRIM,
    )
    car = Coachwork(spec, lines, _paint("Van", 0.06, 0.3, 0.62))
    car.on_side([(0.195, 0.585), (0.41, 0.585), (0.41, 0.84), (0.3, 0.84)], GLASS)
    car.on_side([(0.45, 0.66), (0.95, 0.66), (0.95, 0.84), (0.49, 0.84)], WHITE)
    car.on_end([(-1, 0.595), (0.82, 0.595), (0.74, 0.865), (-1, 0.865)], GLASS, (0.16, 0.29))
    car.on_end([(0.52, 0.355), (0.92, 0.37), (0.92, 0.46), (0.56, 0.42)], HEADLIGHT, FRONT)
    car.on_end([(-1, 0.31), (0.4, 0.31), (0.46, 0.395), (-1, 0.395)], TRIM, FRONT)
    car.on_end(rectangle((0.05, 0.68), (0.62, 0.86)), GLASS, BACK)
    car.on_end(rectangle((-1, 0.008), (0, 0.93)), TRIM, BACK)
    for up, lamp in (((0.31, 0.35), REVERSE_LIGHT), ((0.35, 0.47), TAIL_LIGHT), ((0.47, 0.52), INDICATOR)):
        car.on_end(rectangle((0.78, 0.93), up), lamp, BACK)
    car.on_end(rectangle((0.64, 0.9), (0.31, 0.34)), INDICATOR, FRONT)
    for end in (FRONT, BACK):
        car.on_end(rectangle((-1, 1), (0, 0.27)), TRIM, end)
    car.box((0.87, 1), (0.21, 0.225), (0.58, 0.68), TRIM)
    return car


def _truck(spec: VehicleSpec) -> Coachwork:
    cab = 0.27
    lines = Lines(
        belt=[(0, 0.55), (cab, 0.55)],
        roof=[(0, 0.55), (0.035, 0.85), (0.09, 0.885), (cab, 0.9)],
        taper=(0.1, 0.02),
        lean=0.08,
        arches=TRIM,
    )
    paint = _paint("Truck", 0.85, 0.2, 0.02)
    car = Coachwork(spec, lines, paint)
    front = (0.0, 0.03)
    car.on_side([(0.035, 0.57), (0.17, 0.59), (0.17, 0.8), (0.06, 0.8)], GLASS)
    car.on_end([(-1, 0.585), (0.76, 0.585), (0.73, 0.81), (-1, 0.81)], GLASS, front)
    car.on_end(rectangle((-1, 1), (0, 0.31)), TRIM, front)
    car.on_end(rectangle((0.58, 0.86), (0.325, 0.38)), HEADLIGHT, front)
    car.on_end(rectangle((0.58, 0.86), (0.39, 0.41)), INDICATOR, front)
    for up in (0.335, 0.39, 0.445):
        car.on_end(rectangle((-1, 0.5), (up, up + 0.035)), TRIM, front)
    car.box((0.89, 1), (0.035, 0.047), (0.6, 0.74), TRIM)

    floor = car.floor / car.top
    deck = max(wheel.center[2] + wheel.radius * 1.45 for wheel in car.wheels) / car.top
    car.box((0, 0.4), (cab, 0.9), (floor + 0.03, deck), TRIM, bevel=0)
    car.box((0.45, 0.95), (cab + 0.04, cab + 0.2), (floor + 0.02, deck - 0.04), ALLOY, bevel=0.08)
    car.box((0, 1), (cab + 0.015, 1), (deck, deck + 0.04), TRIM, bevel=0)
    car.box((0, 1), (cab + 0.015, 1), (deck + 0.04, 1), WHITE, bevel=0)
    car.model.weld()
    car.on_side([(0.3, 0.52), (1, 0.52), (1, 0.66), (0.34, 0.66)], paint)
    car.on_end(rectangle((-1, 0.008), (0, 1)), TRIM, BACK)
    for out, lamp in (((0.52, 0.61), REVERSE_LIGHT), ((0.62, 0.85), TAIL_LIGHT), ((0.86, 0.97), INDICATOR)):
        car.box(out, (0.985, 1), (deck - 0.045, deck), lamp)
    return car


def _bus(spec: VehicleSpec) -> Coachwork:
    lines = Lines(
        belt=[(0, 0.42), (1, 0.42)],
        roof=[(0, 0.9), (0.012, 0.97), (0.05, 1), (0.99, 1), (1, 0.97)],
        taper=(0.06, 0.05),
        lean=0.02,
        arches=TRIM,
    )
    car, front, back = Coachwork(spec, lines, _paint("Bus", 0.02, 0.36, 0.3)), (0.0, 0.015), (1.0, 0.985)
    for along in (0.15, 0.27, 0.39, 0.62, 0.74, 0.86):
        car.on_side(rectangle((along, along + 0.11), (0.45, 0.82)), GLASS)
    for along in (0.04, 0.09, 0.51, 0.563):  # the leaves of the doors
        car.on_side(rectangle((along, along + 0.046), (0.17, 0.82)), GLASS)
    car.on_side(rectangle((0.04, 0.97), (0.85, 0.89)), WHITE)
    car.on_end(rectangle((-1, 0.8), (0.36, 0.85)), GLASS, front)
    car.on_end(rectangle((-1, 0.7), (0.58, 0.85)), GLASS, back)
    for end in (front, back):
        car.on_end(rectangle((-1, 1), (0, 0.21)), TRIM, end)
    car.on_end(rectangle((0.52, 0.76), (0.24, 0.29)), HEADLIGHT, front)
    car.on_end(rectangle((0.78, 0.88), (0.24, 0.29)), INDICATOR, front)
    for up, lamp in (((0.27, 0.3), REVERSE_LIGHT), ((0.31, 0.39), TAIL_LIGHT), ((0.4, 0.44), INDICATOR)):
        car.on_end(rectangle((0.74, 0.88), up), lamp, back)
    return car


_DESIGNS: dict[str, Callable[[VehicleSpec], Coachwork]] = {
    "sedan": _sedan,
    "sports": _sports,
    "offroad": _offroad,
    "van": _van,
    "truck": _truck,
    "bus": _bus,
}
_BUILT = {
    "tractor": open_bodies.tractor,
    "forklift": open_bodies.forklift,
    "kart": open_bodies.kart,
    "semi_truck": trailers.semi_truck,
    "trailer": trailers.caravan,
    "semi_trailer": trailers.semi_trailer,
}
