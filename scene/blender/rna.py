"""The one walk over settings, for all that asks whether something has changed.

Each of our settings is of one kind, which `settings/fields.py` declares. A caller picks the kinds that
matter to it, so no list of names has to be kept in step with the settings.
"""

from collections.abc import Iterator
from enum import Flag, auto
from functools import cache
from typing import Any

from bpy.props import CollectionProperty
from bpy.types import ID, PropertyGroup, bpy_struct


class SettingKind(Flag):
    SETUP = auto()  # A simulation reads it once, so a change starts the simulation afresh.
    CONTROL = auto()  # A simulation reads it at every step, and can resume from before the first change.
    EXTRA = auto()  # It changes what a bake writes, and not the simulation.
    RECORD = auto()  # No bake depends on it: we remember something there, or it belongs to the interface.


_kinds: dict[object, SettingKind] = {}


def declare(field: Any, kind: SettingKind) -> Any:
    """`field` is what a function of `bpy.props` returns. One that is not declared is set-up."""
    _kinds[field] = kind
    return field


def names(group: type, kinds: SettingKind) -> list[str]:
    """The stored fields of a class of property group that are of these kinds."""
    return [name for name, field in _stored(group) if _kinds.get(field, SettingKind.SETUP) & kinds]


def walk(group: PropertyGroup, kinds: SettingKind, only_set: bool = False) -> Iterator[tuple[Any, str, Any]]:
    """The group, the name and the value of each setting of these kinds, at any depth.

    A list gives each of its items as a value, followed by the item's own settings. `only_set` leaves out
    what was never written, which is far quicker.
    """
    for name, is_list, inner in _plan(group.__class__, kinds):
        if only_set and not group.is_property_set(name):
            continue
        value = getattr(group, name)
        if is_list:
            for item in value:
                yield group, name, item
                yield from walk(item, inner, only_set)
        elif inner:
            yield from walk(value, inner, only_set)
        else:
            yield group, name, value


def values(group: PropertyGroup, kinds: SettingKind) -> tuple[object, ...]:
    """The settings of these kinds as plain data, to compare or to hash within one session of Blender."""
    return tuple(_plain(value) for _, _, value in walk(group, kinds))


def editable(struct: bpy_struct, leaving: tuple[str, ...] = ()) -> list[str]:
    """The properties of one of Blender's structs that can be set, but those that begin with `leaving`."""
    fields = struct.bl_rna.properties.items()
    return [name for name, field in fields if not (field.is_readonly or name.startswith(leaving))]


def _plain(value: Any) -> object:
    if value is None or isinstance(value, int | float | str):
        return value
    if isinstance(value, bpy_struct):
        return value.session_uid if isinstance(value, ID) else "item"
    return frozenset(value) if isinstance(value, set) else tuple(map(_plain, value))


def _stored(group: type) -> list[tuple[str, Any]]:
    """A field with a getter stands for others."""
    return [(name, field) for name, field in group.__annotations__.items() if "get" not in field.keywords]


@cache
def _plan(group: type, kinds: SettingKind) -> list[tuple[str, bool, SettingKind]]:
    """Each field to visit, whether it is a list, and the kinds to look for within it.

    A group or a list that is declared is wholly of that kind, but for its records.
    """
    plan = []
    for name, field in _stored(group):
        kind, is_list = _kinds.get(field, SettingKind.SETUP), field.function is CollectionProperty
        if not issubclass(field.keywords.get("type", object), PropertyGroup):
            if kind & kinds:
                plan.append((name, False, SettingKind(0)))
        elif kind is SettingKind.SETUP:
            plan.append((name, is_list, kinds))
        elif kind & kinds:
            plan.append((name, is_list, kinds | ~SettingKind.RECORD))
    return plan
