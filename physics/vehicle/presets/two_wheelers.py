"""The stock two-wheelers. Their masses include the rider's."""

from dataclasses import replace
from math import radians

from ..base_spec import BaseVehicleSpec, WheelSpec
from ..layout import mirrored


def motorcycle() -> BaseVehicleSpec:
    wheel = WheelSpec(
        (0, 0.72, 0.31),
        0.31,
        0.17,
        frequency=1.9,
        bump_damping=0.4,
        rebound_damping=0.6,
        bump_travel=0.08,
        droop_travel=0.07,
        anti_roll=0.0,
        grip=1.1,
        slide_grip=0.88,
        cornering_stiffness=18.0,
        rolling_resistance=0.015,
    )
    return BaseVehicleSpec(
        wheels=(
            replace(
                wheel, center=(0, -0.72, 0.31), width=0.12, steer=1.0, rake=radians(25), fork_offset=0.035
            ),
            replace(wheel, driven=True, handbrake=True, cornering_stiffness=22.0),
        ),
        mass=270.0,
        center_of_mass=(0, 0.02, 0.58),
        hull=mirrored(
            (0.13, -0.28, 0.19),
            (0.13, 0.22, 0.19),
            (0.26, 0.16, 0.34),
            (0.09, -0.74, 0.80),
            (0.38, -0.30, 1.02),
            (0.12, 1.00, 0.86),
            (0.20, 0.80, 0.44),
        ),
        drag_area=0.42,
        power=75e3,
        top_speed=66.0,
        idle_rpm=1200.0,
        max_rpm=10500.0,
        shift_time=0.08,
        differential_lock=0.0,
        brake_strength=1.1,
        brake_balance=0.82,
        handbrake_strength=0.6,
        max_steer=radians(35),
        steer_time=0.45,
        max_lean=radians(45),
    )


def bicycle() -> BaseVehicleSpec:
    """It has no springs. The little travel that it has is its tyres' and its rider's."""
    wheel = WheelSpec(
        (0, 0.53, 0.34),
        0.34,
        0.04,
        frequency=2.8,
        bump_damping=0.6,
        rebound_damping=0.7,
        bump_travel=0.025,
        droop_travel=0.02,
        anti_roll=0.0,
        grip=0.9,
        slide_grip=0.88,
        cornering_stiffness=14.0,
        rolling_resistance=0.006,
    )
    return BaseVehicleSpec(
        wheels=(
            replace(wheel, center=(0, -0.53, 0.34), steer=1.0, rake=radians(19), fork_offset=0.045),
            replace(wheel, driven=True, handbrake=True, cornering_stiffness=18.0),
        ),
        mass=88.0,
        center_of_mass=(0, 0.09, 0.7),
        hull=mirrored(
            (0.03, 0.10, 0.17),
            (0.16, 0.10, 0.29),
            (0.30, -0.24, 1.04),
            (0.04, -0.44, 0.86),
            (0.08, 0.42, 0.98),
            (0.07, 0.84, 0.74),
            (0.06, 0.56, 0.32),
        ),
        drag_area=0.5,
        power=600.0,
        top_speed=13.0,
        gears=7,
        idle_rpm=20.0,
        max_rpm=120.0,
        torque_curve=(1.0, 0.95, 0.85, 0.75, 0.62, 0.5),
        shift_time=0.1,
        engine_braking=0.0,
        differential_lock=0.0,
        brake_strength=0.55,
        brake_balance=0.75,
        handbrake_strength=0.5,
        max_steer=radians(45),
        steer_time=0.45,
        max_lean=radians(32),
    )
