"""Joins a trailer to what tows it, and shares the weight out over the combination."""

from collections.abc import Iterator
from math import atan2, inf
from statistics import fmean
from typing import TYPE_CHECKING

import numpy as np

from ..dynamics.joint import BallJoint, UniversalJoint
from ..snapshot import Stateful
from ..tolerances import TINY
from ..vectors import Vec3, add, from_rotation_vector, multiply
from .layout import load_shares, tipping_arm
from .spec import Controls, VehicleSpec

if TYPE_CHECKING:
    from .vehicle import Vehicle

JOINTS = {"BALL": BallJoint, "FIFTH_WHEEL": UniversalJoint}
REACH = 2.0  # widths of a vehicle; the farthest that a hitch can be from its body


class Hitch(Stateful):
    """Making one raises the trailer's legs. Each body's springs are then set for the weight that they bear,
    as a lorry's levelling valves set them, so that the combination stands as it was modelled.
    """

    def __init__(self, tractor: "Vehicle", trailer: "Vehicle", point: Vec3, kind: str) -> None:
        self.tractor, self.trailer = tractor, trailer
        self.joint = JOINTS[kind](tractor.chassis.body, trailer.chassis.body, point)
        on_tractor, on_trailer = self.joint.arms
        self.on_tractor = add(on_tractor, tractor.spec.center_of_mass)  # m, in the spec's frame
        self.on_trailer = add(on_trailer, trailer.spec.center_of_mass)
        for name, vehicle, own in (
            ("tractor", tractor, self.on_tractor),
            ("trailer", trailer, self.on_trailer),
        ):
            gap, width = gap_and_width(vehicle.spec, own)
            if gap > REACH * width:
                raise ValueError(f"point must be at both vehicles, not {gap:.1f} m from the {name}")
        self.overloads = False  # whether the weight on it is enough to lift the tractor's far wheels
        tractor.tows.append(self)
        trailer.towed_by = self
        _level(head_of(tractor))

    @property
    def angle(self) -> float:
        """Radians by which the tractor points to the left of the trailer."""
        x, y, _ = self.tractor.chassis.body.to_local(self.trailer.chassis.body.axes[1])
        return atan2(x, y)

    def release(self) -> None:
        self.tractor.tows.remove(self)
        self.trailer.towed_by = None
        _level(head_of(self.tractor))
        _level(self.trailer)

    def line_up(self, angle: float) -> None:
        """Stands the trailer behind its tractor at this angle, as fast as that goes."""
        tractor = self.tractor
        rotation = multiply(tractor.rotation, from_rotation_vector((0.0, 0.0, -angle)))
        point = tractor.chassis.body.point(self.joint.arms[0])
        self.trailer.hang(self.on_trailer, point, rotation, tractor.speed)
        self.joint.restart()

    def pass_on_brakes(self) -> None:
        """Call it once the tractor has its controls for the step."""
        ahead, chassis = self.tractor.chassis, self.trailer.chassis
        own, brake = chassis.controls, ahead.driveline.pedals(ahead.controls, ahead.speed)[1]
        if brake > own.brake or ahead.controls.handbrake > own.handbrake:
            handbrake = max(own.handbrake, ahead.controls.handbrake)
            chassis.controls = Controls(own.throttle, max(own.brake, brake), own.steer, handbrake)


def gap_and_width(spec: VehicleSpec, point: Vec3) -> tuple[float, float]:
    """How far a point of its frame is from the box round a vehicle, and how wide that box is."""
    corners = np.array([*spec.hull, *((*wheel.center[:2], 0.0) for wheel in spec.wheels)])
    low, high = corners.min(axis=0), corners.max(axis=0)
    return float(np.linalg.norm(point - np.clip(point, low, high))), float(high[0] - low[0])


def head_of(vehicle: "Vehicle") -> "Vehicle":
    while vehicle.towed_by:
        vehicle = vehicle.towed_by.tractor
    return vehicle


def hitches_behind(vehicle: "Vehicle") -> Iterator[Hitch]:
    """From front to back."""
    for hitch in vehicle.tows:
        yield hitch
        yield from hitches_behind(hitch.trailer)


def _level(vehicle: "Vehicle") -> float:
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


def _equalised(trailer: "Vehicle", moment: float, total: float) -> list[float]:
    """A trailer's axles are linked so that they bear alike. The shares have this sum, and moment about Y."""
    sides = np.array([wheel.center[0] for wheel in trailer.spec.wheels])
    offsets = sides - sides.mean()
    shares = total / len(sides) + offsets * (moment - total * sides.mean()) / (offsets @ offsets)
    if shares.min() <= 0:
        raise ValueError("a wheel is lifted")
    return shares.tolist()


def _tipping(trailer: "Vehicle") -> float:
    """The g sideways that lift its inner wheels."""
    spec = trailer.spec
    if not spec.hitch:
        return tipping_arm(spec.wheels, spec.center_of_mass) / max(spec.center_of_mass[2], TINY)
    return float(np.ptp([wheel.center[0] for wheel in spec.wheels])) / 2 / max(spec.center_of_mass[2], TINY)
