"""Menus, panels, gizmos, the overlay and the preferences.

The sidebar has a bar for baking on top, and then follows the work: Add or Rig, Move, Cameras, Deliver. It
is the same for any part of a rig, its path and its marks. What grows is below the button that grows it, so
that nothing moves under the pointer. Modules are registered in name order, and a sub-panel has to come after
its parent.
"""

import textwrap
from typing import Any

import bpy
from bpy.types import Context, Object, UILayout

from ..scene.paths.owners import active_rig
from ..scene.rig.rigs import START_ROLES
from .fields import draw_field

LETTER_WIDTH = 6  # pixels
MARGINS = 85  # the pixels of a line that go to the tabs, the padding and an icon


class SidebarPanel(bpy.types.Panel):
    """A panel in the viewport's Wheelcaster tab."""

    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Wheelcaster"


class RigPanel(SidebarPanel):
    """A panel about the rig that the active object is any part of, or directs."""

    roles: tuple[str, ...] = START_ROLES

    @classmethod
    def poll(cls, context: Context) -> bool:
        start = active_rig(context)
        return start is not None and start.wheelcaster.role in cls.roles

    def draw(self, context: Context) -> None:
        split_layout(self.layout)
        self.draw_rig(context, active_rig(context))

    def draw_rig(self, context: Context, start: Object) -> None:
        raise NotImplementedError


def split_layout(layout: UILayout) -> UILayout:
    """Names to the left of their fields, and no buttons for keying."""
    layout.use_property_split, layout.use_property_decorate = True, False
    return layout


def draw_group(layout: UILayout, settings: Any, *names: str) -> None:
    """Related settings, close together."""
    column = layout.column(align=True)
    for name in names:
        draw_field(column, settings, name)


def draw_fact(layout: UILayout, name: str, value: str) -> None:
    row = layout.split(factor=0.4)
    left = row.row()
    left.alignment = "RIGHT"
    left.label(text=name)
    row.label(text=value, translate=False)


def wrapped(context: Context, text: str, spare: int = 0) -> list[str]:
    """The lines in which a text fits the sidebar, beside an icon and so many `spare` pixels."""
    width = context.region.width / context.preferences.system.ui_scale - MARGINS - spare
    return textwrap.wrap(text, max(int(width / LETTER_WIDTH), 12))


def draw_note(context: Context, layout: UILayout, text: str, icon: str) -> None:
    column = layout.column(align=True)
    for row, line in enumerate(wrapped(context, text)):
        column.label(text=line, icon="BLANK1" if row else icon, translate=False)
