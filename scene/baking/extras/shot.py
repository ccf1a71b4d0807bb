"""A rig's motion together with the scene and the world that it moved in, from which its extras are made."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from bpy.types import Scene
from mathutils import Matrix

from ....physics import CharacterSpec, VehicleSpec, World
from ....physics.arrays import Floats
from ....physics.rotations import apply
from ...blender.clock import Clock, set_frame
from ...rig.rigs import Rig
from ...simulate.actors import Actor, CharacterActor, VehicleActor
from ...simulate.simulation import keeping_frame
from ..motion import Motion, WalkMotion
from .tyres.contacts import WheelTrack, is_offset, moved, track_of


@dataclass(frozen=True)
class Shot:
    scene: Scene
    world: World  # as it stands at the last key
    motion: Motion
    head: Floats | None = None  # (keys, N, 3): the outline of a walking figure's head, in m from its feet
    all_motions: Sequence[Motion] = ()  # of the whole bake, for an extra that takes in trailers

    @property
    def rig(self) -> Rig:
        return self.motion.rig

    @property
    def actor(self) -> Actor:
        return self.motion.actor

    @property
    def walk(self) -> WalkMotion:
        assert self.motion.walk, "Only a character walks."
        return self.motion.walk

    @cached_property
    def frames(self) -> list[float]:
        return [float(frame) for frame in self.motion.times.frames]

    @property
    def frame_step(self) -> float:
        """The frames from one key to the next."""
        return self.frames[1] - self.frames[0] if len(self.frames) > 1 else 1

    @property
    def interval(self) -> float:
        """The seconds of action between two of `times.even`."""
        seconds = self.motion.times.even
        return float(seconds[1]) if len(seconds) > 1 else 1 / Clock.of(self.scene).fps

    @property
    def evened(self) -> "Shot":
        return replace(self, motion=self.motion.evened)

    @cached_property
    def tracks(self) -> list[WheelTrack]:
        return [track_of(self.motion, index) for index in range(self.motion.wheels.load.shape[1])]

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
        back, positions = self.motion.axes.transpose(0, 2, 1), self.motion.positions
        tracks = []
        for track, wheel in zip(self.tracks, self.actor.build.spec.wheels, strict=True):
            patches = apply(linear, self.in_body(apply(back, track.patches - positions))) + origins
            axles = apply(linear, apply(back, track.axles)) / self.actor.size
            tracks.append(moved(track, patches, axles, self.world, wheel.radius))
        return tracks

    def outline(self) -> Floats:
        """(N, 3) points whose hull holds the rig at rest, wheels and all, in m from the ground under it."""
        actor = self.actor
        assert isinstance(actor, CharacterActor | VehicleActor)
        return outline_of(actor.spec if isinstance(actor, CharacterActor) else actor.build.spec)

    def in_body(self, points: Floats) -> Floats:
        """From metres on the rig at rest, measured from the ground under it, to the body object's frame."""
        ground = self.actor.build.ground if isinstance(self.actor, VehicleActor) else 0.0
        return points / self.actor.size + np.array((0, 0, ground))

    def in_parent(self, points: Floats, parent: Matrix) -> Floats:
        """From the world in metres to the frame with the given world matrix."""
        affine = np.array(parent, np.float64)
        return np.linalg.solve(affine[:3, :3], (points / self.actor.unit - affine[:3, 3]).T).T


def outline_of(spec: VehicleSpec | CharacterSpec) -> Floats:
    corners = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)], np.float64)
    if isinstance(spec, CharacterSpec):
        angles = np.linspace(0, 2 * np.pi, 12, endpoint=False)
        ring = spec.radius * np.column_stack([np.cos(angles), np.sin(angles)])
        return np.array([(x, y, z) for x, y in ring for z in (0, spec.height)])
    boxes = [corners * (w.width / 2, w.radius / 2, w.radius) + w.center for w in spec.wheels]
    return np.concatenate([np.reshape(spec.hull, (-1, 3)), *boxes])
