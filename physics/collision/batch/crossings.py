"""Finds the cells along many paths at once, as `Partition.cells_along` does for one."""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Integers, take
from ..broad_phase.cell import LEAF, Cell
from ..broad_phase.partition import FARTHEST, Partition


class Paths(NamedTuple):
    """Cubes of half-size `extent` that move from (3, N) `origins` along unit `directions`."""

    origins: Floats
    directions: Floats
    limits: Floats
    extent: float

    def spans(self, paths: Integers, bounds: Floats) -> tuple[Floats, Floats]:
        """The travels at which those paths enter and leave (6, N) boxes. In a miss the first is greater."""
        origins, directions = self.origins.take(paths, 1), self.directions.take(paths, 1)
        speeds = _off_zero(directions)
        low, high = (
            (bounds[:3] - self.extent - origins) / speeds,
            (bounds[3:] + self.extent - origins) / speeds,
        )
        first, last = np.minimum(low, high).max(axis=0), np.maximum(low, high).min(axis=0)
        return np.maximum(first, 0.0), np.minimum(last, self.limits.take(paths))


class Crossings(NamedTuple):
    """Pairs of a path and a cell, with the travels at which the one enters and leaves the other."""

    paths: Integers
    cells: Integers
    first: Floats
    last: Floats


def crossings(partition: Partition, paths: Paths) -> tuple[list[Cell], Crossings]:
    """The leaves that the paths meet, and the pairs, whose `cells` are indices into that list."""
    rows = np.arange(len(paths.limits))
    first, last = paths.spans(rows, np.array(partition.root.bounds)[:, None])
    going = take(Crossings(rows, np.zeros_like(rows), first, last), (first <= last).nonzero()[0])
    origins, speeds = paths.origins.ravel(), _off_zero(paths.directions).ravel()
    cells, leaves = [partition.root], list[Cell]()
    found_paths, found_cells = [rows[:0]], [rows[:0]]
    while len(going.paths):
        for cell in cells:
            partition.open(cell)
        axes = np.array([cell.axis for cell in cells])
        if LEAF in axes:
            arrived = axes.take(going.cells) == LEAF
            found_paths.append(going.paths[arrived])
            found_cells.append(going.cells[arrived] + len(leaves))
            leaves += cells
            going = take(going, (~arrived).nonzero()[0])
        splits = np.array([cell.split if cell.axis != LEAF else 0.0 for cell in cells])
        flat = axes.take(going.cells) * len(rows) + going.paths
        speed = speeds.take(flat)
        crossing, early = (
            (splits.take(going.cells) - origins.take(flat)) / speed,
            paths.extent / np.abs(speed),
        )
        leaves_near, enters_far = crossing + early, crossing - early
        near, far = (leaves_near >= going.first).nonzero()[0], (enters_far <= going.last).nonzero()[0]
        halves = 2 * going.cells + (speed < 0.0)
        halves = np.concatenate([halves.take(near), halves.take(far) ^ 1])
        entered = np.bincount(halves, minlength=1) > 0
        cells = [cells[half >> 1].halves[half & 1] for half in entered.nonzero()[0].tolist()]
        going = Crossings(
            going.paths.take(np.concatenate([near, far])),
            (entered.cumsum() - 1).take(halves),
            np.concatenate([going.first.take(near), np.maximum(going.first, enters_far).take(far)]),
            np.concatenate([np.minimum(going.last, leaves_near).take(near), going.last.take(far)]),
        )
    rows, numbers = np.concatenate(found_paths), np.concatenate(found_cells)
    first, last = paths.spans(
        rows, np.array([cell.bounds for cell in leaves]).reshape(-1, 6).T.take(numbers, 1)
    )
    return leaves, take(Crossings(rows, numbers, first, last), (first <= last).nonzero()[0])


def _off_zero(speeds: Floats) -> Floats:
    """A speed of zero becomes one that gets nowhere in any travel, so that it can be divided by."""
    return np.where(np.abs(speeds) < FARTHEST**-3, FARTHEST**-3, speeds)
