"""What the viewport and the sidebar show of each mark of a previewed rig."""

from bisect import bisect_left
from math import cos, sin
from typing import NamedTuple

from ...physics import vectors
from ...physics.path import Follower, Mark
from ...physics.vectors import Quat, Vec3
from ..blender.clock import STEP
from .trajectory import Trajectory


class Visit(NamedTuple):
    """How the rig met a mark."""

    frame: float
    speed: float  # m/s
    demand: float  # the most g that the way there asks for
    position: Vec3  # m, of the body
    rotation: Quat


class MarkView(NamedTuple):
    mark: Mark
    point: Vec3  # m; its place on the path
    heading: float  # rad anticlockwise from +X, in which the nose would point there with no drift
    reach: float  # m from there to the handle for its drift
    visit: Visit | None  # None until the preview has got there

    def nose(self, drift: float) -> Vec3:
        """Where that handle is."""
        angle = self.heading + drift
        return vectors.add_scaled(self.point, (cos(angle), sin(angle), 0.0), self.reach)


def mark_views(trajectory: Trajectory) -> list[MarkView]:
    """In the order of the rig's list of marks."""
    follower, course = trajectory.actor.follower, trajectory.actor.course
    if not (follower and course):
        return []
    itinerary, views, legs = follower.itinerary, [], iter(follower.itinerary.legs)
    leg = next(legs)
    for number, (mark, distance) in enumerate(zip(itinerary.marks, itinerary.distances, strict=True)):
        if mark in course.marks:  # The arrival is a mark of the itinerary, and not of the list.
            heading = leg.route.at(leg.arc_length_at(distance))[2]
            visit = _visit(trajectory, follower, number) if number < len(follower.passages) else None
            views.append(MarkView(mark, leg.point_at(distance), heading, follower.size, visit))
        leg = next(legs) if mark.reverse else leg
    return views


def _visit(trajectory: Trajectory, follower: Follower, number: int) -> Visit:
    passage, samples = follower.passages[number], trajectory.samples
    step = passage.time / STEP
    index = min(bisect_left(samples, step, key=lambda sample: sample.step), len(samples) - 1)
    before, after = samples[max(index - 1, 0)], samples[index]
    share = min((step - before.step) / max(after.step - before.step, 1), 1.0)
    return Visit(
        trajectory.clock.frame_at(step),
        passage.speed,
        follower.planner.scorer.demands[number],
        vectors.lerp(before.position, after.position, share),
        vectors.slerp(before.rotation, after.rotation, share),
    )
