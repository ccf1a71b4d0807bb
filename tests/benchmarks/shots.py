"""What a user waits for: the manual's street scene, and playing or driving among 100 cars."""

import re
from pathlib import Path

import bpy

from benchmarks.directing import edited_shot
from benchmarks.report import Row, cpu_seconds
from benchmarks.traffic import SPEED, radii, whole_bake
from support.rigs import add_floor, add_vehicle
from support.streets import add_ring, fill
from wheelcaster.scene.live.session import Session

MANUAL = Path(__file__).parents[2] / "docs" / "street-scene.md"
FRAMES = 20  # that are timed together


def street_times():
    """Runs the manual's script, whose last two lines route the walker and bake. Then it moves a mark."""
    bpy.ops.wm.read_homefile(use_empty=True)
    *steps, route, bake = re.search(r"```python\n(.*?)```", MANUAL.read_text("utf-8"), re.S)[1].splitlines()
    names = {}
    exec("\n".join(steps), names)
    lines = (route, bake, f"car.follow.marks[1].frame += 4; {bake}")
    return [cpu_seconds(lambda line=line: exec(line, names), repeats=1) for line in lines]


def frame_times():
    """The milliseconds of a frame of baked traffic, and of a live drive's redraw at 30 a second."""
    bpy.ops.wm.read_homefile(use_empty=True)
    scene, layer = bpy.context.scene, bpy.context.view_layer
    add_floor()
    scene.frame_end = 100
    fill(*map(add_ring, radii(100)), count=100, speed=SPEED)
    bpy.ops.wheelcaster.bake()
    playing = cpu_seconds(lambda: [scene.frame_set(2 + frame) for frame in range(FRAMES)])
    session = Session(scene, layer, add_vehicle().start)
    driving = cpu_seconds(lambda: [(session.advance(1 / 30), layer.update()) for _ in range(FRAMES)])
    session.close()
    return 1000 * playing / FRAMES, 1000 * driving / FRAMES


def measure():
    route, first, moved = street_times()
    edited_shot(guided=True)
    alone = min(whole_bake() for _ in range(3))
    for work, seconds in (("first bake", first), ("bake after a mark moves", moved), ("Route To", route)):
        yield Row(f"The street scene's {work}", seconds, "s", alone, "a guided car's bake")
    playing, driving = frame_times()
    yield Row("Playing 100 baked cars, a frame", playing, "ms")
    yield Row("A live redraw among them", driving, "ms", playing, "playing them")
