"""Tries a way with the character's own controller, to decide for certain whether it can be walked."""

from dataclasses import replace
from math import ceil, dist, hypot, inf
from typing import NamedTuple

from ..character import Character, CharacterSpec
from ..character.obstacles import UPRIGHT
from ..character.tolerances import STRIDE
from ..collision import World
from ..tolerances import TINY
from ..vectors import DOWN, UP, Vec3, add_scaled

STEP = 1 / 10  # s, for a stride
FALLING_STEP = 1 / 20  # s
LONGEST_FALL = 60  # steps
SPARE_STRIDES = 2  # A walk may take this many more than a straight way does, to slide round a corner.
# These are in radii.
ARRIVED = 0.02
HEADWAY = 0.02  # A stride that gains less than this is stuck.
OVERHANG = 0.25  # The character's middle may be this far past an edge.
SPAN = 0.7  # It may be further past one if there is floor again this far beyond its middle.


class Walk(NamedTuple):
    feet: Vec3  # where the character last stood
    has_arrived: bool
    has_fallen: bool
    barrier: tuple[float, float] | None = None  # It was stopped by, or brushed, a wall here.


class TrialWalker:
    def __init__(self, world: World, spec: CharacterSpec, start: Vec3) -> None:
        # Whatever can be walked with sudden starts and turns can be walked slowly too.
        self.spec, self.character = spec, Character(world, replace(spec, acceleration=inf), start)
        self.stride = 0.999 * STRIDE * spec.radius  # The controller takes this in one go.
        self._radius = spec.radius

    def walk(self, start: Vec3, x: float, y: float, leaps: bool = False) -> Walk:
        """Heads for a place from a standstill. It stops at an edge, or if it `leaps`, in the air."""
        self.character.position = start
        return self.walk_on(x, y, leaps)

    def walk_on(self, x: float, y: float, leaps: bool = False) -> Walk:
        feet, wall = self.character.position, None
        left = hypot(x - feet[0], y - feet[1])
        for _ in range(ceil(left / self.stride) + SPARE_STRIDES):
            if left <= ARRIVED * self._radius:
                break
            self._step(x, y, STEP)
            if not self.character.grounded or (not leaps and self._overhangs()):
                return Walk(feet, False, True)
            feet, before, wall = self.character.position, left, self._brushed() or wall
            left = hypot(x - feet[0], y - feet[1])
            if before - left < HEADWAY * self._radius:
                break
        has_arrived = left <= ARRIVED * self._radius
        return Walk(feet, has_arrived, False, wall if has_arrived else self._barrier() or wall)

    def land(self, x: float, y: float, depth: float) -> Vec3 | None:
        """Lets it fall while it heads for a place. Gives where it lands, if that is within `depth`."""
        character, top = self.character, self.character.position[2]
        for _ in range(LONGEST_FALL):
            if character.grounded or character.position[2] < top - depth:
                break
            self._step(x, y, FALLING_STEP)
        return character.position if character.grounded else None

    def _overhangs(self) -> bool:
        """The round foot can hang far over an edge, but a route that needs that is not one to rely on."""
        shape, feet = self.character.shape, self.character.position
        contact = max(shape.touching(feet), key=lambda each: each.normal[2], default=None)
        if contact is None or contact.on_face or (aside := hypot(*contact.normal[:2])) < OVERHANG:
            return False
        center, away = (
            add_scaled(feet, UP, self._radius),
            (contact.normal[0] / aside, contact.normal[1] / aside, 0.0),
        )
        origins = (add_scaled(center, away, share * self._radius) for share in (0.0, SPAN))
        return not any(shape.raycast(each, DOWN, self._radius + shape.spec.step_height) for each in origins)

    def _brushed(self) -> tuple[float, float] | None:
        """Gives where it touched a wall in passing. A long stride can pass one that stops short strides."""
        walls = (hit.point for hit in self.character.contacts if abs(hit.normal[2]) < UPRIGHT)
        return next(((x, y) for x, y, _ in walls), None)

    def _barrier(self) -> tuple[float, float] | None:
        """Gives a point one radius from it toward the wall that it last met, if it met one."""
        character = self.character
        walls = [hit.normal for hit in character.contacts if hit.normal[2] < character.shape.cos_slope_limit]
        if not walls or not (size := hypot(*walls[-1][:2])):
            return None
        (x, y, _), (nx, ny, _) = character.position, walls[-1]
        return x - nx * self._radius / size, y - ny * self._radius / size

    def _step(self, x: float, y: float, dt: float) -> None:
        """Heads for a place at a stride in each `STEP`, and does not overshoot it."""
        here = self.character.position
        rate = min(self.stride / STEP / (dist((x, y), here[:2]) + TINY), 1 / dt)
        self.character.step(dt, ((x - here[0]) * rate, (y - here[1]) * rate))
