"""An object's children and collections. Blender goes through the whole file for each such question."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

import bpy
from bpy.types import Collection, Constraint, Object

from .movement import playing_curves

_CHANNELS = [f"use_{kind}_{axis}" for kind in ("location", "rotation") for axis in "xyz"]


class _Index:
    def __init__(self) -> None:
        self.children: dict[Object | None, list[Object]] = defaultdict(list)
        self.collections: dict[Object, list[Collection]] = defaultdict(list)
        self.attached: list[Object] | None = None  # They are looked for when first asked for.
        for obj in bpy.data.objects:
            self.children[obj.parent].append(obj)
        for collection in (*bpy.data.collections, *(scene.collection for scene in bpy.data.scenes)):
            for obj in collection.objects:
                self.collections[obj].append(collection)


_index: ContextVar[_Index | None] = ContextVar("index", default=None)


@contextmanager
def indexed() -> Iterator[None]:
    """Answers from one pass over the file, for work on many rigs. The block must delete none of them.

    An object that is made within the block is not yet among its parent's children.
    """
    token = _index.set(_Index())
    try:
        yield
    finally:
        _index.reset(token)


def children_of(obj: Object) -> Sequence[Object]:
    index = _index.get()
    return index.children.get(obj, ()) if index else obj.children


def all_below(obj: Object) -> list[Object]:
    """Each child, followed by all below that child."""
    if not _index.get():
        return obj.children_recursive
    return [each for child in children_of(obj) for each in (child, *all_below(child))]


def collections_of(obj: Object) -> Sequence[Collection]:
    index = _index.get()
    return (index and index.collections.get(obj)) or obj.users_collection


def attachment(obj: Object) -> Constraint | None:
    """The Child Of constraint that stands in for a parent: whole, and on throughout the shot."""
    for each in () if obj.parent else obj.constraints:
        if each.type == "CHILD_OF" and each.enabled and each.target and each.influence == 1:
            is_keyed = any(curve.data_path.startswith(each.path_from_id()) for curve in playing_curves(obj))
            if not is_keyed and all(getattr(each, channel) for channel in _CHANNELS):
                return each
    return None


def holder_of(obj: Object) -> Object:
    """Its parent, or the target of its `attachment`. As with `parent`, it may be None."""
    return obj.parent or getattr(attachment(obj), "target", None)


def all_attached() -> list[Object]:
    """The file's objects that have an `attachment`, each followed by all below it."""
    if (index := _index.get()) and index.attached is not None:
        return index.attached
    tops = (obj for obj in bpy.data.objects if obj.constraints and attachment(obj))
    found = [each for top in tops for each in (top, *all_below(top))]
    if index:
        index.attached = found
    return found
