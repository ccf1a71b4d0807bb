"""A drawn line seen from above, made smooth enough to steer by and measured along its length."""

from copy import copy
from functools import cached_property, partial
from math import ceil, cos, exp, pi, radians, sin
from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Floats
from ..filters import blur_twice, ease, points_at
from ..rotations import aligned, apply, to_matrices, unit
from ..vectors import slerp, within
from .loops import RoadFrame, in_loops, rises, unrolled
from .smoothing import LEEWAY, evening, fillets, untangled
from .tolerances import MAX_SAMPLES, SAMPLES_PER_SIZE, TINY

SMOOTHING = 3.0  # samples; the deviation of the Gaussian that takes out a freehand line's jitter
SMOOTHING_REACH = 4  # deviations that it spans on either side
STRAIGHT = 1e-4  # rad; a line that turns by less than this within the follower's size is straight
EVENING_ROUNDS = 5  # at most, for a bend that stays too tight
MAX_LAG = radians(80)  # of a trailing body, in a bend that is too tight for it


class Line(NamedTuple):
    points: Floats  # (N, 3), in metres
    closed: bool

    def reversed(self) -> "Line":
        """A closed line keeps its first point."""
        return Line(np.roll(self.points[::-1], int(self.closed), axis=0), self.closed)

    @property
    def length(self) -> float:
        """Seen from above, but for its loops."""
        return float(self.measured()[1][-1])

    def measured(self, laps: int = 1) -> tuple[Floats, Floats]:
        """Its corners without repeats, and the arc length of each. A closed line ends at its first again."""
        points = np.vstack([*[self.points] * laps, self.points[:1]]) if self.closed else self.points
        points = points[np.append(True, np.abs(np.diff(points, axis=0)).max(axis=1) > TINY)]
        x, y, z = np.diff(points, axis=0).T
        steps = np.hypot(np.hypot(x, y), z * in_loops(points))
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
        return Line(points_at(corners, arc_lengths, wanted), False)


class Place(NamedTuple):
    """Where a point is beside a route."""

    arc_length: float  # m along it; it runs on past the ends of an open route, and counts a closed one's laps
    offset: float  # m to its left
    heading: float  # rad of the route there, anticlockwise from +X


class Route:
    """Evenly spaced samples. An open route goes on straight past both ends, a closed one round again."""

    is_constant = True

    def __init__(self, line: Line, size: float, turning_radius: float, smoothing: float | None = 0.0) -> None:
        """Corners are rounded for a follower of this size that can turn no tighter than this.

        Bends that ripple or are too tight are evened out, by moving them up to `smoothing` metres. With
        None the line is taken just as it is, and keeps its bend right up to its ends.
        """
        corners, arc_lengths = line.measured()
        if arc_lengths[-1] / size * SAMPLES_PER_SIZE > MAX_SAMPLES:
            longest = MAX_SAMPLES * size / SAMPLES_PER_SIZE
            raise ValueError(
                f"is {arc_lengths[-1]:,.0f} m long, and the limit for this rig is {longest:,.0f} m"
            )
        self.is_exact = smoothing is None
        if not self.is_exact:
            corners, arc_lengths = Line(untangled(corners, size, turning_radius), False).measured()
        if arc_lengths[-1] < size / SAMPLES_PER_SIZE:
            raise ValueError("has no length, seen from above")
        self.closed, self._size, self._smoothing = line.closed, size, smoothing or 0.0
        even = np.linspace(0.0, arc_lengths[-1], ceil(arc_lengths[-1] / size * SAMPLES_PER_SIZE) + 1)
        drawn, looping = points_at(corners, arc_lengths, even), in_loops(corners)
        shape = corners[:, :2]
        if looping.any():
            shape = np.column_stack([shape, np.append(0.0, rises(corners, looping).cumsum())])
        if smoothing is None:
            self.lay(
                points_at(shape, arc_lengths, even), drawn, np.interp(even, arc_lengths[1:], looping) > 0
            )
            return
        moves = fillets(shape, arc_lengths, even, line.closed, size, turning_radius)
        padded, rows = partial(_padded, closed=line.closed), (points_at(shape, arc_lengths, even) + moves).T
        rounded = np.column_stack([blur_twice(row, SMOOTHING, padded, SMOOTHING_REACH) for row in rows])
        # Rounding spreads a loop's foot by a few samples.
        self.lay(rounded, drawn, ease(np.interp(even, arc_lengths[1:], looping * 1.0), SMOOTHING) > TINY)
        for _ in range(EVENING_ROUNDS if smoothing else 0):
            free = smoothing / (1 + 2 * LEEWAY) * ~self.looping
            if not turning_radius:  # What turns on the spot has no need to swing out before a corner.
                free *= ease(np.abs(self.curvatures), SMOOTHING) * size > STRAIGHT
            room = np.minimum(-free - self._cuts, 0.0), np.maximum(free - self._cuts, 0.0)
            tightest = np.abs(self.curvatures).max()
            moves = evening(self.curvatures, room, self.spacing, self.closed, size, turning_radius)
            if moves.any():
                self.lay(self.shape + self._aside(moves)[:, : len(rows)], self.drawn, self.looping)
            if not 1 / (turning_radius + TINY) < np.abs(self.curvatures).max() < tightest:
                break

    def lay(self, shape: Floats, drawn: Floats, looping: Flags) -> Floats:
        """Spaces samples evenly along a smooth shape. Returns the arc lengths of the shape's own."""
        arc_lengths = np.append(0.0, np.hypot.reduce(np.diff(shape, axis=0), axis=1).cumsum())
        self.length, self._segments = float(arc_lengths[-1]), len(shape) - 1
        if self.length < self._size / SAMPLES_PER_SIZE / 2:
            raise ValueError("has no length, seen from above")
        self.spacing, even = self.length / self._segments, np.linspace(0.0, self.length, len(shape))
        self.drawn = points_at(drawn, arc_lengths, even)  # (N, 3): the line itself, beside each sample
        self.shape = points_at(shape, arc_lengths, even)  # with a third column only if it has loops
        self.points = self.shape[:, :2]  # (N, 2)
        self.looping = np.interp(even, arc_lengths, looping * 1.0) > 0
        sides = np.column_stack([np.diff(_padded(row, 1, self.closed)) for row in self.shape.T])
        self.rotations: Floats | None = None  # of the road at each sample, if it has loops
        if self.looping.any():
            sides, turns = unrolled(sides, np.append(self.looping, False))
            self.rotations = unit(turns[:-1] + aligned(turns[1:], turns[:-1]))
        chords = np.unwrap(np.arctan2(sides[:, 1], sides[:, 0]))
        if self.is_exact and not self.closed:
            chords = np.pad(chords[1:-1], 1, "reflect", reflect_type="odd")
        self.headings, self.curvatures = (chords[1:] + chords[:-1]) / 2, np.diff(chords) / self.spacing
        x, y = (self.points - self.drawn[:, :2]).T
        self._cuts = (y * np.cos(self.headings) - x * np.sin(self.headings)) * ~self.looping
        # Metres to the left of the line, where that is more than it was allowed.
        self.cuts = self._cuts * (np.abs(self._cuts) > self._smoothing)
        self._track = np.column_stack([self.points, self.headings])
        self._lags: dict[float, Floats] = {}
        return arc_lengths

    def along(self, headings: Floats) -> Floats:
        """The directions in the world, (N, 3), that have these headings on the road at the samples."""
        ways = np.column_stack([np.cos(headings), np.sin(headings), np.zeros(len(headings))])
        return ways if self.rotations is None else apply(to_matrices(self.rotations), ways)

    def _aside(self, offsets: Floats) -> Floats:
        return self.along(self.headings + pi / 2) * offsets[:, None]

    def shifted(self, offsets: Floats) -> tuple["Route", Floats]:
        """The route with each sample moved so far to its left, and where along it those samples now are."""
        other, moves = copy(self), self._aside(offsets)
        vars(other).pop("reversed", None)
        shape = self.shape + moves[:, : self.shape.shape[1]]
        return other, other.lay(shape, self.drawn + moves, self.looping)

    def frame(self, arc_length: float) -> RoadFrame | None:
        """How the road is turned at a place in a loop. Anywhere else it is None."""
        if self.rotations is None:
            return None
        index, share = self._between(arc_length)
        if not self.looping[index]:
            return None
        before, after = map(tuple, self.rotations[index : index + 2].tolist())
        x, y, _ = self.at(arc_length)
        return RoadFrame((x, y, self.value(self.drawn[:, 2], arc_length)), slerp(before, after, share))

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
        other.looping, other.shape = self.looping[::-1], self.shape[::-1]
        other.rotations = None if self.rotations is None else self.rotations[::-1]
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

    def locate(self, x: float, y: float, arc_length: float, reach: float, z: float | None = None) -> Place:
        """Slides `arc_length` toward a point, by up to `reach`. It is local, so crossings are safe.

        The point's `z` counts only in a loop.
        """
        for last in (False, True):
            px, py, heading = self.at(arc_length)
            c, s = cos(heading), sin(heading)
            dx, dy = x - px, y - py
            if z is not None and self.rotations is not None and (frame := self.frame(arc_length)):
                dx, dy, _ = frame.level((dx, dy, z - frame.origin[2]))
            ahead, offset = dx * c + dy * s, dy * c - dx * s
            if not last:
                arc_length += min(max(ahead / max(1 - self.bend(arc_length) * offset, 1.0), -reach), reach)
        return Place(arc_length, offset, heading)


def _padded(row: Floats, count: int, closed: bool) -> Floats:
    """Adds `count` samples at both ends of one coordinate. The last point of a closed route is its first."""
    if closed:
        return np.pad(row[:-1], (count, count + 1), "wrap")
    return np.pad(row, count, "reflect", reflect_type="odd")
