"""Tells the edge of a network from its dead ends, which drivers keep out of."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from .carriageways import Arm
from .edges import groups_of

INSIDE = 8.0  # car lengths within the convex outline of the roads, from which a free end is not at their edge
COMPASS = np.array([wave(np.linspace(0.0, 2 * np.pi, 72, endpoint=False)) for wave in (np.cos, np.sin)])


class DeadEnd(NamedTuple):
    road: int
    point: Floats
    is_closed: bool  # It is an end that could be opened. If not, the road meets others, which all lead in.


def find_dead_ends(
    onward: Mapping[Arm, Sequence[Arm]], stuck: Collection[Arm], size: float
) -> tuple[set[Arm], set[Arm]]:
    """The carriageways that lead only to dead ends, and those that begin at one.

    `onward` has the ways on from each carriageway. The `stuck` have none, although they end at other roads.
    """
    groups = groups_of(
        max(max(arm.link.nodes) for arm in onward) + 1, (a.link.nodes for a in onward if a.node >= 0)
    )
    parts, fed = defaultdict(list), {arm for own in onward.values() for arm in own}
    for arm in (arm for arm in onward if arm.node >= 0):
        parts[groups[arm.node]].append(arm)
    unused, unfed = set[Arm](), set[Arm]()
    for own in parts.values():
        outline = np.max([(arm.route.points @ COMPASS).max(axis=0) for arm in own], axis=0)
        starts, ends = {arm for arm in own if arm not in fed}, {arm for arm in own if not onward[arm]}
        # If roads are left with no traffic, or with only a way in or a way out, their inner ends stay open.
        for depth in (INSIDE * size, np.inf):
            shut = {arm for arm in starts if _is_closed(arm, outline, depth)}
            dead = {arm for arm in ends if arm in stuck or _is_closed(arm.opposite, outline, depth)}
            while more := {arm for arm in {*own} - ends - dead if dead.issuperset(onward[arm])}:
                dead |= more
            if len(dead) < len(own) and bool(starts - shut - dead) == bool(ends - dead):
                break
        unused, unfed = unused | dead, unfed | shut
    return unused, unfed


def _is_closed(arm: Arm, outline: Floats, depth: float) -> bool:
    """At its start."""
    if arm.road.ends != "AUTO":
        return arm.road.ends == "CLOSED"
    # A one-way road is seldom meant as a dead end, so it has to end twice as far in.
    depth *= 1 if arm.lanes and arm.opposite.lanes else 2
    return bool((outline - arm.route.points[0] @ COMPASS).min() > depth)
