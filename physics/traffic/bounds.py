"""All that the cars keep behind from one decision to the next, in the form that a tick reads fastest."""

from math import inf

import numpy as np

from ..arrays import Flags, Floats, take
from .following import Following
from .outlook import Holds, Leaders, least


class BoundTable:
    """Its rows are the leaders, then the holds, and then the floors of the leaders that have one."""

    is_constant = True

    def __init__(
        self, leaders: Leaders, gaps: Floats, holds: Holds, short: float, following: Following
    ) -> None:
        """When standing, a car leaves `gaps` to its leaders, and `short` to a floor."""
        self._floored = floored = (leaders.floors > -inf).nonzero()[0]
        self._pairs, self._count = len(leaders.cars), len(leaders.cars) + len(holds.cars)
        self._leaders, self._cars = (
            leaders.leaders,
            np.concatenate([leaders.cars, holds.cars, leaders.cars[floored]]),
        )
        self._readings = np.concatenate([leaders.shifts, holds.readings, leaders.floors[floored]])
        self._speeds = np.concatenate([np.zeros(self._pairs), holds.speeds, np.zeros(len(floored))])
        self._gaps = np.concatenate([gaps, holds.gaps, np.full(len(floored), short)])
        self._drivers = take(following, self._cars)

    def _ahead(self, noses: Floats, speeds: Floats, shown: Flags, seconds: float) -> tuple[Floats, Floats]:
        """The gap to each row, and its speed."""
        gaps, ahead = self._readings + self._speeds * seconds - noses[self._cars], self._speeds.copy()
        gaps[: self._pairs] += np.where(shown, noses, inf)[self._leaders]
        ahead[: self._pairs] = speeds[self._leaders]
        return gaps, ahead

    def _least(self, count: int, values: Floats, rows: int) -> Floats:
        """For each car, over the first rows. Of a leader and its floor, it keeps behind only the further."""
        values[self._floored] = np.maximum(values[self._floored], values[self._count :])
        return least(count, self._cars[:rows], values[:rows])

    def follow(self, noses: Floats, speeds: Floats, shown: Flags, seconds: float) -> tuple[Floats, Floats]:
        """That long after the decision: each car's acceleration, and how far it is from touching another."""
        gaps, ahead = self._ahead(noses, speeds, shown, seconds)
        rates = self._drivers.behind(speeds[self._cars], gaps, ahead, self._gaps)
        return self._least(len(noses), rates, self._count), self._least(len(noses), gaps, self._pairs)

    def steady(self, noses: Floats, speeds: Floats, shown: Flags) -> tuple[Floats, Floats, Flags]:
        """The speed that each car could hold, that of the traffic ahead, and whether it has room to stand."""
        (gaps, ahead), count = self._ahead(noses, speeds, shown, 0.0), len(noses)
        steady = self._drivers.steady_speed(gaps, ahead, self._gaps)
        usual = np.append(ahead[: self._pairs], steady[self._pairs : self._count])
        return (
            self._least(count, steady, self._count),
            least(count, self._cars[: self._count], usual),
            self._least(count, gaps - self._gaps, self._count) > 0.0,
        )
