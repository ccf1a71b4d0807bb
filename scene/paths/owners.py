"""Finds the rigs that a path, a target or a mark belongs to."""

from bpy.types import Context, Object, Scene

from ..rig.rigs import find_start, starts_in
from ..rig.traffic import is_traffic


def directed_rigs(scene: Scene, obj: Object | None) -> list[Object]:
    """The start of the rig that an object is part of, or else those of the rigs that it directs."""
    if start := find_start(obj):
        return [start]
    return [
        start
        for start in (starts_in(scene) if obj else ())
        if (obj in (start.wheelcaster.path, start.wheelcaster.follow.target) and not is_traffic(start))
        or any(mark.object == obj for mark in start.wheelcaster.follow.marks)
    ]


def directed_rig(scene: Scene, obj: Object | None) -> Object | None:
    return next(iter(directed_rigs(scene, obj)), None)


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
