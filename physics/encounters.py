"""Steps a simulation's characters among its vehicles and each other."""

from collections.abc import Container, Mapping, Sequence
from typing import Any

from .character import Character, CharacterControls
from .crowd.characters import CharacterSpacing
from .dynamics.body_shape import BodyShape
from .dynamics.impact import Impact, ImpactLog
from .snapshot import Stateful
from .vectors import UP, Vec3, add_scaled, dot, length, sub

STANDING = CharacterControls()


class Encounters(Stateful):
    """A character ignores a body that it starts inside, since the hull would trap it."""

    def __init__(self) -> None:
        self._spacing = CharacterSpacing()
        self._ignored: list[tuple[Character, BodyShape]] = []
        self._met: dict[Character, list[BodyShape]] = {}

    @property
    def passing_through(self) -> list[tuple[object, object]]:
        return [*((each, shape.body.owner) for each, shape in self._ignored), *self._spacing.passing_through]

    def step(
        self,
        dt: float,
        characters: Sequence[Character],
        colliding: Container[object],
        shapes: Sequence[BodyShape],
        controls: Mapping[Any, CharacterControls],
        log: ImpactLog,
    ) -> None:
        """The `shapes` have moved already and are not pushed back, since a person does not stop a truck."""
        meeting = [each for each in characters if each in colliding]
        moves = {each: (*controls.get(each, STANDING).move, 0.0) for each in characters}
        if meeting:
            near = {
                each: [shape for shape in shapes if _can_reach(each, moves[each], shape, dt)]
                for each in meeting
            }
            near = self._among(near)
            for shape in dict.fromkeys(shape for own in near.values() for shape in own):
                # The collider then has the step's start for its previous pose.
                shape.pose_collider(-dt)
                shape.pose_collider()
            for character, own in near.items():
                character.meet([shape.cache for shape in own])
            moves |= self._spacing.steer(meeting, moves, dt)
        for character in characters:
            given, velocity = controls.get(character, STANDING), character.velocity
            character.step(dt, moves[character][:2], given.jump, given.crouch)
            for hit in character.rig_pushes:
                speed = max(
                    dot(sub(hit.collider.velocity_at(hit.point, hit.triangle), velocity), hit.normal), 0.0
                )
                log.add(Impact(character, hit.collider.data.owner, hit.point, hit.normal, 0.0, speed))
        self._spacing.separate()

    def _among(self, near: Mapping[Character, list[BodyShape]]) -> dict[Character, list[BodyShape]]:
        """The `near` rigs, less any that a character was inside when it came near, until the two part."""
        earlier, self._ignored = self._ignored, []
        for character, shapes in near.items():
            for shape in (each for each in shapes if each not in self._met.get(character, ())):
                clearance = character.spec.radius if (character, shape) in earlier else 0.0
                if shape.gap_to_points(_spine(character)) < clearance:
                    self._ignored.append((character, shape))
        self._met = {
            character: [shape for shape in shapes if (character, shape) not in self._ignored]
            for character, shapes in near.items()
        }
        return self._met


def _can_reach(character: Character, move: Vec3, shape: BodyShape, dt: float) -> bool:
    """Looks two steps ahead, so that a character knows a body's pose from before it is touched."""
    travel = 2 * (shape.top_speed + length(character.velocity) + length(move)) * dt
    return (
        shape.gap_to_point(add_scaled(character.position, UP, character.height / 2))
        < character.height + travel
    )


def _spine(character: Character) -> list[Vec3]:
    """Points along the axis of its capsule."""
    radius, height = character.spec.radius, character.height
    return [add_scaled(character.position, UP, radius + (height - 2 * radius) * i / 4) for i in range(5)]
