"""The fixed steps that a bake, a preview and a live drive all run."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Self

from bpy.types import Depsgraph, Object, Scene, ViewLayer

from ...physics import Simulation, SimulationError, World
from ..blender.clock import STEP, Clock, set_frame
from ..blender.evaluation import unless_deleted
from ..blender.movement import may_move
from ..blender.scratch import matrices_at
from ..blender.time_map import TimeMap
from ..errors import RigError, SceneError, blaming
from ..paths.moving import at_first_frame, read_carriage
from ..paths.path_settings import having_read, read_all_lines
from ..rig import towing
from ..rig.crowd import is_in_crowd
from ..rig.cues import Cue, frame_of, relative_marks
from ..rig.inputs import InputReader, Inputs
from ..rig.rigs import Rig
from ..rig.traffic import cars_among, is_traffic
from ..scenery import Scenery
from .actors import Actor, CharacterActor, VehicleActor, hitch_all
from .crowd import CrowdRun
from .delays import Delay
from .impacts import ImpactRecorder
from .interaction import interacting_rigs, played_back_rigs
from .playback import Playback
from .strays import Strays, strays_in
from .surroundings import Surroundings
from .traffic.playback import TrafficPlayback
from .traffic.traffic import TrafficRun


@contextmanager
def keeping_frame(scene: Scene) -> Iterator[None]:
    frame = scene.frame_current, scene.frame_subframe
    try:
        yield
    finally:
        go_to_frame(scene, *frame)


def go_to_frame(scene: Scene, frame: int, subframe: float = 0.0) -> None:
    """Evaluating a frame can be slow, and is skipped when the scene is there already."""
    if (scene.frame_current, scene.frame_subframe) != (frame, subframe):
        scene.frame_set(frame, subframe=subframe)


class SceneSimulation:
    """Starts at the scene's first frame. It changes the current frame as it needs; the caller restores it.

    Make and step it within `reading_rigs`. Given a `still_world`, it leaves the scene at its frame
    instead. It uses that world unless the run would change it, and then reads one of its own.
    """

    meets_others = True  # whether the rigs that are not simulated play back in it
    traffic: TrafficRun | None
    crowd: CrowdRun | None
    _baked_traffic: TrafficPlayback | None

    def __init__(
        self,
        scene: Scene,
        view_layer: ViewLayer,
        starts: Sequence[Object],
        still_world: World | None = None,
        subject: Object | None = None,
        waiting: tuple[Cue, ...] = (),
    ) -> None:
        """The `subject` gets an actor even if it is in the traffic or in a crowd.

        With marks `waiting` for it, this is a rehearsal that meets no other rig.
        """
        self._waiting = waiting
        self.clock, self.starts = Clock.of(scene), starts
        self.time_map = TimeMap.of(scene)
        self.steps = 0  # taken so far
        if still_world is None:
            set_frame(scene, self.time_map.first)
            view_layer.update()
        depsgraph = view_layer.depsgraph
        self._read_rigs(scene, depsgraph, subject, may_change_frame=still_world is None)
        world, self._moves_scenery, self._strays = still_world, False, None
        if not world or getattr(world, "moves", False) or any(strays_in(world, self.actors)):
            self.scenery = Scenery(scene, depsgraph, frame=self.time_map.first if world else None)
            self._surroundings = Surroundings(self.actors)
            self.scenery.advance(self.time_map.first, self._surroundings.at_start())
            world, self._moves_scenery = self.scenery.world, self.scenery.animated
            self._strays = Strays(world, self.actors, self.scenery.movers)
        self.physics = Simulation(world)
        for actor in self.actors:
            with blaming(actor.rig.start):
                actor.enter(self.physics)
        hitch_all(self.actors, self.physics)
        for actor in self.actors:
            with blaming(actor.rig.start):
                self._resolve_cues(scene, view_layer, actor)
                actor.take_up_path(self.physics)
            if actor.course and actor.follower:
                actor.follower.carriage = read_carriage(
                    scene, actor.rig.start, actor.course, actor.controls.delay
                )
        self._delays: dict[Actor, Delay] = {}
        for actor in self.actors:
            if actor.controls.delay and not towing.is_trailer(actor.rig.start):
                with blaming(actor.rig.start):
                    delay = self._delays[actor] = Delay(actor, self.physics, self.clock)
                if delay.lead_in and delay.lead_in.guide and actor.course:
                    delay.lead_in.guide.carriage = read_carriage(scene, actor.rig.start, actor.course)
        for playback in self.playbacks:
            self.physics.add(playback.body)
        self.impacts = ImpactRecorder(actor.body for actor in self.actors)
        if self.traffic:
            self.traffic.enter(self.physics, self.impacts)
        if self.crowd:
            self.crowd.enter(self.physics)

    def _resolve_cues(self, scene: Scene, view_layer: ViewLayer, actor: Actor) -> None:
        """Gives a time to each mark that counts from another. That holds whatever the rig's own offset is."""

        def rehearse(cue: Cue, waiting: tuple[Cue, ...]) -> float | None:
            try:
                starts = towing.combination(cue.start)
                run = SceneSimulation(scene, view_layer, starts, self.physics.world, waiting=waiting)
                other = next((each for each in run.actors if each.rig.start == cue.start), None)
                if not (other and other.course and other.course.marks and (follower := other.follower)):
                    return None
                number = follower.itinerary.marks.index(other.course.marks[cue.number])
                while len(follower.passages) <= number and run.shown_frame < run.time_map.last:
                    run.step()
            except RigError as error:  # It is the waiting rig that cannot be baked.
                raise SceneError(str(error)) from error
            met = follower.passages[number : number + 1]
            return other.clock.frame_at(met[0].time / STEP) if met else None

        for cue in relative_marks(actor.rig.start) if actor.course and actor.course.marks else ():
            assert actor.course
            time = actor.clock.steps_at(frame_of(scene, cue, rehearse, self._waiting)) * STEP
            actor.course.marks[cue.number] = actor.course.marks[cue.number]._replace(time=time)

    def _read_rigs(
        self, scene: Scene, depsgraph: Depsgraph, subject: Object | None, may_change_frame: bool
    ) -> None:
        """Sorts the rigs into actors, traffic, crowds and those that play back."""
        own, cars, people = _split(self.starts, subject)
        others, baked_cars, baked_people = _split(
            () if self._waiting or not self.meets_others else played_back_rigs(scene, self.starts)
        )
        self.actors: list[Actor] = []
        paths = list(dict.fromkeys(filter(None, (unless_deleted(start.wheelcaster.path) for start in own))))
        lines = {}
        with suppress(SceneError):  # A broken path is reported with the rig that follows it.
            lines = dict(
                zip(paths, read_all_lines(paths, depsgraph, scene.unit_settings.scale_length), strict=True)
            )
        for start in own:
            towing.check_hitches(start, own)
            with blaming(start), having_read(lines):
                self.actors.append(_actor(scene, Rig.of(start), depsgraph, may_change_frame))
        self.playbacks: list[Playback] = []
        for start in others:
            with suppress(SceneError):  # A broken rig is reported when it is baked itself.
                self.playbacks.append(Playback(scene, Rig.of(start), depsgraph, may_change_frame))
        self.traffic, self._baked_traffic = None, None
        self.crowd = CrowdRun(scene, people, depsgraph) if people else None
        if baked_cars or baked_people:
            self._baked_traffic = TrafficPlayback(
                scene, baked_cars, baked_people, depsgraph, may_change_frame
            )
        if cars:
            self.traffic = TrafficRun(scene, cars, depsgraph, bool(own), subject, may_change_frame)
            self.actors += self.traffic.actors
        meeting = (
            sum(actor.collides for actor in self.actors)
            + len(self.playbacks)
            + len([*cars, *baked_cars, *people, *baked_people])
        )
        hitched = {
            each for start in own if (tractor := towing.tractor_of(start)) for each in (start, tractor)
        }
        for actor in self.actors:
            if actor.rig.start in hitched or (actor.collides and meeting > 1):
                actor.fit_to_model(depsgraph)

    @classmethod
    def around(
        cls, scene: Scene, view_layer: ViewLayer, start: Object, still_world: World | None = None
    ) -> Self:
        """Simulates one rig with all that it can meet. Broken ones among those are left out, as in a bake."""
        starts = interacting_rigs(scene, start) if cls.meets_others else towing.combination(start)
        while True:
            try:
                return cls(scene, view_layer, starts, still_world, start)
            except RigError as error:
                if not any(each in error.starts for each in starts):
                    raise
                broken = towing.with_combinations(error.starts, starts)
                if start in broken:
                    raise
                starts = [each for each in starts if each not in broken]

    @property
    def is_self_contained(self) -> bool:
        """Whether the physics, the impacts and the actors' states hold all that a step changes."""
        if (
            self._delays
            or self.crowd
            or (self._strays and self._strays.found)
            or any(each.follower and each.follower.carriage for each in self.actors)
        ):
            return False
        return not (self._moves_scenery or self._baked_traffic or (self.traffic and self.traffic.actors))

    @property
    def played_back(self) -> list[Playback]:
        """The rigs that play back their keys, less the traffic that is now hidden or far from every actor."""
        return [*self.playbacks, *(self._baked_traffic.awake if self._baked_traffic else ())]

    def actor_of(self, start: Object) -> Actor:
        return next(actor for actor in self.actors if actor.rig.start == start)

    @property
    def frame(self) -> float:
        """The frame of the action that the actors have reached."""
        return self.clock.frame_at(self.steps)

    @property
    def shown_frame(self) -> float:
        """The same moment on the timeline."""
        return self.time_map.shown(self.frame)

    def keyed_inputs(self, actor: Actor, step: int | None = None) -> Inputs:
        """An actor's controls for a step, by default the next, read half way through it."""
        try:
            return actor.controls.at(self.clock.frame_at((self.steps if step is None else step) + 0.5))
        except SceneError as error:  # `blaming` does the same, but is too slow for every step.
            raise RigError(str(error), [actor.rig.start]) from error

    def step(self, given: Mapping[Actor, Inputs] | None = None) -> None:
        """Takes one step. An actor that is not `given` inputs follows its keyed controls."""
        inputs = [(given or {}).get(actor) or self.keyed_inputs(actor) for actor in self.actors]
        self.steps += 1
        if self._moves_scenery:
            self.scenery.advance(self.shown_frame, self._surroundings.now())
        if self._strays:
            self._strays.put_back()
        for playback in self.playbacks:
            playback.before_step(self.steps)
        if self._baked_traffic:
            self._baked_traffic.before_step(self.steps, self.physics, self.actors)
        if self.traffic:
            self.traffic.before_step(self.steps - 1)
        controls, culprits = {}, self.actors
        try:
            for actor, own in zip(self.actors, inputs, strict=True):
                culprits = [actor]
                delay = self._delays.get(actor)
                if wanted := (delay if delay and self.steps <= delay.steps else actor).before_step(own):
                    controls[actor.body] = wanted
            culprits = self.actors
            self.physics.step(STEP, controls)
        except (SimulationError, ValueError) as error:
            culprits = [each for each in culprits if each.body in getattr(error, "bodies", [each.body])]
            names = " and ".join(f'"{actor.name}"' for actor in culprits)
            message = f"{names} stopped at frame {self.shown_frame:.0f}: {error}. No keys were written."
            raise RigError(message, [actor.rig.start for actor in culprits]) from error
        self.impacts.record(self.physics, self.shown_frame)
        for actor in self.actors:
            actor.state.impact_total = self.impacts.totals.get(actor.body, 0.0)
            actor.after_step()
        for delay in self._delays.values():
            if delay.steps == self.steps:
                delay.end()


def _actor(scene: Scene, rig: Rig, depsgraph: Depsgraph, is_at_first_frame: bool) -> Actor:
    kind = VehicleActor if rig.is_vehicle else CharacterActor
    if is_at_first_frame:
        return kind(scene, rig, depsgraph)
    if may_move(rig.start):
        rig = replace(rig, first_matrix=matrices_at(scene, rig.start, [TimeMap.of(scene).first])[0])
    actor = kind(scene, rig, depsgraph)
    actor.controls = InputReader(scene, rig.start, may_change_frame=False)
    actor.course = actor.course and at_first_frame(scene, rig.start, actor.course)
    return actor


def _split(starts: Sequence[Object], subject: Object | None = None) -> tuple[list[Object], ...]:
    """Returns the rigs that are on their own, the cars of the traffic, and the people of crowds."""
    people = {start for start in starts if start != subject and is_in_crowd(start)}
    own = [start for start in starts if not (is_traffic(start) or start in people)]
    return own, cars_among(starts), sorted(people, key=lambda start: start.name)
