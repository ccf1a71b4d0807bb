"""The stock trailers and their tractor, and how a trailer is fitted to a model."""

from collections.abc import Sequence
from dataclasses import replace
from math import radians, sqrt
from statistics import fmean

import numpy as np

from ...arrays import Floats
from ...vectors import Vec3, scale
from ..base_spec import BaseVehicleSpec, Spec, WheelSpec

# A trailer has no engine, and no driver for any aid to help.
_TOWED = {
    "power": 0.0,
    "max_steer": 0.0,
    "brake_balance": 0.0,
    "steering_assist": False,
    "stability_control": False,
}
_LORRY_WHEEL = WheelSpec(
    (1.03, 0, 0.5),
    0.5,
    0.36,
    frequency=1.5,
    bump_travel=0.1,
    droop_travel=0.13,
    anti_roll=2.0,
    grip=0.8,
    cornering_stiffness=9.0,
    slip_stiffness=14.0,
    rolling_resistance=0.007,
)
PLATE_HEIGHT = 1.2  # m of a stock fifth wheel above the road
PLATE_LEAD = 0.5  # m by which it lies ahead of the rear axle


def trailer() -> BaseVehicleSpec:
    """A caravan. Its weight is kept near the axle, or it would snake at speed."""
    wheel = WheelSpec(
        (0.94, 0, 0.32), 0.32, 0.2, handbrake=True, frequency=1.8, bump_travel=0.08, anti_roll=0.5
    )
    body = (*_box(1.08, (-2.1, 2.0), (0.42, 2.2)), *_box(1.0, (-1.6, 1.7), (0.36, 2.5)))
    drawbar = (*_box(0.05, (-3.5, -3.4), (0.4, 0.5)), *_box(0.55, (-2.1, -2.0), (0.36, 0.46)))
    return BaseVehicleSpec(
        wheels=_axles(replace(wheel, cornering_stiffness=18.0), 0.0),
        mass=1000.0,
        center_of_mass=(0, -0.26, 0.8),
        hull=body + drawbar,
        parts=(body, drawbar),
        gyration=(0.8, 1.2, 1.2),
        hitch=(0, -3.45, 0.45),
        drag_area=1.9,
        brake_strength=1.1,
        handbrake_strength=0.6,
        **_TOWED,  # type: ignore[arg-type]
    )


def semi_trailer() -> BaseVehicleSpec:
    load = _box(1.27, (-6.8, 6.8), (PLATE_HEIGHT + 0.02, 3.95))
    bogie = (*_box(1.2, (-2.4, 4.8), (0.5, PLATE_HEIGHT)), *_box(1.2, (6.6, 6.7), (0.62, PLATE_HEIGHT)))
    return BaseVehicleSpec(
        wheels=_axles(replace(_LORRY_WHEEL, handbrake=True), 1.19, 2.5, 3.81),
        mass=18000.0,
        center_of_mass=(0, -0.1, 1.6),
        hull=load + bogie,
        parts=(load, bogie),
        hitch=(0, -5.2, PLATE_HEIGHT),
        hitch_kind="FIFTH_WHEEL",
        drag_area=2.0,
        brake_strength=1.0,
        handbrake_strength=0.6,
        **_TOWED,  # type: ignore[arg-type]
    )


def semi_truck() -> BaseVehicleSpec:
    cab = (*_box(1.24, (-3.2, -1.0), (0.42, 3.0)), *_box(1.12, (-2.7, -1.0), (3.0, 3.75)))
    frame = _box(1.22, (-1.0, 2.7), (0.42, PLATE_HEIGHT - 0.12))
    rear = replace(_LORRY_WHEEL, center=(0.96, 0, 0.5), width=0.52, driven=True, handbrake=True)
    return BaseVehicleSpec(
        wheels=(
            *_axles(replace(_LORRY_WHEEL, width=0.32, steer=1.0, cornering_stiffness=8.0), -1.85),
            *_axles(replace(rear, cornering_stiffness=11.0), 1.85),
        ),
        mass=7500.0,
        center_of_mass=(0, -0.65, 1.0),
        hull=cab + frame,
        parts=(cab, frame),
        drag_area=5.0,
        power=370e3,
        top_speed=33.0,
        gears=10,
        idle_rpm=600.0,
        max_rpm=2200.0,
        torque_curve=(0.6, 0.95, 1.0, 1.0, 0.9, 0.72),
        shift_time=0.3,
        differential_lock=0.4,
        brake_strength=1.0,
        brake_balance=0.52,
        handbrake_strength=0.6,
        max_steer=radians(42),
        steer_time=0.5,
    )


def fitted_trailer(
    stock: Spec, bare: Sequence[WheelSpec], hull: Floats, hitch: Vec3 | None, bump_travel: float
) -> Spec:
    """A stock trailer on other wheels and another hull, which may be empty. Travel is at most `bump_travel`.

    Without a `hitch`, that lies as far behind the nose as the stock one.
    """
    assert stock.hitch
    x, y = (fmean(wheel.center[axis] for wheel in bare) for axis in (0, 1))
    stock_y = fmean(wheel.center[1] for wheel in stock.wheels)
    factor = _width(bare) / _width(stock.wheels)
    stock_hull = np.array(stock.hull)
    if not len(hull):
        stretch = (y - hitch[1]) / (stock_y - stock.hitch[1]) if hitch else factor
        hull = (stock_hull - (0, stock_y, 0)) * (factor, abs(stretch), factor) + (x, y, 0)
    setback = (stock.hitch[1] - stock_hull[:, 1].min()) * factor
    hitch = hitch or (x, float(hull[:, 1].min() + setback), stock.hitch[2] * factor)
    base, size = stock.scaled(factor), np.ptp(hull, axis=0)
    base_size = np.ptp(base.hull, axis=0)
    # An open trailer is low, but its running gear weighs as much as a closed one's.
    bulk = float(np.clip(size[1] / base_size[1] * sqrt(size[2] / base_size[2]), 0.3, 2.0))
    nose_share = (stock_y - stock.center_of_mass[1]) / (stock_y - stock.hitch[1])
    height = base.center_of_mass[2] * min(hull[:, 2].max() / stock_hull[:, 2].max() / factor, 1.0)
    wheel = replace(base.wheels[0], bump_travel=min(base.wheels[0].bump_travel, bump_travel))
    return replace(
        base,
        wheels=tuple(replace(wheel, center=own.center, radius=own.radius, width=own.width) for own in bare),
        mass=base.mass * bulk,
        center_of_mass=(x, y + (hitch[1] - y) * nose_share, max(height, max(own.radius for own in bare))),
        hull=tuple(map(tuple, hull)),
        parts=(),
        gyration=base.gyration and scale(base.gyration, float(size[1] / base_size[1])),
        hitch=hitch,
        drag_area=base.drag_area * size[0] * size[2] / (base_size[0] * base_size[2]),
    )


def _width(wheels: Sequence[WheelSpec]) -> float:
    return float(np.ptp([wheel.center[0] + side * wheel.width / 2 for wheel in wheels for side in (1, -1)]))


def _axles(wheel: WheelSpec, *places: float) -> tuple[WheelSpec, ...]:
    x, _, z = wheel.center
    return tuple(replace(wheel, center=(side * x, y, z)) for y in places for side in (1, -1))


def _box(side: float, ys: tuple[float, float], zs: tuple[float, float]) -> tuple[Vec3, ...]:
    return tuple((x, y, z) for x in (side, -side) for y in ys for z in zs)
