"""A drawn line seen from above, made smooth enough to steer by and measured along its length."""

from copy import copy
from functools import cached_property, partial
from math import ceil, cos, exp, floor, pi, radians, sin
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..filters import blur_twice
from ..vectors import within
from .tolerances import MAX_SAMPLES, ON_PATH, ROUNDING_OFF, SAMPLES_PER_SIZE, TINY

SMOOTHING = 3.0  # samples; the deviation of the Gaussian that takes out a freehand line's jitter
SMOOTHING_REACH = 4  # deviations that it spans on either side
MAX_LAG = radians(80)  # of a trailing body, in a bend that is too tight for it


class Line(NamedTuple):
    points: Floats  # (N, 3), in metres
    closed: bool

    def reversed(self) -> "Line":
        """A closed line keeps its first point."""
        return Line(np.roll(self.points[::-1], int(self.closed), axis=0), self.closed)

    @property
    def length(self) -> float:
        """Seen from above."""
        return float(self.measured()[1][-1])

    def measured(self, laps: int = 1) -> tuple[Floats, Floats]:
        """Its corners without repeats, and the arc length of each. A closed line ends at its first again."""
        points = np.vstack([*[self.points] * laps, self.points[:1]]) if self.closed else self.points
        steps = np.hypot(*np.diff(points[:, :2], axis=0).T)
        kept = np.append(True, steps > TINY)
        return points[kept], np.append(0.0, steps.cumsum())[kept]

    def point_at(self, share: float) -> Floats:
        corners, arc_lengths = self.measured()
        return np.array([np.interp(share * arc_lengths[-1], arc_lengths, column) for column in corners.T])

    def part(self, first: float, last: float) -> "Line":
        """The open line between two arc lengths. On a closed line they may lie in the first two laps."""
        corners, arc_lengths = self.measured(laps=2)
        inside = arc_lengths[(arc_lengths > first) & (arc_lengths < last)]
        wanted = np.concatenate([[first], inside, [min(last, arc_lengths[-1])]])
        return Line(resampled(corners, arc_lengths, wanted), False)


class Place(NamedTuple):
    """Where a point is beside a route."""

    arc_length: float  # m along it; it runs on past the ends of an open route, and counts a closed one's laps
    offset: float  # m to its left
    heading: float  # rad of the route there, anticlockwise from +X


class Route:
    """Evenly spaced samples. An open route goes on straight past both ends, a closed one round again."""

    is_constant = True

    def __init__(self, line: Line, size: float, turning_radius: float) -> None:
        """Corners are rounded for a follower of this size that can turn no tighter than this."""
        corners, arc_lengths = line.measured()
        if arc_lengths[-1] < size / SAMPLES_PER_SIZE:
            raise ValueError("has no length, seen from above")
        count = ceil(arc_lengths[-1] / size * SAMPLES_PER_SIZE)
        if count > MAX_SAMPLES:
            longest = MAX_SAMPLES * size / SAMPLES_PER_SIZE
            raise ValueError(
                f"is {arc_lengths[-1]:,.0f} m long, and the limit for this rig is {longest:,.0f} m"
            )
        self.closed = closed = line.closed
        even = np.linspace(0.0, arc_lengths[-1], count + 1)
        drawn = resampled(corners, arc_lengths, even)
        moves = _fillets(corners[:, :2], arc_lengths, even, closed, size, turning_radius)
        padded, rows = partial(_padded, closed=closed), (drawn[:, :2] + moves).T
        rounded = np.column_stack([blur_twice(row, SMOOTHING, padded, SMOOTHING_REACH) for row in rows])

        arc_lengths = np.append(0.0, np.hypot(*np.diff(rounded, axis=0).T).cumsum())
        self.length = float(arc_lengths[-1])
        if self.length < size / SAMPLES_PER_SIZE / 2:
            raise ValueError("has no length, seen from above")
        self.spacing, self._segments = self.length / count, count
        even = np.linspace(0.0, self.length, count + 1)
        self.drawn = resampled(drawn, arc_lengths, even)  # (N, 3): the line itself, beside each sample
        self.points = resampled(rounded, arc_lengths, even)  # (N, 2)
        x, y = (np.diff(padded(row, 1)) for row in self.points.T)
        chords = np.unwrap(np.arctan2(y, x))
        self.headings, self.curvatures = (chords[1:] + chords[:-1]) / 2, np.diff(chords) / self.spacing
        x, y = (self.points - self.drawn[:, :2]).T
        self.cuts = y * np.cos(self.headings) - x * np.sin(self.headings)  # m to the left of the line
        self._track = np.column_stack([self.points, self.headings])
        self._lags: dict[float, Floats] = {}

    @cached_property
    def reversed(self) -> "Route":
        """The same samples, from the last to the first."""
        other = copy(self)
        other.drawn, other.points, other.headings = (
            self.drawn[::-1],
            self.points[::-1],
            self.headings[::-1] + pi,
        )
        other.curvatures, other.cuts = -self.curvatures[::-1], -self.cuts[::-1]
        vars(other).update(_track=np.column_stack([other.points, other.headings]), _lags={})
        return other

    def _between(self, arc_length: float) -> tuple[int, float]:
        """The sample before a place, and the share of the way to the next."""
        place = (arc_length % self.length if self.closed else arc_length) / self.spacing
        if place >= self._segments:
            return self._segments - 1, 1.0
        return (int(place), place % 1) if place > 0 else (0, 0.0)

    def value(self, samples: Floats, arc_length: float) -> float:
        """Reads between the entries of an array that has one for each sample."""
        index, share = self._between(arc_length)
        return samples.item(index) * (1 - share) + samples.item(index + 1) * share

    def gradient(self, samples: Floats, arc_length: float) -> float:
        """How much such an array rises in a metre there."""
        index, _ = self._between(arc_length)
        return (samples.item(index + 1) - samples.item(index)) / self.spacing

    def at(self, arc_length: float) -> tuple[float, float, float]:
        """X, Y and the heading."""
        index, share = self._between(arc_length)
        (x, y, heading), (x1, y1, heading1) = self._track[index : index + 2].tolist()
        x, y, heading = x + (x1 - x) * share, y + (y1 - y) * share, heading + (heading1 - heading) * share
        if self.closed or 0 <= arc_length <= self.length:
            return x, y, heading
        beyond = arc_length if arc_length < 0 else arc_length - self.length
        return x + beyond * cos(heading), y + beyond * sin(heading), heading

    def smoothly_at(self, arc_length: float) -> tuple[float, float, float]:
        """The same, on an arc between two samples instead of their chord, so that velocity has no steps."""
        x, y, heading = self.at(arc_length)
        share = self._between(arc_length)[1]
        bulge = self.bend(arc_length) * share * (1 - share) * self.spacing**2 / 2
        return x + bulge * sin(heading), y - bulge * cos(heading), heading

    def lags(self, arm: float, most: float = MAX_LAG) -> Floats:
        """At each sample, the angle by which a rod that is towed along the route lags its heading."""
        lag, lags = 0.0, []
        for bend in self.curvatures.tolist() * (2 if self.closed else 1):
            lag = within(lag + (bend - sin(lag) / arm) * self.spacing / 2, most)
            lags.append(lag)
            lag = within(lag + (bend - sin(lag) / arm) * self.spacing / 2, most)
        return np.array(lags[-len(self.curvatures) :])

    def lag(self, arm: float, arc_length: float) -> float:
        """That angle at one place. A rod of no length has none."""
        if not arm:
            return 0.0
        if arm not in self._lags:
            self._lags[arm] = self.lags(arm)
        lag = self.value(self._lags[arm], arc_length)
        return (
            lag if self.closed or arc_length <= self.length else lag * exp((self.length - arc_length) / arm)
        )

    def bend(self, arc_length: float) -> float:
        """The curvature, above 0 to the left."""
        return (
            self.value(self.curvatures, arc_length) if self.closed or 0 <= arc_length <= self.length else 0.0
        )

    def locate(self, x: float, y: float, arc_length: float, reach: float) -> Place:
        """Slides `arc_length` toward a point, by up to `reach`. It is local, so crossings are safe."""
        for last in (False, True):
            px, py, heading = self.at(arc_length)
            c, s = cos(heading), sin(heading)
            ahead, offset = (x - px) * c + (y - py) * s, (y - py) * c - (x - px) * s
            if not last:
                arc_length += min(max(ahead / max(1 - self.bend(arc_length) * offset, 1.0), -reach), reach)
        return Place(arc_length, offset, heading)


def resampled(points: Floats, arc_lengths: Floats, wanted: Floats) -> Floats:
    return np.column_stack([np.interp(wanted, arc_lengths, column) for column in points.T])


def _padded(row: Floats, count: int, closed: bool) -> Floats:
    """Adds `count` samples at both ends of one coordinate. The last point of a closed route is its first."""
    if closed:
        return np.pad(row[:-1], (count, count + 1), "wrap")
    return np.pad(row, count, "reflect", reflect_type="odd")


def _fillets(
    corners: Floats, arc_lengths: Floats, even: Floats, closed: bool, size: float, radius: float
) -> Floats:
    """How far to move each of the samples at `even` to round every corner.

    Spreading a change of direction Δ over a triangle of half-width w moves the line by Δ·w/6·(1 - |s|/w)³,
    and bends it by Δ/w at most. With w the length of a side, an even polygon becomes its cubic B-spline.
    """
    sides = np.diff(arc_lengths)
    directions = np.diff(corners, axis=0) / sides[:, None]
    changes = directions - np.roll(directions, 1, axis=0)
    angles = 2 * np.arcsin(np.minimum(np.hypot(*changes.T) / 2, 1.0))
    cut = min(ROUNDING_OFF * size, ON_PATH * 0.6)
    gentle = np.minimum(np.minimum(sides, np.roll(sides, 1)), 6 * cut / (angles + TINY))
    widths = np.minimum(np.maximum(gentle, angles * radius), arc_lengths[-1] / 2)
    moves, spacing, count = np.zeros((len(even), 2)), even[1], len(even) - 1
    for corner in np.flatnonzero(angles * widths > TINY * size):
        if not (closed or corner):
            continue
        arc_length, width = arc_lengths[corner], widths[corner]
        if not closed:  # the ends stay where they are
            width = min(width, arc_length, arc_lengths[-1] - arc_length)
        near = np.arange(ceil((arc_length - width) / spacing), floor((arc_length + width) / spacing) + 1)
        shape = np.maximum(1 - np.abs(near * spacing - arc_length) / width, 0.0) ** 3 * width / 6
        moves[near % count] += np.outer(shape, changes[corner])
    moves[-1] = moves[0]
    return moves
