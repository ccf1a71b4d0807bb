"""The upkeep of a file as it is opened, edited and saved, such as migrating what an older format stored."""

import bpy
from bpy.app import handlers
from bpy.types import Depsgraph, Scene

from ..scene import versioning
from ..scene.baking import resuming
from ..scene.blender.background import Listener, Timer
from ..scene.rig import applied
from ..scene.settings import mirror


def _migrate(*_: object) -> None:
    versioning.migrate()


def _take_up(*_: object) -> None:
    """For a file that has been opened, or was open before Wheelcaster was enabled."""
    mirror.restore()
    versioning.migrate()
    applied.remember_all()


def _updated(_scene: Scene, depsgraph: Depsgraph) -> None:
    if depsgraph.id_type_updated("COLLECTION"):
        versioning.migrate()


# Before an import it marks the scenes that are new, so that an old rig does not make its scene seem old.
# Blender 4.2 has no handlers for appending and linking, but both change a collection.
_IMPORTS = (
    [(handlers.blend_import_pre, _migrate), (handlers.blend_import_post, _migrate)]
    if bpy.app.version >= (4, 3)
    else [(handlers.depsgraph_update_post, _updated)]
)
_listener = Listener(
    (handlers.load_pre, lambda *_: resuming.forget()),
    (handlers.load_post, _take_up),
    (handlers.save_pre, _migrate),
    (handlers.save_pre, lambda *_: mirror.store()),
    (handlers.save_post, lambda *_: mirror.drop()),
    (handlers.save_post_fail, lambda *_: mirror.drop()),
    (handlers.undo_post, lambda *_: applied.after_undo()),
    (handlers.animation_playback_post, lambda *_: applied.remember_all()),
    (handlers.redo_post, lambda *_: applied.after_undo()),
    (handlers.depsgraph_update_post, lambda _scene, depsgraph: applied.keep_in_place(depsgraph)),
    (handlers.frame_change_post, lambda _scene, depsgraph: applied.remember_moved(depsgraph)),
    *_IMPORTS,
)
_timer = Timer(_take_up)


def register() -> None:
    """An old file may be open already. Blender hides the file's data while it enables an add-on."""
    _listener.start()
    if hasattr(bpy.data, "objects"):
        _take_up()
    else:
        _timer.start()


def unregister() -> None:
    _listener.stop()
    _timer.stop()
    resuming.forget()
    if hasattr(bpy.data, "objects"):
        mirror.store()
