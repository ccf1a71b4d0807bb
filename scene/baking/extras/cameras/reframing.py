"""Shows a change of framing at once: from a setting's update, and from a timer for keys, lenses and moves."""

from contextlib import suppress

import bpy
from bpy.app import handlers
from bpy.types import Depsgraph, Object, Scene

from ....blender import animation, background
from ....blender.clock import current_frame
from ....blender.evaluation import update_quietly
from ....blender.undo import UndoGuard
from ....errors import SceneError
from ....rig import ownership
from ....rig.cameras import cameras_among
from ....scenery.watch import Watch
from .filming import film, inputs_sum
from .framing import KEYABLE

_SETTINGS = "wheelcaster.camera."


class Reframer:
    def __init__(self, watch: Watch) -> None:
        self._watch, self._is_busy = watch, False
        self._nudged: dict[int, float] = {}  # the cameras that show a value with no key, and at which frame
        self._timer, self._guard = background.Timer(self.catch_up), UndoGuard()
        self._listener = background.Listener(
            (handlers.depsgraph_update_post, self._updated),
            (handlers.frame_change_post, lambda *_: self._timer.start() if self._nudged else None),
        )

    def start(self) -> None:
        self._listener.start()
        self._guard.listener.start()

    def stop(self) -> None:
        self._listener.stop()
        self._guard.listener.stop()

    def changed(self, camera: Object, is_own: bool) -> None:
        """A camera whose own settings the user has changed is theirs, and outlasts Clear Bake."""
        scene = bpy.context.scene
        if self._is_busy or not cameras_among([camera]) or scene not in camera.users_scene:
            return
        if is_own:
            ownership.disown(camera)
        if background.running or background.is_rendering():
            self._timer.start()
            return
        settings, now, nudges = camera.wheelcaster.camera, current_frame(scene), {}
        for curve in animation.curves(camera):
            name = curve.data_path.removeprefix(_SETTINGS)
            if name in KEYABLE and not (curve.mute or curve.is_empty):
                nudges[name] = getattr(settings, name) - curve.evaluate(now)
        self._film([camera], nudges)
        if any(nudges.values()):
            self._nudged[camera.session_uid] = now

    def catch_up(self) -> float | None:
        """A camera that has never been keyed by this version is left as it was saved."""
        windows, scene = bpy.context.window_manager.windows, bpy.context.scene
        if any(
            each.bl_idname.startswith("TRANSFORM") for window in windows for each in window.modal_operators
        ):
            return background.RETRY  # It holds pointers to keys.
        now, due = current_frame(scene), []
        for camera in cameras_among(scene.objects):
            was_nudged = self._nudged.get(camera.session_uid, now) != now
            if was_nudged or camera.wheelcaster.camera.made_from not in ("", inputs_sum(camera)):
                due.append(camera)
        self._nudged = {uid: frame for uid, frame in self._nudged.items() if frame == now}
        if due:
            self._guard.is_needed = True  # A timer makes no undo step.
            self._film(due, {})
        return None

    def _film(self, cameras: list[Object], nudges: dict[str, float]) -> None:
        """New keys make Blender play the action again, which would take back values that have no key yet."""
        layer, settings, self._is_busy = bpy.context.view_layer, cameras[0].wheelcaster.camera, True
        unkeyed = {name: getattr(settings, name) for name in nudges}
        try:
            layer.update()
            with suppress(SceneError):  # A broken rig: the next bake says what is wrong.
                film(layer.id_data, self._watch.current(layer).world, cameras, nudges)
            update_quietly(layer)
            for name, value in unkeyed.items():
                setattr(settings, name, value)
        finally:
            self._is_busy = False

    def _updated(self, _scene: Scene, depsgraph: Depsgraph) -> None:
        blocks = (update.id for update in depsgraph.updates)
        if not self._is_busy and any(isinstance(each, Object) and each.type == "CAMERA" for each in blocks):
            self._timer.start()
