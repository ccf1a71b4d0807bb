"""Which rigs a character meets. It ignores one that it starts inside, or the hull would trap it."""

from collections.abc import Mapping

from .character import Character
from .dynamics.body_shape import BodyShape
from .snapshot import Stateful
from .vectors import UP, Vec3, add_scaled


class Encounters(Stateful):
    def __init__(self) -> None:
        self.ignored: list[tuple[Character, BodyShape]] = []
        self._met: dict[Character, list[BodyShape]] = {}

    def among(self, near: Mapping[Character, list[BodyShape]]) -> dict[Character, list[BodyShape]]:
        """The `near` rigs, less any that a character was inside when it came near, until the two part."""
        earlier, self.ignored = self.ignored, []
        for character, shapes in near.items():
            for shape in (each for each in shapes if each not in self._met.get(character, ())):
                clearance = character.spec.radius if (character, shape) in earlier else 0.0
                if shape.gap_to_points(_spine(character)) < clearance:
                    self.ignored.append((character, shape))
        self._met = {
            character: [shape for shape in shapes if (character, shape) not in self.ignored]
            for character, shapes in near.items()
        }
        return self._met


def _spine(character: Character) -> list[Vec3]:
    """Points along the axis of its capsule."""
    radius, height = character.spec.radius, character.height
    return [add_scaled(character.position, UP, radius + (height - 2 * radius) * i / 4) for i in range(5)]
