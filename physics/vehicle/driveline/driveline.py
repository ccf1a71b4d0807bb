"""Carries the controls to the wheels, through the steering, brakes, drivetrain and aids."""

from collections.abc import Sequence

from ...snapshot import Stateful
from ...tolerances import TINY
from ...vectors import within
from ..layout import axles
from ..spec import Controls, VehicleSpec
from ..wheels.wheel import Wheel
from .aids import StabilityControl, rear_slide, spare_brake
from .drivetrain import STANDARD_GRAVITY, Drivetrain
from .steering import Steering

STANDSTILL = 0.5  # m/s for a car; below it, throttle against the motion stops braking and drives
BURNOUT_PEDALS = 0.5  # Throttle and brake must both be down further than this.
BURNOUT_PUSH = 0.7  # of what the other tyres can hold; the spinning ones overheat, and grip no better


class Driveline(Stateful):
    def __init__(
        self,
        spec: VehicleSpec,
        wheels: Sequence[Wheel],
        steering: Steering,
        froude_scale: float,
        speed: float,
        towed: float,
    ) -> None:
        self.spec, self._wheels = spec, wheels
        self.drivetrain = Drivetrain(spec, wheels, speed, towed)
        self.steering = steering
        self._stability = StabilityControl(froude_scale)
        self.is_crashing = False  # Stability control would catch every spin that a hit is meant to cause.
        self._slide = 0.0
        self._pedals = (0.0, 0.0, 0.0)  # the throttle, brake and handbrake as applied
        self._standstill = STANDSTILL * froude_scale
        driven = ([wheels[index] for index in row if wheels[index].spec.driven] for row in axles(spec.wheels))
        self._burning = [[], *filter(None, driven)][-1]
        self._rear = [wheels[index] for index in axles(spec.wheels)[-1]]

        weight = spec.mass * STANDARD_GRAVITY
        ahead = [wheel.mount.arm[1] < 0 for wheel in wheels]
        front = _shared(wheels, ahead, spec.brake_strength * weight * spec.brake_balance)
        rear = _shared(
            wheels,
            [not is_ahead for is_ahead in ahead],
            spec.brake_strength * weight * (1 - spec.brake_balance),
        )
        hand = _shared(wheels, [wheel.spec.handbrake for wheel in wheels], spec.handbrake_strength * weight)
        # Each wheel has the newtons at its rim that the full pedal gives, and that the full handbrake does.
        self._brakes = [
            (wheel, a + b, lever) for wheel, a, b, lever in zip(wheels, front, rear, hand, strict=True)
        ]

    def used(self) -> Controls:
        throttle, brake, handbrake = self._pedals
        steer = within(-self.steering.angle / (self.spec.max_steer + TINY), 1.0)
        return Controls(throttle, brake, steer, handbrake, direct_steer=True)

    def steer(self, controls: Controls, speed: float, dt: float) -> None:
        self._slide = rear_slide(self._rear)
        self.steering.apply(controls, speed, self._slide, dt)

    def pedals(self, controls: Controls, speed: float) -> tuple[float, float]:
        """The throttle and the brake that these controls mean at this speed."""
        if controls.throttle * speed < 0 and abs(speed) > self._standstill:
            return 0.0, max(controls.brake, abs(controls.throttle))
        return controls.throttle, controls.brake

    def drive(self, controls: Controls, speed: float, climb: float, dt: float) -> None:
        """Sets each tyre's drive and brake at this forward speed, where a slope slows it by `climb` m/s²."""
        spec = self.spec
        (throttle, brake), handbrake = self.pedals(controls, speed), controls.handbrake
        self._pedals = (throttle, brake, handbrake)
        slide, urgency = self._slide, 0.0
        if spec.stability_control and not self.is_crashing:
            urgency = self._stability.urgency(slide, self._rear[0].tyre, handbrake, dt)

        for wheel, pedal, lever in self._brakes:
            tyre = wheel.tyre
            force = brake * pedal
            if urgency and wheel.mount.side * slide > 0 and wheel.mount.arm[1] < 0:
                # Braking the front wheel on the side that the tail swings to turns the nose after it.
                force = max(force, urgency * wheel.load * tyre.grip)
            if force and spec.abs:
                force = min(force, spare_brake(wheel, dt))
            tyre.brake = force + handbrake * lever + wheel.spec.rolling_resistance * wheel.load
        burning: Sequence[Wheel] = ()
        if spec.burnout and min(throttle, brake) > BURNOUT_PEDALS and abs(speed) < self._standstill:
            burning = self._lock_line()
        self.drivetrain.apply(throttle * (1 - urgency), speed, handbrake, climb, dt, burning)

    def _lock_line(self) -> Sequence[Wheel]:
        """Frees the last driven axle and holds the others, as a line lock does. Returns the freed wheels."""
        hold = sum(wheel.load * wheel.tyre.grip for wheel in self._wheels if wheel not in self._burning)
        push = sum(wheel.load * wheel.tyre.grip for wheel in self._burning)
        for wheel in self._wheels:
            if wheel in self._burning:
                wheel.tyre.brake = 0.0
                wheel.tyre.grip *= min(BURNOUT_PUSH * hold / (push + TINY), 1.0)
            else:
                wheel.tyre.brake = max(wheel.tyre.brake, wheel.load * wheel.tyre.grip)
        return self._burning


def _shared(wheels: Sequence[Wheel], chosen: list[bool], force: float) -> list[float]:
    """Divides `force` among the chosen wheels as they share the weight."""
    total = sum(wheel.share for wheel, is_chosen in zip(wheels, chosen, strict=True) if is_chosen)
    return [
        force * wheel.share / total if is_chosen else 0.0
        for wheel, is_chosen in zip(wheels, chosen, strict=True)
    ]
