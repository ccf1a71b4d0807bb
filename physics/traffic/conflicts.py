"""Finds where cars on two edges could touch, from the room that each class of car sweeps.

A zone is such a place, and has a side on each of its two edges. Crossings, merges, forks and narrows are all
zones. A block is a run of sides on one edge with no room for a car to wait between them.
"""

from collections.abc import Sequence
from math import ceil, cos, inf, radians
from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Floats, Integers, join, take
from .network import Edge
from .network.edges import near_pairs, shortest_ways
from .spec import Gauge
from .stations import Stations

MARGIN = 0.06  # typical car lengths that two cars keep between their sides
ALIGNED, GLANCING = cos(radians(35)), cos(radians(75))  # of the angle between two lanes
TAIL_SWING = 0.1  # of a car's length: how much more of its lane it covers in a tight bend
MEMORY = 4.0  # wheelbases after which a body has forgotten a bend


class Sides(NamedTuple):
    """In order of their keys, and then along their edges."""

    keys: Integers  # the class of the cars that it is for, times the number of edges, plus its edge
    firsts: Floats  # the arc length up to which a nose is clear of it
    lasts: Floats  # and from which a tail is
    leads: Floats  # A nose here is clear of a tail on the other side, if its arc length is at most this more.
    speeds: Floats  # the limit
    ranks: Floats
    yields: Flags  # whether it gives way to the other side
    alternates: Flags  # whether the two sides come from different lanes and are of one rank
    joins: Flags  # whether both sides lead into one lane
    may_stand: Flags  # whether a car may wait within it, as on a roundabout
    enters: Integers  # the ring that it leads onto, or -1
    opposites: Integers  # the other side


class Blocks(NamedTuple):
    firsts: Floats
    lasts: Floats
    needs: Floats  # the arc length that a nose must be sure to reach before it may enter
    starts: Integers  # its first side
    ends: Integers  # and the one after its last


class Conflicts:
    is_constant = True

    def __init__(self, edges: Sequence[Edge], stations: Stations, gauge: Gauge, span: float) -> None:
        self.count, self._span = len(edges), span
        sides = _Finder(edges, stations, gauge).sides()
        order = np.lexsort((sides.firsts, sides.keys))
        self.sides = sides = take(sides, order)._replace(opposites=order.argsort()[order ^ 1])
        bases = sides.keys * span
        self._firsts = bases + sides.firsts
        self._covered = np.append(-inf, np.maximum.accumulate(bases + sides.lasts))
        room = np.array([each.length for each in gauge.classes])[sides.keys // len(edges)] + gauge.gap / 2
        needs = np.where(sides.may_stand, sides.firsts + stations.spacing / 100, sides.lasts + room)
        starts = (self._firsts > np.append(-inf, np.maximum.accumulate(bases + needs)[:-1])).nonzero()[0]
        lasts, needs = (
            np.maximum.reduceat(each, starts) if len(starts) else each for each in (sides.lasts, needs)
        )
        self.blocks = Blocks(sides.firsts[starts], lasts, needs, starts, np.append(starts, len(bases))[1:])
        self.block_starts = sides.keys[starts].searchsorted(np.arange(len(gauge.classes) * len(edges) + 1))

    def free_until(self, classes: Integers | int, edges: Integers, arc_lengths: Floats) -> Floats:
        """The arc length at which the next zone begins; far off if there is none, and -inf within one."""
        bases = (classes * self.count + edges) * self._span
        following = self._firsts.searchsorted(bases + arc_lengths, "right")
        inside = self._covered[following] > bases + arc_lengths
        return np.where(inside, -inf, np.append(self._firsts, inf)[following] - bases)

    def narrows(self, longer_than: float) -> list[tuple[int, int, float]]:
        """Each two edges on which cars cannot pass each other for longer than that, and the length."""
        sides = self.sides
        lengths = np.minimum(sides.lasts - sides.firsts, (sides.lasts - sides.firsts)[sides.opposites])
        one, other = sides.keys % self.count, sides.keys[sides.opposites] % self.count
        rows = ((lengths > longer_than) & (one <= other)).nonzero()[0]
        return list(zip(one[rows].tolist(), other[rows].tolist(), lengths[rows].tolist(), strict=True))


class _Finder:
    def __init__(self, edges: Sequence[Edge], stations: Stations, gauge: Gauge) -> None:
        self._edges, self._stations, self._gauge = edges, stations, gauge
        self._lengths = stations.arc_lengths[stations.firsts[1:] - 1]
        links = np.array([(i, j) for i, edge in enumerate(edges) for j in edge.successors], np.intp).reshape(
            -1, 2
        )
        self._links = stations.firsts[links[:, 0] + 1] - 1, stations.firsts[links[:, 1]]  # as stations
        self._discs = [self._swept(each) for each in gauge.classes]
        # Within this distance along the lanes, two cars are not side by side but one behind the other.
        self._behind = 4 * float(self._discs[-1][1].max()) + stations.spacing
        lengths, count = self._lengths.tolist(), len(edges)
        ways = {
            index * count + way[-1]: distance
            for index in range(count)
            for distance, way in shortest_ways(index, lambda i: edges[i].successors, lengths, self._behind)
        }
        self._way_keys, self._way_lengths = np.array([*sorted(ways.items()), (count**2, inf)]).T

    def _swept(self, size: Gauge) -> tuple[Floats, Floats]:
        """At each station, the centre and radius of a disc as wide as all that a passing car can cover.

        The front axle keeps to the lane, and the body lags by φ, where dφ/ds = κ − sin φ / L. The rear axle
        then cuts the bend by L·tan(φ/2), and the nose swings out. All ways that lead there count.
        """
        stations, (ends, starts), base = self._stations, self._links, size.wheelbase
        steps = np.diff(stations.arc_lengths)
        within, bends = steps > 0, (stations.bends[1:] + stations.bends[:-1]) / 2
        extents = []
        for side in (1, -1):
            lags = np.zeros(len(stations.bends))
            for _ in range(ceil(2 * MEMORY * base / stations.spacing)):
                lags[1:] = within * np.maximum(
                    lags[:-1] + (side * bends - np.sin(lags[:-1]) / base) * steps, 0.0
                )
                np.maximum.at(lags, starts, lags[ends])
                lags = np.minimum(lags, np.pi / 2)
            ahead = lags.copy()  # The front is further on by the time that the rear passes.
            for _ in range(ceil(0.6 * base / stations.spacing)):
                np.maximum.at(ahead, ends, ahead[starts])
                ahead[:-1] = np.maximum(ahead[:-1], within * ahead[1:])
            extents.append(
                (base * np.tan(ahead / 2), 1.15 * size.overhang * np.sin(np.maximum(lags, ahead / 2)))
            )
        left, right = np.maximum(extents[0][0], extents[1][1]), np.maximum(extents[1][0], extents[0][1])
        centers = (
            stations.points[:, :2] + stations.tangents[:, ::-1] * (-1, 1) * ((left - right) / 2)[:, None]
        )
        return centers, (size.width + left + right + MARGIN * self._gauge.size) / 2

    def _along(self, one: Integers, other: Integers) -> Floats:
        """How far it is from some stations to others by the lanes, or inf if that is far."""
        stations = self._stations
        edges, step = stations.edges[one], stations.arc_lengths[other] - stations.arc_lengths[one]
        keys = edges * len(self._edges) + stations.edges[other]
        rows = self._way_keys.searchsorted(keys)
        onward = np.where(
            self._way_keys[rows] == keys, self._lengths[edges] + self._way_lengths[rows] + step, inf
        )
        return np.where((edges == stations.edges[other]) & (step >= 0), step, onward)

    def sides(self) -> Sides:
        """Rows 2n and 2n + 1 are of one zone."""
        stations, (centers, radii) = self._stations, self._discs[-1]
        one, other = near_pairs(centers, centers, 2 * float(radii.max()))
        kept = (one < other) & (np.hypot(*(centers[one] - centers[other]).T) < radii[one] + radii[other])
        one, other = one[kept], other[kept]
        kept = np.minimum(self._along(one, other), self._along(other, one)) > self._behind
        kept &= np.abs(stations.points[one, 2] - stations.points[other, 2]) < self._gauge.height
        one, other, found = one[kept], other[kept], []
        for first, (centers, radii) in enumerate(self._discs):
            for second, (others, reaches) in enumerate(self._discs):
                met = np.hypot(*(centers[one] - others[other]).T) < radii[one] + reaches[other]
                found.append(self._zones(one[met], other[met], (first, second)))
        return join(found)

    def _zones(self, one: Integers, other: Integers, classes: tuple[int, int]) -> Sides:
        """Pairs of stations are split into zones wherever there is a break along either edge."""
        stations, zones = self._stations, np.zeros(len(one), np.intp)
        for along in (0, 1, 0):
            order = np.lexsort(((one, other)[along], zones))
            one, other, own = one[order], other[order], (one, other)[along][order]
            breaks = (np.diff(zones[order]) > 0) | (np.diff(stations.addresses[own]) > 2.5 * stations.spacing)
            zones = np.append(0, breaks.cumsum())[: len(one)]
        starts = np.diff(zones, prepend=-1).nonzero()[0]

        def least(values: Floats) -> Floats:
            return np.minimum.reduceat(values, starts) if len(starts) else values

        cosines, halves = (stations.tangents[one] * stations.tangents[other]).sum(axis=1), []
        glancing, sines = -least(-cosines) > GLANCING, np.sqrt(np.abs(1 - cosines**2))
        for own, theirs, (mine, others) in ((one, other, classes), (other, one, classes[::-1])):
            places, swings = (
                stations.arc_lengths[own],
                [TAIL_SWING * self._gauge.classes[i].length for i in (mine, others)],
            )
            # Discs overstate a car's length, so cars that are in file go by their real ends.
            ahead = ((stations.points[theirs] - stations.points[own])[:, :2] * stations.tangents[own]).sum(
                axis=1
            )
            slack = np.where(cosines > ALIGNED, ahead - self._gauge.width * sines / 2, -swings[1])
            edges = stations.edges[own[starts]]
            halves.append(
                (
                    mine * len(self._edges) + edges,
                    least(places),
                    -least(-places) + swings[0],
                    least(places - stations.arc_lengths[theirs] + slack),
                    least(stations.speeds[own]),
                    *self._rules(edges, stations.edges[theirs[starts]], glancing),
                    edges,
                )
            )
        return Sides(*(np.column_stack(pair).ravel() for pair in zip(*halves, strict=True)))

    def _rules(
        self, own: Integers, theirs: Integers, glancing: Flags
    ) -> tuple[Floats, Flags, Flags, Flags, Flags, Integers]:
        ranks, rings = (np.array([getattr(edge, name) for edge in self._edges]) for name in ("rank", "ring"))
        nexts = np.array([min(edge.successors, default=-1 - i) for i, edge in enumerate(self._edges)])
        joins = (nexts[own] == nexts[theirs]) & (own != theirs)
        enters = joins & (rings[own] < 0) & (rings[theirs] >= 0)
        may_stand = enters | ((rings[own] >= 0) & (rings[theirs] < 0) & glancing)
        befores = -1 - np.arange(len(nexts))
        befores[self._stations.edges[self._links[1]]] = self._stations.edges[self._links[0]]
        alternates = (ranks[own] == ranks[theirs]) & (befores[own] != befores[theirs])
        return (
            ranks[own],
            ranks[own] < ranks[theirs],
            alternates,
            joins,
            may_stand,
            np.where(enters, rings[theirs], -1),
        )
