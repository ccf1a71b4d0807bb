"""Makes the objects of a rig."""

from collections.abc import Iterable, Sequence

import bpy
from bpy.types import Collection, Object
from mathutils import Matrix, Vector

from ...physics.vectors import Vec3
from ..errors import SceneError
from .casters import new_caster
from .linking import is_linked, nearest_local
from .rigs import Rig

STAND_IN = "wheelcaster_stand_in"  # a custom property of our own figures: the Height that they are sized for


def assemble_vehicle(
    collection: Collection, name: str, matrix: Matrix, wheels: Sequence[tuple[Vec3, float, float]]
) -> tuple[Rig, list[Object]]:
    """A vehicle whose start has the world `matrix`, and its casters in the order of `wheels`.

    Each wheel is (center, radius, width) in the start's frame. Once the model hangs under the body,
    `specs.apply_preset` gives the vehicle settings that suit it.
    """
    start, body = _start_and_body(collection, name, "VEHICLE", matrix)
    casters = []
    for (center, radius, width), label in zip(wheels, wheel_labels(wheels), strict=True):
        caster = new_caster(collection, f"{name} Wheel {label}", radius, width)
        caster.parent, caster.location = body, center
        casters.append(caster)
    start.empty_display_size = max(abs(center[1]) + 4 * radius for center, radius, _ in wheels)
    body.empty_display_size = min(radius for _, radius, _ in wheels)
    return Rig.of(start), casters


def assemble_character(collection: Collection, name: str, matrix: Matrix) -> Rig:
    start, body = _start_and_body(collection, name, "CHARACTER", matrix)
    start.wheelcaster.target_speed = start.wheelcaster.character.walk_speed
    start.empty_display_size, body.empty_display_size = 0.6, 0.2
    return Rig.of(start)


def resize_stand_in(start: Object) -> None:
    """Makes our own figure as tall as its character's Height."""
    height = start.wheelcaster.character.height
    for obj in (part for body in start.children for part in body.children):
        if obj.get(STAND_IN) and obj.is_editable:
            obj.scale *= height / obj[STAND_IN]
            obj[STAND_IN] = height


def writable(collection: Collection) -> Collection:
    """The active collection, if new objects can go in it."""
    if is_linked(collection):
        raise SceneError(f'The active collection "{collection.name}" is linked. Choose a local one.')
    return collection


def attach(collection: Collection, name: str, data: bpy.types.ID | None, parent: Object | None) -> Object:
    """A new object at its parent's origin."""
    obj = bpy.data.objects.new(name, data)
    obj.parent = parent
    nearest_local(collection).objects.link(obj)
    return obj


def add_joint(rig: Rig, label: str, parent: Object, place: Iterable[float], size: float) -> Object:
    """An empty that is part of the rig, and goes with Remove Rig. `place` is in the parent's frame."""
    joint = attach(rig.body.users_collection[0], f"{rig.start.name} {label}", None, parent)
    joint.location, joint.empty_display_size, rigging = tuple(place), size, joint.wheelcaster.rigging
    rigging.is_joint, rigging.rig_id = True, rig.start.wheelcaster.rigging.rig_id
    return joint


def add_cranks(rig: Rig, axle: Iterable[float], pedal: Iterable[float], size: float) -> list[Object]:
    """Gives the empties of a bicycle's cranks and of its pedals. `pedal` is the left one, on the body."""
    cranks, settings = add_joint(rig, "Cranks", rig.body, axle, size), rig.start.wheelcaster.riding
    arm = Vector(pedal) - cranks.location
    left, right = add_joint(rig, "Pedal.L", cranks, arm, size), add_joint(rig, "Pedal.R", cranks, -arm, size)
    settings.cranks, settings.footrest = cranks, left
    return [cranks, left, right]


def _start_and_body(collection: Collection, name: str, role: str, matrix: Matrix) -> tuple[Object, Object]:
    start = attach(collection, name, None, None)
    start.matrix_world = matrix
    start.wheelcaster.role = role
    body = attach(collection, f"{name} Body", None, start)
    body.wheelcaster.role, body.rotation_mode = "BODY", "QUATERNION"
    return start, body


def wheel_labels(wheels: Sequence[tuple[Vec3, float, float]]) -> Iterable[str]:
    """The axle's number from the front, and the side: 1.L, 1.R, 2.L and so on. Two in line have no sides."""
    in_line = len(wheels) == 2 and abs(wheels[0][0][0] - wheels[1][0][0]) < wheels[0][1] / 2
    for (x, y, _), radius, _ in wheels:
        ahead = sorted(center[1] for center, _, _ in wheels if center[1] < y - radius / 2)
        axles = sum(index == 0 or place - ahead[index - 1] > radius / 2 for index, place in enumerate(ahead))
        yield f"{axles + 1}" if in_line else f"{axles + 1}.{'L' if x >= 0 else 'R'}"
