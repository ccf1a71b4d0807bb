"""The body's convex collision shape."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from ...arrays import Floats
from ...tolerances import FLAT, THIN
from ...vectors import Vec3

MAX_POINTS = 40
MAX_SAMPLES = 2048  # of a large cloud's directions and points in one product, to bound memory
DIRECTIONS = 300
UNDERSIDE_WEIGHT = 3.0  # how much more an error counts below the body, where it meets the ground


def hull_points(points: ArrayLike) -> tuple[Vec3, ...]:
    """At most 40 of the (N, 3) `points` that span nearly the same convex hull; none if they are flat.

    Being a subset, they never reach past the visible body.
    """
    try:
        cloud: Floats = np.asarray(points, np.float64)
    except (TypeError, ValueError):
        raise ValueError("hull points must be rows of 3 numbers") from None
    if not cloud.size:
        return ()
    if cloud.ndim != 2 or cloud.shape[1] != 3 or not np.isfinite(cloud).all():
        raise ValueError("hull points must be rows of 3 finite numbers")
    if len(cloud) > MAX_POINTS:
        cloud = _outermost(cloud)
    spread = np.linalg.svd(cloud - cloud.mean(axis=0), compute_uv=False)
    if len(cloud) < 4 or spread[2] <= spread[0] * THIN:
        return ()
    return tuple((x, y, z) for x, y, z in cloud.tolist())


def _outermost(cloud: Floats) -> Floats:
    """Greedily adds the point that the hull so far falls shortest of."""
    low, high = cloud.min(axis=0), cloud.max(axis=0)
    size = np.maximum(high - low, (high - low).max() * FLAT) if (high > low).any() else np.ones(3)
    directions = _directions() / np.sqrt(size)
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    while len(cloud) > len(directions):
        chunks = (cloud[start : start + MAX_SAMPLES] for start in range(0, len(cloud), MAX_SAMPLES))
        cloud = np.concatenate([chunk[np.unique((directions @ chunk.T).argmax(axis=1))] for chunk in chunks])
    reach = directions @ cloud.T
    farthest, best = reach.argmax(axis=1), reach.max(axis=1)
    weight = np.where(directions[:, 2] < 0, UNDERSIDE_WEIGHT, 1.0)
    chosen = set(farthest[:6].tolist())
    while len(chosen) < MAX_POINTS:
        shortfall = (best - reach[:, sorted(chosen)].max(axis=1)) * weight
        if shortfall.max() <= size.max() * FLAT:
            break
        chosen.add(int(farthest[shortfall.argmax()]))
    return cloud[sorted(chosen)]


def _directions() -> Floats:
    """The six axes, then a Fibonacci spiral over the half sphere of +X with its mirror image."""
    count = DIRECTIONS // 2
    x = (np.arange(count) + 0.5) / count
    angle = np.arange(count) * np.pi * (3 - np.sqrt(5))
    half = np.stack([x, np.sqrt(1 - x * x) * np.cos(angle), np.sqrt(1 - x * x) * np.sin(angle)], axis=1)
    return np.concatenate([np.eye(3), -np.eye(3), half, half * (-1, 1, 1)])


class ConvexHull:
    """The corners, faces and edges of the convex hull of a few points."""

    def __init__(self, points: Floats) -> None:
        points = np.unique(points, axis=0)
        tolerance = float(np.ptp(points, axis=0).max()) * FLAT
        # So few points allow trying the plane through every three.
        first, second, third = np.ogrid[: len(points), : len(points), : len(points)]
        a, b, c = points[np.array(((first < second) & (second < third)).nonzero())]
        normals = np.cross(b - a, c - a)
        areas = np.linalg.norm(normals, axis=1)
        sound = areas > areas.max() * THIN
        normals = normals[sound] / areas[sound, None]
        heights = normals @ points.T - (normals * a[sound]).sum(axis=1, keepdims=True)
        under, over = ~(heights > tolerance).any(axis=1), ~(heights < -tolerance).any(axis=1)
        normals, heights = (np.concatenate([each[under], -each[over]]) for each in (normals, heights))
        on_face, faces = np.unique(heights >= -tolerance, axis=0, return_index=True)
        corner = on_face.sum(axis=0) >= 3
        on_face = on_face[:, corner]

        self.corners: Floats = points[corner]  # (V, 3)
        self.normals: Floats = normals[faces]  # (F, 3), outward
        self.offsets: Floats = (self.normals @ self.corners.T).max(axis=1)  # (F,)
        shared = on_face.T.astype(int) @ on_face.astype(int)
        self.edges = np.argwhere(np.triu(shared >= 2, 1))  # (E, 2) corners
        along = self.corners[self.edges[:, 1]] - self.corners[self.edges[:, 0]]
        self.directions: Floats = along / np.linalg.norm(along, axis=1, keepdims=True)  # (E, 3)

    @staticmethod
    def of(points: ArrayLike) -> "ConvexHull":
        """The latest are shared, since one takes as long as fifty steps and every run asks for the same."""
        return _shared_hull(np.asarray(points, np.float64).tobytes())


@lru_cache(maxsize=256)
def _shared_hull(points: bytes) -> ConvexHull:
    return ConvexHull(np.frombuffer(points).reshape(-1, 3))
