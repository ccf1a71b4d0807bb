"""Who goes first where edges conflict.

A passage is a run of blocks along a car's route with no room to wait between them, and its gate is where it
begins. No car passes a gate without a ticket for the whole passage, and in each zone it keeps behind every
car with an earlier ticket. So no two cars ever touch. Tickets have one order, and one is given only to a car
that is sure of room beyond the passage, so no circle of cars can wait for each other in a junction. On a ring
a car needs no room beyond; instead, a ring is never let fill up.

Priority only decides when a ticket is given: a driver who has to give way asks once there is a gap.
"""

from math import inf
from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Floats, Integers, join, ranges, take
from ..snapshot import Stateful
from .following import Following, travel_times
from .lanes import Lanes
from .outlook import Leaders, Outlook, least

# These are seconds, for cars of the usual length.
LEAD = 0.4  # by which a ticket is drawn before the driver would have to brake
LOOKOUT = 12.0  # for which a driver foresees those who have priority
SPARE = 1.0  # by which a car must be through before one of those arrives
HESITATION = 1.0  # the longest that a driver who gives way will wait with a ticket
PATIENCE = 40.0  # after which slow traffic lets a waiting driver in

DECIDING = 3.0  # m/s²; a ticket is drawn where it would take this to stop at the gate
SLOW = 16.0  # m/s; faster traffic stops for nobody
ROLLING = 0.5  # m/s; a slower car is waiting
GATE_REACH = 3.0  # car lengths behind a gate, within which a stop line belongs to it
RING_FILL = 0.6  # of a ring's length that cars and their standing gaps may take


class Claims(NamedTuple):
    """A car's claim to one side of a zone."""

    cars: Integers
    sides: Integers
    starts: Floats  # its reading at the start of the side's edge
    tickets: Floats
    gates: Floats  # its reading at the gate of the passage
    needs: Floats  # and where it is through


class Requests(NamedTuple):
    """For each car, its next passage."""

    gates: Floats
    needs: Floats
    later_gates: Floats  # of the passage after it
    held: Flags  # whether the driver has to brake for the gate
    granted: Flags
    claims: Claims  # those that would come with it
    leaders: Leaders  # and whom it would have to keep behind


def _matches(wanted: Integers, offered: Integers) -> tuple[Integers, Integers]:
    """Each row of the one with each row of the other that holds the same number."""
    order = offered.argsort(kind="stable")
    rows, found = ranges(*offered[order].searchsorted([wanted, wanted + 1]))
    return rows, order[found]


class RightOfWay(Stateful):
    def __init__(self, lanes: Lanes, following: Following) -> None:
        self._conflicts, self._gauge, self._following = lanes.conflicts, lanes.gauge, following
        count, none = len(following.headways), np.empty(0, np.intp)
        self._claims, self._drawn = Claims(none, none, *[np.empty(0)] * 4), 0
        self._cleared = np.full(
            count, -inf
        )  # Each has tickets for all blocks that begin before this reading.
        self._waited = np.zeros(count)  # s at the gate for a gap
        self.shut_out = np.zeros(count)  # s at the gate for room beyond
        rings = np.array([edge.ring for edge in lanes.edges])
        self._ring_numbers, self._rings = np.unique(np.append(rings, -1), return_inverse=True)  # 0 is none
        self._ring_room = RING_FILL * np.bincount(self._rings[:-1], lanes.lengths)

    def give_back(self, beyond: Floats) -> None:
        """Each car gives up the passages whose gates lie at or beyond a reading."""
        self._cleared = np.minimum(self._cleared, beyond)
        self._claims = take(self._claims, (self._claims.gates < beyond[self._claims.cars]).nonzero()[0])

    def bound(self, view: Outlook) -> tuple[Leaders, Floats]:
        """Whom each car with a ticket keeps behind, and the reading up to which it runs any stop line."""
        claims, sides, count = self._claims, self._conflicts.sides, len(view.noses)
        kept = view.shown[claims.cars] & (claims.starts + sides.lasts[claims.sides] > view.tails[claims.cars])
        self._claims = claims = take(claims, kept.nonzero()[0])
        self._cleared = np.where(view.shown, self._cleared, -inf)
        stopping = view.noses + view.braking
        ends = self._gate_ends(claims.gates, claims.needs, view.table.lengths[claims.cars])
        passed = -least(count, claims.cars, np.where(claims.gates < stopping[claims.cars], -ends, inf))
        return self._behind(view, claims)[0], np.maximum(stopping, passed)

    def _gate_ends(self, gates: Floats, needs: Floats, lengths: Floats) -> Floats:
        """A stop line just within a passage is passed along with its gate, so that nobody waits in there."""
        size = self._gauge.size
        return np.minimum(gates + GATE_REACH * size, np.maximum(needs - lengths - size, gates + size / 2))

    def _behind(self, view: Outlook, own: Claims) -> tuple[Leaders, Integers, Claims]:
        """With the row of `own` for each leader, and the leader's claim."""
        sides = self._conflicts.sides
        rows, found = _matches(sides.opposites[own.sides], self._claims.sides)
        earlier = (self._claims.tickets[found] < own.tickets[rows]) & (
            self._claims.cars[found] != own.cars[rows]
        )
        rows, theirs = rows[earlier], take(self._claims, found[earlier])
        own, lengths = take(own, rows), view.table.lengths[theirs.cars]
        shifts = own.starts + sides.leads[own.sides] - theirs.starts - lengths
        releases = np.where(sides.joins[own.sides], inf, theirs.starts + sides.lasts[theirs.sides] + lengths)
        return (
            Leaders(own.cars, theirs.cars, shifts, own.starts + sides.firsts[own.sides], releases),
            rows,
            theirs,
        )

    def ask(self, view: Outlook, rooms: Floats, reaches: Floats, lines: Floats, dt: float) -> Requests:
        """`rooms` is how far each is sure to get but for its gate, and `lines` is where a stop line holds it.

        `reaches` is how far each was sure to get when last asked.
        """
        count, noses, speeds, size = len(rooms), view.noses, view.speeds, self._gauge.size
        claims, scale = self._claims, self._gauge.time_scale
        stranded = (rooms[claims.cars] < claims.needs) & (claims.gates > (noses + view.braking)[claims.cars])
        self.give_back(least(count, claims.cars[stranded], claims.gates[stranded]))

        gates, needs, later_gates, ahead, is_next = self._passages(view)
        notice = self._following.wanted_gaps(speeds, 0.0, 2 * size) + speeds * scale
        deciding = gates - noses < speeds * (speeds / (2 * DECIDING) + LEAD * scale) + 0.7 * size
        asking, first = (gates - noses < notice) | deciding, rooms > gates - self._gauge.gap / 4
        own = self._sides_of(
            take(ahead, (is_next & (asking & first | deciding)[ahead.cars]).nonzero()[0]), view
        )
        own = own._replace(gates=gates[own.cars], needs=needs[own.cars])
        leaders, rows, theirs = self._behind(view, own)
        # A driver who has waited through green to turn across oncoming cars goes as the lights change.
        sneaking = (
            (self._waited > 0.0) & (lines < self._gate_ends(gates, needs, view.table.lengths)) & deciding
        )
        has_room = np.minimum(rooms, sure_rooms(count, leaders, reaches, self._gauge.gap)) >= needs
        has_room &= (lines >= needs) | sneaking
        is_foe = view.shown & (speeds > ROLLING * scale)
        sight = np.minimum(lines, noses + LOOKOUT * scale * speeds + size)
        has_gap = sneaking | self._has_gap(view, own, (rows, theirs), ahead, np.where(is_foe, sight, -inf))
        rings, has_place = self._ring_places(view, own, gates)
        allowed = asking & has_room & has_gap & has_place
        granted = self._one_at_a_time(own, allowed & deciding, rings, gates - noses) | (
            view.shown & (gates < noses)
        )

        waiting = view.shown & deciding & ~granted & (speeds < ROLLING * scale)
        self._waited = np.where(
            waiting & has_room & ~has_gap, self._waited + dt, self._waited * (waiting & sneaking)
        )
        self.shut_out = (self.shut_out + dt) * (waiting & ~has_room & (lines >= needs))
        own = own._replace(gates=np.where(sneaking[own.cars], noses[own.cars] - size / 100, own.gates))
        held = (
            asking
            & ~granted
            & (deciding & (gates - noses < view.braking * 1.1 + size / 2) | (first | deciding) & ~allowed)
        )
        return Requests(
            gates,
            needs,
            later_gates,
            held,
            granted,
            own,
            take(leaders, (allowed | granted)[leaders.cars].nonzero()[0]),
        )

    def grant(self, requests: Requests, granted: Flags, noses: Floats) -> None:
        own = take(requests.claims, granted[requests.claims.cars].nonzero()[0])
        if len(own.cars):
            numbers = self._drawn + (requests.gates - noses).argsort(kind="stable").argsort()
            self._claims = join([self._claims, own._replace(tickets=numbers[own.cars].astype(np.float64))])
            self._cleared = np.where(granted, requests.needs, self._cleared)
            self._drawn += len(noses)

    def _passages(self, view: Outlook) -> tuple[Floats, Floats, Floats, Claims, Flags]:
        """Each car's next gate, need and later gate; its blocks without a ticket, and which are next.

        The blocks stand where claims have their sides.
        """
        conflicts, legs, count = self._conflicts, view.route_legs, len(view.noses)
        blocks, keys = conflicts.blocks, view.table.classes[legs.cars] * conflicts.count + legs.edges
        rows, found = ranges(conflicts.block_starts[keys], conflicts.block_starts[keys + 1])
        cars, starts = legs.cars[rows], legs.starts[rows]
        gates = starts + blocks.firsts[found]
        # Sums of the same lengths in another order differ in their last digits.
        kept = (gates > self._cleared[cars] - self._gauge.size / 1e4) & (
            starts + blocks.lasts[found] > view.tails[cars]
        )
        ahead = take(
            Claims(cars, found, starts, starts, gates, starts + blocks.needs[found]), kept.nonzero()[0]
        )
        # Each car's readings are lifted above those of the row before, so one running maximum serves all.
        lifts = ahead.cars * (view.span * view.routes.edges.shape[1]) - view.noses[ahead.cars]
        opens = ahead.gates + lifts > np.append(-inf, np.maximum.accumulate(ahead.needs + lifts)[:-1])
        numbers = opens.cumsum()
        is_next = numbers == least(count, ahead.cars, numbers)[ahead.cars]
        needs = -least(count, ahead.cars[is_next], -ahead.needs[is_next])
        later_gates = least(count, ahead.cars[~is_next], ahead.gates[~is_next])
        return least(count, ahead.cars, ahead.gates), needs, later_gates, ahead, is_next

    def _sides_of(self, ahead: Claims, view: Outlook) -> Claims:
        """From blocks to those of their sides that the car has not left."""
        blocks = self._conflicts.blocks
        rows, sides = ranges(blocks.starts[ahead.sides], blocks.ends[ahead.sides])
        own = take(ahead, rows)._replace(sides=sides, tickets=np.full(len(rows), inf))
        return take(
            own, (own.starts + self._conflicts.sides.lasts[sides] > view.tails[own.cars]).nonzero()[0]
        )

    def _times(self, view: Outlook, claims: Claims, places: Floats) -> Floats:
        """Until each nose is at an arc length of its side's edge. A faster car slows on its way."""
        cars, speeds = claims.cars, view.speeds[claims.cars]
        tops = np.minimum(view.wanted_speeds[cars], self._conflicts.sides.speeds[claims.sides])
        tops, distances = np.maximum(tops, (tops + speeds) / 2), claims.starts + places - view.noses[cars]
        return travel_times(distances, speeds, tops, 0.85 * self._following.accelerations[cars])

    def _has_gap(
        self, view: Outlook, own: Claims, earlier: tuple[Integers, Claims], ahead: Claims, sight: Floats
    ) -> Flags:
        """Whether each car would be through before anyone comes to whom it has to give way.

        A car comes if it will reach the zone before the reading `sight`.
        """
        sides, count, scale, lengths = (
            self._conflicts.sides,
            len(sight),
            self._gauge.time_scale,
            view.table.lengths,
        )
        yielding = sides.yields[own.sides]
        if not yielding.any():
            return np.ones(count, bool)
        # It waits until those with tickets are through, or in a merge until their tails are past its nose.
        rows, theirs = earlier
        mine = take(own, rows)
        passing = np.minimum(sides.firsts[mine.sides] - sides.leads[mine.sides], sides.lasts[theirs.sides])
        lags = self._times(view, theirs, passing + lengths[theirs.cars]) - self._times(
            view, mine, sides.firsts[mine.sides]
        )
        delays = np.maximum(-least(count, mine.cars, -lags), 0.0)
        early = yielding[rows] & (lags > HESITATION * scale)

        own = take(own, yielding.nonzero()[0])
        foes = self._sides_of(take(ahead, (ahead.gates < sight[ahead.cars]).nonzero()[0]), view)
        rows, found = _matches(sides.opposites[own.sides], foes.sides)
        own, foes = take(own, rows), take(foes, found)
        speeds, routes = view.speeds[foes.cars], view.routes
        through = delays[own.cars] + self._times(view, own, sides.lasts[own.sides] + lengths[own.cars])
        # In a merge, the other car may follow it through, but is not to be slowed while it gathers speed.
        meeting = np.maximum(sides.lasts[own.sides] + sides.leads[foes.sides], sides.firsts[foes.sides])
        rates, run = (
            self._following.accelerations[own.cars],
            own.starts + sides.lasts[own.sides] - view.noses[own.cars],
        )
        reached = np.minimum(
            np.sqrt(view.speeds[own.cars] ** 2 + 2 * rates * np.maximum(run, 0.0)), sides.speeds[own.sides]
        )
        lost = sides.joins[own.sides] * np.maximum(speeds - reached, 0.0) ** 2 / (2 * rates * speeds)
        late = through + lost + SPARE * scale > self._times(view, foes, meeting)
        # Nobody gives way to a car that is behind them in their own lane.
        before = routes.starts[foes.cars, :-1] <= foes.starts[:, None]
        late &= ~(before & (routes.edges[foes.cars] == routes.edges[own.cars, :1])).any(axis=1)
        patient = self._waited < PATIENCE * scale
        late &= patient[own.cars] | (speeds > SLOW * scale)
        early &= patient[mine.cars] | (view.speeds[theirs.cars] > SLOW * scale)
        return np.bincount(np.append(own.cars[late], mine.cars[early]), minlength=count) == 0

    def _ring_places(self, view: Outlook, own: Claims, gates: Floats) -> tuple[Integers, Flags]:
        """The ring that each car would enter, or 0, and whether that has room for it."""
        entering, rings = self._conflicts.sides.enters[own.sides], np.zeros(len(gates), np.intp)
        if not (entering >= 0).any():
            return rings, rings == 0
        np.maximum.at(rings, own.cars, self._ring_numbers.searchsorted(entering))
        legs, sizes, on = view.route_legs, view.table.lengths + self._gauge.gap, np.zeros(len(gates), np.intp)
        np.maximum.at(on, legs.cars, self._rings[legs.edges] * (legs.starts < view.noses[legs.cars]))
        let_in = self._ring_numbers.searchsorted(self._conflicts.sides.enters[self._claims.sides])
        np.maximum.at(on, self._claims.cars, let_in)
        loads = np.bincount(on, sizes * view.shown, len(self._ring_room))[rings]
        return rings, (rings == 0) | (on == rings) | (loads == 0) | (loads + sizes < self._ring_room[rings])

    def _one_at_a_time(self, own: Claims, ready: Flags, rings: Integers, distances: Floats) -> Flags:
        """Of two cars that are ready for one zone or ring, one waits, since both counted on one room."""
        if np.count_nonzero(ready) < 2:
            return ready
        sides, own = self._conflicts.sides, take(own, ready[own.cars].nonzero()[0])
        ranks = -least(len(ready), own.cars, -np.nan_to_num(sides.ranks[own.sides]))
        overdue = self._waited >= PATIENCE * self._gauge.time_scale
        turns = np.lexsort((distances, -ranks, ~overdue)).argsort()
        rows, found = _matches(sides.opposites[own.sides], own.sides)
        rivals = least(len(ready), own.cars[rows], turns[own.cars[found]])
        firsts = least(len(self._ring_room) + 1, rings[ready], turns[ready])[rings]
        return ready & (turns <= rivals) & ((rings == 0) | (turns == firsts))


def sure_rooms(count: int, leaders: Leaders, reaches: Floats, gap: float) -> Floats:
    """The reading that each car can get to, once its leaders have got to their `reaches`."""
    ahead = reaches[leaders.leaders]
    rooms = np.where(ahead > leaders.releases, inf, np.maximum(ahead + leaders.shifts - gap, leaders.floors))
    return least(count, leaders.cars, rooms)
