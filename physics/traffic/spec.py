"""What traffic needs to know of a car and its driver."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt
from statistics import fmean, median
from typing import NamedTuple

import numpy as np

from .. import checks
from ..arrays import Floats, Integers
from ..collision import World
from ..vectors import ZERO, Vec3
from ..vehicle import Vehicle, VehicleSpec
from ..vehicle.layout import axles, front_axle

MAX_CARS = 2000
USUAL_LENGTH = 4.5  # m; a driver's headway is stated for cars of this length
LORRY = 1.35  # times the length of the shortest car, from which a mix has two classes
STANDING_GAP = 0.45  # typical car lengths between cars in a queue


class Model:
    """A vehicle's measures, in metres."""

    is_constant = True

    def __init__(self, spec: VehicleSpec) -> None:
        self.spec = spec
        wheels = spec.wheels
        self.standing = Vehicle(World(), spec, ZERO)  # It tells how the parts are set up.
        self.mounts = [wheel.mount for wheel in self.standing.wheels]
        self.is_single_track = not any(mount.side for mount in self.mounts)
        rims = [
            np.add(wheel.center, (side * wheel.width / 2, side * wheel.radius, 0.0))
            for wheel in wheels
            for side in (-1, 1)
        ]
        points = np.array([*spec.hull, *rims])
        self.front = front_axle(wheels)[1]  # the Y of the point that follows the lane
        behind = [wheels[index] for axle in axles(wheels)[1:] for index in axle]
        # The body turns about the middle of the wheels that do not steer.
        self.wheelbase = fmean(w.center[1] for w in [w for w in behind if not w.steer] or behind) - self.front
        if any(wheel.steer for wheel in behind) and not any(wheels[i].steer for i in axles(wheels)[0]):
            # One that steers only at the rear turns about its front axle, so a point before that leads it.
            self.wheelbase = min(self.wheelbase, self.front - float(points[:, 1].min()))
            self.front -= self.wheelbase
        self.overhang = self.front - float(points[:, 1].min())  # from the front axle to the nose
        self.length = float(np.ptp(points[:, 1]))
        self.width, self.height = 2 * float(np.abs(points[:, 0]).max()), float(points[:, 2].max())

    def steer_angles(self, lags: Floats) -> Floats:
        """(N, wheels) turns to the left at which no wheel slips, when the body lags its lane by N angles."""
        x, y, _ = np.array([wheel.center for wheel in self.spec.wheels]).T
        ahead = (self.front + self.wheelbase - y) * [bool(wheel.steer) for wheel in self.spec.wheels]
        return steer_angles(np.tan(lags)[:, None] / self.wheelbase, x, ahead)


def steer_angles(curvatures: Floats, aside: Floats, ahead: Floats) -> Floats:
    """Of wheels that lie `aside` to the left and `ahead` of a rear axle which follows those curvatures."""
    return np.arctan2(curvatures * ahead, np.abs(1.0 - curvatures * aside))


class Gauge(NamedTuple):
    """The room that a mix of models needs: the typical length, and the greatest of each measure."""

    size: float
    length: float
    width: float
    height: float
    wheelbase: float
    overhang: float
    small: "Gauge | None" = None  # that of the cars alone, if there are lorries among them

    @classmethod
    def of(cls, models: Sequence[Model]) -> "Gauge":
        distinct = list(dict.fromkeys(models))
        size = median({round(model.length, 3) for model in distinct})

        def holding(chosen: Sequence[Model]) -> "Gauge":
            return cls(size, *(max(getattr(model, name) for model in chosen) for name in cls._fields[1:6]))

        whole = holding(distinct)
        shortest = min(
            (model.length for model in distinct if not model.is_single_track), default=whole.length
        )
        if whole.length < LORRY * shortest:
            return whole
        return whole._replace(small=holding([m for m in distinct if m.length**2 < shortest * whole.length]))

    @property
    def classes(self) -> tuple["Gauge", ...]:
        """Only a lorry has to be given a lorry's room, so who may pass whom is worked out for each class."""
        return (self.small, self) if self.small else (self,)

    def class_of(self, model: Model) -> int:
        return int(self.small is not None and model.length > self.small.length)

    @property
    def time_scale(self) -> float:
        """It multiplies each time that is given for cars of the usual length."""
        return sqrt(self.size / USUAL_LENGTH)

    @property
    def gap(self) -> float:
        """Between cars that stand in a queue."""
        return STANDING_GAP * self.size


@dataclass(frozen=True)
class Driver:
    speed: float = 12.0  # m/s on a free, straight road
    headway: float = 1.3  # s behind the car ahead
    acceleration: float = 1.6  # m/s², from rest
    seed: int = 0  # It decides the way at each fork. At 0, the car's row stands in for it.

    def __post_init__(self) -> None:
        checks.number("speed", self.speed, 0.0)
        checks.positive("headway", self.headway)
        checks.positive("acceleration", self.acceleration)


@dataclass(frozen=True)
class Car:
    model: Model
    lane: int
    arc_length: float  # m along the lane, of its front axle. Below 0 on an open lane, it waits to enter.
    driver: Driver = Driver()
    collides: bool = True  # whether other bodies meet it
    # If given, `arc_length` is along this one of `Lanes.edges`, and `lane` is unused.
    edge: int | None = None


class BusStop(NamedTuple):
    point: Vec3  # where a bus's nose stops, on the nearest lane by a kerb
    dwell: float  # s
    cars: Sequence[int]  # the rows of those that call at it


class CarTable(NamedTuple):
    """What never changes of each car."""

    lengths: Floats
    overhangs: Floats
    classes: Integers

    @classmethod
    def of(cls, cars: Sequence[Car], gauge: Gauge) -> "CarTable":
        rows = [(car.model.length, car.model.overhang, gauge.class_of(car.model)) for car in cars]
        return cls(*map(np.array, zip(*rows, strict=True)))
