"""The sidebar's parts for rigging a model, and for changing what rigging chose."""

from bpy.types import Context, Object, UILayout

from ..scene.autorig import find_rig, life_share
from ..scene.autorig.detect.kinds import family_of
from ..scene.autorig.report import facing, off_life_size
from ..scene.settings.vehicle import PRESET_ITEMS


def draw_model(layout: UILayout, context: Context) -> None:
    if find_rig(context.object):
        layout.label(text="This has lost its rig", icon="ERROR")
        layout.operator("wheelcaster.remove_rig", icon="TRASH")
    if not context.selected_objects:
        layout.label(text="Select a model to rig it", icon="INFO")
    column = layout.column(align=True)
    column.enabled = bool(context.selected_objects) or context.mode == "EDIT_MESH"
    large = column.row(align=True)
    large.scale_y = 1.3
    large.operator("wheelcaster.rig_vehicle", icon="AUTO")
    large.operator("wheelcaster.rig_character", icon="ARMATURE_DATA")
    row = column.row(align=True)
    marked = context.object is not None and context.object.wheelcaster.rigging.is_wheel
    row.operator("wheelcaster.mark_wheel", icon="MESH_CIRCLE", depress=marked)
    row.operator("wheelcaster.mark_wheel", text="", icon="X").clear = True


def draw_choices(layout: UILayout, context: Context, start: Object) -> None:
    _draw_preset(layout, start)
    _draw_front(layout.split(factor=0.7), start)
    if size := off_life_size(life_share(context.scene, start)):
        row = layout.split(factor=0.6)
        row.label(text=size, icon="ERROR")
        row.operator("wheelcaster.make_life_size")


def _draw_preset(layout: UILayout, start: Object) -> None:
    rigging, labels = start.wheelcaster.rigging, {preset: label for preset, label, *_ in PRESET_ITEMS}
    if rigging.other_preset in labels:
        layout.label(text=f"Could be: {labels[rigging.other_preset]}", icon="QUESTION")
    grid = layout.grid_flow(row_major=True, columns=3, even_columns=True, align=True)
    for preset in family_of(rigging.preset):
        button = grid.operator(
            "wheelcaster.apply_preset", text=labels[preset], depress=preset == rigging.preset
        )
        button.preset = preset


def _draw_front(layout: UILayout, start: Object) -> None:
    rigging = start.wheelcaster.rigging
    if rigging.front_in_doubt:
        layout.label(text=f"Front: {facing(start)}, a guess", icon="QUESTION")
    else:
        sign = rigging.front_signs.partition(",")[0]
        layout.label(text=f"Front: {facing(start)}{sign and ', by '}{sign}")
    layout.operator("wheelcaster.flip_front")
