"""What a user gives a vehicle: its spec once, and its controls at each step."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from numpy.typing import ArrayLike

from .. import checks
from ..vectors import Vec3
from .base_spec import BaseVehicleSpec
from .presets.fitting import fitted
from .presets.stock import ALL_PRESETS


@dataclass(frozen=True, slots=True)
class Controls:
    """What the driver does during a step."""

    throttle: float = 0.0  # -1..1; against the way it is rolling it brakes first, then drives that way
    brake: float = 0.0  # 0..1
    steer: float = 0.0  # -1..1; above 0 turns right
    handbrake: float = 0.0  # 0..1
    direct_steer: bool = False  # the wheels take steer × max_steer at once, whatever the speed

    def __post_init__(self) -> None:
        object.__setattr__(self, "throttle", checks.number("throttle", self.throttle, -1.0, 1.0))
        object.__setattr__(self, "brake", checks.number("brake", self.brake, 0.0, 1.0))
        object.__setattr__(self, "steer", checks.number("steer", self.steer, -1.0, 1.0))
        object.__setattr__(self, "handbrake", checks.number("handbrake", self.handbrake, 0.0, 1.0))


@dataclass(frozen=True)
class VehicleSpec(BaseVehicleSpec):
    """A whole vehicle. Change one with `dataclasses.replace`."""

    @staticmethod
    def preset(name: str) -> "VehicleSpec":
        """A car in `PRESETS`, or one of the other kinds in `presets.stock.ALL_PRESETS`."""
        if not isinstance(name, str) or name not in ALL_PRESETS:
            raise ValueError(f"preset must be one of {', '.join(ALL_PRESETS)}, not {name!r}")
        return _preset(name)

    @staticmethod
    def fitted(
        preset: str,
        wheels: Iterable[tuple[Iterable[float], float, float]],
        points: ArrayLike = (),
        hitch: Vec3 | None = None,
    ) -> "VehicleSpec":
        """A preset resized to `wheels`, each (center, radius, width), and to the body's (N, 3) `points`."""
        return fitted(preset, VehicleSpec.preset(preset), wheels, points, hitch)


@cache
def _preset(name: str) -> VehicleSpec:
    return VehicleSpec(**vars(ALL_PRESETS[name]()))
