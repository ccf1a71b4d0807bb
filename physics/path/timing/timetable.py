"""Works out when, and how fast, a follower passes each mark that sets its pace."""

from collections.abc import Sequence
from itertools import pairwise
from math import copysign, inf, sqrt
from typing import NamedTuple

from ..tolerances import SAME_PLACE, TINY
from .itinerary import Itinerary
from .marks import Mark, MarkError
from .span import FIRM, MotionLimits, Pace, Stretch, unhurried

MAX_OVER_MEAN = 2.5  # times the mean speed on its slower side, for a mark whose speed is left open
MAX_STEADY_SHARE = 0.8  # of the time between two frames, that may go to stretches between two set speeds
DIP = 5.0  # A dip in speed shows as much as a surge that is this many times its size.
EVENNESS = 0.05  # m/s of surge that it accepts, to pass a mark 1 m/s nearer to the speed of an even change
STRAY = 0.1  # of its speed, by which a stretch may dip or surge so that a new frame changes it alone
CRAWL = 0.2  # of its first speed; the least mean speed of such a stretch
BISECTIONS = 80
TRIALS = 12  # speeds that are tried for a mark, in each of
NARROWINGS = 6  # rounds
SWEEPS = 12  # over a target's marks; each leaves under half of the error


class Waypoint(NamedTuple):
    """A mark that sets the pace, with what it left open filled in."""

    mark: Mark
    number: int  # of the mark in its itinerary; -1 for the start
    distance: float
    speed: float
    time: float | None  # of arrival; None after the last mark with a frame, where the target speed decides
    acceleration: float = 0.0

    @property
    def pace(self) -> Pace:
        return Pace(self.speed, self.acceleration)

    @property
    def leaves(self) -> float | None:
        return None if self.time is None else self.time + self.mark.hold


def plan(itinerary: Itinerary, speed: float | None, limits: MotionLimits) -> list[Waypoint]:
    """Lists the start and each mark that sets the pace. With `speed` None, the start takes any.

    A speed that a mark leaves open depends only on the timed marks on either side, which keeps an edit local.
    Where a drift ends, it does not even depend on the next frame.
    """
    size = limits.size
    _check_places(itinerary, size)
    points = [Waypoint(Mark("", (0.0, 0.0, 0.0), 0.0, speed), -1, 0.0, speed or 0.0, 0.0)]
    for number, (mark, distance) in enumerate(zip(itinerary.marks, itinerary.distances, strict=True)):
        if mark.sets_pace:
            points.append(Waypoint(mark, number, distance, mark.set_speed or 0.0, mark.time))
    if len(points) > 1 and points[1].distance < SAME_PLACE * size:
        points[:2] = _merged_with_start(*points[:2])
    if points[-1].mark.after is not None:
        return _splined(points)
    for index, (one, here, other) in enumerate(zip(points, points[1:], points[2:], strict=False), 1):
        if here.time is None and is_steady(one, here) and is_steady(here, other):
            rates = [(b.speed**2 - a.speed**2) / 2 / _length(a, b) for a, b in ((one, here), (here, other))]
            points[index] = here._replace(acceleration=_lesser(*rates))
    timed = [index for index, point in enumerate(points) if point.time is not None]
    for first, index, last in zip([0, *timed], timed, [*timed[1:], timed[-1]], strict=False):
        unforced = _unforced(points[first : index + 1], limits)
        points[first : index + 1] = unforced or points[first : index + 1]
        if (here := points[index]).mark.set_speed is None:
            before, after = points[index - 1 if unforced else first : index + 1], points[index : last + 1]
            drifted = itinerary.marks[max(points[first].number, 0) : here.number + 1]
            if any(mark.drift for mark in drifted) and (after[-1].mark.stops or not here.mark.drift):
                after = [here]
            near = [each for each in before[-2:-1] if each.time is None] + [
                each for each in points[index + 1 : index + 2] if each.time is None or len(after) == 1
            ]
            if here is points[-1] and (end := itinerary.legs[-1].ends[1]) < inf:
                near.append(Waypoint(here.mark._replace(speed=0.0), -1, max(end, here.distance), 0.0, None))
            points[index] = _filled_in(here, [run for run in (before, after) if len(run) > 1], near, limits)
        if not unforced:
            points[first : index + 1] = _shared_out(points[first : index + 1], limits.jerk)
    return points


def between(first: Waypoint, last: Waypoint) -> Stretch:
    """Both must have a time."""
    return Stretch(_moving_time((first, last)), last.distance - first.distance, first.pace, last.pace)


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
        if last - first < SAME_PLACE * size and (
            moving or (before.drift, before.offset) != (mark.drift, mark.offset)
        ):
            raise MarkError(
                mark,
                f'is at the same place as "{before.name}", which leaves no room to change speed, drift or '
                "offset. Move it along the path",
            )


def _merged_with_start(start: Waypoint, first: Waypoint) -> list[Waypoint]:
    """A mark at the starting place decides the speed there."""
    if first.time and first.speed:
        raise MarkError(
            first.mark, "has a Speed and a later Frame, but is where the rig starts. Move it along the path"
        )
    if first.time:
        # The mark is a stop, since a driver who is there already would otherwise pass it at once.
        return [each._replace(mark=each.mark._replace(speed=0.0), speed=0.0) for each in (start, first)]
    if first.mark.set_speed is None:
        first = first._replace(mark=first.mark._replace(speed=start.mark.speed), speed=start.speed)
    return [first._replace(distance=0.0, time=0.0)]


def _moving_time(run: Sequence[Waypoint]) -> float:
    return (run[-1].time or 0.0) - (run[0].time or 0.0) - sum(point.mark.hold for point in run[:-1])


def _length(first: Waypoint, last: Waypoint) -> float:
    return abs(last.distance - first.distance) + TINY


def _lesser(one: float, other: float) -> float:
    """Of two accelerations, or 0 if they disagree. Speed then overshoots on neither side."""
    return min(one, other, key=abs) if one * other > 0 else 0.0


def _needless(one: float, other: float, mean: float, time: float, limits: MotionLimits) -> float:
    """About the m/s by which a stretch has to dip or surge beyond its end speeds. Dips count `DIP` times."""
    below, above = mean - min(one, other), max(one, other) - mean
    spent = abs(other - one) * limits.time_for(other - one, FIRM) / (2 * time)
    return max(DIP * (spent - below), spent - above, 0.0)


def _filled_in(
    here: Waypoint, runs: Sequence[Sequence[Waypoint]], near: Sequence[Waypoint], limits: MotionLimits
) -> Waypoint:
    """Chooses the speed and acceleration at a timed mark that sets neither.

    It suits the `runs` to the timed marks on either side, and leaves room for the speeds of those `near` it.
    """
    sides, total, weights, most = [], 0.0, TINY, inf if runs else 0.0
    for run in runs:
        time, comes = _moving_time(run), run[-1] is here
        mean = _length(run[0], run[-1]) / time
        other = run[0 if comes else -1].mark.set_speed if len(run) == 2 else None
        total += (mean if other is None else max(3 * mean - other, mean) / 2) / time
        weights, most = weights + 1 / time, min(most, MAX_OVER_MEAN * mean)
        sides += [(comes, time, mean, other)] * (len(run) == 2)
    near = [each for each in near if each.mark.set_speed is not None]
    most = min([most, *(_fastest(each.speed, _length(here, each), limits) for each in near)])
    even = min(total / weights, most)

    def cost(speed: float) -> float:
        misses = [EVENNESS * (speed - even)]
        for comes, time, mean, other in sides:
            if other is None:
                misses.append(max(abs(speed - mean) - limits.acceleration * time / 2, 0.0))
            else:
                misses.append(_needless(*((other, speed) if comes else (speed, other)), mean, time, limits))
        return sum(miss * miss for miss in misses)

    speed, step = even, most / TRIALS
    for _ in range(NARROWINGS):
        trials = (speed + step * index for index in range(-TRIALS // 2, TRIALS // 2 + 1))
        speed, step = min((min(max(each, 0.0), most) for each in trials), key=cost), step * 2 / TRIALS
    rates = []
    for comes, time, mean, other in sides:
        # A cubic between the two speeds may end more gently than an even change, or turn round.
        rate = 2 * (speed - mean) / time
        rate = rate if other is None else _lesser(rate, (4 * speed + 2 * other - 6 * mean) / time)
        rates.append(rate if comes else -rate)
    acceleration = _lesser(*rates) if len(rates) == 2 else 0.0
    for each in near:
        change, time = each.speed - speed, 2 * _length(here, each) / (each.speed + speed + TINY)
        if each.distance > here.distance and limits.time_for(change, FIRM) > time:
            # There is no time to press the pedal after the mark, so it is down already.
            rate = limits.jerk * (time - sqrt(max(time**2 - 2 * abs(change) / limits.jerk, 0.0)))
            acceleration = copysign(rate, change)
    return here._replace(speed=speed, acceleration=acceleration)


def _fastest(speed: float, length: float, limits: MotionLimits) -> float:
    """The most from which firm braking, which is let off smoothly, gets down to a speed within a length."""
    rate = FIRM * limits.braking
    ramp = min(rate / limits.jerk, length / (speed + TINY), (6 * length / limits.jerk) ** (1 / 3))
    left = max(length - speed * ramp - limits.jerk * ramp**3 / 6, 0.0)
    return sqrt((speed + limits.jerk * ramp**2 / 2) ** 2 + 2 * rate * left)


def _unforced(run: Sequence[Waypoint], limits: MotionLimits) -> list[Waypoint] | None:
    """Times the marks between two frames as if the last had none, if its own stretch can then meet it."""
    if len(run) < 3:
        return list(run)
    points = [run[0]]
    for point in run[1:-1]:
        before = points[-1]
        stretch = unhurried(_length(before, point), before.pace, point.pace, limits.jerk)
        points.append(point._replace(time=(before.leaves or 0.0) + stretch.duration))
    time, length, first, last = between(points[-1], run[-1])
    if time <= 0:
        return None
    mean, speed = length / time, first.speed
    final = max(2 * mean - speed, 0.0) if run[-1].mark.set_speed is None else last.speed
    spent = abs(final - speed) * limits.time_for(final - speed, FIRM) / (2 * time)
    # It may cruise a little outside the two speeds, rather than disturb what comes before.
    room = min(mean - min(speed, final), max(speed, final) - mean) + STRAY * max(speed, final)
    return [*points, run[-1]] if spent <= room and mean > CRAWL * speed else None


def _splined(points: Sequence[Waypoint]) -> list[Waypoint]:
    """A target's marks sample one smooth motion, which the cubic spline through them gives back."""
    times = [max(_moving_time(pair), TINY) for pair in pairwise(points)]
    means = [_length(*pair) / time for pair, time in zip(pairwise(points), times, strict=True)]
    speeds = [point.speed for point in points]
    free = [index for index in range(1, len(times)) if points[index].mark.set_speed is None]
    for index in free * SWEEPS:
        (one, two), (before, after) = times[index - 1 : index + 1], means[index - 1 : index + 1]
        speed = ((3 * before - speeds[index - 1]) * two + (3 * after - speeds[index + 1]) * one) / (one + two)
        speeds[index] = min(max(speed / 2, 0.0), MAX_OVER_MEAN * min(before, after))
    return [point._replace(speed=speed) for point, speed in zip(points, speeds, strict=True)]


def _shared_out(run: Sequence[Waypoint], jerk: float) -> list[Waypoint]:
    """Gives times to the marks between two that have them, so that the stretches accelerate about alike."""
    time = _moving_time(run)
    stretches = [(max(b.distance - a.distance, TINY), a.speed + b.speed) for a, b in pairwise(run)]
    fixed = {
        index: unhurried(length, run[index].pace, run[index + 1].pace, jerk).duration
        for index, (length, _) in enumerate(stretches)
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
