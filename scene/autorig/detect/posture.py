"""Tells how a model is tipped: on its end or side, if its file has another up axis, or on its drawbar."""

from dataclasses import replace
from math import cos, pi, radians, sin

import numpy as np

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
_PITCHES = (radians(1), radians(25))  # A trailer that rests on its nose or tail is tipped by between these.
_ALIGNED = radians(0.5)  # Faces that are square to each other within this count as one direction.
_BOXY = 0.4  # This share of the area that faces along the trailer or up must agree on the pitch.


def levelled(model: Islands, layout: WheelLayout, body: Array) -> WheelLayout:
    """One axle leaves the pitch open, so the frame is turned about it to suit the floor and the walls."""
    normals = (area_vectors(model.vertices, model.triangles[body]) @ layout.axes.T)[:, 1:]
    areas, pitches = lengths(normals), (np.arctan2(normals[:, 1], normals[:, 0]) + pi / 4) % (pi / 2) - pi / 4
    order = np.argsort(pitches)
    pitches, sums = pitches[order], np.r_[0, np.cumsum(areas[order])]
    firsts, ends = (np.searchsorted(pitches, pitches + side * _ALIGNED) for side in (-1, 1))
    best = int((agreeing := sums[ends] - sums[firsts]).argmax())
    pitch = float(pitches[np.searchsorted(sums, (sums[firsts[best]] + sums[ends[best]]) / 2) - 1])
    if agreeing[best] < _BOXY * sums[-1] or not _PITCHES[0] < abs(pitch) < _PITCHES[1]:
        return layout
    axes = np.array([[1, 0, 0], [0, cos(pitch), sin(pitch)], [0, -sin(pitch), cos(pitch)]]) @ layout.axes
    return replace(layout, axes=axes, origin=layout.origin + layout.radii.mean() * (layout.axes[2] - axes[2]))
