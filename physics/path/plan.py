"""Where and when a follower means to be, worked out with no body and no world."""

from collections.abc import Sequence

from .follower import Arrival, Follower
from .route import Line
from .timing.marks import Mark
from .timing.setpoints import Progress, Setpoint


class PathPlan(Follower):
    """It sets off as another follower did, on other lines and marks, and is always at its setpoint."""

    def __init__(
        self, like: Follower, lines: Sequence[Line], marks: Sequence[Mark], arrival: Arrival | None
    ) -> None:
        point, heading, direction, turning_radius, guided, smoothing = like.outset
        self.lead_gap = like.lead_gap
        super().__init__(
            lines, point, heading, direction, like.size, turning_radius, arrival, marks, guided, smoothing
        )
        self.planner = like.planner.along(self.itinerary)
        self.setpoint = self.planner.opening
        self.point = self.leg.point_at(self.setpoint.distance)

    def command(self, dt: float, own: float) -> Setpoint:
        """Takes a step, with `own` for the target speed."""
        at = self.setpoint
        at = self.setpoint = self.planner.advance(
            dt, Progress(self.point, at.distance, 0, at.speed, own, 0, True)
        )
        self.point = self.itinerary.legs[at.leg].point_at(at.distance)
        return at
