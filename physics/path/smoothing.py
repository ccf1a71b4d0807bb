"""Takes out of a line what no driver would follow: tangles, corners, and ripples in its bends."""

from math import ceil, dist, floor, radians

import numpy as np

from ..arrays import Flags, Floats
from ..filters import ease, runs, smoothest_moves, smoothstep, third_differences
from .tolerances import ON_PATH, ROUNDING_OFF, TINY

TANGLE = 0.5  # of the follower's size; corners that zigzag within this distance are noise
SLIGHT = radians(3)  # A corner that is slighter than this is no part of a tangle.
EVEN_SPAN = 2.5  # sizes; ripples of the curvature go if they are shorter than about 2π times this
RIPPLED = 0.4  # share of the steering's motion that evening must save, to be worth leaving the line for
STILL = 1e-5  # rad of steering in each sample, which counts as none
LEEWAY = 0.08  # share of its room by which evening may miss its bounds
DEEPEST_CUT = 0.2  # of the tightest radius; the farthest that one round of evening moves a line


def untangled(corners: Floats, size: float, turning_radius: float) -> Floats:
    """Replaces the corners that zigzag too tightly to steer by, as where a recorded car waited, by means."""
    sides = np.diff(corners[:, :2], axis=0)
    lengths, ways = np.hypot(*sides.T), sides[:, 0] + 1j * sides[:, 1]
    angles = np.angle(ways[1:] * ways[:-1].conj())
    sharp = np.abs(angles) > np.minimum(lengths[1:], lengths[:-1]) / max(turning_radius, size)
    sharp &= np.abs(angles) > SLIGHT
    zigzags = (angles[1:] * angles[:-1] < 0) | (np.abs(angles[1:] + angles[:-1]) > 1.1 * np.pi)
    noisy = np.flatnonzero(sharp[1:] & sharp[:-1] & zigzags & (lengths[1:-1] < TANGLE * size)) + 1
    if not len(noisy):
        return corners
    places, reach = np.append(0.0, lengths.cumsum()), TANGLE * size
    near = np.searchsorted(places[noisy], places + reach) > np.searchsorted(places[noisy], places - reach)
    near[[0, -1]] = False
    points, kept, rows = corners.copy(), ~near, corners.tolist()
    for tangle in runs(near):
        first, ends = tangle.start, (rows[tangle.start - 1], rows[tangle.stop])
        for index in range(first + 1, tangle.stop + 1):
            if index == tangle.stop or dist(rows[index], rows[first]) > reach:
                points[first] = corners[first:index].mean(axis=0)
                kept[first] = min(dist(points[first], end) for end in ends) > reach / 2
                first = index
    return points[kept]


def evening(
    curvatures: Floats, room: tuple[Floats, Floats], spacing: float, closed: bool, size: float, radius: float
) -> Floats:
    """How far to the left to move each sample, within its `room`, for the steering to change the least.

    Only a stretch that ripples, or that is tighter than `radius`, moves. Straights and clean arcs stay.
    """
    span, most = EVEN_SPAN * size / spacing, DEEPEST_CUT / (np.abs(curvatures).max() + TINY)
    low, high, steps = np.maximum(room[0], -most), np.minimum(room[1], most), np.arange(len(curvatures))
    roughness = np.diff(curvatures, append=curvatures[-1]) * spacing**2
    # The first blur has straightened the ends of an open line, which is no ripple.
    counts = closed | (np.minimum(steps, steps[::-1]) > size / spacing)

    def saves(left: Floats) -> Flags:
        before, after = (ease(np.abs(each) * counts, 2 * span) for each in (roughness, left))
        return after + STILL * spacing**2 / size < before * (1 - RIPPLED)

    tight = np.abs(curvatures) * radius > 1
    if not (tight.any() or saves(ease(roughness, span)).any()):
        return np.zeros(len(steps))
    if closed:
        moves = smoothest_moves(roughness[:-1], span, low[:-1], high[:-1], closed)
        moves = np.append(moves, moves[0])
    else:
        low[[0, -1]] = high[[0, -1]] = 0.0
        moves = smoothest_moves(roughness, span, low, high, closed)
        fading = np.exp(-((steps / min(span, len(moves) / 4)) ** 2))
        moves -= moves[0] * fading + moves[-1] * fading[::-1]
    left = roughness + third_differences(moves)
    left[0] = left[-2:] = 0.0
    # The flags are widened, so that the move fades out beyond the stretch that needs it.
    shares = ease((ease((saves(left) | tight) * 1.0, span) > TINY) * 1.0, span / 2)
    if closed:
        seam = smoothstep(1 - np.minimum(steps, steps[::-1]) / (3 * span))
        shares += (shares[[0, -1]].max() - shares) * seam
    moves *= shares
    # The solver only nears its bounds.
    past = np.maximum(moves - room[1], room[0] - moves) - LEEWAY * (room[1] - room[0]).max() / 2
    return moves * np.minimum(1 - past / (np.abs(moves) + TINY), 1.0).min()


def fillets(
    corners: Floats, arc_lengths: Floats, even: Floats, closed: bool, size: float, radius: float
) -> Floats:
    """How far to move each of the samples at `even` to round every corner.

    Spreading a change of direction Δ over a triangle of half-width w moves the line by Δ·w/6·(1 - |s|/w)³,
    and bends it by Δ/w at most. With w the length of a side, an even polygon becomes its cubic B-spline.
    """
    sides = np.diff(arc_lengths)
    directions = np.diff(corners, axis=0) / sides[:, None]
    changes = directions - np.roll(directions, 1, axis=0)
    angles = 2 * np.arcsin(np.minimum(np.hypot.reduce(changes, axis=1) / 2, 1.0))
    cut = min(ROUNDING_OFF * size, ON_PATH * 0.6)
    gentle = np.minimum(np.minimum(sides, np.roll(sides, 1)), 6 * cut / (angles + TINY))
    widths = np.minimum(np.maximum(gentle, angles * radius), arc_lengths[-1] / 2)
    moves, spacing, count = np.zeros((len(even), corners.shape[1])), even[1], len(even) - 1
    for corner in np.flatnonzero(angles * widths > TINY * size):
        if not (closed or corner):
            continue
        arc_length, width = arc_lengths[corner], widths[corner]
        if not closed:  # the ends stay where they are
            width = min(width, arc_length, arc_lengths[-1] - arc_length)
        near = np.arange(ceil((arc_length - width) / spacing), floor((arc_length + width) / spacing) + 1)
        shape = np.maximum(1 - np.abs(near * spacing - arc_length) / width, 0.0) ** 3 * width / 6
        moves[near % count] += np.outer(shape, changes[corner])
    moves[-1] = moves[0]
    return moves
