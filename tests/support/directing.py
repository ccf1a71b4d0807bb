"""Runs a vehicle along marks, guided or driven, and records what it did."""

from dataclasses import dataclass
from math import atan2, pi

import numpy as np

from support.paths import DT, line
from support.vehicles import SEDAN, plain
from wheelcaster.physics import Controls, Simulation, Vehicle
from wheelcaster.physics.path import Mark, PathDriver
from wheelcaster.physics.path.driving.vehicle_model import VehicleModel
from wheelcaster.physics.vectors import axes


def track(*pieces, step=0.1):
    """From the origin along -Y. A piece is a length, below 0 for backing, or that and a left radius."""
    points, heading = [np.zeros(2)], -pi / 2
    for piece in pieces:
        length, radius = piece if isinstance(piece, tuple) else (piece, np.inf)
        count = round(abs(length) / step)
        for _ in range(count):
            turn = length / count / radius
            way = heading + turn / 2
            points.append(points[-1] + np.array((np.cos(way), np.sin(way))) * length / count)
            heading += turn
    return line(*np.array(points).T)


def mark_at(drawn, metres, **settings):
    return Mark(f"{metres:g} m", tuple(drawn.point_at(metres / drawn.length)), **settings)


@dataclass
class Take:
    """Row i of each array is the state after i steps."""

    car: Vehicle
    driver: PathDriver
    anchors: np.ndarray
    headings: np.ndarray
    extras: np.ndarray

    def at(self, time):
        return self.anchors[round(time / DT), :2]

    @property
    def velocities(self):
        return np.diff(self.anchors[:, :2], axis=0) / DT

    @property
    def speeds(self):
        return np.hypot(*self.velocities.T)

    @property
    def drifts(self):
        """Degrees from the anchor's travel to the nose, in each step."""
        x, y = self.velocities.T
        return np.degrees((self.headings[1:] - np.arctan2(y, x) + pi) % (2 * pi) - pi)

    def passing(self, point):
        """The step at which the anchor is nearest to a point."""
        return int(np.hypot(*(self.anchors[:, :2] - point[:2]).T).argmin())

    @property
    def causes(self):
        return {error.cause.name for error in self.driver.errors}


def direct(
    drawn, marks, seconds, guided=True, speed=0.0, target=10.0, world=None, spec=SEDAN, watch=None, **more
):
    """`guided` and `target` may be functions of time. `watch` gives what else to record of the car."""
    guided_at, target_at = (
        each if callable(each) else lambda _, each=each: each for each in (guided, target)
    )
    sim = Simulation(world or plain())
    parked = Vehicle(sim.world, spec, (0, 0, 0))
    anchor = VehicleModel.of(parked).anchor(more.get("anchor", "FRONT_AXLE"), parked)
    car = sim.add(Vehicle(sim.world, spec, np.negative(anchor), speed=speed))
    car.settle()
    driver = PathDriver(car, [drawn], target_at(0), marks=marks, guided=guided_at(0), **more)
    sim.add_constraint(driver.guidance.guide)
    rows = []
    for step in range(round(seconds / DT) + 1):
        if step:
            time = (step - 0.5) * DT
            sim.step(DT, {car: driver.controls(DT, target_at(time), Controls(), guided_at(time))})
        back = axes(car.rotation)[1]
        rows.append((driver.anchor, atan2(-back[1], -back[0]), watch(car) if watch else 0))
    return Take(car, driver, *map(np.array, zip(*rows, strict=True)))
