"""What the drivers see at one moment: the edges ahead of them, and who and what is on those."""

from math import inf
from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Floats, Integers, join, ranges, take
from .following import FIRM
from .routes import Routes
from .spec import CarTable


class Legs(NamedTuple):
    """An edge of a car's route."""

    cars: Integers
    edges: Integers
    starts: Floats  # the car's reading where it begins
    ends: Floats  # and the reading beyond which nothing on it is in the car's way


class Leaders(NamedTuple):
    """A nose keeps behind a bound, which is another car's reading plus a shift, but no less than a floor."""

    cars: Integers
    leaders: Integers
    shifts: Floats
    floors: Floats
    releases: Floats  # the leader's reading from which it is out of the way for good


class Holds(NamedTuple):
    """A nose keeps behind something that is no car of the traffic."""

    cars: Integers
    readings: Floats
    speeds: Floats
    gaps: Floats  # that it leaves when both stand

    @classmethod
    def still(cls, cars: Integers, readings: Floats, gap: float) -> "Holds":
        return cls(cars, readings, np.zeros(len(cars)), np.full(len(cars), gap))


class Claims(NamedTuple):
    """A car's claim to one side of a zone."""

    cars: Integers
    sides: Integers
    starts: Floats  # its reading at the start of the side's edge
    tickets: Floats
    gates: Floats  # its reading at the gate of the passage
    needs: Floats  # and where it is through


class Outlook:
    """`looking` cars are those that are shown, and those that would like to enter."""

    def __init__(
        self,
        routes: Routes,
        table: CarTable,
        span: float,
        motion: tuple[Floats, Floats, Floats],
        shown: Flags,
        looking: Flags,
        shadows: Legs,
    ) -> None:
        """`shadows` are the lanes that cars are changing from."""
        self.routes, self.table, self.span, self.shown, self.looking = routes, table, span, shown, looking
        self.noses, self.speeds, self.wanted_speeds = motion
        self.tails, self.braking = self.noses - table.lengths, self.speeds**2 / (2 * FIRM)
        cars, columns = ((routes.edges != routes.nowhere) & looking[:, None]).nonzero()
        self.route_legs = Legs(
            cars, routes.edges[cars, columns], routes.starts[cars, columns], np.full(len(cars), inf)
        )
        self.legs = legs = join([self.route_legs, shadows])
        places = self.noses[legs.cars] - legs.starts
        # Cars that have yet to reach an edge are listed too: they would follow one that changed onto it.
        rows = (shown[legs.cars] & (places > -span / 4)).nonzero()[0]
        addresses = legs.edges[rows] * span + places[rows]
        order = addresses.argsort(kind="stable")
        self.listed, self._addresses = take(legs, rows[order]), addresses[order]
        present = (places[rows[order]] > 0.0).nonzero()[0]
        self.present, self._present_addresses = take(self.listed, present), self._addresses[present]

    def search(self, addresses: Floats, edges: Integers, places: Floats) -> tuple[Integers, Integers]:
        """Which places have one of the sorted addresses after them on their edge, and the first such."""
        bases, room = edges * self.span, self.span / 4
        found = addresses.searchsorted(bases + np.maximum(places, -room), "right")
        rows = (np.append(addresses, inf)[found] < bases + 2 * room).nonzero()[0]
        return rows, found[rows]

    def cars_after(self, edges: Integers, places: Floats) -> tuple[Integers, Legs]:
        """Which places have a nose after them on their edge, and the leg of the first."""
        rows, found = self.search(self._present_addresses, edges, places)
        return rows, take(self.present, found)

    def cars_before(self, edges: Integers, places: Floats) -> tuple[Integers, Legs]:
        found = self._addresses.searchsorted(edges * self.span + places, "right") - 1
        rows = (np.append(self.listed.edges, -1)[found] == edges).nonzero()[0]
        return rows, take(self.listed, found[rows])

    def leaders(self) -> Leaders:
        """On each edge of a car's way, the next car."""
        legs = self.legs
        places = np.where(self.shown[legs.cars], self.noses[legs.cars] - legs.starts, -inf)
        rows, ahead = self.cars_after(legs.edges, places)
        own = take(legs, rows)
        shifts = own.starts - ahead.starts - self.table.lengths[ahead.cars]
        # A car that is merging has its tail on another edge.
        floors = np.where(own.starts > self.noses[own.cars], own.starts, -inf)
        found = Leaders(own.cars, ahead.cars, shifts, floors, np.full(len(rows), inf))
        return take(found, (self.noses[ahead.cars] + shifts < own.ends).nonzero()[0])

    def marks(self, addresses: Floats, beyond: Floats) -> tuple[Integers, Floats]:
        """On each edge of a car's route, the first of the sorted addresses beyond a reading of its own."""
        legs = self.route_legs
        rows, found = self.search(addresses, legs.edges, beyond[legs.cars] - legs.starts)
        return legs.cars[rows], legs.starts[rows] + addresses[found] - legs.edges[rows] * self.span


def matches(wanted: Integers, offered: Integers) -> tuple[Integers, Integers]:
    """Each row of the one with each row of the other that holds the same number."""
    order = offered.argsort(kind="stable")
    rows, found = ranges(*offered[order].searchsorted([wanted, wanted + 1]))
    return rows, order[found]


def least(count: int, cars: Integers, values: Floats) -> Floats:
    """For each car, the least of its values, or inf."""
    found = np.full(count, inf)
    np.minimum.at(found, cars, values)
    return found
