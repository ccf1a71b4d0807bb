"""Casts many rays at once. The triangles round each hit of a tile's tree are solved again in float64."""

from itertools import islice
from math import inf, nan

import numpy as np

from ...arrays import Floats, Integers, take
from ...tolerances import PARALLEL, ROUNDING
from ...vectors import add_scaled
from ..broad_phase.tile import CORNERS, NORMAL
from ..narrow_phase.triangle import inset_of
from .batch import Batch, Stretches, Touches, dots


class RayBatch(Batch):
    size = 8192

    def advance(self, stretches: Stretches, rounds: int) -> Floats:
        first, last = stretches.first, stretches.last
        directions = zip(*stretches.directions.tolist(), strict=True)
        rays = zip(stretches.places(first), directions, (last - first).tolist(), strict=True)
        travels: list[float] = []  # to the tree's hit; inf for a sure miss, and NaN for a ray in doubt
        counts: list[int] = []
        indices: list[int] = []
        for tile, count in zip(stretches.tiles, np.bincount(stretches.numbers).tolist(), strict=True):
            ray_cast, in_ball, slack = tile.tree.ray_cast, tile.tree.find_nearest_range, tile.slack
            for start, direction, length in islice(rays, count):
                place, _, _, travel = ray_cast(start, direction, length)
                if in_ball(start, slack):
                    travels.append(nan)
                elif place is None:
                    travels.append(nan if in_ball(add_scaled(start, direction, length), slack) else inf)
                else:
                    travels.append(travel)
                    near = in_ball(place, 3 * slack)
                    counts.append(len(near))
                    for _, _, index, _ in near:
                        indices.append(index)
        reached, all_counts = first + np.array(travels), np.zeros(len(first), np.intp)
        all_counts[np.isfinite(reached)] = counts
        self.offer(stretches, all_counts, np.array(indices, np.intp))
        self.hand_back(stretches.casts[~(self.limits.take(stretches.casts) <= reached + stretches.slacks)])
        return np.full(len(first), inf)

    def solve(self, casts: Integers, triangles: Floats) -> Touches:
        directions, normals = self.directions.take(casts, 1), triangles[NORMAL]
        corners = triangles[CORNERS].reshape(3, 3, -1) - self.origins.take(casts, 1)
        closing, levels = dots(normals, directions), dots(normals, corners[0])
        crossed = np.abs(closing) > PARALLEL
        travels = levels / np.where(crossed, closing, 1.0)
        points = travels * directions
        insets = np.full(len(casts), inf)
        nx, ny, nz = normals
        for start, end in zip(corners, corners[[1, 2, 0]], strict=True):
            ex, ey, ez = edge = end - start
            x, y, z = start - points
            inward = x * (ey * nz - ez * ny) + y * (ez * nx - ex * nz) + z * (ex * ny - ey * nx)
            np.minimum(insets, inward / np.sqrt(dots(edge, edge)), out=insets)
        # Just outside an edge's line, the distance to the edge itself decides.
        for i in ((insets >= -ROUNDING) & (insets < 0.0)).nonzero()[0].tolist():
            triangle = corners[:, :, i].ravel().tolist() + normals[:, i].tolist()
            insets[i] = inset_of(triangle, tuple(points[:, i].tolist()))
        on_plane = np.abs(levels) <= ROUNDING
        facing = np.where(closing < 0.0, normals, -normals)
        touches = Touches(casts, travels, points, facing, insets > ROUNDING, on_plane, triangles)
        return take(touches, (crossed & (travels >= 0.0) & (insets >= -ROUNDING)).nonzero()[0])
