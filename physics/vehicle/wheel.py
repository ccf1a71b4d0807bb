"""One wheel: where it is, what it stands on, and the force that it gives the body."""

from math import atan2, cos, hypot, sin, sqrt

from ..queries import Hit, World
from ..vectors import ZERO, Quat, Vec3, add_scaled, cross, dot, length, multiply, scale, sub, unit
from .body import Body, Row
from .contact import Contact
from .probe import STEEPEST, Gap, Probe, Rise
from .spec import VehicleSpec, WheelSpec
from .suspension import Suspension
from .tolerances import SAME_DIRECTION, SAME_SURFACE, SURPRISE, TINY
from .tyre import Tyre

SPIN_INERTIA = 0.04  # of the mass that a wheel carries: the mass at its rim that would be as hard to spin
CAMBER_THRUST = 0.05  # rad of steering that one radian of lean against the ground is worth
TREAD_SHIFT = 4.0  # half widths that the load moves across the tread for each radian of lean
SHOULDER = 0.3  # sine; the most that a kerb's edge pushes along the axle, as the rubber wraps round it
STEEPEST_CATCH_UP = 1.5  # slope of the steepest unforeseen rise that is charged to the body's speed
SLOW = 0.05  # radii a step; below it a wheel can come to rest between two surfaces
FIT = 0.25  # radii that a hub may move up or down to stand on the ground as modelled

Overlap = tuple[Row, float]


class Wheel:
    """The state of a wheel after a step. Attributes without an underscore are for reading."""

    def __init__(
        self, world: World, body: Body, vehicle: VehicleSpec, spec: WheelSpec, share: float, pace: float
    ):
        self.spec, self.share, self._body = spec, share, body
        self._gravity = length(world.gravity)
        self._body_friction = vehicle.body_friction
        self.probe = Probe(world, spec, vehicle.probe)
        self.suspension = Suspension(spec, share * body.mass, self._gravity)
        self.tyre = Tyre(spec, SPIN_INERTIA * share * body.mass, pace)

        x, y, z = spec.center
        offside = x - vehicle.center_of_mass[0]
        self.side = 0.0 if abs(offside) < spec.width / 2 else offside / abs(offside)  # 1 is left
        self._lean, self._toe = spec.camber * (self.side or 1.0), -spec.toe * self.side
        self._half_width = spec.width / 2 if vehicle.probe == "CYLINDER" else 0.0
        standing = spec.radius
        if self._half_width:
            standing = spec.radius * cos(self._lean) + self._half_width * abs(sin(self._lean))
        self._rest = (x, y, standing if abs(standing - z) < FIT * spec.radius else z)
        self.rest_lever = sub(self._rest, vehicle.center_of_mass)

        self.spin_angle = 0.0  # rad about the axle, never wrapped; grows as it rolls forward
        self.steer_angle = 0.0  # rad about Z, so above 0 to the left
        self.restart(0.0)

    def restart(self, speed: float) -> None:
        """Forgets the past, and rolls at `speed` with its suspension at rest."""
        self.hit: Hit | None = None  # what it stands on
        self.load = self.suspension.preload  # N along the contact normal
        self.center = self._body.point(self.rest_lever)
        self.suspension.travel = self.suspension.surprise = self.suspension.bar_force = 0.0
        self.tyre.stop(speed)
        # Travel at the end of the step: as foreseen, and with no ground.
        self._expected, self._lowest = 0.0, -self.suspension.hang()
        self._start = self.center
        self._road: list[Rise] = []  # with the travel at which each is touched; the one that carries it first
        self._walls: list[Gap] = []
        self._wedge: Contact | None = None
        self._favoured = ZERO
        self._rows: tuple[Row, Row, Row] | None = None
        self._slow = False
        self._aim(0.0)

    def take_load(self) -> None:
        """After a restart and a cast, bears what its spring does where it is."""
        self.suspension.surprise = 0.0
        self.load = max(self.suspension.spring_force(), 0.0) if self.hit else 0.0

    @property
    def travel(self) -> float:
        """Metres above its place at rest."""
        return self.suspension.travel

    @property
    def local_center(self) -> Vec3:
        return (self._rest[0], self._rest[1], self._rest[2] + self.suspension.travel)

    @property
    def local_euler(self) -> Vec3:
        """XYZ angles in the body's frame: spin, camber, and steering with toe."""
        return (self.spin_angle, self._lean, self.steer_angle + self._toe)

    @property
    def rotation(self) -> Quat:
        spin = (cos(self.spin_angle / 2), sin(self.spin_angle / 2), 0.0, 0.0)
        return multiply(multiply(self._body.rotation, self._turn), spin)

    @property
    def force(self) -> Vec3:
        """Newtons from the ground, in world space: load and grip together."""
        total = ZERO
        if self._rows:
            for row, size in zip(
                self._rows, (self.load, self.tyre.traction, self.tyre.side_force), strict=True
            ):
                total = add_scaled(total, row[:3], size)
        return self._body.to_world(total)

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

    def steer(self, angle: float) -> None:
        if angle != self.steer_angle:
            self._aim(angle)

    def _aim(self, angle: float) -> None:
        self.steer_angle = angle
        yaw, lean = angle + self._toe, self._lean
        self._axle = (cos(lean) * cos(yaw), cos(lean) * sin(yaw), -sin(lean))
        self._turn = multiply(
            (cos(yaw / 2), 0.0, 0.0, sin(yaw / 2)), (cos(lean / 2), 0.0, sin(lean / 2), 0.0)
        )

    def _hub(self, travel: float) -> Vec3:
        x, y, z = self.rest_lever
        return (x, y, z + travel)

    # ---- Finding the ground

    def ground_travel(self, above: float, below: float) -> Rise | None:
        """The travel at which it would meet the ground, stops aside."""
        body = self._body
        rotation = multiply(body.rotation, self._turn)
        return self.probe.first(body.point(self.rest_lever), rotation, body.axes[2], above, below)

    def cast(self, dt: float, early: float) -> list[Overlap]:
        """Sets it on the ground at the body's new pose, and returns what is still overlapped.

        Scenery stands where it will be in `early` seconds, so the cast moves along with what it stood on.
        """
        body, spec, probe, expected = self._body, self.spec, self.probe, self._expected
        up, rotation = body.axes[2], multiply(body.rotation, self._turn)
        hub = cast_from = body.point(self._hub(expected))
        carried = ZERO
        if self.hit is not None and (
            self.hit.collider.velocity != ZERO or self.hit.collider.angular_velocity != ZERO
        ):
            carried = self.hit.collider.velocity_at(hub)
            cast_from = add_scaled(hub, carried, early)
        below = expected - self._lowest + (abs(body.vz) + spec.radius) * dt + probe.slop

        road = probe.road(cast_from, rotation, up, below, self._slow)
        obstructed = road is None
        if road is None:
            crossed = probe.walls_crossed(
                add_scaled(self._start, carried, early + dt), cast_from, rotation, up
            )
            if overlaps := self._overlaps(crossed, self.suspension.travel):
                self._walls, self.center = crossed, body.point(self._hub(self.suspension.travel))
                return overlaps
            road = probe.road_among_walls(cast_from, rotation, up, below)

        travel = self._lowest
        self._road = []
        for rise, hit in road:
            if dot(hit.normal, up) < STEEPEST:
                travel = max(travel, expected + min(rise, 0.0))
            else:
                travel = max(travel, expected + rise)
                self._road.append((expected + rise, hit))
        overlaps, self._walls = [], []
        if obstructed:
            place = add_scaled(cast_from, up, travel - expected)
            self._walls = probe.walls(place, rotation, [hit for _, hit in self._road])
            overlaps = self._overlaps(self._walls, travel)
        if travel > spec.bump_travel:
            travel = spec.bump_travel
            overlaps += self._overlaps(
                [((travel - at) * dot(h.normal, up), h) for at, h in self._road], travel
            )

        self.suspension.travel, self.suspension.surprise = travel, travel - expected
        self.center = add_scaled(hub, up, travel - expected)
        if len(self._road) > 1:
            self._keep_footing()
        touching = self._road and self._road[0][0] >= travel - probe.slop
        self.hit = self._road[0][1] if touching else None
        return overlaps

    def _overlaps(self, gaps: list[Gap], travel: float) -> list[Overlap]:
        body, slop = self._body, self.probe.slop
        hub = self._hub(travel)
        return [
            (body.row(hub, body.to_local(hit.normal)), -gap - slop) for gap, hit in gaps if gap < -2 * slop
        ]

    def _keep_footing(self) -> None:
        """Of two surfaces that it touches, it stays on the one that bore its weight."""
        (high, first), (low, second) = self._road[:2]
        nearer = dot(second.normal, self._favoured) > dot(first.normal, self._favoured)
        if nearer and high - low < self.probe.slop:
            self._road[:2] = (high, second), (high, first)

    # ---- Forces

    def begin(self, dt: float) -> None:
        """Lays out the contact for this step, and measures how the tyre moves over it."""
        body, tyre, suspension = self._body, self.tyre, self.suspension
        hub = self._hub(suspension.travel)
        self._start = self.center
        if not self._road:
            self._rows, self._slow, self.load = None, False, 0.0
            tyre.speed, tyre.side_speed = dot(body.velocity_at(hub), cross(self._axle, (0.0, 0.0, 1.0))), 0.0
            suspension.begin(0.0, dt)
            return

        touch, hit = self._road[0]
        surface = body.surface_velocity(hit.collider, hit.point, dt)
        motion = body.velocity_at(hub) if surface is ZERO else sub(body.velocity_at(hub), surface)
        normal, leeway = body.to_local(hit.normal), 0.0
        if dot(hit.normal, hit.face_normal) < SAME_DIRECTION:
            normal, leeway = self._over_edge(normal, motion, dt)

        axle = self._axle
        lean = dot(axle, normal)
        forward = scale(cross(axle, normal), 1 / sqrt(max(1 - lean * lean, TINY)))
        spread = self._half_width * min(max(lean * TREAD_SHIFT, -1.0), 1.0)
        lever = add_scaled(add_scaled(hub, cross(axle, forward), self.spec.radius), axle, -spread)
        forward = unit(
            add_scaled(forward, cross(normal, forward), -CAMBER_THRUST * lean) if lean * lean < 1 else forward
        )
        left = cross(normal, forward)
        rows = self._rows = (body.row(lever, normal), body.row(lever, forward), body.row(lever, left))

        self._lift = lift = normal[2]
        self._surface = (
            ZERO if surface is ZERO else (dot(surface, normal), dot(surface, forward), dot(surface, left))
        )
        self._slack = (suspension.travel - touch) * lift / dt - self._surface[0]
        tyre.grip = self.spec.grip * hit.friction
        tyre.speed = body.speed_along(rows[1]) - self._surface[1]
        tyre.side_speed = body.speed_along(rows[2]) - self._surface[2]
        self._slow = hypot(tyre.speed, tyre.side_speed) * dt < SLOW * self.spec.radius
        suspension.begin(-dot(motion, normal), dt)
        suspension.fastest += leeway
        self._motion = motion

    def _over_edge(self, normal: Vec3, motion: Vec3, dt: float) -> tuple[Vec3, float]:
        """The normal that holds over a whole step on an edge, and the speed that the tyre soaks up there."""
        lean = dot(self._axle, normal)
        flat = add_scaled(normal, self._axle, -lean)
        if flat[2] < STEEPEST / 2:
            return normal, 0.0
        radial = unit(flat)
        if abs(lean) > SHOULDER:
            normal = add_scaled(scale(radial, sqrt(1 - SHOULDER**2)), self._axle, SHOULDER * lean / abs(lean))
        # The hub follows an arc to `height` above here. The tangent overshoots, so take a parabola's chord.
        height = self.spec.radius * (1 - radial[2])
        tangent = -(motion[0] * normal[0] + motion[1] * normal[1]) / normal[2] * dt
        if tangent <= TINY:
            return normal, 0.0
        rise = height if tangent > 2 * height else tangent * (1 - tangent / (4 * height))
        chord = unit((normal[0] * rise / tangent, normal[1] * rise / tangent, normal[2]))
        # A rigid wheel on its stop would throw the body far higher than the edge. Rubber does not.
        return chord, max(rise / dt - sqrt(2 * self._gravity * height), 0.0)

    def resume(self, dt: float) -> list[Contact]:
        """Applies the last step's forces as a first guess, and returns its rigid contacts."""
        body, tyre, suspension = self._body, self.tyre, self.suspension
        contacts = [self._against_wall(gap, hit, dt) for gap, hit in self._walls] if self._walls else []
        earlier, self._wedge = self._wedge, None
        if self._rows is None:
            tyre.spin_freely(dt)
            return contacts
        if suspension.bottomed:
            self.load = tyre.traction = tyre.side_force = 0.0
        normal, forward, left = self._rows
        body.push(normal, self.load * dt)
        body.push(forward, tyre.traction * dt)
        body.push(left, tyre.side_force * dt)
        if abs(suspension.surprise) > SURPRISE * self.spec.radius:
            self._catch_up(dt)
        if len(self._road) > 1 and (wedge := self._between_surfaces(dt)):
            if earlier is not None and dot(earlier.normal, wedge.normal) > SAME_SURFACE:
                wedge.resume(earlier, wedge.most, dt)
            self._wedge = wedge
            contacts.append(wedge)
        return contacts

    def _against_wall(self, gap: float, hit: Hit, dt: float) -> Contact:
        body = self._body
        normal = body.to_local(hit.normal)
        lever = body.to_local(sub(hit.point, body.center))
        if abs(dot(normal, self._axle)) < SHOULDER:
            # The tread is a line, and either end of it may be reported. Its middle does not twist the body.
            lever = add_scaled(self._hub(self.suspension.travel), normal, -self.spec.radius)
        surface = body.surface_velocity(hit.collider, hit.point, dt)
        return Contact(body, lever, normal, gap, self._body_friction * hit.friction, surface)

    def _catch_up(self, dt: float) -> None:
        """Ground that rose unforeseen was a slope that should have pushed back. Charges its work now."""
        body, suspension = self._body, self.suspension
        x, y, _ = self._motion
        speed = hypot(x, y)
        run = speed * dt
        if suspension.force > 0 and speed > TINY:
            slope = suspension.surprise * run / (run * run + (SLOW * self.spec.radius) ** 2)
            slope = min(max(slope, -STEEPEST_CATCH_UP), STEEPEST_CATCH_UP)
            impulse = min(suspension.force * slope * dt, self.share * body.mass * speed)
            body.push(body.row(self._hub(suspension.travel), (x / speed, y / speed, 0.0)), -impulse)

    def _between_surfaces(self, dt: float) -> Contact | None:
        """Shares the load between two surfaces, such as road and kerb.

        Moving one newton of the spring's force from the first to the second adds n₂/lift₂ - n₁/lift₁ to
        the force on the body. That is a level push, which can hold until all the load has moved.
        """
        body, (first, one), (second, other) = self._body, *self._road[:2]
        a, b = body.to_local(one.normal), body.to_local(other.normal)
        push = (b[0] / b[2] - a[0] / a[2], b[1] / b[2] - a[1] / a[2], 0.0)
        size = length(push)
        if size < TINY:
            return None
        surface = body.surface_velocity(other.collider, other.point, dt)
        wedge = Contact(body, self._hub(first), scale(push, 1 / size), (first - second) / size, 0.0, surface)
        wedge.most = max(self.suspension.spring_force(), 0.0) * size
        return wedge

    def solve(self, dt: float) -> float:
        """Corrects its forces for the body's present velocity. Returns the newtons that others will feel."""
        if self._rows is None:
            return 0.0
        body, tyre, (normal, forward, left) = self._body, self.tyre, self._rows
        load, traction, side_force = self.load, tyre.traction, tyre.side_force
        give = normal[6] * dt
        self.load = self.suspension.load(
            load * give - body.speed_along(normal) - self._slack, self._lift, give
        )
        body.push(normal, (self.load - load) * dt)
        if self.load:
            give_x, give_y = forward[6] * dt, left[6] * dt
            along = body.speed_along(forward) - self._surface[1] - traction * give_x
            across = body.speed_along(left) - self._surface[2] - side_force * give_y
            tyre.solve(self.load, along, across, give_x, give_y, dt)
        else:
            tyre.spin_freely(dt)
        body.push(forward, (tyre.traction - traction) * dt)
        body.push(left, (tyre.side_force - side_force) * dt)
        if self.suspension.bottomed:
            return abs(self.load - load) + abs(tyre.traction - traction) + abs(tyre.side_force - side_force)
        # A soft contact passes on little of its change, twice over: to the body, and from there to another.
        return (abs(tyre.traction - traction) + abs(tyre.side_force - side_force)) * tyre.stiffness**2

    def finish(self, dt: float) -> None:
        """Turns the wheel, and foresees its travel at the end of the step."""
        tyre, suspension = self.tyre, self.suspension
        tyre.roll = tyre.next_roll
        self.spin_angle += tyre.roll * dt / self.spec.radius
        rate = suspension.free_rate
        self._lowest = suspension.travel + rate * dt
        if self._rows is not None:
            rate = max(rate, (-self._body.speed_along(self._rows[0]) - self._slack) / self._lift)
            moved = self._wedge is not None and self._wedge.load >= self._wedge.most
            self._favoured = self._road[moved][1].normal
        self._expected = min(suspension.travel + rate * dt, self.spec.bump_travel)
