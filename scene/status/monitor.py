"""Keeps the status of a scene's bakes up to date for the sidebar.

Drawing only asks for a look, which a timer then takes. A heavy scene is looked over a slice at a time, once
it has been left alone for a moment.
"""

from collections.abc import Callable, Iterator
from time import perf_counter

import bpy
from bpy.app import handlers
from bpy.types import ViewLayer

from ..blender.background import Listener, Timer, is_rendering
from ..blender.evaluation import is_own_update
from ..scenery.watch import PATIENCE, QUICK, LayerKey, Watch, key_of
from .handover import hand_over
from .record import Status, status_of
from .sources import Sources, scene_sum


class _Look:
    """One look over one view layer."""

    def __init__(self, layer: ViewLayer, earlier: "_Look | None", steps: Iterator[Status | None]) -> None:
        self.status: Status = earlier.status if earlier else Status({}, [], [])
        self.is_heavy: bool = bool(earlier and earlier.is_heavy)
        self.has_verdict: bool = bool(earlier and earlier.has_verdict)
        self.scene_sum = scene_sum(layer.id_data)  # Blender sends no update for some of this.
        self.is_current, self.is_done = True, False
        self._steps, self._cost = steps, 0.0

    def advance(self) -> None:
        began = perf_counter()
        for status in self._steps:
            if status:
                self.status, self.is_done, self.has_verdict = status, True, True
            if perf_counter() > began + QUICK:
                break
        self._cost += perf_counter() - began
        self.is_heavy = self._cost > QUICK


class Monitor:
    def __init__(self, on_change: Callable[[], None], watch: Watch, prepare: Callable[[], None]) -> None:
        """`prepare` is called before each look, for the rigs of older files that have come into a scene."""
        self._on_change, self._watch, self._prepare = on_change, watch, prepare
        self._is_looking = False
        self._looks: dict[LayerKey, _Look] = {}
        self.changed_at, self.edits = 0.0, 0  # the time of the last update that was not ours, and their count
        self._timer = Timer(self._work)
        self.listener = Listener(
            (handlers.depsgraph_update_post, self._changed),
            (handlers.undo_post, self._changed),
            (handlers.redo_post, self._changed),
            (handlers.load_pre, lambda *_: self._looks.clear()),
            (handlers.save_pre, self._saving),
        )

    def status(self, layer: ViewLayer, at_once: bool = False) -> Status:
        """The latest that is known. It may be called while drawing, unless it is to find out `at_once`."""
        key = key_of(layer)
        look = self._looks.get(key)
        if not (look and look.is_current and look.scene_sum == scene_sum(layer.id_data)):
            look = self._looks[key] = _Look(layer, look, self._steps(layer))
        while (at_once or bpy.app.background) and not look.is_done:  # No timer runs without a window.
            self._advance(look)
        if not look.is_done:
            self._timer.start()
        return look.status

    def verdict(self, layer: ViewLayer) -> Status | None:
        """The status, once that is known of the scene as it is now."""
        status = self.status(layer)
        return status if self._looks[key_of(layer)].is_done else None

    def is_checking(self, layer: ViewLayer) -> bool:
        """Whether the last `status` is not to be trusted yet. A quick look is over too soon to show."""
        look = self._looks[key_of(layer)]
        return not look.is_done and (look.is_heavy or not look.has_verdict or is_rendering())

    def _steps(self, layer: ViewLayer) -> Iterator[Status | None]:
        self._prepare()
        sources = Sources(layer, self._watch)
        yield from sources.read_ahead()
        status, inputs = status_of(layer, sources), 0
        for start in sources.bodies if layer.id_data.wheelcaster.auto_bake else ():
            yield None
            inputs += sum(sources.of(start).values())
        yield status._replace(inputs=inputs)

    def _advance(self, look: _Look) -> None:
        """The updates that reading the scenery causes stand for no edit."""
        self._is_looking = True
        try:
            look.advance()
        finally:
            self._is_looking = False

    def _work(self) -> float | None:
        wait = self.changed_at + PATIENCE - perf_counter()
        if wait > 0 and any(look.is_heavy for look in self._looks.values()):
            return wait
        for window in bpy.context.window_manager.windows:
            look = self._looks.get(key_of(window.view_layer))
            if look and look.is_current and not look.is_done:
                was_heavy = look.is_heavy
                self._advance(look)
                if not look.is_done:
                    if not was_heavy:  # The sidebar still shows the verdict before.
                        self._on_change()
                    return 0.0
        self._on_change()
        return None

    def _saving(self, *_: object) -> None:
        self._prepare()
        for scene in list(bpy.data.scenes):
            hand_over(scene, None if bpy.app.background else self._watch)

    def _changed(self, *_: object) -> None:
        if not (self._is_looking or is_own_update()):
            self.changed_at, self.edits = perf_counter(), self.edits + 1
            for look in self._looks.values():
                look.is_current = False
