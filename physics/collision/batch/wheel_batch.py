"""Casts many wheels at once, each in its own frame, with X along its axle and its motion down Z.

A level is the Z of the hub when the wheel rests on some point, so the highest level is the first contact.
"""

from collections.abc import Sequence
from math import inf

import numpy as np

from ...arrays import Flags, Floats, Integers
from ...tolerances import BORDER, PARALLEL, ROUNDING, TREE_ERROR
from ..broad_phase.tile import CORNERS, NORMAL, Excluded
from ..collider import Registry
from ..queries.cast import FIRST_STRIDE
from ..queries.wheel_sweep import GRAZING, SQUARE
from ..shapes.cylinder import Cylinder
from .batch import Batch, Casts, Stretches, Touches, dots

MAX_DOUBLINGS = 4  # of a stride
MAX_ROUNDS = 12  # wheels that take longer are sliding along something, which a single cast does better


class WheelBatch(Batch):
    size = 1024

    def __init__(
        self,
        registry: Registry,
        courses: Casts,
        rows: Integers,
        exclude: Excluded,
        wheels: Sequence[Cylinder],
        turns: Floats,
    ) -> None:
        super().__init__(registry, courses, rows, exclude)
        own = [wheels[row] for row in rows.tolist()]
        self.sizes = np.array(([wheel.radius for wheel in own], [wheel.width / 2 for wheel in own]))
        self.radii = np.hypot(*self.sizes)
        w, x, y, z = turns[rows].T
        axles = np.array((1.0 - 2.0 * (y * y + z * z), 2.0 * (x * y + w * z), 2.0 * (x * z - w * y)))
        self.frames = np.array((axles, np.cross(axles, self.directions, axis=0), -self.directions))
        self.hand_back(np.abs(dots(axles, self.directions)) >= SQUARE)
        if registry.solids:
            for cast, (x, y, z) in enumerate(self.origins.T.tolist()):
                proxies = registry.broad_phase.proxies_in((x, y, z, x, y, z))
                if any(registry.colliders[proxy.serial].solid for proxy in proxies):
                    self.limits[cast] = -1.0

    def advance(self, stretches: Stretches, rounds: int) -> Floats:
        first, last = stretches.first, stretches.last
        if rounds == MAX_ROUNDS:
            self.hand_back(stretches.casts)
            return first
        radii = self.radii.take(stretches.casts) * (1.0 + TREE_ERROR) + 2 * stretches.slacks
        balls = zip(
            stretches.trees.tolist(), stretches.places(first), (radii + last - first).tolist(), strict=True
        )
        apart = np.array([tree.find_nearest(place, reach)[-1] for tree, place, reach in balls], np.float64)
        clear = np.isnan(apart)  # the tree found nothing in reach
        first = np.where(clear, last, first + np.maximum(apart - radii, 0.0))
        ends = np.minimum(first + radii * FIRST_STRIDE * 2 ** min(rounds, MAX_DOUBLINGS), last)
        middles = (first + ends) / 2
        self.offer(stretches, *stretches.near(middles, np.where(clear, 0.0, radii + ends - middles)))
        return np.where(ends >= last, inf, ends)

    def solve(self, casts: Integers, triangles: Floats) -> Touches:
        radius, half = self.sizes.take(casts, 1)
        frames = self.frames.take(casts, 2)
        offsets = triangles[CORNERS].reshape(3, 3, -1) - self.origins.take(casts, 1)
        corners = np.einsum("ajn,cjn->acn", frames, offsets)  # (3 axes, 3 corners, N)
        xs, ys, zs = corners
        aside = np.maximum(np.maximum(ys.min(axis=0), -ys.max(axis=0)), 0.0)
        highest = zs.max(axis=0) + np.sqrt(np.maximum(radius * radius - aside * aside, 0.0))
        under = (xs.min(axis=0) <= half) & (xs.max(axis=0) >= -half) & (aside <= radius)
        under &= (highest >= -self.limits.take(casts)) & (zs.min(axis=0) <= radius + BORDER)
        kept = under.nonzero()[0]
        casts, triangles, frames, corners, highest = (
            a.take(kept, -1) for a in (casts, triangles, frames, corners, highest)
        )
        xs, ys, zs = corners
        radius, half = sizes = self.sizes.take(casts, 1)

        # This is where the wheel would land on each plane, and whether that is outside each edge.
        normals = np.einsum("ajn,jn->an", frames, triangles[NORMAL])
        upward = np.where(normals[2] < 0.0, -1.0, 1.0)
        mx, my, mz = normals = normals * upward
        steep = mz <= GRAZING
        mz = np.maximum(mz, GRAZING)
        offset, radial = dots(normals, corners[:, 0]), np.sqrt(my * my + mz * mz)
        x, y = np.where(np.abs(mx) > PARALLEL, -np.copysign(half, mx), 0.0), -radius * my / radial
        edges = corners[:, [1, 2, 0]] - corners
        outside = (edges[0] * (y - ys) - edges[1] * (x - xs)) * upward < 0.0
        levels = np.where(steep, highest, (offset + radius * radial + half * np.abs(mx)) / mz)
        points = np.array((x, y, (offset - mx * x - my * y) / mz))
        in_face = ~outside.any(axis=0) & ~steep
        delicate = steep | (xs.min(axis=0) > half - BORDER) | (xs.max(axis=0) < BORDER - half)

        beside = (~in_face & ~steep).nonzero()[0]
        on_edges = self._on_edges(*(each.take(beside, -1) for each in (sizes, corners, edges, outside)))
        levels[beside], points[:, beside], normals[:, beside], unsure = on_edges
        delicate[beside] |= unsure
        delicate |= levels > -BORDER
        points, normals = (np.einsum("ajn,an->jn", frames, vectors) for vectors in (points, normals))
        return Touches(casts, np.maximum(-levels, 0.0), points, normals, in_face, delicate, triangles)

    def _on_edges(
        self, sizes: Floats, corners: Floats, edges: Floats, outside: Flags
    ) -> tuple[Floats, Floats, Floats, Flags]:
        """The level, point and normal of each triangle's highest touch, and whether it is delicate."""
        radius, half = sizes
        _, ys, zs = corners
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            levels, _, shares, peaks = edge_levels(corners, edges, radius, half)
            levels[~outside] = -inf
            best = levels.argmax(axis=0) * levels.shape[1] + np.arange(levels.shape[1])
            levels, shares, peaks = levels.take(best), shares.take(best), peaks.take(best)
            shares[levels == -inf] = 0.0
            edge = edges.reshape(3, -1).take(best, 1)
            points = corners.reshape(3, -1).take(best, 1) + shares * edge
            _, y, z = points
            ny, nz = -y / radius, np.maximum(levels - z, 0.0) / radius
            on_rim = (shares != peaks) & (shares > 0.0) & (shares < 1.0)
            nx = np.where(on_rim, -(ny * edge[1] + nz * edge[2]) / edge[0], 0.0)
            normals = np.array((nx, ny, nz)) / np.sqrt(1.0 + nx * nx)
        # The triangle must fall away from the contact, and no edge of it may lie along the tread.
        heights = dots(corners, normals) - dots(points, normals)
        unsure = (
            (heights.max(axis=0) > ROUNDING) | (heights.min(axis=0) > -ROUNDING) | ~(normals[2] >= GRAZING)
        )
        unsure |= ~on_rim & ((np.abs(ys - y) + np.abs(zs - z) < BORDER).sum(axis=0) > 1)
        return levels, points, normals, unsure


def edge_levels(
    starts: Floats | Sequence[Floats], edges: Floats | Sequence[Floats], radius: Floats, half: Floats
) -> tuple[Floats, Floats, Floats, Floats]:
    """Rests each wheel on edges, given by their X, Y and Z. The caller silences numpy's division warnings.

    It gives the level, or -inf for a miss; the Y of the touch, and its share of the way along the edge; and
    what that share would be if the edge had no ends and the wheel no sides.
    """
    (xs, ys, zs), (ex, ey, ez) = starts, edges
    # Each edge is clipped to the sidewalls. The level peaks along it where the circle is tangent.
    one, other = (-half - xs) / ex, (half - xs) / ex
    low, high = np.fmax(np.minimum(one, other), 0.0), np.fmin(np.maximum(one, other), 1.0)
    peaks = (radius * ez / np.copysign(np.sqrt(ey * ey + ez * ez), ey) - ys) / ey
    shares = np.fmin(np.fmax(peaks, low), high)
    y = ys + shares * ey
    room = radius * radius - y * y
    levels = np.where((low <= high) & (room >= 0.0), zs + shares * ez + np.sqrt(np.abs(room)), -inf)
    return levels, y, shares, peaks
