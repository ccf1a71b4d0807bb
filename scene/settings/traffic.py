"""The background: `object.wheelcaster.traffic` and `.crowd`, and a group's `collection.wheelcaster`."""

from statistics import fmean

import bpy
from bpy.props import BoolProperty, CollectionProperty, FloatProperty, IntProperty, PointerProperty

from ..rig.traffic import is_background
from .fields import control, number, switch
from .overrides import root_pointer

FASTEST_TRAFFIC = 100.0  # m/s


class TrafficSettings(bpy.types.PropertyGroup):
    enabled: BoolProperty(
        name="In Traffic",
        description="Keep to the path as a lane, among the other cars. Key it off to leave within the shot",
    )
    headway: number("Headway (s)", "The time that the driver keeps behind the car ahead", 1.3, (0.5, 10))
    acceleration: number("Acceleration (m/s²)", "How briskly the driver sets off", 1.6, (0.1, 10))
    seed: IntProperty(
        name="Seed", description="Decides the way that the driver takes at each fork", min=0, options=set()
    )
    stop: control(
        BoolProperty(name="Stop", description="Hold the traffic at this line. Key it like a traffic light")
    )


class PersonSettings(bpy.types.PropertyGroup):
    enabled: switch("In Crowd", "Walk with the crowd, unless given a path, a target or keys", False)
    stands: switch("Stands", "Stay in this place", False)
    party: IntProperty(
        name="Party",
        description="People with the same number keep together. 0 is alone",
        min=0,
        options=set(),
    )
    seed: IntProperty(name="Seed", description="Decides where this person goes", min=0, options=set())


class CrowdGround(bpy.types.PropertyGroup):
    object: PointerProperty(name="Ground", description="People walk on it", type=bpy.types.Object)


class Lane(bpy.types.PropertyGroup):
    curve: PointerProperty(name="Curve", description="Each of its splines is a lane", type=bpy.types.Object)


def _members(self: "GroupSettings") -> list[bpy.types.Object]:
    return list(filter(is_background, self.id_data.objects))


def _mean_speed(self: "GroupSettings") -> float:
    return fmean([car.wheelcaster.target_speed for car in _members(self)] or [0.0])


def _scale_speeds(self: "GroupSettings", speed: float) -> None:
    mean = _mean_speed(self)
    for car in _members(self):
        settings = car.wheelcaster
        settings.target_speed = settings.target_speed * speed / mean if mean > 0 else speed


def _all_locked(self: "GroupSettings") -> bool:
    return all(car.wheelcaster.lock_bake for car in _members(self))


def _lock_all(self: "GroupSettings", locked: bool) -> None:
    for car in _members(self):
        car.wheelcaster.lock_bake = locked


class GroupSettings(bpy.types.PropertyGroup):
    lanes: CollectionProperty(name="Lanes", description="The curves that were filled with cars", type=Lane)
    grounds: CollectionProperty(name="Grounds", description="What was filled with people", type=CrowdGround)
    speed: FloatProperty(
        name="Speed (m/s)",
        description="The mean of the speeds that they want. Changing it changes each in proportion",
        min=0.1,
        soft_max=40,
        max=FASTEST_TRAFFIC,
        get=_mean_speed,
        set=_scale_speeds,
        options=set(),
    )
    lock_bake: BoolProperty(
        name="Lock Bake",
        description="Keep the keys of all of this group as they are when baking or clearing",
        get=_all_locked,
        set=_lock_all,
        options=set(),
    )


CLASSES = (CrowdGround, Lane, GroupSettings)


def register() -> None:
    bpy.types.Collection.wheelcaster = root_pointer(GroupSettings)


def unregister() -> None:
    del bpy.types.Collection.wheelcaster
