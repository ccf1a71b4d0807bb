"""A vehicle and its trailers seen from above, as rectangles that roll without slipping sideways.

A state is a row: X and Y of the tractor's pivot, then the heading of each unit, anticlockwise from +X. A
place in plan is a complex number. In a unit's own frame its real part is ahead, and the other to the left.
"""

from itertools import pairwise
from math import ceil, radians, tan
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, phasors
from ..path.driving.backing import hitch_limits
from ..path.driving.combination import Combination
from ..path.driving.vehicle_model import VehicleModel
from ..vehicle import Vehicle

Places = NDArray[np.complex128]

BANDS = 32  # heights for which a unit has a rectangle of its own
CELLS_ACROSS = 7  # of the floor map, in the vehicle's width
STEP = 0.25  # of the smallest wheel's radius; anything higher is a kerb, which it keeps off
# The rest of the lock and of the hitch's swing is left to the driver, for corrections.
LOCK_USED = {False: (0.92, 0.92), True: (0.75, 0.8)}  # backward and forward, by whether it tows
HITCH_USED = 0.85
RIM = phasors(radians(30) * np.arange(12))


def solids_of(vehicle: Vehicle) -> list[Floats]:
    """The corners of each wheel as it is steered, and then of each piece of the body, in the spec's frame."""
    solids = []
    for wheel in vehicle.wheels:
        (x, y, z), rim = wheel.spec.center, np.tile(RIM, 2) * wheel.spec.radius
        plan = (np.repeat((-0.5, 0.5), len(RIM)) * wheel.spec.width + 1j * rim.real) * phasors(
            wheel.steer_angle
        )
        solids.append(np.column_stack([x + plan.real, y + plan.imag, z + rim.imag]))
    surface = vehicle.spec.surface
    return solids + [np.array(piece) for piece in (surface and surface.pieces) or (vehicle.spec.hull,)]


class Linkage:
    def __init__(self, vehicle: Vehicle) -> None:
        """Raises `ValueError` for a vehicle that can follow no path."""
        self.model = model = VehicleModel.of(vehicle)
        combination = Combination(vehicle, model)
        self.links, self.tightest = combination.links, tan(model.lock) / model.wheelbase
        self.caution = 1.0  # scales the lock that is planned
        self.units = [vehicle, *(link.hitch.trailer for link in self.links)]
        self.origins = np.array(
            [y - 1j * x for x, y, _ in (combination.pivot, *(e.pivot for e in self.links))]
        )
        x, y, _ = vehicle.point(combination.pivot)
        self.start = np.array([x, y, *np.unwrap(combination.headings)])
        self.swings = HITCH_USED * np.array(hitch_limits(combination, self.tightest))
        self.size = max(model.wheelbase, combination.span / 2)
        self.step = STEP * min(wheel.spec.radius for unit in self.units for wheel in unit.wheels)
        solids = [solids_of(unit) for unit in self.units]
        self.height = max(float(solid[:, 2].max()) for own in solids for solid in own)
        # For each unit and band: the middle and the half size of all that reaches down into that band.
        self.middles, self.halves = np.zeros((2, len(solids), BANDS + 1), complex)
        for index, own in enumerate(solids):
            for band, level in enumerate(np.linspace(self.step, self.height, BANDS + 1)):
                x, y, _ = np.concatenate([solid for solid in own if solid[:, 2].min() <= level]).T
                self.middles[index, band] = (
                    self.origins[index] + complex(-y.max() - y.min(), x.max() + x.min()) / 2
                )
                self.halves[index, band] = complex(np.ptp(y), np.ptp(x)) / 2
        self.length = combination.span + 2 * float(self.halves[0, -1].real)
        self.cell = max(2 * float(self.halves[:, -1].imag.max()) / CELLS_ACROSS, model.wheelbase / 16)
        # Points round the outlines, the unit of each, and the same a little inside.
        rings = [_ring(half, 2 * self.cell) for half in self.halves[:, -1]]
        self.owners = np.repeat(np.arange(len(rings)), [len(ring) for ring in rings])
        ring, middles = np.concatenate(rings), self.middles[self.owners, -1]
        self.outline = middles + ring
        self.inside = self.outline - (np.sign(ring.real) + 1j * np.sign(ring.imag)) * self.cell / 2

    def lock(self, directions: Floats) -> Floats:
        """The greatest curvature that is planned, going each way."""
        return self.caution * self.tightest * np.where(directions < 0, *LOCK_USED[bool(self.links)])

    def frames(self, states: Floats) -> tuple[Places, Places]:
        """The pivot of each unit, and the direction that it faces."""
        ways, pivots = phasors(states[..., 2:]), [states[..., 0] + 1j * states[..., 1]]
        for index, link in enumerate(self.links):
            pivots.append(pivots[-1] - link.overhang * ways[..., index] - link.length * ways[..., index + 1])
        return np.stack(pivots, -1), ways

    def end_of(self, states: Floats) -> Places:
        """Where the origin of the last unit's body is."""
        pivots, ways = self.frames(states)
        return pivots[..., -1] + ways[..., -1] * self.origins[-1]

    def in_line(self, place: complex | Places, headings: Floats) -> Floats:
        """The states that stand straight, with the last unit's body at a place."""
        states = np.column_stack([np.zeros((len(headings), 2)), *[headings] * len(self.units)])
        shifts = place - self.end_of(states)
        states[:, 0], states[:, 1] = shifts.real, shifts.imag
        return states

    def advance(self, states: Floats, run: Any, bend: Any, last_bend: Any) -> Floats:
        """The states after the tractor's pivot has gone `run` metres, as its curvature changes evenly."""
        heading, turn = states[..., 2], run * (bend + last_bend) / 2
        move = run * (1 - turn**2 / 24) * phasors(heading + run * (2 * bend + last_bend) / 6)
        changes = [move.real, move.imag, turn]
        for index, link in enumerate(self.links, 3):
            move = move - link.overhang * phasors(heading) * (phasors(turn) - 1)
            heading, turn = states[..., index], 0.0
            for _ in range(3):  # the midpoint rule
                turn = (move * phasors(-(heading + turn / 2))).imag / link.length
            move = move - link.length * phasors(heading) * (phasors(turn) - 1)
            changes.append(turn)
        return states + np.stack(changes, -1)


def _ring(half: complex, spacing: float) -> Places:
    corners = [half, -half.conjugate(), -half, half.conjugate(), half]
    sides = pairwise(corners)
    return np.concatenate([np.linspace(a, b, ceil(abs(b - a) / spacing), endpoint=False) for a, b in sides])
