"""An armature as a skeleton: samples its actions, and keys poses on it.

Actions are read from their F-curves, or on a copy of the armature, so nothing in the file changes and
nothing has to be visible.
"""

from collections.abc import Collection, Hashable, Iterable, Sequence
from math import ceil
from typing import Any

import numpy as np
from bpy.types import Action, FCurve, Object
from mathutils import Euler, Matrix, Quaternion
from numpy.typing import ArrayLike

from ...physics.arrays import Floats
from ...physics.gait import JointPoses, Skeleton
from ...physics.rotations import aligned
from ..blender import animation
from ..rig.rigs import rotation_path
from .controls import ControlRig, is_plain

SAMPLES_PER_FRAME = 2
MIN_SAMPLES, MAX_SAMPLES = 64, 1000  # of a clip
UNCHANGED = 1e-6  # A channel that stays this near its value gets no keys.
FAINT = 1e-4  # The same for the loops of a crowd, in which each curve costs time for every person.

SharedReads = dict[Hashable, Any]  # It keeps what was read for one figure, for the others of a bake.


class Armature:
    def __init__(self, obj: Object, frame: Matrix, shared: SharedReads | None = None) -> None:
        """`frame` takes the object's own transform into the frame that the figure is to stand in."""
        self.obj, self.shared = obj, {} if shared is None else shared
        bones = sorted(obj.data.bones, key=lambda bone: len(bone.parent_recursive))
        self.joints = {bone.name: joint for joint, bone in enumerate(bones, 1)}
        self.owners: list[Any] = [obj, *(obj.pose.bones[bone.name] for bone in bones)]
        # These take each joint's frame to the armature's, with the bones at rest.
        self.rests = np.array([Matrix(), *(bone.matrix_local for bone in bones)], np.float64)
        self._frame = np.array(frame, np.float64)
        parents = [-1, *(self.joints[bone.parent.name] if bone.parent else 0 for bone in bones)]
        self.skeleton = self._real = self._skeleton(parents)
        self.skinned: Collection[int] = ()
        self.controls: ControlRig | None = None  # It has none if its bones are simply the figure's joints.
        self._paths = [[owner.path_from_id(name) for name in _channels(owner)] for owner in self.owners]

    def hang(self, parents: Sequence[int], skinned: Collection[int]) -> None:
        """Gives the figure's joints these parents, which need not be those of the bones."""
        self.skeleton, self.skinned = self._skeleton(parents), skinned
        body = {
            each for joint in skinned or self.joints.values() for each in self.skeleton.lineage(joint)[1:]
        }
        is_simple = self.skeleton.parents == self._real.parents and all(
            is_plain(self.owners[j]) for j in body
        )
        self.controls = None if is_simple else ControlRig(self.owners, self._real, self.skeleton, body)

    def curves_in(self, action: Action) -> list[FCurve]:
        """Lists the curves of the action's slot that best fits these bones, or none if none does."""
        paths = {path for channels in self._paths[1:] for path in channels}
        slots = [(sum(each.data_path in paths for each in slot), slot) for slot in animation.by_slot(action)]
        count, curves = max(slots, key=lambda pair: pair[0], default=(0, []))
        return curves if 2 * count > sum(each.data_path.startswith("pose.") for each in curves) else []

    def sample(self, action: Action) -> tuple[JointPoses, float]:
        """Gives evenly spaced poses, and the frames from the first to the last."""
        curves = [curve for curve in self.curves_in(action) if not (curve.mute or curve.is_empty)]
        ranges = [action.frame_range] if action.use_frame_range else [curve.range() for curve in curves]
        first, last = (np.min(ranges), np.max(ranges)) if ranges else (0.0, 0.0)
        count = min(max(ceil(SAMPLES_PER_FRAME * (last - first)), MIN_SAMPLES), MAX_SAMPLES)
        frames = np.linspace(first, last, count + 1).tolist()
        for curve in curves:
            if curve not in self.shared:
                self.shared[curve] = [curve.evaluate(frame) for frame in frames]
        poses = self._poses(curves, len(frames))
        if self.controls:
            switches = (each for each in curves if each.data_path.partition('"]["')[0][12:] in self.joints)
            poses = self.controls.read(poses, {each.data_path: self.shared[each] for each in switches})
        return poses, max(float(last - first), 1.0)

    def pose(self) -> JointPoses:
        """Gives the one pose that it has without a clip."""
        return self.controls.read(self.channels(), {}) if self.controls else self.channels()

    def channels(self) -> JointPoses:
        """Gives the values that the bones' own channels have without a clip."""
        return self._poses([], 1)

    def show(self, poses: JointPoses, now: JointPoses) -> None:
        """Takes up the first pose, with no keys. `now` is what `channels` gave before any was shown."""
        location, rotation, _ = self.controls.write(poses, now) if self.controls else poses
        for joint, owner in enumerate(self.owners):
            owner.location = location[0, joint]
            setattr(owner, rotation_path(owner), _in_mode(rotation[:1, joint], owner.rotation_mode)[0])

    def key(
        self, poses: JointPoses, frames: Sequence[float], held: ArrayLike, ends: Sequence[int] = ()
    ) -> None:
        """Keys each channel that differs from the pose that it has now, in the bone's own rotation mode.

        Where constraints have a say, `controls.missed` then tells how far off the joints `ends` are.
        """
        now = self.channels()
        poses = self.controls.write(poses, now, ends or list(self.skinned)[:1]) if self.controls else poses
        for joint, (owner, paths) in enumerate(zip(self.owners, self._paths, strict=True)):
            for path, values, own in zip(paths, poses, now, strict=True):
                rows = values[:, joint]
                # The object's scale stays the user's, so that they can resize the model under a bake.
                if path == "scale" or np.allclose(rows, own[0, joint], rtol=UNCHANGED, atol=UNCHANGED):
                    continue
                rows = _in_mode(rows, owner.rotation_mode) if values is poses.rotation else rows
                animation.write_rows(self.obj, path, frames, rows, held)

    def loops(
        self, loops: Sequence[JointPoses], ends: Sequence[int]
    ) -> tuple[list[tuple[str, int]], list[Floats]]:
        """Gives the data path and index of each channel that some loops move, and a table of values for each.

        The values of two loops can be blended, or one taken from the other.
        """
        now, poses = self.channels(), JointPoses(*map(np.concatenate, zip(*loops, strict=True)))
        poses = self.controls.write(poses, now, ends or list(self.skinned)[:1]) if self.controls else poses
        turns = aligned(poses.rotation, aligned(poses.rotation[:1], now.rotation))
        columns: dict[tuple[str, int], Floats] = {}
        for joint, (owner, paths) in enumerate(zip(self.owners, self._paths, strict=True)):
            tables = [
                np.vstack([a[:, joint], b[:, joint]])
                for a, b in zip(now, poses._replace(rotation=turns), strict=True)
            ]
            tables[1] = _in_mode(tables[1], owner.rotation_mode)
            for path, table in zip(paths, tables, strict=True):
                # Blender puts the other parts of a property at their defaults when a strip sets only some.
                if path != "scale" and not np.allclose(table, table[0], rtol=FAINT, atol=FAINT):
                    columns |= {(path, index): column for index, column in enumerate(table[1:].T)}
        sizes = np.cumsum([len(each.location) for each in loops])
        return list(columns), np.split(np.reshape(list(columns.values()), (-1, sizes[-1])).T, sizes[:-1])

    def _skeleton(self, parents: Sequence[int]) -> Skeleton:
        offsets = np.linalg.solve(self.rests[list(parents[1:])], self.rests[1:])
        return Skeleton(tuple(parents), np.array([self._frame, *offsets]))

    def _poses(self, curves: Iterable[FCurve], count: int) -> JointPoses:
        playing = {curve.data_path for curve in animation.curves(self.obj) if not curve.is_empty}
        values: dict[str, Floats] = {}
        for owner, paths in zip(self.owners, self._paths, strict=True):
            for name, path in zip(_channels(owner), paths, strict=True):
                # What another action moves depends on the current frame, so it counts as being at rest.
                at_rest = path in playing and owner != self.obj
                own = owner.bl_rna.properties[name].default_array if at_rest else getattr(owner, name)
                values[path] = np.tile(np.array(own, np.float64), (count, 1))
        for curve in curves:
            if curve.data_path in values and curve.data_path != "scale":
                values[curve.data_path][:, curve.array_index] = self.shared[curve]
        locations, rotations, scales = (
            [values[path] for path in kind] for kind in zip(*self._paths, strict=True)
        )
        for joint, owner in enumerate(self.owners):
            rotations[joint] = _quaternions(rotations[joint], owner.rotation_mode)
            if joint and owner.bone.use_connect:  # Blender ignores the location of a connected bone.
                locations[joint][:] = 0
        return JointPoses(*(np.stack(kind, axis=1) for kind in (locations, rotations, scales)))


def _channels(owner: Any) -> tuple[str, str, str]:
    return "location", rotation_path(owner), "scale"


def _quaternions(rows: Floats, mode: str) -> Floats:
    if mode == "QUATERNION":
        return rows
    if mode == "AXIS_ANGLE":
        return np.array([Quaternion(axis, angle) for angle, *axis in rows], np.float64)
    return np.array([Euler(row, mode).to_quaternion() for row in rows], np.float64)


def _in_mode(quaternions: Floats, mode: str) -> Floats:
    if mode == "QUATERNION":
        return quaternions
    rows, before = [], Euler()
    for turn in map(Quaternion, quaternions):
        if mode == "AXIS_ANGLE":
            rows.append((turn.angle, *turn.axis))
        else:
            before = turn.to_euler(mode, before)
            rows.append(before[:])
    return np.array(rows)
