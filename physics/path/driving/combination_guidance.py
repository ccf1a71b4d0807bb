"""Guides a combination: the tractor as any vehicle, and each trailer by its heading."""

from itertools import pairwise
from math import atan2, hypot, remainder, tau

from ...vectors import Vec3
from ..timing.itinerary import Leg
from ..timing.setpoints import Setpoint
from ..tolerances import TINY
from .backing import Backing
from .combination import Combination, Link
from .guidance import Guidance
from .guide import Guide, Pose2D
from .vehicle_model import VehicleModel

SETTLING = 0.4  # s for a car, in which the tractor makes up for what slopes and lean do to the tail


class TrailerGuide(Guide):
    """Holds a trailer's heading, so that no bend swings or tips it. Its hitch holds its position."""

    def __init__(self, link: Link, model: VehicleModel) -> None:
        super().__init__(link.hitch.trailer, model, link.hitch.on_trailer)
        self._link = link

    def solve(self, dt: float) -> float:
        if not self.holds:
            return 0.0
        torque = self._twist() / dt
        self._residual = (0.0, 0.0, self._residual[2] + torque)
        return abs(torque) / self._link.length

    def solve_position(self) -> None:
        """Closes the hitch by moving the trailer alone, since the tractor's own guide has placed that."""
        if self.holds:
            joint = self._link.hitch.joint
            x, y, _ = joint.pair.first.point(joint.arms[0])
            self._target = Pose2D(x, y, self._target.heading)
            super().solve_position()

    def _unborne(self) -> tuple[float, float]:
        return -self._residual[2] / self._link.length, -self._borne[1]


class CombinationGuidance(Guidance):
    def __init__(self, combination: Combination, model: VehicleModel, anchor: Vec3) -> None:
        super().__init__(combination.vehicle, model, anchor)
        self.backing: Backing | None = None  # the plan, while the last trailer leads
        self._combination, self._arm = combination, combination.pivot[1] - anchor[1]
        self._trailers = [TrailerGuide(link, model) for link in combination.links]
        self.guides += self._trailers
        self._headings: list[float] = []  # the trailers' goals
        self._shortfall = (0.0, 0.0)  # m by which slopes make the combination differ from its plan view

    def place(self, leg: Leg, setpoint: Setpoint, heights: tuple[float, float]) -> None:
        super().place(leg, setpoint, heights)
        if self.backing:
            angles = self.backing.at(leg.arc_length_at(setpoint.distance))[1]
            for link, angle in zip(self._combination.links, angles, strict=True):
                link.hitch.line_up(angle)

    def follow(self, leg: Leg, setpoint: Setpoint, dt: float) -> float:
        combination, holds = self._combination, self.guide.holds
        before = self.guide.goal if holds else self.guide.placement
        if self.backing:
            self._learn_shortfall(dt / (SETTLING * self._model.froude_scale))
        elif not holds:
            self._headings = combination.headings[1:]
        angle = super().follow(leg, setpoint, dt)
        if not self.backing:
            self._headings = combination.trailing(before, self.guide.goal, self._headings, self._arm)
        for guide, heading in zip(self._trailers, self._headings, strict=True):
            guide.hold(guide.placement._replace(heading=heading), dt, 0.0, self.guide.demand)
        return angle

    def release(self) -> None:
        super().release()
        self.backing, self._shortfall = None, (0.0, 0.0)

    def _learn_shortfall(self, share: float) -> None:
        """On a slope a combination is shorter seen from above than the plan, which is flat, assumes."""
        combination, (x, y, _) = self._combination, self._combination.tail
        headings = combination.headings
        angles = [ahead - own for ahead, own in pairwise(headings)]
        flat, now = combination.led_by(Pose2D(x, y, headings[-1]), angles, self._arm)[0], self.guide.placement
        (dx, dy), share = self._shortfall, min(share, 1.0)
        self._shortfall = (dx + (now.x - flat.x - dx) * share, dy + (now.y - flat.y - dy) * share)

    def _on_line(self, leg: Leg, setpoint: Setpoint) -> tuple[Pose2D, float, Setpoint]:
        if not self.backing:
            return super()._on_line(leg, setpoint)
        plan, arc_length, step = self.backing, leg.arc_length_at(setpoint.distance), leg.route.spacing
        goal, self._headings = self._combination.led_by(*plan.at(arc_length), self._arm)
        later = self._combination.led_by(*plan.at(arc_length - step), self._arm)[0]
        # A setpoint's speed and turn go the way of its leg, which may be the way that the tractor faces.
        x, y = (goal.x - later.x) * leg.direction, (goal.y - later.y) * leg.direction
        turn = remainder(goal.heading - later.heading, tau) * leg.direction / (hypot(x, y) + TINY)
        goal = Pose2D(goal.x + self._shortfall[0], goal.y + self._shortfall[1], goal.heading)
        return (
            goal,
            atan2(y, x),
            setpoint._replace(speed=setpoint.speed * hypot(x, y) / step, turn=turn, drift=0.0),
        )
