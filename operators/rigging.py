"""Rig Vehicle, and the operators that correct, copy and remove a rig."""

from bpy.props import EnumProperty, FloatProperty
from bpy.types import Context, Event

from ..scene import Kind, Note, SceneError, autorig, rig_vehicle
from ..scene.autorig.report import KEEP_SIZE
from ..scene.edit.duplication import duplicate_rig
from ..scene.edit.flipping import flip_front, is_reversible, rig_other_way
from ..scene.paths.owners import active_rig
from ..scene.rig.rigs import START_ROLES
from ..scene.settings.vehicle import PRESET_ITEMS
from . import SceneOperator, option, select_only


class WHEELCASTER_OT_rig_vehicle(SceneOperator):
    """Find the wheels of the selected model, and make it a vehicle that can be driven"""

    bl_idname = "wheelcaster.rig_vehicle"
    bl_label = "Rig Vehicle"

    forward: EnumProperty(
        name="Forward",
        description="The way that the model faces",
        items=[
            ("AUTO", "Auto", "Guess the front from the model's names and shape"),
            ("X", "+X", "The front is the end toward +X"),
            ("NEG_X", "-X", "The front is the end toward -X"),
            ("Y", "+Y", "The front is the end toward +Y"),
            ("NEG_Y", "-Y", "The front is the end toward -Y"),
        ],
        options={"SKIP_SAVE"},
    )
    length: FloatProperty(
        name="Length (m)",
        description="Scale the model to this many metres from nose to tail. At 0 it keeps its size",
        min=0,
        max=1000,
        soft_max=25,
        step=10,
        options={"SKIP_SAVE"},
    )
    life_size: option("Life Size", "Scale the model to the size that its kind has, unless a length is given")
    trailer: EnumProperty(
        name="Trailer",
        description="Whether the model is a trailer, or has one that gets a rig of its own",
        items=[
            ("AUTO", "Auto", "Look for a drawbar, or for a deck that rests on a tractor"),
            ("YES", "Yes", "Split a trailer off at the widest gap between axles, or else take it all as one"),
            ("NO", "No", "Rig the model as one rigid vehicle"),
        ],
        options={"SKIP_SAVE"},
    )
    preset: EnumProperty(
        name="Preset",
        description="The kind of vehicle",
        items=[("AUTO", "Auto", "Choose by the model's proportions", 100), *PRESET_ITEMS],
        default="AUTO",
        options={"SKIP_SAVE"},
    )
    keep_animation: option(
        "Keep Animation", "Let the model's own clips go on moving its doors, panels and wipers"
    )

    def invoke(self, context: Context, _event: Event) -> set[str]:
        """A click scales an absurdly sized model. A script and the redo panel get what they ask for."""
        self._may_scale = not self.properties.is_property_set("life_size")
        return self.execute(context)

    def run(self, context: Context) -> None:
        notes: list[Note] = []
        may_scale, self._may_scale = getattr(self, "_may_scale", False), False
        if not context.selected_objects:
            raise SceneError(
                "Nothing is selected. Select the vehicle's objects, or the root of its hierarchy."
            )
        options = self.as_keywords() | ({"life_size": None} if may_scale else {})
        select_only(context, rig_vehicle(context.selected_objects, notes=notes, **options))
        summary, *rest = notes
        if may_scale:  # The redo panel shows what was done.
            self.life_size = summary.text.endswith(f"{KEEP_SIZE}.")
        doubts = [note for note in rest if note.kind == Kind.GUESS]
        self.warn(note for note in rest if note not in doubts)
        # The status bar shows only the last report.
        self.report({"WARNING" if doubts else "INFO"}, " ".join(map(str, [summary, *doubts])))


class WHEELCASTER_OT_mark_wheel(SceneOperator):
    """Tell Rig Vehicle that the selected objects, or in Edit Mode the selected faces, are wheels"""

    bl_idname = "wheelcaster.mark_wheel"
    bl_label = "Mark as Wheel"

    clear: option("Clear", "Take the mark off instead")

    def run(self, context: Context) -> None:
        objects = context.objects_in_mode if context.mode == "EDIT_MESH" else context.selected_objects
        autorig.mark_wheels(objects, not self.clear)
        self.report(
            {"INFO"}, "Marks cleared" if self.clear else "Marked. Select the whole vehicle and rig it"
        )


class _RigOperator(SceneOperator):
    """Works on the rig that the active object is any part of."""

    roles: tuple[str, ...] = START_ROLES

    @classmethod
    def poll(cls, context: Context) -> bool:
        start = active_rig(context)
        cls.poll_message_set(f"Select a {' or '.join(cls.roles).lower()} in Object Mode")
        return context.mode == "OBJECT" and start is not None and start.wheelcaster.role in cls.roles


class WHEELCASTER_OT_flip_front(_RigOperator):
    """Make the other end of the vehicle its front. The model stays where it is, and its bake is cleared"""

    bl_idname = "wheelcaster.flip_front"
    bl_label = "Flip Front"
    roles = ("VEHICLE",)

    def run(self, context: Context) -> None:
        start = active_rig(context)
        if is_reversible(start):
            self.warn(flip_front(start, context.view_layer))
        else:
            start, notes = rig_other_way(context.scene, context.view_layer, start)
            select_only(context, start)
            self.warn(notes)


class WHEELCASTER_OT_make_life_size(_RigOperator):
    """Scale the vehicle to the size that its kind has. Its preset is fitted again, and its bake is cleared"""

    bl_idname = "wheelcaster.make_life_size"
    bl_label = "Make Life Size"
    roles = ("VEHICLE",)

    def run(self, context: Context) -> None:
        self.warn(autorig.make_life_size(context.scene, context.view_layer, active_rig(context)))


class WHEELCASTER_OT_remove_rig(SceneOperator):
    """Delete the rig and its bake, and give the model back as it was before rigging"""

    bl_idname = "wheelcaster.remove_rig"
    bl_label = "Remove Rig"

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select any part of a rig, or of what is left of one, in Object Mode")
        return context.mode == "OBJECT" and autorig.find_rig(context.object) is not None

    def run(self, context: Context) -> None:
        model, notes = autorig.remove_rig(autorig.find_rig(context.object), context.view_layer)
        if shown := [obj for obj in model if obj.visible_get()]:
            select_only(context, shown[0])
            for obj in shown:
                obj.select_set(True)
        self.warn(notes)


class WHEELCASTER_OT_duplicate_rig(_RigOperator):
    """Copy the rig with its model, settings and takes. The copy stands beside it and shares no keys"""

    bl_idname = "wheelcaster.duplicate_rig"
    bl_label = "Duplicate Rig"

    def run(self, context: Context) -> None:
        select_only(context, duplicate_rig(active_rig(context), context.view_layer))


CLASSES = (
    WHEELCASTER_OT_rig_vehicle,
    WHEELCASTER_OT_mark_wheel,
    WHEELCASTER_OT_flip_front,
    WHEELCASTER_OT_make_life_size,
    WHEELCASTER_OT_remove_rig,
    WHEELCASTER_OT_duplicate_rig,
)
