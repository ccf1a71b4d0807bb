"""Samples a simulation at the frames that will be keyed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from math import ceil

from ..blender.clock import Clock
from ..notes import Kind, Note
from ..rig.poses import Pose, between
from ..simulate.actors import Actor
from ..simulate.simulation import SceneSimulation

_SAME_MOMENT = 1e-6  # steps; a frame this near to the end of a step is sampled there


@dataclass
class Motion:
    """One rig's pose at each of `frames`."""

    actor: Actor
    frames: Sequence[float]
    poses: list[Pose] = field(default_factory=list)
    leader: "Motion | None" = None  # for a trailer, that of the vehicle at the head of its combination

    def notes(self) -> list[Note]:
        if any(pose.grounded for pose in self.poses):
            return self.actor.notes
        start = self.actor.rig.start
        return [
            *self.actor.notes,
            Note(
                f'"{start.name}" never stands on anything. Use Place to stand it on the scenery.',
                Kind.FALL,
                start,
            ),
        ]


def steps_needed(clock: Clock, frame: float) -> int:
    return ceil(clock.steps_at(frame) - _SAME_MOMENT)


def sample(simulation: SceneSimulation, frames: Sequence[float]) -> Iterator[list[Pose]]:
    """Steps a simulation through rising `frames` that lie ahead of it, and gives all poses at each."""

    def poses() -> list[Pose]:
        return [actor.pose() for actor in simulation.actors]

    before = after = poses()
    for frame in frames:
        moment = simulation.clock.steps_at(frame)
        last = steps_needed(simulation.clock, frame)
        if simulation.steps < last:
            while simulation.steps < last - 1:
                simulation.step()
            before = poses()
            simulation.step()
            after = poses()
        share = moment - (last - 1)
        if share > 1 - _SAME_MOMENT:
            yield after
        else:
            steps = zip(simulation.actors, before, after, strict=True)
            yield [actor.clear_of_ground(between(a, b, share)) for actor, a, b in steps]
