"""Splits a vehicle's surface into a few convex parts, so that things can lie on a bonnet or in a bed."""

from itertools import pairwise

import numpy as np

from ...arrays import Floats, Integers
from ...vectors import Vec3
from .convex_hull import hull_points

CELLS = 120  # of the measuring grid, along the longest side
# As shares of the longest side: how deep a hollow must be to earn a cut along the vehicle, and across it.
LENGTHWISE_HOLLOW, CROSSWISE_HOLLOW = 0.012, 0.03
MAX_LENGTHWISE_CUTS, MAX_CROSSWISE_CUTS = 5, 2
THINNEST = 2  # cells; a flatter part is thickened downward
MAX_HALVINGS = 40

PartPoints = tuple[Vec3, ...]


def convex_parts(vertices: Floats, triangles: Integers) -> tuple[PartPoints, ...]:
    """The points of each part. The length lies along Y, and Z is up.

    The top of the surface is measured on a grid. It is cut across where its centre line is hollow, and each
    slice is cut along where its own cross-section is. Hollows underneath and in the sides stay filled.
    """
    if not len(triangles):
        return ()
    used = vertices[np.bincount(triangles.ravel(), minlength=len(vertices)) > 0]
    low, size = used.min(axis=0), float(np.ptp(used, axis=0).max())
    if not size:
        return ()
    cell = size / CELLS
    points = np.concatenate([used, *_midpoints(vertices, triangles, cell)])
    columns, rows = ((points[:, :2] - low[:2]) / cell).astype(np.intp).T
    tops = np.full((columns.max() + 1, rows.max() + 1), -np.inf)
    np.maximum.at(tops, (columns, rows), points[:, 2])

    third = len(tops) // 3
    parts = []
    for front, back in _spans(
        tops[third : len(tops) - third].max(axis=0), LENGTHWISE_HOLLOW * size, MAX_LENGTHWISE_CUTS
    ):
        in_slice = (rows >= front) & (rows < back)
        own, own_columns = points[in_slice], columns[in_slice]
        for left, right in _spans(
            tops[:, front:back].max(axis=1), CROSSWISE_HOLLOW * size, MAX_CROSSWISE_CUTS
        ):
            parts.append(solid(own[(own_columns >= left) & (own_columns < right)], THINNEST * cell))
    return tuple(filter(None, parts))


def _midpoints(vertices: Floats, triangles: Integers, spacing: float) -> list[Floats]:
    """Points that halve each triangle's longest edge, again and again until none is over `spacing`."""
    corners, found = vertices[triangles], []
    for _ in range(MAX_HALVINGS):
        lengths = np.square(np.roll(corners, -1, axis=1) - corners).sum(axis=2)
        long = lengths.max(axis=1) > spacing * spacing
        if not long.any():
            break
        order = (lengths[long].argmax(axis=1)[:, None] + np.arange(3)) % 3
        a, b, c = np.take_along_axis(corners[long], order[:, :, None], axis=1).transpose(1, 0, 2)
        middle = (a + b) / 2
        found.append(middle)
        corners = np.concatenate([np.stack([a, middle, c], axis=1), np.stack([middle, b, c], axis=1)])
    return found


def _spans(heights: Floats, tolerance: float, most: int) -> list[tuple[int, int]]:
    """Runs of cells under each of which the heights are nearly convex. The deepest hollow is cut first."""
    bounds = [0, len(heights)]
    for _ in range(most):
        depths = np.concatenate([hollows(heights[start:end]) for start, end in pairwise(bounds)])
        deepest = int(depths.argmax())
        if depths[deepest] < tolerance:
            break
        # The deepest cell is at the foot of a wall, and stays with the floor.
        before, after = heights[deepest - 1], heights[deepest + 1]
        bounds = sorted([*bounds, deepest + int(after > before)])
    return list(pairwise(bounds))


def hollows(heights: Floats) -> Floats:
    """How far each height lies below their upper convex hull. Empty cells have 0."""
    places = np.isfinite(heights).nonzero()[0]
    depths = np.zeros(len(heights))
    hull: list[tuple[int, float]] = []
    for x, z in zip(places.tolist(), heights[places].tolist(), strict=True):
        while len(hull) > 1:
            (x0, z0), (x1, z1) = hull[-2:]
            if (z1 - z0) * (x - x0) > (z - z0) * (x1 - x0):
                break
            hull.pop()
        hull.append((x, z))
    if hull:
        depths[places] = np.interp(places, *np.transpose(hull)) - heights[places]
    return depths


def solid(points: Floats, thickness: float) -> PartPoints:
    if len(points) and np.ptp(points[:, 2]) < thickness:
        points = np.concatenate([points, points - (0, 0, thickness)])
    if len(points) and not (part := hull_points(points)):
        # A wall of single faces has no volume of its own.
        hair = thickness / 100
        return hull_points(np.concatenate([points + shift for shift in hair * np.eye(3)]))
    return part if len(points) else ()
