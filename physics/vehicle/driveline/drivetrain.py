"""Engine, automatic gearbox and differentials. Torques are forces at the wheels' rims."""

from collections.abc import Sequence
from math import inf

from ...snapshot import Stateful
from ..spec import VehicleSpec
from ..wheels.tyre import Tyre
from ..wheels.wheel import Wheel
from .aids import spare_drive

STANDARD_GRAVITY = 9.81  # m/s²
LAUNCH = 0.85  # of the tyres' grip; the pull that first gear is chosen to give
STALL = 0.45  # of `max_rpm`; what the engine reaches at full throttle while the clutch slips
CRUISING_SHIFT, RACING_SHIFT = 0.5, 0.88  # of `max_rpm`; where it changes up with no throttle and with full
DOWNSHIFT = 0.82  # It changes down below this share of the speed at which the lower gear changes up.
HILL = 1.0  # m/s² that a slope must take from it before the gearbox heeds the slope
HUNTING = 1.0  # s after the drive returns; changing down again this soon shows that the gear was too high
HOLD = 10.0  # s for which it then changes up only as late as at full throttle
LOCK_CAPACITY = 1.5  # of a wheel's even share of the drive; what a fully locked differential can move


class Drivetrain(Stateful):
    def __init__(self, spec: VehicleSpec, wheels: Sequence[Wheel], speed: float, towed: float) -> None:
        """The gears are chosen without the `towed` kilograms that the spec's mass includes."""
        self.spec = spec
        self._wheels = driven = [wheel for wheel in wheels if wheel.spec.driven]
        total = sum(wheel.share for wheel in driven)
        # Axles share the drive as they share the weight.
        self._driven = [(wheel.tyre, wheel.share / total) for wheel in driven]
        self._idle = spec.idle_rpm / spec.max_rpm
        samples = (self._idle + (1 - self._idle) * index / 100 for index in range(101))
        # Pull in newtons is this × the curve's torque ÷ the gear's top speed.
        self._power = spec.power / max(revs * self._torque(revs) for revs in samples)
        self._peak = self._power * max(spec.torque_curve)

        grip = max(max(wheel.spec.grip for wheel in wheels), 0.5)
        first = self._peak / (LAUNCH * grip * (spec.mass - towed) * STANDARD_GRAVITY)
        first = min(max(first, spec.top_speed / 10), spec.top_speed / 2)
        steps = spec.gears - 1
        # Road speed at `max_rpm` in each gear.
        self._speeds = [first * (spec.top_speed / first) ** (i / steps) for i in range(steps)] + [
            spec.top_speed
        ]

        fitting = (gear for gear, top in enumerate(self._speeds, 1) if speed < top * CRUISING_SHIFT)
        self.gear = -1 if speed < 0 else next(fitting, self.spec.gears)  # -1 is reverse
        self._shifting = 0.0  # s until the drive returns
        self._on_trial = self._holding = 0.0  # s that are left of `HUNTING` and of `HOLD`
        self.rpm = (
            min(max(abs(speed) / self._speeds[abs(self.gear) - 1], self._idle), 1.0) * self.spec.max_rpm
        )

    @property
    def top_speeds(self) -> Sequence[float]:
        """The road speed at `max_rpm` in each gear."""
        return self._speeds

    @property
    def is_shifting(self) -> bool:
        return self._shifting > 0

    def pulls(self, speed: float) -> tuple[float, float]:
        """In m/s², what full throttle gives in this gear at a road speed, and what no throttle takes."""
        top, mass = self._speeds[abs(self.gear) - 1], self.spec.mass
        return self._full_pull(speed, top), self._overrun(abs(speed) / top) / top / mass

    def _full_pull(self, speed: float, top: float) -> float:
        """Gives the m/s² of full throttle, in the gear that has this `top` speed."""
        return (
            self._power
            * self._torque(min(max(abs(speed) / top, self._idle, STALL), 1.0))
            / top
            / self.spec.mass
        )

    def _overrun(self, revs: float) -> float:
        """The engine's drag with the throttle shut, times the gear's top speed."""
        return (
            self.spec.engine_braking * self._peak * max(min(revs, 1.0) - self._idle, 0.0) / (1 - self._idle)
        )

    def _torque(self, revs: float) -> float:
        curve = self.spec.torque_curve
        place = (revs - self._idle) / (1 - self._idle) * (len(curve) - 1)
        index = min(int(place), len(curve) - 2)
        return curve[index] + (curve[index + 1] - curve[index]) * (place - index)

    def _shift(self, throttle: float, speed: float, climb: float, dt: float) -> None:
        """Picks the gear by road speed, so that wheelspin does not make the gearbox hunt."""
        self._shifting = max(self._shifting - dt, 0.0)
        self._on_trial, self._holding = max(self._on_trial - dt, 0.0), max(self._holding - dt, 0.0)
        if throttle * self.gear < 0:
            self.gear, self._shifting = (1 if throttle > 0 else -1), 0.0
        if self.gear < 0 or self._shifting:
            return
        point = CRUISING_SHIFT + (RACING_SHIFT - CRUISING_SHIFT) * throttle
        gear, speeds = self.gear, self._speeds
        if (
            gear < len(speeds)
            and speed > speeds[gear - 1] * (RACING_SHIFT if self._holding else point)
            and self._next_gear_holds(throttle, speed, climb, point)
        ):
            self.gear, self._shifting = gear + 1, self.spec.shift_time
            self._on_trial = self._shifting + HUNTING
        while self.gear > 1 and speed < speeds[self.gear - 2] * point * DOWNSHIFT:
            self.gear -= 1
            if self._on_trial and throttle:
                self._holding = HOLD

    def _next_gear_holds(self, throttle: float, speed: float, climb: float, point: float) -> bool:
        """On a hill, it does not change up if the pause or the weaker pull would bring it down again."""
        if climb < HILL:
            return True
        speed -= climb * self.spec.shift_time
        falls_back = speed < self._speeds[self.gear - 1] * point * DOWNSHIFT
        return not falls_back and throttle * self._full_pull(speed, self._speeds[self.gear]) > climb

    def apply(
        self,
        throttle: float,
        speed: float,
        handbrake: float,
        climb: float,
        dt: float,
        burning: Sequence[Wheel] = (),
    ) -> None:
        """Sets the driven tyres' drive, and adds engine braking to their brakes.

        A slope slows it by `climb` m/s². In a burnout, all of the drive goes to the `burning` wheels.
        """
        self._shift(throttle, speed, climb, dt)
        spec, driven = self.spec, self._driven
        if burning:
            for tyre, _ in driven:
                tyre.drive = 0.0
            driven = [(wheel.tyre, 1 / len(burning)) for wheel in burning]
        sense, top = (1.0 if self.gear > 0 else -1.0), self._speeds[abs(self.gear) - 1]
        throttle = abs(throttle)
        roll = limiter = 0.0
        for tyre, share in driven:
            roll += tyre.roll * sense * share
            limiter += (top - tyre.roll * sense) * tyre.mass / dt + tyre.traction * sense + tyre.brake
        revs = min(max(roll / top, self._idle + max(STALL - self._idle, 0.0) * throttle), 1.0)
        self.rpm = revs * spec.max_rpm

        pull = drag = 0.0
        if self._shifting < dt:
            engaged = 1 - self._shifting / dt
            pull = engaged * throttle * self._power * self._torque(revs) / top
            drag = engaged * (1 - throttle) * self._overrun(roll / top) / top
        capacity = spec.differential_lock * LOCK_CAPACITY * pull * (1 - handbrake)
        pull = min(pull, limiter)
        if spec.traction_control and pull > 0 and not burning:
            pull = min(pull, self._usable_pull(sense, capacity, dt))
        pull = max(pull, 0.0) * sense
        for tyre, share in driven:
            # Pulling the handbrake also frees its wheels from the engine, or they could not lock.
            tyre.drive = pull * share * (1 - handbrake if tyre.spec.handbrake else 1.0)
            tyre.brake += drag * share
        if capacity:
            _limit_slip(driven, capacity, dt)

    def _usable_pull(self, sense: float, capacity: float, dt: float) -> float:
        """Gives the most pull that spins no wheel. The differentials can shift `capacity` between wheels."""
        total, worst = 0.0, inf
        for wheel, (_, share) in zip(self._wheels, self._driven, strict=True):
            spare = spare_drive(wheel, sense, dt)
            total += spare
            worst = min(worst, spare / share)
        return min(total, worst + capacity)


def _limit_slip(driven: list[tuple[Tyre, float]], capacity: float, dt: float) -> None:
    """Clutches that move drive from the faster wheels to the slower, up to `capacity` × each one's share.

    A wheel that is faster only because it has further to go, as on the outside of a bend, is left alone.
    """
    mean_roll = mean_speed = 0.0
    for tyre, share in driven:
        mean_roll += (tyre.roll + (tyre.drive - tyre.traction) * dt / tyre.mass) * share
        mean_speed += tyre.speed * share
    moves, given, taken = [], 0.0, 0.0
    for tyre, share in driven:
        lag = mean_roll - tyre.roll - (tyre.drive - tyre.traction) * dt / tyre.mass
        natural = mean_speed - tyre.speed
        if lag * natural > 0:
            lag = lag - natural if abs(lag) > abs(natural) else 0.0
        move = min(max(lag * tyre.mass / dt, -capacity * share), capacity * share)
        given, taken = (given + move, taken) if move > 0 else (given, taken - move)
        moves.append(move)
    if given > 0 and taken > 0:
        moved = min(given, taken)
        for move, (tyre, _) in zip(moves, driven, strict=True):
            tyre.drive += move * moved / (given if move > 0 else taken)
