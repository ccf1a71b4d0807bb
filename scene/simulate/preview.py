"""Keeps the trajectories of the active rig, or of those on the active path or mark, up to date."""

from collections.abc import Callable
from time import perf_counter

import bpy
from bpy.app import handlers
from bpy.types import Action, Context, Curve, Depsgraph, Object, Scene, ViewLayer

from ..blender.background import Listener, Timer
from ..blender.clock import Clock, frame_range
from ..blender.evaluation import is_own_update, update_quietly
from ..blender.time_map import TimeMap
from ..errors import SceneError
from ..paths.owners import directed_rigs
from ..scenery.watch import Reading
from .mark_views import MarkView, mark_views
from .trajectory import Trajectory, has_somewhere_to_go

SLICE = 0.02  # s of simulating, between which Blender answers the user
SETTLING = 0.1  # s without a change before it starts again
SHOWING = 15  # slices between redraws. By the clock, a slow viewport would redraw after every slice.


def previewed(scene: Scene, active: Object | None) -> list[Object]:
    starts = directed_rigs(scene, active)
    return [each for each in starts if each.wheelcaster.follow.preview and has_somewhere_to_go(each)]


class Preview:
    def __init__(self, on_progress: Callable[[], None]) -> None:
        self.trajectories: list[Trajectory] = []
        self.problems: list[tuple[str, str]] = []  # the name of a rig, and why it has no trajectory
        self.version = 0  # goes up whenever there is more to show
        self._on_progress = on_progress
        self._subject: tuple[object, ...] | None = None  # all that no depsgraph update tells of
        self._names: list[str] = []
        self._reading = Reading()
        self._stale = self._busy = False
        self._changed_at, self._unshown = 0.0, 0
        self._timer = Timer(self._work)
        self.listener = Listener(
            (handlers.depsgraph_update_post, self._updated),
            (handlers.undo_pre, self.forget),
            (handlers.redo_pre, self.forget),
            (handlers.load_pre, self.forget),
        )

    @property
    def is_done(self) -> bool:
        return not self._stale and all(trajectory.is_done for trajectory in self.trajectories)

    def marks_of(self, name: str) -> list[MarkView]:
        return next((mark_views(each) for each in self.trajectories if each.name == name), [])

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
        if not self.is_done:
            self._timer.start()

    def forget(self, *_: object) -> None:
        """Stops work, and drops all that points into the file."""
        self._timer.stop()
        self.trajectories, self.problems, self._subject, self._names = [], [], None, []
        self._reading, self._stale = Reading(), False
        self.version += 1

    def work(self, scene: Scene, view_layer: ViewLayer, seconds: float) -> None:
        """One slice."""
        deadline = perf_counter() + seconds
        view_layer.update()  # The user's edits are heard of first, since the update below is kept quiet.
        starts = {name: scene.objects[name] for name in self._names if name in scene.objects}
        if self._stale:
            self._begin(scene, view_layer, list(starts.values()))
        self.trajectories = [each for each in self.trajectories if each.name in starts]
        try:
            for trajectory in self.trajectories:
                trajectory.advance(scene, deadline)
        except ReferenceError:  # Moving scenery was deleted since the last slice.
            self._stale = True
        update_quietly(view_layer)

    def _begin(self, scene: Scene, view_layer: ViewLayer, starts: list[Object]) -> None:
        earlier = {each.name: each for each in self.trajectories}
        self.trajectories, self.problems, self._busy = [], [], True
        try:
            view_layer.update()
            for start in starts:
                try:
                    self.trajectories.append(Trajectory(scene, view_layer, start, self._reading.world))
                    if start.name in earlier:
                        self.trajectories[-1].resume(earlier[start.name])
                except SceneError as error:
                    self.problems.append((start.name, str(error)))
            view_layer.update()  # now, so that the traces of reading a curve do not count as a change
        finally:
            self._busy = self._stale = False
        self._unshown = 0

    def _work(self) -> float | None:
        if self._stale and (wait := self._changed_at + SETTLING - perf_counter()) > 0:
            return wait
        for window in bpy.context.window_manager.windows:
            if self._subject and (window.scene.name, window.view_layer.name) == self._subject[:2]:
                self.work(window.scene, window.view_layer, SLICE)
                break
        else:
            return None
        self._unshown += 1
        if self.is_done or self._unshown >= SHOWING:
            self.version, self._unshown = self.version + 1, 0
            self._on_progress()
        return None if self.is_done else 0.0

    def _updated(self, _scene: Scene, depsgraph: Depsgraph) -> None:
        if self._busy or is_own_update() or not self._names:
            return
        for update in depsgraph.updates:
            changed = update.is_updated_transform or update.is_updated_geometry
            if isinstance(update.id, Action | Curve) or (isinstance(update.id, Object) and changed):
                self._stale, self._changed_at = True, perf_counter()
                return
