"""Two bodies that act on each other, with the methods of one, so that any constraint serves both cases."""

from ..snapshot import Stateful
from ..vectors import Vec3, sub
from .rigid_body import JacobianRow, RigidBody


class BodyPair(Stateful):
    """Vectors are in the first body's frame, and speeds are its own less the second's.

    A row is one row on each body, in that body's frame, with their inverse masses summed.
    """

    def __init__(self, first: RigidBody, second: RigidBody, second_arm: Vec3 | None = None) -> None:
        """Without a `second_arm`, a row pushes both bodies at the same place in the world."""
        self.first, self.second, self._second_arm = first, second, second_arm
        self.bodies = (first, second)

    def in_second(self, vector: Vec3) -> Vec3:
        return self.second.to_local(self.first.to_world(vector))

    def row(self, arm: Vec3, direction: Vec3) -> JacobianRow:
        other_arm = self._second_arm or self.second.to_local(sub(self.first.point(arm), self.second.center))
        return _joined(self.first.row(arm, direction), self.second.row(other_arm, self.in_second(direction)))

    def angular_row(self, axis: Vec3) -> JacobianRow:
        return _joined(self.first.angular_row(axis), self.second.angular_row(self.in_second(axis)))

    def speed_along(self, row: JacobianRow) -> float:
        assert row.reaction
        return self.first.speed_along(row) - self.second.speed_along(row.reaction)

    def apply_impulse(self, row: JacobianRow, impulse: float) -> None:
        assert row.reaction
        self.first.apply_impulse(row, impulse)
        self.second.apply_impulse(row.reaction, -impulse)

    def apply_impulses(
        self, rows: tuple[JacobianRow, JacobianRow, JacobianRow], a: float, b: float, c: float
    ) -> None:
        for row, impulse in zip(rows, (a, b, c), strict=True):
            self.apply_impulse(row, impulse)

    def coupling(self, one: JacobianRow, other: JacobianRow) -> float:
        assert one.reaction and other.reaction
        return self.first.coupling(one, other) + self.second.coupling(one.reaction, other.reaction)


# What a constraint pushes: one body against the scenery, or two against each other.
Bodies = RigidBody | BodyPair


def _joined(row: JacobianRow, reaction: JacobianRow) -> JacobianRow:
    inverse_mass = row.inverse_mass + reaction.inverse_mass
    return JacobianRow(row.x, row.y, row.z, row.mx, row.my, row.mz, inverse_mass, reaction)
