"""Steers so that the middle of the front axle runs along a route."""

from functools import cached_property
from math import acos, asin, atan, atan2, copysign, cos, hypot, remainder, sin, tau

from ...arrays import Floats
from ...snapshot import Stateful
from ...vectors import within
from ...vehicle.wheels.tyre import Tyre
from ..route import Place, Route
from ..tolerances import ON_PATH, TINY
from .vehicle_model import VehicleModel
from .vehicle_state import VehicleState

NEAREST_AIM = 0.35  # wheelbases; it closes an offset over this distance, plus what it covers in `AIM_TIME`
AIM_TIME = 0.25  # s for a car
DAMPING = 6.0  # 1/s for a car; sideways acceleration against each m/s of drift from the wanted course
GRIP_ASKED = 0.97  # of the front tyres' peak, at most
WIDE_TURN = 1.6  # it comes onto the line on a circle this many times its tightest
TRIM_REACH = 3.0  # aiming distances over which it learns the steering that a steady offset calls for
REVERSE_AIM = 0.6  # of the forward aiming distance, in reverse
RETURN = 0.35  # 1/wheelbases; how fast it closes an offset in reverse
PARKING_RETURN = 1.6  # likewise, when it has marks to meet and so must be straight in a short way
MAX_TRIM = 0.1  # rad; the most steering that it learns for a steady offset
TURN_TIME = 0.25  # s for a car; the quickest from straight to full lock


class SteeringController(Stateful):
    def __init__(self, route: Route, model: VehicleModel, parks: bool, angle: float | None) -> None:
        """`angle` is that of the front axle now, or None at the start, where it may be any."""
        self._route, self._model, self.angle = route, model, angle
        self._return = PARKING_RETURN if parks else RETURN
        self._trim = 0.0
        self._at_lock = self.at_grip = False
        self.turning_in = False  # whether it is far off its course, and turning toward it
        self.lined_up = False  # whether it points so that it can stay on the route

    def steer(self, place: Place, state: VehicleState, backward: bool, alone: bool, dt: float) -> float:
        """The angle for the front axle, to the left. `alone` says that the user adds no steering."""
        model, speed = self._model, abs(state.forward)
        aim = NEAREST_AIM * model.wheelbase + AIM_TIME * model.froude_scale * hypot(speed, state.left)
        learns = alone and abs(place.offset) < 2 * ON_PATH and not (self._at_lock or self.at_grip)
        wanted = (self._backward if backward else self._forward)(place, state, aim, speed * dt, learns)
        # Turned past the slip at which it grips best, a tyre only scrubs.
        course = atan2(state.left * (-1 if backward else 1), speed + TINY) * min(speed / model.front.crawl, 1)
        reach = slip_angle(model.front, state, state.grip * model.front.spec.grip)
        reach += model.lock * max(1 - speed / model.front.crawl, 0.0)
        angle = course + within(wanted - course, reach)
        self.at_grip, self._at_lock = abs(wanted - course) > reach, abs(angle) > model.lock
        return self._turn_to(angle, dt)

    def take_over(self, angle: float, askew: float, dt: float) -> float:
        """Turns toward an angle that was worked out elsewhere, for a body that is `askew` to the route."""
        self.turning_in = self.at_grip = False
        self.lined_up = abs(askew) * self._model.wheelbase < ON_PATH
        return self._turn_to(angle, dt)

    def back_along(self, route: Route, place: Place, state: VehicleState, dt: float) -> float:
        """Reverses by the rear axle's own exact route: its bend, and a double pole that closes an offset."""
        model, bend = self._model, route.value(route.curvatures, place.arc_length)
        pole = 1 / (NEAREST_AIM * model.wheelbase + 2 * AIM_TIME * model.froude_scale * abs(state.forward))
        wanted = state.forward**2 * bend - state.tilt
        slip = slip_angle(model.rear, state, wanted)
        askew = remainder(state.heading + slip - place.heading, tau)
        angle = atan(model.wheelbase * (bend + pole * (2 * askew - within(pole * place.offset, 1.0))))
        slip -= slip_angle(model.front, state, wanted - model.scrub * state.gravity * bend)
        return self.take_over(angle + slip, askew, dt)

    def _turn_to(self, angle: float, dt: float) -> float:
        model = self._model
        angle = within(angle, model.lock)
        if self.angle is not None:
            angle = self.angle + within(
                angle - self.angle, model.lock * dt / (TURN_TIME * model.froude_scale)
            )
        self.angle = angle
        return angle

    def _approach(self, place: Place, state: VehicleState, aim: float, direction: float) -> float:
        """The angle at which to head for the route: gentle when near, and never too steep to turn onto it."""
        model, offset = self._model, abs(place.offset)
        holds = min(state.grip * model.grip, state.grip * model.tipping) + TINY
        radius = WIDE_TURN * max(model.turning_radius, state.forward**2 / holds)
        angle = min(offset / aim, acos(max(1 - offset / radius, 0.0)))
        if not self._route.closed:
            before = -place.arc_length if direction > 0 else place.arc_length - self._route.length
            angle = min(angle, atan2(offset, max(before - 2 * radius, 0.0)))
        return -copysign(angle, place.offset)

    def _forward(self, place: Place, state: VehicleState, aim: float, stride: float, learns: bool) -> float:
        """Points the wheels along the wanted course, plus the slip that gives the wanted acceleration."""
        model, speed = self._model, hypot(state.forward, state.left)
        course = remainder(place.heading + self._approach(place, state, aim, 1) - state.heading, tau)
        self.turning_in = abs(course) > model.lock
        self.lined_up = abs(course) * aim < ON_PATH
        if abs(course) > tau / 4:
            return course
        drift = state.left * cos(course) - state.forward * sin(course)
        if state.forward > model.creep:  # in a bend, the body points off the course that its nose holds
            self.lined_up = self.lined_up or abs(drift) * aim < ON_PATH * speed
        bend = self._route.bend(place.arc_length + stride)
        bend /= max(1 - bend * place.offset, 1.0)
        wanted = (
            (speed * speed + model.scrub * state.gravity) * bend
            - state.tilt
            - DAMPING / model.froude_scale * drift
        )
        if learns:
            self._trim = within(self._trim - place.offset * stride / (TRIM_REACH * aim) ** 2, MAX_TRIM)
        return course + slip_angle(model.front, state, wanted) + self._trim

    def _backward(
        self, place: Place, state: VehicleState, aim: float, _stride: float, _learns: bool
    ) -> float:
        """The tail leads, so it is held where it would trail if the route were driven forward.

        With θ the front's course and ψ the body's heading, both less their ideal, and e the offset, going
        back gives e' = -θ and ψ' = (ψ - θ) / L. Feeding back θ = kψ - pqL·e puts the poles at -p and -q
        for k = (1 + pL)(1 + qL). A wrong heading costs an offset of ψL at least; a slow q keeps near that.
        """
        model, route, speed = self._model, self._route, abs(state.forward)
        lag, bend = route.value(self._trailing, place.arc_length), route.bend(place.arc_length)
        if not route.closed and not 0 <= place.arc_length <= route.length:
            lag *= max(
                1 - abs(place.arc_length - min(max(place.arc_length, 0.0), route.length)) / model.wheelbase,
                0.0,
            )
        arm, aim = model.wheelbase / cos(lag), aim * REVERSE_AIM
        gain = (1 + arm / aim) * (1 + self._return)
        wanted = speed * speed * bend - state.tilt
        ideal = place.heading - lag - slip_angle(model.rear, state, wanted)
        self.lined_up = abs(remainder(state.heading - ideal, tau)) * arm < ON_PATH / 4
        swing = remainder(
            state.heading - ideal + self._approach(place, state, gain * aim / self._return, -1), tau
        )
        course = remainder(ideal + lag - state.heading, tau) + slip_angle(model.rear, state, wanted)
        self.turning_in = abs(swing) > model.lock
        if self.turning_in:
            return copysign(tau / 4, swing)
        return (
            course
            + gain * swing
            - slip_angle(model.front, state, wanted - model.scrub * state.gravity * bend)
        )

    @cached_property
    def _trailing(self) -> Floats:
        """At each sample, the angle by which a body that is towed along the route lags its heading."""
        model = self._model
        return self._route.lags(model.wheelbase, asin(min(model.wheelbase / model.turning_radius, 1.0)))


def slip_angle(tyre: Tyre, state: VehicleState, acceleration: float) -> float:
    """The slip angle at which a tyre gives its share of a sideways acceleration."""
    share = min(abs(acceleration) / (state.grip * tyre.spec.grip + TINY), GRIP_ASKED)
    return copysign(tyre.slip_for(share) * tyre.grip / tyre.spec.cornering_stiffness, acceleration)
