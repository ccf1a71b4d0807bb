"""What the viewport and the sidebar show of each mark of a previewed rig."""

from math import cos, sin
from typing import NamedTuple

from ...physics import vectors
from ...physics.path import Mark
from ...physics.path.route import Route
from ...physics.vectors import Vec3
from .findings import Visit
from .trajectory import PreviewLine

SLIDES = 30  # moves along the path, each of up to the rig's size, in which a dragged mark is looked for


class MarkView(NamedTuple):
    mark: Mark
    point: Vec3  # m; its place on the path
    heading: float  # rad anticlockwise from +X, in which the nose would point there with no drift
    reach: float  # m from there to the handle for its drift
    visit: Visit | None  # None until the preview has got there
    drawn: tuple[Route, float]  # the path with no offsets, and the mark's arc length on that

    def left_of_path(self, point: Vec3) -> float:
        """Metres, for a point near the mark."""
        route, arc_length = self.drawn
        for _ in range(SLIDES):
            arc_length, offset, _ = route.locate(point[0], point[1], arc_length, self.reach)
        return offset

    def nose(self, drift: float) -> Vec3:
        """Where that handle is."""
        angle = self.heading + drift
        return vectors.add_scaled(self.point, (cos(angle), sin(angle), 0.0), self.reach)


def mark_views(trajectory: PreviewLine) -> list[MarkView]:
    """In the order of the rig's list of marks."""
    follower, course = trajectory.actor.follower, trajectory.actor.course
    if not (follower and course):
        return []
    itinerary, views, turns, visits = follower.itinerary, [], 0, iter(trajectory.findings.visits)
    for mark, distance in zip(itinerary.marks, itinerary.distances, strict=True):
        if mark in course.marks:  # The itinerary also has marks for an arrival and for jumps.
            leg, drawn = itinerary.legs[turns], itinerary.drawn_legs[turns]
            heading = leg.route.at(leg.arc_length_at(distance))[2]
            visit = next(visits, None)
            place = drawn.route, drawn.arc_length_at(itinerary.drawn_distances[mark])
            views.append(MarkView(mark, leg.point_at(distance), heading, follower.size, visit, place))
        turns += mark.reverse
    return views
