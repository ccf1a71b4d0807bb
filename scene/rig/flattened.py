"""Takes back Apply All Transforms on a whole rig.

That puts every origin at the world's, where no wheel can turn and no key fits. Nothing in the file tells
what was applied, so the last transform of each object of a rig is remembered here.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object
from mathutils import Matrix, Vector

from .rigs import find_start

_OWN = ("matrix_parent_inverse", "location", "rotation_euler", "rotation_quaternion", "scale")
_DELTAS = ("delta_location", "delta_rotation_euler", "delta_rotation_quaternion", "delta_scale")
_ROUNDING = 1e-4  # of float32 matrices, as a share of the values compared


class _Placement(NamedTuple):
    world: Matrix
    values: dict[str, Any]
    point: Vector | None  # one of its mesh or armature, which tells applying from clearing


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
        _placements[obj.session_uid] = _Placement(obj.matrix_world.copy(), values, _point(obj))


def take_back(updated: list[Object]) -> set[Object]:
    """Restores each rig that was flattened in this update, and returns the objects of those."""
    restored: set[Object] = set()
    for part in filter(_has_absorbed_transform, updated):
        start = find_start(part)
        if start is None or part in restored or not _is_reset(start):
            continue
        bodies = [child for child in start.children if child.wheelcaster.role == "BODY" and _is_reset(child)]
        is_keyed = part.wheelcaster.role == "WHEEL" or part.wheelcaster.rest.held
        if bodies and (is_keyed or _has_moved(bodies[0])):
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
    if is_changed and _is_reset(obj) and _has_moved(obj) and hasattr(obj.data, "transform"):
        options = {"shape_keys": True} if obj.type in ("MESH", "CURVE", "SURFACE", "LATTICE") else {}
        obj.data.transform(old.world.inverted_safe() @ obj.matrix_world, **options)
        obj.data.update_tag()
    for name, value in old.values.items():
        setattr(obj, name, value)


def _has_absorbed_transform(obj: Object) -> bool:
    """Whether its transform is gone, while its geometry has changed so as to stay where it was."""
    old = _placements.get(obj.session_uid)
    if old is None or old.point is None or (point := _point(obj)) is None or point == old.point:
        return False
    return _is_reset(obj) and _has_moved(obj) and _is_same(obj.matrix_world @ point, old.world @ old.point)


def _point(obj: Object) -> Vector | None:
    if obj.type == "MESH" and obj.data.vertices:
        return obj.data.vertices[0].co.copy()
    return obj.data.bones[0].tail_local.copy() if obj.type == "ARMATURE" and obj.data.bones else None


def _is_reset(obj: Object) -> bool:
    return bool(obj.matrix_basis == Matrix())


def _has_moved(obj: Object) -> bool:
    old = _placements.get(obj.session_uid)
    return old is not None and not _is_same(old.world, obj.matrix_world)


def _is_same(a: Matrix | Vector, b: Matrix | Vector) -> bool:
    return bool(np.abs(np.subtract(a, b)).max() <= _ROUNDING * np.abs(a).max())
