"""Add Camera, Cut Here and Follow Again."""

from bpy.props import EnumProperty
from bpy.types import Context, Object

from ..scene import add_camera, cut_here
from ..scene.edit.cameras import follow_again
from ..scene.paths.owners import active_rig
from ..scene.rig.cameras import KINDS, cameras_among, rig_in_view
from ..scene.scenery import Scenery
from . import SceneOperator, select_only


class WHEELCASTER_OT_add_camera(SceneOperator):
    """Add a camera that films the active rig, from where you are looking now"""

    bl_idname = "wheelcaster.add_camera"
    bl_label = "Add Camera"

    kind: EnumProperty(name="Kind", description="How the camera moves", items=KINDS, default="TRACKING")

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select a vehicle or a character in Object Mode")
        return context.mode == "OBJECT" and bool(rig_in_view(context.object) or active_rig(context))

    def run(self, context: Context) -> None:
        space, view, lens = context.space_data, None, None
        # Looking through a camera, its view is taken already, so the new one gets a place of its own.
        if space and space.type == "VIEW_3D" and space.region_3d.view_perspective != "CAMERA":
            view, lens = space.region_3d.view_matrix.inverted(), space.lens / 2  # A view's sensor is 72 mm.
        camera = add_camera(
            rig_in_view(context.object) or active_rig(context), self.kind, view, lens and max(lens, 1)
        )
        if camera.name in context.view_layer.objects:
            select_only(context, camera)


class WHEELCASTER_OT_cut_here(SceneOperator):
    """Cut to the active camera at this frame, by a timeline marker"""

    bl_idname = "wheelcaster.cut_here"
    bl_label = "Cut Here"

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select a camera")
        return _active_camera(context) is not None

    def run(self, context: Context) -> None:
        cut_here(_active_camera(context))


class WHEELCASTER_OT_follow_again(SceneOperator):
    """Have this camera follow its rig again. Keys that you have changed are kept in a copy of its action"""

    bl_idname = "wheelcaster.follow_again"
    bl_label = "Follow Again"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(context.object and cameras_among([context.object]))

    def run(self, context: Context) -> None:
        world = Scenery(context.scene, context.evaluated_depsgraph_get()).world
        self.warn(follow_again(context.scene, world, context.object))


def _active_camera(context: Context) -> Object | None:
    return context.object if context.object and context.object.type == "CAMERA" else context.scene.camera


CLASSES = (WHEELCASTER_OT_add_camera, WHEELCASTER_OT_cut_here, WHEELCASTER_OT_follow_again)
