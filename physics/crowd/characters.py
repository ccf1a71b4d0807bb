"""Keeps the characters of a simulation out of each other, and steps one aside from a rig that pushes it."""

from collections.abc import Mapping, Sequence
from math import copysign, hypot

import numpy as np

from ..arrays import take
from ..character import Character
from ..character.tolerances import MAX_SPEED, TOUCH
from ..snapshot import Stateful
from ..vectors import ZERO, Vec3, add, dot, length, scale, sub
from .avoidance import NeighbourPairs, veer
from .plane import plan_of, sums

# Two who overlap by this share of both their radii ignore each other until they are apart.
STARTING_DEPTH = 0.25
SIDESTEP = 1.5  # m/s; the fastest that one steps out of a rig's way

Pair = tuple[Character, Character]


class CharacterSpacing(Stateful):
    """Two characters are upright cylinders to each other, and of equal weight.

    They veer later than the people of a crowd, from a gap of both radii, so that they stay on their paths.
    """

    def __init__(self) -> None:
        self.passing_through: list[Pair] = []
        self._near: list[Pair] = []

    def steer(
        self, characters: Sequence[Character], moves: Mapping[Character, Vec3], dt: float
    ) -> dict[Character, Vec3]:
        """The velocities nearest to the wanted `moves` that keep the characters out of each other."""
        steered = {each: add(moves[each], _sidestep(each)) for each in characters}
        ignored, self.passing_through, self._near = set(self.passing_through), [], []
        for each in characters:
            each.gives_way_to = None
        if len(characters) > 1:
            self._veer(steered, ignored, dt)
        return {each: move if length(move) <= MAX_SPEED else moves[each] for each, move in steered.items()}

    def _veer(self, steered: dict[Character, Vec3], ignored: set[Pair], dt: float) -> None:
        characters = list(steered)
        table = np.array(
            [(*steered[each], *each.position, each.height, each.spec.radius) for each in characters]
        )
        velocities, radii = plan_of(table), table[:, 7]
        near = NeighbourPairs.of(
            table[:, 3:6], table[:, 6], 4 * radii.max() + 2 * np.abs(velocities).max() * dt
        )
        if not len(near.ones):
            return
        near, is_met = take(near, (near.ones < near.others).nonzero()[0]), []
        touching = radii[near.ones] + radii[near.others]
        for one, other, share in zip(near.ones, near.others, near.distances / touching, strict=True):
            pair = characters[one], characters[other]
            is_met.append(share >= (1.0 if pair in ignored else 1.0 - STARTING_DEPTH))
            (self._near if is_met[-1] else self.passing_through).append(pair)
        ones, others, normals, distances = near
        relative = velocities[ones] - velocities[others]
        nearness = (2.0 - (distances + (relative * normals.conj()).real * dt) / touching) * is_met
        changes = veer(normals, np.minimum(touching / distances, 1.0), relative, nearness) / 2
        shares = sums(ones, changes, len(radii)) - sums(others, changes, len(radii))
        for one, other in zip(ones[changes != 0.0], others[changes != 0.0], strict=True):
            characters[one].gives_way_to, characters[other].gives_way_to = characters[other], characters[one]
        for each, change in zip(characters, shares.tolist(), strict=True):
            steered[each] = add(steered[each], (change.real, change.imag, 0.0))

    def separate(self) -> None:
        """Scenery may have held one of two back. The other then gives way in full."""
        for one, other in self._near:
            for mover, share in ((one, 0.5), (other, -1.0), (one, 1.0)):
                x, y, _ = sub(one.position, other.position)
                depth = one.spec.radius + other.spec.radius - (apart := hypot(x, y))
                if depth > TOUCH and apart:
                    mover.nudge(scale((x, y, 0.0), depth * share / apart))


def _sidestep(character: Character) -> Vec3:
    """Away from the middle of a rig that ran into it in the last step."""
    for hit in character.rig_pushes:
        velocity = hit.collider.velocity_at(hit.point)
        if (speed := hypot(*velocity[:2])) > TOUCH and dot(velocity, hit.normal) > length(velocity) / 4:
            side = (-velocity[1] / speed, velocity[0] / speed, 0.0)
            offset = sub(character.position, tuple(hit.collider.matrix[:3, 3].tolist()))
            return scale(side, copysign(min(speed, SIDESTEP), dot(offset, side)))
    return ZERO
