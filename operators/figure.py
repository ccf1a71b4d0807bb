"""Rig Character."""

from bpy.props import EnumProperty, FloatProperty
from bpy.types import Context

from ..scene import Note, SceneError, rig_character
from . import SceneOperator, select_only

_AXES = {"X": "+", "NEG_X": "-", "Y": "+", "NEG_Y": "-"}


class WHEELCASTER_OT_rig_character(SceneOperator):
    """Make the selected skinned model a character that walks with its own actions"""

    bl_idname = "wheelcaster.rig_character"
    bl_label = "Rig Character"

    forward: EnumProperty(
        name="Forward",
        description="The way that the figure faces",
        items=[
            ("AUTO", "Auto", "Tell the front from its walk, or from its toes"),
            *((name, sign + name[-1], f"It faces {sign}{name[-1]}") for name, sign in _AXES.items()),
        ],
        options={"SKIP_SAVE"},
    )
    height: FloatProperty(
        name="Height (m)",
        description="Scale the model to this many metres from sole to crown. At 0 it keeps its size",
        min=0,
        max=1000,
        soft_max=3,
        step=10,
        options={"SKIP_SAVE"},
    )

    def run(self, context: Context) -> None:
        notes: list[Note] = []
        if not context.selected_objects:
            raise SceneError("Nothing is selected. Select the figure's mesh or its armature.")
        select_only(context, rig_character(context.selected_objects, notes=notes, **self.as_keywords()))
        self.report({"INFO"}, notes[0].text)
        self.warn(notes[1:])


CLASSES = (WHEELCASTER_OT_rig_character,)
