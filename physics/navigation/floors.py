"""Finds floors with batches of rays, and tells quickly when one is far too large to map."""

from math import ceil, sqrt
from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Floats
from ..character.shape import CharacterShape
from ..vectors import DOWN
from .graph import DIRECTIONS

SQUARES = 100  # The area is counted in about this many squares.
STRIDE = 3.0  # radii
WALKERS = 16  # They set out from so many of the given places.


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


def is_larger(shape: CharacterShape, starts: Floats, area: float) -> bool:
    """Tells whether open floor of that area can be reached from these places. It may miss such a floor.

    A few walkers go straight across it, and count the large squares that they come to.
    """
    side = sqrt(area / SQUARES)
    strides = ceil(side / (STRIDE * shape.radius))
    visited: set[tuple[int, int]] = set()
    places, squares = starts[:: len(starts) // WALKERS + 1], 0.0
    counts = False  # Several of the first places share a square.
    while len(places) and squares <= SQUARES:
        moves = np.tile(np.pad(DIRECTIONS, ((0, 0), (0, 1))) * side / strides, (len(places), 1))
        owners = np.arange(len(places)).repeat(len(DIRECTIONS))
        places = places[owners]
        for _ in range(strides):
            places, goes_on = _stride(shape, places, moves)
            places, moves, owners = places[goes_on], moves[goes_on], owners[goes_on]
        # Only a square that can be left on most sides counts, so that a long corridor is no field.
        squares += counts * (np.bincount(owners) >= len(DIRECTIONS) - 1).sum()
        new = {(x, y): row for row, (x, y) in enumerate((places[:, :2] // side).astype(int).tolist())}
        places, counts = places[[row for key, row in new.items() if key not in visited]], True
        visited.update(new)
    return squares > SQUARES


def _stride(shape: CharacterShape, places: Floats, moves: Floats) -> tuple[Floats, Flags]:
    rise = min(STRIDE * shape.radius * shape.tan_slope_limit, shape.height)
    floors = floors_near(shape, places + moves, rise, rise)
    chords, aside = floors.points - places, moves[:, (1, 0, 2)] / STRIDE
    origins = np.concatenate([places + side * aside for side in (-1, 1)])
    origins[:, 2] += shape.spec.step_height
    chords = np.tile(chords, (2, 1))
    hits = shape.world.raycast_many(origins, chords, np.linalg.norm(chords, axis=1))
    return floors.points, floors.is_walkable & ~hits.found.reshape(2, -1).any(axis=0)
