"""Looks at the finished poses alone, whatever made them, for what cannot be right."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

import bpy
import numpy as np
from bpy.types import Object

from ....physics import CharacterSpec
from ....physics.collision.audit import BodyTrack, MoverLog, SceneryOverlap, body_overlaps, scenery_overlaps
from ....physics.collision.shapes.decomposition import PartPoints
from ....physics.rotations import to_matrices
from ...blender.clock import STEP, STEPS_PER_SECOND
from ...notes import Kind, Note
from ...rig import towing
from ...rig.traffic import is_traffic
from ...simulate.actors import CharacterActor, VehicleActor
from ...simulate.playback import BodyPose, Playback
from ...simulate.simulation import SceneSimulation
from ...simulate.surroundings import size_of
from ..motion import Motion
from ..resuming import KeySample
from .movement import Finding, movement_faults

CLEAR_OF_GROUND = 0.6  # of a wheel's radius; ground that is nearer than this below the hub is in the tyre
LEVEL = 0.7  # A surface whose normal has this much Z is a floor or a ceiling.
MAX_LISTED = 10  # of each kind


class Audit:
    """Call `watch` at each key while the simulation runs, and then `notes`. It changes nothing."""

    def __init__(self, simulation: SceneSimulation) -> None:
        self._simulation, self._keys = simulation, 0
        self._movers = MoverLog()
        self._played: dict[Playback, dict[int, BodyPose]] = defaultdict(dict)
        self._cars = simulation.traffic.plain if simulation.traffic else {}
        self._names = [actor.name for actor in simulation.actors]
        self._names += [car.rig.start.name for car in self._cars.values()]
        people = simulation.crowd.actors if simulation.crowd else []
        self._names += [actor.name for actor in people]
        actors = [*simulation.actors, *(car.prototype.actor for car in self._cars.values()), *people]
        sizes = {actor: size_of(actor) for actor in set(actors)}
        self._sizes = [sizes[actor] for actor in actors]

    def watch(self, sample: KeySample) -> None:
        """Keeps the poses of what moves and has no `Motion`: animated scenery, and rigs that play back."""
        simulation, key = self._simulation, self._keys
        self._keys += 1
        for playback in simulation.played_back:
            self._played[playback][key] = playback.placement(round(sample.seconds * STEPS_PER_SECOND, 6))
        if simulation.scenery.world.registry.animated:
            places = [pose.position for pose in sample.poses]
            places += sample.traffic.positions[list(self._cars)].tolist() if sample.traffic else []
            places += sample.crowd.positions.tolist() if sample.crowd else []
            lead, balls = simulation.steps * STEP - sample.seconds, np.column_stack([places, self._sizes])
            self._movers.record(simulation.scenery.world, key, lead, self._names, balls)

    def notes(self, motions: Sequence[Motion]) -> list[Note]:
        """Rigs of the background that have the same fault share a note."""
        tracks = list(map(_track, motions))
        alike: dict[object, list[tuple[Motion, Finding]]] = defaultdict(list)
        for motion, found in self._findings(motions, tracks):
            group = None if motion.background else motion
            alike[group, found.topic or found.text, found.other].append((motion, found))
        by_kind: dict[Kind, list[Note]] = defaultdict(list)
        for cases in sorted(alike.values(), key=lambda cases: min(found.key for _, found in cases)):
            motion, found = min(cases, key=lambda case: case[1].key)
            start, frame = motion.rig.start, round(motion.times.frames[found.key])
            more = {1: "", 2: " So does one more."}.get(len(cases), f" So do {len(cases) - 1} more.")
            when = f" at frame {frame}" if found.key else ""
            text = f'"{start.name}" {found.text}{when}.{more} {found.way_out}'.strip()
            other = bpy.data.objects.get(found.other)
            by_kind[found.kind].append(Note(text, found.kind, start, frame, other))
        for notes in by_kind.values():
            if rest := notes[MAX_LISTED:]:
                text = f"{rest[0].text} There are {len(rest) - 1} more such faults after that."
                notes[MAX_LISTED:] = [replace(rest[0], text=text) if rest[1:] else rest[0]]
        return [note for notes in by_kind.values() for note in notes]

    def _in_model(self, motion: Motion, track: BodyTrack, met: list[SceneryOverlap]) -> list[SceneryOverlap]:
        """Of what is in the hull, that which is not merely in a hollow, such as a low wall under a mirror."""
        surface = met and isinstance(motion.actor, VehicleActor) and motion.actor.build.spec.surface
        if not surface or len(surface.pieces) < 2:
            return met
        pieces = [replace(track, hull=piece) for piece in surface.pieces]
        found = [
            each
            for own in scenery_overlaps(self._simulation.scenery.world, self._movers, pieces)
            for each in own
        ]
        first = {each.name: each for each in sorted(found, key=lambda each: -each.key)}
        return [first[each.name] for each in met if each.name in first]

    def _findings(
        self, motions: Sequence[Motion], tracks: list[BodyTrack]
    ) -> Iterator[tuple[Motion, Finding]]:
        world = self._simulation.scenery.world
        overlaps = scenery_overlaps(world, self._movers, tracks)
        for motion, track, met in zip(motions, tracks, overlaps, strict=True):
            faults = list(movement_faults(motion, track, world, self._movers))
            for key, name, point, normal in self._in_model(motion, track, met):
                above = (track.centers - point) @ normal * np.sign(normal[2])
                if (
                    abs(normal[2]) > LEVEL
                    and above[max(key - 1, 0)] > 0 > above[-1]
                    and not motion.grounded[-1]
                ):
                    faults = [each for each in faults if each.kind != Kind.FALL]
                    faults.append(
                        Finding(Kind.FALL, key, f'falls through "{name}"', _cause(motion, key), name)
                    )
                else:
                    text = f'{"passes into" if key else "starts inside"} "{name}"'
                    way_out = _cause(motion, key)
                    if name in self._movers.names.values() and key:
                        way_out = way_out or "Leave it room to give way."
                    faults.append(Finding(Kind.OVERLAP, key, text, way_out, name))
            yield from ((motion, fault) for fault in faults)
        others = [_played_track(playback, poses, self._keys) for playback, poses in self._played.items()]
        rows = {motion.rig.start: row for row, motion in enumerate(motions)}
        towed = [
            (row, rows[head])
            for start, row in rows.items()
            if (head := towing.tractor_of(start)) in rows and head
        ]
        for (one, two), key in body_overlaps(tracks + others, {*towed, *((b, a) for a, b in towed)}).items():
            if one < len(motions):
                name = (tracks + others)[two].name
                if found := _meeting(
                    motions[one], motions[two].rig.start if motions[two:] else None, name, key
                ):
                    yield motions[one], found


def _meeting(motion: Motion, other: Object | None, name: str, key: int) -> Finding | None:
    """`other` is None if it plays back. Rigs that ignore each other may start as one, as a rider does."""
    start, way_out = motion.rig.start, f'Bake "{name}" too, since it only plays back its keys.'
    kind = Kind.OVERLAP
    if other:
        ghosts = [each for each in (start, other) if not each.wheelcaster.collide_with_rigs]
        is_hitched = towing.leader_of(other) == towing.leader_of(start)
        if (ghosts or is_hitched) and not key:
            return None
        way_out = f'Turn on Collide With Rigs for "{ghosts[0].name}".' if ghosts else "Give them more room."
        way_out = "Widen the turn." if is_hitched else way_out
        kind = Kind.HINT if ghosts else kind
    return Finding(kind, key, f'{"passes into" if key else "starts inside"} "{name}"', way_out, name)


def _cause(motion: Motion, key: int) -> str:
    """Why nothing kept a rig out of the scenery, if that is known."""
    inputs = motion.controls.at(float(motion.times.actions[key]))
    if is_traffic(motion.rig.start) and inputs.in_traffic:
        return "Traffic keeps to its lane, so move the lane or clear its way."
    if motion.background and motion.walk:
        return "Move that person's start, or give the crowd another seed."
    if not key:
        return "Use Place to stand it in the open."
    return "It is guided, so move its path or clear its way." if inputs.guided else ""


def _track(motion: Motion) -> BodyTrack:
    actor, wheels = motion.actor, None
    if isinstance(actor, VehicleActor):
        spec = actor.build.spec
        hull, parts = spec.hull, spec.parts or (spec.hull,)
        wheels = np.stack([motion.wheels.centers] * 2, axis=2)
        wheels[:, :, 1, 2] -= [CLEAR_OF_GROUND * wheel.radius for wheel in spec.wheels]
    else:
        assert isinstance(actor, CharacterActor) and motion.walk
        hull = _spindle(actor.spec, float(motion.walk.heights.min()))
        if motion.background:  # A person of a crowd takes kerbs and stairs with the legs alone.
            hull = tuple((x, y, max(z, actor.spec.step_height)) for x, y, z in hull)
        parts = (hull,)
    name = motion.rig.start.name
    return BodyTrack(name, hull, parts, motion.positions, motion.axes, ~motion.hidden, motion.jumps, wheels)


def _spindle(spec: CharacterSpec, height: float) -> PartPoints:
    """A shape well within a character's capsule. A stack of spheres has gaps, so only its lowest counts."""
    radius = spec.radius
    top, side = 2 * radius if spec.spheres else height, radius / 2
    rings = (
        (x, y, z) for x in (-side, side) for y in (-side, side) for z in (0.9 * radius, top - 0.9 * radius)
    )
    return (*rings, (0.0, 0.0, radius / 3), (0.0, 0.0, top - radius / 3))


def _played_track(playback: Playback, poses: dict[int, BodyPose], count: int) -> BodyTrack:
    keys, parts = list(poses), tuple(playback.outline.part_points)
    positions, axes, shown = np.zeros((count, 3)), np.zeros((count, 3, 3)), np.zeros(count, bool)
    centers, rotations = map(np.array, zip(*poses.values(), strict=True))
    positions[keys], axes[keys], shown[keys] = centers, to_matrices(rotations), True
    middle, half = np.array(playback.outline.middle), np.array(playback.outline.half_size)
    box = tuple(product(*zip((middle - half).tolist(), (middle + half).tolist(), strict=True)))
    return BodyTrack(playback.name, box, parts, positions, axes, shown, ~shown)
