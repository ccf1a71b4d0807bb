"""Use as Steering Wheel."""

from bpy.types import Context

from ..scene.edit.steering_pick import pick_steering_wheel
from . import SceneOperator


class WHEELCASTER_OT_pick_steering_wheel(SceneOperator):
    """Let the selected objects turn as the steering wheel, about the column that their shape shows"""

    bl_idname = "wheelcaster.pick_steering_wheel"
    bl_label = "Use as Steering Wheel"

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Leave Edit Mode first. Separate the wheel's faces, if they are part of more")
        return context.mode == "OBJECT"

    def run(self, context: Context) -> None:
        pivot = pick_steering_wheel(context.scene, context.selected_objects)
        self.report({"INFO"}, f"{pivot.name} will turn with the next bake")


CLASSES = (WHEELCASTER_OT_pick_steering_wheel,)
