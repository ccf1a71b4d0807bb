"""Migrates what is opened, appended or linked from an older file, and drops the last file's bake."""

import bpy
from bpy.app import handlers
from bpy.types import Depsgraph, Scene

from ..scene import versioning
from ..scene.baking import resuming
from ..scene.blender.background import Listener, Timer


def _migrate(*_: object) -> None:
    versioning.migrate()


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
    (handlers.load_post, _migrate),
    (handlers.save_pre, _migrate),
    *_IMPORTS,
)
_timer = Timer(versioning.migrate)


def register() -> None:
    """An old file may be open already. Blender hides the file's data while it enables an add-on."""
    _listener.start()
    if hasattr(bpy.data, "objects"):
        versioning.migrate()
    else:
        _timer.start()


def unregister() -> None:
    _listener.stop()
    _timer.stop()
    resuming.forget()
