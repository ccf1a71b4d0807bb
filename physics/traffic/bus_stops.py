"""Buses draw up at their stops, wait, and go on."""

from collections.abc import Sequence
from math import inf

import numpy as np

from .. import checks
from ..arrays import Flags, Floats
from ..snapshot import Stateful
from .lanes import Lanes
from .outlook import Outlook
from .spec import BusStop

ARRIVED, STOPPED = 0.3, 0.05  # car lengths from the stop, and car lengths a second


class BusStops(Stateful):
    def __init__(self, lanes: Lanes, stops: Sequence[BusStop], count: int) -> None:
        self._size, self._span = lanes.gauge.size, lanes.span
        by_kerbs = [index for index, edge in enumerate(lanes.edges) if edge.outer < 0 and not edge.is_turn]
        places = [lanes.locate(stop.point, by_kerbs) for stop in stops]
        self._edges = np.array([edge for edge, _ in places], np.intp)
        self._arc_lengths = np.clip([place for _, place in places], 0.0, lanes.lengths[self._edges])
        self._dwells = np.array([checks.number("dwell", stop.dwell, 0.0) for stop in stops])
        self._calls = (
            np.array([np.isin(np.arange(count), stop.cars) for stop in stops], bool).reshape(-1, count).T
        )
        self._kerbs = np.arange(len(lanes.edges))  # the lane by the kerb beside each
        for index, edge in enumerate(lanes.edges):
            self._kerbs[index] = self._kerbs[edge.outer] if edge.outer >= 0 else index
        # The odometer's reading at each one's last stop, and the seconds that it has stood.
        self._served, self._dwelt = np.full(count, -inf), np.zeros(count)

    def update(self, view: Outlook, dt: float) -> tuple[Floats, Flags]:
        """The reading at which each car stops next, and whether it has a stop on the road that it is on."""
        legs, count = view.route_legs, len(view.noses)
        stops, calling, dwells = np.full(count, inf), np.zeros(count, bool), np.zeros(count)
        if not len(self._edges):
            return stops, calling
        rows, found = ((self._kerbs[legs.edges, None] == self._edges) & self._calls[legs.cars]).nonzero()
        cars, readings = legs.cars[rows], legs.starts[rows] + self._arc_lengths[found]
        due = (
            readings
            > np.maximum(self._served + self._size, view.noses + view.braking - ARRIVED * self._size)[cars]
        )
        calling[cars[due & (legs.starts[rows] < view.noses[cars])]] = True
        own = (due & (legs.edges[rows] == self._edges[found])).nonzero()[0]
        own = own[np.argsort(-readings[own], kind="stable")]  # The nearest is written last.
        stops[cars[own]], dwells[cars[own]] = readings[own], self._dwells[found[own]]
        there = (
            view.shown & (stops - view.noses < ARRIVED * self._size) & (view.speeds < STOPPED * self._size)
        )
        self._dwelt = (self._dwelt + dt) * there
        done = there & (self._dwelt >= dwells)
        self._served = np.where(done, stops, self._served)
        return np.where(done, inf, stops), calling
