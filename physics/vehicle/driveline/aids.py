"""ABS, traction control and stability control. Each sees the tyres' true slip, so none has to pulse."""

from collections.abc import Sequence
from math import atan2, hypot, inf, sqrt

from ...snapshot import Stateful
from ...tolerances import TINY
from ..wheels.tyre import Tyre
from ..wheels.wheel import SPIN_INERTIA, Wheel

TARGET = 0.72  # of the slip at peak grip; what the aids allow, which gives over 97% of the peak force
MIN_SHARE = 0.4  # of the allowed slip, that is left for driving or braking however hard the tyre corners
SLIPPERIEST = 0.2  # On ground with less friction than this, the aids allow the same slip as at this.
ABS_CUTOFF = 0.6  # of the tyre's crawling speed; below it wheels may lock, and so hold the vehicle
SPIN_ONSET, SPIN_FULL = 0.55, 1.0  # rear slip angle, as a share of that at peak grip, over which it fades in
RESUME_TIME = 1.0  # s for a car; how long stability control takes to return after the handbrake


def _allowance(wheel: Wheel) -> tuple[float, float]:
    """The speed between rim and road that uses what grip cornering has left, and the force that it gives."""
    tyre = wheel.tyre
    spec, speed = tyre.spec, max(abs(tyre.speed), tyre.crawl)
    whole = TARGET * tyre.peak * max(tyre.grip, SLIPPERIEST) * speed
    across = tyre.side_speed * spec.cornering_stiffness
    along = sqrt(max(whole * whole - across * across, (MIN_SHARE * whole) ** 2))
    slide = hypot(along, across)
    force = tyre.grip * wheel.load * tyre.curve(slide / (tyre.grip * speed + TINY)) * along / slide
    # The wheel's own speed has to change along with the vehicle's.
    return along / spec.slip_stiffness, force * (1 + SPIN_INERTIA)


def spare_drive(wheel: Wheel, sense: float, dt: float) -> float:
    """The drive, in newtons along `sense`, that would bring the wheel just to its allowed slip."""
    tyre, (slide, force) = wheel.tyre, _allowance(wheel)
    return (max(tyre.speed * sense, 0.0) + slide - tyre.roll * sense) * tyre.mass / dt + force + tyre.brake


def spare_brake(wheel: Wheel, dt: float) -> float:
    """The braking, in newtons, that would bring the wheel just to its allowed slip."""
    tyre = wheel.tyre
    if abs(tyre.speed) < ABS_CUTOFF * tyre.crawl:
        return inf
    slide, force = _allowance(wheel)
    ahead = tyre.roll - tyre.speed if tyre.speed > 0 else tyre.speed - tyre.roll
    return max((ahead + slide) * tyre.mass / dt + force, 0.0)


def rear_slide(rear: Sequence[Wheel]) -> float:
    """Radians by which the rearmost wheels on the ground slide left. Fades out at a crawl and in reverse."""
    side = speed = crawl = 0.0
    for wheel in rear:
        if wheel.load:
            side, speed, crawl = (
                side + wheel.tyre.side_speed,
                speed + wheel.tyre.speed,
                crawl + wheel.tyre.crawl,
            )
    return atan2(side, max(speed, crawl)) * min(speed / crawl, 1.0) if speed > 0 else 0.0


class StabilityControl(Stateful):
    def __init__(self, froude_scale: float) -> None:
        self._resume_time = RESUME_TIME * froude_scale
        self._authority = 1.0

    def urgency(self, slide: float, tyre: Tyre, handbrake: float, dt: float) -> float:
        """From 0 to 1, how hard to act on a rear `tyre` that slides at this angle."""
        self._authority = min(self._authority + dt / self._resume_time, 1 - handbrake)
        peak = tyre.peak * max(tyre.grip, SLIPPERIEST) / tyre.spec.cornering_stiffness
        return (
            min(max((abs(slide) / peak - SPIN_ONSET) / (SPIN_FULL - SPIN_ONSET), 0.0), 1.0) * self._authority
        )
