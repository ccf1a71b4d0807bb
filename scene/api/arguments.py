"""Checks what a program passes in, and readies Blender for the work."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from numbers import Integral
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Collection, Object, Scene, ViewLayer
from mathutils import Vector

from ... import register
from ...physics import checks
from ..blender.background import check_idle, is_rendering
from ..blender.evaluation import take_in_edits
from ..errors import ArgumentError, SceneError
from ..notes import Note
from ..rig.assemble import writable
from ..rig.rigs import START_ROLES, find_start
from ..rig.traffic import is_road
from ..versioning import migrate

FARTHEST = 1e9  # units from the origin; Blender's float32 has long lost all detail there
LAST_FRAME = 1_048_574  # Blender's own limit


def current(to_change: bool = True) -> tuple[Scene, ViewLayer]:
    """The scene, up to date with what the program has done to it since Blender last looked."""
    register()
    migrate()  # The file may have been opened before Wheelcaster was registered.
    if to_change:
        check_idle()
    if bpy.context.mode.startswith("EDIT") and not is_rendering():
        take_in_edits(bpy.context.view_layer)
    bpy.context.view_layer.update()
    return bpy.context.scene, bpy.context.view_layer


def switch(name: str, value: Any) -> bool:
    if value not in (True, False):
        raise ArgumentError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def number(name: str, value: Any, low: float, high: float) -> float:
    try:
        return checks.number(name, value, low, high)
    except ValueError as error:
        raise ArgumentError(str(error)) from None


def whole(name: str, value: Any, low: int, high: int) -> int:
    if not (isinstance(value, Integral) and low <= int(value) <= high):
        raise ArgumentError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}")
    return int(value)


def choice(name: str, value: Any, choices: Iterable[str]) -> str:
    if not (isinstance(value, str) and value in (choices := list(choices))):
        raise ArgumentError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
    return value


def listed(name: str, values: Any, of: str) -> list[Any]:
    if isinstance(values, str | bytes) or not isinstance(values, Iterable | bpy.types.bpy_prop_collection):
        raise ArgumentError(f"{name} must be a list of {of}, not {_shown(values)}")
    return list(values)


def place(name: str, value: Any) -> Vector:
    if max(map(abs, point := checks.vector(name, value))) > FARTHEST:
        raise ArgumentError(f"{name} must be within {FARTHEST:g} of the origin, not {value!r}")
    return Vector(point)


def file(name: str, value: Any) -> Path:
    path = fspath(value) if isinstance(value, PathLike) else value
    if not isinstance(path, str) or "\0" in path or not Path(path).name:
        raise ArgumentError(f"{name} must name a file, not {value!r}")
    return Path(bpy.path.abspath(path)).absolute()


def block(name: str, value: Any, kind: type) -> Any:
    """A data-block that has not been removed."""
    if not issubclass(type(value), kind):
        raise ArgumentError(f"{name} must be a Blender {kind.__name__.lower()}, not {_shown(value)}")
    try:
        value.name  # noqa: B018
    except ReferenceError:
        raise ArgumentError(
            f"{name} has been deleted, or was freed by an undo or by opening a file"
        ) from None
    return value


def objects(name: str, values: Any, scene: Scene) -> list[Object]:
    """At least one, each of them in the scene. Repeats are dropped."""
    given, present = listed(name, values, "objects"), set(scene.objects)
    if not given:
        raise ArgumentError(f"{name} is empty")
    return list(dict.fromkeys(one(f"{name}[{at}]", obj, scene, present) for at, obj in enumerate(given)))


def lines(name: str, values: Any, scene: Scene) -> list[Object]:
    found = objects(name, values, scene)
    if other := next((obj for obj in found if obj.type != "CURVE" and not is_road(obj)), None):
        raise ArgumentError(f'{name} must all be curves or roads, and "{other.name}" is none')
    return found


def one(name: str, value: Any, scene: Scene, present: set[Object] | None = None) -> Object:
    if block(name, value, Object) not in (present or set(scene.objects)):
        raise SceneError(f'{name}: "{value.name}" is not in the current scene, "{scene.name}".')
    return value


def start(value: Any, scene: Scene) -> Object:
    return as_start(one("start", value, scene))


def as_start(obj: Object) -> Object:
    if obj.wheelcaster.role in START_ROLES:
        return obj
    if owner := find_start(obj):
        raise SceneError(f'"{obj.name}" is only a part of a rig. Pass its start object, "{owner.name}".')
    raise SceneError(f'"{obj.name}" is no vehicle or character. Rig it first, and pass what that returns.')


def home(collection: Any, scene: Scene) -> Collection:
    """Where new objects go. Unlike the active collection, the scene's own is never hidden."""
    if collection is None:
        return writable(scene.collection)
    if block("collection", collection, Collection) not in (
        scene.collection,
        *scene.collection.children_recursive,
    ):
        raise SceneError(f'The collection "{collection.name}" is not in the current scene, "{scene.name}".')
    return writable(collection)


@contextmanager
def telling(notes: Any) -> Iterator[list[Note]]:
    """Gives the list to put notes in. If the caller passed none, the warnings become Python's."""
    if not (notes is None or isinstance(notes, list)):
        raise ArgumentError(f"notes must be a list to add them to, not {_shown(notes)}")
    own: list[Note] = []
    yield own if notes is None else notes
    for note in own:
        if note.is_warning:
            warnings.warn(note.text, stacklevel=4)


@contextmanager
def object_mode(stay: bool) -> Iterator[None]:
    """Edit Mode holds the meshes apart from their objects. It returns after a failure, or without `stay`."""
    obj = bpy.context.view_layer.objects.active
    mode, done = obj.mode if obj else "OBJECT", False
    if mode == "OBJECT":
        yield
        return
    if not bpy.ops.object.mode_set.poll():
        raise SceneError(f'"{obj.name}" is being edited while it is hidden. Show it, and go to Object Mode.')
    bpy.ops.object.mode_set(mode="OBJECT")
    try:
        yield
        done = stay
    finally:
        if not done:
            bpy.ops.object.mode_set(mode=mode)


def _shown(value: Any) -> str:
    return f"one {type(value).__name__}" if issubclass(type(value), bpy.types.ID) else repr(value)
