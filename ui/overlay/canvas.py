"""Draws sketches in the viewport, from draw handlers only: shaders cannot be made without a window."""

from collections.abc import Iterator
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import blf
import bpy
import gpu
from bpy.types import Context, RegionView3D
from bpy_extras.view3d_utils import location_3d_to_region_2d
from gpu_extras.batch import batch_for_shader
from mathutils import Matrix

from ...physics import vectors
from ..preferences import color as role_color
from .sketch import Color, Rgba, Sketch

LIFT = 0.002  # of the distance from the viewer
LABEL_SIZE = 12  # pixels
CAPTION_SIZE = 20  # pixels
LINE_SPACING = 1.35  # of the text's size
FONT = 0
# Vulkan and Metal take a point's size only through a shader that Blender has had since 4.5.
POINT_SHADER = "POINT_UNIFORM_COLOR" if bpy.app.version >= (4, 5) else "UNIFORM_COLOR"


Passes = tuple[tuple[str, float], ...]  # a depth test and an opacity each

_FADED: Passes = (("NONE", 0.35), ("LESS_EQUAL", 1.0))  # faint where the scene hides it
_ON_TOP: Passes = (("NONE", 1.0),)
_TINT: Passes = (("LESS_EQUAL", 0.3),)


class _Stroke(NamedTuple):
    """One draw call."""

    shader: Any
    batch: Any
    color: Color | None  # None where each vertex has its own
    width: float = 0.0  # of wide lines
    size: float = 0.0  # of points
    passes: Passes = _FADED


_strokes: WeakKeyDictionary[Sketch, list[_Stroke]] = WeakKeyDictionary()


def draw_geometry(context: Context, sketch: Sketch) -> None:
    """The lines and points, from a `POST_VIEW` handler."""
    if sketch not in _strokes:
        _strokes[sketch] = list(_upload(sketch))
    gpu.state.blend_set("ALPHA")
    with gpu.matrix.push_pop(), gpu.matrix.push_pop_projection():
        gpu.matrix.load_projection_matrix(_lifted(context.region_data))
        gpu.matrix.scale_uniform(1 / sketch.unit)
        for stroke in _strokes[sketch]:
            _draw_stroke(stroke, context.preferences.system.pixel_size)
    gpu.state.depth_test_set("NONE")
    gpu.state.blend_set("NONE")


def draw_text(context: Context, sketch: Sketch) -> None:
    """The labels and captions, from a `POST_PIXEL` handler."""
    ui_scale = context.preferences.system.ui_scale
    blf.enable(FONT, blf.SHADOW)
    blf.shadow(FONT, 6, 0.0, 0.0, 0.0, 0.8)  # level 6 is an outline
    blf.shadow_offset(FONT, 0, 0)

    size = LABEL_SIZE * ui_scale
    blf.size(FONT, size)
    for line, x, y, color in _laid_out(context, sketch, size):
        _write(line, x, y, color)

    size = CAPTION_SIZE * ui_scale
    blf.size(FONT, size)
    middle = _clear_middle(context)
    for row, (text, color) in enumerate(reversed(sketch.captions), 1):
        _write(text, max(middle - blf.dimensions(FONT, text)[0] / 2, 0), row * size * LINE_SPACING, color)
    blf.disable(FONT, blf.SHADOW)


def draw_flat(context: Context, sketch: Sketch) -> None:
    """A sketch whose places are pixels, from the `POST_PIXEL` handler of any editor."""
    gpu.state.blend_set("ALPHA")
    for stroke in _upload(sketch):
        _draw_stroke(stroke._replace(passes=_ON_TOP), context.preferences.system.pixel_size)
    size = LABEL_SIZE * context.preferences.system.ui_scale
    blf.size(FONT, size)
    for (x, y, _), text, color in sketch.labels:
        _write(text, x + 0.7 * size, y - 0.4 * size, color)
    gpu.state.blend_set("NONE")


def _clear_middle(context: Context) -> float:
    """The middle of the width that the sidebar leaves, which may be drawn over either side of the view."""
    view = context.region
    bar = next(region for region in context.area.regions if region.type == "UI")
    covered = max(min(bar.x + bar.width, view.x + view.width) - max(bar.x, view.x), 0)
    return (view.width + (covered if bar.alignment == "LEFT" else -covered)) / 2


def _laid_out(context: Context, sketch: Sketch, size: float) -> Iterator[tuple[str, float, float, Color]]:
    """Each line of each label in view. A label moves down until it is clear of those above it."""
    view, spacing = (context.region, context.region_data), size * LINE_SPACING
    places = [
        location_3d_to_region_2d(*view, vectors.scale(each.position, 1 / sketch.unit))
        for each in sketch.labels
    ]
    shown = [(place, label) for place, label in zip(places, sketch.labels, strict=True) if place]
    taken: list[tuple[float, float, float]] = []  # left, right and bottom
    for place, label in sorted(shown, key=lambda pair: -pair[0].y):
        lines, left = label.text.splitlines(), place.x + size
        right = left + max((blf.dimensions(FONT, line)[0] for line in lines), default=0.0)
        top = min([place.y, *(bottom for start, end, bottom in taken if start < right and left < end)])
        taken.append((left, right, top - (len(lines) + 0.3) * spacing))
        for row, line in enumerate(lines, 1):
            yield line, left, top - row * spacing, label.color


def _lifted(view: RegionView3D) -> Matrix:
    """The view's projection with all depths a little nearer, so that lines on a surface show."""
    projection = view.window_matrix.copy()
    if view.is_perspective:
        projection[2][3] *= 1 + LIFT
    else:
        projection[2][3] += projection[2][2] * view.view_distance * LIFT
    return projection


def _rgba(color: Color) -> Rgba:
    return role_color(color) if isinstance(color, str) else color


def _write(text: str, x: float, y: float, color: Color) -> None:
    blf.color(FONT, *_rgba(color))
    blf.position(FONT, x, y, 0)
    blf.draw(FONT, text)


def _upload(sketch: Sketch) -> Iterator[_Stroke]:
    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    for vertices, edges, triangles, color in sketch.wires:
        if len(triangles):
            faces = batch_for_shader(shader, "TRIS", {"pos": vertices}, indices=triangles)
            yield _Stroke(shader, faces, color, passes=_TINT)
        yield _Stroke(shader, batch_for_shader(shader, "LINES", {"pos": vertices}, indices=edges), color)
    shader = gpu.shader.from_builtin("POLYLINE_SMOOTH_COLOR")
    for width, ends in sketch.gradients.items():
        content = dict(zip(("pos", "color"), zip(*ends, strict=True), strict=True))
        yield _Stroke(shader, batch_for_shader(shader, "LINES", content), None, width, passes=_ON_TOP)
    shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
    for (color, width), points in sketch.lines.items():
        yield _Stroke(shader, batch_for_shader(shader, "LINES", {"pos": points}), color, width)
    shader = gpu.shader.from_builtin(POINT_SHADER)
    for (color, size), points in sketch.points.items():
        yield _Stroke(
            shader, batch_for_shader(shader, "POINTS", {"pos": points}), color, size=size, passes=_ON_TOP
        )


def _draw_stroke(stroke: _Stroke, pixel: float) -> None:
    shader = stroke.shader
    shader.bind()
    if stroke.width:
        shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
        shader.uniform_float("lineWidth", stroke.width * pixel)
    if stroke.size:
        gpu.state.point_size_set(stroke.size * pixel)
    for test, opacity in stroke.passes:
        gpu.state.depth_test_set(test)
        if stroke.color is not None:
            red, green, blue, alpha = _rgba(stroke.color)
            shader.uniform_float("color", (red, green, blue, alpha * opacity))
        stroke.batch.draw(shader)
