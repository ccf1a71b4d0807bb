"""Where a character's eyes are and look. A bake stores that, so that its cameras need no simulation."""

from base64 import b64encode
from dataclasses import replace
from typing import Any

import numpy as np

from .....physics.arrays import Floats
from .....physics.cameras.moves import looks_along, ways_of
from .....physics.filters import blur, resampled, smooth_below
from .....physics.rotations import aligned
from ..shot import Shot
from . import walkthrough
from .footage import evened

STAIR_BLUR = 0.15  # s over which an eye's height is averaged while on the ground
CROUCH_BLUR = 0.06  # s, likewise for crouching and standing up
EYE_DROP = 0.5  # from the top of the head to the eyes, in radii of the body
EYE_CLIP = 0.66  # in radii: far enough to hide a figure's own head, near enough not to cut into a wall
HEAD = 0.5  # in radii: the head of a model that is only carried is taken to reach this far from its axis
HEAD_ROOM = 0.05  # in radii, from the front of the head to where the camera clips
SLIDE_BLUR = 0.4  # s over which the eye camera slides forward to keep that room


def store_sight(shot: Shot) -> None:
    """Its columns are those that `Footage.sight` reads."""
    motion, (even, interval) = shot.motion, evened(shot.motion.times.seconds)
    steady = shot if even is motion.times.seconds else _resampled(shot, even)
    places, looks = _eyes(steady, interval)
    rows = np.column_stack([places - steady.motion.positions, np.unwrap(looks, axis=0)])
    rows = resampled(rows, even, motion.times.seconds, steady.motion.jumps)
    table = np.column_stack([motion.times.frames, rows, shot.walk.looks])
    table[:, [4, 6]] = np.unwrap(table[:, [4, 6]] - looks_along(-motion.axes[:, :, 1])[:, :1], axis=0)
    shot.rig.body.wheelcaster.rest.sight = b64encode(table.astype("<f4").tobytes()).decode()


def _resampled(shot: Shot, even: Floats) -> Shot:
    """Only what the eyes depend on."""
    motion, walk, times = shot.motion, shot.walk, shot.motion.times

    def of(values: Any) -> Any:
        return resampled(values, times.seconds, even, motion.jumps)

    walk = walk._replace(looks=np.unwrap(walk.looks, axis=0))
    walk = walk._replace(
        **{name: of(getattr(walk, name)) for name in ("heights", "looks", "progress", "walked", "turns")}
    )
    rows = {name: of(getattr(motion, name)) for name in ("positions", "grounded", "hidden", "resets")}
    turns = of(aligned(motion.rotations, motion.rotations[0]))
    evenly = replace(
        motion,
        times=times._replace(frames=of(times.frames), seconds=even),
        walk=walk,
        rotations=turns,
        **rows,
    )
    return replace(shot, motion=evenly, head=None if shot.head is None else of(shot.head))


def _eyes(shot: Shot, interval: float) -> tuple[Floats, Floats]:
    """Their places and looks. Their height is smoothed on the ground, but not in a jump or a fall."""
    motion, places, radius = shot.motion, shot.motion.positions.copy(), shot.outline()[:, 0].max()
    if is_walkthrough := walkthrough.applies_to(shot):
        places = walkthrough.glide(shot, interval)
    else:
        stretches = list(zip(motion.resets, motion.grounded, strict=True))
        smoothed = blur(places[:, 2], STAIR_BLUR / interval, stretches)
        places[:, 2] = np.where(motion.grounded, smoothed, places[:, 2])
    heights = blur(shot.walk.heights, CROUCH_BLUR / interval, [0] * len(places))
    places[:, 2] += heights - EYE_DROP * radius
    looks = np.transpose(walkthrough.gaze(shot, places, interval)) if is_walkthrough else shot.walk.looks
    if is_walkthrough or shot.head is not None:
        places = _past_the_head(shot, places, ways_of(*looks.T), radius, SLIDE_BLUR / interval)
    return places, looks


def _past_the_head(shot: Shot, eyes: Floats, ways: Floats, radius: float, sigma: float) -> Floats:
    """Slides the camera forward until it clips the head away, though the figure leans or is ahead of it."""
    feet, clip, spare = shot.motion.positions, EYE_CLIP * radius, HEAD_ROOM * radius
    if shot.head is None:
        depths = ((feet - eyes) * ways)[:, :2].sum(axis=1) + HEAD * radius
    else:
        head = shot.head @ shot.motion.axes.transpose(0, 2, 1) + (feet - eyes)[:, None]
        depths = np.einsum("tnk,tk->tn", head, ways).max(axis=1)
    slides = -smooth_below(np.minimum(clip - depths - spare, 0), sigma)
    # It stops short of clipping a wall that the character stands at.
    room = shot.world.raycast_many(eyes, ways, slides + clip + spare).distance - clip - spare
    return eyes + ways * (slides + smooth_below(np.clip(room - slides, -slides, 0), sigma))[:, None]
