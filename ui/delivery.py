"""The sidebar's Deliver panel, and the entry in File > Export."""

import bpy
from bpy.types import Context, Menu

from ..scene.rigs import find_start


class WHEELCASTER_PT_delivery(bpy.types.Panel):
    bl_label = "Deliver"
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Wheelcaster"
    bl_options = {"DEFAULT_CLOSED"}
    bl_order = 60

    @classmethod
    def poll(cls, context: Context) -> bool:
        return find_start(context.object) is not None

    def draw(self, context: Context) -> None:
        start = find_start(context.object)
        assert start
        settings, is_vehicle = start.wheelcaster.delivery, start.wheelcaster.role == "VEHICLE"
        column = self.layout.column()
        column.label(text="With the next bake:")
        column.prop(settings, "onboard_camera" if is_vehicle else "eye_camera")
        column.prop(settings, "chase_camera")
        if settings.chase_camera:
            row = column.row(align=True)
            row.prop(settings, "chase_distance")
            row.prop(settings, "chase_height")
        if is_vehicle:
            column.prop(settings, "skid_marks")
        column.prop(settings, "channels")
        column.prop(settings, "collider")

        column = self.layout.column(align=True)
        column.operator("wheelcaster.export_rig", text="Export Rig...", icon="EXPORT")
        column.operator("wheelcaster.export_telemetry", text="Export Telemetry...", icon="SPREADSHEET")


def _export_entry(menu: Menu, _context: Context) -> None:
    menu.layout.operator("wheelcaster.export_rig", text="Wheelcaster Rig (.glb/.gltf/.fbx)")


CLASSES = (WHEELCASTER_PT_delivery,)


def register() -> None:
    bpy.types.TOPBAR_MT_file_export.append(_export_entry)


def unregister() -> None:
    bpy.types.TOPBAR_MT_file_export.remove(_export_entry)
