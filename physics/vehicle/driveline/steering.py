"""Turns the steering control into an angle for each wheel."""

from collections.abc import Sequence
from math import atan2, tan
from statistics import fmean

from ...snapshot import Stateful
from ...tolerances import TINY
from ...vectors import within
from ..layout import tipping_arm
from ..spec import Controls, VehicleSpec
from ..wheels.wheel import Wheel

TIP_USED = 0.7  # share of the sideways acceleration that would tip it over, which full steering asks for
COUNTER_STEER = 1.2  # rad of steering for each that the rear slides past its grip
RETURN_RATE = 1.6  # how much faster the steering comes back to the middle than it leaves it


class Steering(Stateful):
    grip_used = 0.92  # share of the tyres' grip that full steering asks for, with the assist on
    grip_trusted = 1.0  # share of that grip which a path's driver may plan with

    def __init__(self, spec: VehicleSpec, wheels: Sequence[Wheel], gravity: float) -> None:
        self.spec = spec
        self.angle = 0.0  # rad to the left, of a wheel in the middle of the axle
        self._amount = 0.0  # the eased control
        self._caught = 0.0  # rad of steering into a slide
        fixed = [wheel.mount.arm[1] for wheel in wheels if not wheel.spec.steer]
        pivot = fmean(fixed or [0.0])  # The centre of any turn lies straight to the side of this Y.
        steered = [(wheel, pivot - wheel.mount.arm[1]) for wheel in wheels if wheel.spec.steer]
        # A wheel x to the left and d ahead of the pivot, on a turn of radius R, needs tan = d / (R - x).
        self._steered = [
            (wheel, spec.ackermann * wheel.mount.arm[0] / ahead if abs(ahead) > wheel.spec.radius else 0.0)
            for wheel, ahead in steered
        ]
        self._wheelbase = min((abs(ahead / wheel.spec.steer) for wheel, ahead in steered), default=0.0)

        front, rear = wheels[0].tyre, wheels[-1].tyre
        grip = max(min(front.spec.grip, rear.spec.grip), TINY)
        used = min(self.grip_used * grip, self.tipping_limit)
        self._acceleration = used * gravity
        front_angle, rear_angle = (
            tyre.slip_for(used / max(tyre.spec.grip, grip)) * tyre.spec.grip / tyre.spec.cornering_stiffness
            for tyre in (front, rear)
        )
        self._understeer = max(front_angle - rear_angle, 0.0)
        self._gripping = rear_angle
        self._counter = COUNTER_STEER if wheels[0].spec.steer > 0 and fixed else 0.0

    @property
    def tipping_limit(self) -> float:
        """The most sideways acceleration, in g, that it is steered for, however well the tyres grip."""
        spec = self.spec
        return TIP_USED * (tipping_arm(spec.wheels, spec.center_of_mass) / max(spec.center_of_mass[2], TINY))

    def apply(self, controls: Controls, speed: float, slide: float, dt: float) -> None:
        """Aims the steered wheels. `slide` is the angle at which the rear slides to the left."""
        if controls.direct_steer or not self.spec.steering_assist:
            self._amount, self._caught = controls.steer, 0.0
            angle = -controls.steer * self.spec.max_steer
        else:
            angle = self._assisted(controls, speed, slide, dt)
        self.angle, slope = angle, tan(angle)
        for wheel, inward in self._steered:
            own = slope * wheel.spec.steer
            wheel.mount.aim(atan2(own, 1 - own * inward))

    def _wanted(self, controls: Controls, speed: float) -> float:
        return controls.steer

    def _assisted(self, controls: Controls, speed: float, slide: float, dt: float) -> float:
        full, ease = self.spec.max_steer, dt / (self.spec.steer_time + TINY)
        change = self._wanted(controls, speed) - self._amount
        self._amount += within(change, ease * RETURN_RATE if change * self._amount < 0 else ease)
        # Let go, a real steering wheel follows a slide. That is what lets fixed controls hold a drift.
        follow = (slide - within(slide, self._gripping)) * self._counter * (1 - controls.handbrake)
        self._caught += within(follow - self._caught, full * ease * RETURN_RATE)
        # A steady turn takes its geometric angle, plus what the front tyres slip more than the rear.
        steady = atan2(self._wheelbase * self._acceleration, speed * speed + TINY) + self._understeer
        return within(self._caught - self._amount * min(full, steady + controls.handbrake * full), full)
