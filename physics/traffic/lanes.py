"""The lanes, laid on the ground and sampled into tables.

A place on any lane is one number, its address: the lane's index times `span`, plus the arc length. So one
sorted array orders all cars, and whatever is on another lane merely seems very far ahead.
"""

from collections.abc import Sequence
from math import ceil, cos, inf, radians
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Integers
from ..collision import World
from ..collision.batch.wheel_field import WheelCasts, WheelField
from ..collision.broad_phase.bounds import Bounds
from ..path.road_profile import trace_ground
from ..path.route import Line, Route
from ..vectors import UP, Vec3
from .spec import Gauge

STRIDE = 3  # samples of a route from one station to the next
BEND_GRIP = 2.2  # m/s² sideways that drivers allow themselves
BEND_BRAKING = 1.5  # m/s² with which they slow for a bend
SHARPEST_JOIN = radians(100)
# These are in typical car lengths.
TURNING_RADIUS = 1.2
JOINED = 0.25  # A lane that ends this near another leads into it.
RUN_ON = 40.0  # It is continued this far along that one, so that its drivers see what lies ahead.
HEADROOM = 0.35  # The ground is looked for from this far above a lane.
FEELER = 0.002  # This small a wheel looks for it, and does not slip through a seam as a ray can.
DEEPEST = 1000.0  # It is looked for this far below.
WHEEL = 0.15  # about the diameter of a wheel
STEP = 0.2  # A greater change of height between two stations is no slope, but another surface.
REGION = 16  # stations whose surroundings are read at a time
LONGEST_HOLE = 2  # stations in a row without ground


class LaneError(ValueError):
    """Its text continues a sentence that starts with the lane."""

    def __init__(self, lane: int, fault: str) -> None:
        super().__init__(fault)
        self.lane = lane


class StopLine(NamedTuple):
    """It holds every lane that passes between its ends."""

    left: Vec3
    right: Vec3


class Join(NamedTuple):
    lane: int  # the one that it leads into
    arc_length: float  # there


class Lanes:
    is_constant = True

    def __init__(self, world: World, lines: Sequence[Line], gauge: Gauge) -> None:
        self.gauge, size = gauge, gauge.size
        joins = [_join_of(index, lines, gauge) for index in range(len(lines))]
        self.routes: list[Route] = []
        for index in range(len(lines)):
            try:
                self.routes.append(Route(_run_on(index, lines, joins, size), size, TURNING_RADIUS * size))
            except ValueError as error:
                raise LaneError(index, str(error)) from error
        self.lengths = np.array([route.length for route in self.routes])
        self.drawn = np.minimum([line.length for line in lines], self.lengths)  # without the run-on
        self.closed = np.array([line.closed for line in lines])
        self.span = 8 * float(self.lengths.max()) + 1e4 * size
        self._addresses = np.concatenate(
            [i * self.span + np.linspace(0, r.length, len(r.points)) for i, r in enumerate(self.routes)]
        )
        self._x, self._y = np.concatenate([route.points for route in self.routes]).T.copy()
        self._headings = np.concatenate([route.headings for route in self.routes])
        self._bends = np.concatenate([route.curvatures for route in self.routes])
        self._limits = np.concatenate([_speed_limits(route) for route in self.routes])

        # Stations are coarser samples, at which the ground and other lanes are looked for.
        counts = [ceil(len(route.points) / STRIDE) + 1 for route in self.routes]
        self.spacing = STRIDE * max(route.spacing for route in self.routes)  # the most between two stations
        self.station_lanes = np.arange(len(lines)).repeat(counts)
        arc_lengths = np.concatenate(
            [np.linspace(0, *each) for each in zip(self.lengths, counts, strict=True)]
        )
        self.stations = self.station_lanes * self.span + arc_lengths
        x, y, headings = self.track(self.stations)
        self.tangents = np.column_stack([np.cos(headings), np.sin(headings)])
        drawn = np.interp(
            self.stations, self._addresses, np.concatenate([r.drawn[:, 2] for r in self.routes])
        )
        self.points = np.column_stack([x, y, drawn])
        by_lane = np.split(self.points, np.cumsum(counts)[:-1])
        regions = [region for own in by_lane for region in _regions(own, gauge.length + gauge.width)]
        self.ground = WheelField(world, regions, WHEEL * size)
        for index, own in enumerate(by_lane):
            own[:, 2] = _ground(self.ground, own, size, index)
        self._heights = self.points[:, 2].copy()

        # Past `handovers`, a car belongs to the lane that its own has joined, and its address shifts.
        self.handovers, self.shifts = np.full(len(lines), inf), np.zeros(len(lines))
        self.successors, self.sources = np.arange(len(lines)), np.arange(len(lines))
        for index, join in enumerate(joins):
            if join and (past := 3 * size + gauge.length) < self.lengths[index] - self.drawn[index]:
                self._hand_over(index, join, past)
        feeders = {join.lane: index for index, join in enumerate(joins) if join and join.arc_length < size}
        for _ in feeders:  # Cars that leave come back at the head of a chain of lanes, not in mid-road.
            self.sources = np.array([feeders.get(source, source) for source in self.sources.tolist()])

    def _hand_over(self, lane: int, join: Join, past: float) -> None:
        self.handovers[lane], self.successors[lane] = self.drawn[lane] + past, join.lane
        x, y, _ = self.routes[lane].at(self.handovers[lane])
        arc_length = join.arc_length + past
        for _ in range(4):
            arc_length = self.routes[join.lane].locate(x, y, arc_length, self.gauge.size).arc_length
        self.shifts[lane] = arc_length - self.handovers[lane]

    def address(self, lanes: Integers, arc_lengths: Floats) -> Floats:
        """Arc lengths go round a closed lane, and stop at the ends of an open one."""
        lengths = self.lengths[lanes]
        on_open = np.minimum(np.maximum(arc_lengths, 0.0), lengths)
        return lanes * self.span + np.where(self.closed[lanes], arc_lengths % lengths, on_open)

    def with_laps(self, addresses: Floats) -> tuple[Floats, Integers]:
        """The addresses in order, with copies a lap either way on closed lanes, and the index of each."""
        lanes = np.rint(addresses / self.span).astype(np.intp)
        looped = self.closed[lanes].nonzero()[0]
        laps = self.lengths[lanes[looped]]
        addresses = np.concatenate([addresses, addresses[looped] + laps, addresses[looped] - laps])
        order = addresses.argsort(kind="stable")
        return addresses[order], np.concatenate([np.arange(len(lanes)), looped, looped])[order]

    def track(self, addresses: Floats) -> tuple[Floats, Floats, Floats]:
        """X, Y and the heading."""
        x, y, heading = (
            np.interp(addresses, self._addresses, each) for each in (self._x, self._y, self._headings)
        )
        return x, y, heading

    def bend(self, addresses: Floats) -> Floats:
        return np.interp(addresses, self._addresses, self._bends)

    def height(self, addresses: Floats) -> Floats:
        return np.interp(addresses, self.stations, self._heights)

    def speed_limit(self, addresses: Floats) -> Floats:
        return np.interp(addresses, self._addresses, self._limits)

    def locate(self, point: Vec3, lanes: Sequence[int]) -> tuple[int, float]:
        """The lane among these that passes nearest to a point, and the arc length there."""
        firsts = np.array(lanes) * self.span
        ends = self.stations.searchsorted([firsts, firsts + self.drawn[list(lanes)] + self.spacing])
        own = np.concatenate([np.arange(first, last) for first, last in ends.T])
        offsets = np.subtract(point, self.points[own])
        nearest = int((offsets * offsets).sum(axis=1).argmin())
        lane = int(self.station_lanes[own[nearest]])
        along = float(offsets[nearest, :2] @ self.tangents[own[nearest]])
        return lane, float(self.stations[own[nearest]]) - lane * self.span + along

    def crossings(self, line: StopLine) -> Floats:
        """The addresses at which lanes pass between the ends of a stop line."""
        start, along = np.array(line.left), np.subtract(line.right, line.left)
        offsets = self.points - start
        sides = offsets[:, 0] * along[1] - offsets[:, 1] * along[0]
        i = (((sides[:-1] > 0) != (sides[1:] > 0)) & (np.diff(self.station_lanes) == 0)).nonzero()[0]
        shares = sides[i] / (sides[i] - sides[i + 1])
        places = offsets[i] + (offsets[i + 1] - offsets[i]) * shares[:, None]
        across = places[:, :2] @ along[:2] / (along[:2] @ along[:2] or 1.0)
        held = (
            (across >= 0) & (across <= 1) & (np.abs(places[:, 2] - across * along[2]) < self.gauge.size / 2)
        )
        return (self.stations[i] + (self.stations[i + 1] - self.stations[i]) * shares)[held]


def _join_of(index: int, lines: Sequence[Line], gauge: Gauge) -> Join | None:
    """Where an open lane ends on another that goes on from there."""
    if lines[index].closed:
        return None
    before, end = lines[index].measured()[0][-2:]
    heading, reach = (end - before)[:2] / np.linalg.norm((end - before)[:2]), JOINED * gauge.size
    found: list[tuple[float, Join]] = []
    for other, line in enumerate(lines):
        if other == index or (end < line.points.min(axis=0) - gauge.size).any():
            continue
        corners, arc_lengths = line.measured()
        sides, lengths = np.diff(corners, axis=0), np.diff(arc_lengths)
        along = np.clip(((end - corners[:-1]) * sides)[:, :2].sum(axis=1) / lengths, 0.0, lengths)
        offsets = corners[:-1] + sides * (along / lengths)[:, None] - end
        apart, cosines = np.hypot(*offsets[:, :2].T), sides[:, :2] @ heading / lengths
        fits = (apart < reach) & (np.abs(offsets[:, 2]) < gauge.height) & (cosines > cos(SHARPEST_JOIN))
        if fits.any():
            best = int(np.where(fits, apart, inf).argmin())
            arc_length = float(arc_lengths[best] + along[best])
            if line.closed or arc_length < arc_lengths[-1] - gauge.size:
                found.append((-float(cosines[best]), Join(other, arc_length)))
    return min(found)[1] if found else None  # Of several, it takes the straightest.


def _run_on(index: int, lines: Sequence[Line], joins: Sequence[Join | None], size: float) -> Line:
    """A lane, and the first stretch of what it leads into."""
    parts, left, join = [lines[index].points], RUN_ON * size, joins[index]
    seen = {index}
    while join and left > size and join.lane not in seen:
        seen.add(join.lane)
        line = lines[join.lane]
        # The two may be a little apart, so the first metres are left to make up for that.
        first = join.arc_length + size / 2
        last = min(first + left, first + max(line.length - 2 * size, size) if line.closed else line.length)
        parts.append(line.part(first, last).points)
        left, join = left - (last - first), joins[join.lane]
    return Line(np.concatenate(parts), lines[index].closed)


def _speed_limits(route: Route) -> Floats:
    """At each sample, the speed from which a driver can still slow gently for every bend ahead."""
    squares = BEND_GRIP / np.maximum(np.abs(np.tile(route.curvatures, 1 + route.closed)), 1e-9)
    room = 2 * BEND_BRAKING * route.spacing * np.arange(len(squares))
    return np.sqrt(np.minimum.accumulate((squares + room)[::-1])[::-1] - room)[: len(route.curvatures)]


def _regions(points: Floats, reach: float) -> list[Bounds]:
    """Boxes of any height that hold all within reach of the points."""
    starts = np.arange(0, len(points), REGION)
    lows, highs = np.minimum.reduceat(points, starts) - reach, np.maximum.reduceat(points, starts) + reach
    return [(x0, y0, -inf, x1, y1, inf) for x0, y0, _, x1, y1, _ in np.hstack([lows, highs]).tolist()]


def _ground(field: WheelField, points: Floats, size: float, lane: int) -> Floats:
    """The height of the road at each station. It keeps to one surface, over a hill and under a bridge."""
    world, count = field.world, len(points)
    axles, forwards, ups = np.diag((1.0, -1.0, 1.0))[..., None].repeat(count, axis=2)
    origins, feelers = points.T + ups * (HEADROOM * size), np.full(count, FEELER * size)
    casts = WheelCasts(origins, axles, forwards, ups, feelers, feelers, np.full(count, DEEPEST * size))
    levels = origins[2] - field.sweep_many(casts).distances - feelers
    if np.isinf(levels).all():
        levels = points[:, 2] + world.raycast_many(points, UP).distance
    found = np.isfinite(levels)
    heights, first, places = np.where(found, levels, np.nan).tolist(), int(found.argmax()), points.tolist()
    above, level = HEADROOM * size, heights[first] if found[first] else places[first][2]
    trace = trace_ground(world, places, first, level, above, 2 * above, heights, STEP * size, LONGEST_HOLE)
    for i, height, _, missing in trace:
        if missing > LONGEST_HOLE or not found[first]:
            raise LaneError(lane, f"has no ground under it at X {places[i][0]:.0f} m, Y {places[i][1]:.0f} m")
        heights[i] = height
    return np.array(heights)
