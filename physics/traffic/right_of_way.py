"""Who goes first at a junction: first come, first served.

A driver who nears a passage, and sees room beyond it, draws a ticket. The car waits at its entry while anyone
with an earlier ticket has yet to clear the other side of one of its zones. Tickets have one order, so
no circle of cars can wait for each other.
"""

from math import inf

import numpy as np

from ..arrays import Flags, Floats, ranges
from ..snapshot import Stateful
from .junctions import Junctions
from .lanes import Lanes

AHEAD = 4  # passages that a driver keeps in view; no ticket is drawn for the last


class RightOfWay(Stateful):
    def __init__(self, lanes: Lanes, junctions: Junctions, lengths: Floats) -> None:
        self._junctions, self._lengths, self._tolerance = junctions, lengths, 3 * lanes.spacing
        exits, passages = lanes.with_laps(junctions.exits)
        beyond = lanes.span * (len(lanes.routes) + np.arange(1.0, AHEAD + 1))
        self._exits = np.concatenate([exits, beyond])
        self._entries = self._exits - np.pad((junctions.exits - junctions.entries)[passages], (0, AHEAD))
        self._passages = np.pad(passages, (0, AHEAD))
        self._tickets = np.full((len(lengths), AHEAD), inf)
        self._cleared = np.zeros((len(lengths), AHEAD), bool)  # with a ticket, and no one to wait for
        self._to_exit = np.full(len(lengths), inf)
        self._drawn = 0

    def update(self, noses: Floats, asking: Floats, braking: Floats, room: Floats, shown: Flags) -> Floats:
        """How far each nose may go. A driver asks for what is within `asking`, and can stop in `braking`.

        `room` is how far each can expect to get for all other reasons.
        """
        if not len(self._junctions.exits):
            return np.full(len(noses), inf)
        tails = noses - self._lengths
        rows = self._exits.searchsorted(tails)[:, None] + np.arange(AHEAD)
        to_entry, to_exit = self._entries[rows] - noses[:, None], self._exits[rows] - tails[:, None]
        passed = (to_exit[:, 0] > self._to_exit + self._tolerance)[:, None]
        tickets = np.where(passed, np.roll(self._tickets, -1, axis=1), self._tickets)
        cleared = np.where(passed, np.roll(self._cleared, -1, axis=1), self._cleared)

        # A driver who is held up before the entry, as by a red light, gives the ticket back.
        held_up = (room[:, None] < to_entry + self._tolerance) & (braking[:, None] < to_entry)
        tickets[held_up | (asking == -inf)[:, None]] = inf
        wanted = (to_entry < asking[:, None]) & (room[:, None] > to_exit) & ~held_up
        wanted[:, 1:] &= cleared[:, :-1]
        wanted |= (to_entry < 0.0) & shown[:, None]
        wanted[:, -1], tickets[:, -1] = False, inf
        cars, columns = (wanted & (tickets == inf)).nonzero()
        tickets[cars, columns] = self._drawn + to_entry[cars, columns].argsort(kind="stable").argsort()
        self._drawn += len(cars)

        junctions, cleared = self._junctions, tickets < inf
        cars, columns = cleared.nonzero()
        passages = self._passages[rows[cars, columns]]
        holders, members = ranges(junctions.starts[passages], junctions.starts[passages + 1])
        uncleared = to_exit[cars, columns][holders] > junctions.spare[members]
        holders, sides = holders[uncleared], junctions.members[members[uncleared]]
        numbers, earliest = tickets[cars, columns][holders], np.full(len(junctions.sides), inf)
        np.minimum.at(earliest, sides, numbers)
        waiting = holders[earliest[sides ^ 1] < numbers]
        cleared[cars[waiting], columns[waiting]] = False
        self._tickets, self._cleared, self._to_exit = tickets, cleared, to_exit[:, 0]
        return np.where(cleared, inf, to_entry).min(axis=1)
