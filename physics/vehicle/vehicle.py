"""The vehicle: a rigid body, its wheels and its driveline, stepped together."""

from collections.abc import Iterator
from functools import reduce
from math import ceil, cos, dist, hypot, inf, isfinite, pi, sin, sqrt
from statistics import fmean

import numpy as np

from .. import checks
from ..checks import Numbers
from ..queries import World
from ..vectors import IDENTITY, ZERO, Quat, Vec3, add, add_scaled, dot, length, rotate, scale, unit
from .body import Body
from .contact import Contact
from .driveline import Driveline
from .layout import axles, load_shares
from .placement import Placer, up_of, upright
from .shell import Shell
from .spec import Controls, VehicleSpec
from .tolerances import CONVERGED, ROUNDING
from .wheel import Overlap, Wheel

AIR_DENSITY = 1.225  # kg/m³
CAR_SIZE = 3.2  # m across the wheels, corner to corner, of the car that constants in m/s and s are for
GYRATION = 0.9  # of a solid box's radii of gyration; a vehicle's mass is nearer its middle
TOP_START_SPEED = 340.0  # m/s

LONGEST_SUBSTEP = 1 / 120  # s
SPRING_PHASE = 0.15  # rad of the fastest spring's cycle in a substep
STRIDE = 0.9  # of the smallest wheel's radius; the farthest that the vehicle moves in a substep
MOST_SPLITS = 64  # times that speed may shorten a substep
TYRE_PASSES, CONTACT_PASSES = 12, 30
HULL_LOOKS, WHEEL_LOOKS = 3, 5  # times in a substep that collisions are looked for anew

FOOTING_SPACING = 2.0  # vehicle radii between the remembered places where it stood
SOUND_GROUND = cos(pi / 6)


class SimulationError(ArithmeticError):
    """The vehicle's state is no longer finite."""


class Vehicle:
    """Stands at `position`, the ground point under it, and rolls forward at `speed`.

    It starts as modelled, with its springs loaded, unless that would put it in the ground: then it settles.
    """

    def __init__(
        self,
        world: World,
        spec: VehicleSpec,
        position: Numbers,
        rotation: Numbers = IDENTITY,
        speed: float = 0.0,
    ) -> None:
        if not isinstance(spec, VehicleSpec):
            raise ValueError(f"spec must be a VehicleSpec, not {spec!r}")
        self._start = checks.vector("position", position), checks.rotation("rotation", rotation)
        speed = checks.number("speed", speed, -TOP_START_SPEED, TOP_START_SPEED)
        self.world, self.spec = world, spec
        centers = [wheel.center for wheel in spec.wheels]
        self._pace = sqrt(max(dist(a, b) for a in centers for b in centers) / CAR_SIZE)
        self._body = body = Body(spec.mass, spec.gyration or _gyration(spec))
        shares = load_shares(spec.wheels, spec.center_of_mass)
        self.wheels = tuple(
            Wheel(world, body, spec, wheel, share, self._pace)
            for wheel, share in zip(spec.wheels, shares, strict=True)
        )
        self._axles = [[self.wheels[index].suspension for index in row] for row in axles(spec.wheels)]
        for axle in self._axles:
            bar = fmean(spring.stiffness * spring.spec.anti_roll for spring in axle)
            for spring in axle:
                spring.bar = bar

        radius = min(wheel.radius for wheel in spec.wheels)
        self._shell = Shell(world, body, spec, radius)
        self._placer = Placer(world, body, self.wheels, spec.center_of_mass)
        self._stride = min(STRIDE * radius, self._shell.thickness / 2)
        fastest = max(2 * pi * wheel.frequency * sqrt(1 + wheel.anti_roll) for wheel in spec.wheels)
        self._substep_length = min(LONGEST_SUBSTEP * min(1.5 * self._pace, 1.0), SPRING_PHASE / fastest)
        self._tolerance = CONVERGED * spec.mass * max(length(world.gravity), 1.0) / len(self.wheels)
        self._footings = [self._start, self._start]

        self._placer.put(*self._start)
        if (self._restart(speed) or self._shell.is_embedded()) and not self.settle():
            self._placer.put(*self._start)
            self._restart(speed)

    @property
    def position(self) -> Vec3:
        return self._placer.position

    @property
    def rotation(self) -> Quat:
        return self._body.rotation

    @property
    def center_of_mass(self) -> Vec3:
        return self._body.center

    @property
    def velocity(self) -> Vec3:
        """Of the centre of mass. Set it to give the body a kick."""
        return self._body.velocity

    @velocity.setter
    def velocity(self, velocity: Numbers) -> None:
        self._body.velocity = checks.vector("velocity", velocity)

    @property
    def angular_velocity(self) -> Vec3:
        return self._body.angular_velocity

    @angular_velocity.setter
    def angular_velocity(self, spin: Numbers) -> None:
        self._body.angular_velocity = checks.vector("angular_velocity", spin)

    @property
    def speed(self) -> float:
        """Metres a second forward, over whatever it stands on."""
        body = self._body
        for wheel in self.wheels:
            if wheel.hit is not None:
                return dot(wheel.hit.collider.velocity_at(body.center), body.axes[1]) - body.vy
        return -body.vy

    @property
    def gear(self) -> int:
        """From 1 up, or -1 in reverse."""
        return self._driveline.drivetrain.gear

    @property
    def rpm(self) -> float:
        return self._driveline.drivetrain.rpm

    # ---- Placing

    def settle(self) -> bool:
        """Rests it on its springs on the ground under it, at its present speed. In the air, returns False."""
        speed = self.speed
        if not self._placer.stand(self._placer.reach):
            return False
        self._restart(speed)
        if any(wheel.hit for wheel in self.wheels):
            self._shell.ignore_embedded()
        return True

    def reset(self) -> None:
        """Sets it on its wheels, at rest, on the nearest sound ground or else where it last stood."""
        up = up_of(self.world)
        for position, rotation, reach in self._refuges(up):
            self._placer.put(position, upright(rotation, up))
            if self._placer.stand(reach) and not self._restart(0.0) and self._is_sound(up):
                return
        self._placer.put(*self._start)
        self._restart(0.0)
        self.settle()

    def _refuges(self, up: Vec3) -> list[tuple[Vec3, Quat, float]]:
        body, spacing = self._body, self._shell.radius / 2
        places = []
        if isfinite(sum(body.center) + sum(body.rotation)):
            level = upright(body.rotation, up)
            for offset in _rings(spacing):
                spot = add(body.center, rotate(level, offset))
                if offset == ZERO or self.world.linecast(body.center, spot) is None:
                    # Looking down from the centre of mass, the roof that it is under is not taken for ground.
                    origin = add_scaled(spot, up, -self._placer.headroom)
                    places.append((origin, level, inf if offset == ZERO else 4 * spacing))
        return places + [(position, rotation, self._placer.reach) for position, rotation in self._footings]

    def _is_sound(self, up: Vec3) -> bool:
        standing = sum(wheel.hit is not None for wheel in self.wheels)
        return (
            standing >= max(len(self.wheels) * 3 // 4, 3)
            and dot(self._body.axes[2], up) > SOUND_GROUND
            and not self._shell.is_embedded()
        )

    def _restart(self, speed: float) -> bool:
        """Forgets all motion but `speed`. Returns whether a wheel had to be pushed out of the scenery."""
        body, dt = self._body, self._substep_length
        body.velocity = body.angular_velocity = ZERO
        self._shell.restart()
        self._driveline = Driveline(self.spec, self.wheels, length(self.world.gravity), self._pace)
        self._driveline.drivetrain.restart(speed)
        for wheel in self.wheels:
            wheel.restart(speed)
        overlapped = self._cast_wheels(dt, 0.0, [])
        self._bend_bars()
        hits = [wheel.hit for wheel in self.wheels if wheel.hit is not None]
        for wheel in self.wheels:
            wheel.take_load()
        forward = scale(body.axes[1], -1)
        if hits:
            normal = unit(reduce(add, (hit.face_normal for hit in hits)))
            forward = unit(add_scaled(forward, normal, -dot(forward, normal)))
            body.velocity = hits[0].collider.velocity_at(body.center)
            body.angular_velocity = hits[0].collider.angular_velocity
        body.velocity = add_scaled(body.velocity, forward, speed)
        return overlapped

    # ---- Stepping

    def step(self, dt: float, controls: Controls = Controls()) -> None:  # noqa: B008 (it is frozen)
        """Advances by `dt`. Moving scenery should already stand where it is at the end of that time."""
        left = checks.time_step(dt)
        if not isinstance(controls, Controls):
            raise ValueError(f"controls must be Controls, not {controls!r}")
        body, longest = self._body, self._substep_length
        try:
            while left > 0:
                speed = (
                    hypot(body.vx, body.vy, body.vz) + hypot(body.wx, body.wy, body.wz) * self._shell.radius
                )
                if not isfinite(speed + sum(body.center)):
                    raise OverflowError
                rate = min(max(1 / longest, speed / self._stride), MOST_SPLITS / longest)
                part = left / max(ceil(left * rate - ROUNDING), 1)
                left -= part
                self._substep(part, left, controls)
            if not isfinite(sum(body.center) + sum(body.rotation) + body.vx + body.vy + body.vz):
                raise OverflowError
        except ArithmeticError as error:
            raise SimulationError("the vehicle's motion is no longer finite; check its settings") from error
        self._note_footing()

    def _substep(self, dt: float, early: float, controls: Controls) -> None:
        """Scenery stands where it will be `early` seconds after this substep."""
        body, wheels, speed = self._body, self.wheels, self.speed
        self._driveline.steer(controls, speed, dt)
        self._bend_bars()
        for wheel in wheels:
            wheel.begin(dt)
        self._driveline.drive(controls, speed, dt)

        fall = scale(body.to_local(self.world.gravity), dt)
        self._push_air(dt)
        body.accelerate(fall)
        body.precess(dt)
        contacts = [contact for wheel in wheels for contact in wheel.resume(dt)]
        self._solve(contacts, dt)
        scrapes = [] if self._shell.is_clear(dt, early) else self._collide(contacts, dt, early)

        for wheel in wheels:
            wheel.finish(dt)
        overlaps = [(contact.rows[0], contact.depth_after(dt) - self._shell.slop) for contact in scrapes]
        if scrapes or any(wheel.load for wheel in wheels):
            body.move(dt)
        else:
            body.move(dt, scale(fall, -0.5))  # In free flight, the mean velocity gives the exact parabola.
        self._cast_wheels(dt, early, overlaps)

    def _bend_bars(self) -> None:
        for axle in self._axles:
            mean = sum([spring.travel for spring in axle]) / len(axle)
            for spring in axle:
                spring.bar_force = spring.bar * (spring.travel - mean)

    def _push_air(self, dt: float) -> None:
        body, spec = self._body, self.spec
        pressure = AIR_DENSITY / 2 * dt / spec.mass
        drag = pressure * spec.drag_area * hypot(body.vx, body.vy, body.vz)
        lost = -drag / (1 + drag)
        # Downforce is a turn of the velocity toward the floor, so it does no work, and it needs the ground.
        turn = (
            pressure * spec.downforce_area * body.vy if self.wheels[0].load or self.wheels[-1].load else 0.0
        )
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
        """Solves again with the hull's contacts. An impact turns the body toward others, so it looks again."""
        body, shell = self._body, self._shell
        scrapes: list[Contact] = []
        for look in range(HULL_LOOKS):
            found = shell.contacts(dt, early)
            velocity, spin = (body.vx, body.vy, body.vz), (body.wx, body.wy, body.wz)
            if not look:
                shell.resume(found, dt)
            elif all(contact.depth_after(dt) < shell.reach / 2 for contact in found):
                break
            if not found:
                break
            scrapes += found
            self._solve(contacts + scrapes, dt)
            change = (
                dist(velocity, (body.vx, body.vy, body.vz))
                + dist(spin, (body.wx, body.wy, body.wz)) * shell.radius
            )
            if change * dt < shell.reach / 2:
                break
        return scrapes

    def _cast_wheels(self, dt: float, early: float, hull: list[Overlap]) -> bool:
        """Casts at the new pose, moving the body out of whatever it overlaps. Returns whether it had to."""
        body = self._body
        if hull and max(depth for _, depth in hull) > 0:
            hull = body.separate([(row, min(depth, self._shell.reach)) for row, depth in hull])
        for look in range(WHEEL_LOOKS):
            overlaps = [overlap for wheel in self.wheels for overlap in wheel.cast(dt, early)]
            if not overlaps or look == WHEEL_LOOKS - 1:
                break
            body.separate(hull + overlaps)
            hull = []
        return look > 0

    def _note_footing(self) -> None:
        """Keeps the last two places where it stood well. The older is back from any brink."""
        far = dist(self._footings[1][0], self._body.center) > FOOTING_SPACING * self._shell.radius
        if (
            far
            and all(wheel.hit for wheel in self.wheels)
            and dot(self._body.axes[2], up_of(self.world)) > SOUND_GROUND
        ):
            self._footings = [self._footings[1], (self.position, self.rotation)]


def _gyration(spec: VehicleSpec) -> Vec3:
    x, y, z = np.ptp([*spec.hull, *(wheel.center for wheel in spec.wheels)], axis=0).tolist()
    return scale((hypot(y, z), hypot(x, z), hypot(x, y)), GYRATION / sqrt(12))


def _rings(spacing: float) -> Iterator[Vec3]:
    """Level offsets, nearest first."""
    yield ZERO
    for ring in range(1, 5):
        for eighth in range(8):
            yield (ring * spacing * sin(eighth * pi / 4), ring * spacing * cos(eighth * pi / 4), 0.0)
