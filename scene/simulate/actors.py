"""A rig while it is simulated: its physics, fed by its controls."""

from abc import ABC, abstractmethod
from dataclasses import replace
from math import atan2, exp, hypot, remainder, tau

from bpy.types import Depsgraph, Scene

from ...physics import Character, CharacterControls, Controls, Simulation, Vehicle, World, vectors
from ...physics.path import CombinationDriver, Follower, MarkError, PathDriver, PathWalker
from ...physics.vectors import Quat, Vec3
from ...physics.vehicle.hitch import head_of
from ...physics.vehicle.layout import front_axle
from ..blender.clock import STEP, Clock
from ..errors import SceneError
from ..notes import Note
from ..paths import reasons
from ..paths.path_settings import PathSettings, ignored_directions, read_course
from ..rig import specs, towing
from ..rig.body_shape import with_parts
from ..rig.inputs import InputReader, Inputs
from ..rig.poses import Pose, PoseBinding, WheelPose
from ..rig.rigs import Rig


class Actor(ABC):
    binding: PoseBinding
    body: Vehicle | Character
    follower: Follower | None = None

    def __init__(self, scene: Scene, rig: Rig, depsgraph: Depsgraph) -> None:
        """Reads the rig as it stands, so the scene must be at its first frame."""
        self.rig, self.name = rig, rig.start.name
        self.unit: float = scene.unit_settings.scale_length  # metres in a unit of the scene
        self.size = specs.metres_per_unit(scene, rig)  # metres in a unit of the body's frame
        self.controls = InputReader(scene, rig.start)
        self.inputs = Inputs()  # of the last step
        self.warnings = ignored_directions(rig.start)
        self.course = None if towing.is_trailer(rig.start) else read_course(scene, rig.start, depsgraph)
        self._clock = Clock.of(scene)
        self.collides: bool = rig.start.wheelcaster.collide_with_rigs
        self.impact_total = 0.0  # as on `Pose`
        self._resets = 0
        home = rig.home()
        self._home: Vec3 = vectors.scale(home.translation[:], self.unit)
        self._home_rotation: Quat = vectors.normalized(home.to_quaternion()[:])

    @property
    def notes(self) -> list[Note]:
        """For the user, once the run is over."""
        notes = self.rig.left_behind() + self.warnings
        if self.course and self.follower:
            notes += reasons.notes(self.rig.start, self.course.name, self.follower, self._clock)
        return notes

    def fit_to_model(self, depsgraph: Depsgraph) -> None:  # noqa: B027
        """Call it before `enter` if there are other rigs to meet, which needs a closer shape."""

    def enter(self, physics: Simulation) -> None:
        """Takes up the starting place."""
        self.physics = physics
        with specs.naming(self.rig.start):
            self.body = physics.add(self._enter(physics.world), self.collides)
        self.body.name = self.name

    def take_up_path(self) -> None:
        """Call it once every rig has entered, and trailers are hitched."""
        if self.course:
            try:
                self.follower = self._follow(self.course, self.controls.setting_off(self._clock))
            except MarkError as error:
                raise SceneError(f'The mark "{error.mark.name}" of "{self.name}" {error.problem}.') from error
            except ValueError as error:
                raise SceneError(
                    f'"{self.course.name}", the path of "{self.rig.start.name}", {error}.'
                ) from error

    def before_step(self, inputs: Inputs) -> Controls | CharacterControls | None:
        """Turns the inputs into its body's controls for the next step, if that body is being simulated."""
        if inputs.reset and not self.inputs.reset:
            self._resets += 1
            self._reset()
        self.inputs = inputs
        return self._controls(inputs)

    def after_step(self) -> None:  # noqa: B027
        """Brings what is not physics up to date."""

    def clear_of_ground(self, pose: Pose) -> Pose:
        """Mends a pose that was blended from those of two steps."""
        return pose

    @abstractmethod
    def pose(self) -> Pose: ...

    @abstractmethod
    def lead(self) -> Vec3:
        """The point that follows a path."""

    @abstractmethod
    def _enter(self, world: World) -> Vehicle | Character: ...

    @abstractmethod
    def _follow(self, course: PathSettings, direction: float) -> Follower: ...

    @abstractmethod
    def _controls(self, inputs: Inputs) -> Controls | CharacterControls: ...

    @abstractmethod
    def _reset(self) -> None: ...


class VehicleActor(Actor):
    towed: tuple[Vec3, ...] = ()  # the hulls of its trailers when they are in line, in its spec's frame

    def __init__(self, scene: Scene, rig: Rig, depsgraph: Depsgraph) -> None:
        super().__init__(scene, rig, depsgraph)
        self.build = specs.read_vehicle(scene, rig, depsgraph)
        self.binding = PoseBinding(rig, self.unit, self.size, self.build.mounts, self.build.ground)
        self._start_speed = rig.start.wheelcaster.start_speed

    def fit_to_model(self, depsgraph: Depsgraph) -> None:
        spec = with_parts(self.rig, self.build.spec, self.size, self.build.ground, depsgraph)
        self.build = replace(self.build, spec=spec)

    def lead(self) -> Vec3:
        if isinstance(self.follower, PathDriver):
            return self.follower.anchor
        car = self.vehicle
        return vectors.add(car.position, vectors.rotate(car.rotation, front_axle(car.spec.wheels)))

    def _follow(self, course: PathSettings, direction: float) -> Follower:
        guided = self.controls.starts_guided(self._clock)
        driver = (CombinationDriver if self.vehicle.tows else PathDriver)(
            self.vehicle,
            course.lines,
            direction,
            course.cornering,
            course.arrival,
            course.marks,
            course.anchor,
            guided,
        )
        for guide in driver.guidance.guides:
            self.physics.add_constraint(guide)
        return driver

    def to_world(self, point: Vec3) -> Vec3:
        """From its spec's frame, as the rig stands at rest."""
        x, y, z = point
        return vectors.add(
            self._home, vectors.rotate(self._home_rotation, (x, y, z + self.build.ground * self.size))
        )

    def from_world(self, point: Vec3) -> Vec3:
        offset = vectors.sub(point, self.to_world(vectors.ZERO))
        return vectors.rotate(vectors.inverse(self._home_rotation), offset)

    def _enter(self, world: World) -> Vehicle:
        position = self.to_world(vectors.ZERO)
        self.vehicle = Vehicle(world, self.build.spec, position, self._home_rotation, self._start_speed)
        self.vehicle.settle()
        return self.vehicle

    def pose(self) -> Pose:
        car = self.vehicle
        wheels = tuple(
            WheelPose(
                wheel.local_center,
                wheel.local_euler,
                wheel.load,
                wheel.slip_ratio,
                wheel.slip_angle,
                wheel.sliding,
                (wheel.hit.point, wheel.hit.normal) if wheel.hit else None,
                bool(wheel.hit and any(wheel.hit.collider.velocity_at(wheel.hit.point))),
                wheel.hit,
            )
            for wheel in car.wheels
        )
        grounded = any(wheel.contact for wheel in wheels)
        return Pose(
            car.position,
            car.rotation,
            car.speed,
            grounded,
            self._resets,
            wheels,
            car.rpm,
            head_of(car).gear,
            controls=car.controls,
            impact_total=self.impact_total,
        )

    def clear_of_ground(self, pose: Pose) -> Pose:
        """Over an edge a hub follows an arc, and a blend takes the chord. Moving scenery has moved on."""
        if self.vehicle.spec.probe != "CYLINDER":
            return pose
        up, wheels = vectors.rotate(pose.rotation, vectors.UP), []
        for wheel, own in zip(pose.wheels, self.vehicle.wheels, strict=True):
            hub = vectors.add(pose.position, vectors.rotate(pose.rotation, wheel.center))
            rise = 0.0 if wheel.carried else own.contact.rise_at(hub, pose.rotation, up)
            wheels.append(wheel._replace(center=vectors.add_scaled(wheel.center, vectors.UP, rise)))
        return pose._replace(wheels=tuple(wheels))

    def _controls(self, inputs: Inputs) -> Controls:
        controls = Controls(inputs.throttle, inputs.brake, inputs.steer, inputs.handbrake)
        if isinstance(self.follower, PathDriver):
            controls = self.follower.controls(STEP, inputs.target_speed, controls, bool(inputs.guided))
        return controls

    def _reset(self) -> None:
        self.vehicle.reset()


class CharacterActor(Actor):
    def __init__(self, scene: Scene, rig: Rig, depsgraph: Depsgraph) -> None:
        super().__init__(scene, rig, depsgraph)
        self.spec = specs.read_character(scene, rig)
        self.binding = PoseBinding(rig, self.unit, self.size)
        # Without keys on `look`, the gaze goes with the body. A live walk sets this, since it will key them.
        self.free_look = self.controls.is_animated("yaw")
        self._start_heading = self._heading = _heading(vectors.rotate(self._home_rotation, (0.0, -1.0, 0.0)))
        self._move = (0.0, 0.0)  # m/s asked for in the last step
        turn_time = rig.start.wheelcaster.character.turn_time
        self._turn_share = 1 - exp(-STEP / turn_time) if turn_time else 1.0

    def lead(self) -> Vec3:
        return self.character.position

    def _follow(self, course: PathSettings, direction: float) -> Follower:
        return PathWalker(
            self.character, course.lines, self._heading - tau / 4, direction, course.arrival, course.marks
        )

    def _enter(self, world: World) -> Character:
        self.character = Character(world, self.spec, self._home)
        return self.character

    def gaze(self, yaw: float) -> float:
        """The heading about Z from -Y that a `look` of this yaw has now."""
        return (self._start_heading if self.free_look else self._heading) + self.character.turn + yaw

    def pose(self) -> Pose:
        walker = self.character
        return Pose(
            walker.position,
            vectors.from_rotation_vector((0.0, 0.0, self._heading + walker.turn)),
            hypot(walker.velocity[0], walker.velocity[1]),
            walker.grounded,
            self._resets,
            height=walker.height,
            look=(self.gaze(self.inputs.yaw), self.inputs.pitch),
            impact_total=self.impact_total,
            ride=walker.ride,
            distance=self.follower.distance if self.follower else 0.0,
        )

    def before_step(self, inputs: Inputs) -> Controls | CharacterControls | None:
        if inputs.teleport and not self.inputs.teleport:
            self._resets += 1
            place = (inputs.teleport_x, inputs.teleport_y, inputs.teleport_z)
            self.character.position = vectors.scale(place, self.unit)
        return super().before_step(inputs)

    def _controls(self, inputs: Inputs) -> CharacterControls:
        move = (inputs.move_x, inputs.move_y)
        if isinstance(self.follower, PathWalker):
            move = self.follower.move(STEP, inputs.target_speed, move)
        self._move = move
        return CharacterControls(move, bool(inputs.jump), bool(inputs.crouch))

    def after_step(self) -> None:
        if any(self._move):
            wanted = _heading((*self._move, 0.0)) - self.character.turn
            self._heading += remainder(wanted - self._heading, tau) * self._turn_share

    def _reset(self) -> None:
        self.character.reset()


def actor_for(scene: Scene, rig: Rig, depsgraph: Depsgraph) -> Actor:
    return (VehicleActor if rig.is_vehicle else CharacterActor)(scene, rig, depsgraph)


def _heading(direction: Vec3) -> float:
    return atan2(direction[0], -direction[1])
