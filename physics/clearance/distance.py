"""The nearest points of pairs of triangles, many pairs at once."""

import numpy as np

from ..arrays import Floats
from ..collision.narrow_phase.sat import NEXT, cross
from ..tolerances import TINY


def nearest_points(ones: Floats, others: Floats) -> tuple[Floats, Floats]:
    """For (N, 3, 3) triangles, a point on each. Where two cut each other, both are one point of the cut."""
    on_one, on_other = _between_edges(ones, others)
    (own, under), (theirs, over) = _to_face(ones, others), _to_face(others, ones)
    first, second = np.concatenate([on_one, own, over], 1), np.concatenate([on_other, under, theirs], 1)
    apart = first - second
    rows, best = np.arange(len(ones)), np.nan_to_num(_dot(apart, apart), nan=np.inf).argmin(axis=1)
    return first[rows, best], second[rows, best]


def _dot(a: Floats, b: Floats) -> Floats:
    return np.asarray(np.einsum("...i,...i->...", a, b))


def _between_edges(ones: Floats, others: Floats) -> tuple[Floats, Floats]:
    """(N, 9, 3) each: the nearest points of every two edges."""
    p, q = ones.repeat(3, axis=1), np.tile(others, (1, 3, 1))
    u, v, r = ones[:, NEXT].repeat(3, axis=1) - p, np.tile(others[:, NEXT], (1, 3, 1)) - q, q - p
    normal = cross(u, v)
    s = (_dot(cross(r, v), normal) / (_dot(normal, normal) + TINY)).clip(0, 1)[..., None]
    t = (_dot(s * u - r, v) / (_dot(v, v) + TINY)).clip(0, 1)[..., None]
    s = (_dot(t * v + r, u) / (_dot(u, u) + TINY)).clip(0, 1)[..., None]
    return p + s * u, q + t * v


def _to_face(ones: Floats, faces: Floats) -> tuple[Floats, Floats]:
    """(N, 6, 3) each: the corners and where the edges pass the face's plane, and their feet on the face.

    A foot that is not on the face is NaN.
    """
    edges = faces[:, NEXT] - faces
    normals = cross(edges[:, 0], edges[:, 1])[:, None]
    heights = _dot(ones - faces[:, :1], normals)
    crosses = heights * heights[:, NEXT] < 0
    shares = np.where(crosses, heights, 0.0) / np.where(crosses, heights - heights[:, NEXT], 1.0)
    points = np.concatenate([ones, ones + shares[..., None] * (ones[:, NEXT] - ones)], axis=1)
    feet = (
        points - normals * (_dot(points - faces[:, :1], normals) / (_dot(normals, normals) + TINY))[..., None]
    )
    inward = cross(normals, edges)
    inside = (feet @ inward.transpose(0, 2, 1) > _dot(inward, faces)[:, None]).all(axis=2)
    return points, np.where(inside[..., None], feet, np.nan)
