"""Which way a vehicle's body points at each place of its itinerary."""

from bisect import bisect_right
from math import cos, exp, pi, radians, remainder, tau
from typing import NamedTuple

from ...filters import fade_out
from ..tolerances import TINY
from .itinerary import Itinerary, Leg

FULL_DRIFT = radians(5)  # from this drift on, the angle is exact and the rear wheels no longer trail
LEAD_IN = 5.0  # wheelbases, for each quarter turn, to ease into the first mark's drift and out of the last's
LINE_UP = 3.0  # wheelbases over which it makes up a wrong heading after it changes to reverse


class DriftKey(NamedTuple):
    distance: float
    angle: float
    trails: float  # 1 where the rear wheels roll after the anchor, and 0 where the angle decides alone
    slope: float = 0.0  # rad by which the angle grows in a metre

    @classmethod
    def of(cls, distance: float, angle: float) -> "DriftKey":
        return cls(distance, angle, max(1 - abs(remainder(angle, pi)) / FULL_DRIFT, 0.0))


class Attitude:
    """Without drift, the body trails its anchor so that the rear wheels do not slip. That is a tractrix."""

    is_constant = True

    def __init__(self, itinerary: Itinerary, arm: float, wheelbase: float) -> None:
        """The anchor is `arm` metres ahead of the point that the vehicle turns about."""
        self._legs, self.arm, self._wheelbase = itinerary.legs, arm, wheelbase
        placed = zip(itinerary.distances, itinerary.marks, strict=True)
        keys = [DriftKey.of(distance, mark.drift) for distance, mark in placed] or [DriftKey.of(0.0, 0.0)]
        self._is_tracked = any(mark.drift and mark.after is not None for mark in itinerary.marks)
        if self._is_tracked:
            keys = _tracked(keys)
        first, last = keys[0], keys[-1]
        rolling = round(last.angle / pi) * pi
        self._keys = [
            DriftKey.of(max(first.distance - self._lead(first.angle), 0.0), 0.0),
            *keys,
            DriftKey.of(last.distance + self._lead(last.angle - rolling), rolling),
        ]
        self._distances = [key.distance for key in self._keys]
        # For each leg, the radians by which the body arrives off the heading that the leg needs.
        self.mismatches = [0.0]
        for number, leg in enumerate(self._legs[1:]):
            arrives = self.at(number, leg.distance)[0]
            self.mismatches.append(remainder(arrives - self._ideal(leg, leg.distance)[0], tau))

    def at(self, number: int, distance: float) -> tuple[float, float]:
        """The heading anticlockwise from +X, and the drift, on a leg."""
        leg, mismatch = self._legs[number], self.mismatches[number]
        heading, drift = self._ideal(leg, distance)
        if not mismatch:
            return heading, drift
        gone = max(distance - leg.distance, 0.0)
        if leg.direction > 0 and self.arm:
            return heading + mismatch * exp(-gone / self.arm), drift  # a trailing body does this by itself
        end = self._legs[number + 1].distance if number + 1 < len(self._legs) else leg.ends[1]
        room = min(LINE_UP * self._wheelbase, end - leg.distance)
        return heading + mismatch * (1 - _eased(gone / (room + TINY))), drift

    def drift_at(self, distance: float) -> tuple[float, float]:
        """The `angle` and `trails` of the keys, eased to a place."""
        index = bisect_right(self._distances, distance, 1, len(self._keys) - 1)
        (first, angle, trails, slope), (last, next_angle, next_trails, next_slope) = self._keys[
            index - 1 : index + 1
        ]
        if angle == next_angle:
            return angle, trails
        gone = min(max((distance - first) / (last - first + TINY), 0.0), 1.0)
        # Between marks it is a quintic, since a cubic would begin and end with a step in the acceleration.
        share = _eased(gone) if self._is_tracked else 1 - fade_out(1.0, 0.0, 0.0, gone)[0]
        swing = (last - first) * gone * (1 - gone) * (slope * (1 - gone) - next_slope * gone)
        return angle + (next_angle - angle) * share + swing, trails + (next_trails - trails) * share

    def _ideal(self, leg: Leg, distance: float) -> tuple[float, float]:
        drift, trails = self.drift_at(distance)
        route, arc_length = leg.route, leg.arc_length_at(distance)
        heading = route.value(route.headings, arc_length) + drift
        if not trails:
            return heading, drift
        lag = route.lag(self.arm, arc_length)
        if drift:
            spun = route.reversed.lag(self.arm, route.length - arc_length)
            lag += (spun - lag) * (1 - cos(drift)) / 2
        return heading - lag * trails, drift

    def _lead(self, angle: float) -> float:
        return LEAD_IN * self._wheelbase * max(abs(angle) / (pi / 2), 1.0)


def _tracked(keys: list[DriftKey]) -> list[DriftKey]:
    """Keys that sample a target's heading. The body follows them exactly, and does not pause at each."""
    around = zip([keys[0], *keys], keys, [*keys[1:], keys[-1]], strict=False)
    return [
        key._replace(
            trails=0.0, slope=(after.angle - before.angle) / (after.distance - before.distance + TINY)
        )
        for before, key, after in around
    ]


def _eased(share: float) -> float:
    return 0.0 if share <= 0 else 1.0 if share >= 1 else share * share * (3 - 2 * share)
