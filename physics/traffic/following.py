"""How hard drivers speed up or brake: IDM+, of Schakel, van Arem and Netten (2010).

With the gap s, the speed v and the closing speed Δv, a driver wants the gap s* = s₀ + vT + vΔv / 2√(ab). The
free road gives the acceleration a(1 − (v/v₀)⁴), and what is ahead gives a(1 − (s*/s)²). The Intelligent
Driver Model adds their losses. IDM+ takes the lesser, so that a car with room enough holds its own speed.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..tolerances import TINY

COMFORTABLE = 2.0  # m/s²; the model's b
FIRM = 3.5  # m/s²; no driver brakes harder unless that is the only way to stop in time
EMERGENCY = 8.0  # m/s²


class Following(NamedTuple):
    """A table of drivers."""

    headways: Floats
    accelerations: Floats
    cautions: Floats  # 1 / 2√(ab)

    @classmethod
    def of(cls, headways: Floats, accelerations: Floats) -> "Following":
        return cls(headways, accelerations, 1 / (2 * np.sqrt(accelerations * COMFORTABLE)))

    def free(self, speeds: Floats, wanted: Floats, dt: float) -> Floats:
        """It never overshoots the wanted speed, however low that is."""
        rates = np.maximum(self.accelerations * (1 - (speeds / (wanted + TINY)) ** 4), -COMFORTABLE)
        reach = np.abs(wanted - speeds) / dt
        return np.minimum(np.maximum(rates, -reach), reach)

    def wanted_gaps(self, speeds: Floats, ahead: Floats | float, standing_gaps: Floats | float) -> Floats:
        return standing_gaps + np.maximum(speeds * (self.headways + (speeds - ahead) * self.cautions), 0.0)

    def behind(self, speeds: Floats, gaps: Floats, ahead: Floats, standing_gaps: Floats | float) -> Floats:
        """With something that is `gaps` away, and goes at the speeds `ahead`."""
        gaps, wanted = np.maximum(gaps, TINY), self.wanted_gaps(speeds, ahead, standing_gaps)
        room = 2 * np.maximum(gaps - standing_gaps / 2, gaps / 2)
        needed = np.maximum(speeds**2 / (room + ahead**2 / FIRM), np.maximum(speeds - ahead, 0.0) ** 2 / room)
        hardest = np.minimum(np.maximum(needed, FIRM), EMERGENCY)
        return np.maximum(self.accelerations * (1 - (wanted / gaps) ** 2), -hardest)

    def steady_speed(self, gaps: Floats, ahead: Floats, standing_gaps: Floats) -> Floats:
        """The speed at which the gap is just the one that the driver wants."""
        spare, linear = np.clip(gaps - standing_gaps, 0.0, 1 / TINY), self.headways - ahead * self.cautions
        speeds = (np.sqrt(linear * linear + 4 * self.cautions * spare) - linear) / (2 * self.cautions)
        return np.minimum(speeds, spare / self.headways)


def travel_times(distances: Floats, speeds: Floats, tops: Floats, accelerations: Floats) -> Floats:
    """From those speeds, gaining evenly until the top speeds."""
    distances, tops = np.maximum(distances, 0.0), np.maximum(tops, TINY)
    speeds = np.minimum(speeds, tops)
    reached = np.minimum(np.sqrt(speeds * speeds + 2 * accelerations * distances), tops)
    rest = distances - (reached * reached - speeds * speeds) / (2 * accelerations)
    return (reached - speeds) / accelerations + rest / tops
