"""Renders docs/images/demo.gif from the demo's scene. Needs ImageMagick's `convert`."""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy

import wheelcaster
from wheelcaster.scene.cli import demo

SIZE = (448, 224)
FIRST, LAST = 16, 190
STEP = 3  # frames of the scene to one of the animation
TARGET = Path(__file__).parent / "images" / "demo.gif"

wheelcaster.register()
scene = demo.baked_demo(print)
demo.use_quick_renderer(scene, SIZE)
with TemporaryDirectory() as folder:
    for frame in range(FIRST, LAST, STEP):
        scene.frame_set(frame)
        scene.render.filepath = f"{folder}/{frame:03}.png"
        bpy.ops.render.render(write_still=True)
    # With one palette and some tolerance, a frame stores only what has moved.
    timing = ["-delay", f"{STEP}x{scene.render.fps}"]
    packing = ["+dither", "-colors", "96", "+remap", "-fuzz", "4%", "-layers", "optimize-transparency"]
    subprocess.run(["convert", *timing, f"{folder}/*.png", *packing, TARGET], check=True)
wheelcaster.unregister()
