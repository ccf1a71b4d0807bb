"""An edge of the lane graph, and the geometry that building the graph needs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from heapq import heappop, heappush
from math import atan2, inf, nan, pi, tau
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Integers, ranges
from ...filters import arc_lengths_of

ROUND = 0.86  # 4π·area / perimeter² of a roundabout at the least. A square has 0.79, and a circle 1.
LONGEST_RING = 110.0  # car lengths
RING_RANK = 1e6  # A roundabout goes before any road.


class LaneError(ValueError):
    """Its text continues a sentence that starts with the lane."""

    def __init__(self, lane: int, fault: str) -> None:
        super().__init__(fault)
        self.lane = lane


class Edge(NamedTuple):
    """A stretch of lane without a fork or a join, or a turn from one such stretch to another."""

    points: Floats  # (N, 3), evenly spaced, in the direction of travel
    owners: tuple[int, ...]  # the indices of the roads or drawn lanes that it comes from
    successors: tuple[int, ...] = ()  # Without any, cars leave the network at its end.
    is_turn: bool = False
    side: float = 0.0  # its drivers' indicator: -1 is left, and 1 is right. A drawn lane has NaN.
    rank: float = nan  # Where two edges meet, the lower rank gives way. NaN neither does nor is given it.
    speed: float = inf  # m/s; the limit
    share: float = 1.0  # how often drivers choose it, beside the other ways
    outer: int = -1  # the lane to change to toward the kerb, if there is one
    inner: int = -1  # and toward the middle of the road
    ring: int = -1  # which roundabout or closed lane it is a part of
    merges: bool = False  # whether it takes a lane that ends into one that goes on
    leaves_dead_end: bool = False  # If so, no car comes into the network by it.


def heading_of(first: Floats, second: Floats) -> float:
    return atan2(second[1] - first[1], second[0] - first[0])


def wrapped(angle: float) -> float:
    return (angle + pi) % tau - pi


def place_text(point: Floats) -> str:
    return f"X {round(point[0])} m, Y {round(point[1])} m"


def near_pairs(points: Floats, others: Floats, reach: float) -> tuple[Integers, Integers]:
    """Each of `points` with each of `others` that is within reach of it, seen from above."""
    if not (len(points) and len(others)):
        return np.empty(0, np.intp), np.empty(0, np.intp)
    corner = np.minimum(points[:, :2].min(axis=0), others[:, :2].min(axis=0))
    own, theirs = (((each[:, :2] - corner) // reach).astype(np.int64) + 1 for each in (points, others))
    rows = max(own[:, 1].max(), theirs[:, 1].max()) + 2
    keys = theirs[:, 0] * rows + theirs[:, 1]
    order = keys.argsort(kind="stable")
    middles = ((own[:, :1] + (-1, 0, 1)) * rows + own[:, 1:2]).ravel()
    one, other = ranges(*keys[order].searchsorted([middles - 1, middles + 2]))
    one, other = one // 3, order[other]
    near = np.hypot(points[one, 0] - others[other, 0], points[one, 1] - others[other, 1]) <= reach
    return one[near], other[near]


def groups_of(count: int, pairs: Iterable[tuple[int, int]]) -> list[int]:
    """For each item, the least of those that the pairs connect it to."""
    parents = list(range(count))

    def root(item: int) -> int:
        while parents[item] != item:
            parents[item] = parents[parents[item]]
            item = parents[item]
        return item

    for pair in pairs:
        first, second = sorted(map(root, pair))
        parents[second] = first
    return [root(item) for item in range(count)]


def shortest_ways(
    first: int, successors: Callable[[int], Iterable[int]], lengths: Sequence[float], reach: float
) -> Iterator[tuple[float, tuple[int, ...]]]:
    """The shortest way to each item that begins within reach of the end of `first`, nearest first."""
    waiting: list[tuple[float, tuple[int, ...]]] = sorted((0.0, (each,)) for each in successors(first))
    seen = set()
    while waiting:
        distance, way = heappop(waiting)
        if way[-1] not in seen:
            seen.add(way[-1])
            yield distance, way
            if (beyond := distance + lengths[way[-1]]) < reach:
                for each in successors(way[-1]):
                    heappush(waiting, (beyond, (*way, each)))


def find_rings(lines: Sequence[Floats], successors: Sequence[Sequence[int]], size: float) -> list[int]:
    """For each line, the first line of the small, round loop that it is a part of, or -1."""
    lengths, rings = [float(arc_lengths_of(line)[-1]) for line in lines], [-1] * len(lines)
    for first in range(len(lines)):
        ways = shortest_ways(first, successors.__getitem__, lengths, LONGEST_RING * size * (rings[first] < 0))
        loop = next((way for _, way in ways if way[-1] == first), ())
        if loop and all(rings[each] < 0 for each in loop):
            x, y = (np.concatenate([lines[each] for each in loop]) - lines[first][0]).T[:2]
            area = abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2
            if 2 * tau * area > ROUND * sum(lengths[each] for each in loop) ** 2:
                for each in loop:
                    rings[each] = first
    return rings
