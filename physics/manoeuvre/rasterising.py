"""Turns triangles into heights on a grid, and into short pieces of wall."""

from math import cos, radians
from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Floats, Integers, ranges, take
from ..collision.broad_phase.tile import CORNERS, NORMAL, SERIAL
from ..tolerances import TINY
from .linkage import Places

STEEPEST = radians(25)  # Anything steeper is a wall.
UPRIGHT = 0.3  # A triangle whose normal has less Z than this gives no heights.
CRACK = 0.25  # cells by which a triangle is widened, so that a joint between slabs is no hole
MOST_PIECES = 16  # up a wall that leans


class Levels(NamedTuple):
    """Where surfaces cross the vertical lines through the middles of cells."""

    cells: Integers
    heights: Floats
    slopes: Places  # the gradients
    serials: Integers  # of the colliders


class WallPieces(NamedTuple):
    """Each piece is a segment in plan, from `before` to `after` metres along its way from its place."""

    places: Places
    ways: Places
    before: Floats
    after: Floats
    bottoms: Floats
    tops: Floats
    serials: Integers

    def nearest(self, pieces: Integers, places: Places) -> Places:
        own, ways = self.places[pieces], self.ways[pieces]
        return own + ways * ((places - own) * ways.conj()).real.clip(self.before[pieces], self.after[pieces])


def is_steep(rows: Floats) -> Flags:
    return np.asarray(np.abs(rows[:, NORMAL][:, 2]) < cos(STEEPEST))


def levels_of(rows: Floats, corner: complex, cell: float, shape: tuple[int, int]) -> Levels:
    """Sorted by cell, and then upward. `corner` is the middle of the first cell."""
    rows = rows[np.abs(rows[:, NORMAL][:, 2]) > UPRIGHT]
    x, y, z = rows[:, CORNERS].reshape(-1, 3, 3).T
    plan, (nx, ny, nz) = (x + 1j * y - corner) / cell, rows[:, NORMAL].T
    across, along = (
        (
            np.ceil(own.min(0) - CRACK).clip(0, count).astype(int),
            np.floor(own.max(0) + CRACK + 1).clip(0, count).astype(int),
        )
        for own, count in zip((plan.real, plan.imag), shape, strict=True)
    )
    owners, columns = ranges(*across)
    strips, lines = ranges(along[0][owners], along[1][owners])
    owners, places = owners[strips], columns[strips] + 1j * lines
    for first, second in zip(plan, np.roll(plan, -1, 0), strict=True):
        inward = np.sign(nz) * (second - first).conj() / (np.abs(second - first) + TINY)
        kept = ((places - first[owners]) * inward[owners]).imag > -CRACK
        owners, places = owners[kept], places[kept]
    slopes = -(nx + 1j * ny) / nz
    heights = z[0, owners] + ((places - plan[0, owners]) * slopes[owners].conj()).real * cell
    cells = (places.real * shape[1] + places.imag).astype(int)
    levels = Levels(cells, heights, (slopes * ~is_steep(rows))[owners], rows[owners, SERIAL].astype(int))
    return take(levels, np.lexsort((heights, cells)))


def walls_of(rows: Floats, cell: float, middle: complex, radius: float) -> WallPieces:
    """Cuts the steep triangles along their fall lines, a cell apart, as far as `radius` from a place."""
    rows = rows[is_steep(rows)]
    corners, (nx, ny, _) = rows[:, CORNERS].reshape(-1, 3, 3), rows[:, NORMAL].T
    ways = (ny - 1j * nx) / np.hypot(nx, ny)
    along = ((corners[..., 0] + 1j * corners[..., 1] - middle) * ways.conj()[:, None]).real
    order = along.argsort(1)
    a, b, c = np.take_along_axis(np.dstack([corners, along]), order[..., None], 1).transpose(1, 2, 0)
    first, last = a[3].clip(-radius, radius), c[3].clip(-radius, radius)
    counts = np.ceil((last - first) / cell + TINY).astype(int)
    owners, numbers = ranges(0 * counts, counts + 1)
    # The outermost cuts lie a hair inside, where an upright edge still has its whole height.
    at = first[owners] + (last - first)[owners] * (numbers / counts[owners]).clip(1e-4, 1 - 1e-4)
    a, b, c = a[:, owners], b[:, owners], c[:, owners]
    sides = (a, c), (np.where(at < b[3], a, b), np.where(at < b[3], b, c))
    one, other = (p + (q - p) * ((at - p[3]) / (q[3] - p[3] + TINY)).clip(0, 1) for p, q in sides)
    counts = np.ceil(np.hypot(*(other - one)[:2]) / cell * 2).clip(1, MOST_PIECES).astype(int)
    cuts, numbers = ranges(0 * counts, counts)
    stride, owners = (other - one)[:, cuts] / counts[cuts], owners[cuts]
    x, y, z, _ = one[:, cuts] + stride * (numbers + 0.5)
    before, after = ((end[3] - at)[cuts].clip(-2 * cell, 2 * cell) for end in (a, c))
    rise = np.abs(stride[2]) / 2
    walls = WallPieces(
        x + 1j * y, ways[owners], before, after, z - rise, z + rise, rows[owners, SERIAL].astype(int)
    )
    # A finely modelled object gives many pieces that are as good as one.
    keys = np.round(np.array([x, y, walls.bottoms / 2, walls.tops / 2, before, after]) * 8 / cell)
    order = np.lexsort(keys)
    return take(walls, order[np.diff(keys[:, order], prepend=np.inf).any(0)])
