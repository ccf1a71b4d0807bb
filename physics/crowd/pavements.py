"""The map that a crowd shares: where a person can stand, the walls beside that, and the roads across it."""

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .. import arrays
from ..arrays import Flags, Floats, Integers
from ..collision import World
from ..filters import arc_lengths_of, points_at
from ..tolerances import TINY
from ..traffic import Network
from ..traffic.network.edges import near_pairs
from ..vectors import DOWN, UP, Vec3
from .avoidance import CUSHION, RADIUS, Limits
from .grid import CELL, NOWHERE, STEP, WAYS, FloorGrid, cell_numbers, cells_under
from .plane import Plan, directions, plan_of, points_of
from .walls import HEADROOM, LEVEL, WallFinder

MAX_AREA = 200_000.0  # m² of ground
SMALLEST = 4.0  # m²; a floor that is smaller and stands alone is the top of something
KERB = 0.15  # m that people keep from the side of a lane
LANDING = 1.0  # m by which a crossing reaches onto the pavement
DOORSTEP = 1.5  # m within which a door must have a pavement
APRON = 8  # cells from the road, in which people ask to cross

Lane = tuple[Floats, float]  # (N, 3) points along its middle, and its width


class Crossing(NamedTuple):
    """It runs from kerb to kerb."""

    left: Vec3
    right: Vec3
    width: float = 3.0  # m

    @property
    def triangles(self) -> Floats:
        along = directions(plan_of(self.right) - plan_of(self.left))
        ends = plan_of([self.left, self.right]) + np.array([-LANDING, LANDING]) * along
        corners = ends[:, None] + np.array([-0.5j, 0.5j]) * self.width * along
        return points_of(corners.ravel(), np.repeat([self.left[2], self.right[2]], 2))[[[0, 2, 1], [1, 2, 3]]]


def lanes_of_network(network: Network) -> list[Lane]:
    return [(edge.points, network.roads[edge.owners[0]].lane_width) for edge in network.edges]


def on_lanes(world: World, lanes: Sequence[Lane], points: Floats) -> Flags:
    """Which of (N, 3) points of the floor are on a road. A footbridge is not."""
    found = np.zeros(len(points), bool)
    for width in {width for _, width in lanes}:
        samples = []
        for line in (line for line, own in lanes if own == width):
            lengths = arc_lengths_of(line)
            stations = np.linspace(0.0, lengths[-1], int(lengths[-1] / (width / 5)) + 2)
            samples.append(points_at(line, lengths, stations))
        middles = np.concatenate(samples)
        hits = world.raycast_many(np.add(middles, (0.0, 0.0, 1.5)), DOWN)  # A line may be drawn in the air.
        own, near = near_pairs(middles, points, width / 2 + KERB)
        levels = np.where(hits.found, hits.point[:, 2], middles[:, 2])
        found[near[np.abs(points[near, 2] - levels[own]) < HEADROOM]] = True
    return found


class Pavements:
    """Made of the (T, 3, 3) `ground`, in the world as it stands now. Its tables have a row for each node.

    Unlike a `WalkMap` it tries no walk, so it takes a whole town at once and needs no start.
    """

    is_constant = True

    def __init__(
        self,
        world: World,
        ground: ArrayLike,
        lanes: Sequence[Lane] = (),
        crossings: Sequence[Crossing] = (),
        doors: ArrayLike = (),
        cover: float = STEP,
    ) -> None:
        """People also walk on what lies on the ground, if that is under `cover` metres high."""
        self.world, self.crossings, self._cover = world, tuple(crossings), cover
        door_points = arrays.finite("doors", doors, (-1, 3))
        places, heights, slopes, owners = self._floors(arrays.finite("ground", ground, (-1, 3, 3)))
        is_road = on_lanes(world, lanes, points_of(places, heights))
        kept = _some((~is_road | (owners >= 0)).nonzero()[0])
        finder = WallFinder(world, FloorGrid(places[kept], heights[kept]))
        walls = np.full(len(places), inf, complex)
        walls[kept] = finder.nearest(places[kept], heights[kept])
        # No wall fits between two nodes that are half a cell from any. A body must also fit near each.
        kept = _some(kept[np.abs(walls - places)[kept] > CELL / 2])
        tight = kept[np.abs(walls - places)[kept] < RADIUS]
        aside = walls[tight] + directions(places[tight] - walls[tight]) * RADIUS
        is_narrow = np.abs(finder.nearest(aside, heights[tight]) - aside) < 0.9 * RADIUS
        kept = _some(np.setdiff1d(kept, tight[is_narrow]))
        kept = kept[self._in_use(FloorGrid(places[kept], heights[kept]), owners[kept] < 0, door_points)]

        self.grid = grid = FloorGrid(places[kept], heights[kept])
        self.area = float((~is_road[kept]).sum()) * CELL**2  # m²
        self.slopes: Plan = np.append(slopes[kept], 0.0)
        self.roads: Integers = np.append(np.where(is_road, owners, NOWHERE)[kept], NOWHERE)  # its crossing
        self.doors = grid.nearest(door_points, DOORSTEP)
        ends = np.reshape([each[:2] for each in crossings], (-1, 3))
        self.ends = grid.nearest(ends, DOORSTEP).reshape(-1, 2)  # of each crossing
        self.idle_doors: list[int] = (self.doors == NOWHERE).nonzero()[0].tolist()
        self.idle_crossings: list[int] = (self.ends == NOWHERE).any(axis=1).nonzero()[0].tolist()
        self._find_walls(np.append(walls[kept], inf))
        # Each node by a crossing knows the nearest node on its road.
        self.kerbs: Integers = np.where(self.roads == NOWHERE, NOWHERE, np.arange(grid.count + 1))
        for _ in range(APRON if crossings else 0):
            self.kerbs = np.where(self.kerbs == NOWHERE, self.kerbs[grid.links].max(axis=1), self.kerbs)
        planes = heights[kept, None] + (slopes[kept, None].conj() * WAYS).real * CELL
        steps = np.append(
            np.nan_to_num(np.abs(grid.heights[grid.links[:-1]] - planes), posinf=0).max(axis=1), 0
        )
        self.is_step: Flags = steps > 0.1
        self.is_uneven: Flags = (steps > 0.01) | (steps[grid.links] > 0.01).any(axis=1)
        # People stop where they are in nobody's way.
        self.is_quiet: Flags = (self.kerbs == NOWHERE) & (self.room > 1.5 * RADIUS) & ~self.is_step

    def heights(self, points: Floats) -> Floats:
        """Of the floor at (N, 3) points that are within a step of it. Only uneven places need a ray."""
        grid, places = self.grid, plan_of(points)
        nodes = grid.find(places, points[:, 2], STEP)
        found = grid.heights[nodes] + (self.slopes[nodes].conj() * (places - grid.places[nodes])).real
        found = np.where(nodes == NOWHERE, points[:, 2], found)
        if len(rows := (self.is_uneven[nodes] | (nodes == NOWHERE)).nonzero()[0]):
            hits = self.world.raycast_many(points_of(places, found + STEP)[rows], DOWN, 2 * STEP)
            found[rows] = np.where(hits.found, hits.point[:, 2], found[rows])
        return found

    def walls_near(self, nodes: Integers, places: Plan) -> Limits:
        """They keep people at those places off the nearest wall."""
        rows = (self.room[nodes] < 3 * RADIUS).nonzero()[0]
        own, each = nodes[rows], np.arange(len(rows))
        walls = self.walls[np.column_stack([own, self.grid.links[own]])] - places[rows, None]
        # Points of one wall are joined up, or a person would slip in between them.
        nearest = walls[each, np.abs(walls).argmin(axis=1), None]
        sides = np.where(np.abs(walls - nearest) < 1.5 * CELL, walls - nearest, 0.0)
        walls = nearest + sides * np.clip(-(nearest * sides.conj()).real / (np.abs(sides) ** 2 + TINY), 0, 1)
        nearest = walls[each, np.abs(walls).argmin(axis=1)]
        return rows, -directions(nearest), (RADIUS - np.abs(nearest)) / CUSHION

    def _floors(self, ground: Floats) -> tuple[Plan, Floats, Plan, Integers]:
        """The places with headroom, in a grid's order: their heights, slopes and crossings."""
        triangles = np.concatenate([ground, *(each.triangles for each in self.crossings)])
        normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
        level = (np.abs(normals[:, 2]) > LEVEL * np.linalg.norm(normals, axis=1)).nonzero()[0]
        area = max(normals[level, 2].clip(0.0).sum(), -normals[level, 2].clip(None, 0.0).sum()) / 2
        if area > MAX_AREA:
            raise ValueError(f"the ground has {area:,.0f} m², and the limit is {MAX_AREA:,.0f} m²")
        own, places = cells_under(triangles[_some(level)])
        own = level[_some(own)]
        slopes = -plan_of(normals[own]) / normals[own, 2]
        owners = np.maximum((own - len(ground)) // 2, NOWHERE)
        heights = triangles[own, 0, 2] + (slopes.conj() * (places - plan_of(triangles[own, 0]))).real
        cells = cell_numbers(places)
        order = np.lexsort((heights, cells))
        is_top = np.append(np.diff(cells[order]) != 0, True)
        is_last = is_top | np.append(np.diff(heights[order]) > HEADROOM, True)
        firsts = np.append(0, is_last[:-1].nonzero()[0] + 1)
        owners[order[is_last]] = np.maximum.reduceat(owners[order], firsts)
        # A face that looks down is an underside, unless nothing is over it: then its normal is flipped.
        kept = order[is_last][is_top[is_last] | (np.maximum.reduceat(normals[own[order], 2], firsts) > 0.0)]
        places, heights, slopes, owners = places[kept], heights[kept], slopes[kept], owners[kept]
        # The ray finds what lies on the ground, and the road under a crossing.
        hits = self.world.raycast_many(points_of(places, heights + HEADROOM), DOWN, HEADROOM + 1.0)
        rises, is_level = HEADROOM - hits.distance, hits.face_normal[:, 2] > LEVEL
        takes = is_level & (rises > np.where(owners >= 0, -1.0, -0.02))
        heights[takes] = hits.point[takes, 2]
        slopes[takes] = -plan_of(hits.face_normal[takes]) / hits.face_normal[takes, 2]
        kept = (rises < np.where(owners >= 0, 1.0, self._cover)).nonzero()[0]
        return places[kept], heights[kept], slopes[kept], owners[kept]

    def _in_use(self, grid: FloorGrid, is_ground: Flags, doors: Floats) -> Flags:
        """The ground runs on inside buildings, and may include their roofs. Nobody is to be put there.

        So an island needs a door, or else open sky and no drop all round. Failing all, the largest is used.
        """
        islands, ends = grid.islands(), grid.links[:-1] == NOWHERE
        areas, some = np.bincount(islands, is_ground) * CELL**2, np.arange(0, grid.count, 29)
        rim = ends.any(axis=1).nonzero()[0][::5]
        beyond = points_of(grid.places[rim] + ends[rim] @ WAYS * 3 * CELL, grid.heights[rim] + STEP)
        drops = self.world.raycast_many(beyond, DOWN)
        roofs = self.world.raycast_many(points_of(grid.places[some], grid.heights[some] + STEP), UP)
        is_used = np.bincount(islands[some], 0.9 - roofs.found, len(areas)) > 0.0
        is_used &= np.bincount(islands[rim], (drops.found & (drops.distance > 2.0)) - 0.8, len(areas)) < 0.0
        is_used &= areas >= SMALLEST
        is_used[areas.argmax()] |= not is_used.any()
        # A door in a house's wall is the street's, and opens no island behind it.
        used = is_used[islands]
        outdoors = FloorGrid(grid.places[:-1][used], grid.heights[:-1][used]).nearest(doors, DOORSTEP)
        indoors = grid.nearest(doors[outdoors == NOWHERE], DOORSTEP)
        is_used[islands[indoors[indoors != NOWHERE]]] = True
        _some((is_used & (areas >= SMALLEST)).nonzero()[0])
        return (is_used & (areas >= SMALLEST))[islands]

    def _find_walls(self, walls: Plan) -> None:
        """Where the floor just ends, it gets a wall that keeps a person's middle on it."""
        grid = self.grid
        ends = grid.links == NOWHERE
        self.is_brink: Flags = ends.any(axis=1) & (np.abs(walls - grid.places) > RADIUS + CELL)
        self.is_brink[NOWHERE] = False
        outward = directions(ends @ WAYS + 0.01 * WAYS[ends.argmax(axis=1)])
        self.walls: Plan = np.where(self.is_brink, grid.places + RADIUS * outward, walls)
        for _ in range(2):
            for beside in grid.links.T:
                is_nearer = np.abs(self.walls[beside] - grid.places) < np.abs(self.walls - grid.places)
                self.walls = np.where(is_nearer, self.walls[beside], self.walls)
        self.room: Floats = np.abs(self.walls - grid.places)  # m to the nearest wall, if that is near


def _some(nodes: Integers) -> Integers:
    if not len(nodes):
        raise ValueError("the ground has no place to walk: it is too steep, too small, covered or all road")
    return nodes
