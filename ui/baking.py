"""The sidebar's Bake panel: whether the bakes are up to date, and what they warned of."""

from bpy.types import Context, Panel, UILayout

from ..scene.blender.clock import current_frame
from ..scene.blender.time_map import TimeMap
from ..scene.notes import Kind
from ..scene.rig.rigs import find_start, starts_in
from ..scene.status import Status, StoredNote
from . import SidebarPanel, draw_group, draw_note, split_layout, wrapped
from .overlay.baking import auto_bake, monitor

LINES_IN_VIEW = 4  # Further warnings fold away, so that the next panel stays in view.


class WHEELCASTER_PT_bake(SidebarPanel):
    bl_label = "Bake"
    bl_order = 55

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(find_start(context.object) or starts_in(context.scene))

    def draw_header_preset(self, context: Context) -> None:
        row = self.layout.row(align=True)
        if start := find_start(context.object):
            locked = start.wheelcaster.lock_bake
            row.operator("wheelcaster.bake", text="Selected").selected_only = True
            row.operator("wheelcaster.clear_bake", text="", icon="X").selected_only = True
            row.prop(start.wheelcaster, "lock_bake", text="", icon="LOCKED" if locked else "UNLOCKED")
        row.popover(WHEELCASTER_PT_bake_options.__name__, text="", icon="OPTIONS")
        row.separator()

    def draw(self, context: Context) -> None:
        start, status = find_start(context.object), monitor.status(context.view_layer)
        name = start.name if start else ""
        _draw_state(context, self.layout, status, name)
        if message := auto_bake.message(context.scene):
            draw_note(context, self.layout, message, "TIME")
        # Warnings come before information, and among each those of the active rig come first.
        notes = sorted(status.notes, key=lambda note: Kind(note.kind).rank)
        notes.sort(key=lambda note: (not Kind(note.kind).is_warning, note.subject != name))
        _draw_notes(context, self.layout, notes)


def _draw_state(context: Context, layout: UILayout, status: Status, active: str) -> None:
    due = list(status.stale or status.unbaked)
    name = active if active in due else next(iter(due), "")
    column = layout.column(align=True)
    row = column.split(factor=0.42)
    row.scale_y = 1.3
    row.operator("wheelcaster.bake", text="Bake All", icon="KEYINGSET")
    state = row.row()
    if (share := auto_bake.share(context.scene)) is not None:
        state.progress(factor=share, text="Baking")
    elif status.stale:
        state.alert = True
        state.label(text=f"Stale: {status.stale[name]}", icon="FILE_REFRESH")
    elif due:
        state.label(text="Not baked", icon="KEYFRAME")
    elif monitor.is_checking(context.view_layer):
        state.label(text="Checking…", icon="TIME")
    else:
        state.label(text="Up to date", icon="CHECKMARK")
    if due and due != [active]:
        more = f" and {len(due) - 1:,} more" * (len(due) > 1)
        column.label(text=f"To bake: {name}{more}", translate=False)


def _draw_notes(context: Context, layout: UILayout, notes: list[StoredNote]) -> None:
    lines = 0
    while notes and (not lines or lines + len(wrapped(context, notes[0].text)) <= LINES_IN_VIEW):
        lines += _draw_note(context, layout, notes.pop(0))
    if notes:
        header, body = layout.panel("wheelcaster_warnings", default_closed=True)
        header.label(text=f"{len(notes)} More Warning{'s' * (len(notes) > 1)}")
        for note in notes if body else ():
            _draw_note(context, body, note)


def _draw_note(context: Context, layout: UILayout, note: StoredNote) -> int:
    """Every line of it is a button, since a button has only one line. Returns how many there are."""
    column, lines = layout.box().column(align=True), wrapped(context, note.text)
    column.scale_y, icon = 0.75, "ERROR" if Kind(note.kind).is_warning else "INFO"
    for index, line in enumerate(lines):
        row, looks = column.row(), {"text": line, "icon": "BLANK1" if index else icon, "translate": False}
        row.alignment = "LEFT"
        if not note.subject and note.frame is None:
            row.label(**looks)
            continue
        button = row.operator("wheelcaster.go_to_warning", emboss=False, **looks)
        button.subject, button.text = note.subject, note.text
        if note.frame is not None:
            button.frame = note.frame
    return len(lines)


class WHEELCASTER_PT_bake_options(Panel):
    bl_label = "Bake Options"
    bl_space_type = "VIEW_3D"
    bl_region_type = "HEADER"  # It shows only as a popover.
    bl_ui_units_x = 13

    def draw(self, context: Context) -> None:
        layout = split_layout(self.layout)
        draw_group(layout, context.scene.wheelcaster, "auto_bake", "keys_per_frame", "pre_roll")
        layout.use_property_decorate = True
        layout.prop(context.scene.wheelcaster, "time_scale")
        if not (time_map := TimeMap.of(context.scene)).is_plain:
            frame = time_map.action(current_frame(context.scene))
            layout.label(text=f"This is frame {frame:.1f} of the action", icon="TIME")


CLASSES = (WHEELCASTER_PT_bake, WHEELCASTER_PT_bake_options)
