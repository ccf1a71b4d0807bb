"""How traffic sees a body that is no part of it."""

from math import hypot
from typing import NamedTuple

from ..dynamics.body_shape import BodyShape
from ..vectors import UP, Vec3, add_scaled, dot


class ObstacleBox(NamedTuple):
    """An upright box."""

    center: Vec3
    across: tuple[float, float]  # the unit direction of its X
    half_size: Vec3
    velocity: Vec3

    @classmethod
    def of_shape(cls, shape: BodyShape) -> "ObstacleBox":
        """It holds the body however that lies, on its side or on its roof."""
        body, (a, b, c) = shape.body, shape.outline.half_size
        side, back, up = body.axes
        flat = hypot(back[0], back[1])
        x, y = (back[1] / flat, -back[0] / flat) if flat else (1.0, 0.0)
        wide, long, high = (
            a * abs(dot(way, side)) + b * abs(dot(way, back)) + c * abs(dot(way, up))
            for way in ((x, y, 0.0), (-y, x, 0.0), UP)
        )
        return cls(body.point(shape.outline.middle), (x, y), (wide, long, high), body.velocity)

    @classmethod
    def upright(cls, feet: Vec3, radius: float, height: float, velocity: Vec3) -> "ObstacleBox":
        return cls(add_scaled(feet, UP, height / 2), (1.0, 0.0), (radius, radius, height / 2), velocity)
