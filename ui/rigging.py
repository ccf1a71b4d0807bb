"""The sidebar's parts for rigging a model, and for changing what rigging chose."""

from bl_ui.utils import PresetPanel
from bpy.types import Context, Object, Panel, UILayout
from bpy.utils import preset_paths

from ..scene.autorig import find_rig, life_share
from ..scene.autorig.detect.kinds import family_of
from ..scene.autorig.report import facing, off_life_size
from ..scene.paths.owners import active_rig
from ..scene.settings.vehicle import PRESET_FOLDER, PRESET_ITEMS

PRESET_LABELS = {preset: label for preset, label, *_ in PRESET_ITEMS}


def draw_model(layout: UILayout, context: Context) -> None:
    if find_rig(context.object):
        layout.label(text="This has lost its rig", icon="ERROR")
        layout.operator("wheelcaster.remove_rig", icon="TRASH")
    column = layout.column(align=True)
    column.enabled = bool(context.selected_objects) or context.mode == "EDIT_MESH"
    large = column.row(align=True)
    large.scale_y = 1.3
    large.operator("wheelcaster.rig_vehicle", icon="AUTO")
    large.operator("wheelcaster.rig_character", icon="ARMATURE_DATA")
    row = column.row(align=True)
    marked = context.object is not None and context.object.wheelcaster.rigging.is_wheel
    if column.enabled:
        row.operator("wheelcaster.mark_wheel", icon="MESH_CIRCLE", depress=marked)
        row.operator("wheelcaster.mark_wheel", text="", icon="X").clear = True
    else:
        row.label(text="Select a model to rig it", icon="INFO")


def draw_choices(layout: UILayout, context: Context, start: Object) -> None:
    _draw_preset(layout, start)
    _draw_front(layout.split(factor=0.7), start)
    if size := off_life_size(life_share(context.scene, start)):
        row = layout.split(factor=0.6)
        row.label(text=size, icon="ERROR")
        row.operator("wheelcaster.make_life_size")


def _draw_preset(layout: UILayout, start: Object) -> None:
    rigging, row = start.wheelcaster.rigging, layout.row(align=True)
    row.popover(WHEELCASTER_PT_presets.__name__, text=PRESET_LABELS.get(rigging.preset, "Preset"))
    if other := PRESET_LABELS.get(rigging.other_preset):
        row.operator("wheelcaster.apply_preset", text=f"Could be: {other}").preset = rigging.other_preset


class WHEELCASTER_PT_presets(PresetPanel, Panel):
    bl_label = "Vehicle Presets"
    preset_subdir = PRESET_FOLDER
    preset_operator = "script.execute_preset"
    preset_add_operator = "wheelcaster.save_preset"

    def draw(self, context: Context) -> None:
        self.layout.emboss = "PULLDOWN_MENU"
        column, start = self.layout.column(align=True), active_rig(context)
        for preset in family_of(start.wheelcaster.rigging.preset) if start else ():
            column.operator("wheelcaster.apply_preset", text=PRESET_LABELS[preset]).preset = preset
        self.layout.separator()
        if preset_paths(PRESET_FOLDER):
            PresetPanel.draw(self, context)
        else:  # Until one is saved, Blender's own list says "Missing Paths".
            self.layout.operator("wheelcaster.save_preset", text="Save Preset...", icon="ADD")


def _draw_front(layout: UILayout, start: Object) -> None:
    rigging = start.wheelcaster.rigging
    if rigging.front_in_doubt:
        layout.label(text=f"Front: {facing(start)}, a guess", icon="QUESTION")
    else:
        sign = rigging.front_signs.partition(",")[0]
        layout.label(text=f"Front: {facing(start)}{sign and ', by '}{sign}")
    layout.operator("wheelcaster.flip_front")


CLASSES = (WHEELCASTER_PT_presets,)
