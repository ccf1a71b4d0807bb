"""The constraint that holds a vehicle to its path."""

from math import atan2, cos, hypot, remainder, sin, tau
from typing import NamedTuple

from ...dynamics.constraint import Constraint
from ...vectors import UP, Vec3, dot, length, rotate, sub, within
from ...vehicle import Vehicle
from ...vehicle.wheels.wheel import Wheel
from ..carriage import PathFrame
from ..loops import RoadFrame
from ..tolerances import TINY
from .stabiliser import Stabiliser
from .vehicle_model import VehicleModel

HANDOVER_TIME = 0.05  # s for a car, in which the tyres take over a force from the constraint
MIN_LEVEL = 0.1  # of the nose's direction, squared; a body that points straight up has no heading
SPIN_UP = 1.6  # slip ratio of the driven rear wheels, for each unit of the sine of the drift
MIN_PRESSING = 0.5  # of gravity; a loop that is taken too slowly is made to press the tyres down by this
RAIL = 0.4  # wheelbases outside the line of a loop, within which it looks for the road
SPIN_RATE = 200.0  # m/s²; the fastest that a rim's speed changes, as when it lands


class Pose2D(NamedTuple):
    """Where a vehicle's anchor is and where its body points, seen from above; or how fast those change."""

    x: float
    y: float
    heading: float  # rad anticlockwise from +X


class Guide(Constraint):
    """Takes three of the body's six freedoms: the anchor's X and Y, and the heading.

    It pushes at the centre of mass, where no force can tip the body. The tyres then take that force over, as
    far as they could bear it, so the body rolls and dives as if it were driven. They take none in the air.
    In a loop, all of this holds in the road's `frame`.
    """

    def __init__(self, vehicle: Vehicle, model: VehicleModel, anchor: Vec3) -> None:
        self._vehicle, self._model, self._body = vehicle, model, vehicle.chassis.body
        self.bodies = (self._body,)
        self._arm = sub(anchor, vehicle.spec.center_of_mass)
        self.goal = self._world_goal = self._target = self._rates = Pose2D(0.0, 0.0, 0.0)
        self._drift = self.demand = 0.0
        self._residual = (0.0, 0.0, 0.0)  # N along X and Y, and N m, from the constraint itself
        self._borne = (0.0, 0.0)  # N to the left and backward, from the tyres
        self.force = (0.0, 0.0)  # N to the left and backward that the motion takes
        self.frame: RoadFrame | None = None
        # Where a path that moves is before and after this step. Poses are then given as seen from the path.
        self.path_frames: tuple[PathFrame, PathFrame] | None = None
        self._stabiliser = Stabiliser(vehicle, model)
        self._unsteadied = 0.0  # s of this substep, until the stabiliser has seen its result

    @property
    def holds(self) -> bool:
        return self._body.is_guided

    @property
    def placement(self) -> Pose2D:
        now = self._in_world()
        if not self.path_frames:
            return now
        x, y, _ = self.path_frames[0].to_path((now.x, now.y, 0.0))
        return Pose2D(x, y, now.heading - self.path_frames[0].turn)

    def _in_world(self) -> Pose2D:
        point, back = self._body.point(self._arm), self._body.axes[1]
        if frame := self.frame:
            point, back = frame.levelled(point), frame.level(back)
        return Pose2D(point[0], point[1], atan2(-back[1], -back[0]))

    @property
    def rates(self) -> Pose2D:
        body = self._body
        x, y, _ = self._to_road(body.velocity_at(self._arm))
        turning = dot(self._yaw_axis(), (body.wx, body.wy, body.wz))
        if self.path_frames:
            x, y, _ = self.path_frames[0].relative((x, y, 0.0), body.point(self._arm))
            turning -= self.path_frames[0].turn_rate
        return Pose2D(x, y, turning)

    def hold(self, goal: Pose2D, dt: float, drift: float, demand: float) -> None:
        """Takes the body to `goal` in the next step. The path asks `demand` m/s² of the tyres there."""
        if not self.holds:
            self._take_hold()
        self.goal = goal
        if self.path_frames:
            x, y, _ = self.path_frames[1].to_world((goal.x, goal.y, 0.0))
            goal = Pose2D(x, y, goal.heading + self.path_frames[1].turn)
        now, self._world_goal, self._drift, self.demand = self._in_world(), goal, drift, demand
        turn = remainder(goal.heading - now.heading, tau)
        self._rates = Pose2D((goal.x - now.x) / dt, (goal.y - now.y) / dt, turn / dt)

    def release(self) -> None:
        self._body.is_guided = False
        for wheel in self._vehicle.wheels:
            wheel.guided_steer = None

    def prepare(self, dt: float, time_left: float) -> None:
        if not self.holds:
            return
        body, (x, y, heading), rates = self._body, self._world_goal, self._rates
        self._target = Pose2D(
            x - rates.x * time_left, y - rates.y * time_left, heading - rates.heading * time_left
        )
        self._yaw = body.angular_row(self._yaw_axis())
        left, back = self._unborne()
        share = min(dt / (HANDOVER_TIME * self._model.froude_scale), 1.0)
        self.force = (
            self.force[0] + (self._borne[0] + left - self.force[0]) * share,
            self.force[1] + (self._borne[1] + back - self.force[1]) * share,
        )
        self._load_tyres(dt)
        self._unsteadied = dt
        if self.frame:
            self._press(self.frame, dt)

    def warm_start(self, dt: float) -> None:
        if self.holds:
            x, y, torque = self._residual
            self._body.apply_impulse(self._yaw, torque * dt)
            self._push(x * dt / self._body.mass, y * dt / self._body.mass)

    def solve(self, dt: float) -> float:
        if not self.holds:
            return 0.0
        body, rates = self._body, self._rates
        twist = self._twist()
        vx, vy, _ = self._to_road(body.velocity_at(self._arm))
        self._push(rates.x - vx, rates.y - vy)
        x, y = (rates.x - vx) * body.mass / dt, (rates.y - vy) * body.mass / dt
        self._residual = (self._residual[0] + x, self._residual[1] + y, self._residual[2] + twist / dt)
        return hypot(x, y)

    def solve_position(self) -> None:
        if not self.holds:
            return
        if self._unsteadied:
            self._stabiliser.steady(self._unsteadied, self.frame and rotate(self.frame.rotation, UP))
            self._unsteadied = 0.0
        body, target = self._body, self._target
        turn = remainder(target.heading - self._in_world().heading, tau)
        x, y, _ = self._to_road(self._arm)
        c, s, center = cos(turn), sin(turn), self.frame.levelled(body.center) if self.frame else body.center
        offset = (target.x - center[0] - x * c + y * s, target.y - center[1] - x * s - y * c, 0.0)
        body.shift(self._from_road(offset), self._from_road((0.0, 0.0, turn)))

    def _to_road(self, vector: Vec3) -> Vec3:
        vector = self._body.to_world(vector)
        return self.frame.level(vector) if self.frame else vector

    def _from_road(self, vector: Vec3) -> Vec3:
        return self._body.to_local(rotate(self.frame.rotation, vector) if self.frame else vector)

    def _press(self, frame: RoadFrame, dt: float) -> None:
        """Holds it to a loop where its speed would not, and stands in for any road that the loop lacks."""
        body, gravity = self._body, self._vehicle.world.gravity
        pressing = body.wx * body.vy - dot(gravity, body.axes[2])
        body.accelerate((0.0, 0.0, min(pressing - MIN_PRESSING * length(gravity), 0.0) * dt))
        depth = frame.origin[2] - frame.levelled(body.point(self._arm))[2] - RAIL * self._model.wheelbase
        time = HANDOVER_TIME * self._model.froude_scale
        if depth > 0 or not any(wheel.hit for wheel in self._vehicle.wheels):
            x, y, _ = self._from_road(UP)
            body.wx, body.wy = -y / time, x / time
        if (short := depth / time - self._to_road(body.velocity_at(self._arm))[2]) > 0:
            body.accelerate(self._from_road((0.0, 0.0, short)))

    def _twist(self) -> float:
        """Gives the body its rate of turn, and returns the angular impulse that this took."""
        twist = (self._rates.heading - self._body.speed_along(self._yaw)) / self._yaw.inverse_mass
        self._body.apply_impulse(self._yaw, twist)
        return twist

    def _unborne(self) -> tuple[float, float]:
        """The newtons to the left and backward that the tyres have yet to take over."""
        return self._from_road((self._residual[0], self._residual[1], 0.0))[:2]

    def _take_hold(self) -> None:
        """It begins with the force that the tyres have, so that the body keeps its lean."""
        left = back = 0.0
        for wheel in self._vehicle.wheels:
            c, s, tyre = cos(wheel.steer_angle), sin(wheel.steer_angle), wheel.tyre
            left += tyre.side_force * c + tyre.traction * s
            back += tyre.side_force * s - tyre.traction * c
        self._body.is_guided, self._residual = True, (0.0, 0.0, 0.0)
        self.force = self._borne = (left, back)
        self._stabiliser = Stabiliser(self._vehicle, self._model)

    def _push(self, x: float, y: float) -> None:
        self._body.accelerate(self._from_road((x, y, 0.0)))

    def _yaw_axis(self) -> Vec3:
        """In the body's frame. The spin along it is the rate at which the heading changes."""
        x, y, z = self._from_road(UP)
        level = max(1 - y * y, MIN_LEVEL)
        return (x / level, 0.0, z / level)

    def _load_tyres(self, dt: float) -> None:
        """Shares the force out by load, within the tyres' grip and short of tipping the body over."""
        wheels = self._vehicle.wheels
        load = grip = 0.0
        for wheel in wheels:
            load, grip = load + wheel.load, grip + wheel.load * wheel.tyre.grip
        used = hypot(*self.force) / (grip + TINY)
        left, back = (part / max(used, 1.0) for part in self.force)
        left = within(left, load * self._model.tipping)
        self._borne = (left, back)
        # A kerb takes a great force for a moment. Only what the path asks for makes the tyres slide.
        used = min(used, self.demand * self._body.mass / (grip + TINY))
        for wheel in wheels:
            tyre, share = wheel.tyre, wheel.load / (load + TINY)
            c, s = cos(wheel.steer_angle), sin(wheel.steer_angle)
            tyre.traction, tyre.side_force = (left * s - back * c) * share, (left * c + back * s) * share
            if wheel.load:
                self._roll(wheel, used, dt)
            else:
                if not load:  # The pedals are only for show, so in a flight they leave the wheels alone.
                    tyre.drive = tyre.brake = 0.0
                tyre.spin_freely(dt)

    def _roll(self, wheel: Wheel, used: float, dt: float) -> None:
        """Spins a wheel with the ground, and sets its slip from its motion and the share of grip `used`."""
        tyre, spec = wheel.tyre, wheel.spec
        rim = tyre.speed
        if spec.driven and wheel.mount.arm[1] > 0:
            rim *= 1 + SPIN_UP * abs(sin(self._drift))
        tyre.next_roll = tyre.roll + within(rim - tyre.roll, SPIN_RATE * dt)
        slide = hypot(
            (tyre.speed - tyre.next_roll) * spec.slip_stiffness, tyre.side_speed * spec.cornering_stiffness
        )
        forced = min(tyre.slip_for(used), tyre.peak) if used < 1 else tyre.peak * used * used
        tyre.slip = max(slide / (max(abs(tyre.speed), tyre.crawl) * tyre.grip + TINY), forced)
