"""The tyre: combined slip on a Magic Formula curve, solved together with the wheel's spin and brake."""

from math import asin, atan, copysign, hypot, pi, sin, tan

from ...snapshot import Stateful
from ...tolerances import TINY
from ..base_spec import WheelSpec

CRAWL = 4.0  # m/s for a car; below it, grip peaks at a fixed sliding speed, as slip ratios lose their meaning
LATEST_PEAK = 4.0  # normalised slip; stands in for the peak of a curve that never falls
NEWTON_STEPS = 3


class Tyre(Stateful):
    """Spin is kept as the speed of the rim, so torques are forces there and inertia is a mass.

    With slip velocities u along and across the wheel at road speed V, the normalised slip is the vector
    s = stiffness × u / (μV). The force opposes it with the size μ × load × sin(C atan(|s| / C)).
    """

    def __init__(self, spec: WheelSpec, mass: float, froude_scale: float) -> None:
        self.spec = spec
        self.mass = mass  # kg; the wheel's inertia over its radius squared
        self.crawl = CRAWL * froude_scale
        # The curve tends to sin(Cπ/2), which fixes C.
        self.shape = 2 - 2 * asin(spec.slide_grip) / pi
        self.peak = min(self.shape * tan(pi / (2 * self.shape)), LATEST_PEAK)

        self.grip = spec.grip  # peak friction on the present ground
        self.speed = self.side_speed = 0.0  # m/s of the wheel over the ground, forward and to the left
        self.roll = self.next_roll = 0.0  # m/s of the rim, before and after this step
        self.drive = self.brake = 0.0  # N at the rim; the brake's is the most it can hold
        self.traction = self.side_force = 0.0  # N from the ground, forward and to the left
        self.slip = 0.0  # the size of the normalised slip s

    def restart(self, roll: float) -> None:
        """Clears its forces and slip, and sets it rolling at this speed."""
        self.speed = self.roll = self.next_roll = roll
        self.side_speed = self.drive = self.brake = self.traction = self.side_force = self.slip = 0.0

    def curve(self, slip: float) -> float:
        """The share of its peak force that it gives at a normalised slip."""
        return sin(self.shape * atan(slip / self.shape))

    def slip_for(self, share: float) -> float:
        """The normalised slip at which it gives this share of its peak force."""
        return self.shape * tan(asin(share) / self.shape)

    def spin_freely(self, dt: float) -> None:
        roll = self.roll + self.drive * dt / self.mass
        self.next_roll = copysign(max(abs(roll) - self.brake * dt / self.mass, 0.0), roll)
        self.traction = self.side_force = self.slip = 0.0

    def solve(
        self, load: float, along: float, across: float, yield_x: float, yield_y: float, dt: float
    ) -> None:
        """Sets the forces that agree with the slip at the end of the step, which is stable at any speed.

        `along` and `across` are the speeds over the ground that the wheel would have without these forces,
        and the yields are how much one newton changes them.
        """
        spec, peak = self.spec, self.peak
        speed = abs(self.speed)
        # The curve is linearised by its chord to the last slip, so repeated solves converge on the true one.
        slip = self.slip
        if slip > peak:
            chord, limit = 1 / peak, self.grip * load * self.curve(slip)
        else:
            chord, limit = self.curve(slip) / slip if slip > TINY else 1.0, self.grip * load
        softness = speed / (load * chord)
        rim = dt / self.mass
        free = self.roll + self.drive * rim

        # The brake either drags with its full force or holds the wheel still. The last case is tried first.
        sense = self.next_roll
        if sense:
            roll = free - copysign(self.brake * rim, sense)
            self._grip(along - roll, across, yield_x + rim, yield_y, softness, limit)
            roll -= self.traction * rim
        if not sense or roll * sense < 0:
            self._grip(along, across, yield_x, yield_y, softness, limit)
            roll, sense = 0.0, free - self.traction * rim
            if abs(sense) > self.brake * rim:
                roll = free - copysign(self.brake * rim, sense)
                self._grip(along - roll, across, yield_x + rim, yield_y, softness, limit)
                roll -= self.traction * rim

        self.next_roll = roll
        slide_x = (along + self.traction * yield_x - roll) * spec.slip_stiffness
        slide_y = (across + self.side_force * yield_y) * spec.cornering_stiffness
        self.slip = hypot(slide_x, slide_y) / (max(speed, self.crawl) * self.grip + TINY)

    def _grip(
        self, x: float, y: float, yield_x: float, yield_y: float, softness: float, limit: float
    ) -> None:
        """Force = -slide / (yield + softness / stiffness), with the softness raised to keep within `limit`.

        At a standstill the softness is 0, which is static friction.
        """
        soft_x, soft_y = 1 / self.spec.slip_stiffness, 1 / self.spec.cornering_stiffness
        compliance_x, compliance_y = yield_x + softness * soft_x, yield_y + softness * soft_y
        fx, fy = -x / compliance_x, -y / compliance_y
        size = hypot(fx, fy)
        if size > limit:
            for _ in range(NEWTON_STEPS if limit > TINY else 0):
                # Newton's method on 1 / size, which is nearly linear in the softness.
                more = (size / limit - 1) / (
                    (fx / size) ** 2 * soft_x / compliance_x + (fy / size) ** 2 * soft_y / compliance_y
                )
                compliance_x += more * soft_x
                compliance_y += more * soft_y
                fx, fy = -x / compliance_x, -y / compliance_y
                size = hypot(fx, fy)
            fx, fy = fx * limit / size, fy * limit / size
        self.traction, self.side_force = fx, fy
