"""Operators: each reads the context, calls `scene` and reports."""

from collections.abc import Iterable
from typing import Any, ClassVar

import bpy
from bpy.props import BoolProperty
from bpy.types import Context, Event, Object

from ..scene import versioning
from ..scene.blender import background
from ..scene.errors import SceneError
from ..scene.notes import Note, worst_first


class SceneOperator(bpy.types.Operator):
    """An operator that does its work in `run`, as one undo step, and reports a `SceneError` to the user."""

    bl_options = {"REGISTER", "UNDO"}

    def run(self, context: Context) -> None:
        raise NotImplementedError

    def execute(self, context: Context) -> set[str]:
        try:
            background.check_idle()
            versioning.migrate()  # No timer runs in a script that enables the add-on on an old file.
            self.run(context)
        except SceneError as error:
            return self.refuse(error)
        return {"FINISHED"}

    def refuse(self, error: SceneError) -> set[str]:
        self.report({"ERROR"}, str(error))
        return {"CANCELLED"}

    def warn(self, notes: Iterable[Note]) -> None:
        report_notes(self, notes)


class InObjectMode:
    """A base for operators that need nothing of the context but Object Mode."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.mode == "OBJECT"


class ClickOperator(SceneOperator):
    """Some of its options have another default for a click than for a script."""

    by_hand: ClassVar[dict[str, bool]] = {}

    def invoke(self, context: Context, _event: Event) -> set[str]:
        for name, value in self.by_hand.items():
            if not self.properties.is_property_set(name):
                setattr(self, name, value)
        return self.execute(context)


def option(name: str, description: str, default: bool = False) -> Any:
    """An operator's switch that starts from its default in every call."""
    return BoolProperty(name=name, description=description, default=default, options={"SKIP_SAVE"})


def report_notes(operator: bpy.types.Operator, notes: Iterable[Note]) -> None:
    """The status bar shows only the last report, so the worst comes last."""
    for note in reversed(worst_first(notes)):
        operator.report({"WARNING" if note.is_warning else "INFO"}, note.text)


def select_only(context: Context, obj: Object) -> None:
    """Make a new object the active one and the only one selected."""
    context.view_layer.update()
    for selected in context.selected_objects:
        selected.select_set(False)
    obj.select_set(True)
    context.view_layer.objects.active = obj
