"""Finds keys of the user's that a bake would replace or set aside."""

from bpy.types import Action, Object, Scene

from ..blender import animation
from ..rig import ownership
from ..rig.ownership import BAKED
from ..rig.rest_state import TRANSFORM_PATHS
from ..rig.riding import with_rider
from .extras.channels import PREFIX


def has_edited_keys(start: Object) -> bool:
    return any(map(_is_edited, with_rider(start)))


def has_edited_signals(scene: Scene) -> bool:
    heads = (obj for obj in scene.objects if obj.wheelcaster.role == "SIGNAL_HEAD")
    return any(_has_changed(action) for head in heads if (action := animation.action_of(head)))


def _is_edited(obj: Object) -> bool:
    action, settings = animation.action_of(obj), obj.wheelcaster
    actions = [action, *(strip.action for strip in animation.strips_of(obj))]
    if baked := [each for each in actions if each and each.get(BAKED)]:
        return any(map(_has_changed, baked))
    if settings.rest.held:  # The user has put another action in the bake's place.
        return any(_is_baked(curve.data_path) for curve in animation.curves(obj))
    paths = (curve.data_path for curve in animation.curves(obj) if not curve.is_empty)
    return settings.role in ("BODY", "WHEEL") and any(path in TRANSFORM_PATHS for path in paths)


def _has_changed(action: Action) -> bool:
    """Offsets and modifiers are no edit, since they carry over to the next bake."""
    changes = ownership.changes(action)
    if "curves" in changes:
        added = ownership.additions(action)  # Channels may have been keyed after the stamp.
        changes |= ownership.removals(action) | {each for each in added if PREFIX not in each}
    curves = (change.rpartition("[")[0] for change in changes if change.endswith(("]/keys", "]/playback")))
    return "name" in changes or any(map(_is_baked, curves))


def _is_baked(path: str) -> bool:
    name = path.rpartition(".")[2]
    return name in TRANSFORM_PATHS or path.startswith(f'["{PREFIX}') or (name == "scale" and name != path)
