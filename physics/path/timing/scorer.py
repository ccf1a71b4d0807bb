"""Records how a follower met its marks, and what they asked of it."""

from bisect import bisect_left
from math import degrees, hypot, radians, remainder, tau
from typing import NamedTuple

from ...snapshot import Stateful
from ...vehicle.driveline.drivetrain import STANDARD_GRAVITY
from ..log import Cause, Log
from ..tolerances import ON_SPEED, ON_TIME, TINY
from .itinerary import Itinerary, Leg
from .setpoints import Progress, Setpoint

ON_DRIFT = radians(5)  # a drift that is further off than this is a miss


class Passage(NamedTuple):
    time: float  # s
    speed: float  # m/s


class Scorer(Stateful):
    def __init__(self, itinerary: Itinerary, size: float) -> None:
        self._itinerary, self._size = itinerary, size
        self.log = Log()
        self.passages: list[Passage] = []  # one for each mark that has been met so far
        self.demands = [0.0] * len(itinerary.marks)  # the most g that the way to each has asked for
        self._timed = [number for number, mark in enumerate(itinerary.marks) if mark.time]

    def watch(self, time: float, dt: float, seen: Progress) -> None:
        marks, distances = self._itinerary.marks, self._itinerary.distances
        while (number := len(self.passages)) < len(marks) and not marks[number].stops:
            if seen.distance < distances[number]:
                break
            self._meet(time - min((seen.distance - distances[number]) / max(seen.speed, TINY), dt), seen)
        # A mark's time may be the end of the shot, so it is judged a step early, from the present speed.
        while self._timed and (left := (marks[self._timed[0]].time or 0.0) - time) < 1.5 * dt:
            number = self._timed.pop(0)
            short = distances[number] - seen.distance - seen.speed * left
            if (miss := hypot(short, seen.offset)) > ON_TIME * self._size:
                cause = (
                    Cause.WIDE if abs(seen.offset) > abs(short) else Cause.LATE if short > 0 else Cause.EARLY
                )
                self.log.note(cause, time + left, miss, seen.point, marks[number])

    def stop(self, number: int, time: float, seen: Progress | None) -> None:
        """The follower has come to rest for this mark."""
        while len(self.passages) <= number:
            self._meet(time, seen)
        past = seen.distance - self._itinerary.distances[number] if seen else 0.0
        if seen and past > ON_TIME * self._size:
            self.log.note(Cause.OVERSHOOT, time, past, seen.point, self._itinerary.marks[number])

    def weigh(self, time: float, setpoint: Setpoint, leg: Leg, seen: Progress) -> None:
        """Notes what a setpoint asks of the tyres."""
        marks, distances = self._itinerary.marks, self._itinerary.distances
        if not (marks or seen.held):
            return
        sideways = setpoint.speed**2 * leg.route.bend(leg.arc_length_at(setpoint.distance))
        demand = hypot(setpoint.acceleration, sideways) / STANDARD_GRAVITY
        number = bisect_left(distances, setpoint.distance)
        if number < len(marks):
            self.demands[number] = max(self.demands[number], demand)
        if seen.held and hypot(setpoint.acceleration, sideways - seen.tilt) > seen.grip:
            mark = marks[number] if number < len(marks) else None
            self.log.note(Cause.BEYOND_GRIP, time, demand, seen.point, mark)

    def _meet(self, time: float, seen: Progress | None) -> None:
        mark = self._itinerary.marks[len(self.passages)]
        self.passages.append(Passage(time, seen.speed if seen and not mark.stops else 0.0))
        if seen is None or seen.held:
            return
        if mark.speed and abs(seen.speed - mark.speed) > 2 * ON_SPEED * max(mark.speed, self._size):
            self.log.note(Cause.WRONG_SPEED, time, abs(seen.speed - mark.speed), seen.point, mark)
        if mark.drift and (miss := abs(remainder(seen.drift - mark.drift, tau))) > ON_DRIFT:
            self.log.note(Cause.WRONG_DRIFT, time, degrees(miss), seen.point, mark)
