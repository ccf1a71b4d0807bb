"""Drags a mark in the Timeline or the Dope Sheet."""

from typing import Any

import bpy
from bpy.types import Context, Event

from ..scene.blender import background
from ..scene.edit.retiming import Retiming
from ..scene.errors import SceneError
from ..ui.overlay import redraw
from ..ui.overlay.timeline import MarkStrip

_keys: list[tuple[Any, Any]] = []


class WHEELCASTER_OT_retime_mark(bpy.types.Operator):
    """Drag the mark under the pointer to another frame. Hold Ctrl to carry the later marks along"""

    bl_idname = "wheelcaster.retime_mark"
    bl_label = "Retime Mark"
    bl_options = {"UNDO", "INTERNAL", "BLOCKING"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(context.region and context.area.type == "DOPESHEET_EDITOR")

    def invoke(self, context: Context, event: Event) -> set[str]:
        strip = MarkStrip.of(context)
        if not (strip and (mark := strip.mark_at(event.mouse_region_x, event.mouse_region_y))):
            return {"PASS_THROUGH"}
        try:
            background.check_idle()
            if context.mode.startswith("EDIT"):
                raise SceneError("In Edit Mode, Blender could not undo this. Leave Edit Mode first.")
            self._retiming = Retiming(context.scene, strip.start, strip.marks, mark)
        except SceneError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        self._strip, self._mark, self._pressed, self._shift = strip, mark, event.mouse_x, 0
        self._is_dragged, self._moved = False, 0
        context.window_manager.modal_handler_add(self)
        context.workspace.status_text_set("Ctrl: Carry Later Marks    Esc: Cancel")
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[str]:
        strip, mark, moved = self._strip, self._mark, event.mouse_x - self._pressed
        self._is_dragged |= abs(moved) > context.preferences.inputs.drag_threshold_mouse
        if event.type in ("ESC", "RIGHTMOUSE"):
            self.cancel(context)
            return {"CANCELLED"}
        if event.type == "LEFTMOUSE" and event.value == "RELEASE":
            context.workspace.status_text_set(None)
            if not self._is_dragged:
                context.scene.frame_set(round(strip.playhead_at(mark.frame)))
            return {"FINISHED"} if self._shift else {"CANCELLED"}
        # Letting go of Ctrl just before the button must not drop the carried marks.
        if self._is_dragged and (moved != self._moved or event.ctrl):
            self._moved = moved
            frames = strip.frame_at(strip.x_of(mark.frame) + moved) - mark.frame
            try:
                self._shift = self._retiming.move(frames, event.ctrl)
            except SceneError as error:
                self.report({"ERROR"}, str(error))
                self.cancel(context)
                return {"CANCELLED"}
            where = f"{mark.name}: frame {mark.frame + self._shift:.0f} ({self._shift:+})"
            context.workspace.status_text_set(f"{where}    Ctrl: Carry Later Marks    Esc: Cancel")
            redraw()
        return {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        self._retiming.move(0, False)
        context.workspace.status_text_set(None)
        redraw()


CLASSES = (WHEELCASTER_OT_retime_mark,)


def register() -> None:
    if config := bpy.context.window_manager.keyconfigs.addon:
        # In a low editor the marks lie on the ruler or among the markers, whose keymaps come first.
        for name, space in (("Dopesheet", "DOPESHEET_EDITOR"), ("Time Scrub", "EMPTY"), ("Markers", "EMPTY")):
            keymap = config.keymaps.new(name=name, space_type=space)
            item = keymap.keymap_items.new(
                WHEELCASTER_OT_retime_mark.bl_idname, "LEFTMOUSE", "PRESS", ctrl=-1
            )
            _keys.append((keymap, item))


def unregister() -> None:
    while _keys:
        keymap, item = _keys.pop()
        keymap.keymap_items.remove(item)
