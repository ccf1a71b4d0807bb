"""What the rigs of vehicles and of characters share while they are simulated."""

from abc import ABC, abstractmethod
from dataclasses import replace
from math import tau
from typing import Any

from bpy.types import Depsgraph, Scene

from ....physics import Character, CharacterControls, Controls, Simulation, Vehicle, World, vectors
from ....physics.character.stairs import StairPace
from ....physics.path import Follower, MarkError, Target, TargetError
from ....physics.snapshot import Stateful
from ....physics.vectors import Quat, Vec3
from ...blender.clock import STEP, Clock
from ...blender.time_map import TimeMap
from ...errors import SceneError
from ...notes import Note
from ...paths import reasons
from ...paths.path_settings import ignored_directions, read_course
from ...rig import specs, towing
from ...rig.inputs import InputReader, Inputs
from ...rig.poses import Pose, PoseBinding
from ...rig.rigs import Rig


class ActorState(Stateful):
    """All of an actor that a step changes. A resumed run takes this over, and reads the rest anew."""

    body: Any  # a vehicle or a character, once it has entered

    def __init__(self) -> None:
        self.follower: Follower | None = None
        self.inputs = Inputs()  # of the last step
        self.impact_total = 0.0  # m/s by which hits have changed its velocity, summed
        self.resets = 0  # how often it has jumped to another place
        self.heading = 0.0  # rad about Z of a character, whose capsule has none of its own
        self.stairs = StairPace()  # of a character on a path


class Actor(ABC):
    binding: PoseBinding
    reads_course = True  # It need not, if it is to be given another.

    def __init__(self, scene: Scene, rig: Rig, depsgraph: Depsgraph) -> None:
        """Reads the rig as it stands, so the scene must be at its first frame."""
        self.rig, self.name = rig, rig.start.name
        self.unit: float = scene.unit_settings.scale_length  # metres in a unit of the scene
        self.size = specs.metres_per_unit(scene, rig)  # metres in a unit of the body's frame
        self.controls = InputReader(scene, rig.start)
        self.state = ActorState()
        self.warnings = ignored_directions(rig.start)
        follows = self.reads_course and not towing.is_trailer(rig.start)
        self.course = read_course(scene, rig.start, depsgraph) if follows else None
        self._clock, self._time_map = Clock.of(scene), TimeMap.of(scene)
        self.collides: bool = rig.start.wheelcaster.collide_with_rigs
        home = rig.home()
        self._home: Vec3 = vectors.scale(home.translation[:], self.unit)
        self._home_rotation: Quat = vectors.normalized(home.to_quaternion()[:])

    @property
    def body(self) -> Vehicle | Character:
        return self.state.body

    @property
    def follower(self) -> Follower | None:
        return self.state.follower

    @property
    def inputs(self) -> Inputs:
        return self.state.inputs

    @property
    def clock(self) -> Clock:
        """It counts from the frame at which its follower sets off."""
        return replace(self._clock, first_frame=self._clock.first_frame + self.controls.delay)

    def shown_frame(self, seconds: float) -> int:
        """The frame of the timeline at a time of its follower's."""
        return round(self._time_map.shown(self.clock.first_frame + seconds * self.clock.fps))

    @property
    def notes(self) -> list[Note]:
        """For the user, once the run is over."""
        notes = self.rig.left_behind() + self.warnings
        if self.course and self.follower:
            notes += reasons.notes(self.rig.start, self.course.name, self.follower, self.shown_frame)
        return notes

    def fit_to_model(self, depsgraph: Depsgraph) -> None:  # noqa: B027
        """Reads the model's shape closely, which only other rigs meet. Call it before `enter`."""

    def enter(self, physics: Simulation) -> None:
        """Takes up the starting place."""
        with specs.naming(self.rig.start):
            self.state.body = physics.add(self._enter(physics.world), self.collides)
        self.body.name = self.name

    def take_up_path(self, physics: Simulation) -> None:
        """Call it once every rig has entered, and trailers are hitched."""
        if not (course := self.course):
            return
        try:
            self.state.follower = physics.follow(
                self.body,
                course.lines,
                self.controls.setting_off(self._clock),
                course.marks,
                self.rig.is_vehicle and self.controls.starts_guided(self._clock),
                cornering=course.cornering,
                anchor=course.anchor,
                heading=self.state.heading,
                arrival=course.arrival,
                smoothing=course.smoothing,
            )
        except TargetError as error:
            subject = f'"{course.name}", the target of "{self.name}", {error}'
            if error.time is None:
                raise SceneError(f"{subject}.") from error
            frame = round(self._clock.frame_at(error.time / STEP))
            raise SceneError(
                f"{subject} at frame {frame}. Ease that move, or end the shot before it."
            ) from error
        except MarkError as error:
            raise SceneError(f'The mark "{error.mark.name}" of "{self.name}" {error.problem}.') from error
        except ValueError as error:
            raise SceneError(
                f'"{course.name}", the path of "{self.name}", {error.__cause__ or error}.'
            ) from error
        if isinstance(course.lines, Target):  # It has been stood where its target starts.
            self.state.heading = self.state.follower.place.heading + tau / 4

    def before_step(self, inputs: Inputs) -> Controls | CharacterControls | None:
        """Turns the inputs into its body's controls for the next step, if that body is being simulated."""
        if inputs.reset and not self.inputs.reset:
            self.state.resets += 1
            self.body.reset()
        self.state.inputs = inputs
        if follower := self.state.follower:
            follower.target_speed, follower.guided = inputs.target_speed, bool(inputs.guided)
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
    def _controls(self, inputs: Inputs) -> Controls | CharacterControls: ...
