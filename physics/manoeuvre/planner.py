"""Maps the floors, searches them, relaxes what it finds, and accepts only what the driver has driven."""

from collections.abc import Callable, Generator, Iterator
from math import inf, radians, remainder, sqrt, tan, tau
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats, Integers, phasors
from ..path import Line
from ..simulation import Simulation
from ..vectors import Vec3
from .floor_map import FloorMap
from .linkage import Linkage
from .rasterising import STEEPEST
from .rehearsal import Manoeuvre, draw, rehearse
from .relaxing import Relaxation
from .search import SECTOR, Course, SearchTree, search

DETOURS = (5.0, 15.0)  # lengths round both ends that are mapped at first, and if that is not enough
MAX_DISTANCE = 60.0  # lengths
MAX_CELLS = 500_000  # A larger map gets coarser cells.
LEEWAYS = (0.3, -0.1, -0.6)  # cells by which each search may come within the margin, for relaxing to mend
TRACKING = 0.15  # cells that are added to the margin, for the driver's errors
REHEARSALS, SLOWER = 3, 0.7  # of one course, and the speed of each beside the one before
CAUTION = 0.85  # of the lock, that is left after a rehearsal which strays
ON_PLACE, ON_HEADING = 0.025, radians(0.7)  # sizes, but at most 8 cm; rad
SNAP = (0.7, 0.5)  # lengths along and widths across, by which a goal may move
CRUISE, SHUNT, HOLD = 3.0, 1.6, 0.7  # for a car: m/s on a long way and on a short one, and s at a reversal


class Goal(NamedTuple):
    point: Vec3  # on the floor, under the origin of the last unit's body
    heading: float | None  # rad anticlockwise from +X
    reverse: bool  # whether it must arrive backward
    snaps: bool = False  # whether a goal with a heading may move a little, to where the vehicle fits


class NoWayError(ValueError):
    """`serial` is that of the collider in the way, negated for the edge of a floor, or 0 for none."""

    def __init__(self, problem: str, serial: int = 0) -> None:
        super().__init__(problem)
        self.serial = int(serial)


class ManoeuvrePlanner:
    def __init__(self, simulation: Simulation, linkage: Linkage, goal: Goal, margin: float) -> None:
        self._simulation, self._linkage, self._goal, self._margin = simulation, linkage, goal, margin
        self.at_start = margin  # the clearance that it keeps near its start, which may have less to give

    def _needed(self, more: float) -> Callable[[Floats], Floats]:
        def needed(states: Floats) -> Floats:
            gone = np.hypot(*(states[:, :2] - self._linkage.start[:2]).T) / self._linkage.length
            return np.interp(gone, (1.0, 2.0), (self.at_start, self._margin)) + more

        return needed

    def plan(self, drawn: Callable[[Line], Line]) -> Generator[float, None, Manoeuvre]:
        """Yields the share done. `drawn` gives the line that a bake will read once a line is stored."""
        linkage, goal = self._linkage, self._goal
        floors, ends, distances = yield from _scaled(self._map(), 0.0, 0.2)
        refusal, tried, linkage.caution = None, np.empty(0), 1.0
        for leeway in LEEWAYS:
            # Neither end may be ruled out, however tight it is.
            least = min(
                float(floors.tightest(*end)[0].max() - self._needed(0.0)(end[0][:1])[0]) for end in ends
            )
            needed = self._needed(min(-leeway * linkage.cell, least - linkage.cell / 20))
            first = SearchTree(floors, ends[0], distances[1], needed, 1)
            last = SearchTree(floors, ends[1], distances[0], needed, -1, -float(goal.reverse))
            course = yield from _scaled(search(first, last), 0.2, 0.5)
            if course is None:
                culprit = (last if last.count < first.count / 4 else first).culprit
                raise refusal or NoWayError("has no room to get there", culprit)
            if np.array_equal(course.states, tried):
                break
            tried = course.states
            try:
                return (yield from self._prove(floors, course, drawn))
            except NoWayError as error:
                refusal = refusal or error
        assert refusal
        raise refusal

    def _map(self) -> Generator[float, None, tuple[FloorMap, list[tuple[Floats, Floats]], list[Floats]]]:
        """The floors, the states at each end with their heights, and the distances from each end."""
        linkage, world, margin = self._linkage, self._simulation.world, self._margin
        points = np.array([*(unit.position for unit in linkage.units), self._goal.point])
        for detour in DETOURS:
            around = detour * linkage.length * np.array([1.0, 1.0, tan(STEEPEST) / 2])
            box = np.array([points.min(0) - around, points.max(0) + around])
            cell = max(linkage.cell, sqrt(np.ptp(box[:, :2], axis=0).prod() / MAX_CELLS))
            floors = FloorMap(world, linkage, box, cell, margin, linkage.height + margin)
            yield 0.5
            ends = self._ends(floors)
            roots = [floors.under(*end, 0.0)[:, 0] for end in ends]
            distances = [floors.distances(each, np.where(floors.squeezes > 0, inf, 0.0)) for each in roots]
            yield 1.0
            if distances[0][roots[1]].min() < inf:
                return floors, ends, distances
            at_border = (floors.walls.serials[floors.pieces] == 0) & (floors.pieces >= 0)
            if not all((each[at_border] < inf).any() for each in distances):
                break
        low = FloorMap(world, linkage, box, cell, margin, 2 * linkage.step)
        raise NoWayError("cannot get there", _barrier(floors, low, roots))

    def _ends(self, floors: FloorMap) -> list[tuple[Floats, Floats]]:
        linkage, (x, y, z), heading = self._linkage, self._goal.point, self._goal.heading
        start, heights = linkage.start[None], np.array([[unit.position[2] for unit in linkage.units]])
        nodes = floors.under(start, heights, linkage.size)
        (clearance,), (serial,) = floors.tightest(start, heights)
        if nodes.min() < 0 or clearance < 0:
            raise NoWayError(
                "has no floor to start on, with room round it and above", serial * (clearance < 0)
            )
        self.at_start = self._margin if clearance >= self._margin else clearance / 2
        ends = [(start, floors.heights[nodes])]
        states = linkage.in_line(
            complex(x, y), np.arange(0, tau, SECTOR / 2) if heading is None else np.array([heading])
        )
        snaps = self._goal.snaps and heading is not None
        if snaps:
            along, across = np.linspace(-1, 1, 201) * SNAP[0], np.linspace(-1, 1, 21) * SNAP[1]
            moves = (along[:, None] * linkage.length + 2j * across * linkage.halves.imag.max()).ravel()
            moves = moves[np.abs(moves).argsort(kind="stable")] * phasors(states[0, 2])
            states = linkage.in_line(complex(x, y) + moves, np.full(len(moves), heading))
        nodes = floors.under(states, z, linkage.length)
        heights = np.where(nodes >= 0, floors.heights[nodes], z)
        clearances, serials = floors.tightest(states, heights)
        is_level = np.abs(heights[:, -1] - z) < linkage.step + tan(STEEPEST) * (
            floors.cell + np.abs(linkage.middles[-1, -1] - linkage.origins[-1])
        )
        fits = (nodes >= 0).all(1) & is_level & (clearances >= self._margin)
        if snaps:  # The nearest of them, which leaves the driver some room.
            fits &= clearances >= self._margin + 2 * TRACKING * linkage.cell
            fits &= fits.cumsum() == 1
        if not fits.any():
            roof = self._simulation.world.raycast(
                (x, y, z + linkage.step), (0, 0, 1), linkage.height + self._margin
            )
            serial = serials[clearances.argmax()] * (clearances.max() < self._margin)
            raise NoWayError("does not fit at that place", roof.collider.proxy.serial if roof else serial)
        return [*ends, (states[fits], heights[fits])]

    def _prove(
        self, floors: FloorMap, course: Course, drawn: Callable[[Line], Line]
    ) -> Generator[float, None, Manoeuvre]:
        """Whatever the driver misses by is taken off the aim, or added to the margin, for another try."""
        linkage, goal, scale = self._linkage, self._goal, min(self._linkage.model.froude_scale, 1.0)
        relaxation, more = (
            Relaxation(floors, course, goal.heading is not None, goal.reverse),
            TRACKING * linkage.cell,
        )
        length = np.hypot(*np.diff(course.states[:, :2], axis=0).T).sum()
        speed = scale * np.interp(length / linkage.length, (6, 18), (SHUNT, CRUISE)).item()
        place, least = relaxation.place, 0.0
        for _ in range(REHEARSALS):
            course = yield from _scaled(relaxation.relax(self._needed(more)), 0.55, 0.55)
            spare, serial = relaxation.tightest(self._needed(0.0))
            if spare < least:
                raise NoWayError("has no room to get there", serial)
            plan = draw(floors, course, speed, HOLD * linkage.model.froude_scale)
            work = rehearse(
                self._simulation, linkage, plan._replace(line=drawn(plan.line)), self._needed(0.0)
            )
            before = self._simulation.snapshot()
            try:
                outcome = yield from _scaled(work, 0.6, 1.0)
            finally:
                self._simulation.restore(before)
            miss = outcome.place - place
            askew = 0.0 if goal.heading is None else remainder(outcome.heading - goal.heading, tau)
            arrives = outcome.seconds < inf and abs(miss) < linkage.size / 4
            if (
                arrives
                and not (outcome.nearest or outcome.strays)
                and abs(miss) < min(ON_PLACE * linkage.size, 0.08)
                and abs(askew) < ON_HEADING
            ):
                return plan._replace(seconds=outcome.seconds, scrapes=outcome.touched)
            if outcome.strays:
                linkage.caution *= CAUTION
            elif arrives:
                relaxation.place, relaxation.heading = relaxation.place - miss, relaxation.heading - askew
            elif not outcome.nearest:
                break
            more += outcome.lacking + TRACKING * linkage.cell * bool(outcome.nearest)
            least = spare + outcome.lacking / 2 if outcome.nearest else 0.0
            speed *= SLOWER if outcome.nearest or outcome.touched or outcome.strays else 1.0
        culprit = outcome.nearest or outcome.touched
        raise NoWayError("cannot be driven along the way there", culprit.proxy.serial if culprit else 0)


def _barrier(floors: FloorMap, low: FloorMap, roots: list[Integers]) -> int:
    """What closes the way that would be the easiest to open. The `low` map ignores beams and roofs."""
    first, last = (low.node_at(floors.places[each], floors.heights[each], low.linkage.step) for each in roots)
    costs = low.distances(last, 100.0 * (low.squeezes / low.cell) ** 2.0)
    if costs[first[0]] == inf:
        return -int(floors.serials[roots[1][0]])
    way = [first[0]]
    while costs[way[-1]] > 0:
        around = low.neighbours[way[-1]]
        way.append(around[costs[around].argmin()])
    nodes = floors.node_at(low.places[way], low.heights[way], low.linkage.step)
    return int(floors.walls.serials[floors.pieces[nodes[floors.gaps[nodes].argmin()]]])


def _scaled(work: Iterator[float | None], first: float, last: float) -> Generator[float, None, Any]:
    """Runs a part of the work, whose shares count between two of the whole."""
    try:
        while True:
            yield first + (last - first) * (next(work) or 0.0)
    except StopIteration as done:
        return done.value
