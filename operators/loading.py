"""Reads each rig's format when a file is opened, appended or linked, and drops the last file's bake."""

import bpy
from bpy.app import handlers
from bpy.types import Depsgraph, Scene

from ..scene import versioning
from ..scene.baking import resuming
from ..scene.blender.background import Listener


def _loaded(*_: object) -> None:
    versioning.migrate_rigs()


def _updated(_scene: Scene, depsgraph: Depsgraph) -> None:
    if depsgraph.id_type_updated("COLLECTION"):
        versioning.migrate_rigs()


_listener = Listener(
    (handlers.load_pre, lambda *_: resuming.forget()),
    (handlers.load_post, _loaded),
    # Blender 4.2 has no handler for appending and linking, but both change a collection.
    (handlers.blend_import_post, _loaded)
    if bpy.app.version >= (4, 3)
    else (handlers.depsgraph_update_post, _updated),
    (handlers.save_pre, lambda *_: versioning.stamp_rigs()),
)


def register() -> None:
    _listener.start()


def unregister() -> None:
    _listener.stop()
    resuming.forget()
