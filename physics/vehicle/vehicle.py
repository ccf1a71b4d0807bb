"""The vehicle as its users see it, and the hitch that links two of them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from math import atan2, cos, dist, inf, isfinite, pi, sin

from .. import checks
from ..checks import Numbers
from ..collision import Collider, World
from ..dynamics.constraint import Constraint
from ..dynamics.impact import ImpactLog
from ..dynamics.joint import BallJoint
from ..dynamics.pair_collider import PairCollider
from ..snapshot import Stateful
from ..vectors import IDENTITY, Quat, Vec3, add, add_scaled, dot, from_rotation_vector, multiply, rotate
from .chassis import Chassis
from .controller import up_of
from .island import Island
from .placement import RestPoseSolver, upright
from .spec import Controls, VehicleSpec

TOP_START_SPEED = 340.0  # m/s
SOUND_GROUND = cos(pi / 6)  # the steepest ground that it is reset on
REFUGE_RINGS, REFUGE_SPOTS = 4, 8  # A reset seeks such ground on these rings, half a body radius apart.
STAND_SPACING = 2.0  # its radii between the remembered places where it stood
COASTING = Controls()


class SimulationError(ArithmeticError):
    """A vehicle's state is no longer finite."""

    bodies: tuple[object, ...] = ()  # the vehicles that were being solved together


class Vehicle(Stateful):
    """Stands at `position`, the ground point under it, and rolls forward at `speed`.

    It starts as modelled, with its springs loaded, unless that would put it in the ground: then it settles.
    """

    name = ""  # for reports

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
        self.chassis = chassis = Chassis(world, spec)
        self._body, self.wheels = chassis.body, chassis.road_wheels
        self.towed_by: Hitch | None = None
        self.tows: list[Hitch] = []
        chassis.body.owner = self
        self._placer = RestPoseSolver(world, chassis, spec.center_of_mass)
        self._stands = (self._start, self._start)  # the last two safe poses, the older first
        self.obstacle: object = None  # the collider or body that it pressed on hardest in the last step
        self._start_over(speed)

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
    def inertia(self) -> Vec3:
        """Moments of inertia about the body's axes, in kg m²."""
        return self._body.inertia

    @property
    def velocity(self) -> Vec3:
        """The velocity of the centre of mass. Set it to give the body a kick."""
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
        return self.chassis.speed

    @property
    def gear(self) -> int:
        """From 1 up, or -1 in reverse."""
        return self.chassis.driveline.drivetrain.gear

    @property
    def rpm(self) -> float:
        return self.chassis.driveline.drivetrain.rpm

    @property
    def lean(self) -> float:
        """Radians by which a two-wheeler leans to the left of the ground's normal. Any other has 0."""
        return self.chassis.controller.lean

    @property
    def has_fallen(self) -> bool:
        """Whether a two-wheeler has lost its balance. It then heeds no controls until `reset`."""
        return self.chassis.controller.has_fallen

    @property
    def crushed_by(self) -> Collider | None:
        """Moving scenery that it had no room to give way to, and that is passing into it."""
        return next(iter(self.chassis.hull.crushers), None)

    @property
    def controls(self) -> Controls:
        """What it really used in the last step: the pedals as applied, and the wheels' share of full lock."""
        return self.chassis.driveline.used()

    def point(self, local: Vec3) -> Vec3:
        """Where a point of its spec's frame is in the world."""
        return add(self.position, rotate(self.rotation, local))

    def step(self, dt: float, controls: Controls = COASTING) -> None:
        """Advances by `dt`. Moving scenery should already stand where it is at the end of that time."""
        dt = checks.time_step(dt)
        if not isinstance(controls, Controls):
            raise ValueError(f"controls must be Controls, not {controls!r}")
        self.chassis.controls, self.chassis.neighbours = controls, ()
        advance_together([self], dt)

    def remember_safe_pose(self) -> None:
        """Keeps two safe poses. Reset tries the older first, because the newer may be at a cliff edge."""
        far = dist(self._stands[1][0], self._body.center) > STAND_SPACING * self.chassis.hull.radius
        if far and self._stands_well(len(self.wheels)):
            self._stands = (self._stands[1], (self.position, self.rotation))

    def place(self, position: Vec3, rotation: Quat, speed: float) -> None:
        """Starts it anew from here, settled on any ground under it."""
        self._start = position, rotation
        self._stands = (self._start, self._start)
        with self._taking_trailers():
            self._start_over(speed)
            self._settle(speed)

    def hang(self, hitch: Vec3, point: Vec3, rotation: Quat, speed: float) -> None:
        """Starts a trailer anew, on its wheels, with the `hitch` of its own frame at a `point`."""
        self._placer.hang(hitch, point, rotation, self.wheels)
        pose = self._body.center, self._body.rotation
        self.chassis.restart(speed)
        self._body.place(*pose)  # Legs that are still down may have pushed it.
        self.chassis.hull.ignore_embedded()

    def settle(self) -> bool:
        """Rests it on its springs on the ground under it, at its present speed. In the air, returns False."""
        if self.towed_by:
            return head_of(self).settle()
        with self._taking_trailers():
            return self._settle(self.speed)

    def reset(self) -> None:
        """Sets it on its wheels, at rest, on the nearest sound ground or else where it last stood."""
        head = head_of(self)
        if head is not self:
            head.reset()
            return
        self._find_refuge()
        for hitch in hitches_behind(self):
            hitch.line_up(0.0)

    @contextmanager
    def _taking_trailers(self) -> Iterator[None]:
        """Lines its trailers up behind it after it has been moved, at the angles that they had."""
        angles = {hitch: hitch.angle for hitch in hitches_behind(self)}
        yield
        for hitch, angle in angles.items():
            hitch.line_up(angle)

    def _find_refuge(self) -> None:
        chassis, placer, up = self.chassis, self._placer, up_of(self.world)
        enough = min(max(len(self.wheels) * 3 // 4, 3), len(self.wheels))
        for position, rotation, reach in [*self._refuges(up)]:
            placer.put(position, upright(rotation, up))
            free = placer.stand(reach) and not chassis.restart(0.0) and not chassis.hull.is_embedded()
            if free and self._stands_well(enough):
                return
        self._start_over(0.0)

    def _start_over(self, speed: float) -> None:
        self._placer.put(*self._start)
        if self.chassis.restart(speed) or self.chassis.hull.is_embedded():
            self._placer.put(*self._start)
            if not self._settle(speed):
                self.chassis.restart(speed)

    def _settle(self, speed: float) -> bool:
        # A model that was built about its middle starts with the ground through its body.
        placer, roof = self._placer, max(z for _, _, z in self.spec.hull)
        if not (placer.stand(placer.reach) or placer.stand(placer.reach, roof)):
            return False
        self.chassis.restart(speed)
        self.chassis.hull.ignore_embedded()
        return True

    def _stands_well(self, wheels: int) -> bool:
        standing = sum(wheel.hit is not None for wheel in self.wheels)
        return standing >= wheels and dot(self._body.axes[2], up_of(self.world)) > SOUND_GROUND

    def _refuges(self, up: Vec3) -> Iterator[tuple[Vec3, Quat, float]]:
        """Poses to try, nearest first, each with how far below it the ground may be."""
        center, spacing = self._body.center, self.chassis.hull.radius / 2
        if isfinite(sum(center) + sum(self.rotation)):
            # The ground is looked for from the height of its centre, so that a roof over it is not found.
            level, lowered = upright(self.rotation, up), add_scaled(center, up, -self._placer.headroom)
            yield lowered, level, inf
            for index in range(REFUGE_RINGS * REFUGE_SPOTS):
                radius, angle = (index // REFUGE_SPOTS + 1) * spacing, 2 * pi * index / REFUGE_SPOTS
                offset = rotate(level, (radius * sin(angle), radius * cos(angle), 0.0))
                if self.world.linecast(center, add(center, offset)) is None:
                    yield add(lowered, offset), level, REFUGE_RINGS * spacing
        for position, rotation in self._stands:
            yield position, rotation, self._placer.reach


class Hitch(Stateful):
    """The link from a tractor to its trailer. `coupling.couple` makes one."""

    def __init__(self, tractor: Vehicle, trailer: Vehicle, joint: BallJoint) -> None:
        self.tractor, self.trailer, self.joint = tractor, trailer, joint
        self.on_tractor = add(joint.arms[0], tractor.spec.center_of_mass)  # m, in the spec's frame
        self.on_trailer = add(joint.arms[1], trailer.spec.center_of_mass)
        self.overloads = False  # whether the weight on it is enough to lift the tractor's far wheels

    @property
    def angle(self) -> float:
        """Radians by which the tractor points to the left of the trailer."""
        x, y, _ = self.tractor.chassis.body.to_local(self.trailer.chassis.body.axes[1])
        return atan2(x, y)

    def line_up(self, angle: float) -> None:
        """Stands the trailer behind its tractor at this angle, as fast as that goes."""
        tractor = self.tractor
        rotation = multiply(tractor.rotation, from_rotation_vector((0.0, 0.0, -angle)))
        point = tractor.chassis.body.point(self.joint.arms[0])
        self.trailer.hang(self.on_trailer, point, rotation, tractor.speed)
        self.joint.restart()
        for vehicle in (tractor, self.trailer):  # A fifth wheel has just rolled each toward the other.
            vehicle.chassis.cast_anew(vehicle.wheels)

    def pass_on_brakes(self) -> None:
        """Brakes the trailer as hard as its tractor. Call it once that has its controls for the step."""
        ahead, chassis = self.tractor.chassis, self.trailer.chassis
        own, brake = chassis.controls, ahead.driveline.pedals(ahead.controls, ahead.speed)[1]
        if brake > own.brake or ahead.controls.handbrake > own.handbrake:
            handbrake = max(own.handbrake, ahead.controls.handbrake)
            chassis.controls = Controls(own.throttle, max(own.brake, brake), own.steer, handbrake)


def head_of(vehicle: Vehicle) -> Vehicle:
    while vehicle.towed_by:
        vehicle = vehicle.towed_by.tractor
    return vehicle


def hitches_behind(vehicle: Vehicle) -> Iterator[Hitch]:
    """Yields the hitches of all that it tows, from front to back."""
    for hitch in vehicle.tows:
        yield hitch
        yield from hitches_behind(hitch.trailer)


def advance_together(
    vehicles: Sequence[Vehicle],
    dt: float,
    constraints: Sequence[Constraint] = (),
    pairs: Sequence[PairCollider] = (),
    log: ImpactLog | None = None,
) -> None:
    """Steps the vehicles as one island, each on the controls that its chassis has."""
    log = log or ImpactLog()
    own = [each for vehicle in vehicles for each in vehicle.chassis.controller.constraints]
    try:
        Island([vehicle.chassis for vehicle in vehicles], [*own, *constraints], pairs, log).advance(dt)
    except ArithmeticError as error:
        failure = SimulationError("the vehicle's motion is no longer finite; check its settings")
        failure.bodies = tuple(vehicles)
        raise failure from error
    for vehicle in vehicles:
        vehicle.chassis.controller.end_step(log, dt)
        vehicle.remember_safe_pose()
        vehicle.obstacle = log.hardest_on(vehicle)
