"""Tells a follower, step by step, where its marks want it to be."""

from math import copysign, cos, inf, remainder, sqrt, tau

from ...snapshot import Stateful
from ...vectors import within
from ..tolerances import ARRIVED, TINY
from .attitude import Attitude
from .itinerary import Itinerary, Leg
from .scorer import Scorer
from .setpoints import Due, Progress, Setpoint
from .span import FIRM, SHORTEST_RAMP, SKIDDING, MotionLimits, Pace, Span, Stretch, unhurried
from .timetable import Waypoint, between, is_steady, plan

MAX_KEYED = 12.0  # times its easy acceleration; a target speed that changes faster is eased to, not tracked
PROBE = 0.02  # of the follower's size; the step over which the rate of turn is measured
HELD_UP = 0.03  # of its size; a character that is this far behind its last stop plans that anew
HOP = 0.2  # s; a shorter flight is a bump, which leaves the plan alone
MAKING_UP = 2.0  # times as hard as tyres or its plan would, that it may change speed to make up for a flight
STAMPING = 8.0  # times the easy jerk, for a pedal that must go down hard; the jolt of the landing hides it


class SetpointLog:
    """All that a planner was told and answered. A snapshot shares it, since it is only ever added to."""

    is_constant = True

    def __init__(self, legs: list[Leg]) -> None:
        self.legs = legs
        self.steps: list[tuple[Progress, Setpoint]] = []


class SpeedPlanner(Stateful):
    """A follower knows its marks only by the setpoints from here.

    So if a planner with edited marks gives the same setpoints for the same progress, the edit has changed
    nothing so far. A guided follower is exactly at the setpoint, and passes each mark when the plan does. Any
    other chases the setpoint, and passes a mark when it really gets there.
    """

    def __init__(
        self,
        itinerary: Itinerary,
        limits: MotionLimits,
        speed: float | None,
        attitude: Attitude | None = None,
    ) -> None:
        """`speed` is that of the start, along the way of travel, or None if it may jump to any."""
        self.itinerary, self.attitude, self._limits = itinerary, attitude, limits
        self._start_speed = speed
        if itinerary.marks and speed is not None:
            speed = max(speed, 0.0)
        self._waypoints = tuple(plan(itinerary, speed, limits))
        self.scorer = Scorer(itinerary, limits.size)
        self.setpoint_log: SetpointLog | None = None
        self._time = self._distance = self._acceleration = self._leaves = 0.0
        self._speed = self._waypoints[0].speed
        self._jumps_to_target = speed is None and self._waypoints[0].mark.set_speed is None
        self._next = self._leg = 0
        self._span: Span | None = None
        self._halt: tuple[Span, float] | None = None  # the stop at an end of the line, and 1 or -1 for which
        self._target: float | None = None
        self._held: bool | None = None
        self._flipped = self._late = self._is_coasting = False
        self._no_room: int | None = None  # the waypoint that is too near for it to coast through this flight
        self._pass(0.0, None)

    def along(self, itinerary: Itinerary) -> "SpeedPlanner":
        """A new planner for the same body, on another itinerary."""
        attitude = self.attitude and Attitude(itinerary, self.attitude.arm, self._limits.size)
        return SpeedPlanner(itinerary, self._limits, self._start_speed, attitude)

    @property
    def opening(self) -> Setpoint:
        """Where a guided follower is before the first step."""
        return self._setpoint(self._speed, inf, None, held=True)

    def advance(self, dt: float, seen: Progress) -> Setpoint:
        """The setpoint for the end of a step, given how things stand at its start."""
        met = len(self.scorer.passages)
        self.scorer.watch(self._time, dt, seen)
        if seen.held and self._held is False:
            self._catch(seen)
        elif not seen.held:
            self._keep_up(seen)
        self._held = seen.held
        self._time += dt
        if self._coasts(dt, seen):
            self._distance += self._speed * dt
            self._acceleration, self._target, self._halt = 0.0, None, None
        else:
            self._move(dt, seen)
        setpoint = self._setpoint(self._speed, inf, None, held=True) if seen.held else self._chase(dt, seen)
        for mark in self.itinerary.marks[met : len(self.scorer.passages)]:
            setpoint = setpoint._replace(kick=setpoint.kick + mark.kick)
        self.scorer.weigh(self._time, setpoint, self.itinerary.legs[self._leg], seen)
        if self.setpoint_log:
            self.setpoint_log.steps.append((seen, setpoint))
        return setpoint

    def replay(self, setpoint_log: SetpointLog, dt: float, steps: range) -> bool:
        """Takes its next steps from another planner's log. Returns whether it gave the same setpoints."""
        same = [
            own.matches(other) for own, other in zip(self.itinerary.legs, setpoint_log.legs, strict=False)
        ]
        return all(
            self.advance(dt, seen) == setpoint and same[setpoint.leg]
            for seen, setpoint in setpoint_log.steps[steps.start : steps.stop]
        )

    @property
    def _ahead(self) -> Waypoint | None:
        return self._waypoints[self._next] if self._next < len(self._waypoints) else None

    def _pass(self, time: float, seen: Progress | None) -> None:
        """Leaves the next waypoint behind, having reached it at `time`."""
        point = self._waypoints[self._next]
        self._next += 1
        self._leg += point.mark.reverse
        self._distance, self._speed, self._span = point.distance, point.speed, None
        self._acceleration = point.acceleration
        self._leaves = time + point.mark.hold
        if point.mark.stops and point.number >= 0:
            self.scorer.stop(point.number, time, seen)
        ahead, leaves = self._ahead, point.leaves
        if ahead is None or ahead.time is None or leaves is None:
            return
        if seen is None or not seen.held or not self._late:
            tracked = ahead.mark.after is not None
            self._span = Span.of(leaves, point.distance, between(point, ahead), self._limits, tracked)
        else:
            self._make_up_time(self._leaves, ahead, ahead.time)

    def _make_up_time(self, time: float, ahead: Waypoint, due: float) -> None:
        """Plans anew to reach a waypoint on time, or as soon after as firm acceleration allows."""
        length, mean = ahead.distance - self._distance, (self._speed + ahead.speed) / 2
        # A cubic whose acceleration peaks at a covers mean × T + a × T² / 6.
        most = FIRM * self._limits.acceleration / 3
        quickest = (sqrt(mean * mean + 2 * most * length) - mean) / most
        self._late = quickest > due - time
        stretch = Stretch(
            max(due - time, quickest), length, Pace(self._speed, self._acceleration), ahead.pace
        )
        self._span = Span.of(time, self._distance, stretch, self._limits)

    def _catch(self, seen: Progress) -> None:
        """Plans on from where the follower is, as it becomes guided. Its guide eases out any difference."""
        if self._time < self._leaves:
            self._distance, self._speed = self._waypoints[self._next - 1].distance, 0.0
        else:
            self._distance, self._speed = seen.distance, seen.speed
        self._span, self._halt, self._acceleration = None, None, 0.0
        if self.itinerary.marks:
            self._speed = max(self._speed, 0.0)
        if ahead := self._ahead:
            self._distance = min(self._distance, ahead.distance)
            room = ahead.distance - self._distance
            change = 2 * FIRM * self._limits.braking * room
            slowest = sqrt(max(ahead.speed**2 - change, 0.0))
            self._speed = min(max(self._speed, slowest), sqrt(ahead.speed**2 + change))
            if ahead.time is not None:
                self._make_up_time(max(self._time, self._leaves), ahead, ahead.time)

    def _keep_up(self, seen: Progress) -> None:
        """Passes the waypoints that a follower has really reached."""
        limits = self._limits
        while (ahead := self._ahead) and self._time >= self._leaves:
            short = ahead.distance - seen.distance
            if not ahead.mark.stops:
                if short > 0:
                    break
                self._pass(self._time, seen)
                continue
            if short < ARRIVED * limits.size and abs(seen.speed) < 2 * limits.creep:
                self._pass(max(self._time, self._span.end if self._span else 0.0), seen)
                return
            break
        if self._span is None and self._time >= self._leaves:
            self._distance = seen.distance

    def _coasts(self, dt: float, seen: Progress) -> bool:
        """Whether it keeps its speed, being in the air. It plans the rest anew as it comes down."""
        was, self._is_coasting = self._is_coasting, False
        if not seen.flight:
            self._no_room = None
        elif was or (seen.flight > HOP and abs(self._acceleration) > TINY and self._no_room != self._next):
            self._is_coasting = self._has_room(seen.flight)
            self._no_room = None if self._is_coasting else self._next
        if was and not self._is_coasting and (ahead := self._ahead):
            self._span = self._span_from(self._time - dt, self._distance, ahead) if ahead.time else None
        return self._is_coasting

    def _has_room(self, flight: float) -> bool:
        """Whether it can still meet the next waypoint, or stop on its line, after coasting for so long."""
        limits, ahead, span = self._limits, self._ahead, self._span
        time, distance = self._time + flight, self._distance + self._speed * flight
        if ahead is None:
            first, last = self.itinerary.legs[self._leg].ends
            room = last - distance if self._speed > 0 else distance - first
            return self._speed**2 < 2 * FIRM * limits.braking * room
        is_past = distance >= ahead.distance or (span and ahead.time and time >= span.end)
        if is_past or ahead.mark.after is not None:  # A target keeps its own timing.
            return False
        most = MAKING_UP * max(SKIDDING, span.effort(limits) if span else 0.0)
        rest = self._span_from(time, distance, ahead)
        return len(rest.pieces) > 1 and rest.effort(limits) < most

    def _span_from(self, time: float, distance: float, ahead: Waypoint) -> Span:
        """The way to the next waypoint from the end of a flight."""
        limits = self._limits
        stretch = unhurried(ahead.distance - distance, Pace(self._speed), ahead.pace, limits.jerk)
        if self._span and ahead.time:
            stretch = stretch._replace(duration=self._span.end - time)
        span = Span.of(time, distance, stretch, limits)
        if span.effort(limits) > FIRM:
            return Span.of(time, distance, stretch, limits._replace(jerk=STAMPING * limits.jerk))
        return span

    def _move(self, dt: float, seen: Progress) -> None:
        """Brings the distance, speed and acceleration to the present time."""
        target = abs(seen.target_speed) if self.itinerary.marks else seen.target_speed * self._direction
        keyed = 0.0 if self._target is None else (target - self._target) / dt
        self._target, since = target, max(self._time - dt, self._leaves)
        if self._jumps_to_target and self._span is None:
            self._speed = target
        self._jumps_to_target = False
        while True:
            if self._span is None and since < self._time:
                self._commit(since, dt, seen)
            if not (self._span and seen.held and self._span.end <= self._time):
                break
            self._pass(self._span.end, seen)
            since = self._leaves
        if self._span:
            self._distance, self._speed, self._acceleration = self._span.at(self._time)
        elif since < self._time:
            self._run_free(self._time - since, target, keyed)
        else:
            self._acceleration = 0.0

    @property
    def _direction(self) -> float:
        return self.itinerary.legs[self._leg].direction

    def _commit(self, time: float, dt: float, seen: Progress) -> None:
        """Starts an even change to the next waypoint's speed, once that cannot be put off."""
        if (ahead := self._ahead) is None:
            return
        limits, length = self._limits, max(ahead.distance - self._distance, 0.0)
        speed = self._speed if seen.held else max(seen.speed, 0.0)
        if not seen.held:
            limits = limits._replace(braking=min(limits.braking, seen.braking))
        pace = Pace(speed, self._acceleration if speed > limits.creep or seen.held else 0.0)
        if _is_pressing(pace, ahead.speed, length - 2 * speed * dt, limits) or is_steady(
            self._waypoints[self._next - 1], ahead
        ):
            self._span = Span.of(
                time, self._distance, unhurried(length, pace, ahead.pace, limits.jerk), limits
            )

    def _run_free(self, dt: float, target: float, keyed: float) -> None:
        """Goes at the target speed, whose keys change it by `keyed` m/s²."""
        limits, speed, short = self._limits, self._speed, target - self._speed
        if self._ahead is None and (self._held or self.itinerary.marks) and self._halts(dt, target):
            return
        rate = limits.acceleration if short * speed >= 0 else limits.braking
        if 0 < abs(keyed) < MAX_KEYED * limits.acceleration:
            acceleration = within(short / dt, max(rate, abs(keyed)))
        else:
            # This is the most from which whole steps of letting off end at the target speed.
            step = limits.jerk * dt
            most = min(rate, sqrt(step * step / 4 + 2 * limits.jerk * abs(short)) - step / 2)
            acceleration = self._acceleration + within(within(short / dt, most) - self._acceleration, step)
            if not short:
                acceleration = 0.0
        self._speed, self._acceleration = speed + acceleration * dt, acceleration
        self._distance += (speed + self._speed) / 2 * dt

    def _halts(self, dt: float, target: float) -> bool:
        """Eases to a stop at an end of an open line, for as long as the target speed would take it past."""
        limits, time = self._limits, self._time
        if self._halt and target * self._halt[1] < self._speed * self._halt[1]:
            self._halt = None
        elif self._halt and not self._held:  # One that was held up on the way must not stop short.
            span, way = self._halt
            is_behind = span.at(time)[0] - self._distance * way > HELD_UP * limits.size
            self._halt = None if is_behind and self.attitude is None else self._halt
        if not self._halt:
            way, (first, last) = copysign(1.0, self._speed or target), self.itinerary.legs[self._leg].ends
            room = max(last - self._distance if way > 0 else self._distance - first, 0.0)
            pace = Pace(self._speed * way, self._acceleration * way)
            if not _is_pressing(pace, 0.0, room - pace.speed * dt, limits):
                return False
            # With too little room, it runs on past the end.
            room = max(room, pace.speed**2 / (2 * FIRM * limits.braking)) if pace.speed else 0.0
            stretch = unhurried(room, pace, Pace(0.0), limits.jerk)
            self._halt = Span.of(time - dt, self._distance * way, stretch, limits), way
        span, way = self._halt
        self._distance, self._speed, self._acceleration = (each * way for each in span.at(time))
        return True

    def _chase(self, dt: float, seen: Progress) -> Setpoint:
        """The setpoint for a follower that has to get there by itself."""
        limits, ahead, span = self._limits, self._ahead, self._span
        if self._time <= self._leaves and self._waypoints[self._next - 1].mark.stops:
            return self._setpoint(0.0, 0.0, None, held=False)
        if not (span and ahead):
            return self._setpoint(self._speed, inf, None, held=False)
        room = ahead.distance - seen.distance
        before = span.at(self._time - dt)[0]
        wanted = (self._distance - before) / dt + limits.gain * (before - seen.distance)
        most = inf
        if ahead.mark.set_speed is not None:
            most = sqrt(ahead.speed**2 + 2 * seen.braking * max(room, 0.0))
            wanted = min(wanted, max(most, self._speed))
        if ahead.mark.stops and room < ARRIVED * limits.size:
            wanted = 0.0
        elif self._time > span.end:
            wanted = max(wanted, limits.creep)
        due = None
        if ahead.time is not None and self._time < ahead.time:
            due = Due(ahead.distance, ahead.time, span.top_speed, ahead.mark.set_speed)
        return self._setpoint(
            max(wanted, 0.0), min(room, limits.size) if ahead.mark.stops else inf, due, held=False
        )

    def _setpoint(self, wanted: float, room: float, due: Due | None, held: bool) -> Setpoint:
        heading = turn = drift = 0.0
        if self.attitude and (held or self.itinerary.marks):
            heading, drift = self.attitude.at(self._leg, self._distance)
        if self.attitude and held:
            step = PROBE * self._limits.size
            turn = remainder(self.attitude.at(self._leg, self._distance + step)[0] - heading, tau) / step
            self._flipped = cos(drift) < 0
        return Setpoint(
            self._leg,
            self._flipped,
            self._distance,
            self._speed,
            self._acceleration,
            heading,
            turn,
            drift,
            wanted if self.itinerary.marks else None,
            room if room < self._limits.size else inf,
            due,
        )


def _is_pressing(pace: Pace, speed: float, room: float, limits: MotionLimits) -> bool:
    """Whether an easy change to a speed takes all of the room, once the present acceleration is let off."""
    letting_off = abs(pace.acceleration) / limits.jerk
    settled = pace.speed + pace.acceleration * letting_off / 2
    changing = limits.time_for(speed - settled) + SHORTEST_RAMP / 2
    return settled * letting_off + (settled + speed) / 2 * changing >= room
