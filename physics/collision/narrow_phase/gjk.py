"""The axis that best separates two convex point sets, by the Gilbert-Johnson-Keerthi distance algorithm."""

from collections.abc import Callable
from itertools import combinations
from math import inf
from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...tolerances import ROUNDING, TINY
from ...vectors import ZERO, Vec3, cross, dot, length, scale, sub

MAX_ITERATIONS = 24
DESCENTS = 3  # times that overlapping sets are drawn apart and measured again
SAME_AXIS = 1 - 1e-8  # cosine

# The origin, projected on a corner, an edge or a triangle: its squared distance, its place, those corners
# and its weight on each. It is a plain tuple, for speed.
_Projection = tuple[float, Vec3, tuple[Vec3, ...], tuple[float, ...]]
OUTSIDE: _Projection = (inf, ZERO, (), ())
Simplex = tuple[tuple[int, int], ...]  # up to three corners of the Minkowski difference, by index in each set


class Separation(NamedTuple):
    axis: Vec3  # unit, from the second set toward the first
    gap: float  # m along it; below 0 for an overlap
    point: Vec3  # of the first set's hull, nearest to the second along the axis
    simplex: Simplex = ()  # that the search ended on, from which to start the next


def gap_along(first: Floats, second: Floats, axis: Vec3) -> float:
    way = np.array(axis)
    return float(min(first.dot(way).tolist()) - max(second.dot(way).tolist()))


def separation(first: Floats, second: Floats, axis: Vec3, skin: float, simplex: Simplex = ()) -> Separation:
    """Improves on a guessed `axis`. For sets that are more than `skin` apart along it, the result is exact.

    Closer sets are first drawn apart along the axis. Repeating that descends to the nearest axis of least
    overlap, which is the side that they met on, and not a far side that happens to be shallower.
    """
    gap = gap_along(first, second, axis)
    for _ in range(DESCENTS):
        drawn = max(skin - gap, 0.0)
        nearest, simplex, weights = _nearest(first, second, axis, scale(axis, drawn), simplex)
        earlier, axis = axis, scale(nearest, 1 / length(nearest))
        gap = gap_along(first, second, axis)
        if not drawn or dot(axis, earlier) > SAME_AXIS:
            break
    point = np.array(weights).dot(first.take([index for index, _ in simplex], 0))
    return Separation(axis, gap, tuple(point.tolist()), simplex)


def _nearest(
    first: Floats, second: Floats, guess: Vec3, shift: Vec3, start: Simplex
) -> tuple[Vec3, Simplex, tuple[float, ...]]:
    """The shortest vector from `second` to `first` moved by `shift`, its simplex, and its weights there."""
    sources: dict[Vec3, tuple[int, int]] = {}

    def corner_of(one: int, other: int) -> Vec3:
        (ax, ay, az), (bx, by, bz) = first[one].tolist(), second[other].tolist()
        corner = (ax - bx + shift[0], ay - by + shift[1], az - bz + shift[2])
        sources[corner] = one, other
        return corner

    def support(direction: Vec3) -> Vec3:
        way = np.array(direction)
        return corner_of(int(first.dot(way).argmin()), int(second.dot(way).argmax()))

    # Two bodies mostly touch by the same features as a moment ago, and then one iteration proves it.
    best = _PROJECTIONS[len(start) - 1](*[corner_of(*pair) for pair in start]) if start else OUTSIDE
    if best is OUTSIDE:
        best = _at_corner(support(guess))
    for _ in range(MAX_ITERATIONS):
        size, nearest, simplex, _ = best
        corner = support(nearest)
        if size - dot(nearest, corner) <= ROUNDING * size**0.5:
            break
        # The sets are apart, so the answer lies on a face, an edge or a corner that has the new one.
        found = [_at_corner(corner), *[_on_edge(corner, other) for other in simplex]]
        found += [_in_triangle(corner, *others) for others in combinations(simplex, 2)]
        nearer = min(found)
        if nearer[0] >= size:
            break
        best = nearer
    _, nearest, simplex, weights = best
    return nearest, tuple([sources[corner] for corner in simplex]), weights


def _at_corner(a: Vec3) -> _Projection:
    return dot(a, a), a, (a,), (1.0,)


def _on_edge(a: Vec3, b: Vec3) -> _Projection:
    (x, y, z), (u, v, w) = a, b
    u, v, w = u - x, v - y, w - z
    share = -(x * u + y * v + z * w) / (u * u + v * v + w * w + TINY**2)
    if not 0 < share < 1:
        return OUTSIDE
    x, y, z = x + share * u, y + share * v, z + share * w
    return x * x + y * y + z * z, (x, y, z), (a, b), (1 - share, share)


def _in_triangle(a: Vec3, b: Vec3, c: Vec3) -> _Projection:
    ab, ac = sub(b, a), sub(c, a)
    normal = cross(ab, ac)
    area, across = dot(normal, normal) + TINY**2, cross(a, normal)
    u, v = dot(across, ac) / area, -dot(across, ab) / area
    if u <= 0 or v <= 0 or u + v >= 1:
        return OUTSIDE
    point = scale(normal, dot(a, normal) / area)
    return dot(point, point), point, (a, b, c), (1 - u - v, u, v)


_PROJECTIONS: tuple[Callable[..., _Projection], ...] = (_at_corner, _on_edge, _in_triangle)
