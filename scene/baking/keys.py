"""Writes a motion as F-curves."""

from collections.abc import Sequence

import numpy as np
from mathutils import Matrix

from .. import animation
from ..ownership import take_over
from .motion import Motion


def write_keys(motion: Motion, start_matrices: Sequence[Matrix]) -> list[str]:
    """Key the body, wheels and followers, given the start's world matrix at each frame. Returns notes."""
    puppet, jumps, notes = motion.actor.puppet, motion.jumps(), []
    rows = [list(puppet.transforms(*pair)) for pair in zip(motion.poses, start_matrices, strict=True)]
    for track in zip(*rows, strict=True):
        first = track[0]
        notes += take_over(first.obj)
        first.apply()
        rotations = np.array([transform.rotation for transform in track])
        if first.rotation_mode == "QUATERNION":
            # q and -q are one rotation, but blending from one to the other is a flip.
            agrees = np.einsum("ij,ij->i", rotations[1:], rotations[:-1]) >= 0
            rotations[1:] *= np.cumprod(np.where(agrees, 1.0, -1.0))[:, None]
        locations = np.array([transform.location for transform in track])
        for data_path, columns in (("location", locations.T), (first.rotation_path, rotations.T)):
            for index, values in enumerate(columns):
                animation.write_curve(first.obj, data_path, index, motion.frames, values, jumps)
    return notes
