"""Draws the active rig's marks over its speed, at the foot of the Timeline and the Dope Sheet."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Context, Object, SpaceDopeSheetEditor

from ...physics.arrays import Floats
from ...scene.blender.time_map import TimeMap
from ...scene.blender.units import speed_text
from ...scene.edit.retiming import MarkTime, mark_times
from ...scene.paths.owners import mark_number
from ...scene.rig.directing import directed_rig
from . import canvas, is_idle
from .sketch import Sketch
from .trajectory import keep_previewing, preview, speed_color

HEIGHT, LEAST_HEIGHT = 48, 20  # pixels
SCROLL_BAR, MARKERS, SCRUBBER = 14, 42, 24  # the pixels that Blender's own take
LABEL_WIDTH = 110  # pixels, of the top speed
REACH = 7  # pixels from a mark within which it can be picked

_handlers: list[Any] = []


class MarkStrip:
    """Where things are in one editor, in its pixels. A mark is where the playhead is as the rig meets it."""

    def __init__(self, context: Context, start: Object) -> None:
        scene, region, space = context.scene, context.region, context.space_data
        self.start, self.scale = start, context.preferences.system.ui_scale
        self.line = next((each for each in preview.trajectories if each.name == start.name), None)
        self.marks = mark_times(scene, start, self.line.findings.visits if self.line else [])
        foot = MARKERS if space.show_markers and scene.timeline_markers else SCROLL_BAR
        room = region.height - SCRUBBER * self.scale
        self.is_on_ruler = room < LEAST_HEIGHT * self.scale  # as in Blender's default layout
        self.top = min((foot + HEIGHT) * self.scale, max(room, LEAST_HEIGHT * self.scale), region.height)
        self.bottom = min(foot * self.scale, self.top - LEAST_HEIGHT * self.scale)
        self._time_map = TimeMap.of(scene)
        self._stretch = stretch = scene.render.frame_map_old / scene.render.frame_map_new
        self._left, right = (region.view2d.region_to_view(x, 0)[0] * stretch for x in (0, region.width))
        self._zoom = region.width / (right - self._left)

    @classmethod
    def of(cls, context: Context) -> "MarkStrip | None":
        start = directed_rig(context.scene, context.object)
        is_shown = start and start.wheelcaster.follow.preview and is_idle(context)
        is_timeline = context.space_data.mode in ("TIMELINE", "DOPESHEET", "ACTION")
        return cls(context, start) if start and is_shown and is_timeline else None

    def x_of(self, frame: Any) -> Any:
        """For one frame of the action, or an array."""
        return (self._time_map.shown(frame) - self._left) * self._zoom

    def playhead_at(self, frame: float) -> float:
        return self._time_map.shown(frame) / self._stretch

    def frame_at(self, x: float) -> float:
        return self._time_map.action(float(x / self._zoom + self._left))

    def mark_at(self, x: float, y: float) -> MarkTime | None:
        mark = min(self.marks, key=lambda each: abs(self.x_of(each.frame) - x), default=None)
        is_near = mark and abs(self.x_of(mark.frame) - x) <= REACH * self.scale
        lowest = self.top - 2 * REACH * self.scale if self.is_on_ruler else self.bottom
        return mark if is_near and lowest <= y <= self.top else None


def sketch_strip(strip: MarkStrip, width: int, chosen: int | None) -> Sketch:
    sketch, inset = Sketch(), 6 * strip.scale
    has_room = not strip.is_on_ruler  # The frame numbers must stay legible.
    if has_room and strip.line and (top := max(sample.speed for sample in strip.line.samples)):
        steps, speeds = np.array([(each.step, each.speed) for each in strip.line.samples]).T
        places: Floats = strip.x_of(strip.line.clock.frame_at(steps))
        xs = np.arange(max(places[0], 0), min(places[-1], width), 2.0)
        shown = np.interp(xs, places, speeds)
        ys = strip.bottom + 2 + shown / top * (strip.top - strip.bottom - 2 * inset)
        points = [(x, y, 0.0) for x, y in zip(xs.tolist(), ys.tolist(), strict=True)]
        sketch.gradient(points, [speed_color(speed, top) for speed in shown.tolist()], 2.0)
        end = min(places[-1], width - LABEL_WIDTH * strip.scale)
        sketch.label((end, strip.bottom + inset, 0.0), f"up to {speed_text(top)}", "miss")
    for mark, later in zip(strip.marks, [*strip.marks[1:], None], strict=False):
        x, y = strip.x_of(mark.frame), strip.top - inset
        color = "text" if mark.number == chosen else "contact"
        sketch.line((x, strip.bottom, 0.0), (x, y, 0.0), color, 2.0 if mark.is_set else 1.0)
        sketch.point((x, y, 0.0), color, 11.0 if mark.is_set else 6.0)
        if mark.hold:
            ends = ((each, strip.bottom + 2, 0.0) for each in (x, strip.x_of(mark.frame + mark.hold)))
            sketch.polyline(ends, color, 4.0)
        room = (strip.x_of(later.frame) - x if later else width) / strip.scale
        if has_room:
            sketch.label((x, y, 0.0), mark.name[: max(int(room / 7) - 2, 0)], color)
    return sketch


def _draw() -> None:
    context = bpy.context
    if strip := MarkStrip.of(context):
        keep_previewing(context)
        sketch = sketch_strip(strip, context.region.width, mark_number(strip.start, context.object))
        canvas.draw_flat(context, sketch)


def register() -> None:
    _handlers.append(SpaceDopeSheetEditor.draw_handler_add(_draw, (), "WINDOW", "POST_PIXEL"))


def unregister() -> None:
    while _handlers:
        SpaceDopeSheetEditor.draw_handler_remove(_handlers.pop(), "WINDOW")
