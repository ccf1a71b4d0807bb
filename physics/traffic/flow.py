"""Moves the cars along their routes.

A few times a second the drivers look ahead and decide: which lane, who goes first, and who enters. That
leaves a table of bounds, each of which one car keeps behind. Each tick then only follows those, and never
lets a car past one that is another car or a gate.
"""

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Floats, Integers, join, take
from ..path.route import Line
from ..snapshot import Stateful
from .bus_stops import BusStops
from .following import FIRM, Following
from .lane_changes import LaneChanges
from .lanes import BEND_BRAKING, Lanes
from .network import StopLine
from .obstacle import FORESIGHT, STANDING, ObstacleBox, Obstructions
from .outlook import Holds, Leaders, Outlook, least
from .right_of_way import RightOfWay, sure_rooms
from .routes import Routes
from .spec import BusStop, Car, CarTable
from .walls import Walls

# These are seconds, for cars of the usual length.
DECISION = 0.2  # from one to the next
REACTION = 0.6  # in which a driver takes up the speed that a bend allows
SIGNALLING = 4.0  # before a turn
DETOUR = 6.0  # A driver who has found no room beyond a junction for this long tries another way.
ELSEWHERE = 4.0  # A car that has waited this long to enter tries another entry.

SHORT_OF_LINE = 0.4  # standing gaps
HORIZON = 150.0  # car lengths; room beyond this is of no interest
ENTRY_SPEED = 0.95  # A car enters once it could keep this share of its speed, or up with the car ahead.
SETTLING = 4  # ticks for which a car stays hidden at the least, to come to rest on the ground
OPENING = 12  # decisions in which the drivers find their speeds before the first tick


class BoundTable(NamedTuple):
    """Its rows are the leaders, then their floors, and then the holds."""

    leaders: Leaders
    holds: Holds
    cars: Integers
    drivers: Following
    gaps: Floats  # when standing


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
        self._changes, self._bus_stops = (
            LaneChanges(lanes, self._following, table.lengths),
            BusStops(lanes, bus_stops, count),
        )
        self._sides = np.array([edge.side for edge in lanes.edges])
        crossings = [lanes.crossings(line) for line in stop_lines]
        self.idle_lines = [index for index, each in enumerate(crossings) if not len(each)]
        addresses = np.concatenate([np.empty(0), *crossings])
        owners = np.arange(len(crossings)).repeat([len(each) for each in crossings] or 0)
        self._lines, self._line_owners = np.sort(addresses), owners[addresses.argsort()]

        self.odometers = np.zeros(count)  # m that each nose has come
        self.speeds, self.accelerations = np.zeros(count), np.zeros(count)
        self.wanted_speeds = np.array([car.driver.speed for car in cars], np.float64)
        self.stops: Flags = np.zeros(len(stop_lines), bool)  # which lines hold the traffic now
        self.indicators = np.zeros(count)  # -1 is left, and 1 is right
        self.released = np.zeros(count, bool)  # These have left the traffic for good.
        self.shown = self.routes.starts[:, 0] <= -table.overhangs
        self.moved = ~self.shown  # which were put somewhere else in the last tick
        if len(waiting := self.moved.nonzero()[0]):
            self.routes.put(waiting, self.routes.origins[waiting], -table.lengths[waiting])
        self._reaches = np.zeros(count)  # the reading that each is sure to get to
        self._hidden_for, self._undecided_for, self._heeded = np.zeros(count), inf, self.stops  # ticks, and s
        self._plan: BoundTable
        self._locate()

    def start(self, obstacles: Sequence[ObstacleBox]) -> None:
        """Gives each car the most speed that is safe, as if it had been driving for a while."""
        for left in range(OPENING, 0, -1):
            self._decide(obstacles, 0.0)
            safe = self._safe_speeds(self._plan)[0] * self.shown
            self.speeds = safe if left > 3 else np.minimum(safe, self.speeds)
        self._undecided_for = DECISION * self._lanes.gauge.time_scale

    def release(self, car: int) -> None:
        self.released = self.released | (np.arange(len(self.released)) == car)
        self._hide(self.released)

    def addresses(self, back: Floats | float = 0.0) -> Floats:
        """Of the front axles, or of places that far behind them."""
        edges, arc_lengths = self.routes.places(self.odometers - self._table.overhangs - back)
        return edges * self._lanes.span + arc_lengths

    def track(self) -> tuple[Floats, Floats, Floats]:
        """X, Y and the heading of each front axle's way."""
        x, y, headings = self._lanes.track(self._addresses)
        if len(cars := self._changes.changes.cars):
            offsets, slopes = self._changes.offsets(self.odometers)
            x[cars] -= offsets * np.sin(headings[cars])
            y[cars] += offsets * np.cos(headings[cars])
            headings[cars] += np.arctan2(slopes, 1 - offsets * self._lanes.bend(self._addresses[cars]))
        return x, y, headings

    def way_on_road(self, car: int) -> Line | None:
        """The lanes and turns that it means to take, unless it is on a drawn lane."""
        edges = [self._lanes.edges[edge] for edge in self.routes.edges[car] if edge != self.routes.nowhere]
        on_road = edges[0].owners[0] >= len(self._lanes.lines)
        return Line(np.concatenate([edge.points for edge in edges]), False) if on_road else None

    @property
    def is_changing(self) -> Flags:
        return np.bincount(self._changes.changes.cars, minlength=len(self.shown)) > 0

    def advance(self, dt: float, obstacles: Sequence[ObstacleBox]) -> None:
        scale, was_shown = self._lanes.gauge.time_scale, self.shown
        self.moved = np.zeros(len(was_shown), bool)
        if self._undecided_for > DECISION * scale - dt / 2 or self.stops.tobytes() != self._heeded.tobytes():
            self._decide(obstacles, min(self._undecided_for, max(2 * DECISION * scale, dt)))
            self._locate()
            self._undecided_for = 0.0
        plan, speeds, noses, count = self._plan, self.speeds, self.odometers, len(was_shown)
        gaps, ahead = self._gaps(plan)
        reaction, pairs = max(REACTION * scale, dt), len(plan.leaders.cars)
        rates = plan.drivers.behind(speeds[plan.cars], gaps, ahead, plan.gaps)
        rates = np.minimum(
            least(count, plan.cars[pairs:], _either(rates, pairs)),
            np.minimum(
                self._following.free(speeds, self.wanted_speeds, dt),
                np.maximum((self._speed_limits(speeds * reaction) - speeds) / reaction, -FIRM),
            ),
        )
        room = np.minimum(least(count, plan.leaders.cars, _either(gaps, pairs)[:pairs]), self._gates - noses)
        moving = was_shown & self.shown
        self.speeds = np.where(
            moving, np.maximum(np.minimum(speeds + rates * dt, room / (2 * dt)), 0.0), speeds
        )
        self.accelerations = (self.speeds - speeds) / dt
        self.odometers = noses + np.minimum((speeds + self.speeds) / 2 * dt, np.maximum(room, 0.0)) * moving
        self._undecided_for += dt
        self._hidden_for = (self._hidden_for + 1) * ~self.shown
        leaving = self.shown & (self.odometers - self._table.overhangs > self.routes.ends)
        overdue = (self._hidden_for * dt > ELSEWHERE * scale) & ~self.released
        if len(cars := (leaving | overdue).nonzero()[0]):
            self._hide(leaving)
            self.released, self.moved = self.released.copy(), leaving | overdue
            self.released[cars] = ~self.routes.send_round(cars, (self.odometers - self._table.lengths)[cars])
            self._hidden_for = self._hidden_for * ~overdue
        self._locate()

    def _locate(self) -> None:
        self.edges, self.arc_lengths = self.routes.places(self.odometers - self._table.overhangs)
        self._addresses = self.edges * self._lanes.span + self.arc_lengths

    def _hide(self, chosen: Flags) -> None:
        self.shown = self.shown & ~chosen
        self.speeds, leaders = self.speeds * self.shown, self._plan.leaders
        self._plan = self._planned(take(leaders, self.shown[leaders.leaders].nonzero()[0]), self._plan.holds)

    def _gaps(self, plan: BoundTable) -> tuple[Floats, Floats]:
        """To each row of a plan, and its speed."""
        leaders, holds = plan.leaders, plan.holds
        bounds = [
            self.odometers[leaders.leaders] + leaders.shifts,
            leaders.floors,
            holds.readings + holds.speeds * self._undecided_for,
        ]
        speeds = np.concatenate([self.speeds[leaders.leaders], np.zeros(len(leaders.cars)), holds.speeds])
        return np.concatenate(bounds) - self.odometers[plan.cars], speeds

    def _planned(self, leaders: Leaders, holds: Holds) -> BoundTable:
        cars, gap = np.concatenate([leaders.cars, leaders.cars, holds.cars]), self._lanes.gauge.gap
        gaps = self._changes.standing_gaps(
            leaders.cars, self.routes.edges[leaders.cars, 0], self._parked[leaders.leaders]
        )
        gaps = np.concatenate([gaps, np.full(len(gaps), SHORT_OF_LINE * gap), holds.gaps])
        return BoundTable(leaders, holds, cars, take(self._following, cars), gaps)

    def _speed_limits(self, ahead: Floats | float) -> Floats:
        """That far ahead of each front axle."""
        lanes, (ceilings, floors) = self._lanes, self._later_limits
        here = lanes.speed_limit(
            self._addresses + np.minimum(ahead, lanes.lengths[self.edges] - self.arc_lengths)
        )
        later = np.maximum(
            ceilings - 2 * BEND_BRAKING * (self.odometers - self._table.overhangs + ahead), floors
        )
        return np.minimum(np.minimum(here, np.sqrt(later)), self._top_speeds)

    def _safe_speeds(self, plan: BoundTable) -> tuple[Floats, Flags]:
        """With whether a hidden car could appear at that speed, without holding up the next."""
        (gaps, ahead), pairs, count = self._gaps(plan), len(plan.leaders.cars), len(self.speeds)
        steady = _either(plan.drivers.steady_speed(gaps, ahead, plan.gaps), pairs)
        free = np.minimum(self.wanted_speeds, self._speed_limits(0.0))
        safe = np.minimum(free, least(count, plan.cars[pairs:], steady))
        usual = least(count, plan.cars[pairs:], np.append(np.maximum(ahead[:pairs], 0.0), steady[pairs:]))
        has_room = least(count, plan.cars[pairs:], _either(gaps - plan.gaps, pairs)) > 0.0
        return safe, has_room & (safe >= np.minimum(ENTRY_SPEED * free, usual))

    def _look(self, entering: Flags) -> Outlook:
        motion = self.odometers, self.speeds, self.wanted_speeds
        shadows = self._changes.shadows(self.odometers, self.shown)
        return Outlook(
            self.routes, self._table, self._lanes.span, motion, self.shown, self.shown | entering, shadows
        )

    def _decide(self, obstacles: Sequence[ObstacleBox], dt: float) -> None:
        lanes, gauge, noses, count = self._lanes, self._lanes.gauge, self.odometers, len(self.shown)
        way, self._heeded, self._undecided_for = self._right_of_way, self.stops.copy(), 0.0
        self.routes.move_on(noses - self._table.lengths)
        if (lost := way.shut_out > DETOUR * gauge.time_scale).any():
            self.routes.rethink(lost, noses)
            way.give_back(np.where(lost, noses, inf))
            way.shut_out = way.shut_out * ~lost
        self._walls = Walls.of(lanes.ground.world, lanes.stations, gauge, self._walls)
        things, entering = Obstructions.of(lanes, self._walls, obstacles), self._next_to_enter()
        view = self._look(entering)
        bus_stops, calling = self._bus_stops.update(view, dt)
        self._parked = (self.wanted_speeds == 0.0) | (bus_stops - noses < gauge.size + 2 * view.braking)
        if dt and self._changes.has_choice.any():
            changed = (
                np.bincount(self._changes.decide(view, things, self._parked, calling, dt), minlength=count)
                > 0
            )
            if changed.any():
                way.give_back(np.where(changed, noses, inf))
                view, self._reaches = self._look(entering), np.where(changed, noses, self._reaches)

        # How far each is sure to get is handed back along a queue by one car at each decision.
        in_zones, passing = way.bound(view)
        leaders, obstructed = join([view.leaders(), in_zones]), self._obstructed(view, things)
        lines = least(count, *view.marks(self._lines[self.stops[self._line_owners]], passing))
        ends = obstructed.readings - obstructed.gaps + obstructed.speeds * 2 * FORESIGHT * gauge.time_scale
        rooms = np.minimum(
            sure_rooms(count, leaders, self._reaches, gauge.gap), least(count, obstructed.cars, ends)
        )
        rooms = np.minimum(
            rooms, noses + np.where(self.wanted_speeds > 0.0, HORIZON * gauge.size, view.braking)
        )
        requests = way.ask(view, rooms, self._reaches, lines, dt)

        short = SHORT_OF_LINE * gauge.gap
        held = requests.held | (entering & ~requests.granted)
        limits = np.minimum(np.minimum(lines, bus_stops + short), np.where(held, requests.gates, inf))
        limited = (limits < inf).nonzero()[0]
        holds = join([obstructed, Holds.still(limited, limits[limited], short), *self._changes.courtesies])
        leaders = join([leaders, requests.leaders])
        sight = noses + 3 * self._following.wanted_gaps(
            np.where(entering, self.wanted_speeds, self.speeds), 0.0, 2 * gauge.size
        )
        sight = sight if dt else noses + inf
        near = np.maximum(noses[leaders.leaders] + leaders.shifts, leaders.floors) < sight[leaders.cars]
        self._plan = self._planned(take(leaders, near.nonzero()[0]), holds)
        self._heed_routes(view)
        if entering.any():
            safe, may_enter = self._safe_speeds(self._plan)
            entering = entering & may_enter
            self.speeds, self.shown = np.where(entering, safe, self.speeds), self.shown | entering
        way.grant(requests, requests.granted & self.shown, noses)
        self._gates = np.where(requests.granted, requests.later_gates, requests.gates)
        reaches = np.minimum(np.minimum(rooms, self._gates), np.minimum(lines, bus_stops))
        self._reaches = np.where(view.shown, np.maximum(reaches, noses), noses)

    def _obstructed(self, view: Outlook, things: Obstructions) -> Holds:
        legs, table = view.legs, self._table
        places = (view.noses - table.lengths / (1 + view.shown))[legs.cars] - legs.starts
        rows, found = view.search(
            things.addresses, table.classes[legs.cars] * len(self._lanes.edges) + legs.edges, places
        )
        cars, readings, speeds = (
            legs.cars[rows],
            legs.starts[rows] + things.tails[found],
            things.speeds[found],
        )
        gaps = self._changes.standing_gaps(cars, legs.edges[rows], speeds < STANDING)
        return take(Holds(cars, readings, speeds, gaps), (readings < legs.ends[rows]).nonzero()[0])

    def _heed_routes(self, view: Outlook) -> None:
        """Sets the speeds that the edges ahead allow, and the indicators."""
        legs, count, gauge, changes = (
            view.route_legs,
            len(self.speeds),
            self._lanes.gauge,
            self._changes.changes,
        )
        fronts = (view.noses - self._table.overhangs)[legs.cars]
        later = take(legs, (legs.starts > fronts).nonzero()[0])
        squares = self._lanes.entry_speeds[later.edges] ** 2
        totals = squares + 2 * BEND_BRAKING * later.starts
        ceilings = least(count, later.cars, totals)
        self._later_limits = (
            ceilings,
            least(count, later.cars, np.where(totals == ceilings[later.cars], squares, inf)),
        )
        self._top_speeds = np.full(count, inf)
        self._top_speeds[changes.cars] = self._changes.top_speeds()
        notice = np.maximum(SIGNALLING * gauge.time_scale * self.speeds, 5 * gauge.size)[legs.cars]
        due = (np.abs(self._sides[legs.edges]) > 0) & (legs.starts - fronts < notice)
        turns = take(
            legs, (due & (legs.starts + self._lanes.lengths[legs.edges] > fronts)).nonzero()[0][::-1]
        )
        self.indicators = 0.0 * self._sides[self.routes.edges[:, 0]]
        self.indicators[turns.cars] = self._sides[turns.edges]  # The nearest is written last.
        self.indicators[changes.cars] = np.sign(changes.offsets)

    def _next_to_enter(self) -> Flags:
        """At each entry, the hidden car that has waited longest."""
        entering = np.zeros(len(self.shown), bool)
        ready = ((self._hidden_for >= SETTLING) & ~self.released).nonzero()[0]
        if len(ready):
            ready = ready[np.argsort(-self._hidden_for[ready], kind="stable")]
            entering[ready[np.unique(self.routes.origins[ready], return_index=True)[1]]] = True
        return entering


def _either(values: Floats, pairs: int) -> Floats:
    """From the rows of a plan. Of a leader and its floor, a car has to keep behind only the further."""
    return np.append(np.maximum(values[:pairs], values[pairs : 2 * pairs]), values[2 * pairs :])
