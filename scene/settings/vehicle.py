"""A vehicle's tuning: `wheelcaster.vehicle` on the start object, `wheelcaster.wheel` on a caster.

Settings that share a name with a field of `VehicleSpec` or `WheelSpec` hold that field.
"""

from math import inf, radians
from typing import Any

import bpy
from bpy.props import EnumProperty, FloatProperty, FloatVectorProperty, IntProperty, PointerProperty

from ...physics.vehicle.base_spec import VEHICLE_RANGES, WHEEL_RANGES, WheelSpec
from ...physics.vehicle.spec import VehicleSpec
from ..rig import specs
from .fields import number, switch

PRESET_FOLDER = "wheelcaster/vehicle"  # among Blender's user presets
TRAILER_ITEMS = [
    ("trailer", "Trailer", "A caravan on one axle, with a ball hitch", 6),
    ("semi_trailer", "Semi-Trailer", "A box on three axles, whose nose rests on a fifth wheel", 7),
]
PRESET_ITEMS = [
    ("sedan", "Sedan", "A family car with rear-wheel drive", 0),
    ("sports", "Sports Car", "Low, stiff and powerful", 1),
    ("offroad", "Off-Roader", "All-wheel drive on long, soft springs", 2),
    ("van", "Van", "Tall, with front-wheel drive", 3),
    ("truck", "Truck", "Heavy and slow, on three axles", 4),
    ("semi_truck", "Semi Truck", "A tractor unit with a fifth wheel", 5),
    ("bus", "Bus", "A city bus of 12 m", 10),
    ("tractor", "Farm Tractor", "Slow and strong, on large rear wheels", 11),
    ("forklift", "Forklift", "It drives at the front and steers at the rear", 12),
    ("kart", "Kart", "Tiny, low and quick, with one gear", 13),
    *TRAILER_ITEMS,
    ("motorcycle", "Motorcycle", "A quick two-wheeler that leans far", 8),
    ("bicycle", "Bicycle", "A light, slow two-wheeler without springs", 9),
]


def _wheel(field: str, name: str, description: str, **more: Any) -> Any:
    return number(name, description, getattr(WheelSpec, field), WHEEL_RANGES[field], **more)


def _vehicle(field: str, name: str, description: str, **more: Any) -> Any:
    limits = VEHICLE_RANGES.get(field, (0.001, inf))
    return number(name, description, getattr(VehicleSpec, field), limits, **more)


def _choice(name: str, description: str, automatic: str) -> Any:
    items = [
        ("AUTO", "Auto", automatic, 0),
        ("ON", "On", description, 1),
        ("OFF", "Off", "Not this wheel", 2),
    ]
    return EnumProperty(name=name, description=description, items=items, options=set())


class WheelSettings(bpy.types.PropertyGroup):
    steered: _choice("Steered", "The steering turns this wheel", "The front wheels steer")
    steer_share: number(
        "Share",
        "How much of the steering it takes. Below 0 it steers the other way",
        1,
        WHEEL_RANGES["steer"],
    )
    driven: _choice("Driven", "The engine turns this wheel", "As the vehicle's Drive setting says")
    handbrake: _choice("Handbrake", "The handbrake holds this wheel", "The handbrake holds the rear wheels")


class AxleSettings(bpy.types.PropertyGroup):
    frequency: _wheel("frequency", "Frequency (Hz)", "How fast the body bounces on these springs", soft_max=5)
    bump_damping: _wheel("bump_damping", "Bump", "Damping ratio while the spring compresses", soft_max=1)
    rebound_damping: _wheel(
        "rebound_damping", "Rebound", "Damping ratio while the spring extends", soft_max=1
    )
    anti_roll: _wheel(
        "anti_roll",
        "Anti-Roll",
        "Stiffness that the bar adds in roll, as a multiple of the springs'",
        soft_max=3,
    )
    camber: _wheel("camber", "Camber", "Lean of the wheels. Above 0 their tops lean outward", subtype="ANGLE")
    toe: _wheel("toe", "Toe", "Turn of the wheels. Above 0 their fronts point inward", subtype="ANGLE")
    grip_factor: number(
        "Grip Factor",
        "Multiplies the vehicle's grip. Lower it at the rear for drifts",
        1,
        (0, 2),
        soft_min=0.5,
    )
    slide_grip: _wheel("slide_grip", "Sliding Grip", "Share of the grip that is left in a full slide")
    cornering_stiffness: _wheel(
        "cornering_stiffness", "Cornering", "Side force per unit of load and radian of slip angle"
    )
    slip_stiffness: _wheel("slip_stiffness", "Traction", "Forward force per unit of load and of slip ratio")
    rolling_resistance: _wheel(
        "rolling_resistance", "Rolling", "Rolling resistance, as force per unit of load", precision=3
    )


class VehicleSettings(bpy.types.PropertyGroup):
    mass: number("Mass (kg)", "Mass of the whole vehicle", 1500, (1e-9, inf), step=1000, precision=1)
    kilowatts: number(
        "Power (kW)", "The most power that reaches the wheels", 150, (0, inf), step=100, precision=1
    )
    grip: _wheel("grip", "Grip", "Peak friction of the tyres, on scenery of friction 1", soft_max=2)
    softness: number(
        "Softness",
        "Softens all springs. Above 1 the body dives, leans and floats more",
        1,
        (0.2, 5),
        soft_min=0.5,
        soft_max=2,
    )

    front: PointerProperty(name="Front", description="The axles at the front", type=AxleSettings)
    rear: PointerProperty(name="Rear", description="All other axles", type=AxleSettings)
    bump_travel: _wheel("bump_travel", "Travel Up", "From rest up to the hard stop", unit="LENGTH", step=1)
    droop_travel: _wheel(
        "droop_travel", "Travel Down", "From rest down to full extension", unit="LENGTH", step=1
    )

    center_of_mass: FloatVectorProperty(
        name="Centre of Mass",
        description="In the body's frame. Seen from above it must lie between the wheels",
        default=(0, 0, 0.5),
        subtype="TRANSLATION",
        options=set(),
    )
    clearance: number(
        "Least Clearance",
        "The body does not collide below this height, so that exhausts and mud flaps do not drag",
        0.1,
        (0, inf),
        unit="LENGTH",
        step=1,
    )
    body_friction: _vehicle("body_friction", "Friction", "Friction of the body when it scrapes", soft_max=2)
    drag_area: _vehicle("drag_area", "Drag (m²)", "Drag coefficient times frontal area")
    downforce_area: _vehicle("downforce_area", "Downforce (m²)", "Downward lift coefficient times area")

    drive: EnumProperty(
        name="Drive",
        description="The wheels that the engine turns",
        items=[
            ("FRONT", "Front", "Front-wheel drive", 0),
            ("REAR", "Rear", "Rear-wheel drive", 1),
            ("ALL", "All", "All-wheel drive", 2),
        ],
        default="REAR",
        options=set(),
    )
    top_speed: _vehicle("top_speed", "Top Speed (m/s)", "Speed at the highest revs in top gear")
    gears: IntProperty(
        name="Gears", description="Number of forward gears", default=6, min=1, max=18, options=set()
    )
    idle_rpm: _vehicle(
        "idle_rpm", "Idle (rpm)", "The engine's lowest revs", soft_max=1500, precision=0, step=1000
    )
    max_rpm: _vehicle(
        "max_rpm", "Limit (rpm)", "The engine's highest revs", soft_min=2000, precision=0, step=1000
    )
    torque_curve: FloatVectorProperty(
        name="Torque Curve",
        description="Relative torque at evenly spaced revs, from idle to the limit",
        size=len(VehicleSpec.torque_curve),
        default=VehicleSpec.torque_curve,
        min=0,
        soft_max=1,
        options=set(),
    )
    shift_time: _vehicle("shift_time", "Shift Time (s)", "Time without drive in a change of gear", soft_max=1)
    engine_braking: _vehicle(
        "engine_braking",
        "Engine Braking",
        "Drag at the highest revs off the throttle, as a share of peak torque",
    )
    differential_lock: _vehicle(
        "differential_lock", "Differential Lock", "0 is an open differential. Above 0 it is limited-slip"
    )

    brake_strength: _vehicle(
        "brake_strength", "Brakes (g)", "Deceleration at full brake, if the tyres never slid", soft_max=3
    )
    brake_balance: _vehicle("brake_balance", "Balance", "Share of the braking done by the front wheels")
    handbrake_strength: _vehicle(
        "handbrake_strength",
        "Handbrake (g)",
        "Deceleration on the handbrake, if the tyres never slid",
        soft_max=3,
    )
    steered_axle: EnumProperty(
        name="Steered Axle",
        description="The end whose wheels steer",
        items=[("FRONT", "Front", "As on a car", 0), ("REAR", "Rear", "As on a forklift", 1)],
        options=set(),
    )
    max_steer: _vehicle(
        "max_steer", "Lock", "Steering angle at full lock", subtype="ANGLE", soft_min=radians(5)
    )
    ackermann: _vehicle(
        "ackermann", "Ackermann", "0 keeps steered wheels parallel. 1 turns them all about one point"
    )
    steer_time: _vehicle(
        "steer_time", "Ease (s)", "Time from straight to full steering, with Steering Assist", soft_max=1
    )
    max_lean: _vehicle(
        "max_lean",
        "Most Lean",
        "How far the rider leans it. Paths and Steering Assist keep to this",
        subtype="ANGLE",
    )

    abs: switch("ABS", "Keep braked wheels from locking. The handbrake bypasses it", True)
    traction_control: switch("Traction Control", "Keep driven wheels from spinning", True)
    steering_assist: switch(
        "Steering Assist", "Ease the steering, and limit it to what the speed allows", True
    )
    stability_control: switch(
        "Stability Control", "Brake single wheels against a spin. The handbrake suspends it", True
    )
    burnout: switch(
        "Burnout", "Throttle and brake together, at rest, spin the driven wheels while the others hold", True
    )
    probe: EnumProperty(
        name="Wheel Shape",
        description="The shape that wheels are cast as",
        items=[
            ("CYLINDER", "Cylinder", "The wheel's true shape", 0),
            ("SPHERE", "Sphere", "Preview a game engine's sphere-cast wheel", 1),
            ("RAY", "Ray", "Preview a game engine's ray-cast wheel", 2),
        ],
        options=set(),
    )

    stated_scale: number(
        "Stated Scale",
        "Metres per unit of the body at which these settings hold. At other sizes they are scaled",
        1,
        (1e-9, inf),
    )
    stated_size: FloatProperty(
        name="Stated Size",
        description="Spread of the wheels in metres at the stated scale, by which a preset suits any size",
        get=lambda self: self.stated_scale * specs.wheel_spread(self.id_data),
        set=lambda self, size: setattr(self, "stated_scale", size / specs.wheel_spread(self.id_data)),
        options={"HIDDEN"},
    )
