"""The sidebar's panels for scenery, and the material's in the Properties editor."""

from typing import Any

import bpy
from bpy.types import Context, Material, UILayout

from ..scene.scenery.rules import Rules, is_ours, may_have_faces
from . import SidebarPanel, draw_fact, draw_note, split_layout
from .overlay.queries import watch

MAX_LISTED = 4  # problems


def _draw_material(layout: UILayout, material: Material) -> None:
    layout.prop(material.wheelcaster, "collide")
    column = layout.column()
    column.active = material.wheelcaster.collide
    column.prop(material.wheelcaster, "friction")
    column.prop(material.wheelcaster, "loose")
    column.prop(material.wheelcaster, "wet")
    column.prop(material.wheelcaster, "pavement")


class WHEELCASTER_PT_scenery(SidebarPanel):
    bl_label = "Scenery"
    bl_order = 70

    def draw(self, context: Context) -> None:
        layout, settings = split_layout(self.layout), context.scene.wheelcaster
        for name in ("show_scenery", "exclude_collection", "only_collection"):
            layout.prop(settings, name)
        layout.operator("wheelcaster.make_props", icon="RIGID_BODY")
        if settings.show_scenery:
            reading = watch.reading(context)
            draw_fact(layout, "Colliders", f"{reading.colliders:,}")
            for problem in reading.problems[:MAX_LISTED]:
                draw_note(context, layout, problem, "ERROR")


class WHEELCASTER_PT_scenery_object(SidebarPanel):
    bl_label = "Object"
    bl_parent_id = "WHEELCASTER_PT_scenery"

    @classmethod
    def poll(cls, context: Context) -> bool:
        obj = context.object
        return bool(obj and obj.wheelcaster.role == "NONE" and may_have_faces(obj))

    def draw(self, context: Context) -> None:
        layout, obj = split_layout(self.layout), context.object
        settings = obj.wheelcaster
        layout.prop(settings, "collide")
        if is_ours(obj):
            draw_note(context, layout, "Part of a rig. Collide counts it in the body's shape.", "INFO")
            return
        column = layout.column()
        column.active = settings.collide
        column.prop(settings, "friction")
        column.prop(settings, "loose")
        column.prop(settings, "wet")
        column.prop(settings, "pavement")
        column.prop(settings, "solid")
        if not obj.is_editable:
            draw_note(
                context, layout, "Linked. To pass through it, put it in the Leave Out collection.", "INFO"
            )
        rules = Rules(context.scene, context.view_layer)
        if settings.collide and (reason := rules.why_not(obj) or rules.why_unseen(obj)):
            draw_note(context, layout, f"Not scenery: it is {reason}.", "INFO")


class WHEELCASTER_UL_slots(bpy.types.UIList):
    """Names alone. Blender's own list has previews, and rendering those stalls a weak graphics card."""

    def draw_item(
        self, _context: Context, layout: UILayout, _data: Any, slot: Any, _icon: int, _active: Any, _name: str
    ) -> None:
        layout.label(text=slot.name, icon="MATERIAL", translate=False)


class WHEELCASTER_PT_scenery_material(SidebarPanel):
    bl_label = "Material"
    bl_parent_id = "WHEELCASTER_PT_scenery"

    @classmethod
    def poll(cls, context: Context) -> bool:
        obj = context.object
        return bool(obj and obj.material_slots and not is_ours(obj))

    def draw(self, context: Context) -> None:
        layout, obj = split_layout(self.layout), context.object
        layout.template_list(
            "WHEELCASTER_UL_slots", "", obj, "material_slots", obj, "active_material_index", rows=2
        )
        if obj.active_material:
            _draw_material(layout, obj.active_material)


class WHEELCASTER_PT_material(bpy.types.Panel):
    bl_label = "Wheelcaster"
    bl_space_type = "PROPERTIES"
    bl_region_type = "WINDOW"
    bl_context = "material"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.material is not None

    def draw(self, context: Context) -> None:
        _draw_material(split_layout(self.layout), context.material)


CLASSES = (
    WHEELCASTER_PT_scenery,
    WHEELCASTER_PT_scenery_object,
    WHEELCASTER_UL_slots,
    WHEELCASTER_PT_scenery_material,
    WHEELCASTER_PT_material,
)
