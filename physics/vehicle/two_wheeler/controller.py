"""The controller of a two-wheeler: a rider who keeps it in balance until it is knocked over."""

from collections.abc import Sequence
from math import atan2, copysign, cos, exp, hypot, inf, radians, sin, sqrt

from ...collision import World
from ...dynamics.constraint import Constraint
from ...dynamics.impact import ImpactLog
from ...dynamics.rigid_body import JacobianRow, RigidBody
from ...tolerances import TINY
from ...vectors import UP, Vec3, add, add_scaled, cross, dot, length, scale, sub, unit, within
from ..base_spec import WheelSpec
from ..controller import Turn, VehicleController, up_of
from ..spec import Controls, VehicleSpec
from ..wheels.wheel import Wheel
from .lean import LeanSteering, balanced_lean
from .pedals import with_care

# Times and speeds grow with the root of the vehicle's size, and those of the lean with that of its height.
PENDULUM = 0.277  # s; √(height / g) for the centre of mass of the two-wheeler that these suit
LEAN_TIME = 0.1  # s; the time constant of the lean, which is critically damped
LEAN_RATE, LEAN_ACCELERATION = 2.0, 12.0  # rad/s and rad/s²; a quicker flick would lift it off its tyres
FEELING_TIME = 0.3  # s in which the rider learns how the turn differs from the one that was meant
WEAVE_SPEED = 25.0  # m/s that add one more `FEELING_TIME`, since at speed yaw says less of the course
WEAVE_TIME = 0.08  # s in which stability control damps, at high speed, yaw that is no part of the turn
WEAVE_STRENGTH = 0.25  # of the front wheel's grip; the most that is used to damp a weave
STRENGTH = 2.0  # the most torque that the rider has, as a multiple of the weight times its height
FELT = 0.1  # N that the solver counts for each N m of change in that torque, when it tests convergence
SPARE_LEAN = radians(5)  # The rider may lean this far beyond `max_lean`, to catch a wobble.
LOOPING = 0.7  # sine of the pitch beyond which it stands square to the ground, whatever the turn
STEEP = 0.3  # cosine; it also stands square to ground that overhangs by more than this

PITCH_TIME = 0.15  # s; the time constant with which the rider levels it in the air
# The most torque on the pitch, in the air or on one wheel, as a share of the weight times its height.
PITCH_STRENGTH = 0.5
NOSE_UP = radians(3), radians(15)  # the least and the most at which the rider holds it in the air
HOP_TIME = 0.1  # s off the ground after which it counts as flying

SIDE_BLOW, END_BLOW = 1.5, 5.0  # m/s that blows from the side, and along it, must add up to for a fall
RECOVERY_TIME = 0.4  # s in which the rider gets over a blow
SKID_SPEED, SKID_SLOPE = 2.0, 0.7  # m/s sideways, and that over the forward speed, at which a tyre is lost
TOPPLED = radians(65)  # from the ground's normal; leaning or rearing further, it is past saving
TOPPLE_RATE = 0.6  # rad/s; the least with which it starts to fall, since no real one is left in balance
SEIZED = 0.05  # This share of the brake stops the wheels after a fall.


class TwoWheelerController(VehicleController, Constraint):
    """A motor on the body's roll, which seeks the lean that the turn asks for. There it has nothing to hold.

    A real rider leans by steering the other way first. The motor's torque stands in for that, and for a foot
    on the ground, so that the user can steer as with a car.
    """

    usual_size = 2.0  # m between the hubs of a two-wheeler that is as quick to answer as the usual car
    leans = True

    def __init__(
        self, world: World, spec: VehicleSpec, body: RigidBody, wheels: Sequence[Wheel], froude_scale: float
    ) -> None:
        super().__init__(world, spec, body, wheels, froude_scale)
        self.bodies, self.constraints = (body,), (self,)
        height, gravity = max(spec.center_of_mass[2], spec.wheels[0].radius), length(world.gravity)
        self._lean_scale = sqrt(height / gravity) / PENDULUM if gravity else froude_scale
        self.lag = 2 * LEAN_TIME * self._lean_scale
        self.restart()

    @staticmethod
    def is_in_fork(wheel: WheelSpec) -> bool:
        return bool(wheel.rake or wheel.fork_offset or wheel.steer)

    def new_steering(self, laden: VehicleSpec, wheels: Sequence[Wheel]) -> LeanSteering:
        self._steering = LeanSteering(laden, wheels, length(self._world.gravity))
        return self._steering

    def restart(self) -> None:
        self.has_fallen, self.lean, self.plan = False, 0.0, None
        self.torque = 0.0  # N m that leans it to the left
        self._turn = Turn(0.0, 0.0)
        self._surprise = 0.0  # m/s² to the left by which it turns more than was meant
        self._speed = 0.0
        self._rate = 0.0  # rad/s of lean that the motor turns at
        self._track_velocity: Vec3 | None = None  # of the rear tyre over the ground, while it is guided
        self._flown = 0.0  # s since a wheel touched the ground
        self._blows = (0.0, 0.0)  # m/s to the left and backward
        self._ground = up_of(self._world)  # the normal of what it last stood on
        self._row: JacobianRow | None = None
        for wheel in self._wheels:
            wheel.lean_by(0.0)

    @property
    def road_axes(self) -> tuple[Vec3, Vec3, Vec3]:
        left, back, up = self._body.axes
        c, s = cos(self.lean), sin(self.lean)
        return add_scaled(scale(left, c), up, s), back, add_scaled(scale(up, c), left, -s)

    def lean_into(self, acceleration: float) -> None:
        """Tips the upright body about its tyres, as if it had long been in a turn of so many m/s²."""
        body, spec = self._body, self._spec
        lean = within(balanced_lean(spec, acceleration, length(self._world.gravity)), spec.max_lean)
        height, spin = spec.center_of_mass[2], body.angular_velocity
        body.shift((height * sin(lean), 0.0, height * (cos(lean) - 1)), (0.0, lean, 0.0))
        body.angular_velocity = spin
        self._feel_ground(0.0)

    def begin_substep(self, controls: Controls, speed: float, dt: float) -> Controls:
        """Measures the lean, and gives the controls as the rider works them."""
        self._speed, self._turn = speed, self.plan or self._steering.coming(controls, speed)
        self._feel_ground(dt)
        if self._body.is_guided:
            self.has_fallen = False
            return controls
        if not self.has_fallen and self._is_lost():
            self._let_go(self.lean)
        if self.has_fallen:
            return Controls(brake=SEIZED, steer=copysign(0.5, -self.lean))
        turning = self._turn.now / (length(self._world.gravity) + TINY)
        return with_care(controls, self._spec, self._wheels, speed, turning)

    def end_step(self, log: ImpactLog, dt: float) -> None:
        """Falls if recent blows add up. Only pushes along the ground count, so a hard landing is none."""
        body, kept = self._body, exp(-dt / (RECOVERY_TIME * self._scale))
        side, end = self._blows[0] * kept, self._blows[1] * kept
        for impact in log.summed():
            if body.owner in (impact.body, impact.other):
                kick = impact.impulse / body.mass * (1 if impact.body is body.owner else -1)
                if self._flown and not body.is_guided and self._has_toppled():
                    self.has_fallen = True
                left, back, _ = self.road_axes
                side, end = side + kick * dot(impact.normal, left), end + kick * dot(impact.normal, back)
        self._blows = (0.0, 0.0) if body.is_guided else (side, end)
        if hypot(self._blows[0] / SIDE_BLOW, self._blows[1] / END_BLOW) > self._scale and not self.has_fallen:
            self._let_go(side)

    def prepare(self, dt: float, time_left: float) -> None:
        if self.has_fallen:
            self._row, self.torque, self._rate = None, 0.0, 0.0
            return
        body, spec, gravity = self._body, self._spec, length(self._world.gravity)
        x, y, z = body.to_local(up_of(self._world))
        level = max(1 - y * y, STEEP)
        turn_rate = (x * body.wx + z * body.wz) / level
        flying = self._flown > HOP_TIME * self._scale
        front, rear = self._wheels
        if not self._flown and (abs(y) > LOOPING or dot(self._ground, up_of(self._world)) < -STEEP):
            error = -self.lean
        else:
            turning = 0.0 if flying else self._expected_turn(turn_rate, (x, y, z), gravity, dt)
            lean = self.lean + balanced_lean(spec, turning, gravity) - atan2(-x, z)
            error = within(lean, spec.max_lean + SPARE_LEAN) - self.lean

        # The spin along this axis is the rate of lean: turning on a hill also spins the body about its Y.
        self._row = body.angular_row((-y * x / level, 1.0, -y * z / level))
        # It goes on from the rate that was wanted, so a jolt is met with all of the rider's strength.
        rate, pace = self._rate, self._lean_scale
        wanted = within(_approach(rate, error, LEAN_TIME * pace, dt), LEAN_RATE / pace)
        self._rate = rate + within(wanted - rate, LEAN_ACCELERATION * dt / pace**2)
        weight = body.mass * gravity * spec.center_of_mass[2]
        self._strength = inf if body.is_guided else STRENGTH * weight
        if flying:
            self._fly(PITCH_STRENGTH * weight * dt, (x, y, z), dt)
        elif bool(front.load) != bool(rear.load) and body.wx * dot(body.axes[1], self._ground) > 0:
            # On one wheel, the rider holds it back from rearing or diving any further.
            pitch = body.angular_row((1.0, 0.0, 0.0))
            body.apply_impulse(pitch, within(-body.wx / pitch.inverse_mass, PITCH_STRENGTH * weight * dt))

    def warm_start(self, dt: float) -> None:
        if self._row is not None:
            self._body.apply_impulse(self._row, self.torque * dt)

    def solve(self, dt: float) -> float:
        body, row = self._body, self._row
        if row is None:
            return 0.0
        wanted = self.torque + (self._rate - body.speed_along(row)) / (row.inverse_mass * dt)
        change = within(wanted, self._strength) - self.torque
        self.torque += change
        body.apply_impulse(row, change * dt)
        return abs(change) * FELT

    def solve_position(self) -> None:
        """A motor has no error of position."""

    def _feel_ground(self, dt: float) -> None:
        """Measures the lean, and shows it to the wheels. Faces tell the tilt better than edges do."""
        body, (front, rear) = self._body, self._wheels
        hits = [hit.face_normal for hit in (front.hit, rear.hit) if hit is not None]
        self._flown = 0.0 if hits else self._flown + dt
        faces = [normal for normal in hits if dot(normal, self._ground) > cos(TOPPLED)]
        if faces:
            ground = add(faces[0], faces[-1])
        else:
            ground = self._ground if self._flown < HOP_TIME * self._scale else up_of(self._world)
        self._ground = unit(add_scaled(self._ground, ground, dt / (FEELING_TIME * self._scale)))
        x, _, z = body.to_local(self._ground)
        self.lean = atan2(-x, z)
        for wheel in self._wheels:
            wheel.lean_by(self.lean)

    def _has_toppled(self) -> bool:
        return dot(self._body.axes[2], self._ground) < cos(TOPPLED)

    def _is_lost(self) -> bool:
        if self._flown:
            return False
        if self._has_toppled():
            return True
        skid = SKID_SPEED * self._scale
        return all(
            abs(wheel.tyre.side_speed) > max(skid, SKID_SLOPE * abs(wheel.tyre.speed))
            for wheel in self._wheels
        )

    def _let_go(self, side: float) -> None:
        self.has_fallen = True
        if abs(self._body.wy) < TOPPLE_RATE / self._scale:
            self._body.wy = copysign(TOPPLE_RATE / self._scale, side)

    def _expected_turn(self, turn_rate: float, up: Vec3, gravity: float, dt: float) -> float:
        """The m/s² to the left that are meant for a moment from now, corrected by what has been felt."""
        body, spec, (front, rear) = self._body, self._spec, self._wheels
        most = (spec.wheels[0].grip if body.is_guided else min(front.tyre.grip, rear.tyre.grip)) * gravity
        now, soon = within(self._turn.now, most), within(self._turn.soon, most)
        felt, before, self._track_velocity = self._speed * turn_rate, self._track_velocity, None
        if body.is_guided:  # A guide may make it drift, so the turn is taken from its track, not its yaw.
            track = (0.0, rear.mount.arm[1], -spec.center_of_mass[2])
            self._track_velocity = body.to_world(body.velocity_at(track))
            felt = dot(sub(self._track_velocity, before), self.road_axes[0]) / dt if before else now
        patience = FEELING_TIME * (self._scale + abs(self._speed) / WEAVE_SPEED)
        self._surprise += (within(felt, most) - now - self._surprise) * dt / patience
        if spec.stability_control and not body.is_guided:
            self._damp_weave(now + self._surprise, turn_rate, up, most, dt)
        return within(soon + self._surprise, most)

    def _damp_weave(self, turning: float, turn_rate: float, up: Vec3, grip: float, dt: float) -> None:
        """Tyres damp yaw less as speed grows. A two-wheeler cannot brake one side, so the rider damps it."""
        body, speed = self._body, self._speed / (WEAVE_SPEED * self._scale)
        if abs(speed) > 1 / 2:
            row = body.angular_row(up)
            change = (
                (turning / self._speed - turn_rate)
                * min(abs(speed) - 1 / 2, 1.0)
                * dt
                / (WEAVE_TIME * self._scale)
            )
            most = WEAVE_STRENGTH * body.mass * grip * abs(self._wheels[0].mount.arm[1]) * dt
            body.apply_impulse(row, within(change / row.inverse_mass, most))

    def _fly(self, most: float, up: Vec3, dt: float) -> None:
        """Stops the yaw, and holds the nose between level and the line of flight, with `most` N m s each."""
        body, time = self._body, PITCH_TIME * self._scale
        velocity = (body.vx, body.vy, body.vz)
        flight = atan2(dot(velocity, up), length(cross(velocity, up)) + SKID_SPEED * self._scale)
        dive = atan2(up[1], hypot(up[0], up[2]))
        wanted = -copysign(1.0, self._speed) * min(max(flight / 2, NOSE_UP[0]), NOSE_UP[1])
        across = cross((0.0, 1.0, 0.0), up if hypot(up[0], up[2]) > STEEP else UP)
        for axis, error in ((unit(across), wanted - dive), (up, 0.0)):
            row = body.angular_row(axis)
            rate = body.speed_along(row)
            body.apply_impulse(
                row, within((_approach(rate, error, time, dt) - rate) / row.inverse_mass, most)
            )


def _approach(rate: float, error: float, time: float, dt: float) -> float:
    """The next rate of a critically damped spring with this time constant, by an implicit step."""
    share = dt / time
    return (rate + error * share / time) / (1 + share) ** 2
