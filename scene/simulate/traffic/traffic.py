"""A scene's traffic while it is simulated."""

from collections.abc import Sequence
from math import ceil, dist

import numpy as np
from bpy.types import Depsgraph, Object, Scene

from ....physics import Simulation
from ....physics.arrays import Flags
from ....physics.traffic import MAX_CARS, Car, Driver, Gauge, Lanes, State, Traffic, spread_cars
from ....physics.traffic.traffic import LONGEST_TICK, SHORTEST_TICK
from ...blender.clock import STEP, Clock
from ...blender.evaluation import unless_deleted
from ...blender.hierarchy import indexed
from ...errors import RigError, SceneError, blaming
from ...notes import Kind, Note
from ...paths.path_settings import having_read
from ...rig import towing
from ...rig.inputs import InputReader
from ...rig.reading import reading_parts
from ...rig.rigs import starts_in
from ...rig.traffic import furniture_in, group_of, is_road, lanes_of, listed, roads_in
from ...scenery.pavements import read_crossings
from ..impacts import ImpactRecorder
from .actor import TrafficActor, is_directed
from .fleet import TrafficCar, read_fleet
from .furniture import SignalPlan, SignalRun, read_bus_stops
from .roads import Roads, read_stop_line

WIDEST_ROAD = 8.0  # car widths that a car crosses at most, to keep its direction
READ_AHEAD = 48  # ticks for which the stop lines are read at a time


class TrafficRun:
    """Most cars are only rows of its arrays. One with keys, controls or extras of its own is an actor too."""

    def __init__(
        self,
        scene: Scene,
        starts: Sequence[Object],
        depsgraph: Depsgraph,
        meets_rigs: bool,
        subject: Object | None,
        may_change_frame: bool,
    ) -> None:
        """The `subject` is an actor in any case."""
        self._scene, self._clock, self._starts = scene, Clock.of(scene), starts
        self._may_change_frame = may_change_frame
        _check(scene, starts)
        try:
            self._roads = Roads.of(scene, depsgraph)
        except SceneError as error:
            raise RigError(str(error), starts) from error
        directed = {start for start in starts if start == subject or is_directed(start)}
        with having_read(self._roads.by_curve):
            self.members = read_fleet(scene, starts, depsgraph, meets_rigs or bool(directed))
        self.actors: list[TrafficActor] = []
        self.plain: dict[int, TrafficCar] = {}  # by row
        with reading_parts(depsgraph.view_layer, directed), having_read(self._roads.by_curve):
            for row, member in enumerate(self.members):
                if member.rig.start in directed:
                    with blaming(member.rig.start):
                        self.actors.append(TrafficActor(scene, member, depsgraph, row, self.state_now))
                else:
                    self.plain[row] = member
        self._stop_lines = furniture_in(scene, "STOP_LINE")
        self._lines = [read_stop_line(obj, scene.unit_settings.scale_length) for obj in self._stop_lines]
        self._state: tuple[float, State] | None = None

    def enter(self, physics: Simulation, impacts: ImpactRecorder) -> None:
        """Call it once all other rigs have entered."""
        try:
            lanes = self._roads.lay(physics.world, Gauge.of([each.prototype.model for each in self.members]))
            # A car that began on a crossing would keep people off it for a whole red light.
            taken = [tuple(p) for a, b, _ in read_crossings(self._scene) for p in np.linspace(a, b, 12)]
            with self._roads.naming():
                cars = spread_cars(lanes, [self._car(member, lanes) for member in self.members], taken)
        except RigError:
            raise
        except SceneError as error:
            raise RigError(str(error), self._starts) from error
        # Ticks fall on frames, so that keys need no blending.
        fps, self._lanes = self._clock.fps, lanes
        tick = min(max(1 / (fps * ceil(1 / (LONGEST_TICK * fps))), SHORTEST_TICK), LONGEST_TICK)
        self._signals = SignalRun(self._scene, self._roads.network)
        self._lines += self._signals.lines
        self._stops: Flags = np.empty((0, len(self._lines)), bool)  # at each tick so far
        self._bus_stops, self._notes = read_bus_stops(self._scene, lanes, self._starts)
        self.traffic = Traffic(physics.world, lanes, cars, self._lines, tick, bus_stops=self._bus_stops)
        self._cars = cars
        self.before_step(0)
        for actor in self.actors:
            actor.join(self.traffic, lambda left: impacts.add(left.body))
        physics.add_traffic(self.traffic)
        for body, start in zip(self.traffic.bodies, self._starts, strict=True):
            body.name = start.name

    def setup(self) -> tuple[object, ...]:
        """All that decides how it moves, besides the world, the other rigs and `stops_at`."""
        lanes = [(edge.points.tobytes(), repr(edge[1:])) for edge in self._lanes.edges]
        cars = [{**vars(car), "model": car.model.spec} for car in self._cars]
        return lanes, self._lines, self._bus_stops, cars, [start.name for start in self._starts]

    def before_step(self, step: int) -> None:
        if self._lines:
            self.traffic.flow.stops = self.stops_at(step)

    def state_now(self) -> State:
        """At the end of the last step, with the wheels blended between two ticks."""
        if self._state is None or self._state[0] != self.traffic.time:
            self._state = self.traffic.time, self.traffic.state_at(self.traffic.time, exact=False)
        return self._state[1]

    def notes(self) -> list[Note]:
        """For the user, once the run is over."""
        flow = self.traffic.flow
        notes = [
            Note(
                f'The stop line "{self._stop_lines[index].name}" crosses no lane. Lay its X axis across one.',
                Kind.SETUP,
                self._stop_lines[index],
            )
            for index in flow.idle_lines
            if index < len(self._stop_lines)
        ]
        notes += self._signals.notes + self._notes
        left = {actor.rig.start for actor in self.actors if actor.has_left}
        if marked := [each for each in self._starts if each.wheelcaster.follow.marks and each not in left]:
            notes.append(
                Note(
                    f"Traffic ignores the marks of {listed(marked)}. Click Make Guided or Make Driven.",
                    Kind.SETUP,
                    marked[0],
                )
            )
        notes += self._roads.dead_ends()
        return notes + self._roads.narrows(self._lanes) + self._roads.blockages(self._lanes)

    def signal_plans(self, seconds: Sequence[float]) -> list[SignalPlan]:
        """What the signals show at those times."""
        self.stops_at(ceil(seconds[-1] / STEP))
        return self._signals.plans([int(each / self.traffic.tick + 0.5) for each in seconds])

    def _car(self, member: TrafficCar, lanes: Lanes) -> Car:
        settings, back = member.rig.start.wheelcaster, member.rig.home().col[1].xy.normalized()
        edges, traffic = self._roads.edges_of(settings.path, lanes), settings.traffic
        way, front = -np.array(back, np.float64), member.front()
        edge, arc_length = lanes.locate(front, edges, way)
        if is_road(
            settings.path
        ):  # Where a road has been moved aside, its nearer lanes are not to get all cars.
            x, y, _ = lanes.track(np.array([edge * lanes.span + np.clip(arc_length, 0, lanes.lengths[edge])]))
            moved = min(dist((x[0], y[0]), front[:2]) / lanes.gauge.width, WIDEST_ROAD)
            edge, arc_length = lanes.locate(front, edges, way * (1 + moved))
        driver = Driver(max(settings.target_speed, 0.0), traffic.headway, traffic.acceleration, traffic.seed)
        return Car(member.prototype.model, 0, arc_length, driver, settings.collide_with_rigs, edge)

    def stops_at(self, step: int) -> Flags:
        """Curves are looked up anew for each batch of ticks, since the user may free them in a preview."""
        if not self._lines:
            return np.empty(0, bool)
        tick = int(step * STEP / self.traffic.tick + 0.5)
        while tick >= len(self._stops):
            ticks = len(self._stops) + np.arange(READ_AHEAD) + 0.5
            frames = (self._clock.first_frame + ticks * self.traffic.tick * self._clock.fps).tolist()
            readers = (InputReader(self._scene, obj, self._may_change_frame) for obj in self._stop_lines)
            read = [reader.switch("stop", frames) for reader in readers]
            lights = self._signals.advance(frames, self.traffic.tick, self._may_change_frame)
            self._stops = np.vstack([self._stops, np.array([*read, *lights], bool).T])
        return self._stops[tick, :]


def _check(scene: Scene, starts: Sequence[Object]) -> None:
    if len(starts) > MAX_CARS:
        raise RigError(f"The traffic has {len(starts):,} cars, and the limit is {MAX_CARS:,}.", starts)
    with indexed():
        astray = [start for start in starts if not unless_deleted(start.wheelcaster.path)]
        if astray and roads_in(scene):
            # A road that was removed from the file leaves no trace on its cars, so their group has to tell.
            paths = ([path] if (path := s.wheelcaster.path) else lanes_of(group_of(s)) for s in astray)
            astray = [start for start, own in zip(astray, paths, strict=True) if not any(map(is_road, own))]
    if astray:
        raise RigError(
            f"There is no lane for {listed(astray)}. Give each a Path, or turn In Traffic off.", astray
        )
    tractors = {start.wheelcaster.towed_by for start in starts_in(scene)}
    if hitched := [start for start in starts if start in tractors or towing.is_trailer(start)]:
        raise RigError(
            f"Traffic takes no trailers. Turn In Traffic off for {listed(hitched)}, or unhitch.", hitched
        )
