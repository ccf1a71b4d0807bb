"""Works out why a driver misses its line or its speed."""

from math import degrees, inf, radians

from ...collision import Collider
from ...vehicle import Vehicle
from ...vehicle.vehicle import hitches_behind
from ..diagnosis import Diagnosis
from ..follower import Follower
from ..log import Cause
from ..tolerances import ON_PATH, ON_SPEED
from .speed_profile import SpeedProfile
from .vehicle_model import VehicleModel
from .vehicle_state import VehicleState

PATIENCE = 1.0  # s that it may be off its speed before that is logged
NEAR_LOCK = 0.75  # of its tightest curvature; leaving the line in a bend this tight is the bend's fault
SCRUB = radians(1)  # by which a guided vehicle may need more than its lock, unnoticed
SHAKEN = 1.5  # s for a car; leaving the line this soon after a hit is the fault of the hit
DEEP_FALL = 3.0  # wheelbases; a shorter drop is a jump
AIR_SPEED, AIR_SHARE = 1.0, 0.1  # m/s, and a share of its speed; a flight that changes it by both looks wrong


class DrivingDiagnosis(Diagnosis):
    def __init__(self, follower: Follower, vehicle: Vehicle, model: VehicleModel) -> None:
        super().__init__(follower, PATIENCE)
        self._vehicle, self._model = vehicle, model
        self._knocker: object = None  # the other body that it last touched
        self._knocked_at = -inf
        self._take_off_speed = inf  # m/s when a guided vehicle last had a tyre on the ground

    def watch_ground(self) -> None:
        hits = (wheel.hit.collider for wheel in self._vehicle.wheels if wheel.hit)
        self.watch_fall(next(hits, None), DEEP_FALL * self._follower.size)

    def watch_guided(self, past_lock: float, speed: float, airborne: bool) -> None:
        """A guided vehicle is on its route, which leaves the drawn line only to round a corner."""
        self.watch_line(lambda: Cause.TIGHT_BEND)
        if past_lock > SCRUB:
            self.note(Cause.PAST_LOCK, degrees(past_lock))
        if not airborne:
            self._take_off_speed = abs(speed)
        change = abs(abs(speed) - self._take_off_speed)
        if change > max(AIR_SPEED, AIR_SHARE * self._take_off_speed):
            self.note(Cause.SPEED_IN_AIR, change)

    def watch_steering(self, state: VehicleState, alone: bool, at_grip: bool) -> None:
        """`alone` says that the user does not steer too, and `at_grip` that the front tyres give no more."""
        if (obstacle := self._vehicle.obstacle) and not isinstance(obstacle, Collider):
            self._knocker, self._knocked_at = obstacle, self._follower.time
        if not self._follower.reaction.has_given_up:
            self.watch_line(lambda: self._why_astray(state, at_grip) if alone else Cause.KEYED, self._knocker)

    def watch_pedals(
        self,
        asked: float,
        wanted: float,
        speed: float,
        steady: bool,
        timed: bool,
        bends: SpeedProfile,
        dt: float,
    ) -> None:
        """The driver was `asked` for one speed, and `wanted` as much of it as the bends allow.

        A miss counts only if the wish is `steady`: it does not jump, and no key works against it. On the way
        to a `timed` mark, only the time there counts.
        """
        follower = self._follower
        steady = steady and follower.has_joined and self._strayed_by is not Cause.KNOCKED
        held_back = abs(wanted) < abs(asked) * (1 - ON_SPEED)
        self.watch_speed(wanted, speed, dt, held_back or timed or not steady, self._obstacle_now())
        at_limit = wanted and abs(wanted) * (1 - ON_SPEED) < abs(speed) < abs(asked) * (1 - ON_SPEED)
        in_bend = follower.has_joined and not (timed or bends.is_stopping(follower.place.arc_length, asked))
        if held_back and at_limit and in_bend:
            self.note(Cause.BEND, abs(asked - speed))

    def _obstacle_now(self) -> object:
        """What the vehicle or any of its trailers presses on, other than each other."""
        members = [self._vehicle, *(hitch.trailer for hitch in hitches_behind(self._vehicle))]
        return next((each.obstacle for each in members if each.obstacle not in (None, *members)), None)

    def _why_astray(self, state: VehicleState, at_grip: bool) -> Cause:
        follower, model = self._follower, self._model
        if follower.time - self._knocked_at < SHAKEN * model.froude_scale:
            return Cause.KNOCKED
        if state.airborne:
            return Cause.AIRBORNE
        route, arc_length = follower.route, follower.place.arc_length
        tightest = max(abs(route.bend(arc_length + step * model.wheelbase / 2)) for step in range(-4, 5))
        cuts_corner = abs(route.value(route.cuts, arc_length)) > ON_PATH / 2
        if cuts_corner or tightest * model.turning_radius > NEAR_LOCK:
            return Cause.TIGHT_BEND
        sliding = at_grip or any(wheel.sliding for wheel in self._vehicle.wheels)
        return Cause.NO_GRIP if sliding else Cause.PUSHED
