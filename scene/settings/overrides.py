"""Lets a shot change every setting of a rig that it links with a library override."""

from typing import Any

import bpy
from bpy.app import handlers
from bpy.props import CollectionProperty, PointerProperty
from bpy.types import PropertyGroup

from ..blender.background import Listener
from ..rig.rigs import find_start

_OVERRIDABLE = {"LIBRARY_OVERRIDABLE"}
# A list has to take new items, and to match its items by position, since ours have no unique names.
_LIST = {*_OVERRIDABLE, "USE_INSERTION", "NO_PROPERTY_NAME"}


def make_overridable(group: type[PropertyGroup]) -> None:
    """Flags every property of a group that is about to be registered.

    Without the flag, Blender drops a shot's change to the property when the shot is opened again.
    """
    for field in group.__annotations__.values():
        if "get" not in field.keywords:  # a derived value stores nothing
            field.keywords["override"] = _LIST if field.function is CollectionProperty else _OVERRIDABLE


def root_pointer(group: type[PropertyGroup]) -> Any:
    """The `wheelcaster` property of a type of data-block."""
    return PointerProperty(
        name="Wheelcaster", description="Wheelcaster's settings", type=group, override=_OVERRIDABLE
    )


def _create_groups(group: PropertyGroup) -> None:
    """Blender creates a group when one of its members is first read."""
    for name in ("name", *type(group).__annotations__):
        if group.bl_rna.properties[name].type in ("POINTER", "STRING"):
            member = getattr(group, name)
            if isinstance(member, PropertyGroup):
                _create_groups(member)


def _complete_rigs(*_: object) -> None:
    """Blender 5 saves an override's change only if the group that holds it exists in the linked object too.

    An asset gets its groups as it is saved. One that was saved without them gets them here, in memory.
    """
    for obj in bpy.data.objects:
        if not obj.library and (start := find_start(obj)):
            # The groups take 10 kB an object. A crowd has thousands of parts, which only a bake writes to.
            is_bare = (
                start.wheelcaster.crowd.enabled and obj.wheelcaster.role == "NONE" and obj.type != "CAMERA"
            )
            reference = obj.override_library and obj.override_library.reference
            for each in filter(None, (obj, reference)):
                settings = each.wheelcaster
                for group in (settings.rest, settings.rigging) if is_bare else (settings,):
                    _create_groups(group)
            if reference:
                obj.override_library.operations_update()
    for collection in bpy.data.collections:
        if collection.override_library and collection.override_library.reference:
            _create_groups(collection.wheelcaster)
            _create_groups(collection.override_library.reference.wheelcaster)


_listener = Listener((handlers.load_post, _complete_rigs), (handlers.save_pre, _complete_rigs))
register, unregister = _listener.start, _listener.stop
