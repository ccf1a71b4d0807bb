"""Level vectors as complex numbers, x + iy. Times the conjugate of a direction, one is (ahead, left)."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..arrays import Floats, Integers
from ..tolerances import TINY

Plan = NDArray[Any]


def plan_of(points: ArrayLike) -> Plan:
    array = np.asarray(points, np.float64)
    return array[..., 0] + 1j * array[..., 1]


def points_of(places: Plan, heights: Floats) -> Floats:
    return np.stack([places.real, places.imag, heights], axis=-1)


def directions(vectors: Plan) -> Plan:
    """Zero stays zero."""
    return vectors / np.maximum(np.abs(vectors), TINY)


def sums(rows: Integers, vectors: Plan, count: int) -> Plan:
    return np.bincount(rows, vectors.real, count) + 1j * np.bincount(rows, vectors.imag, count)


def limited(velocities: Plan, normals: Plan, least: Floats) -> Plan:
    """The nearest velocities that have at least so much speed along the normals."""
    return velocities + normals * np.maximum(least - (velocities * normals.conj()).real, 0.0)
