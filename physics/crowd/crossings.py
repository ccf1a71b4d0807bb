"""Whose turn it is at each crossing."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Flags, Floats
from ..snapshot import Stateful
from ..traffic import Flow, StopLine
from .pavements import Crossing

# These are seconds.
CLEARING = 5.0  # after the lights stop the cars, in which the junction empties
SPELL = 6.0  # for which people may set off, before the cars get a turn
CARS_TURN = 8.0  # for which an empty crossing is then the cars'
PATIENCE = 60.0  # after which people no longer wait for a light to change


class CrossingTurns(Stateful):
    """People claim a crossing, and set off once no car is on it or too near to stop."""

    def __init__(self, crossings: Sequence[Crossing]) -> None:
        self._crossings = tuple(crossings)
        self._flow: Flow | None = None
        self.may_cross = np.ones(len(crossings), bool)
        self._open_for: Floats = np.zeros(len(crossings))  # s since this spell began
        self._empty_for = self._waited = self._open_for
        self._red_for: Floats = np.full(len(crossings), CLEARING)

    def join(self, flow: Flow) -> None:
        if not self._crossings:
            return
        lines = [StopLine(each.left, each.right) for each in self._crossings]
        flow.add_crossings(lines, [each.width for each in self._crossings])
        self.may_cross = np.zeros(len(lines), bool)
        self._flow = flow

    def advance(self, dt: float, wanted: Flags, occupied: Flags) -> None:
        if self._flow is None or (stops := self._flow.crossing_stops) is None:
            return
        is_red = np.append(self._flow.stops, False)[stops.lights]
        self._red_for = np.where(is_red, self._red_for + dt, 0.0)
        self._waited = np.where(wanted, self._waited + dt, 0.0)
        self._empty_for = np.where(occupied | self.may_cross, 0.0, self._empty_for + dt)
        # A spell lasts from the first step onto the road until the cars have had their turn.
        is_due = (self._red_for > CLEARING) | (stops.lights < 0) | (self._waited > PATIENCE)
        is_over = ~stops.is_awaited | (self._empty_for > CARS_TURN)
        is_over = np.where(stops.lights < 0, is_over, ~is_due | (self._empty_for > PATIENCE / 2))
        self._open_for = np.where(is_over, 0.0, self._open_for + dt * (self.may_cross | (self._open_for > 0)))
        self._waited = self._waited * (self._open_for <= SPELL)
        stops.claimed, stops.occupied = wanted & is_due & (self._open_for <= SPELL), occupied
        self.may_cross = stops.claimed & stops.is_clear
