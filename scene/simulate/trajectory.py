"""Simulates one rig a little at a time, without touching the scene, for the viewport to preview."""

from collections.abc import Iterator
from time import perf_counter
from typing import NamedTuple

from bpy.types import Object, Scene, ViewLayer

from ...physics import World
from ...physics.vectors import Quat, Vec3
from ..blender.clock import STEPS_PER_SECOND, Clock
from ..blender.evaluation import unless_deleted
from ..blender.movement import playing_curves
from ..errors import SceneError
from ..rig.inputs import InputReader
from ..rig.reading import reading_rigs
from .recording import RecordedSimulation

STEPS_APART = 4  # between two samples
LONGEST = 600  # s that are previewed


class Sample(NamedTuple):
    step: int
    point: Vec3  # m; under a vehicle's anchor, or a character's feet
    position: Vec3  # m, of the body
    rotation: Quat
    speed: float  # m/s, never below 0
    airborne: bool
    sliding: bool
    resets: int


def has_somewhere_to_go(start: Object) -> bool:
    settings = start.wheelcaster
    given = (
        unless_deleted(settings.path) or unless_deleted(settings.follow.target) or any(playing_curves(start))
    )
    return bool(given or settings.throttle or settings.start_speed or any(settings.move))


class Trajectory:
    """Takes the steps that a bake would, while the scene stays at its frame."""

    def __init__(
        self, scene: Scene, view_layer: ViewLayer, start: Object, world: World, until: float | None = None
    ) -> None:
        """It ends at `until` on the timeline, or with the shot. Raises `SceneError` where a bake would."""
        self.clock, self.name = Clock.of(scene), start.name
        with reading_rigs(view_layer):
            self.simulation = RecordedSimulation.around(scene, view_layer, start, world)
        if all(actor.rig.start != start for actor in self.simulation.actors):
            raise SceneError(f'"{start.name}" cannot be simulated here. Bake it to see why.')
        self.actor = self.simulation.actor_of(start)
        self.samples = [self._sample()]
        self.fault = ""
        time_map = self.simulation.time_map
        last = time_map.action(time_map.last if until is None else until)
        self._last = min(round(self.clock.steps_at(last)), LONGEST * STEPS_PER_SECOND)
        self.earlier: Trajectory | None = None  # the one that it is yet to resume from
        self._checking: Iterator[int] = iter(())

    @property
    def is_done(self) -> bool:
        return self.simulation.steps >= self._last

    def resume(self, earlier: "Trajectory") -> None:
        """Has `advance` skip what is the same in an earlier trajectory of the rig."""
        self.earlier = earlier.earlier or earlier
        self._checking = self.simulation.resume(self.earlier.simulation, self._last)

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
                self.fault, self._last = f"Stopped: {error.__cause__}", self.simulation.steps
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
            pose.position,
            pose.rotation,
            abs(pose.speed),
            not pose.grounded,
            sliding,
            pose.resets,
        )
