"""The way that each car takes: the next few edges, chosen by its seed.

A car's place is its odometer, which only ever grows. Its route says at which reading each edge begins, so
all that a driver heeds, on whatever edge, is one number to compare with that.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from typing import Any

import numpy as np

from ..arrays import Flags, Floats, Integers
from ..snapshot import Stateful
from .lanes import BEND_BRAKING, Lanes
from .spec import Car, CarTable

COLUMNS = 12  # edges in a route
LOTS = 48  # among which a driver draws at each edge
FAR = 1e9  # m; the length of the edge that stands for being off the network
QUEUE = 3  # cars by which an entry's queue may be longer than the shortest, and still be given more
PULLING_OUT = 6.0  # car lengths that a lane must have before a wall, for a car to go round that


@dataclass(frozen=True)
class Choices:
    """By class, edge and lot. All lanes of a road give the same lot to the same way out of it."""

    edges: Integers  # the next edge. If the lane does not lead that way, it is the best one that it has.
    shifts: Integers  # by how many lanes inward the lane that does lead that way lies
    entries: list[dict[int, list[int]]]  # by class and part of the network: the edges that cars come in by

    @classmethod
    def of(cls, lanes: Lanes) -> "Choices":
        count, classes = len(lanes.edges), len(lanes.gauge.classes)
        edges = np.full((classes, count + 1, LOTS), count)
        choices = cls(edges, np.zeros_like(edges), [{} for _ in range(classes)])
        roads: dict[int, list[int]] = {}  # the lanes of each carriageway, from the kerb
        kerbs = list(range(count))
        for index, edge in enumerate(lanes.edges):
            kerbs[index] = kerbs[edge.outer] if edge.outer >= 0 else index
            roads.setdefault(kerbs[index], []).append(index)
        for size in range(classes):
            shut = _shut(lanes, size, [roads[kerb] for kerb in kerbs])
            for road in roads.values():
                choices._share_out(lanes, size, road, kerbs, shut)
                for index in road if all(map(lanes.is_entry, road)) else ():
                    choices.entries[size].setdefault(int(lanes.parts[index]), []).append(index)
            for entries in choices.entries[size].values():
                entries[:] = [each for each in entries if each not in shut] or entries
        return choices

    def _share_out(self, lanes: Lanes, size: int, road: list[int], kerbs: list[int], shut: set[int]) -> None:
        edges = lanes.edges
        turns = [(lane, turn) for lane in road for turn in edges[lane].successors]
        ways: dict[int, list[tuple[int, int]]] = {}
        for lane, turn in sorted(
            [t for t in turns if t[1] not in shut] or turns, key=lambda t: -edges[t[1]].share
        ):
            onto = edges[turn].successors[0] if edges[turn].is_turn and edges[turn].successors else turn
            ways.setdefault(kerbs[onto], []).append((lane, turn))
        shares = np.cumsum([0.0, *(edges[way[0][1]].share for way in ways.values())])
        bounds = np.rint(shares * LOTS / (shares[-1] or 1.0)).astype(int).tolist()
        for way, first, last in zip(ways.values(), bounds, bounds[1:], strict=False):
            lasting = [lane for lane, turn in way if not edges[turn].merges] or [way[0][0]]
            for lane in road:
                own = [turn for start, turn in way if start == lane]
                own = own or sorted(edges[lane].successors, key=lambda t: (t in shut, -edges[t].share))[:1]
                self.edges[size, lane, first:last] = (own * LOTS)[: last - first]
                self.shifts[size, lane, first:last] = min((each - lane for each in lasting), key=abs)


def _shut(lanes: Lanes, size: int, roads: Sequence[list[int]]) -> set[int]:
    """The edges that lead a car of a class only to scenery that it cannot get round."""
    at, stations = (lanes.walls.serials[size] >= 0).nonzero()[0], lanes.stations
    walled = dict(
        zip(stations.edges[at[::-1]].tolist(), stations.arc_lengths[at[::-1]].tolist(), strict=True)
    )
    early = PULLING_OUT * lanes.gauge.classes[size].length
    waiting = [edge for edge, place in walled.items() if place < early or walled.keys() >= set(roads[edge])]
    shut = set(waiting)
    while waiting:
        for edge in set(lanes.predecessors[waiting.pop()]) - shut:
            if all(shut.issuperset(lanes.edges[lane].successors) for lane in roads[edge]):
                shut.update(roads[edge])
                waiting += roads[edge]
    return shut


class Routes(Stateful):
    def __init__(self, lanes: Lanes, cars: Sequence[Car], table: CarTable) -> None:
        self._lanes, self._table, self._choices = lanes, table, Choices.of(lanes)
        self.nowhere, self._lengths = len(lanes.edges), np.append(lanes.lengths, FAR)
        self._entry_squares = np.append(lanes.entry_speeds**2, inf)
        self._sides = np.array([*(edge.side for edge in lanes.edges), 0.0])
        self._seeds = np.array([(car.driver.seed or row) % 2**32 for row, car in enumerate(cars)], np.uint64)
        self._draws = np.zeros(len(cars), np.int64)  # the number of the draw at the end of the first column
        self.edges = np.full((len(cars), COLUMNS), self.nowhere)
        # The odometer's reading at which each edge begins, and then that at which the last one ends.
        self.starts = np.zeros((len(cars), COLUMNS + 1))
        self.origins = np.zeros(len(cars), np.intp)  # the edge that each came in by, or stood on at first
        kept = np.ones(len(cars), np.intp)
        for row, car in enumerate(cars):
            edge, arc_length = lanes.place_of(car)
            route, start = [edge], -arc_length - car.model.overhang  # Each odometer starts at 0.
            while start > -car.model.length and lanes.predecessors[route[0]] and len(route) < COLUMNS // 2:
                route.insert(0, max(lanes.predecessors[route[0]], key=lambda each: lanes.edges[each].share))
                start -= lanes.lengths[route[0]]
            self.edges[row, : len(route)], self.starts[row, 0], kept[row] = route, start, len(route)
            self.origins[row], self._draws[row] = edge, 1 - len(route)
        self._extend(np.arange(len(cars)), self.edges, self.starts[:, 0], kept)

    def _lots(self, cars: Integers, ahead: Integers | int) -> Integers:
        """A hash of the seed and the draw's number, so a draw does not depend on when it is made."""
        mixed: Any = (self._seeds[cars] << np.uint64(32)) + (self._draws[cars] + ahead).astype(np.uint64)
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
            mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
        return (mixed >> np.uint64(33)).astype(np.intp)

    def choose(self, cars: Integers, edges: Integers, lots: Integers) -> Integers:
        """The edges that they take next."""
        return self._choices.edges[self._table.classes[cars], edges, lots % LOTS]

    def _extend(self, cars: Integers, edges: Integers, firsts: Floats, kept: Integers) -> None:
        """Gives those cars routes that begin at the readings `firsts`, with the first `kept` of `edges`."""
        lots = self._lots(cars[:, None], np.arange(COLUMNS))
        for column in range(int(kept.min()), COLUMNS):
            chosen = self.choose(cars, edges[:, column - 1], lots[:, column - 1])
            edges[:, column] = np.where(column < kept, edges[:, column], chosen)
        self.edges, self.starts = self.edges.copy(), self.starts.copy()
        self.edges[cars], self.starts[cars] = (
            edges,
            np.column_stack([firsts, self._lengths[edges]]).cumsum(axis=1),
        )
        self.ends = np.where(self.edges == self.nowhere, self.starts[:, :-1], inf).min(axis=1)

    def move_on(self, tails: Floats) -> None:
        """Forgets the edges that each car has left, and chooses as many more."""
        passed = (self.starts[:, 1:-1] <= tails[:, None]).sum(axis=1)
        if len(cars := passed.nonzero()[0]):
            self._draws, passed = self._draws + passed, passed[cars]
            columns = np.minimum(np.arange(COLUMNS) + passed[:, None], COLUMNS - 1)
            self._extend(
                cars, self.edges[cars[:, None], columns], self.starts[cars, passed], COLUMNS - passed
            )

    def rethink(self, chosen: Flags, noses: Floats) -> None:
        """Those drivers draw again for all that lies beyond the edges that they are on."""
        cars, self._draws = chosen.nonzero()[0], self._draws + COLUMNS * chosen
        kept = (self.starts[cars, :-1] < noses[cars, None]).sum(axis=1)
        self._extend(cars, self.edges[cars], self.starts[cars, 0], np.maximum(kept, 1))

    def put(self, cars: Integers, edges: Integers, starts: Floats) -> None:
        """On those edges, which begin at those readings."""
        self._extend(cars, edges[:, None].repeat(COLUMNS, axis=1), starts, np.ones(len(cars), np.intp))

    def send_round(self, cars: Integers, tails: Floats, standing: Flags) -> Flags:
        """Puts each at an entry of the part of the network that it has left. Returns which have one.

        Entries with far longer queues of `standing` cars than the others are passed over.
        """
        self._draws = self._draws + COLUMNS * np.bincount(cars, minlength=len(self._draws))
        self.origins, has_entry = self.origins.copy(), np.zeros(len(cars), bool)
        queues = np.bincount(self.edges[standing, 0], minlength=self.nowhere)
        for row, (car, lot) in enumerate(zip(cars.tolist(), self._lots(cars, -1).tolist(), strict=True)):
            if entries := self._choices.entries[self._table.classes[car]].get(
                int(self._lanes.parts[self.origins[car]])
            ):
                clear = np.compress(queues[entries] <= queues[entries].min() + QUEUE, entries)
                self.origins[car], has_entry[row] = clear[lot % len(clear)], True
        self.put(cars, self.origins[cars], tails)
        return has_entry

    def shifts(self, cars: Integers, edges: Integers) -> Integers:
        """By how many lanes inward each would have to move, were its first edge that one."""
        return self._choices.shifts[self._table.classes[cars], edges, self._lots(cars, 0) % LOTS]

    def places(self, readings: Floats) -> tuple[Integers, Floats]:
        """The edge and the arc length of one for each car. Off its route, that is the nearer end."""
        rows, readings = np.arange(len(readings)), np.minimum(readings, self.ends)
        columns = (self.starts[:, 1:-1] < readings[:, None]).sum(axis=1)
        return self.edges[rows, columns], np.maximum(readings - self.starts[rows, columns], 0.0)

    def speed_limits(self, readings: Floats) -> Floats:
        """From which each driver could still slow gently for the whole route."""
        (edges, arc_lengths), lanes = self.places(readings), self._lanes
        ahead = self.starts[:, :-1] - readings[:, None]
        later = np.where(ahead > 0.0, self._entry_squares[self.edges] + 2 * BEND_BRAKING * ahead, inf).min(
            axis=1
        )
        return np.minimum(lanes.speed_limit(edges * lanes.span + arc_lengths), np.sqrt(later))

    def turns_within(self, readings: Floats, distances: Floats) -> Floats:
        """The side of the first turn that each is on or comes to."""
        sides, ahead = self._sides[self.edges], self.starts - readings[:, None]
        due = (np.abs(sides) > 0) & (ahead[:, :-1] < distances[:, None]) & (ahead[:, 1:] > 0.0)
        rows, columns = np.arange(len(sides)), due.argmax(axis=1)
        return sides[rows, columns] * due[rows, columns]
