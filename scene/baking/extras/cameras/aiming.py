"""Headings, and how a camera trails them. The view of a live drive uses these, one redraw at a time."""

from math import asin, atan2, cos, exp, expm1, pi, sin
from typing import NamedTuple

from mathutils import Euler

from .....physics import vectors
from .....physics.vectors import Quat, Vec3


class Look(NamedTuple):
    heading: float  # rad; 0 is toward -Y, and it grows to the left
    pitch: float  # rad, upward


def look_of(rotation: Quat) -> Look:
    """Where the nose of a rig points."""
    x, y, z = vectors.rotate(rotation, (0.0, -1.0, 0.0))
    return Look(atan2(x, -y), asin(min(max(z, -1.0), 1.0)))


def direction(heading: float, pitch: float) -> Vec3:
    return (sin(heading) * cos(pitch), -cos(heading) * cos(pitch), sin(pitch))


def facing(heading: float, pitch: float) -> Euler:
    """The rotation of a camera, which looks along its -Z."""
    return Euler((pi / 2 + pitch, 0, pi + heading))


def trail(lag: float, moved: float, seconds: float, time: float) -> float:
    """How far a follower is behind, after its target has `moved` at an even pace for `seconds`.

    The lag obeys dlag/dt = speed - lag / time. Solving that exactly gives the same view at any redraw rate.
    """
    share = seconds / time
    return lag * exp(-share) + moved * (-expm1(-share) / share if share else 1.0)
