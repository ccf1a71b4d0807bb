"""A fork: the empty that carries a handlebar, and whose Z is the axis that the front wheel steers about."""

from dataclasses import dataclass
from functools import cached_property
from math import atan2, cos, radians, sin, tan

from bpy.types import Collection, Object
from mathutils import Euler, Matrix, Quaternion, Vector

from ...physics.vectors import Vec3
from ...physics.vehicle.base_spec import WHEEL_RANGES
from ..blender.units import angle_text
from ..errors import SceneError
from .assemble import attach
from .rigs import Rig, rest_basis

MOST_ASKEW = radians(10)  # by which the axis may lean to one side; that part of it is ignored


def add_fork(collection: Collection, rig: Rig, point: Vec3, rake: float) -> Object:
    """Gives a rig its fork. The axis runs through `point` of the body's frame, and leans back by `rake`."""
    fork = attach(collection, f"{rig.start.name} Fork", None, rig.body)
    fork.location, fork.rotation_euler = point, (-rake, 0.0, 0.0)
    fork.empty_display_type, fork.empty_display_size = "SINGLE_ARROW", 2 * rig.body.empty_display_size
    rig.start.wheelcaster.fork = fork
    return fork


@dataclass(frozen=True)
class Fork:
    """At rest, in the body's frame and units."""

    obj: Object
    caster: Object  # the wheel that it holds
    location: Vec3  # its own, which turning leaves as it is
    point: Vector  # on the axis
    rake: float
    modelled_turn: float  # rad about the axis by which it was already steered
    hub: Vector  # where the wheel's is when it points straight ahead

    @classmethod
    def of(cls, rig: Rig) -> "Fork | None":
        if not rig.fork:
            return None
        matrix = rig.in_body(rig.fork)
        axis = matrix.col[2].xyz.normalized()
        x, y, z = axis if axis.z > 0 else -axis
        rake, (least, most) = atan2(y, z), WHEEL_RANGES["rake"]
        if abs(x) > sin(MOST_ASKEW) or not least <= rake <= most:
            raise SceneError(
                f'"{rig.fork.name}", the fork of "{rig.start.name}", has its Z axis off the steering axis. '
                f"Point Z up, in line with the wheels, and lean it back by {angle_text(most)} at most."
            )
        caster, *others = sorted(rig.wheels, key=lambda wheel: rig.in_body(wheel).translation.y)
        wheel, point = rig.in_body(caster), matrix.translation
        reach = wheel.median_scale * caster.wheelcaster.radius / 2
        if others and rig.in_body(others[0]).translation.y < wheel.translation.y + reach:
            raise SceneError(
                f'"{rig.fork.name}", the fork of "{rig.start.name}", needs a single front wheel. '
                "Clear Fork, or use the empty as a steering wheel's pivot."
            )
        axle = wheel.col[0].xyz
        turn = _turn_to(axle if axle.x > 0 else -axle, rake)
        hub = point + Quaternion((0.0, sin(rake), cos(rake)), -turn) @ (wheel.translation - point)
        return cls(rig.fork, caster, rest_basis(rig.fork).translation[:], point, rake, turn, hub)

    @property
    def offset(self) -> float:
        """How far the hub is ahead of the axis."""
        return float((self.point - self.hub).dot((0.0, cos(self.rake), -sin(self.rake))))

    def turn(self, camber: float, yaw: float) -> float:
        """The angle about the axis, from straight ahead, at which the wheel has these angles."""
        return _turn_to(Euler((0.0, camber, yaw)).to_matrix().col[0], self.rake)

    def swing(self, camber: float, yaw: float) -> Matrix:
        """The turn about the axis that takes the wheel from how it was modelled to these angles."""
        angle = self.turn(camber, yaw) - self.modelled_turn
        return Matrix.Rotation(angle, 4, (0.0, sin(self.rake), cos(self.rake)))

    def hub_at(self, swing: Matrix, height: float) -> Vector:
        """Where the hub is once the fork has swung, and the wheel has slid along it to a height."""
        hub = self.point + swing @ self._modelled_arm
        return hub + Vector((0.0, tan(self.rake), 1.0)) * (height - hub.z)

    @cached_property
    def _modelled_arm(self) -> Vector:
        return Quaternion((0.0, sin(self.rake), cos(self.rake)), self.modelled_turn) @ (self.hub - self.point)


def _turn_to(axle: Vector, rake: float) -> float:
    return atan2(axle.y * cos(rake) - axle.z * sin(rake), axle.x)
