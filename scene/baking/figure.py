"""Keys a character's armature, so that it walks as the capsule went."""

from dataclasses import replace

import numpy as np

from ...physics import rotations
from ...physics.arrays import Floats, Integers
from ...physics.gait import JointPoses, Track, animate
from ...physics.gait.skeleton import PosedSkeleton
from ...physics.gait.track import GroundSamples
from ...physics.vectors import DOWN, UP
from ..errors import SceneError
from ..figure.library import ClipLibrary
from ..figure.reading import has_figure, read_rig_figure
from ..notes import Kind, Note
from ..rig.rest_state import seal, take_over
from ..simulate.actors import CharacterActor
from .extras import Shot

MISS = 0.05  # A foot that constraints hold this many leg lengths from its place is reported.
STEEPEST_TREAD = 0.5  # A foot lies along a face whose normal has at least this Z, and level on a steeper one.


def key_figure(shot: Shot, library: ClipLibrary) -> tuple[Shot, list[Note]]:
    """The armature must be free of an earlier bake's keys. Gives the shot with its `head`, and notes."""
    actor, start = shot.actor, shot.rig.start
    if not isinstance(actor, CharacterActor) or shot.motion.background or not has_figure(start):
        return shot, []
    try:
        body, clips, notes = read_rig_figure(shot.rig, actor.size, library)
    except SceneError as error:
        return shot, [Note(str(error), Kind.SETUP, start)]
    armature, figure = body.armature, body.figure
    # The fore feet of a quadruped are on higher or lower ground than its middle.
    standing = PosedSkeleton(figure.skeleton, body.standing)
    length = (
        float(np.ptp([standing.heads(leg.foot)[0, 1] for leg in figure.legs])) if figure.legs[2:] else 0.0
    )
    even = shot.evened
    tracks = (_track(even, actor, stint, figure.leg_length + length) for stint in even.motion.stints)
    parts = [animate(figure, clips, track, start.wheelcaster.clips.plant_feet) for track in tracks]
    notes += take_over(armature.obj, bones=True)
    poses = shot.motion.at_keys(JointPoses(*map(np.concatenate, zip(*parts, strict=True))))
    armature.key(poses, shot.frames, shot.motion.jumps, [leg.foot for leg in figure.legs])
    seal(armature.obj)
    miss, bone = armature.controls.missed if armature.controls else (0.0, "")
    if miss * np.linalg.norm(standing.matrices(0)[0, :3, 0]) > MISS * figure.leg_length:
        text = (
            f'Constraints keep the bone "{bone}" of "{armature.obj.name}" from where its walk needs it. '
            "Switch them off, or bring the figure in through glTF."
        )
        notes.append(Note(text, Kind.SETUP, start))
    head = PosedSkeleton(figure.skeleton, poses).skinned(figure.head)
    return replace(shot, head=head.astype(np.float64)), notes


def _track(shot: Shot, actor: CharacterActor, keys: slice, reach: float) -> Track:
    motion, walk = shot.motion, shot.walk
    x, y, _ = motion.axes[keys, :, 0].T
    ground = _Ground(shot, keys, max(actor.spec.step_height, reach / 2), reach)
    return Track(
        shot.interval,
        ground.walked,
        np.unwrap(np.arctan2(y, x) - walk.turns[keys]),
        motion.grounded[keys],
        (actor.spec.height - walk.heights[keys]) * float(actor.spec.spheres != 1),
        ground.under,
    )


class _Ground:
    """Finds the ground as it was at each key, though the world stands as it was at the last."""

    def __init__(self, shot: Shot, keys: slice, above: float, below: float) -> None:
        self._world, self._above, self._reach = shot.world, above, above + below
        self.walked, platforms = shot.walk.walked[keys], shot.walk.platforms[keys]
        # These matrices take a place beside `walked` to the world as it is now.
        self._matrices = np.tile(np.eye(4), (len(platforms), 1, 1))
        self._matrices[:, :3, :3] = turns = rotations.about_z(shot.walk.turns[keys])
        self._matrices[:, :3, 3] = shot.motion.positions[keys] - rotations.apply(turns, self.walked)
        for matrix, platform in zip(self._matrices, platforms, strict=True):
            if platform:
                matrix[:] = platform.collider.matrix @ np.linalg.solve(platform.matrix, matrix)
        ridden = {platform.collider for platform in platforms if platform}
        self._passing = [collider for collider in shot.world.moving if collider not in ridden]

    def under(self, samples: Integers, places: Floats) -> GroundSamples:
        axes, offsets = self._matrices[samples, :3, :3], self._matrices[samples, :3, 3]
        tops = self.walked[samples, 2] + self._above
        origins = rotations.apply(axes, np.column_stack([places, tops])) + offsets
        hits = self._world.raycast_many(origins, axes @ DOWN, self._reach, exclude=self._passing)
        normals = rotations.apply(axes.transpose(0, 2, 1), hits.face_normal)
        is_tread = hits.found & (normals[:, 2] >= STEEPEST_TREAD)
        return GroundSamples(tops - hits.distance, np.where(is_tread[:, None], normals, UP))
