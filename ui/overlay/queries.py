"""Shows what probes and selected casters hit."""

from math import inf

from bpy.types import Context, Scene

from ...physics import vectors
from ...physics.collision import Box, Capsule, Cylinder, Hit, Sphere
from ...scene.rig.rigs import find_start
from ...scene.scenery import hit_source
from ...scene.scenery.probes import Query, length_text, query_of
from ...scene.scenery.watch import Watch
from . import redraw, shows_extras
from .sketch import Color, Sketch

NORMAL_LENGTH = 0.5  # m, for a ray; a shape's normals are in proportion to it
SHALLOW = 1e-4  # m; a caster that stands on the ground is this far in by rounding alone
MISS_LENGTH = 6  # radii of the line under a caster that has nothing to land on
MAX_HITS = 32  # drawn for one query

watch = Watch(on_read=redraw)


def paint(context: Context) -> Sketch | None:
    if not shows_extras(context):
        return None
    scene = context.scene
    probes = watch.visible_probes()
    # A rig's wheels are often selected with all of it, so only the active one shows its arrows.
    casters = [
        obj
        for obj in context.selected_objects
        if obj.wheelcaster.role == "WHEEL" and (obj == context.object or not find_start(obj))
    ]
    if not (probes or casters):
        return None
    world, sketch = watch.reading(context).world, Sketch(scene.unit_settings.scale_length)
    for obj in (*probes, *casters):
        if query := query_of(obj, sketch.unit):
            _paint_query(sketch, scene, query, query.hits(world)[:MAX_HITS])
    return sketch


def _paint_query(sketch: Sketch, scene: Scene, query: Query, hits: list[Hit]) -> None:
    furthest = hits[-1].distance if hits else 0.0
    length = query.distance if query.distance < inf else furthest if hits else MISS_LENGTH * _reach(query)
    reached, end = query.center_at(furthest), query.center_at(length)
    sketch.line(query.origin, reached, "shape")
    sketch.line(reached, end, "miss")
    if not query.is_wheel:  # A caster's mesh shows where it starts.
        _shape(sketch, query, 0.0, "warning" if hits and hits[0].depth else "shape")
    if not hits and 0 < query.distance < inf:
        _shape(sketch, query, query.distance, "miss")
    for hit in hits:
        _contact(sketch, query, hit)
        material = hit_source(hit).material
        name = f"{hit.collider.name} ({material.name})" if material else hit.collider.name
        sketch.label(hit.point, f"{name}\n{_measure(scene, hit)}", "text")


def _measure(scene: Scene, hit: Hit) -> str:
    if hit.depth > SHALLOW:
        return f"{length_text(scene, hit.depth)} deep"
    return f"{length_text(scene, hit.distance)} away" if hit.distance > SHALLOW else "Touching"


def _contact(sketch: Sketch, query: Query, hit: Hit) -> None:
    if hit.distance:
        _shape(sketch, query, hit.distance, "contact")
    if hit.depth > SHALLOW:
        sketch.line(hit.point, vectors.add_scaled(hit.point, hit.normal, -hit.depth), "warning", width=4.0)
    reach = _reach(query)
    sketch.arrow(hit.point, vectors.scale(hit.face_normal, reach), "face_normal")
    sketch.arrow(hit.point, vectors.scale(hit.normal, reach * 1.5), "normal")
    sketch.point(hit.point, "contact")


def _reach(query: Query) -> float:
    match query.shape:
        case Sphere() | Capsule() | Cylinder() as round_shape:
            return round_shape.radius
        case Box() as box:
            return sum(box.size) / 6
    return min(NORMAL_LENGTH, query.distance / 4 or inf)


def _shape(sketch: Sketch, query: Query, distance: float, color: Color) -> None:
    center = query.center_at(distance)
    match query.shape:
        case Capsule() as capsule:
            sketch.capsule(center, query.rotation, capsule.radius, capsule.height, color)
        case Sphere() as sphere:
            sketch.sphere(center, sphere.radius, color)
        case Cylinder() as cylinder:
            sketch.cylinder(center, query.rotation, cylinder.radius, cylinder.width, color)
        case Box() as box:
            sketch.box(center, query.rotation, box.size, color)


def register() -> None:
    watch.start()


def unregister() -> None:
    watch.stop()
