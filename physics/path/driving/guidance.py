"""Turns setpoints into goals for a vehicle's guide, and into the angles of its wheels."""

from math import atan, atan2, cos, hypot, inf, pi, radians, remainder, sin, sqrt, tan, tau
from typing import NamedTuple

from ...filters import fade_out
from ...snapshot import Stateful
from ...vectors import DOWN, Vec3, add, from_rotation_vector, multiply, rotate, sub, within
from ...vehicle import Vehicle
from ..timing.attitude import FULL_DRIFT
from ..timing.itinerary import Leg
from ..timing.setpoints import Setpoint
from ..tolerances import TINY
from .guide import Guide, Pose2D
from .steering_controller import TURN_TIME
from .vehicle_model import VehicleModel

DRIFT_LOCK = radians(60)  # how far the wheels may turn to stay along their travel in a drift
CATCH_ACCELERATION = 6.0  # m/s² with which it is eased back onto the line
CATCH_TIMES = (1.0, 3.0)  # s for a car; the shortest and the longest that this takes
STEERS_IN_FROM = 4.0  # m/s for a car; slower than this, it slides back onto the line without turning
# After a change of direction, the wheels turn over in this many s for a car, or within this many wheelbases.
SWING_TIME, SWING_RUN = 0.9, 0.2
# The peak acceleration of the quintic for an offset of 1 m, and for a speed of 1 m/s, that lasts 1 s.
OFFSET_PEAK, SPEED_PEAK = 5.77, 3.94


class Catch(NamedTuple):
    """How a vehicle differed from its setpoint when the guide took hold. A quintic eases that to nothing."""

    error: Pose2D
    rates: Pose2D
    duration: float

    def at(self, time: float) -> tuple[Pose2D, Pose2D]:
        """What is left of the error, and how fast that changes."""
        t, duration = min(time / self.duration, 1.0), self.duration
        x, y, heading = (
            fade_out(error, rate * duration, 0.0, t)
            for error, rate in zip(self.error, self.rates, strict=True)
        )
        return Pose2D(x[0], y[0], heading[0]), Pose2D(x[1] / duration, y[1] / duration, heading[1] / duration)


class Guidance(Stateful):
    def __init__(self, vehicle: Vehicle, model: VehicleModel, anchor: Vec3) -> None:
        self.guide = Guide(vehicle, model, anchor)
        self.guides = [self.guide]  # with those of any trailers
        self._vehicle, self._model, self._anchor = vehicle, model, anchor
        inward = vehicle.spec.ackermann * max(wheel.center[0] - anchor[0] for wheel in vehicle.spec.wheels)
        self._inner_lock = atan2(tan(model.lock), 1 - tan(model.lock) * inward / model.wheelbase)
        self._catch: Catch | None = None
        self._since = 0.0  # s since the catch
        self._placed = False
        # The number of its leg, and the share of the turning over that is done.
        self._leg, self._swing = 0, 1.0
        self._axle = 0.0  # rad of the front axle in the last step
        self._swung_from = (0.0,) * (len(vehicle.wheels) + 1)  # rad of each wheel and then of the axle
        self.past_lock = 0.0  # rad that the front axle would have to turn beyond its lock

    @property
    def is_easing(self) -> bool:
        return self._catch is not None

    def place(self, leg: Leg, setpoint: Setpoint, heights: tuple[float, float]) -> None:
        """Stands the vehicle at the setpoint and at its speed, on the ground at one of the heights."""
        car, (goal, way, setpoint) = self._vehicle, self._on_line(leg, setpoint)
        rotation = from_rotation_vector((0.0, 0.0, goal.heading + pi / 2))
        position = sub((goal.x, goal.y, heights[0]), rotate(rotation, self._anchor))
        size = self._model.wheelbase
        casts = (car.world.raycast((*position[:2], height + size / 2), DOWN, size) for height in heights)
        if hit := next(filter(None, casts), None):
            position = hit.point
        speed = setpoint.speed * cos(way - goal.heading)
        for _ in range(3):  # Settling tilts the body, which moves the anchor.
            car.place(position, rotation, speed)
            now = self.guide.placement
            position = add(car.position, (goal.x - now.x, goal.y - now.y, 0.0))
            rotation = multiply(from_rotation_vector((0.0, 0.0, goal.heading - now.heading)), car.rotation)
        car.angular_velocity = (0.0, 0.0, setpoint.turn * setpoint.speed)
        rates, (x, y, z) = self.guide.rates, car.velocity
        z *= abs(speed) / (hypot(x, y) + TINY)
        car.velocity = (x + setpoint.speed * cos(way) - rates.x, y + setpoint.speed * sin(way) - rates.y, z)
        self._placed = True
        self._steer(setpoint, way - goal.heading, inf)

    def follow(self, leg: Leg, setpoint: Setpoint, dt: float) -> float:
        """Sets up the next step. Returns the angle of the front axle, to the left."""
        goal, way, setpoint = self._on_line(leg, setpoint)
        self.guide.frame = leg.route.frame(leg.arc_length_at(setpoint.distance))
        if not (self.guide.holds or self._placed):
            self._catch, self._since = self._caught(goal, way, setpoint, dt), 0.0
        self._placed = False
        if self._catch:
            error, rates = self._catch.at(self._since)
            swerve = self._swerve(rates, way, setpoint.speed)
            goal = Pose2D(goal.x + error.x, goal.y + error.y, goal.heading + error.heading + swerve)
            way += swerve
            self._since += dt
            self._catch = self._catch if self._since < self._catch.duration else None
        bend = leg.route.bend(leg.arc_length_at(setpoint.distance))
        self.guide.hold(goal, dt, setpoint.drift, hypot(setpoint.acceleration, setpoint.speed**2 * bend))
        return self._steer(setpoint, way - goal.heading, dt)

    def release(self) -> None:
        self._catch, self._placed = None, False
        for guide in self.guides:
            guide.release()

    def _caught(self, goal: Pose2D, way: float, setpoint: Setpoint, dt: float) -> Catch:
        now, moving = self.guide.placement, self.guide.rates
        x, y, heading = (own + rate * dt - due for own, rate, due in zip(now, moving, goal, strict=True))
        rates = Pose2D(
            moving.x - setpoint.speed * cos(way),
            moving.y - setpoint.speed * sin(way),
            moving.heading - setpoint.speed * setpoint.turn,
        )
        heading = remainder(heading - self._swerve(rates, way, setpoint.speed), tau)
        offset = max(hypot(x, y), abs(heading) * self._model.wheelbase)
        needed = max(
            sqrt(OFFSET_PEAK * offset / CATCH_ACCELERATION),
            SPEED_PEAK * hypot(rates.x, rates.y) / CATCH_ACCELERATION,
        )
        shortest, longest = (time * self._model.froude_scale for time in CATCH_TIMES)
        return Catch(Pose2D(x, y, heading), rates, min(max(needed, shortest), longest))

    def _swerve(self, rates: Pose2D, way: float, speed: float) -> float:
        """The angle by which easing back turns the course off the line's."""
        slow = STEERS_IN_FROM * self._model.froude_scale
        return atan((rates.y * cos(way) - rates.x * sin(way)) * speed / (speed * speed + slow * slow))

    def _steer(self, setpoint: Setpoint, course: float, dt: float) -> float:
        """Turns each steered wheel along its own travel. The anchor's is `course` to the left of the nose."""
        model = self._model
        lock, drifting = max(model.lock, DRIFT_LOCK), min(abs(sin(setpoint.drift) / sin(FULL_DRIFT)), 1.0)
        reach = lock * dt / (TURN_TIME * model.froude_scale)
        if setpoint.leg != self._leg:
            self._leg, self._swing = setpoint.leg, 0.0
            self._swung_from = (*(wheel.steer_angle for wheel in self._vehicle.wheels), self._axle)
        pace = 1 / (SWING_TIME * model.froude_scale) + abs(setpoint.speed) / (SWING_RUN * model.wheelbase)
        self._swing = min(self._swing + pace * dt, 1.0)
        kept = fade_out(1.0, 0.0, 0.0, self._swing)[0]

        def along_travel(x: float, y: float) -> float:
            left = sin(course) - setpoint.turn * (y - self._anchor[1])
            forward = cos(course) - setpoint.turn * (x - self._anchor[0])
            return remainder(atan2(left, forward), pi)

        axle = along_travel(*model.front_axle[:2])
        most = model.lock + (lock - model.lock) * drifting
        self.past_lock = 0.0 if drifting or self._catch else max(abs(axle) - most, 0.0)
        # No wheel turns past the lock of the inner one.
        lock = self._inner_lock + (lock - self._inner_lock) * drifting
        for wheel, before in zip(self._vehicle.wheels, self._swung_from, strict=False):
            if wheel.spec.steer:
                wanted = within(along_travel(*wheel.spec.center[:2]), lock) * (1 - kept) + before * kept
                wheel.guided_steer = wheel.steer_angle + within(wanted - wheel.steer_angle, reach)
                wheel.mount.aim(wheel.guided_steer)
        self._axle = within(axle, most) * (1 - kept) + self._swung_from[-1] * kept
        return self._axle

    def _on_line(self, leg: Leg, setpoint: Setpoint) -> tuple[Pose2D, float, Setpoint]:
        """The pose that a setpoint asks for, the direction of travel there, and the anchor's own setpoint."""
        x, y, heading = leg.route.smoothly_at(leg.arc_length_at(setpoint.distance))
        return Pose2D(x, y, setpoint.heading), heading if leg.direction > 0 else heading + pi, setpoint
