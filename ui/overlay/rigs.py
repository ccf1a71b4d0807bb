"""Shows what a selected rig is to the simulation: its front, collision shape, weight and travel."""

import textwrap

import numpy as np
from bpy.app import handlers
from bpy.types import Context, Depsgraph, Object, Scene
from mathutils import Matrix, Vector

from ...physics.character.tolerances import MAX_SPHERES
from ...physics.collision.shapes.convex_hull import ConvexHull
from ...physics.vectors import Vec3
from ...scene.blender.background import Listener
from ...scene.errors import SceneError
from ...scene.rig import specs
from ...scene.rig.rigs import Rig, find_start
from ..gizmo_handles import X, Y, Z, beside_hub
from . import shows_extras
from .sketch import Sketch

THIN = 1.0  # pixels
LINE_LENGTH = 80  # letters

_hulls: dict[int, tuple[object, list[list[Vector]]]] = {}  # of the rig last shown: its inputs and its edges


def paint(context: Context) -> Sketch | None:
    obj = context.object
    start = find_start(obj)
    if not (
        start
        and obj.select_get()
        and obj.visible_get()
        and context.mode == "OBJECT"
        and shows_extras(context)
    ):
        return None
    sketch = Sketch()
    try:
        rig = Rig.of(start)
        if rig.is_vehicle:
            _paint_vehicle(sketch, context, rig)
        else:
            _paint_character(sketch, rig)
    except SceneError as error:
        sketch.label(_point(start.matrix_world, Vector()), textwrap.fill(str(error), LINE_LENGTH), "warning")
    return sketch


def _point(frame: Matrix, local: Vector) -> Vec3:
    x, y, z = frame @ local
    return (x, y, z)


def _front(sketch: Sketch, frame: Matrix, base: Vector, length: float) -> None:
    sketch.arrow(_point(frame, base), _point(frame.to_3x3(), -Y * length), "normal", width=3.0)
    sketch.label(_point(frame, base - Y * length), "Front", "normal")


def _paint_character(sketch: Sketch, rig: Rig) -> None:
    build, frame = rig.start.wheelcaster.character, rig.body.matrix_world
    size, rotation = frame.median_scale, tuple(frame.to_quaternion())
    radius, height = build.radius, max(build.height, 2 * build.radius)
    if build.spheres:
        for level in np.linspace(radius, height - radius, min(build.spheres, MAX_SPHERES)):
            sketch.sphere(_point(frame, Z * level), radius * size, "shape")
    else:
        sketch.capsule(_point(frame, Z * height / 2), rotation, radius * size, height * size, "shape")
    if size:
        sketch.circle(
            _point(frame, Z * build.step_height), _point(frame.to_3x3(), Z), radius * size, "travel"
        )
    _front(sketch, frame, -Y * radius, 2 * radius)


def _paint_vehicle(sketch: Sketch, context: Context, rig: Rig) -> None:
    tuning, frame = rig.start.wheelcaster.vehicle, rig.body.matrix_world
    sketch.point(_point(frame, tuning.center_of_mass), "force", size=12.0)
    for wheel in rig.wheels:
        hub, tick = beside_hub(rig, wheel), Y * wheel.wheelcaster.radius / 4
        top, bottom = hub + Z * tuning.bump_travel, hub - Z * tuning.droop_travel
        for a, b in ((top, bottom), (top - tick, top + tick), (bottom - tick, bottom + tick)):
            sketch.line(_point(frame, a), _point(frame, b), "travel")
    edges = _hull_edges(context, rig)
    for a, b in edges:
        sketch.line(_point(frame, a), _point(frame, b), "hull", THIN)
    low, high = np.min(edges, axis=(0, 1)), np.max(edges, axis=(0, 1))
    _front(sketch, frame, X * (low[0] + high[0]) / 2 + Y * low[1] + Z * low[2], (high[1] - low[1]) / 4)


def _hull_edges(context: Context, rig: Rig) -> list[list[Vector]]:
    """In the body's frame. They are kept until the model changes, since it may have millions of vertices."""
    keyed = {*rig.wheels, *rig.followers}
    parts = [part for part in (rig.body, *rig.body.children_recursive) if part.parent not in keyed]
    inputs = (
        rig.start.wheelcaster.vehicle.clearance,
        [(p.session_uid, p.wheelcaster.collide, rig.in_body(p)) for p in parts],
    )
    key = rig.start.session_uid
    if key not in _hulls or _hulls[key][0] != inputs:
        build = specs.read_vehicle(context.scene, rig, context.view_layer.depsgraph)
        hull = ConvexHull(np.array(build.spec.hull))
        corners = hull.corners / specs.metres_per_unit(context.scene, rig) + (0, 0, build.ground)
        _hulls.clear()
        _hulls[key] = (inputs, [[Vector(corners[end]) for end in edge] for edge in hull.edges])
    return _hulls[key][1]


def _forget_edited(_scene: Scene, depsgraph: Depsgraph) -> None:
    for update in depsgraph.updates if _hulls else ():
        obj = update.id.original
        if update.is_updated_geometry and isinstance(obj, Object) and obj.data and find_start(obj):
            _hulls.clear()


_listener = Listener((handlers.depsgraph_update_post, _forget_edited))


def register() -> None:
    _listener.start()


def unregister() -> None:
    _listener.stop()
    _hulls.clear()
