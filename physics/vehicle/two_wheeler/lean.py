"""How far a two-wheeler has to lean for a turn, and how that limits its steering."""

from math import atan2, sin, tan

from ...tolerances import TINY
from ...vectors import within
from ..controller import Turn
from ..driveline.steering import Steering
from ..spec import Controls, VehicleSpec

LEAN_LEAD = 0.5  # of full steering; how far a rider leans ahead of the eased steering
BRAKING_STEER = 0.5  # of full steering; the most that a rider keeps under full brakes


def balanced_lean(spec: VehicleSpec, acceleration: float, gravity: float) -> float:
    """The lean at which the ground's push passes through the centre of mass, in a level turn to the left.

    On a knife edge that is atan(a / g). A wider tyre touches inboard of its middle, and needs a little more.
    """
    lean = atan2(acceleration, gravity)
    if spec.probe != "CYLINDER":
        return lean
    inboard = (spec.wheels[0].width + spec.wheels[1].width) / 4 * tan(lean / 2)
    return lean + atan2(inboard, spec.center_of_mass[2])


class LeanSteering(Steering):
    grip_used = grip_trusted = 0.78  # A rider keeps some grip in hand, to change the lean with.

    @property
    def tipping_limit(self) -> float:
        """The sideways acceleration, in g, of the turn in which it leans by its `max_lean`."""
        knife_edge = tan(self.spec.max_lean)
        return tan(self.spec.max_lean**2 / balanced_lean(self.spec, knife_edge, 1.0))

    def coming(self, controls: Controls, speed: float) -> Turn:
        """Gives the turn that it steers for now, and the one that the control is taking it to."""
        if controls.direct_steer or not self.spec.steering_assist:
            now = speed * speed * tan(self.angle) / (self._wheelbase + TINY)
            return Turn(now, now)
        at_lock = speed * speed * sin(self.spec.max_steer) / (self._wheelbase + TINY)
        full = -min(self._acceleration, at_lock)
        return Turn(
            self._amount * full,
            (self._amount + within(self._wanted(controls, speed) - self._amount, LEAN_LEAD)) * full,
        )

    def _wanted(self, controls: Controls, speed: float) -> float:
        """Brakes take grip from a two-wheeler's rear tyre, so its rider comes out of a hard lean for them."""
        braking = max(controls.brake, abs(controls.throttle) if controls.throttle * speed < 0 else 0.0)
        return within(controls.steer, 1 - braking * (1 - BRAKING_STEER))
