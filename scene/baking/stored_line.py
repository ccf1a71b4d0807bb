"""Stores with a bake what the preview draws of it, so that showing that takes no simulating."""

from collections.abc import Sequence

import numpy as np
from bpy.types import Scene

from ..blender.clock import Clock
from ..simulate.findings import Sample, findings_of, own_lead, packed
from ..simulate.impacts import Touch
from .motion import Motion


def store_line(scene: Scene, motion: Motion, touches: Sequence[Touch]) -> None:
    if motion.background:
        motion.rig.body.wheelcaster.rest.property_unset("line")
        return
    clock, positions = Clock.of(scene), motion.positions
    columns = (
        (motion.times.actions - clock.first_frame) * clock.steps_at(clock.first_frame + 1),
        positions + motion.axes @ np.array(own_lead(motion.actor)),
        np.abs(motion.speeds),
        ~motion.grounded,
        motion.wheels.sliding.any(axis=1),
        motion.resets,
        positions,
        motion.rotations,
    )
    samples = [Sample(*row) for row in zip(*(column.tolist() for column in columns), strict=True)]
    motion.rig.body.wheelcaster.rest.line = packed(
        samples, findings_of(motion.actor, clock, samples, touches)
    )
