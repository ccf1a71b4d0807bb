"""The bar on top of the sidebar: whether the bakes are up to date, and what they warned of."""

import textwrap

from bpy.types import Context, Panel, UILayout

from ..scene.blender.clock import current_frame
from ..scene.blender.time_map import TimeMap
from ..scene.notes import Kind
from ..scene.paths.owners import active_rig
from ..scene.rig.rigs import starts_in
from ..scene.status import StoredNote
from . import SidebarPanel, draw_group, split_layout, wrapped
from .overlay.baking import auto_bake, monitor

NOTE_LETTERS = 60  # in a line of an opened note
COUNT_WIDTH = 30  # pixels


class WHEELCASTER_PT_bake(SidebarPanel):
    """It is always first and one row high, since Auto Bake changes it while the user works below."""

    bl_label = ""

    def draw_header(self, context: Context) -> None:
        row = self.layout.row(align=True)
        row.operator("wheelcaster.bake", text="Bake All")
        row.popover(WHEELCASTER_PT_bake_options.__name__, text="", icon="OPTIONS")
        state, status = self.layout.row(), monitor.status(context.view_layer)
        state.ui_units_x = 6
        if (share := auto_bake.share(context.scene)) is not None:
            state.progress(factor=share, text="Baking")
        elif status.stale:
            state.alert = True
            state.label(text=f"Stale: {status.stale[_due(context)[0]]}")
        elif status.unbaked:
            state.label(text="Not baked")
        elif monitor.is_checking(context.view_layer):
            state.label(text="Checking…")
        elif active_rig(context) or starts_in(context.scene):
            state.label(text="Up to date", icon="CHECKMARK")

    def draw(self, context: Context) -> None:
        row, notes, due = self.layout.row(align=True), _notes(context), _due(context)
        if message := auto_bake.message(context.scene):
            row.label(text=_opening(context, message), icon="TIME", translate=False)
        elif due:
            more = f" and {len(due) - 1:,} more" * (len(due) > 1)
            row.label(text=f"To bake: {due[0]}{more}", translate=False)
        elif notes:
            _draw_line(row, notes[0], _opening(context, notes[0].text), _icon(notes[0]))
        else:
            row.label(text="No notes")
        if notes or message:
            count = row.row()
            count.ui_units_x = 2.2
            count.popover(WHEELCASTER_PT_notes.__name__, text=str(len(notes) + bool(message)))


def _due(context: Context) -> list[str]:
    """The names of the rigs that need a bake, with the active one first."""
    status, start = monitor.status(context.view_layer), active_rig(context)
    return sorted(status.stale or status.unbaked, key=lambda name: name != (start and start.name))


def _notes(context: Context) -> list[StoredNote]:
    """Warnings come before information, and among each those of the active rig come first."""
    name = start.name if (start := active_rig(context)) else ""
    return sorted(
        monitor.status(context.view_layer).notes,
        key=lambda note: (not Kind(note.kind).is_warning, note.subject != name, Kind(note.kind).rank),
    )


def _icon(note: StoredNote) -> str:
    return "ERROR" if Kind(note.kind).is_warning else "INFO"


def _opening(context: Context, text: str) -> str:
    first, *rest = wrapped(context, text, COUNT_WIDTH)
    return first + "…" * bool(rest)


def _draw_line(layout: UILayout, note: StoredNote, line: str, icon: str) -> None:
    """A line of a note, as a button that leads to what the note is about."""
    looks = {"text": line, "icon": icon, "translate": False}
    if not note.subject and note.frame is None:
        layout.label(**looks)
        return
    button = layout.operator("wheelcaster.go_to_warning", emboss=False, **looks)
    button.subject, button.text = note.subject, note.text
    if note.frame is not None:
        button.frame = note.frame


class WHEELCASTER_PT_notes(Panel):
    bl_label = "Notes"
    bl_description = "Read all of the bake's notes in full"
    bl_space_type = "VIEW_3D"
    bl_region_type = "HEADER"  # It shows only as a popover.
    bl_ui_units_x = 20

    def draw(self, context: Context) -> None:
        for line in textwrap.wrap(auto_bake.message(context.scene) or "", NOTE_LETTERS):
            self.layout.label(text=line, translate=False)
        for note in _notes(context):
            column = self.layout.box().column(align=True)
            column.scale_y = 0.8
            for index, line in enumerate(textwrap.wrap(note.text, NOTE_LETTERS)):
                row = column.row()
                row.alignment = "LEFT"
                _draw_line(row, note, line, "BLANK1" if index else _icon(note))


class WHEELCASTER_PT_bake_options(Panel):
    bl_label = "Bake Options"
    bl_space_type = "VIEW_3D"
    bl_region_type = "HEADER"  # It shows only as a popover.
    bl_ui_units_x = 13

    def draw(self, context: Context) -> None:
        layout = split_layout(self.layout)
        if start := active_rig(context):
            row = layout.row(align=True)
            row.operator("wheelcaster.bake", text="Bake Selected").selected_only = True
            row.operator("wheelcaster.clear_bake").selected_only = True
            layout.prop(start.wheelcaster, "lock_bake")
        draw_group(layout, context.scene.wheelcaster, "auto_bake", "keys_per_frame", "pre_roll")
        layout.use_property_decorate = True
        layout.prop(context.scene.wheelcaster, "time_scale")
        if not (time_map := TimeMap.of(context.scene)).is_plain:
            frame = time_map.action(current_frame(context.scene))
            layout.label(text=f"This is frame {frame:.1f} of the action", icon="TIME")


CLASSES = (WHEELCASTER_PT_bake, WHEELCASTER_PT_notes, WHEELCASTER_PT_bake_options)
