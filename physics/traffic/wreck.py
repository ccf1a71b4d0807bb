"""A car of the traffic that has been hit. It is a whole vehicle from then on, and fills its own row."""

from collections.abc import Iterable
from math import asin, atan2, remainder, tau
from typing import Any

import numpy as np

from ..collision import World
from ..dynamics.kinematic_body import KinematicBody
from ..path.reaction import HitReaction
from ..snapshot import Stateful
from ..vectors import rotate, sub, within
from ..vehicle import Controls, Vehicle, VehicleSpec
from ..vehicle.driveline.drivetrain import STANDARD_GRAVITY
from .ride import State


class Wreck(Stateful):
    def __init__(
        self, world: World, spec: VehicleSpec, stand_in: KinematicBody, row: State, time: float
    ) -> None:
        """It takes the pose and the motion that its stand-in has now. `row` is the car's own of a state."""
        body = stand_in.body
        position = sub(body.center, rotate(body.rotation, spec.center_of_mass))
        self.vehicle = car = Vehicle(world, spec, position, body.rotation, float(row.speeds))
        car.velocity, car.angular_velocity, car.name = body.velocity, body.angular_velocity, stand_in.name
        for wheel, spin in zip(car.wheels, row.spins.tolist(), strict=False):
            wheel.spin_angle = spin
        self._reaction = HitReaction(True, "BRAKE")
        self._reaction.begin(time)
        row = State._make(map(np.array, row))
        self._rows, self._times = (row, row), (time, time)

    def controls(self) -> Controls:
        return self._reaction.controls(self.vehicle, self._times[1], Controls(), Controls())

    def end_step(self, dt: float) -> None:
        car, last, time = self.vehicle, self._rows[1], self._times[1]
        left, back, up = car.chassis.body.axes
        angles = asin(within(back[2], 1.0)), atan2(-left[2], up[2]), atan2(-back[0], back[1])
        unused = [0.0] * (len(last.spins) - len(car.wheels))
        row = last._replace(
            positions=np.array(car.position),
            angles=last.angles + [remainder(each, tau) for each in (angles - last.angles).tolist()],
            lags=np.array(last.lags * (1 - dt / max(car.spec.steer_time, dt))),
            travels=np.array([wheel.travel for wheel in car.wheels] + unused),
            spins=np.array([wheel.spin_angle for wheel in car.wheels] + unused),
            speeds=np.array(car.speed),
            # The pedals and the brake lamps are read from this.
            accelerations=np.array(-car.controls.brake * car.spec.brake_strength * STANDARD_GRAVITY),
            grounded=np.array(any(wheel.hit for wheel in car.wheels)),
        )
        self._rows, self._times = (last, row), (time, time + dt)

    def row_at(self, time: float) -> State:
        """At a moment within the last step."""
        (first, second), (start, end) = self._rows, self._times
        share = min(max((time - start) / (end - start), 0.0), 1.0) if end > start else 1.0
        pairs: Iterable[tuple[Any, Any]] = zip(first, second, strict=True)
        return State._make(b if b.dtype == bool else a + (b - a) * share for a, b in pairs)
