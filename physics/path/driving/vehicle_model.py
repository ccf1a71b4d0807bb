"""What a driver needs to know of its vehicle, worked out once from the spec."""

from dataclasses import dataclass
from math import atan, sin, tan
from statistics import fmean

from ...vectors import Vec3
from ...vehicle import Vehicle
from ...vehicle.layout import axles, front_axle
from ...vehicle.wheels.tyre import Tyre
from ..tolerances import TINY

CREEP = 0.1  # m/s for a car


@dataclass(frozen=True)
class VehicleModel:
    """One that steers at the rear moves as if its front axle were the rear one, and a wheelbase ahead of that
    another steered as far. It is described as that vehicle, and both of its axle anchors are the fixed axle.
    """

    front_axle: Vec3  # m; the ground under its middle, in the body's frame
    wheelbase: float  # m from there back to the point that does not move sideways in a slow turn
    scrub: float  # m; times a curvature, it gives the g that the front tyres spend on dragging other axles
    steer_share: float  # of the steering, that the front axle takes
    steers_at_rear: bool
    lock: float  # rad; the most that it turns
    front: Tyre
    rear: Tyre
    grip: float  # peak friction of the worse end, or the part of it that a rider counts on
    tipping: float  # g sideways that it can be trusted not to roll over at
    driven: float  # share of the weight that is on driven wheels
    borne: float  # the weight on all its wheels, as a multiple of its own
    froude_scale: float  # multiplies times and speeds that are given for a car
    creep: float  # m/s; slower than this, it is as good as standing

    @property
    def turning_radius(self) -> float:
        return self.wheelbase / sin(self.lock)

    def anchor(self, kind: str, vehicle: Vehicle) -> Vec3:
        """The ground under the FRONT_AXLE, the REAR_AXLE or the NOSE, in the body's frame."""
        x, y, _ = self.front_axle
        if kind == "NOSE":
            return (
                x,
                min(front_axle(vehicle.spec.wheels)[1], *(corner[1] for corner in vehicle.spec.hull)),
                0.0,
            )
        return x, y + (self.wheelbase if kind.endswith("REAR_AXLE") or self.steers_at_rear else 0.0), 0.0

    @classmethod
    def of(cls, vehicle: Vehicle) -> "VehicleModel":
        spec = vehicle.chassis.laden
        rows = [[spec.wheels[index] for index in row] for row in axles(spec.wheels)]
        places = [fmean(wheel.center[1] for wheel in row) for row in rows]
        shares = [fmean(wheel.steer for wheel in row) for row in rows]
        if steers_at_rear := shares[-1] < shares[0] == 0:
            places, shares = [-place for place in reversed(places)], [-share for share in reversed(shares)]
        if len(rows) < 2 or not (shares[0] > max(shares[-1], 0.0) and spec.max_steer):
            raise ValueError(
                "needs a vehicle whose front axle steers, or whose rear axle steers the other way"
            )
        front, rear = vehicle.wheels[0].tyre, vehicle.wheels[-1].tyre
        pivot = _pivot(places, shares)
        wheelbase, (x, y, _) = pivot - places[0], front_axle(spec.wheels)
        if steers_at_rear:
            pivot, y = -pivot, -pivot - wheelbase
        drag = sum(
            wheel.share
            * wheel.spec.cornering_stiffness
            * (wheel.spec.center[1] - pivot + wheel.spec.steer / shares[0] * wheelbase)
            * (wheel.spec.center[1] - pivot)
            for wheel in vehicle.wheels
        )
        front_load = sum(wheel.share for wheel in vehicle.wheels[: len(rows[0])])
        steering = vehicle.chassis.driveline.steering
        return cls(
            front_axle=(x, y, 0.0),
            wheelbase=wheelbase,
            scrub=max(drag, 0.0) / (wheelbase * front_load),
            steer_share=shares[0],
            steers_at_rear=steers_at_rear,
            lock=atan(tan(spec.max_steer) * shares[0]),
            front=front,
            rear=rear,
            grip=max(min(wheel.grip for wheel in spec.wheels) * steering.grip_trusted, TINY),
            tipping=steering.tipping_limit,
            driven=sum(wheel.share for wheel in vehicle.wheels if wheel.spec.driven)
            * (vehicle.spec.mass / spec.mass),
            borne=sum(wheel.share for wheel in vehicle.wheels) if vehicle.tows else 1.0,
            froude_scale=vehicle.chassis.froude_scale,
            creep=CREEP * vehicle.chassis.froude_scale,
        )


def _pivot(places: list[float], shares: list[float]) -> float:
    """Where the axles' steering, as a straight line from the front axle's, passes through zero.

    Each axle pushes sideways by how far it is off that line, and those pushes balance about the front.
    """
    arms = [place - places[0] for place in places]
    falls = sum(arm * (shares[0] - share) for arm, share in zip(arms, shares, strict=True))
    return places[0] + shares[0] * sum(arm * arm for arm in arms) / max(falls, TINY)
