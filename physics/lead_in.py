"""Brings a vehicle that opens at speed to its start from further back, so that all it does comes later."""

from math import atan2, copysign, cos, dist, hypot, pi, remainder, sin, tau

import numpy as np

from .path import Follower, Line
from .path.driving.vehicle_model import VehicleModel
from .path.road_profile import trace_ground
from .path.tolerances import ON_PATH, ON_TIME
from .simulation import Simulation
from .vectors import add, from_rotation_vector, length, rotate, scale, sub
from .vehicle import Vehicle
from .vehicle.vehicle import hitches_behind

RUN_IN = 10.0  # wheelbases of line before it sets off, after which its tail trails as it should
RUN_OUT = 10.0  # s of line after the start, so that nothing brakes for the line's end
ALIGNED = 0.2  # rad from its path's heading, within which it comes along that path
TURNING = 0.01  # rad/s; a vehicle that turns more slowly goes straight
LEVEL = 0.002  # wheelbases; ground whose height varies less on the way in is level


class LeadIn:
    """A guide holds it to its path, or to a straight line if it does not start on one. One at rest waits.

    Its own `follower` must have been taken off it. Raises `ValueError` if there is no such way.
    """

    def __init__(
        self, physics: Simulation, vehicle: Vehicle, follower: Follower | None, anchor: str, seconds: float
    ) -> None:
        self._physics, self._vehicle = physics, vehicle
        self._opening = vehicle.position, vehicle.rotation, vehicle.speed
        self.guide: Follower | None = None
        self._is_level = True
        if abs(vehicle.speed) * seconds < ON_PATH / 10:
            return
        if vehicle.tows and vehicle.speed < 0:
            raise ValueError("opens in reverse with a trailer")
        model = VehicleModel.of(vehicle)
        own, size = model.anchor(anchor, vehicle), model.wheelbase
        speed = vehicle.speed * hypot(*vehicle.velocity[:2]) / length(vehicle.velocity)
        count = int(abs(speed) * seconds / size * 4) + 1
        step, (x, y, z) = speed * seconds / count, vehicle.point(own)
        here = count + int(RUN_IN * size / abs(step))
        ways = np.arange(-here, (abs(speed) * RUN_OUT + size) / abs(step)) * step
        back = rotate(vehicle.rotation, (0.0, 1.0, 0.0))
        heading = atan2(-back[1], -back[0])
        places = np.array((x, y)) + ways[:, None] * (cos(heading), sin(heading))
        if follower and abs(follower.place.offset) < ON_PATH:
            route, (arc_length, _, way) = follower.route, follower.place
            if follower.guided or abs(remainder(way - heading, tau)) < ALIGNED:
                places = np.array([route.at(arc_length + each)[:2] for each in ways.tolist()])
                places += (x, y) - places[here]
        behind = places[here - count : here + 1][::-1].tolist()
        ground = {index: (z, hit) for index, z, hit, _ in trace_ground(physics.world, behind, 0, z, size / 2)}
        level, hit = ground[count]
        if not hit:
            raise ValueError(
                f"comes from {abs(speed) * seconds:,.0f} m further back, where there is no ground"
            )
        self._is_level = bool(np.ptp([height for height, _ in ground.values()]) < LEVEL * size)
        u, v = (places[here - count + 1] - places[here - count]) * copysign(1.0, speed)
        rotation = from_rotation_vector((0.0, 0.0, atan2(v, u) + pi / 2))
        vehicle.place(sub((behind[-1][0], behind[-1][1], level), rotate(rotation, own)), rotation, speed)
        line = Line(np.column_stack([places, np.full(len(places), level)]), False)
        self.guide = physics.follow(vehicle, line, speed, guided=True, anchor=anchor)
        for each in self._members():
            for wheel in each.wheels:
                wheel.spin_angle -= speed * seconds / wheel.spec.radius

    def end(self, overrun: float) -> None:
        """Leaves the vehicle as it would have opened, which was `overrun` seconds ago."""
        vehicle, (position, rotation, speed) = self._vehicle, self._opening
        if self.guide:
            self._physics.unfollow(vehicle)
            for each in self._members():
                body = each.chassis.body
                body.place(add(body.center, scale(body.velocity, -overrun)), body.rotation)
                for wheel in each.wheels:
                    wheel.spin_angle -= speed * overrun / wheel.spec.radius
        # One that arrives in a bend or over hills keeps its lean, and one that was knocked away stays there.
        is_there = dist(vehicle.position, position) < ON_TIME * vehicle.chassis.hull.radius / 4
        if is_there and self._is_level and abs(vehicle.angular_velocity[2]) < TURNING:
            vehicle.place(position, rotation, speed)

    def _members(self) -> list[Vehicle]:
        return [self._vehicle, *(hitch.trailer for hitch in hitches_behind(self._vehicle))]
