"""The patch in which two convex hulls touch, by clipping a face of one to a face of the other."""

from collections.abc import Sequence
from math import dist
from operator import itemgetter

from ...tolerances import PARALLEL_EDGES
from ...vectors import Vec3, add_scaled, cross, dot, lerp, sub
from .sat import DEPTH_WEIGHT


def clip_faces(
    face: Sequence[Vec3], normal: Vec3, other: Sequence[Vec3], axis: Vec3
) -> list[tuple[Vec3, float]]:
    """The corners of the part of `face` that `other` covers, seen along `axis`, each with its gap.

    `face` winds round its outward `normal`, and `axis` points from the other hull toward it.
    """
    facing = dot(normal, axis)
    if facing > -PARALLEL_EDGES:
        return []
    polygon, start = list(other), face[-1]
    for end in face:
        x, y, z = inward = cross(sub(end, start), axis)
        level, start = dot(inward, start), end
        insets = [x * u + y * v + z * w - level for u, v, w in polygon]
        if max(insets) < 0.0:
            return []
        if min(insets) < 0.0:
            polygon = _clipped(polygon, insets)
    level = dot(normal, start)
    gaps = [(level - dot(normal, point)) / facing for point in polygon]
    return [(add_scaled(point, axis, gap), gap) for point, gap in zip(polygon, gaps, strict=True)]


def spread_patch(patch: list[tuple[Vec3, float]], most: int, apart: float) -> list[tuple[Vec3, float]]:
    """Chooses up to `most` points that are deep and well `apart`. For so few, numpy would be slower."""
    chosen = [min(patch, key=itemgetter(1))]
    while len(chosen) < most:
        scores = [
            (distance - each[1] * DEPTH_WEIGHT, each)
            for each in patch
            if (distance := min([dist(each[0], point) for point, _ in chosen])) > apart
        ]
        if not scores:
            break
        chosen.append(max(scores)[1])
    return chosen


def _clipped(polygon: list[Vec3], insets: list[float]) -> list[Vec3]:
    """The part of a polygon whose insets are 0 or more (Sutherland and Hodgman)."""
    kept, last, last_inset = [], polygon[-1], insets[-1]
    for point, inset in zip(polygon, insets, strict=True):
        if (inset < 0.0) != (last_inset < 0.0):
            kept.append(lerp(last, point, last_inset / (last_inset - inset)))
        if inset >= 0.0:
            kept.append(point)
        last, last_inset = point, inset
    return kept
