"""The eye, chase and on-board cameras."""

from collections.abc import Sequence
from itertools import cycle
from math import atan2, cos, hypot, pi, radians, remainder, tau

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Euler, Matrix, Vector

from .....physics import Sphere
from .....physics.arrays import Floats
from .....physics.filters import blur, smooth_below
from ....blender import animation
from ....notes import Note
from ....rig.rest_state import seal, take_over
from ....simulate.actors import VehicleActor
from ..objects import new_object
from ..shot import Shot
from . import walkthrough
from .aiming import Look, direction, facing, look_of, trail

STAIR_BLUR = 0.15  # s over which an eye's height is averaged while on the ground
CROUCH_BLUR = 0.06  # s, likewise for crouching and standing up
BOUNCE_BLUR = 0.25  # s over which the chase camera averages the height of its subject
SLOPE_BLUR = 0.3  # s, likewise for the slope that it drives on
DODGE_BLUR = 0.15  # s over which the chase camera moves in to pass scenery
TURN_LAG = 0.45  # s by which the chase camera trails a turn, so that a drift is seen from the side
EYE_DROP = 0.5  # from the top of the head to the eyes, in radii of the body
EYE_CLIP = 0.66  # in radii: far enough to hide a figure's own head, near enough not to cut into a wall
HEAD = 0.5  # in radii: the head of a model that is only carried is taken to reach this far from its axis
HEAD_ROOM = 0.05  # in radii, from the front of the head to where the camera clips
SLIDE_BLUR = 0.4  # s over which the eye camera slides forward to keep that room
AIM_HEIGHT = 0.8  # where the chase camera looks, in heights of the rig
CLEARANCE = 0.15  # how far the chase camera stays from scenery, in heights of the rig
FAR_CLIP = 2000.0  # m


def make_eye(shot: Shot) -> Object:
    return _camera(shot, "Eye Camera", 24, EYE_CLIP * _radius(shot), shot.rig.start)


def make_chase(shot: Shot) -> Object:
    return _camera(shot, "Chase Camera", 30, CLEARANCE / 2 * _height(shot), shot.rig.start)


def make_onboard(shot: Shot) -> Object:
    """Just above the front of the roof, looking over the bonnet."""
    outline, height = shot.outline(), _height(shot)
    camera = _camera(shot, "On-Board Camera", 20, 0.02 * height, shot.rig.body)
    roof_front = outline[outline[:, 2] > 0.85 * height, 1].min()
    camera.location = shot.in_body(np.array((0, roof_front, 1.06 * height)))
    camera.rotation_euler = facing(0, radians(-8))
    return camera


def key_eye(camera: Object, shot: Shot) -> list[Note]:
    """Keys the eye's place and gaze. Its height is smoothed on the ground, but not in a jump or a fall."""
    motion, places = shot.motion, shot.motion.positions.copy()
    if is_walkthrough := walkthrough.applies_to(shot):
        places = walkthrough.glide(shot)
    else:
        stretches = list(zip(motion.resets, motion.grounded, strict=True))
        smoothed = blur(places[:, 2], STAIR_BLUR / shot.interval, stretches)
        places[:, 2] = np.where(motion.grounded, smoothed, places[:, 2])
    heights = blur(shot.walk.heights, CROUCH_BLUR / shot.interval, [0] * len(places))
    places[:, 2] += heights - EYE_DROP * _radius(shot)
    looks = np.transpose(walkthrough.gaze(shot, places)) if is_walkthrough else shot.walk.looks
    if is_walkthrough or shot.head is not None:
        places = _past_the_head(shot, places, np.array([direction(*look) for look in looks]))
    return _key(camera, shot, places, looks.tolist())


def _past_the_head(shot: Shot, eyes: Floats, ways: Floats) -> Floats:
    """Slides the camera forward until it clips the head away, though the figure leans or is ahead of it."""
    feet, clip = shot.motion.positions, EYE_CLIP * _radius(shot)
    if shot.head is None:
        depths = ((feet - eyes) * ways)[:, :2].sum(axis=1) + HEAD * _radius(shot)
    else:
        head = shot.head @ shot.motion.axes.transpose(0, 2, 1) + (feet - eyes)[:, None]
        depths = np.einsum("tnk,tk->tn", head, ways).max(axis=1)
    spare, sigma = HEAD_ROOM * _radius(shot), SLIDE_BLUR / shot.interval
    slides = -smooth_below(np.minimum(clip - depths - spare, 0), sigma)
    # It stops short of clipping a wall that the character stands at.
    room = shot.world.raycast_many(eyes, ways, slides + clip + spare).distance - clip - spare
    return eyes + ways * (slides + smooth_below(np.clip(room - slides, -slides, 0), sigma))[:, None]


def key_chase(camera: Object, shot: Shot) -> list[Note]:
    settings = shot.rig.start.wheelcaster.delivery
    whole = np.vstack([shot.outline(), *(shot.actor.towed if isinstance(shot.actor, VehicleActor) else ())])
    height = float(whole[:, 2].max())
    length = max(np.ptp(whole[:, 1]), height)
    stints, aims = shot.motion.resets, shot.motion.positions.copy()
    aims[:, 2] = blur(aims[:, 2], BOUNCE_BLUR / shot.interval, stints) + AIM_HEIGHT * height
    behind, above = settings.chase_distance * length, (settings.chase_height - AIM_HEIGHT) * height
    if shot.rig.is_vehicle:
        # Going downhill, the road behind is higher, and a level boom would run into it.
        noses = [look_of(rotation) for rotation in shot.motion.rotations.tolist()]
        slopes = blur(np.array([nose.pitch for nose in noses]), SLOPE_BLUR / shot.interval, stints)
        headings, pitches = _trailing_headings(shot, noses), np.minimum(slopes, slopes / 2)
    else:
        headings, pitches = shot.walk.looks.T
    pitches = np.clip(pitches - atan2(above, behind), -pi / 2, pi / 2)
    backward = -np.array([direction(*look) for look in zip(headings, pitches, strict=True)])
    reach = _free_reach(shot, aims, backward, hypot(behind, above))
    return _key(camera, shot, aims + backward * reach[:, None], list(zip(headings, pitches, strict=True)))


def _camera(shot: Shot, label: str, lens: float, near: float, parent: Object) -> Object:
    data, unit = bpy.data.cameras.new(label), shot.actor.unit
    data.lens, data.clip_start, data.clip_end = lens, near / unit, FAR_CLIP / unit
    data.display_size = _height(shot) / shot.actor.size / 4
    return new_object(shot.rig, label, data, parent)


def _height(shot: Shot) -> float:
    return float(shot.outline()[:, 2].max())


def _radius(shot: Shot) -> float:
    return float(shot.outline()[:, 0].max())


def _trailing_headings(shot: Shot, noses: Sequence[Look]) -> Floats:
    headings, heading = [], 0.0
    for nose, is_cut in zip(noses, [True, *shot.motion.jumps[:-1]], strict=True):
        lag = remainder(nose.heading - heading, tau)
        if not is_cut:
            # A vehicle that points up or down has no heading worth following.
            heading += (lag - trail(lag, 0.0, shot.interval, TURN_LAG)) * cos(nose.pitch)
        else:
            heading += lag
        headings.append(heading)
    return np.array(headings)


def _free_reach(shot: Shot, aims: Floats, directions: Floats, wanted: float) -> Floats:
    """How far the camera can back away from each aim. It starts to move in before scenery gets between."""
    ball = Sphere(CLEARANCE * _height(shot))
    moving = list(shot.world.moving)  # These stand as at the last frame, so they are left out.
    hits = (
        shot.world.sweep(ball, aim, way, wanted, exclude=moving)
        for aim, way in zip(aims, directions, strict=True)
    )
    free = np.array([max(hit.distance, ball.radius) if hit else wanted for hit in hits])
    return smooth_below(free, DODGE_BLUR / shot.interval)


def _key(camera: Object, shot: Shot, places: Floats, gazes: Sequence[tuple[float, float]]) -> list[Note]:
    """Keys world places in metres, and (heading, pitch) pairs, under the start object."""
    notes = take_over(camera)
    camera.parent, camera.matrix_parent_inverse, camera.rotation_mode = shot.rig.start, Matrix(), "XYZ"
    rows, angles = [], Euler()
    for place, gaze, start in zip(places, gazes, cycle(shot.motion.start_matrices)):
        angles = (start.to_quaternion().inverted() @ facing(*gaze).to_quaternion()).to_euler("XYZ", angles)
        rows.append((*Vector(shot.in_parent(place, start)), *angles))
    for path, values in zip(("location", "rotation_euler"), np.hsplit(np.array(rows), 2), strict=True):
        animation.write_rows(camera, path, shot.frames, values, shot.motion.jumps)
    seal(camera)
    return notes
