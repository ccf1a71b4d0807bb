"""Drive and Walk From Here: the modal operator that runs a live session in a viewport."""

from contextlib import ExitStack, closing
from time import perf_counter

import bpy
from bpy.types import Area, Context, Event

from ..scene.blender.background import Job, check_idle, is_rendering, running
from ..scene.errors import SceneError
from ..scene.live import gamepad
from ..scene.live.session import Session, start_to_drive
from ..scene.live.visitor import add_visitor, remove_visitor
from ..scene.paths.owners import active_rig
from ..ui import overlay, preferences
from ..ui.overlay.live import sketch_of
from ..ui.overlay.sketch import Sketch
from . import option, report_notes, select_only
from .drive_input import KEEP_KEYS, Heard, KeyListener
from .drive_pad import PadListener
from .drive_view import borrowing, eye_of, find_viewport, look_through

TICK = 1 / 60  # s between redraws, at best
BUDGET = 0.25  # s of stepping between two looks at the keyboard


class LiveRun(Job):
    """A live session, and the viewport that shows it."""

    session: Session
    pad: PadListener | None = None
    _shown_hints = ""

    def attach(self, context: Context, area: Area) -> None:
        session, window = self.session, context.window
        self._space = area.spaces.active
        self.listener = KeyListener(session)
        if gamepad.is_available() and preferences.setting("use_gamepad"):
            pads = self.hooks.enter_context(closing(gamepad.Gamepads(preferences.setting("dead_zone"))))
            self.pad = PadListener(session, pads)
        self.scene_changes.enter_context(borrowing(self._space, session.view, session.actor.unit))
        self._last_tick: float | None = None
        self.tick()
        self._last_tick = None  # the first redraw can be slow, and should not cost the drive's first second

        self.start(context, TICK)
        overlay.add_painter(self._paint)
        self.hooks.callback(overlay.remove_painter, self._paint)
        self.show_hints(context)
        window.cursor_modal_set("NONE")
        self.hooks.callback(window.cursor_modal_restore)
        self.hooks.callback(area.tag_redraw)

    def tick(self) -> None:
        session, now = self.session, perf_counter()
        seconds, self._last_tick = now - (self._last_tick or now), now
        if self.pad:
            self.pad.poll(seconds, self.listener.has_focus)
        session.advance(seconds, BUDGET)
        look_through(self._space, session.view, session.actor.unit)
        self._sketch = sketch_of(session, self.listener.detailed)

    def hints(self) -> str:
        """For the status bar: a gamepad's controls while one is plugged in, and else the keys."""
        keep, *rest = (self.pad and self.pad.hints()) or self.listener.hints()
        missing = [] if gamepad.is_available() else ["Gamepad: See Preferences"]
        return "     ".join([keep, "Esc: Cancel", *rest, *missing])

    def show_hints(self, context: Context) -> None:
        if (hints := self.hints()) != self._shown_hints:
            self._shown_hints = hints
            context.workspace.status_text_set(hints)

    def _paint(self, context: Context) -> Sketch | None:
        return self._sketch if context.space_data == self._space else None


class LiveOperator(bpy.types.Operator):
    bl_options = {"UNDO", "BLOCKING", "GRAB_CURSOR"}

    def open(self, context: Context, area: Area, run: LiveRun) -> None:
        """Gives the run its session."""
        raise NotImplementedError

    def keep(self, context: Context, run: LiveRun) -> None:
        session, manager = run.session, context.window_manager
        manager.progress_begin(0, 1)
        try:
            report_notes(self, session.keep(manager.progress_update))
        finally:
            manager.progress_end()
        self.report({"INFO"}, f'Kept and baked "{session.take.name}", to frame {session.last_frame}')

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("A drive or a bake is running" if running else "Switch to Object Mode first")
        return context.mode == "OBJECT" and not running

    def execute(self, context: Context) -> set[str]:
        self._run = run = LiveRun()
        with ExitStack() as on_failure:
            on_failure.callback(run.end)
            try:
                if bpy.app.background:
                    raise SceneError(
                        "A live drive needs a window. In background mode, key the controls and bake."
                    )
                check_idle()
                area = find_viewport(context)
                if context.screen.is_animation_playing:
                    bpy.ops.screen.animation_cancel(restore_frame=False)
                self.open(context, area, run)
                run.attach(context, area)
            except SceneError as error:
                self.report({"ERROR"}, str(error))
                return {"CANCELLED"}
            on_failure.pop_all()
        report_notes(self, run.session.simulation.scenery.warnings)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[str]:
        """Keys and clicks are all swallowed, so that no edit or undo can change the scene under the drive."""
        result = {"CANCELLED"}
        try:
            result = self._handle(context, Heard.of(event))
        except SceneError as error:
            self.report({"ERROR"}, str(error))
        except ReferenceError:
            self.report({"ERROR"}, "An object that the drive needs was deleted. The drive is cancelled.")
        finally:
            if "RUNNING_MODAL" not in result:
                self._run.end()
        return result

    def cancel(self, _context: Context) -> None:
        self._run.end()

    def _handle(self, context: Context, event: Heard) -> set[str]:
        run, pressed = self._run, event.value == "PRESS" and not event.is_repeat
        if is_rendering():
            run.session.keys.release_all()
            return {"RUNNING_MODAL"}
        if run.interruption or (pressed and event.type == "ESC"):
            return {"CANCELLED"}
        if (pressed and event.type in KEEP_KEYS) or (run.pad and run.pad.asks_to_keep):
            self.keep(context, run)
            return {"FINISHED"}
        if event.type == "TIMER":
            run.tick()
            run.show_hints(context)
        run.listener.hear(event)
        return {"RUNNING_MODAL", "PASS_THROUGH"} if event.type.startswith("TIMER") else {"RUNNING_MODAL"}


class WHEELCASTER_OT_drive(LiveOperator):
    """Drive or walk the rig with the keyboard or a gamepad. Enter keeps it as a take, and Esc cancels"""

    bl_idname = "wheelcaster.drive"
    bl_label = "Drive"

    from_current_frame: option(
        "From Current Frame", "Play the current take up to this frame, and take over from there"
    )

    def open(self, context: Context, _area: Area, run: LiveRun) -> None:
        start = start_to_drive(context.scene, active_rig(context))
        run.session = Session(context.scene, context.view_layer, start, self.from_current_frame)
        run.scene_changes.callback(run.session.close)


class WHEELCASTER_OT_walk_from_here(LiveOperator):
    """Walk the scene from this view. Enter keeps the walk and its character, and Esc leaves nothing"""

    bl_idname = "wheelcaster.walk_from_here"
    bl_label = "Walk From Here"

    def open(self, context: Context, area: Area, run: LiveRun) -> None:
        space, depsgraph = area.spaces.active, context.evaluated_depsgraph_get()
        flat = not space.region_3d.is_perspective
        start = add_visitor(context.scene, depsgraph, context.collection, *eye_of(space), flat)
        self._visitor = run.scene_changes.enter_context(ExitStack())
        self._visitor.callback(remove_visitor, start)
        run.session = Session(context.scene, context.view_layer, start)
        run.scene_changes.callback(run.session.close)
        run.session.pilot.first_person = True

    def keep(self, context: Context, run: LiveRun) -> None:
        self._visitor.pop_all()
        super().keep(context, run)
        select_only(context, run.session.actor.rig.start)


CLASSES = (WHEELCASTER_OT_drive, WHEELCASTER_OT_walk_from_here)
