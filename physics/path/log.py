"""Where a follower could not do as asked, and why."""

from dataclasses import dataclass
from enum import Enum, auto
from math import inf

from ..snapshot import Stateful
from ..vectors import Vec3

JOINED = 0.5  # s; errors of one kind that are closer than this are one


class Cause(Enum):
    # It is off the line, by metres, because:
    TIGHT_BEND = auto()  # it cannot turn that tightly
    NO_GRIP = auto()  # its tyres slide
    AIRBORNE = auto()  # it is in the air
    KEYED = auto()  # the user's own controls take it off
    KNOCKED = auto()  # another body hits it
    PUSHED = auto()  # something else does
    OTHER_LEVEL = auto()  # the line lies on a floor above or below
    FALLS = auto()  # the ground ends
    # It is off its speed, by metres a second, because:
    BEND = auto()  # it slows to hold a bend
    TOO_SLOW = auto()  # it lacks power or traction
    TOO_FAST = auto()  # it lacks brakes or grip
    HELD_BACK = auto()  # it drags along something
    BLOCKED = auto()  # it stands against something
    # It misses a mark:
    LATE = auto()  # by metres, at the mark's time
    EARLY = auto()
    WIDE = auto()
    OVERSHOOT = auto()  # by metres, when it has stopped
    WRONG_SPEED = auto()  # by metres a second
    WRONG_DRIFT = auto()  # by degrees
    LANDS_SHORT = auto()  # by metres, at its first tyre
    LANDS_LONG = auto()
    # It is guided, and does what no driver could:
    BEYOND_GRIP = auto()  # in g
    PAST_LOCK = auto()  # by degrees of steering
    SPEED_IN_AIR = auto()  # by the metres a second that it gains or loses there


@dataclass
class TrackingError(Stateful):
    cause: Cause
    first: float  # s
    last: float
    worst: float  # in the unit of its cause
    point: Vec3  # where it was worst
    subject: object = None  # the mark, the collider or the body that it concerns


class Log(Stateful):
    def __init__(self) -> None:
        self.errors: list[TrackingError] = []
        self._latest: dict[tuple[Cause, object], TrackingError] = {}

    def note(
        self,
        cause: Cause,
        time: float,
        amount: float,
        point: Vec3,
        subject: object = None,
        since: float = inf,
    ) -> None:
        """`since` is when the trouble began, if that was before it showed."""
        error = self._latest.get((cause, subject))
        if error is None or time - error.last > JOINED:
            error = self._latest[cause, subject] = TrackingError(
                cause, min(since, time), time, amount, point, subject
            )
            self.errors.append(error)
        error.last = time
        if amount > error.worst:
            error.worst, error.point = amount, point
