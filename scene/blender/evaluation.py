"""Makes Blender evaluate the objects that are about to be read, whether or not they show.

Blender skips what is disabled or excluded, and every scene but the one in the window. After a file is opened,
such an object has the identity for its `matrix_world`, no modifiers, and none of its keys or drivers applied.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

import bpy
from bpy.types import Action, Curve, Depsgraph, Object, Scene, ViewLayer

from .hierarchy import collections_of
from .mesh import SURFACE_TYPES
from .movement import may_appear
from .visibility import Visibility

# Blender's work on an object's drivers grows with the square of their number.
_OBJECTS_PER_READER = 32
_READER = ".Wheelcaster Reader"
_is_updating = ContextVar("is_updating", default=False)


@dataclass(eq=False)
class _Reader:
    """A temporary empty whose drivers depend on hidden objects. It is known by ids, which outlast an undo."""

    uid: int
    objects: frozenset[int]
    blocks: int = 0  # how many open blocks rely on it. Those of a background job can end in any order.


_readers: list[_Reader] = []


def layer_of(scene: Scene) -> ViewLayer:
    """The current view layer, or another scene's first."""
    return bpy.context.view_layer if scene == bpy.context.scene else scene.view_layers[0]


def unless_deleted(obj: Object | None) -> Object | None:
    """Deleting an object that a setting points to only takes it out of its collections."""
    return obj if obj and any(each.users or each.is_embedded_data for each in collections_of(obj)) else None


def take_in_edits(layer: ViewLayer) -> None:
    """Copies what has been done in Edit Mode to the objects' data, which lacks it until that mode is left."""
    for obj in layer.objects:  # In Blender 4.2 a deleted object is None here until the next update.
        if obj and obj.mode == "EDIT":
            obj.update_from_editmode()


def has_edit(depsgraph: Depsgraph) -> bool:
    """Whether an update is about keys, a curve or an object, and not just the selection."""
    return any(
        isinstance(each.id, Action | Curve)
        or (isinstance(each.id, Object) and (each.is_updated_transform or each.is_updated_geometry))
        for each in depsgraph.updates
    )


def is_own_update() -> bool:
    """Whether the update being handled comes from our own reading, and so stands for no edit."""
    return _is_updating.get()


@contextmanager
def evaluated(layer: ViewLayer, objects: Collection[Object]) -> Iterator[Depsgraph]:
    """Within the block, at any frame, the objects' `matrix_world`, settings and `evaluated_get` are true.

    Hidden objects stay hidden and unchanged, so they do not become scenery. A block within another is
    cheap, since it shares the work that was done for the same objects.
    """
    layer.update()  # This also makes the layer's depsgraph copy its results to the original objects.
    hidden = [obj for obj in objects if may_appear(obj) or not obj.visible_get(view_layer=layer)]
    if len(hidden) > _OBJECTS_PER_READER:  # What only an eye hides is evaluated anyway.
        visibility = Visibility(layer)
        hidden = [obj for obj in hidden if may_appear(obj) or not visibility.is_enabled(obj)]
    with _depending_on(layer, hidden):
        for obj in objects:
            if obj.matrix_world != obj.evaluated_get(layer.depsgraph).matrix_world:
                obj.update_tag(refresh={"OBJECT"})  # Another scene wrote it last, or none has yet.
        update_quietly(layer)
        yield layer.depsgraph


@contextmanager
def _depending_on(layer: ViewLayer, objects: list[Object]) -> Iterator[None]:
    """Blender evaluates whatever a visible object depends on, so temporary empties get drivers that do."""
    collection = layer.id_data.collection
    if not (objects and collection.is_editable):  # A linked scene takes no new object.
        yield
        return
    wanted = {obj.session_uid for obj in objects}
    present = {obj.session_uid for obj in collection.objects} if _readers else set()
    used = [each for each in _readers if each.uid in present and not wanted.isdisjoint(each.objects)]
    wanted.difference_update(*(each.objects for each in used))
    missing = [obj for obj in objects if obj.session_uid in wanted]
    for reader in used:
        reader.blocks += 1
    try:
        for first in range(0, len(missing), _OBJECTS_PER_READER):
            batch = missing[first : first + _OBJECTS_PER_READER]
            empty = bpy.data.objects.new(_READER, None)
            used.append(_Reader(empty.session_uid, frozenset(obj.session_uid for obj in batch), blocks=1))
            _readers.append(used[-1])
            _add_drivers(empty, batch)
            collection.objects.link(empty)
        update_quietly(layer)
        yield
    finally:
        for reader in used:
            reader.blocks -= 1
        if spent := {reader.uid for reader in used if not reader.blocks}:
            _readers[:] = [reader for reader in _readers if reader.blocks]
            bpy.data.batch_remove([obj for obj in bpy.data.objects if obj.session_uid in spent])
            update_quietly(layer)  # Until then the depsgraph points to the freed empties.


def _add_drivers(empty: Object, objects: list[Object]) -> None:
    empty.empty_display_size, empty.hide_select, empty.hide_render = 0, True, True
    for index, obj in enumerate(objects):
        empty[str(index)] = 0.0
        driver = empty.driver_add(f'["{index}"]').driver
        driver.type = "SUM"
        # These draw in the object's transform, its settings and its geometry.
        paths = ("matrix_world[0][0]", "wheelcaster.throttle", "dimensions[0]")
        for data_path in paths if obj.type in SURFACE_TYPES else paths[:2]:
            target = driver.variables.new().targets[0]
            target.id, target.data_path = obj, data_path


def drop_stray_readers() -> None:
    """An undo step or an automatic save that is made during background work holds that work's empties."""
    used = {reader.uid for reader in _readers}
    found = (obj for obj in bpy.data.objects if obj.name.startswith(_READER) and not obj.library)
    if strays := [obj for obj in found if obj.session_uid not in used]:
        bpy.data.batch_remove(strays)


@contextmanager
def quietly() -> Iterator[None]:
    """The updates within the block count as no edit."""
    token = _is_updating.set(True)
    try:
        yield
    finally:
        _is_updating.reset(token)


def update_quietly(layer: ViewLayer) -> None:
    """Evaluates what our own temporary data has left to do."""
    with quietly():
        layer.update()
