"""Turns each step's contacts into the hits that a user would count, and tells of them."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import bpy

from ...physics import Character, Collider, Simulation, Vehicle
from ...physics.dynamics.rigid_body import RigidBody
from ...physics.snapshot import Stateful
from ...physics.vectors import Vec3
from ..blender.units import speed_text
from ..notes import Kind, Note

PAUSE = 0.25  # s; two things that touch again within this time are still in the same hit
RESTING = 0.25  # m/s; what closes more slowly only leans on the other, and adds no impact strength
MAX_LISTED = 40


class Touch(NamedTuple):
    frame: float  # when it began
    name: str  # of the rig
    other: str  # the name of the rig or the object that it met
    point: Vec3  # m
    speed: float  # m/s at which the two closed


class _Latest(NamedTuple):
    touch: int  # its index
    time: float  # s


class ImpactRecorder(Stateful):
    def __init__(self, bodies: Iterable[Vehicle | Character]) -> None:
        """Every body of the simulation has a `name`. Those of its rigs are given here, or to `add`."""
        self._bodies = list(bodies)
        self.touches: list[Touch] = []
        self.totals: dict[object, float] = {}  # m/s by which hits have changed each body's velocity, summed
        self._latest: dict[frozenset[str], _Latest] = {}
        self._warnings: dict[tuple[str, str], tuple[str, Kind, float]] = {}

    def add(self, vehicle: Any) -> None:
        self._bodies.append(vehicle)

    def warn(self, name: str, other: str, kind: Kind, frame: float, text: str) -> None:
        """Only the first warning about two things is kept."""
        self._warnings.setdefault((name, other), (text, kind, frame))

    def record(self, physics: Simulation, frame: float) -> None:
        """Call it after each step."""
        for impact in physics.impacts:
            name, other = self._name(impact.body), self._name(impact.other)
            key = frozenset((name, other))
            latest = self._latest.get(key)
            if latest is None or physics.time - latest.time > PAUSE:
                index = len(self.touches)
                self.touches.append(Touch(frame, name, other, impact.point, impact.speed))
            else:
                index = latest.touch
                if impact.speed > self.touches[index].speed:
                    self.touches[index] = self.touches[index]._replace(speed=impact.speed)
            self._latest[key] = _Latest(index, physics.time)
            if impact.speed > RESTING:
                for body in (impact.body, impact.other):
                    if isinstance(body, Vehicle):
                        self.totals[body] = self.totals.get(body, 0.0) + impact.impulse / body.spec.mass
                if not impact.impulse:  # A character has no mass, and takes on the speed of what hit it.
                    self.totals[impact.body] = self.totals.get(impact.body, 0.0) + impact.speed
        for body in self._bodies:
            name = body.name
            if mover := getattr(body, "crushed_by", None):
                other = self._name(mover)
                self.warn(
                    name,
                    other,
                    Kind.OVERLAP,
                    frame,
                    f'At frame {frame:.0f}, "{other}" crushes "{name}" and passes into it. Leave it '
                    "room to give way.",
                )
            if getattr(body, "has_fallen", False):
                self.warn(
                    name,
                    name,
                    Kind.FALL,
                    frame,
                    f'"{name}" falls over at frame {frame:.0f}. Key Reset to stand it up again.',
                )
        for one, two in physics.passing_through:
            name, other = self._name(one), self._name(two)
            self.warn(
                name,
                other,
                Kind.OVERLAP,
                frame,
                f'"{name}" and "{other}" are inside each other at frame {frame:.0f}, so they ignore '
                "each other until they are apart. Give them more room there.",
            )
        for one, two in physics.guided_through:
            self.warn(
                one.name,
                two.name,
                Kind.OVERLAP,
                frame,
                f'"{one.name}" is guided through "{two.name}" at frame {frame:.0f}. Change its timing, or '
                "key Guided off to let them crash.",
            )

    def notes(self) -> list[Note]:
        """For the user, once the run is over."""
        notes = [_note(one, two, *warning) for (one, two), warning in self._warnings.items()]
        notes += [
            _note(each.name, each.other, describe(each), Kind.HIT, each.frame)
            for each in self.touches[:MAX_LISTED]
        ]
        if more := self.touches[MAX_LISTED:]:
            frame = round(more[0].frame)
            notes.append(
                Note(f"There are {len(more)} more hits, from frame {frame} on.", Kind.HIT, frame=frame)
            )
        return notes

    @staticmethod
    def _name(other: Any) -> str:
        is_body = isinstance(other, Collider) and isinstance(other.data, RigidBody)
        return str((other.data.owner if is_body else other).name)


def _note(name: str, other: str, text: str, kind: Kind, frame: float) -> Note:
    """The recorder holds names, since a snapshot of it may outlive an undo."""
    find = bpy.data.objects.get
    return Note(text, kind, find(name), round(frame), None if other == name else find(other))


def describe(touch: Touch) -> str:
    met = f'"{touch.other}" at frame {touch.frame:.0f}'
    if touch.speed > RESTING:
        return f'"{touch.name}" hits {met}, at {speed_text(touch.speed)}.'
    return f'"{touch.name}" touches {met}.'
