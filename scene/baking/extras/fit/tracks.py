"""Where a rig is shown at each key: from its motion during a bake, and else from its keys as they play."""

from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from bpy.types import Depsgraph, Scene

from .....physics.arrays import Flags, Floats, Integers
from ....blender.scratch import ScratchScene
from ....blender.time_map import TimeMap
from ....errors import SceneError
from ....rig import specs
from ....rig.body_shape import with_surface
from ....rig.rigs import Rig
from ....rig.visibility import HIDDEN
from ....simulate.actors import VehicleActor
from ....simulate.playback import JUMP_LENGTH, JUMP_RATIO
from ...motion import Motion
from ..tyres.contacts import is_offset


@dataclass(frozen=True, eq=False)
class RigTrack:
    """All is in metres. The rig's own frame has its origin on the ground."""

    rig: Rig
    size: float  # of a unit of the body's frame
    build: specs.VehicleBuild | None  # A character has none.
    frames: Floats
    positions: Floats
    axes: Floats
    shown: Flags
    jumps: Flags
    hubs: Floats  # (keys, wheels, 3) in the world
    axles: Floats  # the same: the unit direction of each

    @cached_property
    def nexts(self) -> Integers:
        keys = np.arange(len(self.frames))
        return np.minimum(keys + ~self.jumps, keys[-1])

    @property
    def tyre_edges(self) -> Floats:
        """(keys, wheels, 2, 3): both ends of each hub."""
        widths = [wheel.width for wheel in self.build.spec.wheels] if self.build else []
        return self.hubs[:, :, None] + self.axles[:, :, None] * np.outer(widths, (-0.5, 0.5))[..., None]

    def frame_at(self, key: float) -> float:
        return float(np.interp(key, np.arange(len(self.frames)), self.frames))


def read_tracks(
    scene: Scene,
    depsgraph: Depsgraph,
    rigs: Sequence[Rig],
    motions: Sequence[Motion] = (),
    others: Sequence[Rig] = (),
) -> dict[Rig, RigTrack]:
    """Call it within `reading_parts`. Any of the `others` that is broken is left out."""
    known = {each.rig: each for each in motions if isinstance(each.actor, VehicleActor)}
    tracks, builds = {}, {}
    for rig in dict.fromkeys([*rigs, *others]):
        if rig in known and not is_offset(rig.body):
            tracks[rig] = _of_motion(known[rig])
            continue
        with nullcontext() if rig in rigs else suppress(SceneError):
            builds[rig] = specs.read_vehicle(scene, rig, depsgraph) if rig.is_vehicle else None
    if builds:
        time_map, step = TimeMap.of(scene), 1 / scene.wheelcaster.keys_per_frame
        frames = (
            motions[0].times.frames if motions else np.arange(time_map.first, time_map.last + step / 2, step)
        )
        tracks |= {
            each.rig: each for each in _of_keys(scene, depsgraph, list(builds), list(builds.values()), frames)
        }
    return tracks


def _of_motion(motion: Motion) -> RigTrack:
    assert isinstance(motion.actor, VehicleActor)
    axes, (_, lean, turn) = motion.axes, motion.wheels.angles.transpose(2, 0, 1)
    axles = np.stack([np.cos(lean) * np.cos(turn), np.cos(lean) * np.sin(turn), -np.sin(lean)], axis=2)
    hubs, axles = (each @ axes.transpose(0, 2, 1) for each in (motion.wheels.centers, axles))
    poses = motion.positions, axes, ~motion.hidden, motion.jumps, hubs + motion.positions[:, None], axles
    return RigTrack(motion.rig, motion.actor.size, motion.actor.build, motion.times.frames, *poses)


def _of_keys(
    scene: Scene,
    depsgraph: Depsgraph,
    rigs: Sequence[Rig],
    builds: Sequence[specs.VehicleBuild | None],
    frames: Floats,
) -> list[RigTrack]:
    """The keys are played in a scratch scene, so the user's keeps its frame."""
    matrices: list[list[object]] = [[] for _ in rigs]
    shown = np.ones((len(rigs), len(frames)), bool)
    with ScratchScene(scene, 0) as scratch:
        members = [
            [
                scratch.add(obj)
                for obj in (rig.body, *(each.caster for each in (build.mounts if build else ())))
            ]
            for rig, build in zip(rigs, builds, strict=True)
        ]
        for key, frame in enumerate(frames.tolist()):
            graph = scratch.evaluate(frame)
            for index, own in enumerate(members):
                matrices[index].append([obj.evaluated_get(graph).matrix_world.copy() for obj in own])
                shown[index, key] = not own[0].evaluated_get(graph).get(HIDDEN)
    tracks = []
    for rig, build, rows, is_shown in zip(rigs, builds, matrices, shown, strict=True):
        table, size = np.array(rows, np.float64)[:, :, :3], specs.metres_per_unit(scene, rig)
        axes, places = table[..., :3], table[..., 3] * scene.unit_settings.scale_length
        axes = axes / np.linalg.norm(axes, axis=2, keepdims=True)
        positions = places[:, 0] + axes[:, 0, :, 2] * (build.ground * size if build else 0.0)
        if build:
            spec = with_surface(rig, build.spec, size, build.ground, depsgraph)
            build = specs.VehicleBuild(spec, build.mounts, build.ground)
        steps = np.pad(np.linalg.norm(np.diff(positions, axis=0), axis=1), (1, 2))
        jumps = steps[1:-1] > JUMP_RATIO * np.maximum(steps[:-2], steps[2:]) + JUMP_LENGTH
        jumps[:-1] |= ~is_shown[1:]
        wheels = places[:, 1:], axes[:, 1:, :, 0]
        tracks.append(RigTrack(rig, size, build, frames, positions, axes[:, 0], is_shown, jumps, *wheels))
    return tracks
