"""Cuts centre lines into links, which run from one meeting of roads to the next."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import inf, isfinite, radians
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, ranges
from ...filters import points_at
from ...path.route import Line
from ...tolerances import TINY
from .edges import groups_of, near_pairs, place_text

MAX_ROADS, MAX_ROAD_LENGTH, MAX_LANES_EACH_WAY = 5000, 200_000.0, 8  # The length is in m, of all lanes.
SHARP = radians(50)  # A road that turns by more within one turning radius has a corner there.
# These are in car lengths.
PIECE = 0.5  # the longest piece in which a line is searched for meetings
TOUCHING = 0.25  # Places that are nearer are one, and an end this near to another road's kerb meets it.
LEVEL = 0.55  # Roads that are more apart in height pass over each other.


class Road(NamedTuple):
    """A centre line. Its lanes lie side by side, as many to one side of it as to the other."""

    line: Line
    forward_lanes: int = 1
    backward_lanes: int = 1
    lane_width: float = 3.5  # m
    speed: float = 13.9  # m/s; the limit
    priority: int = 0  # Where roads meet, the lower gives way.
    ends: str = "AUTO"  # Cars come and go by its free ends if OPEN, never if CLOSED, and else at the edge.

    @property
    def half_width(self) -> float:
        return (self.forward_lanes + self.backward_lanes) * self.lane_width / 2

    def reversed(self) -> "Road":
        line = self.line.reversed()
        return self._replace(line=line, forward_lanes=self.backward_lanes, backward_lanes=self.forward_lanes)


class RoadError(ValueError):
    """Its text continues a sentence that starts with the road."""

    def __init__(self, road: int, fault: str) -> None:
        super().__init__(fault)
        self.road = road


class RoadLink(NamedTuple):
    road: Road  # with the link's own part of the line
    nodes: tuple[int, int]  # at its start and at its end; -1 if it is closed and meets nothing
    owners: tuple[int, ...]

    def reversed(self) -> "RoadLink":
        return RoadLink(self.road.reversed(), (self.nodes[1], self.nodes[0]), self.owners[::-1])


def check_roads(roads: Sequence[Road]) -> None:
    total = 0.0
    for index, (line, forward, backward, width, speed, _, ends) in enumerate(roads):
        if not (len(line.points) and np.isfinite(line.points).all()):
            raise RoadError(index, "has no points, or one that is not a finite number")
        total += line.length * (forward + backward)
        faults = {
            "has no lanes": forward + backward < 1 or min(forward, backward) < 0,
            f"has more than {MAX_LANES_EACH_WAY} lanes one way": max(forward, backward) > MAX_LANES_EACH_WAY,
            "has no lane width or no speed": not (isfinite(width) and width > 0.0 and speed > 0.0),
            "has ends that are not AUTO, OPEN or CLOSED": ends not in ("AUTO", "OPEN", "CLOSED"),
            "has no length, seen from above,": line.length < TINY,
            f"is past the limit of {MAX_ROADS:,} roads": index >= MAX_ROADS,
            f"is past the limit of {MAX_ROAD_LENGTH / 1000:.0f} km of lanes": total > MAX_ROAD_LENGTH,
        }
        for fault in filter(faults.get, faults):
            raise RoadError(index, f"{fault} at {place_text(line.points[0])}")


def links_of(roads: Sequence[Road], size: float, radius: float) -> list[RoadLink]:
    """For cars of that length and that turning radius."""
    cuts, nodes = _meetings(roads, size)
    links: dict[object, RoadLink] = {}
    for index, road in enumerate(roads):
        own, length = sorted(cuts[index]), road.line.length
        if not own:
            links[index] = RoadLink(road, (-1, -1), (index,))
        elif road.line.closed:
            own.append((own[0][0] + length, own[0][1]))
        for (first, one), (last, other) in pairwise(own):
            if nodes[one] != nodes[other] or last - first > 4 * road.half_width + size:
                part = road._replace(line=road.line.part(first, last))
                link = RoadLink(part, (nodes[one], nodes[other]), (index,))
                # A road that was drawn twice is one road.
                twice = (
                    link.nodes,
                    *np.rint(part.line.point_at(0.5) / size / TOUCHING),
                    part.forward_lanes > 0,
                )
                links.setdefault(twice, link)
    joined = _joined(_without_overshoots(list(links.values()), size))
    if not joined:
        raise RoadError(0, f"is too short to drive on at {place_text(roads[0].line.points[0])}")
    numbers = iter(range(len(nodes), 1 << 30))
    return [part for link in joined for part in _cut_at_corners(link, radius, numbers)]


def _meetings(roads: Sequence[Road], size: float) -> tuple[dict[int, list[tuple[float, int]]], list[int]]:
    """For each road, the arc length and the number of each of its cuts; and for each number, its node."""
    tables, touching = [], TOUCHING * size
    for index, road in enumerate(roads):
        corners, arc_lengths = road.line.measured()
        counts = np.ceil(np.diff(arc_lengths) / (PIECE * size)).astype(np.intp)
        sides, parts = ranges(0 * counts, counts)
        places = np.append(
            arc_lengths[sides] + np.diff(arc_lengths)[sides] * parts / counts[sides], arc_lengths[-1]
        )
        points = points_at(corners, arc_lengths, places)
        tables.append((np.full(len(sides), index), places[:-1], points[:-1], np.diff(points, axis=0)))
    owners, starts, firsts, ways = map(np.concatenate, zip(*tables, strict=True))
    lengths, middles = np.hypot(*ways.T[:2]), firsts + ways / 2
    reaches = np.array([road.half_width for road in roads]) + touching
    laps = np.array([road.line.length if road.line.closed else inf for road in roads])
    cuts: dict[int, list[tuple[float, int]]] = defaultdict(list)
    points_cut: list[Floats] = []

    def cut(piece: int, share: float) -> int:
        cuts[int(owners[piece])].append((float(starts[piece] + share * lengths[piece]), len(points_cut)))
        points_cut.append(firsts[piece] + share * ways[piece])
        return len(points_cut) - 1

    def cross(a: Floats, b: Floats) -> Floats:
        return a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]

    one, other = near_pairs(middles, middles, 1.01 * PIECE * size)
    along, area = np.abs(starts[one] - starts[other]), cross(ways[one], ways[other])
    apart = (owners[one] != owners[other]) | (np.minimum(along, laps[owners[one]] - along) > 2 * size)
    kept = apart & (one < other) & (np.abs(area) > 1e-3 * lengths[one] * lengths[other])
    one, other, area = one[kept], other[kept], area[kept]
    offsets = firsts[other] - firsts[one]
    shares = np.array([cross(offsets, ways[other]), cross(offsets, ways[one])]) / area
    rises = offsets[:, 2] + shares[1] * ways[other, 2] - shares[0] * ways[one, 2]
    met = (np.abs(shares - 0.5) < 0.5 + 1e-6).all(axis=0) & (np.abs(rises) < LEVEL * size)
    shares = shares.clip(0.0, 1.0)
    same = [(cut(one[i], shares[0, i]), cut(other[i], shares[1, i])) for i in met.nonzero()[0]]

    bounds = owners.searchsorted(np.arange(len(roads) + 1))
    opened = [index for index, road in enumerate(roads) if not road.line.closed]
    ends = [
        (bounds[i] + last * (bounds[i + 1] - 1 - bounds[i]), float(last)) for i in opened for last in (0, 1)
    ]
    numbers = [cut(*end) for end in ends]
    tips = np.array([points_cut[number] for number in numbers]).reshape(-1, 3)
    near, pieces = near_pairs(tips, middles, reaches.max() + PIECE * size)
    groups = np.split(pieces, near.searchsorted(np.arange(1, len(ends))))
    for (piece, last), number, tip, found in zip(ends, numbers, tips, groups, strict=False):
        shares = (((tip - firsts[found]) * ways[found])[:, :2].sum(axis=1) / lengths[found] ** 2).clip(
            0.0, 1.0
        )
        offsets = firsts[found] + shares[:, None] * ways[found] - tip
        distances, along = (
            np.hypot(*offsets.T[:2]),
            np.abs(starts[found] - starts[piece] - last * lengths[piece]),
        )
        apart = (owners[found] != owners[piece]) | (along > 2 * (reaches[owners[piece]] + size))
        distances[~apart | (np.abs(offsets[:, 2]) > LEVEL * size)] = inf
        # An end that lies on another line, as in a map, is where it was meant to be.
        fits = distances < (touching if distances.min() < touching / 10 else reaches[owners[found]])
        for road_met in np.unique(owners[found][fits]):
            nearest = np.where(owners[found] == road_met, distances, inf).argmin()
            same.append((number, cut(found[nearest], shares[nearest])))

    places = np.array(points_cut).reshape(-1, 3)
    one, other = near_pairs(places, places, touching)
    level = np.abs(places[one, 2] - places[other, 2]) < LEVEL * size
    return cuts, groups_of(
        len(places), [*same, *zip(one[level].tolist(), other[level].tolist(), strict=True)]
    )


def _at_nodes(links: Sequence[RoadLink]) -> dict[int, list[int]]:
    found = defaultdict(list)
    for index, link in enumerate(links):
        for node in link.nodes:
            found[node].append(index)
    return found


def _without_overshoots(links: list[RoadLink], size: float) -> list[RoadLink]:
    """A line that ends within the road that it has crossed was meant to end on it."""
    at_nodes, kept = _at_nodes(links), []
    for link in links:
        fewest, most = sorted((at_nodes[node] for node in link.nodes), key=len)
        reach = max(links[index].road.half_width for index in most) + TOUCHING * size
        if len(fewest) > 1 or link.road.line.length > reach:
            kept.append(link)
    return kept


def _joined(links: list[RoadLink]) -> list[RoadLink]:
    """Two links that are alike, and meet nothing but each other, become one."""
    kept, successors = dict(enumerate(links)), list(range(len(links)))
    for node, meeting in _at_nodes(links).items():
        if node < 0 or len(meeting) != 2:
            continue
        for end, index in enumerate(meeting):
            while successors[index] != index:
                index = successors[index]
            meeting[end] = index
        one, other = (kept[index] for index in meeting)
        if one is other:
            closed = one.road._replace(line=Line(one.road.line.points, True))
            kept[meeting[0]] = RoadLink(closed, (-1, -1), one.owners)
            continue
        one, other = (
            one if one.nodes[1] == node else one.reversed(),
            other if other.nodes[0] == node else other.reversed(),
        )
        if one.road[1:] == other.road[1:]:
            # The ends may have missed each other, and the gap must not become a corner.
            first, second = one.road.line.points, other.road.line.points
            line = Line(np.vstack([first[:-1], (first[-1] + second[0]) / 2, second[1:]]), False)
            owners = tuple(dict.fromkeys(one.owners + other.owners))
            kept[meeting[0]] = RoadLink(one.road._replace(line=line), (one.nodes[0], other.nodes[1]), owners)
            successors[meeting[1]] = meeting[0]
            del kept[meeting[1]]
    return list(kept.values())


def _cut_at_corners(link: RoadLink, radius: float, numbers: Iterator[int]) -> Iterator[RoadLink]:
    """A corner becomes a node, so that each lane takes it on an arc of its own, as at a junction."""
    line = link.road.line
    corners, arc_lengths = line.measured(laps=2)
    x, y = np.diff(corners[:, :2], axis=0).T
    headings, places, length = np.unwrap(np.arctan2(y, x)), arc_lengths[1:-1], line.length
    before, after = places.searchsorted([places - radius / 2, places + radius / 2])
    turns = np.abs(headings[after] - headings[before])
    found: list[float] = []
    for index in np.argsort(-(turns + np.abs(np.diff(headings))), kind="stable")[: len(places)]:
        place = float(places[index]) % length
        gaps = [abs(place - each) for each in (*found, *(() if line.closed else (0.0,)))]
        if turns[index] > SHARP and all(radius / 2 < gap < length - radius / 2 for gap in gaps):
            found.append(place)
    if not found:
        yield link
        return
    cuts = [(place, next(numbers)) for place in sorted(found)]
    if line.closed:
        cuts.append((cuts[0][0] + length, cuts[0][1]))
    else:
        cuts = [(0.0, link.nodes[0]), *cuts, (length, link.nodes[1])]
    for (first, one), (last, other) in pairwise(cuts):
        yield RoadLink(link.road._replace(line=line.part(first, last)), (one, other), link.owners)
