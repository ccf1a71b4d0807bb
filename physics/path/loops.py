"""Vertical loops, the one place where a line cannot be followed as it is seen from above.

A loop is rolled out flat about its level axis. Headings, bends and offsets there are those of the flat road.
"""

from itertools import pairwise
from math import cos, radians
from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Floats
from ..filters import runs
from ..rotations import unit
from ..vectors import Quat, Vec3, add, inverse, rotate, sub

UPRIGHT = 0.8  # sine of the slope that a loop passes on its way up, and again on its way down
STEEP, LEVEL = 0.5, 0.02  # sines; its foot is where the slope stops falling between these two
SMOOTH = cos(radians(50))  # A loop has no corner that is sharper, as stairs and jitter have.


class RoadFrame(NamedTuple):
    """How level ground has to be turned about a place to become the road there."""

    origin: Vec3
    rotation: Quat

    def levelled(self, point: Vec3) -> Vec3:
        return add(self.origin, self.level(sub(point, self.origin)))

    def level(self, vector: Vec3) -> Vec3:
        return rotate(inverse(self.rotation), vector)


def in_loops(points: Floats) -> Flags:
    """For each side of a line that repeats no point, whether it is part of a loop."""
    ways = unit(np.diff(points, axis=0))
    sines, inside = ways[:, 2], np.zeros(len(ways), bool)
    for up, down in pairwise(runs(np.abs(sines) > UPRIGHT)):
        if not sines[up.start] > 0 > sines[down.start]:
            continue
        first = up.start - _foot(sines[up.start :: -1])
        end = down.stop + _foot(-sines[down.stop - 1 :])
        turns_over = ways[first, :2] @ ways[(up.stop + down.start) // 2, :2] < 0
        if turns_over and (ways[first : end - 1] * ways[first + 1 : end]).sum(axis=1).min() > SMOOTH:
            inside[first:end] = True
    return inside


def rises(points: Floats, inside: Flags) -> Floats:
    """What each side climbs within a loop, and 0 elsewhere. Each loop ends as high as it began."""
    sides = np.diff(points, axis=0)
    climbs = sides[:, 2] * inside
    for loop in runs(inside):
        lengths = np.linalg.norm(sides[loop], axis=1)
        climbs[loop] -= climbs[loop].sum() * lengths / lengths.sum()
    return climbs


def unrolled(chords: Floats, inside: Flags) -> tuple[Floats, Floats]:
    """The chords of a route laid flat, and the quaternions that stand them up again."""
    flat, rotations = chords[:, :2].copy(), np.tile((1.0, 0.0, 0.0, 0.0), (len(chords), 1))
    for loop in runs(inside):
        own = chords[loop]
        axis = unit(np.cross(own[:-1], own[1:]).sum(axis=0) * (1.0, 1.0, 0.0))
        forward = np.cross((0.0, 0.0, 1.0), axis)
        ahead, halves = own @ forward, np.unwrap(np.arctan2(own[:, 2], own @ forward)) / 2
        flat[loop] = (np.outer(np.hypot(ahead, own[:, 2]), forward) + np.outer(own @ axis, axis))[:, :2]
        rotations[loop] = np.column_stack([np.cos(halves), np.outer(np.sin(halves), axis)])
    return flat, rotations


def _foot(sines: Floats) -> int:
    """How many sides after the first still belong to the loop."""
    ends = (sines[1:] < LEVEL) | ((sines[1:] < STEEP) & (sines[1:] >= sines[:-1]))
    return int(np.append(ends, True).argmax())
