"""The motion between two waypoints. Its acceleration runs in straight lines, so it has no steps."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from math import inf, sqrt
from typing import NamedTuple

from ..tolerances import TINY

FIRM = 2.0  # times the easy acceleration or braking; as hard as it plans to press a pedal
SKIDDING = 2.4  # times those; about what tyres give
HASTES = (1.5, 2.0, 2.7, 3.6)  # times the easy jerk, tried in turn where it would otherwise skid
JERK_SPARE = 1.2  # times the easy jerk, which it uses rather than dip or surge
SHORTEST_RAMP = 0.3  # s in which a pedal is moved, however little
SHORTEST_CHANGE = 1.5  # s that a change to a cruising speed takes, however small
DISLIKE = 2.0  # a dip or surge of 1 m/s is as bad as this many times the easy acceleration
JOLTING = 3.0  # and so is each m/s³ of jerk over the limit
ROUNDS = 8  # of fitting ramps to accelerations, and those to the ramps
EFFORTS = [1.4**power for power in range(40)]  # times the easy acceleration, tried in turn


class MotionLimits(NamedTuple):
    """How a kind of follower changes speed where its marks leave that open."""

    size: float  # m
    acceleration: float  # m/s²
    braking: float  # m/s²
    creep: float  # m/s; slower than this, it is as good as standing
    gain: float  # 1/s; the speed that it adds for each metre that it is behind
    jerk: float = 60.0  # m/s³; legs are quicker than pedals

    def easy(self, change: float) -> float:
        return self.acceleration if change > 0 else self.braking

    def time_for(self, change: float, effort: float = 1.0) -> float:
        """The seconds that a change of speed takes, from no acceleration to none."""
        jerk = self.jerk * max(effort / FIRM, 1.0) ** 2
        rate = min(self.easy(change) * effort, sqrt(abs(change) * jerk))
        return abs(change) / (rate + TINY) + rate / jerk


class Pace(NamedTuple):
    speed: float  # m/s
    acceleration: float = 0.0


class JerkPiece(NamedTuple):
    """The motion at a time since the span began. The jerk holds until the next piece."""

    time: float
    distance: float
    speed: float
    acceleration: float
    jerk: float

    def after(self, t: float) -> tuple[float, float, float]:
        _, distance, speed, acceleration, jerk = self
        return (
            distance + (speed + (acceleration / 2 + jerk * t / 6) * t) * t,
            speed + (acceleration + jerk * t / 2) * t,
            acceleration + jerk * t,
        )


class Stretch(NamedTuple):
    """What a span has to do."""

    duration: float
    length: float
    first: Pace
    last: Pace


class Span(NamedTuple):
    time: float  # s at which it begins
    distance: float  # m at which it begins
    pieces: tuple[JerkPiece, ...]  # the last one is its end
    top_speed: float

    @classmethod
    def of(
        cls, time: float, distance: float, stretch: Stretch, limits: MotionLimits, tracked: bool = False
    ) -> "Span":
        """The best way to drive a stretch. A target's is `tracked` as it is."""
        pieces = _best_way(_as_cubic(stretch) if tracked else stretch, limits, tracked)
        if (
            not tracked
            and _effort(pieces, limits) > SKIDDING
            and _peak_jerk(pieces) > JERK_SPARE * limits.jerk
        ):
            # It jolts in any case, and quicker pedals may keep it within its grip.
            quicker = (_best_way(stretch, limits._replace(jerk=limits.jerk * each), False) for each in HASTES)
            pieces = next((each for each in quicker if _effort(each, limits) < SKIDDING), pieces)
        end = JerkPiece(stretch.duration, stretch.length, stretch.last.speed, 0.0, 0.0)
        return cls(time, distance, (*pieces[:-1], end), max(_turning_speeds(pieces or [end])))

    @property
    def end(self) -> float:
        return self.time + self.pieces[-1].time

    def effort(self, limits: MotionLimits) -> float:
        """Its hardest acceleration or braking, as a multiple of the easy one."""
        return _effort(self.pieces, limits)

    def at(self, time: float) -> tuple[float, float, float]:
        """The distance, speed and acceleration. Before and after the span, the speed is constant."""
        time -= self.time
        for piece in reversed(self.pieces):
            if time >= piece.time:
                distance, speed, acceleration = piece.after(time - piece.time)
                return self.distance + distance, speed, acceleration
        return self.distance + piece.distance + piece.speed * (time - piece.time), piece.speed, 0.0


@lru_cache(256)  # While a mark is dragged, the stretches of all the others stay as they are.
def _best_way(stretch: Stretch, limits: MotionLimits, tracked: bool) -> Sequence[JerkPiece]:
    """It weighs dips and surges against hard pedals and jolts, and never goes backward."""
    best, least = list[JerkPiece](), inf
    for pieces, enough in _ways(stretch, limits) if stretch.duration > TINY else ():
        speeds = _turning_speeds(pieces)
        if min(speeds) < -TINY:
            continue
        needless = (sum(abs(b - a) for a, b in pairwise(speeds)) - abs(speeds[-1] - speeds[0])) / 2
        effort, jolt = _effort(pieces, limits), max(_peak_jerk(pieces) - JERK_SPARE * limits.jerk, 0.0)
        cost = DISLIKE * sqrt(max(needless, 0.0)) + effort + max(effort - FIRM, 0.0) + JOLTING * jolt
        if cost < least:
            best, least = pieces, cost
        if enough or tracked or (needless + jolt < TINY and effort < FIRM):
            break
    return best


def unhurried(length: float, first: Pace, last: Pace, jerk: float) -> Stretch:
    """The stretch that takes as long as one even change of speed does, with a ramp at either end."""
    mean, change = (first.speed + last.speed) / 2 + TINY, last.speed - first.speed
    duration, ramps = length / mean, (0.0, 0.0)
    for _ in range(2 * ROUNDS if duration > TINY and (first.acceleration or last.acceleration) else 0):
        rest = change - (first.acceleration * ramps[0] + last.acceleration * ramps[1]) / 2
        rate = rest / (duration - sum(ramps) / 2)
        ramps = _ramps(rate - first.acceleration, rate - last.acceleration, duration, jerk)
        times = (0.0, ramps[0], duration - ramps[1], duration)
        end = _pieces(first.speed, times, (first.acceleration, rate, rate, last.acceleration))[-1]
        duration *= sqrt(length / max(end.distance, length / 2))
    return Stretch(duration, length, first, last)


def _as_cubic(stretch: Stretch) -> Stretch:
    """With the accelerations that the cubic has at its ends, unless those would back it away from a stop."""
    time, length, (first, _), (last, _) = stretch
    mean, time = length / (time + TINY), time + TINY
    leaving, coming = (6 * mean - 4 * first - 2 * last) / time, (4 * last + 2 * first - 6 * mean) / time
    return stretch._replace(
        first=Pace(first, leaving if first else max(leaving, 0.0)),
        last=Pace(last, coming if last else min(coming, 0.0)),
    )


def _ways(stretch: Stretch, limits: MotionLimits) -> Iterator[tuple[list[JerkPiece], bool]]:
    """Ways to drive it, the gentlest first, and for each whether a harder one could be no better."""
    duration, length, first, last = stretch
    yield _evenly(stretch, limits.jerk), False
    change, mean = last.speed - first.speed, length / duration
    if min(first.speed, last.speed) < mean < max(first.speed, last.speed):
        # It changes speed once, at the start or the end, and cruises for the rest. It does not wait there.
        early = abs(last.speed - mean) < abs(first.speed - mean)
        cruise = last.speed if early else first.speed
        taken = 2 * duration * abs((cruise - mean) / change)
        if cruise and min(SHORTEST_CHANGE, duration / 4) < taken < duration:
            yield _one_change(stretch, taken, early, limits.jerk * JERK_SPARE * 0.99), False
    for effort in EFFORTS:
        yield _two_changes(stretch, limits, effort), effort > FIRM


def _evenly(stretch: Stretch, jerk: float) -> list[JerkPiece]:
    """Between two ramps the acceleration changes evenly, which makes its mean square the least."""
    duration, _, first, last = stretch
    found = []
    for share in (0.95, 0.75, 0.5):  # Where the ramps have too little time, one of these jolts the least.
        ramps = _ramps(0.0, 0.0, duration, jerk)
        for _ in range(ROUNDS):
            pieces, before = _solved(stretch, (ramps[0], duration - ramps[1]), "pq"), ramps
            steps = pieces[1].acceleration - first.acceleration, pieces[2].acceleration - last.acceleration
            if (ramps := _ramps(*steps, duration, jerk, share)) == before:
                break
        if _peak_jerk(pieces) <= JERK_SPARE * jerk:
            return pieces
        found.append(pieces)
    return min(found, key=_peak_jerk)


def _one_change(stretch: Stretch, taken: float, early: bool, jerk: float) -> list[JerkPiece]:
    duration, _, first, last = stretch
    # A change of v in the time T, between two ramps of r each, has v = jerk × r × (T - r).
    ramp = (taken - sqrt(max(taken**2 - 4.4 * abs(last.speed - first.speed) / jerk, 0.0))) / 2
    ramp = min(max(ramp, SHORTEST_RAMP), 0.49 * taken)
    other = min(
        max(abs((last if early else first).acceleration) / jerk, SHORTEST_RAMP), (duration - taken) / 2
    )
    times = (ramp, taken - ramp, taken, duration - other)
    return _solved(stretch, times if early else [duration - time for time in times[::-1]], "ppqq")


def _two_changes(stretch: Stretch, limits: MotionLimits, effort: float) -> list[JerkPiece]:
    """It changes to the cruising speed that covers the length, and from that to the last."""
    duration, length, first, last = stretch
    cruise, jerk = length / duration, limits.jerk * max(effort / FIRM, 1.0) ** 2
    shortest = min(SHORTEST_CHANGE, duration / 4) / effort
    for _ in range(ROUNDS):
        changes = cruise - first.speed, last.speed - cruise
        taken = [
            max(limits.time_for(change, effort) + abs(end.acceleration) / jerk * opposed, shortest)
            for change, end in zip(changes, (first, last), strict=True)
            for opposed in [change * end.acceleration <= 0]
        ]
        one, two = (each * min(duration / sum(taken), 1.0) for each in taken)
        cruise = (length - (first.speed * one + last.speed * two) / 2) / (duration - (one + two) / 2)
    rates = changes[0] / one, changes[1] / two
    for _ in range(ROUNDS):
        a, b = _ramps(rates[0] - first.acceleration, rates[0], one, jerk, 1.0)
        c, d = _ramps(rates[1], rates[1] - last.acceleration, two, jerk, 1.0)
        pieces = _solved(
            stretch, (a, one - b, one, duration - two, duration - two + c, duration - d), "pp00qq"
        )
        rates = pieces[1].acceleration, pieces[-2].acceleration
    return pieces


def _ramps(one: float, other: float, time: float, jerk: float, share: float = 0.95) -> tuple[float, float]:
    """The seconds for two changes of acceleration, which together get at most a `share` of the time."""
    shortest = min(SHORTEST_RAMP, time / 4)
    one, other = max(abs(one) / jerk, shortest), max(abs(other) / jerk, shortest)
    scale = min(share * time / (one + other), 1.0)
    return one * scale, other * scale


def _solved(stretch: Stretch, times: Sequence[float], levels: str) -> list[JerkPiece]:
    """At each of the times the acceleration is p, q or 0. The last speed and the length give p and q."""
    duration, length, first, last = stretch
    times = (0.0, *times, duration)

    def pieces(speed: float, p: float, q: float, ends: float) -> list[JerkPiece]:
        inner = (p if level == "p" else q if level == "q" else 0.0 for level in levels)
        return _pieces(speed, times, (first.acceleration * ends, *inner, last.acceleration * ends))

    base, p, q = pieces(first.speed, 0, 0, 1)[-1], pieces(0, 1, 0, 0)[-1], pieces(0, 0, 1, 0)[-1]
    speed, distance = last.speed - base.speed, length - base.distance
    determinant = p.speed * q.distance - q.speed * p.distance
    return pieces(
        first.speed,
        (speed * q.distance - q.speed * distance) / determinant,
        (p.speed * distance - speed * p.distance) / determinant,
        1,
    )


def _pieces(speed: float, times: Sequence[float], accelerations: Sequence[float]) -> list[JerkPiece]:
    pieces, distance = [], 0.0
    for (time, end), (one, other) in zip(pairwise(times), pairwise(accelerations), strict=True):
        t = end - time
        pieces.append(JerkPiece(time, distance, speed, one, (other - one) / t if t > TINY else 0.0))
        distance, speed = distance + (speed + (2 * one + other) * t / 6) * t, speed + (one + other) * t / 2
    return [*pieces, JerkPiece(times[-1], distance, speed, accelerations[-1], 0.0)]


def _turning_speeds(pieces: Sequence[JerkPiece]) -> list[float]:
    """Speeds in the order of time, between which it only rises or only falls."""
    speeds = []
    for piece, after in pairwise(pieces):
        speeds.append(piece.speed)
        if piece.jerk and piece.acceleration * after.acceleration < 0:
            speeds.append(piece.speed - piece.acceleration**2 / (2 * piece.jerk))
    return [*speeds, pieces[-1].speed]


def _effort(pieces: Sequence[JerkPiece], limits: MotionLimits) -> float:
    return max((abs(each.acceleration) / limits.easy(each.acceleration) for each in pieces), default=0.0)


def _peak_jerk(pieces: Sequence[JerkPiece]) -> float:
    return max(abs(piece.jerk) for piece in pieces)
