"""The other rigs of a scene, as boxes that a flying camera has to rise over."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
from bpy.types import Object, ViewLayer

from .....physics.arrays import Floats
from .....physics.filters import resampled
from .....physics.rotations import apply
from ....blender import animation
from ....blender.bulk import read
from ....blender.movement import may_move
from ....blender.visibility import Visibility
from ....errors import SceneError
from ....rig.rigs import Rig, find_start
from ....rig.visibility import HIDDEN
from .footage import Footage

REACH = 12.0  # m from a body's origin, within which all of a rig of life size lies


class Bystanders:
    def __init__(self, layer: ViewLayer, footage: Callable[[Rig], Footage], outline: Callable[[Rig], Floats]):
        self._footage, self._outline, shown = footage, outline, Visibility(layer)
        self._bodies = [obj for obj in shown.enabled if obj.wheelcaster.role == "BODY" and shown.renders(obj)]

    def rises(self, subject: Footage, seconds: Floats, aims: Floats, places: Floats, margin: float) -> Floats:
        """How far each place has to go up. A box round the aim carries the subject, and is left out."""
        frames, rises = np.interp(seconds, subject.seconds, subject.frames), np.zeros(len(places))
        for body in self._bodies:
            if body == subject.rig.body or not _may_meet(body, frames, places, subject.unit):
                continue
            with suppress(SceneError):  # A broken rig is reported when it is baked.
                other = self._footage(rig := Rig.of(find_start(body) or body))
                hidden = other.reader(body)(f'["{HIDDEN}"]') if HIDDEN in body else 0 * other.positions
                rows = (other.positions, other.axes, hidden[:, 0])
                origins, axes, hidden = (resampled(each, other.seconds, seconds) for each in rows)
                low, high = self._outline(rig).min(axis=0), self._outline(rig).max(axis=0)
                local = (apply(axes.swapaxes(1, 2), each - origins) for each in (places, aims))
                place_gaps, aim_gaps = (np.maximum(low - each, each - high).max(axis=1) for each in local)
                tops = origins[:, 2] + np.maximum(axes[:, 2] * low, axes[:, 2] * high).sum(axis=1)
                meets = (place_gaps < margin) & (aim_gaps > 0) & (hidden < 1)
                rises = np.maximum(rises, (tops + margin - places[:, 2]) * meets)
        return rises


def _may_meet(body: Object, frames: Floats, places: Floats, unit: float) -> bool:
    """A quick look at its location keys, since there may be too many rigs to read each in full."""
    if not body.parent or may_move(body, keys=("constraints[", "delta_location")):
        return True
    local, parent = (
        np.tile(body.location[:], (len(frames), 1)),
        body.parent.matrix_world @ body.matrix_parent_inverse,
    )
    for curve in (
        each for each in animation.curves(body) if each.data_path == "location" and not each.is_empty
    ):
        local[:, curve.array_index] = np.interp(frames, *read(curve.keyframe_points, "co", np.float32, 2).T)
    origins = ((local + body.delta_location) @ np.array(parent.to_3x3()).T + parent.translation) * unit
    return bool(np.linalg.norm(origins - places, axis=1).min() < REACH * max(parent.median_scale * unit, 1))
