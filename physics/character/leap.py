"""Steers a character through one jump, with its air jumps, onto a chosen spot."""

from math import hypot, sqrt

import numpy as np

from ..arrays import Floats
from ..collision import World
from ..snapshot import Stateful
from ..tolerances import TINY
from ..vectors import Vec3
from .character import Character
from .spec import CharacterControls, CharacterSpec

EASY = 0.8  # It takes one more air jump, if it has one, where it would need over this share of its reach.
LEVELS = 6  # The way to a landing is looked along at so many heights.


def highest(spec: CharacterSpec, gravity: float) -> float:
    """How far it rises with all of its jumps, each made at the top of the last."""
    return (1 + spec.air_jumps) * spec.jump_speed**2 / (2 * gravity)


def timing(
    spec: CharacterSpec, gravity: float, jumps: int, rise: Floats | float, crest: Floats | float
) -> tuple[Floats, Floats]:
    """The seconds between jumps, and those of the flight that passes `crest` and comes down at `rise`.

    A jump that lasts t gains vt - gt²/2. For a given sum of gains, the sum of the times is greatest when
    they are equal, so each jump gains the same share of the height.
    """

    def lasts(gain: Floats) -> Floats:
        return (spec.jump_speed + np.sqrt(np.maximum(spec.jump_speed**2 - 2 * gravity * gain, 0.0))) / gravity

    gain = np.maximum(crest, rise) / jumps
    return lasts(gain), (jumps - 1) * lasts(gain) + lasts(rise - (jumps - 1) * gain)


def crests(world: World, spec: CharacterSpec, starts: Floats, landings: Floats) -> Floats:
    """How high it must get between (N, 3) places: the landing's rise, more for a fence, inf for a wall."""
    ways = (landings - starts) * (1, 1, 0) + (TINY, 0, 0)
    rises, found = landings[:, 2] - starts[:, 2], np.full(len(starts), np.inf)
    lowest = np.maximum(rises, 0.0)
    room = np.maximum(highest(spec, -world.gravity[2]) - lowest, 0.0)
    for level in range(LEVELS):
        if not (left := np.isinf(found)).any():
            break
        heights = (lowest + room * level / (LEVELS - 1))[left]
        origins = starts[left] + np.outer(heights + spec.radius / 3, (0, 0, 1))
        hits = world.raycast_many(origins, ways[left], np.linalg.norm(ways[left], axis=1))
        found[left] = np.where(hits.found, np.inf, heights if level else rises[left])
    return found


class Leap(Stateful):
    """It keeps the speed that arrives as the flight ends, so it hurries after a wall has held it back."""

    def __init__(self, character: Character, start: Vec3, landing: Vec3, top_speed: float) -> None:
        spec, gravity = character.spec, max(-character.world.gravity[2], TINY)
        self._character, self._landing, self._top_speed = character, landing, top_speed
        rise, length = landing[2] - start[2], hypot(landing[0] - start[0], landing[1] - start[1])
        crest = crests(character.world, spec, np.array([start]), np.array([landing])).item()
        crest = min(crest, max(highest(spec, gravity), rise))
        for jumps in range(1, spec.air_jumps + 2):
            self._between, self._duration = map(float, timing(spec, gravity, jumps, rise, crest))
            is_high_enough = crest <= EASY * jumps * spec.jump_speed**2 / (2 * gravity)
            if is_high_enough and length <= EASY * top_speed * self._duration:
                break
        self._jumps, self._made, self._time = jumps, 0, 0.0
        self.speed = min(length / max(self._duration, TINY), top_speed)  # m/s, at take-off
        self._longest = self._duration + sqrt(2 * spec.height / gravity)

    @property
    def is_over(self) -> bool:
        """Whether it has landed, or has fallen its own height past the landing."""
        return bool(self._time) and (self._character.grounded or self._time > self._longest)

    def controls(self, dt: float) -> CharacterControls:
        jumps = self._made < self._jumps and self._time + dt / 2 >= self._made * self._between
        (x, y, _), (goal_x, goal_y, _) = self._character.position, self._landing
        rate = min(
            1 / max(self._duration - self._time, dt), self._top_speed / (hypot(goal_x - x, goal_y - y) + TINY)
        )
        self._made, self._time = self._made + jumps, self._time + dt
        return CharacterControls(((goal_x - x) * rate, (goal_y - y) * rate), jumps)
