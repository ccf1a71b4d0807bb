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
from ..arrays import Flags, Floats
from ..snapshot import Stateful
from ..traffic import ObstacleBox
from ..traffic.traffic import LONGEST_TICK, SAME_MOMENT, SHORTEST_TICK
from .avoidance import RADIUS, NeighbourPairs, veer
from .crossings import CrossingTurns
from .grid import CELL, NOWHERE, STEP
from .pavements import Pavements
from .people import FASTEST, MAX_PEOPLE, Person
from .plane import Plan, directions, limited, plan_of, points_of, sums
from .rigs import RigBoxes
from .trips import Trips
from .walls import HEADROOM

# These are metres.
SIGHT = 2.5  # within which people heed each other
ELBOW = 0.15  # that they like to leave as they pass
ABREAST = 0.65  # between two of a group
PRESSED = 0.12  # A person makes room for one with the right of way who is this near.
ASTRAY = 2.0  # from the pavement, beyond which a person is left standing
# These are seconds.
TIME_GAP = 0.5
TURNING = 0.2  # in which a person takes up a new direction
WALL_TIME = 0.3  # that a person keeps from a wall
SWAY_TIME = 14.0  # in which a party drifts to both sides of the shortest way

SWAY = 0.2  # rad of that drift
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
        self._headings = np.where(self._ways == 0.0, self._headings, np.angle(self._ways * 1j))
        self._ticks, self._states = 0, tuple[CrowdState, ...]([self._state()])

    @property
    def may_cross(self) -> Flags:
        return self.turns.may_cross

    @property
    def _facing(self) -> Plan:
        return -1j * np.exp(1j * self._headings)

    def start(self, time: float) -> None:
        self.time = self._started = time

    def step(self, dt: float, obstacles: Callable[[], Sequence[ObstacleBox]] = tuple) -> None:
        """`obstacles` gives the bodies to make way for. It is asked only when a tick is due."""
        self.time += dt
        while self._ticks < (self.time - self._started) / self.tick - SAME_MOMENT:
            self._advance(obstacles())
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

    def _advance(self, obstacles: Sequence[ObstacleBox]) -> None:
        dt, trips, grid, count = self.tick, self._trips, self.pavements.grid, len(self._nodes)
        was_shown = trips.shown
        self._nodes = trips.advance(dt, self._nodes, self._places, self._facing, self._waiting)
        self._places = np.where(was_shown, self._places, grid.places[self._nodes])
        feet, shown = self._feet(), trips.shown.nonzero()[0]
        near = NeighbourPairs.of(feet[shown], np.full(len(shown), HEADROOM), SIGHT)
        near = near._replace(ones=shown[near.ones], others=shown[near.others])
        distances, wanted, gazes = self._wishes()
        if (comes := trips.shown & ~was_shown).any() or not was_shown.all():
            self._ways = np.where(was_shown, self._ways, directions(wanted))
            self._velocities = np.where(comes, wanted, self._velocities)
            self._headings = self._headings + np.angle(gazes * self._facing.conj()) * ~was_shown
        wanted, hurries = wanted * trips.shown, np.zeros(count, bool)
        rigs = RigBoxes(obstacles, self._places, feet[:, 2]) if obstacles else None
        if rigs and len(rigs.rows):
            wanted, hurries = rigs.steer(wanted, grid)
        ranks = np.where(hurries, -1.0, np.where(np.abs(wanted) > 0.1, distances, np.inf))
        wanted = self._among(near, wanted, ranks)
        self._ways = self._ways + (directions(wanted) - self._ways) * np.where(
            np.abs(self._velocities) < 0.1, 0.5, min(dt / TURNING, 1.0)
        )
        speeds = np.minimum(np.abs(wanted), np.abs(self._velocities) + ACCELERATION * (1 + 2 * hurries) * dt)
        speeds = np.maximum(speeds, np.abs(self._velocities) - ACCELERATION * dt)
        velocities = directions(self._ways) * speeds
        velocities = self._along_walls(rigs.keep_off(velocities) if rigs and len(rigs.rows) else velocities)
        self._move(near, self._behind(near, velocities) * (trips.shown & (self._nodes != NOWHERE)) * dt)
        turns = np.angle((self._velocities + 0.3 * gazes + 0.05 * self._facing) * self._facing.conj())
        self._headings = self._headings + np.clip(turns * dt / TURNING, -TURN_RATE * dt, TURN_RATE * dt)

    def _wishes(self) -> tuple[Floats, Plan, Plan]:
        """How far each has to go, the velocity that each would have alone, and where each looks."""
        pavements, trips, nodes, count = self.pavements, self._trips, self._nodes, len(self._nodes)
        grid, going = pavements.grid, trips.rests <= 0.0
        distances, ways = trips.map.ways(trips.goals, nodes)
        sway = SWAY * np.sin(self._phases + 2 * pi * self._ticks * self.tick / SWAY_TIME)
        ways = ways * np.exp(
            1j * sway * (pavements.room[nodes] > 3 * RADIUS) * np.minimum(distances / 5.0, 1.0)
        )
        # The members of a group close up, and draw level with each other.
        members = np.maximum(np.bincount(trips.leaders, trips.shown, count), 1)[trips.leaders]
        to_middle = (
            sums(trips.leaders, self._places * trips.shown, count)[trips.leaders] / members - self._places
        )
        to_middle *= (members > 1) & trips.shown
        aside = (to_middle * ways.conj()).imag
        slack = ABREAST * (members - 1) / 2
        lags = distances - np.bincount(trips.leaders, distances * trips.shown, count)[trips.leaders] / members
        pace = 1.0 + np.clip(0.5 * lags * (members > 1), -0.5, 0.2)
        ways = directions(ways * (1.0 + 1j * np.clip(aside - np.clip(aside, -slack, slack), -0.4, 0.4)))
        # The gradient is taken over a stride, so that the steps of a stair make one slope.
        rises = [
            grid.heights[grid.find(self._places + reach * ways, grid.heights[nodes], 2 * STEP)]
            for reach in (-0.4, 0.4)
        ]
        gradients = np.abs(np.nan_to_num(rises[1], posinf=0.0) - np.nan_to_num(rises[0], posinf=0.0)) / 0.8
        gradients *= np.isfinite(rises).all(axis=0)
        speeds = np.minimum(self._free_speeds * pace / (1.0 + CLIMBING * gradients), FASTEST) * going
        if pavements.crossings:
            speeds = np.minimum(speeds, self._at_kerbs(distances, going & trips.shown))
        return distances, ways * speeds, np.where(going | ~trips.shown, ways, directions(to_middle))

    def _at_kerbs(self, distances: Floats, going: Flags) -> Floats:
        """Asks for the crossings that people are coming to. Returns the speeds at which they stop in time."""
        pavements, trips, count = self.pavements, self._trips, len(self.pavements.crossings)
        kerbs, on = pavements.kerbs[self._nodes], pavements.roads[self._nodes]
        apart, crossings = np.abs(pavements.grid.places[kerbs] - self._places), pavements.roads[kerbs]
        comes = (
            going
            & (on == NOWHERE)
            & (kerbs != NOWHERE)
            & (trips.map.distances[trips.goals, kerbs] < distances)
        )
        wanted = np.bincount(crossings[comes], minlength=count) > 0
        self.turns.advance(self.tick, wanted, np.bincount(on[on != NOWHERE], minlength=count) > 0)
        self._waiting = comes & ~self.may_cross[crossings]
        return np.where(
            self._waiting, np.maximum(apart - 2 * CELL - 0.1 * self._phases, 0.0) / TIME_GAP, FASTEST
        )

    def _among(self, near: NeighbourPairs, wanted: Plan, ranks: Floats) -> Plan:
        """Turns the wanted velocities clear of neighbours. In a press, the lower rank goes first."""
        ones, others, normals, distances = near
        speeds, count = np.abs(wanted), len(wanted)
        meant = directions(directions(wanted) + self._ways) * speeds
        is_mate = self._trips.leaders[ones] == self._trips.leaders[others]
        sines = np.minimum((2 * RADIUS + ELBOW * ~is_mate) / distances, 1.0)
        relative = meant[ones] - self._velocities[others]
        closing, gaps = -(relative * normals.conj()).real, distances - 2 * RADIUS
        nearness = 1.0 - gaps / np.clip(closing * 1.5, 0.3, SIGHT - 2 * RADIUS)
        changes = veer(normals, sines, relative, nearness * ((meant[ones] * normals.conj()).real < 0.0))
        threats = np.maximum(np.bincount(ones, changes != 0.0, count), 1.0)
        turned = directions(wanted + sums(ones, changes, count) * 2 / np.sqrt(threats)) * speeds
        presses = np.maximum((directions(wanted[others]) * normals.conj()).real, 0.0) * (
            ranks[others] < ranks[ones]
        )
        pushes = sums(ones, normals * presses * np.clip(1.0 - gaps / PRESSED, 0.0, 1.0), count)
        return turned * np.maximum(1.0 - 2 * np.abs(pushes), 0.0) + pushes

    def _along_walls(self, velocities: Plan) -> Plan:
        pavements, nodes = self.pavements, self._nodes
        rows = (pavements.room[nodes] < 3 * RADIUS).nonzero()[0]
        walls = pavements.walls[np.column_stack([nodes[rows], pavements.grid.links[nodes[rows]]])]
        offsets = self._places[rows, None] - walls
        offsets = offsets[np.arange(len(rows)), np.abs(offsets).argmin(axis=1)]
        velocities[rows] = limited(
            velocities[rows], directions(offsets), (RADIUS - np.abs(offsets)) / WALL_TIME
        )
        return velocities

    def _behind(self, near: NeighbourPairs, velocities: Plan) -> Plan:
        """Slows each to the speed that the gap ahead allows."""
        ways, speeds = directions(velocities), np.minimum(np.abs(velocities), FASTEST)
        own = -near.normals * ways[near.ones].conj() * near.distances
        in_way = (own.real > 0.0) & (np.abs(own.imag) < 2 * RADIUS)
        gaps = own.real[in_way] - np.sqrt(4 * RADIUS**2 - own.imag[in_way] ** 2)
        np.minimum.at(speeds, near.ones[in_way], np.maximum(gaps - 0.01, 0.0) / TIME_GAP)
        return ways * speeds

    def _move(self, near: NeighbourPairs, moves: Plan) -> None:
        """A move that would still bring two too near, as a slide along a wall can, is not made."""
        nodes, places = self.pavements.grid.moved(
            self._nodes,
            self._places,
            moves,
            lambda at: np.append(self.may_cross, True)[self.pavements.roads[at]],
        )
        close = near.distances < 2 * RADIUS + 2 * FASTEST * self.tick
        ones, others, least = (
            near.ones[close],
            near.others[close],
            np.minimum(near.distances[close] - 1e-9, 2 * RADIUS),
        )
        while len(rows := ones[np.abs(places[ones] - places[others]) < least]):
            nodes[rows], places[rows] = self._nodes[rows], self._places[rows]
        self._velocities, self._walked = (
            (places - self._places) / self.tick,
            self._walked + np.abs(places - self._places),
        )
        self._nodes, self._places = nodes, places
