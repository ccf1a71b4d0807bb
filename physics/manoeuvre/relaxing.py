"""Relaxes a course by Gauss-Newton steps, until it rolls, ends on its goal, steers gently and keeps clear.

The unknowns of each node are its state, its bend and the length of the arc to the next. Every residual
reads one node or two in a row, so the normal equations are block tridiagonal.
"""

from collections.abc import Callable, Generator
from functools import partial

import numpy as np

from ..arrays import Floats, Integers
from ..filters import runs
from .floor_map import COMFORT, FloorMap
from .search import Course

# The weights of residuals, with lengths in sizes of the vehicle and bends in shares of its lock.
ROLLING = (3e1, 3e2, 3e3, 3e4)  # It is raised by stages, since a stiff problem crawls from afar.
LIMITS, MARGIN, ROOM = 60.0, 60.0, 1.0
WINDING, STEERING, EVEN, SHORT = 1.5, 0.7, 10.0, 1.5
STRAIGHT_END, IN_LINE = 1.5, 5.0  # of the wheels and the hitches, where it ends
SHORTEST_LEG, LONGEST_ARC = 0.1, 0.4  # sizes
CHECKS = np.arange(4)[:, None] / 4  # the shares of each arc at which it must be clear
ROUNDS, SETTLED, DAMPING, NUDGE = 15, 0.01, 0.05, 1e-6


class Relaxation:
    def __init__(self, floors: FloorMap, course: Course, holds_heading: bool, backs_in: bool) -> None:
        """With `backs_in`, the last leg stays about as long as it is, up to the vehicle's length."""
        self._floors, self._course, self._holds_heading = floors, course, holds_heading
        self._linkage = linkage = floors.linkage
        arcs = np.hypot(*np.diff(course.states[:, :2], axis=0).T)
        arcs = np.where(course.directions, arcs, np.roll(arcs, 1))
        self._nodes = np.column_stack([course.states, course.bends, np.append(arcs, arcs[-1])])
        self._shortest = np.zeros((len(self._nodes), 1))  # sizes, of each arc
        for leg in runs(course.directions != 0):
            least = SHORTEST_LEG
            if backs_in and leg.stop == len(arcs):
                least = max(least, 0.8 * min(arcs[leg].sum(), linkage.length) / linkage.size)
            self._shortest[leg] = least / len(arcs[leg])
        self._scales = np.array(
            [linkage.size] * 2 + [1.0] * len(linkage.units) + [linkage.tightest, linkage.size]
        )
        # The place and the heading that the last unit is to end at.
        self.place, self.heading = complex(linkage.end_of(course.states[-1])), course.states[-1, -1]

    def relax(self, needed: Callable[[Floats], Floats]) -> Generator[None, None, Course]:
        """`needed` gives the clearance for states. It goes on from where it got the time before."""
        floors, nodes, heights = self._floors, self._nodes, self._course.heights
        nudges = np.diag(self._scales * NUDGE)[:, None]
        for weight in ROLLING:
            for _ in range(ROUNDS):
                under = floors.under(nodes[:, :-2], heights, self._linkage.size)
                heights = np.where(under >= 0, floors.heights[under], heights)
                own = partial(
                    self._own, floors.beside(self._along(nodes), heights), needed(nodes[:, :-2]), weight
                )
                shared = partial(self._shared, weight)
                alone, between = own(nodes), shared(nodes[:-1], nodes[1:])
                move = self._scales * _step(
                    alone,
                    between,
                    (own(nodes + nudges) - alone) / NUDGE,
                    (shared(nodes[:-1] + nudges, nodes[1:] + 0 * nudges) - between) / NUDGE,
                    (shared(nodes[:-1] + 0 * nudges, nodes[1:] + nudges) - between) / NUDGE,
                )
                tries = nodes + move * np.array([0.0, 0.03, 0.1, 0.25, 0.5, 1.0])[:, None, None]
                costs = (own(tries) ** 2).sum((1, 2)) + (shared(tries[:, :-1], tries[:, 1:]) ** 2).sum((1, 2))
                nodes = tries[costs.argmin()]
                yield
                if costs.min() > costs[0] * (1 - SETTLED):
                    break
        self._nodes, self._course = (
            nodes,
            Course(nodes[:, :-2], heights, nodes[:, -2], self._course.directions),
        )
        return self._course

    def tightest(self, needed: Callable[[Floats], Floats]) -> tuple[float, int]:
        """The least room that is to spare anywhere, and the serial number of what leaves it."""
        states = np.concatenate(self._along(self._nodes))
        clearances, serials = self._floors.tightest(states, np.tile(self._course.heights, (len(CHECKS), 1)))
        spare = clearances - needed(states)
        return spare.min(), serials[spare.argmin()]

    def _along(self, nodes: Floats) -> Floats:
        """The states at the checks of each arc: (..., checks, nodes, state)."""
        nodes = nodes[..., None, :, :]
        arcs = nodes[..., -1] * np.append(self._course.directions, 0.0) * CHECKS
        return self._linkage.advance(nodes[..., :-2], arcs, nodes[..., -2], nodes[..., -2])

    def _shared(self, weight: float, one: Floats, other: Floats) -> Floats:
        linkage, directions = self._linkage, self._course.directions
        reached = linkage.advance(one[..., :-2], one[..., -1] * directions, one[..., -2], other[..., -2])
        changes = (other - one)[..., -2:] / self._scales[-2:] * (WINDING, EVEN) * np.abs(directions)[:, None]
        return np.concatenate([(other[..., :-2] - reached) / self._scales[:-2] * weight, changes], -1)

    def _own(self, beside: Integers, needed: Floats, weight: float, nodes: Floats) -> Floats:
        linkage, states, directions = self._linkage, nodes[..., :-2], self._course.directions
        lock = linkage.lock(np.append(directions, 0) + np.append(0, directions))
        bends, arcs, hitches = nodes[..., -2:-1], nodes[..., -1:] / linkage.size, np.diff(states[..., 2:])
        excess = (np.abs(bends) - lock[:, None]) / linkage.tightest, np.abs(hitches) - linkage.swings
        lacking = (
            needed[:, None] - self._floors.clearances(self._along(nodes), beside).min(-3)
        ) / linkage.size
        ends, miss = np.zeros_like(states), (linkage.end_of(states[..., -1, :]) - self.place) / linkage.size
        ends[..., 0, :] = (states[..., 0, :] - linkage.start) / self._scales[:-2] * weight
        ends[..., -1, 0], ends[..., -1, 1] = miss.real * weight, miss.imag * weight
        ends[..., -1, 2] = (states[..., -1, -1] - self.heading) * weight * self._holds_heading
        ends[..., -1, 3:] = hitches[..., -1, :] * IN_LINE
        return np.concatenate(
            [
                *(
                    LIMITS * np.maximum(each, 0.0)
                    for each in (*excess, 5 * (self._shortest - arcs), arcs - LONGEST_ARC)
                ),
                MARGIN * np.maximum(lacking, 0.0)
                + ROOM * np.maximum(lacking + COMFORT * linkage.cell / linkage.size, 0.0),
                STEERING * (bends / linkage.tightest) ** 2,
                STRAIGHT_END * bends / linkage.tightest * (np.arange(len(lock)) == len(lock) - 1)[:, None],
                SHORT * arcs,
                ends,
            ],
            -1,
        )


def _step(alone: Floats, between: Floats, *slopes: Floats) -> Floats:
    """The slopes are (unknowns, nodes, residuals): of a node's own, and of a pair's by its two nodes."""
    own, first, second = (each.transpose(1, 0, 2) for each in slopes)
    blocks, pulls = own @ own.transpose(0, 2, 1) + DAMPING * np.eye(own.shape[1]), -own @ alone[..., None]
    for part, each in ((slice(-1), first), (slice(1, None), second)):
        blocks[part] += each @ each.transpose(0, 2, 1)
        pulls[part] -= each @ between[..., None]
    couplings = first @ second.transpose(0, 2, 1)
    for index, coupling in enumerate(couplings):
        solved = np.linalg.solve(blocks[index], np.hstack([coupling, pulls[index]]))
        carried = coupling.T @ solved
        blocks[index + 1] -= carried[:, :-1]
        pulls[index + 1] -= carried[:, -1:]
        blocks[index], pulls[index] = solved[:, :-1], solved[:, -1:]
    pulls[-1] = np.linalg.solve(blocks[-1], pulls[-1])
    for index in reversed(range(len(couplings))):
        pulls[index] -= blocks[index] @ pulls[index + 1]
    return pulls[..., 0]
