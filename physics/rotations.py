"""Rotations in arrays, of any leading shape. Quaternions are (w, x, y, z)."""

import numpy as np

from .arrays import Floats
from .tolerances import TINY


def unit(vectors: Floats) -> Floats:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + TINY)


def to_matrices(quaternions: Floats) -> Floats:
    w, x, y, z = np.moveaxis(unit(quaternions), -1, 0)
    rows = (
        (1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)),
        (2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)),
        (2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)),
    )
    return np.moveaxis(np.array(rows), (0, 1), (-2, -1))


def to_quaternions(matrices: Floats) -> Floats:
    """Each row of the table is the quaternion times one of its parts. The longest row is the most exact."""
    (a, b, c), (d, e, f), (g, h, i) = np.moveaxis(matrices, (-2, -1), (0, 1))
    table = (
        (1 + a + e + i, h - f, c - g, d - b),
        (h - f, 1 + a - e - i, b + d, c + g),
        (c - g, b + d, 1 - a + e - i, f + h),
        (d - b, c + g, f + h, 1 - a - e + i),
    )
    rows = np.moveaxis(np.array(table), (0, 1), (-2, -1))
    longest = np.einsum("...ii->...i", rows).argmax(axis=-1)
    return unit(np.take_along_axis(rows, longest[..., None, None], -2)[..., 0, :])


def euler_quaternions(angles: Floats) -> Floats:
    """From angles about X, Y and Z, in Blender's order YXZ: a roll, then a pitch, then a yaw."""
    (cp, cr, cy), (sp, sr, sy) = (np.moveaxis(each(angles / 2), -1, 0) for each in (np.cos, np.sin))
    w, x, y, z = cp * cr, sp * cr, cp * sr, sp * sr
    return np.stack([cy * w - sy * z, cy * x - sy * y, cy * y + sy * x, cy * z + sy * w], axis=-1)


def euler_axes(angles: Floats) -> Floats:
    """From (N, 3) angles in the order YXZ, gives the turned X, Y and Z axes as the rows of (N, 3, 3)."""
    (cp, cr, cy), (sp, sr, sy) = np.cos(angles).T, np.sin(angles).T
    x = (cy * cr - sy * sp * sr, sy * cr + cy * sp * sr, -cp * sr)
    z = (cy * sr + sy * sp * cr, sy * sr - cy * sp * cr, cp * cr)
    return np.array((x, (-sy * cp, cy * cp, sp), z)).transpose(2, 0, 1)


def relative_to(quaternions: Floats, parents: Floats) -> Floats:
    """Gives the rotations that come out as these under the parents' unit quaternions."""
    w, x, y, z = np.moveaxis(parents, -1, 0)
    table = np.array(((w, -x, -y, -z), (x, w, -z, y), (y, z, w, -x), (z, -y, x, w)))
    return np.einsum("...i,ij...->...j", quaternions, table)


def aligned(quaternions: Floats, reference: Floats) -> Floats:
    """Of the two quaternions of each rotation, gives the one that blends with the reference."""
    return np.where((quaternions * reference).sum(axis=-1, keepdims=True) < 0, -quaternions, quaternions)


def about(axes: Floats, angles: Floats) -> Floats:
    """Gives the matrices of turns about unit axes."""
    halves = np.asarray(angles)[..., None] / 2
    return to_matrices(np.concatenate([np.cos(halves), axes * np.sin(halves)], axis=-1))


def about_z(angles: Floats) -> Floats:
    return about(np.array((0.0, 0.0, 1.0)), angles)


def arcs(start: Floats, end: Floats) -> Floats:
    """Gives the matrices of the shortest turns from some directions to others."""
    start, end = np.broadcast_arrays(unit(start), unit(end))
    cosines = (start * end).sum(axis=-1, keepdims=True)
    return to_matrices(np.concatenate([1 + cosines, np.cross(start, end)], axis=-1))


def apply(matrices: Floats, vectors: Floats) -> Floats:
    return (matrices @ vectors[..., None])[..., 0]
