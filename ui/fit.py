"""The sidebar's Will It Fit panel."""

from bpy.types import Context, Object

from ..scene.baking.extras.fit.clearances import REACH, stored
from ..scene.blender.units import metres_text
from . import RigPanel, draw_group


class WHEELCASTER_PT_fit(RigPanel):
    bl_label = "Will It Fit"
    bl_parent_id = "WHEELCASTER_PT_delivery"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_rig(self, context: Context, start: Object) -> None:
        layout, settings, is_vehicle = (
            self.layout,
            start.wheelcaster.delivery,
            start.wheelcaster.role == "VEHICLE",
        )
        row = layout.row()
        row.use_property_split = False
        for name in ("clearances", "swept_path")[: 1 + is_vehicle]:
            row.prop(settings, name)
        draw_group(layout, settings, *("margin", "ground_margin")[: 1 + is_vehicle])
        column = layout.column(align=True)
        for kind, gap in list(stored(start).items())[: 2 + is_vehicle]:
            if not gap:
                column.label(text=f"{kind.title()}: over {REACH:g} m")
                continue
            row, text = column.row(), f"{kind.title()}: {metres_text(gap['distance'])}, {gap['object']}"
            row.alert = gap["distance"] < (settings.ground_margin if kind == "ground" else settings.margin)
            button = row.operator("wheelcaster.go_to_warning", text=text, translate=False)
            button.subject, button.frame, button.text = (
                start.name,
                gap["frame"],
                f"{text}, at frame {gap['frame']}",
            )
        row = layout.row(align=True)
        row.operator("wheelcaster.measure_clearances", text="Measure", icon="DRIVER_DISTANCE")
        if is_vehicle:
            row.operator("wheelcaster.export_plan", text="Plan...", icon="EXPORT")


CLASSES = (WHEELCASTER_PT_fit,)
