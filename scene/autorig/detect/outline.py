"""Measures a body by points spread over its surface, so that an aerial or a mirror has no say."""

from dataclasses import dataclass
from functools import cached_property
from math import atan

import numpy as np

from . import tolerances as tol
from .islands import Array
from .layout import WheelLayout

SLICES = 40  # The outline has this many along the length.
_STRIPS = 9  # It has this many across the width.
_LOPSIDED = 1.25  # One side of a closed body is less than this many times as wide as the other.


def bins(values: Array, count: int) -> Array:
    """Which of `count` equal parts of their range each value is in."""
    return np.minimum((values - values.min()) / (np.ptp(values) + tol.TINY) * count, count - 1).astype(int)


def greatest(index: Array, values: Array, count: int, least: float = 0.0) -> Array:
    """The greatest of the values that have each index."""
    result = np.full(count, least)
    np.maximum.at(result, index, values)
    return result


@dataclass(frozen=True, eq=False)
class BodySamples:
    points: Array  # They are in the layout's frame.

    @cached_property
    def slices(self) -> Array:
        return bins(self.points[:, 1], SLICES)

    @cached_property
    def half_widths(self) -> Array:
        return greatest(self.slices, np.abs(self.points[:, 0]), SLICES)

    @cached_property
    def width(self) -> float:
        """If one side is much the wider, an awning, a hatch or a door stands open there."""
        sides = (greatest(self.slices, np.maximum(way * self.points[:, 0], 0), SLICES) for way in (1, -1))
        narrow, wide = min(np.percentile(side, 75) for side in sides), np.percentile(self.half_widths, 75)
        return 2 * float(wide if wide < _LOPSIDED * narrow else max(narrow, wide / 3))

    @cached_property
    def tops(self) -> Array:
        """The height of each strip of each slice."""
        across = (self.points[:, 0] / (self.width + tol.TINY) + 0.5) * _STRIPS
        cells = self.slices * _STRIPS + np.clip(across, 0, _STRIPS - 1).astype(int)
        return greatest(cells, self.points[:, 2], SLICES * _STRIPS).reshape(SLICES, _STRIPS)

    @cached_property
    def heights(self) -> Array:
        """The height of each slice is a median across it, which skips stacks and aerials."""
        return np.median(self.tops[:, 2:-2], axis=1)

    @cached_property
    def height(self) -> float:
        """The height of the roof, under any light bar."""
        return float(np.sort(self.heights)[-4])

    @cached_property
    def length(self) -> float:
        return float(np.ptp(self.points[:, 1]))

    def ends(self, rise: float) -> Array:
        """The shares of the length ahead of and behind what rises this share of the way up from the waist."""
        waist = np.percentile(self.heights, 20)
        above = self.heights - waist > rise * (self.heights.max() - waist)
        return np.array([above.argmax(), above[::-1].argmax()]) / SLICES

    @cached_property
    def load_bed(self) -> int:
        """1 if a load bed lies toward +Y of the cab, −1 if toward −Y, and 0 if there is none."""
        roof, cabin = self.ends(0.75), self.ends(0.35)
        far = int(roof[1] > roof[0])
        near, rake = 1 - far, roof - cabin
        beyond = (self.heights[::-1] if far else self.heights)[: round(roof[far] * SLICES)]
        if len(beyond) < SLICES / 4:
            return 0
        # A bonnet falls away to the nose and rises into a raked windscreen. A bed is level up to the cab.
        floor = np.median(beyond)
        level = np.median(beyond[1:5]) > 0.88 * floor
        sheer = beyond[-3] - floor < 0.25 * (self.heights.max() - floor)
        lorry = (roof[far] > 0.44 and level and sheer) or (cabin[far] > 0.58 and (level or sheer))
        pickup = cabin[near] > 0.12 and rake[far] < 0.03 and rake[near] > rake[far] + 0.02
        return 2 * far - 1 if lorry or pickup else 0

    @cached_property
    def cab_gap(self) -> int:
        """1 if a narrow slot parts a cab from a longer body toward +Y, −1 if toward −Y, and otherwise 0."""
        count = 5 * SLICES
        upper = (self.points[:, 2] > 0.62 * self.height) & (np.abs(self.points[:, 0]) > 0.2 * self.width)
        filled = np.bincount(bins(self.points[:, 1], count)[upper], minlength=count) > 0
        edges = np.flatnonzero(np.diff(np.r_[False, filled, False])).reshape(-1, 2) / count
        blocks = edges[edges[:, 1] - edges[:, 0] > 0.1]
        if len(blocks) != 2 or blocks[1, 0] - blocks[0, 1] > 0.1:
            return 0
        first, second = blocks[:, 1] - blocks[:, 0]
        return int(second > max(1.6 * first, 0.4)) - int(first > max(1.6 * second, 0.4))

    @cached_property
    def forks(self) -> int:
        """1 if two thin tines stand out from a mast toward −Y, −1 if toward +Y, and otherwise 0."""
        x, y, z = self.points.T
        depths = greatest(self.slices, z, SLICES) + greatest(self.slices, -z, SLICES, -np.inf)
        for way in (1, -1):
            shares = depths[::way] / z.max()
            count = int((shares > tol.TINES).argmax())
            tips = np.abs(x[way * y < (way * y).min() + self.length * count / SLICES / 2])
            # A drawbar is as thin, and runs along the middle.
            if (
                count > SLICES / 8
                and tips.min() > tol.SLICE * self.width
                and shares[count:][: SLICES // 5].max() > tol.MAST
            ):
                return way
        return 0

    def skirt(self, level: float) -> float:
        """The share of the length along which the flanks come down to this height."""
        x, _, z = self.points.T
        return len(np.unique(self.slices[(np.abs(x) > 0.45 * self.width) & (z < level)])) / SLICES


def centre_line(layout: WheelLayout, surface: Array) -> Array | None:
    """The direction to the left of the body's plane of symmetry, if the hubs miss it.

    `surface` is the body's points in the world. Seen from the side, each cell has a middle between its two
    flanks. A line through most of those ignores an open door or a lone mirror.
    """
    left, back, _ = layout.axes
    points, turn = layout.local(surface), 0.0
    rows = 6
    for _ in range(3):
        x = points[:, 0] * np.cos(turn) - points[:, 1] * np.sin(turn)
        y = points[:, 0] * np.sin(turn) + points[:, 1] * np.cos(turn)
        cells = bins(y, SLICES) * rows + bins(points[:, 2], rows)
        full = np.flatnonzero(np.bincount(cells) >= 20)
        if len(full) < SLICES / 2:
            return None
        flanks = [greatest(cells, side * x, SLICES * rows, -np.inf)[full] for side in (1, -1)]
        middles, along = (flanks[0] - flanks[1]) / 2, full // rows * np.ptp(y) / SLICES
        runs = along[:, None] - along
        apart = runs > 0.3 * np.ptp(along)
        if not apart.any():
            return None
        slope = np.median((middles[:, None] - middles)[apart] / runs[apart])
        turn += atan(slope)
        if abs(turn) < tol.SQUARE:
            return None
    misses = middles - slope * along
    symmetric = np.median(np.abs(misses - np.median(misses))) < 0.002 * np.ptp(y)
    return left * np.cos(turn) - back * np.sin(turn) if symmetric else None
