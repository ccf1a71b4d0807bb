"""Hybrid A*, from both ends at once: exact arcs, of which each cell of a lattice keeps the cheapest.

Each tree is led by the distance over the floor to the other's root, and grows many nodes at a time.
"""

from collections import Counter
from collections.abc import Callable, Generator
from math import inf, radians, tau
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Integers, phasors
from .floor_map import COMFORT, FloorMap

STRIDE, LATTICE = 0.5, 0.35  # sizes of the vehicle: the length of an arc, and the side of a cell
SECTOR = radians(10)  # of heading, in a cell
# Near either end, arcs and cells are so many times as small where under so many arcs of room are left.
FINE = {6: 0.35, 3: 0.5}
REVERSAL = 4.0  # sizes that a change of direction costs
BACKWARD, STEERING, WINDING, CRAMPED = 0.8, 0.15, 0.3, 0.6  # what each adds to the cost of an arc, at most
GREED = 1.3  # the weight of the distance left
BATCH = 96  # nodes that are expanded together
MAX_NODES, NODES_A_SIZE = 35_000, 900  # in each tree: for each unit, and more for the distance to go
PATIENCE = 1.6  # Once the trees meet, they grow to this many times their size, for a better way.
DIRECTIONS, STEERS = np.repeat((1.0, -1.0), 5), np.tile((-1.0, -0.5, 0.0, 0.5, 1.0), 2)


class Course(NamedTuple):
    """States in the order of travel. One at which the direction changes is there twice."""

    states: Floats
    heights: Floats  # of the floor under each unit
    bends: Floats  # 1/m, of the tractor's pivot
    directions: Floats  # from each state to the next: 1, -1, or 0 between the two of a reversal


class SearchTree:
    def __init__(
        self,
        floors: FloorMap,
        end: tuple[Floats, Floats],
        left: Floats,
        needed: Callable[[Floats], Floats],
        sense: int,
        direction: float = 0.0,
    ) -> None:
        """`end` has states and their heights, `left` each floor's distance to the other end.

        `needed` gives the clearance for states. The goal's tree has a `sense` of -1, and grows back in time.
        A `direction` binds its first arc.
        """
        roots, heights = end
        self._floors, self._left, self._needed, self._sense = floors, left, needed, sense
        distance = left[floors.under(roots, heights, 0.0)[:, 0]].min() / floors.linkage.size
        self.count = self._roots = len(roots)
        room = MAX_NODES * heights.shape[1] + int(NODES_A_SIZE * distance)
        self.states, self.heights = np.zeros((room, roots.shape[1])), np.zeros((room, heights.shape[1]))
        self.costs, self.steers, self.directions, self.spare, self._scores = np.zeros((5, room))
        self._parents = np.full(room, -1)
        self.states[: self.count], self.heights[: self.count], self.directions[: self.count] = (
            roots,
            heights,
            direction,
        )
        self.spare[: self.count] = floors.tightest(roots, heights)[0] - needed(roots)
        self._open, self._cheapest = np.arange(self.count), dict[int, float]()
        # The cheapest node in each cell, for each direction.
        self.cells = {
            key: at for at, key in enumerate(self.keys(roots, heights, np.zeros(len(roots))).tolist())
        }
        self.blocked_by: list[tuple[float, int]] = []  # the distance left, and what stopped an arc there

    @property
    def can_grow(self) -> bool:
        return len(self._open) > 0 and self.count + 10 * BATCH <= len(self.costs)

    def keys(
        self, states: Floats, heights: Floats, directions: Floats, fineness: Floats | float = 1.0
    ) -> Integers:
        linkage = self._floors.linkage
        columns = [*(states[:, :2].T * fineness / (LATTICE * linkage.size)), states[:, 2] % tau / SECTOR]
        columns += [*(np.diff(states[:, 2:]).T / SECTOR)]
        keys = np.rint(heights[:, 0] / linkage.height + 0.25).astype(np.int64) * 8 + np.int64(fineness)
        for column in columns:
            keys = keys * 100_003 + np.rint(column * fineness).astype(np.int64)
        return keys * 2 + (directions > 0)

    def cut_short(self, nodes: Integers) -> Floats:
        """The cost of ending a bound first leg here. To arrive backward is more than to roll a hair."""
        lacking = np.maximum(2 * self._floors.linkage.length - self.costs[nodes], 0.0)
        return REVERSAL * abs(self.directions[0]) * lacking

    def grow(self) -> Integers:
        """Expands the most promising nodes, and returns the new ones."""
        floors, linkage = self._floors, self._floors.linkage
        order = self._scores[self._open].argsort(kind="stable")
        parents, self._open = self._open[order[:BATCH]].repeat(len(STEERS)), self._open[order[BATCH:]]
        directions, steers = np.resize(DIRECTIONS, len(parents)), np.resize(STEERS, len(parents))
        before, stride = self.states[parents], STRIDE * linkage.size
        is_near = np.hypot(*(before - self.states[0])[:, :2].T) < linkage.size
        fineness = np.select(
            [is_near & (self.spare[parents] < stride * each) for each in FINE.values()], [*FINE], 1.0
        )
        runs, bends = stride / fineness * directions * self._sense, steers * linkage.lock(directions)
        halfway = linkage.advance(before, runs / 2, bends, bends)
        states, turns_back = (
            linkage.advance(halfway, runs / 2, bends, bends),
            self.directions[parents] == -directions,
        )
        costs = self.costs[parents] + np.abs(runs) * (1 + BACKWARD * (directions < 0) + STEERING * steers**2)
        costs += np.where(
            turns_back, REVERSAL * linkage.size, WINDING * stride * np.abs(steers - self.steers[parents])
        )
        costs += turns_back * self.cut_short(parents)
        nodes = floors.under(states, self.heights[parents], stride)
        heights, left = floors.heights[nodes], self._left[nodes[:, 0]]
        is_sound = (nodes >= 0).all(1) & (left < inf) & ~(turns_back & (parents < self._roots))
        is_sound &= (
            np.abs(np.diff(states[:, 2:])) < np.maximum(linkage.swings, np.abs(np.diff(before[:, 2:])))
        ).all(1)
        keys = self.keys(states, heights, directions, fineness)
        known = np.array([self._cheapest.get(key, inf) for key in keys.tolist()])
        new = np.flatnonzero(is_sound & (costs < known - np.abs(runs) / 4))

        both = np.concatenate([states[new], halfway[new]])
        clearances, serials = floors.tightest(both, np.tile(heights[new], (2, 1)))
        spares = (clearances - self._needed(both)).reshape(2, -1)
        spare, serials = spares.min(0), serials.reshape(2, -1)[spares.argmin(0), np.arange(len(new))]
        self.blocked_by += zip(left[new][spare < 0].tolist(), serials[spare < 0].tolist(), strict=True)
        costs[new] += CRAMPED * np.abs(runs[new]) * np.maximum(1 - spare / (COMFORT * linkage.cell), 0.0) ** 2
        free = np.flatnonzero(spare >= 0)
        free = free[costs[new[free]].argsort(kind="stable")]
        free = free[np.unique(keys[new[free]], return_index=True)[1]]

        new, own = new[free], np.arange(self.count, self.count + len(free))
        self.states[own], self.heights[own], self.costs[own] = states[new], heights[new], costs[new]
        self.steers[own], self.directions[own], self._parents[own] = (
            steers[new],
            directions[new],
            parents[new],
        )
        self.spare[own], self._scores[own] = spare[free], costs[new] + GREED * left[new]
        self._cheapest.update(zip(keys[new].tolist(), costs[new].tolist(), strict=True))
        for key, node in zip(
            self.keys(states[new], heights[new], directions[new]).tolist(), own.tolist(), strict=True
        ):
            if self.costs[node] < self.costs[self.cells.setdefault(key, node)]:
                self.cells[key] = node
        self._open, self.count = np.append(self._open, own), self.count + len(own)
        return own

    def meeting(self, nodes: Integers, other: "SearchTree") -> tuple[float, int, int]:
        """The cost of the cheapest way through one of these nodes and one of the other tree, and the two."""
        # The two trees' arcs need not end level with each other, so it also looks a little ahead and behind.
        linkage, shifts, nodes = (
            self._floors.linkage,
            np.repeat((-0.5, 0, 0.5), len(nodes)),
            np.tile(nodes, 3),
        )
        states = linkage.advance(self.states[nodes], shifts * STRIDE * linkage.size, 0.0, 0.0)
        keys = self.keys(states, self.heights[nodes], self.directions[nodes])
        theirs = np.array([other.cells.get(key, -1) for key in np.append(keys, keys ^ 1).tolist()], int)
        nodes, theirs, size = np.tile(nodes, 2)[theirs >= 0], theirs[theirs >= 0], linkage.size
        apart, costs = self.states[nodes] - other.states[theirs], self.costs[nodes] + other.costs[theirs]
        gaps = np.abs(((apart[:, 0] + 1j * apart[:, 1]) * phasors(-self.states[nodes, 2])).imag)
        gaps += np.abs(np.sin(apart[:, 2:])).sum(1) * size
        # Smoothing closes the gap between the two, which takes room and length.
        room = np.minimum(np.minimum(self.spare[nodes], other.spare[theirs]) + size / 20, costs / 30)
        turns_back = self.directions[nodes] * other.directions[theirs] < 0
        costs += 4 * gaps + REVERSAL * size * turns_back
        costs += np.minimum(self.cut_short(nodes) + other.cut_short(theirs), costs)
        costs[(gaps > room) | (turns_back & (other.costs[theirs] == 0))] = inf
        return min(zip(costs.tolist(), nodes.tolist(), theirs.tolist(), strict=True), default=(inf, 0, 0))

    def branch(self, node: int) -> Course:
        """From the root to a node, with two states to an arc. Each has the bend and direction of its arc."""
        linkage, chain = self._floors.linkage, [node]
        while self._parents[chain[-1]] >= 0:
            chain.append(self._parents[chain[-1]])
        nodes = np.array(chain[::-1])
        states, directions = self.states[nodes].repeat(2, 0)[:-1], self.directions[nodes[1:]]
        bends = self.steers[nodes[1:]] * linkage.lock(directions)
        runs = np.hypot(*np.diff(self.states[nodes, :2], axis=0).T) * directions * self._sense / 2
        states[1::2] = linkage.advance(states[1::2], runs, bends, bends)
        return Course(states, self.heights[nodes].repeat(2, 0)[:-1], bends.repeat(2), directions.repeat(2))

    @property
    def culprit(self) -> int:
        """What stopped the most arcs where the tree came nearest to the other end."""
        nearest = Counter(serial for _, serial in sorted(self.blocked_by)[: 2 * BATCH])
        return max(nearest, key=nearest.__getitem__, default=0)


def search(first: SearchTree, last: SearchTree) -> Generator[float, None, Course | None]:
    """Yields the share of its limit that it has used."""
    best, enough = (inf, 0, 0), inf
    while (count := first.count + last.count) < enough and (first.can_grow or last.can_grow):
        if first.can_grow:
            best = min(best, first.meeting(first.grow(), last))
        if last.can_grow:
            cost, own, other = last.meeting(last.grow(), first)
            best = min(best, (cost, other, own))
        if best[0] < inf or not (first.can_grow and last.can_grow):
            enough = min(enough, PATIENCE * count + 40 * BATCH)
        yield count / (2 * len(first.costs))
    if best[0] == inf:
        return None
    out, back = first.branch(best[1]), last.branch(best[2])
    back.states[:, 2:] += np.rint((out.states[-1, 2] - back.states[-1, 2]) / tau) * tau
    states, heights = (
        np.concatenate([one, other[-2::-1]]) for one, other in zip(out[:2], back[:2], strict=True)
    )
    bends, directions = (
        np.concatenate([one, other[::-1]]) for one, other in zip(out[2:], back[2:], strict=True)
    )
    states[-1] = back.states[0]  # It may have met the root itself.
    cusps = np.flatnonzero(np.diff(directions)) + 1
    states, heights = (np.insert(each, cusps, each[cusps], 0) for each in (states, heights))
    bends = np.insert(np.append(bends, bends[-1]), cusps, bends[cusps - 1])
    return Course(states, heights, bends, np.insert(directions, cusps, 0.0))
