"""A simulation that keeps snapshots, so that the run after an edit can begin part of the way through."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from bpy.types import Object, Scene, ViewLayer

from ...physics import Collider, World
from ...physics.dynamics.kinematic_body import KinematicBody
from ...physics.path.timing.speed_planner import SetpointLog
from ...physics.snapshot import Snapshot
from ..blender import rna
from ..blender.clock import STEP, STEPS_PER_SECOND
from ..rig.inputs import Inputs
from .actors import Actor
from .playback import BodyPose
from .simulation import SceneSimulation

MIN_INTERVAL = 30  # steps between two snapshots
INTERVAL_SHARE = 0.02  # of the steps so far, if that is more
MAX_RECORDED = 600 * STEPS_PER_SECOND  # steps of all actors together, which take about 100 MB
CARS_AN_ACTOR = 20  # of the traffic, whose record takes as much memory


class Feed(NamedTuple):
    """What the scene gave to one step."""

    inputs: list[Inputs]
    placements: list[BodyPose]  # of the rigs that play back, a step later
    stops: bytes  # of the traffic's stop lines


class Checkpoint(NamedTuple):
    steps: int
    state: Snapshot
    bodies: list[KinematicBody]  # of the rigs that play back


class RecordedSimulation(SceneSimulation):
    """A step depends on the set-up, the world, its feed and its setpoints, and each of those is compared.

    Nothing is recorded where scenery moves, since a snapshot does not hold the world, nor with traffic that
    plays back or that has directed cars.
    """

    def __init__(
        self,
        scene: Scene,
        view_layer: ViewLayer,
        starts: Sequence[Object],
        still_world: World | None = None,
        subject: Object | None = None,
    ) -> None:
        super().__init__(scene, view_layer, starts, still_world, subject)
        self.feeds: list[Feed] = []
        self.checkpoints: list[Checkpoint] = []
        weight = len(self.actors) + (len(self.traffic.members) // CARS_AN_ACTOR if self.traffic else 0)
        self._limit = MAX_RECORDED // weight if self.actors and self.is_self_contained else 0
        self.setup = self._limit and (
            self.traffic and self.traffic.setup(),
            (self.clock, self.time_map.key),
            [self._setup_of(actor) for actor in self.actors],
            [(each.name, each.outline, each.placement(0), each.placement(1)) for each in self.playbacks],
        )
        self._keep_setpoint_logs(bool(self._limit))

    def step(self, given: Mapping[Actor, Inputs] | None = None) -> None:
        if self.steps >= self._limit:
            super().step(given)
            return
        feed = self._feed(self.steps)
        super().step(dict(zip(self.actors, feed.inputs, strict=True)))
        self.feeds.append(feed)
        since = self.steps - (self.checkpoints[-1].steps if self.checkpoints else 0)
        if since >= max(MIN_INTERVAL, INTERVAL_SHARE * self.steps):
            state = self.physics.snapshot(self.impacts, *(actor.state for actor in self.actors))
            self.checkpoints.append(Checkpoint(self.steps, state, [each.body for each in self.playbacks]))
        if self.steps == self._limit:
            self._keep_setpoint_logs(False)

    def resume(self, earlier: "RecordedSimulation", before: int) -> Iterator[int]:
        """Skips to the last snapshot of an earlier run that is still true, and is short of `before` steps.

        Call it before the first step. It yields the steps checked so far, and uses `earlier` up as it ends.
        """
        if not (
            self._limit
            and self.setup == earlier.setup
            and _same_world(self.physics.world, earlier.physics.world)
        ):
            return
        planners = [actor.follower.planner for actor in self.actors if actor.follower]
        valid: list[Checkpoint] = []
        for checkpoint in earlier.checkpoints:
            steps = range(valid[-1].steps if valid else 0, checkpoint.steps)
            if checkpoint.steps >= before or any(self._feed(step) != earlier.feeds[step] for step in steps):
                break
            unplayed = Snapshot(planners)
            if not all(
                planner.replay(setpoint_log, STEP, steps)
                for planner, setpoint_log in zip(planners, earlier.setpoint_logs, strict=True)
            ):
                unplayed.restore()
                for setpoint_log in self.setpoint_logs:
                    del setpoint_log.steps[steps.start :]
                break
            valid.append(checkpoint)
            yield checkpoint.steps
        if valid:
            self._take_over(valid[-1])
            self.checkpoints, self.feeds, earlier.checkpoints = valid, earlier.feeds[: self.steps], []

    def _take_over(self, checkpoint: Checkpoint) -> None:
        """The earlier bodies go on, with the rigs and the marks as they have been read now."""
        self.physics, self.impacts, *states = checkpoint.state.roots
        self.physics.restore(checkpoint.state)
        self.steps = checkpoint.steps
        if self.traffic and self.physics.traffic:
            self.traffic.traffic = self.physics.traffic
        for actor, state in zip(self.actors, states, strict=True):
            follower, actor.state = actor.follower, state
            if actor.follower and follower:
                actor.follower.take_marks(follower)
        for playback, body in zip(self.playbacks, checkpoint.bodies, strict=True):
            playback.body = body

    def _keep_setpoint_logs(self, keep: bool) -> None:
        planners = [actor.follower.planner for actor in self.actors if actor.follower]
        if keep:
            self.setpoint_logs = [SetpointLog(planner.itinerary.legs) for planner in planners]
        for index, planner in enumerate(planners):
            planner.setpoint_log = self.setpoint_logs[index] if keep else None

    def _feed(self, step: int) -> Feed:
        return Feed(
            [self.keyed_inputs(actor, step) for actor in self.actors],
            [playback.placement(step + 2) for playback in self.playbacks],
            self.traffic.stops_at(step).tobytes() if self.traffic else b"",
        )

    def _setup_of(self, actor: Actor) -> tuple[object, ...]:
        """All that decides how it starts. Its path is compared by its planner."""
        start, pose, controls = actor.rig.start, actor.pose(), actor.controls
        return (
            (start.session_uid, actor.name, actor.unit, actor.size, actor.body.spec),
            (pose.position, pose.rotation, pose.speed),
            (controls.starts_guided(self.clock), controls.is_animated("yaw")),
            actor.course and replace(actor.course, lines=[], marks=[]),
            rna.values(start.wheelcaster, rna.SettingKind.SETUP),
        )


def _same_world(one: World, other: World) -> bool:
    return one is other or (
        one.gravity == other.gravity
        and len(one.colliders) == len(other.colliders)
        and all(map(_same_collider, one.colliders, other.colliders))
    )


def _same_collider(one: Collider, other: Collider) -> bool:
    """Equal meshes are one object, since the surfaces of the last reading are kept."""
    a, b = one.data, other.data
    return (
        one.mesh is other.mesh
        and (one.solid, a.owner, a.source, a.materials) == (other.solid, b.owner, b.source, b.materials)
        and one.matrix.tobytes() == other.matrix.tobytes()
        and np.array_equal(one.friction, other.friction)
        and (a.slots is b.slots or np.array_equal(a.slots, b.slots))
    )
