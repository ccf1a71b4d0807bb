"""What Wheelcaster has to tell the user about a job that it has done."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from bpy.types import Object


class Kind(StrEnum):
    """What a note is about, the worst first. Files store the values."""

    SKIPPED = "SKIPPED"  # A broken rig was left out.
    FALL = "FALL"  # A rig falls off or over, or never stands on anything.
    OVERLAP = "OVERLAP"  # One thing passes into another.
    BLOCKED = "BLOCKED"  # Something stops a rig on its path, or holds it back.
    HIT = "HIT"  # A rig hits or touches something.
    CLEARANCE = "CLEARANCE"  # A rig comes nearer to something than its margin, or mounts a kerb.
    JUMP = "JUMP"  # A rig's place or speed changes at once, for no reason.
    STEERING = "STEERING"  # A vehicle steers past its lock.
    OFF_PATH = "OFF_PATH"
    MISSED = "MISSED"  # A rig misses the place, frame, speed or drift of a mark, or the end of its path.
    SCENERY = "SCENERY"  # Something is missing from what the rigs collide with.
    SETUP = "SETUP"  # A setting or an object does not do what it was most likely meant to.
    SET_ASIDE = "SET_ASIDE"  # The user's keys no longer play, and the text says where they are kept.
    EXPORT = "EXPORT"  # The file lacks something that the scene has.
    GUESS = "GUESS"  # Rigging was unsure of something.
    SPEED = "SPEED"  # A rig cannot hold its speed, or is guided beyond its grip.
    # The rest are information.
    LOCKED = "LOCKED"  # Lock Bake kept a rig as it was.
    CRASH = "CRASH"  # A crash that the user staged.
    KEPT = "KEPT"  # The user's work was kept, and the text says where.
    CHANGED = "CHANGED"  # Something was done to the user's objects.
    HINT = "HINT"  # The result is right, and could be richer or come sooner.

    @classmethod
    def _missing_(cls, _value: object) -> "Kind":
        """A file from a later version may hold a kind that this one lacks. It shows as a warning."""
        return cls.SETUP

    @property
    def rank(self) -> int:
        return list(Kind).index(self)

    @property
    def is_warning(self) -> bool:
        return self.rank < Kind.LOCKED.rank


@dataclass(frozen=True)
class Note:
    """Notes with the same `subject` and `other`, at nearly the same frame, tell of one event."""

    text: str  # It names the object, the cause and the way out.
    kind: Kind
    subject: Object | None = None  # the object that it is about; for a whole rig, the start object
    frame: int | None = None
    other: Object | None = None  # what the subject met or missed

    def __str__(self) -> str:
        return self.text

    @property
    def is_warning(self) -> bool:
        return self.kind.is_warning

    @property
    def line(self) -> str:
        """The text as a log shows it."""
        return f"{'Warning' if self.is_warning else 'Note'}: {self.text}"


def worst_first(notes: Iterable[Note]) -> list[Note]:
    """Notes of one kind keep their order, and one that is repeated is given once."""
    return sorted(dict.fromkeys(notes), key=lambda note: note.kind.rank)
