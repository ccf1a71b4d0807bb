"""The left half of a vehicle's skin, lofted from nose to tail round its wheels, and ways to decorate it.

Designs are given in shares of the hull's bounds, so they follow a preset whose size changes: `along` runs
from 0 at the nose to 1 at the tail, `up` from 0 at the ground to 1 at the roof, `out` from 0 on the middle
plane to 1 at the side.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import cos, pi, sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...physics.vehicle import VehicleSpec, WheelSpec
from .finishes import TRIM, Finish
from .mesh_builder import MeshBuilder, Point, Span, X, Y, Z

ARCH_ROOM = 0.6  # share of a wheel's upward travel that shows as a gap under its arch
ARCH_SEGMENTS = 12
ARCH_LIP = 0.035  # m
CORNER = 0.45  # m over which the nose and the tail round off, seen from above
FILLET = 0.07  # m over which the side view's corners round off
CROWN = 0.035  # m by which bonnet and roof bulge
UNDERSIDE = 3  # so many strips of each section are floor and wheel well


@dataclass(frozen=True)
class Lines:
    """The side view, as (along, up) points from nose to tail. The skin ends where `belt` does."""

    belt: Sequence[Span]  # bonnet, window sills and boot
    roof: Sequence[Span]  # from the foot of the windscreen to the foot of the rear window
    taper: Span = (0.22, 0.14)  # share of the width lost at the nose and at the tail
    lean: float = 0.36  # m by which the side windows lean inward for each m of height
    arches: Finish | None = None  # for lips and sills, if not the paint


class Coachwork:
    def __init__(self, spec: VehicleSpec, lines: Lines, paint: Finish) -> None:
        self.model, self.paint = MeshBuilder(), paint
        self.wheels = [wheel for wheel in spec.wheels if wheel.center[0] > 0]
        hull = np.array(spec.hull)
        _, self.nose, self.floor = map(float, hull.min(axis=0))
        self.side, self.tail, self.top = map(float, hull.max(axis=0))
        self._lines = lines
        self._end = self.y(lines.belt[-1][0])
        self._keel = _lower_outline(hull[:, 1:])
        self._skin()

    def y(self, along: float) -> float:
        return self.nose + along * (self.tail - self.nose)

    def box(self, out: Span, along: Span, up: Span, finish: Finish, bevel: float = 0.015) -> None:
        x, z = (out[0] * self.side, out[1] * self.side), (up[0] * self.top, up[1] * self.top)
        self.model.box(x, (self.y(along[0]), self.y(along[1])), z, finish, bevel)

    def on_side(self, outline: Sequence[Span], finish: Finish) -> None:
        """Paints a convex (along, up) outline."""
        points = [(self.y(along), up * self.top) for along, up in outline]
        self.model.paint(X, points, finish, lambda face: face.normal.x > 0.3)

    def on_end(self, outline: Sequence[Span], finish: Finish, along: Span) -> None:
        """Paints a convex (out, up) outline on what faces from `along[1]` to `along[0]` and lies between."""
        points = [(out * self.side, up * self.top) for out, up in outline]
        facing = 1 if along[0] > along[1] else -1
        middle, reach = self.y(sum(along) / 2), abs(self.y(along[0]) - self.y(along[1])) / 2 + FILLET
        self.model.paint(
            Y,
            points,
            finish,
            lambda face: facing * face.normal.y > 0.05 and abs(face.calc_center_median().y - middle) < reach,
        )

    def on_top(self, outline: Sequence[Span], finish: Finish) -> None:
        """Paints a convex (out, along) outline."""
        points = [(out * self.side, self.y(along)) for out, along in outline]
        self.model.paint(Z, points, finish, lambda face: face.normal.z > 0.1)

    def _skin(self) -> None:
        def finish(_: int, strip: int) -> Finish:
            if strip < UNDERSIDE:
                return TRIM
            return (self._lines.arches or self.paint) if strip <= UNDERSIDE + 1 else self.paint

        sections = [self._section(y) for y in self._stations()]
        self.model.loft(sections[::-1], finish)
        self.model.face(dict.fromkeys(sections[0]), self.paint)
        self.model.face(dict.fromkeys(reversed(sections[-1])), self.paint)
        self.model.weld()

    def _stations(self) -> list[float]:
        """Where along Y the sections stand: close together wherever the outline bends."""
        stations = []
        for wheel in self.wheels:
            reach, hub = _arch_radius(wheel), wheel.center[1]
            stations += [hub - reach * cos(pi * at / ARCH_SEGMENTS) for at in range(ARCH_SEGMENTS + 1)]
            stations += [hub - reach - ARCH_LIP, hub + reach + ARCH_LIP]
        for share in (0, 0.05, 0.15, 0.35, 0.65, 1):
            stations += [self.nose + share * CORNER, self._end - share * CORNER]
        for along, _ in (*self._lines.belt, *self._lines.roof):
            for y in (self.y(along) - FILLET, self.y(along), self.y(along) + FILLET):
                if min(abs(y - other) for other in stations) > FILLET / 4:
                    stations.append(y)
        return sorted({y for y in stations if self.nose <= y <= self._end})

    def _height(self, line: Sequence[Span], y: float) -> float:
        reach = min(FILLET, y - self.nose, self._end - y)
        samples = np.linspace(y - reach, y + reach, 7)
        return float(np.interp(samples, [self.y(p[0]) for p in line], [p[1] * self.top for p in line]).mean())

    def _arch(self, y: float, extra: float) -> float:
        """The height of the wheel arches, grown by `extra`, or 0 away from them."""
        height = 0.0
        for wheel in self.wheels:
            reach, offset = _arch_radius(wheel) + extra, abs(y - wheel.center[1])
            if offset < reach + ARCH_LIP / 2:
                height = max(height, wheel.center[2] + sqrt(max(0, reach**2 - offset**2)))
        return height

    def _section(self, y: float) -> list[Point]:
        """From the middle of the floor, through the wheel well and up the side, to the middle of the top."""
        lines = self._lines
        side = self.side
        for taper, gap in zip(lines.taper, (y - self.nose, self._end - y), strict=True):
            side *= 1 - taper * (1 - sqrt(1 - max(0, 1 - gap / CORNER) ** 2))
        floor = float(np.interp(y, *self._keel))
        well = min(0.8 * side, *(wheel.center[0] - wheel.width / 2 - 0.14 for wheel in self.wheels))
        arch = max(floor, self._arch(y, 0))
        lip = max(floor + 0.06, self._arch(y, ARCH_LIP))
        belt = self._height(lines.belt, y) - CROWN
        wing = max(belt, lip + 0.05)
        waist = max(lip + 0.01, floor + 0.62 * (belt - floor))
        cabin = 0.0
        if self.y(lines.roof[0][0]) - FILLET < y < self.y(lines.roof[-1][0]) + FILLET:
            cabin = max(0, self._height(lines.roof, y) - CROWN - belt)
        sill = 0.9 * side
        eave, roof, rounding = sill - lines.lean * cabin, belt + cabin, min(0.05, cabin / 3)
        points = [
            (0, floor),
            (well, floor),
            (well, arch),
            (0.975 * side, arch),
            (0.995 * side, (arch + lip) / 2),
            (0.995 * side, lip),
            (side, waist),
            (0.985 * side, max(waist + 0.01, wing - 0.06)),
            (0.955 * side, wing - 0.015),
            (sill, wing),
            (eave - 0.005, max(wing, roof - rounding)),
            (eave - 0.04, max(wing, roof - rounding / 4) + 0.004),
            (eave - 0.12, max((wing + belt) / 2, roof) + CROWN / 3),
            (eave / 2, roof + CROWN * 0.8),
            (0, roof + CROWN),
        ]
        return [(x, y, z) for x, z in points]


def _arch_radius(wheel: WheelSpec) -> float:
    return wheel.radius + ARCH_ROOM * wheel.bump_travel


def _lower_outline(points: NDArray[Any]) -> tuple[list[float], list[float]]:
    """The Y and Z of the convex outline under (y, z) points: the hull's floor with its rising overhangs."""
    chain: list[Span] = []
    lowest = dict(sorted(points.tolist(), reverse=True))
    for y, z in sorted(lowest.items()):
        while len(chain) > 1:
            (ay, az), (by, bz) = chain[-2:]
            if (by - ay) * (z - az) > (bz - az) * (y - ay):
                break
            chain.pop()
        chain.append((y, z))
    return [y for y, _ in chain], [z for _, z in chain]
