"""Slow motion: where each frame of the action falls on the timeline, by the scene's Time Scale.

Marks, takes, keyed controls and a `Clock` count in frames of the action. Baked keys, scenery and the
frames of notes count in frames of the timeline. The two agree at the scene's first frame.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil
from typing import overload

import numpy as np
from bpy.types import FCurve, Scene

from ...physics.arrays import Floats
from ..errors import SceneError
from . import animation
from .clock import frame_range, set_frame, shown_range

SLOWEST, FASTEST = 0.02, 4.0
MOST_FRAMES = 1_000_000  # of a pre-roll on the timeline; Blender has no frame much further back
PATH = "wheelcaster.time_scale"


@dataclass(frozen=True, eq=False)
class TimeMap:
    """Both directions take one frame or an array. Beyond the bake, time goes on as it does at that end."""

    first: int  # the first and last frame of the timeline that a bake keys
    last: int
    frames: Floats  # of the timeline, rising
    actions: Floats  # the frame of the action that each shows

    @classmethod
    def of(cls, scene: Scene) -> "TimeMap":
        """Is safe while drawing. A driven Time Scale counts as `read` last found it."""
        if not _needs_visits(scene):
            curve, scale = _curve(scene), scene.wheelcaster.time_scale
            return _integrated(scene, curve.evaluate if curve else scale)
        key = (scene.session_uid, frame_range(scene))
        return _visited.get(key) or _integrated(scene, scene.wheelcaster.time_scale)

    @classmethod
    def read(cls, scene: Scene) -> "TimeMap":
        """Refuses a Time Scale that stops time. For a driver or NLA strips it visits each frame."""
        curve, visits, now = _curve(scene), _needs_visits(scene), (scene.frame_current, scene.frame_subframe)

        def checked(frame: float) -> float:
            if visits:
                set_frame(scene, frame)
            scale = curve.evaluate(frame) if curve and not visits else scene.wheelcaster.time_scale
            if not scale > 0:
                raise SceneError(
                    f'The Time Scale of "{scene.name}" is at or below 0 at frame {frame // 1:.0f}, and time '
                    f"cannot stop or run backward. Keep its keys or its driver from {SLOWEST} to {FASTEST:g}."
                )
            return float(scale)

        try:
            found = _integrated(scene, checked) if curve or visits else cls.of(scene)
        finally:
            if visits:
                scene.frame_set(now[0], subframe=now[1])
        _visited.clear()
        _visited[scene.session_uid, frame_range(scene)] = found
        return found

    @staticmethod
    def is_known(scene: Scene) -> bool:
        """Whether `of` is right. For a driven Time Scale it is not, until that has been read."""
        return not _needs_visits(scene) or (scene.session_uid, frame_range(scene)) in _visited

    @property
    def is_plain(self) -> bool:
        """Whether the timeline shows the action as it is."""
        return self.frames is self.actions

    @property
    def key(self) -> tuple[int, bytes]:
        """It is equal for two maps that agree."""
        return self.first, b"" if self.is_plain else self.actions.tobytes()

    @property
    def last_action(self) -> float:
        return self.action(self.last)

    @overload
    def action(self, frame: float) -> float: ...
    @overload
    def action(self, frame: Floats) -> Floats: ...
    def action(self, frame: float | Floats) -> float | Floats:
        """The frame of the action that a frame of the timeline shows."""
        return _along(frame, self.frames, self.actions)

    @overload
    def shown(self, action: float) -> float: ...
    @overload
    def shown(self, action: Floats) -> Floats: ...
    def shown(self, action: float | Floats) -> float | Floats:
        """The frame of the timeline that shows a frame of the action."""
        return _along(action, self.actions, self.frames)


_visited: dict[tuple[int, tuple[int, int]], TimeMap] = {}  # the last that was read, by its scene and range


def _curve(scene: Scene) -> FCurve | None:
    curves = (each for each in animation.curves(scene) if each.data_path == PATH)
    return next((each for each in curves if not (each.mute or each.is_empty)), None)


def _needs_visits(scene: Scene) -> bool:
    """Whether it takes more than the curve in the scene's action to tell the Time Scale."""
    if not (data := scene.animation_data):
        return False
    driver, strips = data.drivers.find(PATH), animation.strips_of(scene) if data.use_nla else []
    layered = any(each.data_path == PATH for strip in strips for each in animation.all_curves(strip.action))
    return layered or bool(driver and not driver.mute)


def _integrated(scene: Scene, scale: float | Callable[[float], float]) -> TimeMap:
    """Adds up the Time Scale in the middle of each frame, both ways from the first frame that plays."""
    (first, last), start = frame_range(scene), shown_range(scene)[0]
    if scale == 1:
        return TimeMap(first, last, ends := np.array([first, last + 1.0]), ends)

    def rate(frame: float) -> float:
        """A scale is stored in float32, and 50 frames at 0.02 should be one frame."""
        return min(max(round(scale(frame) if callable(scale) else scale, 7), SLOWEST), FASTEST)

    early = [float(start)]
    while early[-1] > first and len(early) < MOST_FRAMES:
        early.append(early[-1] - rate(start - len(early) + 0.5))
    if len(early) > 2 and early[-2] - first < first - early[-1]:
        early.pop()  # The pre-roll begins on the nearest whole frame.
    early[-1], opening = first, start - len(early) + 1
    if callable(scale):
        curve = _curve(scene)  # A live drive runs on past the scene's last frame.
        end = max(last, start + 1, min(ceil(curve.range()[1]) + 1, last + 10_000) if curve else last)
        later, rates = np.arange(start + 1, end + 1), [rate(frame + 0.5) for frame in range(start, end)]
    else:
        later, rates = np.array([start + 1]), [rate(start)]
    frames = np.concatenate([np.arange(opening, start + 1), later]).astype(np.float64)
    actions = np.concatenate([early[::-1], start + np.cumsum(rates)])
    return TimeMap(opening, last, frames, frames if np.array_equal(frames, actions) else actions)


def _along(value: float | Floats, given: Floats, wanted: Floats) -> float | Floats:
    if given is wanted:
        return value
    row = np.searchsorted(given[1:-1], value, side="right")
    found = wanted[row] + (value - given[row]) * (wanted[row + 1] - wanted[row]) / (
        given[row + 1] - given[row]
    )
    return found if np.ndim(found) else float(found)
