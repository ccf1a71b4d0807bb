"""Keeps the lines of the active rig, or of those on the active path or mark, up to date.

After an edit it shows the plan at once. When the edits pause it simulates the rig alone, and then with all
that it can meet. A rig whose bake is up to date shows that bake's line instead.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import partial
from time import perf_counter

import bpy
from bpy.app import handlers
from bpy.types import Context, Depsgraph, Object, Scene, ViewLayer

from ...physics.path.rehearsal import patiently
from ..blender.background import Listener, Timer
from ..blender.clock import Clock, frame_range
from ..blender.evaluation import has_edit, is_own_update, quietly, unless_deleted
from ..blender.time_map import TimeMap
from ..errors import SceneError
from ..rig.directing import directed_rigs
from ..rig.rigs import Rig
from ..rig.towing import combination, is_trailer
from ..rig.traffic import is_background
from ..scenery.watch import Reading
from .interaction import interacting_rigs, played_back_rigs
from .mark_views import MarkView, mark_views
from .planning import BakedLine, PlannedLine, Stand
from .trajectory import PreviewLine, Trajectory, has_somewhere_to_go

SLICE = 0.02  # s of simulating, between which Blender answers the user
SETTLING = 0.1  # s without a change before it simulates
SHOWING = 15  # slices between redraws. By the clock, a slow viewport would redraw after every slice.

# It names the rigs whose bake may differ from a new one. None says to wait, as that is not known yet.
DueRigs = Callable[[ViewLayer], Collection[str] | None]


def previewed(scene: Scene, active: Object | None) -> list[Object]:
    starts = directed_rigs(scene, active)
    return [each for each in starts if each.wheelcaster.follow.preview and has_somewhere_to_go(each)]


class Preview:
    def __init__(self, on_progress: Callable[[], None], due_rigs: DueRigs) -> None:
        self.version = self._drawn = 0  # It goes up whenever there is more to show.
        self._on_progress, self._due_rigs = on_progress, due_rigs
        self._changed_at, self._deadline, self._unshown = 0.0, 0.0, 0
        self._timer = Timer(self._work)
        self.listener = Listener(
            (handlers.depsgraph_update_post, self._updated),
            (handlers.undo_pre, self.forget),
            (handlers.redo_pre, self.forget),
            (handlers.load_pre, self.forget),
        )
        self.forget()

    def forget(self, *_: object) -> None:
        """Stops work, and drops all that points into the file."""
        self._timer.stop()
        self.problems: dict[str, str] = {}  # why a rig has no line, by its name
        self.running: Trajectory | None = None
        self._shown: dict[str, PreviewLine] = {}
        self._stands: dict[str, Stand] = {}
        self._plans: dict[str, PlannedLine] = {}
        self._runs: dict[tuple[str, bool], Trajectory] = {}  # the latest of each rig, alone and not
        self._subject: tuple[object, ...] | None = None  # all that no depsgraph update tells of
        self._names: list[str] = []
        self._steps: Iterator[object] | None = None
        self._due: Collection[str] | None = None  # None while only plans may be made
        self._reading, self._stale, self._is_planned = Reading(), False, False
        self.version += 1

    @property
    def trajectories(self) -> list[PreviewLine]:
        return list(self._shown.values())

    @property
    def is_done(self) -> bool:
        return not (self._stale or self._steps)

    def marks_of(self, name: str) -> list[MarkView]:
        return mark_views(self._shown[name]) if name in self._shown else []

    def request(self, context: Context, starts: list[Object], reading: Reading) -> None:
        """Says what to show. It may be called while drawing: the work follows from a timer."""
        scene, names = context.scene, [start.name for start in starts]
        if names != self._names:
            self.forget()
        gravity = scene.use_gravity and scene.gravity[:]
        timing = Clock.of(scene), frame_range(scene), TimeMap.of(scene).key
        subject = (scene.name, context.view_layer.name, reading, timing, gravity)
        if subject != self._subject:
            self._subject, self._names, self._reading, self._stale = subject, names, reading, True
            self._stands = {}
        if not self.is_done:
            self._timer.start()

    def work(self, scene: Scene, view_layer: ViewLayer, seconds: float, is_settled: bool = True) -> None:
        """One slice. Until the edits have settled, it only plans."""
        view_layer.update()  # The user's edits are heard of first, since the updates below are kept quiet.
        if not all(name in scene.objects for name in self._names):
            self.forget()
        if self._stale:
            self._steps, self._stale, self._is_planned = self._stages(scene, view_layer), False, False
        self._due = self._due_rigs(view_layer) if is_settled else None
        self._deadline = perf_counter() + seconds
        with quietly():
            steps, self._steps = self._steps, None
            try:
                while steps and not self._is_waiting:
                    next(steps)
                    if perf_counter() > self._deadline:
                        break
                self._steps = steps
            except StopIteration:
                self.running = None
                self.version += 1
            except ReferenceError:  # Moving scenery was deleted since the last slice.
                self._stale, self._stands = True, {}
            view_layer.update()

    @property
    def _is_waiting(self) -> bool:
        return self._is_planned and self._due is None

    def _stages(self, scene: Scene, layer: ViewLayer) -> Iterator[object]:
        starts, self.running = [scene.objects[name] for name in self._names], None
        for start in starts:
            yield from self._plan(scene, layer, start)
        self._is_planned = True
        yield None
        self.problems = {}
        left = [start for start in starts if not self._show_bake(scene, layer, start)]
        for start in filter(partial(_has_company, scene), left):
            yield from self._simulate(scene, layer, start, alone=True)
        for start in left:
            yield from self._simulate(scene, layer, start, alone=False)

    def _stand(self, scene: Scene, layer: ViewLayer, start: Object) -> Stand:
        stand = self._stands.get(start.name)
        if not (stand and stand.key == Stand.key_of(scene, start)):
            stand = self._stands[start.name] = Stand(scene, layer, start, self._reading.world)
        return stand

    def _plan(self, scene: Scene, layer: ViewLayer, start: Object) -> Iterator[None]:
        """One that has not changed leaves a better line in view. The simulation tells of errors."""
        earlier, settings = self._plans.pop(start.name, None), start.wheelcaster
        has_curve = unless_deleted(settings.path) and not unless_deleted(settings.follow.target)
        if not has_curve or is_background(start) or is_trailer(start):
            return
        with suppress(SceneError, ValueError):
            plan = PlannedLine(scene, layer, self._stand(scene, layer, start))
            if earlier and earlier.is_done and plan.key == earlier.key:
                self._plans[start.name] = earlier
                return
            self._plans[start.name] = plan
            while not plan.is_done:
                plan.advance(scene, max(self._deadline, perf_counter() + SLICE))
                self._show(plan)
                if not plan.is_done:
                    yield

    def _show_bake(self, scene: Scene, layer: ViewLayer, start: Object) -> bool:
        if (
            start.name in (self._due or ())
            or start.wheelcaster.lock_bake
            or start.library
            or is_background(start)
        ):
            return False
        with suppress(SceneError):
            if text := Rig.of(start).body.wheelcaster.rest.line:
                self._show(BakedLine(scene, Stand(scene, layer, start, self._reading.world).actor, text))
                return True
        return False

    def _simulate(self, scene: Scene, layer: ViewLayer, start: Object, alone: bool) -> Iterator[object]:
        name, world = start.name, self._reading.world
        try:
            run = yield from patiently(lambda: Trajectory(scene, layer, start, world, alone=alone))
        except SceneError as error:
            self.problems[name] = str(error)
            self._shown.pop(name, None)
            self._plans.pop(name, None)
            return
        if earlier := self._runs.get((name, alone)):
            run.resume(earlier)
        self.running = self._runs[name, alone] = run
        if name not in self._plans and (alone or not _has_company(scene, start)):
            self._show(run)  # With nothing else to show, it grows in view.
        while not run.is_done:
            run.advance(scene, self._deadline)
            yield None
        self._show(run)

    def _show(self, line: PreviewLine) -> None:
        self._shown[line.name] = line
        self.version += 1

    def _work(self) -> float | None:
        for window in bpy.context.window_manager.windows:
            if self._subject and (window.scene.name, window.view_layer.name) == self._subject[:2]:
                self.work(
                    window.scene, window.view_layer, SLICE, perf_counter() > self._changed_at + SETTLING
                )
                break
        else:
            return None
        self._unshown += not self._is_waiting
        if self.version != self._drawn or self._unshown >= SHOWING:
            self.version = self._drawn = self.version + 1
            self._unshown = 0
            self._on_progress()
        return None if self.is_done else SLICE * self._is_waiting

    def _updated(self, _scene: Scene, depsgraph: Depsgraph) -> None:
        if self._names and not is_own_update() and has_edit(depsgraph):
            self._stale, self._changed_at = True, perf_counter()


def _has_company(scene: Scene, start: Object) -> bool:
    starts = interacting_rigs(scene, start)
    others = len(starts) > len(combination(start)) or played_back_rigs(scene, starts)
    return bool(others) and not is_background(start)
