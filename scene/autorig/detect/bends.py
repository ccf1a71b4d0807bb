"""Finds the bend in a combination whose trailer is modelled at an angle, so that it can be read straight."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from math import atan2, cos, sin

import numpy as np
from mathutils import Matrix

from . import tolerances as tol
from .islands import Array, Islands, lengths
from .layout import WheelLayout, stand
from .rounds import Round, is_upright, unit

_COMPARED = 1000  # So many of the largest islands are searched for their mirror images.
_CHUNK = 2000  # So many islands at a time look for what is nearest.


@dataclass(frozen=True, eq=False)
class Bend:
    pivot: Array  # The centre lines of the two units cross here, on the ground.
    turn: Array  # This rotation about the pivot takes the trailer from straight to how it is modelled.
    towed: Array  # It tells the trailer's islands.

    def straightened(self, model: Islands) -> Islands:
        moves = np.zeros(len(model.vertices), bool)
        moves[model.triangles[self.towed[model.of_triangle]]] = True
        straight = (model.vertices - self.pivot) @ self.turn + self.pivot
        return Islands(np.where(moves[:, None], straight, model.vertices), model.triangles)


def find_bends(model: Islands, layout: WheelLayout, others: list[Round]) -> Iterator[Bend]:
    """If the axles stand in two groups at an angle, gives the bend with each group as the trailer."""
    groups = _groups(layout, others)
    if groups is None:
        return
    first, second = groups
    x, y, _ = first.axes @ second.axes[0]
    angle = atan2(y * np.sign(x), abs(x))
    if not tol.BENDS[0] < abs(angle) < tol.BENDS[1]:
        return
    across, along, _ = first.local(second.origin)
    pivot = first.origin + (along + across * cos(angle) / sin(angle)) * first.axes[1]
    of_second = _second_unit(model, first, second)
    if of_second is not None:
        turn = np.array(Matrix.Rotation(angle, 3, first.axes[2]))
        yield Bend(pivot, turn, of_second)
        yield Bend(pivot, turn.T, ~of_second)


def _groups(layout: WheelLayout, others: list[Round]) -> tuple[WheelLayout, WheelLayout] | None:
    """The axles that are not steered, by their direction. The layout may have wheels of both units."""
    up = layout.axes[2]
    wheels = layout.wheels + [
        wheel
        for wheel in others
        if is_upright(wheel)
        and wheel.radius > tol.SMALLEST_TOWED * layout.radii.min()
        and abs(wheel.bottom(up) - layout.origin @ up) < tol.ON_GROUND * wheel.radius
    ]
    axles = [pair for pair in combinations(wheels, 2) if _is_axle(*pair, up)]
    if not axles:
        return None
    lines = np.array([unit(a.center - b.center) for a, b in axles])
    skews = np.abs(lines @ np.cross(up, lines[0]))
    if skews.max() < sin(tol.BENDS[0]):
        return None
    first, second = (
        stand([wheel for index in np.flatnonzero(own) for wheel in axles[index]], lines[own][0])
        for own in (skews < skews.max() / 2, skews >= skews.max() / 2)
    )
    return first, second


def _is_axle(a: Round, b: Round, up: Array) -> bool:
    line = a.center - b.center
    ahead = np.cross(up, unit(line))
    return bool(
        lengths(line) > 2 * a.radius
        and abs(a.radius - b.radius) < tol.SAME_SIZE * a.radius
        and max(abs(a.axis @ ahead), abs(b.axis @ ahead)) < sin(tol.TOE)
    )


def _second_unit(model: Islands, first: WheelLayout, second: WheelLayout) -> Array | None:
    """An island belongs to the unit in whose centre plane it has a mirror image, or else to the nearest."""
    radius = first.radii.min()
    raised = np.flatnonzero(model.ranges(first.local(model.vertices))[1][:, 2] > radius)
    large = raised[np.argsort(-model.areas[raised])[:_COMPARED]]
    in_first, in_second = (
        _mirror_misses(model, each, large) < tol.MIRRORED * radius for each in (first, second)
    )
    known = np.zeros(model.count, bool)
    known[large] = in_first != in_second
    result = np.zeros(model.count, bool)
    result[large] = in_second & ~in_first
    if not (result.any() and (known & ~result).any()):
        return None
    ahead, behind = (
        first.local(model.scatter(np.flatnonzero(own[model.of_triangle]), 3000))
        for own in (known & ~result, result)
    )
    unknown = np.flatnonzero(~known)
    for islands in np.split(unknown, range(_CHUNK, len(unknown), _CHUNK)):
        centers = first.local(model.centers[islands])
        result[islands] = _nearest(centers, behind) < _nearest(centers, ahead)
    return result


def _mirror_misses(model: Islands, layout: WheelLayout, islands: Array) -> Array:
    """How far the mirrored bounds of each island are from those of any."""
    bounds = np.hstack(model.ranges(layout.local(model.vertices)))[islands]
    return _nearest(bounds[:, [3, 1, 2, 0, 4, 5]] * (-1, 1, 1, -1, 1, 1), bounds)


def _nearest(points: Array, others: Array) -> Array:
    """The distance from each point to the nearest of the others."""
    squares = (lengths(others) ** 2 - 2 * points @ others.T).min(axis=1) + lengths(points) ** 2
    return np.sqrt(np.maximum(squares, 0))
