"""The triangles that a `BVHTree` holds in place of the real ones.

The tree computes in float32. It can miss a triangle near its edge, and it misjudges the distance to a thin or
a very large one. So each triangle is given to it as a cover: a triangle in the same plane that it handles
well, and that holds the real one with room to spare. The tree may then find too much, but not too little.
"""

import numpy as np

from ...arrays import Floats
from ...tolerances import FLOAT32_ERROR

LONGEST = 8.0  # tile radii; a longer triangle is covered only where it crosses the tile


def covers(corners: Floats, normals: Floats, radius: float, slack: float) -> Floats:
    """Covers (3 corners, 3, N) triangles, with `slack` to spare, in a tile of `radius` round the origin."""
    edges = corners[[1, 2, 0]] - corners
    lengths = np.sqrt((edges * edges).sum(axis=1))
    longest, each = lengths.argmax(axis=0), np.arange(corners.shape[2])
    # In a frame along its longest edge, a triangle is (0, 0), (base, 0), (apex, height).
    start, base = corners[longest, :, each].T, lengths[longest, each]
    along = edges[longest, :, each].T / base
    across = normals[[1, 2, 0]] * along[[2, 0, 1]] - normals[[2, 0, 1]] * along[[1, 2, 0]]
    third = corners[longest - 1, :, each].T - start
    apex, height = (third * along).sum(axis=0), (third * across).sum(axis=0)

    large = (base > LONGEST * radius).nonzero()[0]
    if len(large):
        # This is the rectangle that the triangle's box shares with the tile's, and then a triangle round it.
        sides = np.array((base[large], height[large]))
        middle = -np.array([(start[:, large] * axis[:, large]).sum(axis=0) for axis in (along, across)])
        low, high = np.clip(middle - radius, 0.0, sides), np.clip(middle + radius, 0.0, sides)
        wide, tall = np.maximum(high - low, slack)
        start[:, large] += along[:, large] * (low[0] - wide / 2) + across[:, large] * low[1]
        base[large], apex[large], height[large] = 2 * wide, wide, 2 * tall

    # The tree's nearest point is off by about FLOAT32_ERROR × base³ / height², which must stay under `slack`.
    height = np.maximum(height, base * np.sqrt(FLOAT32_ERROR * base / slack))
    # Moving each edge out by `slack` scales the triangle about the centre of its inscribed circle.
    left, right = np.hypot(apex, height), np.hypot(base - apex, height)
    inner = base * height / (base + left + right)
    growth = slack / inner
    start -= along * ((base + left - right) / 2 * growth) + across * slack
    growth += 1.0
    return np.array(
        (start, start + along * (base * growth), start + (along * apex + across * height) * growth)
    )
