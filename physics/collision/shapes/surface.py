"""A body's own triangles, and the convex pieces in which they meet the scenery."""

from dataclasses import dataclass, field
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Integers, ranges
from ...vectors import Vec3
from .convex_hull import ConvexHull
from .decomposition import PartPoints, hollows, solid

SLABS = 64  # in which a piece is measured along an axis
HOLLOW = 0.0025  # of the body's longest side; a shallower hollow earns no cut
MAX_PIECES = 12


@dataclass(frozen=True)
class BodySurface:
    """Its length lies along Y, and Z is up. It is split only once something asks for its pieces."""

    vertices: Floats = field(compare=False, repr=False)
    triangles: Integers = field(compare=False, repr=False)
    digest: bytes

    @classmethod
    def of(cls, vertices: Floats, triangles: Integers) -> "BodySurface":
        return cls(vertices, triangles, blake2b(vertices.tobytes() + triangles.tobytes()).digest())

    @property
    def pieces(self) -> tuple[PartPoints, ...]:
        """The points of each. They leave the hollows in its sides and ends open, such as under a mirror."""
        return _split(self)[0]

    @property
    def clouds(self) -> list[Floats]:
        """All points of the surface within each piece."""
        return _split(self)[1]


@lru_cache(maxsize=16)
def piece_hulls(surface: BodySurface, origin: Vec3) -> list[ConvexHull]:
    return [ConvexHull(np.subtract(piece, origin)) for piece in surface.pieces]


class _Cut(NamedTuple):
    volume: float  # of the hollow that it opens, roughly
    axis: int
    level: float


@lru_cache(maxsize=16)
def _split(surface: BodySurface) -> tuple[tuple[PartPoints, ...], list[Floats]]:
    """Cuts open the largest hollow, again and again."""
    corners = surface.vertices[surface.triangles]
    depth = HOLLOW * float(np.ptp(surface.vertices, axis=0).max())
    pieces = [(_best_cut(corners, depth), corners)]
    while len(pieces) < MAX_PIECES and pieces[-1][0].volume:
        cut, corners = pieces.pop()
        pieces += [(_best_cut(half, depth), half) for half in _halves(corners, cut) if len(half)]
        pieces.sort(key=lambda piece: piece[0])
    clouds = [_distinct(corners.reshape(-1, 3)) for _, corners in pieces]
    return tuple(filter(None, (solid(cloud, depth) for cloud in clouds))), clouds


def _distinct(points: Floats) -> Floats:
    return points[np.unique(points @ (1.0, np.e * 1e2, np.pi * 1e4), return_index=True)[1]]


def _best_cut(corners: Floats, depth: float) -> _Cut:
    """Looks at the outline of the sides along the length, and of the sides and ends along the height."""
    starts, ends = corners.reshape(-1, 3).T.copy(), np.roll(corners, 1, axis=1).reshape(-1, 3).T.copy()
    low, size, best = starts.min(axis=1), np.ptp(starts, axis=1), _Cut(0.0, 0, 0.0)
    for axis in (each for each in (1, 2) if size[each] > depth):
        first, last = ((each[axis] - low[axis]) / size[axis] * SLABS for each in (starts, ends))
        slabs, others = (each.astype(np.intp).clip(0, SLABS - 1) for each in (first, last))
        # A slab reaches as far as the corners within it, and the edges where they enter and leave it.
        edges, planes = ranges(np.minimum(slabs, others) + 1, np.maximum(slabs, others) + 1)
        shares = (planes - first[edges]) / (last - first)[edges]
        slabs = np.concatenate([slabs, planes, planes - 1])
        for out in range(axis):
            crossings = starts[out, edges] + shares * (ends[out] - starts[out])[edges]
            places = np.concatenate([starts[out], crossings, crossings])
            for side in (1, -1):
                reach = np.full(SLABS, -np.inf)
                np.maximum.at(reach, slabs, side * places)
                depths, step = hollows(reach), size[axis] / SLABS
                if depths[deepest := int(depths.argmax())] > depth:
                    plane = deepest + int(reach[deepest + 1] > reach[deepest - 1])
                    volume = depths.sum() * step * max(size[3 - axis - out], depth)
                    best = max(best, _Cut(volume, axis, low[axis] + plane * step))
    return best


def _halves(corners: Floats, cut: _Cut) -> tuple[Floats, Floats]:
    """The triangles on each side. One that is crossed gives its tip to one side, and two to the other."""
    below = corners[:, :, cut.axis] < cut.level
    counts = below.sum(axis=1)
    is_crossed = counts % 3 > 0
    tip_below = counts[is_crossed] == 1
    order = ((below[is_crossed] == tip_below[:, None]).argmax(axis=1)[:, None] + np.arange(3)) % 3
    a, b, c = np.take_along_axis(corners[is_crossed], order[:, :, None], axis=1).transpose(1, 0, 2)
    p, q = (
        a + (end - a) * ((cut.level - a[:, cut.axis]) / (end - a)[:, cut.axis])[:, None] for end in (b, c)
    )
    tips, bases = np.stack([a, p, q], 1), (np.stack([p, b, c], 1), np.stack([p, c, q], 1))
    lower, upper = (
        np.concatenate([corners[counts == count], tips[own], *(base[~own] for base in bases)])
        for count, own in ((3, tip_below), (0, ~tip_below))
    )
    return lower, upper
