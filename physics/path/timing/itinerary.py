"""Lays marks out along a line, which is cut into legs where the follower changes direction."""

from bisect import bisect_right
from collections.abc import Sequence
from math import copysign, inf
from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...filters import points_at
from ...vectors import Vec3
from ..joining import Start
from ..route import Line, Route
from ..tolerances import MAX_MARK_SIZES, MIN_MARK_REACH, SAME_PLACE, TINY
from .marks import Jump, Mark, MarkError
from .offsets import beside

CUSP_COSINE = 0.1  # a line doubles back where its directions before and after agree by less than this
BODY = 1.5  # sizes of the follower behind its anchor; a first mark that lies there is where it starts


class Leg(NamedTuple):
    """A stretch that is travelled in one direction."""

    route: Route  # runs the way that the follower faces
    start: float  # m along the route
    direction: float  # 1 forward, -1 backward
    distance: float  # m that the follower has travelled before it

    def arc_length_at(self, distance: float) -> float:
        return self.start + (distance - self.distance) * self.direction

    def distance_at(self, arc_length: float) -> float:
        return self.distance + (arc_length - self.start) * self.direction

    @property
    def ends(self) -> tuple[float, float]:
        """The distances of the route's two ends, the lower first."""
        if self.route.closed:
            return -inf, inf
        first, last = self.distance_at(0.0), self.distance_at(self.route.length)
        return min(first, last), max(first, last)

    def point_at(self, distance: float) -> Vec3:
        """The place on the route, at the height that the line was drawn at."""
        arc_length = self.arc_length_at(distance)
        x, y, _ = self.route.smoothly_at(arc_length)
        return x, y, self.route.value(self.route.drawn[:, 2], arc_length)

    def flipped(self) -> "Leg":
        """The same travel, for a follower that has spun round."""
        return Leg(self.route.reversed, self.route.length - self.start, -self.direction, self.distance)

    def matches(self, other: "Leg") -> bool:
        return self[1:] == other[1:] and np.array_equal(self.route.drawn, other.route.drawn)


class Itinerary:
    """`distances` has the metres of travel from the start to each of `marks`.

    At a reversing mark the follower goes on along the line if that doubles back there, and otherwise returns
    the way that it came. Raises `MarkError` for a mark that cannot be placed.
    """

    is_constant = True

    def __init__(
        self,
        start: Start,
        marks: Sequence[Mark],
        size: float,
        turning_radius: float,
        on_line: bool = False,
        lead_gap: float = 0.0,
    ) -> None:
        """With `on_line`, a follower that stands well aside of an end starts at that end.

        A follower that changes direction leads with its other end, which is `lead_gap` metres on already.
        """
        self.marks, self._size, self._turning_radius = list(marks), size, turning_radius
        self._reach = max(MAX_MARK_SIZES * size, MIN_MARK_REACH)
        self._line, self._lead_gap, self._is_exact = start.line, lead_gap, start.smoothing is None
        self.legs: list[Leg] = []
        self.distances: list[float] = []
        self.jumps: list[Jump] = []
        self._lay_out(start, on_line)
        self.drawn_legs, self.drawn_distances = self.legs, dict(zip(marks, self.distances, strict=True))
        if any(mark.offset for mark in marks):
            self._move_aside()

    def leg_at(self, distance: float) -> Leg:
        return self.legs[max(bisect_right(self.legs, distance, key=lambda leg: leg.distance) - 1, 0)]

    def point(self, distance: float) -> tuple[float, float]:
        """X and Y of the line after this much travel."""
        leg = self.leg_at(distance)
        first, last = leg.ends
        return leg.route.at(leg.arc_length_at(min(max(distance, first), last)))[:2]

    def insert(self, mark: Mark, distance: float) -> None:
        index = bisect_right(self.distances, distance)
        self.marks.insert(index, mark)
        self.distances.insert(index, distance)

    def _lay_out(self, start: Start, on_line: bool) -> None:
        # `line` is all that can still be travelled, and runs the way of travel. The follower is at `at`.
        direction = copysign(1.0, start.direction or 1.0)
        line, at = start.line, start.share * start.line.length
        if direction < 0:
            line, at = line.reversed(), line.length - at
        point, distance, waiting = start.point, 0.0, list(self.marks)
        while True:
            count = next((index + 1 for index, mark in enumerate(waiting) if mark.reverse), 0)
            turn, doubles_back = self._turn(line, at, waiting[:count]) if count else (inf, False)
            own = line.part(0.0, turn) if doubles_back else line
            if not self.legs and not doubles_back:
                route, arc_length = start.route(self._size, self._turning_radius)
            else:
                facing, share = (
                    (own, at / own.length) if direction > 0 else (own.reversed(), 1 - at / own.length)
                )
                route, arc_length = Start(facing, share, point, direction, start.smoothing).route(
                    self._size, self._turning_radius
                )
            place = route.locate(point[0], point[1], arc_length, inf)
            arc_length = place.arc_length
            if on_line and not route.closed and abs(place.offset) > self._size:
                arc_length = min(max(arc_length, 0.0), route.length)
            if self.legs and self._lead_gap:
                arc_length, at = arc_length + self._lead_gap * direction, at + self._lead_gap
            self.legs.append(leg := Leg(route, arc_length, direction, distance))
            if not count:
                self._place(leg, waiting, inf)
                return
            if doubles_back:
                distance = leg.ends[1]
                self._place(leg, waiting[: count - 1], distance)
                self.distances.append(distance)
                line, at = line.part(turn, turn + line.length if line.closed else inf), 0.0
            else:
                self._place(leg, waiting[:count], inf)
                distance = self.distances[-1]
                at = own.length - (at + distance - leg.distance) % (own.length + TINY)
                line = line.reversed()
            x, y, _ = route.at(leg.arc_length_at(distance))
            point, direction, waiting = (x, y, 0.0), -direction, waiting[count:]

    def _move_aside(self) -> None:
        """Leads the legs through the offsets of their marks. The `drawn_legs` stay where the line is."""
        waiting, offset = list(zip(self.marks, self.distances, strict=True)), 0.0
        if waiting[0][1] < SAME_PLACE * self._size:
            offset = waiting[0][0].offset
        self.legs, self.distances = [], []
        for leg in self.drawn_legs:
            count = next((index + 1 for index, (mark, _) in enumerate(waiting) if mark.reverse), len(waiting))
            own, waiting = waiting[:count], waiting[count:]
            places = [leg.start, *(leg.arc_length_at(distance) for _, distance in own)]
            offsets = [offset, *(mark.offset for mark, _ in own)]
            route, places = beside(leg.route, places, offsets, leg.direction, self._size)
            self.legs.append(Leg(route, places[0], leg.direction, self.distances[-1] if self.legs else 0.0))
            self.distances += map(self.legs[-1].distance_at, places[1:])
            offset = offsets[-1]

    def _turn(self, line: Line, at: float, marks: Sequence[Mark]) -> tuple[float, bool]:
        """How far along the line the last of the marks lies, and whether the line doubles back there."""
        mark = marks[-1]
        if mark.after is not None:
            return at + sum(each.after or 0.0 for each in marks), True
        corners, arc_lengths = line.measured(laps=2)
        size, last = self._size, at + line.length if line.closed else line.length
        if self._is_exact:  # Its cusps are sharp, and may be as close as the shunts in a parking space.
            sides = np.diff(corners[:, :2], axis=0)
            for cusp in np.flatnonzero((sides[1:] * sides[:-1]).sum(axis=1) < 0) + 1:
                if at + TINY < arc_lengths[cusp] and np.linalg.norm(corners[cusp] - mark.point) < size:
                    return arc_lengths.item(cusp), True
        places = np.concatenate([[at], arc_lengths[(arc_lengths > at) & (arc_lengths < last)], [last]])
        nearest, apart = _nearest(points_at(corners, arc_lengths, places), places, mark.point, size)
        near = arc_lengths[(np.abs(arc_lengths - nearest) <= size) & (arc_lengths > at + SAME_PLACE * size)]
        near = near[near < last - SAME_PLACE * size]
        if not len(near) or apart > self._reach:
            return nearest, False
        before, here, after = (
            points_at(corners[:, :2], arc_lengths, near + step) for step in (-size / 2, 0.0, size / 2)
        )
        coming, going = (
            way / (np.linalg.norm(way, axis=1, keepdims=True) + TINY) for way in (here - before, after - here)
        )
        agreement = (coming * going).sum(axis=1)
        sharpest = agreement.argmin()
        if agreement[sharpest] > CUSP_COSINE:
            return nearest, False
        return near.item((here @ (coming - going)[sharpest]).argmax()), True

    def _place(self, leg: Leg, marks: Sequence[Mark], end: float) -> None:
        route, distance, size = leg.route, leg.distance, self._size
        samples = np.linspace(0.0, route.length, len(route.drawn))
        for mark in marks:
            behind = 0.0 if self.distances else BODY * size
            first = max(distance - behind - size / 2, leg.ends[0])
            last = min(end, leg.ends[1])
            if mark.after is not None:  # A target may pass the same place again, and more nearly.
                last = min(last, distance + mark.after + size)
            if route.closed:
                # On a closed line, the place that it has just left comes round again, and only then counts.
                at_start = not self.distances and (mark.time is None or mark.time <= 0)
                first = distance + (-1 if at_start else 1) * SAME_PLACE * size
                last = first + route.length
            places = np.linspace(first, max(first, last), int(max(last - first, 0.0) / route.spacing) + 2)
            arc_lengths = leg.start + (places - leg.distance) * leg.direction
            arc_lengths = arc_lengths % route.length if route.closed else arc_lengths
            found, apart = _nearest(points_at(route.drawn, samples, arc_lengths), places, mark.point, size)
            if apart > self._reach or found < distance - behind - SAME_PLACE * size:
                raise self._misplaced(mark)
            # Sampling from another first place must not move the mark, or no edit would be local.
            distance = max(self._refined(leg, found, mark.point), distance)
            self.distances.append(min(distance, last))
            distance = self.distances[-1]

    @staticmethod
    def _refined(leg: Leg, distance: float, point: Vec3) -> float:
        """The nearest place among the route's own samples round this one."""
        route = leg.route
        last = len(route.drawn) - 1
        indices = round(leg.arc_length_at(distance) / route.spacing) + np.arange(-2, 3)
        indices = indices if route.closed else np.clip(indices, 0, last)
        points = route.drawn[indices % last if route.closed else indices]
        return leg.distance_at(_nearest(points, indices * route.spacing, point, 0.0)[0])

    def _misplaced(self, mark: Mark) -> MarkError:
        apart = _nearest(*self._line.measured(), mark.point, self._size)[1]
        if apart > self._reach:
            return MarkError(
                mark, f"is {apart:.1f} m from the path, and the limit is {self._reach:.1f} m. Move it nearer"
            )
        index = len(self.distances)
        later = next((each for each in self.marks[index + 1 :] if each.reverse), None)
        if not index and not later:
            return MarkError(mark, "lies behind the place where the rig starts. Move it along the path")
        after = f'"{self.marks[index - 1].name}"' if index else "the start"
        between = f'between {after} and "{later.name}"' if later else f"after {after}"
        return MarkError(
            mark,
            f"is out of order: the path does not pass it {between}. "
            "Move it along the path, or move it in the list",
        )


def _nearest(points: Floats, places: Floats, point: Vec3, size: float) -> tuple[float, float]:
    """The place at which a polyline passes nearest in 3D, and how near. Of equal passes, it is the first."""
    sides, offsets = np.diff(points, axis=0), point - points[:-1]
    shares = np.clip((offsets * sides).sum(axis=1) / ((sides * sides).sum(axis=1) + TINY**2), 0.0, 1.0)
    apart = np.linalg.norm(offsets - sides * shares[:, None], axis=1)
    nearest_of_pass = apart <= np.append(apart[1:], inf)
    index = (nearest_of_pass & (apart <= apart.min() + SAME_PLACE * size / 4)).argmax()
    share = shares.item(index)
    return places.item(index) * (1 - share) + places.item(index + 1) * share, apart.item(index)
