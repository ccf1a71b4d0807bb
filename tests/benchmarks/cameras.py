"""A bake with a camera of each kind, beside the same bake with none."""

import bpy

from benchmarks.report import Row, cpu_seconds
from support.rigs import add_floor, add_vehicle, key
from wheelcaster import scene as api
from wheelcaster.scene.baking import resuming
from wheelcaster.scene.rig.cameras import KINDS


def bake_time(kinds):
    """A second bake of 250 frames, simulated from the start."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    add_floor()
    start = add_vehicle().start
    start.wheelcaster.start_speed = 20
    key(start, "steer", {1: 0.1, 100: -0.1, 180: 0.6})
    key(start, "handbrake", {180: 0, 181: 1})
    for kind, *_ in kinds:
        api.add_camera(start, kind)
    api.bake()
    resuming.forget()
    return cpu_seconds(api.bake, repeats=1)


def measure():
    rounds = [(bake_time(KINDS), bake_time(())) for _ in range(5)]
    five, none = map(min, zip(*rounds, strict=True))
    yield Row("Bake of sedan with five cameras", five, "s", none, "none", 1.1)
