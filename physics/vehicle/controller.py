"""The part of driving that depends on the kind of vehicle."""

from collections.abc import Sequence
from typing import NamedTuple

from ..collision import World
from ..dynamics.constraint import Constraint
from ..dynamics.impact import ImpactLog
from ..dynamics.rigid_body import RigidBody
from ..snapshot import Stateful
from ..vectors import DOWN, Vec3, axes, length, scale, unit
from .base_spec import WheelSpec
from .driveline.steering import Steering
from .spec import Controls, VehicleSpec
from .wheels.wheel import Wheel


class Turn(NamedTuple):
    """The turn that the driver means to make, in m/s² to the left."""

    now: float
    soon: float  # a moment from now, when a lean that begins now will be complete


class VehicleController(Stateful):
    """Controls a vehicle that stands on its wheels. One that must be balanced has a subclass."""

    usual_size = 3.2  # m across the wheels, corner to corner, of the car that constants in m/s and s are for
    leans = False  # whether it stands plumb on a side slope, and leans into turns
    lean = 0.0  # rad to the left of the ground's normal
    has_fallen = False
    lag = 0.0  # s that it takes to change its lean
    plan: Turn | None = None  # A path's driver sets this, since it knows the turn before it steers.
    constraints: tuple[Constraint, ...] = ()  # what it adds to the solver

    def __init__(
        self, world: World, spec: VehicleSpec, body: RigidBody, wheels: Sequence[Wheel], froude_scale: float
    ) -> None:
        self._world, self._spec, self._body, self._wheels = world, spec, body, wheels
        self._scale = froude_scale

    @staticmethod
    def is_in_fork(wheel: WheelSpec) -> bool:
        return bool(wheel.rake or wheel.fork_offset)

    @property
    def road_axes(self) -> tuple[Vec3, Vec3, Vec3]:
        """The body's left, back and up, without its lean."""
        return axes(self._body.rotation)

    def new_steering(self, laden: VehicleSpec, wheels: Sequence[Wheel]) -> Steering:
        return Steering(laden, wheels, length(self._world.gravity))

    def restart(self) -> None:
        """Clears its state, when the vehicle is put somewhere else."""

    def lean_into(self, acceleration: float) -> None:
        """Poses a vehicle that was just placed as if it had long been in a turn of so many m/s²."""

    def begin_substep(self, controls: Controls, speed: float, dt: float) -> Controls:
        """Gives the controls that reach the driveline."""
        return controls

    def end_step(self, log: ImpactLog, dt: float) -> None:
        """Reacts to the step's impacts."""


def up_of(world: World) -> Vec3:
    return scale(unit(world.gravity) if any(world.gravity) else DOWN, -1)
