"""Coarse samples of the lanes, at which the ground, scenery and other lanes are looked for."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Integers, ranges

REGION = 16  # stations whose surroundings are read at a time


class Stations(NamedTuple):
    """Edge after edge. Each edge has one at both of its ends."""

    addresses: Floats
    edges: Integers
    arc_lengths: Floats
    points: Floats  # (N, 3), on the ground
    tangents: Floats  # (N, 2)
    bends: Floats  # 1/m, above 0 to the left
    speeds: Floats  # the limits
    firsts: Integers  # of each edge, and then their count
    spacing: float  # the most between two

    def regions(self, reach: float) -> tuple[Integers, Floats]:
        """Where each run of stations starts, as `firsts` has it, and (N, 6) bounds of all within reach."""
        edges, steps = ranges(0 * self.firsts[1:], (np.diff(self.firsts) + REGION - 1) // REGION)
        starts = self.firsts[edges] + steps * REGION
        lows, highs = np.minimum.reduceat(self.points, starts), np.maximum.reduceat(self.points, starts)
        return np.append(starts, len(self.points)), np.hstack([lows - reach, highs + reach])
