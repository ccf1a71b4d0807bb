"""A bake with clearances and the swept path, beside the same bake without them."""

import bpy

from benchmarks.bake import our_car
from benchmarks.report import Row, cpu_seconds, least_in_turn
from support.rigs import add_floor
from support.yards import block, drive, semi
from wheelcaster import scene as api
from wheelcaster.scene.baking import resuming
from wheelcaster.scene.rig.rigs import starts_in


def compared(work):
    def bake(asks):
        starts_in(bpy.context.scene)[-1].wheelcaster.delivery.swept_path = asks
        resuming.forget()
        return cpu_seconds(api.bake, repeats=1)

    ours, plain = least_in_turn(lambda: bake(True), lambda: bake(False), repeats=2)
    return Row(
        f"Clearances and swept path, {work}", 1000 * ours, "ms", 1000 * plain, "the bake without them", 1.5
    )


def measure():
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    add_floor()
    tractor, _ = semi()
    block("Wall", (-2.5, -2), (-30, 20), (0, 2))
    block("Canopy", (-3, 12), (-12, -6), (4.5, 4.8))
    block("Footway", (7, 40), (-12, 20), (0, 0.125))
    drive(tractor, [(0, -2), (0, -8), (3.5, -16.5), (12, -20), (20, -20), (50, -20)], 4, 240)
    yield compared("a semi-trailer in a yard")
    our_car(0)
    yield compared("a car on the million-triangle terrain")
