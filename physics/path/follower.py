"""What a driver and a walker share: their place on the route, the time, and what went wrong."""

from collections.abc import Callable, Sequence
from math import copysign, dist, hypot, inf
from typing import NamedTuple

import numpy as np

from ..collision import Collider
from ..snapshot import Stateful
from ..vectors import Vec3
from .joining import join
from .log import Cause, Log, TrackingError
from .route import Line
from .timing.itinerary import Itinerary
from .timing.marks import Mark, check_settings
from .timing.scorer import Passage
from .timing.setpoints import Progress, Setpoint
from .timing.speed_planner import SpeedPlanner
from .tolerances import ARRIVED, ON_PATH, ON_SPEED, ON_TIME

PATIENCE = 1.0  # s that it may be off its speed before that is noted
HOPELESS = 15.0  # s; a speed that it would take longer than this to reach is out of reach
STANDING = 0.1  # of the wanted speed, or of its size each second if that is less


class Arrival(NamedTuple):
    """A mark that has only a time. Alone, it is reached at one cruising speed instead of an eased one."""

    point: Vec3  # the route's place nearest to this, seen from above
    time: float  # s from the start
    laps: int = 0  # of a closed route, before that


class Footing(NamedTuple):
    """The last ground that a follower stood on."""

    point: Vec3
    time: float
    collider: Collider | None


class Follower(Stateful):
    planner: SpeedPlanner
    lead_gap = 0.0  # m by which the point that leads in reverse lies behind the one that leads forward
    patience = PATIENCE

    def __init__(
        self,
        lines: Sequence[Line],
        point: Vec3,
        heading: float,
        direction: float,
        size: float,
        turning_radius: float,
        arrival: Arrival | None,
        marks: Sequence[Mark],
        guided: bool | None = None,
    ) -> None:
        """`direction` is below 0 if it will set off backward. `guided` is None if it never will be.

        Raises `ValueError` for lines that it cannot use, and `MarkError` for such marks.
        """
        check_settings(marks)
        start = join(lines, point, heading, direction, size)
        self.itinerary = Itinerary(start, marks, size, turning_radius, bool(guided), self.lead_gap)
        self.leg = self.itinerary.legs[0]
        self.route = self.leg.route
        self.place = self.route.locate(point[0], point[1], self.leg.start, 0.0)
        self.log = Log()
        self.time = 0.0
        self.has_joined = False  # whether it has been on the line yet
        self.size = size  # m; a vehicle's wheelbase, or a character's width
        self._point, self._setting_off = point, direction
        self._leg_key = (0, False)  # the number of its leg, and whether it has spun round on it
        self._footing = Footing(point, 0.0, None)
        self._strayed_by: Cause | None = None
        self._had_speed = False
        self._off_speed = self._speed = self._closing = 0.0  # s so far, m/s, and m/s² toward the wanted speed
        self._obstacle: object = None  # what it last touched while it was off its speed
        self._met_at = self._touched_at = -inf  # s, when it first and last touched that
        self._due: tuple[float, float] | None = None  # the arc length and the time of the arrival, until then
        self.is_timed = arrival is not None
        if arrival is not None:
            arc_length = self._arc_length_of(arrival, direction)
            if marks or guided is not None:
                mark = Mark("Arrive on Time", arrival.point, arrival.time)
                self.itinerary.insert(mark, max(self.leg.distance_at(arc_length), 0.0))
                check_settings(self.itinerary.marks)
            else:
                self._due = arc_length, arrival.time

    @property
    def astray(self) -> float:
        """Metres from the line as it was drawn."""
        return abs(self.place.offset + self.route.value(self.route.cuts, self.place.arc_length))

    @property
    def distance(self) -> float:
        """Metres along its itinerary."""
        return self.leg.distance_at(self.place.arc_length)

    @property
    def passages(self) -> list[Passage]:
        """When and how fast it met each mark so far."""
        return self.planner.scorer.passages

    @property
    def errors(self) -> list[TrackingError]:
        return sorted(self.log.errors + self.planner.scorer.log.errors, key=lambda error: error.first)

    def left(self, direction: float) -> float:
        """Metres to where it must stop, going forward or, with `direction` below 0, backward."""
        route, arc_length = self.route, self.place.arc_length
        if route.closed:
            return inf
        left = route.length - arc_length if direction > 0 else arc_length
        return left if left > ARRIVED * self.size else 0.0

    def is_short(self, distance: float) -> bool:
        """Whether a place that is this far ahead counts as not reached."""
        return distance > ON_TIME * self.size

    def take_marks(self, other: "Follower") -> None:
        """Goes on with the marks of another, whose planner has been brought to the same step."""
        self.itinerary, self.planner = other.itinerary, other.planner

    def _arc_length_of(self, arrival: Arrival, direction: float) -> float:
        route, (x, y, z) = self.route, arrival.point
        apart = np.linalg.norm(route.drawn - (x, y, z), axis=1)
        arc_length = route.locate(x, y, float(apart.argmin()) * route.spacing, self.size).arc_length
        if not route.closed:
            return min(max(arc_length, 0.0), route.length)
        sign = copysign(1.0, direction)
        return self.place.arc_length + sign * (
            (arc_length - self.place.arc_length) * sign % route.length + arrival.laps * route.length
        )

    def _track(self, point: Vec3, dt: float, lined_up: bool = True) -> None:
        before, reach = self.place.arc_length, self.size + dist(point[:2], self._point[:2])
        self.place, self._point = self.route.locate(point[0], point[1], before, reach), point
        self.has_joined = self.has_joined or (lined_up and self.astray < ON_PATH / 2)
        if self._due and self.time > self._due[1] - dt / 2:
            self._due = None
        self.time += dt
        if self._due and self.time > self._due[1] - dt / 2:  # by the end of this step, going on as it does
            self._judge_arrival(self._due[0] - (2 * self.place.arc_length - before))

    def _take_setpoint(self, dt: float, seen: Progress) -> Setpoint:
        """Also changes to the leg that the setpoint names."""
        setpoint = self.planner.advance(dt, seen)
        if (setpoint.leg, setpoint.flipped) != self._leg_key:
            self._leg_key, leg = (setpoint.leg, setpoint.flipped), self.itinerary.legs[setpoint.leg]
            self.leg = leg = leg.flipped() if setpoint.flipped else leg
            self.route = leg.route
            self.place = leg.route.locate(*self._point[:2], leg.arc_length_at(setpoint.distance), self.size)
        return setpoint

    def _judge_arrival(self, short: float) -> None:
        miss = hypot(short, self.place.offset)
        if miss > ON_TIME * self.size:
            self._note(Cause.EARLY if short * self._setting_off < 0 else Cause.LATE, miss)

    def _note(self, cause: Cause, amount: float, subject: object = None) -> None:
        self.log.note(cause, self.time, amount, self._point, subject)

    def _line_height(self) -> float:
        return self.route.value(self.route.drawn[:, 2], self.place.arc_length)

    def _watch_fall(self, ground: Collider | None, deep: float) -> None:
        """Logs a fall that is this deep, and that ends this far below the line. A drop may be meant."""
        if ground:
            self._footing = Footing(self._point, self.time, ground)
            return
        point, time, collider = self._footing
        if (drop := point[2] - self._point[2]) > deep and self._line_height() - self._point[2] > deep:
            self.log.note(Cause.FALLS, time, drop, point, collider)

    def _watch_line(self, why: Callable[[], Cause], knocker: object = None) -> None:
        """The cause that takes it off the line stands until it is back."""
        if self.has_joined and self.astray > ON_PATH:
            self._strayed_by = self._strayed_by or why()
            self._note(self._strayed_by, self.astray, knocker if self._strayed_by is Cause.KNOCKED else None)
        else:
            self._strayed_by = None

    def _watch_speed(self, wanted: float, speed: float, dt: float, excused: bool, obstacle: object) -> None:
        """Logs when the follower loses or cannot reach its target speed. With `excused`, only if it is stuck.

        An `obstacle` that it touches takes the blame, until it is back up to speed.
        """
        short = (wanted - speed) * copysign(1.0, wanted or speed)
        crawl = STANDING * min(abs(wanted), self.size)
        stands = abs(speed) < crawl
        is_near = abs(short) <= ON_SPEED * max(abs(wanted), self.size)
        if is_near and not stands:
            self._off_speed, self._had_speed, self._obstacle = 0.0, not excused, None
            return
        if obstacle:
            self._met_at = self._met_at if obstacle is self._obstacle else self.time
            self._obstacle, self._touched_at = obstacle, self.time
        self._had_speed = self._had_speed and not excused
        # The gain is averaged over about as long as it has patience for, which spans a change of gear.
        closing = (speed - self._speed) / dt * copysign(1.0, wanted - speed) if self._off_speed else 0.0
        self._closing += (closing - self._closing) * min(dt / min(self._off_speed + dt, self.patience), 1.0)
        self._off_speed, self._speed = self._off_speed + dt, speed
        if self._off_speed <= self.patience:
            return
        stuck = stands and self._closing * HOPELESS < crawl
        if stuck and self.time - self._touched_at < self.patience:
            self.log.note(Cause.BLOCKED, self.time, abs(short), self._point, self._obstacle, self._met_at)
        elif not (excused or is_near) and (abs(short) > self._closing * HOPELESS or self._had_speed):
            slow = Cause.HELD_BACK if self._obstacle else Cause.TOO_SLOW
            self._note(slow if short > 0 else Cause.TOO_FAST, abs(short), self._obstacle)
