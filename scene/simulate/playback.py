"""A rig that is not being simulated: it plays back its keys, and pushes what it meets."""

from dataclasses import replace
from functools import cache
from math import cos, dist, floor, sin, tau
from typing import NamedTuple

from bpy.types import Depsgraph, Object, Scene
from mathutils import Euler, Matrix, Quaternion, Vector

from ...physics import CharacterSpec, vectors
from ...physics.dynamics.body_shape import Outline
from ...physics.dynamics.kinematic_body import KinematicBody
from ...physics.dynamics.tolerances import REACH
from ...physics.vectors import Quat, Vec3
from ...physics.vehicle.outline import outline_of
from ..blender import animation
from ..blender.clock import STEP, Clock, set_frame
from ..blender.movement import may_move
from ..blender.time_map import TimeMap
from ..rig import specs
from ..rig.body_shape import with_parts
from ..rig.rigs import Rig

SIDES = 12  # of the prism that stands for a character
# A step that goes this many times as far as both of its neighbours, and this many metres more, is a cut.
JUMP_RATIO, JUMP_LENGTH = 3.0, 0.05


class BodyPose(NamedTuple):
    center: Vec3  # m, of the outline's origin
    rotation: Quat


class Playback:
    """Plain keys are read from their curves. Anything else needs Blender to visit each frame."""

    def __init__(
        self,
        scene: Scene,
        rig: Rig,
        depsgraph: Depsgraph,
        may_change_frame: bool,
        build: specs.VehicleBuild | None = None,
    ) -> None:
        """Unless it `may_change_frame`, only the body's own keys move it. A known `build` is not read."""
        self.name, self._scene, self._body, self._clock = rig.start.name, scene, rig.body, Clock.of(scene)
        self._time_map = TimeMap.of(scene)
        self._unit, size = scene.unit_settings.scale_length, specs.metres_per_unit(scene, rig)
        if rig.is_vehicle:
            if build is None:
                build = specs.read_vehicle(scene, rig, depsgraph)
                build = replace(build, spec=with_parts(rig, build.spec, size, build.ground, depsgraph))
            outline = outline_of(build.spec)
            self._origin = vectors.add(build.spec.center_of_mass, (0.0, 0.0, build.ground * size))
        else:
            spec = specs.read_character(scene, rig)
            outline, self._origin = _figure(spec), (0.0, 0.0, spec.height / 2)
        self._parent = rig.start.matrix_world @ rig.body.matrix_parent_inverse
        self._visits = may_change_frame and may_move(rig.body, keys=("constraints[",))
        self._visit, self.placement = cache(self._visited), cache(self._placement)
        self.outline = outline
        self.body = KinematicBody(outline, *self.placement(0), stops_vehicles=rig.is_vehicle)
        self.body.name = self.name

    def before_step(self, step: int) -> None:
        """Moves it to where it is after that many steps."""
        before, start, end, after = (self.placement(max(step + shift, 0)) for shift in (-2, -1, 0, 1))
        around = max(dist(before.center, start.center), dist(end.center, after.center))
        if dist(start.center, end.center) > JUMP_RATIO * around + JUMP_LENGTH:
            self.body.put(*end)
        else:
            self.body.move_to(*end, STEP)

    def frame_at(self, step: int) -> float:
        """Baked keys lie on the timeline."""
        return self._time_map.shown(self._clock.frame_at(step))

    def _placement(self, step: int) -> BodyPose:
        frame = self.frame_at(step)
        if not self._visits:
            return self._of(self._parent @ _keyed_basis(self._body, frame))
        one, other, share = self._visit(floor(frame)), self._visit(floor(frame) + 1), frame % 1
        return BodyPose(
            vectors.lerp(one.center, other.center, share), vectors.slerp(one.rotation, other.rotation, share)
        )

    def _visited(self, frame: int) -> BodyPose:
        set_frame(self._scene, frame)
        return self._of(self._body.matrix_world)

    def _of(self, matrix: Matrix) -> BodyPose:
        rotation = vectors.normalized(matrix.to_quaternion()[:])
        place = vectors.scale(matrix.translation[:], self._unit)
        return BodyPose(vectors.add(place, vectors.rotate(rotation, self._origin)), rotation)


def _keyed_basis(obj: Object, frame: float) -> Matrix:
    """The object's own location and rotation at a frame, with the offsets of its delta transform."""
    turn = "rotation_quaternion" if obj.rotation_mode in ("QUATERNION", "AXIS_ANGLE") else "rotation_euler"
    values = {
        path: list(getattr(obj, path)) for name in ("location", turn) for path in (name, f"delta_{name}")
    }
    for curve in animation.curves(obj):
        if curve.data_path in values and not (curve.mute or curve.is_empty):
            values[curve.data_path][curve.array_index] = curve.evaluate(frame)
    own, offset = (
        Euler(values[path], obj.rotation_mode).to_quaternion()
        if turn == "rotation_euler"
        else Quaternion(values[path]).normalized()
        for path in (turn, f"delta_{turn}")
    )
    return Matrix.LocRotScale(
        Vector(values["location"]) + Vector(values["delta_location"]), offset @ own, None
    )


def _figure(spec: CharacterSpec) -> Outline:
    ring = [
        (spec.radius * cos(tau * side / SIDES), spec.radius * sin(tau * side / SIDES))
        for side in range(SIDES)
    ]
    prism = tuple((x, y, end * spec.height / 2) for x, y in ring for end in (-1, 1))
    return Outline([prism], [], 0.0, REACH * spec.radius)
