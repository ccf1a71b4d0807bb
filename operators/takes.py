"""The buttons beside the list of takes."""

from bpy.types import Context

from ..scene.paths.owners import active_rig
from ..scene.rig import takes
from . import SceneOperator


class WHEELCASTER_OT_add_take(SceneOperator):
    """Start a new take as a copy of the current one"""

    bl_idname = "wheelcaster.add_take"
    bl_label = "Add Take"

    @classmethod
    def poll(cls, context: Context) -> bool:
        start = active_rig(context)
        return start is not None and start.is_editable

    def run(self, context: Context) -> None:
        takes.add_take(active_rig(context))


class WHEELCASTER_OT_remove_take(SceneOperator):
    """Remove the chosen take from the list"""

    bl_idname = "wheelcaster.remove_take"
    bl_label = "Remove Take"

    @classmethod
    def poll(cls, context: Context) -> bool:
        start = active_rig(context)
        return (
            start is not None
            and start.is_editable
            and start.wheelcaster.take_index < len(start.wheelcaster.takes)
        )

    def run(self, context: Context) -> None:
        takes.remove_take(active_rig(context))


CLASSES = (WHEELCASTER_OT_add_take, WHEELCASTER_OT_remove_take)
