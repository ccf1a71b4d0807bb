"""Route To: finds a character's way to places, and makes that its path."""

from collections.abc import Callable, Generator, Iterator
from math import dist, isfinite

import numpy as np
from bpy.types import Collection, Object, Scene, ViewLayer
from mathutils import Matrix

from ...physics import WalkMap
from ...physics.arrays import Floats
from ...physics.character.obstacles import Obstacle
from ...physics.character.placing import floor_in_sight
from ...physics.navigation.graph import Hop
from ...physics.path import Line
from ...physics.vectors import DOWN, UP, Vec3, add_scaled, scale, sub
from ..blender.evaluation import unless_deleted
from ..blender.units import metres_text
from ..errors import SceneError
from ..notes import Note
from ..rig import ownership
from .bezier import fit_spline
from .drawing import renew_path
from .obstacles import describe, describe_route
from .path_settings import read_lines
from .reach import Site

DETOUR = 25.0  # Heights. A way is looked for this much further from its origin than twice its destination.
WIDEST_MAP = 150  # A first map has coarser cells if it would need more than so many to the destination.
COARSEST = 8.0  # radii, of a cell
MAX_DISTANCE = 4000.0  # radii, to the destination
# A map grows until it has all ways up to this many times as long as the one found, and so many cells more.
OVERRUN, SPARE = 1.05, 6
FOR_A_CROSSING = 80.0  # m by which a route may be longer, to keep to pavements and crossings
# These are in radii.
ASIDE = 0.08  # The curve keeps this near the route.
LIFT = 0.1  # It lies this high above the floor, so that it is seen.


class Router:
    """Adds to a route one place at a time. It holds none of Blender's data."""

    def __init__(self, scene: Scene, view_layer: ViewLayer, start: Object, extend: bool = False) -> None:
        """With `extend` the route begins as the path that the character has."""
        self.site = site = Site(scene, view_layer, start)
        self.route: Floats = np.array([site.feet])
        if extend and (path := unless_deleted(start.wheelcaster.path)):
            line, *others = read_lines(path, view_layer.depsgraph, site.unit)
            if others or line.closed:
                raise SceneError(f'The path "{path.name}" has no single end to go on from. Route it anew.')
            self.route = line.points - (0, 0, LIFT * site.spec.radius)
        self.jumps: list[Hop] = []  # These are on the way to the last place.
        self.is_fresh = not extend  # whether the way to the last place is all of the route
        self._may_jump, self._legs = start.wheelcaster.character.route_jumps, int(extend)
        self._hardest: list[Obstacle] = []
        self.costs: Callable[[Floats], Floats] | None = None  # as `WalkMap.prefer` takes them
        self.saving: Callable[[Floats], float] = lambda _route: 0.0  # of those costs, by a detour, at most
        self._map: WalkMap | None = None  # The last one is kept, since the next place is often on it.

    def place_along(self, origin: Vec3, direction: Vec3) -> Vec3 | None:
        """Gives the place that a line of sight points at. For a wall that is the floor in front of it."""
        site, spec = self.site, self.site.spec
        return floor_in_sight(site.world, scale(origin, site.unit), direction, spec.radius, spec.slope_limit)

    def go_to(self, place: Vec3) -> Iterator[float]:
        """Yields the share done. The route changes only after the last, and not on a `SceneError`."""
        site, (x, y, z) = self.site, self.route[-1].tolist()
        origin, radius = (x, y, z), site.spec.radius
        if not (isfinite(sum(place)) and dist(place, origin) <= MAX_DISTANCE * radius):
            raise SceneError(
                f'The place is further than {metres_text(MAX_DISTANCE * radius)} from "{site.name}", '
                f"which is the "
                "limit of one route. Choose places along the way."
            )
        floor = site.world.raycast(add_scaled(place, UP, radius), DOWN)
        if floor is None:
            raise SceneError(f'There is no floor at that place for "{site.name}" to stand on.')
        place = floor.point
        if dist(place, origin) < radius / 2:
            raise SceneError(f'"{site.name}" is at that place already. Choose another.')
        distance = max(2 * dist(place, origin) + DETOUR * site.spec.height, site.map_within)
        coarse = min(dist(place, origin) / WIDEST_MAP, COARSEST * radius)
        leg = self._leg(self._map, origin, place) if self._map and self._map.cell == site.cell else None
        for cell in dict.fromkeys((max(coarse, site.cell), site.cell)):
            if leg is None:
                self._map = site.walk_map(origin, cell, distance)
                self._map.prefer(self.costs)
                self._map.allow_jumps(site.run_speed * (self._may_jump and cell == site.cell))
                leg = yield from self._search(self._map, place)
        assert self._map
        if leg is None:
            obstacle = self._map.obstacle(place)
            cause = f": in the way is {describe(obstacle, site.spec)}" if obstacle else ""
            far = f" No way was looked for beyond {metres_text(distance)}; raise Map Within for that."
            raise SceneError(f'"{site.name}" cannot get there{cause}.{far * self._map.is_cut_short}')
        self.jumps, self._hardest = self._map.jumps_on(leg), self._map.hardest(leg)
        self.is_fresh, self._legs = not self._legs, self._legs + 1
        self.route = self._map.join(self.route, leg) if len(self.route) > 1 else leg

    @property
    def summary(self) -> str:
        """What the way to the last place asks of the character."""
        return describe_route(self._hardest, self.jumps)

    def _search(self, walk_map: WalkMap, place: Vec3) -> Generator[float, None, Floats | None]:
        spare, covered = SPARE * walk_map.cell, 0.0
        walk_map.aim(place, OVERRUN * dist(walk_map.start, place) + 1.5 * spare)
        for share in self.site.explore(walk_map):
            yield share
            if walk_map.covered != covered:
                covered, leg = walk_map.covered, self._leg(walk_map, walk_map.start, place)
                if leg is not None and covered >= OVERRUN * _length(leg, self.saving(leg)) + spare:
                    return leg
        return self._leg(walk_map, walk_map.start, place)

    def _leg(self, walk_map: WalkMap, origin: Vec3, place: Vec3) -> Floats | None:
        end = self._beside(walk_map, place)
        leg = end and walk_map.route(origin, end)
        return leg if leg is not None and np.ptp(leg[:, :2], axis=0).any() else None

    def _beside(self, walk_map: WalkMap, place: Vec3) -> Vec3 | None:
        """A place at the foot of a wall is reached by standing beside it, on its side of the wall."""
        spec = self.site.spec
        end, knee = walk_map.nearest(place, spec.radius + self.site.cell), spec.step_height + spec.radius / 2
        if end is None or not -knee <= place[2] - end[2] <= spec.step_height:
            return None
        gap, width = (*sub(place, end)[:2], 0.0), dist(place[:2], end[:2])
        return None if width and self.site.world.raycast(add_scaled(end, UP, knee), gap, width) else end

    def write(self, start: Object, collection: Collection) -> list[Note]:
        """Makes the route the character's path. A path that is the user's stays in the file. Gives notes."""
        site, (path, notes) = self.site, renew_path(start, collection)
        origin, radius = self.route[0], site.spec.radius / site.unit
        line = Line((self.route - origin) / site.unit + (0, 0, LIFT * radius), False)
        path.data.splines.clear()
        fit_spline(path.data, line, ASIDE * radius, radius)
        path.matrix_world = Matrix.Translation(origin / site.unit)
        ownership.stamp(path)
        return notes


def _length(route: Floats, saving: float) -> float:
    """That of the longest route which could be better."""
    lengths = np.linalg.norm(np.diff(route[:, :2], axis=0), axis=1)
    return float(lengths.sum() + min(saving, FOR_A_CROSSING))
