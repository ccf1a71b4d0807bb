"""Add Path, and the buttons for marks and for keying the speed."""

from bpy.props import EnumProperty
from bpy.types import Context, Object

from ..scene.edit.marking import add_mark, name_marks, remove_mark
from ..scene.errors import SceneError
from ..scene.paths.drawing import add_path
from ..scene.paths.owners import active_rig, mark_number
from ..scene.rig.assemble import writable
from ..scene.rig.rigs import Rig
from . import ClickOperator, SceneOperator, option, select_only


class WHEELCASTER_OT_add_path(SceneOperator):
    """Add a curve ahead of the vehicle or character, for it to follow. Shape it in Edit Mode"""

    bl_idname = "wheelcaster.add_path"
    bl_label = "Add Path"

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select any part of a vehicle or character, in Object Mode")
        return context.mode == "OBJECT" and active_rig(context) is not None

    def run(self, context: Context) -> None:
        rig, depsgraph = Rig.of(active_rig(context)), context.evaluated_depsgraph_get()
        select_only(context, add_path(context.scene, depsgraph, writable(context.collection), rig))


class WHEELCASTER_OT_add_mark(ClickOperator):
    """Put a mark on the path, where the rig is at this frame"""

    bl_idname = "wheelcaster.add_mark"
    bl_label = "Add Mark"
    by_hand = {"pin": False}

    pin: option("Pin Frame", "Have the rig reach the mark at this frame, whatever else changes", True)

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select a vehicle or character of this file, its path or a mark, in Object Mode")
        start = active_rig(context)
        return context.mode == "OBJECT" and start is not None and start.is_editable

    def run(self, context: Context) -> None:
        start = active_rig(context)
        select_only(
            context,
            add_mark(context.scene, context.view_layer, writable(context.collection), start, self.pin),
        )


class MarkOperator(SceneOperator):
    """Acts on the mark that the panel shows."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        start = active_rig(context)
        return start is not None and start.is_editable and mark_number(start, context.object) is not None

    def run(self, context: Context) -> None:
        start = active_rig(context)
        assert start
        number = mark_number(start, context.object)
        assert number is not None
        try:
            self.change(context, start, number)
        except TypeError as error:  # This is how Blender refuses to change an overridden list.
            raise SceneError(f'That mark of "{start.name}" is linked. Change it in its own file.') from error

    def change(self, context: Context, start: Object, number: int) -> None:
        raise NotImplementedError


class WHEELCASTER_OT_remove_mark(MarkOperator):
    """Remove the chosen mark from the list"""

    bl_idname = "wheelcaster.remove_mark"
    bl_label = "Remove Mark"

    def change(self, context: Context, start: Object, number: int) -> None:
        if context.object == start.wheelcaster.follow.marks[number].object and start.visible_get():
            select_only(context, start)
        remove_mark(start, number)


class WHEELCASTER_OT_move_mark(MarkOperator):
    """Move the chosen mark in the list, which is the order of travel"""

    bl_idname = "wheelcaster.move_mark"
    bl_label = "Move Mark"

    direction: EnumProperty(
        name="Direction",
        description="Which way to move it",
        items=[("UP", "Up", "Meet it earlier"), ("DOWN", "Down", "Meet it later")],
    )

    def change(self, _context: Context, start: Object, number: int) -> None:
        follow = start.wheelcaster.follow
        place = min(max(number + (-1 if self.direction == "UP" else 1), 0), len(follow.marks) - 1)
        follow.marks.move(number, place)
        follow.mark_index = place
        name_marks(start)


class WHEELCASTER_OT_key_speed(SceneOperator):
    """Key the speed at this frame, or remove the key that is there"""

    bl_idname = "wheelcaster.key_speed"
    bl_label = "Key Speed"
    bl_options = {"UNDO", "INTERNAL"}

    remove: option("Remove", "Remove the key", False)

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool((start := active_rig(context)) and start.is_editable)

    def run(self, context: Context) -> None:
        start = active_rig(context)
        assert start
        (start.keyframe_delete if self.remove else start.keyframe_insert)("wheelcaster.target_speed")


CLASSES = (
    WHEELCASTER_OT_add_path,
    WHEELCASTER_OT_add_mark,
    WHEELCASTER_OT_remove_mark,
    WHEELCASTER_OT_move_mark,
    WHEELCASTER_OT_key_speed,
)
