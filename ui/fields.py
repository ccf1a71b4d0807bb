"""Fields that show a setting otherwise than it is stored.

A length is stored in its object's own units, and a rig in a millimetre scene has a scale of 1000. A speed is
stored in m/s, and shown in the user's unit. So each has a twin in `scene.wheelcaster_fields`, which stores
nothing and stands for the setting of whatever is active. The twins are on the scene so that presets and
library overrides do not record them.
"""

from collections.abc import Callable, Iterator
from math import isclose
from typing import Any, NamedTuple

import bpy
from bpy.props import BoolProperty, FloatProperty, FloatVectorProperty, PointerProperty
from bpy.types import Object, UILayout

from ..scene.blender import animation
from ..scene.blender.clock import current_frame
from ..scene.blender.units import speed_unit
from ..scene.paths.owners import active_rig, mark_number
from ..scene.rig.crowd import crowd_of
from ..scene.rig.rigs import find_role
from ..scene.rig.traffic import group_of, is_traffic
from ..scene.scenery.probes import size_of
from ..scene.settings.objects import ObjectSettings

_LENGTH_SUBTYPES = ("DISTANCE", "TRANSLATION", "XYZ_LENGTH")
_ROLES = {"wheelcaster": ("WHEEL",), "wheelcaster.rest": ("WHEEL",), "wheelcaster.probe": ("PROBE", "WHEEL")}


class _Length(NamedTuple):
    group: str  # the path from the object
    name: str

    @property
    def twin(self) -> str:
        return f"{self.group}.{self.name}".replace(".", "_")

    def holder(self) -> Object | None:
        roles = _ROLES.get(self.group)
        return find_role(bpy.context.object, *roles) if roles else active_rig(bpy.context)

    def scale(self, holder: Object) -> float:
        """The scene units in one unit of the setting."""
        if self.group == "wheelcaster.rest":
            frame = holder.parent or holder
        else:
            frame = next((child for child in holder.children if child.wheelcaster.role == "BODY"), holder)
        return size_of(frame) or 1.0

    def define_twin(self, field: Any) -> Any:
        is_vector = field.function is FloatVectorProperty

        def read(_twins: object) -> Any:
            if holder := self.holder():
                return getattr(holder.path_resolve(self.group), self.name) * self.scale(holder)
            return (0.0, 0.0, 0.0) if is_vector else 0.0

        def write(_twins: object, value: Any) -> None:
            if holder := self.holder():
                scale = self.scale(holder)
                stored = [each / scale for each in value] if is_vector else value / scale
                setattr(holder.path_resolve(self.group), self.name, stored)
                holder.update_tag()

        looks = {k: v for k, v in field.keywords.items() if k in ("name", "description", "unit", "subtype")}
        return field.function(**looks, options=set(), get=read, set=write)


def _lengths(group: type, path: str) -> Iterator[tuple[_Length, Any]]:
    for name, field in group.__annotations__.items():
        kind, looks = field.keywords.get("type"), field.keywords
        if field.function is PointerProperty and issubclass(kind, bpy.types.PropertyGroup):
            yield from _lengths(kind, f"{path}.{name}")
        elif looks.get("unit") == "LENGTH" or looks.get("subtype") in _LENGTH_SUBTYPES:
            yield _Length(path, name), field


_FIELDS = dict(_lengths(ObjectSettings, "wheelcaster"))


def _of_rig(find: Callable[[Object], Any]) -> Callable[[], Any]:
    return lambda: (start := active_rig(bpy.context)) and find(start)


def _mark(start: Object) -> Any:
    number = mark_number(start, bpy.context.object)
    return None if number is None else start.wheelcaster.follow.marks[number]


def _group(start: Object) -> Any:
    return (group := group_of(start) if is_traffic(start) else crowd_of(start)) and group.wheelcaster


# For each class of settings, how to find those that the sidebar shows, and the label of each speed in them.
_SPEEDS: dict[str, tuple[Callable[[], Any], dict[str, str]]] = {
    "ObjectSettings": (
        _of_rig(lambda rig: rig.wheelcaster),
        {"target_speed": "Speed", "start_speed": "Start"},
    ),
    "VehicleSettings": (_of_rig(lambda rig: rig.wheelcaster.vehicle), {"top_speed": "Top Speed"}),
    "CharacterSettings": (
        _of_rig(lambda rig: rig.wheelcaster.character),
        {"walk_speed": "Walk", "run_speed": "Run"},
    ),
    "VisitorSettings": (
        lambda: bpy.context.scene.wheelcaster.visitor,
        {"walk_speed": "Walk", "run_speed": "Run"},
    ),
    "MarkSettings": (_of_rig(_mark), {"speed": "Speed"}),
    "GroupSettings": (_of_rig(_group), {"speed": "Speed"}),
    "RoadSettings": (lambda: bpy.context.object and bpy.context.object.wheelcaster.road, {"speed": "Limit"}),
}


def _speed_twin(find: Callable[[], Any], name: str, label: str) -> Any:
    def read(_twins: object) -> float:
        return getattr(find(), name, 0.0) * speed_unit()[1]

    def write(_twins: object, value: float) -> None:
        if settings := find():
            setattr(settings, name, value / speed_unit()[1])
            if bpy.context.tool_settings.use_keyframe_insert_auto and _curve(settings, name):
                settings.keyframe_insert(name)

    description = "A speed in the scene's system of units. Python and the Graph Editor have it in m/s"
    return FloatProperty(
        name=label, description=description, options=set(), step=100, precision=1, get=read, set=write
    )


def _curve(settings: Any, name: str) -> bpy.types.FCurve | None:
    path = settings.path_from_id(name) if settings.bl_rna.properties[name].is_animatable else None
    curves = animation.curves(settings.id_data) if path else ()
    return next((curve for curve in curves if curve.data_path == path), None)


def _is_lit(_twins: object) -> bool:
    start = active_rig(bpy.context)
    return bool(start and start.wheelcaster.delivery.lights and start.wheelcaster.delivery.has_channels)


def _light(_twins: object, on: bool) -> None:
    if start := active_rig(bpy.context):
        start.wheelcaster.delivery.lights = on
        start.wheelcaster.delivery.channels |= on


class FieldTwins(bpy.types.PropertyGroup):
    lights: BoolProperty(
        name="Lights",
        description="Light the brake, reverse, indicator and head lamps. It turns on Channels",
        options=set(),
        get=_is_lit,
        set=_light,
    )


FieldTwins.__annotations__ |= {
    length.twin: length.define_twin(field) for length, field in _FIELDS.items()
} | {
    f"{group}_{name}": _speed_twin(find, name, label)
    for group, (find, labels) in _SPEEDS.items()
    for name, label in labels.items()
}


def draw_field(layout: UILayout, settings: Any, name: str, **looks: Any) -> None:
    """A setting, or its twin. A speed that a driver sets is shown as it is stored."""
    holder, group, twin = settings.id_data, type(settings).__name__, name if name == "lights" else ""
    length = _Length(settings.path_from_id() if isinstance(holder, Object) else "", name)
    if length in _FIELDS and length.holder() == holder and not isclose(length.scale(holder), 1, rel_tol=1e-4):
        twin = length.twin
    elif group in _SPEEDS and name in _SPEEDS[group][1]:
        data, (unit, factor) = getattr(holder, "animation_data", None), speed_unit()
        is_driven = data and data.drivers.find(settings.path_from_id(name))
        twin = "" if is_driven or factor == 1 else f"{group}_{name}"
        looks.setdefault("text", f"{_SPEEDS[group][1][name]} ({unit if twin else 'm/s'})")
    if not (twin or name == "target_speed"):
        layout.prop(settings, name, **looks)
        return
    row = layout.row(align=True)
    row.enabled, row.use_property_decorate = not settings.is_property_readonly(name), not twin
    row.prop(bpy.context.scene.wheelcaster_fields if twin else settings, twin or name, **looks)
    if twin and name == "target_speed":  # Blender's own button keys only the field that it stands beside.
        curve, frame = _curve(settings, name), current_frame(bpy.context.scene)
        is_keyed = bool(curve and any(key.co.x == frame for key in curve.keyframe_points))
        icon = "DECORATE_KEYFRAME" if is_keyed else "DECORATE_ANIMATE" if curve else "DECORATE"
        row.operator("wheelcaster.key_speed", text="", icon=icon, emboss=False).remove = is_keyed


CLASSES = (FieldTwins,)


def register() -> None:
    bpy.types.Scene.wheelcaster_fields = PointerProperty(type=FieldTwins)


def unregister() -> None:
    del bpy.types.Scene.wheelcaster_fields
