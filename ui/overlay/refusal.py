"""Shows, at the place of Route To, how a vehicle would stand, or why a rig cannot get there."""

from textwrap import fill

from bpy.types import Context

from ...physics.vectors import Vec3
from . import redraw
from .sketch import Sketch

WIDTH = 44  # characters

_shown: list[Sketch] = []  # one at most


def show(place: Vec3, reason: str, unit: float) -> None:
    _shown[:] = [sketch := Sketch(unit)]
    sketch.point(place, "warning")
    sketch.label(place, fill(reason, WIDTH), "text")
    redraw()


def show_outlines(outlines: list[list[Vec3]], unit: float) -> None:
    _shown[:] = [sketch := Sketch(unit)]
    for outline in outlines:
        sketch.polyline(outline, "text")
    redraw()


def hide() -> None:
    _shown.clear()
    redraw()


def paint(_context: Context) -> Sketch | None:
    return next(iter(_shown), None)


def unregister() -> None:
    _shown.clear()
