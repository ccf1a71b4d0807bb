"""Finds a two-wheeler's wheels, the signs of its front, and its fork."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import asin, cos, radians, sin
from typing import NamedTuple

import numpy as np
from mathutils import Vector

from . import tolerances as tol
from .islands import Array, Islands, area_vectors, lengths, middles
from .labels import PartLabel, matching
from .layout import WheelLayout
from .rounds import UP, Round, unit

_FORK_WORDS = re.compile(r"\b(forks?|handle ?bars?|gabel|lenker|guidon|fourche|manubrio|manillar)\b")
_RAKES = np.radians(np.arange(-4, 50, 2))
_USUAL_RAKE = radians(25)


@dataclass(frozen=True, eq=False)
class DetectedFork:
    point: Array  # It is on the steering axis, in the layout's frame.
    rake: float  # The axis leans back from upright by this angle.
    triangles: Array  # They turn with it.
    unsprung: Array  # These among them also ride up and down with the wheel: the legs and the mudguard.
    measured: bool  # If no legs were found, the rake is a usual one.


def in_line(candidates: list[Round]) -> WheelLayout | None:
    """The largest two wheels that run one behind the other. The frame leans with them on a side stand."""
    wheels = [wheel for wheel in candidates if wheel.width < tol.WIDEST_TYRE * wheel.radius]
    wheels.sort(key=lambda wheel: (not wheel.marked, -wheel.radius))
    for pair in combinations(wheels[:6], 2):
        line = pair[1].center - pair[0].center
        straight, steered = sorted(pair, key=lambda wheel: abs(wheel.axis @ line))
        small, large = sorted(wheel.radius for wheel in pair)
        if (
            lengths(line) < 0.9 * (small + large)
            or small < tol.SMALLEST_WHEEL * large
            or abs(straight.axis @ line) > tol.ABREAST * small + tol.ASKEW * lengths(line)
            or abs(straight.axis @ steered.axis) < tol.MAX_STEER
        ):
            continue
        left = straight.axis
        along = unit(line - (line @ left) * left)
        up = np.cross(left, along)
        left, up = (left, up) if up[2] > 0 else (-left, -up)
        # The ground is the tangent under both tyres.
        pitch = asin((pair[1].radius - pair[0].radius) / lengths(line))
        up = up * cos(pitch) + along * sin(pitch)
        if abs(np.cross(up, left)[2]) > sin(tol.STEEPEST):
            continue
        if up[2] > cos(tol.LEVEL):
            left, up = unit(left * (1, 1, 0)), UP
        axes = np.array([left, np.cross(up, left), up])
        feet = np.array([axes @ wheel.center - (0, 0, wheel.radius) for wheel in pair])
        origin = np.r_[straight.center @ left, feet[:, 1:].mean(axis=0)]
        return WheelLayout(list(pair), origin @ axes, axes)
    return None


def is_astride(layout: WheelLayout, points: Array) -> bool:
    """Whether the body lies to both sides of the wheels. That of a car with one side's wheels does not."""
    right, left = np.percentile(points[:, 0], [5, 95])
    return bool(abs(left + right) < 0.6 * (left - right) < 0.6 * np.ptp(layout.hubs[:, 1]))


def rider_votes(layout: WheelLayout, points: Array) -> dict[str, float]:
    """Signs of the front that only two-wheelers have, as `front.front_votes` gives them."""
    base, heights = np.ptp(layout.hubs[:, 1]), points[:, 2]
    upper = points[heights >= min(2 * layout.radii.max() + 0.15 * base, 0.8 * heights.max())]
    widest = upper[np.abs(upper[:, 0]) >= 0.8 * np.abs(upper[:, 0]).max(), 1].mean()
    highest = points[heights >= heights.max() - 0.1 * base, 1].mean()  # It may be a rider or a saddle.
    # A fork rises from its hub, and a swinging arm or a chain runs level.
    rises = []
    for hub, radius in zip(layout.hubs, layout.radii, strict=True):
        offsets = (points - hub)[:, 1:] / radius
        offsets = offsets[(lengths(offsets) > 0.35) & (lengths(offsets) < 0.9)]
        rises.append(np.mean(offsets[:, 1] / lengths(offsets)) if len(offsets) else 0.0)
    return {
        "handlebar": -float(np.clip(4 * np.array([widest, highest]) / base, -1, 1) @ (2.5, 0.8)),
        "fork": 1.5 * float(np.clip((rises[0] - rises[1]) / 0.4, -1, 1)),
    }


def find_fork(
    model: Islands, layout: WheelLayout, body: Array, knuckle: Array, labels: Sequence[PartLabel]
) -> DetectedFork:
    """`body` and `knuckle` tell the triangles of the body and of the front brake."""
    # The shortest turn from the front wheel's axis to the rear's undoes any steering that is modelled in.
    straighten = np.array(
        Vector(layout.axes @ layout.wheels[0].axis).rotation_difference((1, 0, 0)).to_matrix()
    )
    radius, base = layout.radii[0], np.ptp(layout.hubs[:, 1])

    def from_hub(points: Array) -> Array:
        return (layout.local(points) - layout.hubs[0]) @ straighten.T

    local = from_hub(model.vertices)
    near = np.flatnonzero(body | knuckle)
    legs = _legs(model, local / radius, near, lambda points: from_hub(points) / radius, _rakes(layout))
    rake, offset = legs or (_USUAL_RAKE, 0.0)
    frame = np.array([[1, 0, 0], [0, cos(rake), -sin(rake)], [0, sin(rake), cos(rake)]])

    def measured(points: Array) -> Array:
        """Wheels differ more in size than riders do, so these are in shares of the wheelbase."""
        x, behind, _ = (points @ frame.T - (0, offset * radius, 0)).T
        _, aft, up = points.T
        return np.column_stack([x, behind, up + radius, lengths(points[:, 1:]), aft]) / base

    places, own = measured(local), model.total(body) > 0
    low, high = model.ranges(places)
    parts = _Parts._make([*low.T, *high.T, measured(from_hub(model.centers))[:, 1]])
    turns, low_parts = _steered_islands(parts, own, radius / base, layout.wheels[0].width / base)
    for label in matching(labels, _FORK_WORDS):
        turns[model.of_triangle[label.triangles]] = True
    if abs(layout.wheels[0].axis @ layout.axes[1]) > sin(radians(8)):
        # While the fork is turned, what lies evenly across the frame behind the axis is not on it.
        right, left = (each[:, 0] / base for each in model.ranges(layout.local(model.vertices)))
        turns &= (np.abs(left + right) > 0.005) | (parts.middle < 0.1)
    turns &= own & (parts.behind < 0.45)
    chosen = turns[model.of_triangle] & body
    _, behind, height, reach, _ = (measured(from_hub(model.triangle_middles)) * base / radius).T
    on_legs = model.total(
        model.triangle_areas * body * ((np.abs(behind) < tol.FORK_LEG) & (height > 1) & (reach < 1))
    )
    if (
        on_legs[~turns].sum() > on_legs[turns].sum()
        or not (turns & (parts.nearest < 0.6 * radius / base)).any()
    ):
        frame = (on_legs > 0)[model.of_triangle] | (not on_legs.any())
        chosen = _welded_fork(places[model.triangles], body, frame, chosen, radius / base)
    point = layout.hubs[0] * (0, 1, 1) + frame[1] * offset * radius
    unsprung = np.flatnonzero(low_parts[model.of_triangle] & chosen)
    return DetectedFork(point, rake, np.flatnonzero(chosen), unsprung, legs is not None)


class _Parts(NamedTuple):
    """Each island's bounds: across, behind the steering axis, above the road, and from and aft of the hub."""

    right: Array
    ahead: Array
    bottom: Array
    nearest: Array
    fore: Array
    left: Array
    behind: Array
    top: Array
    reach: Array
    aft: Array
    middle: Array  # Its centre is this far behind the axis.


def _steered_islands(parts: _Parts, own: Array, radius: float, width: float) -> tuple[Array, Array]:
    """Those that turn, and those of them that are fixed to the front axle."""
    right, ahead, bottom, nearest, _, left, behind, top, reach, aft, middle = parts
    wide, inner = np.maximum(left, -right), np.maximum(right, -left)
    guard = (reach < 1.75 * radius) & (middle < 0.6 * radius) & (top > radius)
    guard &= inner < width / 2 + 0.4 * radius
    at_hub = (nearest < 0.8 * radius) & (behind < 0.15) & (wide < width / 2 + 0.15)
    tubes = (behind < 0.09) & (ahead > -0.09) & (bottom > 0.5 * radius)
    nose = own & ~guard & ~at_hub & (top > 2 * radius) & (ahead < -0.07)
    fairing = nose & (behind > 0.15) & (middle > -0.1) & (bottom < 2.2 * radius + 0.1)
    upper = own & ~fairing & (behind < 0.4) & (top > 2 * radius + 0.12)
    # A handlebar can be one surface with its stem, or with the whole fork.
    stemmed = (wide > 0.9 * wide[upper].max(initial=0)) & (ahead < 0.03) & (inner < 0)
    bars = upper & ((bottom > 2 * radius + 0.08) | stemmed)
    if fairing.any():  # Its screen, lamps and mirrors stay with it.
        bars &= middle > -0.07
        tubes &= (np.abs(middle) < 0.04) & (wide < 0.12)
    else:
        tubes |= (behind < 0.09) & (bottom > 2 * radius)
    low_parts = guard | at_hub
    if bars.any():
        grips = bars & (wide > 0.75 * wide[bars].max())
        level, span = top[grips].min(), wide[grips].max()
        # The tank lies behind the axis and below the grips, or between them.
        bars &= (top > level - 0.06) & ((inner > 0.4 * span) | grips | (middle < 0.1))
        low_parts &= top < level - 0.1  # Legs that run up into the handlebar cannot slide.
        rider = _is_rider(bottom - level, top - level, aft - aft[grips].min(), wide / span)
        bars, tubes = bars & ~rider, tubes & ~rider
    return guard | at_hub | tubes | bars, low_parts


def _is_rider(bottom: Array, top: Array, aft: Array, wide: Array) -> Array:
    """The axis leans back into a rider, whose head is clear above the grips and whose arms run back.

    The bounds of each part are taken from the grips, and `wide` is a share of their reach to the side.
    """
    return ((bottom > tol.RIDER_GAP) & (wide < 0.5)) | ((top > tol.RIDER_GAP) & (aft > 3 * tol.RIDER_GAP))


def _welded_fork(corners: Array, body: Array, frame: Array, loose: Array, radius: float) -> Array:
    """Adds to the `loose` triangles the legs, mudguard and handlebar that are one with the `frame`."""
    x, behind, height, reach, aft = np.moveaxis(corners, 2, 0)
    near = body & (behind < 0.07).all(axis=1)
    low = body & ((reach < 1.35 * radius) & (height > 0.7 * radius)).all(axis=1)
    upper = body & ((behind < 0.3) & (height > 2 * radius + 0.08)).all(axis=1)
    if not upper.any():
        return np.asarray(loose | (frame & (near | low)))
    wide = np.abs(x) / np.abs(x[upper]).max()
    grips = upper[:, None] & (wide > 0.8)
    height, aft = height - height[grips].min(), aft - aft[grips].min()
    rider = _is_rider(height.min(axis=1), height.max(axis=1), aft.max(axis=1), wide.max(axis=1))
    return np.asarray((loose | (frame & (near | low | (upper & (height > -0.03).all(axis=1))))) & ~rider)


def _rakes(layout: WheelLayout) -> Array:
    """Those worth trying. A wheel that is turned far shows the axis that it was turned about."""
    _, y, z = layout.axes @ layout.wheels[0].axis
    near = _RAKES[np.abs(_RAKES - np.arctan2(-z * np.sign(y), abs(y))) < radians(5)]
    # One that is turned about the upright was only posed so.
    return near if np.hypot(y, z) > sin(radians(20)) and len(near) and near[0] > radians(5) else _RAKES


def _legs(
    model: Islands, local: Array, triangles: Array, from_hub: Callable[[Array], Array], rakes: Array
) -> tuple[float, float] | None:
    """The rake of what rises beside the front wheel, and how far it passes behind the hub.

    Lengths are in wheel radii from the hub. `local` is the vertices, and `from_hub` gives other points so.
    """
    corners = local[:, 1:].astype(np.float32)[model.triangles[triangles]]
    triangles = triangles[((corners.min(axis=1) < 1) & (corners.max(axis=1) > (-1, 0))).all(axis=1)]
    if not len(triangles):
        return None
    points = from_hub(model.scatter(triangles, 6000))[:, 1:]
    points = points[(lengths(points) < 0.98) & (points[:, 1] > 0.1)]
    # Each line scores the root of what lies on each stretch of it, so a long leg beats a bulky caliper.
    best = (0.0, 0.0, 0.0, 0)
    for rake in rakes.tolist():
        behind, stretch = points @ (cos(rake), -sin(rake)), (points @ (sin(rake), cos(rake)) * 8).astype(int)
        lanes = np.floor(behind / tol.FORK_LEG * 2).astype(int) + 8
        seen = (lanes >= 0) & (lanes < 16) & (stretch >= 0)
        counts = np.bincount(lanes[seen] * 8 + stretch[seen], minlength=128).reshape(16, 8)
        counts = counts[:-2] + counts[1:-1] + counts[2:]
        lane = int((scores := np.sqrt(counts).sum(axis=1)).argmax())
        best = max(
            best, (scores[lane], rake, (lane - 6.5) * tol.FORK_LEG / 2, int(np.count_nonzero(counts[lane])))
        )
    _, rake, offset, stretches = best
    return _along_tubes(local, model.triangles[triangles], rake, offset, points) if stretches >= 5 else None


def _along_tubes(
    vertices: Array, triangles: Array, rake: float, offset: float, points: Array
) -> tuple[float, float]:
    """Makes a rough line exact: the faces of a tube are all square to its direction."""
    near = np.abs(middles(vertices, triangles)[:, 1:] @ (cos(rake), -sin(rake)) - offset) < 3 * tol.FORK_LEG
    normals = area_vectors(vertices, triangles[near])[:, 1:]
    slopes = np.arctan(-normals[:, 1] / (normals[:, 0] + tol.TINY**2))
    agree = np.abs(slopes - rake) < radians(12)
    if agree.any():
        order = np.argsort(slopes[agree])
        weights = np.cumsum(lengths(normals[agree])[order])
        rake = float(slopes[agree][order][np.searchsorted(weights, weights[-1] / 2)])
    behind = points @ (cos(rake), -sin(rake))
    for _ in range(3):
        on_leg = behind[np.abs(behind - offset) < 2 * tol.FORK_LEG]
        offset = float(np.percentile(on_leg, [10, 90]).mean()) if len(on_leg) else offset
    return max(rake, 0.0), offset
