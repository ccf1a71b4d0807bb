"""What a driver feels of its vehicle."""

from math import atan2, copysign, hypot
from typing import NamedTuple

from ...vectors import ZERO, Vec3, add, cross, dot, length, rotate, sub
from ...vehicle import Vehicle
from ..loops import RoadFrame

FEELING_TIME = 0.15  # s for a car
MIN_PRESSING = 0.5  # of gravity; on a wall or in a loop, speed presses the tyres down instead


class VehicleState(NamedTuple):
    """Speeds are over the ground, which may itself move."""

    front_axle: Vec3  # the ground under its middle
    heading: float  # rad of the body, anticlockwise from +X
    speed: float  # m/s of the body, below 0 in reverse
    forward: float  # m/s of the front axle
    left: float  # m/s of the front axle
    yaw_rate: float  # rad/s to the left
    grip: float  # m/s² that a tyre of peak friction 1 could give here
    gravity: float  # m/s²
    tilt: float  # m/s² of gravity to the left
    slope: float  # m/s² of gravity backward
    airborne: bool

    def eased(self, before: "VehicleState", dt: float) -> "VehicleState":
        """Averages what it feels of the ground over a moment, so that bumps do not shake the controls."""
        share = min(dt / FEELING_TIME, 1.0)
        return self._replace(
            grip=before.grip + (self.grip - before.grip) * share,
            tilt=before.tilt + (self.tilt - before.tilt) * share,
            slope=before.slope + (self.slope - before.slope) * share,
        )


def read_state(car: Vehicle, axle_in_body: Vec3, frame: RoadFrame | None = None) -> VehicleState:
    left, back, up = car.chassis.controller.road_axes
    axle = add(car.position, rotate(car.rotation, axle_in_body))
    hits = [hit for wheel in car.wheels if (hit := wheel.hit)]
    friction, ground, normal = 1.0, ZERO, up
    if hits:
        friction = sum(hit.friction for hit in hits) / len(hits)
        ground = hits[0].collider.velocity_at(axle, hits[0].triangle)
        normal = ZERO
        for hit in hits:
            normal = add(normal, hit.normal)
    spin, gravity, velocity = car.angular_velocity, car.world.gravity, sub(car.velocity, ground)
    of_axle = add(velocity, cross(spin, sub(axle, car.center_of_mass)))
    # The body leans on its springs, so it takes the ground's normal to tell how gravity pulls along there.
    size = length(normal) or 1.0
    pressing = -dot(gravity, normal) / size
    forward = -dot(velocity, back)
    tail = frame.level(back) if frame else back
    return VehicleState(
        axle,
        atan2(-tail[1], -tail[0]),
        copysign(hypot(forward, dot(velocity, left)), forward),
        -dot(of_axle, back),
        dot(of_axle, left),
        dot(spin, up),
        friction * max(pressing, MIN_PRESSING * length(gravity)),
        length(gravity),
        dot(gravity, left) + pressing * dot(normal, left) / size,
        dot(gravity, back) + pressing * dot(normal, back) / size,
        not hits,
    )
