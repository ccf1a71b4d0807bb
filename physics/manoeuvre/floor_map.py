"""The floors on which a vehicle has headroom, as a grid of many layers that knows the nearest walls."""

from math import ceil, inf, tan
from typing import Any

import numpy as np

from ..arrays import Floats, Integers, join, take
from ..collision import World
from ..collision.broad_phase.tile import merged
from .linkage import BANDS, Linkage, Places
from .rasterising import CRACK, STEEPEST, WallPieces, levels_of, walls_of

AROUND = np.array([1, 1j, -1, -1j, 1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j])
COMFORT = 2.0  # cells beyond the margin, within which a wall makes a way less welcome
FAR = 1e9  # m
CHUNK = 50_000  # pieces of wall that are taken at once


class FloorMap:
    """A node is a floor in a cell. Node -1 stands for no floor, and piece -1 for no wall nearby."""

    def __init__(
        self, world: World, linkage: Linkage, box: Floats, cell: float, margin: float, height: float
    ) -> None:
        """`box` has a low and a high corner. A floor needs `height` free above it."""
        self.linkage, self.cell, self.margin, self.corner = linkage, cell, margin, complex(*box[0, :2])
        self._shape = wide, deep = ceil(np.ptp(box[:, 0]) / cell), ceil(np.ptp(box[:, 1]) / cell)
        bounds = tuple(box.ravel().tolist())
        rows = merged([tile.in_box(bounds) for tile in world.registry.broad_phase.tiles_in(bounds)])
        self._levels = levels = levels_of(rows, self.corner, cell, self._shape)
        is_open = (np.diff(levels.cells, append=-1) != 0) | (np.diff(levels.heights, append=inf) > height)
        cells, heights, self._slopes, self.serials = take(levels, np.flatnonzero(is_open))
        layers = np.arange(len(cells)) - np.searchsorted(cells, cells)
        self._table = np.full((layers.max(initial=0) + 1, wide * deep + 1), -1, np.int32)
        self._table[layers, cells] = np.arange(len(cells))
        self.places, self.heights = (
            self.corner + (cells // deep + 1j * (cells % deep)) * cell,
            np.append(heights, FAR),
        )
        self._rise = linkage.step + tan(STEEPEST) * cell
        self.neighbours = np.column_stack(
            [self.node_at(self.places + way * cell, heights, self._rise * abs(way)) for way in AROUND]
        )
        # For each node: the nearest piece of wall, how far that is, and its height above the floor.
        self.pieces, self.gaps = np.full(len(self.heights), -1), np.full(len(self.heights), inf)
        self._tops = np.full(len(self.heights), -inf)
        self.walls = walls_of(rows, cell, complex(*box.mean(0)[:2]), abs(complex(wide, deep)) * cell / 2)
        for first in range(0, len(self.walls.places), CHUNK):
            self._stand_walls(np.arange(first, min(first + CHUNK, len(self.walls.places))), height)
        self._fence_edges(height)
        self._spread(linkage.halves.imag.max() + margin + COMFORT * cell)
        shares = (self._tops + margin - linkage.step) / (linkage.height - linkage.step)
        self._bands = np.ceil(shares.clip(0, 1) * BANDS).astype(int)

    def _cells(self, places: Places) -> Integers:
        own, (wide, deep) = (places - self.corner) / self.cell, self._shape
        x, y = np.rint(own.real), np.rint(own.imag)
        return np.where((x >= 0) & (x < wide) & (y >= 0) & (y < deep), x * deep + y, -1).astype(int)

    def node_at(self, places: Places, heights: Any, within: Any) -> Integers:
        """The floors that are nearest to these heights."""
        cells, nodes = self._cells(places), np.array(-1)
        for layer in self._table:
            own = layer[cells]
            apart = np.abs(self.heights[own] - heights)
            nodes, within = np.where(apart < within, own, nodes), np.minimum(apart, within)
        return nodes

    def _offer(self, nodes: Integers, pieces: Integers) -> Integers:
        """Gives nodes these pieces where they are nearer than their own. Returns the offers that won."""
        gaps = np.abs(self.walls.nearest(pieces, self.places[nodes]) - self.places[nodes])
        better = np.flatnonzero(gaps < self.gaps[nodes] - self.cell / 1000)
        better = better[gaps[better].argsort(kind="stable")]
        won = better[np.unique(nodes[better], return_index=True)[1]]
        self.gaps[nodes[won]], self.pieces[nodes[won]] = gaps[won], pieces[won]
        return won

    def _stand_walls(self, pieces: Integers, height: float) -> None:
        walls = self.walls
        nodes = self._table[:, self._cells(walls.places[pieces] + np.append(0, AROUND)[:, None] * self.cell)]
        nodes, pieces = nodes[nodes >= 0], np.broadcast_to(pieces, nodes.shape)[nodes >= 0]
        floors = (
            self.heights[nodes]
            + ((walls.places[pieces] - self.places[nodes]) * self._slopes[nodes].conj()).real
        )
        tops = walls.tops[pieces] - floors
        counts = (tops > self.linkage.step) & (walls.bottoms[pieces] - floors < height)
        self._offer(nodes[counts], pieces[counts])
        np.maximum.at(self._tops, nodes[counts], tops[counts])

    def _fence_edges(self, height: float) -> None:
        """Where a floor ends at no wall, there is a low roof, or else a drop that only wheels must mind."""
        nodes, sides = np.nonzero((self.neighbours[:, :4] < 0) & (self.pieces[:-1, None] < 0))
        levels, outward, floors = self._levels, AROUND[sides] * self.cell, self.heights[nodes]
        beyond = self._cells(self.places[nodes] + outward)
        # Complex numbers are ordered by their real parts first.
        above = np.searchsorted(levels.cells + 1j * levels.heights, beyond + 1j * (floors + self._rise))
        above = above.clip(max=len(levels.cells) - 1)
        tops = levels.heights[above] - floors
        is_roof = (levels.cells[above] == beyond) & (tops > 0) & (tops < height + self._rise)
        serials, half = (
            np.where(is_roof, levels.serials[above], -self.serials[nodes]),
            0 * floors + self.cell / 2,
        )
        places = self.places[nodes] + outward * (0.5 - CRACK)
        edges = WallPieces(places, 1j * AROUND[sides], -half, half, floors, floors, serials * (beyond >= 0))
        none = WallPieces(*(np.array([each]) for each in (FAR + 0j, 1 + 0j, 0.0, 0.0, 0.0, 0.0, 0)))
        first, self.walls = len(self.walls.places), join([self.walls, edges, none])
        self._offer(nodes, first + np.arange(len(nodes)))
        np.maximum.at(self._tops, nodes[is_roof], tops[is_roof])

    def _spread(self, reach: float) -> None:
        front = np.flatnonzero(self.pieces >= 0)
        while len(front):
            sources, sides = np.nonzero(self.neighbours[front] >= 0)
            sources = front[sources]
            nodes = self.neighbours[sources, sides]
            won = self._offer(nodes, self.pieces[sources])
            self._tops[nodes[won]] = self._tops[sources[won]]
            front = nodes[won][self.gaps[nodes[won]] < reach]

    @property
    def squeezes(self) -> Floats:
        """For each node, the metres by which the tractor is surely too wide to have its middle there."""
        half = self.linkage.halves[0, self._bands]
        return np.maximum(np.minimum(half.real, half.imag) + self.margin - self.cell - self.gaps, 0.0)

    def distances(self, sources: Integers, tolls: Floats) -> Floats:
        """The cost of the cheapest way to each node, if a metre costs 1 plus the node's toll."""
        costs, front = np.full(len(self.heights), inf), sources
        costs[front], costs[-1] = 0.0, -inf
        while len(front):
            nodes = self.neighbours[front]
            offers = costs[front, None] + np.abs(AROUND) * self.cell * (1 + tolls[nodes])
            better = offers < costs[nodes] - self.cell / 10
            np.minimum.at(costs, nodes[better], offers[better])
            front = np.unique(nodes[better])
        costs[-1] = inf
        return costs

    def under(self, states: Floats, heights: Any, run: float) -> Integers:
        """The node under the middle of each unit, which was at these heights at most `run` metres ago."""
        pivots, ways = self.linkage.frames(states)
        return self.node_at(
            pivots + ways * self.linkage.middles[:, -1], heights, self._rise + tan(STEEPEST) * run
        )

    def beside(self, states: Floats, heights: Floats) -> Integers:
        """The nodes round the outlines."""
        linkage, owners = self.linkage, self.linkage.owners
        pivots, ways = (each[..., owners] for each in linkage.frames(states))
        within = self._rise + tan(STEEPEST) * linkage.halves[owners, -1].real
        return self.node_at(pivots + ways * linkage.inside, heights[..., owners], within)

    def clearances(self, states: Floats, beside: Integers) -> Floats:
        """From the wall of each of those nodes to its unit's rectangle. It is below 0 for one inside."""
        linkage, owners, bands = self.linkage, self.linkage.owners, self._bands[beside]
        pivots, ways = (each[..., owners] for each in linkage.frames(states))
        nearest = self.walls.nearest(self.pieces[beside], pivots + ways * linkage.outline)
        own, halves = (
            (nearest - pivots) * ways.conj() - linkage.middles[owners, bands],
            linkage.halves[owners, bands],
        )
        ahead, aside = np.abs(own.real) - halves.real, np.abs(own.imag) - halves.imag
        deepest = np.maximum(ahead, aside)
        return np.where(np.minimum(ahead, aside) > 0, np.sqrt(ahead * ahead + aside * aside), deepest)

    def tightest(self, states: Floats, heights: Floats) -> tuple[Floats, Integers]:
        """The least clearance of each state, and the serial number of the collider that leaves it.

        That is negated for the edge of a floor, and 0 for the edge of the map.
        """
        beside = self.beside(states, heights)
        clearances = self.clearances(states, beside)
        rows, least = np.arange(len(states)), clearances.argmin(-1)
        return clearances[rows, least], self.walls.serials[self.pieces[beside[rows, least]]]
