"""Divides the space round some colliders into cells on demand, and finds the cells that a query meets."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ...vectors import Vec3
from ..limits import MAX_COORDINATE
from .bounds import Bounds, SweptBox, distance_to, meet
from .cell import COLLIDER_WEIGHT, LEAF, UNOPENED, WHOLE, Cell, Parts
from .proxy import Proxy
from .tile import Tile

FARTHEST = 1e3 * MAX_COORDINATE  # m; stands in for an endless travel, which could not be multiplied by zero


class Partition:
    """A k-d tree whose leaves weigh about `capacity` triangles at most. What spans a cut is on both sides."""

    def __init__(self, proxies: Sequence[Proxy], capacity: int, by_triangles: bool = True) -> None:
        """Without `by_triangles` it finds whole colliders, so each weighs the same and none is split."""
        self.proxies, self.capacity = proxies, capacity
        self.tiles: dict[Cell, Tile] = {}
        self.gone: set[Proxy] = set()  # the colliders that have moved or been removed since it was made
        boxes = np.array([proxy.bounds for proxy in proxies]).T.copy()
        weights = np.array([len(proxy.mesh.triangles) * by_triangles for proxy in proxies]) + COLLIDER_WEIGHT
        parts = Parts(boxes, np.arange(len(proxies)), np.full(len(proxies), WHOLE), weights)
        self.root = Cell((*boxes[:3].min(axis=1).tolist(), *boxes[3:].max(axis=1).tolist()), parts)

    def open(self, cell: Cell) -> None:
        if cell.axis == UNOPENED:
            cell.open(self.proxies, self.capacity)

    def members(self, cell: Cell) -> list[Proxy]:
        proxies = map(self.proxies.__getitem__, cell.parts.owners.tolist())
        return [proxy for proxy in proxies if proxy not in self.gone]

    def cells_in(self, bounds: Bounds) -> list[Cell]:
        """The leaves that meet a box."""
        leaves, cells = list[Cell](), [self.root]
        for cell in cells:
            axis = cell.axis
            if axis >= 0:
                if bounds[axis] <= cell.split:
                    cells.append(cell.halves[0])
                if bounds[axis + 3] >= cell.split:
                    cells.append(cell.halves[1])
            elif meet(cell.bounds, bounds):
                self.open(cell)
                (leaves if axis == LEAF else cells).append(cell)
        return leaves

    def cells_along(self, path: SweptBox) -> Iterator[tuple[Cell, float, float]]:
        """The leaves on a path, near ones first, each with the travels at which it is entered and left.

        The caller may shorten the path meanwhile.
        """
        origin, direction, extent = path.origin, path.direction, path.extent
        waiting = [(self.root, 0.0, path.limit if path.limit < FARTHEST else FARTHEST)]
        while waiting:
            cell, first, last = waiting.pop()
            if first > path.limit:
                continue
            while (axis := cell.axis) >= 0:
                start, speed, reach = origin[axis] - cell.split, direction[axis], extent[axis]
                before, after = start + speed * first, start + speed * last
                if before < -reach and after < -reach:
                    cell = cell.halves[0]
                elif before > reach and after > reach:
                    cell = cell.halves[1]
                else:
                    break
            enters, leaves = path.span(cell.bounds)
            if enters > leaves:
                continue
            if axis == LEAF:
                yield cell, enters, leaves
                continue
            first, last = enters if enters > first else first, leaves if leaves < last else last
            if axis == UNOPENED:
                self.open(cell)
                waiting.append((cell, first, last))
            elif not speed:
                waiting += ((half, first, last) for half in cell.halves)
            else:
                near, far = cell.halves if speed > 0.0 else cell.halves[::-1]
                crossing, early = -start / speed, reach / abs(speed)
                if crossing - early <= last:
                    waiting.append((far, max(first, crossing - early), last))
                if crossing + early >= first:
                    waiting.append((near, first, min(last, crossing + early)))

    def cells_round(self, point: Vec3, limit: Callable[[], float]) -> Iterator[Cell]:
        """The leaves within `limit()` of a point, near ones first. The limit may fall meanwhile."""
        waiting = [(0.0, self.root)]
        while waiting:
            apart, cell = waiting.pop()
            if apart > limit() or distance_to(cell.bounds, point) > limit():
                continue
            while (axis := cell.axis) >= 0:
                beyond = point[axis] - cell.split
                waiting.append((abs(beyond), cell.halves[beyond <= 0.0]))
                cell = cell.halves[beyond > 0.0]
            if axis == UNOPENED:
                self.open(cell)
                waiting.append((0.0, cell))
            elif distance_to(cell.bounds, point) <= limit():
                yield cell

    def drop(self, proxy: Proxy) -> None:
        """Takes a collider out. Only the tiles that it reached into are made again."""
        self.gone.add(proxy)
        for cell in [cell for cell in self.tiles if meet(cell.bounds, proxy.bounds)]:
            del self.tiles[cell]
