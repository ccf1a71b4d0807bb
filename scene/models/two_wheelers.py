"""The models of the two-wheeled presets. All but the wheels are in the vehicle's frame."""

from collections.abc import Callable
from math import cos, sin, tan
from typing import NamedTuple

from bpy.types import Mesh
from mathutils import Vector

from ...physics.vehicle import VehicleSpec, WheelSpec
from .finishes import ALLOY, GLASS, HEADLIGHT, INDICATOR, RUBBER, TAIL_LIGHT, TRIM, WHITE, Finish
from .mesh_builder import MeshBuilder
from .tubework import mudguard, pod, round_wheel, tube

ENGINE = Finish("Engine", (0.09, 0.095, 0.105), 0.45, 0.5)
GOLD = Finish("Gold", (0.8, 0.52, 0.12), 0.3, 0.5)
LEATHER = Finish("Leather", (0.2, 0.075, 0.03), 0.55)
BRACKET, PEDAL = (0, 0.08, 0.28), (0.12, 0.165, 0)  # a bicycle's, and from there to its left pedal


class TwoWheeler(NamedTuple):
    frame: Mesh
    handlebar: Mesh  # It turns with the fork.
    unsprung: dict[str, Mesh]  # by name, front first; each goes with its wheel, and does not spin
    wheels: tuple[Mesh, Mesh]  # about their hubs


def two_wheeler(preset: str) -> TwoWheeler:
    return _DESIGNS[preset](*VehicleSpec.preset(preset).wheels)


def on_axis(front: WheelSpec, height: float, ahead: float = 0.0, out: float = 0.0) -> Vector:
    """The point of the steering axis at a height, or one that is square ahead of it and to its left."""
    (_, y, z), rake = front.center, front.rake
    y += front.fork_offset / cos(rake) + (height - z) * tan(rake)
    return Vector((out, y - ahead * cos(rake), height + ahead * sin(rake)))


def _motorcycle(front: WheelSpec, rear: WheelSpec) -> TwoWheeler:
    paint = Finish("Motorcycle Paint", (0.55, 0.015, 0.02), roughness=0.25, metallic=0.1)
    legs, arm = MeshBuilder(), MeshBuilder()
    hub, offset = Vector(front.center), front.fork_offset
    tube(legs, [hub + Vector((0.095, 0, -0.02)), on_axis(front, 0.42, offset, 0.095)], 0.027, TRIM)
    tube(legs, [on_axis(front, height, offset, 0.095) for height in (0.4, 0.72)], 0.02, ALLOY)
    tube(legs, [hub, hub + Vector((0.125, 0, 0))], 0.012, ALLOY)
    legs.box((0.02, 0.075), (hub.y + 0.09, hub.y + 0.16), (hub.z - 0.04, hub.z + 0.07), GOLD, 0.012)
    tube(legs, [on_axis(front, 0.42, offset, 0.09), (0.06, hub.y + 0.02, 0.6)], 0.012, paint, 6)
    legs.mirror()
    mudguard(legs, front, 0.03, 0.15, (-42, 62), paint)

    _, y, z = rear.center
    side = [(0.12, 0.34), (y + 0.05, z - 0.025), (y + 0.05, z + 0.025), (0.4, 0.41), (0.12, 0.42)]
    arm.prism((0.1, 0.13), side, ALLOY)
    tube(arm, [(0, y, z), (0.145, y, z)], 0.015, TRIM)
    arm.mirror()
    tube(arm, [(0.088, y, z), (0.096, y, z)], 0.105, TRIM, 24)
    for rise in (1, -1):
        tube(arm, [(0.092, 0.12, 0.38 + 0.045 * rise), (0.092, y, z + 0.1 * rise)], 0.007, GOLD, 4)
    mudguard(arm, rear, 0.022, 0.19, (-66, -8), TRIM)
    return TwoWheeler(
        _motorcycle_frame(front, paint).finish("Motorcycle Frame"),
        _motorcycle_handlebar(front, paint).finish("Motorcycle Handlebar"),
        {"Fork Legs": legs.finish("Fork Legs"), "Swingarm": arm.finish("Swingarm")},
        (round_wheel(front, 0.08, 10, 0.011, 0.15), round_wheel(rear, 0.095, 10, 0.012, 0.11)),
    )


def _motorcycle_frame(front: WheelSpec, paint: Finish) -> MeshBuilder:
    model, head, chin = MeshBuilder(), on_axis(front, 0.88), on_axis(front, 0.78)
    upper = [head, (0.12, -0.22, 0.77), (0.14, 0.0, 0.7), (0.13, 0.2, 0.62), (0.14, 0.24, 0.32)]
    lower = [chin, (0.13, -0.24, 0.62), (0.15, -0.02, 0.55), (0.135, 0.21, 0.52)]
    tube(model, upper, 0.016, paint)
    tube(model, lower, 0.014, paint)
    for one, other in (
        (upper[1], lower[1]),
        (lower[1], upper[2]),
        (upper[2], lower[2]),
        (lower[2], upper[3]),
    ):
        tube(model, [one, other], 0.011, paint, 8)
    tube(model, [(0.12, 0.21, 0.52), (0.08, 0.66, 0.77)], 0.012, TRIM, 8)
    tube(
        model, [(0.1, -0.06, 0.34), (0.175, -0.06, 0.34), (0.19, -0.06, 0.34)], (0.1, 0.095, 0.07), ALLOY, 20
    )
    model.box((0.12, 0.155), (0.1, 0.27), (0.27, 0.5), TRIM, 0.012)
    tube(model, [(0.15, 0.16, 0.34), (0.26, 0.16, 0.34)], 0.014, RUBBER, 8)
    pipe = [(0.06, -0.22, 0.55), (0.06, -0.3, 0.5), (0.06, -0.32, 0.34), (0.07, -0.26, 0.22)]
    pipe += [(0.08, -0.1, 0.205), (0.1, 0.2, 0.215), (0.17, 0.38, 0.29)]
    tube(model, pipe, 0.021, ALLOY)
    silencer = [(0.17, 0.36, 0.285), (0.178, 0.44, 0.315), (0.19, 0.76, 0.43), (0.19, 0.79, 0.44)]
    tube(model, silencer, (0.024, 0.048, 0.052, 0.036), ALLOY, 16)
    tube(model, [silencer[-1], (0.19, 0.8, 0.444)], 0.026, TRIM)
    tube(model, [(0.02, 0.95, 0.76), (0.09, 0.95, 0.76)], 0.006, TRIM, 6)
    tube(model, [(x, 0.95, 0.76) for x in (0.09, 0.11, 0.145)], (0.01, 0.018, 0.008), INDICATOR)
    model.mirror()

    tube(model, [on_axis(front, 0.76), on_axis(front, 0.9)], 0.03, paint)
    model.box((-0.14, 0.14), (-0.23, 0.2), (0.22, 0.47), ENGINE, 0.04)
    model.box((-0.115, 0.115), (-0.2, 0.0), (0.45, 0.7), ENGINE, 0.02)
    for fin in range(7):
        model.box((-0.135, 0.135), (-0.235, 0.02), (0.485 + fin * 0.026, 0.495 + fin * 0.026), ALLOY)
    model.box((-0.1, 0.1), (0.03, 0.3), (0.5, 0.73), TRIM, 0.03)
    tank = [(-0.35, 0.82, 0.89, 0.035), (-0.31, 0.78, 0.94, 0.1), (-0.22, 0.74, 0.975, 0.165)]
    tank += [(-0.1, 0.71, 0.985, 0.18), (0.02, 0.7, 0.955, 0.15), (0.11, 0.7, 0.89, 0.11)]
    pod(model, [*tank, (0.17, 0.7, 0.81, 0.08)], paint)
    tube(model, [(0, -0.14, 0.97), (0, -0.14, 0.992)], 0.04, ALLOY, 16)
    seat = [(0.1, 0.74, 0.85, 0.08), (0.2, 0.72, 0.825, 0.125), (0.38, 0.73, 0.82, 0.15)]
    pod(model, [*seat, (0.5, 0.76, 0.85, 0.14), (0.56, 0.78, 0.89, 0.12)], RUBBER, 3.5)
    tail = [(0.24, 0.66, 0.76, 0.11), (0.52, 0.72, 0.8, 0.145), (0.57, 0.735, 0.905, 0.135)]
    tail += [(0.7, 0.77, 0.925, 0.12), (0.85, 0.81, 0.915, 0.085), (0.94, 0.845, 0.895, 0.055)]
    pod(model, tail, paint)
    pod(model, [(0.94, 0.847, 0.893, 0.053), (0.958, 0.855, 0.885, 0.042)], TAIL_LIGHT)
    model.prism((-0.025, 0.025), [(0.84, 0.82), (0.975, 0.72), (0.965, 0.775), (0.9, 0.84)], TRIM)
    model.prism((-0.085, 0.085), [(0.97, 0.75), (1.005, 0.64), (1.01, 0.642), (0.975, 0.752)], WHITE)
    return model


def _motorcycle_handlebar(front: WheelSpec, paint: Finish) -> MeshBuilder:
    model, offset = MeshBuilder(), front.fork_offset
    tube(model, [on_axis(front, height, offset, 0.095) for height in (0.57, 0.93)], 0.027, GOLD, 12)
    for height in (0.75, 0.91):
        tube(model, [on_axis(front, height), on_axis(front, height, offset, 0.12)], 0.02, TRIM, 8)
    clamp = on_axis(front, 0.985)
    tube(model, [on_axis(front, 0.91, 0, 0.04), clamp + Vector((0.04, 0, 0))], 0.013, ALLOY, 8)
    bar = [
        clamp + Vector(step) for step in ((0, 0, 0), (0.09, 0, 0), (0.17, 0.015, 0.03), (0.26, 0.04, 0.035))
    ]
    tube(model, bar, 0.012, TRIM)
    tube(model, [bar[-1], bar[-1] + Vector((0.12, 0.035, 0))], 0.018, RUBBER)
    tube(
        model, [bar[-1] + Vector(step) for step in ((-0.03, -0.02, 0), (0.11, -0.03, -0.01))], 0.006, ALLOY, 6
    )
    mirror = bar[-1] + Vector((0.04, -0.03, 0.14))
    tube(model, [bar[-1] + Vector((-0.03, -0.01, 0)), mirror], 0.005, TRIM, 6)
    tube(model, [mirror + Vector((0, y, 0)) for y in (-0.02, 0.005)], (0.02, 0.042), TRIM, 16)
    tube(model, [mirror + Vector((0, y, 0)) for y in (0.005, 0.007)], 0.037, ALLOY, 16)
    stalk = on_axis(front, 0.8, offset + 0.02)
    tube(model, [stalk + Vector((x, 0, 0)) for x in (0.1, 0.16)], 0.006, TRIM, 6)
    tube(model, [stalk + Vector((x, 0, 0)) for x in (0.16, 0.18, 0.215)], (0.01, 0.018, 0.008), INDICATOR)
    model.mirror()

    lamp = on_axis(front, 0.8, 0.06)
    tube(model, [lamp - Vector((0, y, 0)) for y in (0, 0.04, 0.11)], (0.04, 0.08, 0.092), paint, 24)
    tube(model, [lamp - Vector((0, y, 0)) for y in (0.11, 0.122)], 0.095, ALLOY, 24)
    tube(model, [lamp - Vector((0, y, 0)) for y in (0.122, 0.136)], (0.084, 0.05), HEADLIGHT, 24)
    tube(model, [on_axis(front, height, 0.085) for height in (0.9, 0.95)], (0.035, 0.05), TRIM, 16)
    tube(model, [on_axis(front, height, 0.085) for height in (0.95, 0.952)], 0.043, GLASS, 16)
    return model


def _bicycle(front: WheelSpec, rear: WheelSpec) -> TwoWheeler:
    paint = Finish("Bicycle Paint", (0.02, 0.38, 0.36), roughness=0.25, metallic=0.1)
    blades, hub = MeshBuilder(), Vector(front.center)
    bend = [on_axis(front, 0.73), on_axis(front, 0.7, 0, 0.042), on_axis(front, 0.48, 0.004, 0.048)]
    bend += [on_axis(front, 0.39, 0.018, 0.048), hub + Vector((0.048, 0, 0))]
    tube(blades, bend, (0.014, 0.014, 0.011, 0.009, 0.008), paint)
    tube(blades, [hub, hub + Vector((0.06, 0, 0))], 0.007, ALLOY, 6)
    tube(blades, [bend[-1], (0.026, hub.y + 0.35, hub.z + 0.03)], 0.0025, ALLOY, 4)
    blades.mirror()
    tube(blades, [on_axis(front, 0.715), on_axis(front, 0.8)], 0.015, ALLOY)
    mudguard(blades, front, 0.02, 0.06, (-30, 100), ALLOY)

    bars, clamp = MeshBuilder(), on_axis(front, 0.99, 0.06)
    sweep = ((0, 0, 0), (0.07, 0, 0), (0.14, -0.01, 0.025), (0.2, 0.01, 0.03), (0.235, 0.05, 0.03))
    bar = [clamp + Vector(step) for step in sweep]
    tube(bars, bar, 0.011, ALLOY)
    tube(bars, [bar[-1], bar[-1] + Vector((0.055, 0.085, -0.005))], 0.016, LEATHER)
    tube(
        bars,
        [bar[-2], bar[-1] + Vector((0.03, -0.02, -0.02)), bar[-1] + Vector((0.07, 0.04, -0.03))],
        0.005,
        TRIM,
    )
    bars.mirror()
    tube(bars, [on_axis(front, 0.88), on_axis(front, 0.975), clamp], 0.013, ALLOY)
    lamp = on_axis(front, 0.93, 0.012)
    tube(bars, [lamp - Vector((0, y, 0)) for y in (0, 0.03, 0.07)], (0.01, 0.028, 0.033), ALLOY, 16)
    tube(bars, [lamp - Vector((0, y, 0)) for y in (0.07, 0.077)], (0.03, 0.018), HEADLIGHT, 16)
    return TwoWheeler(
        _bicycle_frame(front, rear, paint).finish("Bicycle Frame"),
        bars.finish("Bicycle Handlebar"),
        {"Fork Blades": blades.finish("Fork Blades")},
        (round_wheel(front, 0.035, 32, 0.0016, 0.0), round_wheel(rear, 0.035, 32, 0.0016, 0.0)),
    )


def _bicycle_frame(front: WheelSpec, rear: WheelSpec, paint: Finish) -> MeshBuilder:
    model, (_, y, z) = MeshBuilder(), rear.center
    bracket, cluster, dropout = Vector(BRACKET), Vector((0, 0.235, 0.8)), Vector((0.058, y, z))
    tube(model, [bracket + Vector((0.025, 0, 0)), (0.04, 0.22, 0.3), dropout], 0.01, paint, 8)
    tube(model, [cluster + Vector((0.015, 0, -0.02)), (0.04, 0.33, 0.64), dropout], 0.008, paint, 8)
    tube(model, [(0, y, z), (0.07, y, z)], 0.007, ALLOY, 6)
    rack = [(0.03, 0.29, 0.71), (0.06, 0.4, 0.745), (0.06, 0.8, 0.745), (0, 0.82, 0.745)]
    tube(model, rack, 0.005, TRIM, 6)
    for along in (0.5, 0.72):
        tube(model, [dropout, (0.06, along, 0.745), (0, along, 0.745)], 0.004, TRIM, 6)
    model.mirror()

    tube(model, [on_axis(front, 0.75), on_axis(front, 0.89)], 0.02, paint)
    tube(model, [on_axis(front, 0.86), cluster - Vector((0, 0.006, 0.02))], 0.015, paint)
    tube(model, [on_axis(front, 0.78), bracket], 0.018, paint)
    tube(model, [bracket, cluster], 0.016, paint)
    tube(model, [cluster, cluster + (cluster - bracket) * 0.28], 0.012, ALLOY)
    saddle = [(0.14, 0.95, 0.965, 0.01), (0.17, 0.94, 0.975, 0.022), (0.26, 0.935, 0.97, 0.038)]
    saddle += [(0.34, 0.935, 0.975, 0.08), (0.39, 0.94, 0.985, 0.082), (0.41, 0.955, 0.98, 0.055)]
    pod(model, saddle, LEATHER)
    mudguard(model, rear, 0.035, 0.06, (-92, 85), ALLOY)
    model.box((-0.035, 0.035), (0.815, 0.835), (0.705, 0.74), TAIL_LIGHT, 0.005)

    tube(model, [bracket + Vector((x, 0, 0)) for x in (-0.07, 0.07)], 0.02, ALLOY)
    for center, radius in ((bracket, 0.09), (Vector((0, y, z)), 0.04)):
        tube(model, [center + Vector((x, 0, 0)) for x in (-0.053, -0.049)], radius, ALLOY, 24)
    for side in (1, -1):
        chain = [bracket + Vector((-0.051, 0, 0.09 * side)), (-0.051, y, z + 0.04 * side)]
        tube(model, chain, 0.004, TRIM, 4)
    return model


def crank_meshes() -> list[Mesh]:
    """A bicycle's cranks about their axle, and each pedal about its middle."""
    cranks, pedal = MeshBuilder(), MeshBuilder()
    for side in (1, -1):
        tube(cranks, [(0.065 * side, 0, 0), (0.075 * side, PEDAL[1] * side, 0)], (0.013, 0.009), ALLOY, 8)
    pedal.box((-0.045, 0.045), (-0.035, 0.035), (-0.01, 0.01), TRIM, 0.004)
    return [cranks.finish("Crank Arms"), *[pedal.finish("Pedal Block")] * 2]


_DESIGNS: dict[str, Callable[[WheelSpec, WheelSpec], TwoWheeler]] = {
    "motorcycle": _motorcycle,
    "bicycle": _bicycle,
}
