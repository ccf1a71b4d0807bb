"""How hard drivers speed up or brake: the Intelligent Driver Model of Treiber, Hennecke and Helbing (2000).

With the gap s, the speed v and the closing speed Δv, a driver wants the gap s* = s₀ + vT + vΔv / 2√(ab). The
free road gives the acceleration a(1 − (v/v₀)⁴), and what is ahead gives a(1 − (s*/s)²). The lesser of the two
is taken, so that a car with room enough holds its own speed exactly.
"""

import numpy as np

from ..arrays import Floats
from ..tolerances import TINY

COMFORTABLE = 2.0  # m/s²; the model's b
FIRM = 3.5  # m/s²; no driver brakes harder unless that is the only way to stop in time
EMERGENCY = 8.0  # m/s²


class Following:
    is_constant = True

    def __init__(self, headways: Floats, accelerations: Floats, standing_gap: float) -> None:
        self.headways, self.accelerations, self.standing_gap = headways, accelerations, standing_gap
        self._caution = 1 / (2 * np.sqrt(accelerations * COMFORTABLE))

    def free(self, speeds: Floats, wanted: Floats, dt: float) -> Floats:
        """It never overshoots the wanted speed, however low that is."""
        rates = np.maximum(self.accelerations * (1 - (speeds / (wanted + TINY)) ** 4), -COMFORTABLE)
        reach = np.abs(wanted - speeds) / dt
        return np.minimum(np.maximum(rates, -reach), reach)

    def behind(self, speeds: Floats, gaps: Floats, ahead: Floats | float, standing_gap: float) -> Floats:
        """With something that is `gaps` away, and goes at the speeds `ahead`."""
        gaps, closing = np.maximum(gaps, TINY), speeds - ahead
        wanted = standing_gap + np.maximum(speeds * (self.headways + closing * self._caution), 0.0)
        room = np.maximum(gaps - standing_gap / 2, TINY)
        needed = np.maximum(
            speeds**2 / (2 * room + ahead**2 / FIRM), np.maximum(closing, 0.0) ** 2 / (2 * room)
        )
        hardest = np.minimum(np.maximum(needed, FIRM), EMERGENCY)
        return np.maximum(self.accelerations * (1 - (wanted / gaps) ** 2), -hardest)

    def steady_speed(self, gaps: Floats, ahead: Floats | float) -> Floats:
        """The speed at which the gap is just the one that the driver wants."""
        spare = np.clip(gaps - self.standing_gap, 0.0, 1 / TINY)
        linear = self.headways - ahead * self._caution
        speeds = (np.sqrt(linear * linear + 4 * self._caution * spare) - linear) / (2 * self._caution)
        return np.minimum(speeds, spare / self.headways)
