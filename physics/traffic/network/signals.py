"""Junctions as their users see them: who comes in where, who gives way, and the lights that hold them."""

from math import cos, radians
from typing import NamedTuple

from ...snapshot import Stateful
from ...vectors import Vec3

GREEN, AMBER, RED = range(3)
FACING = -cos(radians(40))  # Two approaches with a lesser cosine between them are green together.


class StopLine(NamedTuple):
    """It holds every lane that passes between its ends."""

    left: Vec3
    right: Vec3


class Approach(NamedTuple):
    """All lanes of one road that lead into a junction."""

    line: StopLine  # across them, with its ends as the drivers see them
    heading: float  # rad, anticlockwise from +X
    road: int
    phase: int  # when it is green, if the junction has signals
    gives_way: bool  # whether it does so to another approach, whichever way its cars go


class Junction(NamedTuple):
    center: Vec3
    approaches: tuple[Approach, ...]

    @property
    def phases(self) -> int:
        return 1 + max(approach.phase for approach in self.approaches)


def phases_of(headings: list[float]) -> list[int]:
    """Each approach shares its phase with the one that faces it best."""
    phases: dict[int, int] = {}
    for index, heading in enumerate(headings):
        if index not in phases:
            phases[index] = len(set(phases.values()))
            others = [(cos(each - heading), i) for i, each in enumerate(headings) if i not in phases]
            if others and min(others)[0] < FACING:
                phases[min(others)[1]] = phases[index]
    return [phases[index] for index in range(len(headings))]


class SignalCycle(Stateful):
    """A fixed-time controller. Each phase in turn is green and then amber, and then all are red."""

    def __init__(self, phases: int) -> None:
        self._phases, self._stage, self._elapsed = phases, 0, 0.0

    def advance(self, dt: float, green: float, amber: float, all_red: float) -> list[int]:
        """What each phase shows after `dt` more seconds. The three times may change from call to call."""
        times = (green, amber, all_red)
        if min(times) < 0.0 or not sum(times) > 0.0:
            raise ValueError(f"a signal's times must be 0 or more, and not all 0, not {times}")
        self._elapsed += dt
        while self._elapsed >= times[self._stage % 3]:
            self._elapsed -= times[self._stage % 3]
            self._stage = (self._stage + 1) % (3 * self._phases)
        active, aspect = divmod(self._stage, 3)
        return [aspect if phase == active else RED for phase in range(self._phases)]
