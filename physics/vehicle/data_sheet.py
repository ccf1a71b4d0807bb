"""Stretches a stock vehicle to the figures that its maker publishes, and reads those from any spec."""

from dataclasses import dataclass, replace
from math import asin, inf, radians, sqrt
from statistics import fmean

import numpy as np

from ..arrays import Floats
from ..collision import World
from ..vectors import axes, within
from .spec import Controls, VehicleSpec
from .vehicle import Vehicle

BODY_STYLES = ("sedan", "sports", "offroad", "van", "truck", "bus")
ROUNDING = 0.011  # m by which the parts of a length may miss it
ARCH = 1.25  # wheel radii round a hub that keep their shape
SMALLEST_WHEEL = 0.5  # of the stock wheel on a body of that width
MOST_LOCK = radians(60)
WALK = 0.6  # m/s for each root of a metre of wheelbase: the pace at which a turning circle is driven


@dataclass(frozen=True)
class DataSheet:
    """In metres. Where there are several rear axles, the wheelbase ends in their middle."""

    length: float
    width: float
    height: float
    wheelbase: float
    front_overhang: float
    rear_overhang: float
    turning_circle: float  # its diameter from kerb to kerb

    def __post_init__(self) -> None:
        if abs((total := self.front_overhang + self.wheelbase + self.rear_overhang) - self.length) > ROUNDING:
            raise ValueError(
                f"its overhangs and wheelbase add up to {total:.3f} m, but its length is {self.length:.3f} m"
            )

    def nearest_style(self) -> str:
        size = np.array([self.width, self.length, self.height])
        return min(BODY_STYLES, key=lambda name: np.abs(np.log(_size(VehicleSpec.preset(name)) / size)).sum())

    def stretched(self, style: str, points: Floats) -> Floats:
        """A stock body's (N, 3) points, made to fill this one's box. Wheel arches stay round."""
        stock, (low, high) = VehicleSpec.preset(style), (points.min(axis=0), points.max(axis=0))
        old, new = stock.wheels[0].radius, self._radius(style)
        (first, last), spread = axle_places(stock), stock.wheels[-1].center[1] - axle_places(stock)[1]
        arches = np.array([-ARCH, ARCH, -ARCH - spread / old, ARCH + spread / old])
        half, nose = self.wheelbase / 2, -self.wheelbase / 2 - self.front_overhang
        given = [low[1], *(np.repeat([first, last], 2) + arches * old), high[1]]
        wanted = [nose, *(np.repeat([-half, half], 2) + arches * new), nose + self.length]
        y = np.interp(points[:, 1], given, wanted)
        z = np.interp(points[:, 2], [0, (1 + ARCH) * old, high[2]], [0, (1 + ARCH) * new, self.height])
        return np.column_stack([points[:, 0] * self.width / (high[0] - low[0]), y, z])

    def spec(self, style: str) -> VehicleSpec:
        """The lock is found by driving, since tyres that scrub widen a turn."""
        stock, radius = VehicleSpec.preset(style), self._radius(style)
        across, rear, wheels = self.width / _size(stock)[0], axle_places(stock)[1], []
        for wheel in stock.wheels:
            (x, y, _), width = wheel.center, wheel.width * across
            y = (
                -self.wheelbase / 2
                if wheel.steer
                else self.wheelbase / 2 + (y - rear) * radius / wheel.radius
            )
            wheels.append(((within(x * across, (self.width - width) / 2), y, radius), radius, width))
        spec = VehicleSpec.fitted(style, wheels, self.stretched(style, np.array(stock.hull)))
        lock = asin(min(2 * self.wheelbase / max(self.turning_circle - self.width, 1e-3), 1.0))
        for _ in range(8):
            spec = replace(spec, max_steer=min(lock, MOST_LOCK))
            circle = turning_circle(spec)
            if abs(circle - self.turning_circle) < 0.002:
                return spec
            if circle > self.turning_circle and lock >= MOST_LOCK:
                break
            share = (circle - 0.7 * self.width) / max(self.turning_circle - 0.7 * self.width, 1e-3)
            lock = asin(min(np.sin(spec.max_steer) * share, 1.0))
        raise ValueError(
            f"its turning circle is {self.turning_circle:.2f} m, but with that wheelbase the nearest "
            f"that it can drive is {circle:.2f} m. Give the diameter, from kerb to kerb"
        )

    def _radius(self, style: str) -> float:
        """Wheels go with the width, and shrink to fit within the ends and under the roof."""
        stock = VehicleSpec.preset(style)
        radius = stock.wheels[0].radius
        spread, usual = (
            (stock.wheels[-1].center[1] - axle_places(stock)[1]) / radius,
            radius * self.width / _size(stock)[0],
        )
        needs = {
            "front_overhang": ARCH,
            "rear_overhang": ARCH + spread,
            "wheelbase": 2 * ARCH + spread,
            "height": 3.0,
        }
        largest, name = min((0.95 * getattr(self, name) / radii, name) for name, radii in needs.items())
        if largest < SMALLEST_WHEEL * usual:
            raise ValueError(
                f"its {name.replace('_', ' ')} of {getattr(self, name):.2f} m leaves no room for the "
                f"wheels of a {style} that is {self.width:.2f} m wide"
            )
        return float(min(usual, largest))


def axle_places(spec: VehicleSpec) -> tuple[float, float]:
    """The Y of the front axle, and of the middle of the rear ones."""
    places = sorted({round(wheel.center[1], 4) for wheel in spec.wheels})
    return places[0], fmean([y for y in places if y > (places[0] + places[-1]) / 2] or places)


def turning_circle(spec: VehicleSpec) -> float:
    """The diameter that its outermost tyre draws on level ground, at full lock and a walking pace."""
    first, last = axle_places(spec)
    world, pace, size = World(), WALK * sqrt(last - first), 50 * (last - first)
    world.add_mesh([(-size, -size, 0), (size, -size, 0), (0, size, 0)], [(0, 1, 2)])
    car, poses = Vehicle(world, spec, (0, 0, 0), speed=pace), []
    for seconds in (2.0, 1.0):
        for _ in range(round(120 * seconds * pace)):
            push = within(0.1 + 1 - car.speed / pace, 1.0)
            car.step(1 / 120, Controls(max(push, 0.0), steer=1.0, direct_steer=True))
        poses.append((complex(*car.position[:2]), complex(*axes(car.rotation)[0][:2])))
    (here, facing), (there, turned) = ((place, way / abs(way)) for place, way in poses)
    if abs(turned - facing) < 1e-6:
        return inf
    center = (here - there) / (turned - facing)  # the point of the body's frame that has stayed in place
    return 2 * max(abs(complex(*wheel.center[:2]) - center) + wheel.width / 2 for wheel in spec.wheels)


def _size(spec: VehicleSpec) -> Floats:
    return np.asarray(np.ptp([*spec.hull, (0, 0, 0)], axis=0))
