"""Filters for motion that is known in advance. They look ahead as far as behind, so they do not lag."""

from collections.abc import Sequence
from itertools import groupby
from math import ceil
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arrays import Flags, Floats

BLUR_REACH = 3  # A blur spans this many standard deviations on either side.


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


def smooth_below(values: Floats, sigma: float) -> Floats:
    """Gives a smooth curve that is nowhere above the values.

    It is an average of minima, each taken over a window as wide as the average.
    """
    bell = _bell(sigma)
    padded = np.pad(values, len(bell) - 1, "edge")
    return np.convolve(np.lib.stride_tricks.sliding_window_view(padded, len(bell)).min(axis=1), bell, "valid")


def smoothstep(shares: Floats) -> Floats:
    shares = np.clip(shares, 0.0, 1.0)
    return shares * shares * (3 - 2 * shares)


def runs(flags: Flags) -> list[slice]:
    """Lists the stretches in which the flags are set."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return [slice(first, end) for first, end in zip(edges[::2], edges[1::2], strict=True)]


def _bell(sigma: float) -> Floats:
    half = ceil(BLUR_REACH * sigma)
    weights = np.exp(-0.5 * (np.arange(-half, half + 1) / sigma) ** 2)
    return weights / weights.sum()
