"""Keys the cars of traffic from whole arrays, and clears them again."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from bpy.types import Scene, ViewLayer
from numpy.typing import NDArray

from ...physics.arrays import Flags
from ...physics.traffic import State
from ..blender import animation
from ..blender.clock import Clock
from ..blender.hierarchy import indexed
from ..notes import Note
from ..rig import visibility
from ..rig.reading import reading_parts
from ..rig.rest_state import hand_back, seal, take_over
from ..rig.rigs import Rig, descendants
from ..simulate.traffic.fleet import TrafficCar
from ..simulate.traffic.traffic import TrafficRun
from .extras import Shot, channels, shared_lamps, signals
from .layers import under_layers


@dataclass
class TrafficMotion:
    """The state of all cars at each of `frames`. Those that are actors have a `Motion` too."""

    run: TrafficRun
    frames: Sequence[float]
    states: list[State] = field(default_factory=list)

    @property
    def rigs(self) -> list[Rig]:
        """Those that it keys."""
        return [member.rig for member in self.run.plain.values()]

    def record(self, clock: Clock) -> None:
        """Call it once the simulation has reached the next of the frames."""
        seconds = (self.frames[len(self.states)] - clock.first_frame) / clock.fps
        self.states.append(self.run.traffic.state_at(seconds))


def write_traffic(scene: Scene, view_layer: ViewLayer, motion: TrafficMotion) -> list[Note]:
    """Returns notes for the user."""
    cars, notes, clock = motion.run.plain, list[Note](), Clock.of(scene)
    by_car = State(*(np.stack(each, axis=1) for each in zip(*motion.states, strict=True)))
    frames = np.array(motion.frames, np.float64)
    with indexed():
        for rig in motion.rigs:
            with under_layers([rig.body] if visibility.HIDDEN in rig.body else [], notes):
                visibility.clear(rig)
            if rig.start.wheelcaster.delivery.channels:
                channels.provide(rig.body)
    # Lamps come before keys, since Blender would evaluate all the new keys to show the models.
    world, firsts = motion.run.traffic.world, {car.prototype.actor.rig.start for car in cars.values()}
    with reading_parts(view_layer, firsts):
        shots = [
            (car, Shot(scene, world, car.prototype.actor, motion.frames, [], [])) for car in cars.values()
        ]
        notes += shared_lamps.deliver(shots)
    with indexed():
        channels.clear(*(rig for rig in motion.rigs if not rig.start.wheelcaster.delivery.channels))
        for row, car in cars.items():
            with under_layers(car.rig.moving, notes):
                notes += _write_car(car, frames, by_car.take(row), clock)
                visibility.write(car.rig, motion.frames, ~by_car.shown[row])
    return notes


def clear_traffic(rigs: Sequence[Rig]) -> list[Note]:
    """For cars with no extras but lamps and channels. Returns notes for the user."""
    if not rigs:
        return []
    with indexed():
        for rig in rigs:
            visibility.clear(rig)
    notes = shared_lamps.withdraw(rigs)
    with indexed():
        channels.clear(*rigs)
        parts = [part for rig in rigs for part in (rig.body, *descendants(rig.body))]
    return notes + [note for part in parts for note in hand_back(part)]


def _write_car(car: TrafficCar, frames: NDArray[np.float64], state: State, clock: Clock) -> list[Note]:
    rig, moving = car.rig, car.rig.moving
    notes = [note for part in descendants(rig.body) if part not in moving for note in hand_back(part)]
    jumps = np.append(~(state.shown[:-1] & state.shown[1:]), False)
    for tracks in car.tracks(state):
        (obj, locations, rotations), first = tracks, tracks.first()
        notes += take_over(obj)
        first.apply()
        for data_path, rows in (("location", locations), (first.rotation_path, rotations)):
            for index, column in enumerate(rows.T):
                animation.write_changes(obj, data_path, index, frames, column, jumps)
        seal(obj)
    if rig.start.wheelcaster.delivery.channels:
        _write_channels(car, frames, state, jumps, clock)
    return notes


def _write_channels(
    car: TrafficCar, frames: NDArray[np.float64], state: State, jumps: Flags, clock: Clock
) -> None:
    settings, dials = car.rig.start.wheelcaster, car.prototype.instruments.read(state)
    strides = np.linalg.norm(np.diff(state.positions, axis=0), axis=1) * ~jumps[:-1]
    distances = np.append(0.0, strides.cumsum())
    if settings.indicator == "AUTO":
        way = np.column_stack([state.positions[:, :2], state.speeds])
        sides = signals.ahead_of_turns(
            way, distances, frames / clock.fps, car.prototype.model.wheelbase, jumps
        )
    else:
        sides = np.full(len(frames), {"OFF": 0.0, "LEFT": -1.0, "RIGHT": 1.0}[settings.indicator])
    measured = dials._asdict() | {
        "speed": state.speeds,
        "distance": distances,
        "grounded": state.grounded,
        "indicator": sides,
        "flash": signals.flashing(sides, frames, clock),
        "headlights": settings.headlights,
    }
    for name in channels.BODY:
        channels.key(car.rig.body, name, frames, measured.get(name, 0.0), sparse=True)
    for mount, loads in zip(car.prototype.actor.build.mounts, dials.loads.T, strict=True):
        for name in channels.WHEEL:
            channels.key(car.own(mount.caster), name, frames, loads if name == "load" else 0.0, sparse=True)
