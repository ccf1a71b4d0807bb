"""Tells the vehicle from what came with it: a floor, props, a shadow patch, and a modeller's helpers."""

from math import pi

import numpy as np

from . import tolerances as tol
from .carriers import BODY, GROUND, HELPER, SHADOW
from .islands import Array, Islands, area_vectors, lengths
from .layout import WheelLayout
from .rounds import unit


def backdrop(model: Islands, layout: WheelLayout) -> Array:
    """GROUND, SHADOW, HELPER or BODY for each island."""
    low, high = model.ranges(layout.local(model.vertices))
    radius = layout.radii.min()
    footprint = np.ptp(layout.hubs, axis=0)[:2] + 2 * layout.radii.max()
    spread = ((high - low)[:, :2] / footprint).max(axis=1)
    clearance = tol.ON_GROUND * radius
    beneath = (high[:, 2] < clearance) & ((low[:, 2] < clearance / 2) | (spread > 1))
    plinth = (low[:, 2] < -clearance) & (high[:, 2] < radius) & ((high - low)[:, :2] > footprint).all(axis=1)
    studio = (low[:, 2] < clearance) & ((high - low)[:, :2] > 3 * footprint).all(axis=1)
    surrounds = ((low[:, :2] < -0.55 * footprint) & (high[:, :2] > 0.55 * footprint)).all(axis=1)
    surrounds[wheels := [island for wheel in layout.wheels for island in wheel.islands]] = False
    for island in np.flatnonzero(surrounds & (low[:, 2] < clearance) & ~beneath).tolist():
        studio[island] |= _floor_area(model, layout, island, clearance) > footprint.prod()
    under_middle = ((low[:, :2] < 0) & (high[:, :2] > 0)).all(axis=1)
    shadow = beneath & under_middle & (spread < tol.LARGEST_SHADOW) & (high[:, 2] - low[:, 2] < clearance / 4)
    # Narrow things at ground level, such as mud flaps, tread blocks and tracks, are the vehicle's own.
    own = (np.abs(layout.local(model.centers)[:, :2]) < footprint).all(axis=1) & (spread < 2)
    own &= (high - low)[:, 0] < 3 * radius

    helper = np.zeros(model.count, bool)
    chunky = ((high - low).min(axis=1) > tol.CHUNKY * radius) & (low[:, 2] < tol.SEAM * radius)
    suspect = (chunky | (low[:, 2] < -tol.SUNK * radius)) & ~(beneath & (spread > 1))
    suspect[wheels] = False
    for island in np.flatnonzero(suspect)[: tol.MAX_ISLANDS].tolist():
        helper[island] = is_ball(model, island) or _is_box(model, island)
    kinds = np.select(
        [shadow, plinth | studio, helper, beneath & ~own], [SHADOW, GROUND, HELPER, GROUND], BODY
    )
    kinds[_props(layout, low[:, :2], high[:, :2], kinds == BODY)] = GROUND
    return kinds


def _floor_area(model: Islands, layout: WheelLayout, island: int, level: float) -> float:
    """The area of an island's level faces below this height."""
    vertices, triangles = model.mesh(island)
    local = layout.local(vertices)
    return float(
        np.abs(area_vectors(local, triangles[(local[triangles, 2] < level).all(axis=1)])[:, 2]).sum()
    )


def _props(layout: WheelLayout, low: Array, high: Array, solid: Array) -> Array:
    """Seen from above, the vehicle is all that is reached from its wheels with no wide gap on the way."""
    gap = tol.PROP_GAP * layout.radii.max()
    reach = layout.radii.max() + gap
    near, far = layout.hubs[:, :2].min(axis=0) - reach, layout.hubs[:, :2].max(axis=0) + reach
    apart = solid.copy()
    while (met := apart & ((low < far) & (high > near)).all(axis=1)).any():
        apart &= ~met
        near, far = np.minimum(near, low[met].min(axis=0) - gap), np.maximum(far, high[met].max(axis=0) + gap)
    return apart


def is_ball(model: Islands, island: int) -> bool:
    """A drum's vertices can all be as far from its middle too, but its faces cut deeper inside them."""
    if np.ptp(model.high[island] - model.low[island]) > 0.15 * model.sizes[island]:
        return False
    reach = lengths(model.points(island) - model.centers[island])
    inner = lengths(model.triangle_middles[model.members(island)] - model.centers[island]).min()
    radius = reach.max()
    # An icosahedron, the coarsest ball in use, has its faces at 0.79 of its radius and 0.76 of the area.
    solid = inner > 0.78 * radius and model.areas[island] > 0.7 * 4 * pi * radius**2
    return bool(solid and reach.min() > (1 - tol.OUT_OF_ROUND) * radius)


def _is_box(model: Islands, island: int) -> bool:
    """Whether all of its faces lie on the box round it, at any angle, and it is no plank."""
    vertices, triangles = model.mesh(island)
    normals = area_vectors(vertices, triangles)
    first = unit(normals[lengths(normals).argmax()])
    across = np.cross(normals, first)
    second = unit(across[lengths(across).argmax()])
    frame = np.array([first, second, np.cross(first, second)])
    corners, faces = vertices @ frame.T, model.triangle_middles[model.members(island)] @ frame.T
    low, high = corners.min(axis=0), corners.max(axis=0)
    inside = np.minimum(faces - low, high - faces).min(axis=1)
    shortest, _, longest = np.sort(high - low)
    return bool(longest < 6 * shortest and inside.max() < tol.ALIKE * shortest)


def has_tracks(model: Islands, triangles: Array) -> bool:
    """Whether these triangles stand on two long unbroken strips, where wheels stand on short patches."""
    heights = model.vertices[:, 2][model.triangles[triangles]]
    level = heights.min() + 0.015 * np.ptp(heights)
    points = model.scatter(triangles[heights.min(axis=1) <= level])
    sole = points[points[:, 2] <= level, :2]
    if len(sole) < 100:
        return False
    # Tracks can be farther apart than they are long, so the sole's main direction may be the wrong one.
    directions = np.linalg.eigh(np.cov(sole.T))[1]
    extents = np.ptp(model.triangle_middles[triangles, :2] @ directions, axis=0)
    x, y = (sole @ directions[:, extents.argsort()]).T
    x, length = x - (x.min() + x.max()) / 2, extents.max()
    return bool((np.abs(x) > 0.1 * np.ptp(x)).all()) and all(
        _longest_run(y[side], 0.03 * length) > max(0.35 * length, 2 * np.ptp(x[side]))
        for side in (x < 0, x > 0)
    )


def _longest_run(values: Array, gap: float) -> float:
    values = np.sort(values)
    breaks = np.flatnonzero(np.diff(values) > gap)
    return float((values[np.r_[breaks, -1]] - values[np.r_[0, breaks + 1]]).max())
