"""A character's rig while it is simulated."""

from math import atan2, exp, hypot, remainder, tau

from bpy.types import Depsgraph, Scene

from ....physics import Character, CharacterControls, Controls, World, vectors
from ....physics.character.stairs import StairPace
from ....physics.path import PathWalker
from ....physics.vectors import Vec3
from ...blender.clock import STEP
from ...rig import specs
from ...rig.inputs import Inputs
from ...rig.poses import Pose, PoseBinding
from ...rig.rigs import Rig
from .actor import Actor

TURN_RATE = 3.5  # rad/s. Feet keep up with a turn on the spot that is no faster.


class CharacterActor(Actor):
    def __init__(self, scene: Scene, rig: Rig, depsgraph: Depsgraph) -> None:
        super().__init__(scene, rig, depsgraph)
        self.spec = specs.read_character(scene, rig)
        self.binding = PoseBinding(rig, self.unit, self.size)
        # Without keys on `look`, the gaze goes with the body. A live walk sets this, since it will key them.
        self.free_look = self.controls.is_animated("yaw")
        self._start_heading = self.state.heading = _heading(
            vectors.rotate(self._home_rotation, (0.0, -1.0, 0.0))
        )
        turn_time = rig.start.wheelcaster.character.turn_time
        self._slows = rig.start.wheelcaster.character.slow_on_stairs
        self._turn_share = 1 - exp(-STEP / turn_time) if turn_time else 1.0

    @property
    def character(self) -> Character:
        return self.state.body

    def lead(self) -> Vec3:
        return self.character.position

    def _enter(self, world: World) -> Character:
        return Character(world, self.spec, self._home)

    def gaze(self, yaw: float) -> float:
        """The heading about Z from -Y that a `look` of this yaw has now."""
        return (self._start_heading if self.free_look else self.state.heading) + self.character.turn + yaw

    def pose(self) -> Pose:
        walker = self.character
        return Pose(
            walker.position,
            vectors.from_rotation_vector((0.0, 0.0, self.state.heading + walker.turn)),
            hypot(walker.velocity[0], walker.velocity[1]),
            walker.grounded,
            self.state.resets,
            height=walker.height,
            look=(self.gaze(self.inputs.yaw), self.inputs.pitch),
            impact_total=self.state.impact_total,
            ride=walker.ride,
            distance=self.follower.distance if self.follower else 0.0,
        )

    def before_step(self, inputs: Inputs) -> Controls | CharacterControls | None:
        if inputs.teleport and not self.inputs.teleport:
            self.state.resets += 1
            place = (inputs.teleport_x, inputs.teleport_y, inputs.teleport_z)
            self.character.position = vectors.scale(place, self.unit)
        controls, walker = super().before_step(inputs), self.follower
        if isinstance(walker, PathWalker):
            walker.target_speed = self.pace(self.state.stairs, walker.last_move, inputs.target_speed)
        return controls

    def pace(self, stairs: StairPace, way: tuple[float, float], wanted: float) -> float:
        """The speed at which it goes this way in the next step."""
        return stairs.speed(self.character, way, wanted, STEP) if self._slows else wanted

    def _controls(self, inputs: Inputs) -> CharacterControls:
        return CharacterControls((inputs.move_x, inputs.move_y), bool(inputs.jump), bool(inputs.crouch))

    def after_step(self) -> None:
        """Turns it toward the way that it was asked to go, or to look."""
        walker, inputs = self.follower, self.inputs
        move = walker.last_move if isinstance(walker, PathWalker) else (inputs.move_x, inputs.move_y)
        if inputs.face_look:
            wanted = self._start_heading + inputs.yaw
            turn = remainder(wanted - self.state.heading, tau) * self._turn_share
            self.state.heading += vectors.within(turn, TURN_RATE * STEP)
        elif any(move):
            wanted = _heading((*move, 0.0)) - self.character.turn
            self.state.heading += remainder(wanted - self.state.heading, tau) * self._turn_share


def _heading(direction: Vec3) -> float:
    return atan2(direction[0], -direction[1])
