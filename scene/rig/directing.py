"""Finds the rigs that a path, a target or a mark belongs to."""

from bpy.types import Object, Scene

from .rigs import find_start, starts_in
from .traffic import is_traffic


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
