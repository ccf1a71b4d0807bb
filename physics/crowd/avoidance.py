"""How people keep out of each other, in a crowd and on paths alike.

Two who would meet turn their relative velocity to the edge of its velocity obstacle, and each takes half of
the turn (van den Berg, Lin and Manocha, 2008). A grid finds the pairs.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Integers
from ..traffic.network.edges import near_pairs
from .plane import Plan

RADIUS = 0.2  # m, of a person in a crowd
KEEP_RIGHT = 1e-3  # m/s; two who meet head on pass as if they had this much speed to the right


class NeighbourPairs(NamedTuple):
    """Each pair is listed both ways round."""

    ones: Integers
    others: Integers
    normals: Plan  # from the other to the one
    distances: Floats

    @classmethod
    def of(cls, feet: Floats, heights: Floats, reach: float) -> "NeighbourPairs":
        """Those with (N, 3) feet who are within reach of each other, and not on different floors."""
        ones, others = near_pairs(feet, feet, reach)
        rises = feet[ones, 2] - feet[others, 2]
        kept = (ones != others) & (rises < heights[others]) & (-rises < heights[ones])
        ones, others, places = ones[kept], others[kept], feet[:, 0] + 1j * feet[:, 1]
        offsets = places[ones] - places[others] + 1e-12 * (others - ones)
        return cls(ones, others, offsets / np.abs(offsets), np.abs(offsets))


def veer(
    normals: Plan, sines: Floats, velocities: Plan, nearness: Floats, sides: Floats | None = None
) -> Plan:
    """The change that turns each relative velocity just clear of an obstacle, at the same speed.

    `sines` are of half the angle that each obstacle fills. The turn sets in as `nearness` rises from 0, and
    is whole from a half. It is to the side that the velocity leans to, or to the right for `sides` above 0.
    """
    own, speeds = velocities * normals.conj(), np.abs(velocities)
    meets = (own.real < 0.0) & (np.abs(own.imag) < speeds * sines)
    across = np.copysign(sines, own.imag + KEEP_RIGHT if sides is None else sides)
    clear = speeds * (1j * across - np.sqrt(1.0 - sines * sines))
    return (clear - own) * normals * (np.clip(2 * nearness, 0.0, 1.0) * meets)
