"""A centre line's `object.wheelcaster.road`, and the settings of signals and bus stops."""

from typing import Any

import bpy
from bpy.props import CollectionProperty, EnumProperty, FloatProperty, IntProperty, PointerProperty

from ...physics.traffic.network.links import MAX_LANES_EACH_WAY
from .fields import control, number, record, switch
from .traffic import FASTEST_TRAFFIC

LONGEST_WAIT = 3600.0  # s


def _whole(name: str, description: str, default: int, low: int, high: int) -> Any:
    return IntProperty(name=name, description=description, default=default, min=low, max=high, options=set())


def _time(name: str, description: str, default: float, low: float = 0.0) -> Any:
    return control(
        FloatProperty(name=name, description=description, default=default, min=low, max=LONGEST_WAIT)
    )


def road_fields() -> dict[str, Any]:
    """Make Roads has them too."""
    return {
        "forward_lanes": _whole("Forward Lanes", "Lanes that run as the line does", 1, 0, MAX_LANES_EACH_WAY),
        "backward_lanes": _whole(
            "Backward Lanes", "Lanes that run against the line. 0 makes it one-way", 1, 0, MAX_LANES_EACH_WAY
        ),
        "lane_width": number("Lane Width (m)", "The width of each lane", 3.5, (0.01, 100), soft_max=6),
        "speed": number("Limit (m/s)", "No driver goes faster here", 13.9, (0.01, FASTEST_TRAFFIC)),
        "priority": _whole("Priority", "Where roads meet, the lower gives way", 0, -20, 20),
    }


class RoadSettings(bpy.types.PropertyGroup):
    __annotations__ = {
        "enabled": switch("Road", "This is the centre line of a road", False),
        **road_fields(),
        "ends": EnumProperty(
            name="Free Ends",
            description="Whether cars appear and vanish where this road ends without meeting another",
            items=(
                ("AUTO", "Automatic", "Ends at the network's edge are open, and those within it are closed"),
                ("OPEN", "Open", "Cars appear and vanish there, as at a tunnel or a garage"),
                ("CLOSED", "Closed", "It is a cul-de-sac, which cars drive out of and never into"),
            ),
            options=set(),
        ),
    }


class SignalSettings(bpy.types.PropertyGroup):
    green: _time("Green (s)", "How long each direction has green", 15, 0.5)
    amber: _time("Amber (s)", "How long amber shows after green", 3)
    all_red: _time("All Red (s)", "How long all directions have red before the next has green", 2)
    offset: number(
        "Offset (s)", "How far into their cycle the signals are as the shot begins", 0, (0, LONGEST_WAIT)
    )
    approach: record(_whole("Approach", "The road into the junction that this head faces", 0, 0, 1000))
    heads: record(_whole("Heads", "How many approaches have been given a head", 0, 0, 1000))


class Caller(bpy.types.PropertyGroup):
    start: PointerProperty(name="Vehicle", description="A vehicle of the traffic", type=bpy.types.Object)


class BusStopSettings(bpy.types.PropertyGroup):
    dwell: number("Dwell (s)", "How long a vehicle stands at this stop", 10, (0, LONGEST_WAIT), soft_max=60)
    vehicles: CollectionProperty(
        name="Vehicles", description="Those that call here. With none, every bus does", type=Caller
    )
