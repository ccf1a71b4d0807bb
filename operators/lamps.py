"""Add Lamp."""

from bpy.props import EnumProperty, FloatVectorProperty
from bpy.types import Context, Event

from ..scene.edit.lamp_pick import add_lamp
from ..scene.paths.owners import active_rig
from ..scene.rig.rigs import find_start
from ..scene.settings.delivery import LAMP_ITEMS
from . import SceneOperator, pointing


class WHEELCASTER_OT_add_lamp(SceneOperator):
    """Click a lamp on the model to make it light up, with its twin on the other side"""

    bl_idname = "wheelcaster.add_lamp"
    bl_label = "Add Lamp"

    kind: EnumProperty(name="Lamp", description="What it lights up as", items=LAMP_ITEMS, default="HEAD")
    location: FloatVectorProperty(
        name="Location", description="A point on the lamp", subtype="TRANSLATION", options={"SKIP_SAVE"}
    )

    @classmethod
    def poll(cls, context: Context) -> bool:
        start = active_rig(context)
        cls.poll_message_set("Select a vehicle in Object Mode")
        return context.mode == "OBJECT" and start is not None and start.wheelcaster.role == "VEHICLE"

    def invoke(self, context: Context, _event: Event) -> set[str]:
        context.window_manager.modal_handler_add(self)
        return pointing.wait_for_click(context, "Click: A lamp on the model     Esc: Cancel")

    def modal(self, context: Context, event: Event) -> set[str]:
        if pointing.is_done(event) or not self.poll(context):
            self.cancel(context)
            return {"CANCELLED"}
        if pointing.is_navigation(event):
            return {"PASS_THROUGH"}
        if pointing.is_press(event, "LEFTMOUSE") and (region := pointing.view_under(context, event)):
            ray = pointing.line_of_sight(region, event)
            _, self.location, _, _, obj, _ = context.scene.ray_cast(context.evaluated_depsgraph_get(), *ray)
            if obj and find_start(obj) == active_rig(context):
                self.cancel(context)
                return self.execute(context)
            self.report({"WARNING"}, "The vehicle is not under the pointer")
        return {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        pointing.stop_waiting(context)

    def run(self, context: Context) -> None:
        marker = add_lamp(context.scene, active_rig(context), self.kind, self.location.copy())
        self.report(
            {"INFO"}, f'"{marker.name}" will light up with the next bake. Scale it to change its size'
        )


CLASSES = (WHEELCASTER_OT_add_lamp,)
