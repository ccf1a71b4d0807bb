"""Rounds a route like an elastic band, which pulls itself smooth while barriers push it aside."""

from math import ceil

import numpy as np

from ..arrays import Floats
from ..filters import arc_lengths_of, points_at
from ..tolerances import TINY

# The distances are in radii.
ROOM = 0.9  # A route keeps this much between the character and a wall, where there is space.
LEAST_ROOM = 0.05
SAME_FLOOR = 2.0  # A barrier counts for points that are at most this far above or below it.
ROUNDS = 3  # In each, the band is spaced evenly and finds its nearest barriers again.
PULLS = 12  # The band is smoothed this many times in each round.
NEAREST = 12  # Each point heeds this many barriers.
CHUNK = 500  # So many points look for their barriers at once.


def spaced(points: Floats, spacing: float) -> Floats:
    """Resamples a line evenly, at most `spacing` apart as seen from above."""
    gone = arc_lengths_of(points)
    even = np.linspace(0.0, gone[-1], max(ceil(gone[-1] / spacing), 1) + 1)
    return points_at(points, gone, even)


def rounded(points: Floats, barriers: Floats, radius: float, spacing: float) -> Floats:
    """Smooths (N, 3) points between fixed ends. Each of the (N, 3) barriers has the height of its floor."""
    for _ in range(ROUNDS):
        points = spaced(points, spacing)
        line, inner = points[:, :2], points[1:-1, :2]
        if not len(inner):
            break
        chunks = np.array_split(points[1:-1], len(inner) // CHUNK + 1)
        near = np.concatenate([_nearest(chunk, barriers, radius) for chunk in chunks])
        # An end may stand at a wall, so the room grows from there.
        from_ends = np.minimum(np.arange(len(inner)), np.arange(len(inner))[::-1])[:, None] * spacing
        least = radius * (1 + LEAST_ROOM)
        wanted = np.clip(radius + from_ends / 2, least, radius * (1 + ROOM))
        for _ in range(PULLS):
            inner += (line[2:] + line[:-2] - 2 * inner) * 0.4
            tangents = line[2:] - line[:-2]
            tangents /= np.hypot(*tangents.T)[:, None] + TINY
            normals = tangents[:, ::-1] * (-1, 1)
            apart = near - inner[:, None]
            ahead, left = (apart @ tangents[..., None])[..., 0], (apart @ normals[..., None])[..., 0]
            push = _within(np.zeros(len(inner)), ahead, left, wanted) / 2
            inner += normals * _within(push, ahead, left, least)[:, None]
    return spaced(points, spacing)


def _nearest(points: Floats, barriers: Floats, radius: float) -> Floats:
    """Gives (N, `NEAREST`, 2). A point that has fewer barriers gets some that are too far off to count."""
    far = points[:, None, :2] + np.full((NEAREST, 2), 100 * radius)
    if not len(barriers):
        return far
    x, y, z = (barriers[:, axis] - points[:, axis, None] for axis in range(3))
    distances = np.where(np.abs(z) <= SAME_FLOOR * radius, x * x + y * y, np.inf)
    chosen = distances.argsort(axis=1)[:, :NEAREST]
    is_real = np.isfinite(np.take_along_axis(distances, chosen, 1))
    return np.where(is_real[..., None], barriers[chosen, :2], far[:, : chosen.shape[1]])


def _within(moves: Floats, ahead: Floats, left: Floats, distance: Floats | float) -> Floats:
    """Limits moves to the left so that they keep a distance from all barriers, or else go halfway between."""
    squares = distance**2 - ahead**2
    widths = np.where(squares > 0, np.sqrt(np.abs(squares)), -np.inf)
    most = np.where(left > 0, left - widths, np.inf).min(axis=1)
    least = np.where(left <= 0, left + widths, -np.inf).max(axis=1)
    is_tight = least > most
    most[is_tight] = least[is_tight] = (least[is_tight] + most[is_tight]) / 2
    return np.clip(moves, least, most)
