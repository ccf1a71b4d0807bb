"""Poses an armature whose bones do not simply follow their keys and their parents.

Its figure is a plain skeleton all the same. Clips are read through Blender's own evaluation, and a pose is
written to the controls that bring it about: each keeps its place beside the bone that it steers.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...physics import rotations
from ...physics.arrays import Floats
from ...physics.gait import JointPoses, Skeleton
from ...physics.gait.skeleton import PosedSkeleton
from ..blender.scratch import ScratchScene

_COPIES = ("COPY_ROTATION", "COPY_LOCATION", "COPY_TRANSFORMS")
# Rigify names a limb's controls after its bones. Its other ways to move those bones are left at rest.
_RIGIFY_STEERS = re.compile(r"_fk|_ik(_target)?|^(?=shoulder|toe|thumb|f_|palm)")
_RIGIFY_RESTS = re.compile(r"^(root|hips|chest)$|tweak|_(heel|spin)_ik|_parent|_master")


def is_plain(bone: Any) -> bool:
    return not _constraints(bone) and _inherits(bone)


def _constraints(bone: Any) -> list[Any]:
    return [each for each in bone.constraints if each.enabled and each.influence]


def _inherits(bone: Any) -> bool:
    return bone.bone.use_inherit_rotation and bone.bone.use_local_location


class ControlRig:
    def __init__(self, bones: list[Any], real: Skeleton, figure: Skeleton, body: Collection[int]) -> None:
        """`real` has the bones' own parents and `figure` those of the body. `bones[0]` is the object."""
        self._obj, self._bones, self._figure, self._body = bones[0], bones, figure, sorted(body)
        self._real = Skeleton(real.parents, np.concatenate([[np.eye(4)], real.offsets[1:]]))
        self._rests = np.array([Matrix(), *(each.bone.matrix_local for each in bones[1:])], np.float64)
        self._joints = {bone.name: joint for joint, bone in enumerate(bones) if joint}
        self._order = [self._joints[bone.name] for bone in self._obj.pose.bones]
        self._is_rigify = "torso" in self._joints and any(_constraints(bones[joint]) for joint in body)
        self._is_rigify &= any(bones[joint].name.startswith("DEF-") for joint in body)
        above = {each for joint in body for each in real.lineage(joint)[1:]}
        self._needs_blender = not all(is_plain(bones[joint]) for joint in above)
        self._steers = dict(sorted(self._rigify_controls() if self._is_rigify else self._own_controls()))
        resting = (joint for name, joint in self._joints.items() if _RIGIFY_RESTS.search(name))
        self._resting = [joint for joint in resting if self._is_rigify and _is_control(bones[joint])]
        machinery = (joint for joint in self._joints.values() if not _is_control(bones[joint]))
        self._unkeyed = [*body, *(machinery if self._is_rigify else ())]
        self.missed: tuple[float, str] = (0.0, "")  # The last pose left this bone furthest off, by so much.

    def read(self, keyed: JointPoses, switches: Mapping[str, Sequence[float]]) -> JointPoses:
        """Gives the figure's poses for these values of the channels, and of custom properties by path."""
        if self._needs_blender:
            with self._copy() as copy:
                matrices = self._evaluated(copy, keyed, switches)
        else:
            matrices = _in_armature(self._real, keyed, range(len(self._bones)))
        if self._is_rigify:  # Its bones stretch along their length and pass none of that on.
            matrices[..., :3, :3] /= np.linalg.norm(matrices[..., :3, :3], axis=-2, keepdims=True)
        poses, parents = keyed.copy(), np.array(self._figure.parents)[self._body]
        frames = matrices[:, parents] @ self._figure.offsets[self._body]
        for values, own in zip(poses, _split(np.linalg.solve(frames, matrices[:, self._body])), strict=True):
            values[:, self._body] = own
        return poses

    def write(self, poses: JointPoses, now: JointPoses, ends: Sequence[int] = ()) -> JointPoses:
        """Gives the channels' values for the figure's poses. Those that steer nothing stay as `now`.

        Blender is asked where constraints put the bones only if there are `ends`, which it then checks.
        """
        keyed = poses.copy()
        for values, own, rest in zip(keyed, now, (0, (1, 0, 0, 0), 1), strict=True):
            values[:, self._unkeyed], values[:, self._resting] = own[:, self._unkeyed], rest
        joints = [*self._steers.values(), *ends]
        wanted = dict(zip(joints, _in_armature(self._figure, poses, joints).swapaxes(0, 1), strict=True))
        self._solve(keyed, wanted, None)
        if ends and any(map(_constraints, self._bones[1:])):
            with self._copy() as copy:
                actual = self._evaluated(copy, keyed, {})
            # The parents of some controls are constrained, as the neck's is.
            self._solve(keyed, wanted, actual)
            misses = (np.linalg.norm((actual[:, end] - wanted[end])[:, :3, 3], axis=1).max() for end in ends)
            self.missed = max(zip(map(float, misses), (self._bones[end].name for end in ends), strict=True))
        return keyed

    def _solve(self, keyed: JointPoses, wanted: Mapping[int, Floats], actual: Floats | None) -> None:
        posed = PosedSkeleton(self._real, _unmoved(keyed))
        for control, joint in self._steers.items():
            bone, parent = self._bones[control].bone, self._real.parents[control]
            goal = wanted[joint] @ np.linalg.solve(self._rests[joint], self._rests[control])
            above = posed.matrices(parent) if actual is None else actual[:, parent]
            if parent in self._steers:
                steered = self._steers[parent]
                above = wanted[steered] @ np.linalg.solve(self._rests[steered], self._rests[parent])
            if _inherits(self._bones[control]):
                own = np.linalg.solve(above @ self._real.offsets[control], goal)
            else:
                fixed = {"parent_matrix_local": Matrix(self._rests[parent]), "invert": True}
                own = np.array(
                    [
                        bone.convert_local_to_pose(
                            Matrix(at), bone.matrix_local, parent_matrix=Matrix(on), **fixed
                        )
                        for at, on in zip(goal, above, strict=True)
                    ]
                )
            location, rotation, _ = _split(own)
            for each in (keyed, posed.poses):
                each.location[:, control] = 0 if bone.use_connect else location
            keyed.rotation[:, control] = rotation
            posed.set_rotation(control, rotation)

    def _own_controls(self) -> Iterator[tuple[int, int]]:
        """Gives each bone that is keyed, with the joint of the body that it steers."""
        for joint in self._body:
            bone = self._bones[joint]
            if all(each.type == "IK" or each.type.startswith("LIMIT") for each in _constraints(bone)):
                yield joint, joint
        steers = {}
        for joint in self._body:
            for each in _constraints(self._bones[joint]):
                if each.type in _COPIES and each.target_space == each.owner_space != "LOCAL":
                    steers[self._top_control(each.target, each.subtarget)] = joint
                elif each.type == "IK":
                    tail = np.array(self._bones[joint].bone.tail_local)
                    below = [
                        own for own in self._body if self._figure.parents[own] == joint and each.use_tail
                    ]
                    end = min(
                        below, key=lambda own: np.abs(self._rests[own, :3, 3] - tail).max(), default=joint
                    )
                    steers.setdefault(self._top_control(each.target, each.subtarget), end)
                    upper = self._real.lineage(joint)[1:][-(each.chain_count or 2) :][0]
                    steers.setdefault(self._top_control(each.pole_target, each.pole_subtarget), upper)
        yield from (
            (control, joint) for control, joint in steers.items() if control and control not in self._body
        )

    def _top_control(self, target: Object | None, name: str) -> int:
        """A target often hangs from a control of the whole foot. One that is no bone is 0."""
        joint = self._joints.get(name, 0) if target == self._obj else 0
        while joint and (parent := self._real.parents[joint]) and parent not in self._body:
            tips = [each.name for each in self._bones[parent].children_recursive]
            if any(name != other and bpy.utils.flip_name(name) == other for other in tips):
                break
            joint = parent
        return joint

    def _rigify_controls(self) -> Iterator[tuple[int, int]]:
        def nearest(control: int) -> int:
            spine = [
                joint for joint in self._body if self._bones[joint].name.startswith(("DEF-spine", "DEF-h"))
            ]
            distances = np.linalg.norm(
                (self._rests[spine or self._body] - self._rests[control])[:, :3, 3], axis=1
            )
            return (spine or self._body)[distances.argmin()]

        for name, control in self._joints.items():
            steered = self._joints.get(f"DEF-{_RIGIFY_STEERS.sub('', name)}")
            if name == "torso":
                yield control, self._figure.lineage(nearest(control))[1]
            elif name in ("neck", "head"):
                yield control, nearest(control)
            elif steered in self._body and _RIGIFY_STEERS.search(name) and _is_control(self._bones[control]):
                yield control, steered

    @contextmanager
    def _copy(self) -> Iterator[tuple[ScratchScene, Object]]:
        with ScratchScene(bpy.context.scene, 0) as scratch:
            copy = scratch.add_copy(self._obj)
            if data := copy.animation_data:
                data.use_tweak_mode, data.action, data.use_nla = False, None, False
            yield scratch, copy

    def _evaluated(
        self, stage: tuple[ScratchScene, Object], keyed: JointPoses, switches: Mapping[str, Sequence[float]]
    ) -> Floats:
        """Gives (T, J, 4, 4) in the armature's frame."""
        scratch, copy = stage
        bases = np.tile(np.eye(4, dtype=np.float32), (*keyed.location.shape[:2], 1, 1))
        bases[..., :3, :3] = (rotations.to_matrices(keyed.rotation) * keyed.scale[..., None, :]).swapaxes(
            2, 3
        )
        bases[..., 3, :3] = keyed.location
        matrices, row = np.tile(np.eye(4), (*bases.shape[:2], 1, 1)), np.empty((len(self._order), 4, 4), "f")
        for sample, basis in enumerate(bases):
            copy.pose.bones.foreach_set("matrix_basis", basis[self._order].ravel())
            for path, values in switches.items():
                owner, _, name = path.rpartition('["')
                copy.path_resolve(owner)[name[:-2]] = values[sample]
            copy.update_tag()
            copy.evaluated_get(scratch.evaluate(0)).pose.bones.foreach_get("matrix", row.ravel())
            matrices[sample, self._order] = row.swapaxes(1, 2)
        return matrices


def _is_control(bone: Any) -> bool:
    return not bone.name.startswith(("DEF-", "ORG-", "MCH-", "VIS_"))


def _unmoved(poses: JointPoses) -> JointPoses:
    """Gives a copy without the transform of the armature itself."""
    poses = poses.copy()
    poses.location[:, 0], poses.rotation[:, 0], poses.scale[:, 0] = 0, (1, 0, 0, 0), 1
    return poses


def _in_armature(skeleton: Skeleton, poses: JointPoses, joints: Sequence[int]) -> Floats:
    posed = PosedSkeleton(
        Skeleton(skeleton.parents, np.concatenate([[np.eye(4)], skeleton.offsets[1:]])), _unmoved(poses)
    )
    return np.stack([posed.matrices(joint) for joint in joints], axis=1)


def _split(matrices: Floats) -> JointPoses:
    scale = np.linalg.norm(matrices[..., :3, :3], axis=-2)
    return JointPoses(
        matrices[..., :3, 3], rotations.to_quaternions(matrices[..., :3, :3] / scale[..., None, :]), scale
    )
