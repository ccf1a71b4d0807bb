"""One wheel: what can be read of it, and the force that it gives the body."""

from collections.abc import Collection
from math import atan2, cos, hypot, sin, sqrt, tan

from ...collision import Collider, Hit, World
from ...dynamics.body_pair import Bodies
from ...dynamics.rigid_body import JacobianRow, RigidBody
from ...snapshot import Stateful
from ...tolerances import TINY
from ...vectors import UP, ZERO, Quat, Vec3, add, add_scaled, cross, dot, length, multiply, scale, sub, unit
from ..base_spec import WheelSpec
from ..spec import VehicleSpec
from ..tolerances import SAME_DIRECTION, TRAVEL_ERROR
from .collision_tester import STEEPEST, WheelCollisionTester
from .fork import ForkCollisionTester, ForkMount
from .mount import Mount
from .suspension import Suspension
from .tyre import Tyre
from .wheel_contact import WheelContact

SPIN_INERTIA = 0.04  # of the mass that a wheel carries: the mass at its rim that would be as hard to spin
CAMBER_THRUST = 0.05  # rad of steering that one radian of lean against the ground is worth
TREAD_SHIFT = 4.0  # half widths that the load moves across the tread for each radian of lean
NARROWEST = 0.2  # of the width of a two-wheeler's tyre; the least that it is cast as
SHOULDER = 0.3  # sine; the most that a kerb's edge pushes along the axle, as the rubber wraps round it
STEEPEST_CATCH_UP = 1.5  # slope of the steepest unforeseen rise that is charged to the body's speed
SLOW = 0.05  # radii a step; below it a wheel is held firmly enough to need solving with care


class Wheel(Stateful):
    """Users may read its properties, `spec`, `load` and `spin_angle`. Only its vehicle uses the rest."""

    def __init__(
        self,
        world: World,
        body: RigidBody,
        vehicle: VehicleSpec,
        spec: WheelSpec,
        share: float,
        froude_scale: float,
        ignored: Collection[Collider],
        in_fork: bool,
    ):
        self.spec, self.share, self._body = spec, share, body
        self._gravity = length(world.gravity)
        self.mount = (ForkMount if in_fork else Mount)(vehicle, spec)
        self.suspension = Suspension(spec, share * body.mass, self._gravity)
        self.tyre = Tyre(spec, SPIN_INERTIA * share * body.mass, froude_scale)
        self._tester = tester = (ForkCollisionTester if in_fork else WheelCollisionTester)(
            world, spec, vehicle.probe, ignored
        )
        self.contact = WheelContact(body, self.mount, self.suspension, tester, vehicle.body_friction)
        self._bodies: Bodies = body  # its vehicle's body, paired with any other body that it stands on
        self.spin_angle = 0.0  # rad about the axle, never wrapped; grows as it rolls forward
        self.load = 0.0  # N along the contact normal
        self.guided_steer: float | None = None  # rad; a guide's angle for it, which overrules the steering
        # The rows point along the normal, forward and to the left.
        self._rows: tuple[JacobianRow, JacobianRow, JacobianRow] | None = None

    @property
    def hit(self) -> Hit | None:
        """What it stands on."""
        return self.contact.hit

    @property
    def center(self) -> Vec3:
        return self.contact.center

    @property
    def rotation(self) -> Quat:
        spin = (cos(self.spin_angle / 2), sin(self.spin_angle / 2), 0.0, 0.0)
        return multiply(multiply(self._body.rotation, self.mount.turn), spin)

    @property
    def travel(self) -> float:
        """Metres above its place at rest."""
        return self.suspension.travel

    @property
    def steer_angle(self) -> float:
        """Radians about Z, so above 0 to the left."""
        return self.mount.steer_angle

    @property
    def local_center(self) -> Vec3:
        return add(self.mount.rest, self.mount.shift(self.suspension.travel))

    @property
    def local_euler(self) -> Vec3:
        """XYZ angles in the body's frame: spin, camber, and steering with toe."""
        return (self.spin_angle, self.mount.lean, self.mount.yaw)

    @property
    def force(self) -> Vec3:
        """Newtons from the ground, in world space: load and grip together."""
        if self._rows is None:
            return ZERO if self.hit is None else scale(self.hit.normal, self.load)
        normal, forward, left = (row.direction for row in self._rows)
        total = add_scaled(scale(normal, self.load), forward, self.tyre.traction)
        return self._body.to_world(add_scaled(total, left, self.tyre.side_force))

    @property
    def slip_ratio(self) -> float:
        """Above 0 in wheelspin, and -1 when locked at speed."""
        tyre = self.tyre
        return (tyre.roll - tyre.speed) / max(abs(tyre.speed), tyre.crawl) if self.load else 0.0

    @property
    def slip_angle(self) -> float:
        """Radians by which it moves to the left of where it points."""
        tyre = self.tyre
        return atan2(tyre.side_speed, max(abs(tyre.speed), tyre.crawl)) if self.load else 0.0

    @property
    def sliding(self) -> float:
        """0 up to the peak of grip, rising to 1 at twice that slip."""
        return min(max(self.tyre.slip / self.tyre.peak - 1, 0.0), 1.0)

    def restart(self, speed: float) -> None:
        """Clears its state, and sets it rolling straight at `speed`."""
        self.mount.aim(0.0)
        self.contact.restart()
        self.tyre.restart(speed)
        self._rows = None

    def lean_by(self, lean: float) -> None:
        """Tells a two-wheeler's wheel how far the body leans.

        A round crown stands as high as a cylinder of tan(lean / 2) times its width. A flat tread widens the
        cast, but does not move the load outward, since a tyre that is modelled square stands for a round one.
        """
        mount, width = self.mount, self.spec.width
        mount.body_lean, crown = (cos(lean), sin(lean)), min(abs(tan(lean / 2)), 1.0)
        half_width = width / 2 * max(crown, NARROWEST)
        if mount.half_width and mount.half_width != half_width:
            mount.half_width = half_width
            self._tester.set_width(2 * half_width + (width - 2 * half_width) * self.spec.flat_tread)

    def carry(self, share: float) -> None:
        """Tunes it to bear this many times the body's weight."""
        self.share, self.tyre.mass = share, SPIN_INERTIA * share * self._body.mass
        self.suspension.carry(share * self._body.mass, self._gravity)

    def take_load(self) -> None:
        """Sets the load to the spring's force at the present travel. It follows a restart and a cast."""
        self.suspension.travel_error = 0.0
        self.load = max(self.suspension.spring_force(), 0.0) if self.hit else 0.0

    def prepare(self, dt: float) -> None:
        """Lays out the contact for this step, and measures how the tyre moves over it."""
        body, tyre, suspension, mount = self._body, self.tyre, self.suspension, self.mount
        if self.guided_steer is not None:
            mount.aim(self.guided_steer)
        hub = mount.hub(suspension.travel)
        self._motion = motion = body.velocity_at(hub)
        if not self.contact.road:
            self._rows, self._bodies, self.contact.slow, self.load = None, body, False, 0.0
            tyre.speed, tyre.side_speed = dot(motion, cross(mount.axle, UP)), 0.0
            suspension.prepare(0.0, dt)
            return

        touch, hit = self.contact.road[0]
        surface = body.surface_velocity(hit.collider, hit.triangle, hub, dt)
        if surface is not ZERO:
            self._motion = motion = sub(motion, surface)
        normal, leeway = body.to_local(hit.normal), 0.0
        if hit.normal is not hit.face_normal and dot(hit.normal, hit.face_normal) < SAME_DIRECTION:
            normal, leeway = self._over_edge(normal, motion, dt)
        if body.is_guided:  # A guide forces it into steep faces and past its stop. Neither may throw it.
            normal, touch = UP if body.passes_through(normal) else normal, min(touch, suspension.travel)
        arm, forward, left = self._patch(hub, normal)
        self._bodies = bodies = self.contact.against(hit.collider)
        self._rows = rows = (bodies.row(arm, normal), bodies.row(arm, forward), bodies.row(arm, left))
        if bodies is not body:
            surface = ZERO  # The rows of a pair measure the ground's motion themselves.
        elif surface is not ZERO:
            surface = body.surface_velocity(hit.collider, hit.triangle, arm, dt)
            surface = (dot(surface, normal), dot(surface, forward), dot(surface, left))

        self._surface = surface
        self._slack = (suspension.travel - touch) * normal[2] / dt - surface[0]
        tyre.grip = self.spec.grip * hit.friction
        tyre.speed = bodies.speed_along(rows[1]) - surface[1]
        tyre.side_speed = bodies.speed_along(rows[2]) - surface[2]
        self.contact.slow = hypot(tyre.speed, tyre.side_speed) * dt < SLOW * self.spec.radius
        suspension.prepare(-dot(motion, normal), dt)
        suspension.fastest += leeway

    def _patch(self, hub: Vec3, normal: Vec3) -> tuple[Vec3, Vec3, Vec3]:
        """Where the ground's force acts, and the directions along the ground forward and to the left.

        A leaning cylinder touches at one rim or the other. Here the load moves over gradually, as on rubber.
        """
        (ax, ay, az), (nx, ny, nz), (x, y, z) = self.mount.axle, normal, hub
        lean = ax * nx + ay * ny + az * nz
        level = 1 / sqrt(1 + TINY - lean * lean)
        fx, fy, fz = (ay * nz - az * ny) * level, (az * nx - ax * nz) * level, (ax * ny - ay * nx) * level
        lx, ly, lz = (ax - nx * lean) * level, (ay - ny * lean) * level, (az - nz * lean) * level
        down, shift = self.spec.radius * level, lean * TREAD_SHIFT
        across = down * lean - self.mount.half_width * (1.0 if shift > 1 else -1.0 if shift < -1 else shift)
        arm = (x - nx * down + ax * across, y - ny * down + ay * across, z - nz * down + az * across)
        c, s = cos(CAMBER_THRUST * lean), sin(CAMBER_THRUST * lean)
        forward = (fx * c - lx * s, fy * c - ly * s, fz * c - lz * s)
        return arm, forward, (lx * c + fx * s, ly * c + fy * s, lz * c + fz * s)

    def _over_edge(self, normal: Vec3, motion: Vec3, dt: float) -> tuple[Vec3, float]:
        """The normal that holds over a whole step on an edge, and the speed that the tyre soaks up there."""
        axle = self.mount.axle
        lean = dot(axle, normal)
        flat = add_scaled(normal, axle, -lean)
        if flat[2] < STEEPEST / 2:
            return normal, 0.0
        radial = unit(flat)
        if abs(lean) > SHOULDER:
            normal = add_scaled(scale(radial, sqrt(1 - SHOULDER**2)), axle, SHOULDER * lean / abs(lean))
        # The hub follows an arc to `height` above here. The tangent overshoots, so take a parabola's chord.
        height = self.spec.radius * max(1 - radial[2], 0.0)
        tangent = -(motion[0] * normal[0] + motion[1] * normal[1]) / normal[2] * dt
        if tangent <= TINY:
            return normal, 0.0
        rise = height if tangent > 2 * height else tangent * (1 - tangent / (4 * height))
        chord = unit((normal[0] * rise / tangent, normal[1] * rise / tangent, normal[2]))
        # A rigid wheel on its stop would throw the body far higher than the edge. Rubber does not.
        return chord, max(rise / dt - sqrt(2 * self._gravity * height), 0.0)

    def warm_start(self, dt: float) -> None:
        """Applies the last step's forces, as a first guess."""
        tyre = self.tyre
        if self._rows is None:
            tyre.spin_freely(dt)
        elif self.suspension.bottomed:
            self.load = tyre.traction = tyre.side_force = 0.0
        else:
            self._bodies.apply_impulses(self._rows, self.load * dt, tyre.traction * dt, tyre.side_force * dt)

    def solve(self, dt: float) -> float:
        """Corrects its forces for the body's present velocity. Returns the change that needs another pass."""
        if self._rows is None:
            return 0.0
        body, tyre, (normal, forward, left) = self._bodies, self.tyre, self._rows
        load, traction, side_force = self.load, tyre.traction, tyre.side_force
        compliance = normal.inverse_mass * dt
        self.load = self.suspension.load(
            load * compliance - body.speed_along(normal) - self._slack, normal.z, compliance
        )
        body.apply_impulse(normal, (self.load - load) * dt)
        if self._body.is_guided:  # The guide has set the tyre's forces and spin.
            return abs(self.load - load) if self.suspension.bottomed else 0.0
        if self.load:
            compliance_x, compliance_y = forward.inverse_mass * dt, left.inverse_mass * dt
            along = body.speed_along(forward) - self._surface[1] - traction * compliance_x
            across = body.speed_along(left) - self._surface[2] - side_force * compliance_y
            tyre.solve(self.load, along, across, compliance_x, compliance_y, dt)
        else:
            tyre.spin_freely(dt)
        traction, side_force = tyre.traction - traction, tyre.side_force - side_force
        body.apply_impulse(forward, traction * dt)
        body.apply_impulse(left, side_force * dt)
        # A spring and a rolling tyre are soft: what one changes hardly alters what the others should do.
        if self.suspension.bottomed:
            return abs(self.load - load) + abs(traction) + abs(side_force)
        return abs(traction) + abs(side_force) if self.contact.slow else 0.0

    def finish(self, dt: float) -> None:
        """Turns the wheel, and foresees its travel at the end of the step."""
        tyre, suspension = self.tyre, self.suspension
        tyre.roll = tyre.next_roll
        self.spin_angle += tyre.roll * dt / self.spec.radius
        rate = free = suspension.free_rate
        if self._rows is not None:
            normal = self._rows[0]
            rate = max(free, (-self._bodies.speed_along(normal) - self._slack) / normal.z)
        expected = min(suspension.travel + rate * dt, self.spec.bump_travel)
        self.contact.foresee(expected, suspension.travel + free * dt)

    def catch_up(self, dt: float) -> None:
        """If the spring compressed more than predicted, slow the body by that work: bumps add no energy."""
        body, suspension, radius = self._bodies, self.suspension, self.spec.radius
        if abs(suspension.travel_error) < TRAVEL_ERROR * radius:
            return
        x, y, _ = self._motion
        speed, force = hypot(x, y), suspension.spring_force() + suspension.late_damping(dt)
        if force > 0 and speed > TINY:
            run = speed * dt
            slope = suspension.travel_error * run / (run * run + (SLOW * radius) ** 2)
            slope = min(max(slope, -STEEPEST_CATCH_UP), STEEPEST_CATCH_UP)
            impulse = min(force * slope * dt, self.share * self._body.mass * speed)
            body.apply_impulse(
                body.row(self.mount.hub(suspension.travel), (x / speed, y / speed, 0.0)), -impulse
            )
