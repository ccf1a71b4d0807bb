"""Reads back how a rig is shown, from its keys. So a camera needs no simulation, and follows any offsets."""

from base64 import b64decode
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise
from math import ceil, floor
from typing import Any

import numpy as np
from bpy.types import ID, FCurve, Object, Scene

from .....physics.arrays import Floats
from .....physics.filters import resampled
from .....physics.rotations import to_matrices, unit
from ....blender import animation
from ....blender.bulk import read
from ....blender.clock import STEP, Clock, set_frame
from ....blender.movement import may_move, playing_curves
from ....blender.time_map import TimeMap
from ....rig.rigs import Rig
from ....simulate.simulation import keeping_frame
from ..tyres.contacts import is_offset

SIGHT_COLUMNS = 8  # the frame; the eyes, in m from the feet; their look; and that of the Look setting
LEAP = 4  # A step that is this many times as long as those round it is a jump.


def evened(seconds: Floats) -> tuple[Floats, float]:
    """Evenly spaced times for filters to work on, and their interval. They are the keys' own if those do."""
    spans = np.diff(seconds)
    if not len(spans) or (np.ptp(spans) < 1e-9 and spans[0] > STEP / 2):
        return seconds, float(spans[0]) if len(spans) else STEP
    even = np.linspace(seconds[0], seconds[-1], ceil(np.ptp(seconds) / max(spans.min(), STEP)) + 1)
    return even, float(even[1] - even[0])


class Footage:
    """Places are in the world and in metres. A rig that does not move has one row."""

    def __init__(self, scene: Scene, rig: Rig) -> None:
        self.scene, self.rig, self.unit = scene, rig, scene.unit_settings.scale_length
        body, time_map, clock = rig.body, TimeMap.of(scene), Clock.of(scene)
        curves = [
            each for each in animation.curves(body) if each.data_path == "location" and not each.is_empty
        ]
        ends = [time_map.first, time_map.last, *(end for each in curves for end in each.range())]
        first, last = floor(min(ends)), ceil(max(ends)) if may_move(body) else floor(min(ends))
        per_frame = scene.wheelcaster.keys_per_frame
        self.frames = np.arange(first * per_frame, last * per_frame + 1) / per_frame
        self.seconds = (time_map.action(self.frames) - clock.first_frame) / clock.fps
        self._matrices: dict[Object | None, Floats] = {None: np.tile(np.eye(4), (len(self.frames), 1, 1))}
        if body.rotation_mode == "QUATERNION" and not (is_offset(body) or may_move(rig.start)):
            values, local = self.reader(body), self._matrices[None].copy()
            local[:, :3, :3] = to_matrices(values("rotation_quaternion")) * values("scale")[:, None]
            local[:, :3, 3] = values("location")
            self._matrices[body] = self.parent_matrices(body) @ local
        matrices = self.matrices(body)
        self.scale = float(np.linalg.norm(matrices[0, :3, 0])) * self.unit  # m in a unit of the body
        self.axes = rotations_of(matrices)
        self.positions = matrices[:, :3, 3] * self.unit + self.axes[:, :, 2] * rig.ground * self.scale

        steps = np.append(np.linalg.norm(np.diff(self.positions, axis=0), axis=1), 0)
        self.jumps = steps > LEAP * np.convolve(steps, (1, 0, 1))[1:-1] + self.scale
        for keys in (each.keyframe_points for each in curves):  # A bake holds the key before a jump.
            times, levels = read(keys, "co", np.float32, 2).T
            is_jump = (read(keys, "interpolation", np.int32)[:-1] == 0) & (np.diff(levels) != 0)
            self.jumps[np.searchsorted(self.frames, times[1:][is_jump] - 1e-4) - 1] = True
        self.jumps[-1] = False

    def stints(self) -> Iterator[slice]:
        ends = [0, *(np.flatnonzero(self.jumps) + 1).tolist(), len(self.jumps)]
        return (slice(first, end) for first, end in pairwise(ends))

    def sight(self) -> Floats | None:
        """What a character's bake has stored, which its keys do not tell. Headings count from its body's."""
        if not (stored := self.rig.body.wheelcaster.rest.sight):
            return None
        rows = np.frombuffer(b64decode(stored), "<f4").reshape(-1, SIGHT_COLUMNS).astype(np.float64)
        return resampled(rows[:, 1:], rows[:, 0], self.frames)

    def matrices(self, obj: Object | None) -> Floats:
        if obj not in self._matrices:
            assert obj
            still = np.array(obj.matrix_world, np.float64) @ self._matrices[None]
            self._matrices[obj] = self._visit(lambda: obj.matrix_world) if may_move(obj) else still
        return self._matrices[obj]

    def parent_matrices(self, obj: Object) -> Floats:
        inverse = np.array(obj.matrix_parent_inverse, np.float64) if obj.parent else np.eye(4)
        return self.matrices(obj.parent) @ inverse

    def reader(self, owner: ID) -> Callable[[str], Floats]:
        """Gives a function from a data path to its (T, N) values."""
        curves, own = defaultdict[str, list[FCurve]](list), set(animation.curves(owner))
        for curve in playing_curves(owner):
            curves[curve.data_path] += [curve] * bool(curve.driver or not curve.is_empty)

        def values(path: str) -> Floats:
            if not own.issuperset(curves[path]):  # Drivers and strips need Blender to visit each frame.
                return self._visit(lambda: np.ravel(owner.path_resolve(path)))
            rows = np.tile(np.array(owner.path_resolve(path), np.float64), (len(self.frames), 1))
            for curve in curves[path]:
                rows[:, curve.array_index] = list(map(curve.evaluate, self.frames.tolist()))
            return rows

        return values

    def _visit(self, value: Callable[[], Any]) -> Floats:
        rows = []
        with keeping_frame(self.scene):
            for frame in self.frames.tolist():
                set_frame(self.scene, frame)
                rows.append(np.array(value(), np.float64))
        return np.array(rows)


def rotations_of(matrices: Floats) -> Floats:
    """Takes the scale out of (T, 4, 4) matrices."""
    return unit(matrices[:, :3, :3].swapaxes(1, 2)).swapaxes(1, 2)
