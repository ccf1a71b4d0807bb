"""Moves the cars along their routes.

A few times a second the drivers look ahead and decide: which lane, who goes first, and who enters. That
leaves a table of bounds, each of which one car keeps behind. Each tick then only follows those, and never
lets a car past one that is another car or a gate.
"""

from collections.abc import Sequence
from math import inf

import numpy as np

from ..arrays import Flags, Floats, Integers, join, take
from ..path.route import Line
from ..snapshot import Stateful
from .bounds import BoundTable
from .bus_stops import BusStops
from .crossing_stops import CrossingStops
from .following import FIRM, Following
from .lane_changes import LaneChanges
from .lanes import Lanes
from .network import StopLine
from .obstacle import FORESIGHT, STANDING, ObstacleBox, Obstructions
from .outlook import Holds, Outlook, least, matches
from .right_of_way import RightOfWay, sure_rooms
from .routes import Routes
from .spec import BusStop, Car, CarTable
from .walls import Walls

# These are seconds, for cars of the usual length.
DECISION = 0.25  # from one to the next
REACTION = 0.6  # in which a driver takes up the speed that a bend allows
SIGNALLING = 4.0  # before a turn
DETOUR = 6.0  # A driver who has found no room beyond a junction for this long tries another way.
ELSEWHERE = 4.0  # A car that has waited this long to enter tries another entry.

SHORT_OF_LINE = 0.4  # standing gaps
BUMPER = 0.05  # of a car's length; a person who is further behind its nose is beside it
HORIZON = 150.0  # car lengths; room beyond this is of no interest
ENTRY_SPEED = 0.95  # A car enters once it could keep this share of its speed, or up with the car ahead.
SETTLING = 4  # ticks for which a car stays hidden at the least, to come to rest on the ground
OPENING = 12  # decisions in which the drivers find their speeds before the first tick


class Flow(Stateful):
    """Its arrays are replaced and never changed, so a snapshot can hold on to them."""

    def __init__(
        self,
        lanes: Lanes,
        cars: Sequence[Car],
        stop_lines: Sequence[StopLine] = (),
        bus_stops: Sequence[BusStop] = (),
    ) -> None:
        self._lanes, self._walls, gauge, count = lanes, lanes.walls, lanes.gauge, len(cars)
        self._table = table = CarTable.of(cars, gauge)
        headways = np.array([car.driver.headway for car in cars]) * gauge.time_scale
        self._following = Following.of(headways, np.array([car.driver.acceleration for car in cars]))
        self.routes, self._right_of_way = Routes(lanes, cars, table), RightOfWay(lanes, self._following)
        self._changes = LaneChanges(lanes, self._following, table.lengths)
        self._bus_stops = BusStops(lanes, bus_stops, count)
        crossings = [lanes.crossings(line) for line in stop_lines]
        self.idle_lines = [index for index, each in enumerate(crossings) if not len(each)]
        addresses = np.concatenate([np.empty(0), *crossings])
        owners = np.arange(len(crossings)).repeat([len(each) for each in crossings] or 0)
        self._lines, self._line_owners = np.sort(addresses), owners[addresses.argsort()]

        self.may_queue = bool(len(lanes.conflicts.sides.keys) or len(addresses) or bus_stops)  # with no fault

        self.odometers = np.zeros(count)  # m that each nose has come
        self.speeds, self.accelerations = np.zeros(count), np.zeros(count)
        self.wanted_speeds = np.array([car.driver.speed for car in cars], np.float64)
        self.stops: Flags = np.zeros(len(stop_lines), bool)  # which lines hold the traffic now
        self.crossing_stops: CrossingStops | None = None
        self.indicators = np.zeros(count)  # -1 is left, and 1 is right
        self.released = np.zeros(count, bool)  # These have left the traffic for good.
        self.shown = self.routes.starts[:, 0] <= -table.overhangs
        self.moved = ~self.shown  # which were put somewhere else in the last tick
        if len(waiting := self.moved.nonzero()[0]):
            self.routes.put(waiting, self.routes.origins[waiting], -table.lengths[waiting])
        self._reaches = np.zeros(count)  # the reading that each is sure to get to
        self._hidden_for = self._rested = np.zeros(count)  # ticks: in all, and at its present entry
        self._undecided_for = inf  # s

    def start(self, obstacles: Sequence[ObstacleBox]) -> None:
        """Gives each car the most speed that is safe, as if it had been driving for a while."""
        for left in range(OPENING, 0, -1):
            self._decide(obstacles, 0.0)
            safe = self._safe_speeds()[0] * self.shown
            self.speeds = safe if left > 3 else np.minimum(safe, self.speeds)
        self._undecided_for = DECISION * self._lanes.gauge.time_scale

    def add_crossings(self, lines: Sequence[StopLine], widths: Sequence[float]) -> None:
        """Takes the middle line of each pedestrian crossing."""
        self.crossing_stops = CrossingStops(self._lanes, lines, widths, self._lines, self._line_owners)
        self.may_queue = True

    def release(self, car: int) -> None:
        self.released = self.released | (np.arange(len(self.released)) == car)
        self.shown = self.shown & ~self.released
        self.speeds = self.speeds * self.shown

    @property
    def places(self) -> tuple[Integers, Floats]:
        """The edge that each front axle is on, and the arc length there."""
        return self.routes.places(self.odometers - self._table.overhangs)

    def addresses(self, back: Floats | float = 0.0) -> Floats:
        """Of the front axles, or of places that far behind them."""
        edges, arc_lengths = self.routes.places(self.odometers - self._table.overhangs - back)
        return edges * self._lanes.span + arc_lengths

    def track(self) -> tuple[Floats, Floats, Floats]:
        """X, Y and the heading of each front axle's way."""
        x, y, headings = self._lanes.track(addresses := self.addresses())
        if len(cars := self._changes.changes.cars):
            offsets, slopes = self._changes.offsets(self.odometers)
            x[cars] -= offsets * np.sin(headings[cars])
            y[cars] += offsets * np.cos(headings[cars])
            headings[cars] += np.arctan2(slopes, 1 - offsets * self._lanes.bend(addresses[cars]))
        return x, y, headings

    def way_on_road(self, car: int) -> Line | None:
        """The lanes and turns that it means to take, unless it is on a drawn lane."""
        edges = [self._lanes.edges[edge] for edge in self.routes.edges[car] if edge != self.routes.nowhere]
        on_road = edges[0].owners[0] >= len(self._lanes.lines)
        return Line(np.concatenate([edge.points for edge in edges]), False) if on_road else None

    def advance(self, dt: float, obstacles: Sequence[ObstacleBox]) -> None:
        scale, moving = self._lanes.gauge.time_scale, self.shown
        if self._undecided_for > DECISION * scale - dt / 2:
            self._decide(obstacles, min(self._undecided_for, max(2 * DECISION * scale, dt)))
        speeds, noses, (limits, trends) = self.speeds, self.odometers, self._limits
        rates, room = self._bounds.follow(noses, speeds, self.shown, self._undecided_for)
        slowing = np.maximum(
            (limits + trends * self._undecided_for - speeds) / max(REACTION * scale, dt), -FIRM
        )
        rates = np.minimum(np.minimum(rates, slowing), self._following.free(speeds, self.wanted_speeds, dt))
        room = np.maximum(np.minimum(room, self._gates - noses), 0.0)
        self.speeds = np.where(
            moving, np.maximum(np.minimum(speeds + rates * dt, room / (2 * dt)), 0.0), speeds
        )
        self.accelerations = (self.speeds - speeds) / dt
        self.odometers = noses + np.minimum((speeds + self.speeds) * (dt / 2), room) * moving
        self._undecided_for += dt
        self._hidden_for, self._rested = (
            (self._hidden_for + 1) * ~self.shown,
            (self._rested + 1) * ~self.shown,
        )
        leaving = self.shown & (self.odometers - self._table.overhangs > self.routes.ends)
        self.moved = leaving | ((self._rested > ELSEWHERE * scale / dt) & ~self.released)
        if len(cars := self.moved.nonzero()[0]):
            self.shown, self.speeds = self.shown & ~leaving, self.speeds * ~leaving
            self.released, self._rested = self.released.copy(), self._rested * ~self.moved
            tails, standing = self.odometers - self._table.lengths, self.shown & (self.speeds < 1.0)
            self.released[cars] = ~self.routes.send_round(cars, tails[cars], standing)

    def _speed_limits(self, ahead: Floats | float) -> Floats:
        """That far ahead of each front axle."""
        limits = self.routes.speed_limits(self.odometers - self._table.overhangs + ahead)
        cars = self._changes.changes.cars
        limits[cars] = np.minimum(limits[cars], self._changes.top_speeds())
        return limits

    def _safe_speeds(self) -> tuple[Floats, Flags]:
        """With whether a hidden car could appear at that speed, without holding up the next."""
        steady, usual, has_room = self._bounds.steady(self.odometers, self.speeds, self.shown)
        free = np.minimum(self.wanted_speeds, self._speed_limits(0.0))
        safe = np.minimum(free, steady)
        return safe, has_room & (safe >= np.minimum(ENTRY_SPEED * free, usual))

    def _look(self, entering: Flags) -> Outlook:
        motion = self.odometers, self.speeds, self.wanted_speeds
        shadows = self._changes.shadows(self.odometers, self.shown)
        return Outlook(
            self.routes, self._table, self._lanes.span, motion, self.shown, self.shown | entering, shadows
        )

    def _decide(self, obstacles: Sequence[ObstacleBox], dt: float) -> None:
        lanes, gauge, noses, count = self._lanes, self._lanes.gauge, self.odometers, len(self.shown)
        way, scale, self._undecided_for = self._right_of_way, gauge.time_scale, 0.0
        self.routes.move_on(noses - self._table.lengths)
        if (lost := way.shut_out > DETOUR * scale).any():
            self.routes.rethink(lost, noses)
            way.give_back(np.where(lost, noses, inf))
            way.shut_out = way.shut_out * ~lost
        self._walls = Walls.of(lanes.ground.world, lanes.stations, gauge, self._walls)
        things, entering = Obstructions.of(lanes, self._walls, obstacles), self._next_to_enter()
        view = self._look(entering)
        bus_stops, calling = self._bus_stops.update(view, dt)
        parked = (self.wanted_speeds == 0.0) | (bus_stops - noses < gauge.size + 2 * view.braking)
        if (
            dt
            and self._changes.has_choice.any()
            and (changed := self._changes.decide(view, things, parked, calling, dt)).any()
        ):
            way.give_back(np.where(changed, noses, inf))
            # It is sure of no more than its new lane, so the cars behind it give their tickets back too.
            view, ends = self._look(entering), np.where(changed, self.routes.starts[:, 1], inf)
            self._reaches = np.minimum(self._reaches, ends)

        # How far each is sure to get is handed back along a queue by one car at each decision.
        in_zones, passing = way.bound(view)
        leaders, holds = join([view.leaders(), in_zones]), list(self._changes.courtesies)
        reds = self._lines[self.stops[self._line_owners]]
        if self.crossing_stops:
            lines = self.crossing_stops.hold(view, passing, reds)
        else:
            lines = least(count, *view.marks(reds, passing))
        rooms = noses + np.where(self.wanted_speeds > 0.0, HORIZON * gauge.size, view.braking)
        rooms = np.minimum(rooms, sure_rooms(count, leaders, self._reaches, gauge.gap))
        if len(things.addresses):
            holds.append(own := self._obstructed(view, things))
            np.minimum.at(rooms, own.cars, own.readings - own.gaps + own.speeds * 2 * FORESIGHT * scale)
        requests = way.ask(view, rooms, self._reaches, lines, dt)

        short, held = SHORT_OF_LINE * gauge.gap, requests.held | (entering & ~requests.granted)
        limits = np.minimum(np.minimum(lines, bus_stops + short), np.where(held, requests.gates, inf))
        limited = (limits < inf).nonzero()[0]
        holds.append(Holds.still(limited, limits[limited], short))
        leaders, tops = (
            join([leaders, requests.leaders]),
            np.where(self.shown & bool(dt), self.speeds, self.wanted_speeds),
        )
        sight = noses + 2 * self._following.wanted_gaps(tops, 0.0, 2 * gauge.length)
        near = np.maximum(noses[leaders.leaders] + leaders.shifts, leaders.floors) < sight[leaders.cars]
        leaders = take(leaders, near.nonzero()[0])
        gaps = self._changes.standing_gaps(
            leaders.cars, self.routes.edges[leaders.cars, 0], parked[leaders.leaders]
        )
        self._bounds = BoundTable(leaders, gaps, join(holds), short, self._following)
        if entering.any():
            safe, may_enter = self._safe_speeds()
            entering = entering & may_enter
            self.speeds, self.shown = np.where(entering, safe, self.speeds), self.shown | entering
        way.grant(requests, requests.granted & self.shown, noses)
        self._gates = np.where(requests.granted, requests.later_gates, requests.gates)
        reaches = np.minimum(np.minimum(rooms, self._gates), np.minimum(lines, bus_stops))
        self._reaches = np.where(view.shown, np.maximum(reaches, noses), noses)

        first, last = (
            self._speed_limits(self.speeds * (REACTION + each) * scale) for each in (0.0, DECISION)
        )
        self._limits = first, (last - first) / (DECISION * scale)  # and how they change in a second
        notice = np.maximum(SIGNALLING * scale * self.speeds, 5 * gauge.size)
        self.indicators = self.routes.turns_within(noses - self._table.overhangs, notice)
        self.indicators[self._changes.changes.cars] = np.sign(self._changes.changes.offsets)

    def _obstructed(self, view: Outlook, things: Obstructions) -> Holds:
        legs, table = view.legs, self._table
        places = (view.noses - table.lengths / (1 + view.shown))[legs.cars] - legs.starts
        keys, bodies = table.classes[legs.cars] * len(self._lanes.edges) + legs.edges, ~things.is_person
        rows, found = view.search(things.addresses[bodies], keys, places)
        # A person who is beside a car does not hold it, since he may be waiting for it to pass.
        own, people = matches(keys, np.where(bodies, -1, things.addresses // self._lanes.span))
        is_ahead = (
            legs.starts[own] + things.tails[people]
            > view.noses[legs.cars[own]] - BUMPER * table.lengths[legs.cars[own]]
        )
        rows, found = np.append(rows, own[is_ahead]), np.append(bodies.nonzero()[0][found], people[is_ahead])
        legs, things = take(legs, rows), take(things, found)
        gaps = self._changes.standing_gaps(legs.cars, legs.edges, things.speeds < STANDING)
        holds = Holds(legs.cars, legs.starts + things.tails, things.speeds, gaps)
        return take(holds, (holds.readings < legs.ends).nonzero()[0])

    def _next_to_enter(self) -> Flags:
        """At each entry, the hidden car that has waited longest."""
        entering = np.zeros(len(self.shown), bool)
        ready = ((self._rested >= SETTLING) & ~self.released).nonzero()[0]
        if len(ready):
            ready = ready[np.argsort(-self._hidden_for[ready], kind="stable")]
            entering[ready[np.unique(self.routes.origins[ready], return_index=True)[1]]] = True
        return entering
