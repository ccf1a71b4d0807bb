"""A wheel in a fork: it steers about a raked axis, and its travel is along that axis."""

from dataclasses import replace
from math import asin, atan2, cos, hypot, sin, tan

from ...vectors import Quat, Vec3, add_scaled, axes, dot, unit
from ..base_spec import WheelSpec
from ..spec import VehicleSpec
from .collision_tester import STEEPEST, Rise, WheelCollisionTester
from .mount import Mount


class ForkMount(Mount):
    """`steer_angle` is measured on the ground. The fork turns by as much as that takes at the body's lean."""

    def __init__(self, vehicle: VehicleSpec, spec: WheelSpec) -> None:
        self._sine, self._cosine, self._slide = sin(spec.rake), cos(spec.rake), tan(spec.rake)
        self._offset = spec.fork_offset
        super().__init__(vehicle, replace(spec, camber=0.0, toe=0.0))

    def aim(self, steer_angle: float) -> None:
        """A turn by δ about the axis (0, sin ε, cos ε) takes the axle to (cos δ, sin δ cos ε, -sin δ sin ε).

        With the body leaning by φ, that lies along the heading ψ on the ground if
        tan δ = tan ψ cos φ / (cos ε + tan ψ sin ε sin φ).
        """
        self.steer_angle, sine, cosine = steer_angle, self._sine, self._cosine
        left, (lean_cosine, lean_sine) = sin(steer_angle), self.body_lean
        s, c = left * lean_cosine, cos(steer_angle) * cosine + left * sine * lean_sine
        size = hypot(s, c)
        s, c = s / size, c / size
        self.yaw, self.lean = atan2(s * cosine, c), asin(s * sine)
        self._orient()
        # The hub lies ahead of the axis, so it swings aside and back.
        back = self._offset * (1 - c)
        self._swing = (self._offset * s, back * cosine, -back * sine)

    def shift(self, travel: float) -> Vec3:
        x, y, z = self._swing
        return (x, y + (travel - z) * self._slide, travel)

    def hub(self, travel: float) -> Vec3:
        (x, y, z), (aside, back, up) = self.arm, self.shift(travel)
        return (x + aside, y + back, z + up)


class ForkCollisionTester(WheelCollisionTester):
    """Steering tilts the wheel on its body. A cast in the wheel's own plane is several times as quick."""

    def road(self, hub: Vec3, rotation: Quat, up: Vec3, below: float, wedged: bool) -> list[Rise] | None:
        axle = axes(rotation)[0]
        along = unit(add_scaled(up, axle, -dot(up, axle)))
        lift = dot(along, up)
        road = super().road(hub, rotation, along, below / lift, wedged)
        if road is None or any(dot(hit.normal, up) < STEEPEST for _, hit in road):
            return None
        # Each rise becomes the one along `up` that clears the same plane.
        return [(rise * dot(hit.normal, along) / dot(hit.normal, up), hit) for rise, hit in road]
