"""The eye camera of a character that follows a path."""

import numpy as np
from bpy.types import Object

from .....physics import rotations
from .....physics.arrays import Floats
from .....physics.cameras import walkthrough
from .....physics.filters import runs
from ....blender.clock import set_frame
from ....blender.evaluation import unless_deleted
from ....blender.movement import may_move
from ....simulate.actors import CharacterActor
from ....simulate.simulation import keeping_frame
from ..shot import Shot

AT_MARK = 0.1  # A character is at a mark while it is within this many of its radii along the path.


def applies_to(shot: Shot) -> bool:
    return shot.actor.follower is not None and shot.rig.start.wheelcaster.character.walkthrough


def glide(shot: Shot, interval: float) -> Floats:
    """Gives the eased place of the feet at each frame. What platforms do to it is not eased."""
    assert isinstance(shot.actor, CharacterActor)
    walked, grounded, radius = shot.walk.walked, shot.motion.grounded, shot.actor.spec.radius
    eased = [
        walkthrough.glide(walked[stint], grounded[stint], interval, radius) for stint in shot.motion.stints
    ]
    turns = rotations.about_z(shot.walk.turns)
    return shot.motion.positions + rotations.apply(turns, np.concatenate(eased) - walked)


def gaze(shot: Shot, eyes: Floats, interval: float) -> walkthrough.Gaze:
    """It looks ahead along the path, turned by the Look setting, unless Look has keys to follow."""
    actor = shot.actor
    assert isinstance(actor, CharacterActor) and actor.follower and actor.course
    headings, pitches = shot.walk.looks.T.copy()
    distances, itinerary = shot.walk.progress, actor.follower.itinerary
    if not actor.free_look:
        feet, grounded = shot.motion.positions, shot.motion.grounded
        for stint in shot.motion.stints:
            own = (distances[stint], feet[stint], grounded[stint], interval, actor.spec.height)
            ahead = walkthrough.look_ahead(itinerary, *own)
            headings[stint] = ahead.headings + actor.inputs.yaw
            pitches[stint] += ahead.pitches
    sights = []
    for mark, settings in zip(actor.course.marks, shot.rig.start.wheelcaster.follow.marks, strict=False):
        gaps = np.abs(distances - itinerary.distances[itinerary.marks.index(mark)])
        if (target := unless_deleted(settings.look_at)) and gaps.min() < 2 * actor.spec.radius:
            samples = runs(gaps <= gaps.min() + AT_MARK * actor.spec.radius)[0]
            sights.append(walkthrough.Sight(samples, _places(shot, target) - eyes))
    return walkthrough.look_at(walkthrough.Gaze(np.unwrap(headings), pitches), sights, interval)


def _places(shot: Shot, target: Object) -> Floats:
    places = []
    with keeping_frame(shot.scene):
        for frame in shot.frames if may_move(target) else shot.frames[:1]:
            set_frame(shot.scene, frame)
            places.append(target.matrix_world.translation[:])
    return np.array(places, np.float64) * shot.actor.unit
