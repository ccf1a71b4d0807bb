"""Takes a vehicle along a line: driven with the same controls that a user has, or guided."""

from collections.abc import Sequence
from math import atan, copysign, cos, inf, remainder, sin, sqrt, tan, tau
from statistics import fmean

import numpy as np

from ...vectors import Vec3, add, length, rotate, scale, within
from ...vehicle import Controls, Vehicle
from ...vehicle.controller import Turn
from ..follower import Arrival, Follower
from ..log import Cause
from ..road_profile import trace_road
from ..route import Line, Route
from ..timing.attitude import Attitude
from ..timing.itinerary import Leg
from ..timing.marks import Mark
from ..timing.setpoints import Due, Progress, Setpoint
from ..timing.span import MotionLimits
from ..timing.speed_planner import SpeedPlanner
from .diagnosis import DrivingDiagnosis
from .guidance import Guidance
from .guide import Guide
from .landing import FLIGHT_STEP, ON_SPOT, LandingWatch, aim_jumps, flight_time
from .speed_controller import SpeedController
from .speed_profile import SpeedProfile
from .steering_controller import SteeringController, slip_angle
from .vehicle_model import VehicleModel
from .vehicle_state import VehicleState, read_state

FORECAST_TIME = 0.1  # s between looks at whether it will arrive on time
SURE_GAIN = 0.7  # of its present power and traction, which it counts on in that forecast
ACCELERATION, BRAKING = 3.0, 4.0  # m/s² where its marks leave that open
JERK = 12.0  # m/s³ with which it presses and lets off the pedals
CANNON = 0.6  # of the way from the middle of the body to its side, where a kick acts
CATCH_UP = 1.5  # 1/s for a car; the speed that it adds for each metre that it is behind its marks


class PathDriver(Follower):
    """Driven, it works the steering and the pedals. Guided, its `guides` must be in the simulation."""

    diagnosis: DrivingDiagnosis

    def __init__(
        self,
        vehicle: Vehicle,
        lines: Sequence[Line],
        direction: float = 1.0,
        cornering: float | None = 0.85,
        arrival: Arrival | None = None,
        marks: Sequence[Mark] = (),
        anchor: str = "FRONT_AXLE",
        guided: bool = False,
        smoothing: float = 0.0,
    ) -> None:
        """It slows for bends that need over `cornering` of its grip, and with None for none.

        `guided` says whether it starts so, which puts the vehicle on the line.
        """
        self._vehicle, self._cornering = vehicle, cornering
        self._model = model = VehicleModel.of(vehicle)
        self._is_exact = anchor == "EXACT_REAR_AXLE"
        self._anchor = model.anchor(anchor, vehicle)
        self._arm = model.anchor("REAR_AXLE", vehicle)[1] - self._anchor[1]
        self._state = state = read_state(vehicle, model.front_axle)
        if marks and abs(state.speed) > model.creep:
            direction = state.speed
        size = model.wheelbase
        super().__init__(
            lines,
            self.anchor,
            self._lead_heading(state),
            direction,
            size,
            model.turning_radius,
            arrival,
            marks,
            guided,
            None if self._is_exact else smoothing,
        )
        limits = MotionLimits(size, ACCELERATION, BRAKING, model.creep, CATCH_UP / model.froude_scale, JERK)
        attitude = Attitude(self.itinerary, self._arm, size)
        aim_jumps(
            self.itinerary,
            vehicle,
            self._anchor,
            size,
            lambda car, line, own: PathDriver(car, [line], car.speed, cornering, None, own, anchor, guided),
        )
        self._landing, self._landings = LandingWatch(), 0
        self._comes_down: float | None = None  # s at which the present flight should end
        self.planner = SpeedPlanner(self.itinerary, limits, vehicle.speed * self.leg.direction, attitude)
        self.guidance = self._make_guidance(guided)
        self.diagnosis, self.guided = DrivingDiagnosis(self, vehicle, model), guided
        if guided:
            self.guidance.place(self.leg, self.planner.opening, (self.anchor[2], self.line_height))
            self._state, self.point = read_state(vehicle, model.front_axle), self.anchor
            self.place = self.route.locate(*self.point[:2], self.leg.start, size)
            if (controller := vehicle.chassis.controller).leans:
                bend = self.route.bend(self.place.arc_length + 2 * size * self.leg.direction)
                controller.lean_into(self._state.speed**2 * bend)
        self._speed_controller = SpeedController(vehicle, model)
        self._take_up_route(None)
        self._asked: float | None = None  # m/s that it was asked for, or forecast, in the last step
        self._next_forecast = 0.0
        self._hampered: tuple[Due, bool] | None = None  # a mark, and whether bends slow the way to it

    @property
    def anchor(self) -> Vec3:
        """Where the point is that follows the line."""
        return add(self._vehicle.position, rotate(self._vehicle.rotation, self._anchor))

    @property
    def guides(self) -> Sequence[Guide]:
        return self.guidance.guides

    def release(self) -> None:
        self.guidance.release()

    def command(self, dt: float, own: Controls) -> Controls:
        return self.controls(dt, self.target_speed, own, bool(self.guided))

    def controls(self, dt: float, target_speed: float, keyed: Controls, guided: bool = False) -> Controls:
        """The controls for the next step, with the user's own added. Guided, they only show on the body."""
        model = self._model
        self._track(self.anchor, dt, guided or self._steering.lined_up)
        frame = self.guidance.guide.frame = self.route.frame(self.place.arc_length)
        state = read_state(self._vehicle, model.front_axle, frame).eased(self._state, dt / model.froude_scale)
        if self.carriage and (moved := self.path_frame):
            state = state._replace(
                front_axle=moved.to_path(state.front_axle),
                heading=state.heading - moved.turn,
                yaw_rate=state.yaw_rate - moved.turn_rate,
            )
            for guide in self.guides:
                guide.path_frames = moved, self.carriage.at(self.time)
        self._state = state
        self.diagnosis.watch_ground()
        route, setpoint = self.route, self._take_setpoint(dt, self._progress(state, target_speed, guided))
        self._watch_landing(dt)
        if setpoint.kick:
            self._kick(setpoint.kick)
            guided = False
        if (controller := self._vehicle.chassis.controller).leans:
            controller.plan = self._turn_ahead(state, controller.lag) if guided or self.has_joined else None
        if guided:
            return self._guide(setpoint, state, dt)
        if self.guidance.guide.holds:
            self.guidance.release()
            self._speed_controller, self._asked = SpeedController(self._vehicle, model), None
            self._take_up_route(within(self._vehicle.wheels[0].steer_angle, model.lock))
        elif self.route is not route:
            self._take_up_route(self._steering.angle)
        return self._drive(setpoint, state, target_speed, keyed, dt)

    def _watch_landing(self, dt: float) -> None:
        for jump in self.itinerary.jumps[self._landings : self._landings + 1]:
            if (miss := self._landing.miss(jump, self._vehicle, self.leg, self.distance, dt)) is not None:
                self._landings += 1
                if abs(miss) > ON_SPOT:
                    self.diagnosis.note(
                        Cause.LANDS_LONG if miss > 0 else Cause.LANDS_SHORT, abs(miss), jump.mark
                    )

    def _kick(self, speed: float) -> None:
        """Throws the vehicle up at this speed from under one side, and lets go of it."""
        car = self._vehicle
        _, back, up = car.chassis.body.axes
        arm = CANNON * max(abs(corner[0] - self._anchor[0]) for corner in car.spec.hull)
        car.velocity = add(car.velocity, scale(up, abs(speed)))
        spin = speed * arm * car.spec.mass / car.inertia[1]
        car.angular_velocity = add(car.angular_velocity, scale(back, -spin))
        self.reaction.begin(self.time)

    def _turn_ahead(self, state: VehicleState, seconds: float) -> Turn:
        """The turn that the route asks of the body now, and about so many seconds from now."""
        route, place, reach = self.route, self.place, state.speed * seconds
        facing = cos(state.heading - place.heading)
        here = place.arc_length - (self._vehicle.spec.center_of_mass[1] - self._anchor[1]) * facing
        ahead = fmean([route.bend(here + share * reach * facing) for share in (0.5, 1.0, 1.5)])
        # The rider feels the turn as yaw, which follows the rear wheel.
        felt = route.bend(place.arc_length - self._arm * facing)
        return Turn(state.speed**2 * facing * felt, state.speed**2 * facing * ahead)

    def _lead_heading(self, state: VehicleState) -> float:
        """The heading of the body that has the anchor, which in a combination may be a trailer."""
        return state.heading

    def _make_guidance(self, guided: bool) -> Guidance:
        return Guidance(self._vehicle, self._model, self._anchor)

    def _guided_leg(self, setpoint: Setpoint) -> Leg:
        return self.itinerary.legs[setpoint.leg]

    def _take_up_route(self, angle: float | None) -> None:
        """Sets up the steering and the speed limits. The front axle, which steers, gets its own line."""
        route, model, car, (x, y, z) = self.route, self._model, self._vehicle, self._state.front_axle
        road = trace_road(car.world, route, self.place.arc_length, z, model.wheelbase)
        gravity = length(car.world.gravity)
        self._profile = SpeedProfile(route, model, road, gravity, car.spec.brake_strength, self._cornering)
        self._front_route, self._front_place = route, self.place
        if ahead := self._anchor[1] - model.front_axle[1]:
            headings = route.headings - (route.lags(self._arm) if self._arm else 0.0)
            points = np.column_stack([route.points, route.drawn[:, 2]]) + ahead * route.along(headings)
            line, smoothing = Line(points, route.closed), None if self._is_exact else 0.0
            front = self._front_route = Route(line, model.wheelbase, 0.0, smoothing)
            dx, dy, dz = np.diff(points, axis=0).T
            along = np.append(0.0, np.hypot(np.hypot(dx, dy), dz * route.looping[1:]).cumsum())
            self._front_place = front.locate(x, y, route.value(along, self.place.arc_length), inf, z)
        self._steering = SteeringController(self._front_route, model, bool(self.itinerary.marks), angle)

    def _progress(self, state: VehicleState, target_speed: float, guided: bool) -> Progress:
        place, rates, guide = self.place, self.guidance.guide.rates, self.guidance.guide
        along = (rates.x * cos(place.heading) + rates.y * sin(place.heading)) * self.leg.direction
        drift = self._lead_heading(state) - place.heading + (tau / 2 if self._leg_key[1] else 0.0)
        return Progress(
            self.point,
            self.distance,
            place.offset,
            along,
            target_speed,
            BRAKING if guide.holds else self._profile.braking(place.arc_length),
            guided,
            remainder(drift, tau),
            state.grip * self._model.grip,
            state.tilt,
            self._flight(along, guided and state.airborne and not guide.frame),
        )

    def _flight(self, speed: float, flies: bool) -> float:
        """The seconds that are left of a flight."""
        if not flies:
            self._comes_down = None
            return 0.0
        if self._comes_down is None or self._comes_down < self.time:
            self._comes_down = self.time + flight_time(
                self._vehicle, self.leg, self.distance, speed, self.size
            )
        return max(self._comes_down - self.time, FLIGHT_STEP)

    def _guide(self, setpoint: Setpoint, state: VehicleState, dt: float) -> Controls:
        leg, model = self._guided_leg(setpoint), self._model
        steer = within(self._steer_for(self.guidance.follow(leg, setpoint, dt)), 1.0)
        if not self.guidance.is_easing:
            self.diagnosis.watch_guided(self.guidance.past_lock, setpoint.speed, state.airborne)
        if abs(setpoint.speed) < model.creep and setpoint.acceleration <= 0:
            return Controls(brake=1.0, steer=steer, direct_steer=True)
        if state.airborne:
            return Controls(steer=steer, direct_steer=True)
        direction = copysign(1.0, setpoint.speed) * self.leg.direction
        left, back = (force / self._vehicle.chassis.laden.mass for force in self.guidance.guide.force)
        # Real tyres also lose speed to rolling resistance, and to side forces that point partly backward.
        losses = left * slip_angle(model.front, state, left)
        for wheel in self._vehicle.wheels:
            losses += (
                wheel.share
                / model.borne
                * (left * sin(wheel.steer_angle) + wheel.spec.rolling_resistance * state.gravity)
            )
        push = losses - back * direction
        throttle, brake, _ = self._speed_controller.pedals(push, state.speed)
        throttle = max(throttle, abs(sin(setpoint.drift)) * (not brake))
        return Controls(throttle * direction, brake, steer, direct_steer=True)

    def _steer_for(self, angle: float) -> float:
        return -atan(tan(angle) / self._model.steer_share) / self._vehicle.spec.max_steer

    def _drive(
        self, setpoint: Setpoint, state: VehicleState, target_speed: float, keyed: Controls, dt: float
    ) -> Controls:
        model = self._model
        asked, rate = (
            self._ask(target_speed, dt) if setpoint.wanted is None else self._chase(setpoint, state, dt)
        )
        wanted, rate = self._allow(asked, rate, state)

        steers_alone = not (keyed.steer or keyed.handbrake)
        setting_off = asked or (state.speed if setpoint.wanted is None else self.leg.direction)
        backward = (state.speed if abs(state.speed) > model.creep else setting_off) < 0
        steer = self._steer_for(self._steer(state, backward, steers_alone, dt))
        # A two-wheeler that has fallen cannot reach any speed, and that is not logged as a miss.
        pedals_alone = not (keyed.throttle or keyed.brake or keyed.handbrake or self._vehicle.has_fallen)
        throttle, brake = self._speed_controller.press(wanted, rate, state, pedals_alone, dt)

        self.diagnosis.watch_steering(state, steers_alone, self._steering.at_grip)
        steady = pedals_alone and abs(rate) < state.gravity
        self.diagnosis.watch_pedals(
            asked, wanted if pedals_alone else 0.0, state.speed, steady, bool(setpoint.due), self._profile, dt
        )
        return Controls(
            min(max(throttle * (not keyed.brake) + keyed.throttle, -1.0), 1.0),
            min(brake * (not keyed.throttle) + keyed.brake, 1.0),
            min(max(steer + keyed.steer, -1.0), 1.0),
            keyed.handbrake,
            direct_steer=True,
        )

    def _steer(self, state: VehicleState, backward: bool, alone: bool, dt: float) -> float:
        """The angle for the front axle, to the left."""
        if self._front_route is self.route:
            self._front_place = self.place
        else:
            x, y, z = state.front_axle
            self._front_place = self._front_route.locate(x, y, self._front_place.arc_length, self.size, z)
        if backward and self._is_exact:
            return self._steering.back_along(self.route, self.place, state, dt)
        return self._steering.steer(self._front_place, state, backward, alone, dt)

    def _chase(self, setpoint: Setpoint, state: VehicleState, dt: float) -> tuple[float, float]:
        """The speed that keeps up with the marks, and its rate. It gains time ahead of slow bends."""
        direction, due, arc_length = self.leg.direction, setpoint.due, self.place.arc_length
        wanted = setpoint.wanted or 0.0
        if due:
            goal = self.leg.arc_length_at(due.distance)
            if not self._hampered or self._hampered[0] != due:
                self._hampered = due, self._profile.slowest_bend(arc_length, goal) < due.top_speed
                self._asked, self._next_forecast = wanted * direction, 0.0
            if self._hampered[1] and (goal - arc_length) * direction > 0:
                cruise = abs(self._forecast(goal, due.time, state, dt, due.speed))
                braking = self._profile.braking(goal)
                most = inf if due.speed is None else sqrt(due.speed**2 + 2 * braking * abs(goal - arc_length))
                return min(cruise, most) * direction, -braking * direction if most < cruise else 0.0
        return wanted * direction, setpoint.acceleration * direction

    def _ask(self, target: float, dt: float) -> tuple[float, float]:
        """The speed that the user asks for, and how fast it changes."""
        before, self._asked = target if self._asked is None else self._asked, target
        return target, (target - before) / dt

    def _forecast(
        self, goal: float, time: float, state: VehicleState, dt: float, final: float | None
    ) -> float:
        """The cruising speed that reaches an arc length at a time. It is worked out anew now and then."""
        if self.time >= self._next_forecast and time - self.time > FORECAST_TIME:
            self._next_forecast = self.time + FORECAST_TIME
            arc_length = self.place.arc_length
            if not self.has_joined:
                arc_length -= copysign(self.place.offset, goal - arc_length)
            gain = SURE_GAIN * self._speed_controller.best_gain(state)
            self._asked = self._profile.cruise(
                arc_length, goal, time - self.time + dt, state.speed, gain, final
            )
        return self._asked or 0.0

    def _allow(self, asked: float, rate: float, state: VehicleState) -> tuple[float, float]:
        """Limits a speed and its rate to what the bends and the end of the route allow."""
        if not (asked and self.left(asked)):
            return 0.0, 0.0
        model, (limit, falling) = self._model, self._profile.limit(self.place.arc_length, asked)
        if self._steering.turning_in and self._cornering is not None and not self.has_joined:
            holds = state.grip * min(model.grip * self._cornering, model.tipping)
            limit, falling = min((limit, falling), (sqrt(holds * model.turning_radius), 0.0))
        if abs(asked) <= limit:
            return asked, rate
        return copysign(limit, asked), -falling if asked > 0 else falling
