"""Array types, tables of arrays, and the checks that turn arguments into arrays."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .collision.limits import MAX_COORDINATE
from .tolerances import FLOAT32_ERROR, SINGULAR

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Table = TypeVar("Table", bound=tuple[Any, ...])  # a named tuple of arrays, with an item in each column


def take(table: Table, chosen: Integers) -> Table:
    """The table of the chosen items."""
    return type(table)(*(array.take(chosen, -1) for array in table))


def join(tables: Sequence[Table]) -> Table:
    return type(tables[0])(*(np.concatenate(arrays, axis=-1) for arrays in zip(*tables, strict=True)))


def finite(name: str, values: ArrayLike, shape: tuple[int, ...]) -> Floats:
    """A read-only float64 copy of that shape, where -1 stands for any length."""
    try:
        array = np.array(values, np.float64)
    except (TypeError, ValueError):
        raise ValueError(f"{name} must be an array of numbers") from None
    if array.shape == (0,) and shape[0] == -1:
        array = array.reshape(0, *shape[1:])
    if array.ndim != len(shape) or any(n not in (-1, m) for n, m in zip(shape, array.shape, strict=True)):
        raise ValueError(f"{name} must have the shape {str(shape).replace('-1', 'N')}, not {array.shape}")
    if array.size and not -MAX_COORDINATE <= array.min() <= array.max() <= MAX_COORDINATE:
        raise ValueError(f"{name} must hold finite numbers within ±{MAX_COORDINATE:g}")
    array.flags.writeable = False
    return array


def affine(name: str, values: ArrayLike, shape: tuple[int, ...] = (4, 4)) -> Floats:
    """One or more 4×4 matrices that move, turn, scale or shear, and can be inverted."""
    matrices = finite(name, values, shape)
    if (np.abs(matrices[..., 3, :] - (0, 0, 0, 1)) > FLOAT32_ERROR).any():
        raise ValueError(
            f"{name} must have the last row (0, 0, 0, 1), and the translation in the last column"
        )
    linear = matrices[..., :3, :3]
    if (np.abs(np.linalg.det(linear)) <= SINGULAR * np.sqrt((linear * linear).sum(-2).prod(-1))).any():
        raise ValueError(f"{name} must not have zero scale")
    return matrices


def indices(name: str, values: ArrayLike, count: int) -> Integers:
    """A read-only (N, 3) copy of indices below `count`."""
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(f"{name} must have the shape (N, 3)") from None
    if not array.size:
        return np.empty((0, 3), np.int32)
    if array.ndim != 2 or array.shape[1] != 3 or array.dtype.kind not in "iu":
        raise ValueError(f"{name} must be integers of the shape (N, 3), not {array.dtype} {array.shape}")
    if array.min() < 0 or array.max() >= count:
        raise ValueError(f"{name} has an index out of range: there are {count} vertices")
    array = array.astype(np.int32, order="C")
    array.flags.writeable = False
    return array


def frictions(values: ArrayLike, count: int) -> float | Floats:
    """One friction, or one for each of `count` triangles."""
    array = finite("friction", values, (count,) if np.ndim(values) else ())
    if (array < 0).any():
        raise ValueError("friction must be at least 0")
    return array if array.ndim else float(array)


def ranges(firsts: Integers, lasts: Integers) -> tuple[Integers, Integers]:
    """Every number from each first up to its last, and beside it the index of its range."""
    counts = lasts - firsts
    owners = np.arange(len(counts)).repeat(counts)
    return owners, np.arange(len(owners)) + (lasts - counts.cumsum())[owners]


def phasors(angles: Any) -> Any:
    """Unit complex numbers at these angles. Not every C runtime has the complex exponential."""
    return np.cos(angles) + 1j * np.sin(angles)
