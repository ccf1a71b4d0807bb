"""The triangles of one cell in world space, ready for the exact tests, and the `BVHTree` that finds them.

A triangle is a row of fourteen numbers: three corners, the unit normal of their winding, its collider's
serial number and its index in that collider.
"""

from collections.abc import Collection, Sequence
from functools import cached_property
from math import dist, sqrt
from typing import Any

import numpy as np
from mathutils.bvhtree import BVHTree

from ...arrays import Floats, Integers
from ...tolerances import SLIVER, THINNEST, TOUCH, TREE_ERROR
from ...vectors import Vec3, lerp, sub
from ..limits import MAX_TRIANGLES
from .bounds import Bounds
from .covers import covers

CORNERS, NORMAL, SERIAL, INDEX = slice(0, 9), slice(9, 12), 12, 13  # the columns of a row
ROW_LENGTH = 14
NO_ROWS: Floats = np.empty((0, ROW_LENGTH))
BLOCK, MAX_BLOCK = 2.5, 32  # grains along the side of a block, and the most triangles in one
FEW = 16  # triangles that the exact tests rule out faster than a comparison of their boxes would

TriangleRow = list[float]
Rows = Floats | list[TriangleRow]  # a few rows are quicker as lists, many as an (N, 14) array
Found = tuple[Any, Any, int, float]  # a tree's answer: a place, a normal, a row's index and a distance
Excluded = Collection[int]  # the serial numbers of the colliders that a query leaves out


class Tile:
    """Rows are sorted by collider and index. The tree is built round `center`, and errs by up to `slack`."""

    def __init__(self, rows: Floats, bounds: Bounds) -> None:
        self.rows = rows
        self.center = lerp(bounds[:3], bounds[3:], 0.5)
        self.radius = dist(bounds[:3], bounds[3:]) / 2
        self.slack = TREE_ERROR * self.radius + TOUCH

    def __getstate__(self) -> dict[str, object]:
        """A `BVHTree` cannot be copied or pickled, so the copy of a tile builds its own."""
        return {name: value for name, value in vars(self).items() if name != "tree"}

    @cached_property
    def boxes(self) -> Floats:
        return boxes_of(self.rows)

    @cached_property
    def grain(self) -> float:
        """The side of the square that each triangle would get, if they shared one sheet across the tile."""
        return self.radius * sqrt(2 / (len(self.rows) + 1))

    @cached_property
    def blocks(self) -> tuple[Integers, Integers, Floats]:
        """Its rows in small groups of neighbours: their order, each group's start and an end, and its box."""
        cells = ((self.boxes[:3] - self.boxes[:3].min(axis=1)[:, None]) / (BLOCK * self.grain)).astype(
            np.int64
        )
        codes = cells[0] << 40 | cells[1] << 20 | cells[2]
        order = codes.argsort(kind="stable")
        starts = np.diff(codes[order], prepend=-1, append=-1) | (np.arange(len(order) + 1) % MAX_BLOCK == 0)
        starts = starts.nonzero()[0]
        return order, starts, np.minimum.reduceat(self.boxes.take(order, 1), starts[:-1], axis=1)

    @cached_property
    def tree(self) -> BVHTree:
        columns = np.ascontiguousarray(self.rows.T)
        corners = columns[CORNERS].reshape(3, 3, -1) - np.array(self.center)[:, None]
        points = covers(corners, columns[NORMAL], self.radius, self.slack).transpose(2, 0, 1).reshape(-1, 3)
        faces = np.arange(len(points)).reshape(-1, 3)
        return BVHTree.FromPolygons(points.tolist(), faces.tolist(), all_triangles=True)

    def in_box(self, bounds: Bounds) -> Floats:
        """The triangles whose bounds meet a box."""
        return self.rows.take(within(self.boxes, bounds), 0)

    def near(self, center: Vec3, radius: float) -> list[Found]:
        """The triangles that meet a ball, and some that nearly do."""
        reach = radius * (1.0 + TREE_ERROR) + self.slack
        found: list[Found] = self.tree.find_nearest_range(sub(center, self.center), reach)
        return found

    def take(self, found: list[Found], exclude: Excluded, bounds: Bounds | None = None) -> Rows:
        """Gives the rows that the tree found, less the excluded ones. It may drop those outside `bounds`."""
        if len(found) <= FEW:
            rows = [self.rows[index].tolist() for _, _, index, _ in found]
            return [row for row in rows if row[SERIAL] not in exclude] if exclude else rows
        chosen = np.array([index for _, _, index, _ in found])
        if bounds is not None:
            chosen = chosen[within(self.boxes.take(chosen, 1), bounds)]
        return without(self.rows.take(chosen, 0), exclude)


def unseen(found: list[Found], seen: set[int]) -> list[Found]:
    """Gives the tree's answers whose indices are not in `seen`, and adds those to it."""
    if seen:
        found = [each for each in found if each[2] not in seen]
    seen.update([index for _, _, index, _ in found])
    return found


def boxes_of(rows: Floats) -> Floats:
    """Gives (6, N) float32 boxes. The high corner is negated, so that one comparison tests all sides."""
    a, b, c = np.ascontiguousarray(rows[:, CORNERS].T, np.float32).reshape(3, 3, -1)
    return np.concatenate([np.minimum(np.minimum(a, b), c), -np.maximum(np.maximum(a, b), c)])


def within(boxes: Floats, bounds: Bounds) -> Integers:
    """The indices of the boxes that meet a box. Rounding reverses no order, so float32 loses none."""
    x0, y0, z0, x1, y1, z1 = bounds
    limits = np.array((x1, y1, z1, -x0, -y0, -z0), np.float32)[:, None]
    return np.logical_and.reduce(boxes <= limits).nonzero()[0]


def without(rows: Floats, exclude: Excluded) -> Floats:
    return rows[~np.isin(rows[:, SERIAL], list(exclude))] if exclude else rows


def by_collider(rows: Rows) -> dict[int, Rows]:
    """Groups the rows by their collider's serial number."""
    if isinstance(rows, list):
        return {int(serial): [r for r in rows if r[SERIAL] == serial] for serial in {r[SERIAL] for r in rows}}
    return {int(serial): rows[rows[:, SERIAL] == serial] for serial in np.unique(rows[:, SERIAL]).tolist()}


def as_lists(rows: Rows) -> list[TriangleRow]:
    return rows if isinstance(rows, list) else rows.tolist()


def keys_of(rows: Floats) -> Integers:
    """One number for each triangle, which tells it from all others in the world."""
    return (rows[:, SERIAL] * MAX_TRIANGLES + rows[:, INDEX]).astype(np.int64)


def merged(parts: Sequence[Floats]) -> Floats:
    """Rows from several tiles, each triangle once and in the order of their keys, however they were tiled."""
    parts = [part for part in parts if len(part)]
    if len(parts) < 2:
        return parts[0] if parts else NO_ROWS
    rows = np.concatenate(parts)
    keys = keys_of(rows)
    order = keys.argsort(kind="stable")  # merges the sorted runs, in half the time of `np.unique`
    keys, is_first = keys.take(order), np.ones(len(keys), bool)
    np.not_equal(keys[1:], keys[:-1], out=is_first[1:])
    return rows.take(order[is_first], 0)


def make_rows(corners: Floats, serials: Integers, indices: Integers) -> Floats:
    """Makes rows of (3 corners, 3 coordinates, N) triangles, and leaves out those without a surface."""
    labels = np.array((serials, indices), np.float64)
    edges = corners[[1, 2, 0]] - corners
    (ux, uy, uz), (vx, vy, vz) = edges[:2]
    normals = np.array((uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx))
    squares = (edges * edges).sum(axis=1)
    longest = squares.max(axis=0)
    areas = np.sqrt((normals * normals).sum(axis=0))  # doubled: the longest edge times the width
    slivers = areas <= SLIVER * longest + THINNEST
    if slivers.any():
        kept = (areas > THINNEST * np.sqrt(longest)).nonzero()[0]
        # Rounding may tilt a sliver's normal along its length, which would lift its far end off its plane.
        along = edges[squares.argmax(axis=0)[kept], :, kept].T / np.sqrt(longest[kept])
        corners, labels, normals = corners[:, :, kept], labels[:, kept], normals[:, kept]
        normals -= along * (normals * along).sum(axis=0) * slivers[kept]
        areas = np.sqrt((normals * normals).sum(axis=0))
    return np.concatenate([*corners, normals / areas, labels]).T.copy()
