"""A bake from start to finish. It is written once all is simulated, and then whole or not at all."""

from collections.abc import Generator, Iterable, Sequence
from dataclasses import replace

import bpy
from bpy.types import Object, Scene, ViewLayer

from ...physics import World
from ...physics.path.rehearsal import patiently
from ..blender import animation
from ..blender.clock import Clock
from ..blender.evaluation import take_in_edits
from ..blender.hierarchy import indexed
from ..blender.rollback import all_or_nothing
from ..blender.time_map import TimeMap
from ..errors import RigError, SceneError, blaming
from ..notes import Kind, Note
from ..rig import linking, towing
from ..rig.reading import reading_parts, reading_rigs
from ..rig.riding import as_mounts, carrying_body, is_passenger, with_rider
from ..rig.rigs import Rig, descendants, roots_in
from ..rig.traffic import cars_among, is_background, listed, with_all_traffic
from ..scenery.libraries import check_whole
from ..simulate.impacts import Touch
from ..simulate.recording import RecordedSimulation
from ..simulate.simulation import keeping_frame
from ..simulate.traffic.furniture import SignalPlan
from ..status import out_of_time, record_bake
from .audit import Audit, one_for_each_event
from .extras import cameras_on, choose_camera, collider, film_cleared
from .extras.fit import clearances
from .keys import clear_keys, write_motions
from .motion import KeyTimes, Motion, actor_motion, crowd_motions, traffic_motions
from .performance import perform
from .resuming import KeySample, sample_resumed
from .signal_heads import heads_of, write_signals
from .start_tracks import carriers_above, start_track
from .stored_line import store_line

LONGEST_BAKE = 4 * 3600  # s of simulated time
MOST_TRAFFIC_POSES = 1_000_000  # cars times keys; Blender needs about 7 kB for each
MOST_POSES = 2_000_000  # rigs of any kind times keys


class Bake:
    """Iterate `simulate()` to its end, then `write()`. Dropping it before then leaves the file as it was."""

    def __init__(
        self, scene: Scene, view_layer: ViewLayer, starts: Sequence[Object], keys_per_frame: int | None = None
    ) -> None:
        if not starts:
            raise linking.no_rig_error(scene)
        self._scene, self._view_layer = scene, view_layer
        self._keys_per_frame = keys_per_frame or scene.wheelcaster.keys_per_frame
        self._starts, self.notes = _unlocked(
            towing.with_combinations(with_all_traffic(scene, as_mounts(starts)), roots_in(scene))
        )
        self.skipped: list[Note] = []  # why each broken rig is left out; these are in `notes` too
        for error in _editable_rigs(self._starts)[1]:
            if any(start in self._starts for start in error.starts):  # A trailer is skipped with its tractor.
                self._skip(error)
        self._passengers = list(filter(is_passenger, self._starts))
        self._starts = [start for start in self._starts if start not in self._passengers]
        self.notes += map(_carried, self._passengers)
        self._time_map = TimeMap.read(scene)
        self.notes += out_of_time(scene)
        self._first, self._last, clock = self._time_map.first, self._time_map.last, Clock.of(scene)
        seconds = (self._time_map.last_action - clock.first_frame) / clock.fps
        if seconds > LONGEST_BAKE:
            raise SceneError(
                f'The frame range of "{scene.name}" lasts {seconds / 3600:.1f} hours, and a bake can be '
                f"{LONGEST_BAKE // 3600} at most. Shorten it."
            )
        cars = len(cars_among(self._starts))
        if cars * (self._last - self._first) * self._keys_per_frame > MOST_TRAFFIC_POSES:
            raise SceneError(
                f"A bake of traffic can hold {MOST_TRAFFIC_POSES:,} poses, which for {cars:,} cars is "
                f"{MOST_TRAFFIC_POSES // (cars * self._keys_per_frame):,} frames. Shorten the frame range of "
                f'"{scene.name}", or use fewer cars.'
            )
        if (rigs := len(self._starts)) * (self._last - self._first) * self._keys_per_frame > MOST_POSES:
            raise SceneError(
                f'A bake can hold {MOST_POSES:,} poses, and "{scene.name}" needs '
                f"{rigs * (self._last - self._first) * self._keys_per_frame:,}. Shorten the frame range or "
                "the Pre-Roll, or lower Keys per Frame."
            )
        self.motions: list[Motion] = []  # of every rig, once `simulate()` has ended
        self.touches: list[Touch] = []
        self._world = World()
        self._signals: list[SignalPlan] = []

    def simulate(self) -> Generator[float, None, None]:
        """Gives the share done. Close it to cancel; the current frame is put back either way."""
        take_in_edits(self._view_layer)
        self._view_layer.update()
        check_whole(self._scene)
        while self._starts:
            try:
                yield from self._simulate()
                return
            except RigError as error:
                self._skip(error)

    def _skip(self, error: RigError) -> None:
        """Goes on without a broken rig, unless that would leave nothing to bake."""
        broken = towing.with_combinations(
            [each for each in self._starts if each in error.starts], self._starts
        )
        self._starts = [start for start in self._starts if start not in broken]
        if not (broken and self._starts):
            raise SceneError(" ".join(map(str, [*self.skipped, error]))) from error
        self.skipped.append(_skipped(broken, error))
        self.notes.append(self.skipped[-1])

    def _simulate(self) -> Generator[float, None, None]:
        scene, per_frame = self._scene, self._keys_per_frame
        times, samples = KeyTimes.of(self._time_map, Clock.of(scene), per_frame), []
        with reading_rigs(self._view_layer), keeping_frame(scene):
            simulation = yield from patiently(
                lambda: RecordedSimulation(scene, self._view_layer, self._starts)
            )
            audit = Audit(simulation)
            for sample in sample_resumed(simulation, times.seconds.tolist()):
                samples.append(sample)
                audit.watch(sample)
                yield len(samples) / len(times.frames)
            self.motions = self._motions(simulation, times, samples)
            self.touches, self._world = list(simulation.impacts.touches), simulation.scenery.world
            self._signals = (
                simulation.traffic.signal_plans(times.seconds.tolist()) if simulation.traffic else []
            )
            told = simulation.scenery.warnings + simulation.impacts.notes()
            told += [note for each in self.motions if not each.background for note in each.actor.notes]
            told += simulation.traffic.notes() if simulation.traffic else []
            told += simulation.crowd.notes() if simulation.crowd else []
            audited = audit.notes(self.motions)
            self.notes += one_for_each_event(told, audited, self.motions, self.touches, scene)

    def _motions(
        self, simulation: RecordedSimulation, times: KeyTimes, samples: list[KeySample]
    ) -> list[Motion]:
        motions, simulated = dict[Object, Motion](), dict[Object, Motion]()
        for index, actor in sorted(enumerate(simulation.actors), key=lambda each: _order(each[1].rig.start)):
            poses, start = [sample.poses[index] for sample in samples], actor.rig.start
            track = start_track(self._scene, start, times.frames.tolist(), motions)
            simulated[start], tractor = actor_motion(actor, times, poses, track), towing.tractor_of(start)
            ahead = (simulated[tractor], motions[tractor]) if tractor in motions else None
            motions[start] = perform(simulated[start], ahead)
        for start in filter(towing.tractor_of, list(motions)):
            motions[start] = replace(motions[start], leader=motions[towing.combination(start)[0]])
        if simulation.crowd:
            people = crowd_motions(
                simulation.crowd.actors, times, [each.crowd for each in samples if each.crowd]
            )
            motions |= {motion.rig.start: motion for motion in people}
        if not simulation.traffic:
            return list(motions.values())
        states = [sample.traffic for sample in samples if sample.traffic]
        cars = traffic_motions(self._scene, simulation.traffic.plain, times, states)
        may_queue = simulation.traffic.traffic.flow.may_queue
        return [replace(motion, may_queue=may_queue) for motion in (*motions.values(), *cars)]

    def measure_clearances(self) -> dict[str, clearances.Clearances]:
        """Of each rig by name, but for those of the background. Call it once the bake is written."""
        starts = [motion.rig.start for motion in self.motions if not motion.background]
        found = clearances.measure(self._view_layer, starts, self._world, self.motions) if starts else []
        return {start.name: each for start, each in zip(starts, found, strict=True)}

    def write(self, for_any_frame: bool = False) -> None:
        """Writes all of the bake or, if anything fails, none. `for_any_frame` bakes the props' cache too."""
        signals = [obj for plan in self._signals for obj in (plan.controller, *heads_of(plan.controller))]
        with all_or_nothing(self._scene, [*_members(motion.rig for motion in self.motions), *signals]):
            self._write(for_any_frame)

    def _write(self, for_any_frame: bool) -> None:
        scene, layer, rigs = self._scene, self._view_layer, [motion.rig for motion in self.motions]
        scene.wheelcaster.keys_per_frame = self._keys_per_frame
        directed = cars_among(motion.rig.start for motion in self.motions if not motion.background)
        with reading_rigs(layer), reading_parts(layer, directed):
            self.notes += write_motions(scene, self._world, self.motions)
            self.notes += clear_keys([Rig.of(start) for start in self._passengers if _has_keys(start)])
            if self._signals:
                write_signals(scene, self._world, self._signals, self.motions[0].times.frames.tolist())
            self.notes += clearances.deliver(layer, self._world, self.motions, self.notes)
            choose_camera(scene, rigs)
            self.notes += collider.settle(scene, for_any_frame)
            scene.frame_set(scene.frame_current, subframe=scene.frame_subframe)
        for motion in self.motions:
            store_line(scene, motion, self.touches)
        with indexed():
            record_bake(layer, rigs, self.notes, [(touch.name, touch.other) for touch in self.touches])


def bake(
    scene: Scene, view_layer: ViewLayer, starts: Sequence[Object], keys_per_frame: int | None = None
) -> Bake:
    job = Bake(scene, view_layer, starts, keys_per_frame)
    for _ in job.simulate():
        pass
    job.write()
    return job


def clear_bake(starts: Sequence[Object]) -> list[Note]:
    """Put rigs back at rest, with the animation that they had before. Returns notes for the user."""
    starts = as_mounts(starts)
    given = set(starts)
    vehicles = [obj for obj in bpy.data.objects if obj.wheelcaster.role == "VEHICLE" and obj not in given]
    unlocked, notes = _unlocked(towing.with_combinations(starts, [*starts, *vehicles]))
    rigs, errors = _editable_rigs(unlocked)
    if errors and len(unlocked) == 1:
        raise errors[0]
    notes += [_skipped(list(error.starts), error) for error in errors]
    with all_or_nothing(bpy.context.scene, _members(rigs)):
        return notes + clear_keys(rigs) + film_cleared(bpy.context.scene, rigs)


def _order(start: Object) -> tuple[int, int]:
    """A rig comes after any that carries or tows it."""
    tractor = towing.tractor_of(start)
    return carriers_above(start), _order(tractor)[1] + 1 if tractor else 0


def _members(rigs: Iterable[Rig]) -> list[Object]:
    """All that a bake may change."""
    rigs = list(rigs)
    with indexed():
        return [*(obj for rig in rigs for obj in (rig.start, *with_rider(rig.start))), *cameras_on(rigs)]


def check_editable(rig: Rig) -> None:
    linking.unlock(rig.start)
    for obj in with_rider(rig.start):
        if obj in rig.moving or obj.wheelcaster.rest.held:
            animation.check_not_tweaking(obj)


def _editable_rigs(starts: Sequence[Object]) -> tuple[list[Rig], list[RigError]]:
    """The rigs that can be changed, and what is wrong with each of the others."""
    rigs, errors = [], []
    with indexed():
        for start in starts:
            try:
                with blaming(start):
                    check_editable(rig := Rig.of(start))
                rigs.append(rig)
            except RigError as error:
                errors.append(error)
    return rigs, errors


def _has_keys(start: Object) -> bool:
    return any(obj.wheelcaster.rest.held for obj in descendants(start))


def _carried(start: Object) -> Note:
    body = carrying_body(start)
    text = (
        f'"{start.name}" rides on "{body and body.name}" and needs no keys. Give it a path to make it leave.'
    )
    return Note(text, Kind.HINT, start)


def _skipped(starts: Sequence[Object], error: RigError) -> Note:
    return Note(f"Skipped {listed(starts)}. {error}", Kind.SKIPPED, starts[0])


def _unlocked(starts: Sequence[Object]) -> tuple[list[Object], list[Note]]:
    locked = towing.locked_among(starts)
    causes = {True: "has Lock Bake on", False: "is hitched to a locked rig"}
    rigs = (each for each in locked if not is_background(each))
    notes = [
        Note(f'"{each.name}" {causes[each.wheelcaster.lock_bake]}, and was left as it is.', Kind.LOCKED, each)
        for each in rigs
    ]
    if cars := list(filter(is_background, locked)):
        notes.append(
            Note(
                f"Lock Bake is on for {listed(cars)}, so those keys were left as they are.",
                Kind.LOCKED,
                cars[0],
            )
        )
    return [start for start in starts if start not in locked], notes
