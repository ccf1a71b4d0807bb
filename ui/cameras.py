"""The sidebar's Cameras panel."""

from bpy.types import Context, Object, UILayout

from ..scene.baking.extras.cameras.filming import kept_text, lost_text
from ..scene.baking.extras.cameras.reframing import Reframer
from ..scene.paths.owners import active_rig
from ..scene.rig.cameras import CameraKeys, cameras_among, filmed_by, is_detached, rig_in_view
from ..scene.settings.cameras import watchers
from . import SidebarPanel, draw_note, split_layout
from .overlay.queries import watch

_ARM = ("orbit", "distance", "height", "aim", "lead", "zoom")
_FIELDS = {
    "TRACKING": (*_ARM, "trails_nose"),
    "ROADSIDE": _ARM[3:],
    "DRONE": (*_ARM, "acceleration"),
    "MOUNT": ("wheel",),
    "DRIVER": (),
}

reframer = Reframer(watch)


class _CamerasPanel(SidebarPanel):
    bl_label = "Cameras"

    def draw(self, context: Context) -> None:
        row = self.layout.row(align=True)
        row.operator_menu_enum("wheelcaster.add_camera", "kind", text="Add Camera")
        row.operator("wheelcaster.cut_here")
        for camera in cameras_among([context.object]):
            _draw_camera(context, split_layout(self.layout), camera)


class WHEELCASTER_PT_cameras(_CamerasPanel):
    bl_order = 55

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(active_rig(context)) and context.object.type != "CAMERA"


class WHEELCASTER_PT_active_camera(_CamerasPanel):
    """With a camera active, the panel comes first, above those of its rig."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(context.object) and context.object.type == "CAMERA"


def _draw_camera(context: Context, layout: UILayout, camera: Object) -> None:
    settings, keys, start = camera.wheelcaster.camera, CameraKeys(camera), filmed_by(camera)
    theirs = list(filter(keys.is_theirs, keys.record))
    is_adrift = is_detached(camera) or (settings.kind != "ROADSIDE" and rig_in_view(camera.parent) != start)
    if (
        text := lost_text(camera)
        or (theirs and kept_text(camera, theirs))
        or is_adrift * "It is off its rig."
    ):
        draw_note(context, layout, text, "INFO")
        row = layout.row(align=True)
        row.use_property_split = False
        row.operator("wheelcaster.follow_again")
        row.prop_enum(settings, "kind", "NONE", text="Leave As It Is")
    layout.use_property_decorate = True
    column = layout.column(align=True)
    for name in (*_FIELDS[settings.kind], "lag", "shake", "seed", "focus"):
        if (
            name in ("distance", "height")
            and start
            and camera == start.wheelcaster.delivery.made.chase_camera
        ):
            column.prop(start.wheelcaster.delivery, f"chase_{name}")
        else:
            column.prop(settings, name)
    layout.prop(camera.data, "lens")
    layout.prop(settings, "rig")


CLASSES = (WHEELCASTER_PT_cameras, WHEELCASTER_PT_active_camera)


def register() -> None:
    watchers.append(reframer.changed)
    reframer.start()


def unregister() -> None:
    watchers.remove(reframer.changed)
    reframer.stop()
