"""Up to format 2, an object's own eye took it out of the scenery, and a collection's eye never did."""

import bpy
from bpy.types import Object, Scene

from ..blender.evaluation import layer_of
from ..scenery.rules import Rules, may_have_faces


def keep(scene: Scene) -> None:
    """Turns off Collide on what was hidden. Where that would do more, or not last, the scene lists it."""
    rules, kept = Rules(scene, layer_of(scene)), scene.wheelcaster.kept_scenery
    visibility, listed = rules.visibility, {each.object for each in kept}
    changed = [
        obj
        for obj in (rules.candidates if rules.only is None else ())
        if visibility.is_enabled(obj)
        and visibility.is_hidden(obj)
        and visibility.has_eye_closed(obj) == visibility.renders(obj)
        and may_have_faces(obj)
        and not (obj in listed or rules.why_not(obj))
    ]
    instanced = _instanced(changed) if changed else set()
    is_only_layer = sum(len(each.view_layers) for each in bpy.data.scenes) == 1
    for obj in changed:
        is_fixed = obj.library or obj.override_library or obj.wheelcaster.is_property_set("collide")
        if visibility.renders(obj) and is_only_layer and not (is_fixed or obj in instanced):
            obj.wheelcaster.collide = False
        else:
            entry = kept.add()
            entry.object, entry.collide = obj, not visibility.renders(obj)


def _instanced(objects: list[Object]) -> set[Object]:
    """Those that may have instances, which would take their Collide."""
    users = bpy.data.user_map(subset=[*objects, *bpy.data.collections])
    holding = bpy.types.Collection | bpy.types.Scene
    used = {block for block, own in users.items() if not all(isinstance(user, holding) for user in own)}
    return used.union(*(getattr(block, "all_objects", ()) for block in used))
