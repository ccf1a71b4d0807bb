"""Two-bone inverse kinematics, for an arm or a leg."""

from dataclasses import dataclass

import numpy as np

from .. import rotations
from ..arrays import Floats
from ..vectors import Vec3
from .skeleton import PosedSkeleton

STRAIGHTEST = 0.99  # A limb is stretched to this share of its length at most, since a straight knee snaps.
BEND_BIAS = 0.005  # A knee counts as this many limb lengths further out, so that a straight one bends so.


@dataclass(frozen=True)
class Limb:
    """The heads of its joints are the hip, the knee and the ankle, or the shoulder, elbow and wrist."""

    upper: int
    lower: int
    end: int
    bend: Vec3 | None = None  # The knee or elbow points this way in the upper joint's frame, or else to -Y.

    def heads(self, posed: PosedSkeleton) -> tuple[Floats, Floats, Floats]:
        return posed.heads(self.upper), posed.heads(self.lower), posed.heads(self.end)

    def span(self, posed: PosedSkeleton) -> tuple[Floats, Floats]:
        """Gives where it starts, and as (T, 1) how far from there its end can reach."""
        hip, knee, ankle = self.heads(posed)
        straight = _distances(hip, knee) + _distances(knee, ankle)
        return hip, np.maximum(STRAIGHTEST * straight, _distances(hip, ankle))

    def reach_for(self, posed: PosedSkeleton, goal: Floats, pole: Floats | None = None) -> None:
        """Bends it in its own plane until its end is at the (T, 3) goal, or as near as it can be.

        The knee or elbow then swings round toward the direction `pole`, if there is one.
        """
        hip, knee, ankle = self.heads(posed)
        thigh, shin = _distances(hip, knee), _distances(knee, ankle)
        bias = BEND_BIAS * (thigh + shin)
        distance = np.clip(_distances(hip, goal), np.abs(thigh - shin) + bias, self.span(posed)[1])
        old, new = rotations.unit(ankle - hip), rotations.unit(goal - hip)
        bend = posed.axes(self.upper) @ self.bend if self.bend else np.array((0.0, -1.0, 0.0))
        swing = rotations.arcs(old, new)
        outward = rotations.apply(swing, _square_to(old, knee - hip + bias * bend))
        if pole is not None:
            wanted = _square_to(new, pole)
            sines, cosines = (np.cross(outward, wanted) * new).sum(axis=1), (outward * wanted).sum(axis=1)
            swing, outward = rotations.about(new, np.arctan2(sines, cosines)) @ swing, wanted
        # The law of cosines gives how far along the line from hip to ankle the knee lies.
        along = (thigh**2 - shin**2 + distance**2) / (2 * distance)
        bent = hip + new * along + outward * np.sqrt(np.maximum(thigh**2 - along**2, 0))
        reached = hip + new * distance
        turn = rotations.arcs(rotations.apply(swing, knee - hip), bent - hip) @ swing
        posed.turn(self.upper, turn)
        posed.turn(self.lower, rotations.arcs(rotations.apply(turn, ankle - knee), reached - bent))
        if self.lower not in posed.skeleton.lineage(self.end):  # Some rigs hang their feet from the root.
            posed.move(self.end, reached - posed.heads(self.end))


def _square_to(line: Floats, vectors: Floats) -> Floats:
    return rotations.unit(vectors - line * (vectors * line).sum(axis=-1, keepdims=True))


def _distances(start: Floats, end: Floats) -> Floats:
    return np.linalg.norm(end - start, axis=1, keepdims=True)
