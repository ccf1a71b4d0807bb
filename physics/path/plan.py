"""Where and when a follower means to be, worked out with no body and no world."""

from collections.abc import Sequence

from ..vectors import Vec3
from .follower import Arrival, Follower
from .route import Line
from .timing.marks import Mark
from .timing.setpoints import Progress, Setpoint

UNSEEN = 0.11  # m; a plan leaves out smoothing of up to this, which would take a quarter of its time


class PathPlan(Follower):
    """It sets off as another follower did, on other lines and marks, and is always at its setpoint."""

    def __init__(
        self, like: Follower, lines: Sequence[Line], marks: Sequence[Mark], arrival: Arrival | None
    ) -> None:
        point, heading, direction, turning_radius, guided, smoothing = like.outset
        smoothing = smoothing and smoothing * (smoothing > UNSEEN)
        self.lead_gap = like.lead_gap
        super().__init__(
            lines, point, heading, direction, like.size, turning_radius, arrival, marks, guided, smoothing
        )
        self.planner = like.planner.along(self.itinerary)
        self._attitude, self.planner.attitude = self.planner.attitude, None  # Only marks need a heading.
        self.setpoint = self.planner.opening
        self.point = self.leg.point_at(self.setpoint.distance)

    def pose_at(self, mark: Mark) -> tuple[Vec3, float]:
        """Where it meets a mark, and its heading there, anticlockwise from +X."""
        number = self.itinerary.marks.index(mark)
        leg, distance = (
            sum(each.reverse for each in self.itinerary.marks[:number]),
            self.itinerary.distances[number],
        )
        heading = self._attitude.at(leg, distance)[0] if self._attitude else 0.0
        return self.itinerary.legs[leg].point_at(distance), heading

    def command(self, dt: float, own: float) -> Setpoint:
        """Takes a step, with `own` for the target speed."""
        at = self.setpoint
        at = self.setpoint = self.planner.advance(
            dt, Progress(self.point, at.distance, 0, at.speed, own, 0, True)
        )
        self.point = self.itinerary.legs[at.leg].point_at(at.distance)
        return at
