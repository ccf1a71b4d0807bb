"""How a rider works the throttle and the brakes: short of lifting a wheel or losing the tail."""

from collections.abc import Sequence
from dataclasses import replace
from math import radians

from ...tolerances import TINY
from ..spec import Controls, VehicleSpec
from ..wheels.wheel import Wheel

LIGHT = 0.25  # of a wheel's load at rest; with less, the rider eases the pedal that is lifting it
BRAKE_SLIDE = radians(6)  # At this rear slip angle, stability control has all but freed the brake.
HANDBRAKE_SLIDE = radians(25)  # At this one it has freed the handbrake, so the tail swings but never spins.
LEAST_BRAKE = 0.15  # Stability control always leaves this share of the brake.
PADDLING = 0.75  # of the tyres' crawling speed; the fastest that the rider pushes it backward
WALKING = 0.25  # of that speed; below it the rider's feet are down, and no care is needed


def with_care(
    controls: Controls, spec: VehicleSpec, wheels: Sequence[Wheel], speed: float, turning: float
) -> Controls:
    """The controls as the rider works them, in a turn of so many g."""
    front, rear = wheels
    throttle, brake, handbrake = controls.throttle, controls.brake, controls.handbrake
    if throttle < 0 and speed < 0 and not controls.direct_steer:  # A path's driver sets its own speed.
        throttle *= _ease(-speed, PADDLING * rear.tyre.crawl)
    ease = 1.0
    if (front.load or rear.load) and abs(speed) > WALKING * rear.tyre.crawl:
        braking = max(brake, abs(throttle) if throttle * speed < 0 else 0.0)
        lifted = rear if bool(braking) == (speed > 0) else front
        ease = min(lifted.load / (LIGHT * lifted.suspension.preload + TINY), 1.0)
        if spec.stability_control and (braking or handbrake):
            slide = abs(rear.slip_angle)
            handbrake *= _ease(slide, HANDBRAKE_SLIDE)
            if braking:
                spare = (rear.tyre.grip - abs(turning)) / (braking * spec.brake_strength + TINY)
                ease = max(min(ease, spare, _ease(slide, BRAKE_SLIDE)), LEAST_BRAKE)
    if ease == 1 and throttle == controls.throttle and handbrake == controls.handbrake:
        return controls
    return replace(controls, throttle=throttle * ease, brake=brake * ease, handbrake=handbrake)


def _ease(value: float, limit: float) -> float:
    """1 up to half of the limit, and from there down to 0."""
    return min(max(2 - 2 * value / limit, 0.0), 1.0)
