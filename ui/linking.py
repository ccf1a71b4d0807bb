"""The sidebar's offer to override a linked rig."""

from bpy.types import Context

from ..scene.rig.linking import needs_override
from . import SidebarPanel


class WHEELCASTER_PT_linked(SidebarPanel):
    bl_label = "Linked Rig"
    bl_options = {"HIDE_HEADER"}  # Blender puts such a panel first.

    @classmethod
    def poll(cls, context: Context) -> bool:
        return needs_override(context.object)

    def draw(self, _context: Context) -> None:
        self.layout.label(text="It cannot be changed yet", icon="LINKED")
        self.layout.operator("wheelcaster.make_override", icon="LIBRARY_DATA_OVERRIDE")


CLASSES = (WHEELCASTER_PT_linked,)
