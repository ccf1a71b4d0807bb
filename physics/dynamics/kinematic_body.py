"""A body that goes where it is told, whatever is in its way."""

from math import inf

from ..snapshot import Stateful
from ..vectors import (
    ZERO,
    Quat,
    Vec3,
    add_scaled,
    from_rotation_vector,
    inverse,
    multiply,
    scale,
    sub,
    to_rotation_vector,
)
from .body_shape import BodyShape, Outline
from .rigid_body import RigidBody


class KinematicBody(Stateful):
    """Its poses are those of its outline's origin. It has infinite mass."""

    name = ""  # for reports

    def __init__(self, outline: Outline, center: Vec3, rotation: Quat, stops_vehicles: bool = True) -> None:
        """One that stands for a person should not be given `stops_vehicles`."""
        self.stops_vehicles = stops_vehicles
        self.body = RigidBody(inf, (1.0, 1.0, 1.0))
        self.body.owner, self.body.is_guided = self, True
        self.shape = BodyShape(self.body, outline)
        self.put(center, rotation)

    def put(self, center: Vec3, rotation: Quat) -> None:
        """Jumps there, at rest."""
        self._center, self._rotation, self._velocity, self._spin = center, rotation, ZERO, ZERO
        self.seek(0.0)

    def move_to(self, center: Vec3, rotation: Quat, dt: float) -> None:
        """Gives it the pose that it has at the end of the next step, of `dt` seconds."""
        self._velocity = scale(sub(center, self._center), 1 / dt)
        self._spin = scale(to_rotation_vector(multiply(rotation, inverse(self._rotation))), 1 / dt)
        self._center, self._rotation = center, rotation
        self.seek(0.0)

    def seek(self, time_left: float) -> None:
        """Stands its body where it is that long before the end of the step."""
        back = from_rotation_vector(scale(self._spin, -time_left))
        self.body.place(add_scaled(self._center, self._velocity, -time_left), multiply(back, self._rotation))
        self.body.velocity, self.body.angular_velocity = self._velocity, self._spin
