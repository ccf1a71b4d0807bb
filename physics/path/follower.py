"""What a driver and a walker share: their place on the route, the time, and the speed asked of them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from math import copysign, dist, inf, remainder
from typing import Any, NamedTuple

import numpy as np

from .. import checks
from ..dynamics.constraint import Constraint
from ..snapshot import Stateful
from ..vectors import Vec3
from .carriage import Carriage, PathFrame
from .joining import Start, join
from .log import Log, TrackingError
from .reaction import HitReaction
from .route import Line
from .timing.itinerary import Itinerary, Leg
from .timing.marks import Mark, check_settings
from .timing.scorer import Passage
from .timing.setpoints import Progress, Setpoint
from .timing.speed_planner import SpeedPlanner
from .tolerances import ARRIVED, ON_PATH, ON_TIME


class Arrival(NamedTuple):
    """A mark that has only a time, and that finds its own place in the order of the marks."""

    point: Vec3  # the route's place nearest to this, seen from above
    time: float  # s from the start
    laps: int = 0  # of a closed route, before that


class Follower(Stateful, ABC):
    """Steers one body along a line. `Simulation.follow` makes one, and asks it for controls in each step."""

    itinerary: Itinerary
    leg: Leg
    planner: SpeedPlanner
    lead_gap = 0.0  # m by which the point that leads in reverse lies behind the one that leads forward
    top_speed = inf  # m/s; a higher target speed is refused
    guided = False  # whether its guides are to hold the body on the line
    # It is set for a path that moves. `point` and `place` are then seen from the path.
    carriage: Carriage | None = None
    path_frame: PathFrame | None = None  # where such a path was as the last step began

    def __init__(
        self,
        lines: Sequence[Line],
        point: Vec3,
        heading: float | None,
        direction: float,
        size: float,
        turning_radius: float,
        arrival: Arrival | None,
        marks: Sequence[Mark],
        guided: bool = False,
        smoothing: float | None = 0.0,
    ) -> None:
        """`direction` is below 0 if it will set off backward. With no `heading`, it may set off either way.

        Raises `ValueError` for lines that it cannot use, and `MarkError` for such marks.
        """
        check_settings(marks)
        self.outset = point, heading, direction, turning_radius, guided, smoothing  # for a plan like it
        # A target's line and an exact one are taken from their beginning, which they may pass again.
        if smoothing is None or (marks and marks[0].after is not None):
            start = Start(
                lines[0] if direction > 0 else lines[0].reversed(), float(direction < 0), point, direction
            )
        else:
            start = join(lines, point, heading, direction, size)
        start = start._replace(smoothing=smoothing)
        self.reaction = HitReaction()  # of a driver
        self.log = Log()  # of its misses, which a `Diagnosis` writes
        self.size = size  # m; a vehicle's wheelbase, or a character's width
        self.point = point  # m; where the part of the body that follows the line was in the last step
        self._set_off(Itinerary(start, marks, size, turning_radius, guided, self.lead_gap))
        if arrival is not None:
            arc_length = self._arc_length_of(arrival, direction)
            distance = self.leg.distance_at(arc_length)
            if not marks and self.is_short(-distance):  # It lies behind, so the other end leads there.
                distance = -distance - self.lead_gap
                start = start._replace(direction=-self.leg.direction)
                self._set_off(Itinerary(start, marks, size, turning_radius, guided, self.lead_gap))
            waits = not (marks or self.is_short(distance))
            mark = Mark("Arrive on Time", arrival.point, arrival.time, 0.0 if waits else None)
            self.itinerary.insert(mark, max(distance, 0.0))
            check_settings(self.itinerary.marks)
        self.time = self._target_speed = 0.0
        self.has_joined = False  # whether it has been on the line yet
        self._leg_key = (0, False)  # the number of its leg, and whether it has spun round on it

    @abstractmethod
    def command(self, dt: float, own: Any) -> Any:
        """The controls for the body's next step, with the user's `own` added."""

    @property
    def guides(self) -> Sequence[Constraint]:
        """What holds the body on the line while it is `guided`."""
        return ()

    def release(self) -> None:
        """Lets go of the body."""

    @property
    def target_speed(self) -> float:
        """The m/s at which it goes wherever no mark sets the pace. Below 0 is backward."""
        return self._target_speed

    @target_speed.setter
    def target_speed(self, speed: float) -> None:
        self._target_speed = checks.number("speed", speed, -self.top_speed, self.top_speed)

    @property
    def line_height(self) -> float:
        """The Z at which the line was drawn here, which need not be the ground's."""
        return self.route.value(self.route.drawn[:, 2], self.place.arc_length)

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
        """Goes on with the edited marks of another follower, whose planner has reached the same step."""
        self.itinerary, self.planner = other.itinerary, other.planner

    def _set_off(self, itinerary: Itinerary) -> None:
        self.itinerary, self.leg = itinerary, itinerary.legs[0]
        self.route = self.leg.route
        self.place = self.route.locate(*self.point[:2], self.leg.start, 0.0)

    def _arc_length_of(self, arrival: Arrival, direction: float) -> float:
        route, (x, y, z) = self.route, arrival.point
        apart = np.linalg.norm(route.drawn - (x, y, z), axis=1)
        arc_length = route.locate(x, y, float(apart.argmin()) * route.spacing, self.size).arc_length
        if not route.closed:
            return min(max(arc_length, 0.0), route.length)
        sign = copysign(1.0, direction)
        ahead, laps = (arc_length - self.place.arc_length) * sign % route.length, arrival.laps
        if not self.is_short(min(ahead, route.length - ahead)):  # It starts there, a hair to either side.
            ahead, laps = remainder(ahead, route.length), max(laps, 1)
        return self.place.arc_length + sign * (ahead + laps * route.length)

    def _track(self, point: Vec3, dt: float, lined_up: bool = True) -> None:
        """Begins a step: finds the point's place on the route, and advances the time."""
        if self.carriage:
            self.path_frame = self.carriage.at(self.time)
            point = self.path_frame.to_path(point)
        before, reach = self.place.arc_length, self.size + dist(point, self.point)
        self.place, self.point = self.route.locate(point[0], point[1], before, reach, point[2]), point
        self.has_joined = self.has_joined or (lined_up and self.astray < ON_PATH / 2)
        self.time += dt

    def _take_setpoint(self, dt: float, seen: Progress) -> Setpoint:
        """Asks the planner where to be after this step, and changes to the leg that it names."""
        setpoint = self.planner.advance(dt, seen)
        if (setpoint.leg, setpoint.flipped) != self._leg_key:
            self._leg_key, leg = (setpoint.leg, setpoint.flipped), self.itinerary.legs[setpoint.leg]
            self.leg = leg = leg.flipped() if setpoint.flipped else leg
            self.route = leg.route
            self.place = leg.route.locate(*self.point[:2], leg.arc_length_at(setpoint.distance), self.size)
        return setpoint
