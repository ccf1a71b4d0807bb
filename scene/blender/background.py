"""The one owner of background work: handlers, timers, and jobs that run from one event to the next.

A render reads the scene from another thread, so timers and jobs wait for it. Undo and loading free the data
that a job holds, and saving would store the scene as the job has posed it, so each of them cancels the job.
"""

import threading
from collections.abc import Callable, Generator
from contextlib import ExitStack, suppress
from time import perf_counter

import bpy
from bpy.app import handlers
from bpy.types import Action, Collection, Context, Depsgraph, Object, Scene

from ..errors import SceneError

Method = Callable[..., None]
Work = Generator[float, None, None]  # gives the share done; closing it cancels

RETRY = 0.25  # s between two looks at whether a timer's work may run

running: list["Job"] = []  # one at most
_listeners: list["Listener"] = []
_timers: set["Timer"] = set()


def is_rendering() -> bool:
    return any(bpy.app.is_job_running(kind) for kind in ("RENDER", "OBJECT_BAKE"))


def is_dragging() -> bool:
    """Whether a tool of Blender's or of ours is under way. Those of other add-ons may never end."""
    for window in bpy.context.window_manager.windows:
        for operator in window.modal_operators:
            kind = type(operator).__name__
            if kind.startswith("WHEELCASTER_OT_") or kind == "Macro":
                return True
            # A render's operator stays until the first event after its end.
            if kind == "Operator" and not operator.bl_idname.startswith("RENDER_OT_"):
                return True
    return False


def check_idle() -> None:
    """Refuses a change to the file while a render or a job of ours is reading it."""
    if is_rendering():
        raise SceneError("Blender is rendering. Wait for the render to end, or cancel it.")
    if any(not job.interruption for job in running):
        raise SceneError("A bake or a drive is running. Wait for it to end, or cancel it with Esc.")


class Listener:
    """Takes pairs of a list in `bpy.app.handlers` and a method. They outlive loading a file.

    A method may note that something is out of date, and leaves the work to a `Timer`.
    """

    def __init__(self, *pairs: tuple[list[Method], Method]) -> None:
        self._pairs = [(event, _handler(method)) for event, method in pairs]

    def start(self) -> None:
        _listeners.append(self)
        for event, handler in self._pairs:
            event.append(handler)

    def stop(self) -> None:
        if self in _listeners:
            _listeners.remove(self)
            for event, handler in self._pairs:
                event.remove(handler)


def _handler(method: Method) -> Method:
    """Only a plain function can be marked as persistent."""

    def handle(first: object, second: object) -> None:
        # A render calls handlers from its own thread, about its own copy of the scene.
        if threading.get_ident() == threading.main_thread().ident:
            method(first, second)

    return handlers.persistent(handle)


class Timer:
    """Calls `work` between events, while Blender is idle. It gives the seconds to its next call, or None."""

    def __init__(self, work: Callable[[], float | None]) -> None:
        self._work = work
        self._callback = self._call  # Blender knows a timer by identity, and a bound method has none

    def start(self) -> None:
        """It may be called while drawing, and does nothing if the timer runs already."""
        _timers.add(self)
        if not bpy.app.timers.is_registered(self._callback):
            bpy.app.timers.register(self._callback)

    def stop(self) -> None:
        _timers.discard(self)
        if bpy.app.timers.is_registered(self._callback):
            bpy.app.timers.unregister(self._callback)

    def _call(self) -> float | None:
        return RETRY if running or is_rendering() else self._work()


class Job:
    """All that a modal operator holds of Blender's. It outlives the operator, which disabling us frees."""

    def __init__(self) -> None:
        self.scene_changes = ExitStack()  # undone while the scene's data is still there
        self.hooks = ExitStack()  # undone when the operator ends, which may be an event later
        self.interruption = ""  # why it cannot go on

    def start(self, context: Context, interval: float) -> None:
        """Has the window send a TIMER event every `interval` seconds."""
        manager = context.window_manager
        running.append(self)
        self.hooks.callback(running.remove, self)
        timer = manager.event_timer_add(interval, window=context.window)
        self.hooks.callback(manager.event_timer_remove, timer)
        self.hooks.callback(context.workspace.status_text_set, None)

    def interrupt(self, reason: str) -> None:
        self.interruption = self.interruption or reason
        self.scene_changes.close()

    def end(self) -> None:
        """Ending again does nothing."""
        with self.hooks, suppress(ReferenceError):  # the user may have deleted what was to be put back
            self.scene_changes.close()


class SlicedJob(Job):
    """Does `work` a slice at a time. An edit between two slices, made in another window, interrupts it."""

    def __init__(self, context: Context, work: Work) -> None:
        super().__init__()
        self._work, self._layer, self._is_working = work, context.view_layer, False
        self.scene_changes.callback(work.close)

    def start(self, context: Context, interval: float) -> None:
        super().start(context, interval)
        self._layer.update()
        edits = Listener((handlers.depsgraph_update_post, self._updated))
        edits.start()
        self.hooks.callback(edits.stop)

    def advance(self, seconds: float) -> float | None:
        """The share done after working for that long, or None once the work has ended."""
        if not self.interruption:
            self._layer.update()
        if self.interruption:
            return None
        deadline, self._is_working = perf_counter() + seconds, True
        try:
            share = next((share for share in self._work if perf_counter() > deadline), None)
            self._layer.update()  # now, so that the work's own traces do not count as an edit
        finally:
            self._is_working = False
        return share

    def _updated(self, _scene: Scene, depsgraph: Depsgraph) -> None:
        if self._is_working or self.interruption or depsgraph.view_layer != self._layer:
            return
        for update in depsgraph.updates:
            moved = update.is_updated_transform or update.is_updated_geometry
            if isinstance(update.id, Action | Collection) or (isinstance(update.id, Object) and moved):
                self.interruption = f'"{update.id.name}" was changed'


def _interrupting(reason: str) -> Method:
    def interrupt(*_: object) -> None:
        for job in running:
            job.interrupt(reason)

    return interrupt


_interruptions = Listener(
    (handlers.undo_pre, _interrupting("a step was undone")),
    (handlers.redo_pre, _interrupting("a step was redone")),
    (handlers.load_pre, _interrupting("another file was opened")),
    (handlers.save_pre, _interrupting("the file was saved")),
)


def register() -> None:
    _interruptions.start()


def unregister() -> None:
    """Blender also calls it when it quits."""
    for job in running[:]:
        job.interrupt("Wheelcaster was disabled")
        job.end()
    for timer in list(_timers):
        timer.stop()
    for listener in _listeners[:]:
        listener.stop()
