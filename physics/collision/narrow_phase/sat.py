"""A moving convex hull against triangles, by separating axes. Triangles are (N, 3 corners, 3) arrays."""

import numpy as np

from ...arrays import Floats, Integers
from ...tolerances import PARALLEL_EDGES, TINY
from ..shapes.convex_hull import ConvexHull

NEXT, LAST = [1, 2, 0], [2, 0, 1]
# Another axis is preferred to a face's normal only if it needs this share of the correction, or less.
GENTLER = 0.3
OVERLAPPED = 1e3  # m taken off the score of an axis that overlaps at the start, to put it behind all others
DEPTH_WEIGHT = 50.0  # metres of spread that one metre of depth is worth, in choosing among contacts


def cross(a: Floats, b: Floats) -> Floats:
    """Takes cross products along the last axis, several times faster than `np.cross` on small arrays."""
    return a[..., NEXT] * b[..., LAST] - a[..., LAST] * b[..., NEXT]


def clearances(hull: ConvexHull, corners: Floats, triangles: Floats, normals: Floats) -> Floats:
    """For each triangle, a distance by which it surely misses everything between `corners`.

    Only face normals are tried, so the true distance may be more. A triangle may list further corners.
    """
    heights = (hull.normals @ triangles.transpose(1, 2, 0)).min(axis=0)
    by_hull = (heights - (hull.normals @ corners.T).max(axis=1, keepdims=True)).max(axis=0)
    own, others = np.einsum("nkc,nc->kn", triangles, normals), corners @ normals.T
    return np.maximum(
        by_hull, np.maximum(others.min(axis=0) - own.max(axis=0), own.min(axis=0) - others.max(axis=0))
    )


def contact_normals(
    hull: ConvexHull, moved: Floats, before: Floats, after: Floats, normals: Floats, reach: float
) -> Floats:
    """For each triangle, the direction in which to hold the hull off it.

    The corners go from the hull's own to `moved`, the triangles from `before` to `after`. Any axis that
    separates them at the start is safe, so the one that needs least correction at the end is taken. Every
    triangle may use its neighbours' normals, which is what keeps seams and inner edges from snagging.
    """
    count = len(before)
    shared = np.broadcast_to(normals, (count, count, 3))
    result, scores = _gentlest(hull.corners, moved, before, after, shared, reach)
    doubtful = (scores < -reach).nonzero()[0]
    if len(doubtful):
        before, after = before[doubtful], after[doubtful]
        edges = before[:, NEXT] - before
        edges /= np.linalg.norm(edges, axis=2, keepdims=True)
        across = cross(edges[:, :, None], hull.directions).reshape(len(doubtful), -1, 3)
        sines = np.linalg.norm(across, axis=2, keepdims=True)
        across = np.where(sines > PARALLEL_EDGES, across / (sines + TINY), hull.normals[0])
        faces = np.broadcast_to(hull.normals, (len(doubtful), *hull.normals.shape))
        other, other_scores = _gentlest(
            hull.corners, moved, before, after, np.concatenate([faces, across], 1), reach
        )
        by_face = scores[doubtful]
        better = other_scores > np.where(by_face > -OVERLAPPED, by_face * GENTLER, by_face)
        result[doubtful[better]] = other[better]
    return result


def _gentlest(
    start: Floats, end: Floats, before: Floats, after: Floats, axes: Floats, reach: float
) -> tuple[Floats, Floats]:
    """The best of each triangle's (N, A, 3) `axes`, either way round, and its score."""
    flipped = axes.transpose(0, 2, 1)
    gaps = []
    for corners, triangles in ((start, before), (end, after)):
        ours, theirs = corners @ flipped, triangles @ flipped
        gaps.append(np.concatenate([ours.min(1) - theirs.max(1), theirs.min(1) - ours.max(1)], axis=1))
    scores = np.where(gaps[0] > -reach, gaps[1], gaps[0] - OVERLAPPED)
    best, rows, count = scores.argmax(axis=1), np.arange(len(axes)), axes.shape[1]
    return axes[rows, best % count] * np.where(best < count, 1.0, -1.0)[:, None], scores[rows, best]


def contact_points(
    hull: ConvexHull, triangles: Floats, normals: Floats, reach: float
) -> tuple[Integers, Floats, Floats]:
    """Where the hull is within `reach` of each triangle along its normal: triangle, point on the hull, gap.

    Seen along the normal, the gap is least at a corner of one shape or where their edges cross.
    """
    edges = triangles[:, NEXT] - triangles
    outward = cross(edges, normals[:, None])
    found = (
        _hull_corners(hull, triangles, normals, edges, outward),
        _triangle_corners(hull, triangles, normals),
        _crossings(hull, triangles, normals, edges, outward),
    )
    owners = np.concatenate([owners for owners, _, _ in found])
    points = np.concatenate([points for _, points, _ in found])
    gaps = np.concatenate([gaps for _, _, gaps in found])
    near = gaps < reach
    return owners[near], points[near], gaps[near]


def _hull_corners(
    hull: ConvexHull, triangles: Floats, normals: Floats, edges: Floats, outward: Floats
) -> tuple[Integers, Floats, Floats]:
    planes = cross(edges[:, 0], edges[:, 1])
    facing = (planes * normals).sum(axis=1)
    sides = (outward @ hull.corners.T - (outward * triangles).sum(axis=2, keepdims=True)) * facing[
        :, None, None
    ]
    seen = np.abs(facing) > PARALLEL_EDGES * np.linalg.norm(planes, axis=1)
    owners, corners = ((sides <= 0).all(axis=1) & seen[:, None]).nonzero()
    points = hull.corners[corners]
    return owners, points, ((points - triangles[owners, 0]) * planes[owners]).sum(axis=1) / facing[owners]


def _triangle_corners(
    hull: ConvexHull, triangles: Floats, normals: Floats
) -> tuple[Integers, Floats, Floats]:
    slopes = (normals @ hull.normals.T)[:, None]
    entering = slopes < -PARALLEL_EDGES
    distances = (hull.offsets - triangles @ hull.normals.T) / np.where(
        entering, slopes, np.maximum(slopes, PARALLEL_EDGES)
    )
    entries = np.where(entering, distances, -np.inf).max(axis=2)
    owners, corners = (entries <= np.where(entering, np.inf, distances).min(axis=2)).nonzero()
    gaps = entries[owners, corners]
    return owners, triangles[owners, corners] + normals[owners] * gaps[:, None], gaps


def _crossings(
    hull: ConvexHull, triangles: Floats, normals: Floats, edges: Floats, outward: Floats
) -> tuple[Integers, Floats, Floats]:
    # A hull edge crosses a triangle's edge where it passes through the plane of that edge and the normal.
    sides = outward @ hull.corners.T - (outward * triangles).sum(axis=2, keepdims=True)
    first, second = sides[:, :, hull.edges[:, 0]], sides[:, :, hull.edges[:, 1]]
    where = owners, corners, crossing = (first * second < 0).nonzero()
    ends = hull.corners[hull.edges[crossing]]
    points = ends[:, 0] + (ends[:, 1] - ends[:, 0]) * (first[where] / (first[where] - second[where]))[:, None]
    offsets, edge, normal = points - triangles[owners, corners], edges[owners, corners], normals[owners]
    rise, height = (edge * normal).sum(axis=1), (offsets * normal).sum(axis=1)
    shares = ((offsets * edge).sum(axis=1) - height * rise) / (
        (outward[owners, corners] ** 2).sum(axis=1) + TINY**2
    )
    on_edge = (shares >= 0) & (shares <= 1)
    return owners[on_edge], points[on_edge], (height - shares * rise)[on_edge]


def spread(places: Floats, gaps: Floats, most: int, apart: float) -> list[int]:
    """Up to `most` indices of places that are deep, and at least `apart` from each other."""
    chosen = [int(gaps.argmin())]
    distances = np.full(len(places), np.inf)
    handicap = (gaps - gaps[chosen[0]]) * DEPTH_WEIGHT
    while len(chosen) < most:
        distances = np.minimum(distances, np.sqrt(((places - places[chosen[-1]]) ** 2).sum(axis=1)))
        best = int(np.where(distances > apart, distances - handicap, -np.inf).argmax())
        if distances[best] <= apart:
            break
        chosen.append(best)
    return chosen
