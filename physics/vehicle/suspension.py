"""A spring and damper between two hard stops, under a wheel of no weight."""

from math import pi

from .spec import WheelSpec


class Suspension:
    """Travel and its rate are upward from rest; forces push the body up."""

    def __init__(self, spec: WheelSpec, mass: float, gravity: float) -> None:
        self.spec = spec
        omega = 2 * pi * spec.frequency
        self.stiffness = mass * omega * omega  # N/m
        self.preload = mass * gravity  # N at rest
        self._bump = 2 * spec.bump_damping * mass * omega  # N s/m
        self._rebound = 2 * spec.rebound_damping * mass * omega
        self.bar = 0.0  # N/m of travel beyond the mean of its axle
        self.bar_force = 0.0
        self.travel = 0.0
        self.surprise = 0.0  # m of the last step's travel that was not foreseen, and so not yet damped
        self.bottomed = False
        self.begin(0.0, 1.0)

    def spring_force(self) -> float:
        return self.preload + self.stiffness * self.travel + self.bar_force

    def hang(self) -> float:
        """How far below rest the wheel hangs with nothing under it."""
        return min(self.spec.droop_travel, self.preload / self.stiffness)

    def begin(self, rate: float, dt: float) -> None:
        """Readies a step in which the ground asks for about this rate."""
        spring, spec = self.spring_force(), self.spec
        # The spring is explicit, which keeps its frequency. This much damping makes that stable.
        least = (self.stiffness + self.bar) * dt
        self.damping = max(self._bump if rate > 0 else self._rebound, least)
        self.force = (
            spring + max(self._bump if self.surprise > 0 else self._rebound, least) * self.surprise / dt
        )
        self.slowest = (-spec.droop_travel - self.travel) / dt
        self.fastest = (spec.bump_travel - self.travel) / dt
        # Off the ground, the spring works against the damper alone.
        self.free_rate = min(max(-spring / max(self._rebound, least), self.slowest), self.fastest)

    def load(self, closing: float, lift: float, give: float) -> float:
        """The force along a contact normal whose share along the suspension is `lift`.

        Unloaded, the body would close on the ground at `closing`, and each newton slows that by `give`.
        The rest is taken up by travel: closing - give × load = lift × rate, and along the suspension
        lift × load = force + damping × rate, unless a stop limits the rate.
        """
        ease = lift / self.damping
        load = (closing + ease * self.force) / (give + ease * lift)
        load = min(load, (closing - lift * self.slowest) / give)
        stop = (closing - lift * self.fastest) / give
        self.bottomed = stop > load and stop > 0
        return max(load, stop, 0.0)
