"""Where each kind of object has its handles, and what dragging them does. It needs no window."""

from collections.abc import Callable
from math import atan2, inf, remainder, tau
from typing import Any, NamedTuple

import bpy
from bpy.types import Object, Scene
from mathutils import Matrix, Vector

from ..scene.blender.units import angle_text
from ..scene.errors import SceneError
from ..scene.paths.owners import mark_number
from ..scene.rig.directing import directed_rig
from ..scene.rig.rigs import Rig, find_start
from ..scene.rig.towing import is_trailer
from ..scene.scenery.probes import aim_of, length_text, size_of
from .overlay.trajectory import preview

MAX_HANDLES = 8
STANDOFF = 1.5  # handle sizes between a cone and the point where another handle sits

X, Y, Z = (Vector(row).freeze() for row in Matrix.Identity(3))


class Handle(NamedTuple):
    label: str
    position: Vector  # in world space
    axis: Vector | None  # the unit direction that it slides in, or None if it moves freely
    color: str
    move: Callable[[Vector], None]  # takes how far it has been dragged from `position`
    describe: Callable[[], str]
    standoff: float = 0.0


def handles_of(obj: Object) -> list[Handle]:
    """None for a rig that is broken or an object of no size: the panels say what is wrong."""
    makers = {"WHEEL": _caster, "PROBE": _probe, "CHARACTER": _character, "VEHICLE": _vehicle, "BODY": _body}
    if obj.wheelcaster.role not in makers or not obj.matrix_world.determinant():
        return []
    try:
        return makers[obj.wheelcaster.role](obj)
    except SceneError:
        return []


def drift_handles(scene: Scene, obj: Object) -> list[Handle]:
    """For a mark's object, a diamond ahead of the nose. The preview gives it the path's heading."""
    start = directed_rig(scene, obj)
    if not (start and start.is_editable and start.wheelcaster.role == "VEHICLE"):
        return []
    number, views = mark_number(start, obj), preview.marks_of(start.name)
    if (
        number is None
        or number >= len(views)
        or (mark := start.wheelcaster.follow.marks[number]).object != obj
    ):
        return []
    view, drift, unit = views[number], mark.drift, scene.unit_settings.scale_length
    arm = Vector(view.nose(drift)) / unit - Vector(view.point) / unit

    def move(offset: Vector) -> None:
        to = arm + offset
        mark.drift = drift + remainder(atan2(to.y, to.x) - atan2(arm.y, arm.x), tau)

    position = Vector(view.point) / unit + arm
    return [Handle("Drift", position, None, "travel", move, lambda: f"Drift: {angle_text(mark.drift)}")]


def _slider(
    settings: Any,
    name: str,
    frame: Matrix,
    base: Vector,
    pace: Vector,
    color: str = "shape",
    index: int | None = None,
    limits: tuple[float, float] = (-inf, inf),
) -> Handle:
    """A handle at `base + value * pace` in a frame, for one length setting or one component of it."""
    start = getattr(settings, name) if index is None else getattr(settings, name)[index]
    label = settings.bl_rna.properties[name].name + ("" if index is None else f" {'XYZ'[index]}")
    step = frame.to_3x3() @ pace

    def move(offset: Vector) -> None:
        value = start + offset.dot(step) / step.length_squared
        value = min(max(value, min(limits[0], start)), max(limits[1], start))
        if index is None:
            setattr(settings, name, value)
        else:
            getattr(settings, name)[index] = value
        settings.id_data.update_tag()

    def describe() -> str:
        value = getattr(settings, name) if index is None else getattr(settings, name)[index]
        scene = bpy.context.scene
        metres = value * step.length / pace.length * scene.unit_settings.scale_length
        return f"{label}: {length_text(scene, metres)}"

    return Handle(label, frame @ (base + pace * start), step.normalized(), color, move, describe)


def _caster(obj: Object) -> list[Handle]:
    """The radius is at the top whichever way the wheel has spun, and the width on both sides."""
    settings, frame = obj.wheelcaster, obj.matrix_world
    up = frame.to_3x3().inverted() @ Z
    up = Vector((0, up.y, up.z)).normalized() if up.yz.length > abs(up.x) / 10 else Z
    return [
        _slider(settings, "radius", frame, Vector(), up),
        *(_slider(settings, "width", frame, Vector(), side / 2) for side in (X, -X)),
        *(() if find_start(obj) else _aim(obj)),
    ]


def _probe(obj: Object) -> list[Handle]:
    settings = obj.wheelcaster.probe
    sizes: dict[str, list[tuple[str, Vector, int | None]]] = {
        "RAY": [],
        "SPHERE": [("radius", X, None)],
        "CAPSULE": [("radius", X, None), ("height", Z / 2, None)],
        "CYLINDER": [("radius", Z, None), ("width", X / 2, None)],
        "BOX": [("size", axis / 2, index) for index, axis in enumerate((X, Y, Z))],
    }
    return [
        _slider(settings, name, _even_frame(obj), Vector(), pace, index=index)
        for name, pace, index in sizes[settings.shape]
    ] + _aim(obj)


def _even_frame(obj: Object) -> Matrix:
    location, rotation, _ = obj.matrix_world.decompose()
    return Matrix.LocRotScale(location, rotation, Vector.Fill(3, size_of(obj)))


def _aim(obj: Object) -> list[Handle]:
    """The distance and the direction of a cast."""
    settings, frame, aim = obj.wheelcaster.probe, _even_frame(obj), Vector(aim_of(obj))
    reach = _slider(settings, "distance", frame, Vector(), aim, "travel")._replace(standoff=STANDOFF)
    direction = settings.direction.copy()

    def turn(offset: Vector) -> None:
        toward = frame.inverted() @ (reach.position + offset)
        settings.direction = toward.normalized() if offset.length and toward.length else direction
        obj.update_tag()

    def describe() -> str:
        return "Direction: {:.3f}, {:.3f}, {:.3f}".format(*settings.direction)

    return [reach, Handle("Aim Probe", reach.position, None, "contact", turn, describe)]


def _body(body: Object) -> list[Handle]:
    start = body.parent
    return handles_of(start) if start and start.is_editable and start.wheelcaster.role != "BODY" else []


def _character(start: Object) -> list[Handle]:
    build, frame = start.wheelcaster.character, Rig.of(start).body.matrix_world
    radius, height, step = build.radius, build.height, build.step_height
    return [
        _slider(build, "radius", frame, Z * height / 2, X, limits=(0, height / 2)),
        _slider(build, "height", frame, Vector(), Z, limits=(max(2 * radius, step), inf)),
        _slider(build, "step_height", frame, -Y * radius, Z, "travel", limits=(0, height)),
    ]


def _point(settings: Any, name: str, frame: Matrix, color: str) -> list[Handle]:
    """A slider for each axis of a place."""
    handles = []
    for index, axis in enumerate((X, Y, Z)):
        base = getattr(settings, name).copy()
        base[index] = 0
        handles.append(_slider(settings, name, frame, base, axis, color, index)._replace(standoff=STANDOFF))
    return handles


def _vehicle(start: Object) -> list[Handle]:
    rig, tuning = Rig.of(start), start.wheelcaster.vehicle
    frame = rig.body.matrix_world
    handles = _point(tuning, "center_of_mass", frame, "force")
    if is_trailer(start):
        handles += _point(start.wheelcaster.hitch, "location", frame, "contact")
    if rig.wheels:
        hubs = [beside_hub(rig, wheel) for wheel in rig.wheels]
        front_left = min(hubs, key=lambda hub: hub.y - hub.x)
        handles.append(_slider(tuning, "bump_travel", frame, front_left, Z, "travel"))
        handles.append(_slider(tuning, "droop_travel", frame, front_left, -Z, "travel"))
    return handles


def beside_hub(rig: Rig, wheel: Object) -> Vector:
    """The middle of a wheel's outer face at rest, in the body's frame."""
    matrix = rig.in_body(wheel)
    faces = (matrix @ (side * wheel.wheelcaster.width / 2) for side in (X, -X))
    return max(faces, key=lambda face: abs(face.x))
