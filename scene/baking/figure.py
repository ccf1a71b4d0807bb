"""Keys a character's armature, so that it walks as the capsule went."""

from dataclasses import replace

import numpy as np

from ...physics import rotations
from ...physics.arrays import Floats, Integers
from ...physics.gait import JointPoses, Track, animate
from ...physics.gait.skeleton import PosedSkeleton
from ...physics.gait.track import GroundSamples
from ...physics.vectors import DOWN, UP
from ..blender.clock import Clock
from ..errors import SceneError
from ..figure.clips import KINDS
from ..figure.reading import read_rig_figure
from ..notes import Kind, Note
from ..rig.rest_state import seal, take_over
from ..simulate.actors import CharacterActor
from .extras import Shot

STEEPEST_TREAD = 0.5  # A foot lies along a face whose normal has at least this Z, and level on a steeper one.


def key_figure(shot: Shot) -> tuple[Shot, list[Note]]:
    """The armature must be free of an earlier bake's keys. Gives the shot with its `head`, and notes."""
    actor, settings = shot.actor, shot.rig.start.wheelcaster.clips
    if not isinstance(actor, CharacterActor) or not any(getattr(settings, kind) for kind in KINDS):
        return shot, []
    try:
        armature, figure, clips, notes = read_rig_figure(shot.rig, actor.size, Clock.of(shot.scene).fps)
    except SceneError as error:
        return shot, [Note(str(error), Kind.SETUP, shot.rig.start)]
    tracks = (_track(shot, actor, stint, figure.leg_length) for stint in shot.motion.stints)
    parts = [animate(figure, clips, track, settings.plant_feet) for track in tracks]
    notes += take_over(armature.obj, bones=True)
    poses = JointPoses(*map(np.concatenate, zip(*parts, strict=True)))
    armature.key(poses, shot.frames, shot.motion.jumps)
    seal(armature.obj)
    head = PosedSkeleton(figure.skeleton, poses).skinned(figure.head)
    return replace(shot, head=head.astype(np.float64)), notes


def _track(shot: Shot, actor: CharacterActor, keys: slice, leg_length: float) -> Track:
    motion, walk = shot.motion, shot.walk
    x, y, _ = motion.axes[keys, :, 0].T
    ground = _Ground(shot, keys, max(actor.spec.step_height, leg_length / 2), leg_length)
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
