"""Scenery that moves: the ground carries the character, and any other mover pushes it."""

from functools import partial
from math import atan2
from operator import is_
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..collision import Collider
from ..vectors import DOWN, UP, ZERO, Vec3, add_scaled, length, lerp, sub
from .movement import slide_against
from .shape import CharacterShape, ContactPlane
from .tolerances import CRUSH, FLUSH, MAX_PUSHES, TOUCH


class Anchor(NamedTuple):
    """A place for the feet that goes where a collider goes."""

    collider: Collider
    matrix: Floats  # The collider had this matrix when the feet were placed.
    feet: Vec3
    triangle: int = 0  # It is under the feet.

    @property
    def has_moved(self) -> bool:
        matrix = self.collider.matrix
        deforms = self.collider.vertex_velocities is not None
        return deforms or (matrix is not self.matrix and not np.array_equal(matrix, self.matrix))

    def follow(self, radius: float) -> tuple[Vec3, float]:
        """Gives where the feet are now, and how far the collider has turned about Z since."""
        if not self.has_moved:
            return self.feet, 0.0
        old, new = self.matrix, self.collider.matrix
        change = new[:3, :3] @ np.linalg.inv(old[:3, :3])
        # The shape stays upright. Following the centre of its round foot keeps it on ground that tilts.
        x, y, z = (change @ (add_scaled(self.feet, UP, radius) - old[:3, 3]) + new[:3, 3]).tolist()
        turn = atan2(change[1, 0] - change[0, 1], change[0, 0] + change[1, 1])
        return add_scaled((x, y, z), DOWN, radius), turn


class PlatformMotion(NamedTuple):
    walked: Vec3 = ZERO  # Its feet would be here if every platform had stood still.
    turn: float = 0.0  # rad. Platforms have turned it this far about Z in all.
    platform: Anchor | None = None  # This is the ground under it, if that is moving.

    def toward(self, later: "PlatformMotion", share: float) -> "PlatformMotion":
        turn = self.turn + (later.turn - self.turn) * share
        return PlatformMotion(
            lerp(self.walked, later.walked, share), turn, (self if share < 0.5 else later).platform
        )


class MoverPush(NamedTuple):
    feet: Vec3
    contacts: list[ContactPlane]
    crushed_by: Collider | None  # This mover has entered the character, which could not give way.


def move_against_still(
    shape: CharacterShape, feet: Vec3, move: Vec3, by: Collider | None
) -> tuple[Vec3, list[ContactPlane]]:
    """Moves the shape as far as still scenery allows. `push_by_movers` deals with the rest."""
    return slide_against(shape, feet, move, lambda other: other is not by and other not in shape.movers)


def push_by_movers(shape: CharacterShape, before: Vec3, feet: Vec3) -> MoverPush:
    """Sweeps each mover against the shape, so that it pushes the shape at any speed.

    The sweep is made in the mover's frame, where the shape has gone from the place that the mover would
    have carried it to. `before` is where the feet were at the last step.
    """
    contacts, crushed_by = [], None
    for mover, pose in shape.movers.items():
        carried, _ = Anchor(mover, pose, before).follow(shape.radius)
        distance = length(sub(feet, carried))
        if distance <= FLUSH or not _is_near(shape, mover, feet, distance):
            continue
        # A still wall at a slant turns the push aside, and the mover then pushes again from there.
        for _ in range(MAX_PUSHES):
            goal, met = slide_against(shape, carried, sub(feet, carried), partial(is_, mover))
            if not met:
                break
            contacts += met
            start = feet
            feet, blockers = move_against_still(shape, feet, sub(goal, feet), mover)
            if not blockers or length(sub(feet, start)) <= TOUCH:
                break
        if met and length(sub(goal, feet)) > CRUSH * shape.radius:
            crushed_by = mover
    return MoverPush(feet, contacts, crushed_by)


def _is_near(shape: CharacterShape, collider: Collider, feet: Vec3, reach: float) -> bool:
    reach += shape.height
    return all(
        low - reach <= at <= high + reach for low, high, at in zip(*collider.bounds, feet, strict=True)
    )
