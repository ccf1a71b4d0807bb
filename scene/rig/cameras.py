"""Which cameras film a rig, and which of their keys are ours.

A channel, such as the location, is ours while it has no keys, or just those that we wrote last.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any
from zlib import crc32

import bpy
import numpy as np
from bpy.types import ID, FCurve, Object

from ...physics.arrays import Flags, Floats
from ..blender import animation
from ..blender.bulk import read
from ..blender.evaluation import unless_deleted
from ..notes import Kind, Note
from .ownership import BAKED, disown
from .rigs import START_ROLES, find_start

KINDS = [
    ("TRACKING", "Tracking", "An arm on a camera car", 1),
    ("ROADSIDE", "Roadside", "A tripod whose operator pans with the rig", 2),
    ("DRONE", "Drone", "A smooth flight above the rig", 3),
    ("MOUNT", "Mount", "A clamp on the body or at a wheel", 4),
    ("DRIVER", "Driver", "A head in the seat, or a character's eyes", 5),
]
# The cameras that a switch in `delivery` asks for.
SWITCHED: dict[str, dict[str, Any]] = {
    "eye_camera": {"kind": "DRIVER"},
    "chase_camera": {"trails_nose": True, "lag": 0.45, "aim": 0.8, "kind": "TRACKING"},
    "onboard_camera": {"kind": "MOUNT"},
}
DATA_PATHS = ("lens", "dof.focus_distance")  # These are on the camera's data.


def set_up(camera: Object, start: Object, values: Mapping[str, Any]) -> None:
    """The kind is set last, since until then a change of settings moves nothing."""
    for name, value in sorted({"rig": start, **values}.items(), key=lambda item: item[0] == "kind"):
        setattr(camera.wheelcaster.camera, name, value)


def cameras_among(objects: Iterable[Object]) -> list[Object]:
    found = (obj for obj in objects if obj.type == "CAMERA" and not obj.library)
    return [obj for obj in found if obj.wheelcaster.camera.kind != "NONE"]


def filmed_by(camera: Object) -> Object | None:
    """The start object of its rig, unless that is gone."""
    start = unless_deleted(camera.wheelcaster.camera.rig)
    return start if start and start.wheelcaster.role in START_ROLES else None


def rig_in_view(obj: Object | None) -> Object | None:
    """The start object of the rig that an object films, or else is a part of."""
    return (obj and filmed_by(obj)) or unless_deleted(find_start(obj))


def is_placed_by_keys(obj: Object) -> bool:
    """Whether our keys give an object its location: a part of a baked rig, or a camera that travels."""
    return bool(
        obj.wheelcaster.rest.held or (obj.type == "CAMERA" and '"location"' in obj.wheelcaster.camera.keyed)
    )


def is_detached(camera: Object) -> bool:
    """Clearing a camera's parent makes it the user's as it is. A tripod has none to begin with."""
    return camera.parent is None and camera.wheelcaster.camera.kind != "ROADSIDE"


def keys_sum(curves: Iterable[FCurve]) -> int:
    fields = (("co", np.float32, 2), ("interpolation", np.int32))
    return sum(
        crc32(read(each.keyframe_points, *field).tobytes(), each.array_index)
        for each in curves
        for field in fields
    )


class CameraKeys:
    """The keys of one camera as they are now. `record` has a sum and the earlier value of each of ours."""

    def __init__(self, camera: Object) -> None:
        self.camera, self._curves = camera, self._by_path(camera)
        self.record: dict[str, Any] = json.loads(camera.wheelcaster.camera.keyed or "{}")

    def is_theirs(self, path: str) -> bool:
        data, curves = self._owner(path).animation_data, self._curves[path]
        if data and any(each.data_path == path and not each.mute for each in data.drivers):
            return True
        return bool(curves) and (path not in self.record or keys_sum(curves) != self.record[path][0])

    def reclaim(self) -> list[Note]:
        """Makes the keys that the user has changed ours again, and keeps a copy of them."""
        notes = []
        for owner in {
            self._owner(path) for path in self.record if self._curves[path] and self.is_theirs(path)
        }:
            copy = owner.animation_data.action.copy()
            copy.name, copy.use_fake_user = f"{owner.name} Edited", True
            copy.pop(BAKED, None)
            notes.append(Note(f'Your keys are kept as the action "{copy.name}".', Kind.KEPT, self.camera))
        for path, (_, before) in self.record.items():
            self.record[path] = [keys_sum(self._curves[path]), before]
        self.store()
        return notes

    def write(self, frames: Floats, jumps: Flags, channels: Mapping[str, Floats]) -> list[str]:
        """Makes these the only channels that we key, and gives the paths that were left to the user."""
        theirs = [path for path in {**self.record, **channels} if self.is_theirs(path)]
        owners = {self._owner(path) for path in {*self.record, *channels}.difference(theirs)}
        for owner in owners:
            self._unshare(owner)
        self._curves = self._by_path(self.camera)
        for path in [path for path in self.record if path not in (*channels, *theirs)]:
            self._set(path, self.record.pop(path)[1])
        for path, rows in channels.items():
            owner = self._owner(path)
            before = self.record.setdefault(path, [0, np.ravel(owner.path_resolve(path)).tolist()])[1]
            rows = rows + before if path.startswith("delta_") else rows
            if path in theirs:
                continue
            if len(frames) == 1:
                self._set(path, rows[0].tolist())
            else:
                if not animation.action_of(owner):
                    animation.assign(owner, action := bpy.data.actions.new(f"{owner.name} Bake"))
                    action[BAKED] = True
                animation.write_rows(owner, path, frames, rows, jumps)
        self._curves, unselected = self._by_path(self.camera), np.zeros(2 * len(frames), bool)
        for path in channels.keys() - theirs:
            self.record[path][0] = keys_sum(self._curves[path])
            for keys in (curve.keyframe_points for curve in self._curves[path]):
                for part in (
                    "control_point",
                    "left_handle",
                    "right_handle",
                ):  # Or moving a key moves these too.
                    keys.foreach_set(f"select_{part}", unselected[: len(keys)])
        for owner in owners:
            if (
                (action := animation.action_of(owner))
                and action.get(BAKED)
                and not animation.all_curves(action)
            ):
                bpy.data.actions.remove(action)
        self.store()
        return [path for path in theirs if path in channels]

    def store(self) -> None:
        self.camera.wheelcaster.camera.keyed = json.dumps(self.record)

    def _owner(self, path: str) -> ID:
        return self.camera.data if path in DATA_PATHS else self.camera

    def _unshare(self, owner: ID) -> None:
        """A copy of a camera may share its action."""
        animation.check_not_tweaking(owner)
        if action := animation.action_of(owner):
            if action.library or action.users - action.use_fake_user > 1:
                animation.assign(owner, action.copy(), animation.slot_of(owner))
            disown(animation.action_of(owner))

    def _set(self, path: str, values: list[float]) -> None:
        """Gives a channel one value, and no keys. A curve with modifiers, such as Noise, stays."""
        owner, (holder, _, name) = self._owner(path), path.rpartition(".")
        for curve in self._curves[path]:
            curve.keyframe_points.clear()
            if not curve.modifiers:
                animation.remove_curve(owner, curve)
        setattr(
            owner.path_resolve(holder) if holder else owner, name, values if len(values) > 1 else values[0]
        )

    @staticmethod
    def _by_path(camera: Object) -> dict[str, list[FCurve]]:
        found = defaultdict(list)
        for curve in (*animation.curves(camera), *animation.curves(camera.data)):
            if not curve.is_empty:
                found[curve.data_path].append(curve)
        return found
