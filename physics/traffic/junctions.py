"""Finds where lanes come too near for two cars to pass.

A zone is such a place, and has a side on each of its two lanes. Only one side may be in use at a time. Where
lanes run together, the zone is only the mouth: beyond it, each car has a twin on the other lane, which the
drivers there follow. A passage is a run of sides on one lane with no room to wait between them.
"""

from collections.abc import Iterator
from math import cos, radians
from typing import NamedTuple

import numpy as np
from mathutils.kdtree import KDTree

from ..arrays import Floats, Integers, ranges, take
from .lanes import Lanes

MARGIN = 0.06  # typical car lengths that two cars keep between their sides
ALIGNED, OPPOSED = cos(radians(40)), cos(radians(120))  # of the angle between two lanes
STRAIGHT = 0.03  # rad; a body that lags its lane by less sweeps no more than its own width


class Pairs(NamedTuple):
    """Stations of different lanes, or of far parts of one lane, at which cars would touch."""

    one: Integers
    other: Integers


class Junctions:
    is_constant = True

    def __init__(self, lanes: Lanes) -> None:
        self._lanes = lanes
        pairs = _near_pairs(lanes)
        self._find_twins(pairs)
        # Rows 2n and 2n + 1 hold the first and last address of the two sides of a zone.
        sides = np.array([self._zone(part) for part in _zones(lanes, pairs) if not self._continues(part)])
        self.sides = sides.reshape(-1, 2)
        self._find_passages()

    def twins(self, addresses: Floats) -> tuple[Integers, Floats]:
        """Which of the addresses also lie on other lanes, and what to add to each to get there."""
        stations = self._lanes.stations.searchsorted(addresses).clip(max=len(self._lanes.stations) - 1)
        owners, rows = ranges(self._twin_starts[stations], self._twin_starts[stations + 1])
        return owners, self._twin_shifts[rows]

    def _cosines(self, pairs: Pairs) -> Floats:
        return (self._lanes.tangents[pairs.one] * self._lanes.tangents[pairs.other]).sum(axis=1)

    def _find_twins(self, pairs: Pairs) -> None:
        lanes = self._lanes
        aligned = take(pairs, (self._cosines(pairs) > ALIGNED).nonzero()[0])
        one, other = np.concatenate(aligned), np.concatenate(aligned[::-1])
        offsets = (lanes.points[one] - lanes.points[other])[:, :2]
        order = np.argsort((offsets * offsets).sum(axis=1), kind="stable")
        keys = one * len(lanes.routes) + lanes.station_lanes[other]
        nearest = order[np.unique(keys[order], return_index=True)[1]]
        one, other, offsets = one[nearest], other[nearest], offsets[nearest]
        along = (offsets * lanes.tangents[other]).sum(axis=1)
        self._twin_shifts = lanes.stations[other] + along - lanes.stations[one]
        self._twin_starts = one.searchsorted(np.arange(len(lanes.stations) + 1))
        self.shared = Pairs(one, other)

    def _continues(self, pairs: Pairs) -> bool:
        """Whether it is no mouth, but only where the arc lengths of a closed lane start again."""
        lanes = self._lanes
        for own, partner in (pairs, pairs[::-1]):
            first, lane = own.min(), lanes.station_lanes[own[0]]
            if lanes.closed[lane] and lanes.stations[first] == lane * lanes.span:
                earlier = lanes.station_lanes.searchsorted(lane, "right") - 3
                partners = self.shared.other[self._twin_starts[earlier] : self._twin_starts[earlier + 1]]
                if lanes.station_lanes[partner[0]] in lanes.station_lanes[partners]:
                    return True
        return False

    def _zone(self, pairs: Pairs) -> list[tuple[float, float]]:
        lanes, cosines, sides = self._lanes, self._cosines(pairs), []
        for stations in pairs:
            addresses = lanes.stations[stations]
            last = addresses.max()
            if cosines.max() > ALIGNED and cosines.min() > OPPOSED:
                last = min(last, addresses[cosines > ALIGNED].min() + lanes.gauge.size)
            sides.append((addresses.min() - lanes.spacing / 2, last + lanes.spacing / 2))
        return sides

    def _find_passages(self) -> None:
        lanes, sides = self._lanes, self.sides.copy()
        room = lanes.gauge.length + lanes.gauge.gap
        runs: list[list[int]] = []
        for side in sides[:, 0].argsort().tolist():
            if runs and sides[side, 0] < sides[runs[-1], 1].max() + room:
                runs[-1].append(side)
            else:
                runs.append([side])
        for lane in lanes.closed.nonzero()[0].tolist():
            own = [run for run in runs if round(sides[run[0], 0] / lanes.span) == lane]
            if len(own) > 1 and sides[own[0][0], 0] + lanes.lengths[lane] < sides[own[-1], 1].max() + room:
                sides[own[0]] += lanes.lengths[lane]
                own[-1] += own[0]
                runs.remove(own[0])
        self.entries = np.array([sides[run[0], 0] for run in runs])
        self.exits = np.array([sides[run, 1].max() for run in runs])
        self.members = np.array([side for run in runs for side in run], np.intp)  # passage after passage
        self.starts = np.cumsum([0, *map(len, runs)])  # of each passage among the members
        # How far each member ends before its passage does.
        self.spare = self.exits.repeat(np.diff(self.starts)) - sides[self.members, 1]


def _swept_points(lanes: Lanes) -> tuple[Floats, Integers]:
    """Points that the middle line of a car can pass over, seen from above, and the station beside each."""
    gauge, points, stations = lanes.gauge, [lanes.points[:, :2]], [np.arange(len(lanes.stations))]
    for lane, route in enumerate(lanes.routes):
        own = (lanes.station_lanes == lane).nonzero()[0]
        arc_lengths = lanes.stations[own] - lane * lanes.span
        lags = np.interp(
            arc_lengths, np.linspace(0, route.length, len(route.points)), route.lags(gauge.wheelbase)
        )
        bent = np.abs(lags) > STRAIGHT
        own, arc_lengths = own[bent], arc_lengths[bent]
        headings = lanes.track(lanes.stations[own])[2] - lags[bent]
        for ahead in (gauge.overhang, -gauge.wheelbase / 2, -gauge.wheelbase):
            points.append(
                lanes.points[own, :2] + ahead * np.column_stack([np.cos(headings), np.sin(headings)])
            )
            beside = lanes.address(np.full(len(own), lane), arc_lengths + ahead)
            stations.append(lanes.stations.searchsorted(beside - lanes.spacing / 2))
    return np.concatenate(points), np.concatenate(stations)


def _near_pairs(lanes: Lanes) -> Pairs:
    gauge = lanes.gauge
    points, stations = _swept_points(lanes)
    places = np.column_stack([points - points.mean(axis=0), np.zeros(len(points))]).tolist()
    tree, reach = KDTree(len(places)), gauge.width + MARGIN * gauge.size
    for station, place in zip(stations.tolist(), places, strict=True):
        tree.insert(place, station)
    tree.balance()
    near = [[station for _, station, _ in tree.find_range(place, reach)] for place in places]
    one, other = stations.repeat([len(each) for each in near]), np.concatenate(near)
    one, other = np.divmod(np.unique((one * len(places) + other)[one < other]), len(places))
    own = lanes.station_lanes[one]
    apart = lanes.stations[other] - lanes.stations[one]
    apart = np.where(lanes.closed[own], np.minimum(apart, np.abs(lanes.lengths[own] - apart)), apart)
    level = np.abs(lanes.points[one, 2] - lanes.points[other, 2]) < gauge.height
    return take(Pairs(one, other), (level & (apart > gauge.length + 3 * reach)).nonzero()[0])


def _zones(lanes: Lanes, pairs: Pairs) -> Iterator[Pairs]:
    """Splits the pairs wherever there is a break along either lane."""
    waiting = [pairs] if len(pairs.one) else []
    while waiting:
        part = waiting.pop()
        for stations in part:
            order = stations.argsort(kind="stable")
            breaks = (np.diff(lanes.stations[stations[order]]) > 2.5 * lanes.spacing).nonzero()[0]
            if len(breaks):
                waiting += (take(part, piece) for piece in np.split(order, breaks + 1))
                break
        else:
            yield part
