"""The walk map of a character in its scene, for Map Reach and Route To."""

from collections.abc import Generator, Iterator
from math import inf
from typing import NamedTuple

from bpy.types import Object, Scene, ViewLayer

from ...physics import WalkMap
from ...physics.arrays import Floats
from ...physics.navigation.walk_map import TooLargeError
from ...physics.vectors import Vec3, scale
from ..errors import SceneError
from ..rig import specs
from ..rig.reading import reading_rigs
from ..rig.rigs import Rig
from ..scenery import Scenery
from .obstacles import describe

CELL = 0.25 / 0.3  # radii
EXPLORING = 0.7  # This share of Map Reach's work is the map, and the rest is the floor round it.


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
    unreached: Floats
    labels: list[tuple[Vec3, str]]  # These say what closes off the largest floors that are not reached.

    @property
    def area(self) -> float:
        return (len(self.reached) + len(self.one_way)) * self.cell**2


def map_reach(site: Site) -> Generator[float, None, Reach]:
    """Yields the share done."""
    walk_map = site.walk_map(site.feet, site.cell, site.map_within or inf)
    for share in site.explore(walk_map):
        yield EXPLORING * share
    survey = walk_map.unreached()
    try:
        while True:
            yield EXPLORING + (1 - EXPLORING) * next(survey)
    except StopIteration as done:
        unreached, obstacles = done.value
    points, one_way = walk_map.points, walk_map.past_a_drop
    labels = [(obstacle.point, describe(obstacle, site.spec)) for obstacle in obstacles]
    return Reach(site.name, site.cell, points[~one_way], points[one_way], unreached, labels)
