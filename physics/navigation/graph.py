"""The places of a walk map, and the links between them."""

from typing import NamedTuple

import numpy as np
from mathutils.kdtree import KDTree
from numpy.typing import NDArray

from ..arrays import Flags, Floats
from ..vectors import Vec3

Nodes = NDArray[np.int32]

DIRECTIONS = np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])
UNTRIED, BLOCKED = -1, -2  # A link that leads to no node is one of these.
NONE = -1
_ROW = 1 << 32  # A cell's key is its column plus this many times its row.


class Hop(NamedTuple):
    """The character runs straight from `start`, at rest, and jumps at `takeoff`."""

    arc: Floats  # (N, 3). Its feet pass through these in the air.
    start: Vec3
    takeoff: Vec3
    landing: Vec3  # It steers for this place.
    gap: float  # m between the edges of the two floors
    rise: float  # m
    spare: float  # the share of its reach or its height that it does not need; below 0, that it lacks


class FloorGraph:
    """A node is a place where the character stands. A cell of the grid has one for each floor over it.

    A node is at the middle of its cell if there is room, and otherwise as near to it as the character gets.
    Its link in a direction leads to the node that the character reaches by walking that way.
    """

    def __init__(self, origin: Floats, cell: float) -> None:
        self.origin, self.cell, self.count = origin, cell, 0
        self.feet: Floats = np.empty((0, 3))
        self.slopes: Floats = np.empty((0, 2))  # The floor rises this much along X and Y.
        self.is_open: Flags = np.empty(0, bool)  # Nothing but walkable floor is near.
        self.regions: Nodes = np.empty(0, np.int32)  # A drop onto new floor begins a new region.
        self.links: Nodes = np.empty((0, len(DIRECTIONS)), np.int32)
        self.drops: set[tuple[int, int]] = set()  # These pairs of nodes are linked by a fall.
        self.jumps: dict[tuple[int, int], Hop] = {}
        self.barriers: dict[int, list[tuple[float, float]]] = {}  # A route keeps its distance from these.
        self._newest: dict[int, int] = {}  # This maps a cell's key to the last node added there.
        self._older: Nodes = np.empty(0, np.int32)  # This chains each node to the previous one in its cell.

    def cells_at(self, points: Floats) -> NDArray[np.int64]:
        return np.rint((points[..., :2] - self.origin) / self.cell).astype(np.int64)

    def centers_of(self, cells: NDArray[np.int64]) -> Floats:
        return self.origin + cells * self.cell

    def add(self, feet: Floats, slopes: Floats | float, is_open: Flags | bool, regions: Nodes | int) -> Nodes:
        new = slice(self.count, self.count + len(feet))
        self.count = new.stop
        if self.count > len(self.feet):
            for name in ("feet", "slopes", "is_open", "regions", "links", "_older"):
                old = getattr(self, name)
                setattr(self, name, np.resize(old, (self.count * 3 // 2, *old.shape[1:])))
        self.feet[new], self.slopes[new], self.is_open[new] = feet, slopes, is_open
        self.regions[new], self.links[new] = regions, UNTRIED
        for node, key in enumerate(_keys(self.cells_at(feet)), new.start):
            self._older[node], self._newest[key] = self._newest.get(key, NONE), node
        return np.arange(new.start, new.stop, dtype=np.int32)

    def find(self, cells: NDArray[np.int64], levels: Floats, tolerance: float) -> Nodes:
        """Gives the node of each cell that is nearest to a level, or `NONE` if none is within tolerance."""
        nodes = np.array([self._newest.get(key, NONE) for key in _keys(cells)], np.int32)
        best, gaps = np.full(len(nodes), NONE, np.int32), np.full(len(nodes), tolerance)
        while (left := nodes != NONE).any():
            own = np.abs(self.feet[nodes, 2] - levels)
            nearer = left & (own <= gaps)
            best[nearer], gaps[nearer] = nodes[nearer], own[nearer]
            nodes[left] = self._older[nodes[left]]
        return best

    def around(self, point: Floats, distance: float, tolerance: float) -> Nodes:
        """Lists the nodes within a level distance of a point, and near its height. The nearest come first."""
        span = np.arange(-int(distance / self.cell) - 1, int(distance / self.cell) + 2)
        cells = self.cells_at(point) + np.stack(np.meshgrid(span, span), axis=-1).reshape(-1, 2)
        nodes = self.find(cells, np.full(len(cells), point[2]), tolerance)
        nodes = nodes[nodes != NONE]
        apart = self.feet[nodes] - point
        order = np.linalg.norm(apart, axis=1).argsort(kind="stable")
        return nodes[order[np.hypot(*apart[order, :2].T) <= distance]]


def kd_tree(points: Floats) -> KDTree:
    tree = KDTree(len(points))
    for index, point in enumerate(points.tolist()):
        tree.insert(point, index)
    tree.balance()
    return tree


def _keys(cells: NDArray[np.int64]) -> list[int]:
    return (cells[:, 0] + cells[:, 1] * _ROW).tolist()
