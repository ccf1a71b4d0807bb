"""The motion of a path that travels with something, such as a ferry. Its route stays where it began."""

from dataclasses import dataclass
from typing import NamedTuple

from ..arrays import Floats
from ..vectors import ZERO, Vec3, add, cross, from_rotation_vector, rotate, sub


class PathFrame(NamedTuple):
    """Where a path is at one moment: turned about the upright through `pivot`, and then shifted."""

    pivot: Vec3
    shift: Vec3
    turn: float  # rad
    velocity: Vec3 = ZERO  # of the pivot
    turn_rate: float = 0.0

    def turned(self, vector: Vec3, sign: float = 1.0) -> Vec3:
        return rotate(from_rotation_vector((0.0, 0.0, sign * self.turn)), vector)

    def to_world(self, point: Vec3) -> Vec3:
        return add(add(self.pivot, self.shift), self.turned(sub(point, self.pivot)))

    def to_path(self, point: Vec3) -> Vec3:
        return add(self.pivot, self.turned(sub(point, add(self.pivot, self.shift)), -1.0))

    def relative(self, velocity: Vec3, point: Vec3) -> Vec3:
        """A velocity at a point of the world, as it is seen from the path."""
        own = add(self.velocity, cross((0.0, 0.0, self.turn_rate), sub(point, add(self.pivot, self.shift))))
        return self.turned(sub(velocity, own), -1.0)


@dataclass(frozen=True, eq=False)
class Carriage:
    pivot: Vec3
    moves: Floats  # (N, 4), two or more: the shift along X, Y and Z and the turn, from where it was read
    interval: float  # s between rows

    def at(self, time: float) -> PathFrame:
        row = min(int(time / self.interval), len(self.moves) - 2)
        rates = (self.moves[row + 1] - self.moves[row]) / self.interval
        x, y, z, turn = (self.moves[row] + rates * (time - row * self.interval)).tolist()
        u, v, w, turn_rate = rates.tolist()
        return PathFrame(self.pivot, (x, y, z), turn, (u, v, w), turn_rate)
