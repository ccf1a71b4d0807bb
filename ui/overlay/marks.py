"""Draws a previewed rig's marks: a label on each, and a ghost of the rig as it meets it."""

from functools import lru_cache

import numpy as np

from ...physics import CharacterSpec, VehicleSpec, vectors
from ...physics.collision.shapes.convex_hull import ConvexHull
from ...physics.vectors import UP, Vec3
from ...scene.blender.units import angle_text, number_text, speed_text
from ...scene.simulate.findings import Visit
from ...scene.simulate.mark_views import MarkView, mark_views
from ...scene.simulate.trajectory import PreviewLine
from .sketch import Sketch

DOT = 14.0  # pixels
THIN = 1.0
MAX_GHOSTS = 50


def sketch_marks(sketch: Sketch, trajectory: PreviewLine) -> None:
    views, spec = mark_views(trajectory), trajectory.actor.body.spec
    for number, view in enumerate(views, 1):
        sketch.point(view.point, "contact", DOT)
        sketch.line(view.point, view.mark.point, "contact", THIN)
        text = _text(number, view, trajectory.clock.fps)
        if view.visit and view.visit.is_strained:
            sketch.label(
                view.point, f"{text}\n{number_text(view.visit.demand, 2)} g, beyond its grip", "contact"
            )
        else:
            sketch.label(view.point, text, "text")
    visits = [view.visit for view in views if view.visit][:MAX_GHOSTS]
    if isinstance(spec, VehicleSpec):
        _vehicle_ghosts(sketch, spec, visits)
        for view in views:
            sketch.line(view.point, view.nose(view.mark.drift), "travel")
    else:
        _character_ghosts(sketch, spec, visits)


def _text(number: int, view: MarkView, fps: float) -> str:
    mark, visit = view.mark, view.visit
    parts = [f"Frame {visit.frame:.0f}", "stops" if mark.stops else speed_text(visit.speed)] if visit else []
    parts += [f"waits {mark.hold * fps:.0f}"] * bool(mark.hold) + ["reverses"] * mark.reverse
    parts += [f"drifts {angle_text(mark.drift)}"] * bool(mark.drift)
    name = mark.name if mark.name.endswith(f" Mark {number}") else f"{number}. {mark.name}"
    return f"{name}\n{', '.join(parts)}"


@lru_cache(maxsize=4)
def _ghost(corners: tuple[Vec3, ...], wheels: tuple[tuple[Vec3, float, float], ...]) -> Sketch:
    """A vehicle's outline in its own frame."""
    ghost, hull = Sketch(), ConvexHull(np.array(corners))
    for first, second in hull.edges:
        ghost.line(hull.corners[first], hull.corners[second], "hull", THIN)
    for center, radius, width in wheels:
        ghost.cylinder(center, vectors.IDENTITY, radius, width, "hull")
    return ghost


def _vehicle_ghosts(sketch: Sketch, spec: VehicleSpec, visits: list[Visit]) -> None:
    wheels = tuple((wheel.center, wheel.radius, wheel.width) for wheel in spec.wheels)
    for style, ends in _ghost(spec.hull, wheels).lines.items() if visits else ():
        points = np.array(ends)
        for visit in visits:
            sketch.lines[style] += (points @ np.array(vectors.axes(visit.rotation)) + visit.position).tolist()


def _character_ghosts(sketch: Sketch, spec: CharacterSpec, visits: list[Visit]) -> None:
    for visit in visits:
        middle = vectors.add_scaled(visit.position, UP, spec.height / 2)
        sketch.capsule(middle, visit.rotation, spec.radius, spec.height, "hull")
