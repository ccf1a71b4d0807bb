"""Moves the cars along their lanes. They follow, slow for bends, stop, give way, leave and enter."""

from collections.abc import Sequence
from math import inf, sqrt
from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Floats, join, take
from ..snapshot import Stateful
from .following import COMFORTABLE, FIRM, Following
from .junctions import MARGIN, Junctions
from .lanes import Lanes, StopLine
from .obstacle import ObstacleBox
from .right_of_way import RightOfWay
from .spec import USUAL_LENGTH, Car

# These are seconds, for cars of the usual length.
REACTION = 0.6  # in which a driver takes up the speed that a bend allows
FORESIGHT = 2.0  # for which a driver foresees a body moving into the lane, or along it

SHORT_OF_LINE = 0.4  # standing gaps
ASKING = 3.0  # Drivers ask for a junction from this many car lengths before they would have to brake for it.
HORIZON = 100.0  # car lengths; room beyond this is of no interest
ENTRY_SPEED = 0.95  # A car enters once it could keep this share of the speed of the traffic ahead.
SETTLING = 4  # ticks for which a car stays hidden at the least, to come to rest on the ground


class Leaders(NamedTuple):
    """Whatever can be followed."""

    middles: Floats  # addresses
    halves: Floats  # of their lengths
    speeds: Floats
    rooms: Floats  # how far each can expect to go on


class Flow(Stateful):
    """Its arrays are replaced and never changed, so a snapshot can hold on to them."""

    def __init__(self, lanes: Lanes, cars: Sequence[Car], stop_lines: Sequence[StopLine]) -> None:
        self._lanes, self.junctions, gauge = lanes, Junctions(lanes), lanes.gauge
        self._lengths = np.array([car.model.length for car in cars])
        self._overhangs = np.array([car.model.overhang for car in cars])
        self._time_scale = sqrt(gauge.size / USUAL_LENGTH)
        headways = np.array([car.driver.headway for car in cars]) * self._time_scale
        self._following = Following(headways, np.array([car.driver.acceleration for car in cars]), gauge.gap)
        self._right_of_way = RightOfWay(lanes, self.junctions, self._lengths)
        crossings = [lanes.crossings(line) for line in stop_lines]
        self.idle_lines = [index for index, each in enumerate(crossings) if not len(each)]
        self._lines, rows = lanes.with_laps(np.concatenate([np.empty(0), *crossings]))
        self._line_owners = np.arange(len(crossings)).repeat([len(each) for each in crossings] or 0)[rows]

        self.lanes = np.array([car.lane for car in cars])
        self._sources = lanes.sources[self.lanes]
        places = np.array([car.arc_length for car in cars], np.float64)
        self.shown = lanes.closed[self.lanes] | (places >= 0.0)
        self.arc_lengths = np.where(self.shown, places, self._lengths - self._overhangs)  # of the front axles
        self.wanted_speeds = np.array([car.driver.speed for car in cars], np.float64)
        self.stops: Flags = np.zeros(len(stop_lines), bool)  # which lines hold the traffic now
        self.speeds, self.accelerations = np.zeros(len(cars)), np.zeros(len(cars))
        self.released = np.zeros(len(cars), bool)  # These have left the traffic for good.
        self._rooms = np.full(len(cars), HORIZON * gauge.size)
        self._hidden_for = np.zeros(len(cars))  # ticks

    @property
    def addresses(self) -> Floats:
        return self._lanes.address(self.lanes, self.arc_lengths)

    def start(self, obstacles: Sequence[ObstacleBox]) -> None:
        """Gives each car the most speed that is safe, as if it had been driving for a while."""
        for _ in range(8):
            self.speeds = self._safe_speeds(*self._look(obstacles, self.shown)) * self.shown

    def release(self, car: int) -> None:
        self.released = self.released | (np.arange(len(self.released)) == car)
        self.shown = self.shown & ~self.released

    def advance(self, dt: float, obstacles: Sequence[ObstacleBox]) -> None:
        following, speeds, gap = self._following, self.speeds, self._lanes.gauge.gap
        entering = self._next_to_enter()
        gaps, ahead, to_stop = self._look(obstacles, self.shown | entering)
        reaction = max(REACTION * self._time_scale, dt)
        limits = self._lanes.speed_limit(
            self._lanes.address(self.lanes, self.arc_lengths + speeds * reaction)
        )
        rates = np.minimum.reduce(
            [
                following.free(speeds, self.wanted_speeds, dt),
                np.maximum((limits - speeds) / reaction, -FIRM),
                following.behind(speeds, gaps, ahead, gap),
                following.behind(speeds, to_stop, 0.0, SHORT_OF_LINE * gap),
            ]
        )
        self.speeds = np.maximum(speeds + rates * dt, 0.0) * self.shown
        self.accelerations = (self.speeds - speeds) / dt
        self.arc_lengths = self.arc_lengths + (speeds + self.speeds) / 2 * dt
        if entering.any():
            safe = self._safe_speeds(gaps, ahead, to_stop)
            usual = np.minimum(self._safe_speeds(np.full(len(gaps), inf), ahead, to_stop), ahead)
            entering &= (gaps > gap) & (to_stop > 0.0) & (safe >= ENTRY_SPEED * usual)
            self.speeds, self.shown = np.where(entering, safe, self.speeds), self.shown | entering
        self._hand_over()

    def _safe_speeds(self, gaps: Floats, ahead: Floats, to_stop: Floats) -> Floats:
        steady = self._following.steady_speed
        limits = self._lanes.speed_limit(self.addresses)
        return np.minimum.reduce([self.wanted_speeds, limits, steady(gaps, ahead), steady(to_stop, 0.0)])

    def _next_to_enter(self) -> Flags:
        """At the start of each lane, the hidden car that has waited longest."""
        entering = np.zeros(len(self.shown), bool)
        ready = ((self._hidden_for >= SETTLING) & ~self.released).nonzero()[0]
        if len(ready):
            ready = ready[np.argsort(-self._hidden_for[ready], kind="stable")]
            entering[ready[np.unique(self.lanes[ready], return_index=True)[1]]] = True
        return entering

    def _hand_over(self) -> None:
        lanes, own = self._lanes, self.lanes
        joining = self.arc_lengths > lanes.handovers[own]
        arc_lengths = self.arc_lengths + joining * lanes.shifts[own]
        own = np.where(joining, lanes.successors[own], own)
        arc_lengths = np.where(lanes.closed[own], arc_lengths % lanes.lengths[own], arc_lengths)
        leaving = self.shown & (arc_lengths > lanes.lengths[own])
        self.lanes, self.shown = np.where(leaving, self._sources, own), self.shown & ~leaving
        self.arc_lengths = np.where(leaving, self._lengths - self._overhangs, arc_lengths)
        self.speeds = self.speeds * self.shown
        self._hidden_for = (self._hidden_for + 1) * ~self.shown

    def _look(self, obstacles: Sequence[ObstacleBox], active: Flags) -> tuple[Floats, Floats, Floats]:
        """The gap to whatever each car follows, the speed of that, and how far off it has to stop."""
        lanes, gauge, speeds, halves = self._lanes, self._lanes.gauge, self.speeds, self._lengths / 2
        noses = self.addresses + self._overhangs
        middles = noses - halves
        cars = take(Leaders(middles, halves, speeds, self._rooms), self.shown.nonzero()[0])
        tails = lanes.address(self.lanes, self.arc_lengths + self._overhangs - self._lengths)
        owners, shifts = self.junctions.twins(tails[self.shown])
        twins = take(cars, owners)
        twins = twins._replace(middles=tails[self.shown][owners] + shifts + twins.halves)
        leaders = join([cars, twins, *map(self._in_lanes, obstacles)])
        places, rows = lanes.with_laps(leaders.middles)
        gaps, ahead, rooms = np.full(len(noses), inf), np.zeros(len(noses)), np.zeros(len(noses))
        # A hidden car must not appear on top of one that it is level with.
        following = places.searchsorted(np.where(self.shown, middles, middles - gauge.length), "right")
        led = (following < len(places)).nonzero()[0]
        first = take(leaders, rows[following[led]])
        gaps[led] = places[following[led]] - first.halves - noses[led]
        ahead[led], rooms[led] = first.speeds, first.rooms

        # A driver who could not stop at a line without braking hard goes through, as at an amber light.
        braking = speeds * speeds / (2 * FIRM)
        lines = np.append(self._lines[self.stops[self._line_owners]], inf)
        to_line = lines[lines.searchsorted(noses + braking)] - noses
        rooms = np.minimum(np.minimum(gaps - gauge.gap + rooms, to_line), HORIZON * gauge.size)
        rooms = np.where(self.wanted_speeds > 0.0, rooms, np.minimum(rooms, braking))
        notice = speeds * (self._following.headways + speeds / (1.5 * COMFORTABLE)) + ASKING * gauge.size
        to_entry = self._right_of_way.update(
            noses, np.where(active, notice, -inf), braking, rooms, self.shown
        )
        self._rooms = np.maximum(np.minimum(rooms, to_entry), 0.0)
        return gaps, ahead, np.minimum(to_line, to_entry)

    def _in_lanes(self, obstacle: ObstacleBox) -> Leaders:
        """The stations at which a car would touch a body, as it is now or as it is about to cut in."""
        lanes, gauge, foresight = self._lanes, self._lanes.gauge, FORESIGHT * self._time_scale
        velocity, (c, s), (wide, long, high) = (
            np.array(obstacle.velocity[:2]),
            obstacle.across,
            obstacle.half_size,
        )
        clearance = gauge.width / 2 + MARGIN * gauge.size
        offsets = lanes.points - obstacle.center
        reach = wide + long + clearance + float(np.hypot(*velocity)) * foresight
        near = (np.einsum("ij,ij->i", offsets, offsets) < (reach + high + gauge.height) ** 2).nonzero()[0]
        near = near[np.abs(offsets[near, 2] + gauge.height / 2) < high + gauge.height / 2]
        offsets, (x, y) = offsets[near, :2], lanes.tangents[near].T
        # In the lane's frame at each station, the body covers a rectangle that its sideways speed stretches.
        square, skew = np.abs(x * c + y * s), np.abs(y * c - x * s)
        along, aside = offsets[:, 0] * x + offsets[:, 1] * y, offsets[:, 1] * x - offsets[:, 0] * y
        speeds, drift = velocity[0] * x + velocity[1] * y, (velocity[1] * x - velocity[0] * y) * foresight
        aside -= np.clip(aside, np.minimum(drift, 0.0), np.maximum(drift, 0.0))
        blocked = np.abs(along) < wide * square + long * skew + lanes.spacing / 2
        blocked &= np.abs(aside) < wide * skew + long * square + clearance
        # It is put where its tail is, not at the nearest station, so that the gap to it changes smoothly.
        tails = lanes.stations[near] - along - (wide * square + long * skew)
        middles, speeds = lanes.stations[near][blocked], np.maximum(speeds[blocked], 0.0)
        return Leaders(middles, middles - tails[blocked], speeds, speeds * 2 * foresight)
