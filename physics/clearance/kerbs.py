"""Finds where a tyre goes up a step, from the ground under its two edges."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Floats, Integers, ranges
from ..collision import Collider, World
from ..vectors import DOWN

LOWEST = 0.04  # m; a dropped kerb is lower
SPACING = 0.25  # m from one look at the ground to the next, at most
SPAN = 0.03  # m within which a step is then pinned down, so that a hump is none
LEVEL = 0.85  # Ground has a normal with this much Z. What is steeper is a kerb's face.


def kerbs_mounted(
    world: World, edges: Floats, nexts: Integers, radii: Floats
) -> Iterator[tuple[int, float, float, Collider]]:
    """Gives the edge, the key, the height and the collider. `edges` is (keys, N, 3): the ends of the hubs."""
    ways, animated = edges[nexts] - edges, list(world.registry.animated)
    travels = np.linalg.norm(ways, axis=2).max(axis=1)
    keys, steps = ranges(np.zeros_like(nexts), counts := np.ceil(travels / SPACING + 1e-9).astype(np.intp))
    times = keys + steps / counts[keys]
    stints = np.append(0, nexts[:-1] == np.arange(len(nexts) - 1)).cumsum()[keys]
    strides = (travels / counts)[keys].cumsum() // (SPACING / 2)
    kept = (np.diff(strides + stints, prepend=-1) > 0) | (np.append(np.diff(stints), 1) > 0)
    times, stints = times[kept], stints[kept]

    def hubs(times: Floats, which: Integers) -> Floats:
        keys = times.astype(np.intp)
        return np.asarray(edges[keys, which] + (times - keys)[:, None] * ways[keys, which])

    def rises(times: Floats, which: Integers, runs: Integers) -> Iterator[tuple[int, int, float, Collider]]:
        """Two looks that follow each other in a run, where the ground has risen by more than it slopes."""
        hits = world.raycast_many(hubs(times, which), DOWN, 2 * radii[which], exclude=animated)
        level = np.flatnonzero(hits.face_normal[:, 2] > LEVEL)
        before, after = level[:-1], level[1:]
        way, normals = hits.point[after] - hits.point[before], hits.face_normal
        heights = np.minimum(*((way * normals[at]).sum(axis=1) / normals[at, 2] for at in (before, after)))
        for at in np.flatnonzero((heights > LOWEST) & (runs[before] == runs[after])).tolist():
            yield before[at], after[at], float(heights[at]), hits.collider[after[at]]

    which = np.arange(edges.shape[1]).repeat(len(times))
    times, runs = np.tile(times, edges.shape[1]), which * (stints[-1] + 1) + np.tile(stints, edges.shape[1])
    for before, after, _, _ in rises(times, which, runs):
        ends = hubs(times[[before, after]], which[[before, after]])
        close = np.linspace(times[before], times[after], int(np.linalg.norm(ends[1] - ends[0]) / SPAN) + 2)
        edge = np.full(len(close), which[before])
        for _, at, height, collider in rises(close, edge, edge):
            yield int(which[before]), float(close[at]), height, collider
