"""All that the extras are made from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from bpy.types import Scene
from mathutils import Matrix, Quaternion

from ....physics import World
from ...blender.clock import Clock, set_frame
from ...rig.poses import Pose
from ...rig.rigs import Rig
from ...simulate.actors import Actor, CharacterActor, VehicleActor
from ...simulate.simulation import keeping_frame
from ..motion import Motion
from .tyre_contacts import Floats, WheelTrack, is_offset, moved, track_of, turned

__all__ = ["Floats", "Shot"]


@dataclass(frozen=True)
class Shot:
    """One rig's simulated motion: a pose, and the start object's world matrix, at each of `frames`."""

    scene: Scene
    world: World
    actor: Actor
    frames: Sequence[float]
    poses: Sequence[Pose]
    start_matrices: Sequence[Matrix]
    head: Floats | None = (
        None  # (poses, N, 3). This outline of a walking figure's head is in m from its feet.
    )
    leader: Motion | None = None  # as on `Motion`

    @property
    def rig(self) -> Rig:
        return self.actor.rig

    @property
    def frame_step(self) -> float:
        """The frames from one pose to the next."""
        return self.frames[1] - self.frames[0] if len(self.frames) > 1 else 1

    @property
    def interval(self) -> float:
        """The seconds from one pose to the next."""
        return self.frame_step / Clock.of(self.scene).fps

    @cached_property
    def rotations(self) -> Floats:
        """The body's 3×3 matrix at each pose."""
        return np.array([Quaternion(pose.rotation).to_matrix() for pose in self.poses], np.float64)

    @cached_property
    def tracks(self) -> list[WheelTrack]:
        return [track_of(self.poses, self.rotations, index) for index in range(len(self.poses[0].wheels))]

    @cached_property
    def shown_tracks(self) -> list[WheelTrack]:
        """The tracks as the user's offsets on the body move them. Read it once the body is keyed."""
        if not (isinstance(self.actor, VehicleActor) and is_offset(self.rig.body)):
            return self.tracks
        shown = np.empty((len(self.frames), 4, 4))
        with keeping_frame(self.scene):
            for index, frame in enumerate(self.frames):
                set_frame(self.scene, frame)
                shown[index] = self.rig.body.matrix_world
        linear, origins = shown[:, :3, :3] * self.actor.unit, shown[:, :3, 3] * self.actor.unit
        back, positions = self.rotations.transpose(0, 2, 1), np.array([pose.position for pose in self.poses])
        tracks = []
        for track, wheel in zip(self.tracks, self.actor.build.spec.wheels, strict=True):
            patches = turned(linear, self.in_body(turned(back, track.patches - positions))) + origins
            axles = turned(linear, turned(back, track.axles)) / self.actor.size
            tracks.append(moved(track, patches, axles, self.world, wheel.radius))
        return tracks

    def outline(self) -> Floats:
        """(N, 3) points whose hull holds the rig at rest, wheels and all, in m from the ground under it."""
        actor = self.actor
        corners = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)], np.float64)
        if isinstance(actor, CharacterActor):
            angles = np.linspace(0, 2 * np.pi, 12, endpoint=False)
            ring = actor.spec.radius * np.column_stack([np.cos(angles), np.sin(angles)])
            return np.array([(x, y, z) for x, y in ring for z in (0, actor.spec.height)])
        assert isinstance(actor, VehicleActor)
        spec = actor.build.spec
        boxes = [corners * (w.width / 2, w.radius / 2, w.radius) + w.center for w in spec.wheels]
        return np.concatenate([np.reshape(spec.hull, (-1, 3)), *boxes])

    def in_body(self, points: Floats) -> Floats:
        """From the frame of `outline` to that of the body object."""
        ground = self.actor.build.ground if isinstance(self.actor, VehicleActor) else 0.0
        return points / self.actor.size + np.array((0, 0, ground))

    def in_parent(self, points: Floats, parent: Matrix) -> Floats:
        """From the world in metres to the frame with the given world matrix."""
        affine = np.array(parent, np.float64)
        return np.linalg.solve(affine[:3, :3], (points / self.actor.unit - affine[:3, 3]).T).T.astype(
            np.float64
        )
