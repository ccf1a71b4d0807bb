"""Samples a simulation at each key, and keeps the run, so that the next can begin where an edit acts."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import takewhile
from math import ceil
from typing import NamedTuple

from ...physics.crowd import CrowdState
from ...physics.traffic import State
from ..blender.clock import STEPS_PER_SECOND
from ..rig.poses import Pose, between
from ..simulate.recording import RecordedSimulation

_SAME_MOMENT = 1e-6  # steps; a key this near to the end of a step is sampled there


class KeySample(NamedTuple):
    """All that is simulated, at the moment of one key."""

    seconds: float  # of action
    poses: list[Pose]  # of each actor
    traffic: State | None
    crowd: CrowdState | None = None


class RecordedRun(NamedTuple):
    simulation: RecordedSimulation
    samples: list[KeySample]  # up to its last snapshot


_last: list[RecordedRun] = []  # one at most


def sample_resumed(simulation: RecordedSimulation, seconds: Sequence[float]) -> Iterator[KeySample]:
    """Takes a simulation that has not yet stepped through rising `seconds` of action."""
    samples = _resume(simulation, seconds)
    with suppress(GeneratorExit):  # A run that is cancelled is kept as far as it got.
        yield from samples[:]
        for sample in _sample(simulation, seconds[len(samples) :]):
            samples.append(sample)
            yield sample
    if simulation.checkpoints:
        _last[:] = [RecordedRun(simulation, _within(samples, simulation.checkpoints[-1].steps))]


def forget() -> None:
    """Frees the last run, so that the next bake begins at the first frame."""
    _last.clear()


def _sample(simulation: RecordedSimulation, seconds: Sequence[float]) -> Iterator[KeySample]:
    def poses() -> list[Pose]:
        return [actor.pose() for actor in simulation.actors]

    before = after = poses()
    for moment in seconds:
        last = _steps_needed(moment)
        if simulation.steps < last:
            while simulation.steps < last - 1:
                simulation.step()
            before = poses()
            simulation.step()
            after = poses()
        share, now = moment * STEPS_PER_SECOND - (last - 1), after
        if share <= 1 - _SAME_MOMENT:
            steps = zip(simulation.actors, before, after, strict=True)
            now = [actor.clear_of_ground(between(a, b, share)) for actor, a, b in steps]
        run, crowd = simulation.traffic, simulation.physics.crowd
        yield KeySample(
            moment,
            now,
            run.traffic.state_at(moment) if run else None,
            crowd.state_at(moment) if crowd else None,
        )


def _resume(simulation: RecordedSimulation, seconds: Sequence[float]) -> list[KeySample]:
    """Skips the steps that the last run has in common with this one, and returns its samples of those."""
    if not _last:
        return []
    earlier = _last.pop()
    # Samples serve only up to the first key that now falls at another moment.
    pairs = zip(earlier.samples, seconds, strict=False)
    same = [sample for sample, _ in takewhile(lambda pair: pair[0].seconds == pair[1], pairs)]
    for _ in simulation.resume(earlier.simulation, _steps_needed(seconds[min(len(same), len(seconds) - 1)])):
        pass
    return _within(same, simulation.steps) if simulation.steps else []


def _within(samples: list[KeySample], steps: int) -> list[KeySample]:
    return samples[: bisect_right(samples, steps, key=lambda sample: _steps_needed(sample.seconds))]


def _steps_needed(seconds: float) -> int:
    return ceil(seconds * STEPS_PER_SECOND - _SAME_MOMENT)
