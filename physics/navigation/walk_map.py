"""Where a character gets to on foot."""

from collections.abc import Callable, Generator, Iterator
from itertools import chain as chained
from itertools import pairwise
from math import dist, inf, pi
from typing import NamedTuple

import numpy as np

from .. import checks
from ..arrays import Flags, Floats
from ..character import CharacterSpec
from ..character.obstacles import Barrier, Obstacle
from ..character.spec import USUAL_DROP
from ..character.tolerances import MAX_SPEED, TOUCH
from ..checks import Numbers
from ..collision import World
from ..vectors import DOWN, UP, Vec3, add_scaled
from .blockage import find_blockage
from .corners import joined
from .flood import Flood
from .floors import is_larger
from .graph import FloorGraph, Hop
from .jumps import Jumper
from .legs import leg_along
from .report import hardest_parts
from .search import Search
from .trial_walker import TrialWalker
from .unreached import FloorNearby, Unreached, survey

MAX_CELLS = 1_600_000
FIRST_SURVEY = 4000  # The floor's size is first estimated at this many cells, then at each eightfold.
CELL_RANGE = (0.1, 40.0)  # radii
TRIES = 4  # The character tries to walk to a point from this many of the nearest nodes.


class TooLargeError(ValueError):
    """The floor that can be reached is past the limit of a map."""


class _Approach(NamedTuple):
    node: int
    feet: Vec3  # The character gets this near to the point from that node.


class WalkMap:
    """All places that a character reaches from `start`, in the world as it stands now.

    `cell` is the spacing of the places in metres. The map ends at `distance` from the start. With `explore`
    off it holds only the start, and grows as the caller iterates `explore()`. With a
    `jump_run_speed` above 0 it includes jumps that are taken at up to that speed.
    """

    def __init__(
        self,
        world: World,
        spec: CharacterSpec,
        start: Numbers,
        cell: float = 0.25,
        *,
        distance: float = inf,
        explore: bool = True,
        jump_run_speed: float = 0.0,
    ) -> None:
        if not isinstance(world, World):
            raise ValueError(f"world must be a World, not {world!r}")
        if not isinstance(spec, CharacterSpec):
            raise ValueError(f"spec must be a CharacterSpec, not {spec!r}")
        self.spec, (x, y, z) = spec, checks.vector("start", start)
        self.cell = checks.number("cell", cell, *(share * spec.radius for share in CELL_RANGE))
        self._walker = TrialWalker(world, spec, (x, y, z))
        feet = self._walker.land(*self._walker.character.position[:2], USUAL_DROP * spec.height)
        if feet is None:
            raise ValueError(f"start must be on or just above a floor, and {start!r} is not")
        self.start = feet  # where the character stands once it has landed
        self.max_area = MAX_CELLS * self.cell**2  # m²
        self._graph = FloorGraph(np.array(feet[:2]), self.cell)
        limit = inf if distance == inf else checks.positive("distance", distance)
        self._flood = Flood(self._walker, self._graph, limit)
        self._rings = self._flood.run()
        self._search: Search | None = None
        self._costs: Callable[[Floats], Floats] | None = None
        self._next_survey = FIRST_SURVEY
        self._floor, self._on_foot = FloorNearby(self._flood), inf  # So many nodes take no jump.
        self._jumper: Jumper | None = None
        self.allow_jumps(jump_run_speed)
        for _ in self.explore() if explore else ():
            pass

    def allow_jumps(self, jump_run_speed: float, ways_back: bool = True) -> None:
        """Has `explore` go on by jumps, once it has mapped all that can be walked.

        Routes need `ways_back` onto floor that was reached before. What is reached from the start does not.
        """
        speed = checks.number("jump_run_speed", jump_run_speed, 0, MAX_SPEED)
        if speed and self.spec.jump_speed and self._flood.shape.world.gravity[2] < 0 and not self._jumper:
            self._jumper = Jumper(self._flood, self._floor, speed, ways_back)
            self._rings = chained(self._rings, self._jump(self._jumper))

    def _jump(self, jumper: Jumper) -> Iterator[None]:
        self._on_foot = self._graph.count
        yield from jumper.run()

    @property
    def jumps(self) -> list[Hop]:
        """The controller has made each of these."""
        return list(self._graph.jumps.values())

    @property
    def jumps_needed(self) -> list[Hop]:
        """For each floor that takes a jump, the easiest onto it from a floor that was reached before."""
        best: dict[int, Hop] = {}
        for pair, jump in sorted(self._graph.jumps.items(), key=lambda item: item[1].spare):
            before, region = self._graph.regions[list(pair)].tolist()
            if before < region and pair[1] >= self._on_foot:
                best[region] = jump
        return list(best.values())

    @property
    def near_misses(self) -> list[Hop]:
        """These jumps are just too far or too high, and would lead to floor that is not reached."""
        misses = sorted(self._jumper.misses if self._jumper else (), key=lambda miss: -miss.spare)
        kept: list[Hop] = []
        for miss in misses:
            is_new = all(dist(miss.landing, each.landing) > 2 * self.spec.height for each in kept)
            kept += [miss] * (is_new and not self.nearest(miss.landing, self.spec.radius + self.cell))
        return kept

    @property
    def past_a_jump(self) -> Flags:
        """These of `points` are reached only by jumping."""
        return np.arange(self._graph.count) >= self._on_foot

    @property
    def points(self) -> Floats:
        """These (N, 3) places for the feet are reached. There is one for each cell of each floor."""
        return self._graph.feet[: self._graph.count].copy()

    @property
    def past_a_drop(self) -> Flags:
        """These of `points` are reached only by walking off a ledge."""
        return (self._graph.regions[: self._graph.count] != 0) & ~self.past_a_jump

    @property
    def area(self) -> float:
        """The character reaches about this many square metres."""
        return self._graph.count * self.cell**2

    @property
    def is_cut_short(self) -> bool:
        """Whether the floor goes on past `distance`."""
        return self._flood.is_cut_short

    @property
    def covered(self) -> float:
        """Every way to the goal of `aim` that is up to this many metres long is on the map."""
        return self._flood.covered

    def aim(self, goal: Vec3, length: float) -> None:
        """Has `explore` begin with the ways to a goal that are up to that long, and go on to longer ones."""
        self._flood.goal = goal, length

    def explore(self) -> Iterator[float]:
        """Grows the map, and yields a guess at the share done. The caller may stop, and go on later."""
        graph, share, limit = self._graph, 0.0, self.max_area
        for _ in self._rings:
            self._search, frontier = None, self._flood.frontier
            is_too_large = graph.count > MAX_CELLS
            if graph.count > self._next_survey and pi * self._flood.distance**2 > limit:
                self._next_survey *= 8
                is_too_large |= is_larger(self._flood.shape, graph.feet[frontier], limit)
            if is_too_large:
                raise TooLargeError(
                    f"the floor that is reached from start is larger than {limit:,.0f} m², the limit "
                    f"at a cell of {self.cell:g} m. Give a distance, or a larger cell"
                )
            # A ring of n cells encloses about n² / 8, and as much again may lie outside it.
            share = max(share, graph.count / (graph.count + len(frontier) ** 2 + FIRST_SURVEY / 4))
            yield share

    def reaches(self, point: Numbers) -> bool:
        """Tells whether the character gets to a point on a floor, to within half its radius.

        With jumps, a point in the air counts if the body can pass through it.
        """
        place, spec = checks.vector("point", point), self.spec
        if self._approach(place):
            return True
        floor = self._flood.shape.world.raycast(add_scaled(place, UP, TOUCH), DOWN, spec.height / 2)
        return bool(self._jumper and not floor and self._jumper.touches(place))

    def nearest(self, point: Numbers, distance: float) -> Vec3 | None:
        """Gives the point if it is reached, or else the nearest place within `distance` that is."""
        place = checks.vector("point", point)
        if approach := self._approach(place):
            return approach.feet
        nodes = self._graph.around(np.array(place), checks.positive("distance", distance), self._flood.rise)
        return self._flood.feet_of(nodes[0]) if len(nodes) else None

    def prefer(self, costs: Callable[[Floats], Floats] | None) -> None:
        """Makes routes keep to cheap floor. `costs` gives that of a metre at (N, 3) places, from 1 up."""
        self._costs, self._search = costs, None

    def route(self, origin: Numbers, destination: Numbers) -> Floats | None:
        """Gives (N, 3) points for the feet, with round corners and room from the walls, or None."""
        start = self._approach(checks.vector("origin", origin))
        end = self._approach(checks.vector("destination", destination))
        chain = start and end and self._searching().chain(start.node, end.node)
        if not (start and end and chain):
            return None
        pairs, graph = list(pairwise(chain)), self._graph
        gaps = [index for index, pair in enumerate(pairs, 1) if pair in graph.drops or pair in graph.jumps]
        legs = [chain[first:last] for first, last in pairwise([0, *gaps, len(chain)])]
        firsts = [start.feet, *(self._flood.feet_of(leg[0]) for leg in legs[1:])]
        lasts = [*(self._flood.feet_of(leg[-1]) for leg in legs[:-1]), end.feet]
        lines = []
        for leg, first, last, index in zip(legs, firsts, lasts, [*gaps, 0], strict=True):
            lines.append(leg_along(self._flood, self._searching(), leg, first, last))
            if index and pairs[index - 1] in graph.jumps:
                lines.append(graph.jumps[pairs[index - 1]].arc)
        return np.concatenate(lines)

    def jumps_on(self, route: Floats) -> list[Hop]:
        """The jumps of a route as `route` gave it, in their order."""
        by_flight = {tuple(jump.arc[1].tolist()): jump for jump in self.jumps}
        return [by_flight[point] for point in map(tuple, route.tolist()) if point in by_flight]

    def hardest(self, route: Floats) -> list[Obstacle]:
        """A route's narrowest gap, steepest slope, and largest step and drop on foot, if it has them."""
        legs = [route]
        for jump in self.jumps_on(route):
            first = (legs[-1] == jump.arc[1]).all(axis=1).argmax()
            legs[-1:] = legs[-1][:first], legs[-1][first + len(jump.arc) - 2 :]
        found = [each for leg in legs for each in hardest_parts(self._flood.shape, leg)]
        found.sort(key=lambda each: -each.size if each.kind is Barrier.GAP else each.size)
        return list({each.kind: each for each in found}.values())

    def join(self, first: Floats, second: Floats) -> Floats:
        """Makes one route of two, with a round corner where the first ends and the second begins."""
        return joined(self._walker, first, second)

    def obstacle(self, destination: Numbers, origin: Numbers | None = None) -> Obstacle | None:
        """Tells what is in the way to a place, from the start or from `origin`. None means nothing."""
        place, graph = checks.vector("destination", destination), self._graph
        start = self._approach(self._flood.feet_of(0) if origin is None else checks.vector("origin", origin))
        if start is None:
            raise ValueError(f"origin must be a place that is reached, and {origin!r} is not")
        nodes, end = self._searching().reached_from(start.node), self._approach(place)
        if end and end.node in nodes:
            return None
        return find_blockage(self._flood, np.intersect1d(nodes, list(graph.barriers)), place)

    def unreached(self) -> Generator[float, None, Unreached]:
        """Yields the share done, and returns the floor nearby that is not reached, and what closes it off."""
        return survey(self._flood, self._floor)

    def _searching(self) -> Search:
        self._search = self._search or Search(self._graph, self._costs)
        return self._search

    def _approach(self, point: Vec3) -> _Approach | None:
        spec, (x, y, z) = self.spec, point
        nodes = self._graph.around(
            np.array(point), spec.radius + self.cell, max(self._flood.rise, spec.height / 2)
        )
        for node in nodes[:TRIES].tolist():
            feet = self._walker.walk(self._flood.feet_of(node), x, y).feet
            is_level = -spec.height / 2 <= feet[2] - z <= spec.step_height + spec.radius / 2
            if is_level and dist(feet[:2], (x, y)) <= spec.radius / 2:
                return _Approach(node, feet)
        return None
