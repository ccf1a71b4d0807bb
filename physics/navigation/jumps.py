"""Joins the floors of a walk map by jumps. Parabolas say which may work, and the controller makes them."""

from collections.abc import Iterator
from math import ceil, dist, hypot, sin
from typing import NamedTuple

import numpy as np
from mathutils.kdtree import KDTree

from ..arrays import Floats, Integers
from ..character import Character
from ..character.leap import Leap, crests, highest, timing
from ..character.shape import CharacterShape
from ..checks import SHORTEST_STEP
from ..tolerances import TINY
from ..vectors import Vec3, add_scaled
from .flood import Flood
from .floors import floors_near
from .graph import DIRECTIONS, Hop, kd_tree
from .unreached import FloorNearby

STEP = 1 / 30  # s
TRIES = 6  # So many jumps are tried from one floor to another.
NEAR_MISS = 0.25  # A jump that lacks less than this share of its reach is just too far.
SURE = 0.95  # The take-off is put off until the jump needs only this share of its reach.
LATE = 0.8  # It jumps when this share of its coyote time is over.
SAME_PLACE = 4  # Of the jumps alike that land within a square of so many cells, only the best is tried.
# These are in radii.
HANG = 0.5  # The round foot stands safely with its middle this far past an edge.
STAND_OFFS = (0.0, 3.5, 7.0)  # Take-offs are looked for near the places this far out from a landing's edge.
PROBE = 0.05  # An edge is looked for at this spacing.


class _Rim(NamedTuple):
    """The edge of a floor."""

    points: Floats  # (N, 3)
    outward: Floats  # (N, 3)


class Jumper:
    def __init__(self, flood: Flood, floor: FloorNearby, run_speed: float, ways_back: bool) -> None:
        """Without `ways_back` it makes no jump onto floor that was reached earlier, or on foot."""
        self._ways_back = ways_back
        self._flood, self._graph, self._floor, self._speed = flood, flood.graph, floor, run_speed
        self._world, self._spec = flood.shape.world, flood.walker.spec
        self._character = Character(self._world, self._spec, flood.feet_of(0))
        self._gravity = max(-self._world.gravity[2], TINY)
        self._highest = highest(self._spec, self._gravity)
        self._hang = self._spec.radius * min(HANG, sin(self._spec.slope_limit) * 0.75)
        self._farthest = (1 + NEAR_MISS) * float(self._reach(-self._spec.deepest_drop)) + 2 * flood.graph.cell
        self._rims: dict[int, _Rim] = {}  # by region
        self.misses: list[Hop] = []

    def run(self) -> Iterator[None]:
        """Jumps from each region that is reached to every floor in range, and floods those that are new."""
        graph, done = self._graph, set[int]()
        on_foot = graph.count  # A region has the number of its first node.
        while waiting := set(np.unique(graph.regions[: graph.count]).tolist()) - done:
            for _ in self._floor.update(self._farthest):
                yield
            roomy = map(self._with_room, self._floor.pieces())
            pieces = [_rim(graph.cells_at(each), each) for each in roomy if len(each)]
            for region in sorted(waiting):
                nodes = np.flatnonzero(graph.regions[: graph.count] == region)
                tree = kd_tree(graph.feet[nodes] - graph.feet[0])
                linked = {graph.regions[end] for start, end in graph.drops if graph.regions[start] == region}
                others = sorted((done | waiting) - linked - {region})
                others = [each for each in others if self._ways_back or each >= max(region, on_foot)]
                # One more way onto floor that is reached adds nothing to a map that gives no routes.
                known = [(self._rim_of(each), TRIES if self._ways_back else 1) for each in others]
                for rim, tries in (*known, *((each, TRIES) for each in pieces)):
                    if self._link(nodes, tree, rim, tries):
                        yield from self._flood.run()
                yield
            done |= waiting

    def touches(self, point: Vec3) -> bool:
        """Whether some jump takes a part of the body through a point in the air."""
        graph, spec = self._graph, self._spec
        aim = np.add(point, (0, 0, spec.radius / 2 - spec.height))
        feet = graph.feet[: graph.count]
        needs = self._needs(np.hypot(*(feet - aim)[:, :2].T), aim[2] - feet[:, 2], aim[2] - feet[:, 2])
        order = np.lexsort((np.hypot(*(feet - aim)[:, :2].T), needs.round(1)))
        order = order[needs[order] <= 1]
        order = order[np.unique(graph.cells_at(feet[order]) // SAME_PLACE, True, axis=0)[1]]
        for node in order[needs[order].argsort(kind="stable")][:TRIES].tolist():
            takeoff, _ = self._plan(self._flood.feet_of(node), tuple(aim.tolist()))
            _, arc = self._fly(node, takeoff, tuple(aim.tolist()))
            above = np.clip(point[2] - arc[:, 2], spec.radius, spec.height - spec.radius)
            if (np.linalg.norm(arc + np.outer(above, (0, 0, 1)) - point, axis=1) <= spec.radius).any():
                return True
        return False

    def _with_room(self, floor: Floats) -> Floats:
        """Leaves out the places where a wall or a ceiling is in the upper half of the body."""
        spec, cosine = self._spec, self._flood.shape.cos_slope_limit
        for height in np.linspace(spec.height / 2, spec.height - spec.radius, 3).tolist():
            # The ball keeps clear of any slope or step that the body could stand on.
            radius = min(SURE * spec.radius, (height - spec.step_height) * cosine)
            if radius > 0 and len(floor):
                floor = floor[~self._world.closest_points(np.add(floor, (0, 0, height)), radius).found]
        return floor

    def _rim_of(self, region: int) -> _Rim:
        if region not in self._rims:
            feet = self._graph.feet[: self._graph.count][self._graph.regions[: self._graph.count] == region]
            self._rims[region] = _rim(self._graph.cells_at(feet), feet)
        return self._rims[region]

    def _reach(self, rise: Floats | float, crest: Floats | float = -np.inf) -> Floats:
        """The widest gap that it crosses at full speed."""
        spec, late = self._spec, LATE * self._spec.coyote_time
        sunk = self._gravity * late**2 / 2
        seconds = timing(spec, self._gravity, 1 + spec.air_jumps, rise + sunk, crest + sunk)[1]
        return self._speed * (seconds + late) + 2 * self._hang

    def _needs(self, gaps: Floats, rises: Floats, tops: Floats) -> Floats:
        """The share of its reach, or of its height, that each jump takes."""
        needs = np.maximum(gaps / self._reach(rises, np.minimum(tops, self._highest)), tops / self._highest)
        return np.where(-rises > self._spec.deepest_drop, np.inf, needs)

    def _link(self, nodes: Integers, tree: KDTree, rim: _Rim, tries: int) -> bool:
        """Tries the likeliest jumps from some nodes onto a floor, until one works."""
        graph, radius, miss = self._graph, self._spec.radius, None
        feet = graph.feet[nodes]
        low, high = feet.min(axis=0) - self._farthest, feet.max(axis=0) + self._farthest
        is_near = ((rim.points > low) & (rim.points < high))[:, :2].all(axis=1)
        if not is_near.any():
            return False
        landings = np.tile(rim.points[is_near], (len(STAND_OFFS), 1))
        outward = np.concatenate([rim.outward[is_near] * off * radius for off in STAND_OFFS])
        starts = nodes[[tree.find(each)[1] for each in (landings + outward - graph.feet[0]).tolist()]]
        moves = landings - graph.feet[starts]
        lengths, rises = np.hypot(*moves[:, :2].T), moves[:, 2]
        gaps = lengths - 2 * graph.cell  # Each edge may be a cell beyond the last point of its floor.
        # A jump up from right beside a ledge is tried last, since the ledge may overhang.
        ranks = np.where(rises > radius, abs(lengths - STAND_OFFS[1] * radius), lengths)
        # Of jumps that are nearly as short, the one to the middle of a side is safer than one to a corner.
        aside = np.linalg.norm(landings - landings.mean(axis=0), axis=1)
        order = (ranks + graph.cell / 2 * aside / (aside.max() + TINY)).argsort(kind="stable")
        order = order[(self._needs(gaps, rises, rises)[order] <= 1 + NEAR_MISS) & (lengths[order] > radius)]
        kinds = np.column_stack([graph.cells_at(landings) // SAME_PLACE, lengths // (STAND_OFFS[1] * radius)])
        order = order[np.sort(np.unique(kinds[order], return_index=True, axis=0)[1])]
        tops = crests(self._world, self._spec, graph.feet[starts[order]], landings[order])
        needs = self._needs(gaps[order], rises[order], tops)
        order, tops = (each[needs <= 1 + NEAR_MISS] for each in (order, tops))
        for row, top in list(zip(order.tolist(), tops.tolist(), strict=True))[:tries]:
            start, landing = self._flood.feet_of(starts.item(row)), tuple(landings[row].tolist())
            takeoff, gap = self._plan(start, landing)
            spare = 1 - self._needs(np.array([gap]), rises[[row]], np.array([top])).item()
            jump = Hop(np.array([start, landing]), start, start, landing, gap, rises.item(row), spare)
            if spare >= 0 and self._add(starts.item(row), takeoff, jump):
                return True
            miss = jump if miss is None or spare > miss.spare else miss
        self.misses += [miss] if miss and -NEAR_MISS < miss.spare < 0 else []
        return False

    def _plan(self, start: Vec3, landing: Vec3) -> tuple[Vec3, float]:
        """Where to take off, which is no later than need be, and the gap between the edges of the floors."""
        shape, spec, cell = self._flood.shape, self._spec, self._graph.cell
        length, way = _level_way(start, landing)
        edge = _floor_along(shape, start, way, min(2 * cell, length / 2))
        lip = length - _floor_along(shape, landing, np.negative(way), min(2 * cell, length / 2))
        seconds = timing(spec, self._gravity, 1 + spec.air_jumps, landing[2] - start[2], -np.inf)[1]
        latest = edge + self._hang + LATE * spec.coyote_time * self._speed
        ahead = min(max(lip + self._hang - SURE * self._speed * float(seconds), 0.0), latest)
        return add_scaled(start, way, ahead), lip - edge

    def _add(self, node: int, takeoff: Vec3, jump: Hop) -> bool:
        flood, graph, walker, (x, y, z) = self._flood, self._graph, self._flood.walker, jump.landing
        node, arc = self._fly(node, takeoff, jump.landing)
        if not self._character.grounded:
            return False
        # It may be hanging on the edge, where the trial walker would not dare to go on.
        walk = walker.walk(self._character.position, x, y, leaps=True)
        if not walk.has_arrived or abs(walk.feet[2] - z) > self._spec.radius:
            return False
        known = graph.around(np.array(walk.feet), 2 * graph.cell, self._spec.radius)[:1].tolist()
        if known and walker.walk_on(*flood.feet_of(known[0])[:2]).has_arrived:
            target = known[0]
        else:
            target = graph.add(np.array([walk.feet]), 0.0, False, graph.count).item()
        if graph.regions[target] != graph.regions[node]:
            graph.jumps[node, target] = jump._replace(
                arc=arc, start=flood.feet_of(node), takeoff=tuple(arc[0].tolist())
            )
        return True

    def _fly(self, node: int, takeoff: Vec3, landing: Vec3) -> tuple[int, Floats]:
        """Runs up from a standstill and jumps. Gives the node that it ran from, and the feet in the air."""
        character, graph, spec = self._character, self._graph, self._spec
        leap = Leap(character, takeoff, landing, self._speed)
        left, way = _level_way(takeoff, landing)
        wanted = leap.speed**2 / (2 * spec.acceleration)
        # Where the floor is too short for the run-up, it takes what there is.
        for back in np.arange(wanted + graph.cell, 0.0, -graph.cell) if wanted else ():
            near = graph.around(np.array(add_scaled(takeoff, way, -back)), graph.cell, self._flood.rise)
            if len(near) and graph.regions[near[0]] == graph.regions[node]:
                node = near.item(0)
                break
        character.position = self._flood.feet_of(node)
        speed = leap.speed if wanted or dist(character.position, takeoff) > TINY else 0.0
        seconds = speed and 2 * dist(character.position, takeoff) / speed + speed / spec.acceleration
        for _ in range(ceil(seconds / STEP)):
            length, way = _level_way(character.position, landing)
            if length - left < spec.radius / 100:
                break
            dt = min(STEP, max((length - left) / speed, SHORTEST_STEP))
            character.step(dt, (way[0] * speed, way[1] * speed))
        leap, arc = Leap(character, character.position, landing, self._speed), [character.position]
        while not leap.is_over:
            controls = leap.controls(STEP)
            character.step(STEP, controls.move, controls.jump)
            arc.append(character.position)
        return node, np.array(arc)


def _level_way(start: Vec3, end: Vec3) -> tuple[float, Vec3]:
    x, y = end[0] - start[0], end[1] - start[1]
    return (length := hypot(x, y)), (x / (length + TINY), y / (length + TINY), 0.0)


def _floor_along(shape: CharacterShape, start: Vec3, way: Floats | Vec3, most: float) -> float:
    """How far the floor goes on from a place, up to `most`."""
    lengths = np.arange(1, most / (PROBE * shape.radius) + 1) * PROBE * shape.radius
    floors = floors_near(shape, start + np.outer(lengths, way), shape.radius / 2, shape.radius / 2)
    return float(np.append(floors.is_walkable, False).argmin() * PROBE * shape.radius)


def _rim(cells: Integers, points: Floats) -> _Rim:
    keys = cells[:, 0] + 1j * cells[:, 1]
    rows, ways = np.nonzero(~np.isin(keys[:, None] + DIRECTIONS @ (1, 1j), keys))
    return _Rim(points[rows], np.pad(DIRECTIONS[ways], ((0, 0), (0, 1))).astype(float))
