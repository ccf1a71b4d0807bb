"""Stock presets fitted to a vehicle, and the user's own through Blender's preset system."""

import bpy
from bl_operators.presets import AddPresetBase
from bpy.props import EnumProperty
from bpy.types import Context

from ..scene.paths.owners import active_rig
from ..scene.rig import specs
from ..scene.rig.rigs import Rig
from ..scene.settings.vehicle import PRESET_FOLDER, PRESET_ITEMS, VehicleSettings
from . import SceneOperator

# Lengths belong to one model, so a preset leaves them alone. `stated_size` carries the scale in their place.
_OF_THE_MODEL = {"center_of_mass", "clearance", "bump_travel", "droop_travel", "stated_scale"}


def _has_vehicle(context: Context) -> bool:
    start = active_rig(context)
    return start is not None and start.wheelcaster.role == "VEHICLE"


class WHEELCASTER_OT_apply_preset(SceneOperator):
    """Replace the vehicle's tuning with a stock preset, fitted to its wheels and body"""

    bl_idname = "wheelcaster.apply_preset"
    bl_label = "Apply Preset"

    preset: EnumProperty(name="Preset", description="The kind of vehicle", items=PRESET_ITEMS)

    @classmethod
    def poll(cls, context: Context) -> bool:
        return _has_vehicle(context)

    def run(self, context: Context) -> None:
        rig = Rig.of(active_rig(context))
        specs.apply_preset(context.scene, rig, self.preset, context.evaluated_depsgraph_get())


class WHEELCASTER_OT_save_preset(AddPresetBase, bpy.types.Operator):
    """Save the vehicle's tuning as a preset, or remove a saved one"""

    bl_idname = "wheelcaster.save_preset"
    bl_label = "Save Vehicle Preset"

    preset_menu = "WHEELCASTER_PT_presets"
    preset_subdir = PRESET_FOLDER
    preset_defines = ["tuning = bpy.context.object.wheelcaster.tuning"]
    preset_values = [
        f"tuning.{name}" for name in VehicleSettings.__annotations__ if name not in _OF_THE_MODEL
    ]

    @classmethod
    def poll(cls, context: Context) -> bool:
        return _has_vehicle(context)


CLASSES = (WHEELCASTER_OT_apply_preset, WHEELCASTER_OT_save_preset)
