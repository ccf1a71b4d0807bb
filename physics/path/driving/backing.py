"""Reverses a combination so that its last trailer runs along a route."""

from math import cos, radians, remainder, sin, tan, tau

import numpy as np

from ...arrays import Floats
from ...filters import blur_twice, fade_out
from ...snapshot import Stateful
from ...vectors import within
from ..route import Route
from ..tolerances import TINY
from .combination import Combination
from .guide import Pose2D

JOIN = 3.5  # spans of the combination, in which it comes onto the line from wherever it stands
ROOM_USED = 0.8  # of what is left of the line, if that is less
FORESIGHT = 0.3  # spans; the deviation of the Gaussian over which a hitch winds up for a bend
MAX_ANGLE = radians(55)  # of a hitch; it plans and steers for no more
HOLDS = 0.75  # of the hitch angle from which full lock could no longer straighten the trailer
CLOSING = 2.0  # 1/spans; the triple pole with which it closes an offset
EXACT_FORESIGHT, EXACT_CLOSING = 0.07, 4.0  # the same two, on a line that was planned for the combination
FASTEST = 1.3  # 1/s; that pole times the speed, beyond which tyres and steering lag too much
SLIP_REACH = 0.3  # spans over which it averages how far the trailer slips sideways


class Backing(Stateful):
    """A plan that starts from the combination as it stands, and eases onto the route.

    The trailer leads by its pivot. Its curvature decides the angle of its hitch, and so the curvature of the
    body ahead, up to the tractor.
    """

    def __init__(
        self, combination: Combination, route: Route, arc_length: float, tightest: float, on_line: bool
    ) -> None:
        """`tightest` is the tractor's greatest curvature. With `on_line`, it will be put on the route."""
        self._combination, self._route, self._start, self._tightest = combination, route, arc_length, tightest
        self._length = (
            JOIN * combination.span
            if route.closed
            else min(JOIN * combination.span, max(ROOM_USED * arc_length, combination.span / 4))
        )
        self._slip = 0.0  # rad by which the trailer's course is to the left of its heading
        self._tail = combination.tail
        self._limits = hitch_limits(combination, tightest)
        self._bends = blur_twice(
            route.curvatures,
            (EXACT_FORESIGHT if route.is_exact else FORESIGHT) * combination.span / route.spacing,
            lambda row, count: np.pad(row, count, "wrap" if route.closed else "edge"),
        )
        # The trailer turns as the hitch lets it, so its heading is off the route's while that winds up.
        lacking = (self._bends - route.curvatures) * route.spacing
        self._headings = route.headings + lacking.cumsum() - lacking / 2
        # A hitch behind an axle swings out at once, so its angle may follow the bend that much later.
        self._delay = sum(link.overhang for link in combination.links)
        self._ahead, self._beside, self._twists = 0.0, (0.0, 0.0, 0.0), [0.0] * len(combination.links)
        if not on_line:
            x, y, heading = route.smoothly_at(arc_length)
            (dx, dy), last = (self._tail[0] - x, self._tail[1] - y), combination.links[-1]
            bend = tan(last.hitch.angle) / (last.length + last.overhang) - route.value(
                self._bends, arc_length
            )
            self._ahead = dx * cos(heading) + dy * sin(heading)
            self._beside = (
                dy * cos(heading) - dx * sin(heading),
                -remainder(combination.headings[-1] - self._spline(self._headings, arc_length), tau)
                * self._length,
                bend * self._length**2,
            )
            planned = self.at(arc_length)[1]
            self._twists = [
                link.hitch.angle - own for link, own in zip(combination.links, planned, strict=True)
            ]

    def at(self, arc_length: float) -> tuple[Pose2D, list[float]]:
        """The last trailer's pivot, and the angle of each hitch, when it has come to this place."""
        route, earlier = self._route, arc_length + self._delay
        kept, left, slope, _ = self._joining(arc_length)
        x, y, heading = route.smoothly_at(arc_length)
        c, s, ahead = cos(heading), sin(heading), self._ahead * kept
        heading = self._spline(self._headings, arc_length)
        curvature, angles = self._spline(self._bends, earlier) + self._joining(earlier)[3], []
        for link, limit, twist in reversed(
            [*zip(self._combination.links, self._limits, self._twists, strict=True)]
        ):
            angle, curvature = link.steady(curvature)
            angles.append(within(angle, limit) + twist * kept)
        return Pose2D(x + ahead * c - left * s, y + ahead * s + left * c, heading + slope), angles[::-1]

    def _spline(self, samples: Floats, arc_length: float) -> float:
        """Reads between a route's samples smoothly, since a long combination turns a kink into a jolt."""
        route = self._route
        place = (
            arc_length % route.length if route.closed else min(max(arc_length, 0), route.length)
        ) / route.spacing
        index = min(max(round(place), 1), len(samples) - 2)
        (before, at, after), share = samples[index - 1 : index + 2].tolist(), place - index
        return at + (after - before) * share / 2 + (before - 2 * at + after) * (share * share + 0.25) / 2

    def _joining(self, arc_length: float) -> tuple[float, float, float, float]:
        """The share of the first error that is left, and the quintic offset with its slope and curvature."""
        length = self._length
        t = min(max((self._start - arc_length) / length, 0.0), 1.0)
        left, rate, bend = fade_out(*self._beside, t)
        return fade_out(1.0, 0.0, 0.0, t)[0], left, -rate / length, bend / length**2

    def curvature(self, arc_length: float, speed: float) -> float:
        """What the tractor's pivot must run on, to the left, for the trailer to keep to the plan.

        Each hitch is a servo whose input is the curvature of the body ahead. Going back by ds, its angle γ
        changes by (sin γ - κ (L + M cos γ)) / L × ds. Each is three times as quick as the loop round it.
        """
        combination, step = self._combination, self._route.spacing
        (x, y, heading), planned = self.at(arc_length)
        later, tail = self.at(arc_length - step)[1], combination.tail
        closing = EXACT_CLOSING if self._route.is_exact else CLOSING
        gain = min(closing / combination.span, FASTEST / (abs(speed) + TINY))
        offset = within((tail[1] - y) * cos(heading) - (tail[0] - x) * sin(heading), 1 / gain)
        own, dx, dy = combination.headings[-1], self._tail[0] - tail[0], self._tail[1] - tail[1]
        ahead, left = dx * cos(own) + dy * sin(own), dy * cos(own) - dx * sin(own)
        self._slip += (left - self._slip * abs(ahead)) / (SLIP_REACH * combination.span)
        self._tail = tail
        turned = remainder(own + self._slip - heading, tau)
        change = gain * turned - gain**2 / 3 * offset  # of the curvature that was planned
        curvature = 0.0
        for link, limit, due, next_due in reversed(
            [*zip(combination.links, self._limits, planned, later, strict=True)]
        ):
            length, overhang, angle = link.length, link.overhang, link.hitch.angle
            gain *= 3
            wanted = within(due + change * (length + overhang), limit)
            rate = (next_due - due) / step + gain * (wanted - angle)
            arm = length + overhang * cos(angle)
            curvature = (sin(angle) - rate * length) / arm
            change = curvature - sin(due) / (length + overhang * cos(due))
        return curvature


def hitch_limits(combination: Combination, tightest: float) -> list[float]:
    """The most that each hitch is steered to in reverse, given the tractor's greatest curvature."""
    limits = []
    for link in combination.links:
        limits.append(min(HOLDS * _steady_angle(link.length, link.overhang, tightest), MAX_ANGLE))
        tightest = tan(limits[-1]) / (link.length + max(link.overhang, 0.0))
    return limits


def _steady_angle(length: float, overhang: float, curvature: float) -> float:
    """The hitch angle that a curvature of the pivot ahead holds still: sin γ - Mκ cos γ = Lκ."""
    lever = overhang * curvature
    return float(np.arctan(lever) + np.arcsin(min(length * curvature / np.hypot(1.0, lever), 1.0)))
