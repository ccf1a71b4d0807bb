"""The parts of the Move panel for a path and its marks."""

from typing import Any

import bpy
from bpy.props import IntProperty
from bpy.types import Context, Object, UILayout, WindowManager

from ..scene.blender.evaluation import unless_deleted
from ..scene.blender.units import speed_text, speed_unit
from ..scene.paths.owners import active_rig, mark_number
from ..scene.rig.directing import directed_rig
from ..scene.rig.towing import is_trailer
from ..scene.rig.traffic import is_background
from . import RigPanel, draw_group
from .fields import draw_field
from .overlay import reach
from .overlay.trajectory import preview


def draw_path(layout: UILayout, context: Context, start: Object) -> None:
    """It has the same rows with a path, with a target and with neither."""
    settings, column = start.wheelcaster, layout.column(align=True)
    has_target = bool(unless_deleted(settings.follow.target))
    tools = column.row(align=True)
    tools.active = not has_target
    for tool in ("draw_path", "route_to", "add_mark"):
        tools.operator(f"wheelcaster.{tool}")
    column.separator(factor=0.5)
    if has_target:
        column.prop(settings.follow, "target")
    else:
        row = column.row(align=True)
        row.prop(settings, "path")
        row.operator("wheelcaster.add_path", text="", icon="ADD")
    speed = column.column()
    speed.active = not has_target
    draw_field(speed, settings, "target_speed")
    row = column.row(align=True)
    if settings.role == "VEHICLE":
        row.use_property_decorate = True
        row.prop(settings.follow, "guided")
    else:
        row.operator("wheelcaster.map_reach", icon="MESH_GRID")
        if reach.sketch_for(context.scene):
            row.operator("wheelcaster.hide_reach", text="", icon="X")


class WHEELCASTER_UL_marks(bpy.types.UIList):
    def draw_item(
        self,
        _context: Context,
        layout: UILayout,
        follow: Any,
        mark: Any,
        _icon: int,
        _active: Any,
        _name: str,
        index: int = 0,
    ) -> None:
        obj, views = unless_deleted(mark.object), preview.marks_of(follow.id_data.name)
        split = layout.split(factor=0.27)
        name = obj.name.removeprefix(f"{follow.id_data.name} ") if obj else "No object"
        split.label(text=name, icon="NONE" if obj else "ERROR", translate=False)
        visit = views[index].visit if index < len(views) else None
        is_plain = mark.use_frame and not (mark.relative_to or follow.id_data.wheelcaster.time_offset)
        frame = mark.frame if is_plain else visit and visit.frame
        speed = abs(mark.speed) if mark.use_speed else visit and visit.speed
        cells = split.split(factor=0.25)
        first, rest = cells.row(), cells.split(factor=0.58)
        # What the user has set is bright, and what follows from that is dim.
        for cell, value, text, is_set in (
            (first, frame, "{:.0f}".format, mark.use_frame),
            (rest.row(), speed, speed_text, mark.use_speed or mark.hold or mark.reverse),
            (rest.row(), visit and visit.demand, "{:.1f} g".format, True),
        ):
            cell.active = bool(is_set)
            cell.label(text="" if value is None else text(value))


class WHEELCASTER_PT_marks(RigPanel):
    bl_label = "Marks"
    bl_parent_id = "WHEELCASTER_PT_move"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool((start := active_rig(context)) and start.wheelcaster.follow.marks)

    def draw_header_preset(self, _context: Context) -> None:
        row = self.layout.row(align=True)
        row.operator("wheelcaster.move_mark", text="", icon="TRIA_UP").direction = "UP"
        row.operator("wheelcaster.move_mark", text="", icon="TRIA_DOWN").direction = "DOWN"
        row.operator("wheelcaster.remove_mark", text="", icon="REMOVE")
        row.separator()

    def draw_rig(self, context: Context, start: Object) -> None:
        layout, follow, manager = self.layout, start.wheelcaster.follow, context.window_manager
        layout.template_list(
            "WHEELCASTER_UL_marks", "", follow, "marks", manager, "wheelcaster_mark", rows=3, maxrows=3
        )
        if (number := mark_number(start, context.object)) is not None:
            _draw_mark(layout.column(), start, follow.marks[number])


def _draw_mark(layout: UILayout, start: Object, mark: Any) -> None:
    for name, heading in (("frame", "Frame"), ("speed", f"Speed ({speed_unit()[0]})")):
        row = layout.row(heading=heading)
        row.prop(mark, f"use_{name}", text="")
        value = row.row()
        value.active = getattr(mark, f"use_{name}")
        draw_field(value, mark, name, text="")
    own = ("drift", "reverse", "land", "kick") if start.wheelcaster.role == "VEHICLE" else ("jump", "look_at")
    draw_group(layout, mark, own[0], "hold", "offset", *own[1:], "relative_to")
    layout.prop(mark, "object")


def _shown_mark(_manager: WindowManager) -> int:
    start = active_rig(bpy.context)
    return (start and mark_number(start, bpy.context.object)) or 0


def _show_mark(_manager: WindowManager, number: int) -> None:
    """While a mark's object is active the panel shows that mark, so the selection has to follow the list."""
    objects = bpy.context.view_layer.objects
    if not (start := directed_rig(bpy.context.scene, objects.active)):
        return
    follow = start.wheelcaster.follow
    follow.mark_index, listed = number, [mark.object for mark in follow.marks]
    if objects.active in listed and number < len(listed):
        objects.active.select_set(False)
        objects.active = next((each for each in (listed[number], start) if each and each.visible_get()), None)
        if objects.active:
            objects.active.select_set(True)


def register() -> None:
    WindowManager.wheelcaster_mark = IntProperty(
        name="Mark", description="The mark that is being edited", min=0, get=_shown_mark, set=_show_mark
    )


def unregister() -> None:
    del WindowManager.wheelcaster_mark


class WHEELCASTER_PT_following(RigPanel):
    bl_label = "Following"
    bl_order = 2
    bl_parent_id = "WHEELCASTER_PT_move"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool((start := active_rig(context)) and not (is_background(start) or is_trailer(start)))

    def draw_rig(self, _context: Context, start: Object) -> None:
        layout, follow = self.layout, start.wheelcaster.follow
        has_target = bool(unless_deleted(follow.target))
        layout.prop(start.wheelcaster, "time_offset")
        draw_group(layout, follow, "target", "smoothing")
        if start.wheelcaster.role == "VEHICLE":
            draw_field(
                layout, *((follow, "use_heading") if has_target else (start.wheelcaster, "start_speed"))
            )
            layout.prop(follow, "anchor")
            row = layout.row(heading="Slow for Bends")
            row.active = not follow.guided
            row.prop(follow, "slow_for_bends", text="")
            share = row.row()
            share.active = follow.slow_for_bends
            share.prop(follow, "cornering", text="")
            draw_group(layout, follow, "release_on_hit", "after_hit")
        draw_group(layout, follow, "preview", *["arrive"] * (not has_target))
        if follow.arrive and not has_target:
            place = () if unless_deleted(follow.arrive_object) else ("arrive_at",)
            draw_group(layout, follow, "arrive_frame", *place, "arrive_object", "arrive_laps")


CLASSES = (WHEELCASTER_UL_marks, WHEELCASTER_PT_marks, WHEELCASTER_PT_following)
