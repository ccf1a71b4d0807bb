"""The fixed steps of a simulation, and where they fall among a scene's frames.

A frame here is one on the F-curves. Under Time Stretching the timeline counts differently, so move the scene
with `set_frame` and ask it with `current_frame`.
"""

from dataclasses import dataclass
from fractions import Fraction
from math import ceil, floor

import numpy as np
from bpy.types import Scene
from numpy.typing import NDArray

STEPS_PER_SECOND = 120
STEP = 1 / STEPS_PER_SECOND  # s


def current_frame(scene: Scene) -> float:
    return (scene.frame_current + scene.frame_subframe) * _stretch(scene)


def set_frame(scene: Scene, frame: float) -> None:
    """Evaluates the scene at a frame."""
    whole, part = divmod(Fraction(frame) / _stretch(scene), 1)
    scene.frame_set(whole, subframe=float(part))


def shown_range(scene: Scene, after: int = 0) -> tuple[int, int]:
    """The first and last frame that play. A preview range that reaches past the scene's range widens it."""
    first, last = scene.frame_start, scene.frame_end
    if scene.use_preview_range:
        first, last = min(first, scene.frame_preview_start), max(last, scene.frame_preview_end)
    return floor(first * _stretch(scene)), ceil((last + after) * _stretch(scene))


def frame_range(scene: Scene) -> tuple[int, int]:
    """The first and last frame to simulate. A pre-roll also adds the last frame's shutter time."""
    pre_roll = scene.wheelcaster.pre_roll
    first, last = shown_range(scene, max(1, ceil(scene.render.motion_blur_shutter)) if pre_roll else 0)
    return first - pre_roll, last


def extend_range(scene: Scene, frame: int) -> None:
    """Makes the scene play at least as far as a frame."""
    last = ceil(frame / _stretch(scene))
    scene.frame_end = max(scene.frame_end, last)
    if scene.use_preview_range:
        scene.frame_preview_end = max(scene.frame_preview_end, last)


def shutter_closed(scene: Scene, frames: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each frame, a moment between the rendered frames round it that motion blur shows in neither.

    A frame that is itself rendered gets the moment before it.
    """
    phase = {"START": 0.98, "CENTER": 0.5, "END": 0.02}[scene.render.motion_blur_position]
    return (np.ceil(frames / float(_stretch(scene))) - 1 + phase) * float(_stretch(scene))


def _stretch(scene: Scene) -> Fraction:
    """The frames of animation that pass in one frame of the timeline."""
    return Fraction(scene.render.frame_map_old, scene.render.frame_map_new)


@dataclass(frozen=True)
class Clock:
    first_frame: int
    fps: float

    @classmethod
    def of(cls, scene: Scene) -> "Clock":
        return cls(frame_range(scene)[0], scene.render.fps / scene.render.fps_base)

    def frame_at(self, steps: float) -> float:
        return self.first_frame + steps * self.fps / STEPS_PER_SECOND

    def steps_at(self, frame: float) -> float:
        return (frame - self.first_frame) * STEPS_PER_SECOND / self.fps
