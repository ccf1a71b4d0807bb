"""Draws where the active rig will go: coloured by speed, with flights, slides, hits and errors marked."""

import textwrap
from colorsys import hsv_to_rgb
from functools import lru_cache
from itertools import groupby

from bpy.types import Context

from ...physics import vectors
from ...physics.path import Cause
from ...physics.vectors import UP
from ...scene.blender.units import speed_text
from ...scene.paths import reasons
from ...scene.simulate.impacts import describe
from ...scene.simulate.preview import Preview, previewed
from ...scene.simulate.trajectory import Sample, Trajectory
from . import redraw, shows_extras
from .marks import is_told_by_mark, sketch_marks
from .queries import watch
from .sketch import Rgba, Sketch

WIDTH = 4.0  # pixels
LIFT = 0.02  # of the rig's size, which keeps the line out of the ground
SLOW_HUE, FAST_HUE = 0.62, 0.12  # blue to yellow, by way of green
MAX_LABELS = 12
LINE_LENGTH = 80  # letters

preview = Preview(on_progress=redraw)


def paint(context: Context) -> Sketch | None:
    starts = previewed(context.scene, context.object) if shows_extras(context) else []
    if not starts:
        preview.forget()
        return None
    if not context.screen.is_animation_playing:
        reading = watch.reading(context)
        if not watch.is_stale(context.view_layer):
            preview.request(context, starts, reading)
    places = tuple((start.name, start.matrix_world.translation[:]) for start in starts)
    return _sketch(preview.version, context.scene.unit_settings.scale_length, places)


@lru_cache(maxsize=1)
def _sketch(_version: int, unit: float, places: tuple[tuple[str, vectors.Vec3], ...]) -> Sketch:
    sketch = Sketch(unit)
    for trajectory in preview.trajectories:
        sketch_trajectory(sketch, trajectory)
    for name, problem in preview.problems:
        if place := dict(places).get(name):
            sketch.label(vectors.scale(place, unit), textwrap.fill(problem, LINE_LENGTH), "warning")
    return sketch


def sketch_trajectory(sketch: Sketch, trajectory: Trajectory) -> None:
    actor, top = trajectory.actor, max(sample.speed for sample in trajectory.samples)
    samples = [
        each._replace(point=vectors.add_scaled(each.point, UP, LIFT * actor.size))
        for each in trajectory.samples
    ]
    for _, run in groupby(samples, key=lambda sample: sample.resets):
        stretch = list(run)
        sketch.gradient(
            [sample.point for sample in stretch], [_color(sample, top) for sample in stretch], WIDTH
        )
    for sample in samples:
        if sample.airborne or sample.sliding:
            sketch.point(sample.point, "miss" if sample.airborne else "warning")
    if top and trajectory.is_done:
        sketch.label(max(samples, key=lambda sample: sample.speed).point, speed_text(top), "text")
    if trajectory.fault:
        sketch.label(samples[-1].point, trajectory.fault, "warning")
    if actor.course and (arrival := actor.course.arrival):
        sketch.point(arrival.point, "contact", size=14.0)
        frame = actor.shown_frame(arrival.time)
        sketch.label(arrival.point, f"Due at frame {frame}", "contact")
    errors = actor.follower.errors if actor.follower else []
    for error in [each for each in errors if not is_told_by_mark(each)][:MAX_LABELS]:
        intended = error.cause in (Cause.BEND, Cause.KEYED)
        sketch.label(error.point, reasons.label(error, actor.shown_frame), "text" if intended else "contact")
    for touch in trajectory.simulation.impacts.touches[:MAX_LABELS]:
        sketch.point(touch.point, "warning", size=14.0)
        sketch.label(touch.point, describe(touch), "text")
    sketch_marks(sketch, trajectory)


def _color(sample: Sample, top: float) -> Rgba:
    return (
        *hsv_to_rgb(SLOW_HUE + (FAST_HUE - SLOW_HUE) * (sample.speed / top if top else 0.0), 0.85, 1.0),
        1.0,
    )


def register() -> None:
    preview.listener.start()


def unregister() -> None:
    preview.listener.stop()
    preview.forget()
    _sketch.cache_clear()
