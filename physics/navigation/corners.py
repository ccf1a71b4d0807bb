"""Rounds the corner at which one route ends and the next begins."""

from math import cos, dist, radians

import numpy as np

from ..arrays import Floats
from ..tolerances import TINY
from . import band
from .legs import STRAYING
from .trial_walker import TrialWalker

SWINGS = (6.0, 3.0, 1.5)  # Radii. The bend begins this far before the corner. The widest that fits is taken.
ABOUT_TURN = cos(radians(160))  # A sharper corner is a turn on the spot.


def joined(walker: TrialWalker, first: Floats, second: Floats) -> Floats:
    """Joins two routes by a bend through their corner. If no bend can be walked, the corner stays sharp."""
    first, second = (band.spaced(line, walker.stride) for line in (first, second))
    for swing in SWINGS:
        count = round(swing * walker.character.spec.radius / walker.stride)
        before, after = min(count, (len(first) - 1) // 2), min(count, (len(second) - 1) // 2)
        if not (before and after):
            break
        coming, going = _way(first[-before - 2], first[-before - 1]), _way(*second[after : after + 2])
        arriving, leaving = _way(first[-before - 1], first[-1]), _way(first[-1], second[after])
        if arriving @ leaving < ABOUT_TURN:
            break
        through = _way(-arriving, leaving)
        bend = np.vstack(
            [_bent(first[-before - 1 :], coming, through), _bent(second[: after + 1], through, going)[1:]]
        )
        if _is_walked(walker, bend):
            return np.vstack([first[: -before - 1], bend, second[after + 1 :]])
    return np.vstack([first, second[1:]])


def _way(start: Floats, end: Floats) -> Floats:
    move = (end - start)[:2]
    return move / (np.linalg.norm(move) + TINY)


def _bent(line: Floats, setting_off: Floats, arriving: Floats) -> Floats:
    """Replaces a line, as seen from above, by the cubic that has its ends and these directions there."""
    start, end, t = line[0, :2], line[-1, :2], np.linspace(0, 1, len(line))[:, None]
    tangents = np.linalg.norm(end - start) * t * (1 - t) * ((1 - t) * setting_off - t * arriving)
    return np.column_stack([start + (end - start) * t * t * (3 - 2 * t) + tangents, line[:, 2]])


def _is_walked(walker: TrialWalker, line: Floats) -> bool:
    spec, walker.character.position = walker.character.spec, line[0]
    for x, y, z in line[1:].tolist():
        walk = walker.walk_on(x, y)
        is_near = dist(walk.feet[:2], (x, y)) <= STRAYING * spec.radius
        if walk.has_fallen or not is_near or abs(walk.feet[2] - z) > spec.step_height + spec.radius:
            return False
    return True
