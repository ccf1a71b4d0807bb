"""Paths that move, by their own keys or with a parent."""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil

import numpy as np
from bpy.types import Object, Scene

from ...physics.arrays import Floats
from ...physics.path.carriage import Carriage
from ..blender.clock import STEPS_PER_SECOND, Clock
from ..blender.evaluation import unless_deleted
from ..blender.movement import may_move
from ..blender.scratch import matrices_at
from ..blender.time_map import TimeMap
from ..rig.riding import carrying_body
from .path_settings import PathSettings


def read_carriage(scene: Scene, start: Object, course: PathSettings, delay: int = 0) -> Carriage | None:
    """How a rig's path moves from `delay` after the first frame on, or None if it stands still."""
    if not isinstance(course.lines, list):  # A target brings its own motion.
        return None
    clock, time_map = Clock.of(scene), TimeMap.of(scene)
    first, rows = clock.first_frame, 1 if time_map.is_plain else ceil(STEPS_PER_SECOND / clock.fps)  # a frame
    ends = first + min(delay, 0), max(ceil(time_map.last_action), first + delay) + 1
    frames = time_map.shown(np.arange(ends[0] * rows, ends[1] * rows + 1) / rows)
    motions = _motions(scene, unless_deleted(start.wheelcaster.path), frames.tolist())
    if motions is None or (motions == motions[0]).all():
        return None
    motions = motions[max(delay, 0) * rows :] @ np.linalg.inv(motions[max(-delay, 0) * rows])
    pivot = np.concatenate([line.points for line in course.lines]).mean(axis=0)
    turns = np.unwrap(np.arctan2(motions[:, 1, 0] - motions[:, 0, 1], motions[:, 0, 0] + motions[:, 1, 1]))
    shifts = motions[:, :3, :3] @ pivot + motions[:, :3, 3] - pivot
    return Carriage(tuple(pivot.tolist()), np.column_stack([shifts, turns]), 1 / (clock.fps * rows))


def at_first_frame(scene: Scene, start: Object, course: PathSettings) -> PathSettings:
    """A course that was read at another frame, with its lines and marks where they are at the first."""

    def moved(obj: Object | None, points: Floats) -> Floats:
        motions = _motions(scene, obj, [first])
        return points if motions is None else points @ motions[0, :3, :3].T + motions[0, :3, 3]

    first, path = TimeMap.of(scene).first, unless_deleted(start.wheelcaster.path)
    if not (path and isinstance(course.lines, list)):
        return course
    marks = (
        mark._replace(point=tuple(moved(scene.objects.get(mark.name), np.array(mark.point)).tolist()))
        for mark in course.marks
    )
    lines = [line._replace(points=moved(path, line.points)) for line in course.lines]
    return replace(course, lines=lines, marks=list(marks))


def _motions(scene: Scene, obj: Object | None, frames: Sequence[float]) -> Floats | None:
    """In metres, from where the object is now to where it is at each frame. Rigs are taken to stand still."""
    if not (obj and may_move(obj)) or carrying_body(obj):
        return None
    motions = np.array(matrices_at(scene, obj, frames), np.float64) @ np.array(
        obj.matrix_world.inverted_safe()
    )
    motions[:, :3, 3] *= scene.unit_settings.scale_length
    return motions
