"""Finds the rig and the mark that the user is working on."""

from bpy.types import Context, Object

from ..rig.directing import directed_rig
from ..rig.rigs import find_start


def active_rig(context: Context) -> Object | None:
    """The rig that the sidebar shows. An object whose only user is its collection directs none."""
    obj = context.object
    return directed_rig(context.scene, obj) if obj and obj.users > 1 else find_start(obj)


def mark_number(start: Object, active: Object | None) -> int | None:
    """The index of the mark that is being edited: that of the active object, or else the list's choice."""
    follow = start.wheelcaster.follow
    own = [number for number, mark in enumerate(follow.marks) if active and mark.object == active]
    if own and follow.mark_index not in own:
        return own[0]
    return follow.mark_index if follow.mark_index < len(follow.marks) else None
