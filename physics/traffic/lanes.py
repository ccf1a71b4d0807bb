"""The lane graph, laid on the ground and sampled into tables.

A place on any edge is one number, its address: the edge's index times `span`, plus the arc length. So one
sorted array orders all that is on the lanes, and one search finds what lies ahead of every car.
"""

from collections.abc import Sequence
from functools import cached_property
from math import ceil

import numpy as np

from ..arrays import Floats, Integers, ranges
from ..collision import World
from ..filters import arc_lengths_of
from ..path.route import Line
from ..tolerances import TINY
from ..vectors import Vec3
from .conflicts import Conflicts
from .ground import lay_on_ground
from .network import Edge, LaneError, Network, RoadError, StopLine
from .network.drawn import drawn_edges
from .network.edges import groups_of
from .spec import Car, Gauge
from .stations import Stations
from .walls import Walls

BEND_GRIP = 2.2  # m/s² sideways that drivers allow themselves
BEND_BRAKING = 1.5  # m/s² with which they slow for a bend
FASTEST = 1000.0  # m/s; the limit where there is none
STATION_SPACING = 0.25  # typical car lengths at the most


class Lanes:
    """The owners of its edges count the drawn `lines` first, and then the roads of the `network`."""

    is_constant = True

    def __init__(
        self, world: World, lines: Sequence[Line], gauge: Gauge, network: Network | None = None
    ) -> None:
        self.gauge, self.lines, self.edges = gauge, tuple(lines), drawn_edges(lines, gauge.size)
        first = len(self.edges)
        self.edges += (_renumbered(edge, first, len(lines)) for edge in (network.edges if network else ()))
        if not (edges := self.edges):
            raise ValueError("there must be a line or a road")
        tables = [_sampled(edge) for edge in edges]
        self.lengths = np.array([table[0, -1] for table in tables])
        self.span = 4 * float(self.lengths.max()) + 100 * gauge.length
        self._addresses = np.concatenate([i * self.span + table[0] for i, table in enumerate(tables)])
        _, self._x, self._y, self._z, self._headings, self._bends, self._limits = np.hstack(tables)
        self.entry_speeds = np.array([table[6, 0] for table in tables])
        self.predecessors: list[list[int]] = [[] for _ in edges]
        for index, edge in enumerate(edges):
            for successor in edge.successors:
                self.predecessors[successor].append(index)
        pairs = ((i, j) for i, e in enumerate(edges) for j in (*e.successors, e.outer) if j >= 0)
        self.parts = np.array(groups_of(len(edges), pairs))  # the same for all edges that hang together

        counts = np.array([max(ceil(each / (STATION_SPACING * gauge.size)), 1) + 1 for each in self.lengths])
        own, steps = ranges(0 * counts, counts)
        arc_lengths = steps * (self.lengths / (counts - 1))[own]
        addresses = own * self.span + arc_lengths
        x, y, headings = self.track(addresses)
        points = np.column_stack([x, y, np.interp(addresses, self._addresses, self._z)])
        self.stations = Stations(
            addresses,
            own,
            arc_lengths,
            points,
            np.column_stack([np.cos(headings), np.sin(headings)]),
            self.bend(addresses),
            self.speed_limit(addresses),
            np.append(0, counts.cumsum()),
            STATION_SPACING * gauge.size,
        )
        self.ground, self._heights = lay_on_ground(world, edges, self.stations, gauge, self.error)
        points[:, 2] = self._heights

    def error(self, edge: int, fault: str) -> ValueError:
        """It names the drawn lane or the road that the edge comes from."""
        owner = self.edges[edge].owners[0]
        return (
            LaneError(owner, fault) if owner < len(self.lines) else RoadError(owner - len(self.lines), fault)
        )

    def is_entry(self, edge: int) -> bool:
        """Whether cars may appear at its start."""
        return not (self.predecessors[edge] or self.edges[edge].leaves_dead_end)

    @cached_property
    def conflicts(self) -> Conflicts:
        return Conflicts(self.edges, self.stations, self.gauge, self.span)

    @cached_property
    def walls(self) -> Walls:
        """The scenery that stands in the lanes when this is first asked."""
        return Walls.of(self.ground.world, self.stations, self.gauge)

    def track(self, addresses: Floats) -> tuple[Floats, Floats, Floats]:
        """X, Y and the heading."""
        x, y, heading = (
            np.interp(addresses, self._addresses, each) for each in (self._x, self._y, self._headings)
        )
        return x, y, heading

    def bend(self, addresses: Floats) -> Floats:
        return np.interp(addresses, self._addresses, self._bends)

    def height(self, addresses: Floats) -> Floats:
        return np.interp(addresses, self.stations.addresses, self._heights)

    def speed_limit(self, addresses: Floats) -> Floats:
        """From which a driver can still slow gently for the rest of the edge."""
        return np.interp(addresses, self._addresses, self._limits)

    def project(self, x: Floats, y: Floats, edges: Integers, guesses: Floats) -> tuple[Floats, Floats]:
        """The arc lengths on those edges that are abreast of the points, and the points' left offsets."""
        for _ in range(4):
            guesses = np.minimum(np.maximum(guesses, 0.0), self.lengths[edges])
            east, north, headings = self.track(edges * self.span + guesses)
            c, s = np.cos(headings), np.sin(headings)
            guesses = guesses + (x - east) * c + (y - north) * s
        return guesses, (y - north) * c - (x - east) * s

    def locate(self, point: Vec3, edges: Sequence[int], way: Floats | None = None) -> tuple[int, float]:
        """The edge among these that passes nearest to a point, and the arc length there.

        With the unit direction of a car there, one that runs its way counts as up to two car widths nearer.
        """
        stations, chosen = self.stations, np.array(edges)
        own = ranges(stations.firsts[chosen], stations.firsts[chosen + 1])[1]
        offsets = np.subtract(point, stations.points[own])
        costs = np.linalg.norm(offsets, axis=1)
        nearest = int(
            (costs if way is None else costs - self.gauge.width * stations.tangents[own] @ way).argmin()
        )
        along = float(offsets[nearest, :2] @ stations.tangents[own[nearest]])
        return int(stations.edges[own[nearest]]), float(stations.arc_lengths[own[nearest]]) + along

    @cached_property
    def owned(self) -> dict[int, list[int]]:
        """The edges of each drawn line and each road."""
        found: dict[int, list[int]] = {}
        for index, edge in enumerate(self.edges):
            for owner in edge.owners:
                found.setdefault(owner, []).append(index)
        return found

    def place_of(self, car: Car) -> tuple[int, float]:
        """The edge that its front axle is on, and the arc length there."""
        if car.edge is not None:
            return car.edge, car.arc_length
        if not 0 <= car.lane < len(self.lines):
            raise ValueError(f"a car's lane must be one of the {len(self.lines)} lines, not {car.lane}")
        line, own = self.lines[car.lane], self.owned.get(car.lane) or range(len(self.edges))
        place = car.arc_length % line.length if line.closed else min(max(car.arc_length, 0.0), line.length)
        before, point, after = (line.point_at((place + each) / line.length) for each in (-0.01, 0.0, 0.01))
        edge, arc_length = self.locate(
            tuple(point), own, (after - before)[:2] / np.hypot(*(after - before)[:2])
        )
        return edge, car.arc_length if car.arc_length < 0.0 and not line.closed else max(arc_length, 0.0)

    @cached_property
    def _west_to_east(self) -> tuple[Integers, Floats]:
        """The stations in that order, and the X of each."""
        order = self.stations.points[:, 0].argsort()
        return order, self.stations.points[order, 0]

    def crossings(self, line: StopLine) -> Floats:
        """The addresses at which lanes pass between the ends of a stop line."""
        start, along, stations = np.array(line.left), np.subtract(line.right, line.left), self.stations
        order, xs = self._west_to_east
        west, east = sorted((line.left[0], line.right[0]))
        i = np.sort(order[slice(*xs.searchsorted([west - stations.spacing, east + stations.spacing]))])
        i = i[i + 1 < stations.firsts[stations.edges[i] + 1]]
        before, after = (
            (stations.points[each, :2] - start[:2]) @ (along[1], -along[0]) for each in (i, i + 1)
        )
        crossed = (before > 0) != (after > 0)
        i, shares = i[crossed], before[crossed] / (before - after)[crossed]
        places = stations.points[i] - start + (stations.points[i + 1] - stations.points[i]) * shares[:, None]
        across = places[:, :2] @ along[:2] / (along[:2] @ along[:2] or 1.0)
        # A junction's own line lies at the height of its centre lines, which may be drawn above the ground.
        rises = np.abs(places[:, 2] - across * along[2])
        drawn = np.abs(np.interp(stations.addresses[i], self._addresses, self._z) - start[2])
        held = (across >= 0) & (across <= 1) & (np.minimum(rises, drawn) < self.gauge.size / 2)
        return (stations.addresses[i] + (stations.addresses[i + 1] - stations.addresses[i]) * shares)[held]


def _renumbered(edge: Edge, edges: int, lines: int) -> Edge:
    """For its place after that many edges and lines."""
    return edge._replace(
        owners=tuple(owner + lines for owner in edge.owners),
        successors=tuple(each + edges for each in edge.successors),
        **{
            name: getattr(edge, name) + edges
            for name in ("outer", "inner", "ring")
            if getattr(edge, name) >= 0
        },
    )


def _sampled(edge: Edge) -> Floats:
    """Rows of arc lengths, X, Y, Z, headings, curvatures and speed limits."""
    arc_lengths = arc_lengths_of(edge.points)
    x, y = np.diff(edge.points[:, :2], axis=0).T
    chords = np.unwrap(np.arctan2(y, x))
    turns = np.diff(chords) if len(chords) > 1 else np.zeros(1)
    turns = np.concatenate([turns[:1], turns, turns[-1:]])[: len(arc_lengths)]
    headings = np.append(chords - turns[:-1] / 2, chords[-1] + turns[-1] / 2)
    bends = turns * len(chords) / arc_lengths[-1]
    squares = np.minimum(BEND_GRIP / np.maximum(np.abs(bends), TINY), min(edge.speed, FASTEST) ** 2)
    room = 2 * BEND_BRAKING * arc_lengths
    limits = np.sqrt(np.minimum.accumulate((squares + room)[::-1])[::-1] - room)
    return np.vstack([arc_lengths, edge.points.T, headings, bends, limits])
