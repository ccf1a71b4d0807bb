"""Wheelcaster: cylinder-cast vehicles and capsule characters for Blender."""

import atexit
import importlib
import pkgutil
from collections.abc import Iterator
from types import ModuleType

import bpy

__all__ = ["register", "unregister"]

_LAYERS = ("scene.settings", "operators", "ui")


def _modules() -> Iterator[ModuleType]:
    """Each module of a layer may list `CLASSES`, and may have `register` and `unregister` for the rest."""
    for layer in _LAYERS:
        package = importlib.import_module(f".{layer}", __package__)
        yield package
        for found in pkgutil.iter_modules(package.__path__):
            yield importlib.import_module(f".{found.name}", package.__name__)


def register() -> None:
    """Add Wheelcaster's settings, operators and interface to Blender."""
    for module in _modules():
        for cls in getattr(module, "CLASSES", ()):
            bpy.utils.register_class(cls)
        if hasattr(module, "register"):
            module.register()
        # The 4.2 wheel leaks property callbacks, whose globals then keep `bpy` from shutting down, and it
        # crashes. Python clears the globals of a module that is still alive at exit, as this keeps it.
        vars(module)["_module"] = module
    if not bpy.app.binary_path:  # the wheel, which hangs at exit while classes are registered
        atexit.register(unregister)


def unregister() -> None:
    """Remove all that `register` added."""
    atexit.unregister(unregister)
    for module in reversed(list(_modules())):
        if hasattr(module, "unregister"):
            module.unregister()
        for cls in reversed(getattr(module, "CLASSES", ())):
            bpy.utils.unregister_class(cls)
