"""Auto Bake: after an edit, bakes the rigs that are due, a slice at a time between the user's events.

Each slice leaves the scene at the user's frame, and any edit ends the bake, which then begins again.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from time import perf_counter, thread_time

import bpy
from bpy.app import handlers
from bpy.types import Depsgraph, Object, Scene, ViewLayer, Window

from ..blender.background import Listener, Timer, Work, is_dragging, is_rendering, running
from ..blender.clock import set_frame
from ..blender.evaluation import drop_stray_readers, has_edit, is_own_update, quietly
from ..blender.time_map import TimeMap
from ..blender.undo import UndoGuard
from ..blender.unkeyed import UnkeyedValue, take_unkeyed_values
from ..errors import SceneError
from ..rig.ownership import BAKED
from ..rig.rigs import roots_in, starts_in
from ..rig.towing import with_combinations
from ..rig.traffic import cars_among, is_background, listed, with_all_traffic
from ..simulate.simulation import go_to_frame
from ..simulate.trajectory import has_somewhere_to_go
from ..status import Status
from ..status.monitor import Monitor
from ..status.sources import scene_sum
from . import resuming
from .edited_keys import has_edited_keys, has_edited_signals
from .job import Bake

SLICE = 0.04  # s of work, between which Blender answers the user
POLL = 0.2  # s between two looks at whether there is work, and without an edit before it begins
LONGEST = 6.0  # s of the processor that the simulation may take
# Writing cannot be sliced, and this many rigs, or rigs times keys, take it two or three seconds.
MOST_RIGS, MOST_POSES = 40, 12_000
MODES = ("OBJECT", "POSE", "EDIT_CURVE")  # In the others, reading the scenery would disturb the user's tools.
TOO_LONG = "This shot takes too long for Auto Bake. Click Bake All."


@dataclass
class AutoBakeState:
    """What is known of one scene. Rigs are given by `session_uid`."""

    inputs: int | None = None  # the sum of all that its bakes are made from, at the last verdict
    stale: frozenset[int] = frozenset()  # at that verdict
    baked: frozenset[int] = frozenset()
    seen: tuple[int, ...] = ()  # the count of edits and the `scene_sum` then, or after the bake since
    is_wanted: bool = False
    too_long: int | None = None  # the `scene_sum` with which it gave up
    message: str = ""  # why rigs are left for Bake


class AutoBakeJob:
    def __init__(self, layer: ViewLayer, starts: list[Object], state: AutoBakeState) -> None:
        self.share, self.is_writing = 0.0, False
        self._scene, self._layer, self._state = layer.id_data, layer, state
        self._unkeyed: dict[int, list[UnkeyedValue]] = {}  # by the frame at which they were found
        self._work, self._spent = self._steps(starts), 0.0

    def advance(self, seconds: float) -> bool:
        """Returns whether there is more to do."""
        began, deadline, is_stepping = thread_time(), perf_counter() + seconds, self.share > 0
        with self._unnoticed():
            for share in self._work:
                self.share = share
                if self.is_writing or perf_counter() > deadline:
                    break
            else:
                return False
        self._spent += (thread_time() - began) * is_stepping  # Reading a model is slow only the first time.
        is_hopeless = self._spent > LONGEST / 3 and self._spent > 3 * LONGEST * self.share
        if (self._spent > LONGEST or is_hopeless) and not self.is_writing:
            self._give_up()
        return True

    def close(self) -> None:
        self._unkeyed = {}  # An edit may be the cause.
        with self._unnoticed():
            self._work.close()

    def _give_up(self) -> None:
        self._state.too_long = scene_sum(self._scene)
        raise SceneError(TOO_LONG)

    def _steps(self, due: list[Object]) -> Work:
        scene, edited, self._state.message = self._scene, list[Object](), ""
        due = _with_groups(scene, due)
        first, last = (time_map := TimeMap.of(scene)).first, time_map.last
        if len(due) > MOST_RIGS or len(due) * (last - first) * scene.wheelcaster.keys_per_frame > MOST_POSES:
            self._give_up()
        for start in due:
            edited += [start] * has_edited_keys(start)
            yield 0.0
        if has_edited_signals(scene):
            edited += cars_among(due)
        if edited:
            self._state.message = f"Auto Bake spares your keys on {listed(edited)}. Bake All replaces them."
        spared = _with_groups(scene, edited)
        if not (starts := [start for start in due if start not in spared]):
            return
        job = Bake(scene, self._layer, starts)
        for share in job.simulate():
            yield share
            if share == 1:  # What follows reads the scene, which the user has had in between.
                set_frame(scene, first)
        self.is_writing = True
        yield 1.0
        set_frame(scene, first)
        job.write()

    @contextmanager
    def _unnoticed(self) -> Iterator[None]:
        scene = self._scene
        frame = scene.frame_current, scene.frame_subframe
        if frame[0] not in self._unkeyed:
            with quietly():
                self._unkeyed = {frame[0]: take_unkeyed_values(scene, BAKED)}
        with nullcontext() if self.is_writing else quietly():
            try:
                yield
            finally:
                go_to_frame(scene, *frame)
                for value in self._unkeyed[frame[0]]:
                    value.put_back()
                self._layer.update()


class AutoBake:
    def __init__(self, monitor: Monitor, on_change: Callable[[], None]) -> None:
        self._monitor, self._on_change = monitor, on_change
        self._states: dict[int, AutoBakeState] = {}
        self._job: AutoBakeJob | None = None
        self._subject: tuple[int, ...] = ()  # the job's scene, and how things stood when it began
        self._has_written = False
        self._timer, self._guard = Timer(self.work), UndoGuard()
        self._listener = Listener(
            *((event, self._cancel) for event in (handlers.undo_pre, handlers.redo_pre)),
            (handlers.save_pre, self._cancel if bpy.app.background else self.finish),
            (handlers.load_pre, self._forget),
            (handlers.load_post, self._loaded),
            (handlers.undo_post, self._undone),
            (handlers.redo_post, self._undone),
            (handlers.depsgraph_update_post, self._updated),
        )

    def start(self) -> None:
        self._guard.listener.start()
        self._listener.start()
        self._timer.start()

    def stop(self) -> None:
        self._forget()
        self._timer.stop()
        self._listener.stop()
        self._guard.listener.stop()

    def share(self, scene: Scene) -> float | None:
        """How much of the scene's bake is done, or None if there is none under way."""
        return self._job.share if self._job and self._subject[0] == scene.session_uid else None

    def message(self, scene: Scene) -> str:
        state = self._states.get(scene.session_uid)
        return state.message if state and scene.wheelcaster.auto_bake else ""

    def finish(self, *_: object) -> None:
        """Bakes what is due, now. After a save, Blender would never ask to save the keys that came later."""
        deadline = perf_counter() + 3 * LONGEST
        while not (running or is_rendering()) and perf_counter() < deadline and self.work(at_once=True) == 0:
            pass
        self._cancel()

    def work(self, at_once: bool = False) -> float:
        """One turn. Gives the seconds until the next."""
        windows = {window.scene: window for window in reversed(bpy.context.window_manager.windows[:])}
        if self._job and all(scene.session_uid != self._subject[0] for scene in windows):
            self._cancel()
        for window in windows.values():
            with bpy.context.temp_override(window=window):
                if self._work_on(window, at_once):
                    return 0.0
        return POLL

    def _work_on(self, window: Window, at_once: bool) -> bool:
        scene, layer, monitor = window.scene, window.view_layer, self._monitor
        if self._job and self._subject[0] != scene.session_uid:
            return False
        if not (scene.wheelcaster.auto_bake and scene.is_editable):
            self._cancel()
            self._states[scene.session_uid] = AutoBakeState(inputs=0)  # Turning it on counts as an edit.
            return False
        layer.update()
        subject = (scene.session_uid, monitor.edits, scene_sum(scene))
        state = self._states.setdefault(scene.session_uid, AutoBakeState())
        if subject != self._subject:
            self._cancel()
        if is_dragging() or bpy.context.mode not in MODES:
            return False
        if at_once:
            monitor.status(layer, at_once=True)
        elif perf_counter() < monitor.changed_at + POLL:
            return False
        if not self._job and (subject != self._subject or state.is_wanted):
            if (due := self._due(layer, state)) is None:
                return False
            self._subject = subject
            self._job = AutoBakeJob(layer, due, state) if due else None
        return self._advance(state)

    def _due(self, layer: ViewLayer, state: AutoBakeState) -> list[Object] | None:
        """The rigs to bake now, or None while that is not known."""
        scene, monitor = layer.id_data, self._monitor
        starts = {start.name: start for start in starts_in(scene)}
        if (status := monitor.verdict(layer) if starts else Status({}, [], [])) is None:
            return None
        stale = frozenset(starts[name].session_uid for name in status.stale)
        if state.inputs is not None:  # The first verdict is that of the file as it was opened.
            is_edit = status.inputs != state.inputs and (monitor.edits, scene_sum(scene)) != state.seen
            state.is_wanted |= is_edit or not stale <= state.stale
        state.inputs, state.stale, state.seen = status.inputs, stale, (monitor.edits, scene_sum(scene))
        unbaked = [starts[name] for name in status.unbaked]
        if any(start.session_uid in state.baked for start in unbaked):  # The user has cleared a bake.
            state.is_wanted = False
        state.baked = frozenset(start.session_uid for start in set(starts.values()).difference(unbaked))
        # A rig that has nowhere to go may still be under construction, and keys would get in the way.
        if not (stale or any(is_background(each) or has_somewhere_to_go(each) for each in unbaked)):
            state.is_wanted, state.too_long, state.message = False, None, ""
        if state.too_long == scene_sum(scene):
            state.is_wanted = False
        names = {*status.stale, *status.unbaked} if state.is_wanted else ()
        return [start for name, start in starts.items() if name in names]

    def _advance(self, state: AutoBakeState) -> bool:
        if not (job := self._job):
            return False
        before, goes_on = job.share, False
        if job.is_writing:
            self._guard.is_needed = self._has_written = True
        try:
            goes_on = job.advance(SLICE)
        except SceneError as error:
            state.message = str(error)
        finally:
            if not goes_on:
                self._cancel()
                state.is_wanted, state.seen = False, (self._monitor.edits, self._subject[2])
        if not before or int(before * 5) != int(job.share * 5):
            self._on_change()
        return goes_on

    def _updated(self, scene: Scene, depsgraph: Depsgraph) -> None:
        """An edit may come before the first verdict, which then cannot tell it from the file as it was."""
        state = self._states.setdefault(scene.session_uid, AutoBakeState())
        if state.inputs is None and not is_own_update() and (bpy.data.is_dirty or is_dragging()):
            state.is_wanted |= has_edit(depsgraph)
        self._timer.start()

    def _cancel(self, *_: object) -> None:
        job, self._job = self._job, None
        if job:
            with suppress(ReferenceError):  # The user may have deleted what was to be put back.
                job.close()
            self._on_change()

    def _forget(self, *_: object) -> None:
        self._cancel()
        resuming.forget()
        self._states, self._subject, self._has_written = {}, (), False

    def _loaded(self, *_: object) -> None:
        drop_stray_readers()
        self._states = {s.session_uid: AutoBakeState(inputs=0) for s in bpy.data.scenes if not starts_in(s)}
        self._timer.start()

    def _undone(self, *_: object) -> None:
        """A step holds the keys from before the bake that followed it."""
        drop_stray_readers()
        for state in self._states.values():
            state.is_wanted, state.baked = state.is_wanted or self._has_written, frozenset()


def _with_groups(scene: Scene, starts: list[Object]) -> list[Object]:
    """With the rigs that a bake of these takes along."""
    return with_combinations(with_all_traffic(scene, starts), roots_in(scene))
