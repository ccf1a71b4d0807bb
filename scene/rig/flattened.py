"""Takes back Apply Location or Rotation on the parts of a rig that a bake moves.

That leaves their origins where no wheel can turn and no key fits. Nothing in the file tells
what was applied, so the last transform of each object of a rig is remembered here.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object
from mathutils import Matrix, Quaternion, Vector

from .rigs import find_start, own_rotation

_OWN = ("matrix_parent_inverse", "location", "rotation_euler", "rotation_quaternion", "scale")
_DELTAS = ("delta_location", "delta_rotation_euler", "delta_rotation_quaternion", "delta_scale")
_FAR = 0.01  # A new bake may shift a body on its springs by less than this, in units or radians.
_ROUNDING = 1e-4  # of float32 matrices, as a share of the values compared


class _Placement(NamedTuple):
    world: Matrix
    values: dict[str, Any]
    point: Vector | None  # one of its mesh or armature, which tells applying from clearing
    is_baked: bool


_placements: dict[int, _Placement] = {}  # by `session_uid`
_restored: dict[int, _Placement] = {}  # those that were last put back


def forget() -> None:
    _placements.clear()


def remember(objects: Iterable[Object]) -> None:
    for obj in filter(find_start, objects):
        values = {name: getattr(obj, name).copy() for name in (*_OWN, *_DELTAS)}
        values.update(
            rotation_axis_angle=obj.rotation_axis_angle[:], empty_display_size=obj.empty_display_size
        )
        _placements[obj.session_uid] = _Placement(
            obj.matrix_world.copy(), values, _point(obj), obj.wheelcaster.rest.held
        )


def take_back(updated: list[Object]) -> set[Object]:
    """Restores each rig that was flattened in this update, and returns the objects of those."""
    restored: set[Object] = set()
    for part in updated:
        is_keyed = part.wheelcaster.role in ("BODY", "WHEEL") or part.wheelcaster.rest.held
        if is_keyed and part not in restored and _was_applied(part) and (start := find_start(part)):
            members = {obj for obj in (start, *start.children_recursive) if obj.session_uid in _placements}
            for obj in members - restored:
                _restore(obj)
            restored |= members
    return restored


def take_back_again(objects: list[Object]) -> None:
    """Blender stores the operator's undo step before the rig is restored, so undo can bring it back flat."""
    _placements.update(_restored)
    take_back([obj for obj in objects if obj.session_uid in _restored])


def _restore(obj: Object) -> None:
    old = _restored[obj.session_uid] = _placements[obj.session_uid]
    is_changed = old.point is None or _point(obj) != old.point or _is_same(old.world @ old.point, old.point)
    if is_changed and _has_lost_transform(obj) and hasattr(obj.data, "transform"):
        options = {"shape_keys": True} if obj.type in ("MESH", "CURVE", "SURFACE", "LATTICE") else {}
        obj.data.transform(old.world.inverted_safe() @ obj.matrix_world, **options)
        obj.data.update_tag()
    for name, value in old.values.items():
        setattr(obj, name, value)


def _was_applied(obj: Object) -> bool:
    """Clearing a transform would have taken the object's geometry and children along.

    Rigging and clearing a bake also move a body while its model stays. But they rewrite no geometry, and
    leave no baked body far from its keys.
    """
    if not _has_lost_transform(obj):
        return False
    old = _placements[obj.session_uid]
    has_left_keys = old.is_baked and obj.wheelcaster.rest.held
    has_left_keys = has_left_keys and np.abs(np.subtract(old.world, obj.matrix_world)).max() > _FAR
    return _shows_in_place(obj, rewritten=not has_left_keys)


def _has_lost_transform(obj: Object) -> bool:
    """Whether it has moved and now has no location, or turned and now has no rotation."""
    if (old := _placements.get(obj.session_uid)) is None:
        return False
    before, now = old.world, obj.matrix_world
    if not obj.location.length and not _is_same(before.translation, now.translation):
        return True
    turns = before.to_3x3().normalized(), now.to_3x3().normalized()
    return own_rotation(obj) == Quaternion() and not _is_same(*turns)


def _shows_in_place(obj: Object, rewritten: bool) -> bool:
    """Whether its geometry, or that of a child, is where it was in the world, having been `rewritten`."""
    if (old := _placements.get(obj.session_uid)) is None:
        return False
    if old.point is None or (point := _point(obj)) is None or (rewritten and point == old.point):
        return any(_shows_in_place(child, rewritten) for child in obj.children)
    return _is_same(obj.matrix_world @ point, old.world @ old.point)


def _point(obj: Object) -> Vector | None:
    if obj.type == "MESH" and obj.data.vertices:
        return obj.data.vertices[0].co.copy()
    return obj.data.bones[0].tail_local.copy() if obj.type == "ARMATURE" and obj.data.bones else None


def _is_same(a: Matrix | Vector, b: Matrix | Vector) -> bool:
    return bool(np.abs(np.subtract(a, b)).max() <= _ROUNDING * np.abs(a).max())
