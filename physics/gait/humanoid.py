"""Which joints of a skeleton are a person's, and how to pose them whatever their rest pose and rolls are.

A part's *turn* is its rotation in the body's frame from the T pose: upright, facing -Y, with straight limbs
and the palms down. One turn gives the same pose on every humanoid.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import cos, radians
from typing import NamedTuple

import numpy as np

from .. import rotations
from ..arrays import Floats
from .limb import Limb
from .skeleton import JointPoses, PosedSkeleton, Skeleton

SIDES = (1, -1)  # The left is toward +X, and comes first in every pair.
SQUARE = cos(radians(25))  # A rest pose that stands this near an axis stands along it.
KNUCKLES = 0.35  # Joints that are nearer the wrist than this share of the furthest are in the palm.


class HumanBones(NamedTuple):
    hips: int  # It carries the legs and the trunk.
    legs: tuple[Limb, ...]
    toes: tuple[int | None, ...]
    spine: tuple[int, ...] = ()  # They go up from above the hips to the one that carries the arms.
    neck: tuple[int, ...] = ()
    head: int | None = None
    arms: tuple[Limb, ...] = ()  # They are two, or none if they were not found.
    collars: tuple[int | None, ...] = ()
    fingers: tuple[tuple[int, ...], ...] = ()  # Each hand has the joints of all but its thumb.

    def parts(self) -> Iterator[tuple[str, int]]:
        """Names the joints, parents first. A limb's name ends with its side, as in "thigh0"."""
        named: list[tuple[str, int | None]] = [("hips", self.hips)]
        named += [*(("spine", each) for each in self.spine), *(("neck", each) for each in self.neck)]
        named.append(("head", self.head))
        for side, (leg, toe) in enumerate(zip(self.legs, self.toes, strict=True)):
            named += [(f"thigh{side}", leg.upper), (f"shin{side}", leg.lower), (f"foot{side}", leg.end)]
            named.append((f"toe{side}", toe))
        for side, (arm, collar) in enumerate(zip(self.arms, self.collars, strict=True)):
            named += [(f"collar{side}", collar), (f"arm{side}", arm.upper), (f"forearm{side}", arm.lower)]
            named.append((f"hand{side}", arm.end))
        return ((name, joint) for name, joint in named if joint is not None)


@dataclass(frozen=True, eq=False)
class Humanoid:
    skeleton: Skeleton
    bones: HumanBones
    t_pose: JointPoses  # It has one sample.
    t_axes: dict[int, Floats]  # Each part and finger joint has these (3, 3) axes in the T pose.
    leg_length: float  # from the hip to the ankle

    @classmethod
    def of(cls, skeleton: Skeleton, bones: HumanBones, standing: JointPoses) -> "Humanoid":
        """The body starts from its rest pose. All else, such as a tail or a sword, stays as in `standing`."""
        fingers = [joint for hand in bones.fingers for joint in hand]
        joints = [*(joint for _, joint in bones.parts()), *fingers]
        posed = PosedSkeleton(skeleton, standing.copy())
        posed.poses.rotation[:, list({each for j in joints for each in skeleton.lineage(j)[1:]})] = 1, 0, 0, 0
        posed.turn(bones.hips, _body_axes(bones, posed)[None])
        for leg in bones.legs:
            flat = posed.matrices(leg.end)[:, :3, :3]
            _straighten(posed, leg, (0, 0, -1))
            posed.turn_to(leg.end, flat)
        knuckles = []
        for sign, arm, hand in zip(SIDES, bones.arms, bones.fingers, strict=False):
            _straighten(posed, arm, (sign, 0, 0))
            ways = np.array([posed.heads(joint)[0] for joint in hand]).reshape(-1, 3) - posed.heads(arm.end)
            lengths = np.linalg.norm(ways, axis=1)
            knuckles.append(tuple(np.array(hand, int)[lengths > KNUCKLES * lengths.max(initial=0)].tolist()))
            if hand:
                posed.turn(arm.end, rotations.arcs(ways.mean(axis=0)[None], np.array((sign, 0, 0))))

        def bending(limbs: tuple[Limb, ...], way: float) -> tuple[Limb, ...]:
            return tuple(replace(each, bend=tuple(way * posed.axes(each.upper)[0, 1])) for each in limbs)

        bones = bones._replace(legs=bending(bones.legs, -1), arms=bending(bones.arms, 1))
        length = np.mean([leg.span(posed)[1] for leg in bones.legs])
        axes = {joint: posed.axes(joint)[0] for joint in joints}
        return cls(skeleton, bones._replace(fingers=tuple(knuckles)), posed.poses, axes, float(length))

    def posed(self, count: int) -> PosedSkeleton:
        """Gives so many samples of the T pose, to be changed."""
        return PosedSkeleton(self.skeleton, JointPoses(*(each.repeat(count, 0) for each in self.t_pose)))

    def turn_of(self, posed: PosedSkeleton, joint: int) -> Floats:
        return posed.axes(joint) @ self.t_axes[joint].T

    def set_turn(self, posed: PosedSkeleton, joint: int, turns: Floats) -> None:
        """Gives a part these (T, 3, 3) turns. What hangs from it goes along."""
        posed.turn(joint, turns @ self.turn_of(posed, joint).transpose(0, 2, 1))

    def hips(self, posed: PosedSkeleton) -> Floats:
        """Gives the middle between the hip joints."""
        return np.mean([posed.heads(leg.upper) for leg in self.bones.legs], axis=0)

    def place_hips(self, posed: PosedSkeleton, places: Floats) -> None:
        posed.move(self.bones.hips, places - self.hips(posed))

    def curl(self, posed: PosedSkeleton, side: int, angles: Floats) -> None:
        """Bends each straight joint of a hand's fingers toward the palm. A fist takes about 1.3 rad."""
        for joint in self.bones.fingers[side]:
            axes = self.t_axes[joint]
            own = axes.T @ rotations.about(np.array((0, SIDES[side], 0)), angles) @ axes
            posed.set_rotation(joint, rotations.to_quaternions(own))

    def curl_of(self, posed: PosedSkeleton, side: int) -> Floats | None:
        """Gives the mean bend of the joints of a hand's fingers, or None if it has none that bend."""
        bends = [
            rotations.to_matrices(posed.poses.rotation[:, joint])
            @ self.t_axes[joint][0]
            @ self.t_axes[joint].T
            for joint in self.bones.fingers[side]
            if joint in self.skeleton.parents
        ]
        return (
            np.mean([np.arctan2(-SIDES[side] * way[:, 2], way[:, 0]) for way in bends], 0) if bends else None
        )


def _body_axes(bones: HumanBones, posed: PosedSkeleton) -> Floats:
    """Gives its left, back and up as rows. A rest pose may lie down, or face any way."""
    left, right = (posed.heads(leg.upper)[0] for leg in bones.legs)
    up = rotations.unit(left + right - sum(posed.heads(leg.end)[0] for leg in bones.legs))
    if np.abs(up).max() > SQUARE:
        up = np.sign(up) * (np.abs(up) > SQUARE)
    back = rotations.unit(np.cross(up, left - right))
    return np.array([np.cross(back, up), back, up])


def _straighten(posed: PosedSkeleton, limb: Limb, way: tuple[int, int, int]) -> None:
    for joint, child in ((limb.upper, limb.lower), (limb.lower, limb.end)):
        posed.turn(joint, rotations.arcs(posed.heads(child) - posed.heads(joint), np.array(way)))
