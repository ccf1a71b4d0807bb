"""What a guided step costs, and what a note on the end of a shot costs."""

from math import inf, radians

import bpy

from benchmarks.report import Row, cpu_seconds, least_in_turn
from support.directing import direct, mark_at, track
from support.geometry import terrain, world_of
from support.paths import DT
from support.shots import along, car_on_bend, put_mark
from wheelcaster.scene.baking import resuming
from wheelcaster.scene.scenery import world_from_scene
from wheelcaster.scene.scenery.watch import Reading
from wheelcaster.scene.simulate.preview import Preview
from wheelcaster.scene.simulate.trajectory import Trajectory
from wheelcaster.ui.overlay.sketch import Sketch
from wheelcaster.ui.overlay.trajectory import sketch_trajectory

SECONDS = 10


def step_time(world, guided):
    drawn = track(10, (90, 25))
    marks = [mark_at(drawn, metres, time=metres / 8) for metres in (30, 60, 80)]
    seconds = cpu_seconds(lambda: direct(drawn, marks, SECONDS, guided, speed=8, world=world), repeats=1)
    return seconds / SECONDS * DT * 1e6


def edited_shot(guided):
    """The car, and a function that moves its stop. That takes effect at the start of the last quarter."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    car = car_on_bend(guided, frames=24 * SECONDS + 1)
    for metres, drift in ((25, 0), (45, 30), (65, 30)):
        put_mark(car, along(metres), drift=radians(drift))
    put_mark(car, along(90), frame=181, speed=10)
    stop = put_mark(car, along(101), frame=228, hold=24)

    def edit():
        stop.frame = 238 if stop.frame == 228 else 228

    return car, edit


def bake_times(guided):
    _, edit = edited_shot(guided)

    def timed(prepare):
        prepare()
        return cpu_seconds(bpy.ops.wheelcaster.bake, repeats=1)

    return least_in_turn(lambda: timed(resuming.forget), lambda: timed(edit), repeats=4)


def performed_times():
    """Of a whole guided bake with all that can be directed about its performance on, and with none."""
    car, _ = edited_shot(True)
    settings = car.start.wheelcaster

    def timed(is_on):
        performance, settings.follow.release_on_hit = settings.performance, is_on
        performance.roll = performance.pitch = performance.bounce = 1 + is_on
        performance.life, settings.follow.smoothing = is_on, 0.1 * is_on
        resuming.forget()
        return cpu_seconds(bpy.ops.wheelcaster.bake, repeats=1)

    return least_in_turn(lambda: timed(True), lambda: timed(False), repeats=4)


def preview_times():
    car, edit = edited_shot(True)
    world, runs = world_from_scene(), []

    def preview(resumes):
        runs.append(Trajectory(bpy.context.scene, bpy.context.view_layer, car.start, world))
        if resumes:
            runs[-1].resume(runs[-2])
        runs[-1].advance(bpy.context.scene, inf)

    def timed(resumes):
        edit()
        return cpu_seconds(lambda: preview(resumes), repeats=1)

    return least_in_turn(lambda: timed(False), lambda: timed(True), repeats=4)


def drag_times():
    """Of the line, labels and ghosts after a point of the curve has moved, and of the rig's whole bake."""
    car, _ = edited_shot(True)
    scene, layer, path = bpy.context.scene, bpy.context.view_layer, car.start.wheelcaster.path
    preview = Preview(lambda: None, lambda _layer: None)
    preview.listener.start()
    preview.request(bpy.context, [car.start], Reading(world_from_scene()))

    def drag():
        path.data.splines[0].points[50].co.x += 0.01
        preview.work(scene, layer, inf, is_settled=False)
        assert preview.trajectories[0].is_done
        sketch_trajectory(Sketch(), preview.trajectories[0])

    def bake():
        resuming.forget()
        return cpu_seconds(bpy.ops.wheelcaster.bake, repeats=1)

    times = least_in_turn(lambda: cpu_seconds(drag, repeats=3), bake, repeats=3)
    preview.listener.stop()
    preview.forget()
    return times


def measure():
    dragged, baked = drag_times()
    yield Row("A guided line after a drag", dragged * 1000, "ms", baked * 1000, "that rig's bake", 0.05)
    for name, world in (("on a plane", None), ("on the terrain", world_of(terrain()))):
        guided, driven = least_in_turn(
            *(lambda each=each, world=world: step_time(world, each) for each in (True, False)), repeats=5
        )
        yield Row(f"A guided step {name}", guided, "µs", driven, "driven", 1.2)
    performed, bare = performed_times()
    yield Row("A guided bake with its performance directed", performed, "s", bare, "without", 1.1)
    for name, (whole, resumed) in (
        ("Bake, guided", bake_times(True)),
        ("Bake, driven", bake_times(False)),
        ("Preview", preview_times()),
    ):
        yield Row(f"{name}, after a change in the last quarter", resumed, "s", whole, "the whole shot", 0.4)
