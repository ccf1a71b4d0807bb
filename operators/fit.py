"""Vehicle from Data Sheet, Measure Clearances and Export Plan."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import EnumProperty, FloatProperty, StringProperty
from bpy.types import Context, Event, Object
from bpy_extras.io_utils import ExportHelper

from ..physics.vehicle.data_sheet import BODY_STYLES, DataSheet
from ..scene import add_from_data_sheet, clearances, export_plan
from ..scene.baking.extras.fit.clearances import store
from ..scene.paths.owners import active_rig
from ..scene.rig.linking import unlock
from ..scene.settings.vehicle import PRESET_ITEMS
from . import SceneOperator
from .add import AddOperator


def _figure(name: str, description: str, default: float) -> Any:
    return FloatProperty(name=f"{name} (m)", description=description, default=default, min=0, precision=3)


class WHEELCASTER_OT_add_from_data_sheet(AddOperator):
    """Add a vehicle with the size and the turning circle that its maker gives"""

    bl_idname = "wheelcaster.add_from_data_sheet"
    bl_label = "Vehicle from Data Sheet"

    length: _figure("Length", "From bumper to bumper", 10.0)
    width: _figure("Width", "Of the body", 2.5)
    height: _figure("Height", "From the road to the roof", 3.6)
    wheelbase: _figure("Wheelbase", "From the front axle to the middle of the rear axles", 5.8)
    front_overhang: _figure("Front Overhang", "From the nose to the front axle", 1.4)
    rear_overhang: _figure("Rear Overhang", "From the middle of the rear axles to the tail", 2.8)
    turning_circle: _figure("Turning Circle", "Its diameter, from kerb to kerb", 21.0)
    preset: EnumProperty(
        name="Body",
        description="The vehicle that is stretched to these figures",
        items=[
            ("AUTO", "Auto", "The nearest in size"),
            *(each[:3] for each in PRESET_ITEMS if each[0] in BODY_STYLES),
        ],
    )

    def invoke(self, context: Context, _event: Event) -> set[str]:
        return context.window_manager.invoke_props_dialog(self)

    def draw(self, _context: Context) -> None:
        self.layout.use_property_split = True
        for name in (*DataSheet.__annotations__, "preset"):
            self.layout.prop(self, name)

    def add(self, context: Context) -> Object:
        figures = {name: getattr(self, name) for name in (*DataSheet.__annotations__, "preset")}
        return add_from_data_sheet(
            **figures, location=self.location, heading=self.rotation[2], collection=context.collection
        )


class WHEELCASTER_OT_measure_clearances(SceneOperator):
    """Measure the room round the active rig as its keys now play, without baking again"""

    bl_idname = "wheelcaster.measure_clearances"
    bl_label = "Measure Clearances"

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Click any part of a vehicle or a character")
        return active_rig(context) is not None

    def run(self, context: Context) -> None:
        found = clearances(start := active_rig(context))
        unlock(start)
        store(start, found)
        self.warn(found.notes)


class WHEELCASTER_OT_export_plan(SceneOperator, ExportHelper):
    """Draw the swept paths to scale over a cut through the scenery, with dimensions and clearances"""

    bl_idname = "wheelcaster.export_plan"
    bl_label = "Export Plan"
    bl_options = {"REGISTER"}

    filter_glob: StringProperty(description="The files to list", default="*.svg;*.dxf", options={"HIDDEN"})
    file_format: EnumProperty(
        name="Format",
        description="The kind of file to write",
        items=[
            ("SVG", "SVG (.svg)", "An A3 sheet, to print"),
            ("DXF", "DXF (.dxf)", "At full size in metres, for CAD"),
        ],
    )

    @property
    def filename_ext(self) -> str:
        return f".{self.file_format.lower()}"

    def run(self, _context: Context) -> None:
        name = self.filepath + self.filename_ext * bool(
            bpy.path.basename(self.filepath) and not Path(self.filepath).suffix
        )
        notes = export_plan(name)
        self.report({"INFO"}, f"Wrote the plan to {bpy.path.basename(name)}")
        self.warn(notes)


CLASSES = (WHEELCASTER_OT_add_from_data_sheet, WHEELCASTER_OT_measure_clearances, WHEELCASTER_OT_export_plan)
