"""The walk map of a character in its scene, for Map Reach and Route To."""

from collections.abc import Callable, Generator, Iterator
from math import dist, inf
from typing import NamedTuple

from bpy.types import Object, Scene, ViewLayer

from ...physics import WalkMap
from ...physics.arrays import Floats
from ...physics.character.obstacles import Obstacle
from ...physics.character.tolerances import MAX_SPEED
from ...physics.navigation.graph import Hop
from ...physics.navigation.unreached import Unreached
from ...physics.navigation.walk_map import TooLargeError
from ...physics.vectors import Vec3, lerp, scale
from ..errors import SceneError
from ..rig import specs
from ..rig.reading import reading_rigs
from ..rig.rigs import Rig
from ..scenery import Scenery
from .obstacles import describe, describe_miss

CELL = 0.25 / 0.3  # radii
STAGES = (0.0, 0.4, 0.6, 0.9, 1.0)  # Map Reach walks, surveys, jumps and surveys again between these shares.


class Site:
    """A character at its start, and the scenery as it stands at the current frame. Lengths are in metres."""

    def __init__(self, scene: Scene, view_layer: ViewLayer, start: Object) -> None:
        rig, self.name, self.unit = Rig.of(start), start.name, scene.unit_settings.scale_length
        if rig.is_vehicle:
            raise SceneError(f'"{start.name}" is a vehicle. Select a character, or use Add Path.')
        with reading_rigs(view_layer) as depsgraph:
            self.spec = specs.read_character(scene, rig)
            self.feet: Vec3 = scale(rig.home().translation[:], self.unit)
            self.world = Scenery(scene, depsgraph, follow=False).world
        self.cell: float = CELL * self.spec.radius
        self.map_within: float = start.wheelcaster.character.map_distance  # 0 sets no limit.
        self.run_speed: float = min(start.wheelcaster.character.run_speed, MAX_SPEED)

    def walk_map(self, origin: Vec3, cell: float, distance: float) -> WalkMap:
        """Gives a map that `explore` has yet to grow."""
        try:
            return WalkMap(self.world, self.spec, origin, cell, distance=distance, explore=False)
        except ValueError as error:
            where = (
                "has no floor under it. Move it"
                if origin == self.feet
                else "has a path that ends off the floor. Move that end"
            )
            raise SceneError(f'"{self.name}" {where} onto ground that it can stand on.') from error

    def explore(self, walk_map: WalkMap) -> Iterator[float]:
        try:
            yield from walk_map.explore()
        except TooLargeError as error:
            raise SceneError(
                f'"{self.name}" can reach more than {walk_map.max_area:,.0f} m² of floor, which is the limit '
                "of a map. Set Map Within to a shorter distance."
            ) from error


class Reach(NamedTuple):
    """What Map Reach shows. Each of the (N, 3) points is the middle of a cell of floor, in metres."""

    name: str  # of the character
    cell: float
    reached: Floats
    one_way: Floats  # It gets to these only by walking off a ledge.
    jumped: Floats  # It gets to these only by jumping.
    jumps: list[Hop]
    unreached: Floats
    labels: list[tuple[Vec3, str]]  # These say what closes off the largest floors that are not reached.

    @property
    def area(self) -> float:
        return (len(self.reached) + len(self.one_way) + len(self.jumped)) * self.cell**2


def map_reach(site: Site, show_early: Callable[[Reach], None]) -> Generator[float, None, Reach]:
    """Yields the share done. What is reached on foot is shown early, since jumps can take much longer."""
    walk_map = site.walk_map(site.feet, site.cell, site.map_within or inf)
    yield from _stage(0, site.explore(walk_map))
    unreached, obstacles = yield from _survey(1, walk_map)
    show_early(_reach(site, walk_map, unreached, obstacles))
    walk_map.allow_jumps(site.run_speed, ways_back=False)
    yield from _stage(2, site.explore(walk_map))
    if walk_map.past_a_jump.any():  # What closes off a floor to walking stays labelled, if it can be jumped.
        unreached, further = yield from _survey(3, walk_map)
        obstacles += [a for a in further if all(dist(a.point, b.point) > site.spec.height for b in obstacles)]
    return _reach(site, walk_map, unreached, obstacles)


def _reach(site: Site, walk_map: WalkMap, unreached: Floats, obstacles: list[Obstacle]) -> Reach:
    points, one_way, jumped = walk_map.points, walk_map.past_a_drop, walk_map.past_a_jump
    labels = [(obstacle.point, describe(obstacle, site.spec)) for obstacle in obstacles]
    labels += [(lerp(miss.start, miss.landing, 0.5), describe_miss(miss)) for miss in walk_map.near_misses]
    reached, jumps = points[~one_way & ~jumped], walk_map.jumps_needed
    return Reach(site.name, site.cell, reached, points[one_way], points[jumped], jumps, unreached, labels)


def _stage(number: int, shares: Iterator[float]) -> Iterator[float]:
    first, last = STAGES[number : number + 2]
    return (first + (last - first) * share for share in shares)


def _survey(number: int, walk_map: WalkMap) -> Generator[float, None, Unreached]:
    found = []

    def survey() -> Iterator[float]:
        found.append((yield from walk_map.unreached()))

    yield from _stage(number, survey())
    return found[0]
