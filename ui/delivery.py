"""The sidebar's Deliver panel, and the entry in File > Export."""

import bpy
from bpy.types import Context, Menu, Object

from ..scene.rig.cameras import is_placed_by_keys
from ..scene.rig.rigs import find_start
from . import RigPanel, draw_group
from .fields import draw_field

_SWITCHES = {
    "VEHICLE": ("lights", "tyre_squash", "smoke", "skid_marks", "chase_camera"),
    "CHARACTER": ("eye_camera", "chase_camera"),
}


class WHEELCASTER_PT_delivery(RigPanel):
    bl_label = "Deliver"
    bl_order = 60

    def draw_rig(self, context: Context, start: Object) -> None:
        layout, settings = self.layout, start.wheelcaster.delivery
        layout.use_property_split = False
        row = layout.row(align=True)
        row.operator("wheelcaster.export_rig", text="Export Rig...", icon="EXPORT")
        row.operator("wheelcaster.export_telemetry", text="Telemetry...", icon="SPREADSHEET")
        grid = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        for name in _SWITCHES[start.wheelcaster.role]:
            draw_field(grid, settings, name)


class WHEELCASTER_PT_extras(RigPanel):
    bl_label = "More Extras"
    bl_parent_id = "WHEELCASTER_PT_delivery"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_rig(self, context: Context, start: Object) -> None:
        layout, settings = self.layout, start.wheelcaster.delivery
        layout.use_property_split = False  # The switches' names need the whole width.
        is_vehicle = start.wheelcaster.role == "VEHICLE"
        draw_group(layout, settings, "channels", *["onboard_camera"] * is_vehicle, "collider")
        layout.use_property_split = True
        layout.prop(settings, "chase_distance", text="Chase Distance")
        layout.prop(settings, "chase_height", text="Chase Height")
        if is_vehicle:
            layout.prop(settings, "rim_size")


class WHEELCASTER_PT_lights(RigPanel):
    bl_label = "Lights"
    bl_parent_id = "WHEELCASTER_PT_delivery"
    bl_options = {"DEFAULT_CLOSED"}
    roles = ("VEHICLE",)

    def draw_rig(self, context: Context, start: Object) -> None:
        layout, obj, delivery = self.layout, context.object, start.wheelcaster.delivery
        draw_field(layout, delivery, "lights")
        keyable = layout.column()
        keyable.use_property_decorate = True
        for name in ("headlights", "indicator"):
            keyable.prop(start.wheelcaster, name)
        draw_group(layout, delivery, "beams", *["beam_strength"] * delivery.beams)
        layout.label(text="Add Lamp, by a click on the model:")
        grid = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        grid.operator_enum("wheelcaster.add_lamp", "kind")
        if obj.wheelcaster.role == "NONE" and find_start(obj):
            column = layout.column(align=True)
            column.label(text="Lamps on the active object:")
            column.prop(obj.wheelcaster, "lamp", text="All of It")
            for material in dict.fromkeys(slot.material for slot in obj.material_slots if slot.material):
                column.prop(material.wheelcaster, "lamp", text=material.name, translate=False)


class WHEELCASTER_PT_steering_wheel(RigPanel):
    bl_label = "Steering Wheel"
    bl_parent_id = "WHEELCASTER_PT_delivery"
    bl_options = {"DEFAULT_CLOSED"}
    roles = ("VEHICLE",)

    def draw_rig(self, context: Context, start: Object) -> None:
        self.layout.operator("wheelcaster.pick_steering_wheel")
        self.layout.prop(start.wheelcaster, "steering_wheel", text="Pivot")
        self.layout.prop(start.wheelcaster, "steering_ratio", text="Ratio")


class WHEELCASTER_PT_offsets(RigPanel):
    bl_label = "Offsets"
    bl_parent_id = "WHEELCASTER_PT_delivery"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_rig(self, context: Context, start: Object) -> None:
        """Offsets are the delta transform of the nearest baked object, which a bake never keys."""
        obj = context.object if find_start(context.object) else start
        while obj != start and not is_placed_by_keys(obj):
            obj = obj.parent
        if obj == start:
            obj = next((child for child in start.children if child.wheelcaster.rest.held), None)
        if obj is None:
            self.layout.label(text="Bake first, then key offsets here")
            return
        self.layout.use_property_decorate = True
        self.layout.label(text=obj.name, icon="OBJECT_DATA", translate=False)
        self.layout.prop(obj, "delta_location", text="Location")
        turn = "delta_rotation_quaternion" if obj.rotation_mode == "QUATERNION" else "delta_rotation_euler"
        self.layout.prop(obj, turn, text="Rotation")


def _export_entry(menu: Menu, _context: Context) -> None:
    menu.layout.operator("wheelcaster.export_rig", text="Wheelcaster Rig (.glb/.fbx/.usd/.abc)")


CLASSES = (
    WHEELCASTER_PT_delivery,
    WHEELCASTER_PT_lights,
    WHEELCASTER_PT_steering_wheel,
    WHEELCASTER_PT_extras,
    WHEELCASTER_PT_offsets,
)


def register() -> None:
    bpy.types.TOPBAR_MT_file_export.append(_export_entry)


def unregister() -> None:
    bpy.types.TOPBAR_MT_file_export.remove(_export_entry)
