"""The stock vehicles that are no car and no lorry: a bus, a farm tractor, a forklift and a kart."""

from dataclasses import replace
from math import radians

from ..base_spec import BaseVehicleSpec, WheelSpec
from ..layout import mirrored

_DIESEL = (0.6, 0.95, 1.0, 1.0, 0.9, 0.72)


def _pairs(*left: WheelSpec) -> tuple[WheelSpec, ...]:
    return tuple(replace(wheel, center=center) for wheel in left for center in mirrored(wheel.center))


def bus() -> BaseVehicleSpec:
    """A city bus of 12 m, with its engine behind the rear axle."""
    front = WheelSpec(
        (1.06, -2.95, 0.48),
        0.48,
        0.3,
        steer=1.0,
        frequency=1.25,
        anti_roll=1.5,
        grip=0.8,
        cornering_stiffness=8.0,
        slip_stiffness=14.0,
        rolling_resistance=0.008,
    )
    rear = replace(front, center=(0.96, 2.95, 0.48), width=0.5, steer=0.0, cornering_stiffness=11.0)
    return BaseVehicleSpec(
        wheels=_pairs(front, replace(rear, driven=True, handbrake=True)),
        mass=13000.0,
        center_of_mass=(0, 0.7, 1.0),
        hull=mirrored(
            (1.22, -5.65, 0.42),
            (1.27, -2.95, 0.3),
            (1.27, 2.95, 0.3),
            (1.24, 6.35, 0.52),
            (1.22, -5.65, 3.0),
            (1.22, 6.35, 3.1),
        ),
        drag_area=5.0,
        power=210e3,
        top_speed=28.0,
        idle_rpm=600.0,
        max_rpm=2400.0,
        torque_curve=_DIESEL,
        shift_time=0.25,
        brake_strength=1.1,
        brake_balance=0.5,
        handbrake_strength=0.8,
        max_steer=radians(48),
        steer_time=0.6,
    )


def tractor() -> BaseVehicleSpec:
    """It has no springs, and rides on its soft tyres."""
    front = WheelSpec(
        (0.85, -1.25, 0.55),
        0.55,
        0.34,
        steer=1.0,
        frequency=2.2,
        bump_travel=0.07,
        droop_travel=0.07,
        grip=0.8,
        slide_grip=0.9,
        cornering_stiffness=9.0,
        slip_stiffness=12.0,
        rolling_resistance=0.03,
    )
    rear = replace(front, center=(0.85, 1.25, 0.82), radius=0.82, width=0.48, steer=0.0)
    return BaseVehicleSpec(
        wheels=_pairs(front, replace(rear, driven=True, handbrake=True, cornering_stiffness=12.0)),
        mass=4800.0,
        center_of_mass=(0, 0.3, 0.9),
        hull=mirrored(
            (0.4, -2.2, 0.55),
            (0.4, 1.7, 0.5),
            (0.42, -2.0, 1.6),
            (1.1, 0.5, 1.5),
            (1.1, 2.1, 1.4),
            (0.7, 0.1, 2.75),
            (0.7, 1.7, 2.75),
        ),
        drag_area=3.5,
        power=70e3,
        top_speed=11.5,
        idle_rpm=800.0,
        max_rpm=2300.0,
        torque_curve=_DIESEL,
        shift_time=0.3,
        differential_lock=0.3,
        brake_strength=0.9,
        brake_balance=0.45,
        handbrake_strength=0.7,
        max_steer=radians(48),
        steer_time=0.6,
    )


def forklift() -> BaseVehicleSpec:
    """It drives at the front and steers at the rear, under its counterweight. Its hull takes in its forks."""
    front = WheelSpec(
        (0.5, -0.85, 0.35),
        0.35,
        0.22,
        frequency=3.2,
        bump_damping=0.6,
        rebound_damping=0.7,
        bump_travel=0.035,
        droop_travel=0.035,
        grip=0.8,
        cornering_stiffness=16.0,
        rolling_resistance=0.02,
    )
    rear = replace(front, center=(0.5, 0.85, 0.3), radius=0.3, steer=-1.0, cornering_stiffness=20.0)
    return BaseVehicleSpec(
        wheels=_pairs(replace(front, driven=True), replace(rear, handbrake=True)),
        mass=4400.0,
        center_of_mass=(0, 0.15, 0.55),
        hull=mirrored(
            (0.34, -2.5, 0.2),
            (0.62, -0.5, 0.14),
            (0.62, 0.5, 0.14),
            (0.62, 1.4, 0.3),
            (0.62, 1.4, 1.1),
            (0.38, -1.38, 2.25),
            (0.54, 0.75, 2.15),
        ),
        drag_area=2.0,
        power=32e3,
        top_speed=5.8,
        gears=2,
        max_rpm=2600.0,
        torque_curve=_DIESEL,
        shift_time=0.1,
        differential_lock=0.0,
        brake_strength=0.7,
        brake_balance=0.6,
        handbrake_strength=0.5,
        max_steer=radians(65),
        steer_time=0.7,
    )


def kart() -> BaseVehicleSpec:
    """Its mass includes a driver. The little travel that it has is the flex of its frame."""
    front = WheelSpec(
        (0.54, -0.53, 0.13),
        0.13,
        0.13,
        steer=1.0,
        frequency=4.0,
        bump_damping=0.5,
        rebound_damping=0.6,
        bump_travel=0.02,
        droop_travel=0.02,
        grip=1.3,
        cornering_stiffness=22.0,
        slip_stiffness=24.0,
    )
    rear = replace(front, center=(0.59, 0.53, 0.14), radius=0.14, width=0.2, steer=0.0)
    return BaseVehicleSpec(
        wheels=_pairs(front, replace(rear, driven=True, handbrake=True, cornering_stiffness=30.0)),
        mass=165.0,
        center_of_mass=(0, 0.08, 0.23),
        hull=mirrored(
            (0.5, -1.0, 0.07),
            (0.66, -0.3, 0.05),
            (0.66, 0.3, 0.05),
            (0.66, 0.85, 0.1),
            (0.5, -1.0, 0.16),
            (0.66, 0.85, 0.22),
            (0.1, -0.3, 0.55),
            (0.2, 0.52, 0.55),
        ),
        drag_area=0.55,
        power=12e3,
        top_speed=27.0,
        gears=1,
        idle_rpm=2000.0,
        max_rpm=12000.0,
        differential_lock=0.2,
        brake_strength=1.5,
        brake_balance=0.68,
        max_steer=radians(30),
        steer_time=0.2,
    )
