"""Wheelcaster: cylinder-cast vehicles and capsule characters for Blender."""

import atexit
import importlib
import pkgutil
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import bpy

__all__ = ["register", "unregister"]

_LAYERS = ("scene.settings", "operators", "ui")


class glTF2ImportUserExtension:
    """Keeps what the importer drops: a download's title to name a rig after, and the skeleton of a clip.

    Blender's glTF importer looks for a class of this name in each add-on.
    """

    def gather_import_gltf_before_hook(self, gltf: Any) -> None:
        from .scene.figure.gltf_clips import add_missing_skins

        add_missing_skins(gltf.data)

    def gather_import_node_after_hook(self, vnode: Any, node: Any, obj: bpy.types.Object, gltf: Any) -> None:
        from .scene.autorig.detect.naming import download_title

        if obj.parent is None:
            extras = gltf.data.asset.extras
            title = str(extras.get("title", "")) if isinstance(extras, dict) else ""
            obj.wheelcaster.rigging.title = download_title(title, gltf.filename)


def _modules() -> Iterator[ModuleType]:
    """Each module of a layer may list `CLASSES`, and may have `register` and `unregister` for the rest."""
    for layer in _LAYERS:
        package = importlib.import_module(f".{layer}", __package__)
        yield package
        for found in pkgutil.iter_modules(package.__path__):
            yield importlib.import_module(f".{found.name}", package.__name__)


def _is_registered() -> bool:
    from .operators.bake import WHEELCASTER_OT_bake

    return bool(WHEELCASTER_OT_bake.is_registered)


def register() -> None:
    """Add Wheelcaster's settings, operators and interface to Blender, unless they are there already."""
    if _is_registered():
        return
    # These are imported here, so that importing `physics` loads no `scene`.
    from .scene.blender.exiting import clear_at_exit
    from .scene.settings.fields import announce_changes
    from .scene.settings.overrides import make_overridable

    for module in _modules():
        for cls in getattr(module, "CLASSES", ()):
            if issubclass(cls, bpy.types.PropertyGroup):
                make_overridable(cls)
                announce_changes(cls)
            bpy.utils.register_class(cls)
        if hasattr(module, "register"):
            module.register()
    clear_at_exit(__name__)
    if not bpy.app.binary_path:  # the wheel, which hangs at exit while classes are registered
        atexit.register(unregister)
        atexit.register(clear_at_exit, "io_scene_gltf2")  # After an export, it would crash the 4.2 wheel too.


def unregister() -> None:
    """Remove all that `register` added."""
    if not _is_registered():
        return
    atexit.unregister(unregister)
    for module in reversed(list(_modules())):
        if hasattr(module, "unregister"):
            module.unregister()
        for cls in reversed(getattr(module, "CLASSES", ())):
            bpy.utils.unregister_class(cls)
