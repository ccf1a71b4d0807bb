"""The lines of the preview that take no simulating: a rig's plan, and what its bake has stored."""

from contextlib import suppress
from copy import copy
from math import inf, pi
from time import perf_counter

from bpy.types import Object, Scene, ViewLayer

from ...physics import World, vectors
from ...physics.path.plan import PathPlan
from ..blender import rna
from ..blender.clock import STEP, Clock
from ..errors import SceneError
from ..paths.moving import at_first_frame
from ..paths.path_settings import read_course
from ..rig import towing
from ..rig.cues import frame_of, last_rehearsed, relative_marks
from ..rig.inputs import InputReader
from ..rig.reading import reading_parts
from .actors import Actor
from .findings import Findings, Sample, own_lead, unpacked
from .trajectory import PreviewLine, SoloSimulation

PLAN_STEPS = 6  # of the simulation's, in one of a plan


class StandingSimulation(SoloSimulation):
    """Stands a rig at its start, and rehearses nothing."""

    def _resolve_cues(self, scene: Scene, view_layer: ViewLayer, actor: Actor) -> None:
        if actor.course:
            actor.course.marks[:] = [mark._replace(land=False) for mark in actor.course.marks]


class Stand:
    """A rig at its start, which serves each plan until `key_of` it changes."""

    def __init__(self, scene: Scene, layer: ViewLayer, start: Object, world: World) -> None:
        with reading_parts(layer, towing.combination(start)):
            self.key = self.key_of(scene, start)
            self.actor = StandingSimulation.around(scene, layer, start, world).actor_of(start)

    @staticmethod
    def key_of(scene: Scene, start: Object) -> tuple[object, ...]:
        settings, controls, clock = start.wheelcaster, InputReader(scene, start, False), Clock.of(scene)
        return (
            (start.session_uid, start.matrix_world.copy(), bool(settings.follow.marks)),
            (controls.setting_off(clock) < 0, controls.starts_guided(clock)),
            rna.values(settings, rna.SettingKind.SETUP),
        )


class PlannedLine(PreviewLine):
    """The rig as if it were guided, at the height of its curve. Land leaves its speed as it is."""

    def __init__(self, scene: Scene, layer: ViewLayer, stand: Stand) -> None:
        """The stand's rig must follow a curve."""
        actor, like, start = copy(stand.actor), stand.actor.follower, stand.actor.rig.start
        super().__init__(scene, actor)
        with reading_parts(layer, [start]) as depsgraph:
            course = read_course(scene, start, depsgraph)
            assert course and like
            course = actor.course = at_first_frame(scene, start, course)
        for cue in relative_marks(start):
            with suppress(SceneError):  # The simulation will tell.
                time = actor.clock.steps_at(frame_of(scene, cue, last_rehearsed)) * STEP
                course.marks[cue.number] = course.marks[cue.number]._replace(time=time)
        assert isinstance(course.lines, list)
        actor.state = copy(actor.state)
        self._plan = actor.state.follower = PathPlan(like, course.lines, course.marks, course.arrival)
        self._lead, self._marks = own_lead(actor), course.marks
        self.samples.append(self._sample(self.clock.steps_at(actor.clock.first_frame)))
        points = [line.points.tobytes() for line in course.lines]
        self.key = stand, start.wheelcaster.target_speed, course.marks, course.arrival, points

    def advance(self, scene: Scene, deadline: float) -> None:
        controls = InputReader(scene, self.actor.rig.start, may_change_frame=False)
        is_keyed, speed = (
            controls.is_animated("target_speed"),
            controls.at(self.clock.first_frame).target_speed,
        )
        while not self.is_done:
            step = self.samples[-1].step
            if is_keyed:
                speed = controls.at(self.clock.frame_at(step + PLAN_STEPS / 2)).target_speed
            self._plan.command(min(PLAN_STEPS, self.last - step) * STEP, speed)
            self.samples.append(self._sample(min(step + PLAN_STEPS, self.last)))
            if perf_counter() > deadline:
                return

    @property
    def findings(self) -> Findings:
        found = super().findings
        for number, visit in enumerate(found.visits):
            point, heading = self._plan.pose_at(self._marks[number])
            rotation = vectors.from_rotation_vector((0.0, 0.0, heading + pi / 2))
            position = vectors.sub(point, vectors.rotate(rotation, self._lead))
            found.visits[number] = visit._replace(position=position, rotation=rotation)
        return found

    def _sample(self, step: float) -> Sample:
        return Sample(step, self._plan.point, abs(self._plan.setpoint.speed))


class BakedLine(PreviewLine):
    def __init__(self, scene: Scene, actor: Actor, text: str) -> None:
        """The actor gives the rig's shape and the places of its marks."""
        super().__init__(scene, actor)
        self.samples, self._findings = unpacked(text)
        self.last = -inf

    @property
    def findings(self) -> Findings:
        return self._findings
