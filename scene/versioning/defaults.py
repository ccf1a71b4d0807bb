"""Blender does not save a setting that was never set, so a new default would change old files.

List here, by its path within `wheelcaster`, the value that old files get for a setting whose default has
changed, or for a new one whose default is not what they did.
"""

from bpy.types import Object, Scene

RIG_DEFAULTS: dict[str, object] = {
    "collide_with_rigs": False,
    "vehicle.burnout": False,
    "delivery.lights": False,
    "character.walkthrough": False,
    "performance.life": 0.0,
    "follow.smoothing": 0.0,
    "follow.after_hit": "CARRY_ON",
}
SCENE_DEFAULTS: dict[str, object] = {
    "auto_bake": False,
}


def keep_for_rig(start: Object) -> None:
    keep(start, RIG_DEFAULTS)


def keep_for_scene(scene: Scene) -> None:
    keep(scene, SCENE_DEFAULTS)


def keep(block: Object | Scene, defaults: dict[str, object]) -> None:
    """Writes each value where the file stores none."""
    for path, value in defaults.items():
        holder, _, name = f"wheelcaster.{path}".rpartition(".")
        group = block.path_resolve(holder)
        if not group.is_property_set(name):
            setattr(group, name, value)
