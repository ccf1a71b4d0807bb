"""Walks a character along a line."""

from collections.abc import Sequence
from math import copysign, cos, hypot, inf, radians, sin, sqrt

from ..character import Character, CharacterControls
from ..character.leap import Leap
from ..character.tolerances import MAX_SPEED
from ..dynamics.rigid_body import RigidBody
from ..vectors import DOWN, UP
from .diagnosis import Diagnosis
from .follower import Arrival, Follower
from .log import Cause
from .route import Line
from .timing.marks import Mark
from .timing.setpoints import Progress
from .timing.span import MotionLimits
from .timing.speed_planner import SpeedPlanner
from .tolerances import ARRIVED, ON_PATH

LOOKAHEAD = 0.25  # radii; it walks toward the route's point this far ahead
PASSING_LOOKAHEAD = 4.0  # radii; the same while it passes someone, so that it does not shove them along
REJOINING = 0.5  # s after that over which the distance shrinks again
FOLDED = 0.6  # of that distance; if the point is nearer than this, the route has doubled back
HAIRPIN = radians(120)  # A route that turns by more than this before that point has doubled back too.
PATIENCE = 0.25  # s that it may stand against something before that is noted
ACCELERATION = 3.0  # m/s² with which it starts and stops at marks
CATCH_UP = 6.0  # 1/s; the speed that it adds for each metre that it is behind its marks
MAX_CATCH_UP = 2.0  # m/s; the most that it adds
CREEP = 0.05  # m/s; slower than this, it is as good as standing
RUN_UP = 8.0  # m/s² with which it gains the speed for a jump
LEVEL_CHECKS = 0.25  # s between two looks at which floor the line lies on
OTHER_FLOOR = 0.8  # of its height; a floor that is this far above or below its feet is another one


class PathWalker(Follower):
    top_speed = MAX_SPEED

    def __init__(
        self,
        character: Character,
        lines: Sequence[Line],
        heading: float | None,
        direction: float = 1.0,
        arrival: Arrival | None = None,
        marks: Sequence[Mark] = (),
        smoothing: float = 0.0,
    ) -> None:
        """`heading` is the way that it faces, anticlockwise from +X, or None if that does not matter."""
        size = 2 * character.spec.radius
        super().__init__(
            lines, character.position, heading, direction, size, 0.0, arrival, marks, False, smoothing
        )
        self.planner = SpeedPlanner(
            self.itinerary, MotionLimits(size, ACCELERATION, ACCELERATION, CREEP, CATCH_UP), None
        )
        self.diagnosis = Diagnosis(self, PATIENCE)
        self._character = character
        self._next_check = 0.0
        self._gave_way_at = -inf  # s
        self._may_stray = False
        self.unfinished = 0.0  # m that it still had to walk in the last step, on an open line
        self.last_move = (0.0, 0.0)  # m/s that it asked for in the last step
        self._jumps = [number for number, mark in enumerate(self.itinerary.marks) if mark.jump]
        self._leap: Leap | None = None  # the next of those, or the one that it is in the middle of
        self._is_leaping = False

    def command(self, dt: float, own: CharacterControls) -> CharacterControls:
        character, before = self._character, hypot(*self.last_move)
        x, y = self.move(dt, self.target_speed, own.move)
        if controls := self._jump(dt):
            self.last_move = controls.move
            return controls
        # It gains speed no faster than it can, but turns and stops as the line asks.
        speed = hypot(x, y)
        share = min((before + character.spec.acceleration * dt) / speed, 1.0) if speed else 1.0
        if speed and (needed := self._run_up()) > speed * share:
            share = needed / speed
        self.last_move = (x * share, y * share)
        character.run_at(self.last_move)
        return CharacterControls(self.last_move, own.jump, own.crouch)

    def _run_up(self) -> float:
        """The speed from which it gains that of the next jump, a little before the edge."""
        if not (self._leap and self._jumps):
            return 0.0
        left = self.itinerary.distances[self._jumps[0]] - self.distance
        left -= self.size / 2 + self._character.spec.coyote_time * self._leap.speed
        return sqrt(max(self._leap.speed**2 - 2 * RUN_UP * max(left, 0.0), 0.0))

    def _jump(self, dt: float) -> CharacterControls | None:
        """The controls of a jump between two marks, from its take-off until it has landed."""
        if self._is_leaping and self._leap and self._leap.is_over:
            self._leap, self._is_leaping, self._jumps = None, False, self._jumps[1:]
        if not self._jumps:
            return None
        character, (mark, after) = self._character, self.itinerary.marks[self._jumps[0] :][:2]
        self._leap = self._leap or Leap(character, mark.point, after.point, mark.jump)
        left = self.itinerary.distances[self._jumps[0]] - self.distance
        is_waiting = mark.stops and len(self.planner.scorer.passages) <= self._jumps[0]
        if not self._is_leaping and not is_waiting and 0 < hypot(*self.last_move) * dt >= left:
            self._leap, self._is_leaping = Leap(character, character.position, after.point, mark.jump), True
            controls = self._leap.controls(dt)
            character.run_at(controls.move)
            return controls
        return self._leap.controls(dt) if self._is_leaping else None

    def move(self, dt: float, target_speed: float, keyed: tuple[float, float]) -> tuple[float, float]:
        """The `move` for the next step, with the user's own added."""
        before = self.point
        self._track(self._character.position, dt)
        x, y, _ = self.point
        self._watch_ground()
        moved_x, moved_y, heading = (x - before[0]) / dt, (y - before[1]) / dt, self.place.heading
        along = (moved_x * cos(heading) + moved_y * sin(heading)) * self.leg.direction
        seen = Progress(self.point, self.distance, self.place.offset, along, target_speed, 2 * ACCELERATION)
        setpoint = self._take_setpoint(dt, seen)
        if setpoint.wanted is not None:
            target_speed = (
                min(setpoint.wanted, setpoint.speed + MAX_CATCH_UP, max(setpoint.room, 0.0) / dt)
                * self.leg.direction
            )
        self.unfinished = self.left(target_speed) if target_speed and not self.route.closed else 0.0
        passing = self._passing()
        radius, sign = self._character.spec.radius, copysign(1.0, target_speed)
        px, py = self._aim(sign * LOOKAHEAD * radius + target_speed * dt)
        further = sign * min(passing * PASSING_LOOKAHEAD * radius, self.left(sign)) if target_speed else 0.0
        px, py = px + further * cos(self.place.heading), py + further * sin(self.place.heading)
        distance = hypot(px - x, py - y)
        if distance < ARRIVED * self.size:
            return keyed
        speed = min(abs(target_speed), distance / dt)
        u, v, _ = self.path_frame.turned((px - x, py - y, 0.0)) if self.path_frame else (px - x, py - y, 0.0)
        progress = abs(along) if self.has_joined else hypot(moved_x, moved_y)
        if not self._is_leaping:  # A jump onto a ledge slides up its side.
            self.diagnosis.watch_speed(speed, progress, dt, True, self._in_the_way(u, v))
        # It goes round people, and cuts off the tip of a hairpin, on purpose.
        self._may_stray = self.astray > ON_PATH and (self._may_stray or passing > 0 or self._is_in_hairpin())
        if not (self._may_stray or self._is_leaping):
            self.diagnosis.watch_line(lambda: Cause.KEYED if any(keyed) else Cause.PUSHED)
        return keyed[0] + u * speed / distance, keyed[1] + v * speed / distance

    def _on_route(self, arc_length: float) -> float:
        return arc_length if self.route.closed else min(max(arc_length, 0.0), self.route.length)

    def _passing(self) -> float:
        """It is 1 while the character gives way to another, and then fades to 0."""
        if self._character.gives_way_to:
            self._gave_way_at = self.time
        return max(1 - (self.time - self._gave_way_at) / REJOINING, 0.0)

    def _is_in_hairpin(self) -> bool:
        before, after = (self.route.at(self.place.arc_length + side * self.size / 2) for side in (-1, 1))
        return cos(after[2] - before[2]) < cos(HAIRPIN)

    def _aim(self, reach: float) -> tuple[float, float]:
        """The route's point that far on. Where the route doubles back, its place moves to the way back."""
        route, (x, y, _) = self.route, self.point
        arc_length = self._on_route(self.place.arc_length)
        goal = self._on_route(arc_length + reach)
        px, py, heading = route.at(goal)
        is_near = goal == arc_length + reach and hypot(px - x, py - y) < FOLDED * abs(reach)
        if is_near or (cos(heading - self.place.heading) < cos(HAIRPIN) and self.astray < self.size):
            self.place = route.locate(x, y, self._on_route(goal + reach), 0.0)
            px, py, _ = route.at(self._on_route(goal + 2 * reach))
        return px, py

    def _in_the_way(self, x: float, y: float) -> object:
        """Whom it gives way to, who may press it against a wall, or else what most opposes this move."""
        if person := self._character.gives_way_to:
            return person
        against = [(-hit.normal[0] * x - hit.normal[1] * y, hit.collider) for hit in self._character.contacts]
        push, collider = max(against, key=lambda pair: pair[0], default=(0.0, None))
        if collider is None or push <= 0:
            return None
        return collider.data.owner if isinstance(collider.data, RigidBody) else collider

    def _watch_ground(self) -> None:
        character, height = self._character, self._character.spec.height
        ground = self.diagnosis.footing.collider if character.grounded else None
        if character.grounded and (ground is None or self.time >= self._next_check):
            self._next_check = self.time + LEVEL_CHECKS
            x, y, feet = character.position
            underfoot = character.world.raycast((x, y, feet + self.size), DOWN, height)
            ground = underfoot.collider if underfoot else ground
            self._watch_level()
        self.diagnosis.watch_fall(ground, height)

    def _watch_level(self) -> None:
        """Logs a line that lies on another floor, with headroom. A line in mid-air is no fault."""
        world, height = self._character.world, self._character.spec.height
        x, y, feet = self._character.position
        level = self.line_height + (self.path_frame.shift[2] if self.path_frame else 0.0)
        if abs(level - feet) < OTHER_FLOOR * height or self.astray > self.size:
            return
        floor = world.raycast((x, y, level + self.size / 2), DOWN, height)
        if floor and abs(floor.point[2] - feet) > OTHER_FLOOR * height:
            above = world.raycast((x, y, level + self.size / 2), UP, OTHER_FLOOR * height)
            if not above:
                self.diagnosis.note(Cause.OTHER_LEVEL, abs(floor.point[2] - feet), floor.collider)
