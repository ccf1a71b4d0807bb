"""All background people of a simulation.

Each tick gives every person a direction and then a speed. The direction is the way to the goal, turned
clear of neighbours, rigs and walls. The speed is that of the collision-free speed model (Tordeux, Chraibi and
Seyfried, 2016): the gap to whoever is in the way, over a time gap.
"""

from collections.abc import Callable, Sequence
from math import pi
from typing import NamedTuple

import numpy as np

from .. import checks
from ..arrays import Flags, Floats, phasors, take
from ..snapshot import Stateful
from ..traffic import ObstacleBox
from ..traffic.traffic import LONGEST_TICK, SAME_MOMENT, SHORTEST_TICK
from .avoidance import CLOSE, RADIUS, SIGHT, TIME_GAP, NeighbourPairs, in_file, kept_apart, past_neighbours
from .crossings import CrossingTurns
from .grid import CELL, NOWHERE, STEP
from .pavements import Pavements
from .people import MAX_PEOPLE, Person
from .plane import Plan, directions, plan_of, points_of
from .rigs import RigBoxes, nodes_under
from .trips import Trips
from .walls import HEADROOM

ABREAST = 0.65  # m between two of a group
ASTRAY = 2.0  # m from the pavement, beyond which a person is left standing
DECISION = 0.125  # s from one choice of a velocity to the next
LOOK_ROUND = 1.0  # s between two looks for vehicles that have parked or left
INERTIA = 0.08  # s in which a body follows a change of mind
TURNING = 0.2  # s in which a person takes up a new direction
# A party drifts by so many rad to both sides of the shortest way, once in so many seconds.
SWAY, SWAY_TIME = 0.2, 14.0
ACCELERATION = 2.0  # m/s²
TURN_RATE = 4.0  # rad/s of a body
CLIMBING = 1.2  # A gradient slows a person by this many times itself, which about halves the speed on stairs.


class CrowdState(NamedTuple):
    positions: Floats  # (N, 3), of the feet
    headings: Floats  # rad about Z, with no jump at a whole turn
    walked: Floats  # m so far
    speeds: Floats  # m/s
    shown: Flags  # False for those who have left by an edge or a door


class Crowd(Stateful):
    """It moves in ticks of its own, and keeps one tick ahead of the simulation."""

    def __init__(self, pavements: Pavements, people: Sequence[Person], tick: float = 1 / 24) -> None:
        if not 1 <= len(people) <= MAX_PEOPLE:
            raise ValueError(f"people must number from 1 to {MAX_PEOPLE:,}, not {len(people):,}")
        self.pavements, self.tick = pavements, checks.number("tick", tick, SHORTEST_TICK, LONGEST_TICK)
        self.time = self._started = 0.0  # s, on the clock of the simulation
        grid, points = pavements.grid, np.array([person.position for person in people], np.float64)
        nodes = grid.find(plan_of(points), points[:, 2], 1.0)
        is_off = nodes == NOWHERE
        nodes[is_off] = grid.nearest(points[is_off], ASTRAY)
        self.astray: list[int] = (nodes == NOWHERE).nonzero()[0].tolist()
        self._places = np.where(is_off & (nodes != NOWHERE), grid.places[nodes], plan_of(points))
        self._nodes, self._levels = nodes, points[:, 2]
        self._trips, self.turns = Trips(pavements, people, nodes), CrossingTurns(pavements.crossings)
        self._free_speeds = np.array([person.speed for person in people])[self._trips.leaders]
        self._phases = 2 * pi * self._trips.chances(1)[0]
        self._headings = np.array([person.heading for person in people], np.float64)
        self._walked, self._waiting = np.zeros(len(people)), np.zeros(len(people), bool)
        self._trips.set_off(self._trips.rests == 0.0, nodes, self._facing)
        self._ways = self._trips.map.ways(self._trips.goals, nodes)[1] * (self._trips.rests == 0.0)
        self._velocities = self._ways * self._free_speeds
        self._paces, self._ranks = np.abs(self._velocities), np.zeros(len(people))
        self._headings = np.where(self._ways == 0.0, self._headings, np.angle(self._ways * 1j))
        self._ticks, self._states = 0, tuple[CrowdState, ...]([self._state()])

    @property
    def may_cross(self) -> Flags:
        return self.turns.may_cross

    @property
    def _facing(self) -> Plan:
        return -1j * phasors(self._headings)

    def start(self, time: float) -> None:
        self.time = self._started = time

    def step(self, dt: float, obstacles: Callable[[], Sequence[ObstacleBox]] = tuple) -> None:
        """`obstacles` gives the bodies to make way for. It is asked only when a tick is due."""
        self.time += dt
        while self._ticks < (self.time - self._started) / self.tick - SAME_MOMENT:
            self._advance(obstacles)
            self._states, self._ticks = (*self._states[-2:], self._state()), self._ticks + 1

    def state_at(self, time: float) -> CrowdState:
        """At a moment within the last step."""
        place = max((time - self._started) / self.tick - self._ticks + len(self._states) - 1, 0.0)
        state = self._states[min(int(place + SAME_MOMENT), len(self._states) - 1)]
        if abs(place - round(place)) > SAME_MOMENT:
            after = self._states[int(place) + 1]
            shares = place % 1 * (shown := state.shown & after.shown)
            blends = (
                one + ((other - one).T * shares).T for one, other in zip(state[:4], after[:4], strict=True)
            )
            state = CrowdState._make((*blends, shown))
        return state._replace(
            positions=points_of(plan_of(state.positions), self.pavements.heights(state.positions))
        )

    def _feet(self) -> Floats:
        """At the height of each one's node."""
        heights = np.where(self._nodes == NOWHERE, self._levels, self.pavements.grid.heights[self._nodes])
        return points_of(self._places, heights)

    def _state(self) -> CrowdState:
        return CrowdState(
            self._feet(), self._headings, self._walked, np.abs(self._velocities), self._trips.shown
        )

    def _advance(self, obstacles: Callable[[], Sequence[ObstacleBox]]) -> None:
        dt, grid, ticks = self.tick, self.pavements.grid, max(round(DECISION / self.tick), 1)
        if self._ticks % ticks == 0:
            self._decide(obstacles(), ticks * dt)
        near, slow = self._near.at(self._places), np.abs(self._velocities)
        self._ways = self._ways + (directions(self._wanted) - self._ways) * min(dt / TURNING, 1.0)
        change = ACCELERATION * dt * np.where(self._ranks < 0.0, 3.0, 1.0)
        self._paces = np.clip(
            np.abs(self._wanted), self._paces - change, np.minimum(slow + 0.3, self._paces) + change
        )
        velocities = in_file(near, directions(self._ways), self._paces, self._velocities, self._ranks)
        velocities += (self._velocities - velocities) * np.exp(-dt / INERTIA)
        walls = self.pavements.walls_near(self._nodes, self._places)
        rigs = self._rigs.limits(self._places, (self._ticks % ticks) * dt) if self._rigs else ()
        velocities = kept_apart(near, velocities, self._ranks, (*rigs, walls))
        moves = velocities * (dt * (self._trips.shown & (self._nodes != NOWHERE)))
        is_open = np.append(self.may_cross, True)
        nodes, places = grid.moved(
            self._nodes, self._places, moves, lambda at: is_open[self.pavements.roads[at]]
        )
        # A move that would still bring two too near is not made.
        least = np.minimum(near.distances - 1e-9, 2 * RADIUS)
        while len(pairs := (np.abs(places[near.ones] - places[near.others]) < least).nonzero()[0]):
            rows = near.ones[pairs]
            rows = rows[((places[rows] - self._places[rows]) * near.normals[pairs].conj()).real < 0.0]
            nodes[rows], places[rows] = self._nodes[rows], self._places[rows]
        self._velocities = (places - self._places) / dt
        self._nodes, self._places, self._walked = nodes, places, self._walked + np.abs(places - self._places)
        facing = self._facing
        turns = np.angle((self._velocities + 0.4 * self._gazes + 0.2 * facing) * facing.conj())
        self._headings = self._headings + np.clip(turns / TURNING, -TURN_RATE, TURN_RATE) * dt

    def _decide(self, obstacles: Sequence[ObstacleBox], dt: float) -> None:
        trips, grid, was_shown = self._trips, self.pavements.grid, self._trips.shown
        self._nodes = trips.advance(
            dt, self._nodes, self._places, self._facing, self._waiting, self._ranks < 0.0
        )
        self._places = np.where(was_shown & trips.shown, self._places, grid.places[self._nodes])
        if self._ticks * self.tick % LOOK_ROUND < dt:
            trips.map = trips.map.avoiding(nodes_under(obstacles, grid))
        distances, wanted, self._gazes = self._wishes(dt)
        if not was_shown.all():
            self._ways, self._paces = (
                np.where(was_shown, self._ways, self._gazes),
                np.where(was_shown, self._paces, np.abs(wanted)),
            )
            self._velocities = np.where(was_shown, self._velocities, wanted)
            self._headings = self._headings + np.angle(self._gazes * self._facing.conj()) * ~was_shown
        feet, shown = self._feet(), trips.shown.nonzero()[0]
        near = NeighbourPairs.of(feet[shown], np.full(len(shown), HEADROOM), SIGHT)
        near = near._replace(ones=shown[near.ones], others=shown[near.others])
        # Of two who are in each other's way, the one with the lower rank goes first.
        self._ranks = np.where(
            np.abs(wanted) > 0.1, distances + self._phases / 20 + 1e4 * self._waiting, np.inf
        )
        rigs = RigBoxes(obstacles, self._places, feet[:, 2]) if obstacles else None
        self._rigs = rigs if rigs and len(rigs.rows) else None
        if self._rigs:
            wanted, hurries = self._rigs.steer(wanted, grid)
            self._ranks[hurries] = -1.0
        is_mate = trips.leaders[near.ones] == trips.leaders[near.others]
        walls = np.where(np.isinf(self._ranks), self.pavements.walls[self._nodes] - self._places, np.inf)
        self._wanted = past_neighbours(
            near, wanted, self._ways, self._velocities, is_mate, trips.goals, walls
        )
        self._near = take(near, (near.distances < CLOSE).nonzero()[0])

    def _wishes(self, dt: float) -> tuple[Floats, Plan, Plan]:
        """How far each has to go, the velocity that each would have alone, and where each looks."""
        pavements, trips, nodes = self.pavements, self._trips, self._nodes
        grid, going = pavements.grid, trips.rests <= 0.0
        distances, ways = trips.map.ways(trips.goals, nodes)
        distances = np.maximum(distances - ((self._places - grid.places[nodes]) * ways.conj()).real, 0.0)
        sway = SWAY * np.sin(self._phases + 2 * pi * self._ticks * self.tick / SWAY_TIME)
        ways = ways * phasors(sway * (pavements.room[nodes] > 3 * RADIUS) * np.minimum(distances / 5, 1))
        # The members of a group close up, and draw level with each other.
        members = np.maximum(trips.totals(1.0).real, 1.0)
        to_middle = (trips.totals(self._places) / members - self._places) * ((members > 1) & trips.shown)
        aside, slack = (to_middle * ways.conj()).imag, ABREAST * (members - 1) / 2
        ways = directions(ways * (1.0 + 1j * np.clip(aside - np.clip(aside, -slack, slack), -0.4, 0.4)))
        lags = (distances - trips.totals(distances).real / members) * (members > 1)
        # The gradient is taken over a stride, so that the steps of a stair make one slope.
        ends = grid.find(self._places + ways * [[-0.4], [0.4]], grid.heights[nodes], 2 * STEP)
        gradients = (
            np.abs(np.subtract(*np.where((ends != NOWHERE).all(axis=0), grid.heights[ends], 0.0))) / 0.8
        )
        speeds = (
            self._free_speeds * (1.0 + np.clip(lags / 2, -0.5, 0.2)) / (1.0 + CLIMBING * gradients) * going
        )
        if pavements.crossings:
            ways, speeds = self._at_crossings(dt, going & trips.shown, ways, speeds)
        return distances, ways * speeds, np.where(going | ~trips.shown, ways, directions(to_middle))

    def _at_crossings(self, dt: float, going: Flags, ways: Plan, speeds: Floats) -> tuple[Plan, Floats]:
        """People ask for a crossing as they come to it, stop at its kerb, and keep to its right half."""
        pavements, trips, count = self.pavements, self._trips, len(self.pavements.crossings)
        kerbs, is_on = pavements.kerbs[self._nodes], pavements.roads[self._nodes] != NOWHERE
        places, crossings = pavements.grid.places, pavements.roads[kerbs]
        ends = pavements.ends[crossings].T
        here, *theres = trips.map.distances[trips.goals, [self._nodes, *ends]]
        start, end = places[np.where(theres[0] > theres[1], ends, ends[::-1])]
        along, to_go = directions(end - start), np.abs(end - self._places)
        comes = going & ~is_on & (kerbs != NOWHERE) & (to_go > np.abs(start - self._places))
        comes &= here - np.minimum(*theres) > to_go / 3
        self.turns.advance(
            dt, *(np.bincount(crossings[each], minlength=count) > 0 for each in (comes, is_on))
        )
        self._waiting = comes & ~self.may_cross[crossings]
        gaps = np.maximum(np.abs(places[kerbs] - self._places) - 2 * CELL - 0.1 * self._phases, 0.0)
        left = ((self._places - start) * along.conj()).imag + 2 * RADIUS
        keeps_right = (comes | is_on) & (left > 0.0) & (to_go > 0.75)
        ways = np.where(keeps_right, along * directions(1.0 - 1j * np.minimum(left, 1.5)), ways)
        return ways, np.where(self._waiting, np.minimum(speeds, gaps / TIME_GAP), speeds)
