"""Writes a motion as F-curves."""

from collections.abc import Sequence

from mathutils import Matrix

from ..blender import animation
from ..notes import Note
from ..rig.poses import jumps
from ..rig.rest_state import seal, take_over
from .extras import lowered
from .motion import Motion


def write_keys(motion: Motion, start_matrices: Sequence[Matrix]) -> list[Note]:
    """Key the body, wheels and followers, given the start's world matrix at each frame. Returns notes."""
    binding, held, notes = motion.actor.binding, jumps(motion.poses), []
    rows = [list(binding.transforms(*pair)) for pair in zip(lowered(motion), start_matrices, strict=True)]
    for track in zip(*rows, strict=True):
        first = track[0]
        notes += take_over(first.obj)
        first.apply()
        locations, rotations = [each.location for each in track], [each.rotation for each in track]
        animation.write_rows(first.obj, "location", motion.frames, locations, held)
        animation.write_rows(first.obj, first.rotation_path, motion.frames, rotations, held)
        seal(first.obj)
    return notes
