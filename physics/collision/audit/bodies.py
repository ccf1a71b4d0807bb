"""Finds where the cores of two bodies meet: by sort and sweep, then by their boxes, then exactly."""

from collections.abc import Container, Iterator, Sequence

import numpy as np

from ...arrays import Flags, Floats, Integers, ranges
from ...vectors import UP
from ..narrow_phase.gjk import separation
from .tracks import BodyTrack, Core, core_of

SWEEP = (0.8, 0.6, 0.0)  # Bodies are sorted along this, which is askew to streets that follow the axes.
POSES = 50_000  # that are sorted at once
BLOCK = 32  # keys of two parts that are solved at once


def body_overlaps(
    tracks: Sequence[BodyTrack], hitched: Container[tuple[int, int]] = ()
) -> dict[tuple[int, int], int]:
    """The first key at which they overlap, for the indices of each two that do. The lower index is first.

    Of two that are `hitched`, the parts that rest on each other at the first key do not count.
    """
    found: dict[tuple[int, int], int] = {}
    if len(tracks) < 2:
        return found
    count, step = len(tracks[0].shown), max(POSES // len(tracks), 1)
    for first in range(0, count, step):
        for pair, keys in _near(tracks, slice(first, first + step)):
            if (
                pair not in found
                and (key := _first_overlap(tracks[pair[0]], tracks[pair[1]], first + keys, pair in hitched))
                >= 0
            ):
                found[pair] = key
    return found


def _near(tracks: Sequence[BodyTrack], span: slice) -> Iterator[tuple[tuple[int, int], Integers]]:
    """Each two bodies, with the keys of the span at which no face of their boxes parts them."""
    keys, bodies = np.stack([track.shown[span] for track in tracks], axis=1).nonzero()
    if not len(keys):
        return
    centers = np.stack([track.centers[span] for track in tracks], axis=1)[keys, bodies]
    axes = np.stack([track.axes[span] for track in tracks], axis=1)[keys, bodies]
    halves = np.array([np.abs(each.core.corners - each.core.center).max(axis=0) for each in tracks])[bodies]
    radii, along = np.array([track.radius for track in tracks])[bodies], centers @ SWEEP
    along += keys * (np.ptp(along) + 4 * radii.max())  # Each key gets a stretch of the line to itself.
    order = (along - radii).argsort()
    lasts = (along - radii)[order].searchsorted((along + radii)[order])
    a, b = (order[each] for each in ranges(np.arange(1, len(order) + 1), lasts))
    gaps = centers[a] - centers[b]
    close = np.einsum("ni,ni->n", gaps, gaps) < (radii[a] + radii[b]) ** 2
    a, b = a[close], b[close]
    for _ in range(2):
        gaps = np.abs(np.einsum("ni,nij->nj", centers[b] - centers[a], axes[a]))
        reach = np.einsum("nij,nj->ni", np.abs(axes[a].transpose(0, 2, 1) @ axes[b]), halves[b])
        close = (gaps < halves[a] + reach).all(axis=1)
        a, b = b[close], a[close]
    pairs = np.minimum(bodies[a], bodies[b]) * len(tracks) + np.maximum(bodies[a], bodies[b])
    for pair in np.unique(pairs).tolist():
        yield divmod(pair, len(tracks)), np.sort(keys[a[pairs == pair]])


def _first_overlap(one: BodyTrack, other: BodyTrack, keys: Integers, is_hitched: bool) -> int:
    """Two convex parts overlap if an edge or a spoke of either enters the other. Gives -1 if none do."""
    turns = other.axes[keys].transpose(0, 2, 1) @ one.axes[keys]  # A row of the other's times this is one's.
    shifts = (other.positions[keys] - one.positions[keys])[:, None] @ one.axes[keys]
    back = turns.transpose(0, 2, 1)
    ours, theirs = ([core_of(part, track.skin) for part in track.parts] for track in (one, other))
    first = len(keys)
    for their in theirs:
        placed = their.corners @ turns + shifts
        low, high = placed.min(axis=1), placed.max(axis=1)
        for our in ours:
            rows = np.flatnonzero(
                ((low < our.corners.max(axis=0)) & (high > our.corners.min(axis=0))).all(axis=1)
            )
            rows = rows[rows < first]
            rows = rows[~_is_outside(our, placed[rows])]
            rows = rows[~_is_outside(their, (our.corners - shifts[rows]) @ back[rows])]
            for start in range(0, len(rows), BLOCK):
                own = rows[start : start + BLOCK]
                met = our.is_entered(their.frame @ turns[own, None] + shifts[own, None]).any(axis=1)
                met |= their.is_entered((our.frame - shifts[own, None]) @ back[own, None]).any(axis=1)
                if met.any() and not (is_hitched and _start_touching(one, other, our, their)):
                    first = own[met][0]
                    break
    return int(keys[first]) if first < len(keys) else -1


def _start_touching(one: BodyTrack, other: BodyTrack, our: Core, their: Core) -> bool:
    ours, theirs = (
        core.corners @ track.axes[0].T + track.positions[0] for core, track in ((our, one), (their, other))
    )
    return separation(ours, theirs, UP, one.skin).gap < one.skin + other.skin


def _is_outside(core: Core, corners: Floats) -> Flags:
    """For (N, V, 3) corners, whether one face of the core has all V on its outer side."""
    return np.asarray(((corners @ core.normals.T).min(axis=1) > core.offsets).any(axis=1))
