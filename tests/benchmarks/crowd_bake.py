"""A crowd of our walkers on a square: its bake, its file and its playback, each in a process of its own."""

import json
import os
import subprocess
import sys
import tempfile
from math import sqrt
from pathlib import Path

import bpy

from benchmarks.report import Row, cpu_seconds
from support.people import square
from wheelcaster import scene
from wheelcaster.scene.blender import animation

FRAMES = 480
ROOM = 12.5  # m² for each person


def played_frame():
    def play():
        for frame in range(100, 124):
            bpy.context.scene.frame_set(frame)

    return cpu_seconds(play) / 24 * 1000


def run(count):
    """With no people, it is one sedan."""
    from benchmarks.traffic import peak_megabytes

    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.scene.frame_end = FRAMES
    ground = square(sqrt(ROOM * count) or 4000)
    if count:
        scene.add_crowd([ground], count)
    else:
        scene.add_vehicle().wheelcaster.throttle = 0.3
    figures = {"seconds": cpu_seconds(scene.bake, 1), "memory": peak_megabytes()}
    if count == 200:
        with tempfile.TemporaryDirectory() as folder:
            bpy.ops.wm.save_as_mainfile(filepath=(path := f"{folder}/crowd.blend"), compress=False)
            figures |= {"size": Path(path).stat().st_size / 1e6, "frame": played_frame()}
        scene.clear_bake()
        for curve in animation.all_curves(walk := bpy.data.actions["Walk"]):
            curve.modifiers.new("CYCLES")
        for obj in bpy.data.objects:
            if obj.type == "ARMATURE":
                animation.assign(obj, walk)
        figures["looped"] = played_frame()
    print(json.dumps(figures), flush=True)
    os._exit(0)


def alone(count):
    command = [sys.executable, "-c", f"from benchmarks.crowd_bake import run; run({count})"]
    return json.loads(subprocess.check_output(command, cwd=Path(__file__).parents[1]).splitlines()[-1])


def measure():
    sedan, few, many = map(alone, (0, 200, 2000))
    yield Row("200 people, a first bake of 20 s", few["seconds"], "s", sedan["seconds"], "one sedan", 10)
    yield Row("Their file, uncompressed", few["size"], "MB", target=50)
    yield Row("Playing them, a frame", few["frame"], "ms", few["looped"], "each looping one action", 1.3)
    yield Row("2,000 people on ten times the ground", many["seconds"], "s", few["seconds"], "200 people", 11)
    yield Row("2,000 people, peak memory", many["memory"], "MB", few["memory"], "200 people", 11)
