"""How fast a vehicle may go at each place of a route, and how fast it must to arrive on time."""

from math import ceil, copysign, inf, sqrt

import numpy as np

from ...arrays import Floats
from ..road_profile import RoadProfile
from ..route import Route
from ..tolerances import TINY
from .vehicle_model import VehicleModel

BRAKING = 0.6  # of the grip; what it plans to brake with on a straight
MIN_BRAKING = 0.1  # of that, which it counts on however hard it corners or steep the hill
MIN_HOLD = 0.2  # of the grip for bends, which it counts on however much its axles scrub
REVERSE_HOLD = 0.35  # of the grip for bends; going backward, a vehicle wants to swap ends
SLIPPERIEST = 0.02  # friction; it plans for at least this, or it would never set off
FLIGHT = 8.0  # wheelbases round a crest within which a bend makes it a hazard
SWERVE = 0.2  # wheelbases that the route must leave a straight line by there, for that in full
FASTEST = 1000.0  # m/s; stands in for no limit
FORECAST_SAMPLES = 300
BISECTIONS = 20


class SpeedProfile:
    """Speeds are held as their squares, which change evenly with distance under even braking."""

    is_constant = True

    def __init__(
        self,
        route: Route,
        model: VehicleModel,
        ground: RoadProfile,
        gravity: float,
        brakes: float,
        cornering: float | None,
    ) -> None:
        """`brakes` is in g. `cornering` is the share of grip for bends, or None not to slow for them."""
        self._route = route
        grip = np.maximum(ground.frictions, SLIPPERIEST) * model.grip
        self._braking = (np.minimum(grip, brakes) * gravity + TINY) * BRAKING
        self._downhill = -gravity * ground.slopes
        self._bends = np.full(len(grip), FASTEST**2)
        if cornering is not None:
            self._bends = np.clip(
                _bend_limits(route, model, ground, grip * cornering) * gravity, TINY, FASTEST**2
            )
        self._squares: dict[int, Floats] = {}
        self._stops: dict[int, float] = {}

    def limit(self, arc_length: float, direction: float) -> tuple[float, float]:
        """The most speed from which it can slow for all that lies ahead, and how fast that falls, in m/s²."""
        route, squares = self._route, self._profile(direction)
        here, before = (
            route.value(squares, arc_length),
            -arc_length if direction > 0 else arc_length - route.length,
        )
        if before > 0 and not route.closed:
            braking = self.braking(arc_length)
            return sqrt(here + 2 * braking * before), braking
        return sqrt(here), -route.gradient(squares, arc_length) * copysign(0.5, direction)

    def is_stopping(self, arc_length: float, direction: float) -> bool:
        """Whether the limit here is that of the route's end, not of a bend."""
        return not self._route.closed and (arc_length - self._stop_begins(direction)) * direction > 0

    def braking(self, arc_length: float) -> float:
        """The m/s² that it plans to brake with."""
        return self._route.value(self._braking, arc_length)

    def slowest_bend(self, arc_length: float, goal: float) -> float:
        """The lowest speed that any bend between two places allows."""
        first, last = sorted(round(each / self._route.spacing) for each in (arc_length, goal))
        indices = np.arange(first, min(last, first + len(self._bends)) + 1)
        square = self._bends.take(indices, mode="wrap" if self._route.closed else "clip").min()
        return sqrt(square * (1.0 if goal > arc_length else REVERSE_HOLD))

    def cruise(
        self,
        arc_length: float,
        goal: float,
        seconds: float,
        speed: float,
        gain: float,
        final: float | None = None,
    ) -> float:
        """The speed to hold, where bends allow, that reaches `goal` in the time, at no more than `final`.

        It counts on gaining `gain` m/s².
        """
        route, direction, distance = self._route, goal - arc_length, abs(goal - arc_length)
        count = min(ceil(distance / route.spacing), FORECAST_SAMPLES) + 1
        arc_lengths = np.linspace(arc_length, goal, count + 1)
        arc_lengths, gone = (
            arc_lengths % route.length if route.closed else arc_lengths,
            np.linspace(0.0, distance, count + 1),
        )
        squares = self._profile(direction)
        allowed = np.interp(arc_lengths / route.spacing, np.arange(len(squares)), squares)
        if final is not None:
            allowed = np.minimum(allowed, final**2 + 2 * self.braking(goal) * (distance - gone))
        speed = max(speed * copysign(1.0, direction), 0.0)
        slowest = speed**2 - 2 * self.braking(arc_length) * gone
        low, high = 0.0, FASTEST
        for _ in range(BISECTIONS):
            middle = (low + high) / 2
            capped = np.maximum(np.minimum(allowed, middle**2), slowest)
            capped[0] = speed**2
            speeds = np.sqrt(np.maximum(np.minimum.accumulate(capped - 2 * gain * gone) + 2 * gain * gone, 0))
            late = (2 * gone[1] / (speeds[1:] + speeds[:-1] + TINY)).sum() > seconds
            low, high = (middle, high) if late else (low, middle)
        return copysign(high, direction)

    def _stop_begins(self, direction: float) -> float:
        """The arc length from which the limit only falls, to the end."""
        step = 1 if direction > 0 else -1
        if step not in self._stops:
            rising = np.flatnonzero(np.diff(self._profile(direction)[::step]) >= 0)
            gone = (rising[-1] + 1) * self._route.spacing if len(rising) else -inf
            self._stops[step] = gone if step > 0 else self._route.length - gone
        return self._stops[step]

    def _profile(self, direction: float) -> Floats:
        step = 1 if direction > 0 else -1
        if step not in self._squares:
            self._squares[step] = self._braked(step)
        return self._squares[step]

    def _braked(self, step: int) -> Floats:
        """Works back from the end. Braking has only the grip that cornering leaves."""
        route = self._route
        columns = (self._bends * (1.0 if step > 0 else REVERSE_HOLD), self._braking, self._downhill * step)
        rows = list(zip(*(column[::-step].tolist() for column in columns), strict=True))
        square, squares = (FASTEST**2 if route.closed else 0.0), []
        for bend, braking, downhill in rows * (2 if route.closed else 1):
            square = min(square, bend)
            squares.append(square)
            spare = braking * sqrt(1 - (square / bend) ** 2) - downhill
            square += 2 * route.spacing * max(spare, MIN_BRAKING * braking)
        return np.array(squares[-len(rows) :])[::-step]


def _bend_limits(route: Route, model: VehicleModel, ground: RoadProfile, grip: Floats) -> Floats:
    """The square of the speed that each place can be taken at, over gravity.

    A bend of curvature κ needs v²κ less the banking's share of gravity, and a crest of curvature c leaves
    the tyres μ(g - v²c) to give it with. A crest with a straight after it is a jump, and limits nothing.
    """
    bends = np.abs(route.curvatures) + TINY
    holds = np.minimum(np.maximum(grip - model.scrub * bends, MIN_HOLD * grip), model.tipping)
    banked = np.maximum(holds + ground.banks * np.sign(route.curvatures), MIN_HOLD * holds)
    # How far the route turns from a straight line, within a flight either side of each place.
    reach = ceil(FLIGHT * model.wheelbase / route.spacing)
    turned = np.pad(bends, reach, "wrap" if route.closed else "constant").cumsum() * route.spacing
    swerve = (turned[2 * reach :] - turned[: -2 * reach]) * FLIGHT * model.wheelbase / 4
    return banked / (bends + holds * ground.crests * np.minimum(swerve / (SWERVE * model.wheelbase), 1.0))
