"""Drives a vehicle along a line, with the same controls that a user has."""

from collections.abc import Sequence
from math import atan, copysign, sqrt, tan

from ..vectors import length
from ..vehicle import Controls, Vehicle
from .build import Build
from .follower import Arrival, Follower
from .helm import Helm
from .log import Cause
from .pace import Pace
from .pedals import Pedals
from .route import Line
from .senses import Motion, feel
from .soundings import sound
from .tolerances import ON_PATH, ON_SPEED

FORECAST_TIME = 0.1  # s between looks at whether it will arrive on time
SURE_GAIN = 0.7  # of its present power and traction, which it counts on in that forecast
NEAR_LOCK = 0.75  # of its tightest curvature; leaving the line in a bend this tight is the bend's fault


class PathDriver(Follower):
    def __init__(
        self,
        vehicle: Vehicle,
        lines: Sequence[Line],
        sense: float = 1.0,
        cornering: float | None = 0.85,
        arrival: Arrival | None = None,
    ) -> None:
        """It slows for bends that need over `cornering` of its grip, and with None for none."""
        self._vehicle, self._cornering = vehicle, cornering
        self._build = build = Build.of(vehicle)
        self._motion = feel(vehicle, build.nose)
        nose, heading = self._motion.nose, self._motion.heading
        super().__init__(lines, nose, heading, sense, build.wheelbase, build.turning_radius, arrival)
        ground = sound(vehicle.world, self.route, self.place.way, nose[2], build.wheelbase)
        gravity = length(vehicle.world.gravity)
        self._pace = Pace(self.route, build, ground, gravity, vehicle.spec.brake_strength, cornering)
        self._helm, self._pedals = Helm(self.route, build), Pedals(vehicle, build)
        self._asked: float | None = None  # m/s, in the last step
        self._next_forecast = 0.0

    def controls(self, dt: float, target_speed: float, keyed: Controls) -> Controls:
        """The controls for the next step, with the user's own added."""
        build, helm = self._build, self._helm
        motion = self._motion = feel(self._vehicle, build.nose).eased(self._motion, dt / build.pace)
        self._track(motion.nose, dt, helm.lined_up)
        asked, rate = self._ask(target_speed, motion, dt)
        wanted, rate = self._allow(asked, rate, motion)

        steers_alone = not (keyed.steer or keyed.handbrake)
        backward = (motion.speed if abs(motion.speed) > build.creep else asked or motion.speed) < 0
        angle = helm.steer(self.place, motion, backward, steers_alone, dt)
        steer = -atan(tan(angle) / build.steer_share) / self._vehicle.spec.max_steer
        pedals_alone = not (keyed.throttle or keyed.brake or keyed.handbrake)
        throttle, brake = self._pedals.press(wanted, rate, motion, pedals_alone, dt)

        self._watch_line(lambda: self._why_astray(motion, steers_alone))
        steady = pedals_alone and self.has_joined and abs(rate) < motion.gravity
        self._judge_speed(asked, wanted if pedals_alone else 0.0, motion.speed, steady, dt)
        return Controls(
            min(max(throttle * (not keyed.brake) + keyed.throttle, -1.0), 1.0),
            min(brake * (not keyed.throttle) + keyed.brake, 1.0),
            min(max(steer + keyed.steer, -1.0), 1.0),
            keyed.handbrake,
            direct_steer=True,
        )

    def _ask(self, target: float, motion: Motion, dt: float) -> tuple[float, float]:
        """The speed that the user asks for, or that keeps the appointment, and how fast it changes."""
        before = target if self._asked is None else self._asked
        if self._due is None:
            self._asked = target
            return target, (target - before) / dt
        (goal, time), place = self._due, self.place
        self._asked = before
        if self.time >= self._next_forecast and time - self.time > FORECAST_TIME:
            self._next_forecast = self.time + FORECAST_TIME
            way = place.way if self.has_joined else place.way - copysign(place.offset, goal - place.way)
            gain = SURE_GAIN * self._pedals.best_gain(motion)
            self._asked = self._pace.cruise(way, goal, time - self.time + dt, motion.speed, gain)
        return self._asked, 0.0

    def _allow(self, asked: float, rate: float, motion: Motion) -> tuple[float, float]:
        """The same, within what the bends and the end of the route allow."""
        if not (asked and self.left(asked)):
            return 0.0, 0.0
        build, (limit, falling) = self._build, self._pace.limit(self.place.way, asked)
        if self._helm.turning_in and self._cornering is not None and not self.has_joined:
            holds = motion.grip * min(build.grip * self._cornering, build.tipping)
            limit, falling = min((limit, falling), (sqrt(holds * build.turning_radius), 0.0))
        if abs(asked) <= limit:
            return asked, rate
        return copysign(limit, asked), -falling if asked > 0 else falling

    def _judge_speed(self, asked: float, wanted: float, speed: float, steady: bool, dt: float) -> None:
        """Only a `steady` wish counts against it: one that does not jump, and that no key works against."""
        held_back = abs(wanted) < abs(asked) * (1 - ON_SPEED)
        self._watch_speed(wanted, speed, dt, excused=held_back or not steady or self._due is not None)
        at_limit = wanted and abs(wanted) * (1 - ON_SPEED) < abs(speed) < abs(asked) * (1 - ON_SPEED)
        in_bend = self.has_joined and not (self._due or self._pace.is_stopping(self.place.way, asked))
        if held_back and at_limit and in_bend:
            self._note(Cause.BEND, abs(asked - speed))

    def _why_astray(self, motion: Motion, steers_alone: bool) -> Cause:
        if not steers_alone:
            return Cause.KEYED
        if motion.airborne:
            return Cause.AIRBORNE
        route, way, build = self.route, self.place.way, self._build
        tightest = max(abs(route.bend(way + step * build.wheelbase / 2)) for step in range(-4, 5))
        if tightest * build.turning_radius > NEAR_LOCK or abs(route.value(route.cuts, way)) > ON_PATH / 2:
            return Cause.TIGHT_BEND
        sliding = self._helm.at_grip or any(wheel.sliding for wheel in self._vehicle.wheels)
        return Cause.NO_GRIP if sliding else Cause.PUSHED
