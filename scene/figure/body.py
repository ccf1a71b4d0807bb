"""Reads an armature with its skin as a figure, and as a humanoid if it is one."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Action, Object
from mathutils import Matrix

from ...physics.gait import Figure, HumanBones, Humanoid, JointPoses
from ...physics.gait.anatomy import JOINTS, PICKS, Anatomy
from ...physics.gait.skeleton import PosedSkeleton
from ..errors import SceneError
from .armature import Armature, SharedReads
from .legs import read_figure
from .skin import Skin, read_skin

PELVIS = 0.15  # Bones that start within this share of a figure's size from its hips are part of them.
ARM_SPREAD = (0.1, 0.8)  # rad from upright at which arms hang, however thin or wide the body is


@dataclass(frozen=True, eq=False)
class Body:
    armature: Armature
    skin: Skin
    standing: JointPoses  # one upright pose
    figure: Figure
    humanoid: Humanoid | None

    def missing(self) -> str:
        return missing_bones(self.humanoid)

    def arm_spread(self) -> float:
        """Gives the angle out from upright at which a humanoid's arms hang clear of its sides."""
        human = self.humanoid
        if not (human and human.bones.arms):
            return ARM_SPREAD[0]
        posed, arms, owners = human.posed(1), human.bones.arms, self.skin.joints[:, 0]
        points, lineages = self.skin.posed(posed), map(human.skeleton.lineage, range(owners.max() + 1))
        is_arm = np.array([any(arm.upper in own for arm in arms) for own in lineages])[owners]
        shoulder, elbow, wrist = (each[0] for each in arms[0].heads(posed))
        middle, length = human.hips(posed)[0, 0], wrist[0] - shoulder[0]
        forearm = points[is_arm & (points[:, 0] > elbow[0]) & (points[:, 0] < wrist[0])]
        radius = np.median(np.linalg.norm((forearm - elbow)[:, 1:], axis=1)) if len(forearm) else 0.0
        out, down = np.abs(points[:, 0] - middle) + middle + radius - shoulder[0], shoulder[2] - points[:, 2]
        beside = ~is_arm & (down > 0.6 * length) & (down < 1.2 * length)
        angles = np.arctan2(out, down)[beside]
        return float(np.clip(np.percentile(angles, 98) if len(angles) else 0, *ARM_SPREAD))


def read_body(
    obj: Object,
    frame: Matrix,
    objects: Iterable[Object],
    picks: Any = None,
    stands: Iterable[Action] = (),
    shared: SharedReads | None = None,
) -> Body:
    """`picks` are the `clips` settings of a rig, in whose `frame` the figure faces -Y.

    It stands in the average of the first of `stands` that fits it, since a rest pose may lie down.
    """
    armature, skin = read_armature(obj, frame, objects, shared)
    if not skin:
        raise SceneError(f'"{obj.name}" moves no mesh. Parent one to it With Automatic Weights.')
    standing, humanoid = read_humanoid(armature, next(filter(armature.curves_in, stands), None), picks)
    feet = (picks.left_foot, picks.right_foot) if picks else ()
    figure = read_figure(armature, skin, standing, feet, humanoid.bones if humanoid else None)
    return Body(armature, skin, standing, figure, humanoid)


def read_armature(
    obj: Object, frame: Matrix, objects: Iterable[Object], shared: SharedReads | None = None
) -> tuple[Armature, Skin | None]:
    armature = Armature(obj, frame, shared)
    skin = read_skin(armature, objects)
    deforming = {joint for name, joint in armature.joints.items() if name.startswith("DEF-")}
    parents = _deforming_parents(armature, deforming)
    skinned = set(np.unique(skin.joints).tolist()) if skin else set()
    if parents != list(armature.skeleton.parents):
        skinned |= deforming
    armature.hang(parents, skinned)
    if skin:
        armature.hang(_adopted(armature, skin), skinned)
    return armature, skin


def read_humanoid(
    armature: Armature, action: Action | None, picks: Any, is_turned: bool = False
) -> tuple[JointPoses, Humanoid | None]:
    """Gives an upright pose too. With `picks` the figure faces -Y, unless it `is_turned` any way."""
    names = [owner.name for owner in armature.owners]
    picked = {each: armature.joints.get(getattr(picks, each), 0) for each in PICKS if picks}
    standing = armature.sample(action)[0].mean() if action else armature.pose()

    def found(poses: JointPoses) -> HumanBones | None:
        posed = PosedSkeleton(armature.skeleton, poses)
        heads = np.array([posed.heads(joint)[0] for joint in range(len(names))])
        anatomy = Anatomy(armature.skeleton, heads, names, armature.skinned)
        return anatomy.find(picked, (0.0, -1.0), bool(picks) and not is_turned)

    def at_rest(joints: Collection[int]) -> JointPoses:
        poses = standing.copy()
        poses.location[:, list(joints)], poses.rotation[:, list(joints)] = 0, (1, 0, 0, 0)
        return poses

    # Without a clip, the pose is any that the figure was left in. One that rescales it has to be kept.
    may_rest = np.allclose(standing.scale[:, 1:], 1, atol=0.2)
    bones = None if may_rest and not action else found(standing)
    if not bones and may_rest and (bones := found(at_rest(range(1, len(names))))):
        standing = at_rest(
            {each for _, joint in bones.parts() for each in armature.skeleton.lineage(joint)[1:]}
        )
    bones = bones or found(standing)
    return standing, Humanoid.of(armature.skeleton, bones, standing) if bones else None


def missing_bones(human: Humanoid | None) -> str:
    """Words the bones of a humanoid that were not found, or is empty if all were."""
    missing = [] if human else [f"{each}s" for each in JOINTS["leg"][:2]] + ["feet"]
    missing += [] if human and human.bones.arms else [f"{each}s".replace("_", " ") for each in JOINTS["arm"]]
    missing += [] if human and human.bones.head else ["head"]
    return " and ".join(filter(None, (", ".join(missing[:-1]), *missing[-1:])))


def _deforming_parents(armature: Armature, deforming: Collection[int]) -> list[int]:
    """Rigify hangs a DEF bone from its machinery, where an ORG bone stands for the DEF bone of its name."""
    twins: Mapping[int, int] = {
        joint: armature.joints.get(f"DEF-{name[4:]}", 0)
        for name, joint in armature.joints.items()
        if name.startswith("ORG-")
    }
    parents = list(armature.skeleton.parents)
    for joint in deforming if twins else ():
        above = (twins.get(each, each) for each in reversed(armature.skeleton.lineage(joint)))
        parents[joint] = next(
            (each for each in above if each in deforming and not _is_under(each, joint, parents)), 0
        )
    return parents


def _is_under(joint: int, top: int, parents: Sequence[int]) -> bool:
    return joint == top or (joint > 0 and _is_under(parents[joint], top, parents))


def _adopted(armature: Armature, skin: Skin) -> list[int]:
    """Hangs each loose part of the body from the bone whose skin it touches.

    An export leaves feet that were controls under the root, and all of Rigify's limbs.
    """
    lineage, parents, heads = (
        armature.skeleton.lineage,
        list(armature.skeleton.parents),
        armature.rests[:, :3, 3],
    )
    owners = skin.joints[:, 0]
    moving = set(np.unique(owners).tolist())
    tops = [joint for joint in sorted(moving) if moving.isdisjoint(lineage(joint)[:-1])]
    under = {top: [joint for joint in moving if top in lineage(joint)] for top in tops}
    if len(tops) < 2:
        return parents
    # The trunk is the long chain whose skin lies most nearly round the middle.
    middle, size = np.median(skin.points, axis=0), np.ptp(skin.points, axis=0).max()
    chains = [top for top in tops if len(under[top]) > 2] or tops
    main = min(
        chains, key=lambda top: np.linalg.norm(skin.points[np.isin(owners, under[top])].mean(axis=0) - middle)
    )
    pelvis = next(
        each for each in lineage(main)[1:] if np.linalg.norm(heads[each] - heads[main]) < PELVIS * size
    )
    loose = [top for top in tops if pelvis not in lineage(top)]
    while loose:
        held = np.flatnonzero(~np.isin(owners, [joint for top in loose for joint in under[top]]))
        gaps = np.linalg.norm(skin.points[held] - heads[loose][:, None], axis=2)
        index, vertex = np.unravel_index(gaps.argmin(), gaps.shape)
        top = loose.pop(index)
        is_hip = np.linalg.norm(heads[top] - heads[pelvis]) < PELVIS * size
        parents[top] = pelvis if is_hip else int(owners[held[vertex]])
    return parents
