"""Makes edges of lanes that are drawn one by one.

Where two lanes run together, only one is kept. A tie takes cars from one kept stretch to another: where lanes
come together or part, and where one ends or starts on another.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from math import cos, nan, radians, tan
from typing import NamedTuple

import numpy as np

from ...arrays import Integers
from ...path.route import Line, Route
from ...path.tolerances import SAMPLES_PER_SIZE
from ...tolerances import TINY
from .edges import RING_RANK, Edge, LaneError, find_rings, groups_of, near_pairs, wrapped
from .turns import Gate, curve_between

TOGETHER, GLANCING, SHARPEST_JOIN = (cos(radians(each)) for each in (25, 45, 100))
# These are in car lengths.
TURNING_RADIUS = 1.2
JOINED = 0.25  # Lanes that are nearer to each other than this touch.
LEVEL = 0.4  # unless they are more apart in height
SHORTEST_RUN = 2.0  # Lanes that touch for less only cross.
EASING = (0.6, 3.0)  # the least and the most that a tie takes on each side to make up for a gap
SWEEP, LONGEST_SWEEP = 0.7, 7.0  # what it may take times its angle in radians, and at all


class Tie(NamedTuple):
    start: int  # a sample
    end: int
    lane: int  # whose cars take it
    rank: float = 1.0  # That of a lane is 1.


def drawn_edges(lines: Sequence[Line], size: float) -> list[Edge]:
    """For cars of that length."""
    routes = []
    for index, line in enumerate(lines):
        try:
            routes.append(Route(line, size, TURNING_RADIUS * size))
        except ValueError as error:
            raise LaneError(index, str(error)) from error
    return _with_rings(_DrawnLanes(routes, size).edges(), size) if routes else []


class _DrawnLanes:
    def __init__(self, routes: Sequence[Route], size: float) -> None:
        self._routes, self._size = routes, size
        self._points = np.concatenate([np.column_stack([r.points, r.drawn[:, 2]]) for r in routes])
        self._headings = np.concatenate([route.headings for route in routes])
        self._firsts = np.cumsum([0, *(len(route.points) for route in routes)])
        self._lanes = np.arange(len(routes)).repeat(np.diff(self._firsts))
        self._hosts = np.full(len(self._points), -1)  # the kept sample that stands for each
        self._runs: list[Integers] = []  # the kept stretches; a closed one ends with its first sample
        self._ties: list[Tie] = []
        one, other = near_pairs(self._points, self._points, JOINED * size)
        offsets = self._points[one] - self._points[other]
        apart = (self._lanes[one] != self._lanes[other]) | (np.abs(one - other) > 3 * SAMPLES_PER_SIZE)
        kept = (apart & (np.abs(offsets[:, 2]) < LEVEL * size)).nonzero()[0]
        kept = kept[np.lexsort((np.hypot(*offsets[kept].T[:2]), one[kept]))]
        self._near = one[kept], other[kept]  # by sample, and then nearest first
        for lane in sorted(range(len(routes)), key=lambda i: (not routes[i].closed, -routes[i].length)):
            self._lay(lane)
        self._places = np.full((2, len(self._points)), -1)  # the run of each kept sample, and where in it
        for index, run in enumerate(self._runs):
            self._places[0, run[::-1]], self._places[1, run[::-1]] = index, np.arange(len(run))[::-1]
        for run in self._runs:
            if run[0] != run[-1]:
                self._tie_end(int(run[-1]), onward=True)
                self._tie_end(int(run[0]), onward=False)

    def _touching(self, first: int, last: int, cosine: float) -> tuple[Integers, Integers]:
        """The samples in a range, each with the kept ones that it touches at no greater angle."""
        one, other = (each[slice(*self._near[0].searchsorted([first, last]))] for each in self._near)
        kept = (self._hosts[other] == other) & (np.cos(self._headings[one] - self._headings[other]) > cosine)
        return one[kept], other[kept]

    def _lay(self, lane: int) -> None:
        first, last = self._firsts[lane : lane + 2]
        samples, shortest = np.arange(first, last), SHORTEST_RUN * SAMPLES_PER_SIZE
        one, other = self._touching(first, last, TOGETHER)
        hosts, (touching, nearest) = samples.copy(), np.unique(one, return_index=True)
        hosts[touching - first] = other[nearest]
        if self._routes[lane].closed:  # It is turned to start where it first meets another, if it does.
            turn = int(np.diff(hosts == samples).argmax()) + 1 if len(touching) else 0
            samples, hosts = (np.roll(each[:-1], -turn) for each in (samples, hosts))
        for part in np.split(np.arange(len(hosts)), np.diff(hosts == samples).nonzero()[0] + 1):
            if len(part) < shortest:
                hosts[part] = samples[part]
        parts = np.split(np.arange(len(hosts)), np.diff(self._lanes[hosts]).nonzero()[0] + 1)
        parts = [part for part in parts if len(part) > SAMPLES_PER_SIZE] or [max(parts, key=len)]
        for part in parts:
            self._hosts[samples[part]] = hosts[part]
            if hosts[part[0]] == samples[part[0]]:
                is_loop = self._routes[lane].closed and len(parts) == 1
                self._runs.append(samples[np.append(part, part[0]) if is_loop else part])
        for before, after in pairwise([*parts, *parts[: self._routes[lane].closed]]):
            start, end, onward = hosts[[before[-1], after[0], after[-1]]].tolist()
            if self._lanes[start] != self._lanes[end]:
                # Of two lanes that come together, the one that then ends gives way.
                ends = (
                    self._firsts[self._lanes[end] + 1] - onward < SAMPLES_PER_SIZE and after is not parts[-1]
                )
                self._tie(Tie(start, end, lane, 1.0 if self._lanes[end] == lane else 2.0 * ends))

    def _tie_end(self, tip: int, onward: bool) -> None:
        """To each lane that takes over from there, and to the straightest of those that pass by."""
        if tip != self._firsts[self._lanes[tip] + onward] - onward:
            return
        found = self._touching(tip, tip + 1, SHARPEST_JOIN)[1]
        meeting, passing = [], []
        for other in found[np.unique(self._places[0, found], return_index=True)[1]].tolist():
            before, after = self._room(other)[:: 1 if onward else -1]
            if before < SAMPLES_PER_SIZE and after > before:
                meeting.append(other)
            elif after >= SAMPLES_PER_SIZE:
                passing.append((cos(self._headings[other] - self._headings[tip]), other))
        ties = [(other, 1.0) for other in meeting]
        if passing and (not meeting or max(passing)[0] > GLANCING):
            ties.append((max(passing)[1], 0.0 if onward else 1.0))
        for other, rank in ties:
            self._tie(Tie(tip if onward else other, other if onward else tip, int(self._lanes[tip]), rank))

    def _room(self, sample: int) -> tuple[int, int]:
        """How many samples its run has before it and after it."""
        index, place = self._places[:, sample].tolist()
        run = self._runs[index]
        return (len(run) // 2,) * 2 if run[0] == run[-1] else (place, len(run) - 1 - place)

    def _tie(self, tie: Tie) -> None:
        def is_at(one: int, other: int) -> bool:
            apart = np.hypot(*(self._points[one] - self._points[other])[:2])
            return self._lanes[one] == self._lanes[other] and apart < SHORTEST_RUN * self._size

        if not any(is_at(each.start, tie.start) and is_at(each.end, tie.end) for each in self._ties[::-1]):
            self._ties.append(tie)

    def _cuts(self, tie: Tie) -> list[tuple[int, int]]:
        """The run and the place at which it leaves, and at which it arrives."""
        turn = abs(wrapped(self._headings[tie.end] - self._headings[tie.start]))
        gap = np.hypot(*(self._points[tie.end] - self._points[tie.start])[:2]) / self._size
        reach = TURNING_RADIUS * tan(turn / 2) + np.clip(gap / max(turn, 0.1), *EASING)

        def cuts(reach: float) -> list[tuple[int, int]]:
            found = []
            for sample, way in ((tie.start, -1), (tie.end, 1)):
                index, place = self._places[:, sample].tolist()
                run, room = self._runs[index], self._room(sample)[way > 0]
                place += way * min(round(reach * SAMPLES_PER_SIZE), int(0.45 * room))
                found.append((index, place % (len(run) - 1) if run[0] == run[-1] else place))
            return found

        # Two straight lanes at a slight angle get a long, fast curve, as a slip road has.
        gentle = cuts(max(reach, min(SWEEP / (turn + TINY), LONGEST_SWEEP)))
        bends = (
            self._headings[[self._runs[index][place] for index, place in gentle]] - self._headings[[*tie[:2]]]
        )
        passes = max(min(self._room(sample)) for sample in tie[:2]) >= SAMPLES_PER_SIZE
        return gentle if passes and np.abs(bends).max() < turn / 4 else cuts(reach)

    def edges(self) -> list[Edge]:
        cuts, guests = defaultdict[int, set[int]](set), defaultdict(set)
        for sample in (
            ((self._hosts >= 0) & (self._hosts != np.arange(len(self._hosts)))).nonzero()[0].tolist()
        ):
            guests[int(self._hosts[sample])].add(int(self._lanes[sample]))
        ends, parts = [], []  # the first and last sample of each edge, and the edge
        open_ends = {int(run[end]) for run in self._runs for end in (0, -1)}
        for tie in self._ties:
            samples = []
            for index, place in self._cuts(tie):
                place = next((each for each in sorted(cuts[index]) if abs(each - place) < 4), place)
                cuts[index].add(place)
                samples.append(int(self._runs[index][place]))
            for sample, end in ((tie.start, -1), (tie.end, 0)):
                if self._room(sample)[-end] < SAMPLES_PER_SIZE:
                    open_ends.discard(int(self._runs[self._places[0, sample]][end]))
            start, last = (Gate(self._points[each], float(self._headings[each])) for each in samples)
            points, share = (
                curve_between(start, last, self._size / SAMPLES_PER_SIZE),
                3 + start.way @ last.way,
            )
            ends.append((samples[0], samples[1]))
            parts.append(Edge(points, (tie.lane,), is_turn=True, rank=tie.rank, share=float(share) / 4))
        for index, run in enumerate(self._runs):
            places, count = sorted(cuts[index]), len(run) - 1
            if run[0] == run[-1]:
                run, places = np.append(run, run[1:]), places or [0]
                places.append(places[0] + count)
            else:
                places = sorted({0, *places, count})
            for first, last_place in pairwise(places):
                own = run[first : last_place + 1]
                owners = (
                    {each for sample in own.tolist() for each in guests.get(sample, ())} if guests else ()
                )
                ends.append((int(own[0]), int(own[-1])))
                parts.append(Edge(self._points[own], (int(self._lanes[own[0]]), *sorted(owners)), rank=1.0))
        return _linked(parts, ends, open_ends)


def _linked(edges: list[Edge], ends: list[tuple[int, int]], open_ends: set[int]) -> list[Edge]:
    """It leaves out the stubs that ties have cut off, which would be ways in and out in mid-road."""
    while True:
        firsts, lasts = ({*each, *open_ends} for each in zip(*ends, strict=True))
        kept = [index for index, (first, last) in enumerate(ends) if first in lasts and last in firsts]
        if len(kept) in (0, len(ends)):
            break
        edges, ends = [edges[index] for index in kept], [ends[index] for index in kept]
    leaving = defaultdict(list)
    for index, (first, _) in enumerate(ends):
        leaving[first].append(index)
    return [
        edge._replace(successors=tuple(leaving[last]), side=nan)
        for edge, (_, last) in zip(edges, ends, strict=True)
    ]


def _with_rings(edges: list[Edge], size: float) -> list[Edge]:
    """A ring is a small, round loop, or one of any shape that has no way out."""
    rings = find_rings([edge.points for edge in edges], [edge.successors for edge in edges], size)
    looping = {index for index, edge in enumerate(edges) if len(edge.successors) == 1 and rings[index] < 0}
    while True:
        reached = {edges[index].successors[0] for index in looping}
        kept = {index for index in looping & reached if edges[index].successors[0] in looping}
        if kept == looping:
            break
        looping = kept
    loops = groups_of(len(edges), ((index, edges[index].successors[0]) for index in looping))
    rings = [loops[index] if index in looping else ring for index, ring in enumerate(rings)]
    return [e._replace(ring=r, rank=RING_RANK) if r >= 0 else e for e, r in zip(edges, rings, strict=True)]
