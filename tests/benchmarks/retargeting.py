"""What a borrowed walk adds to a figure's bake, and what figures save by sharing clips."""

from functools import partial

import bpy

from benchmarks.report import Row, cpu_seconds, least_in_turn
from support.buildings import block, build, give_path
from support.humanoids import A_POSE, add_person, add_person_clip
from wheelcaster import scene as api
from wheelcaster.scene.figure.library import ClipLibrary
from wheelcaster.scene.figure.reading import read_rig_figure
from wheelcaster.scene.rig.rigs import Rig

COPIES = 10


def measure():
    bakes = (partial(_bake_seconds, is_borrowed) for is_borrowed in (True, False))
    borrowed, own = least_in_turn(*bakes, repeats=5)
    yield Row(
        "A figure's first bake of 10 s, with a retargeted walk", borrowed, "s", own, "its own walk", 1.2
    )

    starts = [_walker(True)]
    bpy.context.view_layer.objects.active = starts[0]
    for _ in range(COPIES - 1):
        bpy.ops.wheelcaster.duplicate_rig()
        starts.append(bpy.context.object)

    def read(is_shared):
        library = ClipLibrary(24)
        return [
            read_rig_figure(Rig.of(each), 1.0, library if is_shared else ClipLibrary(24)) for each in starts
        ]

    shared, apart = (cpu_seconds(partial(read, is_shared)) for is_shared in (True, False))
    yield Row(f"Reading {COPIES} figures that share clips", shared, "s", apart, "each by itself")


def _bake_seconds(is_borrowed):
    _walker(is_borrowed)
    return cpu_seconds(api.bake, 1)


def _walker(is_borrowed):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.scene.frame_end = 240
    build([block("Floor", (-40, -40, -1), (40, 40, 0))])
    objects = [add_person("unreal", A_POSE)]
    if is_borrowed:
        objects.append(add_person("mixamo", skin=False, clips=["Walk"], name="Clip"))
    else:
        add_person_clip(objects[0], "unreal", "Walk", A_POSE)
    start = api.rig_character(objects)
    give_path(start, [(0, 0, 0), (0, -11, 0)])
    return start
