"""All background cars of a simulation."""

from collections.abc import Sequence
from functools import reduce
from math import hypot

import numpy as np

from .. import checks
from ..arrays import Floats
from ..collision import World
from ..dynamics.kinematic_body import KinematicBody
from ..snapshot import Stateful
from ..vectors import Quat, Vec3, add, from_rotation_vector, lerp, multiply, rotate
from ..vehicle.outline import outline_of
from .flow import Flow
from .lanes import Lanes
from .network import StopLine
from .obstacle import ObstacleBox
from .ride import State, Suspensions, Wheels
from .spec import MAX_CARS, BusStop, Car
from .wreck import Wreck

SHORTEST_TICK, LONGEST_TICK = 1 / 120, 1 / 15  # s
SAME_MOMENT = 1e-6  # ticks
KEPT_STATES = 3
NEAR = 0.25  # s; a car stands in as a body for whatever it could reach in this time


class _Bodies:
    """A kinematic body for each car. A simulation saves the state of those that it holds."""

    is_constant = True

    def __init__(self, cars: Sequence[Car]) -> None:
        outlines = {model: outline_of(model.spec) for model in {car.model for car in cars}}
        self.all = [KinematicBody(outlines[car.model], (0.0, 0.0, 0.0), (1.0, 0.0, 0.0, 0.0)) for car in cars]
        self.specs = [car.model.spec for car in cars]
        self.radii = np.array([outlines[car.model].radius if car.collides else -np.inf for car in cars])


class Traffic(Stateful):
    """It moves in ticks of its own, and keeps one tick ahead of the simulation.

    Before a step, the caller may replace `flow.stops` and `flow.wanted_speeds`, which drivers soon heed.
    """

    def __init__(
        self,
        world: World,
        lanes: Lanes,
        cars: Sequence[Car],
        stop_lines: Sequence[StopLine] = (),
        tick: float = 1 / 24,
        bus_stops: Sequence[BusStop] = (),
    ) -> None:
        if not 1 <= len(cars) <= MAX_CARS:
            raise ValueError(f"cars must number from 1 to {MAX_CARS:,}, not {len(cars):,}")
        if lanes.ground.world is not world:
            raise ValueError("lanes must be laid in the same world")
        self.world, self.tick = world, checks.number("tick", tick, SHORTEST_TICK, LONGEST_TICK)
        self.time = self._started = 0.0  # s, on the clock of the simulation
        self.flow = Flow(lanes, cars, stop_lines, bus_stops)
        self._wheels, self._bodies = Wheels(lanes.ground, cars), _Bodies(cars)
        self._ride = Suspensions(self._wheels, lanes, self.flow)
        self._ticks, self._states = 0, tuple[State, ...]()
        self._near: tuple[int, ...] = ()
        self.wrecks: dict[int, Wreck] = {}  # by row; the cars that have been hit

    @property
    def bodies(self) -> list[KinematicBody]:
        """What stands for each car in a contact or an impact."""
        return self._bodies.all

    @property
    def near_bodies(self) -> list[KinematicBody]:
        """Those of the cars that are near an obstacle, as they stand at the end of the last step."""
        return [self._bodies.all[car] for car in self._near]

    def start(self, obstacles: Sequence[ObstacleBox] = (), time: float = 0.0) -> None:
        """Sets the cars going, among the other bodies as they stand."""
        self.time = self._started = time
        self.flow.start(obstacles)
        self._states = (self._ride.start(),)

    def step(self, dt: float, obstacles: Sequence[ObstacleBox] = ()) -> None:
        self.time += dt
        while self._ticks < (self.time - self._started) / self.tick - SAME_MOMENT:
            self.flow.advance(self.tick, obstacles)
            self._states = (*self._states[1 - KEPT_STATES :], self._ride.advance(self.tick))
            self._ticks += 1
        earlier, self._near = self._near, self._find_near(obstacles) if obstacles else ()
        if self._near:
            self._move_bodies(dt, earlier)

    def wreck(self, body: KinematicBody, dt: float) -> Wreck:
        """Takes a car out of the flow, as it was before the step of `dt` that the traffic has just taken."""
        car, time = self.bodies.index(body), self.time - dt
        body.seek(dt)
        row = self._blend(time)[0].take(car)
        self.wrecks[car] = Wreck(self.world, self._bodies.specs[car], body, row, time)
        self.flow.release(car)
        self._near = tuple(each for each in self._near if each != car)
        return self.wrecks[car]

    def state_at(self, time: float, exact: bool = True) -> State:
        """At a moment within the last step. Between two ticks, an `exact` state casts the wheels again."""
        state, blended = self._blend(time)
        if blended and exact:
            travels, _, touching = self._wheels.cast(state.positions, state.axes, state.lags)
            state = state._replace(travels=np.where(touching, travels, state.travels))
        if self.wrecks:
            state = State._make(map(np.array, state))
            for car, wreck in self.wrecks.items():
                for column, value in zip(state, wreck.row_at(time), strict=True):
                    column[car] = value
        return state

    def _between(self, time: float) -> tuple[State, State, float]:
        """The states before and after a moment, and its share of the way. At a tick they are the same."""
        place = max((time - self._started) / self.tick - self._ticks + len(self._states) - 1, 0.0)
        if abs(place - round(place)) < SAME_MOMENT:
            return self._states[round(place)], self._states[round(place)], 0.0
        return self._states[int(place)], self._states[int(place) + 1], place % 1

    def _blend(self, time: float) -> tuple[State, bool]:
        before, after, share = self._between(time)
        if before is after:
            return before, False
        before = before._replace(shown=before.shown & after.shown)  # A car that leaves must not pause first.
        shares = share * before.shown

        def blend(name: str) -> Floats:
            first, second = getattr(before, name), getattr(after, name)
            return first + ((second - first).T * shares).T

        names = ("positions", "angles", "lags", "travels", "spins", "speeds")
        return before._replace(**{name: blend(name) for name in names}), True  # type: ignore[arg-type]

    def _find_near(self, obstacles: Sequence[ObstacleBox]) -> tuple[int, ...]:
        before, latest = self._states[-2:]
        offsets = latest.positions - np.array([each.center for each in obstacles])[:, None]
        reach = [[hypot(*each.half_size) + NEAR * hypot(*each.velocity)] for each in obstacles]
        gaps = (np.sqrt(np.einsum("ocj,ocj->oc", offsets, offsets)) - reach).min(axis=0)
        near = gaps < 1.5 * self._bodies.radii + NEAR * latest.speeds
        return tuple((near & before.shown & self.flow.shown).nonzero()[0].tolist())

    def _move_bodies(self, dt: float, earlier: tuple[int, ...]) -> None:
        for car in self._near:
            if car not in earlier:
                self.bodies[car].put(*self._pose(car, self.time - dt))
            self.bodies[car].move_to(*self._pose(car, self.time), dt)

    def _pose(self, car: int, time: float) -> tuple[Vec3, Quat]:
        """Its centre of mass and its rotation, as `_blend` has them. Few cars are near, so this is scalar."""
        before, after, share = self._between(time)
        share *= bool(before.shown[car] and after.shown[car])
        position = lerp(before.positions[car].tolist(), after.positions[car].tolist(), share)
        pitch, roll, yaw = lerp(before.angles[car].tolist(), after.angles[car].tolist(), share)
        turns = (
            from_rotation_vector(each) for each in ((0.0, 0.0, yaw), (pitch, 0.0, 0.0), (0.0, roll, 0.0))
        )
        rotation = reduce(multiply, turns)
        return add(position, rotate(rotation, self._bodies.specs[car].center_of_mass)), rotation
