"""Brings what an older format stored up to date. All code that knows of older formats is in this package.

A step is a function in the file for its topic, listed below. Steps run in that order, and:

- change no key, and delete no object. They need not mind staleness, which `bakes.py` carries across them.
- can be repeated, and leave alone a setting that is stored. Linked data keeps no change, so it and its
  overrides go through them again each time that the file is opened.

`Rig.of` refuses a rig of a newer format.
"""

from collections.abc import Callable
from contextlib import nullcontext

import bpy
from bpy.types import Object, Scene

from ..blender.hierarchy import indexed
from ..rig.linking import is_linked
from ..rig.rigs import FORMAT_VERSION, START_ROLES
from . import cameras, defaults, hidden_scenery, rig_ids, stamps
from .bakes import keeping_status

# For each old object that has a role or a scenery setting, or that was rigged. Start objects are among them.
OBJECT_STEPS: list[Callable[[Object], None]] = [rig_ids.name_remnant, stamps.stamp_piece]
# For the start object of each old rig.
RIG_STEPS: list[Callable[[Object], None]] = [
    defaults.keep_for_rig,
    rig_ids.name_rig,
    stamps.stamp_extras,
    cameras.give_kinds,
    stamps.stamp_visibility,
    stamps.stamp_strips,
    stamps.name_traffic_parts,
]
# For each old scene that used Wheelcaster. Only these reach the scenery that has no settings.
SCENE_STEPS: list[Callable[[Scene], None]] = [defaults.keep_for_scene, hidden_scenery.keep]

_SCENERY = ("collide", "friction", "loose", "lamp", "solid")


def migrate() -> None:
    """Call it whenever data may have come in from a file, and before saving. It records the format."""
    objects = [obj for obj in bpy.data.objects if _is_old(obj)]
    unmarked = [scene for scene in bpy.data.scenes if scene.wheelcaster.format_version < FORMAT_VERSION]
    starts = [obj for obj in objects if obj.wheelcaster.role in START_ROLES]
    scenes = [scene for scene in unmarked if any(map(_dates_its_scene, scene.objects))]
    with keeping_status(), indexed() if objects or scenes else nullcontext():
        for steps, blocks in ((OBJECT_STEPS, objects), (RIG_STEPS, starts), (SCENE_STEPS, scenes)):
            for step in steps:
                for block in blocks:
                    step(block)
        for block in (*objects, *unmarked):
            block.wheelcaster.format_version = FORMAT_VERSION


def _is_old(obj: Object) -> bool:
    """An object gets the format with its first setting. Earlier formats gave it to start objects alone."""
    settings = obj.wheelcaster
    return settings.format_version < FORMAT_VERSION and (
        settings.role != "NONE" or any(map(settings.is_property_set, _SCENERY)) or rig_ids.was_rigged(obj)
    )


def _dates_its_scene(obj: Object) -> bool:
    """A linked rig has its asset's format, which may have been brought up to date before the shot's."""
    return _is_old(obj) or (is_linked(obj) and obj.wheelcaster.role in START_ROLES)
