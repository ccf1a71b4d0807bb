"""How people keep out of each other, in a crowd and on paths alike.

Two who would meet turn their relative velocity to the edge of its velocity obstacle, and each takes half of
the turn (van den Berg, Lin and Manocha, 2008). A grid finds the pairs.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Floats, Integers, take
from ..tolerances import TINY
from ..traffic.network.edges import near_pairs
from .plane import Plan, directions, limited, plan_of, sums

# These are metres, for the people of a crowd.
RADIUS = 0.2
SKIN = 0.04  # that they leave between them in a press
ELBOW = 0.15  # that they like to leave as they pass
FILE = 0.22  # to each side, within which they walk behind another and not past
QUEUE = 0.06  # that they leave in a queue
SIGHT = 2.5  # within which they steer for each other
CLOSE = 1.5  # within which they slow for each other
# These are seconds.
TIME_GAP = 0.35
FORESIGHT = 1.5  # before they would meet, at which they begin to turn
CUSHION = 0.2  # in which they close a gap, at the least

FASTEST = 3.0  # m/s; nobody crosses a whole cell of the map in the longest tick
EDGING = 1.0  # m/s to which one with the right of way slows, at the most
YIELDING = 0.9  # the share of a sidestep that falls to the one without the right of way
GAIN = 2.0  # A turn is doubled, since the way that a person goes now has made half of it.
LANE_BIAS = 0.25  # of the speed of one who comes the other way, by which people favour the right
HELD_UP = 0.25  # of the speed that a person wants
PASSES = 4
KEEP_RIGHT = 1e-3  # m/s; two who meet head on pass as if they had this much speed to the right

Limits = tuple[Integers, Plan, Floats]  # people, a direction for each, and the least speed along that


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
        return cls(ones[kept], others[kept], rises, rises).at(plan_of(feet))

    def at(self, places: Plan) -> "NeighbourPairs":
        offsets = places[self.ones] - places[self.others] + TINY * (self.others - self.ones)
        return self._replace(normals=offsets / (distances := np.abs(offsets)), distances=distances)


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


def past_neighbours(
    near: NeighbourPairs,
    wanted: Plan,
    ways: Plan,
    velocities: Plan,
    is_mate: Flags,
    goals: Integers,
    walls: Plan,
) -> Plan:
    """Turns the wanted velocities of a crowd clear of those ahead. Their present `ways` pick a side.

    `walls` lead from each one who stands to the nearest wall, and are infinite for the others.
    """
    ones, others, normals, distances = near
    speeds, count = np.abs(wanted), len(wanted)
    meant = (directions(directions(wanted) + ways) * speeds)[ones]
    sines = np.minimum((2 * RADIUS + ELBOW * ~is_mate) / distances, 1.0)
    own, theirs = meant * normals.conj(), velocities[others] * normals.conj()
    notice = np.clip((theirs - own).real * FORESIGHT, ELBOW, SIGHT - 2 * RADIUS)
    nearness = (1.0 - (distances - 2 * RADIUS) / notice) * (own.real < 0.0)
    # Nobody tries to get round one who is held up on the same way.
    is_held_up = (velocities * wanted.conj()).real < HELD_UP * speeds**2
    nearness *= ~(
        is_held_up[others]
        & (((wanted[ones] * wanted[others].conj()).real > 0.0) | (goals[ones] == goals[others]))
    )
    nearness *= ~(is_held_up[ones] & (goals[ones] == goals[others]))
    sides = (own - theirs).imag + LANE_BIAS * np.maximum(theirs.real, 0.0) + KEEP_RIGHT
    # One who stands too near to a wall to leave a way through is passed on the open side.
    is_shut = np.abs(walls) < 3 * RADIUS + SKIN
    sides = np.where(is_shut[others], -(np.where(is_shut, walls, 0.0)[others] * normals.conj()).imag, sides)
    changes = veer(normals, sines, meant - velocities[others], nearness, sides)
    threats = np.maximum(np.bincount(ones, changes != 0.0, count), 1.0)
    return directions(wanted + GAIN * sums(ones, changes, count) / np.sqrt(threats)) * speeds


def in_file(near: NeighbourPairs, ways: Plan, speeds: Floats, velocities: Plan, ranks: Floats) -> Plan:
    """Slows each to the gap ahead over the time gap. One with the right of way still edges forward."""
    own = -near.normals * ways[near.ones].conj() * near.distances
    rows = ((own.real > 0.0) & (np.abs(own.imag) < 2 * RADIUS + SKIN)).nonzero()[0]
    ones, others, speeds = near.ones[rows], near.others[rows], speeds.copy()
    # One who only has a shoulder in the way is passed, at up to twice their speed.
    beside = (velocities[others] * ways[ones].conj()).real * (np.abs(own.imag[rows]) > FILE)
    least = np.maximum(2 * beside, EDGING * (ranks[ones] < ranks[others]))
    np.minimum.at(speeds, ones, np.maximum((near.distances[rows] - 2 * RADIUS - QUEUE) / TIME_GAP, least))
    return ways * speeds


def kept_apart(near: NeighbourPairs, velocities: Plan, ranks: Floats, limits: Sequence[Limits]) -> Plan:
    """The nearest velocities with which nobody runs into another, or breaks a limit."""
    ones, others, normals, distances = take(near, (near.distances < 2 * RADIUS + 0.3).nonzero()[0])
    shares = np.where(
        ranks[ones] < ranks[others], 1 - YIELDING, np.where(ranks[ones] > ranks[others], YIELDING, 0.5)
    )
    least = (2 * RADIUS + SKIN - distances) / CUSHION
    for _ in range(PASSES):
        lacks = np.maximum(least - ((velocities[ones] - velocities[others]) * normals.conj()).real, 0.0)
        velocities = velocities + sums(ones, normals * (lacks * shares), len(velocities))
        for rows, outward, lowest in limits:
            velocities[rows] = limited(velocities[rows], outward, lowest)
        if lacks.max(initial=0.0) < 0.02:
            break
    return velocities * (FASTEST / np.maximum(np.abs(velocities), FASTEST))
