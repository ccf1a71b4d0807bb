"""Makes lanes, turns and junctions of centre lines.

Nodes that are too close for a car to wait between them are one junction, as where a dual carriageway crosses.
Everything is worked out for driving on the right; for the left, the roads and the result are mirrored.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from math import cos, inf, radians
from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...path.route import Line
from ...path.tolerances import SAMPLES_PER_SIZE
from ...vectors import Vec3
from .carriageways import SHARPEST, Arm, arms_of
from .dead_ends import DeadEnd, find_dead_ends
from .edges import RING_RANK, Edge, groups_of, near_pairs, place_text, shortest_ways
from .links import Road, RoadError, check_roads, links_of
from .signals import Approach, Junction, StopLine, phases_of
from .turns import Gate, can_steer, curve_along, curve_between, evenly

USUAL_LENGTH = 4.5  # m of a car, and about the wheelbase of a lorry
NARROWEST_LANE = 2.5  # m; a network with narrower lanes is a scale model, with cars to match
TURNING_RADIUS = 1.45  # wheelbases
STRAIGHT = radians(40)  # A lesser turn is going straight on.
U_TURN = radians(155)  # all turns on one way through a junction together
WIDENINGS, WIDENING = 3, 1.3  # how often, and by what factor, a junction grows for a turn that is too tight
LONGEST_WAY = 30.0  # car lengths through one junction
STRAYING = 0.55  # car lengths by which a turn may leave the roads that it follows
MIRROR = np.array((1.0, -1.0, 1.0))


class Movement(NamedTuple):
    """A way through a junction: the carriageway that leads in, any within it, and the one that leads out."""

    arms: tuple[Arm, ...]
    turn: float  # rad to the left in all

    @property
    def keeps_road(self) -> bool:
        return bool(set(self.arms[0].link.owners) & set(self.arms[-1].link.owners))

    @property
    def effort(self) -> float:
        """Least for the way that a driver would call straight on."""
        return (
            0.0
            if self.arms[0].ring == self.arms[-1].ring >= 0
            else abs(self.turn) / (1 + 2 * self.keeps_road)
        )


def car_length(roads: Sequence[Road]) -> float:
    """That of the cars which the roads are laid out for, and the least wheelbase that their turns suit."""
    return USUAL_LENGTH * min(max((road.lane_width for road in roads), default=inf) / NARROWEST_LANE, 1.0)


class Network:
    """Its turns suit vehicles of up to that `wheelbase`, in metres, and never less than a lorry's."""

    is_constant = True

    def __init__(self, roads: Sequence[Road], left_hand: bool = False, wheelbase: float = 0.0) -> None:
        check_roads(roads)
        self.roads, self.left_hand = tuple(roads), left_hand
        self.edges: list[Edge] = []
        self.junctions: list[Junction] = []
        self.dead_ends: list[DeadEnd] = []
        self.kerbs: list[tuple[tuple[int, ...], Floats]] = []  # the roads, and the line as its traffic runs
        if roads:
            flip = MIRROR if left_hand else np.ones(3)
            mirrored = [road._replace(line=Line(road.line.points * flip, road.line.closed)) for road in roads]
            _Builder(self, mirrored, wheelbase, flip).build()

    def straight_on(self, point: Floats, way: Floats) -> Line:
        """The lane nearest to a point among those that run that way, and all that follows straight on."""

        def cost(edge: Edge) -> float:
            distances = np.linalg.norm(edge.points[1:] - point, axis=1)
            side = np.diff(edge.points[:, :2], axis=0)[distances.argmin()]
            return float(distances.min() - NARROWEST_LANE * side @ way / np.hypot(*side))

        route = [min(range(len(self.edges)), key=lambda index: cost(self.edges[index]))]
        while (onward := self.edges[route[-1]].successors) and len(set(route)) == len(route):
            route.append(max(onward, key=lambda index: self.edges[index].share))
        is_loop = len(route) > 1 and route[-1] == route[0]
        return Line(
            np.concatenate([self.edges[index].points[:-1] for index in dict.fromkeys(route)]), is_loop
        )

    def nearest_junction(self, point: Vec3) -> int | None:
        return int(np.linalg.norm(self._centers - point, axis=1).argmin()) if self.junctions else None

    @cached_property
    def _centers(self) -> Floats:
        return np.array([each.center for each in self.junctions])


class _Builder:
    def __init__(self, network: Network, roads: Sequence[Road], wheelbase: float, flip: Floats) -> None:
        self._network, self._edges, self._flip = network, network.edges, flip
        self._size = car_length(roads)
        self._wheelbase, self._spacing = max(wheelbase, self._size), self._size / SAMPLES_PER_SIZE
        radius = TURNING_RADIUS * self._wheelbase
        self._arms, self._at_nodes = arms_of(links_of(roads, self._size, radius), self._size, radius)
        self._numbers = {arm: index for index, arm in enumerate(self._arms)}
        self._curves: dict[object, tuple[Floats, bool]] = {}

    def build(self) -> None:
        for left in range(WIDENINGS, -1, -1):
            self._inside = {arm for arm in self._arms if self._is_short(arm)}
            self._ways = [arm for arm in self._arms if arm.lanes and arm not in self._inside]
            movements = {arm: self._movements(arm) for arm in self._ways}
            tight = [m for own in movements.values() for m in own if not self._is_steerable(m)]
            if not (tight and left):
                break
            for arm in {arm for m in tight for arm in (m.arms[0].opposite, m.arms[-1])}:
                arm.setback = min(arm.setback * WIDENING, arm.most_setback)
        if not self._ways:
            link = self._arms[0].link
            raise self._error(self._arms[0], "is too short to drive on", link.road.line.points[0])
        self._network.kerbs += ((a.link.owners, a.lane(-0.5, *a.span) * self._flip) for a in self._ways)
        movements, into = self._without_dead_ends(movements), defaultdict(list)
        for movement in (m for own in movements.values() for m in own):
            into[movement.arms[-1]].append(movement)
        # A turn that is too tight is given up, unless a lane depends on it.
        for movement in (m for m in tight if m.arms[-1] in movements):
            if len(movements[movement.arms[0]]) > 1 and len(into[movement.arms[-1]]) > 1:
                movements[movement.arms[0]].remove(movement)
                into[movement.arms[-1]].remove(movement)
        self._lay_lanes()
        ranks = {arm: self._connect(arm, own, into) for arm, own in movements.items() if own}
        self._find_junctions(ranks)
        self._edges[:] = [
            edge._replace(points=edge.points * self._flip, side=edge.side * int(self._flip[1]))
            for edge in self._edges
        ]

    def _without_dead_ends(self, movements: dict[Arm, list[Movement]]) -> dict[Arm, list[Movement]]:
        ends = [arm for arm, own in movements.items() if not own and arm.node >= 0]
        stuck = [arm for arm in ends if not self._is_cut_off(arm)]
        onward = {arm: [m.arms[-1] for m in own] for arm, own in movements.items()}
        dead, self._unfed = find_dead_ends(onward, stuck, self._size)
        ends, self._ways = (
            [arm for arm in ends if arm in dead],
            [arm for arm in self._ways if arm not in dead],
        )
        if not self._ways:
            raise self._error(ends[0], "is a dead end with no way out", ends[0].route.points[-1])
        self._network.dead_ends += (
            DeadEnd(arm.link.owners[-1], arm.route.drawn[-1] * self._flip, arm not in stuck)
            for arm in dict.fromkeys(ends + [arm.opposite for arm in self._ways if arm in self._unfed])
        )
        return {arm: [m for m in movements[arm] if m.arms[-1] not in dead] for arm in self._ways}

    def _is_cut_off(self, arm: Arm) -> bool:
        """Whether it ends freely. One-way roads that run together and then stop do so too, as a map's do."""
        meeting = self._at_nodes[arm.opposite.node]
        together = all(cos(other.heading - arm.opposite.heading) > cos(STRAIGHT) for other in meeting)
        return len(meeting) < 2 or (together and not arm.opposite.lanes)

    def _error(self, arm: Arm, fault: str, point: Floats) -> RoadError:
        return RoadError(arm.link.owners[-1], f"{fault} at {place_text(point * self._flip[: len(point)])}")

    def _is_short(self, arm: Arm) -> bool:
        first, last = arm.span
        between = min(len(self._at_nodes.get(each.node, ())) for each in (arm, arm.opposite)) > 1
        return between and last - first < self._size * (0.2 if max(arm.ring, arm.opposite.ring) >= 0 else 1.0)

    def _movements(self, arm: Arm) -> list[Movement]:
        meeting = self._at_nodes.get(arm.opposite.node, ())
        if len(meeting) < 2:
            return []
        found = list(self._search(arm, SHARPEST, LONGEST_WAY * self._size))
        legal = [m for m in found if abs(m.turn) < U_TURN or any(each.ring >= 0 for each in m.arms)]
        return legal or found or list(self._search(arm, inf, inf))[:1]

    def _search(self, first: Arm, sharpest: float, reach: float) -> Iterator[Movement]:
        def successors(index: int) -> Iterator[int]:
            arm = self._arms[index]
            for other in self._at_nodes[arm.opposite.node] if arm is first or arm in self._inside else ():
                if other.lanes and other is not arm.opposite and abs(arm.turn_into(other)) < sharpest:
                    yield self._numbers[other]

        lengths = [arm.route.length for arm in self._arms] if self._inside else [inf] * len(self._arms)
        for _, way in shortest_ways(self._numbers[first], successors, lengths, reach):
            arms = (first, *(self._arms[index] for index in way))
            if arms[-1] not in self._inside and (arms[-1] is not first.opposite or reach == inf):
                turn = sum(a.turn_into(b) for a, b in pairwise(arms))
                turn += sum(float(arm.route.headings[-1] - arm.route.headings[0]) for arm in arms[1:-1])
                yield Movement(arms, turn)

    def _is_steerable(self, movement: Movement) -> bool:
        lanes = (movement.arms[0].lanes - 1, movement.arms[-1].lanes - 1) if movement.turn > 0 else (0, 0)
        return self._curve(movement, *lanes)[1]

    def _curve(self, movement: Movement, lane: int, onto: int) -> tuple[Floats, bool]:
        """With whether it can be steered."""
        first, *within, last = movement.arms
        key = (movement.arms, lane, onto, first.span[1], last.span[0])
        if key not in self._curves:
            step, cut = self._spacing / 100, STRAYING * self._size
            start = Gate.at(first.lane(lane, first.span[1] - step, first.span[1]), -1)
            end = Gate.at(last.lane(onto, last.setback, last.setback + step), 0)
            points = curve_between(start, end, self._spacing)
            stretches = [(first, lane, first.span[1], first.route.length - cut)]
            stretches += [(arm, min(lane, arm.lanes - 1), cut, arm.route.length - cut) for arm in within]
            stretches.append((last, onto, cut, last.setback))
            parts = [arm.lane(index, a, b) for arm, index, a, b in stretches if a < b]
            if parts and len(points) * self._spacing > 4 * self._size:
                guide = np.concatenate(parts)
                if len(np.unique(near_pairs(guide, points, cut)[0])) < len(guide):
                    winding = curve_along(start, guide, end, self._spacing, self._wheelbase)
                    points = winding if within or can_steer(winding, self._wheelbase) else points
            self._curves[key] = points, can_steer(points, self._wheelbase)
        return self._curves[key]

    def _lay_lanes(self) -> None:
        self._firsts: dict[Arm, int] = {}  # the edge of each carriageway's lane by the kerb
        for arm in self._ways:
            first = self._firsts[arm] = len(self._edges)
            for edge in range(first, first + arm.lanes):
                self._edges.append(
                    Edge(
                        evenly(arm.lane(edge - first, *arm.span), self._spacing),
                        arm.link.owners,
                        (edge,) if arm.node < 0 else (),
                        speed=arm.road.speed,
                        outer=edge - 1 if edge > first else -1,
                        inner=edge + 1 if edge + 1 < first + arm.lanes else -1,
                        ring=self._ring(arm, edge - first),
                        leaves_dead_end=arm in self._unfed,
                    )
                )

    def _ring(self, arm: Arm, lane: int) -> int:
        return arm.ring + lane * len(self._arms) if arm.ring >= 0 else -1

    def _connect(self, arm: Arm, movements: list[Movement], into: dict[Arm, list[Movement]]) -> float:
        """Lays the turns from one carriageway. Returns the rank of the best."""
        straightest, ranks, served = min(movements, key=lambda m: m.effort), [], set[int]()
        for movement in sorted(movements, key=lambda m: -m.effort):
            last, feeders = movement.arms[-1], into[movement.arms[-1]]
            is_first = movement is min(feeders, key=lambda m: m.effort)
            alone = len(movements) == len(feeders) == 1
            is_main = movement is straightest and is_first and (alone or movement.effort < STRAIGHT)
            inward = movement.turn > 0 and not is_main and last.ring < 0  # Its lanes count from the middle.

            def counted(index: int, count: int, inward: bool = inward) -> int:
                return count - 1 - index if inward else index

            # Lanes that nothing else leaves from, or leads to, are served by the straightest way.
            pairs = {(i, i) for i in range(min(arm.lanes, last.lanes) if is_main else 1)}
            if movement is straightest:
                idle = (i for i in range(arm.lanes) if counted(i, arm.lanes) not in served)
                pairs |= {(i, min(i, last.lanes - 1)) for i in idle}
            if (arm.ring < 0) != (last.ring < 0):  # Each lane of a roundabout has its own way on and off.
                widest = max(each.lanes for each in (arm, last) if each.ring >= 0)
                pairs |= {(min(i, arm.lanes - 1), min(i, last.lanes - 1)) for i in range(widest)}
            if is_first:
                unfed = set(range(last.lanes)) - {onto for _, onto in pairs}
                pairs |= {(min(i, arm.lanes - 1), i) for i in unfed}
            for i, j in sorted(pairs):
                lane, onto = counted(i, arm.lanes), counted(j, last.lanes)
                served.add(lane)
                stays, merges = arm.ring == last.ring >= 0, arm.ring < 0 and i > j and (j, j) in pairs
                across = inward and movement.turn > STRAIGHT
                is_through = is_main or (movement is not straightest and straightest.effort < STRAIGHT)
                ranks.append(
                    RING_RANK * (arm.ring >= 0)
                    + 8 * arm.road.priority
                    + 4 * is_through
                    + 2 * (not across)
                    - merges
                )
                side = 0 if is_main or (last.ring >= 0 and not across) else 1 if movement.turn < 0 else -1
                edge = Edge(
                    self._curve(movement, lane, onto)[0],
                    tuple(dict.fromkeys(owner for each in movement.arms for owner in each.link.owners)),
                    (self._firsts[last] + onto,),
                    is_turn=True,
                    side=side or int(np.sign(lane - onto)) * is_main,
                    rank=ranks[-1],
                    speed=min(arm.road.speed, last.road.speed)
                    if not is_main
                    else max(arm.road.speed, last.road.speed),
                    share=1.0 + is_main,
                    ring=self._ring(arm, lane) if stays and lane == onto else -1,
                    merges=merges,
                )
                before = self._edges[self._firsts[arm] + lane]
                self._edges[self._firsts[arm] + lane] = before._replace(
                    successors=(*before.successors, len(self._edges))
                )
                self._edges.append(edge)
        return max(ranks)

    def _find_junctions(self, ranks: dict[Arm, float]) -> None:
        nodes = groups_of(max(self._at_nodes, default=0) + 1, (arm.link.nodes for arm in self._inside))
        approaches = defaultdict(list)
        for arm in ranks:
            approaches[nodes[arm.opposite.node]].append(arm)
        for arms in approaches.values():
            if len(arms) < 2 or (
                len(arms) == 2 and all(len(self._at_nodes[a.opposite.node]) < 3 for a in arms)
            ):
                continue  # It is only a corner, a fork or a change of width.
            arms.sort(key=lambda arm: -ranks[arm])
            lines, headings = [], []
            for arm in arms:
                place = arm.span[1] - min(self._spacing, (arm.span[1] - arm.span[0]) / 2)
                ends = [arm.lane(lane, place, place)[0] * self._flip for lane in (arm.lanes - 0.5, -0.5)]
                lines.append(StopLine(*(tuple(end.tolist()) for end in ends[:: int(self._flip[1])])))
                headings.append(arm.route.at(place)[2] * self._flip[1])
            x, y, z = (np.mean([arm.route.drawn[-1] for arm in arms], axis=0) * self._flip).tolist()
            rows = zip(lines, headings, arms, phases_of(headings), strict=True)
            best = ranks[arms[0]] // 4
            own = (
                Approach(line, float(h), arm.link.owners[-1], phase, ranks[arm] // 4 < best)
                for line, h, arm, phase in rows
            )
            self._network.junctions.append(Junction((x, y, z), tuple(own)))
