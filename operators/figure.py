"""Rig Character, Find Clips and Seat Figure."""

from bpy.props import BoolProperty, EnumProperty, FloatProperty
from bpy.types import Context

from ..scene import Note, SceneError, rig_character, seat_figure
from ..scene.autorig.character import find_clips
from ..scene.paths.owners import active_rig
from ..scene.rig.riding import mount_of, rider_of
from ..scene.rig.rigs import Rig, find_start
from . import ClickOperator, SceneOperator, option, select_only

_AXES = {"X": "+", "NEG_X": "-", "Y": "+", "NEG_Y": "-"}


class WHEELCASTER_OT_rig_character(ClickOperator):
    """Make the selected skinned model a character that walks: with its own clips, imported ones, or ours"""

    bl_idname = "wheelcaster.rig_character"
    bl_label = "Rig Character"
    by_hand = {"eye_camera": False}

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
    eye_camera: option("Eye Camera", "Have bakes make a camera that sees what it does", True)

    def run(self, context: Context) -> None:
        notes: list[Note] = []
        if not context.selected_objects:
            raise SceneError("Nothing is selected. Select the figure's mesh or its armature.")
        start = rig_character(context.selected_objects, forward=self.forward, height=self.height, notes=notes)
        if not self.eye_camera:
            start.wheelcaster.delivery.eye_camera = False
        select_only(context, start)
        self.report({"INFO"}, notes[0].text)
        self.warn(notes[1:])


class WHEELCASTER_OT_find_clips(SceneOperator):
    """Fill the figure's empty clips from the actions in this file, such as those imported since rigging"""

    bl_idname = "wheelcaster.find_clips"
    bl_label = "Find Clips"

    @classmethod
    def poll(cls, context: Context) -> bool:
        start = active_rig(context)
        cls.poll_message_set("Select a character")
        return bool(start and start.wheelcaster.role == "CHARACTER")

    def run(self, context: Context) -> None:
        start = active_rig(context)
        assert start
        clips, notes = find_clips(context.scene, Rig.of(start))
        found = ", ".join(f'{kind} "{action.name}"' for kind, action in clips.items())
        self.report({"INFO"}, f"Found {found or 'no further clips'}.")
        self.warn(notes)


class WHEELCASTER_OT_seat_figure(SceneOperator):
    """Put the selected figure on the active two-wheeler, or in the active vehicle's driver's seat"""

    bl_idname = "wheelcaster.seat_figure"
    bl_label = "Seat Figure"

    stock: option("Stock Rider", "Add our own figure, and seat that")
    fit: BoolProperty(
        name="Fit", description="Scale a figure that is far too large or small for the vehicle", default=True
    )

    def run(self, context: Context) -> None:
        chosen = [obj for obj in (context.object, *context.selected_objects) if obj]
        starts = [start for start in map(find_start, chosen) if start]
        vehicle = next((each for each in starts if each.wheelcaster.role == "VEHICLE"), None)
        vehicle = vehicle or next(filter(None, map(mount_of, starts)), None)
        figure = vehicle and ([obj for obj in chosen if find_start(obj) != vehicle] or rider_of(vehicle))
        if not (vehicle and (figure or self.stock)):
            raise SceneError("Select a figure, and then with Shift a rigged vehicle.")
        notes: list[Note] = []
        rider = seat_figure(vehicle, None if self.stock else figure, fit=self.fit, notes=notes)
        select_only(context, vehicle)
        self.report({"INFO"}, f'Seated "{rider.name}". It moves with the next bake.')
        self.warn(notes)


CLASSES = (WHEELCASTER_OT_rig_character, WHEELCASTER_OT_find_clips, WHEELCASTER_OT_seat_figure)
