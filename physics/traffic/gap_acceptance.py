"""Whether a driver who has to give way may go, from when each car will be at each zone.

It decides only who is held up. The tickets keep cars apart, however wrong a forecast is.
"""

import numpy as np

from ..arrays import Flags, Floats, Integers, take
from .conflicts import Sides
from .following import Following, travel_times
from .outlook import Claims, Outlook, least, matches

# These are seconds, for cars of the usual length.
CROSSING, MERGING = 2.2, 0.8  # by which a car must be through before one with priority arrives
HESITATION = 1.0  # the longest that a slow driver who gives way will wait with a ticket
TURN = 8.0  # after which it is a waiting driver's turn among equals
PATIENCE = 40.0  # after which slow traffic with priority lets a waiting driver in
SLOTTING = 0.4  # that a fast one leaves to the cars before and behind it as it merges

BRISKNESS = 0.85  # of a driver's acceleration from rest, that is kept up through a junction
WARINESS = 0.6  # of the distance that IDM+ adds for closing in, that a crossing car leaves
SLOW = 16.0  # m/s; faster traffic lets nobody in


class GapAcceptance:
    """For one decision. Each driver has `waited` some seconds at the gate."""

    def __init__(
        self, view: Outlook, sides: Sides, following: Following, scale: float, waited: Floats
    ) -> None:
        self._view, self._sides, self._following, self._scale = view, sides, following, scale
        self._waited, self._lengths = waited / scale, view.table.lengths

    def refused(self, own: Claims, rows: Integers, earlier: Claims, foes: Claims, deciding: Flags) -> Flags:
        """Of those that ask for `own`, whose `rows` come after `earlier`. The `foes` have no ticket yet."""
        sides, view, count = self._sides, self._view, len(deciding)
        mine = take(own, rows)
        lags = self._lags(mine, earlier)
        delays = np.maximum(-least(count, mine.cars, -lags), 0.0)
        early = sides.yields[mine.sides] & (lags > self._allowed_lags(mine)) & self._heeds(mine, earlier)
        # Among equals, cars that are under way go on in a bunch, since taking turns one by one is slow.
        early |= sides.alternates[mine.sides] & (lags > 0.0) & (self._waited[mine.cars] < TURN)

        own = take(own, sides.yields[own.sides].nonzero()[0])
        rows, found = matches(sides.opposites[own.sides], foes.sides)
        own, foes = take(own, rows), take(foes, found)
        through = delays[own.cars] + self._times(own, sides.lasts[own.sides] + self._lengths[own.cars])
        meeting = np.maximum(sides.lasts[own.sides] + sides.leads[foes.sides], sides.firsts[foes.sides])
        late = through + self._margins(own, foes) > self._times(foes, meeting)
        # From afar, a car that will be gone in time is no reason to brake.
        late &= deciding[own.cars] | (self._lags(own, foes) > self._allowed_lags(own))
        # Nobody gives way to a car that is behind them in their own lane.
        before = view.routes.starts[foes.cars, :-1] <= foes.starts[:, None]
        late &= ~(before & (view.routes.edges[foes.cars] == view.routes.edges[own.cars, :1])).any(axis=1)
        refused = np.append(own.cars[late & self._heeds(own, foes)], mine.cars[early])
        return np.bincount(refused, minlength=count) > 0

    def _heeds(self, own: Claims, theirs: Claims) -> Flags:
        return (self._waited[own.cars] < PATIENCE) | (self._view.speeds[theirs.cars] > SLOW * self._scale)

    def _times(self, claims: Claims, places: Floats) -> Floats:
        """Until each nose is at an arc length of its side's edge. A faster car slows on its way."""
        view, cars = self._view, claims.cars
        speeds, tops = (
            view.speeds[cars],
            np.minimum(view.wanted_speeds[cars], self._sides.speeds[claims.sides]),
        )
        tops, distances = np.maximum(tops, (tops + speeds) / 2), claims.starts + places - view.noses[cars]
        return travel_times(distances, speeds, tops, BRISKNESS * self._following.accelerations[cars])

    def _lags(self, own: Claims, theirs: Claims) -> Floats:
        """How long a car would wait at the zone until the other is through, or in a merge ahead of it."""
        sides = self._sides
        passing = np.minimum(sides.firsts[own.sides] - sides.leads[own.sides], sides.lasts[theirs.sides])
        return self._times(theirs, passing + self._lengths[theirs.cars]) - self._times(
            own, sides.firsts[own.sides]
        )

    def _allowed_lags(self, own: Claims) -> Floats:
        speeds = self._view.speeds[own.cars] / self._scale
        return np.interp(speeds, (0.0, SLOW), (HESITATION, -SLOTTING)) * self._scale

    def _margins(self, own: Claims, foes: Claims) -> Floats:
        """The time that spares the other car from slowing, while this one gathers speed."""
        sides, view, rates = self._sides, self._view, self._following.accelerations[own.cars]
        run = np.maximum(own.starts + sides.lasts[own.sides] - view.noses[own.cars], 0.0)
        reached = np.minimum(np.sqrt(view.speeds[own.cars] ** 2 + 2 * rates * run), sides.speeds[own.sides])
        closing = np.maximum(view.speeds[foes.cars] - reached, 0.0)
        rolling = (
            np.interp(view.speeds[own.cars] / self._scale, (0.0, SLOW), (MERGING, SLOTTING)) * self._scale
        )
        merging = rolling + closing**2 / (2 * rates * view.speeds[foes.cars])
        crossing = CROSSING * self._scale + WARINESS * closing * self._following.cautions[foes.cars]
        return np.where(sides.joins[own.sides], merging, crossing)
