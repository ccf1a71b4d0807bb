"""Which armature an action was made for. Its keys mean nothing without that armature's rest pose."""

import bpy
from bpy.types import Action, Object

from ..blender import animation
from .rigs import find_start


def action_owners() -> dict[Action, list[Object]]:
    """Lists the armatures that play each action or did so before rigging, those with no children first.

    FBX assigns only a file's first clip, and names the others after their armature.
    """
    armatures = [obj for obj in bpy.data.objects if obj.type == "ARMATURE"]
    parents = {obj.parent for obj in bpy.data.objects} if armatures else set()
    owners: dict[Action, list[Object]] = {}
    for obj in sorted(armatures, key=parents.__contains__):
        held = (
            animation.action_of(obj),
            obj.wheelcaster.rigging.original.action,
            obj.wheelcaster.rest.action,
        )
        for action in {*held, *(strip.action for strip in animation.strips_of(obj))} - {None}:
            owners.setdefault(action, []).append(obj)
    named = {obj.name: obj for obj in armatures}
    for action in bpy.data.actions:
        if owner := named.get(action.name.partition("|")[0]):
            owners.setdefault(action, [owner])
    return owners


def lender_of(action: Action, start: Object) -> Object | None:
    """Gives the armature outside a rig that an action was made for, if there is one."""
    owners = action_owners().get(action, [])
    is_own = any(find_start(obj) == start for obj in owners)
    others = (obj for obj in owners if find_start(obj) != start and not (is_own and obj.children))
    return next(others, None)
