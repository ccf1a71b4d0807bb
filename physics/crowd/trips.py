"""What each party of a crowd is doing: going somewhere, resting, or away beyond an edge or a door."""

from collections.abc import Sequence
from math import inf

import numpy as np

from ..arrays import Flags, Floats, Integers
from ..snapshot import Stateful
from .goals import DOORS, PLACES, UNREACHED, Goals
from .grid import CELL, NOWHERE
from .pavements import Pavements
from .people import Person
from .plane import Plan, directions, sums

NEAR = 1.0, 5.0  # m from a place, between which a party counts itself there
SHORTEST = 10.0  # m; a party would rather go further than this
AHEAD = 0.6  # how much it prefers a goal that lies ahead, beside a chance from 0 to 1
RESTS, REST = 0.3, (3.0, 15.0)  # how often it stops at a place, and for how many seconds
AWAY = 0.5, 4.0  # s before those who left come back as others
STUCK, KEPT_WAITING = 8.0, 90.0  # s without getting nearer, and at a kerb, after which it goes elsewhere


class Trips(Stateful):
    """A party is a group or a lone person. Each member holds a copy of its party's state."""

    def __init__(self, pavements: Pavements, people: Sequence[Person], nodes: Integers) -> None:
        self._pavements, self.map, rows = pavements, Goals(pavements), np.arange(len(people))
        groups, seeds, doors, stands = np.array(
            [(p.group, p.seed, p.door, p.stands or not p.speed) for p in people]
        ).T
        if doors.max() >= len(pavements.doors):
            raise ValueError(f"a person's door must be one of the {len(pavements.doors)}, not {doors.max()}")
        stands = (stands > 0) | (nodes == NOWHERE)
        self._islands = self.map.islands[nodes]
        keys = np.column_stack([np.where(groups < 0, -1 - rows, groups), stands, doors, self._islands])
        _, firsts, parties = np.unique(keys, axis=0, return_index=True, return_inverse=True)
        self.leaders: Integers = firsts[parties.ravel()]
        self._seeds = np.where(seeds == 0, rows, seeds % 2**32)[self.leaders].astype(np.uint64)
        self._draws, self._is_leaving = np.zeros(len(rows), np.uint64), doors >= 0
        self.goals: Integers = np.where(self._is_leaving, self.map.first_door + doors % DOORS, 0)
        self.rests: Floats = np.where(stands, inf, 0.0)  # s left
        self.shown, self._is_due = np.ones(len(rows), bool), np.zeros(len(rows), bool)
        self._entries, self._near = nodes, np.zeros(len(rows))
        self._best, self._stuck = np.full(len(rows), inf), np.zeros(len(rows))

    def chances(self, count: int) -> Floats:
        """(count, people) numbers from 0 to 1, which only a party's seed and its count of trips decide."""
        mixed = (
            (self._seeds << np.uint64(32))
            + self._draws * np.uint64(64)
            + np.arange(count, dtype=np.uint64)[:, None]
        )
        for factor in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
            mixed = (mixed ^ (mixed >> np.uint64(29))) * np.uint64(factor)
        return mixed / 2.0**64

    def set_off(self, due: Flags, nodes: Integers, facing: Plan, turning: Flags | bool = False) -> None:
        """Gives parties new goals. Those that are `turning` prefer one behind them."""
        rows, count = (due & ~self._is_leaving).nonzero()[0], len(self.map.distances)
        leaders, self._draws = self.leaders[rows], self._draws + due
        chances = self.chances(count + 1)[:, rows]
        distances, ways = self.map.ways(np.arange(count)[:, None], nodes[leaders])
        ahead = (ways * np.where(turning, -3 * facing, facing)[leaders].conj()).real
        scores = chances[1:] + AHEAD * ahead + 2 * np.minimum(distances / SHORTEST, 1.0)
        self.goals, self._near = self.goals.copy(), self._near.copy()
        self.goals[rows] = np.where(distances < UNREACHED, scores, -inf).argmax(axis=0)
        farthest = np.minimum(self.map.distances[self.goals[rows], nodes[leaders]] / 2, NEAR[1])
        self._near[rows] = NEAR[0] + chances[0] * (farthest - NEAR[0])
        self._best, self._stuck = np.where(due, inf, self._best), self._stuck * ~due

    def advance(
        self, dt: float, nodes: Integers, places: Plan, facing: Plan, waiting: Flags, in_danger: Flags
    ) -> Integers:
        """Returns each person's node, which is an entry for those who are about to come back."""
        distances, is_place = self.map.distances[self.goals, nodes], self.goals < PLACES
        going = self.shown & (self.rests <= 0.0)
        gains = distances < self._best - 2 * CELL
        self._best = np.where(gains, distances, self._best)
        self._stuck = (self._stuck + dt * np.where(waiting, STUCK / KEPT_WAITING, going)) * ~gains
        self.rests = np.maximum(self.rests - dt, 0.0)
        self.shown = self.shown & ~(going & ~is_place & (distances < 1.5 * CELL))
        arrived = self._any(going & is_place & (distances < self._near)) & ~self._any(self._is_due)
        arrived &= ~self._any(self._pavements.roads[nodes] != NOWHERE)  # The next goal might lie behind.
        turning = self._any(self._stuck > STUCK) & ~self._any(~self.shown)
        if (due := arrived | turning).any():
            chance, length = self.chances(2)
            rests = arrived & (chance < RESTS) & ~self._any(~self._pavements.is_quiet[nodes])
            self.rests = np.where(rests, REST[0] + length * (REST[1] - REST[0]), self.rests)
            self.set_off(due, nodes, facing, turning)
        return nodes if self.shown.all() else self._come_back(nodes, places, in_danger)

    def _come_back(self, nodes: Integers, places: Plan, in_danger: Flags) -> Integers:
        """A party comes back by one entry, and each member as soon as there is room."""
        grid, is_hidden = self._pavements.grid, ~self.shown & ~self._is_leaving
        ready = (is_hidden & self._is_due & (self.rests <= 0.0) & ~in_danger).nonzero()[0]
        if (gone := is_hidden & ~self._any(self.shown | self._is_due)).any():
            chance, length = self.chances(2)
            first, last = self.map.entry_islands.searchsorted([self._islands, self._islands + 1])
            nodes = np.where(
                gone, self.map.entries.take((first + chance * (last - first)).astype(int), mode="clip"), nodes
            )
            self.rests = np.where(gone, AWAY[0] + length * (AWAY[1] - AWAY[0]), self.rests)
            self._is_due = self._is_due | gone
            walls = np.nan_to_num(self._pavements.walls[nodes], posinf=0.0)
            self.set_off(gone, nodes, 2 * directions(grid.places[nodes] - walls))
        if len(ready):
            entries = grid.places[nodes[ready], None]
            is_free = (np.abs(entries - places[self.shown]) > 0.7).all(axis=1)
            is_free &= (np.abs(entries - entries.T) < 0.7).argmax(axis=1) == np.arange(len(ready))
            self.shown = self.shown | (np.bincount(ready[is_free], minlength=len(nodes)) > 0)
            self._is_due = self._is_due & ~self.shown
        return nodes

    def totals(self, values: Plan | float) -> Plan:
        """For each person, the sum over those of the party who are there."""
        return sums(self.leaders, values * self.shown, len(self.shown))[self.leaders]

    def _any(self, flags: Flags) -> Flags:
        """Whether it holds for any member of each person's party."""
        return np.bincount(self.leaders, flags, len(flags))[self.leaders] > 0
