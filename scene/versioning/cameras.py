"""The eye, chase and on-board cameras of older formats become cameras of the kinds that they move as."""

from bpy.types import Object

from ..blender import animation
from ..rig import ownership
from ..rig.cameras import SWITCHED, CameraKeys, keys_sum, set_up


def give_kinds(start: Object) -> None:
    """Keys that differ from their stamp are the user's, and stay so."""
    for switch, values in SWITCHED.items():
        camera = getattr(start.wheelcaster.delivery.made, switch)
        if not camera or camera.type != "CAMERA" or camera.wheelcaster.camera.kind != "NONE":
            continue
        keys, action, rest = CameraKeys(camera), animation.action_of(camera), camera.wheelcaster.rest
        for path in ("location", "rotation_euler") if rest.held else ():
            is_ours = action and action.get(ownership.BAKED)
            is_ours = is_ours and not any(
                each.startswith(path) and each.endswith("/keys") for each in ownership.changes(action)
            )
            curves = [curve for curve in animation.curves(camera) if curve.data_path == path]
            keys.record[path] = [keys_sum(curves) if is_ours else 0, [0.0] * 3]
        keys.store()
        if rest.action and not rest.action.library:  # A bake had set it aside.
            rest.action.use_fake_user = True
        set_up(camera, start, values)
