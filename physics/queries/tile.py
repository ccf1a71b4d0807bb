"""Triangles in world space, ready for the exact tests."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..tolerances import SLIVER, THINNEST
from .arrays import Floats, Integers
from .limits import MAX_TRIANGLES
from .tree import Bounds

KEY_STRIDE = MAX_TRIANGLES  # a triangle's key is its collider's serial number times this, plus its index


class Batch(NamedTuple):
    rows: Floats  # (N, 12): three corners and the unit normal
    keys: Integers  # (N,)


class Tile(NamedTuple):
    rows: Floats
    keys: Integers
    boxes: Floats  # (6, N) float32, laid out as in the tree

    def within(self, limits: Floats) -> Integers:
        """The indices of the triangles that meet a box, given by `box_limits`."""
        return np.logical_and.reduce(self.boxes <= limits).nonzero()[0]

    def batch(self, chosen: Integers) -> Batch:
        return Batch(self.rows.take(chosen, 0), self.keys.take(chosen))

    def part(self, chosen: Integers) -> "Tile":
        return Tile(self.rows.take(chosen, 0), self.keys.take(chosen), self.boxes.take(chosen, 1))


EMPTY = Tile(np.empty((0, 12)), np.empty(0, np.int64), np.empty((6, 0), np.float32))


def box_limits(bounds: Bounds) -> Floats:
    """Rounding never reverses an order, so comparing in float32 loses no triangle, however far out."""
    x0, y0, z0, x1, y1, z1 = bounds
    return np.array((x1, y1, z1, -x0, -y0, -z0), np.float32)[:, None]


def join_tiles(tiles: Sequence[Tile]) -> Tile:
    rows, keys, boxes = zip(EMPTY, *tiles, strict=True)
    return Tile(np.concatenate(rows), np.concatenate(keys), np.concatenate(boxes, axis=1))


def join_batches(batches: Sequence[Batch]) -> Batch:
    if len(batches) == 1:
        return batches[0]
    rows, keys = zip(EMPTY[:2], *batches, strict=True)
    return Batch(np.concatenate(rows), np.concatenate(keys))


def make_tile(corners: Floats, keys: Integers) -> Tile:
    """From corners as (3 corners, 3 coordinates, N). Triangles without a surface are left out."""
    edges = corners[[1, 2, 0]] - corners
    (ux, uy, uz), (vx, vy, vz) = edges[:2]
    normals = np.array((uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx))
    squares = (edges * edges).sum(axis=1)
    longest = squares.max(axis=0)
    areas = np.sqrt((normals * normals).sum(axis=0))  # doubled: the longest edge times the width
    if (areas <= SLIVER * longest + THINNEST).any():
        kept = (areas > THINNEST * np.sqrt(longest)).nonzero()[0]
        # Rounding may tilt a sliver's normal along its length, which would lift its far end off its plane.
        along = edges[squares.argmax(axis=0)[kept], :, kept].T / np.sqrt(longest[kept])
        corners, keys, normals = corners[:, :, kept], keys[kept], normals[:, kept]
        normals -= along * (normals * along).sum(axis=0)
        areas = np.sqrt((normals * normals).sum(axis=0))
    rows = np.concatenate([*corners, normals / areas]).T.copy()
    boxes = np.concatenate([corners.min(axis=0), -corners.max(axis=0)]).astype(np.float32, order="C")
    return Tile(rows, keys, boxes)
