"""Where people go, and the way there from every node.

A goal is many places, edges or doors, and leads to the nearest of them. So there are few goals however large
the ground is, and the cost of their ways grows only with its area.
"""

from copy import copy
from math import tau

import numpy as np
from mathutils.geometry import convex_hull_2d

from ..arrays import Floats, Integers
from .grid import CELL, NOWHERE
from .pavements import Pavements
from .plane import Plan, directions

PLACES, DOORS = 8, 8  # goals of each kind, at the most
AREA_OF_A_PLACE = 300.0  # m²
DEPTH = 7.0  # m of ground that must lead up to an edge. The side of a pavement is therefore none.
UNREACHED = 1e8  # m; a way that costs more does not exist
SHY = 0.5  # m from a wall, within which a way costs more
# A metre of open pavement costs 1.
ROAD = 0.5  # more on a road, so that people do not cut corners over it
STEPPING = 1.0  # more by a step, so that they go round a low bed
COVERED = 50.0  # under a parked vehicle


class Goals:
    """The places come first, then the edges, and then the doors."""

    is_constant = True

    def __init__(self, pavements: Pavements) -> None:
        self._grid = grid = pavements.grid
        islands, random = grid.islands(), np.random.default_rng(0)
        nodes = random.permutation((pavements.roads[:-1] == NOWHERE).nonzero()[0])
        nodes = nodes[np.lexsort((~pavements.is_quiet[nodes], islands[nodes]))]
        ranks = np.arange(len(nodes)) - islands[nodes].searchsorted(islands[nodes])
        wanted = np.bincount(islands)[islands[nodes]] * CELL**2 / AREA_OF_A_PLACE
        chosen = ranks < np.maximum(wanted // PLACES, 1) * PLACES
        sources = [nodes[chosen & (ranks % PLACES == goal)] for goal in range(PLACES)]
        edges, inward = _edges(pavements)
        sides = np.floor(np.angle(inward) / (tau / 4) + 0.4) % 4
        sources += (edges[sides == side] for side in np.unique(sides))
        self.first_door = len(sources)
        doors = [pavements.doors[goal::DOORS] for goal in range(min(len(pavements.doors), DOORS))]
        sources += (own[own != NOWHERE] for own in doors)
        # People come in by these nodes, and as often by a door as by a stretch of edge.
        self.entries = np.concatenate([edges, *(own.repeat(16) for own in sources[self.first_door :])])
        self.entries = self.entries[islands[self.entries].argsort(kind="stable")]
        self.islands, self.entry_islands = islands, islands[self.entries]
        costs = 1.0 + np.maximum(SHY - pavements.room, 0.0) + ROAD * (pavements.roads != NOWHERE)
        self._sources, self._costs = sources, (costs + STEPPING * pavements.is_step).astype(np.float32)
        self.distances = grid.distances(sources, self._costs)
        self.covered: Integers = np.empty(0, np.intp)

    def avoiding(self, covered: Integers) -> "Goals":
        """The same goals, by ways that go round those nodes if they can."""
        if np.array_equal(covered, self.covered):
            return self
        other, costs = copy(self), self._costs.copy()
        costs[covered] = COVERED
        other.distances, other.covered = self._grid.distances(self._sources, costs), covered
        return other

    def ways(self, goals: Integers, nodes: Integers) -> tuple[Floats, Plan]:
        """How far each goal is from each node, and in which direction one sets off."""
        own = self.distances[goals, nodes]
        falls = np.maximum(own[..., None] - self.distances[goals[..., None], self._grid.links[nodes]], 0.0)
        x, y = np.moveaxis(np.where(falls[..., :2] >= falls[..., 2:], falls[..., :2], -falls[..., 2:]), -1, 0)
        return own, directions(x.astype(np.float64) + 1j * y)


def _edges(pavements: Pavements) -> tuple[Integers, Plan]:
    """The nodes at which the ground runs out, on the outline of all of it and with no wall in the way."""
    grid = pavements.grid
    rim = (grid.links[:-1] == NOWHERE).any(axis=1).nonzero()[0]
    around = grid.places[rim] - grid.places[0]
    hull = grid.places[rim[convex_hull_2d(np.column_stack([around.real, around.imag]).tolist())]]
    nodes = (pavements.is_brink & (pavements.kerbs == NOWHERE)).nonzero()[0]
    inward = directions(np.roll(hull, -1) - hull) * 1j
    inward *= np.sign(((hull.mean() - hull) * inward.conj()).real)
    depths = ((grid.places[nodes, None] - hull) * inward.conj()).real
    is_outer = depths.min(axis=1) < 1.5 * CELL
    nodes, inward = nodes[is_outer], inward[depths.argmin(axis=1)[is_outer]]
    heights = grid.heights[nodes]
    for depth in np.linspace(0.0, DEPTH, 4)[1:]:
        found = grid.find(grid.places[nodes] + inward * depth, heights, 1.5)
        nodes, inward, heights = (each[found != NOWHERE] for each in (nodes, inward, grid.heights[found]))
    return nodes, inward
