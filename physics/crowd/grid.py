"""A grid of floor, with a node for each floor over each cell."""

from collections.abc import Callable
from math import inf

import numpy as np

from ..arrays import Flags, Floats, Integers, ranges
from ..tolerances import TINY
from .plane import Plan, plan_of

CELL = 0.25  # m
ORIGIN = 0.0213  # m along X and Y to a cell's corner, so that no wall at a round measure is a tie
STEP = 0.36  # m; the most that a person steps up or down
SEAM = 0.03  # m by which each triangle is widened, so that joints between slabs are no holes
WAYS = np.array([1, 1j, -1, -1j])  # of a node's four links
NOWHERE = -1  # Each table of nodes has a last row that stands for this.


def cells_under(triangles: Floats) -> tuple[Integers, Plan]:
    """Pairs each of (T, 3, 3) triangles with the middles of the cells that it covers, row by row."""
    corners = plan_of(triangles)
    inward = 1j * (np.roll(corners, -1, axis=1) - corners)
    inward *= np.sign(((corners[:, 2] - corners[:, 0]) * inward[:, 0].conj()).real)[:, None] / np.abs(inward)
    lows, highs = triangles.min(axis=1) - SEAM, triangles.max(axis=1) + SEAM

    def between(low: Floats, high: Floats) -> tuple[Integers, Floats]:
        first, last = (np.ceil((each - ORIGIN) / CELL - 0.5).astype(np.int64) for each in (low, high))
        owners, numbers = ranges(first, np.maximum(first, last))
        return owners, ORIGIN + (numbers + 0.5) * CELL

    own, y = between(lows[:, 1], highs[:, 1])
    normals, limits = inward[own], (corners * inward.conj()).real[own] - SEAM
    x = (limits - normals.imag * y[:, None]) / np.copysign(np.abs(normals.real) + TINY, normals.real)
    is_left = ~np.signbit(normals.real)
    left = np.clip(np.where(is_left, x, -inf).max(axis=1), lows[own, 0], highs[own, 0])
    right = np.clip(np.where(is_left, inf, x).min(axis=1), lows[own, 0], highs[own, 0])
    rows, x = between(left, right)
    return own[rows], x + 1j * y[rows]


def cell_numbers(places: Plan) -> Integers:
    """One for each cell, which no other within 500 km shares."""
    x, y = (np.floor((each - ORIGIN) / CELL).astype(np.int64) for each in (places.real, places.imag))
    return (y << 22) + x


class FloorGrid:
    is_constant = True

    def __init__(self, places: Plan, heights: Floats) -> None:
        """The nodes must be in the order of their `cell_numbers`, and then of their heights."""
        self.count = len(places)
        self.places, self.heights = np.append(places, 0.0), np.append(heights, inf)
        self._cells = np.append(cell_numbers(places), np.iinfo(np.int64).max)
        links = np.column_stack([self.find(places + way * CELL, heights, STEP) for way in WAYS])
        self.links = np.vstack([links, np.full(4, NOWHERE)])

    def find(self, places: Plan, heights: Floats, tolerance: float) -> Integers:
        """The node in each place's cell that is within a tolerance of its height, or `NOWHERE`."""
        cells = cell_numbers(places)
        nodes = self._cells.searchsorted(cells)
        while (is_low := (self._cells[nodes] == cells) & (self.heights[nodes] < heights - tolerance)).any():
            nodes = nodes + is_low
        is_found = (self._cells[nodes] == cells) & (self.heights[nodes] <= heights + tolerance)
        return np.where(is_found, nodes, NOWHERE)

    def nearest(self, points: Floats, reach: float) -> Integers:
        """The node nearest to each of (N, 3) points, or `NOWHERE` if none is within reach."""
        span = np.arange(-round(reach / CELL), round(reach / CELL) + 1) * CELL
        around = (span + 1j * span[:, None]).ravel()
        found = self.find(plan_of(points)[:, None] + around, points[:, 2:], 1.5)
        apart = np.abs(self.places[found] - plan_of(points)[:, None]) + np.abs(
            self.heights[found] - points[:, 2:]
        )
        return found[np.arange(len(found)), apart.argmin(axis=1)]

    def moved(
        self, nodes: Integers, starts: Plan, moves: Plan, is_open: Callable[[Integers], Flags]
    ) -> tuple[Integers, Plan]:
        """Follows links along X and then Y, for moves of under a cell. What cannot be followed is left out.

        A node that is not `is_open` is entered only from another such.
        """
        for way in (0, 1):
            ends = starts + (moves / WAYS[way]).real * WAYS[way]
            offsets = ((ends - self.places[nodes]) / WAYS[way]).real
            onward = np.where(np.abs(offsets) > CELL / 2, self.links[nodes, way + 2 * (offsets < 0)], nodes)
            goes = (onward != NOWHERE) & (is_open(onward) | ~is_open(nodes))
            nodes, starts = np.where(goes, onward, nodes), np.where(goes, ends, starts)
        return nodes, starts

    def islands(self) -> Integers:
        """For each node, the first of all that it is linked with."""
        one, way = (self.links[:, :2] != NOWHERE).nonzero()
        other, labels = self.links[one, way], np.arange(self.count)
        while len(one):
            np.minimum.at(labels, np.maximum(one, other), np.minimum(one, other))
            while ((roots := labels[labels]) != labels).any():
                labels = roots
            is_apart = labels[one] != labels[other]
            one, other = labels[one[is_apart]], labels[other[is_apart]]
        return labels

    def distances(self, sources: list[Integers], costs: Floats) -> Floats:
        """(sources, nodes) costs of the way to the nearest node of each source, at a cost for each metre.

        It solves the eikonal equation by fast marching, so a way may run at any angle to the grid. All
        fronts advance together, a cell at a time.
        """
        size = self.count + 1
        found = np.full(len(sources) * size, 1e9, np.float32)
        front = np.concatenate([nodes + index * size for index, nodes in enumerate(sources)])
        links, steps = np.where(self.links == NOWHERE, self.count, self.links).T.copy(), costs * CELL
        found[front], limit = 0.0, 0.0
        while len(front):
            limit += CELL
            is_due = found[front] <= limit
            due, front = front[is_due], front[~is_due]
            nodes = due % size
            around = links.take(nodes, 1) + (due - nodes)
            around = np.sort(around[found.take(around) > found.take(due)])
            around = around[np.diff(around, prepend=-1) > 0]
            nodes = around % size
            beside, step = found.take(links.take(nodes, 1) + (around - nodes)), steps.take(nodes)
            x, y = np.minimum(beside[:2], beside[2:])
            skew = np.minimum(np.abs(x - y), step)
            new = np.minimum(x, y) + (skew + np.sqrt(2 * step * step - skew * skew)) / 2
            is_better = (new < found.take(around) - CELL / 100) & (nodes < self.count)
            found[around[is_better]] = new[is_better]
            front = np.concatenate([front, around[is_better]])
        return found.reshape(-1, size)
