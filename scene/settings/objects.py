"""`object.wheelcaster`."""

from math import inf, pi
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
)
from bpy.types import Context

from ..rig.casters import refresh_mesh
from ..rig.directing import directed_rig
from ..rig.rigs import FORMAT_VERSION, find_start
from ..rig.takes import switch_take
from ..rig.towing import tractor_chosen
from .cameras import CameraSettings
from .character import CharacterSettings, ClipSettings
from .delivery import DeliverySettings, lamp_choice, loose_switch, wet_switch
from .fields import control, extra, format_field, number, record, switch
from .hitch import HitchSettings
from .overrides import root_pointer
from .paths import FollowSettings
from .performance import PerformanceSettings
from .probe import ProbeSettings
from .records import RestRecord, Take
from .rigging import RidingSettings, RiggingSettings
from .roads import BusStopSettings, RoadSettings, SignalSettings
from .traffic import PersonSettings, TrafficSettings
from .vehicle import VehicleSettings, WheelSettings

FASTEST = 1000.0  # m/s; the limit on every speed that a user can ask for


def _role_chosen(self: "ObjectSettings", _context: Context) -> None:
    if not self.format_version:
        self.format_version = FORMAT_VERSION


def _resized(self: "ObjectSettings", _context: Context) -> None:
    refresh_mesh(self.id_data)


def _take_chosen(self: "ObjectSettings", _context: Context) -> None:
    switch_take(self.id_data)


def _tractor_chosen(self: "ObjectSettings", _context: Context) -> None:
    tractor_chosen(self.id_data)


def _pedal(name: str, description: str, low: float = 0.0) -> Any:
    return FloatProperty(name=name, description=description, min=low, max=1.0)


def _size(name: str, description: str, default: float) -> Any:
    return number(
        name, description, default, (1e-5, inf), unit="LENGTH", soft_min=0.01, step=1, update=_resized
    )


class ObjectSettings(bpy.types.PropertyGroup):
    role: EnumProperty(
        name="Role",
        description="What the object is to Wheelcaster",
        items=[
            ("NONE", "None", "Scenery, or a part of a model", 0),
            ("WHEEL", "Wheel", "A wheel caster, with its origin at the hub and X along the axle", 1),
            ("VEHICLE", "Vehicle", "Marks where a vehicle starts, and holds its settings and controls", 2),
            (
                "CHARACTER",
                "Character",
                "Marks where a character starts, and holds its settings and controls",
                3,
            ),
            ("BODY", "Body", "The child of a vehicle or character that moves", 4),
            ("PROBE", "Probe", "Shows what a ray or shape hits", 5),
            ("STOP_LINE", "Stop Line", "Holds the traffic on the lanes that cross its X axis", 6),
            ("SIGNALS", "Signals", "Runs the traffic lights of the nearest junction", 20),
            (
                "SIGNAL_HEAD",
                "Signal Head",
                "A child of signals, which a bake stands by a road and lights",
                21,
            ),
            ("BUS_STOP", "Bus Stop", "Chosen vehicles of the traffic wait on the nearest lane", 22),
            ("CROSSING", "Crossing", "People cross the road along its X axis", 30),
            ("DOOR", "Door", "The people of a crowd come and go here", 31),
        ],
        options=set(),
        update=_role_chosen,
    )

    collide: switch("Collide", "Wheels, bodies and characters can touch this object", True)
    friction: number("Friction", "Multiplies the grip of tyres on this object", 1, (0, 10), soft_max=2)
    loose: loose_switch()
    wet: wet_switch()
    pavement: switch("Pavement", "Crowds walk on this object, and Route To prefers it", False)
    lamp: lamp_choice()
    solid: switch("Solid", "Push out a character that is wholly inside. Leave it off for rooms", False)

    radius: _size("Radius", "Radius of the tyre", 0.33)
    width: _size("Width", "Width of the tyre", 0.22)
    resolution: IntProperty(
        name="Resolution",
        description="Segments drawn round the caster. The cast is of a true cylinder whatever this is",
        default=16,
        min=8,
        soft_max=64,
        max=1024,
        options=set(),
        update=_resized,
    )
    steers_with: PointerProperty(
        name="Steers With",
        description="Travel and steer with this wheel without spinning, as a brake caliper does",
        type=bpy.types.Object,
        poll=lambda _self, obj: obj.wheelcaster.role == "WHEEL",
    )

    throttle: control(_pedal("Throttle", "Accelerate. Below 0 it brakes, then reverses", -1.0))
    brake: control(_pedal("Brake", "Brake all wheels"))
    steer: control(_pedal("Steer", "Above 0 turns right", -1.0))
    handbrake: control(_pedal("Handbrake", "Lock the rear wheels"))
    indicator: extra(
        EnumProperty(
            name="Indicator",
            description="Which indicators flash",
            items=[
                ("AUTO", "Auto", "Signal ahead of each turn on a path", 0),
                ("OFF", "Off", "Do not signal", 1),
                ("LEFT", "Left", "Signal left", 2),
                ("RIGHT", "Right", "Signal right", 3),
            ],
        )
    )
    headlights: extra(
        BoolProperty(name="Headlights", description="Light the head and tail lamps", default=True)
    )
    steering_wheel: PointerProperty(
        name="Steering Wheel",
        description="The empty that carries the steering wheel. It turns about its own X axis",
        type=bpy.types.Object,
        poll=lambda self, obj: obj.type == "EMPTY" and find_start(obj.parent) == self.id_data,
    )
    fork: PointerProperty(
        name="Fork",
        description="The empty that carries the handlebar. It and the front wheel turn about its Z axis",
        type=bpy.types.Object,
        poll=lambda self, obj: obj.type == "EMPTY" and find_start(obj.parent) == self.id_data,
    )
    steering_ratio: number(
        "Steering Ratio",
        "How many times further the steering wheel turns than the road wheels",
        14,
        (0, 100),
        soft_min=1,
        soft_max=30,
    )
    time_offset: IntProperty(
        name="Time Offset",
        description="Frames by which all that the rig does comes later: its marks, keyed controls and target",
        min=-10_000,
        max=100_000,
        soft_min=-100,
        soft_max=250,
        options=set(),
    )
    start_speed: number(
        "Start Speed (m/s)",
        "Forward speed at the first frame",
        0,
        (-FASTEST, FASTEST),
        soft_min=-20,
        soft_max=80,
    )

    move: control(
        FloatVectorProperty(
            name="Move (m/s)",
            description="Wanted velocity along the world's X and Y",
            size=2,
            subtype="XYZ",
            min=-FASTEST,
            max=FASTEST,
        )
    )
    jump: control(BoolProperty(name="Jump", description="Jump, from the ground or with an air jump"))
    crouch: control(
        BoolProperty(name="Crouch", description="Crouch. It stands up again only where there is room")
    )
    face_look: control(
        BoolProperty(
            name="Face Look",
            description="Face the way that it looks, and so turn on the spot, step sideways or walk backward",
        )
    )
    teleport: control(
        BoolProperty(name="Teleport", description="Go at once to Teleport To, each time that this comes on")
    )
    teleport_to: control(
        FloatVectorProperty(
            name="Teleport To",
            description="The place in the world where a teleport puts the feet",
            subtype="XYZ",
        )
    )
    look: control(
        FloatVectorProperty(
            name="Look",
            description="Where the camera looks: to the left of the starting direction, and up",
            size=2,
            unit="ROTATION",
            soft_min=-2 * pi,
            soft_max=2 * pi,
            step=100,
        )
    )

    path: PointerProperty(
        name="Path",
        description="A curve to follow",
        type=bpy.types.Object,
        poll=lambda _self, obj: obj.type == "CURVE" or obj.wheelcaster.road.enabled,
    )
    target_speed: control(
        FloatProperty(
            name="Target Speed (m/s)",
            description="Speed to hold along the path. Below 0 it goes backward",
            default=10,
            min=-FASTEST,
            max=FASTEST,
            soft_min=-20,
            soft_max=80,
        )
    )
    reset: control(
        BoolProperty(
            name="Reset",
            description="Turning this on sets a vehicle on its wheels, or a character on its last footing",
        )
    )

    towed_by: PointerProperty(
        name="Towed By",
        description="The start object of the vehicle that this trailer is hitched to",
        type=bpy.types.Object,
        poll=lambda self, obj: obj.wheelcaster.role == "VEHICLE" and obj != self.id_data,
        update=_tractor_chosen,
    )
    hitch: PointerProperty(name="Hitch", description="How a trailer is coupled", type=HitchSettings)

    vehicle: PointerProperty(name="Vehicle", description="A vehicle's tuning", type=VehicleSettings)
    wheel: PointerProperty(name="Wheel", description="What a wheel does in its vehicle", type=WheelSettings)
    character: PointerProperty(name="Character", description="A character's build", type=CharacterSettings)
    clips: PointerProperty(name="Clips", description="The actions of a character's figure", type=ClipSettings)
    follow: PointerProperty(name="Follow", description="How the path is followed", type=FollowSettings)
    traffic: PointerProperty(name="Traffic", description="Its part in the traffic", type=TrafficSettings)
    crowd: PointerProperty(name="Crowd", description="Its part in a crowd", type=PersonSettings)
    road: PointerProperty(name="Road", description="The lanes of a centre line", type=RoadSettings)
    signals: PointerProperty(name="Signals", description="The times of traffic lights", type=SignalSettings)
    bus_stop: PointerProperty(name="Bus Stop", description="Who waits, and how long", type=BusStopSettings)
    probe: PointerProperty(name="Probe", description="What a probe casts", type=ProbeSettings)
    rigging: PointerProperty(name="Rigging", description="What rigging remembers", type=RiggingSettings)
    riding: extra(PointerProperty(name="Riding", description="Who sits where", type=RidingSettings))
    performance: extra(
        PointerProperty(name="Performance", description="How it looks as it moves", type=PerformanceSettings)
    )
    delivery: extra(
        PointerProperty(name="Delivery", description="The extras of a bake", type=DeliverySettings)
    )

    camera: record(PointerProperty(name="Camera", description="How it films a rig", type=CameraSettings))
    takes: record(CollectionProperty(name="Takes", description="The kept takes", type=Take))
    take_index: record(
        IntProperty(name="Take", description="The take that plays", min=0, options=set(), update=_take_chosen)
    )
    collide_with_rigs: switch(
        "Collide With Rigs", "Meet the other vehicles and characters that have this on", True
    )
    lock_bake: record(switch("Lock Bake", "Keep this rig's keys as they are when baking or clearing", False))
    rest: record(
        PointerProperty(name="Rest", description="How the object stood before it was baked", type=RestRecord)
    )
    format_version: format_field()

    @property
    def tuning(self) -> Any:
        """The `vehicle` settings of the rig that this object is in or directs. Saved presets call this."""
        return (directed_rig(bpy.context.scene, self.id_data) or self.id_data).wheelcaster.vehicle


def _groups(group: type) -> list[type]:
    """A property group, after all those that it holds."""
    held = [field.keywords.get("type") for field in getattr(group, "__annotations__", {}).values()]
    inner = [
        each for kind in held if kind and issubclass(kind, bpy.types.PropertyGroup) for each in _groups(kind)
    ]
    return [*dict.fromkeys(inner), group]


CLASSES = _groups(ObjectSettings)


def register() -> None:
    bpy.types.Object.wheelcaster = root_pointer(ObjectSettings)


def unregister() -> None:
    del bpy.types.Object.wheelcaster
