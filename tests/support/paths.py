"""Lines to follow, and a record of how a driver followed one."""

from dataclasses import dataclass
from math import pi

import numpy as np
from scipy.spatial import cKDTree

from support.vehicles import SEDAN, plain
from wheelcaster.physics.path import Line, PathDriver
from wheelcaster.physics.vectors import IDENTITY, add, length, rotate
from wheelcaster.physics.vehicle import Controls, Vehicle

DT = 1 / 120


def line(x, y, closed=False):
    return Line(np.column_stack([x, y, np.zeros(len(x))]), closed)


def auto_bezier(points):
    """The curve through points (x, y) that Blender's automatic handles give."""
    points = np.array(points, float)
    lengths = np.linalg.norm(np.diff(points, axis=0), axis=1)[:, None]
    ways = np.diff(points, axis=0) / lengths
    handles = np.vstack([ways[:1], ways[1:] + ways[:-1], ways[-1:]])
    handles /= np.linalg.norm(handles, axis=1)[:, None] * 2.5614
    t = np.linspace(0, 1, 64, endpoint=False)[:, None, None]
    first, last = points[:-1] + handles[:-1] * lengths, points[1:] - handles[1:] * lengths
    curve = (1 - t) ** 3 * points[:-1] + 3 * t * (1 - t) * ((1 - t) * first + t * last) + t**3 * points[1:]
    return line(*np.vstack([*curve.swapaxes(0, 1), points[-1:]]).T)


def circle(radius, count=720):
    """To the left, from the origin heading along -Y."""
    angles = np.linspace(0, 2 * pi, count, endpoint=False)
    return line(radius * (1 - np.cos(angles)), -radius * np.sin(angles), closed=True)


def straight(metres):
    return line([0, 0], [0, -metres])


def slalom(metres=200, swing=4, wavelength=60):
    y = np.linspace(0, metres, 2000)
    return line(swing / 2 * (1 - np.cos(2 * pi * y / wavelength)), -y)


def eight(size=40):
    """Crosses itself at the origin, where it heads along -Y and along X."""
    t = np.linspace(0, 2 * pi, 1500, endpoint=False)
    a, b = size * np.sin(t), size * np.sin(t) * np.cos(t)
    return line((a - b) / 2**0.5, -(a + b) / 2**0.5, closed=True)


def hairpin(run=120, radius=12):
    angles = np.linspace(0, pi, 200)
    x, y = radius * (1 - np.cos(angles)), -run - radius * np.sin(angles)
    return line([0, *x, 2 * radius], [0, *y, 0])


def distances(drawn, points):
    """From each point to the polyline, seen from above, to within a millimetre."""
    corners, ways = drawn.measured()
    even = np.linspace(0, ways[-1], int(ways[-1] / 0.002) + 2)
    dense = np.column_stack([np.interp(even, ways, column) for column in corners.T[:2]])
    return cKDTree(dense).query(np.asarray(points)[:, :2])[0]


@dataclass
class Run:
    car: Vehicle
    driver: PathDriver
    noses: np.ndarray
    speeds: np.ndarray
    steers: np.ndarray
    offsets: np.ndarray

    @property
    def causes(self):
        return {error.cause.name for error in self.driver.errors}

    def speed_error(self, target, until=None):
        """The largest, as a share, from the first moment that it is reached."""
        errors = np.abs(self.speeds[:until] / target - 1)
        assert errors.min() < 0.01
        return errors[(errors < 0.01).argmax() :].max()


def follow(
    drawn, target, seconds, spec=SEDAN, world=None, at=(0, 0, 0), rotation=IDENTITY, speed=0.0, **more
):
    """`target` and `keyed` may be functions of time. The car's front axle starts at `at`."""
    keyed = more.pop("keyed", lambda _time: Controls())
    target_at = target if callable(target) else lambda _time: target
    front = np.mean([wheel.center for wheel in spec.wheels if wheel.center[1] == spec.wheels[0].center[1]], 0)
    nose = (float(front[0]), float(front[1]), 0.0)
    car = Vehicle(world or plain(), spec, np.subtract(at, rotate(rotation, nose)), rotation, speed)
    car.settle()
    driver, rows = PathDriver(car, [drawn], target_at(0), **more), []
    for step in range(round(seconds / DT)):
        controls = driver.controls(DT, target_at(step * DT), keyed(step * DT))
        car.step(DT, controls)
        speed = np.copysign(length(car.velocity), car.speed)
        rows.append((*add(car.position, rotate(car.rotation, nose)), speed, controls.steer))
    table = np.array(rows)
    return Run(car, driver, table[:, :3], table[:, 3], table[:, 4], distances(drawn, table))
