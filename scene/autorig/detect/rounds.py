"""Fits the axis, circle and width of something round. A stray vertex or a flat spot moves none of them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import pi, sin

import numpy as np

from . import tolerances as tol
from .islands import Array, area_vectors, lengths, sample

UP = np.array([0.0, 0.0, 1.0])
_ANGLES = (np.arange(72) + 0.3) * (2 * pi / 72)
DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


@dataclass(frozen=True, eq=False)
class Round:
    """A cylinder fitted to part of a model."""

    center: Array
    axis: Array
    radius: float
    width: float
    islands: frozenset[int] = frozenset()  # those it was found in, which may reach beyond it
    marked: bool = False

    def cylindrical(self, points: Array) -> tuple[Array, Array]:
        """How far points are along the axis, and from it."""
        offsets = points - self.center
        along = offsets @ self.axis
        return along, np.sqrt(np.maximum(np.einsum("...i,...i", offsets, offsets) - along**2, 0))

    def flatten(self, points: Array) -> Array:
        """Points as seen along the axis, with the hub at (0, 0)."""
        return (points - self.center) @ plane_of(self.axis).T

    def between(self, low: float, high: float) -> "Round":
        """The same cylinder with its sides at these distances along the axis."""
        width = max(high - low, tol.THINNEST * self.radius)
        return replace(self, center=self.center + self.axis * (low + high) / 2, width=float(width))

    def joined(self, other: "Round") -> "Round":
        """Widened to hold a twin."""
        along = float((other.center - self.center) @ self.axis)
        low = min(-self.width / 2, along - other.width / 2)
        high = max(self.width / 2, along + other.width / 2)
        return replace(self.between(low, high), islands=self.islands | other.islands)

    def rotated(self, turn: Array, pivot: Array) -> "Round":
        return replace(self, center=turn @ (self.center - pivot) + pivot, axis=turn @ self.axis)

    def bottom(self, up: Array) -> float:
        """Height of its lowest point."""
        lean = min(abs(float(self.axis @ up)), 1.0)
        return float(self.center @ up) - self.radius * (1 - lean**2) ** 0.5 - self.width / 2 * lean


def unit(vector: Array) -> Array:
    return vector / max(float(lengths(vector)), tol.TINY)


def plane_of(axis: Array) -> Array:
    """Two unit rows square to the axis. The first is level, so the second points up as far as it can."""
    x, y, z = axis
    level = unit(np.array([-y, x, 0.0])) if x or y else np.array([1.0, 0.0, 0.0])
    return np.array([level, [-z * level[1], z * level[0], x * level[1] - y * level[0]]])


def widest_gap(flat: Array) -> float:
    """The largest angle about (0, 0) that holds none of the points."""
    if not len(flat):
        return 2 * pi
    angles = np.sort(np.arctan2(flat[:, 1], flat[:, 0]))
    return float(np.diff(angles, append=angles[0] + 2 * pi).max())


def goes_round(flat: Array) -> bool:
    """Whether points stand all round (0, 0), as closely as the corners of the coarsest wheel."""
    return widest_gap(flat) <= tol.WIDEST_GAP


def edges_of(triangles: Array) -> Array:
    return triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)


def symmetry_axes(vertices: Array, triangles: Array) -> Iterator[Array]:
    """Axes that the surface could turn about.

    With threefold symmetry or more, any second moment is the same in all directions across the axis. A fat
    tyre can have all three moments of position alike, but then those of its normals differ.
    """
    normals = area_vectors(vertices, triangles)
    areas = lengths(normals) + tol.TINY**2
    corners = [vertices.take(corner, axis=0) - vertices[0] for corner in triangles.T]
    sums = corners[0] + corners[1] + corners[2]
    mean = areas @ sums / (3 * areas.sum())
    # Over a triangle, ∫ p pᵀ dA = A/12 · (Σ v vᵀ + (Σ v)(Σ v)ᵀ).
    second = sum((points.T * areas) @ points for points in (*corners, sums)) / (12 * areas.sum())
    spread, axes = np.linalg.eigh(second - np.outer(mean, mean))
    if spread[1] >= tol.EVEN_SPREAD * spread[2]:
        yield axes[:, 0]
    if spread[0] >= tol.EVEN_SPREAD * spread[1]:
        yield axes[:, 2]
    if spread[0] >= tol.EVEN_SPREAD**2 * spread[2]:
        yield from np.linalg.eigh((normals.T / areas) @ normals)[1].T[::2]


def true_axis(vertices: Array, edges: Array, axis: Array) -> Array:
    """Edges that run round a wheel are square to its axis: minimises Σ |edge · axis| over the likely ones.

    Unlike squares, absolute values give the exact answer when a few edges are astray.
    """
    edges = sample(edges, tol.MAX_EDGES)
    chords = vertices[edges[:, 1]] - vertices[edges[:, 0]]
    sizes = lengths(chords) + tol.TINY
    chords = chords / sizes[:, None]
    votes = sizes * np.exp(-((chords @ axis / tol.CHORD_SLOPE) ** 2))
    for softness in np.geomspace(tol.CHORD_SLOPE / 3, tol.TRUE_CHORD, 12):
        weights = votes / np.hypot(chords @ axis, softness)
        guess, axis = axis, np.linalg.eigh((chords.T * weights) @ chords)[1][:, 0]
        if 1 - abs(guess @ axis) < tol.TINY:
            break
    return axis


def outline(flat: Array, directions: Array = DIRECTIONS) -> Array:
    """The points that reach farthest in each direction, in order and once each."""
    single = (flat - flat[0]).astype(np.float32)
    points = flat[(directions.astype(np.float32) @ single.T).argmax(axis=1)]
    steps = lengths(points - np.roll(points, 1, axis=0))
    return points[steps > tol.ALIKE * steps.max()]


def circle_through(points: Array) -> tuple[Array, float] | None:
    """The circle that most of an outline's points lie on, as (centre, radius)."""
    count = len(points)
    if count < 3:
        return None
    origin = points.mean(axis=0)
    points = points - origin
    # A circle is |p|² = 2 c·p + k with k = r² − |c|², which is linear in c and k.
    rows, squares = np.column_stack([2 * points, np.ones(count)]), lengths(points) ** 2
    strides = {max(count // parts, 1) for parts in (3, 4, 6)}
    triples = np.concatenate([(np.arange(count)[:, None] + np.arange(3) * s) % count for s in strides])
    triples = triples[np.abs(np.linalg.det(rows[triples])) > tol.TRUE_CHORD * squares.max()]
    if not len(triples):
        return None
    trials = np.linalg.solve(rows[triples], squares[triples][..., None])[..., 0]
    radii = np.sqrt(trials[:, 2] + lengths(trials[:, :2]) ** 2)
    misses = np.abs(lengths(points - trials[:, None, :2]) - radii[:, None])
    typical = np.sort(misses, axis=1)[:, min(max(count * 2 // 3, 3), count - 1)]
    best = typical.argmin()
    near = misses[best] <= 3 * typical[best] + tol.TRUE_CHORD * radii[best]
    center = np.linalg.lstsq(rows[near], squares[near], rcond=None)[0][:2]
    return origin + center, float(lengths(points[near] - center).max())


def _round_outline(flat: Array, rim: Array) -> tuple[Array, float] | None:
    """The circle, if few points lie outside it and those on it go all the way round."""
    circle = circle_through(rim)
    if circle is None:
        return None
    center, radius = circle
    excess = lengths(flat - center) / radius - 1
    strays = np.count_nonzero(excess > tol.OUT_OF_ROUND)
    on_circle = np.abs(excess) <= tol.OUT_OF_ROUND
    if strays > 1 + on_circle.sum() // 16 or not goes_round(flat[on_circle] - center):
        return None
    return center, radius


def _oval_outline(flat: Array, rim: Array) -> tuple[Array, float] | None:
    """The wheel of a model that was stretched a little is round again once that is undone."""
    if len(rim) < tol.FEWEST_CORNERS:
        return None
    spread, axes = np.linalg.eigh(np.cov(rim.T))
    if spread[0] <= tol.EVEN_SPREAD * spread[1]:
        return None
    squeeze = axes * np.sqrt(spread[1] / spread)
    circle = _round_outline(flat @ squeeze, rim @ squeeze)
    return None if circle is None else (circle[0] @ np.linalg.inv(squeeze), circle[1])


def fit_circle(points: Array, axis: Array) -> Round | None:
    """The cylinder about this axis, as yet of no width, if the points have a round outline."""
    plane, origin = plane_of(axis), points.mean(axis=0)
    flat = (points - origin) @ plane.T
    rim = outline(flat)
    circle = _round_outline(flat, rim) or _oval_outline(flat, rim)
    return None if circle is None else Round(origin + circle[0] @ plane, axis, circle[1], 0.0)


def sides(wheel: Round, points: Array) -> tuple[float, float]:
    """How far points reach each way along the axis, leaving out what only one quarter of them reaches."""
    along, flat = wheel.cylindrical(points)[0], wheel.flatten(points)
    quarter = (flat[:, 0] > 0) + 2 * (flat[:, 1] > 0)
    quarters = [along[quarter == index] for index in np.unique(quarter)]
    second = min(1, len(quarters) - 1)
    return sorted(q.min() for q in quarters)[second], sorted(q.max() for q in quarters)[-1 - second]


def _tyres(whole: Round, vertices: Array, edges: Array) -> Iterator[Round]:
    """A round surface may be an axle with a tyre at each end: each unbroken stretch of tread is one."""
    along, radial = whole.cylindrical(vertices)
    tread = radial > tol.FLANGE * whole.radius
    ends = along[edges[tread[edges[:, 0]] & tread[edges[:, 1]]]]
    lows = np.sort(np.concatenate([np.minimum(ends[:, 0], ends[:, 1]), along[tread]]))
    highs = np.sort(np.concatenate([np.maximum(ends[:, 0], ends[:, 1]), along[tread]]))
    bulge = tol.BULGE * whole.radius
    breaks = np.flatnonzero(lows[1:] > highs[:-1] + bulge)
    for low, high in zip(lows[np.r_[0, breaks + 1]], highs[np.r_[breaks, -1]], strict=True):
        near = (along >= low - bulge) & (along <= high + bulge)
        points = vertices[near & (radial > tol.SIDEWALL * whole.radius)]
        tyre = fit_circle(points, whole.axis) if len(breaks) else whole
        if tyre is not None:
            low, high = sides(tyre, points)
            ends = edges[near[edges[:, 0]] & near[edges[:, 1]]]
            shift = (tyre.center - whole.center) @ whole.axis
            inner, outer = _sidewalls(along[ends] - shift, radial[ends], tyre.radius)
            # A rim stands out only a little. A greater step is a tread with no sidewall, or with a lip.
            proud = min(bulge, (high - low) / 4)
            yield tyre.between(
                inner if low < inner < low + proud else low, outer if high - proud < outer < high else high
            )


def _sidewalls(along: Array, radial: Array, radius: float) -> tuple[float, float]:
    """Where a tyre ends on each side if a rim's lip stands proud of it, given the (N, 2) ends of its edges.

    From the tread inward a sidewall's profile is convex, so it has ended where the profile turns out again.
    """
    levels = np.arange(0.91, tol.SIDEWALL, -0.02)[:, None] * radius
    steps = np.searchsorted(levels[::-1, 0], radial)
    crossing = sample(np.flatnonzero(steps[:, 0] != steps[:, 1]), tol.MAX_EDGES)
    along, radial = along[crossing], radial[crossing]
    shares = (levels - radial[:, 0]) / (radial[:, 1] - radial[:, 0])
    places = along[:, 0] + shares * (along[:, 1] - along[:, 0])
    met = (shares >= 0) & (shares <= 1)
    limits = []
    for side in (-1, 1):
        profile = np.where(met, side * places, -np.inf).max(axis=1, initial=-np.inf)[met.any(axis=1)]
        gains = np.diff(profile)
        turns = gains > np.maximum(np.minimum.accumulate(gains), 0) + tol.LIP * radius
        limits.append(side * (profile[: turns.argmax() + 1].max() if turns.any() else np.inf))
    return limits[0], limits[1]


def fit_about(vertices: Array, triangles: Array, guess: Array) -> list[Round]:
    """The tyres of a surface that is round about an axis near the guess."""
    edges = edges_of(triangles)
    whole = fit_circle(vertices, true_axis(vertices, edges, guess))
    return [] if whole is None else list(_tyres(whole, vertices, edges))


def _without_spikes(vertices: Array, triangles: Array) -> Array:
    """On anything round, a whole ring is farthest from the middle. A vertex beyond it is drawn back in."""
    reach = lengths(vertices - vertices.mean(axis=0))
    ring = np.partition(reach, -3)[-3]
    spikes = np.flatnonzero(reach > (1 + tol.BULGE) * ring)
    vertices = vertices.copy() if len(spikes) else vertices
    for spike in spikes:
        neighbours = np.setdiff1d(triangles[(triangles == spike).any(axis=1)], spikes)
        if len(neighbours):
            vertices[spike] = vertices[neighbours].mean(axis=0)
    return vertices


def fit_rounds(vertices: Array, triangles: Array) -> list[Round]:
    """The tyres of a surface that is round about any axis."""
    if len(vertices) < tol.FEWEST_CORNERS:
        return []
    vertices = _without_spikes(vertices, triangles)
    for guess in sorted(symmetry_axes(vertices, triangles), key=lambda axis: abs(axis[2])):
        if found := fit_about(vertices, triangles, guess):
            return found
    return []


def is_upright(wheel: Round) -> bool:
    return bool(abs(wheel.axis[2]) <= sin(tol.MAX_LEAN))
