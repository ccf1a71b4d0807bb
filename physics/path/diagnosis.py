"""Watches how a follower keeps to its line and its speed, and logs each miss with its cause."""

from collections.abc import Callable
from math import copysign, inf
from typing import NamedTuple

from ..collision import Collider
from ..snapshot import Stateful
from ..vectors import Vec3
from .follower import Follower
from .log import Cause
from .tolerances import ON_PATH, ON_SPEED

HOPELESS = 15.0  # s; a speed that it would take longer than this to reach is out of reach
GATHERING = 1.0  # m/s²; a plan that speeds up faster than this is still on its way to the target speed
STANDING = 0.1  # of the wanted speed, or of its size each second if that is less; slower counts as standing


class Footing(NamedTuple):
    """The last ground that a follower stood on."""

    point: Vec3
    time: float
    collider: Collider | None


class Diagnosis(Stateful):
    """It writes only to its follower's log, so nothing here changes the motion."""

    def __init__(self, follower: Follower, patience: float) -> None:
        """The follower may be off its speed for `patience` seconds before that is logged."""
        self._follower, self._patience = follower, patience
        self.log = follower.log
        self.footing = Footing(follower.point, 0.0, None)
        self._strayed_by: Cause | None = None
        self._had_speed = False
        self._wanted = 0.0  # m/s, in the last step
        self._off_speed = self._speed = self._closing = 0.0  # s so far, m/s, and m/s² toward the wanted speed
        self._obstacle: object = None  # what it last touched while it was off its speed
        self._met_at = self._touched_at = -inf  # s, when it first and last touched that

    def note(self, cause: Cause, amount: float, subject: object = None) -> None:
        self.log.note(cause, self._follower.time, amount, self._follower.point, subject)

    def watch_fall(self, ground: Collider | None, deep: float) -> None:
        """Logs a fall that is this deep, and that ends this far below the line. Other drops may be meant."""
        follower = self._follower
        if ground:
            self.footing = Footing(follower.point, follower.time, ground)
            return
        (point, time, collider), height = self.footing, follower.point[2]
        if (drop := point[2] - height) > deep and follower.line_height - height > deep:
            self.log.note(Cause.FALLS, time, drop, point, collider)

    def watch_line(self, why: Callable[[], Cause], knocker: object = None) -> None:
        """Logs while the follower is off its line. The first cause keeps the blame until it is back."""
        if self._follower.has_joined and (astray := self._follower.astray) > ON_PATH:
            self._strayed_by = self._strayed_by or why()
            self.note(self._strayed_by, astray, knocker if self._strayed_by is Cause.KNOCKED else None)
        else:
            self._strayed_by = None

    def watch_speed(self, wanted: float, speed: float, dt: float, excused: bool, obstacle: object) -> None:
        """Logs when the follower loses or cannot reach its target speed. With `excused`, only if it is stuck.

        An `obstacle` that it touches takes the blame, until it is back up to speed.
        """
        size, time = self._follower.size, self._follower.time
        short = (wanted - speed) * copysign(1.0, wanted or speed)
        crawl = STANDING * min(abs(wanted), size)
        stands = abs(speed) < crawl
        is_near = abs(short) <= ON_SPEED * max(abs(wanted), size)
        # Marks ease the speed up. Keeping pace with that is not yet having the target speed.
        gathering = self._follower.itinerary.marks and abs(wanted) - abs(self._wanted) > GATHERING * dt
        self._wanted = wanted
        if is_near and not stands:
            self._off_speed, self._had_speed, self._obstacle = 0.0, not (excused or gathering), None
            return
        if obstacle:
            self._met_at = self._met_at if obstacle is self._obstacle else time
            self._obstacle, self._touched_at = obstacle, time
        self._had_speed = self._had_speed and not excused
        # The gain is averaged over about as long as it has patience for, which spans a change of gear.
        closing = (speed - self._speed) / dt * copysign(1.0, wanted - speed) if self._off_speed else 0.0
        self._closing += (closing - self._closing) * min(dt / min(self._off_speed + dt, self._patience), 1.0)
        self._off_speed, self._speed = self._off_speed + dt, speed
        if self._off_speed <= self._patience:
            return
        stuck = stands and self._closing * HOPELESS < crawl
        if stuck and time - self._touched_at < self._patience:
            self.log.note(Cause.BLOCKED, time, abs(short), self._follower.point, self._obstacle, self._met_at)
        elif not (excused or is_near) and (abs(short) > self._closing * HOPELESS or self._had_speed):
            if short > 0 and self._obstacle:
                self.log.note(
                    Cause.HELD_BACK, time, short, self._follower.point, self._obstacle, self._met_at
                )
            else:
                self.note(Cause.TOO_SLOW if short > 0 else Cause.TOO_FAST, abs(short), self._obstacle)
