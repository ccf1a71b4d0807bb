"""Many casts at once. The tiles' trees find the candidates, and numpy solves them together.

A batch settles the plain cases. It hands back overlaps, grazes and other delicate ones, to be cast singly.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import chain, pairwise
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from ...arrays import Flags, Floats, Integers, join, take
from ...tolerances import PARALLEL, ROUNDING, TOUCH
from ...vectors import Vec3
from ..broad_phase.cell import Cell
from ..broad_phase.partition import FARTHEST, Partition
from ..broad_phase.patches import morton_codes
from ..broad_phase.tile import CORNERS, INDEX, NORMAL, ROW_LENGTH, SERIAL, Excluded, Tile, keys_of
from ..collider import Registry
from ..hit import Hits
from ..narrow_phase.triangle_hits import RANK_DIGITS
from .crossings import Crossings, Paths, crossings

FEWEST = 32  # casts; fewer are done sooner one by one than numpy sets up a batch
CANDIDATES = 16_384  # triangles that are solved at once
SORTED = 262_144  # rows that are sorted by place at once


class Casts(NamedTuple):
    origins: Floats  # (N, 3)
    directions: Floats  # (N, 3)
    distances: Floats

    def row(self, row: int) -> tuple[Vec3, Vec3, float]:
        return (
            tuple(self.origins[row].tolist()),
            tuple(self.directions[row].tolist()),
            float(self.distances[row]),
        )


class Touches(NamedTuple):
    """Triangles that casts met. Vectors are (3, N), along the world's axes and from the cast's origin."""

    casts: Integers
    travels: Floats
    points: Floats
    normals: Floats
    in_face: Flags
    delicate: Flags  # Such a touch needs a single cast, and its travel is only a lower bound.
    triangles: Floats  # (14, N)


class Stretches:
    """Parts of casts that each lie in one tile, sorted by tile. `places` are in the tiles' frames."""

    def __init__(self, paths: Paths, pairs: Crossings, tiles: list[Tile]) -> None:
        self.casts, self.numbers, self.first, self.last = pairs
        self.tiles = tiles
        self.slacks = np.array([tile.slack for tile in tiles]).take(self.numbers)
        self.directions = paths.directions.take(self.casts, 1)
        centers = np.array([tile.center for tile in tiles]).T
        self._origins = paths.origins.take(self.casts, 1) - centers.take(self.numbers, 1)
        self.trees = np.array([tile.tree for tile in tiles], object).take(self.numbers)

    def places(self, travels: Floats) -> Iterator[Vec3]:
        return zip(*(self._origins + self.directions * travels).tolist(), strict=True)

    def near(self, travels: Floats, radii: Floats) -> tuple[Integers, Integers]:
        """How many triangles lie in a ball on each stretch, and their indices in its tile."""
        balls = zip(self.trees.tolist(), self.places(travels), radii.tolist(), strict=True)
        index = itemgetter(2)  # of the tree's (place, normal, index, distance)
        found = [tuple(map(index, tree.find_nearest_range(place, radius))) for tree, place, radius in balls]
        return np.fromiter(map(len, found), np.intp), np.fromiter(chain.from_iterable(found), np.intp)


class Batch(ABC):
    """One chunk of casts. Each round takes every cast a stretch farther, until its first hit is sure."""

    size: int  # casts in a chunk

    def __init__(self, registry: Registry, courses: Casts, rows: Integers, exclude: Excluded) -> None:
        self.registry, self.exclude = registry, exclude
        self.origins, self.directions = (courses.origins[rows].T.copy(), courses.directions[rows].T.copy())
        self.distances = courses.distances[rows]
        self.limits = np.minimum(self.distances + ROUNDING, FARTHEST)  # nothing met later matters any more
        self.radii: Floats = np.zeros(len(rows))  # of a ball round each shape
        self._touches: list[Touches] = []

    @classmethod
    def fill(
        cls, hits: Hits, registry: Registry, courses: Casts, exclude: Excluded, *more: Any
    ) -> Iterator[int]:
        """Fills in the rows that it can, and yields the others."""
        if len(courses.origins) < FEWEST:
            yield from range(len(courses.origins))
            return
        for rows in _chunks(courses.origins, cls.size):
            batch = cls(registry, courses, rows, exclude, *more)
            batch.search()
            batch.write(hits, rows)
            yield from rows[batch.limits < 0.0].tolist()

    @abstractmethod
    def advance(self, stretches: Stretches, rounds: int) -> Floats:
        """Offers the first candidates of each stretch. Returns how far each is done, inf if wholly."""

    @abstractmethod
    def solve(self, casts: Integers, triangles: Floats) -> Touches:
        """Where each cast meets the (14, N) triangle that is paired with it, for those that do."""

    def hand_back(self, casts: Integers | Flags) -> None:
        """Marks casts that the batch cannot settle, so that `fill` yields them."""
        self.limits[casts] = -1.0

    def search(self) -> None:
        broad_phase = self.registry.broad_phase
        paths = Paths(self.origins, self.directions, self.limits, float(self.radii.max()) + 2 * TOUCH)
        cells, pairs = self._crossings(paths)
        rounds = 0
        while len(pairs.paths):
            earliest = np.full(len(self.limits), np.inf)
            np.minimum.at(earliest, pairs.paths, pairs.first)
            due = (pairs.first <= earliest.take(pairs.paths) + 2 * paths.extent).nonzero()[0]
            now = take(pairs, due)
            used, numbers = np.unique(now.cells, return_inverse=True)
            tiles = [broad_phase.tile(*cells[number]) for number in used.tolist()]
            now = now._replace(cells=numbers, last=np.minimum(now.last, self.limits.take(now.paths)))
            pairs.first[due] = self.advance(Stretches(paths, now, tiles), rounds)
            pairs = take(
                pairs, (pairs.first <= np.minimum(pairs.last, self.limits.take(pairs.paths))).nonzero()[0]
            )
            rounds += 1

    def _crossings(self, paths: Paths) -> tuple[list[tuple[Partition, Cell]], Crossings]:
        """Every cell that a cast may meet, and the pairs in the order of those cells."""
        broad_phase, every = self.registry.broad_phase, np.arange(len(self.limits))
        partitions = [shared] if (shared := broad_phase.shared()) else []
        for proxy in broad_phase.loose():
            first, last = paths.spans(every, np.array(proxy.bounds)[:, None])
            if proxy.serial not in self.exclude and (first <= last).any():
                partitions.append(broad_phase.own(proxy))
        cells: list[tuple[Partition, Cell]] = []
        parts = [Crossings(every[:0], every[:0], np.empty(0), np.empty(0))]
        for partition in partitions:
            leaves, pairs = crossings(partition, paths)
            parts.append(pairs._replace(cells=pairs.cells + len(cells)))
            cells += [(partition, leaf) for leaf in leaves]
        pairs = join(parts)
        return cells, take(pairs, pairs.cells.argsort())

    def offer(self, stretches: Stretches, counts: Integers, indices: Integers) -> None:
        """Solves the candidates that `Stretches.near` found, and keeps the touches that may be first."""
        all_casts, all_numbers = stretches.casts.repeat(counts), stretches.numbers.repeat(counts)
        for start in range(0, len(indices), CANDIDATES):
            casts, numbers, own = (a[start : start + CANDIDATES] for a in (all_casts, all_numbers, indices))
            rows = np.empty((len(casts), ROW_LENGTH))
            ends = numbers.searchsorted(np.arange(len(stretches.tiles) + 1)).tolist()
            for tile, (low, high) in zip(stretches.tiles, pairwise(ends), strict=True):
                if high > low:
                    tile.rows.take(own[low:high], 0, rows[low:high], "clip")
            if self.exclude:
                kept = ~np.isin(rows[:, SERIAL], list(self.exclude))
                casts, rows = casts[kept], rows[kept]
            touches = self.solve(casts, rows.T.copy())
            np.minimum.at(self.limits, touches.casts, np.maximum(touches.travels, 0.0) + ROUNDING)
            self._touches.append(self._in_time(touches))

    def _in_time(self, touches: Touches) -> Touches:
        return take(touches, (touches.travels <= self.limits.take(touches.casts)).nonzero()[0])

    def write(self, hits: Hits, rows: Integers) -> None:
        if not self._touches:
            return
        tied = self._in_time(join(self._touches))
        # A contact within a face wins a tie with one on an edge.
        has_face = np.zeros(len(rows), bool)
        has_face[tied.casts[tied.in_face]] = True
        tied = take(tied, (tied.in_face | ~has_face.take(tied.casts)).nonzero()[0])
        self.hand_back(tied.casts[tied.delicate])
        first = self._foremost(take(tied, (self.limits.take(tied.casts) >= 0.0).nonzero()[0]))
        filled = rows.take(first.casts)
        hits.distance[filled] = np.minimum(first.travels, self.distances.take(first.casts))
        hits.point[filled] = (first.points + self.origins.take(first.casts, 1)).T
        hits.normal[filled], hits.face_normal[filled] = first.normals.T, self._face_normals(first).T
        hits.triangle[filled] = first.triangles[INDEX]
        serials, owners = np.unique(first.triangles[SERIAL], return_inverse=True)
        colliders = [self.registry.colliders[int(serial)] for serial in serials.tolist()]
        hits.collider[filled] = np.array(colliders, object).take(owners)

    def _face_normals(self, touches: Touches) -> Floats:
        """Turns each triangle's normal to the side of the contact, or failing that against the motion."""
        faces = touches.triangles[NORMAL]
        side = dots(faces, touches.normals)
        side = np.where(np.abs(side) > PARALLEL, side, -dots(faces, self.directions.take(touches.casts, 1)))
        return np.where(side >= 0.0, faces, -faces)

    def _foremost(self, touches: Touches) -> Touches:
        """Keeps one of each cast's tied touches: the open face that is most opposed to the motion."""
        counts = np.bincount(touches.casts, minlength=1).take(touches.casts)
        shared = (counts > 1).nonzero()[0]
        if not len(shared):
            return touches
        shared = shared.take(touches.casts.take(shared).argsort())
        tied, sizes = take(touches, shared), counts.take(shared)
        faces, starts = self._face_normals(tied), tied.casts.searchsorted(tied.casts)
        # Each touch is paired with every one of its cast, to see whether that stands in front of its face.
        own = np.arange(len(sizes)).repeat(sizes)
        others = np.arange(len(own)) + (starts - sizes.cumsum() + sizes).take(own)
        corners = tied.triangles[CORNERS].reshape(3, 3, -1) - self.origins.take(tied.casts, 1)
        heights = (corners.take(others, 2) * faces.take(own, 1)).sum(axis=1).max(axis=0)
        hidden = np.bincount(own, heights > (dots(tied.points, faces) + TOUCH).take(own)) > 0
        opposed = dots(faces, self.directions.take(tied.casts, 1)).round(RANK_DIGITS)
        near = dots(tied.points, tied.points).round(RANK_DIGITS)
        order = np.lexsort((keys_of(tied.triangles.T), near, opposed, hidden & ~tied.in_face, tied.casts))
        return take(touches, np.concatenate([(counts == 1).nonzero()[0], shared[order[np.unique(starts)]]]))


def _chunks(origins: Floats, size: int) -> Iterator[Integers]:
    """The rows, `size` at a time. Neighbours go together, so that a chunk needs few tiles."""
    for first in range(0, len(origins), SORTED):
        block = origins[first : first + SORTED]
        order = first + (morton_codes(block.T).argsort() if len(block) > size else np.arange(len(block)))
        yield from (order[start : start + size] for start in range(0, len(order), size))


def dots(a: Floats, b: Floats) -> Floats:
    """The dot products of the columns of two (3, N) arrays."""
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
