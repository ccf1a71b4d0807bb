"""Reads the lanes, the roads and the stop lines of a scene."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import bpy
import numpy as np
from bpy.types import Depsgraph, Object, Scene
from mathutils import Vector

from ....physics import World
from ....physics.crowd.pavements import Lane, lanes_of_network
from ....physics.path import Line
from ....physics.traffic import Gauge, LaneError, Lanes, Network, Road, RoadError, StopLine
from ....physics.traffic.network.edges import place_text
from ....physics.traffic.network.network import car_length
from ....physics.vectors import Vec3
from ...blender.evaluation import unless_deleted
from ...blender.hierarchy import indexed
from ...blender.units import metres_text
from ...errors import SceneError
from ...notes import Kind, Note
from ...paths.path_settings import read_all_lines
from ...rig.traffic import cars_among, group_of, is_road, lanes_of, roads_in

MAX_LANES = 1000
MAX_LENGTH = 200_000.0  # m of all lanes together
DRAWN_LANE = 3.0  # m wide
NARROW = 8.0  # car lengths; two lanes that are in each other's way for longer than this are no junction


def lane_curves(cars: Sequence[Object]) -> list[Object]:
    """Those that cars are on, and the others of their groups, which those may lead into."""
    with indexed():
        groups = set(map(group_of, cars))
        # The cars of a road that has been deleted go on the nearest that is left.
        paths = {
            path if is_road(path) else unless_deleted(path) for path in (s.wheelcaster.path for s in cars)
        }
        return [*filter(None, paths), *(curve for group in groups for curve in lanes_of(group))]


@lru_cache(maxsize=2)
def _planned(rows: tuple[tuple[Any, ...], ...], left_hand: bool, wheelbase: float) -> Network:
    """A town takes seconds to plan, and each signal, stop and bake asks for the same plan again."""
    roads = [
        Road(Line(np.frombuffer(points).reshape(-1, 3), closed), *rest) for points, closed, *rest in rows
    ]
    return Network(roads, left_hand, wheelbase)


class Roads:
    """Each spline of a curve is a lane, unless the curve is the centre line of a road."""

    def __init__(
        self,
        scene: Scene,
        curves: Sequence[Object],
        depsgraph: Depsgraph,
        proposed: Mapping[Object, Mapping[str, Any]] | None = None,
    ) -> None:
        """One road among the curves brings all. The `proposed` count as roads with those settings."""
        self._left_hand, settings = scene.wheelcaster.driving_side == "LEFT", {}
        if proposed or any(map(is_road, curves)):
            for obj in (*roads_in(scene), *(proposed or ())):
                settings[obj] = {name: getattr(obj.wheelcaster.road, name) for name in Road._fields[1:]}
            settings |= {obj: {**settings[obj], **own} for obj, own in (proposed or {}).items()}
        lanes = (curve for curve in curves if not is_road(curve))
        curves = sorted({*lanes, *settings}, key=lambda curve: (curve in settings, curve.name))
        found = read_all_lines(curves, depsgraph, scene.unit_settings.scale_length)
        self.by_curve = dict(zip(curves, found, strict=True))
        # The object of each owner of an edge: first those of the lines, and then those of the roads.
        owners = [(curve, line) for curve, lines in self.by_curve.items() for line in lines]
        self.curves = [curve for curve, _ in owners]
        self.lines = [line for curve, line in owners if curve not in settings]
        self.roads = [Road(line, **settings[curve]) for curve, line in owners if curve in settings]
        length = sum(line.length for line in self.lines)
        if len(self.lines) > MAX_LANES or length > MAX_LENGTH:
            raise SceneError(
                f"The traffic has {len(self.lines):,} lanes of {metres_text(length)}. The limits are "
                f"{MAX_LANES:,} lanes and {metres_text(MAX_LENGTH)}. Use fewer curves, or shorter ones."
            )

    @classmethod
    def of(cls, scene: Scene, depsgraph: Depsgraph, more: Sequence[Object] = ()) -> "Roads":
        """Those of the scene's traffic, and `more`."""
        return cls(scene, [*lane_curves(cars_among(scene.objects)), *more], depsgraph)

    def plan(self, wheelbase: float = 0.0) -> Network:
        """The lanes and turns of the roads, as drawn and not yet on the ground."""
        rows = tuple((line.points.astype(float).tobytes(), line.closed, *rest) for line, *rest in self.roads)
        with self.naming():
            return _planned(rows, self._left_hand, max(wheelbase, car_length(self.roads)))

    def lay(self, world: World, gauge: Gauge) -> Lanes:
        """It sets `network`, whose turns suit the gauge."""
        self.network = self.plan(gauge.wheelbase)
        with self.naming():
            lanes = Lanes(world, self.lines, gauge, self.network)
        self._edges: dict[Object, list[int]] = {}
        for owner, edges in lanes.owned.items():
            self._edges.setdefault(self.curves[owner], []).extend(edges)
        return lanes

    def edges_of(self, curve: Object, lanes: Lanes) -> Sequence[int]:
        """All, if it has none of its own, as when it was drawn twice."""
        return self._edges.get(curve) or range(len(lanes.edges))

    def edges_to_fill(self, curves: Sequence[Object], lanes: Lanes) -> list[int]:
        """Those of the lanes among the curves, and of all roads that hang together with those among them."""
        edges = np.array([edge for curve in curves for edge in self.edges_of(curve, lanes)])
        on_roads = edges[edges >= len(lanes.edges) - len(self.network.edges)]
        return np.union1d(edges, np.isin(lanes.parts, lanes.parts[on_roads]).nonzero()[0]).tolist()

    def narrows(self, lanes: Lanes) -> list[Note]:
        """Notes for the user on lanes that were most likely meant to pass each other."""
        longest: dict[tuple[Object, ...], float] = {}
        for *edges, length in lanes.conflicts.narrows(NARROW * lanes.gauge.size):
            if not any(lanes.edges[edge].is_turn for edge in edges):
                pair = tuple(self.curves[lanes.edges[edge].owners[0]] for edge in edges)
                longest[pair] = max(length, longest.get(pair, 0.0))
        return [
            Note(
                (
                    f'The lanes of "{one.name}"'
                    if one == other
                    else f'The lanes "{one.name}" and "{other.name}"'
                )
                + f" are too close for the widest cars to pass for {metres_text(length)}, so cars take "
                + "turns there. "
                + ("Widen them." if one == other else "Move them apart."),
                Kind.SETUP,
                one,
                other=other,
            )
            for (one, other), length in longest.items()
        ]

    def dead_ends(self) -> list[Note]:
        """Notes for the user on the lanes that drivers keep out of, once the lanes are laid."""
        places: dict[tuple[Object, bool], list[str]] = {}
        for road, point, is_closed in self.network.dead_ends:
            places.setdefault((self.curves[len(self.lines) + road], is_closed), []).append(place_text(point))
        notes = []
        for (curve, is_closed), (first, *more) in places.items():
            where = first + f", and {len(more):,} more" * bool(more)
            text = (
                f"a dead end at {where}, which traffic keeps out of. For a way in or out, open its Free Ends"
                if is_closed
                else f"no way on at {where}, so the lanes that lead there stay empty. All roads there lead in"
            )
            notes.append(
                Note(f'The road "{curve.name}" has {text}.', Kind.HINT if is_closed else Kind.SETUP, curve)
            )
        return notes

    def blockages(self, lanes: Lanes) -> list[Note]:
        """Notes for the user on the scenery that stands in a lane as the shot begins."""
        serials, stations, notes = lanes.walls.serials, lanes.stations, {}
        colliders = {collider.proxy.serial: collider for collider in lanes.ground.world.colliders}
        for size, station in zip(*(serials >= 0).nonzero(), strict=True):
            collider = colliders.get(serials[size, station])
            if collider and collider.name not in notes:
                curve = self.curves[lanes.edges[stations.edges[station]].owners[0]]
                notes[collider.name] = Note(
                    f'"{collider.name}" stands in the way of {("cars", "lorries")[size]} on "{curve.name}" '
                    f"at {place_text(stations.points[station])}, so they stop or go round. "
                    "If they should not, move it or turn its Collide off.",
                    Kind.BLOCKED,
                    collider.data.owner.find(bpy.data.objects),
                    other=curve,
                )
        return list(notes.values())

    @contextmanager
    def naming(self) -> Iterator[None]:
        try:
            yield
        except LaneError as error:
            raise SceneError(f'The lane "{self.curves[error.lane].name}" {error}.') from error
        except RoadError as error:
            raise SceneError(
                f'The road "{self.curves[len(self.lines) + error.road].name}" {error}.'
            ) from error


def read_lanes(scene: Scene, depsgraph: Depsgraph) -> list[Lane]:
    """All that people keep off."""
    roads = Roads.of(scene, depsgraph, roads_in(scene))
    return [*lanes_of_network(roads.plan()), *((line.measured()[0], DRAWN_LANE) for line in roads.lines)]


def read_stop_line(obj: Object, unit: float) -> StopLine:
    """It runs along the object's X axis, as far as the object reaches."""
    corners = np.array(obj.bound_box, np.float64)
    low, high = corners.min(axis=0), corners.max(axis=0)
    if low[0] == high[0]:
        low[0], high[0] = -obj.empty_display_size, obj.empty_display_size

    def end(across: float) -> Vec3:
        x, y, z = obj.matrix_world @ Vector((across, (low[1] + high[1]) / 2, low[2])) * unit
        return (x, y, z)

    return StopLine(end(high[0]), end(low[0]))
