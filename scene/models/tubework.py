"""The shapes that two-wheelers are built of: bent tubes, rounded pods, mudguards and spoked wheels."""

from collections.abc import Sequence
from math import copysign, cos, pi, radians, sin, tau

from bpy.types import Mesh
from mathutils import Matrix, Vector

from ...physics.vehicle import WheelSpec
from .finishes import ALLOY, RUBBER, TRIM, YELLOW, Finish
from .mesh_builder import MeshBuilder, Point, Span

SEGMENTS = 40  # round a wheel
TO_AXLE = Matrix.Rotation(pi / 2, 4, "Y")


def tube(
    model: MeshBuilder,
    points: Sequence[Point],
    radius: float | Sequence[float],
    finish: Finish,
    sides: int = 10,
) -> None:
    """A closed round bar through the points, with one radius or one for each."""
    path = [Vector(point) for point in points]
    radii = [radius] * len(path) if isinstance(radius, float | int) else radius
    rings, across = [], (path[1] - path[0]).orthogonal()
    for index, (point, size) in enumerate(zip(path, radii, strict=True)):
        before, after = path[max(index - 1, 0)], path[min(index + 1, len(path) - 1)]
        along = ((point - before).normalized() + (after - point).normalized()).normalized()
        across = (across - along * across.dot(along)).normalized()
        angles = (tau * side / sides for side in range(sides))
        rings.append([point + (across * cos(a) + along.cross(across) * sin(a)) * size for a in angles])
    _close(model, rings, finish)


def pod(
    model: MeshBuilder, sections: Sequence[Sequence[float]], finish: Finish, squareness: float = 2.8
) -> None:
    """A rounded body along Y. Each section, from front to back, is (y, bottom, top, half width)."""

    def bulge(value: float) -> float:
        return copysign(abs(value) ** (2 / squareness), value)

    angles = [tau * step / 24 for step in range(24)]
    rings = [
        [(half * bulge(sin(a)), y, (low + high + (high - low) * bulge(cos(a))) / 2) for a in angles]
        for y, low, high, half in sections
    ]
    _close(model, rings, finish)


def mudguard(
    model: MeshBuilder, wheel: WheelSpec, gap: float, width: float, arc: Span, finish: Finish
) -> None:
    """An arch over a wheel. `arc` is in degrees from its top, and above 0 is behind the hub."""
    _, y, z = wheel.center
    half, steps = width / 2, round((arc[1] - arc[0]) / 8)
    outer = [(half * sin(a), half * 0.7 * (cos(a) - 1)) for a in map(radians, range(-80, 81, 20))]
    section = outer + [(x * 0.9, drop - 0.004) for x, drop in reversed(outer)]
    rings = []
    for step in range(steps + 1):
        angle, reach = radians(arc[0] + (arc[1] - arc[0]) * step / steps), wheel.radius + gap
        rings.append([(x, y + (reach + d) * sin(angle), z + (reach + d) * cos(angle)) for x, d in section])
    _close(model, rings, finish)


def _close(model: MeshBuilder, rings: Sequence[Sequence[Point]], finish: Finish) -> None:
    model.loft([[*ring, ring[0]] for ring in rings], finish)
    model.face(reversed(rings[0]), finish)
    model.face(rings[-1], finish)


def round_wheel(wheel: WheelSpec, depth: float, spokes: int, thickness: float, disc: float) -> Mesh:
    """A wheel about X whose tyre is `depth` deep and has a round crown. `disc` is its brake's radius."""
    model, half, radius = MeshBuilder(), wheel.width / 2, wheel.radius
    rim, crown = radius - depth, min(half, depth * 0.8)
    angles = [radians(degrees) for degrees in range(-90, 91, 15)]
    tread = [(radius - crown * (1 - cos(a)), half * sin(a)) for a in angles]
    tyre = [(rim, -0.75 * half), *tread, (rim, 0.75 * half)]

    def rubber(band: int, segment: int) -> Finish:
        """Spokes repeat and so seem to stand still at some speeds; a single mark always shows the spin."""
        return YELLOW if band in (0, len(tread)) and segment < SEGMENTS // 10 else RUBBER

    model.lathe(tyre, rubber, SEGMENTS, TO_AXLE)
    well = [(rim, 0.75 * half), (rim - 0.012, 0.7 * half), (rim - 0.022, 0.0), (rim - 0.012, -0.7 * half)]
    model.lathe([*well, (rim, -0.75 * half)], ALLOY, SEGMENTS, TO_AXLE)
    flange, hub = max(0.55 * half, 0.03), max(0.022, 3 * thickness)
    tube(model, [(-flange, 0, 0), (flange, 0, 0)], hub, ALLOY, 16)
    wire = thickness < hub / 8
    for spoke in range(spokes):
        angle, side = tau * spoke / spokes, 1 - 2 * (spoke % 2)
        # Wire spokes leave the hub at a tangent, and cast ones stand in pairs.
        root = angle + (1.1 * (1 - 2 * (spoke // 2 % 2)) if wire else 0.45 * side)
        start = (side * flange * 0.9 * wire, 0.8 * hub * sin(root), 0.8 * hub * cos(root))
        end = (0, (rim - 0.015) * sin(angle), (rim - 0.015) * cos(angle))
        tube(model, [start, end], thickness, ALLOY if wire else TRIM, 4 if wire else 6)
    for side in (1, -1) if disc else ():
        x = side * flange
        ring = [(0.7 * disc, x - 0.003), (disc, x - 0.003), (disc, x + 0.003), (0.7 * disc, x + 0.003)]
        model.lathe([*ring, ring[0]], ALLOY, SEGMENTS, TO_AXLE)
        for angle in (tau * arm / 6 for arm in range(6)):
            tube(model, [(x, 0, 0), (x, 0.72 * disc * sin(angle), 0.72 * disc * cos(angle))], 0.007, TRIM, 4)
    return model.finish("Wheel")
