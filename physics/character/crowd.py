"""Characters among other bodies: they make way for each other, and step aside from a rig that pushes them."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from math import copysign, hypot

from ..snapshot import Stateful
from ..vectors import ZERO, Vec3, add, add_scaled, dot, length, scale, sub
from .character import Character
from .tolerances import MAX_SPEED, TOUCH

PERSONAL_SPACE = 2.0  # of their two radii together; from this far apart they begin to veer
STARTING_DEPTH = 0.25  # of the same; two that are this deep in each other ignore each other until apart
SIDESTEP = 1.5  # m/s; the fastest that one steps out of a rig's way

Pair = tuple[Character, Character]


class Crowd(Stateful):
    """Two characters are upright cylinders to each other, and of equal weight."""

    def __init__(self) -> None:
        self.passing_through: list[Pair] = []
        self._near: list[Pair] = []

    def steer(
        self, characters: Sequence[Character], moves: Mapping[Character, Vec3], dt: float
    ) -> dict[Character, Vec3]:
        """The velocities nearest to the wanted `moves` that keep the characters out of each other."""
        steered = {each: add(moves[each], _sidestep(each)) for each in characters}
        ignored, self.passing_through, self._near = self.passing_through, [], []
        for each in characters:
            each.gives_way_to = None
        for pair in combinations(characters, 2):
            one, other = pair
            touching = one.spec.radius + other.spec.radius
            normal, gap = _separation(one, other)
            relative = sub(steered[one], steered[other])
            if gap > (PERSONAL_SPACE - 1) * touching + length(relative) * dt:
                continue
            if gap < (0.0 if pair in ignored else -STARTING_DEPTH * touching):
                self.passing_through.append(pair)
                continue
            self._near.append(pair)
            change = _avoidance(normal, gap, touching, relative, dt)
            if any(change):
                one.gives_way_to, other.gives_way_to = other, one
            steered[one] = add_scaled(steered[one], change, 0.5)
            steered[other] = add_scaled(steered[other], change, -0.5)
        return {each: move if length(move) <= MAX_SPEED else moves[each] for each, move in steered.items()}

    def separate(self) -> None:
        """Scenery may have held one of two back. The other then gives way in full."""
        for one, other in self._near:
            for mover, sign, share in ((one, 1, 0.5), (other, -1, 1.0), (one, 1, 1.0)):
                normal, gap = _separation(one, other)
                if gap < -TOUCH:
                    mover.nudge(scale(normal, -gap * sign * share))


def _separation(one: Character, other: Character) -> tuple[Vec3, float]:
    """The level direction from the other to the one, and the gap between them."""
    x, y, z = sub(one.position, other.position)
    apart = hypot(x, y)
    if z > other.height or -z > one.height:
        return ZERO, float("inf")
    normal = (x / apart, y / apart, 0.0) if apart else (1.0, 0.0, 0.0)
    return normal, apart - one.spec.radius - other.spec.radius


def _avoidance(normal: Vec3, gap: float, touching: float, relative: Vec3, dt: float) -> Vec3:
    """The change of relative velocity that turns it just clear of the other, to the side that it leans to."""
    closing, speed = -dot(relative, normal), length(relative)
    if closing <= 0:
        return ZERO
    side = (-normal[1], normal[0], 0.0)  # Head on, each keeps to its right.
    across = dot(relative, side)
    sine = min(touching / (touching + max(gap, 0.0)), 1.0)
    if abs(across) >= speed * sine:
        return ZERO
    # The turn sets in gradually, and is complete by the time that they touch.
    urgency = min(max(1 - (gap - closing * dt) / ((PERSONAL_SPACE - 1) * touching), 0.0) * 2, 1.0)
    clear = add_scaled(
        scale(normal, -speed * (1 - sine * sine) ** 0.5), side, copysign(speed * sine, across + TOUCH)
    )
    return scale(sub(clear, relative), urgency)


def _sidestep(character: Character) -> Vec3:
    for velocity, offset in _pushes(character):
        speed = hypot(velocity[0], velocity[1])
        side = (-velocity[1] / speed, velocity[0] / speed, 0.0)
        return scale(side, copysign(min(speed, SIDESTEP), dot(offset, side)))
    return ZERO


def _pushes(character: Character) -> Iterator[tuple[Vec3, Vec3]]:
    """For each rig that ran into it in the last step: its velocity, and the offset from its middle."""
    for hit in character.rig_pushes:
        velocity = hit.collider.velocity_at(hit.point)
        if hypot(velocity[0], velocity[1]) > TOUCH and dot(velocity, hit.normal) > length(velocity) / 4:
            yield velocity, sub(character.position, tuple(hit.collider.matrix[:3, 3].tolist()))
