"""Finds a steering wheel by its name, or as a ring of the right size that faces along the cabin."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import pi, radians

import numpy as np

from . import tolerances as tol
from .islands import Array, Islands, lengths, patches
from .labels import PartLabel, matching
from .layout import WheelLayout
from .outline import BodySamples
from .rounds import Round, circle_through, outline, plane_of, widest_gap

_NAMES = re.compile(
    r"\b(ste+r(ing)? ?wh\w+|wheel ?steering|steering|lenkrad|volante?|volan|stuur|kierownica|rul)\b"
)
_TILTS = np.radians(np.arange(-78, 79, 3))  # A column stands steepest in a bus, and never upright.
_SAMPLES = 1200
_MAX_TRIED = 30
_MAX_SLICED = 40_000  # An island with more triangles than this in the cabin is not searched for a ring.


@dataclass(frozen=True, eq=False)
class SteeringWheel:
    ring: Round  # Its axis points up the column, at the driver.
    triangles: Array  # They are the rim's, and whatever is one surface with it.


def find_steering_wheel(
    model: Islands, layout: WheelLayout, body: Array, shape: BodySamples, labels: Sequence[PartLabel]
) -> SteeringWheel | None:
    """`body` tells the triangles that are the body's."""
    cabin = _Cabin(model, layout, body, shape)
    for label in matching(labels, _NAMES):
        if found := cabin.ring_in(label.triangles[body[label.triangles]], named=True):
            return found
    for pieces in (cabin.islands(), cabin.slices()):
        rings = [found for triangles in pieces if (found := cabin.ring_in(triangles, named=False))]
        # Lamp bezels and loudspeakers come in pairs, and a vehicle has one steering wheel.
        if lone := [found for found in rings if not any(cabin.mirrors(found, other) for other in rings)]:
            return max(lone, key=lambda found: found.ring.radius)
    return None


def turning_triangles(
    model: Islands, wheel: SteeringWheel, body: Array, labels: Sequence[PartLabel]
) -> Array:
    """The rim, and the spokes, boss and buttons in it. The column's shroud, its stalks and the dials stay."""
    ring = wheel.ring

    def within(points: Array, depth: float) -> Array:
        along, radial = (values / ring.radius for values in ring.cylindrical(points))
        return ((along > -depth) | (radial < tol.RING_SHAFT)) & (along < 0.5) & (radial < 1 + tol.RING_RIM)

    corners = model.vertices[model.triangles[wheel.triangles]]
    own = wheel.triangles[within(corners, 0.8).all(axis=1)]
    near = np.flatnonzero(within(model.centers, 0.6))
    inside = np.zeros(model.count, bool)
    if len(near):
        points, starts = model.gather(near)
        foremost = np.maximum.reduceat(ring.cylindrical(points)[0], starts)
        inside[near] = np.logical_and.reduceat(within(points, 0.6), starts) & (
            foremost > -tol.RING_RIM * ring.radius
        )
    turns = inside[model.of_triangle]
    turns[own] = True
    # An object or a material that has nothing else in it is all steering wheel, however deep its dish.
    along, radial = (values / ring.radius for values in ring.cylindrical(model.triangle_middles))
    close = (np.hypot(along, radial) < 1 + 2 * tol.RING_RIM) | (radial < tol.RING_SHAFT)
    for label in labels:
        if close[label.triangles].all() and np.isin(own, label.triangles).mean() > 0.5:
            turns[label.triangles] = True
    return np.flatnonzero(turns & body)


class _Cabin:
    """The part of the body where a steering wheel can be."""

    def __init__(self, model: Islands, layout: WheelLayout, body: Array, shape: BodySamples) -> None:
        self._model, self._layout, self._body = model, layout, body
        self._width = max(shape.width, np.ptp(layout.hubs[:, 0]))
        ends = shape.points[:, 1].min() + shape.length * np.array([0.02, 0.98])
        self._low = np.array([-0.4 * self._width, ends[0], 1.2 * layout.radii.min()])
        self._high = np.array([0.4 * self._width, ends[1], shape.heights.max() + 0.1 * self._width])

    def _holds(self, points: Array) -> Array:
        local = self._layout.local(points)
        return np.asarray(((local > self._low) & (local < self._high)).all(axis=-1))

    def islands(self) -> Iterator[Array]:
        """The triangles of each island that is as wide as a steering wheel, the tallest first."""
        model = self._model
        smallest, largest = (2 * share * self._width for share in tol.RING_RADII)
        near = np.flatnonzero(self._holds(model.centers) & (model.sizes > smallest))
        near = near[model.sizes[near] < 3 * largest]
        if not len(near):
            return
        points, starts = model.gather(near)
        local = self._layout.local(points)
        spans = np.maximum.reduceat(local, starts) - np.minimum.reduceat(local, starts)
        aspects = np.hypot(spans[:, 1], spans[:, 2]) / (spans[:, 0] + tol.TINY)
        fits = (spans[:, 0] > smallest) & (spans[:, 0] < largest) & (aspects > 0.7)
        for island in near[fits][np.argsort(np.abs(aspects[fits] - 1.1))][:_MAX_TRIED].tolist():
            if self._body[(members := model.members(island))[0]]:
                yield members

    def slices(self) -> Iterator[Array]:
        """What comes loose when the cabin is cut across, as a wheel does that is welded to the dashboard."""
        model, step = self._model, tol.RING_RADII[0] * self._width
        large = model.sizes > 4 * tol.RING_RADII[1] * self._width
        inside = np.flatnonzero(self._body & large[model.of_triangle])
        inside = inside[self._holds(model.triangle_middles[inside])]
        if not 0 < len(inside) <= _MAX_SLICED:
            return
        used, corners = np.unique(model.triangles[inside], return_inverse=True)
        corners, points = corners.reshape(-1, 3), self._layout.local(model.vertices[used])
        seen: set[tuple[int, int]] = set()
        for way in (1, -1):
            # A column is nearly level in a car and steep in a lorry, so the cuts lean between the two.
            depths = (points @ (0, 0.85 * way, 0.53))[corners].min(axis=1)
            for level in np.arange(depths.min(), depths.max(), 1.5 * step):
                kept = np.flatnonzero((depths > level) & (depths < level + 5 * step))
                roots = patches(len(points), corners[kept])[corners[kept, 0]]
                for root in np.flatnonzero(np.bincount(roots) >= 6 * tol.FEWEST_CORNERS).tolist():
                    piece = kept[roots == root]
                    wide, long, tall = np.ptp(points[corners[piece].ravel()], axis=0) / self._width / 2
                    fits = (
                        tol.RING_RADII[0] < wide < tol.RING_RADII[1]
                        and 0.8 < np.hypot(long, tall) / wide < 1.6
                    )
                    if fits and (root, len(piece)) not in seen and len(seen) < _MAX_TRIED:
                        seen.add((root, len(piece)))
                        yield inside[piece]

    def ring_in(self, triangles: Array, named: bool) -> SteeringWheel | None:
        """A name is trusted for a yoke or a solid disc. Without one it takes a whole, open ring."""
        if not len(triangles):
            return None
        points = self._model.scatter(triangles, _SAMPLES)
        vertices = self._model.vertices[np.unique(self._model.triangles[triangles])]
        ring = fit_ring(points, vertices, self._layout.axes, radians(150 if named else 75))
        if ring is None or not tol.RING_RADII[0] < ring.radius / self._width < tol.RING_RADII[1]:
            return None
        fits = self._holds(ring.center) and (named or _is_open(ring, points))
        return SteeringWheel(ring, triangles) if fits else None

    def mirrors(self, first: SteeringWheel, second: SteeringWheel) -> bool:
        a, b = (self._layout.local(each.ring.center) for each in (first, second))
        return bool(abs(a[0]) > first.ring.radius > 4 * lengths(a * (-1, 1, 1) - b))


def fit_ring(points: Array, vertices: Array, axes: Array, widest: float) -> Round | None:
    """The ring in a surface, if its rim has no gap over `widest` radians. `points` are scattered over it.

    A wheel's two sides give its centre and radius, whatever its column and spokes. That leaves its tilt.
    """
    local = points @ axes.T
    x = local[:, 0]
    radius = np.ptp(x) / 2
    sides = [local[side * x >= (side * x).max() - 0.06 * radius].mean(axis=0) for side in (1, -1)]
    if not radius or lengths((sides[0] - sides[1])[1:]) > 0.5 * radius:
        return None
    center = (sides[0] + sides[1]) / 2
    offsets = (local - center) / radius
    offsets = offsets[np.abs(lengths(offsets) - 1 + tol.RING_RIM / 2) < tol.RING_RIM]
    normals = np.column_stack([np.zeros(len(_TILTS)), np.cos(_TILTS), np.sin(_TILTS)])
    depths = np.abs(offsets @ normals.T)
    best = np.maximum(tol.RING_RIM - depths, 0).sum(axis=0).argmax()
    rim = offsets[depths[:, best] < tol.RING_RIM]
    if len(rim) < 0.6 * len(offsets) or widest_gap(rim @ plane_of(normals[best]).T) > widest:
        return None
    axis = normals[best] * (1 if _TILTS[best] >= 0 else -1)
    return _trued(Round(center @ axes, axis @ axes, float(radius), 2 * tol.RING_RIM * radius), vertices)


def _is_open(ring: Round, points: Array) -> bool:
    """Whether it has gaps between spokes, and no corners, as a cushion or a frame has."""
    flat = ring.flatten(points[np.abs(ring.cylindrical(points)[0]) < 0.6 * ring.radius]) / ring.radius
    reach = lengths(flat)
    sectors = (np.arctan2(flat[:, 1], flat[:, 0]) * 12 / pi).astype(int)
    covered = len(np.unique(sectors[(reach > 0.5) & (reach < 0.68)])) / 23
    return bool(
        covered < 0.7
        and widest_gap(flat[reach > 1 - tol.RING_RIM]) < radians(75)
        and np.mean(reach > 1.14) < 0.02
    )


def _trued(ring: Round, vertices: Array) -> Round:
    """The ring fitted to its rim's vertices, since a small error shows as a wobble when it turns."""
    for _ in range(3):
        along, radial = (values / ring.radius for values in ring.cylindrical(vertices))
        rim = vertices[(np.abs(along) < tol.RING_RIM) & (np.abs(radial - 1) < 0.75 * tol.RING_RIM)]
        if len(rim) < tol.FEWEST_CORNERS:
            return ring
        middle = rim.mean(axis=0)
        axis = np.linalg.eigh(np.cov(rim.T))[1][:, 0]
        plane = plane_of(axis := axis * np.sign(axis @ ring.axis))
        circle = circle_through(outline((rim - middle) @ plane.T))
        if (
            circle is None
            or abs(circle[1] / ring.radius - 1) > tol.RING_RIM
            or axis @ ring.axis < tol.PARALLEL
        ):
            return ring
        ring = replace(ring, center=middle + circle[0] @ plane, axis=axis, radius=circle[1])
    return ring
