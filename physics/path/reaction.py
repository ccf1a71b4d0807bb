"""What the driver on a path does about being hit, or overturned."""

from dataclasses import replace

from ..snapshot import Stateful
from ..vectors import dot, length
from ..vehicle import Controls, Vehicle

AFTER_HIT = ("BRAKE", "COAST", "CARRY_ON")
CRASH = 2.0  # m/s; what closes more slowly only bumps
REACTION_TIME = 0.7  # s for a car, from a hit until the brake is pressed
PRESSING_TIME = 0.2  # s for a car, in which it is pressed fully
OVERTURNED = 0.2  # A body whose up axis has less than this of the world's is on its side or its roof.
# A follower that is given these takes the vehicle for the user's, and logs no miss of its line or its speed.
HANDS_OFF = Controls(handbrake=1.0)


class HitReaction(Stateful):
    def __init__(self, release_on_hit: bool = False, after_hit: str = "CARRY_ON") -> None:
        if after_hit not in AFTER_HIT:
            raise ValueError(f"after_hit must be one of {', '.join(AFTER_HIT)}, not {after_hit!r}")
        self._releases, self._after_hit = bool(release_on_hit), after_hit
        self.hit_at: float | None = None  # s on its follower's clock. From then on it is not guided.
        self.released_at: float | None = None  # s; the first time that a hit was taken on purpose

    @property
    def is_armed(self) -> bool:
        """Whether any touch would release it."""
        return self._releases and self.hit_at is None

    @property
    def has_given_up(self) -> bool:
        return self.hit_at is not None and self._after_hit != "CARRY_ON"

    def begin(self, time: float, on_purpose: bool = True) -> None:
        if self.hit_at is None and (on_purpose or self._after_hit != "CARRY_ON"):
            self.hit_at = time
        if self.released_at is None and on_purpose:
            self.released_at = time

    def controls(self, vehicle: Vehicle, time: float, driven: Controls, own: Controls) -> Controls:
        """Takes those that would follow the path, and the user's `own`, which always count."""
        vehicle.chassis.driveline.is_crashing = self.has_given_up
        if self.hit_at is None or not self.has_given_up:
            return replace(driven, throttle=own.throttle) if _is_overturned(vehicle) else driven
        pressed = ((time - self.hit_at) / vehicle.chassis.froude_scale - REACTION_TIME) / PRESSING_TIME
        brake = min(pressed, 1.0) if self._after_hit == "BRAKE" and not own.throttle else 0.0
        held = own if own.steer else replace(own, steer=vehicle.controls.steer, direct_steer=True)
        return replace(held, brake=max(own.brake, brake))


def _is_overturned(vehicle: Vehicle) -> bool:
    """One that is upside down in a loop still has its wheels on the road."""
    gravity = vehicle.world.gravity
    is_tilted = -dot(vehicle.chassis.body.axes[2], gravity) < OVERTURNED * length(gravity)
    return is_tilted and not (vehicle.chassis.body.is_guided or any(wheel.load for wheel in vehicle.wheels))
