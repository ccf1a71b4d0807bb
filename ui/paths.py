"""The parts of the Move panel for a path and its marks."""

from typing import Any

import bpy
from bpy.props import IntProperty
from bpy.types import Context, Object, UILayout, WindowManager

from ..scene.blender.evaluation import unless_deleted
from ..scene.paths.owners import directed_rig, mark_number
from ..scene.rig.rigs import find_start
from . import SidebarPanel, draw_group, split_layout
from .overlay.trajectory import preview


def draw_path(layout: UILayout, start: Object) -> None:
    settings, column = start.wheelcaster, layout.column(align=True)
    row = column.row(align=True)
    row.use_property_split = False
    if unless_deleted(settings.follow.target):
        own = ("guided", "use_heading") if settings.role == "VEHICLE" else ()
        draw_group(column, settings.follow, "target", *own)
        return
    if not unless_deleted(settings.path):
        row.operator("wheelcaster.draw_path", icon="GREASEPENCIL")
        row.operator("wheelcaster.add_path", icon="CURVE_BEZCURVE")
        if settings.role == "VEHICLE":
            row.operator("wheelcaster.route_to", text="", icon="TRACKER")
        column.prop(settings, "path")
        column.prop(settings.follow, "target")
        return
    row.prop(settings, "path", text="")
    row.operator("wheelcaster.draw_path", text="", icon="GREASEPENCIL")
    if settings.role == "VEHICLE":
        row.operator("wheelcaster.route_to", text="", icon="TRACKER")
    row.operator("wheelcaster.add_mark", icon="ADD")
    column.separator(factor=0.5)
    column.use_property_decorate = True
    column.prop(settings, "target_speed", text="Speed (m/s)")
    if settings.role == "VEHICLE":
        column.prop(settings.follow, "guided")


class PathSubPanel(SidebarPanel):
    bl_parent_id = "WHEELCASTER_PT_move"

    @classmethod
    def poll(cls, context: Context) -> bool:
        start = directed_rig(context.scene, context.object)
        return bool(
            start and any(map(unless_deleted, (start.wheelcaster.path, start.wheelcaster.follow.target)))
        )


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
        split = layout.split(factor=0.32)
        split.label(text=obj.name if obj else "No object", icon="NONE" if obj else "ERROR", translate=False)
        visit = views[index].visit if index < len(views) else None
        is_plain = mark.use_frame and not (mark.relative_to or follow.id_data.wheelcaster.time_offset)
        frame = mark.frame if is_plain else visit and visit.frame
        speed = abs(mark.speed) if mark.use_speed else visit and visit.speed
        row = split.split(factor=0.25)
        # What the user has set is bright, and what follows from that is dim.
        for value, form, is_set in (
            (frame, "{:.0f}", mark.use_frame),
            (speed, "{:.0f} m/s", mark.use_speed or mark.hold or mark.reverse),
            (visit and visit.demand, "{:.1f} g", True),
        ):
            cell = row.row()
            cell.active = bool(is_set)
            cell.label(text="" if value is None else form.format(value))


class MarksPanel(PathSubPanel):
    """It is open while a mark or the path is active, since the rig's other panels are away then."""

    bl_label = "Marks"
    bl_options: set[str] = set()

    @classmethod
    def poll(cls, context: Context) -> bool:
        start = directed_rig(context.scene, context.object)
        is_closed = "DEFAULT_CLOSED" in cls.bl_options
        return bool(start and start.wheelcaster.follow.marks) and is_closed == bool(
            find_start(context.object)
        )

    def draw(self, context: Context) -> None:
        layout, start = self.layout, directed_rig(context.scene, context.object)
        assert start
        follow = start.wheelcaster.follow
        row = layout.row()
        manager = context.window_manager
        row.template_list("WHEELCASTER_UL_marks", "", follow, "marks", manager, "wheelcaster_mark", rows=3)
        buttons = row.column(align=True)
        buttons.operator("wheelcaster.remove_mark", text="", icon="REMOVE")
        buttons.separator()
        buttons.operator("wheelcaster.move_mark", text="", icon="TRIA_UP").direction = "UP"
        buttons.operator("wheelcaster.move_mark", text="", icon="TRIA_DOWN").direction = "DOWN"
        if (number := mark_number(start, context.object)) is not None:
            _draw_mark(split_layout(layout.column()), start, follow.marks[number])


class WHEELCASTER_PT_marks(MarksPanel):
    pass


class WHEELCASTER_PT_marks_of_rig(MarksPanel):
    bl_options = {"DEFAULT_CLOSED"}


def _draw_mark(layout: UILayout, start: Object, mark: Any) -> None:
    for name, heading in (("frame", "Frame"), ("speed", "Speed (m/s)")):
        row = layout.row(heading=heading)
        row.prop(mark, f"use_{name}", text="")
        value = row.row()
        value.active = getattr(mark, f"use_{name}")
        value.prop(mark, name, text="")
    own = ("drift", "reverse", "land", "kick") if start.wheelcaster.role == "VEHICLE" else ("jump", "look_at")
    draw_group(layout, mark, "relative_to", "hold", "offset", *own)
    layout.prop(mark, "object")


def _shown_mark(_manager: WindowManager) -> int:
    start = directed_rig(bpy.context.scene, bpy.context.object)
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


class WHEELCASTER_PT_following(PathSubPanel):
    bl_label = "Following"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout, start = split_layout(self.layout), directed_rig(context.scene, context.object)
        assert start
        follow = start.wheelcaster.follow
        has_target = bool(unless_deleted(follow.target))
        layout.prop(follow, "smoothing")
        if start.wheelcaster.role == "VEHICLE":
            if not has_target:
                layout.prop(start.wheelcaster, "start_speed", text="Start (m/s)")
            layout.prop(follow, "anchor")
            row = layout.row(heading="Slow for Bends")
            row.active = not follow.guided
            row.prop(follow, "slow_for_bends", text="")
            share = row.row()
            share.active = follow.slow_for_bends
            share.prop(follow, "cornering", text="")
            draw_group(layout, follow, "release_on_hit", "after_hit")
        draw_group(layout, follow, "preview", *(() if has_target else ("target", "arrive")))
        if follow.arrive and not has_target:
            place = () if unless_deleted(follow.arrive_object) else ("arrive_at",)
            draw_group(layout, follow, "arrive_frame", *place, "arrive_object", "arrive_laps")


CLASSES = (WHEELCASTER_UL_marks, WHEELCASTER_PT_marks, WHEELCASTER_PT_marks_of_rig, WHEELCASTER_PT_following)
