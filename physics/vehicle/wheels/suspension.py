"""A spring and damper between two hard stops, under a wheel of no weight."""

from math import pi

from ...snapshot import Stateful
from ..base_spec import WheelSpec


class Suspension(Stateful):
    """Travel and its rate are upward from rest; forces push the body up."""

    def __init__(self, spec: WheelSpec, mass: float, gravity: float) -> None:
        self.spec = spec
        self.carry(mass, gravity)
        self.bar = 0.0  # N/m of travel beyond the mean of its axle
        self.bar_force = 0.0
        self.travel = 0.0
        self.travel_error = 0.0  # m of the last step's travel that was not foreseen, and so not yet damped
        self.bottomed = False

    def carry(self, mass: float, gravity: float) -> None:
        """Sets the spring and the damper for the mass that rests on them."""
        spec = self.spec
        omega = 2 * pi * spec.frequency
        self.stiffness = mass * omega * omega  # N/m
        self.preload = mass * gravity  # N at rest
        self._bump = 2 * spec.bump_damping * mass * omega  # N s/m
        self._rebound = 2 * spec.rebound_damping * mass * omega

    def tie(self, bar: float, longest_step: float) -> None:
        """Joins it to an anti-roll bar. Springs are explicit, and need some damping to stay stable."""
        self.bar = bar
        least = (self.stiffness + bar) * longest_step
        self._bump, self._rebound = max(self._bump, least), max(self._rebound, least)

    def spring_force(self) -> float:
        return self.preload + self.stiffness * self.travel + self.bar_force

    def late_damping(self, dt: float) -> float:
        """The damper's force for the travel that the last step did not predict, spread over a step."""
        return (self._bump if self.travel_error > 0 else self._rebound) * self.travel_error / dt

    def hang(self) -> float:
        """How far below rest the wheel hangs with nothing under it."""
        return min(self.spec.droop_travel, self.preload / self.stiffness)

    def prepare(self, rate: float, dt: float) -> None:
        """Sets up a step. `rate` estimates how fast it compresses, which picks bump or rebound damping."""
        spring = self.spring_force()
        self._damping = self._bump if rate > 0 else self._rebound
        self._force = spring + self.late_damping(dt)
        self._slowest = slowest = (-self.spec.droop_travel - self.travel) / dt
        self.fastest = fastest = (self.spec.bump_travel - self.travel) / dt
        # Off the ground, the spring works against the damper alone.
        free = -spring / self._rebound
        self.free_rate = slowest if free < slowest else fastest if free > fastest else free

    def load(self, closing: float, lift: float, compliance: float) -> float:
        """The force along a contact normal whose share along the suspension is `lift`.

        Unloaded, the body would close on the ground at `closing`, and each newton slows that by `compliance`.
        The rest is taken up by travel: closing - compliance × load = lift × rate, and along the suspension
        lift × load = force + damping × rate, unless a stop limits the rate.
        """
        ease = lift / self._damping
        load = (closing + ease * self._force) / (compliance + ease * lift)
        extended, stopped = (
            (closing - lift * self._slowest) / compliance,
            (closing - lift * self.fastest) / compliance,
        )
        load = 0.0 if load < 0 or extended < 0 else extended if extended < load else load
        self.bottomed = stopped > load
        return stopped if self.bottomed else load
