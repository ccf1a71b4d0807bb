"""Simulates one rig a little at a time, without touching the scene, for the viewport to preview."""

from collections.abc import Iterator
from time import perf_counter

from bpy.types import Object, Scene, ViewLayer

from ...physics import World
from ..blender.clock import STEPS_PER_SECOND, Clock
from ..blender.evaluation import unless_deleted
from ..blender.movement import playing_curves
from ..blender.time_map import TimeMap
from ..errors import SceneError
from ..rig.inputs import InputReader
from ..rig.reading import reading_rigs
from .actors import Actor
from .findings import Findings, Sample, findings_of
from .recording import RecordedSimulation

STEPS_APART = 4  # between two samples
LONGEST = 600  # s that are previewed


def has_somewhere_to_go(start: Object) -> bool:
    settings = start.wheelcaster
    given = (
        unless_deleted(settings.path) or unless_deleted(settings.follow.target) or any(playing_curves(start))
    )
    return bool(given or settings.throttle or settings.start_speed or any(settings.move))


class SoloSimulation(RecordedSimulation):
    meets_others = False


class PreviewLine:
    """Where a rig goes, as far as that has been worked out."""

    def __init__(self, scene: Scene, actor: Actor, until: float | None = None) -> None:
        """It ends at `until` on the timeline, or with the shot."""
        self.clock, self.actor, self.name = Clock.of(scene), actor, actor.name
        self.samples: list[Sample] = []
        self.fault, time_map = "", TimeMap.of(scene)
        last = time_map.action(time_map.last if until is None else until)
        self.last: float = min(round(self.clock.steps_at(last)), LONGEST * STEPS_PER_SECOND)  # its last step

    @property
    def is_done(self) -> bool:
        return self.samples[-1].step >= self.last

    @property
    def findings(self) -> Findings:
        return findings_of(self.actor, self.clock, self.samples, ())


class Trajectory(PreviewLine):
    """Takes the steps that a bake would, while the scene stays at its frame."""

    def __init__(
        self,
        scene: Scene,
        view_layer: ViewLayer,
        start: Object,
        world: World,
        until: float | None = None,
        alone: bool = False,
    ) -> None:
        """A rig that is `alone` has only its trailers for company. Raises `SceneError` where a bake would."""
        with reading_rigs(view_layer):
            kind = SoloSimulation if alone else RecordedSimulation
            self.simulation = kind.around(scene, view_layer, start, world)
        if all(actor.rig.start != start for actor in self.simulation.actors):
            raise SceneError(f'"{start.name}" cannot be simulated here. Bake it to see why.')
        super().__init__(scene, self.simulation.actor_of(start), until)
        self.samples.append(self._sample())
        self.earlier: Trajectory | None = None  # the one that it is yet to resume from
        self._checking: Iterator[int] = iter(())

    @property
    def is_done(self) -> bool:
        return self.simulation.steps >= self.last

    @property
    def findings(self) -> Findings:
        return findings_of(self.actor, self.clock, self.samples, self.simulation.impacts.touches)

    def resume(self, earlier: "Trajectory") -> None:
        """Has `advance` skip what is the same in an earlier trajectory of the rig."""
        self.earlier = earlier.earlier or earlier
        self._checking = self.simulation.resume(self.earlier.simulation, int(self.last))

    def advance(self, scene: Scene, deadline: float) -> None:
        """Steps until `perf_counter()` passes the deadline. Curves may be freed between two calls."""
        for actor in self.simulation.actors:
            actor.controls = InputReader(scene, actor.rig.start, may_change_frame=False)
        if self.earlier:
            if any(perf_counter() > deadline for _ in self._checking):
                return
            self.samples += [each for each in self.earlier.samples if 0 < each.step <= self.simulation.steps]
            self.earlier = None
        while not self.is_done:
            try:
                self.simulation.step()
            except SceneError as error:
                self.fault, self.last = f"Stopped: {error.__cause__}", self.simulation.steps
                return
            if not self.simulation.steps % STEPS_APART or self.is_done:
                self.samples.append(self._sample())
                if perf_counter() > deadline:
                    return

    def _sample(self) -> Sample:
        pose = self.actor.pose()
        sliding = any(wheel.sliding for wheel in pose.wheels)
        return Sample(
            self.simulation.steps,
            self.actor.lead(),
            abs(pose.speed),
            not pose.grounded,
            sliding,
            pose.resets,
            pose.position,
            pose.rotation,
        )
