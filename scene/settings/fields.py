"""Short forms for declaring settings, and for saying what kind each is.

A setting is set-up unless it is wrapped in `control`, `extra` or `record`. A simulation reads set-up once, so
`number` and `switch` cannot be keyed.
"""

from typing import Any

from bpy.props import BoolProperty, CollectionProperty, FloatProperty, IntProperty
from bpy.types import Context, Object, PropertyGroup

from ..blender.rna import SettingKind, declare
from ..rig.rigs import FORMAT_VERSION, START_ROLES


def number(name: str, description: str, default: float, limits: tuple[float, float], **more: Any) -> Any:
    low, high = limits
    return FloatProperty(
        name=name,
        description=description,
        default=default,
        min=low,
        max=min(high, 1e30),
        options=set(),
        **more,
    )


def switch(name: str, description: str, default: bool, **more: Any) -> Any:
    return BoolProperty(name=name, description=description, default=default, options=set(), **more)


def control(field: Any) -> Any:
    """One that reaches each step through `Inputs`, a stop line or the marks, and is compared there."""
    return declare(field, SettingKind.CONTROL)


def extra(field: Any) -> Any:
    """One that changes what a bake writes, and not the simulation."""
    return declare(field, SettingKind.EXTRA)


def record(field: Any) -> Any:
    """One that no bake depends on."""
    return declare(field, SettingKind.RECORD)


def format_field() -> Any:
    description = "The format that the settings are stored in"
    return record(
        IntProperty(
            name="Format Version",
            description=description,
            options={"HIDDEN"},
            update=lambda _self, _context: None,
        )
    )


def announce_changes(group: type[PropertyGroup]) -> None:
    """Makes a setting that is set from Python send a depsgraph update, as one set in a panel does.

    Blender sends it only for a property that has an update function, so each gets one.
    """
    for field in group.__annotations__.values():
        if field.function is not CollectionProperty:
            field.keywords.setdefault("update", _changed)


def _changed(group: PropertyGroup, _context: Context) -> None:
    """Gives an object the format with its first setting, so that it is not taken for one from an old file."""
    if isinstance(group.id_data, Object):
        settings = group.id_data.wheelcaster
        if not settings.format_version and settings.role not in START_ROLES:
            settings.format_version = FORMAT_VERSION
