"""Reads a line, and the marks that time it, off the track of a moving target."""

from dataclasses import dataclass
from itertools import pairwise
from math import atan2, ceil, cos, dist, hypot, pi, sin, sqrt

import numpy as np

from ..arrays import Floats
from ..filters import blur, runs, smoothest_moves, third_differences
from .route import Line
from .timing.marks import Mark
from .tolerances import SAME_PLACE, SAMPLES_PER_SIZE

CLEAN_SPAN, NOISY_SPAN = 0.12, 0.3  # s; shakes go if they are shorter than about 2π times this
NOISY = 0.01  # m of noise from which the longer span is used
NOISE_REACH = 4.0  # deviations of the noise within which a sample says nothing of the track
STILL = 0.01  # of the follower's size in a second; a target that is slower stands
MARK_TIME = 0.2  # s between two marks, at least
MARK_ROOM = 2 * SAME_PLACE  # of the follower's size between two marks, at least
FASTEST = 250.0  # m/s; a target that is faster has jumped
RUN_OUT = 10.0  # s of straight line after a track that ends on the move, so that nothing brakes for its end


class TargetError(ValueError):
    """Its text continues a sentence that begins with the target's name."""

    def __init__(self, problem: str, time: float | None = None) -> None:
        super().__init__(problem)
        self.time = time


@dataclass(frozen=True, eq=False)
class Target:
    """Where an object is at evenly spaced times, from the start."""

    name: str
    interval: float  # s
    points: Floats  # (N, 3)
    headings: Floats | None = None  # (N,) rad anticlockwise from +X, if the follower is to point as it does


@dataclass(frozen=True, eq=False)
class Directions:
    """What takes a follower where a target goes, when it does."""

    line: Line
    marks: list[Mark]
    direction: float  # below 0 if it sets off backward
    heading: float  # rad anticlockwise from +X, that it faces as it sets off, without any drift


class _Tracer:
    """Gathers the corners of the line, at least `gap` metres apart, and the marks along it."""

    def __init__(self, target: Target, start: Floats, size: float, gap: float) -> None:
        self._target, self._size, self._gap = target, size, gap
        self.corners = [start]
        self.marks: list[Mark] = []
        self.ways: list[float] = []  # the heading of travel at each mark, turned round on every other leg
        self.lengths = [0.0, 0.0]  # m travelled on the even legs, and on the odd ones
        self._odd = False
        self._marked = 0.0  # m along the line of the last mark

    def travel(self, points: Floats, velocities: Floats, first: int, end: int, rest: Floats) -> None:
        """Goes from one sample to another, where it comes to `rest`."""
        apart = np.hypot(*(points[first : end + 1] - rest)[:, :2].T)
        left, latest = np.maximum.accumulate(apart[::-1])[::-1], first
        for index in range(first + 1, end):
            point = points[index]
            if min(dist(point[:2], self.corners[-1][:2]), left[index - first]) >= self._gap:
                self._extend(point)
            room = min(self._reach(point) - self._marked, left[index - first]) / self._size
            if min(index - latest, end - index) * self._target.interval >= MARK_TIME and room > MARK_ROOM:
                self.mark(latest := index, point, atan2(velocities[index, 1], velocities[index, 0]))
        self._extend(rest)

    def mark(
        self,
        index: int,
        point: Floats,
        way: float,
        speed: float | None = None,
        hold: float = 0.0,
        back: bool = False,
    ) -> None:
        (x, y, z), time, reach = point.tolist(), index * self._target.interval, self._reach(point)
        self.marks.append(
            Mark(self._target.name, (x, y, z), time, speed, hold, back, after=reach - self._marked)
        )
        self.ways.append(way + pi * self._odd)
        self._marked, self._odd = reach, self._odd != back

    def _reach(self, point: Floats) -> float:
        return sum(self.lengths) + dist(point[:2], self.corners[-1][:2])

    def _extend(self, point: Floats) -> None:
        self.lengths[self._odd] += dist(point[:2], self.corners[-1][:2])
        self.corners.append(point)


def directions(target: Target, size: float, smoothing: float) -> Directions:
    """The line stays within `smoothing` metres of the track, its noise apart. Raises `TargetError`."""
    noise, interval = _noise(target.points), target.interval
    _check_jumps(target, size, noise)
    span = (CLEAN_SPAN + (NOISY_SPAN - CLEAN_SPAN) * min(noise / NOISY, 1.0)) / interval
    room = smoothing / sqrt(2) + NOISE_REACH * noise
    points = np.column_stack([_smoothed(row, span, room) for row in target.points.T])
    moves = _moves(points, interval, size, noise)
    if not moves:
        raise TargetError("does not move, seen from above")

    gap, last = min(max(size / SAMPLES_PER_SIZE, 20 * noise), size / 2), len(points) - 1
    velocities, (first, end) = np.gradient(points, interval, axis=0, edge_order=2)[:, :2], moves[0]
    tracer = _Tracer(target, points[: first + 1].mean(axis=0), size, gap)
    setting_off = _way(points[first : end + 1], gap)
    tracer.mark(0, tracer.corners[0], setting_off, 0.0 if first else hypot(*velocities[0]), first * interval)
    for (first, end), (leaves, next_end) in zip(moves, [*moves[1:], (last, last)], strict=True):
        rest, way = points[end : leaves + 1].mean(axis=0), _way(points[first : end + 1][::-1], gap) + pi
        tracer.travel(points, velocities, first, end, rest)
        if end == last:
            tracer.mark(end, rest, way, speed := hypot(*velocities[end]))
            tracer.corners.append(rest + np.array((cos(way), sin(way), 0.0)) * (speed * RUN_OUT + size))
        else:
            back = leaves < last and cos(_way(points[leaves : next_end + 1], gap) - way) < 0
            tracer.mark(end, rest, way, 0.0, (leaves - end) * interval, back)
    marks = tracer.marks

    # With no heading to go by, it drives forward the way that it goes the farthest.
    backward = tracer.lengths[1] > tracer.lengths[0]
    if target.headings is not None:
        headings = blur(np.unwrap(target.headings), span / 2, [0] * len(points))
        drifts = np.unwrap(
            np.interp([mark.time or 0.0 for mark in marks], np.arange(len(points)) * interval, headings)
            - tracer.ways
        )
        turns = round(drifts[0] / pi)
        backward = bool(turns % 2)
        marks = [
            each._replace(drift=drift - turns * pi)
            for each, drift in zip(marks, drifts.tolist(), strict=True)
        ]
    return Directions(
        Line(np.array(tracer.corners), False), marks, -1.0 if backward else 1.0, setting_off + pi * backward
    )


def _noise(points: Floats) -> float:
    """The deviation of the samples' noise. Fourth differences take out the motion, and leave √70 of that."""
    return float(np.quantile(np.abs(np.diff(points[:, :2], 4, axis=0)), 0.6827, axis=0).max()) / sqrt(70)


def _check_jumps(target: Target, size: float, noise: float) -> None:
    """A jump is a step that is unlike both the one before and the one after."""
    steps = np.diff(target.points, axis=0)
    changes = np.pad(np.linalg.norm(np.diff(steps, axis=0), axis=1), 1, "edge")
    lengths = np.linalg.norm(steps, axis=1)
    jumps = np.minimum(changes[1:], changes[:-1]) > size / 2 + 3 * NOISE_REACH * noise
    for index in np.flatnonzero(jumps | (lengths > FASTEST * target.interval))[:1].tolist():
        raise TargetError(f"jumps {lengths[index : index + 2].max():,.1f} m", (index + 1) * target.interval)


def _smoothed(values: Floats, span: float, room: float) -> Floats:
    """Each end is first continued by the parabola that fits it, so that its speed and acceleration stay."""
    reach = max(ceil(3 * span), 3)
    before, after = (
        np.polyval(np.polyfit(np.arange(len(end)), end, 2), -np.arange(1, reach + 1))
        for end in (values[:reach], values[::-1][:reach])
    )
    padded = np.concatenate([before[::-1], values, after])
    roughness, bounds = third_differences(padded), np.full(len(padded), room)
    roughness[0] = roughness[-2:] = 0.0
    return (padded + smoothest_moves(roughness, span, -bounds, bounds, False))[reach:-reach]


def _moves(points: Floats, interval: float, size: float, noise: float) -> list[tuple[int, int]]:
    """The first and last sample of each stretch of travel. Between two, it stands or turns back."""
    steps = np.diff(points[:, :2], axis=0)
    lengths = np.hypot(*steps.T)
    moving = lengths > (STILL * size + 2 * noise) * interval
    turns = (np.flatnonzero((steps[1:] * steps[:-1]).sum(axis=1) < 0) + 1).tolist()
    least, moves = max(3 * SAME_PLACE * size, 2 * NOISE_REACH * noise, size / SAMPLES_PER_SIZE), []
    for run in runs(moving):
        ends = [run.start, *(turn for turn in turns if run.start < turn < run.stop), run.stop]
        moves += [pair for pair in pairwise(ends) if _extent(points, *pair) > least]
    # What is too slow to tell from standing may still get somewhere.
    ends = [0, *(end for move in moves for end in move), len(points) - 1]
    for first, last in zip(ends[::2], ends[1::2], strict=True):
        if dist(points[first, :2], points[last, :2]) > 2 * least:
            moves.append((first, last))
    return sorted(moves)


def _extent(points: Floats, first: int, last: int) -> float:
    return float(np.ptp(points[first : last + 1, :2], axis=0).max())


def _way(points: Floats, gap: float) -> float:
    """The heading in which a stretch sets off."""
    offsets = points[:, :2] - points[0, :2]
    x, y = offsets[np.append(np.hypot(*offsets[:-1].T) > gap, True).argmax()]
    return atan2(y, x)
