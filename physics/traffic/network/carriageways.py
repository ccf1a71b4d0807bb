"""Each link in each direction in which it is driven, and how far its lanes stop short of its ends."""

from collections import defaultdict
from collections.abc import Sequence
from math import cos, inf, pi, radians, sin, tan

import numpy as np

from ...arrays import Floats
from ...filters import points_at
from ...path.route import Route
from .edges import find_rings, heading_of, wrapped
from .links import RoadLink

SHARPEST = radians(140)  # A sharper turn is a U-turn, which nobody makes.
RING_TURN = radians(60)  # the most by which a roundabout turns at one node
RING_SETBACK = 0.42  # of a link of a roundabout, so that some lane is left of it
# These are in turning radii.
ROUNDING = 1.8  # for the bends of a centre line
SIGHT = 1.2  # An arm points to where it is this far along.
LONGEST_SETBACK = 5.0


class Arm:
    """One end of a link, seen from its node. Its carriageway leads away from there, if it has lanes."""

    def __init__(self, link: RoadLink, route: Route, radius: float) -> None:
        self.link, self.road, self.route = link, link.road, route
        self.node, self.lanes = link.nodes[0], link.road.forward_lanes
        self.places = np.linspace(0.0, route.length, len(route.points))
        ahead = min(SIGHT * radius, route.length / 2)
        self.heading = heading_of(route.points[0], np.array(route.at(ahead)))
        self.setback, self.most_setback = 0.0, LONGEST_SETBACK * radius
        self.opposite, self.ring = self, -1

    def lane(self, index: float, first: float, last: float) -> Floats:
        """The line between two arc lengths, counting lanes from the kerb on the right."""
        route, aside = self.route, self.road.half_width - (index + 0.5) * self.road.lane_width
        places = np.linspace(first, last, max(round((last - first) / route.spacing), 2) + 1)
        table = np.column_stack([route.points, route.drawn[:, 2], route.headings])
        x, y, z, headings = points_at(table, self.places, places).T
        return np.column_stack([x + aside * np.sin(headings), y - aside * np.cos(headings), z])

    @property
    def span(self) -> tuple[float, float]:
        """Between the junctions at its two ends."""
        return self.setback, self.route.length - self.opposite.setback

    def turn_into(self, other: "Arm") -> float:
        """At its far end; above 0 to the left."""
        return wrapped(other.heading - self.opposite.heading - pi)


def arms_of(links: Sequence[RoadLink], size: float, radius: float) -> tuple[list[Arm], dict[int, list[Arm]]]:
    """Two for each link, and those at each node."""
    arms, at_nodes = list[Arm](), defaultdict(list)
    for link in links:
        route = Route(link.road.line, min(size, link.road.line.length), ROUNDING * radius)
        one, other = Arm(link, route, radius), Arm(link.reversed(), route.reversed, radius)
        one.opposite, other.opposite = other, one
        arms += one, other
    for arm in arms:
        if arm.node >= 0:
            at_nodes[arm.node].append(arm)
    _mark_rings(arms, at_nodes, size)
    for meeting in at_nodes.values():
        for arm in meeting:
            needs = (_setback(arm, other, radius) for other in meeting if other is not arm)
            arm.setback = min(max(needs, default=0.0), arm.most_setback)
    return arms, at_nodes


def _mark_rings(arms: Sequence[Arm], at_nodes: dict[int, list[Arm]], size: float) -> None:
    one_way = {arm: index for index, arm in enumerate(a for a in arms if a.lanes and not a.opposite.lanes)}
    successors = [
        [
            one_way[other]
            for other in at_nodes.get(arm.opposite.node, ())
            if other in one_way and abs(arm.turn_into(other)) < RING_TURN
        ]
        for arm in one_way
    ]
    for arm, ring in zip(
        one_way, find_rings([a.route.points for a in one_way], successors, size), strict=True
    ):
        arm.ring = ring
        if ring >= 0 and arm.route.length > 2.5 * size:
            arm.most_setback = arm.opposite.most_setback = min(
                RING_SETBACK * arm.route.length, arm.most_setback
            )
    for arm in arms:
        if len(at_nodes.get(arm.opposite.node, ())) == 1:
            arm.most_setback = min(arm.most_setback, arm.route.length - min(size / 4, arm.route.length / 2))


def _setback(arm: Arm, other: Arm, radius: float) -> float:
    """So far that the two roads have parted, and that a car can turn from the one into the other."""
    own, theirs = (
        each.route.points[each.places <= min(LONGEST_SETBACK * radius, _reach(each))] for each in (arm, other)
    )
    apart = np.hypot(own[:, :1] - theirs[::2, 0], own[:, 1:] - theirs[::2, 1]).min(axis=1)
    parted = apart > other.road.half_width + min(arm.road.half_width, arm.road.lane_width)
    clear = float(arm.places[parted.argmax()]) if parted.any() else float(arm.places[len(own) - 1])
    angle = abs(wrapped(arm.heading - other.heading))
    if pi - angle > SHARPEST or not (arm.lanes * other.opposite.lanes or other.lanes * arm.opposite.lanes):
        return clear
    # The lanes by the kerbs meet at a corner, which an arc of the turning radius rounds.
    near, far = (each.road.half_width - each.road.lane_width / 2 for each in (arm, other))
    half = tan((pi - angle) / 2)
    corner = (far + near * cos(angle)) / sin(angle) if angle < 0.75 * pi else max(near, far) * half
    return max(clear, corner + radius * half)


def _reach(arm: Arm) -> float:
    """A link that comes back to its own node is two arms, of half its length each."""
    return arm.route.length / 2 if arm.node == arm.opposite.node else inf
