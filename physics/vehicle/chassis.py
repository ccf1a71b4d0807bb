"""The body, wheels and driveline of one vehicle, and its share of each phase of a substep."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from math import dist, hypot, isfinite, pi, sqrt
from statistics import fmean

import numpy as np

from ..collision import World
from ..dynamics.body_shape import BodyShape
from ..dynamics.constraint import Constraint
from ..dynamics.contact import ContactConstraint
from ..dynamics.hull_collider import HullCollider
from ..dynamics.rigid_body import RigidBody
from ..dynamics.solver import Overlap, separate
from ..snapshot import Stateful
from ..tolerances import TINY
from ..vectors import ZERO, Vec3, add, add_scaled, dot, length, scale, unit
from .controller import VehicleController
from .driveline.driveline import Driveline
from .layout import axles, load_shares, tipping_arm
from .outline import outline_of
from .spec import Controls, VehicleSpec
from .tolerances import CONVERGED
from .two_wheeler.controller import TwoWheelerController
from .wheels.wheel import Wheel

AIR_DENSITY = 1.225  # kg/m³
GYRATION = 0.9  # of a solid box's radii of gyration; a vehicle's mass is nearer its middle

LONGEST_SUBSTEP = 1 / 120  # s
FULL_RATE_SCALE = 2 / 3  # smaller vehicles than this take shorter substeps
SPRING_PHASE = 0.15  # rad of the fastest spring's cycle in a substep
STRIDE = 0.9  # of the smallest wheel's radius; the farthest that the vehicle moves in a substep
MAX_SUBSTEPS = 20_000  # in one second, however fast the vehicle goes
WHEEL_LOOKS = 6  # times in a substep that the wheels are cast anew, to free them of overlaps

PARKED = Controls(handbrake=1.0)  # A trailer that stands on its legs has these controls.
LEG_BRAKE = 1000.0  # times the weight on a trailer's leg; the brake that keeps its small wheel from turning


class Chassis(Stateful):
    def __init__(self, world: World, spec: VehicleSpec) -> None:
        self._world, self._spec = world, spec
        self.laden = spec  # the spec with the weight of any trailers, which the driveline and a driver go by
        supports = (*spec.wheels, *spec.legs)
        centers = [wheel.center for wheel in supports]
        kind = TwoWheelerController if spec.is_two_wheeler else VehicleController
        # Times and speeds go with the square root of size.
        size = max(dist(a, b) for a in centers for b in centers)
        self.froude_scale = froude_scale = sqrt(size / kind.usual_size)
        self.body = body = RigidBody(spec.mass, spec.gyration or _gyration(spec))
        radius = min(wheel.radius for wheel in spec.wheels)
        self.hull = HullCollider(
            world, body, spec.hull, spec.center_of_mass, spec.body_friction, radius, spec.surface
        )

        shares = zip(supports, load_shares(supports, spec.center_of_mass), strict=True)
        # `wheels` are all that it stands on, so they include a trailer's legs while those are down.
        self.wheels = self._supports = tuple(
            Wheel(world, body, spec, wheel, share, froude_scale, self.hull.crushers, kind.is_in_fork(wheel))
            for wheel, share in shares
        )
        self.road_wheels = self.wheels[: len(spec.wheels)]
        self.shape = BodyShape(body, outline_of(spec))
        self.controller = kind(world, spec, body, self.wheels, froude_scale)

        fastest = max(2 * pi * wheel.frequency * sqrt(1 + wheel.anti_roll) for wheel in spec.wheels)
        self._longest = min(
            LONGEST_SUBSTEP * min(froude_scale / FULL_RATE_SCALE, 1.0), SPRING_PHASE / fastest
        )
        self._stride = min(STRIDE * radius, self.hull.thickness / 2)
        self.neighbours: Sequence[BodyShape] = ()  # the other bodies that its wheels may touch in this step
        self.restarts = 0
        self.controls = Controls()  # of the step that is being taken
        self._fall = ZERO  # m/s that gravity gave it in this substep
        self.tolerance = CONVERGED * spec.mass * length(world.gravity) / len(self.wheels) + TINY
        self._axles = [[self.wheels[index].suspension for index in row] for row in axles(spec.wheels)]
        self._tie_bars()

    def _tie_bars(self) -> None:
        for axle in self._axles:
            bar = fmean(spring.stiffness * spring.spec.anti_roll for spring in axle)
            for spring in axle:
                spring.tie(bar, self._longest)

    @property
    def legs(self) -> tuple[Wheel, ...]:
        return self.wheels[len(self.road_wheels) :]

    def carry(self, shares: Sequence[float], towed: float, tipping: float) -> None:
        """Tunes it to bear these shares of its own weight. Legs that get no share are raised.

        It also pulls `towed` kilograms, which tip over at `tipping` g.
        """
        spec, speed, before = self._spec, self.speed, self.wheels
        self.wheels = self._supports[: len(shares)]
        for wheel, share in zip(self.wheels, shares, strict=True):
            wheel.carry(share)
            if wheel not in before:
                wheel.restart(0.0)
                wheel.contact.cast(self._longest, 0.0, ())
            wheel.take_load()
        self._tie_bars()
        (x, y, z), borne = spec.center_of_mass, sum(shares) * spec.mass / (spec.mass + towed)
        ahead = sum(wheel.share for wheel in self.road_wheels if wheel.mount.arm[1] < 0) / sum(shares)
        self.laden = replace(
            spec,
            mass=spec.mass + towed,
            center_of_mass=(x, y, max(z, tipping_arm(spec.wheels, spec.center_of_mass) / tipping)),
            brake_strength=min(spec.brake_strength * borne, spec.brake_strength),
            handbrake_strength=min(spec.handbrake_strength * borne, spec.handbrake_strength),
            brake_balance=min(ahead, 1.0) if spec.hitch else spec.brake_balance,
        )
        self._start_driveline(speed)

    def _start_driveline(self, speed: float) -> None:
        steering = self.controller.new_steering(self.laden, self.road_wheels)
        towed = self.laden.mass - self._spec.mass
        self.driveline = Driveline(self.laden, self.road_wheels, steering, self.froude_scale, speed, towed)

    @property
    def speed(self) -> float:
        body = self.body
        for wheel in self.wheels:
            if (hit := wheel.contact.hit) is not None:
                return dot(hit.collider.velocity_at(body.center, hit.triangle), body.axes[1]) - body.vy
        return -body.vy

    def restart(self, speed: float) -> bool:
        """Clears all motion but `speed`. Returns whether a wheel had to be pushed out of the scenery."""
        body = self.body
        body.velocity = body.angular_velocity = ZERO
        self.hull.restart()
        self.controller.restart()
        self.neighbours, self.restarts = (), self.restarts + 1
        self._start_driveline(speed)
        for wheel in self.wheels:
            wheel.restart(speed)
        pushed = correct_positions([self], (), self._longest, 0.0, [])
        self._apply_anti_roll()
        for wheel in self.wheels:
            wheel.take_load()
        forward = scale(body.axes[1], -1)
        if hits := [wheel.hit for wheel in self.wheels if wheel.hit is not None]:
            normal = unit(reduce(add, (hit.normal for hit in hits)))
            if all(hit.normal == hit.face_normal for hit in hits):
                forward = unit(add_scaled(forward, normal, -dot(forward, normal)))
            body.velocity = hits[0].collider.velocity_at(body.center, hits[0].triangle)
            body.angular_velocity = hits[0].collider.angular_velocity
        body.velocity = add_scaled(body.velocity, forward, speed)
        return pushed

    def land_on_neighbours(self) -> None:
        """Casts airborne wheels again to find a rig under them, since a restart sees only scenery."""
        self.cast_anew([wheel for wheel in self.wheels if wheel.hit is None])

    def cast_anew(self, wheels: Sequence[Wheel]) -> None:
        """Stands these wheels on what is under them, after the body has been placed."""
        for wheel in wheels:
            wheel.contact.restart()
            wheel.contact.cast(self._longest, 0.0, self.neighbours)
            wheel.take_load()

    def substep_rate(self) -> float:
        """The substeps a second that it needs now. Raises `OverflowError` if its state is not finite."""
        body = self.body
        speed = hypot(body.vx, body.vy, body.vz) + hypot(body.wx, body.wy, body.wz) * self.hull.radius
        if not isfinite(speed * speed + sum(body.center)):
            raise OverflowError
        return max(1 / self._longest, min(speed / self._stride, MAX_SUBSTEPS))

    def prepare(self, dt: float) -> None:
        """Steers, lays out the wheels' contacts, and sets their drive and brakes."""
        speed = self.speed
        controls = self.controller.begin_substep(self.controls, speed, dt)
        if self.wheels is not self.road_wheels:
            for leg in self.legs:
                controls, leg.tyre.brake = PARKED, LEG_BRAKE * leg.suspension.preload
        self.driveline.steer(controls, speed, dt)
        self._apply_anti_roll()
        for wheel in self.wheels:
            wheel.prepare(dt)
        self.driveline.drive(controls, speed, dot(self._world.gravity, self.body.axes[1]), dt)

    def apply_forces(self, dt: float) -> None:
        body = self.body
        self._fall = scale(body.to_local(self._world.gravity), dt)
        self._apply_aerodynamics(dt)
        body.accelerate(self._fall)
        body.apply_gyroscopic_torque(dt)

    def yield_to_crushers(self, contacts: list[ContactConstraint], dt: float) -> bool:
        bottomed = any(wheel.load and wheel.suspension.bottomed for wheel in self.wheels)
        return self.hull.yield_to_crushers(contacts, bottomed, dt)

    def integrate(self, dt: float, held: bool) -> None:
        """Moves the body. In free flight, moving at the substep's mean velocity gives the exact parabola."""
        self.body.move(dt, ZERO if held else scale(self._fall, -0.5))

    def _apply_anti_roll(self) -> None:
        for axle in self._axles:
            mean = 0.0
            for spring in axle:
                mean += spring.travel / len(axle)
            for spring in axle:
                spring.bar_force = spring.bar * (spring.travel - mean)

    def _apply_aerodynamics(self, dt: float) -> None:
        body, spec = self.body, self._spec
        pressure = AIR_DENSITY / 2 * dt / spec.mass
        drag = pressure * spec.drag_area * hypot(body.vx, body.vy, body.vz)
        lost = -drag / (1 + drag)
        # Downforce turns the velocity toward the floor, so it does no work. It needs the ground close by.
        grounded = self.wheels[0].load or self.wheels[-1].load
        turn = pressure * spec.downforce_area * body.vy if grounded else 0.0
        body.accelerate((body.vx * lost, body.vy * lost + body.vz * turn, body.vz * lost - body.vy * turn))


def correct_positions(
    members: Sequence[Chassis],
    constraints: Sequence[Constraint],
    dt: float,
    time_left: float,
    overlaps: list[Overlap],
) -> bool:
    """Casts the wheels at the new poses, and moves bodies out of what they overlap.

    Returns whether a wheel had to be pushed out of anything.
    """
    if overlaps and any(overlap.depth > 0 for overlap in overlaps):
        overlaps = separate(overlaps)
    for look in range(WHEEL_LOOKS):
        for constraint in constraints:
            constraint.solve_position()
        found: list[Overlap] = []
        for member in members:
            for wheel in member.wheels:
                found += wheel.contact.cast(dt, time_left, member.neighbours)
        if not found or look == WHEEL_LOOKS - 1:
            break
        # Earlier overlaps stay in, so that freeing one wheel does not push another back.
        overlaps = separate([overlap.limited(0.0) for overlap in overlaps] + found)
    return look > 0


def _gyration(spec: VehicleSpec) -> Vec3:
    x, y, z = np.ptp([*spec.hull, *(wheel.center for wheel in spec.wheels)], axis=0).tolist()
    return scale((hypot(y, z), hypot(x, z), hypot(x, y)), GYRATION / sqrt(12))
