"""The motion that a figure has to go with."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Floats, Integers


class GroundSamples(NamedTuple):
    heights: Floats  # (N,). They are -inf where there is no ground within reach.
    normals: Floats  # (N, 3)


def level_ground(samples: Integers, _places: Floats) -> GroundSamples:
    return GroundSamples(np.zeros(len(samples)), np.tile((0.0, 0.0, 1.0), (len(samples), 1)))


@dataclass(frozen=True)
class Track:
    """A character's place at evenly spaced moments, in a frame in which the ground under it stands still."""

    interval: float  # s
    positions: Floats  # (T, 3), of its feet
    headings: Floats  # (T,) rad about Z from -Y, with no wrapping
    grounded: Flags
    crouch: Floats  # (T,) m by which it is lower than when it stands
    # It takes a sample for each of (N, 2) places, and finds the ground there at that moment.
    ground: Callable[[Integers, Floats], GroundSamples]
