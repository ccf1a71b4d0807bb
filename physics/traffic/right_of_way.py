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
from .following import Following
from .gap_acceptance import PATIENCE, GapAcceptance
from .lanes import Lanes
from .outlook import Claims, Leaders, Outlook, least, matches

# These are seconds, for cars of the usual length.
LEAD = 0.4  # by which a ticket is drawn before the driver would have to brake
LOOKOUT = 12.0  # for which a driver foresees those who have priority

DECIDING = 3.0  # m/s²; a ticket is drawn where it would take this to stop at the gate
ROLLING = 0.5  # m/s; a slower car is waiting
GATE_REACH = 3.0  # car lengths behind a gate, within which a stop line belongs to it
RING_FILL = 0.6  # of a ring's length that cars and their standing gaps may take


class Requests(NamedTuple):
    """For each car, its next passage."""

    gates: Floats
    needs: Floats
    later_gates: Floats  # of the passage after it
    held: Flags  # whether the driver has to brake for the gate
    granted: Flags
    claims: Claims  # those that would come with it
    leaders: Leaders  # and whom it would have to keep behind


class RightOfWay(Stateful):
    def __init__(self, lanes: Lanes, following: Following) -> None:
        self._conflicts, self._gauge, self._following = lanes.conflicts, lanes.gauge, following
        count, none = len(following.headways), np.empty(0, np.intp)
        self._claims, self._drawn = Claims(none, none, *[np.empty(0)] * 4), 0
        # Each has tickets for all blocks that begin before this reading.
        self._cleared = np.full(count, -inf)
        self._waited: Floats = np.zeros(count)  # s at the gate
        self.shut_out: Floats = np.zeros(count)  # s at the gate for room beyond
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
        rows, found = matches(sides.opposites[own.sides], self._claims.sides)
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
        stranded = np.minimum(rooms, lines)[claims.cars] < claims.needs
        stranded &= claims.gates > (noses + view.braking)[claims.cars]
        self.give_back(least(count, claims.cars[stranded], claims.gates[stranded]))

        gates, needs, later_gates, ahead, is_next = self._passages(view)
        notice = self._following.wanted_gaps(speeds, 0.0, 2 * size) + speeds * scale
        deciding = gates - noses < speeds * (speeds / (2 * DECIDING) + LEAD * scale) + 0.7 * size
        # A car that nears a gate asks only if it is first in line.
        asking = deciding | ((gates - noses < notice) & (rooms > gates - self._gauge.gap / 4))
        own = self._sides_of(take(ahead, (is_next & asking[ahead.cars]).nonzero()[0]), view)
        own = own._replace(gates=gates[own.cars], needs=needs[own.cars])
        leaders, rows, earlier = self._behind(view, own)
        has_room = np.minimum(rooms, sure_rooms(count, leaders, reaches, self._gauge.gap)) >= needs
        # A driver who has waited through green to turn across oncoming cars goes as the lights change.
        sneaking = (
            (self._waited > 0.0) & deciding & (lines < self._gate_ends(gates, needs, view.table.lengths))
        )
        is_green, has_gap = (lines >= needs) | sneaking, np.ones(count, bool)
        open_way = asking & has_room & is_green
        if open_way.any():
            sight = np.where(
                speeds > ROLLING * scale, np.minimum(lines, noses + LOOKOUT * scale * speeds + size), -inf
            )
            foes = self._sides_of(take(ahead, (ahead.gates < sight[ahead.cars]).nonzero()[0]), view)
            gaps = GapAcceptance(view, self._conflicts.sides, self._following, scale, self._waited)
            has_gap = sneaking | ~gaps.refused(own, rows, earlier, foes, deciding)
        rings, has_place = self._ring_places(view, own, gates)
        allowed = open_way & has_gap & has_place
        granted = self._one_at_a_time(own, allowed & deciding, rings, gates - noses)
        granted |= view.shown & (gates < noses)  # It was put there.

        standing = view.shown & (speeds < ROLLING * scale)
        waiting = standing & deciding & ~granted
        goes_on = standing & (~waiting | is_green & (has_room | ~sneaking))
        self._waited = np.where(goes_on, self._waited + dt * waiting, 0.0)
        self.shut_out = (self.shut_out + dt) * (waiting & is_green & ~has_room)
        own = own._replace(gates=np.where(sneaking[own.cars], noses[own.cars] - size / 100, own.gates))
        held = asking & ~granted & (~allowed | (gates - noses < 1.1 * view.braking + size / 2))
        leaders = take(leaders, (allowed | granted)[leaders.cars].nonzero()[0])
        return Requests(gates, needs, later_gates, held, granted, own, leaders)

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
        if not ready.any():
            return ready
        # A driver who is overdue has first call on the room ahead, though by spells, in case it never comes.
        overdue, sides = self._waited // (PATIENCE * self._gauge.time_scale) % 2 == 1, self._conflicts.sides
        own = take(own, (ready[own.cars] | (overdue[own.cars] & sides.joins[own.sides])).nonzero()[0])
        ranks = -least(len(ready), own.cars, -np.nan_to_num(sides.ranks[own.sides]))
        turns = np.lexsort((distances, -self._waited, np.where(overdue, 0.0, -ranks), ~overdue)).argsort()
        rows, found = matches(sides.opposites[own.sides], own.sides)
        rivals = least(len(ready), own.cars[rows], turns[own.cars[found]])
        firsts = least(len(self._ring_room) + 1, rings[ready], turns[ready])[rings]
        return ready & (turns <= rivals) & ((rings == 0) | (turns == firsts))


def sure_rooms(count: int, leaders: Leaders, reaches: Floats, gap: float) -> Floats:
    """The reading that each car can get to, once its leaders have got to their `reaches`."""
    ahead = reaches[leaders.leaders]
    rooms = np.where(ahead > leaders.releases, inf, np.maximum(ahead + leaders.shifts - gap, leaders.floors))
    return least(count, leaders.cars, rooms)
