"""Sums up every property of one data-block, and of the structs within it, as Blender itself lists them.

No list says what matters. One says what cannot, so a property that nobody thought of makes a bake stale.
"""

from collections.abc import Iterable
from functools import cache
from operator import attrgetter
from typing import Any, NamedTuple
from zlib import crc32

import bpy
import numpy as np
from bpy.types import ID, FCurve, bpy_struct

from ..blender import rna
from ..blender.bulk import read
from ..blender.movement import playing_curves

T = bpy.types
# These begin the names of what is only drawn, what is selected, and what Blender works out from the rest.
_IGNORED = (
    *("rna_type", "bl_", "name", "select", "active", "is_", "show_", "hide", "display", "open_", "use_pin"),
    *("co_ui", "panels", "persistent_uid", "particles", "child_particles", "frame_current"),
)
_IGNORED_ON_OBJECTS = (  # and on bones and data-blocks
    *("lock", "color", "empty_", "visible_", "pass_index", "lineart", "light_linking", "motion_path"),
    *("animation_", "matrix", "dimensions", "texspace_", "head", "tail", "custom_shape", "collections"),
)
_EXCEPTIONS = {
    *("matrix_parent_inverse", "show_viewport", "show_render", "show_only_shape_key", "is_muted", "is_solo"),
    *("color_ramp", "show_instancer_for_viewport", "show_instancer_for_render"),
}
_NUMBERS = {"FLOAT": np.float32, "INT": np.int32, "ENUM": np.int32, "BOOLEAN": bool}


class _Fields(NamedTuple):
    """The names of a type's properties that count."""

    plain: list[str]
    arrays: list[str]  # and sets of flags
    inner: list[str]  # pointers and lists


class BlockSum:
    """The sum of one data-block. Those that it points to are only listed."""

    def __init__(self, block: ID) -> None:
        self.value, self._block = 0, block
        self.needs: list[ID] = []
        self.members: list[ID] = []  # They count too, and their order does not.
        self._seen: dict[bpy_struct, int] = {}
        # An animated value differs from frame to frame, so it counts by its curves alone.
        self._animated: dict[bpy_struct, dict[str, set[int]]] = {}
        self.animated_paths: set[str] = set()
        for curve in playing_curves(block) if getattr(block, "animation_data", None) else ():
            if curve.driver or not (curve.is_empty or (curve.group and curve.group.mute)):
                self._note_animated(curve)

    def add(self, *values: Any) -> None:
        for value in values:
            if isinstance(value, ID):
                self.needs.append(value)
            elif isinstance(value, np.ndarray):
                self.value = crc32(np.ascontiguousarray(value).data, self.value)
            else:
                self.value = crc32(repr(value).encode(), self.value)

    def add_struct(self, struct: Any, leaving: tuple[str, ...] = ()) -> None:
        """All its properties but those that begin with `leaving`. Structs within it may form a loop."""
        if struct in self._seen:
            self.add(self._seen[struct])
            return
        self._seen[struct] = len(self._seen)
        kind: Any = type(struct)
        fields = _of_strip(struct) if kind is T.NlaStrip else _fields(kind, leaving)
        self.add(kind.__name__)
        if struct in self._animated or len(fields.plain) < 2:
            self.add([self._unkeyed(struct, name) for name in fields.plain])
        else:
            self.add(attrgetter(*fields.plain)(struct))
        self.add([self._unkeyed(struct, name) for name in fields.arrays])
        for name in fields.inner:
            value = getattr(struct, name)
            if isinstance(value, T.bpy_prop_collection):
                self.add_items(value)
            elif isinstance(value, ID):
                self.add(name, value)
            elif value is not None and value.id_data == struct.id_data:
                self.add_struct(value)

    def has(self, struct: bpy_struct) -> bool:
        return struct in self._seen

    def add_items(self, items: Any) -> None:
        self.add(len(items))
        kind: Any = type(items[0]) if len(items) else None
        columns = _columns(kind) if hasattr(kind, "bl_rna") else ()
        if columns and not any(type(each) is kind for each in self._animated):
            self.add(*(read(items, *column) for column in columns))
            return
        if kind and issubclass(kind, T.Node):
            items = sorted(items, key=attrgetter("name"))  # Selecting a node changes their order.
        for item in items:
            (self.add if item is None or isinstance(item, ID) else self.add_struct)(item)

    def add_settings(self, root: Any, leaving: tuple[type, ...] = ()) -> None:
        """Those of ours that are off their defaults, so that a setting of a later release changes no sum."""
        for group, name, value in rna.walk(root, ~rna.SettingKind.RECORD, only_set=True):
            if isinstance(value, ID):
                self.add(name, None if isinstance(value, leaving) else value)
            elif isinstance(value, bpy_struct):  # an item of a list
                self.add(name)
            elif value is not None and (changed := _off_default(group, name, self._unkeyed(group, name))):
                self.add(name, group.path_from_id(), changed)

    def _unkeyed(self, struct: Any, name: str) -> Any:
        """A property as plain data, with None for each component that is animated."""
        value, keyed = getattr(struct, name), self._animated.get(struct, {}).get(name, ())
        if isinstance(value, set):
            return None if keyed else sorted(value)
        if isinstance(value, int | float | str | bytes | None):
            return None if keyed else value
        parts = value[:]
        if parts and not isinstance(parts[0], int | float):
            parts = np.ravel(value).tolist()
        return [None if index in keyed else each for index, each in enumerate(parts)]

    def _note_animated(self, curve: FCurve) -> None:
        self.animated_paths.add(curve.data_path)
        path, _, name = curve.data_path.rpartition(".")
        try:
            holder = self._block.path_resolve(path) if path else self._block
        except ValueError:
            return  # It animates a custom property, or nothing.
        if isinstance(holder, bpy_struct):
            self._animated.setdefault(holder, {}).setdefault(name, set()).add(curve.array_index)


def _off_default(group: Any, name: str, value: Any) -> Iterable[object]:
    field = group.bl_rna.properties[name]
    if value is None:
        return []
    if getattr(field, "is_array", False):
        pairs = enumerate(zip(value, field.default_array[:], strict=False))
        return [(index, each) for index, (each, default) in pairs if each not in (default, None)]
    return [value] if value != (sorted(field.default_flag) if field.is_enum_flag else field.default) else []


@cache
def _fields(kind: Any, leaving: tuple[str, ...] = ()) -> _Fields:
    fields, skipped = _Fields([], [], []), set()
    for base, kept in ((T.ID, ()), (T.Node, ("mute", "inputs", "outputs")), (T.NodeSocket, ("enabled",))):
        if issubclass(kind, base):  # What all of them have is their place in the file, or in the editor.
            skipped = set(base.bl_rna.properties.keys()).difference(kept)
    ignored = _IGNORED + _IGNORED_ON_OBJECTS * issubclass(kind, T.ID | T.Bone | T.PoseBone)
    for name, field in kind.bl_rna.properties.items():
        is_ignored = name in skipped or (name.startswith(ignored) and name not in _EXCEPTIONS)
        if is_ignored or field.is_runtime or name.startswith(leaving):
            continue
        if field.type in ("POINTER", "COLLECTION"):
            fields.inner.append(name)
        elif not field.is_readonly:
            is_array = getattr(field, "is_array", False) or field.is_enum_flag
            (fields.arrays if is_array else fields.plain).append(name)
    return fields


def _of_strip(strip: Any) -> _Fields:
    """Playing a strip writes its time and its influence, unless the user has set them and left no keys."""
    keyed = {curve.data_path for curve in strip.fcurves if not (curve.is_empty or curve.mute)}
    switches = {"influence": strip.use_animated_influence, "strip_time": strip.use_animated_time}
    played = (name for name, is_own in switches.items() if name in keyed or not is_own)
    return _fields(T.NlaStrip, (*played, "action_suitable_slots", "last_slot"))


@cache
def _columns(kind: Any) -> list[tuple[str, type, int]]:
    """How to read a list of these in bulk, as for keys and points. It is empty unless all is numbers."""
    fields = _fields(kind, ("type",) * (kind is T.Keyframe))  # A key's type is only its colour.
    known = [kind.bl_rna.properties[name] for name in (*fields.plain, *fields.arrays)]
    may_be_mixed = kind.bl_rna.base or kind in (T.ShapeKeyBezierPoint, T.ShapeKeyCurvePoint)
    if may_be_mixed or fields.inner or not all(each.type in _NUMBERS for each in known):
        return []
    return [(each.identifier, _NUMBERS[each.type], getattr(each, "array_length", 0) or 1) for each in known]
