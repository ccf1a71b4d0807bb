"""Route To for vehicles, beside the bake of what it finds."""

from functools import partial

import bpy

from benchmarks.report import Row, cpu_seconds
from support import manoeuvres as places
from wheelcaster import scene

SHOTS = {
    "Parking between two cars": places.parking,
    "Turning in the road": places.road,
    "Backing a semi-trailer into a dock": places.dock,
    "Going up a floor of `osrf_parking_garage.obj`": places.garage,
}


def measure():
    for name, build in SHOTS.items():
        finding, baking = _seconds(build)
        yield Row(name, finding, "s", baking, "its bake", 5)
    _, baking = _seconds(partial(places.yard_with_gate, 0.5))
    bpy.ops.wm.read_homefile(use_empty=True)
    refusing = cpu_seconds(partial(_refused, *places.yard_with_gate(-0.05)), 1)
    yield Row("Refusing a gate 5 cm too narrow", refusing, "s", baking, "the bake through a wider one", 5)


def _seconds(build):
    bpy.ops.wm.read_homefile(use_empty=True)
    start, goal = build()
    return cpu_seconds(partial(places.route, start, goal), 1), cpu_seconds(partial(scene.bake, [start]), 1)


def _refused(start, goal):
    try:
        scene.route_to(start, **goal)
    except scene.SceneError:
        return
    raise AssertionError("it found a way")
