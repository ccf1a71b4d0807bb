"""Drivers change lanes by MOBIL, of Kesting, Treiber and Helbing (2007).

A driver changes if the new follower need not brake hard, and if the gain in acceleration outweighs a share of
what that follower loses. A bias favours the lane by the kerb, and a far greater one the lane for the next
turn, or one that is free of an obstacle. The car is then on its new lane, with a sideways offset that dies
away over a set distance. Until it has, a shadow of the car keeps its place on the old lane.
"""

from math import inf, tau
from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Floats, Integers, join, take
from ..snapshot import Stateful
from .following import COMFORTABLE, Following
from .lanes import Lanes
from .obstacle import STANDING, Obstructions
from .outlook import Holds, Legs, Outlook

POLITENESS = 0.3
# These are m/s².
THRESHOLD, KERB_BIAS, URGE = 0.15, 0.25, 3.0
SAFE_BRAKING = 2.0  # the most that a change may ask of anyone
# These are seconds, for cars of the usual length.
DURATIONS = (3.0, 4.0)  # of a change, at the least and if there is room
WARNING = 1.0  # for which the indicator shows first, if there is room
REST = 4.0  # between two changes that are not urgent
PLANNING = 15.0  # before a junction, from which a driver wants the lane for the turn
WATCHING = 8.0  # for which a driver foresees catching up with something
# These are in the car's own length.
SHORTEST = 2.5  # change
HOLD_BACK = 2.4  # that it leaves to something that it means to go round
CLEAR = 0.8  # of a change, after which the car passes what is on its old lane


class Changes(NamedTuple):
    """Those that are under way."""

    cars: Integers
    edges: Integers  # the old lanes
    starts: Floats  # the readings at which those begin
    firsts: Floats  # of the nose, where the car starts to move over
    lengths: Floats
    offsets: Floats  # of the old lane, to the left of the new


class Prospect(NamedTuple):
    """What lies ahead of some cars on a lane."""

    gaps: Floats
    speeds: Floats
    is_parked: Flags  # whether it is going to stay there


class LaneChanges(Stateful):
    def __init__(self, lanes: Lanes, following: Following, lengths: Floats) -> None:
        self._lanes, self._following, none = lanes, following, np.empty(0, np.intp)
        self._neighbours = np.array([*((edge.outer, edge.inner) for edge in lanes.edges), (-1, -1)]).T
        self.has_choice = self._neighbours.max(axis=0) >= 0  # of each edge
        self._sizes = np.maximum(lengths, lanes.gauge.size)
        self.changes, self._inward = Changes(none, none, *[np.empty(0)] * 4), False
        self._rested = np.full(len(lengths), inf)  # s since the last change
        self._let_in = (Holds.still(none, np.empty(0), 0.0),) * 2  # for changes to each side

    def shadows(self, noses: Floats, shown: Flags) -> Legs:
        own = self.changes
        going = shown[own.cars] & (noses[own.cars] < own.firsts + own.lengths + self._sizes[own.cars] / 2)
        self.changes = own = take(own, going.nonzero()[0])
        return Legs(
            own.cars, own.edges, own.starts, own.firsts + CLEAR * own.lengths + self._lanes.gauge.gap / 2
        )

    def offsets(self, noses: Floats) -> tuple[Floats, Floats]:
        """Of the cars that are changing, and their slopes. The curvature follows one period of a sine."""
        own = self.changes
        shares = np.clip((noses[own.cars] - own.firsts) / own.lengths, 0.0, 1.0)
        slopes = own.offsets / own.lengths * (np.cos(tau * shares) - 1)
        return own.offsets * (1 - shares + np.sin(tau * shares) / tau), slopes

    def top_speeds(self) -> Floats:
        """Of the cars that are changing."""
        return self.changes.lengths / (0.9 * DURATIONS[0] * self._lanes.gauge.time_scale)

    def standing_gaps(self, cars: Integers, edges: Integers, is_parked: Flags) -> Floats:
        """A driver who can go round something stops far enough from it to do so."""
        roomy = is_parked & self.has_choice[edges]
        roomy &= np.bincount(self.changes.cars, minlength=len(self._sizes))[cars] == 0
        return np.where(roomy, HOLD_BACK * self._sizes[cars], self._lanes.gauge.gap)

    @property
    def courtesies(self) -> tuple[Holds, ...]:
        """Drivers who stop to let in a car that is stuck."""
        return self._let_in

    def _ahead(self, view: Outlook, things: Obstructions, parked: Flags, own: Legs) -> Prospect:
        count, places = len(own.cars), view.noses[own.cars] - own.starts
        gaps, speeds, is_parked = np.full(count, inf), np.zeros(count), np.zeros(count, bool)
        rows, ahead = view.cars_after(own.edges, places)
        gaps[rows] = view.tails[ahead.cars] - ahead.starts - places[rows]
        speeds[rows], is_parked[rows] = view.speeds[ahead.cars], parked[ahead.cars]
        keys = view.table.classes[own.cars] * len(self._lanes.edges) + own.edges
        rows, found = view.search(things.addresses, keys, places - view.table.lengths[own.cars])
        distances, stands = things.tails[found] - places[rows], things.speeds[found] < STANDING
        is_parked[rows] |= stands & (distances < self._sight(view, own.cars[rows]))
        nearer = distances < gaps[rows]
        gaps[rows[nearer]], speeds[rows[nearer]] = distances[nearer], things.speeds[found[nearer]]
        return Prospect(gaps, speeds, is_parked & (gaps < self._sight(view, own.cars)))

    def _sight(self, view: Outlook, cars: Integers) -> Floats:
        return WATCHING * self._lanes.gauge.time_scale * view.speeds[cars] + 4 * HOLD_BACK * self._sizes[cars]

    def decide(self, view: Outlook, things: Obstructions, parked: Flags, calling: Flags, dt: float) -> Flags:
        """Starts changes to one side, and the next time to the other, so that no two cars take one gap.

        `parked` cars are to be gone round, and `calling` ones want the lane by the kerb. Returns who changes.
        """
        lanes, routes, gauge, scale = (
            self._lanes,
            view.routes,
            self._lanes.gauge,
            self._lanes.gauge.time_scale,
        )
        self._inward, self._rested = not self._inward, self._rested + dt
        side, targets = 2 * self._inward - 1, self._neighbours[int(self._inward), routes.edges[:, 0]]
        free = view.shown & (targets >= 0) & (view.noses < routes.starts[:, 1]) & (view.wanted_speeds > 0.0)
        free[self.changes.cars] = False
        cars = free.nonzero()[0]
        old = Legs(cars, routes.edges[cars, 0], routes.starts[cars, 0], routes.starts[cars, 1])
        noses, speeds, sizes, edges = view.noses[cars], view.speeds[cars], self._sizes[cars], targets[cars]
        lengths, overhangs, classes = take(view.table, cars)
        fronts = noses - overhangs - old.starts
        x, y, _ = lanes.track(old.edges * lanes.span + fronts)
        abreast, offsets = lanes.project(
            x, y, edges, fronts * lanes.lengths[edges] / lanes.lengths[old.edges]
        )
        new = Legs(
            cars, edges, noses - overhangs - abreast, noses - overhangs - abreast + lanes.lengths[edges]
        )

        # The whole change is made clear of all zones, and so of junctions, and before what stands in the way.
        here, there = (self._ahead(view, things, parked, each) for each in (old, new))
        room = np.full(len(cars), inf)
        for each in (old, new):
            until = lanes.conflicts.free_until(classes, each.edges, noses - lengths - each.starts)
            room = np.minimum(room, np.minimum(each.starts + until, each.ends) - noses - sizes)
        room = np.minimum(
            room, np.where(here.is_parked & (here.speeds < 1.0), (here.gaps - gauge.gap / 2) / CLEAR, inf)
        )
        least, most = (np.maximum(each * scale * speeds, SHORTEST * sizes) for each in DURATIONS)
        spans = np.minimum(most, room)
        possible = (spans >= least) & (noses - lengths > np.maximum(old.starts, new.starts))
        possible &= view.braking[cars] < room
        # Cars that have been let through the junction before it count on the room that the new lane has.
        coming = view.noses[view.listed.cars] - view.listed.starts > -8 * gauge.size
        loads = np.bincount(
            view.listed.edges, (view.table.lengths + gauge.gap)[view.listed.cars] * coming, len(lanes.edges)
        )
        possible &= loads[edges] + lengths + 2 * gauge.length < lanes.lengths[edges]

        drivers, wanted = (
            take(self._following, cars),
            np.minimum(view.wanted_speeds[cars], lanes.speed_limit(edges * lanes.span + abreast)),
        )
        cruising = drivers.free(speeds, wanted, dt)
        before, after = (
            np.minimum(drivers.behind(speeds, each.gaps, each.speeds, gauge.gap), cruising)
            for each in (here, there)
        )
        rows, behind = view.cars_before(edges, noses - new.starts)
        gaps, theirs = np.full(len(cars), inf), np.zeros(len(cars))
        gaps[rows] = (noses - lengths - new.starts)[rows] - view.noses[behind.cars] + behind.starts
        theirs[rows] = take(self._following, behind.cars).behind(
            view.speeds[behind.cars], gaps[rows], speeds[rows], gauge.gap
        )
        is_safe = (np.minimum(gaps, there.gaps) > gauge.gap / 2) & (np.minimum(after, theirs) > -SAFE_BRAKING)

        is_near = old.ends - noses < PLANNING * scale * np.maximum(speeds, wanted / 2)
        needed = np.abs(routes.shifts(cars, old.edges)) - np.abs(routes.shifts(cars, edges))
        urges = np.where(calling[cars], -side, is_near * needed) + 2 * (
            here.is_parked * ~calling[cars] - 1.0 * there.is_parked
        )
        urges = np.where(there.is_parked & (there.gaps <= here.gaps + sizes) & ~calling[cars], -1.0, urges)
        # A driver foresees catching up with a slower car, on either lane, long before having to brake for it.
        held, catching = (
            (wanted - each.speeds) * WATCHING * scale > each.gaps - wanted * drivers.headways
            for each in (here, there)
        )
        gains = after - before + POLITENESS * np.minimum(theirs, 0.0) + URGE * urges
        gains += KERB_BIAS * (
            2 * (held & ~catching & (here.speeds < 0.85 * wanted)) - 1 if self._inward else ~catching
        )
        keen = (urges > 0) | ((self._rested[cars] > (REST + DURATIONS[1]) * scale) & (speeds > wanted / 4))
        going = possible & is_safe & keen & (gains > THRESHOLD) & (urges >= 0)

        stuck = (possible & here.is_parked & (urges > 0) & (speeds < 1.0) & ~going)[rows]
        stuck &= view.speeds[behind.cars] ** 2 < 2 * COMFORTABLE * (gaps[rows] - gauge.gap / 2)
        courtesy = Holds.still(behind.cars[stuck], (view.noses[behind.cars] + gaps[rows])[stuck], gauge.gap)
        self._let_in = (self._let_in[1], courtesy)
        changed = np.bincount(cars[going], minlength=len(free)) > 0
        if going.any():
            firsts = noses + np.minimum(WARNING * scale * speeds, room.clip(0.0) - spans.clip(0.0))
            started = take(Changes(cars, old.edges, old.starts, firsts, spans, offsets), going.nonzero()[0])
            self.changes = join([self.changes, started])
            self._rested = np.where(changed, 0.0, self._rested)
            routes.put(started.cars, edges[going], new.starts[going])
        return changed
