"""What Wheelcaster draws over the viewport.

A painter takes the context and returns a `Sketch`, or None when it has nothing to show. The function `paint`
of any module in this package is one; such a module may also have `register` and `unregister`.
"""

import importlib
import pkgutil
from collections.abc import Callable
from types import ModuleType
from typing import Any

import bpy
from bpy.types import Context, SpaceView3D

from . import canvas
from .sketch import Sketch

Painter = Callable[[Context], Sketch | None]

_painters: list[Painter] = []
_painted: list[Sketch] = []  # of the viewport being drawn, from its geometry pass to its text pass
_handlers: list[Any] = []


def add_painter(painter: Painter) -> None:
    _painters.append(painter)


def remove_painter(painter: Painter) -> None:
    """Does nothing if the painter is gone already, as it is once the add-on has been disabled."""
    if painter in _painters:
        _painters.remove(painter)


def redraw() -> None:
    """Has every viewport and timeline painted again."""
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            if area.type in ("VIEW_3D", "DOPESHEET_EDITOR"):
                area.tag_redraw()


def is_idle(context: Context) -> bool:
    """False while a live drive or a bake runs, and has the viewport to itself."""
    # By class, since an operator that outlived the add-on raises on any attribute.
    running = context.window.modal_operators if context.window else ()
    names = {type(operator).__name__ for operator in running} - {"WHEELCASTER_OT_retime_mark"}
    return not any(name.startswith("WHEELCASTER_OT_") for name in names)


def shows_extras(context: Context) -> bool:
    """Whether to draw aids round objects. They go with Blender's own, such as empties and cameras."""
    space = context.space_data
    return is_idle(context) and (space is None or space.overlay.show_extras)


def _draw_geometry() -> None:
    context = bpy.context
    if context.space_data.overlay.show_overlays:
        _painted[:] = [sketch for painter in _painters if (sketch := painter(context))]
    for sketch in _painted:
        canvas.draw_geometry(context, sketch)


def _draw_text() -> None:
    while _painted:
        canvas.draw_text(bpy.context, _painted.pop())


def _modules() -> list[ModuleType]:
    return [importlib.import_module(f".{found.name}", __name__) for found in pkgutil.iter_modules(__path__)]


def register() -> None:
    for module in _modules():
        if hasattr(module, "paint"):
            add_painter(module.paint)
        if hasattr(module, "register"):
            module.register()
    _handlers.append(SpaceView3D.draw_handler_add(_draw_geometry, (), "WINDOW", "POST_VIEW"))
    _handlers.append(SpaceView3D.draw_handler_add(_draw_text, (), "WINDOW", "POST_PIXEL"))


def unregister() -> None:
    while _handlers:
        SpaceView3D.draw_handler_remove(_handlers.pop(), "WINDOW")
    for module in reversed(_modules()):
        if hasattr(module, "unregister"):
            module.unregister()
    _painters.clear()
    _painted.clear()
