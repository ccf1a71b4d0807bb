"""Splits a vehicle's surface into a few convex parts, so that things can lie on a bonnet or in a bed."""

from itertools import pairwise

import numpy as np

from ...arrays import Flags, Floats, Integers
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
    points = np.concatenate([used.T, *_midpoints(vertices, triangles, cell)], axis=1)
    columns, rows = ((points[:2] - low[:2, None]) / cell).astype(np.intp)
    tops = np.full((columns.max() + 1, rows.max() + 1), -np.inf)
    np.maximum.at(tops.reshape(-1), columns * tops.shape[1] + rows, points[2])

    third = len(tops) // 3
    parts = []
    for front, back in _spans(
        tops[third : len(tops) - third].max(axis=0), LENGTHWISE_HOLLOW * size, MAX_LENGTHWISE_CUTS
    ):
        own = ((rows >= front) & (rows < back)).nonzero()[0]
        at_ends = (own < len(used)) | _is_at_cut(rows[own], front, back, tops.shape[1])
        for left, right in _spans(
            tops[:, front:back].max(axis=1), CROSSWISE_HOLLOW * size, MAX_CROSSWISE_CUTS
        ):
            # Away from the cuts a midpoint lies between two other points of its part, and is no corner.
            across = columns[own]
            kept = (
                (across >= left) & (across < right) & (at_ends | _is_at_cut(across, left, right, len(tops)))
            )
            parts.append(solid(points[:, own[kept]].T, THINNEST * cell))
    return tuple(filter(None, parts))


def _is_at_cut(cells: Integers, first: int, end: int, count: int) -> Flags:
    """Which of the cells of a run lie at an end of it that another run adjoins."""
    return ((cells == first) & (first > 0)) | ((cells == end - 1) & (end < count))


def _midpoints(vertices: Floats, triangles: Integers, spacing: float) -> list[Floats]:
    """(3, N) points that halve each triangle's longest edge, again and again until none is over `spacing`."""
    corners, found = vertices[triangles].T.swapaxes(0, 1).copy(), []  # (3 corners, 3 coordinates, N)
    for _ in range(MAX_HALVINGS):
        edges = corners[[1, 2, 0]] - corners
        ab, bc, ca = np.einsum("ejn,ejn->en", edges, edges)
        longest = np.maximum(np.maximum(ab, bc), ca)
        first = np.where(longest > spacing * spacing, (ab < longest) * (1 + (bc < longest)), -1)
        if first.max() < 0:
            break
        turned = [np.roll(corners.compress(first == each, 2), -each, 0) for each in range(3)]
        a, b, c = np.concatenate(turned, axis=2)
        found.append(middle := (a + b) / 2)
        corners = np.concatenate([(a, middle, c), (middle, b, c)], axis=2)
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
