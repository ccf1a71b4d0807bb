"""The shape in which other rigs meet a vehicle."""

from functools import lru_cache
from math import cos, sin, tau

from ..collision.shapes.decomposition import PartPoints
from ..dynamics.body_shape import Outline
from ..dynamics.tolerances import REACH
from ..vectors import Vec3, sub
from .base_spec import WheelSpec
from .spec import VehicleSpec

SIDES = 12  # of the prism that stands for a wheel
CORE = 0.5  # of a wheel's radius; its core stays clear of whatever the wheel stands on


@lru_cache(maxsize=64)
def outline_of(spec: VehicleSpec) -> Outline:
    """A wheel's own casts keep it out of other rigs. Where it stands proud of the body, so does its core."""
    origin, reach = spec.center_of_mass, REACH * min(wheel.radius for wheel in spec.wheels)
    parts = [tuple(sub(point, origin) for point in part) for part in spec.parts or (spec.hull,)]
    side = max(abs(point[0]) for point in spec.hull) + 2 * reach
    proud = [wheel for wheel in spec.wheels if abs(wheel.center[0]) + wheel.width / 2 > side]
    cores = [_prism(wheel, CORE * wheel.radius, origin) for wheel in proud]
    wheels = [_prism(wheel, wheel.radius, origin) for wheel in spec.wheels]
    return Outline(parts + cores, wheels, spec.body_friction, reach)


def _prism(wheel: WheelSpec, radius: float, origin: Vec3) -> PartPoints:
    x, y, z = sub(wheel.center, origin)
    angles = [tau * index / SIDES for index in range(SIDES)]
    return tuple(
        (x + side * wheel.width / 2, y + radius * cos(angle), z + radius * sin(angle))
        for side in (1, -1)
        for angle in angles
    )
