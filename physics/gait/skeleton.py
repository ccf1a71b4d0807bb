"""A tree of joints, and its poses over time."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .. import rotations
from ..arrays import Floats

# Each joint that moves N points of a skin has them here as (N, 4): in its own frame, times their weights.
SkinPoints = dict[int, Floats]


class JointPoses(NamedTuple):
    """Each joint's own transform at each of T samples."""

    location: Floats  # (T, J, 3)
    rotation: Floats  # (T, J, 4)
    scale: Floats  # (T, J, 3)

    def copy(self) -> "JointPoses":
        return JointPoses(*(values.copy() for values in self))

    def mean(self) -> "JointPoses":
        """Averages the samples into one."""
        turns = rotations.unit(rotations.aligned(self.rotation, self.rotation[:1]).mean(axis=0))
        return JointPoses(self.location.mean(axis=0)[None], turns[None], self.scale.mean(axis=0)[None])

    def at(self, shares: Floats) -> "JointPoses":
        """Interpolates at shares of the way from the first sample to the last."""
        last = len(self.location) - 1
        places = shares * last
        before = np.clip(places.astype(int), 0, max(last - 1, 0))
        after, share = np.minimum(before + 1, last), places - before
        ends = (JointPoses(*(values[index] for values in self)) for index in (before, after))
        return blend(zip(ends, (1 - share, share), strict=True))


def blend(layers: Iterable[tuple[JointPoses, Floats]]) -> JointPoses:
    """Mixes poses, each with a weight for every sample. The weights add up to 1."""
    location = rotation = scale = np.zeros(1)
    for poses, weights in layers:
        weights = weights[:, None, None]
        location, scale = location + poses.location * weights, scale + poses.scale * weights
        rotation = rotation + rotations.aligned(poses.rotation, rotation) * weights
    return JointPoses(location, rotations.unit(rotation), scale)


@dataclass(frozen=True)
class Skeleton:
    """Joint 0 is the armature itself, and the others are its bones."""

    parents: tuple[int, ...]  # The armature's is -1.
    offsets: Floats  # (J, 4, 4). Each takes a joint's transform into its parent's frame, or the body's.

    def lineage(self, joint: int) -> list[int]:
        """Lists the joints from the armature down to this one."""
        if joint not in self._lineages:
            self._lineages[joint] = [*self.lineage(self.parents[joint]), joint]
        return self._lineages[joint]

    @cached_property
    def _lineages(self) -> dict[int, list[int]]:
        return {-1: []}


class PosedSkeleton:
    """Gives the matrices of joints in the body's frame. Its methods change the poses in place."""

    def __init__(self, skeleton: Skeleton, poses: JointPoses) -> None:
        self.skeleton, self.poses = skeleton, poses
        self._matrices: dict[int, Floats] = {}

    def matrices(self, joint: int) -> Floats:
        """Gives (T, 4, 4)."""
        if joint not in self._matrices:
            location, rotation, scale = (values[:, joint] for values in self.poses)
            basis = np.tile(np.eye(4), (len(location), 1, 1))
            basis[:, :3, :3], basis[:, :3, 3] = rotations.to_matrices(rotation) * scale[:, None], location
            self._matrices[joint] = self._frames(joint) @ basis
        return self._matrices[joint]

    def heads(self, joint: int) -> Floats:
        return self.matrices(joint)[:, :3, 3]

    def axes(self, joint: int) -> Floats:
        """Gives (T, 3, 3), without any scale."""
        axes = self.matrices(joint)[:, :3, :3]
        return axes / np.linalg.norm(axes, axis=1, keepdims=True)

    def skinned(self, points: SkinPoints) -> Floats:
        """Gives (T, N, 3), by linear blend skinning."""
        return np.sum(
            [own @ self.matrices(joint)[:, :3].transpose(0, 2, 1) for joint, own in points.items()], 0
        )

    def move(self, joint: int, moves: Floats) -> None:
        self.poses.location[:, joint] += rotations.apply(np.linalg.inv(self._frames(joint)[:, :3, :3]), moves)
        self._forget(joint)

    def shift(self, moves: Floats) -> None:
        """Moves every bone. The armature stays, since a skin that is not its child would not go with it."""
        for joint, parent in enumerate(self.skeleton.parents):
            if parent == 0:
                self.move(joint, moves)

    def swing(self, turns: Floats, pivots: Floats) -> None:
        """Turns every bone about a point."""
        for joint, parent in enumerate(self.skeleton.parents):
            if parent == 0:
                arms = self.heads(joint) - pivots
                self.turn(joint, turns)
                self.move(joint, rotations.apply(turns, arms) - arms)

    def turn_to(self, joint: int, axes: Floats) -> None:
        """Turns a joint about its head, so that its matrices have these (T, 3, 3) axes."""
        own = np.linalg.solve(self._frames(joint)[:, :3, :3], axes) / self.poses.scale[:, joint, None]
        self.set_rotation(joint, rotations.to_quaternions(own))

    def set_rotation(self, joint: int, quaternions: Floats) -> None:
        self.poses.rotation[:, joint] = quaternions
        self._forget(joint)

    def turn(self, joint: int, turns: Floats) -> None:
        self.turn_to(joint, turns @ self.matrices(joint)[:, :3, :3])

    def _forget(self, moved: int) -> None:
        lineage = self.skeleton.lineage
        self._matrices = {joint: own for joint, own in self._matrices.items() if moved not in lineage(joint)}

    def _frames(self, joint: int) -> Floats:
        parent, offset = self.skeleton.parents[joint], self.skeleton.offsets[joint]
        return self.matrices(parent) @ offset if parent >= 0 else offset[None]
