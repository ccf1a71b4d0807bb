"""All that can be set on one of Blender's structs, remembered so that it can be put back in place."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, NamedTuple

import bpy
from bpy.types import ID, FCurve, NodesModifier, bpy_struct

from .fingerprint import node_inputs
from .nodes import set_input

# These follow from other settings, or belong to the interface.
_DERIVED = (
    *("matrix_world", "matrix_local", "matrix_basis", "dimensions"),
    *("active", "tag", "texspace_", "use_nodes"),
)
_NESTED = (
    *("animation_data", "pose", "driver", "dof"),
    *("rigid_body", "rigidbody_world", "point_cache", "effector_weights"),
)
# How each list gets an item back, from the struct that holds the list and the item's values.
_LISTS: dict[str, Callable[[Any, dict[str, Any]], Any] | None] = {
    "modifiers": lambda owner, values: owner.modifiers.new(values["name"], values["type"]),
    "constraints": lambda owner, values: owner.constraints.new(values["type"]),
    "drivers": lambda owner, values: _add_driver(owner.id_data, values["data_path"], values["array_index"]),
    "variables": lambda owner, _values: owner.variables.new(),
    "nla_tracks": lambda owner, _values: owner.nla_tracks.new(),
    "timeline_markers": lambda owner, values: owner.timeline_markers.new(values["name"]),
    "strips": None,
    "targets": None,
    "bones": None,
}


class _Pointer(NamedTuple):
    """It outlasts the data-block that it points to."""

    uid: int


class SavedStruct:
    def __init__(self, struct: Any) -> None:
        fields, nested, lists = _layout(struct.__class__)
        self.values = {name: _plain(getattr(struct, name)) for name in fields}
        self._nested = {name: (inner := getattr(struct, name)) and SavedStruct(inner) for name in nested}
        self._lists = {
            name: {key: SavedStruct(item) for key, item in _keyed(getattr(struct, name)).items()}
            for name in lists
        }
        self._stores = [_contents(store) for store in _stores(struct)]
        self._slot = getattr(getattr(struct, "action_slot", None), "identifier", None)
        self._inputs = _plain(dict(node_inputs(struct))) if isinstance(struct, NodesModifier) else {}
        self._hooked = struct.vertex_indices[:] if isinstance(struct, bpy.types.HookModifier) else None

    def restore(self, struct: Any, blocks: Mapping[int, ID]) -> None:
        """`blocks` has the data-block that now stands for each `session_uid`. Only changes are written."""
        for store, saved in zip(_stores(struct), self._stores, strict=True):
            _refill(store, saved, blocks)
        for _ in range(2):  # Some settings change others, as a rotation mode does the rotation.
            for name, value in self.values.items():
                if _plain(getattr(struct, name)) != value and not struct.is_property_readonly(name):
                    setattr(struct, name, _live(value, blocks))
        if self.values.get("wheelcaster_stamps") == "":
            struct.property_unset("wheelcaster_stamps")
        if self._slot and struct.action:
            struct.action_slot = struct.action.slots[self._slot]
        for identifier, value in self._inputs.items():
            if _plain(dict(node_inputs(struct))[identifier]) != value:
                set_input(struct, identifier, _live(value, blocks))
        if self._hooked is not None:
            struct.vertex_indices_set(self._hooked)
        if self._nested.get("animation_data"):
            struct.animation_data_create()
        elif "animation_data" in self._nested:
            struct.animation_data_clear()
        for name, inner in self._nested.items():
            if inner and getattr(struct, name):
                inner.restore(getattr(struct, name), blocks)
        for name in self._lists:
            self._restore_list(struct, name, blocks)
        if isinstance(struct, bpy.types.Object):
            struct.update_tag()

    def _restore_list(self, struct: Any, name: str, blocks: Mapping[int, ID]) -> None:
        items, saved, add = getattr(struct, name), self._lists[name], _LISTS[name]
        for key, item in _keyed(items).items():
            if add and key not in saved:
                items.remove(item)
        present = _keyed(items)
        for index, (key, state) in enumerate(saved.items()):
            if item := present.get(key) or (add and add(struct, state.values)):
                state.restore(item, blocks)
                if key not in present and hasattr(items, "move"):
                    items.move(len(items) - 1, index)


@cache
def _layout(kind: Any) -> tuple[list[str], list[str], list[str]]:
    """The names of a struct's values, of the structs within it, and of its lists."""
    fields = kind.bl_rna.properties
    values = [
        name
        for name, field in fields.items()
        if (name == "type" or not field.is_readonly)
        and not name.startswith(_DERIVED)
        and field.type != "COLLECTION"
        and (field.type != "POINTER" or issubclass(getattr(bpy.types, field.fixed_type.identifier, int), ID))
        and not (field.is_runtime and name != "wheelcaster_stamps")
    ]
    if issubclass(kind, ID):
        values.append("wheelcaster_stamps")
    if issubclass(kind, bpy.types.PoseBone):  # Nothing of ours changes more, and a crowd has thousands.
        values = [name for name in values if name.startswith(("location", "rotation_", "scale"))]
    is_leaf = issubclass(kind, FCurve | bpy.types.Armature)  # Their lists are of other things.
    lists = [name for name in _LISTS if name in fields and fields[name].type == "COLLECTION" and not is_leaf]
    return values, [name for name in _NESTED if name in fields], lists


def _keyed(items: Any) -> dict[object, Any]:
    """Names need not be unique, so each is counted."""
    keyed: dict[object, Any] = {}
    for item in items:
        name = (item.data_path, item.array_index) if isinstance(item, FCurve) else getattr(item, "name", "")
        keyed[next(key for count in range(len(keyed) + 1) if (key := (name, count)) not in keyed)] = item
    return keyed


def _add_driver(owner: ID, data_path: str, index: int) -> FCurve:
    return owner.driver_add(data_path, index if hasattr(owner.path_resolve(data_path), "__len__") else -1)


def _stores(struct: Any) -> list[Any]:
    """A data-block's custom properties, and our settings as they are stored."""
    if not isinstance(struct, ID):
        return []
    return [struct, struct.wheelcaster] if hasattr(struct, "wheelcaster") else [struct]


def _contents(store: Any) -> dict[str, Any]:
    """Before Blender 5, our settings are among a data-block's custom properties."""
    items = store.items()
    return {key: _plain(value) for key, value in items if key not in ("wheelcaster", "wheelcaster_stamps")}


def _refill(store: Any, saved: dict[str, Any], blocks: Mapping[int, ID]) -> None:
    now = _contents(store)
    for key in [key for key in now if key not in saved or type(now[key]) is not type(saved[key])]:
        del store[key], now[key]
    for key, value in saved.items():
        if isinstance(value, dict) and isinstance(now.get(key), dict):
            _refill(store[key], value, blocks)
        elif key not in now or now[key] != value:
            store[key] = _live(value, blocks)


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, int | float | str | bytes | set):
        return value
    if isinstance(value, bpy_struct):
        return _Pointer(value.session_uid)
    if hasattr(value, "items"):
        return {key: _plain(each) for key, each in value.items()}
    return [_plain(each) for each in (value.col if hasattr(value, "col") else value)]


def _live(value: Any, blocks: Mapping[int, ID]) -> Any:
    if isinstance(value, _Pointer):
        return blocks.get(value.uid)
    if isinstance(value, dict):
        return {key: _live(each, blocks) for key, each in value.items()}
    return [_live(each, blocks) for each in value] if isinstance(value, list) else value
