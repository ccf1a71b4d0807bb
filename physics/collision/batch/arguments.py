"""Checks the arguments of a batch of queries. An error names the argument and its first bad row."""

import numpy as np
from numpy.typing import ArrayLike

from ...arrays import Flags, Floats
from ..limits import MAX_COORDINATE


def places(name: str, values: ArrayLike) -> Floats:
    """Checks (N, 3) points, and gives them as float64."""
    array = _numbers(name, values, (3,))
    if array.shape == (0,):
        array = array.reshape(0, 3)
    if array.ndim != 2 or array.shape[1] != 3:
        raise ValueError(f"{name} must have the shape (N, 3), not {array.shape}")
    within = np.einsum("ij,ij->i", array, array) <= MAX_COORDINATE**2
    _require(name, array, within, f"be finite and within {MAX_COORDINATE:g} m of the world's origin")
    return array


def units(name: str, values: ArrayLike, count: int, width: int) -> Floats:
    """`count` directions or quaternions of unit length, from as many of any length, or from one for all."""
    array = _one_or_each(name, values, count, (width,))
    largest = np.abs(array).max(axis=-1, keepdims=True)
    _require(name, array, np.isfinite(largest[..., 0]), "be finite")
    _require(name, array, largest[..., 0] > 0.0, "not be zero")
    array = array / largest  # the squares of very large or small numbers would leave float64's range
    array /= np.sqrt((array * array).sum(axis=-1, keepdims=True))
    return np.broadcast_to(array, (count, width))


def distances(values: ArrayLike, count: int) -> Floats:
    """`count` distances, from as many or from one for all."""
    array = _one_or_each("distance", values, count, ())
    _require("distance", array, array >= 0.0, "be at least 0")
    return np.broadcast_to(array, (count,))


def _one_or_each(name: str, values: ArrayLike, count: int, row: tuple[int, ...]) -> Floats:
    array = _numbers(name, values, row)
    if array.shape == (0,) and not count:
        return array.reshape(0, *row)
    if array.shape not in (row, (count, *row)):
        raise ValueError(f"{name} must have the shape {row} or {(count, *row)}, not {array.shape}")
    return array


def _numbers(name: str, values: ArrayLike, row: tuple[int, ...]) -> Floats:
    try:
        return np.asarray(values, np.float64)
    except (TypeError, ValueError):
        where = ""
        if isinstance(values, list | tuple):
            where = next((f", but row {i} is {v!r}" for i, v in enumerate(values) if not _fits(v, row)), "")
        raise ValueError(f"{name} must be an array of numbers{where}") from None


def _fits(values: ArrayLike, shape: tuple[int, ...]) -> bool:
    try:
        return np.asarray(values, np.float64).shape == shape
    except (TypeError, ValueError):
        return False


def _require(name: str, array: Floats, good: Flags, rule: str) -> None:
    if not good.all():
        if not good.ndim:
            raise ValueError(f"{name} must {rule}, not {array.tolist()}")
        row = int(good.argmin())
        raise ValueError(f"{name} must {rule}, but row {row} is {array[row].tolist()}")
