"""Works the throttle and the brake to hold a speed."""

from math import copysign, sqrt

from ..vehicle import Vehicle
from ..vehicle.drivetrain import STANDARD_GRAVITY
from .build import Build
from .senses import Motion
from .tolerances import TINY

SPEED_GAIN = 5.0  # 1/s for a car; acceleration for each m/s that it is off the wanted speed
LEARNING = 4.0  # 1/s for a car; how fast it learns the resistance that it meets
MOST_RESISTANCE = 0.5  # of the grip; more than this is a collision, and not worth learning
GRIP_USED = 0.97  # of the tyres' grip; the most that cornering and the pedals ask for together
LEAST_PEDAL = 0.2  # of the grip, which the pedals have however hard it corners
LOAD_SHIFT = 1.2  # how much more than their weight at rest the driven wheels are trusted to carry


class Pedals:
    def __init__(self, vehicle: Vehicle, build: Build) -> None:
        self._vehicle, self._build = vehicle, build
        self._speed = vehicle.speed
        self._pushed: float | None = None  # m/s² forward that the last step should have given, if known
        self._resistance = 0.0  # m/s² backward, besides the slope's

    def best_gain(self, motion: Motion) -> float:
        """The acceleration that power and traction allow at this speed, in m/s²."""
        build = self._build
        return min(self._vehicle._drivetrain.pulls(motion.speed)[0], motion.grip * build.grip * build.driven)

    def press(
        self, wanted: float, rate: float, motion: Motion, alone: bool, dt: float
    ) -> tuple[float, float]:
        """The throttle and brake for a speed that changes at `rate`. `alone` says no keys will be added."""
        build, drivetrain, speed = self._build, self._vehicle._drivetrain, motion.speed
        self._learn(motion, dt)
        if not wanted and abs(speed) < 2 * build.creep:
            self._resistance = 0.0
            return 0.0, 1.0
        sense = copysign(1.0, speed if abs(speed) > build.creep else wanted)
        push = rate + SPEED_GAIN / build.pace * (wanted - speed) + motion.slope + self._resistance
        grip = motion.grip * build.grip * GRIP_USED
        cornering = (speed * motion.yaw_rate - motion.tilt) / (grip + TINY)
        spare = grip * sqrt(max(1 - cornering**2, LEAST_PEDAL**2))
        push = min(max(push * sense, -spare), spare * build.driven * LOAD_SHIFT + abs(motion.slope))

        pull, drag = drivetrain.pulls(speed)
        brakes = self._vehicle.spec.brake_strength * STANDARD_GRAVITY + TINY
        throttle = min(max((push + drag) / (pull + drag + TINY), 0.0), 1.0)
        brake = min(max(-(push + drag) / brakes, 0.0), 1.0)
        if alone and not drivetrain.is_shifting:
            self._pushed = (throttle * (pull + drag) - drag - brake * brakes) * sense
        return throttle * sense, brake

    def _learn(self, motion: Motion, dt: float) -> None:
        """What the last step fell short by is drag, rolling resistance and the scrub of cornering."""
        build, pushed, gained = self._build, self._pushed, (motion.speed - self._speed) / dt
        self._speed, self._pushed = motion.speed, None
        if pushed is not None and not motion.airborne and abs(motion.speed) > build.creep:
            most = MOST_RESISTANCE * motion.grip * build.grip
            met = min(max(pushed - motion.slope - gained, -most), most)
            self._resistance += (met - self._resistance) * min(LEARNING / build.pace * dt, 1.0)
