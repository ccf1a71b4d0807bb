"""The finished motion of a rig, as arrays with a row for each key.

Keys, extras and telemetry are made from it, whatever moved the rig. Making it changes nothing in the file.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from math import ceil
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object, Scene
from mathutils import Matrix

from ...physics.arrays import Flags, Floats, Integers
from ...physics.character.platforms import Anchor
from ...physics.crowd import CrowdState
from ...physics.filters import resampled, resampled_rotations
from ...physics.gait import JointPoses
from ...physics.rotations import to_matrices
from ...physics.traffic import State
from ..blender.clock import STEP, Clock
from ..blender.time_map import TimeMap
from ..rig.inputs import InputReader
from ..rig.poses import Pose, TransformTrack, WheelMotion
from ..rig.rigs import Rig
from ..simulate.actors import Actor, CharacterActor
from ..simulate.traffic.fleet import TrafficCar


class KeyTimes(NamedTuple):
    """A simulation is sampled by the seconds alone, and keys are placed by the frames alone."""

    frames: Floats  # of the timeline, evenly spaced
    seconds: Floats  # of action since the first key; a keyed Time Scale spaces them unevenly
    actions: Floats  # the frames of the action, at which controls are read

    @classmethod
    def of(cls, time_map: TimeMap, clock: Clock, per_frame: int) -> "KeyTimes":
        frames = np.arange(time_map.first * per_frame, time_map.last * per_frame + 1) / per_frame
        actions = time_map.action(frames)
        return cls(frames, (actions - clock.first_frame) / clock.fps, actions)

    @property
    def even(self) -> Floats:
        """Evenly spaced seconds for filters to work on: the keys' own if they are, or else as close as the
        closest keys, down to one step of the simulation. `filters.resampled` takes values there and back."""
        spans = np.diff(self.seconds)
        if not len(spans):
            return self.seconds
        a_frame = spans[0] / (self.actions[1] - self.actions[0])  # Fast motion must not blur a stride.
        if np.ptp(spans) < 1e-9 and spans[0] < a_frame + 1e-9:
            return self.seconds
        interval = max(min(spans.min(), a_frame), STEP)
        return np.linspace(0, self.seconds[-1], ceil(round(self.seconds[-1] / interval, 6)) + 1)

    @property
    def at_full_speed(self) -> Integers:
        """The keys that are left when slow motion is thinned out to as many as the action would have."""
        step = self.frames[1] - self.frames[0] if len(self.frames) > 1 else 1
        return np.flatnonzero(np.diff(((self.actions - self.actions[0]) / step + 1e-6) // 1, prepend=-1))


class DriveMotion(NamedTuple):
    """A vehicle's dials and pedals. Each is the channel of that name."""

    rpm: Floats
    gear: Floats
    throttle: Floats
    brake: Floats
    handbrake: Floats
    steer: Floats


class WalkMotion(NamedTuple):
    """What only a character has."""

    heights: Floats  # m, which crouching lowers
    looks: Floats  # (keys, 2) rad: its gaze, turned about Z from -Y and then up
    progress: Floats  # m along its path
    walked: Floats  # (keys, 3): where its feet would be if every platform had stood still
    turns: Floats  # rad by which platforms have turned it about Z
    platforms: Sequence[Anchor | None]  # the ground under it, where that is moving


class BackgroundParts(NamedTuple):
    """The objects of a rig that is simulated in bulk. All such rigs that are built alike share an actor."""

    counterparts: Mapping[Object, Object]  # its own part for each part of that actor's rig
    transforms: Sequence[TransformTrack]  # of all that moves on its body


_ROWS = ("positions", "speeds", "grounded", "hidden", "resets", "wheels", "drive", "walk")


@dataclass(frozen=True, eq=False)
class Motion:
    """Places are in the world and in metres."""

    rig: Rig
    actor: Actor  # It has the rig's spec and measures.
    controls: InputReader
    times: KeyTimes
    start_matrices: Sequence[Matrix]  # the start object's in the world, or only one if it stands still
    positions: Floats  # (keys, 3) of the spec's origin, which is on the ground at rest
    rotations: Floats  # (keys, 4)
    speeds: Floats  # m/s; a vehicle's are below 0 in reverse
    grounded: Flags
    hidden: Flags  # A car of the traffic is, while it waits to enter its lane.
    resets: Integers  # how often it has been put somewhere else so far
    impacts: Floats  # m/s by which hits have changed its velocity since the key before
    indicators: Floats  # -1 left, 1 right or 0, where the traffic's flow knows; else NaN
    wheels: WheelMotion  # A character's has no columns.
    drive: DriveMotion | None = None
    walk: WalkMotion | None = None
    background: BackgroundParts | None = None
    may_queue: bool = False  # whether the shot's traffic has junctions, lights or stops to wait at
    leader: "Motion | None" = None  # for a trailer, that of the vehicle at the head of its combination

    @property
    def axes(self) -> Floats:
        """(keys, 3, 3): the rotations as matrices."""
        return to_matrices(self.rotations)

    @cached_property
    def jumps(self) -> Flags:
        """For each key, whether the rig jumps or is hidden by the next, so that they must not blend."""
        resets = self.resets + (self.leader.resets if self.leader else 0)  # A trailer goes with its tractor.
        return np.append((np.diff(resets) != 0) | self.hidden[1:], False)

    @property
    def stints(self) -> list[slice]:
        """The runs of keys from one jump to the next."""
        ends = [0, *(np.flatnonzero(self.jumps) + 1).tolist(), len(self.jumps)]
        return [slice(first, end) for first, end in pairwise(ends)]

    @cached_property
    def evened(self) -> "Motion":
        """The same with a row for each of `times.even`, which figures are posed on."""
        seconds, even = self.times.seconds, self.times.even
        if even is seconds:
            return self

        def at(values: Any) -> Any:
            if isinstance(values, tuple):
                return type(values)(*map(at, values)) if values else values
            if isinstance(values, list):
                return [values[row] for row in at(np.arange(len(seconds)))]
            return None if values is None else resampled(values, seconds, even, self.jumps)

        rows = {name: at(getattr(self, name)) for name in _ROWS}
        times = KeyTimes(*(resampled(each, seconds, even) for each in self.times))._replace(seconds=even)
        rotations = resampled_rotations(self.rotations, seconds, even, self.jumps)
        return replace(self, times=times, rotations=rotations, leader=None, **rows)

    def at_keys(self, poses: JointPoses) -> JointPoses:
        """Takes poses that were made for `evened` to the keys."""
        times = self.evened.times.seconds, self.times.seconds, self.evened.jumps
        location, scale = resampled(poses.location, *times), resampled(poses.scale, *times)
        return JointPoses(location, resampled_rotations(poses.rotation, *times), scale)

    def own(self, part: Object) -> Object:
        """The rig's counterpart of a part of the actor's rig."""
        return self.background.counterparts[part] if self.background else part


def actor_motion(
    actor: Actor, times: KeyTimes, poses: Sequence[Pose], start_matrices: Sequence[Matrix]
) -> Motion:
    """From the actor's pose at each key."""

    def column(name: str) -> Floats:
        return np.array(list(map(attrgetter(name), poses)), np.float64)

    drive = walk = None
    if actor.rig.is_vehicle:
        throttle, *others = (
            column(f"controls.{name}") for name in ("throttle", "brake", "handbrake", "steer")
        )
        drive = DriveMotion(column("rpm"), column("gear"), np.abs(throttle), *others)
    else:
        heights, looks, progress, walked, turns = map(
            column, ("height", "look", "distance", "ride.walked", "ride.turn")
        )
        walk = WalkMotion(heights, looks, progress, walked, turns, [pose.ride.platform for pose in poses])
    return Motion(
        actor.rig,
        actor,
        actor.controls,
        times,
        start_matrices,
        positions=column("position"),
        rotations=column("rotation"),
        speeds=column("speed"),
        grounded=column("grounded") > 0,
        hidden=column("hidden") > 0,
        resets=column("resets").astype(np.int64),
        impacts=np.diff(column("impact_total"), prepend=poses[0].impact_total),
        indicators=column("indicator"),
        wheels=WheelMotion.of([pose.wheels for pose in poses]),
        drive=drive,
        walk=walk,
    )


def traffic_motions(
    scene: Scene, cars: Mapping[int, TrafficCar], times: KeyTimes, states: Sequence[State]
) -> Iterator[Motion]:
    """From the state of all traffic at each key. The cars are given by their rows in a state."""
    by_car = State(*(np.stack(each, axis=1) for each in zip(*states, strict=True)))
    zeros = np.zeros(len(states))
    for row, car in cars.items():
        state, prototype = by_car.take(row), car.prototype
        dials = prototype.instruments.read(state)
        centers, angles, parts = prototype.table.rows(state)
        parts = [part._replace(obj=car.counterparts[part.obj]) for part in parts]
        yield Motion(
            car.rig,
            prototype.actor,
            InputReader(scene, car.rig.start),
            times,
            [car.start_matrix],
            positions=state.positions,
            rotations=state.rotations,
            speeds=state.speeds,
            grounded=state.grounded,
            hidden=~state.shown,
            resets=np.diff(state.shown, prepend=state.shown[0]).cumsum(),
            impacts=zeros,
            indicators=state.indicators,
            wheels=_rolling(car, state, centers, angles, dials.loads),
            drive=DriveMotion(dials.rpm, dials.gear, dials.throttle, dials.brake, zeros, dials.steer),
            background=BackgroundParts(car.counterparts, parts),
        )


def crowd_motions(
    actors: Sequence[CharacterActor], times: KeyTimes, states: Sequence[CrowdState]
) -> Iterator[Motion]:
    """From the state of all people at each key."""
    every, zeros = (
        CrowdState(*(np.stack(each, axis=1) for each in zip(*states, strict=True))),
        np.zeros(len(states)),
    )
    wheels, platforms = WheelMotion.of([()] * len(states)), [None] * len(states)
    for actor, (positions, headings, walked, speeds, shown) in zip(
        actors, zip(*every, strict=True), strict=True
    ):
        looks = np.column_stack([headings, zeros])
        yield Motion(
            actor.rig,
            actor,
            actor.controls,
            times,
            [actor.rig.start.matrix_world.copy()],
            positions=positions,
            rotations=np.column_stack([np.cos(headings / 2), zeros, zeros, np.sin(headings / 2)]),
            speeds=speeds,
            grounded=zeros == 0,
            hidden=~shown,
            resets=np.diff(shown, prepend=shown[0]).cumsum(),
            impacts=zeros,
            indicators=zeros,
            wheels=wheels,
            walk=WalkMotion(zeros + actor.spec.height, looks, walked, positions, zeros, platforms),
            background=BackgroundParts({}, ()),
        )


def _rolling(car: TrafficCar, state: State, centers: Floats, angles: Floats, loads: Floats) -> WheelMotion:
    """The wheels of traffic never slip, and are taken to touch the ground straight under their hubs."""
    axes, none = state.axes, np.broadcast_to(0.0, loads.shape)
    feet = centers - np.outer([wheel.radius for wheel in car.prototype.model.spec.wheels], (0, 0, 1))
    points, normals = (
        feet @ axes + state.positions[:, None],
        np.broadcast_to(axes[:, None, 2].copy(), feet.shape),
    )
    touching = np.broadcast_to(state.grounded[:, None], loads.shape)
    return WheelMotion(centers, angles, loads, none, none, none, touching, none > 0, points, normals)
