"""Groups a mesh's triangles into small patches, so that a tile is gathered without looking at them all."""

from functools import cache
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Integers

PATCH_SIZE = 64  # triangles, on average
MORTON_BITS = 16  # for each axis
CHUNK = 1024  # patches that are measured at once, so that their corners stay in the processor's cache


class Patches(NamedTuple):
    triangles: Integers  # the mesh's triangle indices, patch after patch
    starts: Integers  # where each patch starts among them, and then where the last one ends
    centers: Floats  # (3, N), of each patch's bounding box
    extents: Floats  # (3, N)


def find_patches(vertices: Floats, triangles: Integers) -> Patches:
    columns = np.ascontiguousarray(vertices.T)
    codes = morton_codes(columns).take(triangles[:, 0])
    order = codes.argsort(kind="stable").astype(np.int32)
    codes = codes.take(order)
    # Each run is cut where the Morton curve jumps farthest, so that few patches span a jump.
    runs = (len(order) - 1) // PATCH_SIZE
    jumps = (codes[1:] ^ codes[:-1])[: runs * PATCH_SIZE].reshape(runs, PATCH_SIZE)
    starts = np.concatenate([[0], jumps.argmax(axis=1) + PATCH_SIZE * np.arange(runs) + 1, [len(order)]])
    low, high = np.empty((2, 3, runs + 1))
    for first in range(0, runs + 1, CHUNK):
        ends = starts[first : first + CHUNK + 1]
        corners = columns.take(triangles.take(order[ends[0] : ends[-1]], 0).ravel(), 1)
        low[:, first : first + CHUNK] = np.minimum.reduceat(corners, 3 * (ends[:-1] - ends[0]), axis=1)
        high[:, first : first + CHUNK] = np.maximum.reduceat(corners, 3 * (ends[:-1] - ends[0]), axis=1)
    return Patches(order, starts, (low + high) / 2, (high - low) / 2)


def morton_codes(points: Floats) -> Integers:
    """A number for each of (3, N) points. Points whose numbers are close are close in space."""
    low = points.min(axis=1)
    side = float((points.max(axis=1) - low).max())
    codes = np.zeros(points.shape[1], np.int64)
    for axis in range(3 if side else 0):
        slots = ((points[axis] - low[axis]) / side * 2**MORTON_BITS).astype(np.intp)
        codes |= _spread_bits().take(slots, mode="clip") << axis
    return codes


@cache
def _spread_bits() -> Integers:
    """Every number of `MORTON_BITS` bits, with two zeros put after each bit."""
    numbers = np.arange(1 << MORTON_BITS, dtype=np.int64)
    return np.asarray(sum(((numbers >> bit) & 1) << 3 * bit for bit in range(MORTON_BITS)))
