"""The stock vehicles, with the dimensions and performance typical of each class."""

from dataclasses import replace
from math import radians
from typing import Any

from ..base_spec import BaseVehicleSpec, WheelSpec
from ..layout import mirrored
from .special import bus, forklift, kart, tractor
from .trailers import semi_trailer, semi_truck, trailer
from .two_wheelers import bicycle, motorcycle

PRESETS = ("sedan", "sports", "offroad", "van", "truck")
TWO_WHEELERS = ("motorcycle", "bicycle")
TRAILERS = ("trailer", "semi_trailer")


def _axle(wheel: WheelSpec, y: float, **changes: Any) -> tuple[WheelSpec, ...]:
    x, _, z = wheel.center
    return tuple(replace(wheel, center=(side * x, y, z), **changes) for side in (1, -1))


def _sedan() -> BaseVehicleSpec:
    wheel = WheelSpec((0.78, 0, 0.33), 0.33, 0.22)
    return BaseVehicleSpec(
        wheels=_axle(wheel, -1.38, steer=1.0, anti_roll=0.9)
        + _axle(wheel, 1.38, driven=True, handbrake=True, anti_roll=0.5, cornering_stiffness=20.0),
        mass=1500.0,
        center_of_mass=(0, -0.08, 0.53),
        hull=mirrored(
            (0.76, -2.22, 0.32),
            (0.88, -1.40, 0.19),
            (0.88, 1.40, 0.19),
            (0.78, 2.32, 0.36),
            (0.74, -2.22, 0.70),
            (0.90, -1.40, 0.86),
            (0.90, 1.50, 0.94),
            (0.74, 2.30, 0.98),
            (0.60, -0.25, 1.44),
            (0.60, 1.05, 1.43),
        ),
        power=150e3,
        top_speed=64.0,
    )


def _sports() -> BaseVehicleSpec:
    wheel = WheelSpec(
        (0.81, 0, 0.34),
        0.34,
        0.26,
        frequency=2.0,
        bump_damping=0.4,
        rebound_damping=0.55,
        bump_travel=0.06,
        droop_travel=0.08,
        grip=1.2,
        cornering_stiffness=22.0,
        slip_stiffness=26.0,
    )
    return BaseVehicleSpec(
        wheels=_axle(wheel, -1.3, steer=1.0, anti_roll=0.9)
        + _axle(wheel, 1.3, width=0.3, driven=True, handbrake=True, cornering_stiffness=27.0),
        mass=1400.0,
        center_of_mass=(0, 0.08, 0.42),
        hull=mirrored(
            (0.76, -2.18, 0.24),
            (0.93, -1.32, 0.13),
            (0.95, 1.32, 0.13),
            (0.84, 2.14, 0.30),
            (0.72, -2.18, 0.50),
            (0.94, -1.30, 0.78),
            (0.96, 1.35, 0.86),
            (0.82, 2.14, 0.90),
            (0.56, -0.10, 1.19),
            (0.56, 0.65, 1.19),
        ),
        drag_area=0.62,
        downforce_area=0.3,
        power=330e3,
        top_speed=86.0,
        gears=7,
        idle_rpm=900.0,
        max_rpm=8000.0,
        shift_time=0.08,
        differential_lock=0.5,
        brake_strength=1.8,
        brake_balance=0.62,
        handbrake_strength=1.3,
        steer_time=0.25,
    )


def _offroad() -> BaseVehicleSpec:
    wheel = WheelSpec(
        (0.84, 0, 0.42),
        0.42,
        0.3,
        driven=True,
        frequency=1.25,
        bump_damping=0.35,
        rebound_damping=0.5,
        bump_travel=0.18,
        droop_travel=0.2,
        grip=0.9,
        slide_grip=0.88,
        cornering_stiffness=12.0,
        slip_stiffness=16.0,
        rolling_resistance=0.018,
    )
    return BaseVehicleSpec(
        wheels=_axle(wheel, -1.35, steer=1.0, anti_roll=0.9)
        + _axle(wheel, 1.35, handbrake=True, anti_roll=0.6, cornering_stiffness=15.0),
        mass=2100.0,
        center_of_mass=(0, -0.03, 0.68),
        hull=mirrored(
            (0.80, -2.02, 0.60),
            (0.86, -1.20, 0.38),
            (0.86, 1.20, 0.38),
            (0.84, 2.08, 0.62),
            (0.80, -2.02, 1.12),
            (0.93, -1.30, 1.15),
            (0.93, 2.08, 1.20),
            (0.76, -0.45, 1.90),
            (0.76, 1.98, 1.90),
        ),
        drag_area=1.4,
        power=190e3,
        top_speed=48.0,
        max_rpm=5500.0,
        torque_curve=(0.7, 0.92, 1.0, 1.0, 0.92, 0.75),
        differential_lock=0.7,
    )


def _van() -> BaseVehicleSpec:
    wheel = WheelSpec(
        (0.87, 0, 0.36),
        0.36,
        0.23,
        frequency=1.5,
        bump_travel=0.11,
        grip=0.9,
        cornering_stiffness=12.0,
        slip_stiffness=18.0,
    )
    return BaseVehicleSpec(
        wheels=_axle(wheel, -1.7, steer=1.0, driven=True, anti_roll=1.0)
        + _axle(wheel, 1.7, handbrake=True, anti_roll=0.7, cornering_stiffness=16.0),
        mass=2400.0,
        center_of_mass=(0, -0.2, 0.74),
        hull=mirrored(
            (0.88, -2.58, 0.38),
            (0.99, -1.70, 0.25),
            (0.99, 1.70, 0.25),
            (0.97, 2.76, 0.44),
            (0.86, -2.58, 0.98),
            (1.00, -1.70, 1.25),
            (1.00, 2.76, 1.25),
            (0.84, -1.05, 2.28),
            (0.86, 2.72, 2.30),
        ),
        drag_area=1.5,
        power=115e3,
        top_speed=46.0,
        max_rpm=4500.0,
        torque_curve=(0.6, 0.95, 1.0, 1.0, 0.88, 0.7),
        shift_time=0.3,
        differential_lock=0.0,
        brake_strength=1.35,
        max_steer=radians(38),
        steer_time=0.35,
    )


def _truck() -> BaseVehicleSpec:
    wheel = WheelSpec(
        (1.04, 0, 0.52),
        0.52,
        0.34,
        frequency=1.5,
        bump_travel=0.13,
        droop_travel=0.13,
        anti_roll=1.2,
        grip=0.8,
        cornering_stiffness=8.0,
        slip_stiffness=14.0,
        rolling_resistance=0.008,
    )
    rear = replace(wheel, width=0.42, driven=True, handbrake=True, cornering_stiffness=10.0)
    return BaseVehicleSpec(
        wheels=_axle(wheel, -2.6, steer=1.0) + _axle(rear, 1.25) + _axle(rear, 2.6),
        mass=12000.0,
        center_of_mass=(0, -0.1, 1.05),
        hull=mirrored(
            (1.18, -3.95, 0.56),
            (1.22, -2.60, 0.42),
            (1.22, 2.60, 0.42),
            (1.25, 4.15, 0.78),
            (1.20, -3.95, 1.90),
            (1.12, -3.70, 3.00),
            (1.25, -1.90, 3.30),
            (1.25, 4.15, 3.30),
        ),
        drag_area=5.0,
        power=300e3,
        top_speed=33.0,
        gears=8,
        idle_rpm=600.0,
        max_rpm=2400.0,
        torque_curve=(0.6, 0.95, 1.0, 1.0, 0.9, 0.72),
        shift_time=0.35,
        differential_lock=0.4,
        brake_strength=1.2,
        brake_balance=0.55,
        handbrake_strength=0.8,
        max_steer=radians(40),
        steer_time=0.5,
    )


_MAKERS = (
    _sedan,
    _sports,
    _offroad,
    _van,
    _truck,
    bus,
    tractor,
    forklift,
    kart,
    semi_truck,
    trailer,
    semi_trailer,
    motorcycle,
    bicycle,
)
ALL_PRESETS = {maker.__name__.lstrip("_"): maker for maker in _MAKERS}
