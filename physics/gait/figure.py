"""A skeleton with legs, and the inverse kinematics that puts its feet in place."""

from dataclasses import dataclass

import numpy as np

from .. import rotations
from ..arrays import Floats
from .skeleton import PosedSkeleton, Skeleton, SkinPoints

STRAIGHTEST = 0.99  # A leg is stretched to this share of its length at most, since a straight knee snaps.
KNEE_BIAS = 0.005  # A knee counts as this many leg lengths further forward, so that a straight one bends so.


@dataclass(frozen=True)
class FigureLeg:
    foot: int  # The head of this joint is the ankle.
    sole: SkinPoints  # These are the outermost points of the foot.
    thigh: int | None = None  # A leg that cannot be bent has neither thigh nor shin.
    shin: int | None = None

    def sole_points(self, posed: PosedSkeleton) -> Floats:
        """Gives (T, N, 3)."""
        return posed.skinned(self.sole)

    def span(self, posed: PosedSkeleton) -> tuple[Floats, Floats]:
        """Gives where the hip is, and how far from there the ankle can reach."""
        hip, knee, ankle = self._joints(posed)
        straight = _distances(hip, knee) + _distances(knee, ankle)
        return hip, np.maximum(STRAIGHTEST * straight, _distances(hip, ankle))

    def reach_for(self, posed: PosedSkeleton, goal: Floats, foot_axes: Floats) -> None:
        """Bends the leg in its own plane until the ankle is at the goal, or as near as it can be."""
        assert self.thigh is not None and self.shin is not None
        hip, knee, ankle = self._joints(posed)
        thigh, shin = _distances(hip, knee), _distances(knee, ankle)
        distance = np.clip(_distances(hip, goal), np.abs(thigh - shin) + KNEE_BIAS, self.span(posed)[1])
        old, new = rotations.unit(ankle - hip), rotations.unit(goal - hip)
        outward: Floats = knee - hip - KNEE_BIAS * (thigh + shin) * (0, 1, 0)
        outward = rotations.unit(outward - old * (outward * old).sum(axis=1, keepdims=True))
        outward = rotations.apply(rotations.arcs(old, new), outward)
        # The law of cosines gives how far along the line from hip to ankle the knee lies.
        along = (thigh**2 - shin**2 + distance**2) / (2 * distance)
        bent = hip + new * along + outward * np.sqrt(np.maximum(thigh**2 - along**2, 0))
        reached = hip + new * distance
        turn = rotations.arcs(knee - hip, bent - hip)
        posed.turn(self.thigh, turn)
        posed.turn(self.shin, rotations.arcs(rotations.apply(turn, ankle - knee), reached - bent))
        if self.shin not in posed.skeleton.lineage(self.foot):  # Some rigs hang their feet from the root.
            posed.move(self.foot, reached - posed.heads(self.foot))
        posed.turn_to(self.foot, foot_axes)

    def _joints(self, posed: PosedSkeleton) -> tuple[Floats, Floats, Floats]:
        assert self.thigh is not None and self.shin is not None
        return posed.heads(self.thigh), posed.heads(self.shin), posed.heads(self.foot)


@dataclass(frozen=True)
class Figure:
    """It stands in the body's frame, in metres."""

    skeleton: Skeleton
    legs: tuple[FigureLeg, ...]  # They are the left and the right, or none if its feet are not known.
    trunk: int  # This joint marks its middle, if it has no thighs.
    leg_length: float  # m. Every distance of its gait is in proportion to this.
    hip_height: float  # m, as it stands
    head: SkinPoints  # These are the outermost points of its top.

    @property
    def can_plant(self) -> bool:
        return bool(self.legs) and all(leg.thigh is not None for leg in self.legs)

    def hips(self, posed: PosedSkeleton) -> Floats:
        joints = [leg.thigh for leg in self.legs if leg.thigh is not None] or [self.trunk]
        return np.mean([posed.heads(joint) for joint in joints], axis=0)


def _distances(start: Floats, end: Floats) -> Floats:
    return np.linalg.norm(end - start, axis=1, keepdims=True)
