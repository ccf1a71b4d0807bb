"""Writes finished motions into the file: the keys of each rig's objects, its figure and its extras."""

from collections.abc import Sequence

import bpy
from bpy.types import Scene

from ...physics import World
from ..blender import animation, rigid_bodies
from ..blender.clock import Clock
from ..blender.hierarchy import indexed
from ..figure.library import ClipLibrary
from ..notes import Note
from ..rig.poses import TransformTrack
from ..rig.rest_state import hand_back, seal, take_over
from ..rig.riding import with_rider
from ..rig.rigs import Rig, descendants
from . import extras
from .crowd import key_people, write_thinned
from .extras import collider
from .figure import key_figure
from .layers import under_layers
from .motion import Motion
from .rider import crank_transforms, pose_rider


def write_motions(scene: Scene, world: World, motions: Sequence[Motion]) -> list[Note]:
    """Call it within `reading_rigs`. Every transform is worked out before the first is written."""
    transforms = [transforms_of(motion) for motion in motions]
    shots, notes = [extras.Shot(scene, world, motion) for motion in motions], list[Note]()
    with indexed():
        members = [obj for motion in motions for obj in with_rider(motion.rig.start)]
        # An earlier bake may have keyed a figure, or an object that is no longer a wheel.
        held = [
            obj for motion in motions for obj in descendants(motion.rig.body) if obj.wheelcaster.rest.held
        ]
    moving = {each.obj for own in transforms for each in own}
    library = ClipLibrary(Clock.of(scene).fps)
    with under_layers(members, notes):
        notes += [note for obj in held if obj not in moving for note in hand_back(obj)]
        notes += extras.prepare(shots)
        walked, more = key_people(scene, world, motions, library)
        notes += more
        for index, motion in enumerate(motions):
            notes += write_keys(
                motion, transforms_of(walked[motion]) if motion in walked else transforms[index]
            )
            shots[index], more = key_figure(shots[index], library)
            notes += more + pose_rider(motion.rig, library, shots[index], transforms[index])
        notes += extras.deliver(shots)
        for obj in filter(animation.action_of, moving):  # Channels are in the same actions.
            seal(obj)
    return notes + extras.deliver_traces(shots)


def transforms_of(motion: Motion) -> list[TransformTrack]:
    """Those of the body, and then of all that moves on it."""
    binding, path = motion.actor.binding, (motion.positions, motion.rotations)
    body = binding.body_transforms([motion.rig.body], *path, motion.start_matrices)
    if motion.background:
        return [body, *motion.background.transforms, *crank_transforms(motion)]
    return [body, *binding.part_transforms(*path, extras.lowered(motion)), *crank_transforms(motion)]


def write_keys(motion: Motion, transforms: Sequence[TransformTrack]) -> list[Note]:
    """A rig of the background gets no keys where a value stays the same, and its wheels not even a curve."""
    frames, notes = motion.times.frames, []
    for each in transforms:
        sparse = animation.write_changes if each.obj == motion.rig.body else animation.write_unless_constant
        write = (write_thinned if motion.walk else sparse) if motion.background else animation.write_curve
        notes += take_over(each.obj)
        each.apply()
        for data_path, rows in (("location", each.locations), (each.rotation_path, each.rotations)):
            animation.write_rows(each.obj, data_path, frames, rows, motion.jumps, write)
    return notes


def clear_keys(rigs: Sequence[Rig]) -> list[Note]:
    """Undoes `write_motions`. A rider stays seated."""
    scene, had_collider = bpy.context.scene, any(rig.start.wheelcaster.delivery.made.collider for rig in rigs)
    notes = extras.withdraw(rigs)
    with indexed():
        parts = [part for rig in rigs for part in (rig.body, *descendants(rig.body))]
    notes += [note for part in parts for note in hand_back(part)]
    if had_collider and rigid_bodies.release_props(scene):
        notes += collider.settle(scene, always=True)
    library = ClipLibrary(Clock.of(scene).fps)
    return notes + [note for rig in rigs for note in pose_rider(rig, library)]
