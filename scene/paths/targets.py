"""Reads the track of an animated object that a rig is to follow."""

from itertools import count, takewhile
from math import ceil

import numpy as np
from bpy.types import Object, Scene

from ...physics.path import Target
from ..blender.clock import STEPS_PER_SECOND, Clock
from ..blender.movement import may_move
from ..blender.scratch import ScratchScene
from ..blender.time_map import TimeMap
from ..errors import SceneError
from ..rig.inputs import delay_of
from ..rig.riding import carrying_body
from ..rig.rigs import find_start

SPARE = 2  # frames read after the shot, so that its last frame lies within the track


def check_target(start: Object, target: Object) -> None:
    """A bake cannot follow what a bake moves."""
    subject, owner = f'"{target.name}", the target of "{start.name}",', find_start(carrying_body(target))
    if start in (target, owner):
        raise SceneError(
            f"{subject} is part of that rig itself. Choose an object that is animated by itself."
        )
    if owner:
        raise SceneError(
            f'{subject} moves with the rig "{owner.name}", which a bake changes. Give both one path.'
        )
    if not may_move(target, simulated=False):
        raise SceneError(f"{subject} is not animated. Key its location, or give the rig a path instead.")


def read_target(scene: Scene, start: Object, target: Object) -> Target:
    """The scene stays at its frame, and the target may be hidden. Its keys count in frames of the action."""
    check_target(start, target)
    clock, last = Clock.of(scene), ceil(TimeMap.of(scene).last_action) + SPARE - min(delay_of(start), 0)
    frames = (clock.frame_at(index * STEPS_PER_SECOND / clock.fps) for index in count())
    with ScratchScene(scene, clock.first_frame) as scratch:
        shown = scratch.add(target)
        matrices = np.array(
            [
                shown.evaluated_get(scratch.evaluate(frame)).matrix_world.copy()
                for frame in takewhile(lambda frame: frame < last + 0.5, frames)
            ],
            np.float64,
        )
    headings = np.arctan2(-matrices[:, 1, 1], -matrices[:, 0, 1])
    return Target(
        target.name,
        1 / clock.fps,
        matrices[:, :3, 3] * scene.unit_settings.scale_length,
        headings if start.wheelcaster.follow.use_heading else None,
    )
