"""Finds the floor near a walk map that the character does not get to."""

from collections import defaultdict
from collections.abc import Generator, Iterator
from math import ceil, dist
from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Floats
from ..character.obstacles import Barrier, Obstacle
from ..collision import Hits
from ..vectors import DOWN, Vec3
from .blockage import find_blockage
from .flood import Flood
from .graph import NONE

TILE = 8  # The floor is searched in squares this many cells wide.
SURROUNDINGS = 5  # The floor is looked at up to this many tiles from any that is reached.
FARTHEST = 25  # A jump's landing is looked for up to this many tiles away.
CHUNK = 16  # So many tiles are looked at in one go.
MAX_SURFACES = 64  # A ray down is followed through at most this many surfaces.
LOWEST_ROOM = 0.5  # A surface with less than this share of the character's height above it is no floor.
IN_WALL = 0.4  # Radii. A place that has a surface this near is in or against a wall.
MAX_PIECES = 8  # Obstacles are sought for this many of the largest pieces of unreached floor.
SMALLEST_PIECE = 20.0  # Square radii. No obstacle is sought for a smaller piece.
CORNER = 2.5  # square radii. A smaller piece is left out: a round body gets into no corner of any room.


class Unreached(NamedTuple):
    points: Floats  # (N, 3). There is one on each cell.
    obstacles: list[Obstacle]  # These close off its largest pieces. Plain walls are left out.


class FloorNearby:
    """The floor round a map that is not on it. Each tile is looked at once, however the map grows."""

    def __init__(self, flood: Flood) -> None:
        self._flood, self._points = flood, np.empty((0, 3))
        self._seen: set[tuple[int, int]] = set()
        # By the middle of a piece: what closed it off, and how many nodes the map had then.
        self.blockages: dict[Vec3, tuple[Obstacle, int]] = {}

    def pieces(self) -> Iterator[Floats]:
        return _pieces(self._flood, self._points)

    def update(self, reach: float = 0.0) -> Iterator[float]:
        """Looks at least `reach` metres round the map as it is now, and yields the share done."""
        flood, graph, shape = self._flood, self._flood.graph, self._flood.shape
        around = min(ceil(reach / (TILE * graph.cell)), FARTHEST) or SURROUNDINGS
        tiles = np.unique(graph.cells_at(graph.feet[: graph.count]) // TILE, axis=0)
        for axis in np.eye(2, dtype=int):
            moves = np.outer(np.arange(-around, around + 1), axis)
            tiles = np.unique((tiles[:, None] + moves).reshape(-1, 2), axis=0)
        tiles = tiles[[(x, y) not in self._seen for x, y in tiles.tolist()]]
        within, found = np.indices((TILE, TILE)).reshape(2, -1).T, [self._left_out(self._points)]
        top = max(each.bounds[1][2] for each in shape.world.colliders) + shape.height
        for first in range(0, len(tiles), CHUNK):
            cells = (tiles[first : first + CHUNK, None] * TILE + within).reshape(-1, 2)
            floor = _all_floors(flood, np.column_stack([graph.centers_of(cells), np.full(len(cells), top)]))
            floor = self._left_out(floor[np.hypot(*(floor[:, :2] - graph.origin).T) <= flood.distance])
            # The floor that runs on under a thin wall would join the rooms on its two sides.
            knees = np.add(floor, (0, 0, shape.radius))
            found.append(floor[~shape.world.closest_points(knees, IN_WALL * shape.radius).found])
            yield first / len(tiles)
        self._seen.update(map(tuple, tiles.tolist()))
        self._points = np.concatenate(found)

    def _left_out(self, floor: Floats) -> Floats:
        graph, shape = self._flood.graph, self._flood.shape
        floor = floor[graph.find(graph.cells_at(floor), floor[:, 2], self._flood.rise) == NONE]
        # The character covers the strip along a wall, though its middle cannot get there.
        span = np.arange(-int(shape.radius / graph.cell) - 1, int(shape.radius / graph.cell) + 2)
        for move in np.stack(np.meshgrid(span, span), axis=-1).reshape(-1, 2):
            nodes = graph.find(
                graph.cells_at(floor) + move, floor[:, 2], shape.spec.step_height + shape.radius / 10
            )
            apart = np.hypot(*(graph.feet[nodes] - floor)[:, :2].T)
            floor = floor[(nodes == NONE) | (apart > shape.radius + graph.cell / 2)]
        return floor


def survey(flood: Flood, floor: FloorNearby) -> Generator[float, None, Unreached]:
    """Yields the share done, and returns the floor that is not reached and what closes it off."""
    edge, radius = np.array(list(flood.graph.barriers), np.int32), flood.shape.radius
    cell_area, obstacles = (flood.graph.cell / radius) ** 2, list[Obstacle]()
    for share in floor.update():
        yield share / 2
    top = flood.graph.feet[: flood.graph.count, 2].max() + SURROUNDINGS * TILE * flood.graph.cell
    pieces = [each for each in floor.pieces() if len(each) * cell_area > CORNER and each[:, 2].min() < top]
    for index, piece in enumerate(sorted(pieces, key=len, reverse=True)[:MAX_PIECES]):
        yield (1 + index / MAX_PIECES) / 2
        if len(piece) * cell_area >= SMALLEST_PIECE and len(edge):
            x, y, z = piece[np.linalg.norm(piece - piece.mean(axis=0), axis=1).argmin()].tolist()
            found, count = floor.blockages.get((x, y, z), (None, 0))
            new, near = flood.graph.feet[count : flood.graph.count], TILE * flood.graph.cell
            if (
                not found
                or ((new > piece.min(axis=0) - near) & (new < piece.max(axis=0) + near)).all(1).any()
            ):
                found = find_blockage(flood, edge, (x, y, z))
            floor.blockages[x, y, z] = found, flood.graph.count
            is_new = all(dist(found.point, other.point) > 2 * radius for other in obstacles)
            if is_new and found.kind not in (Barrier.WALL, Barrier.DROP):
                obstacles.append(found)
    return Unreached(np.concatenate([np.empty((0, 3)), *pieces]), obstacles)


def _pieces(flood: Flood, points: Floats) -> Iterator[Floats]:
    """Groups the points that lie side by side, with less than a step between them."""
    cells, left = flood.graph.cells_at(points).tolist(), defaultdict(set)
    heights, step = points[:, 2].tolist(), flood.shape.spec.step_height
    for index, (x, y) in enumerate(cells):
        left[x, y].add(index)
    for seeds in list(left.values()):
        while seeds:
            piece = [seeds.pop()]
            for index in piece:
                x, y = cells[index]
                for cell in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)):
                    if level := {
                        each for each in left.get(cell, ()) if abs(heights[each] - heights[index]) <= step
                    }:
                        left[cell] -= level
                        piece += level
            yield points[piece]


def _all_floors(flood: Flood, origins: Floats) -> Floats:
    shape, floors, skin = flood.shape, [np.empty((0, 3))], flood.shape.radius / 100
    is_inside = np.zeros(len(origins), bool)  # A ray is inside a solid, whose bottom is no floor.
    for layer in range(MAX_SURFACES):
        if not len(origins):
            break
        hits = shape.world.raycast_many(origins, DOWN)
        has_room = hits.distance > LOWEST_ROOM * shape.height * bool(layer)
        faces_up = _faces_up(hits)
        is_floor = hits.found & has_room & (hits.face_normal[:, 2] > LOWEST_ROOM) & (faces_up | ~is_inside)
        floors.append(hits.point[is_floor])
        origins, is_inside = hits.point[hits.found] - (0, 0, skin), faces_up[hits.found]
    return np.concatenate(floors)


def _faces_up(hits: Hits) -> Flags:
    """Tells which triangles are wound so that their fronts are on top."""
    faces_up = np.zeros(len(hits), bool)
    for collider in set(hits.collider[hits.found]):
        rows, axes = hits.collider == collider, collider.matrix[:3, :3]
        a, b, c = (collider.mesh.vertices[collider.mesh.triangles[hits.triangle[rows]]] @ axes.T).swapaxes(
            0, 1
        )
        faces_up[rows] = np.cross(b - a, c - a)[:, 2] * np.linalg.det(axes) > 0
    return faces_up
