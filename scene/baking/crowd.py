"""Moves the legs of a crowd. People who are built alike play the same loops, each by a few keyed strips."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import bpy
import numpy as np
from bpy.types import Action, Object, Scene

from ...physics import World
from ...physics.arrays import Flags, Floats
from ...physics.filters import resampled, thinned
from ...physics.gait.loops import GaitLoops, LoopPlay
from ...physics.vectors import DOWN
from ..blender import animation, rna
from ..blender.evaluation import layer_of
from ..blender.fingerprint import unnumbered
from ..blender.hierarchy import indexed
from ..errors import SceneError
from ..figure.library import ClipLibrary
from ..figure.reading import armature_of, has_figure, read_rig_figure
from ..notes import Kind, Note
from ..rig import ownership
from ..rig.loop_tracks import LOOP, discard_loops
from ..rig.reading import reading_parts
from ..rig.rest_state import seal, take_over
from .motion import Motion

LENGTH = 48  # frames in the action of every loop
STEP_REACH = (0.4, 0.6)  # m above and below a person's track, within which a foot finds the ground
TIME_ERROR, WEIGHT_ERROR = 2e-4, 0.004  # of a loop, and of a strip's influence, for leaving out keys
BODY_ERROR = 3e-4  # the same for a body's location, and for the parts of its quaternion


class SharedLoops:
    """It is read from the first person who is built this way."""

    def __init__(self, first: Motion, library: ClipLibrary) -> None:
        body, clips, self.notes = read_rig_figure(first.rig, first.actor.size, library)
        self._size, obj = first.actor.size, body.armature.obj
        self._gait = gait = GaitLoops(body.figure, clips, first.rig.start.wheelcaster.clips.plant_feet)
        loops = [gait.walk, gait.idle, *chain.from_iterable(gait.layers)]
        channels, (walk, idle, *ends) = body.armature.loops(loops, [leg.foot for leg in body.figure.legs])
        layers = {
            f"Step {at + 1}": b - a for at, (a, b) in enumerate(zip(ends[::2], ends[1::2], strict=True))
        }
        self.actions: dict[str, Action] = {}
        own, slot = animation.action_of(obj), animation.slot_of(obj)
        for name, table in {"Idle": idle, "Walk": walk, **layers}.items():
            self.actions[name] = action = bpy.data.actions.new(f"{unnumbered(first.rig.start.name)} {name}")
            action[LOOP] = action[ownership.BAKED] = True
            animation.assign(obj, action)
            for (path, index), values in zip(channels, table.T, strict=True):
                if name not in layers or np.abs(values).max() > 1e-5:
                    animation.write_changes(obj, path, index, np.linspace(0, LENGTH, len(values)), values)
            ownership.stamp(action)
        animation.assign(obj, own, slot)

    def walk(self, motion: Motion, armature: Object, world: World) -> Motion:
        """Gives the armature its strips. The motion that it returns has the body where the feet hold."""
        times, scale = motion.times, motion.actor.size / self._size
        even, (phase, late, tempo) = times.even, _chances(motion)
        idled = late + even * (0.85 + 0.3 * tempo) / self._gait.idle_time
        x, y, _ = motion.axes[:, :, 0].T
        positions, headings, hidden, resets = (
            resampled(values, times.seconds, even, motion.jumps)
            for values in (
                motion.positions / scale,
                np.unwrap(np.arctan2(y, x)),
                motion.hidden,
                motion.resets,
            )
        )

        def ground(points: Floats) -> Floats:
            tops = points * scale + (0, 0, STEP_REACH[0])
            hits = world.raycast_many(tops, DOWN, sum(STEP_REACH))
            return np.where(hits.found, (tops[:, 2] - hits.distance) / scale, points[:, 2])

        count, layers = len(even), len(self._gait.layers)
        play = LoopPlay(np.zeros((count, 3)), np.zeros(count), np.zeros(count), np.zeros((count, layers)))
        interval = float(even[1]) if count > 1 else 1.0
        for keys in np.split(np.arange(count), np.flatnonzero(np.diff(resets)) + 1):
            if not hidden[keys[0]]:
                part = self._gait.play(interval, positions[keys], headings[keys], phase, idled[keys], ground)
                for whole, values in zip(play, part, strict=True):
                    whole[keys] = values
        cuts = np.append(np.diff(resets) != 0, False)
        shifts, cycles, going, raises, idled = (
            resampled(v, even, times.seconds, cuts) for v in (*play, idled)
        )
        # Blender skips a strip that has no influence, so the idle has none while the walk covers it.
        idles = np.convolve(going < 1 - WEIGHT_ERROR, np.ones(3))[1:-1] > 0
        strips = zip(self.actions.items(), (idles * 1.0, going, *raises.T), strict=True)
        for (name, action), weights in strips:
            if weights.any():
                played = idled if name == "Idle" else cycles
                kept = thinned(times.frames, played, TIME_ERROR, weights > 0)
                curves = times.frames[kept], played[kept] * LENGTH
                kept = thinned(times.frames, weights, WEIGHT_ERROR)
                influence = times.frames[kept], weights[kept]
                blend = "REPLACE" if name in ("Idle", "Walk") else "ADD"
                animation.add_loop(armature, f"Crowd {name}", action, blend, curves, influence)
        return replace(motion, positions=motion.positions + shifts * scale)


def key_people(
    scene: Scene, world: World, motions: Sequence[Motion], library: ClipLibrary
) -> tuple[dict[Motion, Motion], list[Note]]:
    """The armatures must be free of an earlier bake. Gives each person's motion anew, and notes."""
    alike, walked, notes = defaultdict[object, list[tuple[Motion, Object]]](list), {}, list[Note]()
    with indexed():
        for motion in (each for each in motions if each.background and each.walk):
            if has_figure(motion.rig.start) and (armature := armature_of(motion.rig)):
                alike[_build_of(motion, armature)].append((motion, armature))
    if not alike:
        return {}, []
    shared = {}
    with reading_parts(layer_of(scene), [first.rig.start for (first, _), *_ in alike.values()]):
        for build, ((first, _), *_) in alike.items():
            try:
                shared[build] = SharedLoops(first, library)
            except SceneError as error:
                notes.append(Note(str(error), Kind.SETUP, first.rig.start))
    for build, loops in shared.items():
        notes += loops.notes
        for motion, armature in alike[build]:
            notes += take_over(armature, bones=True)
            seal(armature)
            walked[motion] = loops.walk(motion, armature, world)
    discard_loops({action for loops in shared.values() for action in loops.actions.values()})
    return walked, notes


def write_thinned(owner: Object, path: str, index: int, frames: Floats, values: Floats, held: Flags) -> None:
    """Keys a person's body. Its way is smooth, so few keys give it closely."""
    held = np.broadcast_to(held, len(frames))
    kept = thinned(frames, values, BODY_ERROR, needed=held | np.roll(held, 1))
    animation.write_changes(owner, path, index, frames[kept], values[kept], held[kept])


def _chances(motion: Motion) -> list[float]:
    return list(np.random.default_rng(motion.rig.start.wheelcaster.crowd.seed).random(3))


def _build_of(motion: Motion, armature: Object) -> object:
    """All that the loops are read from, but for the size. Skins on one armature have the same feet."""
    rig = motion.rig
    place = np.array(rig.in_body(armature)).round(5) + 0.0
    return (
        armature.data,
        place.tobytes(),
        rna.values(rig.start.wheelcaster.clips, rna.SettingKind.SETUP),
    )
