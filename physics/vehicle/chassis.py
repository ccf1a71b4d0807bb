"""The body, wheels and driveline, stepped together: solve forces, move, then cast the wheels."""

from functools import reduce
from math import ceil, dist, hypot, isfinite, pi, sqrt
from statistics import fmean

import numpy as np

from ..queries import World
from ..vectors import ZERO, Vec3, add, add_scaled, dot, length, scale, unit
from .body import Body, Overlap
from .contact import Contact
from .driveline import Driveline
from .layout import axles, load_shares
from .shell import Shell
from .spec import Controls, VehicleSpec
from .tolerances import CONVERGED, ROUNDING, TINY
from .wheel import Wheel

AIR_DENSITY = 1.225  # kg/m³
CAR_SIZE = 3.2  # m across the wheels, corner to corner, of the car that constants in m/s and s are for
GYRATION = 0.9  # of a solid box's radii of gyration; a vehicle's mass is nearer its middle

LONGEST_SUBSTEP = 1 / 120  # s
FULL_RATE_PACE = 2 / 3  # smaller vehicles than this take shorter substeps
SPRING_PHASE = 0.15  # rad of the fastest spring's cycle in a substep
STRIDE = 0.9  # of the smallest wheel's radius; the farthest that the vehicle moves in a substep
MOST_SUBSTEPS = 20_000  # a second, however fast it goes
TYRE_PASSES, CONTACT_PASSES = 12, 30
HULL_LOOKS, WHEEL_LOOKS = 3, 6  # times in a substep that collisions are looked for anew


class Chassis:
    def __init__(self, world: World, spec: VehicleSpec) -> None:
        self._world, self._spec = world, spec
        centers = [wheel.center for wheel in spec.wheels]
        # Times and speeds go with the square root of size.
        self.pace = pace = sqrt(max(dist(a, b) for a in centers for b in centers) / CAR_SIZE)
        self.body = body = Body(spec.mass, spec.gyration or _gyration(spec))
        shares = zip(spec.wheels, load_shares(spec.wheels, spec.center_of_mass), strict=True)
        self.wheels = tuple(Wheel(world, body, spec, wheel, share, pace) for wheel, share in shares)
        radius = min(wheel.radius for wheel in spec.wheels)
        self.shell = Shell(world, body, spec, radius)

        fastest = max(2 * pi * wheel.frequency * sqrt(1 + wheel.anti_roll) for wheel in spec.wheels)
        self._longest = min(LONGEST_SUBSTEP * min(pace / FULL_RATE_PACE, 1.0), SPRING_PHASE / fastest)
        self._stride = min(STRIDE * radius, self.shell.thickness / 2)
        self._tolerance = CONVERGED * spec.mass * length(world.gravity) / len(self.wheels) + TINY
        self._axles = [[self.wheels[index].suspension for index in row] for row in axles(spec.wheels)]
        for axle in self._axles:
            bar = fmean(spring.stiffness * spring.spec.anti_roll for spring in axle)
            for spring in axle:
                spring.tie(bar, self._longest)

    @property
    def speed(self) -> float:
        body = self.body
        for wheel in self.wheels:
            if (hit := wheel.footing.hit) is not None:
                return dot(hit.collider.velocity_at(body.center), body.axes[1]) - body.vy
        return -body.vy

    def restart(self, speed: float) -> bool:
        """Forgets all motion but `speed`. Returns whether a wheel had to be pushed out of the scenery."""
        body = self.body
        body.velocity = body.angular_velocity = ZERO
        self.shell.restart()
        self.driveline = Driveline(self._spec, self.wheels, length(self._world.gravity), self.pace, speed)
        for wheel in self.wheels:
            wheel.restart(speed)
        pushed = self._cast_wheels(self._longest, 0.0, [])
        self._bend_bars()
        for wheel in self.wheels:
            wheel.take_load()
        forward = scale(body.axes[1], -1)
        if hits := [wheel.hit for wheel in self.wheels if wheel.hit is not None]:
            normal = unit(reduce(add, (hit.normal for hit in hits)))
            if all(hit.normal == hit.face_normal for hit in hits):
                forward = unit(add_scaled(forward, normal, -dot(forward, normal)))
            body.velocity = hits[0].collider.velocity_at(body.center)
            body.angular_velocity = hits[0].collider.angular_velocity
        body.velocity = add_scaled(body.velocity, forward, speed)
        return pushed

    def advance(self, dt: float, controls: Controls) -> None:
        """Raises `OverflowError` if the state stops being finite."""
        body, left = self.body, dt
        while True:
            speed = hypot(body.vx, body.vy, body.vz) + hypot(body.wx, body.wy, body.wz) * self.shell.radius
            if not isfinite(speed * speed + sum(body.center)):
                raise OverflowError
            if left <= 0:
                return
            rate = max(1 / self._longest, min(speed / self._stride, MOST_SUBSTEPS))
            part = left / max(ceil(left * rate - ROUNDING), 1)
            left -= part
            self._substep(part, left, controls)

    def _substep(self, dt: float, early: float, controls: Controls) -> None:
        """Scenery stands where it will be `early` seconds after this substep."""
        body, wheels, speed = self.body, self.wheels, self.speed
        self.driveline.steer(controls, speed, dt)
        self._bend_bars()
        for wheel in wheels:
            wheel.begin(dt)
        self.driveline.drive(controls, speed, dt)

        fall = scale(body.to_local(self._world.gravity), dt)
        self._push_air(dt)
        body.accelerate(fall)
        body.precess(dt)
        contacts: list[Contact] = []
        for wheel in wheels:
            wheel.resume(dt)
            contacts += wheel.footing.contacts(dt)
        self._solve(contacts, dt)
        scrapes = [] if self.shell.is_clear(dt, early) else self._collide(contacts, dt, early)

        held = bool(contacts or scrapes)
        for wheel in wheels:
            wheel.finish(dt)
            held = held or wheel.load > 0
        overlaps = [(contact.rows[0], contact.depth_after(dt) - self.shell.slop) for contact in scrapes]
        # In free flight, moving at the step's mean velocity gives the exact parabola.
        body.move(dt, ZERO if held else scale(fall, -0.5))
        self._cast_wheels(dt, early, overlaps)
        for wheel in wheels:
            wheel.catch_up(dt)

    def _bend_bars(self) -> None:
        for axle in self._axles:
            mean = 0.0
            for spring in axle:
                mean += spring.travel / len(axle)
            for spring in axle:
                spring.bar_force = spring.bar * (spring.travel - mean)

    def _push_air(self, dt: float) -> None:
        body, spec = self.body, self._spec
        pressure = AIR_DENSITY / 2 * dt / spec.mass
        drag = pressure * spec.drag_area * hypot(body.vx, body.vy, body.vz)
        lost = -drag / (1 + drag)
        # Downforce turns the velocity toward the floor, so it does no work. It needs the ground close by.
        grounded = self.wheels[0].load or self.wheels[-1].load
        turn = pressure * spec.downforce_area * body.vy if grounded else 0.0
        body.accelerate((body.vx * lost, body.vy * lost + body.vz * turn, body.vz * lost - body.vy * turn))

    def _solve(self, contacts: list[Contact], dt: float) -> None:
        """Gauss-Seidel, from the last step's forces. Rolling at speed, one pass is enough."""
        for _ in range(CONTACT_PASSES if contacts else TYRE_PASSES):
            change = 0.0
            for wheel in self.wheels:
                change += wheel.solve(dt)
            for contact in contacts:
                change += contact.solve(dt)
            if change < self._tolerance:
                break

    def _collide(self, contacts: list[Contact], dt: float, early: float) -> list[Contact]:
        """Solves again with the hull's contacts. An impact turns the body toward others, so it repeats."""
        body, shell = self.body, self.shell
        scrapes: list[Contact] = []
        for look in range(HULL_LOOKS):
            found = shell.contacts(dt, early)
            velocity, spin = body.velocity, body.angular_velocity
            if not look:
                shell.resume(found, dt)
            if not found or (look and max(contact.depth_after(dt) for contact in found) < shell.reach / 2):
                break
            scrapes += found
            self._solve(contacts + scrapes, dt)
            change = dist(velocity, body.velocity) + dist(spin, body.angular_velocity) * shell.radius
            if change * dt < shell.reach / 2:
                break
        return scrapes

    def _cast_wheels(self, dt: float, early: float, hull: list[Overlap]) -> bool:
        """Casts at the new pose, moving the body out of whatever it overlaps. Returns whether it had to."""
        body = self.body
        if hull and max(depth for _, depth in hull) > 0:
            hull = body.separate([(row, min(depth, self.shell.reach)) for row, depth in hull])
        # Earlier overlaps stay in, so that freeing one wheel does not push another back.
        for look in range(WHEEL_LOOKS):
            overlaps: list[Overlap] = []
            for wheel in self.wheels:
                overlaps += wheel.footing.cast(dt, early)
            if not overlaps or look == WHEEL_LOOKS - 1:
                break
            hull = body.separate([(row, min(depth, 0.0)) for row, depth in hull] + overlaps)
        return look > 0


def _gyration(spec: VehicleSpec) -> Vec3:
    x, y, z = np.ptp([*spec.hull, *(wheel.center for wheel in spec.wheels)], axis=0).tolist()
    return scale((hypot(y, z), hypot(x, z), hypot(x, y)), GYRATION / sqrt(12))
