"""Joins a trailer to what tows it, and shares the weight out over the combination."""

from math import inf
from statistics import fmean

import numpy as np

from ..dynamics.joint import BallJoint, UniversalJoint
from ..tolerances import TINY
from ..vectors import Vec3
from .layout import load_shares, tipping_arm
from .spec import VehicleSpec
from .vehicle import Hitch, Vehicle, head_of, hitches_behind

JOINTS = {"BALL": BallJoint, "FIFTH_WHEEL": UniversalJoint}
REACH = 2.0  # widths of a vehicle; the farthest that a hitch can be from its body


def couple(tractor: Vehicle, trailer: Vehicle, point: Vec3, kind: str) -> Hitch:
    """Joins the two and raises the trailer's legs. Each body's springs are then set for the weight that they
    bear, as a lorry's levelling valves set them, so that the combination stands as it was modelled.
    """
    hitch = Hitch(tractor, trailer, JOINTS[kind](tractor.chassis.body, trailer.chassis.body, point))
    for name, vehicle, own in (
        ("tractor", tractor, hitch.on_tractor),
        ("trailer", trailer, hitch.on_trailer),
    ):
        gap, width = gap_and_width(vehicle.spec, own)
        if gap > REACH * width:
            raise ValueError(f"point must be at both vehicles, not {gap:.1f} m from the {name}")
    tractor.tows.append(hitch)
    trailer.towed_by = hitch
    _level(head_of(tractor))
    return hitch


def uncouple(hitch: Hitch) -> None:
    hitch.tractor.tows.remove(hitch)
    hitch.trailer.towed_by = None
    _level(head_of(hitch.tractor))
    _level(hitch.trailer)


def gap_and_width(spec: VehicleSpec, point: Vec3) -> tuple[float, float]:
    """How far a point of its frame is from the box round a vehicle, and how wide that box is."""
    corners = np.array([*spec.hull, *((*wheel.center[:2], 0.0) for wheel in spec.wheels)])
    low, high = corners.min(axis=0), corners.max(axis=0)
    return float(np.linalg.norm(point - np.clip(point, low, high))), float(high[0] - low[0])


def _level(vehicle: Vehicle) -> float:
    """Sets the springs of a vehicle and of all behind it. Returns the kilograms that rest on its hitch."""
    spec, hitch = vehicle.spec, vehicle.towed_by
    masses = [spec.mass, *(_level(each.trailer) for each in vehicle.tows)]
    borne = max(sum(masses), TINY)
    places = [spec.center_of_mass, *(each.on_tractor for each in vehicle.tows)]
    x, y, z = (np.dot(masses, places) / borne).tolist()
    axles = fmean(wheel.center[1] for wheel in spec.wheels)
    hangs = bool(hitch and spec.hitch and axles - hitch.on_trailer[1] > spec.wheels[0].radius)
    supports, nose, overloaded = spec.wheels if hangs else (*spec.wheels, *spec.legs), 0.0, False
    try:
        if hitch and hangs:
            nose = (axles - y) / (axles - hitch.on_trailer[1])
            shares = _equalised(vehicle, x - nose * hitch.on_trailer[0], 1 - nose)
        else:
            shares = load_shares(supports, (x, y, z))
    except ValueError:
        # No setting of the springs can hold it level, so it tips as it really would.
        shares, borne, overloaded = [1 / len(supports)] * len(supports), spec.mass, True
    for each in vehicle.tows:
        each.overloads = overloaded
    trailers = [each.trailer for each in hitches_behind(vehicle)]
    vehicle.chassis.carry(
        [share * borne / spec.mass for share in shares],
        sum(each.spec.mass for each in trailers),
        min(map(_tipping, trailers), default=inf),
    )
    return nose * borne


def _equalised(trailer: Vehicle, moment: float, total: float) -> list[float]:
    """A trailer's axles are linked so that they bear alike. The shares have this sum, and moment about Y."""
    sides = np.array([wheel.center[0] for wheel in trailer.spec.wheels])
    offsets = sides - sides.mean()
    shares = total / len(sides) + offsets * (moment - total * sides.mean()) / (offsets @ offsets)
    if shares.min() <= 0:
        raise ValueError("a wheel is lifted")
    return shares.tolist()


def _tipping(trailer: Vehicle) -> float:
    """The g sideways that lift its inner wheels."""
    spec = trailer.spec
    if not spec.hitch:
        return tipping_arm(spec.wheels, spec.center_of_mass) / max(spec.center_of_mass[2], TINY)
    return float(np.ptp([wheel.center[0] for wheel in spec.wheels])) / 2 / max(spec.center_of_mass[2], TINY)
