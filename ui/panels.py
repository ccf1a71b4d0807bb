"""The sidebar's panels for adding, rigging and moving, which show what suits the active object."""

from typing import Any

import bpy
from bpy.types import Context, Object, UILayout

from ..scene.paths.owners import active_rig
from ..scene.rig import towing
from ..scene.rig.crowd import is_in_crowd
from ..scene.rig.rigs import find_start
from ..scene.rig.traffic import STREET_ROLES, is_road, is_traffic, may_be_road
from . import RigPanel, SidebarPanel, casts, draw_group, paths, rigging, split_layout, traffic, trailers
from .fields import draw_field


class WHEELCASTER_PT_main(SidebarPanel):
    """Its title follows the active object. It always shows, since Blender puts a panel that it has not drawn
    before above all those that are hidden at the time, and keeps that order.
    """

    bl_label = ""
    bl_order = 1

    def draw_header(self, context: Context) -> None:
        role = context.object and context.object.wheelcaster.role
        self.layout.label(text="Rig" if active_rig(context) else casts.TITLES.get(role, "Add or Rig"))

    def draw_header_preset(self, context: Context) -> None:
        row = self.layout.row(align=True)
        row.scale_x = 0.9
        for part in ("START", "BODY") if active_rig(context) else ():
            row.operator("wheelcaster.select_part", text=part.title()).part = part
        row.separator()
        row.operator("wm.call_menu", text="Add").name = "WHEELCASTER_MT_add"
        row.separator()

    def draw(self, context: Context) -> None:
        if start := active_rig(context):
            _draw_rig(split_layout(self.layout), context, start)
        elif context.object and context.object.wheelcaster.role in casts.TITLES:
            casts.draw_cast(split_layout(self.layout), context)
        else:
            _draw_adding(self.layout, context)


def _draw_adding(layout: UILayout, context: Context) -> None:
    grid = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
    grid.operator_menu_enum("wheelcaster.add_vehicle", "preset", icon="AUTO")
    grid.operator("wheelcaster.add_walker", icon="ARMATURE_DATA")
    grid.operator("wheelcaster.add_street", icon="HOME")
    grid.operator("wheelcaster.draw_lane", icon="GREASEPENCIL")
    grid.operator("wheelcaster.add_traffic", icon="AUTO")
    grid.operator("wheelcaster.add_crowd", icon="COMMUNITY")
    rigging.draw_model(layout, context)
    layout.operator("wheelcaster.walk_from_here", icon="VIEW_CAMERA")


def _draw_rig(layout: UILayout, context: Context, start: Object) -> None:
    column, vehicle = layout.column(align=True), start.wheelcaster.role == "VEHICLE"
    row = column.split(factor=0.55)
    row.label(text=start.name, icon="AUTO" if vehicle else "ARMATURE_DATA", translate=False)
    row = row.row(align=True)
    if not is_traffic(start):
        row.operator("wheelcaster.place_rig")
    row.operator("wheelcaster.duplicate_rig", text="", icon="DUPLICATE")
    row.operator("wheelcaster.remove_rig", text="", icon="TRASH")
    if vehicle and not is_traffic(start):
        column.separator(factor=0.5)
        rigging.draw_choices(column, context, start)


class WHEELCASTER_PT_move(SidebarPanel):
    bl_label = "Move"
    bl_order = 10

    @classmethod
    def poll(cls, context: Context) -> bool:
        obj = context.object
        of_street = obj and (may_be_road(obj) or is_road(obj) or obj.wheelcaster.role in STREET_ROLES)
        return bool(of_street) or active_rig(context) is not None

    def draw(self, context: Context) -> None:
        layout, obj = split_layout(self.layout), context.object
        start = active_rig(context)
        if start is None:
            traffic.draw_road(layout, context, obj)
        elif is_traffic(start):
            traffic.draw_traffic(layout, start)
        elif is_in_crowd(start):
            traffic.draw_crowd(layout, start)
        elif towing.is_trailer(start) or towing.tractor_of(start):
            trailers.draw_tractor(layout, start)
        else:
            _draw_drive(layout, context, start)
            paths.draw_path(layout, context, start)


def _draw_drive(layout: UILayout, context: Context, start: Object) -> None:
    row, frame = layout.row(align=True), context.scene.frame_current
    row.scale_y = 1.2
    row.operator(
        "wheelcaster.drive", text="Drive" if start.wheelcaster.role == "VEHICLE" else "Walk", icon="PLAY"
    )
    if frame > context.scene.frame_start:
        row.operator(
            "wheelcaster.drive", text=f"On From {frame}", icon="NEXT_KEYFRAME"
        ).from_current_frame = True


class WHEELCASTER_UL_takes(bpy.types.UIList):
    def draw_item(
        self, _context: Context, layout: UILayout, _data: Any, take: Any, _icon: int, _active: Any, _name: str
    ) -> None:
        if take.action:
            layout.prop(take.action, "name", text="", emboss=False, icon="ACTION")
        else:
            layout.label(text="Deleted", icon="ERROR")


class WHEELCASTER_PT_controls(RigPanel):
    bl_label = "Controls and Takes"
    bl_parent_id = "WHEELCASTER_PT_move"
    bl_order = 5
    bl_options = {"DEFAULT_CLOSED"}

    def draw_rig(self, _context: Context, start: Object) -> None:
        layout, settings = self.layout, start.wheelcaster
        row = layout.row()
        row.template_list("WHEELCASTER_UL_takes", "", settings, "takes", settings, "take_index", rows=2)
        buttons = row.column(align=True)
        buttons.operator("wheelcaster.add_take", text="", icon="ADD")
        buttons.operator("wheelcaster.remove_take", text="", icon="REMOVE")
        layout.prop(settings.follow, "preview")
        layout.use_property_decorate = True
        if settings.role == "VEHICLE":
            column = layout.column(align=True)
            for name in ("throttle", "brake", "steer", "handbrake"):
                column.prop(settings, name, slider=True)
            draw_field(layout, settings, "start_speed")
            layout.prop(settings, "reset")
        else:
            layout.prop(settings, "move")
            layout.prop(settings, "look")
            draw_group(layout, settings, "face_look", "jump", "crouch", "reset", "teleport")
            layout.prop(settings, "teleport_to", text="To")


class WHEELCASTER_PT_role(bpy.types.Panel):
    bl_label = "Wheelcaster"
    bl_space_type = "PROPERTIES"
    bl_region_type = "WINDOW"
    bl_context = "object"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.object is not None

    def draw(self, context: Context) -> None:
        settings = context.object.wheelcaster
        split_layout(self.layout)
        self.layout.prop(settings, "role")
        if settings.role == "NONE" and find_start(context.object):
            self.layout.prop(settings, "steers_with")


CLASSES = (
    WHEELCASTER_UL_takes,
    WHEELCASTER_PT_main,
    WHEELCASTER_PT_move,
    WHEELCASTER_PT_controls,
    WHEELCASTER_PT_role,
)
