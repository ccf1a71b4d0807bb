"""Takes a motion off one humanoid and puts it on another."""

from typing import NamedTuple

import numpy as np

from .. import rotations
from ..arrays import Floats
from .humanoid import Humanoid
from .skeleton import JointPoses, PosedSkeleton

RELAXED = 0.3  # rad. Fingers curl by this if the motion says nothing of them.


class HumanMotion(NamedTuple):
    """A motion that belongs to no skeleton."""

    hips: Floats  # (T, 3) in leg lengths
    turns: dict[str, list[Floats]]  # Each part has (T, 3, 3) for each of its joints, by `HumanBones.parts`.
    curls: tuple[Floats | None, ...] = (None, None)  # (T,) rad for each hand


def capture(human: Humanoid, poses: JointPoses) -> HumanMotion:
    """The motion is turned to face -Y, whichever way the skeleton stands."""
    posed, bones = PosedSkeleton(human.skeleton, poses), human.bones
    turns: dict[str, list[Floats]] = {}
    for name, joint in bones.parts():
        turns.setdefault(name, []).append(human.turn_of(posed, joint))
    left, right = (human.skeleton.lineage(leg.upper) for leg in bones.legs)
    turns["hips"] = [human.turn_of(posed, [joint for joint in left if joint in right][-1])]
    # Hips may be held askew, so the front is that of the rest pose, or a quarter or half turn from it.
    rest = poses.mean()
    rest.rotation[:, 1:] = 1, 0, 0, 0
    resting = human.turn_of(PosedSkeleton(human.skeleton, rest), bones.hips)
    own, mean = (np.arctan2(each[:, 1, 0].sum(), each[:, 0, 0].sum()) for each in (resting, turns["hips"][0]))
    back = rotations.about_z(-own - np.pi / 2 * np.round((mean - own) / (np.pi / 2)))
    return HumanMotion(
        human.hips(posed) @ back.T / human.leg_length,
        {name: [back @ turn for turn in each] for name, each in turns.items()},
        tuple(human.curl_of(posed, side) if bones.arms else None for side in (0, 1)),
    )


def perform(human: Humanoid, motion: HumanMotion) -> JointPoses:
    """Each limb points as in the motion. A part that the motion lacks goes with its parent."""
    count, bones, turns = len(motion.hips), human.bones, dict(motion.turns)
    trunk = turns["hips"] + turns.get("spine", [])
    turns["spine"] = _along(trunk, np.linspace(0, 1, len(bones.spine) + 1)[1:])
    neck = [trunk[-1], *turns.get("neck", []), *turns.get("head", [])]
    turns["neck"] = _along(neck, np.linspace(0, 1, len(bones.neck) + 2)[1:-1])
    posed, left = human.posed(count), {name: iter(each) for name, each in turns.items()}
    for name, joint in bones.parts():
        if name in left:
            human.set_turn(posed, joint, next(left[name]))
    human.place_hips(posed, motion.hips * human.leg_length)
    for side, curl in enumerate(motion.curls if bones.arms else ()):
        human.curl(posed, side, np.full(count, RELAXED) if curl is None else curl)
    return posed.poses


def _along(chain: list[Floats], shares: Floats) -> list[Floats]:
    """Interpolates the turns of a chain of joints, for a chain that has more or fewer."""
    turns, between = rotations.to_quaternions(np.array([*chain, chain[-1]])), []
    for share, index in zip(*np.modf(shares * (len(chain) - 1)), strict=True):
        first, second = turns[int(index) : int(index) + 2]
        between.append(rotations.to_matrices((1 - share) * first + share * rotations.aligned(second, first)))
    return between
