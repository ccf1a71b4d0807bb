"""The audit's share of a bake on the million-triangle terrain."""

import bpy

from benchmarks.bake import our_car, terrain_scene
from benchmarks.report import Row, cpu_seconds
from benchmarks.traffic import radii
from support.streets import add_ring, fill
from wheelcaster.scene.baking import job, resuming


class TimedAudit(job.Audit):
    seconds = 0.0

    def _timed(self, work, argument):
        results = []
        TimedAudit.seconds += cpu_seconds(lambda: results.append(work(argument)), repeats=1)
        return results[0]

    def watch(self, sample):
        self._timed(super().watch, sample)

    def notes(self, motions):
        return self._timed(super().notes, motions)


def share(work):
    """Of a second bake from the first frame, which is quicker than the first."""
    plain, job.Audit = job.Audit, TimedAudit
    try:
        for _ in range(2):
            resuming.forget()
            TimedAudit.seconds = 0.0
            whole = cpu_seconds(bpy.ops.wheelcaster.bake, repeats=1)
    finally:
        job.Audit = plain
    return Row(f"Audit, {work}", 1000 * TimedAudit.seconds, "ms", 1000 * whole, "the whole bake", 0.1)


def measure():
    our_car(0)
    yield share("one car")
    terrain_scene(0)
    fill(*(add_ring(radius, z=5) for radius in radii(100)), count=100, speed=8.0)
    yield share("100 cars of traffic")
