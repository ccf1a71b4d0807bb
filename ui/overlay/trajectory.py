"""Draws where the active rig will go: coloured by speed, with flights, slides, hits and errors marked."""

import textwrap
from colorsys import hsv_to_rgb
from functools import lru_cache
from itertools import groupby

from bpy.types import Context, Object, ViewLayer

from ...physics import vectors
from ...physics.vectors import UP
from ...scene.blender.units import speed_text
from ...scene.simulate.preview import Preview, previewed
from ...scene.simulate.trajectory import PreviewLine, SoloSimulation
from . import redraw, shows_extras
from .baking import auto_bake, monitor
from .marks import sketch_marks
from .queries import watch
from .sketch import Rgba, Sketch

WIDTH = 4.0  # pixels
LIFT = 0.02  # of the rig's size, which keeps the line out of the ground
SLOW_HUE, FAST_HUE = 0.62, 0.12  # blue to yellow, by way of green
LINE_LENGTH = 80  # letters


def _due_rigs(layer: ViewLayer) -> set[str] | None:
    """While Auto Bake runs, the preview waits for its result."""
    status = monitor.verdict(layer) if auto_bake.share(layer.id_data) is None else None
    return {*status.stale, *status.unbaked} if status else None


preview = Preview(redraw, _due_rigs)


def keep_previewing(context: Context) -> list[Object]:
    """Call it from any editor that draws the preview. Returns the rigs that it is about."""
    starts = previewed(context.scene, context.object)
    if not starts:
        preview.forget()
    elif not context.screen.is_animation_playing:
        reading = watch.reading(context)
        if not watch.is_stale(context.view_layer):
            preview.request(context, starts, reading)
    return starts


def paint(context: Context) -> Sketch | None:
    if not (shows_extras(context) and (starts := keep_previewing(context))):
        return None
    places = tuple((start.name, start.matrix_world.translation[:]) for start in starts)
    return _sketch(preview.version, context.scene.unit_settings.scale_length, places)


@lru_cache(maxsize=1)
def _sketch(_version: int, unit: float, places: tuple[tuple[str, vectors.Vec3], ...]) -> Sketch:
    sketch = Sketch(unit)
    for trajectory in preview.trajectories:
        sketch_trajectory(sketch, trajectory)
    for name, problem in preview.problems.items():
        if place := dict(places).get(name):
            sketch.label(vectors.scale(place, unit), textwrap.fill(problem, LINE_LENGTH), "warning")
    if (run := preview.running) and not run.is_done:
        company = " alone" * isinstance(run.simulation, SoloSimulation)
        sketch.caption(f"Previewing {run.name}{company} {run.simulation.steps / run.last:.0%}", "text")
    return sketch


def sketch_trajectory(sketch: Sketch, trajectory: PreviewLine) -> None:
    actor, top = trajectory.actor, max(sample.speed for sample in trajectory.samples)
    samples = [
        each._replace(point=vectors.add_scaled(each.point, UP, LIFT * actor.size))
        for each in trajectory.samples
    ]
    for _, run in groupby(samples, key=lambda sample: sample.resets):
        stretch = list(run)
        sketch.gradient(
            [sample.point for sample in stretch],
            [speed_color(sample.speed, top) for sample in stretch],
            WIDTH,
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
    findings = trajectory.findings
    for point, text, is_intended in findings.remarks:
        sketch.label(point, text, "text" if is_intended else "contact")
    for point, text in findings.hits:
        sketch.point(point, "warning", size=14.0)
        sketch.label(point, text, "text")
    sketch_marks(sketch, trajectory)


def speed_color(speed: float, top: float) -> Rgba:
    return (*hsv_to_rgb(SLOW_HUE + (FAST_HUE - SLOW_HUE) * (speed / top if top else 0.0), 0.85, 1.0), 1.0)


def register() -> None:
    preview.listener.start()


def unregister() -> None:
    preview.listener.stop()
    preview.forget()
    _sketch.cache_clear()
