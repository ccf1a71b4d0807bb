"""A live drive or walk: fixed steps against the wall clock, shown as they happen and kept as a take."""

import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from math import ceil, floor, inf

import numpy as np
from bpy.types import Object, Scene, ViewLayer

from ...physics.vectors import from_rotation_vector
from ..baking.job import LONGEST_BAKE, Bake, check_editable
from ..blender.clock import STEP, STEPS_PER_SECOND, Clock, current_frame, extend_range, set_frame
from ..blender.hierarchy import indexed
from ..blender.time_map import TimeMap
from ..errors import SceneError
from ..figure.library import ClipLibrary
from ..figure.reading import has_figure
from ..notes import Kind, Note
from ..rig import takes
from ..rig.inputs import Inputs
from ..rig.linking import no_rig_error
from ..rig.poses import Pose, between
from ..rig.reading import reading_rigs
from ..rig.rigs import Rig, find_start, starts_in
from ..rig.towing import combination, tractor_of
from ..rig.traffic import is_background
from ..simulate.actors import Actor, CharacterActor
from ..simulate.crowd import CrowdRun
from ..simulate.interaction import interacting_rigs
from ..simulate.simulation import SceneSimulation, go_to_frame
from ..simulate.traffic.fleet import show_cars
from .figure import LiveFigure
from .keys import Keys
from .pilots import pilot_for
from .saved_state import SavedSceneState

LONGEST_CATCH_UP = 1.0  # s; after a longer stall the drive resumes, instead of racing on unseen


def start_to_drive(scene: Scene, active: Object | None) -> Object:
    """The rig that the active object is any part of, or else the scene's only one. Trailers are towed."""
    starts = starts_in(scene)
    if (start := find_start(active)) in starts:
        return combination(start)[0]
    starts = [each for each in starts if not (tractor_of(each) or is_background(each))] or starts
    if not starts:
        raise no_rig_error(scene)
    if len(starts) > 1:
        raise SceneError(f'"{scene.name}" has {len(starts)} rigs. Click any part of the one to drive.')
    return starts[0]


class Session:
    """Call `advance` before each redraw, and end with `keep` or `close`. Only `keep` changes the file."""

    def __init__(
        self, scene: Scene, view_layer: ViewLayer, start: Object, from_current_frame: bool = False
    ) -> None:
        rig = Rig.of(start)
        self._scene, self._view_layer = scene, view_layer
        self._time_map = time_map = TimeMap.read(scene)
        opening = max(floor(current_frame(scene)), time_map.first) if from_current_frame else time_map.first
        self._opening_frame = time_map.action(opening)  # A drive runs at the action's own speed.
        _check(scene, rig, max(self._opening_frame, time_map.last_action))
        self.keys = Keys()
        self.steps: list[Inputs] = []  # since the first frame, as the take will hold them
        self._owed = 0.0  # s of the wall clock that no step has covered yet
        self._saved: SavedSceneState | None = SavedSceneState(scene, view_layer, rig)
        self._reading = ExitStack()
        try:
            self._reading.enter_context(reading_rigs(view_layer))
            self._open(start)
        except BaseException:
            self.close()
            raise

    @property
    def is_open(self) -> bool:
        return self._saved is not None

    def advance(self, seconds: float, budget: float = inf) -> None:
        """Take the steps that fall in the time since the last call, and show the result.

        After `budget` seconds of work it stops short, so that a heavy scene runs slow but still answers.
        """
        deadline = time.perf_counter() + budget
        self._owed = min(self._owed + seconds, LONGEST_CATCH_UP)
        if self.simulation.scenery.animated:
            # Blender's own simulations only step on from the frame before, where the scenery was last read.
            go_to_frame(self._scene, *self._scenery_frame)
        for steps_left in range(floor(self._owed / STEP), 0, -1):
            self._step(steps_left)
            self._owed -= STEP
            if time.perf_counter() > deadline:
                self._owed %= STEP
                break
        self._show(seconds)

    def keep(self, progress: Callable[[float], None] = lambda _share: None) -> list[Note]:
        """Make the drive a take, make the frame range hold it, and bake it. Returns notes for the user."""
        scene, clock, start = self._scene, self.simulation.clock, self.actor.rig.start
        delay = self.actor.controls.delay  # Keys play this much later than they lie.
        self.close()
        self.last_frame = ceil(self.simulation.shown_frame)
        last = self.steps[-1] if self.steps else Inputs()
        to_whole_frame = [last] * (
            ceil(clock.steps_at(self._time_map.action(self.last_frame))) - len(self.steps)
        )
        self.take = takes.keep_take(
            start,
            Clock(clock.first_frame - delay, clock.fps),
            [*self.steps, *to_whole_frame, self.pilot.let_go(last)],
        )
        extend_range(scene, self.last_frame)
        set_frame(scene, round(self._time_map.shown(self._opening_frame)))
        try:
            job = Bake(scene, self._view_layer, self.simulation.starts)
            for share in job.simulate():
                progress(share)
            job.write()
        except SceneError as error:
            return [Note(f"The take is kept, but is not baked. {error}", Kind.SKIPPED, start)]
        return job.notes

    def close(self) -> None:
        """Put the scene back as it was. Closing again does nothing."""
        saved, self._saved = self._saved, None
        with self._reading:
            if saved:
                saved.give_back()

    def _open(self, start: Object) -> None:
        assert self._saved
        with indexed():
            for other in interacting_rigs(self._scene, start):
                with suppress(SceneError):  # A broken rig stays out of the drive.
                    self._saved.borrow(Rig.of(other))
        self.simulation = SceneSimulation.around(self._scene, self._view_layer, start)
        self.actor = self.simulation.actor_of(start)
        self.pilot = pilot_for(self.actor, self.simulation.scenery.world)
        for _ in range(round(self.simulation.clock.steps_at(self._opening_frame))):
            keyed = _as_stored(self.simulation.keyed_inputs(self.actor))
            self.simulation.step({self.actor: keyed})
            self.steps.append(self.pilot.replayed(keyed))
        cars = self.simulation.traffic.plain.values() if self.simulation.traffic else ()
        self._is_traffic_free = self._saved.lift_keys([car.rig for car in cars])
        self._figures = self._read_figures()
        self._before = self._after = self._poses()
        self.pose = self._after[self.actor]
        self._show(0.0)

    def _read_figures(self) -> dict[Actor, LiveFigure]:
        assert self._saved
        figures, library = dict[Actor, LiveFigure](), ClipLibrary(self.simulation.clock.fps)
        for actor in self.simulation.actors:
            if isinstance(actor, CharacterActor) and has_figure(actor.rig.start):
                with suppress(SceneError):  # The bake of the take will say why it is only carried.
                    figures[actor] = LiveFigure(actor, library)
                    self._saved.borrow_pose(figures[actor].armature)
        return figures

    def _step(self, steps_left: int) -> None:
        keyed = self.simulation.keyed_inputs(self.actor)
        inputs = _as_stored(self.pilot.inputs(self.keys.step(), keyed, steps_left))
        self.simulation.step({self.actor: inputs})
        self.steps.append(inputs)
        self._before, self._after = self._after, self._poses()

    def _poses(self) -> dict[Actor, Pose]:
        return {actor: actor.pose() for actor in self.simulation.actors}

    def _show(self, seconds: float) -> None:
        """Shows a moment within the last step, since redraws and steps do not keep time with each other."""
        assert self._saved
        scene, share = self._scene, min(max(self._owed / STEP, 0.0), 1.0)
        self._scenery_frame = scene.frame_current, scene.frame_subframe
        frame = max(self.simulation.clock.frame_at(len(self.steps) - 1 + share), self._opening_frame)
        if self._is_traffic_free:  # The change of frame then evaluates the cars, once and not twice.
            self._show_traffic(share)
        set_frame(scene, self._time_map.shown(frame))
        poses = {actor: between(self._before[actor], after, share) for actor, after in self._after.items()}
        for actor, pose in poses.items():
            actor.binding.show(pose, actor.rig.start.matrix_world)
            self._saved.show_body(actor.rig.body, not pose.hidden)
            if figure := self._figures.get(actor):
                figure.show(pose, seconds)
        if not self._is_traffic_free:
            self._show_traffic(share)
        if self.simulation.crowd:
            self._show_crowd(self.simulation.crowd, max(self.simulation.steps - 1 + share, 0.0) * STEP)
        resets, self.pose = self.pose.resets, poses[self.actor]
        if self.pose.resets != resets:
            self.pilot.cut()
        self.view = self.pilot.view(self.pose, seconds)
        self._saved.hide(figure=self.pilot.hides_body(self.view))

    def _show_traffic(self, share: float) -> None:
        assert self._saved
        if run := self.simulation.traffic:
            state = run.traffic.state_at(max(self.simulation.steps - 1 + share, 0.0) * STEP, exact=False)
            for row, car in run.plain.items():
                self._saved.show_body(car.rig.body, state.shown[row])
            show_cars(run.plain, state, self._after[self.actor].position)

    def _show_crowd(self, run: CrowdRun, seconds: float) -> None:
        """Their legs go on as in the last bake."""
        assert self._saved
        state = run.crowd.state_at(seconds)
        for actor, place, heading, shown in zip(
            run.actors, state.positions.tolist(), state.headings.tolist(), state.shown, strict=True
        ):
            self._saved.show_body(actor.rig.body, shown)
            pose = Pose(place, from_rotation_vector((0.0, 0.0, heading)), 0.0, True, 0)
            actor.binding.show(pose, actor.rig.start.matrix_world)


def _check(scene: Scene, rig: Rig, last_frame: float) -> None:
    """Refuse at once what could not be kept afterwards."""
    check_editable(rig)
    takes.check_recordable(rig.start)
    for start in combination(rig.start):
        if start.wheelcaster.lock_bake:
            raise SceneError(f'"{start.name}" has Lock Bake on, so a drive could not be kept. Turn it off.')
    if Clock.of(scene).steps_at(last_frame) > LONGEST_BAKE * STEPS_PER_SECOND:
        raise SceneError(
            f'A take of "{rig.start.name}" would run past the limit of {LONGEST_BAKE // 3600} hours. '
            "Shorten the frame range, or go to an earlier frame."
        )


def _as_stored(inputs: Inputs) -> Inputs:
    """Rounded as F-curves will round them, so that the bake takes the very same steps."""
    return Inputs(*np.array(inputs, np.float32).tolist())
