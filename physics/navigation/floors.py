"""Finds floors with batches of rays."""

from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Floats
from ..character.shape import CharacterShape
from ..vectors import DOWN


class Floors(NamedTuple):
    found: Flags
    is_walkable: Flags
    points: Floats  # (N, 3). A ray that finds nothing keeps the point that was asked about.
    slopes: Floats  # (N, 2). A walkable floor rises this much along X and Y.
    feet: Floats  # (N, 3). On a slope the round foot rests above the point under it.


def floors_near(shape: CharacterShape, points: Floats, above: float, below: float) -> Floors:
    """Finds the highest surface from `above` to `below` each of (N, 3) points."""
    hits = shape.world.raycast_many(np.add(points, (0, 0, above)), DOWN, above + below)
    is_walkable = hits.found & (hits.face_normal[:, 2] >= shape.cos_slope_limit)
    normals = np.where(is_walkable[:, None], hits.face_normal, (0, 0, 1))
    floor = np.where(hits.found[:, None], hits.point, points)
    feet = floor + np.outer(shape.radius * (1 / normals[:, 2] - 1), (0, 0, 1))
    return Floors(hits.found, is_walkable, floor, -normals[:, :2] / normals[:, 2:], feet)
