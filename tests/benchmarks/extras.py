"""A bake with every extra switched on, beside the same bake with none."""

import bpy

from benchmarks.report import Row, cpu_seconds
from support.assets import ASSETS, import_asset
from support.models import rig
from support.rigs import add_floor, add_vehicle, key
from wheelcaster.scene.baking import resuming

SWITCHES = ("chase_camera", "onboard_camera", "skid_marks", "smoke", "tyre_squash", "channels", "collider")
DOWNLOADS = ("american_muscle_71", "huracan_spyder")


def bake_times(model, extras):
    """The first bake of 250 frames in a new file, which ends in a slide, and then a second from the start."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    if model in DOWNLOADS:
        import_asset(f"cars/{model}.glb")
    start = (rig(life_size=True) if model in DOWNLOADS else add_vehicle(model)).start
    start.location, start.rotation_euler, start.wheelcaster.start_speed = (0, 0, 0), (0, 0, 0), 20
    add_floor()
    key(start, "steer", {1: 0.1, 100: -0.1, 180: 0.6})
    key(start, "handbrake", {180: 0, 181: 1})
    for name in SWITCHES:
        setattr(start.wheelcaster.delivery, name, extras)
    bpy.context.view_layer.update()
    for _ in range(2):
        resuming.forget()
        yield cpu_seconds(bpy.ops.wheelcaster.bake, repeats=1)


def measure():
    for model in ("sedan", *DOWNLOADS * ASSETS.exists()):
        rounds = [[*bake_times(model, True), *bake_times(model, False)] for _ in range(5)]
        first, again, bare_first, bare_again = map(min, zip(*rounds, strict=True))
        yield Row(f"First bake of {model} with every extra", first, "s", bare_first, "none", 1.5)
        yield Row(f"Later bake of {model} with every extra", again, "s", bare_again, "none", 1.5)
