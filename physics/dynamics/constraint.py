"""What the solver asks of a joint, a guide or anything else that limits how bodies move."""

from abc import ABC, abstractmethod

from ..snapshot import Stateful
from .rigid_body import RigidBody


class Constraint(Stateful, ABC):
    """Its methods are called in this order in every substep. Bodies that share one are in one island."""

    bodies: tuple[RigidBody, ...]

    @abstractmethod
    def prepare(self, dt: float, time_left: float) -> None:
        """Builds its rows for a substep of `dt` seconds, which ends `time_left` before the step does."""

    @abstractmethod
    def warm_start(self, dt: float) -> None:
        """Applies the last substep's forces, as a first guess."""

    @abstractmethod
    def solve(self, dt: float) -> float:
        """Corrects its forces for the bodies' present velocities, and returns by how many newtons."""

    @abstractmethod
    def solve_position(self) -> None:
        """Removes the error that is left after the bodies have moved. It may be called more than once."""
