"""A bake from start to finish. Nothing is written until every rig has been simulated or skipped."""

from collections.abc import Generator, Sequence

import bpy
from bpy.types import Object, Scene, ViewLayer
from mathutils import Matrix

from ..blender import animation
from ..blender.clock import Clock, frame_range, set_frame
from ..blender.evaluation import may_move
from ..blender.hierarchy import indexed
from ..errors import RigError, SceneError, blaming
from ..notes import Kind, Note
from ..rig import linking, towing
from ..rig.reading import reading_parts, reading_rigs
from ..rig.rest_state import hand_back
from ..rig.rigs import Rig, descendants, roots_in, uniform_scale
from ..rig.traffic import cars_among, is_traffic, listed, with_all_traffic
from ..simulate.recording import RecordedSimulation
from ..simulate.simulation import keeping_frame
from ..simulate.traffic.actor import is_directed
from ..status import record_bake
from .extras import Shot, choose_camera, deliver, deliver_traces, linked_channels, withdraw
from .figure import key_figure
from .keys import write_keys
from .layers import under_layers
from .motion import Motion
from .resuming import sample_resumed
from .traffic import TrafficMotion, clear_traffic, write_traffic

LONGEST_BAKE = 4 * 3600  # s of simulated time
MOST_TRAFFIC_POSES = 1_000_000  # cars times keys; Blender needs about 7 kB for each


class Bake:
    """Iterate `simulate()` to its end, then `write()`. Dropping it before then leaves the file as it was."""

    def __init__(
        self,
        scene: Scene,
        view_layer: ViewLayer,
        starts: Sequence[Object],
        keys_per_frame: int | None = None,
        subject: Object | None = None,
    ) -> None:
        """The `subject` has a motion even if it is a car of the traffic."""
        self._subject = subject
        if not starts:
            raise linking.no_rig_error(scene)
        self._scene, self._view_layer = scene, view_layer
        self._keys_per_frame = keys_per_frame or scene.wheelcaster.keys_per_frame
        self._starts, self.notes = _unlocked(
            towing.with_combinations(with_all_traffic(scene, starts), roots_in(scene))
        )
        self.skipped: list[Note] = []  # why each broken rig is left out; these are in `notes` too
        for error in _editable_rigs(self._starts)[1]:
            if any(start in self._starts for start in error.starts):  # It may have gone with its tractor.
                self._skip(error)
        self._first, self._last = frame_range(scene)
        seconds = (self._last - self._first) / Clock.of(scene).fps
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
        self.motions: list[Motion] = []
        self.traffic: TrafficMotion | None = None
        self._start_matrices: list[list[Matrix]] = []
        self._touches: list[tuple[str, str]] = []

    def simulate(self) -> Generator[float, None, None]:
        """Gives the share done. Close it to cancel; the current frame is put back either way."""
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
        frames = [key / per_frame for key in range(self._first * per_frame, self._last * per_frame + 1)]
        with reading_rigs(self._view_layer), keeping_frame(scene):
            simulation = RecordedSimulation(scene, self._view_layer, self._starts, subject=self._subject)
            motions = [Motion(actor, frames) for actor in simulation.actors]
            traffic = TrafficMotion(simulation.traffic, frames) if simulation.traffic else None
            for done, poses in enumerate(sample_resumed(simulation, frames, traffic), 1):
                for motion, pose in zip(motions, poses, strict=True):
                    motion.poses.append(pose)
                yield done / len(frames)
            self._start_matrices = [self._track(motion.actor.rig.start, frames) for motion in motions]
        by_start = {motion.actor.rig.start: motion for motion in motions}
        for start, motion in by_start.items():
            if towing.tractor_of(start):
                motion.leader = by_start[towing.combination(start)[0]]
        self.motions, self.traffic, self._world = motions, traffic, simulation.scenery.world
        self._touches = [(touch.name, touch.other) for touch in simulation.impacts.touches]
        self.notes += simulation.scenery.warnings + simulation.impacts.notes()
        self.notes += [note for motion in motions for note in motion.notes()]
        self.notes += traffic.run.notes() if traffic else []

    def write(self) -> None:
        self._scene.wheelcaster.keys_per_frame = self._keys_per_frame
        rigs = [motion.actor.rig for motion in self.motions]
        with (
            reading_rigs(self._view_layer),
            reading_parts(self._view_layer, cars_among(r.start for r in rigs)),
        ):
            if self.traffic:
                self.notes += write_traffic(self._scene, self._view_layer, self.traffic)
                rigs += self.traffic.rigs
            for motion, start_matrices in zip(self.motions, self._start_matrices, strict=True):
                with under_layers(list(descendants(motion.actor.rig.start)), self.notes):
                    shot = self._write_rig(motion, start_matrices)
                self.notes += deliver_traces(shot)
            choose_camera(self._scene, [motion.actor.rig for motion in self.motions])
            self._scene.frame_set(self._scene.frame_current, subframe=self._scene.frame_subframe)
        with indexed():
            record_bake(self._view_layer, rigs, self.notes, self._touches)

    def _write_rig(self, motion: Motion, start_matrices: list[Matrix]) -> Shot:
        rig = motion.actor.rig
        for part in descendants(rig.body):  # An earlier bake may have keyed a figure, or a former wheel.
            if part not in rig.moving and part.wheelcaster.rest.held:
                self.notes += hand_back(part)
        self.notes += write_keys(motion, start_matrices)
        shot = Shot(
            self._scene,
            self._world,
            motion.actor,
            motion.frames,
            motion.poses,
            start_matrices,
            leader=motion.leader,
        )
        shot, notes = key_figure(shot)
        self.notes += notes + deliver(shot)
        self.notes += linked_channels.notes(rig)
        return shot

    def _track(self, start: Object, frames: Sequence[float]) -> list[Matrix]:
        """The start's world matrix at each frame. If it moves, the body's keys have to cancel that."""
        matrices: list[Matrix] = []
        for frame in frames if may_move(start) else frames[:1]:
            set_frame(self._scene, frame)
            matrices.append(start.matrix_world.copy())
            with blaming(start):
                uniform_scale(start, start.matrix_world)
        return matrices * (len(frames) // len(matrices))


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
    given = set(starts)
    vehicles = [obj for obj in bpy.data.objects if obj.wheelcaster.role == "VEHICLE" and obj not in given]
    unlocked, notes = _unlocked(towing.with_combinations(starts, [*starts, *vehicles]))
    rigs, errors = _editable_rigs(unlocked)
    if errors and len(unlocked) == 1:
        raise errors[0]
    notes += [_skipped(list(error.starts), error) for error in errors]
    plain = {rig for rig in rigs if is_traffic(rig.start) and not is_directed(rig.start)}
    notes += clear_traffic([rig for rig in rigs if rig in plain])
    for rig in (each for each in rigs if each not in plain):
        notes += withdraw(rig)
        for part in (rig.body, *descendants(rig.body)):
            notes += hand_back(part)
    return notes


def check_editable(rig: Rig) -> None:
    linking.unlock(rig.start)
    for obj in descendants(rig.start):
        if obj in rig.moving or obj.wheelcaster.rest.held:
            animation.check_not_tweaking(obj)


def _editable_rigs(starts: Sequence[Object]) -> tuple[list[Rig], list[RigError]]:
    """Those that can be changed, and what is wrong with each of the others."""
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


def _skipped(starts: Sequence[Object], error: RigError) -> Note:
    return Note(f"Skipped {listed(starts)}. {error}", Kind.SKIPPED, starts[0])


def _unlocked(starts: Sequence[Object]) -> tuple[list[Object], list[Note]]:
    locked = towing.locked_among(starts)
    causes = {True: "has Lock Bake on", False: "is hitched to a locked rig"}
    rigs = (each for each in locked if not is_traffic(each))
    notes = [
        Note(f'"{each.name}" {causes[each.wheelcaster.lock_bake]}, and was left as it is.', Kind.LOCKED, each)
        for each in rigs
    ]
    if cars := cars_among(locked):
        notes.append(
            Note(
                f"Lock Bake is on for {listed(cars)}, so those keys were left as they are.",
                Kind.LOCKED,
                cars[0],
            )
        )
    return [start for start in starts if start not in locked], notes
