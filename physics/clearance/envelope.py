"""The ground that moving outlines cover, seen from above. A loop has the inside on its left."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from mathutils.geometry import convex_hull_2d, delaunay_2d_cdt

from ..arrays import Floats, Integers, ranges
from ..tolerances import TINY

TOLERANCE = 0.002  # m by which a line may be straightened
WELD = 1e-4  # m; points that are nearer are one
SPECK = 1e-3  # m²; a smaller loop comes of rounding


def silhouette(clouds: Iterable[Floats]) -> list[Floats]:
    """The outer loops round the convex hulls of some sets of points."""
    hulls = [cloud[convex_hull_2d(cloud[:, :2].tolist()), :2] for cloud in clouds]
    return [loop for loop in _union([*map(_facing_up, hulls)]) if _area(loop) > 0]


def without_notches(loop: Floats, widest: float) -> Integers:
    """The corners that are left once each notch that is no wider than that has been bridged."""
    kept = np.arange(len(loop))
    while True:
        before, own, after = (loop[np.roll(kept, shift)] for shift in (1, 0, -1))
        spans = np.where(_turn(before, own, after) < 0, np.linalg.norm(after - before, axis=1), np.inf)
        if spans.min() > widest:
            return kept
        kept = np.delete(kept, spans.argmin())


def envelope(runs: Iterable[Floats]) -> list[Floats]:
    """Each run is (keys, N, 2): a loop, or the two ends of a line, at each key.

    What it comes to cover is what it covered at first, and what its edges sweep while they lead.
    """
    loops: list[Floats] = []
    for run in runs:
        a = run[_straightened(run)]
        b = np.roll(a, -1, axis=1)
        outward = (b - a)[..., ::-1] * (1, -1)
        first, last = (((outward[1:] + outward[:-1]) * np.diff(end, axis=0)).sum(axis=2) for end in (a, b))
        # An edge that turns about a point of its own leads on one side of that point alone.
        pivots = (first / np.where(first == last, TINY, first - last)).clip(0, 1)
        shares = [np.where(first > last, 0.0, pivots), np.where(first > last, pivots, 1.0)]
        shares = [np.where(first == last, end * (first > 0), share) for end, share in enumerate(shares)]
        keys = np.arange(len(a)).repeat(2)[1:-1]
        one, other = (
            (1 - u) * a[keys] + u * b[keys] for u in (each.repeat(2, axis=0)[..., None] for each in shares)
        )
        loops += [a[0], *np.concatenate([one, other[::-1]]).swapaxes(0, 1)]
    return _union(loops)


def _union(loops: Sequence[Floats]) -> list[Floats]:
    """The loops round all that these wind round. Blender cuts the plane into triangles along them."""
    counts: Counter[tuple[tuple[float, ...], ...]] = Counter()
    for loop in loops:
        ring = list(map(tuple, loop.tolist()))
        counts.update(zip(ring, ring[1:] + ring[:1], strict=True))
    # Nearly all sides cancel each other, which leaves few to cross.
    left = [side for side, count in counts.items() for _ in range(count - counts.get(side[::-1], 0))]
    if not left:
        return []
    middle = np.mean(left, axis=(0, 1))  # Blender takes float32.
    ends = np.subtract(left, middle)
    pairs = np.arange(2 * len(ends)).reshape(-1, 2).tolist()
    found, _, triangles, *_ = delaunay_2d_cdt(ends.reshape(-1, 2).tolist(), pairs, [], 0, WELD, False)
    points = np.array([each[:] for each in found], np.float64)
    covers = (_windings(ends, points[np.array(triangles, np.intp).reshape(-1, 3)].mean(axis=1)) > 0).tolist()
    inside = (triangle for triangle, cover in zip(triangles, covers, strict=True) if cover)
    sides = {side for a, b, c in inside for side in ((a, b), (b, c), (c, a))}
    onward = defaultdict(list)
    for a, b in sorted(side for side in sides if side[::-1] not in sides):
        onward[a].append(b)
    loops = []
    for start in list(onward):
        chain = [start]
        while onward[chain[-1]]:
            chain.append(onward[chain[-1]].pop())
        loop = points[chain]
        if len(loop) > 3 and abs(_area(loop)) > SPECK and len(kept := _straightened(loop[:, None])[:-1]) > 2:
            loops.append(loop[kept] + middle)
    return loops


def _windings(sides: Floats, points: Floats) -> Floats:
    """How often closed chains of (N, 2, 2) sides wind round each point, by those that pass to its right."""
    order = points[:, 1].argsort()
    which, at = ranges(*np.searchsorted(points[order, 1], np.sort(sides[:, :, 1], axis=1).T))
    ways = np.sign(sides[:, 1, 1] - sides[:, 0, 1])[which]
    passes = ways * _turn(sides[which, 0], sides[which, 1], points[order[at]]) > 0
    return np.bincount(order[at], ways * passes, len(points)).astype(np.float64)


def _straightened(run: Floats) -> Integers:
    """The keys between which all points of (keys, N, 2) move in straight lines, by Douglas and Peucker."""
    along = np.append(0.0, np.linalg.norm(np.diff(run, axis=0), axis=2).mean(axis=1).cumsum())
    kept, spans = {0, len(run) - 1}, [(0, len(run) - 1)]
    while spans:
        first, last = spans.pop()
        if last - first > 1 and along[last] > along[first]:
            shares = (along[first:last] - along[first]) / (along[last] - along[first])
            errors = np.square(
                run[first:last] - run[first] - shares[:, None, None] * (run[last] - run[first])
            )
            errors = (errors[..., 0] + errors[..., 1]).max(axis=1)
            if errors[worst := int(errors.argmax())] > TOLERANCE**2:
                kept.add(first + worst)
                spans += [(first, first + worst), (first + worst, last)]
    return np.array(sorted(kept))


def _turn(a: Floats, b: Floats, c: Floats) -> Floats:
    """Twice the area of each triangle, above 0 if it turns left."""
    return (b - a)[:, 0] * (c - a)[:, 1] - (b - a)[:, 1] * (c - a)[:, 0]


def _area(loop: Floats) -> float:
    return float(_turn(loop[:1], loop, np.roll(loop, -1, axis=0)).sum()) / 2


def _facing_up(loop: Floats) -> Floats:
    return loop if _area(loop) > 0 else loop[::-1]
