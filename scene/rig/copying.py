"""Copies the objects of a rig, so that the copies hang from and point at each other as the originals do."""

from collections.abc import Iterator, Sequence
from typing import Any

from bpy.types import ID, Action, Collection, Mesh, Object

from ..blender import animation, pointers
from . import ownership


def copy_object(source: Object) -> Object:
    """A copy in the same collections. Blender itself puts it in that of the rigid-body world."""
    obj = source.copy()
    for collection in set(source.users_collection) - set(obj.users_collection):
        collection.objects.link(obj)
    return obj


class RigCopier:
    """Makes any number of copies of some objects, which must not change in between."""

    def __init__(self, originals: Sequence[Object]) -> None:
        self._originals = originals
        own = set(originals)
        self._pointing = [
            obj
            for obj in originals
            if any(own.intersection(pointers.targets(each)) for each in _holders(obj))
        ]

    def linked(self, collection: Collection) -> list[Object]:
        """Copies in a collection that share the originals' data and actions, as Duplicate Linked does."""
        objects = [pointers.local_copy(obj) for obj in self._originals]
        for obj in objects:
            collection.objects.link(obj)
        self._connect(objects)
        return objects

    def independent(self) -> list[Object]:
        """Copies in the originals' collections, with their own data and actions. Materials are shared."""
        objects = [copy_object(obj) for obj in self._originals]
        copies = self._connect(objects)
        for original, obj in zip(self._originals, objects, strict=True):
            if obj.data:
                obj.data = copies[obj.data]
            ownership.inherit(obj, original)
            for holder in pointers.holders(obj):  # The drivers on its data are its own now.
                pointers.repoint(holder, copies.get)
            for group in pointers.groups(obj.wheelcaster):  # They hold the takes and the unsplit meshes.
                if group == obj.wheelcaster.clips:  # A figure only reads its clips, so copies share them.
                    continue
                pointers.repoint(
                    group, lambda held: copies[held] if isinstance(held, Action | Mesh) else None
                )
        shape_keys = [getattr(obj.data, "shape_keys", None) for obj in objects]
        for owner in filter(None, {*objects, *(obj.data for obj in objects), *shape_keys}):
            _copy_actions(owner, copies)
        return objects

    def _connect(self, objects: list[Object]) -> "_Copies":
        copies = _Copies(zip(self._originals, objects, strict=True))
        for original, obj in zip(self._originals, objects, strict=True):
            if original.parent in copies:
                obj.parent = copies[original.parent]  # Blender resets the next two when this is set.
                obj.parent_type, obj.matrix_parent_inverse = (
                    original.parent_type,
                    original.matrix_parent_inverse,
                )
        for original in self._pointing:
            for holder in _holders(copies[original]):
                pointers.repoint(holder, copies.get)
        return copies


class _Copies(dict[ID, ID]):
    """Each data-block's one copy, made when it is first asked for, so that what was shared stays so."""

    def __missing__(self, original: ID) -> ID:
        self[original] = original.copy()
        ownership.inherit(self[original], original)
        return self[original]


def _holders(obj: Object) -> Iterator[Any]:
    """All on the object itself, and not on its data, that can point at another."""
    yield from (holder for holder in pointers.holders(obj) if holder.id_data == obj)
    yield from pointers.groups(obj.wheelcaster)


def _copy_actions(owner: ID, copies: _Copies) -> None:
    if action := animation.action_of(owner):
        animation.assign(owner, copies[action], animation.slot_of(owner))
        if action.get(ownership.BAKED):  # The original keeps any edits of its bake, so the copy need not.
            ownership.disown(copies[action])
    for strip in animation.strips_of(owner):
        animation.swap_strip_action(strip, copies[strip.action])
