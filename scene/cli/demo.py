"""The demo: one short film in a street, saved as a .blend file and a strip of pictures."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Scene

from ..baking import bake
from ..blender.files import staged
from ..blender.interrupts import see_through
from ..rig.rigs import starts_in
from .demo_shot import stage_demo
from .headless import STDOUT, Say, save, silenced

NAME = "wheelcaster-demo"
MOMENTS = (40, 84, 200)  # the frames in the strip
PANEL = (512, 288)  # pixels
GUTTER = 6  # pixels between panels
SAMPLES = 4


def write_demo(folder: Path, say: Say) -> None:
    blend, picture = folder / f"{NAME}.blend", folder / f"{NAME}.png"
    with staged(blend) as new_blend, staged(picture) as new_picture:
        say("Baking a drift in slow motion, turning traffic, a crowd and four cameras")
        scene = baked_demo(say)
        say(f"Rendering {len(MOMENTS)} frames")
        with silenced(STDOUT):  # Before 5.0, Blender prints 50 lines for a frame.
            save(new_blend)
            _render_strip(scene, new_picture)
        see_through()
        for path in (blend, picture):
            _set_aside(path, say)
    say(f"Wrote {blend.name} and {picture.name}")


def baked_demo(say: Say) -> Scene:
    """Replaces the open file."""
    scene = stage_demo()
    for note in bake(scene, bpy.context.view_layer, starts_in(scene)).notes:
        say(note.line)
    return scene


def use_quick_renderer(scene: Scene, size: Sequence[int]) -> None:
    """Cycles on the processor is the one renderer that needs neither a display nor a graphics card."""
    scene.render.engine, scene.render.use_persistent_data = "CYCLES", True
    scene.render.resolution_x, scene.render.resolution_y = size
    scene.cycles.samples, scene.cycles.max_bounces = SAMPLES, 2
    scene.cycles.denoising_prefilter, scene.cycles.denoising_quality = "FAST", "FAST"
    scene.cycles.volume_bounces, scene.cycles.volume_step_rate = 2, 2  # Without bounces, smoke is dark.
    if bpy.app.version >= (5, 0):
        scene.cycles.volume_biased = True  # Unbiased smoke takes ten times as long.


def _render_strip(scene: Scene, path: Path) -> None:
    use_quick_renderer(scene, PANEL)
    panels = []
    for frame in MOMENTS:
        scene.frame_set(frame)
        bpy.ops.render.render()
        bpy.data.images["Render Result"].save_render(str(path))  # Its pixels cannot be read in place.
        image = bpy.data.images.load(str(path))
        panels += [np.reshape(image.pixels[:], (PANEL[1], PANEL[0], 4)), np.ones((PANEL[1], GUTTER, 4))]
    pixels = np.hstack(panels[:-1], dtype=np.float32)
    strip = bpy.data.images.new(NAME, pixels.shape[1], pixels.shape[0])
    strip.pixels.foreach_set(pixels.ravel())
    strip.save(filepath=str(path))


def _set_aside(path: Path, say: Say) -> None:
    """Renames a file from an earlier run, since the user may have worked on it."""
    if path.exists():
        names = (path.with_stem(f"{path.stem}-old{number}") for number in count(1))
        kept = path.rename(next(name for name in names if not name.exists()))
        say(f"Kept the earlier {path.name} as {kept.name}")
