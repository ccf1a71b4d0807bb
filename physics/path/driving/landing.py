"""Chooses the speed at which a jump comes down on a mark, and sees where it does."""

from collections.abc import Callable, Sequence
from functools import partial
from math import inf, nan, pi, sqrt
from typing import Any

import numpy as np

from ...arrays import Floats
from ...snapshot import Stateful
from ...vectors import DOWN, Quat, Vec3, from_rotation_vector, length, rotate, sub
from ...vehicle import Vehicle
from ...vehicle.vehicle import COASTING, advance_together
from ..rehearsal import Rehearsing, outcome
from ..road_profile import trace_ground
from ..route import Line
from ..timing.itinerary import Itinerary, Leg
from ..timing.marks import Jump, Mark, MarkError, check_settings
from ..tolerances import TINY

ON_SPOT = 0.3  # m; a first tyre that comes down this near to its mark has landed on it
AIM = 0.08  # m; rehearsals end once one is this near
REHEARSALS = 5  # at most
STEP = 1 / 120  # s, in a rehearsal
LONGEST = 60.0  # wheelbases before a mark in which its jump is looked for
RAYS = 8  # in a wheelbase there
MIN_AIR = 0.06  # wheelbases by which a flight must clear the ground to be a jump
MIN_FLIGHT = 0.1  # s with no tyre down
FASTEST = 100.0  # m/s; a jump that needs more is none
RUN_OUT = 10.0  # s of line after the mark, so that a rehearsal does not brake for its end
RUN_UP = 1.0  # s before the lip from which the speed is held
OVERHANG = 1.5  # wheelbases past the mark to which it is held, since a rear tyre may be the first down
FLIGHT_STEP, LONGEST_FLIGHT = 0.05, 5.0  # s between the rays that look for the end of a flight, and in all

DriverMaker = Callable[[Vehicle, Line, list[Mark]], Any]


class LandingWatch(Stateful):
    def __init__(self) -> None:
        self._flown = 0.0  # s

    def miss(self, jump: Jump, vehicle: Vehicle, leg: Leg, distance: float, dt: float) -> float | None:
        """The metres by which the first tyre is past the mark, in the step in which that is known."""
        if distance < jump.lip:
            return None
        flown, down = self._flown, [wheel.hit for wheel in vehicle.wheels if wheel.hit and wheel.load]
        self._flown = 0.0 if down else flown + dt
        if down and flown > MIN_FLIGHT:
            x, y, _ = down[0].point
            place = leg.route.locate(x, y, leg.arc_length_at(distance), inf)
            return leg.distance_at(place.arc_length) - jump.spot
        return jump.lip - jump.spot if down and distance > jump.spot else None


def flight_time(vehicle: Vehicle, leg: Leg, distance: float, speed: float, size: float) -> float:
    """The seconds until a vehicle in the air, which keeps this speed along its leg, meets the ground."""
    time, height, rise = 0.0, vehicle.position[2], vehicle.velocity[2]
    while time < LONGEST_FLIGHT:
        time, top = time + FLIGHT_STEP, height + size / 2
        height = vehicle.position[2] + (rise + vehicle.world.gravity[2] * time / 2) * time
        x, y, _ = leg.point_at(distance + speed * time)
        if top > height and vehicle.world.raycast((x, y, top), DOWN, top - height):
            break
    return time


def aim_jumps(
    itinerary: Itinerary, vehicle: Vehicle, anchor: Vec3, size: float, driver_of: DriverMaker
) -> None:
    """Adds the marks that hold a speed over each jump, and lists the jumps in the itinerary.

    The springs throw a vehicle unlike a point, so a stand-in takes each jump until it has the speed right.
    """
    for mark in [each for each in itinerary.marks if each.land]:
        index, distances = itinerary.marks.index(mark), itinerary.distances
        spot, paced = distances[index], zip(itinerary.marks[:index], distances, strict=False)
        since = max((distance for each, distance in paced if each.sets_pace), default=0.0)
        near = np.arange(spot, max(since, spot - LONGEST * size) - TINY, -size / RAYS)[::-1]
        ways = np.append(np.arange(0.0, near[0], size), near)
        levels, is_ground, places = (
            np.zeros(len(ways)),
            np.zeros(len(ways), bool),
            [*map(itinerary.point, ways)],
        )
        for number, level, hit, _ in trace_ground(vehicle.world, places, 0, vehicle.position[2], size):
            levels[number], is_ground[number] = level, bool(hit)
        heights = np.where(is_ground, levels, nan)[-len(near) :]
        lip, speed = _take_off(mark, near, heights, length(vehicle.world.gravity), size)
        jump, leg = Jump(mark, lip, spot), itinerary.leg_at(spot)
        after = (distances[index + 1] - spot) / 2 if index + 1 < len(distances) else inf
        held = max(lip - RUN_UP * speed, (since + lip) / 2), lip, spot + min(OVERHANG * size, after)
        first = max(held[0] - RUN_UP * speed / 2, since)
        ahead = np.arange(first, spot + RUN_OUT * speed, size / RAYS).tolist()
        line = Line(np.array([leg.point_at(distance) for distance in ahead]), False)
        x, y, heading = leg.route.at(leg.arc_length_at(first))
        rotation = from_rotation_vector((0.0, 0.0, heading + pi / 2))
        position = sub((x, y, float(np.interp(first, ways, levels))), rotate(rotation, anchor))
        stand_in = partial(_stand_in, vehicle, position, rotation, leg, line, held, driver_of)
        speed = outcome(_aimed(jump, stand_in, leg, first, speed))
        for distance in held:
            time = None if mark.time is None else mark.time + (distance - spot) / speed
            itinerary.insert(Mark(mark.name, leg.point_at(distance), time, speed), distance)
        itinerary.jumps.append(jump)
        check_settings(itinerary.marks)


def _stand_in(
    vehicle: Vehicle,
    position: Vec3,
    rotation: Quat,
    leg: Leg,
    line: Line,
    held: Sequence[float],
    driver_of: DriverMaker,
    speed: float,
) -> tuple[Vehicle, Any]:
    car = Vehicle(vehicle.world, vehicle.spec, position, rotation, speed * leg.direction)
    car.settle()
    return car, driver_of(car, line, [Mark("", leg.point_at(each), speed=speed) for each in held])


def _aimed(
    jump: Jump, stand_in: Callable[[float], tuple[Vehicle, Any]], leg: Leg, first: float, speed: float
) -> Rehearsing:
    """The speed that lands nearest to the mark, from a first guess."""
    tried = list[tuple[float, float]]()
    for _ in range(REHEARSALS):
        miss = yield from _rehearsed(jump, *stand_in(speed), leg, first, 2 * (jump.spot - first) / speed)
        tried.append((miss, speed))
        if abs(miss) < AIM:
            break
        # The range grows about as the square of the speed, until two tries tell better.
        rate = 2 * (jump.spot - jump.lip) / speed
        if len(tried) > 1 and (miss - tried[-2][0]) * (speed - tried[-2][1]) > 0:
            rate = (miss - tried[-2][0]) / (speed - tried[-2][1])
        speed = min(max(speed - miss / rate, 0.7 * speed), 1.4 * speed)
    return min(tried, key=lambda each: abs(each[0]))[1]


def _rehearsed(jump: Jump, car: Vehicle, driver: Any, leg: Leg, first: float, seconds: float) -> Rehearsing:
    """The metres by which the stand-in lands too far. It sets off at the distance `first`."""
    watch = LandingWatch()
    driver.target_speed = car.speed
    for _ in range(round(seconds / STEP)):
        car.chassis.controls = driver.command(STEP, COASTING)
        if (miss := watch.miss(jump, car, leg, first + driver.distance, STEP)) is not None:
            return miss
        advance_together([car], STEP, driver.guides)
        yield
    return first + float(driver.distance) - jump.spot


def _take_off(mark: Mark, near: Floats, heights: Floats, gravity: float, size: float) -> tuple[float, float]:
    """The distance from which a thrown point reaches the last of `near` the slowest, and that speed."""
    step, found = size / RAYS, []
    for index in range(RAYS // 4, len(near) - RAYS // 2):
        slope = (heights[index] - heights[index - RAYS // 4]) / (RAYS // 4 * step)
        ahead = near[index:] - near[index]
        drop = heights[index] + slope * ahead[-1] - heights[-1]
        if drop > 0 and abs(slope) < 1:
            air = heights[index] + slope * ahead - drop * (ahead / ahead[-1]) ** 2 - heights[index:]
            air = np.nan_to_num(air, nan=inf)
            if air.min() > -MIN_AIR * size / 2 and air.max() > MIN_AIR * size:
                found.append((ahead.item(-1) * sqrt(gravity / (2 * drop)), near.item(index)))
    speed, lip = min(found, default=(inf, 0.0))
    if not 0 < speed < FASTEST:
        raise MarkError(
            mark,
            "has Land on, but no jump before it can reach it. Put it on the ground beyond a ramp or a crest, "
            "with no other frame or speed after the take-off, or turn Land off",
        )
    return lip, speed
