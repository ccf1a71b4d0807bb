"""Spreads a walk map from its start, a ring of cells at a time.

Each link is decided by the cheapest test that is sure. Between two places with only floor near them, a ray
is enough. On one plane, a clear sweep is enough. Whatever is left is walked by a real `Character`.
"""

from collections.abc import Iterator
from math import ceil

import numpy as np

from ..arrays import Flags, Floats
from ..character.tolerances import TOUCH
from ..collision import Capsule, Hits
from ..vectors import Vec3
from .floors import floors_near
from .graph import BLOCKED, DIRECTIONS, NONE, UNTRIED, FloorGraph, Nodes
from .open_floor import OpenFloor
from .trial_walker import TrialWalker

DROP_SPACING = 8  # Two regions are linked by one drop in each square of this many cells.
LANDINGS = (1, 2, 4)  # A landing is looked for this many times a radius and a cell out from a ledge.
LEVEL = 0.1  # Radii. A place this near the plane of a floor is on that floor.
WIDENING = 1.25  # Each ellipse round the way to a goal is this many times as long as the last.
HEAD_ON = -0.9  # A wall is met head on if its normal has less than this along the way.


class Flood:
    def __init__(self, walker: TrialWalker, graph: FloorGraph, distance: float) -> None:
        """The walker stands at the start. Nodes further than `distance` from it are not spread from."""
        self.walker, self.graph, self.distance = walker, graph, distance
        self.shape = shape = walker.character.shape
        self.is_cut_short = False  # whether the floor goes on past `distance`
        self._open = OpenFloor(shape, graph.cell)
        # The floor of the next cell is at most this far above or below, and another floor is further.
        self.rise = min(shape.spec.step_height + graph.cell * shape.tan_slope_limit, 0.9 * shape.height)
        self._level = min(LEVEL * shape.radius, shape.spec.step_height) + TOUCH
        self._ledges: list[tuple[int, int]] = []  # the nodes and directions in which the walker falls
        self._tried_drops: set[tuple[int, ...]] = set()
        self._spread = 0  # All nodes before this one have been spread from, or are put off.
        self._put_off: Nodes = np.empty(0, np.int32)
        # With a goal it first fills the ellipse that holds every way there up to a length, then wider ones.
        self.goal: tuple[Vec3, float] | None = None
        self.covered = 0.0  # m; the length of the last ellipse that is full
        graph.add(np.array([walker.character.position]), 0.0, False, 0)

    @property
    def frontier(self) -> Nodes:
        return np.concatenate([self._put_off, np.arange(self._spread, self.graph.count, dtype=np.int32)])

    def run(self, with_drops: bool = True) -> Iterator[None]:
        """Yields after each ring. It takes a drop only when there is nowhere else to walk."""
        yield from self._rings()
        while self._ledges and with_drops:
            ledges, self._ledges = np.array(self._ledges), []
            for node, direction, landing in self._landings(*ledges.T):
                if self._drop(node, direction, landing):
                    yield
                    yield from self._rings()

    def _rings(self) -> Iterator[None]:
        graph, widening, self.covered = self.graph, 1.0, 0.0
        while len(nodes := self.frontier):
            self._spread, out = graph.count, np.hypot(*(graph.feet[nodes, :2] - graph.origin).T)
            if self.goal:
                (x, y, _), length = self.goal
                is_due = out + np.hypot(*(graph.feet[nodes, :2] - (x, y)).T) <= length * widening
                nodes, out, self._put_off = nodes[is_due], out[is_due], nodes[~is_due]
                if not len(nodes):
                    self.covered, widening = length * widening, widening * WIDENING
            is_near = out <= self.distance
            self.is_cut_short |= not is_near.all()
            # Within one direction no two nodes of a floor lead to the same cell.
            for direction in range(len(DIRECTIONS)):
                if len(sources := nodes[is_near & (graph.links[nodes, direction] == UNTRIED)]):
                    self._spread_toward(sources, direction)
            yield

    def _spread_toward(self, sources: Nodes, direction: int) -> None:
        graph = self.graph
        starts = graph.feet[sources]
        cells = graph.cells_at(starts) + DIRECTIONS[direction]
        targets = graph.find(cells, starts[:, 2], self.rise)
        goals, slopes, is_open = graph.feet[targets], graph.slopes[targets], graph.is_open[targets]
        has_floor, is_new = np.ones(len(sources), bool), targets == NONE
        centers = np.column_stack([graph.centers_of(cells), starts[:, 2]])
        floors = floors_near(self.shape, centers[is_new], self.rise, self.rise)
        goals[is_new] = np.where(floors.is_walkable[:, None], floors.feet, centers[is_new])
        slopes[is_new], has_floor[is_new] = floors.slopes, floors.is_walkable
        is_open[is_new] = floors.is_walkable & self._open.is_open(floors.points)

        has_floor &= self._is_unbroken(starts, goals)
        is_sure = has_floor & is_open & graph.is_open[sources]
        is_done = np.zeros(len(sources), bool)
        is_done[is_new] = self._end_at_banks(
            sources[is_new], direction, floors.points, floors.found & ~floors.is_walkable
        )
        if (unsure := ~is_sure & ~is_done).any():
            moves = goals - starts
            on_plane = np.abs(moves[:, 2] - (moves[:, :2] * slopes).sum(axis=1)) <= self._level
            is_clear, is_done[unsure] = self._sweep(
                sources[unsure], direction, moves[unsure], on_plane[unsure]
            )
            is_sure[unsure] = is_clear & (has_floor & on_plane)[unsure]

        added = is_sure & is_new
        targets[added] = graph.add(goals[added], slopes[added], is_open[added], graph.regions[sources[added]])
        graph.links[sources[is_sure], direction] = targets[is_sure]
        graph.links[targets[is_sure], direction - 2] = sources[is_sure]
        for row in np.flatnonzero(~is_sure & ~is_done).tolist():
            self._walk(int(sources[row]), direction, int(targets[row]), goals[row])

    def _is_unbroken(self, starts: Floats, goals: Floats) -> Flags:
        """A cell that is wider than the character could hide a hole between two of its rays."""
        count, is_whole = ceil(self.graph.cell / self.shape.radius), np.ones(len(starts), bool)
        for share in np.arange(1, count) / count:
            reach = self.shape.radius / 2 + self._level
            is_whole &= floors_near(self.shape, starts + share * (goals - starts), reach, reach).is_walkable
        return is_whole

    def _end_at_banks(self, sources: Nodes, direction: int, points: Floats, is_steep: Flags) -> Flags:
        """Blocks the links onto steep ground that goes on being steep, as the edge of a step does not."""
        if is_steep.any():
            ahead = np.append(DIRECTIONS[direction] * self.shape.radius, 0)
            beyond = floors_near(self.shape, points[is_steep] + ahead, self.shape.height, self.shape.height)
            rises = beyond.points[:, 2] - self.graph.feet[sources[is_steep], 2]
            is_bank = beyond.found & ~beyond.is_walkable & (np.abs(rises) > self.shape.spec.step_height)
            is_steep[is_steep] = is_bank
            for node, rise in zip(sources[is_steep].tolist(), rises[is_bank].tolist(), strict=True):
                self._block(node, direction, None, is_ledge=rise < 0)
        return is_steep

    def _sweep(self, sources: Nodes, direction: int, moves: Floats, on_plane: Flags) -> tuple[Flags, Flags]:
        """Tells which moves are clear, and which it has blocked because they run straight into a wall."""
        graph, shape, starts = self.graph, self.shape, self.graph.feet[sources]
        moves[~on_plane, 2] = 0
        hits = self._cast(starts, moves, self._level)
        ways = moves / np.linalg.norm(moves, axis=1, keepdims=True)
        stops = starts + ways * np.where(hits.found, hits.distance, 0)[:, None]
        stays = (graph.cells_at(stops) == graph.cells_at(starts)).all(axis=1)
        is_wall = hits.found & stays & ((hits.normal * ways).sum(axis=1) < HEAD_ON)
        if is_wall.any():
            lift = min(shape.spec.step_height + self._level, shape.height - 2 * shape.radius)
            higher = self._cast(starts[is_wall], moves[is_wall], lift)
            is_wall[is_wall] = (higher.distance <= hits.distance[is_wall] + TOUCH) & (
                lift > shape.spec.step_height
            )
        barriers = (stops - hits.normal * shape.radius)[is_wall].tolist()
        for node, (x, y, _) in zip(sources[is_wall].tolist(), barriers, strict=True):
            self._block(node, direction, (x, y))
        return ~hits.found, is_wall

    def _cast(self, starts: Floats, moves: Floats, lift: float) -> Hits:
        """Sweeps the character with its sole raised by `lift`, and its head where it is."""
        radius = self.shape.radius - TOUCH
        height = max(self.shape.height - lift, 2 * radius)
        centers = np.add(starts, (0, 0, lift + height / 2))
        return self.shape.world.sweep_many(
            Capsule(radius, height), centers, moves, np.linalg.norm(moves, axis=1)
        )

    def _walk(self, source: int, direction: int, target: int, goal: Floats) -> None:
        graph, (x, y, z) = self.graph, goal.tolist()
        walk = self.walker.walk(self.feet_of(source), x, y)
        if not (target != NONE and walk.has_arrived and abs(walk.feet[2] - z) <= self.shape.radius):
            end = np.array([walk.feet])
            cells = graph.cells_at(end)
            is_next = (cells - graph.cells_at(graph.feet[source]) == DIRECTIONS[direction]).all()
            is_free = graph.find(cells, end[:, 2], self.shape.radius)[0] == NONE
            target = (
                int(graph.add(end, 0.0, False, graph.regions[source])[0]) if is_next and is_free else NONE
            )
        if target == NONE:
            self._block(source, direction, walk.barrier, walk.has_fallen)
        else:
            graph.links[source, direction] = target
            if walk.barrier:
                graph.barriers.setdefault(target, []).append(walk.barrier)

    def feet_of(self, node: int) -> Vec3:
        x, y, z = self.graph.feet[node].tolist()
        return x, y, z

    def _block(
        self, node: int, direction: int, wall: tuple[float, float] | None, is_ledge: bool = False
    ) -> None:
        graph = self.graph
        x, y = (graph.feet[node, :2] + DIRECTIONS[direction] * graph.cell * (0.5 if is_ledge else 1)).tolist()
        graph.links[node, direction] = BLOCKED
        graph.barriers.setdefault(node, []).append(wall or (x, y))
        if is_ledge:
            self._ledges.append((node, direction))

    def _landings(self, nodes: Nodes, directions: Nodes) -> Iterator[tuple[int, int, Floats]]:
        """Gives the nearest floor below each ledge that has one."""
        shape, graph = self.shape, self.graph
        for share in LANDINGS:
            points = graph.feet[nodes]
            points[:, :2] += DIRECTIONS[directions] * share * (shape.radius + graph.cell)
            floors = floors_near(shape, points, 0.0, shape.spec.deepest_drop)
            lands = floors.is_walkable
            yield from zip(nodes[lands].tolist(), directions[lands].tolist(), floors.feet[lands], strict=True)
            is_bank = floors.found & ~lands
            nodes, directions = nodes[is_bank], directions[is_bank]

    def _drop(self, node: int, direction: int, landing: Floats) -> bool:
        """Walks off a ledge, unless that is known to lead nowhere new. Tells whether it tried."""
        graph, walker, (x, y, _) = self.graph, self.walker, landing.tolist()
        known = graph.around(landing, graph.cell, self.rise)
        regions = (graph.regions[node], graph.regions[known[0]] if len(known) else NONE)
        key = (*regions, direction, *(graph.cells_at(graph.feet[node]) // DROP_SPACING).tolist())
        if len(set(regions)) == 1 or key in self._tried_drops:
            return False
        self._tried_drops.add(key)
        has_fallen = walker.walk(self.feet_of(node), x, y, leaps=True).has_fallen
        if not (has_fallen and (feet := walker.land(x, y, self.shape.spec.deepest_drop))):
            return True
        end = np.array([feet])
        target = int(graph.find(graph.cells_at(end), end[:, 2], self.shape.radius)[0])
        if target == NONE:
            known = graph.around(end[0], 2 * graph.cell, self.shape.radius)
            region = graph.regions[known[0]] if len(known) else graph.count
            target = int(graph.add(end, 0.0, False, region)[0])
        elif not walker.walk_on(*self.feet_of(target)[:2]).has_arrived:
            return True
        graph.links[node, direction] = target
        graph.drops.add((node, target))
        return True
