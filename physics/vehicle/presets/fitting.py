"""Resizes a preset to someone else's wheels and body."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import radians, sqrt, tan
from statistics import fmean

import numpy as np
from numpy.typing import ArrayLike

from ...arrays import Floats
from ...collision.shapes.convex_hull import hull_points
from ...vectors import Vec3
from ..base_spec import BaseVehicleSpec, Spec, WheelSpec, check_wheel_count
from ..layout import axles, in_line, tipping_arm
from .trailers import fitted_trailer

STEERED_REACH = 0.3  # share of the wheelbase behind the front axle within which further axles steer too
BUMP_SHARE = 0.7  # of the body's clearance, the most that the suspension's travel may take
MIN_CLEARANCE = 0.35  # wheel radii; the hull is cut off there, so that exhausts and mud flaps do not drag
ROLL_MARGIN = 1.3  # the sideways acceleration that tips it over, as a multiple of what its tyres can give
GROUND_ANGLE = radians(50)  # A two-wheeler's hull is cut off at this lean, so that no stand or peg drags.


def fitted(
    name: str,
    stock: Spec,
    wheels: Iterable[tuple[Iterable[float], float, float]],
    points: ArrayLike,
    hitch: Vec3 | None,
) -> Spec:
    bare = [WheelSpec(tuple(center), radius, width) for center, radius, width in wheels]  # type: ignore[arg-type]
    check_wheel_count(bare, stock.hitch is not None)
    radius = fmean(wheel.radius for wheel in bare)
    hull = _hull(points, bare, radius * MIN_CLEARANCE)
    if stock.hitch:
        return fitted_trailer(stock, bare, hull, hitch, BUMP_SHARE * hull[:, 2].min(initial=radius))
    if in_line(bare) != stock.is_two_wheeler:
        needs = "2 wheels in line" if stock.is_two_wheeler else "3 wheels or more"
        raise ValueError(f"preset {name!r} is for {needs}, not for {len(bare)}")
    (middle, footprint), (stock_middle, stock_footprint) = _footprint(bare), _footprint(stock.wheels)
    ratios = footprint / stock_footprint
    if stock.is_two_wheeler:  # A tyre's width says little of the size.
        ratios[0] = ratios[1]
    factor = sqrt(ratios[0] * ratios[1])
    base = stock.scaled(factor)

    if not len(hull):
        stretch = (*ratios, sqrt(factor * radius / stock.wheels[0].radius))
        hull = _hull((stock.hull - stock_middle) * stretch + middle, bare, radius * MIN_CLEARANCE)
    size, base_size = np.ptp(hull, axis=0), np.ptp(base.hull, axis=0)
    bulk = float(np.clip(np.prod(size / base_size), 0.5, 2.0))

    # The stock centre of mass, moved to stand over these wheels as it does over its own.
    rows = axles(bare)
    centers = np.array([wheel.center for wheel in bare])
    x = centers[:, 0].mean()
    y = middle[1] + (stock.center_of_mass[1] - stock_middle[1]) * ratios[1]
    if not stock.is_two_wheeler and (len(rows[0]) == 1 or len(rows[-1]) == 1):
        y = centers[:, 1].mean()
    height = base.center_of_mass[2] * hull[:, 2].max() / max(point[2] for point in base.hull)
    if stock.is_two_wheeler:  # Any higher, and the stock brakes would throw it over its front wheel.
        height = min(height, base.center_of_mass[2])
    else:
        height = min(height, tipping_arm(bare, (x, y, height)) / (ROLL_MARGIN * base.wheels[0].grip))

    return replace(
        base,
        wheels=_equipped(bare, base, y, hull[:, 2].min()),
        mass=base.mass * bulk,
        power=base.power * bulk,
        center_of_mass=(x, y, height),
        hull=tuple(map(tuple, hull)),
        parts=(),
        drag_area=base.drag_area * size[0] * size[2] / (base_size[0] * base_size[2]),
    )


def _footprint(wheels: Sequence[WheelSpec]) -> tuple[Floats, Floats]:
    """The middle of the ground that the wheels cover, and its width and length."""
    centers = np.array([wheel.center[:2] for wheel in wheels])
    halves = np.array([(wheel.width / 2, wheel.radius) for wheel in wheels])
    low, high = (centers - halves).min(axis=0), (centers + halves).max(axis=0)
    return np.append((low + high) / 2, 0.0), high - low


def cut_off(points: Floats, wheels: Sequence[WheelSpec], clearance: float) -> Floats:
    """A body's (N, 3) points, with those that would drag raised."""
    floor = np.full(len(points), clearance)
    if in_line(wheels):
        floor = np.maximum(floor, np.abs(points[:, 0] - wheels[0].center[0]) * tan(GROUND_ANGLE))
    return np.column_stack([points[:, :2], np.maximum(points[:, 2], floor)])


def _hull(points: ArrayLike, wheels: Sequence[WheelSpec], clearance: float) -> Floats:
    hull = np.array(hull_points(points)).reshape(-1, 3)
    return np.array(hull_points(cut_off(hull, wheels, clearance))).reshape(-1, 3)


def _equipped(
    bare: list[WheelSpec], base: BaseVehicleSpec, middle: float, clearance: float
) -> tuple[WheelSpec, ...]:
    """Gives each wheel the settings of the stock front or rear wheel."""
    rows = axles(bare)
    places = [fmean(bare[index].center[1] for index in row) for row in rows]
    steered = [y for y in places if y - places[0] <= STEERED_REACH * (places[-1] - places[0])]
    pivot = fmean(places[len(steered) :] or [middle])
    wheels = []
    for row, y in zip(rows, places, strict=True):
        stock = base.wheels[0 if y in steered else -1]
        for wheel in (bare[index] for index in row):
            wheels.append(
                replace(
                    stock,
                    center=wheel.center,
                    radius=wheel.radius,
                    width=wheel.width,
                    steer=(pivot - y) / (pivot - places[0]) if y in steered[1:] else stock.steer,
                    bump_travel=min(stock.bump_travel, BUMP_SHARE * clearance),
                )
            )
    return tuple(wheels)
