"""Selects the parts of a rig that are hard to click, and what a warning is about."""

from bpy.props import EnumProperty, IntProperty, StringProperty
from bpy.types import Context, OperatorProperties

from ..scene.blender.clock import set_frame
from ..scene.errors import SceneError
from ..scene.paths.owners import active_rig
from ..scene.rig.rigs import Rig
from . import SceneOperator, select_only


class WHEELCASTER_OT_select_part(SceneOperator):
    """Select a part of the active rig"""

    bl_idname = "wheelcaster.select_part"
    bl_label = "Select Rig Part"

    part: EnumProperty(
        name="Part",
        description="What to select",
        items=[
            ("START", "Start", "Move, turn or scale it to place the whole rig. It holds the keys of a take"),
            ("BODY", "Body", "Parent your own models, armatures and wheel casters to it"),
        ],
    )

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.mode == "OBJECT" and active_rig(context) is not None

    def run(self, context: Context) -> None:
        rig = Rig.of(active_rig(context))
        part = rig.start if self.part == "START" else rig.body
        if not part.visible_get():
            raise SceneError(f'"{part.name}" is hidden. Show it in the Outliner.')
        select_only(context, part)


class WHEELCASTER_OT_go_to_warning(SceneOperator):
    """Select what a warning is about, go to its frame, and centre the view there"""

    bl_idname = "wheelcaster.go_to_warning"
    bl_label = "Go to Warning"
    bl_options = {"UNDO", "INTERNAL"}

    subject: StringProperty(name="Object", description="The name of the object", options={"SKIP_SAVE"})
    frame: IntProperty(name="Frame", description="The frame to go to, if set", options={"SKIP_SAVE"})
    text: StringProperty(name="Text", description="The warning, for the tooltip", options={"SKIP_SAVE"})

    @classmethod
    def description(cls, _context: Context, properties: OperatorProperties) -> str:
        return f"{properties.text}\n\nClick to go there"

    def run(self, context: Context) -> None:
        obj = context.scene.objects.get(self.subject)
        if self.subject and obj is None:
            raise SceneError(f'"{self.subject}" has been renamed or deleted since the bake.')
        if self.properties.is_property_set("frame"):
            set_frame(context.scene, self.frame)
        if obj is None:
            return
        if context.mode == "OBJECT" and obj in context.view_layer.objects.values():
            select_only(context, obj)
        view = getattr(context.space_data, "region_3d", None)
        if view and view.view_perspective != "CAMERA":
            body = next((child for child in obj.children if child.wheelcaster.role == "BODY"), obj)
            view.view_location = body.matrix_world.translation


CLASSES = (WHEELCASTER_OT_select_part, WHEELCASTER_OT_go_to_warning)
