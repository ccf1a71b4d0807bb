"""Slows a person down for stairs."""

from math import copysign, hypot, sqrt

import numpy as np

from ..snapshot import Stateful
from ..vectors import DOWN, within
from .character import Character

# On stairs a person goes at this share of their speed, which from a walk is two treads a second.
SHARE = 0.36
# These are for someone of `ADULT` metres. Lengths go with the height, and speeds and times with its root.
ADULT = 1.8
SLOWEST = 0.5  # m/s. Whoever is slower keeps their pace.
RISER = 0.06  # m. Level ground that changes by more than this is a step.
TREAD = 0.62  # m. Two steps that are nearer to each other than this are stairs.
SPACING = 0.12  # m between the places at which the ground is looked at
BEHIND, AHEAD = 0.5, 0.5  # m
FORESIGHT = 0.3  # s. It also looks as far ahead as it goes in this time.
EASING = 0.45  # s in which it changes pace
GLANCES = 0.1  # s between two looks


class StairPace(Stateful):
    def __init__(self) -> None:
        self._slowed = self._wait = 0.0
        self._is_on_stairs = False

    def speed(self, character: Character, way: tuple[float, float], wanted: float, dt: float) -> float:
        """Gives the speed for the next step, of a character that would go along `way` at `wanted`."""
        root = sqrt(character.spec.height / ADULT)
        self._wait -= dt
        if self._wait <= 0 and any(way) and character.grounded:
            self._wait, self._is_on_stairs = GLANCES * root, _has_stairs(character, way, abs(wanted) * root)
        self._slowed += within(self._is_on_stairs - self._slowed, dt / (EASING * root))
        slow = max(SHARE * abs(wanted), min(abs(wanted), SLOWEST * root))
        return wanted + (copysign(slow, wanted) - wanted) * self._slowed


def _has_stairs(character: Character, way: tuple[float, float], speed: float) -> bool:
    spec, size = character.spec, character.spec.height / ADULT
    along = np.arange(-BEHIND * size, AHEAD * size + min(FORESIGHT * speed, spec.height), SPACING * size)
    origins = np.outer(along / hypot(*way), (*way, 0)) + character.position + (0, 0, 0.7 * spec.height)
    hits = character.world.raycast_many(origins, np.tile(DOWN, (len(along), 1)), 1.5 * spec.height)
    is_level = hits.found & (np.abs(hits.face_normal[:, 2]) > 0.99)
    drops = np.diff(np.where(is_level, hits.distance, np.nan))
    risers = np.flatnonzero((np.abs(drops) > RISER * size) & (np.abs(drops) <= spec.step_height))
    return bool(((np.diff(risers) * SPACING < TREAD) & (np.diff(np.sign(drops[risers])) == 0)).any())
