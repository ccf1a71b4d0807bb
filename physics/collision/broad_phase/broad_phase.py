"""The broad phase: finds the colliders and the tiles near a place or a path, and tracks where they change."""

from collections import Counter, deque
from collections.abc import Iterable, Sequence
from itertools import islice
from math import inf
from operator import attrgetter
from typing import NamedTuple

from ...arrays import Floats
from ..limits import check_limits
from ..mesh import TriangleMesh
from .bounds import Bounds, SweptBox, meet, union
from .cell import Cell
from .partition import Partition
from .proxy import Proxy
from .tile import Tile

TILE_SIZE = 4096  # triangles; preparing a tile's rows takes a fraction of a live step
OWN_TILE_SIZE = 1024  # the same for one collider alone, whose tiles may last for only one pose
COLLIDER_CELL_SIZE = 512  # This weight puts about ten colliders in a cell.
MAX_UNSORTED = 16  # After this many new colliders, the shared partition is made anew.
KEPT_TRIANGLES = 1_500_000  # Once all tiles hold this many, they are dropped and made again on demand.
TILE_OVERHEAD = 16  # what a tile costs besides its triangles, in triangles
KEPT_CHANGES = 4096


class Change(NamedTuple):
    bounds: Bounds  # round all that was there before and is there now
    of_still: bool  # whether the colliders that have never moved are affected


ANY_CHANGE = Change((-inf, -inf, -inf, inf, inf, inf), True)


class BroadPhase:
    """Still colliders share one partition. New ones, and those that have ever moved, each have their own."""

    def __init__(self) -> None:
        self.moved: dict[Proxy, None] = {}
        self.revision = 0  # counts every change of geometry
        self._changes: deque[Change] = deque(maxlen=KEPT_CHANGES)
        self._count = 0
        self._meshes: Counter[TriangleMesh] = Counter()
        self._triangles = 0
        self._unsorted: dict[Proxy, None] = {}
        self._shared: Partition | None = None
        self._whole: Partition | None = None  # finds the still colliders, not their triangles
        self._own: dict[Proxy, Partition] = {}
        self._kept: dict[Partition, int] = {}
        self._kept_total = 0

    def check_room(self, mesh: TriangleMesh | None, colliders: int, triangles: int = 0) -> None:
        if mesh is not None and mesh not in self._meshes:
            triangles += len(mesh.triangles)
        check_limits(self._triangles + triangles, self._count + colliders)

    def add(self, mesh: TriangleMesh, matrices: Iterable[Floats], boxes: Floats, serial: int) -> list[Proxy]:
        """A proxy for each matrix and its row of bounds, numbered on from `serial`."""
        placed = enumerate(zip(matrices, boxes.tolist(), strict=True), serial)
        proxies = [Proxy(number, mesh, matrix, tuple(bounds)) for number, (matrix, bounds) in placed]
        if proxies:
            if len(mesh.triangles):
                self._unsorted.update(dict.fromkeys(proxies))
            self._use(mesh, len(proxies))
            self._log((*boxes[:, :3].min(axis=0).tolist(), *boxes[:, 3:].max(axis=0).tolist()), True)
        return proxies

    def remove(self, proxy: Proxy) -> None:
        self._log(proxy.bounds, proxy not in self.moved)
        self._unsettle(proxy)
        self.moved.pop(proxy, None)
        self._use(proxy.mesh, -1)

    def move(self, proxy: Proxy, mesh: TriangleMesh, matrix: Floats) -> None:
        before, was_still = proxy.bounds, proxy not in self.moved
        self._unsettle(proxy)
        if mesh is not proxy.mesh:
            self._use(proxy.mesh, -1)
            self._use(mesh, 1)
        proxy.place(mesh, matrix)
        if len(mesh.triangles):
            self.moved[proxy] = None
        self._log(union(before, proxy.bounds), was_still)

    def changes(self, bounds: Bounds, revision: int) -> list[Change]:
        """What may have changed in a box since that revision."""
        count = self.revision - revision
        if not 0 <= count <= len(self._changes):
            return [ANY_CHANGE]
        return [change for change in islice(reversed(self._changes), count) if meet(change.bounds, bounds)]

    def proxies_in(self, bounds: Bounds) -> list[Proxy]:
        """Lists the colliders whose bounds meet a box, oldest first."""
        whole = self._whole_partition()
        near = self._near(whole, whole.cells_in(bounds) if whole else ())
        return sorted((proxy for proxy in near if meet(proxy.bounds, bounds)), key=attrgetter("serial"))

    def proxies_along(self, path: SweptBox) -> list[Proxy]:
        whole = self._whole_partition()
        near = self._near(whole, (cell for cell, _, _ in whole.cells_along(path)) if whole else ())
        return [proxy for proxy in near if path.meets(proxy.bounds)]

    def shared(self) -> Partition | None:
        """The partition of the still colliders, less those that `loose` lists."""
        shared = self._shared
        if self._unsorted and (shared is None or len(self._unsorted) > MAX_UNSORTED):
            proxies = [proxy for proxy in shared.proxies if proxy not in shared.gone] if shared else []
            for partition in (shared, *(self._own.pop(proxy, None) for proxy in self._unsorted)):
                self._release(partition)
            self._shared = Partition([*proxies, *self._unsorted], TILE_SIZE)
            self._unsorted, self._whole = {}, None
        return self._shared

    def loose(self) -> Sequence[Proxy]:
        """Lists the colliders that are not in the shared partition. Call `shared` first."""
        return [*self._unsorted, *self.moved] if self._unsorted or self.moved else ()

    def own(self, proxy: Proxy) -> Partition:
        """The partition of one collider alone."""
        partition = self._own.get(proxy)
        if partition is None:
            partition = self._own[proxy] = Partition([proxy], OWN_TILE_SIZE)
        return partition

    def tile(self, partition: Partition, cell: Cell) -> Tile:
        """A leaf's triangles, which are kept within a budget for the whole world."""
        tile = partition.tiles.get(cell)
        if tile is None:
            if self._kept_total > KEPT_TRIANGLES:
                for other in list(self._kept):
                    self._release(other)
            tile = partition.tiles[cell] = cell.make_tile(partition.proxies, partition.gone)
            cost = len(tile.rows) + TILE_OVERHEAD
            self._kept[partition] = self._kept.get(partition, 0) + cost
            self._kept_total += cost
        return tile

    def still_tiles_in(self, bounds: Bounds) -> list[Tile]:
        shared = self.shared()
        tiles = [self.tile(shared, cell) for cell in shared.cells_in(bounds)] if shared else []
        return tiles + self.own_tiles_in(self._unsorted, bounds)

    def own_tiles_in(self, proxies: Iterable[Proxy], bounds: Bounds) -> list[Tile]:
        partitions = [self.own(proxy) for proxy in proxies if meet(proxy.bounds, bounds)]
        return [self.tile(partition, cell) for partition in partitions for cell in partition.cells_in(bounds)]

    def tiles_in(self, bounds: Bounds) -> list[Tile]:
        return self.still_tiles_in(bounds) + self.own_tiles_in(self.moved, bounds)

    def _whole_partition(self) -> Partition | None:
        shared = self.shared()
        if shared and self._whole is None:
            # The bounds of a collider that has moved are out of date, but it is left out anyway.
            self._whole = Partition(shared.proxies, COLLIDER_CELL_SIZE, by_triangles=False)
            self._whole.gone = shared.gone
        return self._whole

    def _near(self, whole: Partition | None, cells: Iterable[Cell]) -> list[Proxy]:
        members = {proxy: None for cell in cells for proxy in whole.members(cell)} if whole else {}
        return [*members, *self.loose()]

    def _log(self, bounds: Bounds, of_still: bool) -> None:
        self.revision += 1
        self._changes.append(Change(bounds, of_still))

    def _use(self, mesh: TriangleMesh, change: int) -> None:
        before = self._meshes.pop(mesh, 0)
        if before + change:
            self._meshes[mesh] = before + change
        self._count += change
        self._triangles += len(mesh.triangles) * (bool(before + change) - bool(before))

    def _unsettle(self, proxy: Proxy) -> None:
        self._release(self._own.pop(proxy, None))
        if proxy in self._unsorted:
            del self._unsorted[proxy]
        elif self._shared and proxy not in self.moved:
            self._shared.drop(proxy)

    def _release(self, partition: Partition | None) -> None:
        if partition:
            self._kept_total -= self._kept.pop(partition, 0)
            partition.tiles.clear()
