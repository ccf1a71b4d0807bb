"""Where a wheel sits on the body, and which way it points."""

from math import cos, sin

from ...snapshot import Stateful
from ...vectors import Vec3, sub
from ..base_spec import WheelSpec
from ..spec import VehicleSpec

FIT = 0.25  # radii that a hub may move up or down to stand on the ground as modelled


class Mount(Stateful):
    """Vectors are in the body's frame, and arms start at its centre of mass."""

    def __init__(self, vehicle: VehicleSpec, spec: WheelSpec) -> None:
        x, y, z = spec.center
        offside = x - vehicle.center_of_mass[0]
        self.side = 0.0 if abs(offside) < spec.width / 2 else offside / abs(offside)  # 1 is left
        self.lean, self.toe = spec.camber * (self.side or 1.0), -spec.toe * self.side  # rad about Y and Z
        self.half_width, standing = 0.0, spec.radius
        if vehicle.probe == "CYLINDER":
            self.half_width = spec.width / 2
            standing = spec.radius * cos(self.lean) + self.half_width * abs(sin(self.lean))
        self.rest = (x, y, standing if abs(standing - z) < FIT * spec.radius else z)
        self.arm = sub(self.rest, vehicle.center_of_mass)
        self.body_lean = (1.0, 0.0)  # the cosine and sine of a two-wheeler's lean
        self.aim(0.0)

    def aim(self, steer_angle: float) -> None:
        self.steer_angle, self.yaw = steer_angle, steer_angle + self.toe
        self._orient()

    def shift(self, travel: float) -> Vec3:
        """From the hub's place at rest to its place at this travel."""
        return (0.0, 0.0, travel)

    def _orient(self) -> None:
        yaw, lean = self.yaw, self.lean
        self.axle = (cos(lean) * cos(yaw), cos(lean) * sin(yaw), -sin(lean))
        cy, sy, cl, sl = cos(yaw / 2), sin(yaw / 2), cos(lean / 2), sin(lean / 2)
        self.turn = (cy * cl, -sy * sl, cy * sl, sy * cl)  # the lean, then the yaw

    def hub(self, travel: float) -> Vec3:
        x, y, z = self.arm
        return (x, y, z + travel)
