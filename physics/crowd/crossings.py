"""Whose turn it is at each crossing."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Flags, Floats
from ..snapshot import Stateful
from ..traffic import Flow, StopLine
from .pavements import Crossing

# These are seconds.
SPELL = 8.0  # for which people may set off, before the cars get a turn
CARS_TURN = 8.0  # for which an empty crossing is then the cars'
PATIENCE = 60.0  # after which people no longer wait for a light to change


class CrossingTurns(Stateful):
    """People claim a crossing, and set off once no car is on it or too near to stop."""

    def __init__(self, crossings: Sequence[Crossing]) -> None:
        self._crossings = tuple(crossings)
        self._flow: Flow | None = None
        self.may_cross = np.ones(len(crossings), bool)
        self._open_for: Floats = np.zeros(len(crossings))  # s since this spell began
        self._empty_for, self._waited = self._open_for, self._open_for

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
        has_lights = stops.lights >= 0
        is_red, is_overdue = np.append(self._flow.stops, False)[stops.lights], self._waited > PATIENCE
        self._waited = np.where((self._open_for <= SPELL) & (wanted | is_overdue), self._waited + dt, 0.0)
        self._empty_for = np.where(~occupied & (self._open_for > 0.0), self._empty_for + dt, 0.0)
        is_over = np.where(has_lights, ~is_red & ~is_overdue, ~stops.is_awaited)
        is_over |= self._empty_for > np.where(has_lights, PATIENCE, CARS_TURN)
        self._open_for = (self._open_for + dt * (self.may_cross | (self._open_for > 0.0))) * ~is_over
        is_turn = (self._open_for <= SPELL) & (~has_lights | is_red | is_overdue)
        stops.claimed = occupied | (wanted & is_turn)
        self.may_cross = is_turn & stops.claimed & stops.is_clear
