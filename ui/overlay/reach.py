"""The tint of Map Reach. It shows the scene as it was mapped, so that it can be mended against it."""

import numpy as np
from bpy.app import handlers
from bpy.types import Context, Scene

from ...physics.arrays import Floats
from ...scene.blender.background import Listener
from ...scene.paths.reach import Reach
from . import redraw
from .sketch import Color, Sketch, Wires

SIZE = 0.86  # of a cell, so that the squares stand apart
LIFT = 0.1  # of a cell

_CORNERS = np.array([(-0.5, -0.5, 0), (0.5, -0.5, 0), (0.5, 0.5, 0), (-0.5, 0.5, 0)])

_sketches: dict[int, Sketch] = {}  # by the scene's `session_uid`


def show(scene: Scene, reach: Reach) -> None:
    sketch = _sketches[scene.session_uid] = Sketch(scene.unit_settings.scale_length)
    floors = {
        "normal": reach.reached,
        "contact": reach.one_way,
        "shape": reach.jumped,
        "warning": reach.unreached,
    }
    sketch.wires += [_squares(points, reach.cell, color) for color, points in floors.items() if len(points)]
    for jump in reach.jumps:
        arc = [(x, y, z) for x, y, z in jump.arc.tolist()]
        sketch.polyline(arc, "shape")
        sketch.label(max(arc, key=lambda point: point[2]), f"{jump.spare:.0%} to spare", "shape")
    for point, text in reach.labels:
        sketch.point(point, "warning")
        sketch.label(point, text[0].upper() + text[1:].replace(", and ", "\n"), "text")
    redraw()


def hide(*_: object) -> None:
    _sketches.clear()
    redraw()


def sketch_for(scene: Scene) -> Sketch | None:
    return _sketches.get(scene.session_uid)


def paint(context: Context) -> Sketch | None:
    return sketch_for(context.scene)


def _squares(points: Floats, cell: float, color: Color) -> Wires:
    vertices = points[:, None] + (SIZE * _CORNERS + (0, 0, LIFT)) * cell
    firsts = 4 * np.arange(len(points), dtype=np.int32)
    edges = np.add.outer(firsts, np.array([0, 1, 1, 2, 2, 3, 3, 0], np.int32)).reshape(-1, 2)
    triangles = np.add.outer(firsts, np.array([0, 1, 2, 0, 2, 3], np.int32)).reshape(-1, 3)
    return Wires(vertices.reshape(-1, 3).astype(np.float32), edges, triangles, color)


_loading = Listener((handlers.load_pre, hide))


def register() -> None:
    _loading.start()


def unregister() -> None:
    _loading.stop()
    _sketches.clear()
