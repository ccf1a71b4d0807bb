"""Which other rigs each rig could meet, and the sum of what they bring to its bake."""

from collections import defaultdict
from collections.abc import Collection

import numpy as np
from bpy.types import Object
from mathutils import Matrix
from numpy.typing import NDArray

from ...physics import vectors
from ...physics.arrays import Floats
from ..blender import animation, rna
from ..blender.bulk import read
from ..blender.clock import Clock, frame_range
from ..blender.movement import may_move
from ..blender.time_map import TimeMap
from ..rig.rigs import find_start
from ..rig.traffic import is_background, is_traffic
from ..scenery.gravity import gravity_of
from .checksums import of_playback
from .sources import Sources

REACH = 15.0  # m round a body's origin, within which a rig of life size touches or avoids another
TRAFFIC_REACH = 200.0  # m within which a car of the traffic brakes for one
_EARTH = 9.81  # m/s²


class Neighbours:
    def __init__(self, sources: Sources, pushed: Collection[Object]) -> None:
        """The `pushed` rigs are locked and have touched another, which they would now not give way to."""
        self._scene, self._starts = sources.scene, list(sources.bodies)
        self._index = {start: index for index, start in enumerate(self._starts)}
        sums = (sources.of_rig(s) + of_playback(body) + (s in pushed) for s, body in sources.bodies.items())
        self._sums = np.array(list(sums), np.int64)
        unit = self._scene.unit_settings.scale_length
        self._boxes = np.reshape([_box(*each, unit) for each in sources.bodies.items()], (-1, 2, 3))
        self._meets = np.array(
            [s.wheelcaster.collide_with_rigs or is_background(s) for s in self._starts], bool
        )
        self._ties = {start: _ties(start) for start in self._starts}
        self._tied: dict[object, list[int]] = defaultdict(list)
        for index, start in enumerate(self._starts):
            for tie in self._ties[start]:
                self._tied[tie].append(index)

    def as_played(self, start: Object) -> int:
        """The sum of those that are tied to it, or whose keys take them near to where its own go."""
        return int(self._sums[self._near(start, self._boxes)].sum())

    def once_baked(self, due: Collection[Object]) -> dict[Object, int]:
        """For each rig, the sum of the `due` ones that a new bake may bring to it."""
        boxes, is_due = self._boxes.copy(), np.array([start in due for start in self._starts], bool)
        for index in np.flatnonzero(is_due):
            boxes[index] += np.array([[-1], [1]]) * self._range(self._starts[index])
        return {start: int(self._sums[self._near(start, boxes) & is_due].sum()) for start in self._starts}

    def _near(self, start: Object, boxes: Floats) -> NDArray[np.bool_]:
        index = self._index[start]
        low, high = self._boxes[index]
        near = ((boxes[:, 0] <= high) & (boxes[:, 1] >= low)).all(axis=1) & self._meets & self._meets[index]
        for tie in self._ties[start]:
            near[self._tied[tie]] = True
        near[index] = False
        return near

    def _range(self, start: Object) -> float:
        """How far it could get. One that nothing drives gets no farther than it would fall."""
        settings = start.wheelcaster
        controls = rna.walk(settings, rna.SettingKind.CONTROL, only_set=True)
        is_driven = any(np.any(value) for _, name, value in controls if name != "target_speed")
        if is_driven or start.animation_data or settings.path or len(self._ties[start]) > 1:
            return np.inf
        first, last = frame_range(self._scene)[0], TimeMap.of(self._scene).last_action
        seconds = (last - first) / Clock.of(self._scene).fps
        pull = max(_EARTH, vectors.length(gravity_of(self._scene)))
        return float(abs(settings.start_speed) * seconds + pull * seconds**2 / 2)


def _ties(start: Object) -> set[object]:
    """Rigs that have one of these in common act on each other at any distance, as through a hitch."""
    stored = rna.walk(start.wheelcaster, ~rna.SettingKind.RECORD, only_set=True)
    targets = (value for _, _, value in stored if isinstance(value, Object) and value.type != "CURVE")
    carrier = find_start(start.parent) or start
    return {
        start,
        carrier,
        *(find_start(obj) or obj for obj in targets),
        *["background"] * is_background(start),
    }


def _box(start: Object, body: Object, unit: float) -> Floats:
    """(2, 3), in metres: the corners of a box round all that it reaches as it plays back."""
    if may_move(body, keys=("constraints[",)):
        return np.array([[-np.inf] * 3, [np.inf] * 3])
    spans = {path: np.array([getattr(body, path)[:]] * 2) for path in ("location", "delta_location")}
    for curve in animation.curves(body):
        if curve.data_path in spans and len(curve.keyframe_points):
            values = read(curve.keyframe_points, "co", np.float32, 2)[:, 1]
            spans[curve.data_path][:, curve.array_index] = values.min(), values.max()
    ends = spans["location"] + spans["delta_location"]
    matrix = np.array(_placing(body), np.float64) * unit
    linear = matrix[:3, :3]
    middle = linear @ ends.mean(axis=0) + matrix[:3, 3]
    reach = (TRAFFIC_REACH if is_traffic(start) else REACH) * max(1.0, np.abs(linear).max())
    return middle + np.array([[-1], [1]]) * (np.abs(linear) @ np.ptp(ends, axis=0) / 2 + reach)


def _placing(obj: Object) -> Matrix:
    """From its own transform to the world. A hidden object's `matrix_world` is not kept up to date."""
    above = obj.parent
    return _placing(above) @ above.matrix_basis @ obj.matrix_parent_inverse if above else Matrix()
