"""Keeps the last bake's run, so that the next need only simulate from where an edit takes effect."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...physics.traffic import State
from ..rig.poses import Pose
from ..simulate.recording import RecordedSimulation
from .motion import sample, steps_needed
from .traffic import TrafficMotion


class RecordedRun(NamedTuple):
    simulation: RecordedSimulation
    frames: Sequence[float]
    poses: list[list[Pose]]  # of every actor, at each frame up to the last snapshot
    states: list[State]  # of the traffic, likewise


_last: list[RecordedRun] = []  # one at most


def sample_resumed(
    simulation: RecordedSimulation, frames: Sequence[float], traffic: TrafficMotion | None
) -> Iterator[list[Pose]]:
    """Gives the same poses as `sample`, and has `traffic` record each frame."""
    poses, states = _resume(simulation, frames)
    if traffic:
        traffic.states = states
    yield from poses[:]
    for row in sample(simulation, frames[len(poses) :]):
        poses.append(row)
        if traffic:
            traffic.record(simulation.clock)
        yield row
    if simulation.checkpoints:
        count = _frames_within(simulation, frames, simulation.checkpoints[-1].steps)
        _last[:] = [RecordedRun(simulation, frames, poses[:count], states[:count])]


def _resume(simulation: RecordedSimulation, frames: Sequence[float]) -> tuple[list[list[Pose]], list[State]]:
    """Returns what the last run sampled in the part that is skipped."""
    earlier = _last.pop() if _last else None
    if not earlier or earlier.frames[:2] != frames[:2]:
        return [], []
    last = steps_needed(simulation.clock, min(frames[-1], earlier.frames[-1]))
    for _ in simulation.resume(earlier.simulation, last):
        pass
    count = _frames_within(simulation, frames, simulation.steps) if simulation.steps else 0
    return earlier.poses[:count], earlier.states[:count]


def _frames_within(simulation: RecordedSimulation, frames: Sequence[float], steps: int) -> int:
    return bisect_right(frames, steps, key=lambda frame: steps_needed(simulation.clock, frame))


def forget() -> None:
    """Frees the last run, so that the next bake begins at the first frame."""
    _last.clear()
