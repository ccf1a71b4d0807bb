"""Make Override, and the upkeep of linked rigs as files are saved and opened."""

from bpy.app import handlers
from bpy.types import Context

from ..scene.baking.extras import linked_channels
from ..scene.blender.background import Listener
from ..scene.rig.linking import needs_override, override_rig
from . import SceneOperator, select_only


class WHEELCASTER_OT_make_override(SceneOperator):
    """Make a library override of the linked rig, so that this file can give it a path, takes and a bake"""

    bl_idname = "wheelcaster.make_override"
    bl_label = "Make Override"

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select a rig that is linked from another file, in Object Mode")
        return context.mode == "OBJECT" and needs_override(context.object)

    def run(self, context: Context) -> None:
        select_only(context, override_rig(context.scene, context.view_layer, context.object))


CLASSES = (WHEELCASTER_OT_make_override,)

_listener = Listener(
    (handlers.save_pre, lambda *_: linked_channels.provide()),
    (handlers.load_post, lambda *_: linked_channels.restore()),
)
register, unregister = _listener.start, _listener.stop
