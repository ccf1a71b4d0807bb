"""Filters for motion that is known in advance. They look ahead as far as behind, so they do not lag."""

from collections.abc import Callable, Sequence
from itertools import groupby
from math import ceil, inf
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arrays import Flags, Floats
from .tolerances import TINY

BLUR_REACH = 3  # A blur spans this many standard deviations on either side.
BOUND_WEIGHT, BOUND_PASSES = 20.0, 400  # how hard `smoothest_moves` pulls toward its bounds, and how often
BOUND_ERROR = 0.01  # of the widest bound; the most by which it means to miss one


def blur(
    values: Floats, sigma: float, stretches: Sequence[object] | NDArray[Any], spread: float = 0.0
) -> Floats:
    """Takes a Gaussian average, `sigma` samples wide, within each run of equal `stretches`.

    Each run is continued by its point reflection, which leaves its two ends and any steady climb exactly
    where they were. `spread` also takes an even average over so many samples.
    """
    box = np.clip(spread / 2 + 1 - np.abs(np.arange(-ceil(spread / 2), ceil(spread / 2) + 1)), 0, 1)
    bell = np.convolve(_bell(sigma), box / box.sum())
    ends = np.cumsum([len(list(run)) for _, run in groupby(stretches)])[:-1]
    padded = (np.pad(run, len(bell) // 2, "reflect", reflect_type="odd") for run in np.split(values, ends))
    return np.concatenate([np.convolve(run, bell, "valid") for run in padded])


def ease(values: Floats, sigma: float) -> Floats:
    """Takes a Gaussian average of values that stay as they are past both ends."""
    bell = _bell(sigma)
    return np.convolve(np.pad(values, len(bell) // 2, "edge"), bell, "valid")


def blur_twice(
    values: Floats, sigma: float, padded: Callable[[Floats, int], Floats], reach: float = BLUR_REACH
) -> Floats:
    """Blurs, and then adds back a blur of what that took away. One blur alone would cut inside every bend.

    `padded` continues a row by so many samples past both ends.
    """
    bell = _bell(sigma, reach)
    once = np.convolve(padded(values, len(bell) // 2), bell, "valid")
    return once + np.convolve(padded(values - once, len(bell) // 2), bell, "valid")


def smooth_below(values: Floats, sigma: float) -> Floats:
    """Gives a smooth curve that is nowhere above the values.

    It is an average of minima, each taken over a window as wide as the average.
    """
    bell = _bell(sigma)
    padded = np.pad(values, len(bell) - 1, "edge")
    return np.convolve(np.lib.stride_tricks.sliding_window_view(padded, len(bell)).min(axis=1), bell, "valid")


def arc_lengths_of(points: Floats) -> Floats:
    """How far along a line each of its points is, seen from above."""
    return np.append(0.0, np.hypot(*np.diff(points[:, :2], axis=0).T).cumsum())


def points_at(points: Floats, arc_lengths: Floats, wanted: Floats) -> Floats:
    """`np.interp` for each column: the points of a line at the `wanted` arc lengths."""
    return np.column_stack([np.interp(wanted, arc_lengths, column) for column in points.T])


def resampled(
    values: NDArray[Any], times: Floats, wanted: Floats, jumps: Flags | None = None
) -> NDArray[Any]:
    """Takes rows at rising `times` to the `wanted` times, along straight lines.

    Flags and integers are held until the next row, and so is a row that `jumps` marks.
    """
    if times is wanted:
        return values
    rows = np.clip(np.searchsorted(times, wanted + 1e-9) - 1, 0, len(times) - 1)
    if values.dtype.kind != "f":
        return values[rows]
    following = np.minimum(rows + 1, len(times) - 1)
    if jumps is not None:
        following = np.where(jumps[rows], rows, following)
    shares = np.clip((wanted - times[rows]) / np.maximum(times[following] - times[rows], TINY), 0, 1)
    return np.asarray(values[rows] + ((values[following] - values[rows]).T * shares).T)


def resampled_rotations(quaternions: Floats, times: Floats, wanted: Floats, jumps: Flags) -> Floats:
    if times is wanted:
        return quaternions
    flips = np.cumprod(np.where((quaternions[1:] * quaternions[:-1]).sum(axis=-1) < 0, -1, 1), axis=0)
    alike = np.concatenate([quaternions[:1], quaternions[1:] * flips[..., None]])
    blended = resampled(alike, times, wanted, jumps)
    return np.asarray(blended / np.linalg.norm(blended, axis=-1, keepdims=True))


def third_differences(values: Floats) -> Floats:
    """Each lies between its own sample and the next. The values are taken to go round in a circle."""
    return np.roll(values, -2) - 3 * np.roll(values, -1) + 3 * values - np.roll(values, 1)


def smoothest_moves(roughness: Floats, span: float, low: Floats, high: Floats, closed: bool) -> Floats:
    """The moves d, between `low` and `high`, that smooth values whose third differences are `roughness`.

    It minimises the sum of d² + span⁶ × (roughness + third differences of d)² by ADMM: it solves without the
    bounds by a Fourier transform, clips, and feeds what was clipped off back in.
    """
    count = len(roughness)
    size = count if closed else 1 << (count + ceil(12 * span)).bit_length()
    error = BOUND_ERROR * (high - low).max() / 2
    low, high = (
        np.pad(row, (0, size - count), constant_values=end) for row, end in ((low, -inf), (high, inf))
    )
    differ = np.fft.rfft(third_differences(np.eye(1, size)[0])) * span**3
    pull, stiffness = -differ.conj() * np.fft.rfft(roughness, size) * span**3, 1 + np.abs(differ) ** 2
    moves, excess = np.fft.irfft(pull / stiffness, size), np.zeros(size)
    for _ in range(BOUND_PASSES):
        clipped = np.clip(moves + excess, low, high)
        if np.abs(moves - clipped).max() <= error:
            break
        excess += moves - clipped
        wanted = pull + BOUND_WEIGHT * np.fft.rfft(clipped - excess)
        moves = np.fft.irfft(wanted / (stiffness + BOUND_WEIGHT), size)
    return moves[:count]


def smoothstep(shares: Floats) -> Floats:
    shares = np.clip(shares, 0.0, 1.0)
    return shares * shares * (3 - 2 * shares)


def fade_out(value: float, slope: float, bend: float, t: float) -> tuple[float, float, float]:
    """A quintic and its two derivatives at t. At 0 they are as given, and at 1 all three are 0."""
    u = 1 - t
    return (
        value * (1 - t**3 * (10 - 15 * t + 6 * t * t)) + t * u**3 * (slope * (1 + 3 * t) + bend * t / 2),
        u * u * (-30 * value * t * t + slope * (1 + 2 * t - 15 * t * t) + bend * t * (2 - 5 * t) / 2),
        u * (-60 * value * t * (1 - 2 * t) - 12 * slope * t * (3 - 5 * t) + bend * (1 - 8 * t + 10 * t * t)),
    )


def thinned(
    times: Floats, values: Floats, error: float, counts: Flags | bool = True, needed: Flags | bool = False
) -> Flags:
    """Picks the `needed` samples and a few more, whose lines pass within `error` of each that `counts`."""
    kept = np.zeros(len(times), bool) | needed
    kept[[0, -1]] = True
    while (misses := np.abs(np.interp(times, times[kept], values[kept]) - values) * counts).max() > error:
        worst = np.maximum.reduceat(misses, np.flatnonzero(kept))[kept.cumsum() - 1]
        kept |= (misses == worst) & (misses > error)
    return kept


def runs(flags: Flags) -> list[slice]:
    """Lists the stretches in which the flags are set."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return [slice(first, end) for first, end in zip(edges[::2], edges[1::2], strict=True)]


def _bell(sigma: float, reach: float = BLUR_REACH) -> Floats:
    half = ceil(reach * sigma)
    weights = np.exp(-0.5 * (np.arange(-half, half + 1) / sigma) ** 2)
    return weights / weights.sum()
