"""The sidebar's panels for scenery, and the material's in the Properties editor."""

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


class WHEELCASTER_PT_scenery_material(SidebarPanel):
    bl_label = "Materials"
    bl_parent_id = "WHEELCASTER_PT_scenery"

    @classmethod
    def poll(cls, context: Context) -> bool:
        obj = context.object
        return bool(obj and obj.material_slots and not is_ours(obj))

    def draw(self, context: Context) -> None:
        """Any list of slots has Blender render their previews, which stalls a weak graphics card."""
        for material in dict.fromkeys(
            slot.material for slot in context.object.material_slots if slot.material
        ):
            header, body = self.layout.panel(f"wheelcaster_{material.session_uid}", default_closed=True)
            header.label(text=material.name, translate=False)
            if body:
                _draw_material(split_layout(body), material)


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
    WHEELCASTER_PT_scenery_material,
    WHEELCASTER_PT_material,
)
