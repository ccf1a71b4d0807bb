"""Plans where one foot is: at rest on the ground in each stance, and clear of it in each swing."""

from typing import NamedTuple

import numpy as np

from .. import rotations
from ..arrays import Flags, Floats
from ..filters import runs, smoothstep
from .mixing import Mix
from .track import Track

# The distances are in leg lengths.
PRESSED = 0.002  # The points of a sole that are about this near its lowest bear the weight.
FOOTPRINT = 0.25  # The points of a sole this near the ground make its footprint, a raised heel among them.
SEARCH = 0.2  # A footprint moves up to this far forward or back, to lie on one tread.
SPACING = 0.02  # The ground is sampled this far apart along a footprint.
GAP = 0.04  # A sole that is this far above the ground there has no support.
CLEARANCE = 0.05  # A foot in the middle of its swing is at least this high.
SHIFT_COST = 0.1  # Moving a footprint by all of `SEARCH` is as bad as this share of it having no support.
STANDING_WEIGHT = 1e4  # A stance is placed to suit the samples in which the figure stands, if there are any.

_UP = np.array([0.0, 0.0, 1.0])


class Foot(NamedTuple):
    """A foot as the clips have it, in the track's frame but over level ground at Z = 0."""

    ankle: Floats  # (T, 3)
    sole: Floats  # (T, N, 3), from the ankle
    yaw: Floats  # (T,) rad, with no wrapping


class FootPlan(NamedTuple):
    ankle: Floats  # (T, 3)
    turn: Floats  # (T, 3, 3). The foot is turned by this from how the clips have it.
    level: Floats  # (T,). The ground that it is on, or passing from and to, is this high.


def plan_foot(foot: Foot, side: int, mixed: Mix, track: Track, leg_length: float) -> FootPlan:
    down, count = mixed.down[:, side], len(foot.yaw)
    moves: Floats = np.zeros((count, 3))
    twists: Floats = np.zeros(count)
    normals: Floats = np.tile(_UP, (count, 1))
    level = track.positions[:, 2].copy()
    for stance in runs(down):
        weights = 1 + STANDING_WEIGHT * mixed.standing[stance]
        yaw = float(np.average(foot.yaw[stance], weights=weights))
        twists[stance] = yaw - foot.yaw[stance]
        sole = _turned(rotations.about_z(twists[stance]), foot.sole[stance])
        ankle = roll(sole, leg_length)
        ankle[:, :2] += np.average((foot.ankle[stance] - ankle)[:, :2], axis=0, weights=weights)
        points = (sole + ankle[:, None]).reshape(-1, 3)
        sample = round(np.average(np.arange(stance.start, stance.stop), weights=weights))
        middle, spot, normal = _place(points, yaw, sample, track, leg_length)
        normals[stance], level[stance] = normal, spot[2]
        ankle = spot + rotations.apply(rotations.arcs(_UP, normal), ankle - middle)
        moves[stance] = ankle - foot.ankle[stance] - spot[2] * _UP

    moves, normals, twists = (_bridged(values, down) for values in (moves, normals, twists))
    level = _bridged(level, down | mixed.flying)
    turn = rotations.arcs(_UP, normals) @ rotations.about_z(twists)
    ankle = foot.ankle + moves + level[:, None] * _UP
    for swing in runs(~down & ~mixed.flying):
        sole = _turned(turn[swing], foot.sole[swing]) + ankle[swing, None]
        ankle[swing, 2] += _lifts(sole, swing, track, leg_length)
    return FootPlan(ankle, turn, level)


def _turned(turns: Floats, points: Floats) -> Floats:
    return points @ turns.transpose(0, 2, 1)


def roll(sole: Floats, leg_length: float) -> Floats:
    """Gives the ankle's way as a sole rolls from heel to toe on Z = 0.

    A skinned sole stretches, so its points cannot all rest. As under dry friction, the one that sticks is
    that which leaves the least sliding to those that bear the weight.
    """
    lowest = sole[..., 2].min(axis=1)
    moves = np.diff(sole[..., 0] + 1j * sole[..., 1], axis=0)  # Each level move is a complex number.
    above = sole[..., 2] - lowest[:, None]
    heights = np.maximum(above[1:], above[:-1])
    weights = np.exp((heights.min(axis=1, keepdims=True) - heights) / (PRESSED * leg_length))
    sliding = [(weights * np.abs(moves - own[:, None])).sum(axis=1) for own in moves.T]
    slips = moves[np.arange(len(moves)), np.argmin(sliding, axis=0)].cumsum()
    return -np.column_stack([np.append(0, slips.real), np.append(0, slips.imag), lowest])


def _place(
    points: Floats, yaw: float, sample: int, track: Track, leg_length: float
) -> tuple[Floats, Floats, Floats]:
    """Finds the best ground near a footprint. Gives its middle, that middle's new place, and the normal."""
    axes = rotations.about_z(np.array(yaw))[:2, :2]
    own = points[points[:, 2] < FOOTPRINT * leg_length, :2] @ axes
    low, high = own.min(axis=0), own.max(axis=0)
    middle, (width, length) = axes @ (low + high) / 2, high - low
    spacing = SPACING * leg_length
    half, spare = round(length / 2 / spacing) + 1, round(SEARCH / SPACING)
    along = np.arange(-half - spare, half + spare + 1) * spacing
    grid = np.stack(np.broadcast_arrays(np.array([-0.4, 0.4]) * width, along[:, None]), axis=-1)
    places = middle + grid @ axes.T  # (rows, 2 sides, 2)
    heights, normals = track.ground(np.full(grid.size // 2, sample), places.reshape(-1, 2))

    # Each candidate is a window of rows. Its sole lies parallel to the ground and rests on the highest point.
    shifts = np.arange(-spare, spare + 1)
    rows = (shifts + spare)[:, None] + np.arange(2 * half + 1)
    centers = places[rows[:, half]].mean(axis=1)
    normals = normals.reshape(-1, 2, 3)[rows].reshape(len(rows), -1, 3)
    normals = rotations.unit(np.median(normals, axis=1))
    rises = np.einsum("crsk,ck->crs", centers[:, None, None] - places[rows], normals[:, :2] / normals[:, 2:])
    levels = (heights.reshape(-1, 2)[rows] - rises).reshape(len(rows), -1)
    tops = levels.max(axis=1)
    tops[np.isinf(tops)] = track.positions[sample, 2]
    gaps = np.minimum((tops[:, None] - levels) / (GAP * leg_length), 1).mean(axis=1)
    best = (gaps + SHIFT_COST * np.abs(shifts) / spare).argmin()
    return np.append(middle, 0.0), np.append(centers[best], tops[best]), normals[best]


def _bridged(values: Floats, known: Flags) -> Floats:
    """Fills the samples that are not known, by easing from the known one before to the one after."""
    for gap in runs(~known) if known.any() else ():
        ends = [values[index] for index in (gap.start - 1, gap.stop) if 0 <= index < len(values)]
        shares = smoothstep(np.linspace(0, 1, gap.stop - gap.start + 2)[1:-1])
        values[gap] = ends[0] + np.multiply.outer(shares, ends[-1] - ends[0])
    return values


def _lifts(sole: Floats, swing: slice, track: Track, leg_length: float) -> Floats:
    """Gives the lowest arch that takes a swinging sole over the ground."""
    count = len(sole)
    heading = track.headings[swing]
    forward = np.column_stack([np.sin(heading), -np.cos(heading), np.zeros(count)])
    ahead = np.einsum("tnk,tk->tn", sole, forward)
    # The points that can touch first are the lowest, and those that are lowest toward the toe and the heel.
    chosen = np.column_stack([(sole[..., 2] + share * ahead).argmin(axis=1) for share in (-4, -1, 0, 1, 4)])
    points = np.take_along_axis(sole, chosen[..., None], 1)
    points[:, (0, -1)] += SPACING * leg_length * np.stack([forward, -forward], axis=1)
    # The edge of a step can come between two of them.
    between = [points[:, :-1] + share * np.diff(points, axis=1) for share in (0.25, 0.5, 0.75)]
    points = np.concatenate([points, *between], axis=1)
    samples = np.arange(swing.start, swing.stop).repeat(points.shape[1])
    heights = track.ground(samples, points[..., :2].reshape(-1, 2)).heights.reshape(count, -1)
    arch = CLEARANCE * leg_length * np.sqrt(np.sin(np.linspace(0, np.pi, count + 2)[1:-1]))
    needed = np.pad(np.maximum((heights - points[..., 2]).max(axis=1) + arch, 0), 1)
    hull = [0]
    while hull[-1] <= count:
        ahead_of = needed[hull[-1] + 1 :] - needed[hull[-1]]
        hull.append(hull[-1] + 1 + int((ahead_of / np.arange(1, len(ahead_of) + 1)).argmax()))
    return np.interp(np.arange(1, count + 1), hull, needed[hull])
