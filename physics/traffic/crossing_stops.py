"""Holds cars before the pedestrian crossings that people have claimed."""

from collections.abc import Sequence
from math import inf

import numpy as np

from ..arrays import Floats, Integers
from ..snapshot import Stateful
from .lanes import Lanes
from .network import StopLine
from .obstacle import STANDING
from .outlook import Outlook, least, matches

LIGHTS = 12.0  # m; a crossing goes by a stop line that is this near and runs the same way
MARGIN = 0.3  # m that cars leave on both sides of it
JUNCTION = 30.0  # m; a car waits before a junction's crossing while people have another this near
COMING = 40.0  # m from it, within which a car wants its turn


class CrossingStops(Stateful):
    def __init__(
        self,
        lanes: Lanes,
        lines: Sequence[StopLine],
        widths: Sequence[float],
        stops: Floats,
        owners: Integers,
    ) -> None:
        """`stops` are the addresses at which the stop lines that `owners` counts hold cars."""
        found = [lanes.crossings(line) for line in lines]
        self._owners = np.arange(len(lines)).repeat([len(each) for each in found])
        edges, self._middles = np.divmod(np.concatenate(found), lanes.span)
        self._edges, self._halves = edges.astype(int), np.array(widths)[self._owners] / 2 + MARGIN
        self._gap = lanes.gauge.gap
        (left, right), (x, y, headings) = np.array(lines).transpose(1, 0, 2), lanes.track(stops)
        along = right - left
        apart = np.linalg.norm(
            np.column_stack([x, y, lanes.height(stops)]) - (left + right)[:, None] / 2, axis=2
        )
        is_across = np.abs(np.cos(np.arctan2(along[:, 1:2], along[:, :1]) - headings)) < 0.6
        apart = np.column_stack([np.where(is_across, apart, inf), np.full(len(lines), LIGHTS)])
        self.lights = np.append(owners, -1)[apart.argmin(axis=1)]  # each one's stop line, or -1
        # The crowd replaces these two.
        self.claimed = self.occupied = np.zeros(len(lines), bool)
        self.is_clear = self.is_awaited = self.claimed  # whether it is safe, and whether a car wants it
        # For each car, the reading of a crossing that held it on green, and of one that did until red.
        self._delays: Floats = np.array(-inf)
        self._missed = self._delays

    def hold(self, view: Outlook, passing: Floats, stops: Floats) -> Floats:
        """The reading at which each car must stop, for a crossing or for one of the addresses of red `stops`.

        A car runs any line up to its reading in `passing`.
        """
        legs, count = view.route_legs, len(self.claimed)
        rows, found = matches(legs.edges, self._edges)
        cars, owners, middles = legs.cars[rows], self._owners[found], legs.starts[rows] + self._middles[found]
        near, far = middles - self._halves[found], middles + self._halves[found]
        can_stop, clear = passing[cars] <= near, far + view.table.lengths[cars] + self._gap
        is_on = ~can_stop & (view.tails[cars] < far) & view.shown[cars]
        # No car is to stand on a crossing for its lights. It waits before the crossing, or else goes on.
        has_lights = self.lights[owners] >= 0
        goes_on = is_on & has_lights & (near > 0.0)  # One that began the run there has run no amber.
        beyond = np.maximum(passing, -least(len(passing), cars[goes_on], -clear[goes_on]))
        lines = least(len(passing), *view.marks(stops, beyond))
        # A claim on a crossing that a queue covers holds nobody, or that queue might wait for the claim.
        is_covered = np.bincount(owners, is_on & (view.speeds[cars] < STANDING), count) > 0
        # A car that has lost a whole green to people goes before them on the next.
        is_green, missed = lines[cars] > near, np.broadcast_to(self._missed, len(lines))[cars]
        is_owed = np.bincount(owners, can_stop & is_green & (np.abs(near - missed) < MARGIN), count) > 0
        holds = self.occupied | (self.claimed & ~is_covered & ~is_owed)
        delayed = can_stop & is_green & holds[owners] & (near - view.noses[cars] < JUNCTION)
        self._delays = np.maximum(self._delays, -least(len(lines), cars[delayed], -near[delayed]))
        self._missed = np.where(lines < self._delays, self._delays, self._missed)
        self.is_clear = holds & ~is_owed & (np.bincount(owners, is_on, count) == 0)
        self.is_awaited = np.bincount(owners, can_stop & (near - view.noses[cars] < COMING), count) > 0
        is_held = can_stop & holds[owners]
        beyond = least(len(lines), cars[is_held], near[is_held])[cars] - far
        is_held |= can_stop & ((lines[cars] < clear) | (has_lights & (beyond < JUNCTION)))
        return np.minimum(lines, least(len(lines), cars[is_held], near[is_held]))
