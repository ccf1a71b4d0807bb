"""Arrays of 4×4 matrices, one for each key. They are float64, where `mathutils` has one float32 at a time."""

from typing import NamedTuple

import numpy as np

from ...physics.arrays import Floats
from ...physics.rotations import to_quaternions

SLACK = 1e-4  # the share by which a matrix may be sheared or unevenly scaled, and still count as neither


class Decomposition(NamedTuple):
    """The fields are named after the properties of an object or a pose bone that take them."""

    location: Floats
    rotation_quaternion: Floats
    scale: Floats


def inverse(matrices: Floats) -> Floats:
    try:
        return np.linalg.inv(matrices)
    except np.linalg.LinAlgError:  # Animators hide a part by scaling it to 0.
        return np.linalg.pinv(matrices)


def scaling(factor: float) -> Floats:
    return np.diag([factor, factor, factor, 1.0])


def size_of(matrix: Floats) -> float:
    """The even scale that changes volumes as much as the matrix does."""
    return float(np.cbrt(abs(np.linalg.det(matrix[:3, :3]))))


def rigid_part(matrix: Floats) -> Floats:
    """The matrix with its translation and the nearest rotation, and no scale, shear or mirroring."""
    left, _, right = np.linalg.svd(matrix[:3, :3] * [_handedness(matrix), 1, 1])
    left[:, 2] *= _handedness(left @ right)
    rigid = matrix.copy()
    rigid[:3, :3] = left @ right
    return rigid


def distortion(matrix: Floats) -> Floats:
    """The shear and uneven scale of a matrix: without them, `matrix @ inverse(this)` keeps shapes."""
    _, sizes, axes = np.linalg.svd(matrix[:3, :3])
    stretch = np.eye(4)
    if sizes[2] > 0 and sizes[0] > (1 + SLACK) * sizes[2]:
        stretch[:3, :3] = axes.T * sizes @ axes / size_of(matrix)
    return stretch


def is_sheared(matrices: Floats) -> bool:
    """Whether the axes of any of them are out of square, which a location, rotation and scale cannot hold."""
    axes, _ = _axes(matrices)
    return bool(np.abs(axes.transpose(0, 2, 1) @ axes - np.eye(3)).max() > 10 * SLACK)


def decompose(matrices: Floats) -> Decomposition:
    axes, scale = _axes(matrices)
    return Decomposition(matrices[:, :3, 3], to_quaternions(axes), scale)


def _axes(matrices: Floats) -> tuple[Floats, Floats]:
    """The unit axes, as columns, and the scale along each. A mirroring goes into the scale along X."""
    scale = np.linalg.norm(matrices[:, :3, :3], axis=1)
    scale[:, 0] *= _handedness(matrices)
    is_flat = (scale == 0).any(axis=1)[:, None, None]
    return np.where(is_flat, np.eye(3), matrices[:, :3, :3] / np.where(is_flat, 1, scale[:, None])), scale


def _handedness(matrices: Floats) -> Floats:
    return np.where(np.linalg.det(matrices[..., :3, :3]) < 0, -1.0, 1.0)
