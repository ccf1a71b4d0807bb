"""Tells how a model is tipped: on its end or side, if its file has another up axis, or on its drawbar."""

from dataclasses import replace
from math import cos, pi, sin

import numpy as np

from . import tolerances as tol
from .islands import Array, Islands, area_vectors, lengths
from .layout import WheelLayout

# Each of these rotations takes Z to a level axis of the world.
TIPPINGS = tuple(
    np.array(rows, float)
    for rows in (
        ((1, 0, 0), (0, 0, -1), (0, 1, 0)),
        ((1, 0, 0), (0, 0, 1), (0, -1, 0)),
        ((0, 0, 1), (0, 1, 0), (-1, 0, 0)),
        ((0, 0, -1), (0, 1, 0), (1, 0, 0)),
    )
)


def levelled(model: Islands, layout: WheelLayout, body: Array) -> WheelLayout:
    """One axle leaves the pitch open, so the frame is turned about it to suit the floor and the walls."""
    normals = (area_vectors(model.vertices, model.triangles[body]) @ layout.axes.T)[:, 1:]
    areas, pitches = lengths(normals), (np.arctan2(normals[:, 1], normals[:, 0]) + pi / 4) % (pi / 2) - pi / 4
    order = np.argsort(pitches)
    pitches, sums = pitches[order], np.r_[0, np.cumsum(areas[order])]
    firsts, ends = (np.searchsorted(pitches, pitches + side * tol.ALIGNED) for side in (-1, 1))
    best = int((agreeing := sums[ends] - sums[firsts]).argmax())
    pitch = float(pitches[np.searchsorted(sums, (sums[firsts[best]] + sums[ends[best]]) / 2) - 1])
    if agreeing[best] < tol.BOXY * sums[-1] or not tol.PITCHES[0] < abs(pitch) < tol.PITCHES[1]:
        return layout
    axes = np.array([[1, 0, 0], [0, cos(pitch), sin(pitch)], [0, -sin(pitch), cos(pitch)]]) @ layout.axes
    return replace(layout, axes=axes, origin=layout.origin + layout.radii.mean() * (layout.axes[2] - axes[2]))
