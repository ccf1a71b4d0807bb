"""Works out when, and how fast, a follower passes each mark that sets its pace."""

from collections.abc import Sequence
from itertools import pairwise
from math import inf, sqrt
from typing import NamedTuple

from ..tolerances import SAME_PLACE, TINY
from .itinerary import Itinerary
from .marks import Mark, MarkError

MAX_OVER_MEAN = 2.5  # times the mean speed on its slower side, for a mark whose speed is left open
MAX_STEADY_SHARE = 0.8  # of the time between two frames, that may go to stretches between two set speeds
BISECTIONS = 80


class Span(NamedTuple):
    """Smooth motion over a set length in a set time, between two speeds. It never goes backward.

    With τ the share of the time, the speed is c + (first - c)(1 - τ)ⁿ + (last - c)τⁿ. For n = 2 that is the
    cubic Hermite curve, which has the least acceleration. Where the cubic would overshoot and come back, c is
    0 and n is higher.
    """

    time: float  # s at which it begins
    distance: float  # m at which it begins
    duration: float
    length: float
    first: float  # m/s
    last: float

    @property
    def end(self) -> float:
        return self.time + self.duration

    def at(self, time: float) -> tuple[float, float, float]:
        """The distance, speed and acceleration. Before and after the span, the speed is constant."""
        start, distance, duration, length, first, last = self
        if time >= start + duration:
            return distance + length + last * (time - start - duration), last, 0.0
        if time < start:
            return distance + first * (time - start), first, 0.0
        mean = length / duration
        power = max((first + last) / (mean + TINY) - 1, 2.0)
        middle = (mean * (power + 1) - first - last) / (power - 1)
        gone = (time - start) / duration
        left = 1 - gone
        fading, growing = (first - middle) * left ** (power - 1), (last - middle) * gone ** (power - 1)
        eased = (first - middle - fading * left * left + growing * gone * gone) / (power + 1)
        return (
            distance + (middle * gone + eased) * duration,
            middle + fading * left + growing * gone,
            (growing - fading) * power / duration,
        )


class Waypoint(NamedTuple):
    """A mark that sets the pace, with what it left open filled in."""

    mark: Mark
    number: int  # of the mark in its itinerary; -1 for the start
    distance: float
    speed: float
    time: float | None  # of arrival; None after the last mark with a frame, where the target speed decides

    @property
    def leaves(self) -> float | None:
        return None if self.time is None else self.time + self.mark.hold


def plan(itinerary: Itinerary, speed: float | None, braking: float, size: float) -> list[Waypoint]:
    """Lists the start and each mark that sets the pace. With `speed` None, the start takes any.

    A speed that a mark leaves open depends only on the timed marks on either side, which keeps an edit local.
    """
    _check_places(itinerary, size)
    points = [Waypoint(Mark("", (0.0, 0.0, 0.0), 0.0, speed), -1, 0.0, speed or 0.0, 0.0)]
    for number, (mark, distance) in enumerate(zip(itinerary.marks, itinerary.distances, strict=True)):
        if mark.sets_pace:
            points.append(Waypoint(mark, number, distance, mark.set_speed or 0.0, mark.time))
    if len(points) > 1 and points[1].distance < SAME_PLACE * size:
        points[:2] = _merged_with_start(*points[:2])
    timed = [index for index, point in enumerate(points) if point.time is not None]
    runs = [points[first : last + 1] for first, last in pairwise(timed)]
    for index, before, after in zip(timed, [None, *runs], [*runs, None], strict=True):
        if points[index].mark.set_speed is None:
            here, most = points[index], inf
            for other in points[max(index - 1, 0) : index + 2]:
                if other.time is None:
                    most = min(most, sqrt(other.speed**2 + 2 * braking * abs(other.distance - here.distance)))
            if here is points[-1]:
                most = min(most, sqrt(2 * braking * max(itinerary.legs[-1].ends[1] - here.distance, 0.0)))
            points[index] = here._replace(speed=min(_open_speed(before, after), most))
    for first, last in pairwise(timed):
        points[first : last + 1] = _shared_out(points[first : last + 1])
    return points


def is_steady(first: Waypoint, last: Waypoint) -> bool:
    """Whether two marks both set a speed, so that the follower goes evenly from one to the other."""
    return first.number >= 0 and bool(first.mark.speed and last.mark.speed)


def _check_places(itinerary: Itinerary, size: float) -> None:
    placed = list(zip(itinerary.marks, itinerary.distances, strict=True))
    for mark, distance in placed:
        if mark.time is not None and (mark.time < 0 or (not mark.time and distance > SAME_PLACE * size)):
            raise MarkError(mark, "has a Frame that is not after the start of the shot. Choose a later frame")
    for (before, first), (mark, last) in pairwise(placed):
        moving = (before.speed or mark.speed) and before.sets_pace and mark.sets_pace
        if last - first < SAME_PLACE * size and (moving or before.drift != mark.drift):
            raise MarkError(
                mark,
                f'is at the same place as "{before.name}", which leaves no room to change speed or drift. '
                "Move it along the path",
            )


def _merged_with_start(start: Waypoint, first: Waypoint) -> list[Waypoint]:
    """A mark at the starting place decides the speed there."""
    if first.time and first.speed:
        raise MarkError(
            first.mark, "has a Speed and a later Frame, but is where the rig starts. Move it along the path"
        )
    if first.time:
        return [start._replace(mark=start.mark._replace(speed=0.0), speed=0.0), first]
    if first.mark.set_speed is None:
        first = first._replace(mark=first.mark._replace(speed=start.mark.speed), speed=start.speed)
    return [first._replace(distance=0.0, time=0.0)]


def _moving_time(run: Sequence[Waypoint]) -> float:
    return (run[-1].time or 0.0) - (run[0].time or 0.0) - sum(point.mark.hold for point in run[:-1])


def _open_speed(before: Sequence[Waypoint] | None, after: Sequence[Waypoint] | None) -> float:
    """The speed at a mark that sets none: a mean of what suits each side, weighted to the shorter."""
    total = weights = 0.0
    most = inf
    for run, far in ((before, 0), (after, -1)):
        if run:
            time = _moving_time(run)
            mean = (run[-1].distance - run[0].distance) / time
            other = run[far].mark.set_speed if len(run) == 2 else None
            total += (mean if other is None else max(3 * mean - other, mean) / 2) / time
            weights, most = weights + 1 / time, min(most, MAX_OVER_MEAN * mean)
    return min(total / weights, most) if weights else 0.0


def _shared_out(run: Sequence[Waypoint]) -> list[Waypoint]:
    """Gives times to the marks between two that have them, so that the stretches accelerate about alike."""
    if len(run) == 2:
        return list(run)
    time = _moving_time(run)
    stretches = [(max(b.distance - a.distance, TINY), a.speed + b.speed) for a, b in pairwise(run)]
    fixed = {
        index: 2 * length / speeds
        for index, (length, speeds) in enumerate(stretches)
        if is_steady(run[index], run[index + 1])
    }
    if len(fixed) == len(stretches) or sum(fixed.values()) > MAX_STEADY_SHARE * time:
        fixed = {}

    def durations(effort: float) -> list[float]:
        # The mean speed of a cubic is a third of its two end speeds and its middle coefficient.
        return [
            fixed.get(index) or 3 * length / max(effort * sqrt(length) + speeds, TINY)
            for index, (length, speeds) in enumerate(stretches)
        ]

    low, high = -1 / TINY, 1 / TINY
    for _ in range(BISECTIONS):
        middle = (low + high) / 2
        low, high = (middle, high) if sum(durations(middle)) > time else (low, middle)
    points = [run[0]]
    for point, duration in zip(run[1:-1], durations(high), strict=False):
        points.append(point._replace(time=(points[-1].leaves or 0.0) + duration))
    return [*points, run[-1]]
