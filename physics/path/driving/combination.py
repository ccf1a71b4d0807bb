"""A combination seen from above, as rods that roll without slipping sideways."""

from collections.abc import Sequence
from math import atan, atan2, cos, sin, sqrt
from statistics import fmean
from typing import NamedTuple

from ...snapshot import Stateful
from ...vectors import Vec3
from ...vehicle import Vehicle
from ...vehicle.vehicle import Hitch, hitches_behind
from .guide import Pose2D
from .vehicle_model import VehicleModel


class Link(NamedTuple):
    """One trailer. A pivot is the point of a body that does not move sideways in a slow turn."""

    hitch: Hitch
    overhang: float  # m by which the hitch lies behind the pivot of the body ahead
    length: float  # m from the hitch back to its own pivot
    pivot: Vec3  # in its spec's frame

    def steady(self, curvature: float) -> tuple[float, float]:
        """While its pivot runs on a circle: the hitch's angle, and the curvature of the pivot ahead."""
        ahead = curvature / sqrt(max(1 + (self.length**2 - self.overhang**2) * curvature**2, 0.25))
        return atan(self.length * curvature) + atan(self.overhang * ahead), ahead


class Combination(Stateful):
    def __init__(self, vehicle: Vehicle, model: VehicleModel) -> None:
        """Raises `ValueError` if the trailers are not in one row, each behind its hitch."""
        self.vehicle, self.pivot = vehicle, model.anchor("REAR_AXLE", vehicle)
        self.links: list[Link] = []
        for hitch in hitches_behind(vehicle):
            wheels, nose = hitch.trailer.spec.wheels, hitch.on_trailer[1]
            arms = [wheel.center[1] - nose for wheel in wheels]
            if len(hitch.tractor.tows) > 1 or fmean(arms) < wheels[0].radius:
                raise ValueError("needs trailers in one row, each with its wheels behind its hitch")
            # The axles scrub against each other, and their moments about the hitch balance at this length.
            length = sum(arm * arm for arm in arms) / sum(arms)
            ahead = self.links[-1].pivot if self.links else self.pivot
            pivot = (fmean(wheel.center[0] for wheel in wheels), nose + length, 0.0)
            self.links.append(Link(hitch, hitch.on_tractor[1] - ahead[1], length, pivot))
        # Metres from the tractor's pivot back to the last trailer's, when they stand in line.
        self.span = sum(link.overhang + link.length for link in self.links)

    @property
    def tail(self) -> Vec3:
        """Where the last trailer's pivot is."""
        last = self.links[-1]
        return last.hitch.trailer.point(last.pivot)

    @property
    def headings(self) -> list[float]:
        """Of the tractor and then each trailer, anticlockwise from +X."""
        bodies = (self.vehicle, *(link.hitch.trailer for link in self.links))
        return [atan2(-y, -x) for x, y, _ in (each.chassis.body.axes[1] for each in bodies)]

    def led_by(self, tail: Pose2D, angles: Sequence[float], arm: float) -> tuple[Pose2D, list[float]]:
        """The tractor's point `arm` metres ahead of its pivot, and the trailers' headings, given the tail."""
        (x, y, heading), headings = tail, []
        for link, angle in zip(reversed(self.links), reversed(angles), strict=True):
            headings.append(heading)
            x, y = x + link.length * cos(heading), y + link.length * sin(heading)
            heading += angle
            x, y = x + link.overhang * cos(heading), y + link.overhang * sin(heading)
        return Pose2D(x + arm * cos(heading), y + arm * sin(heading), heading), headings[::-1]

    def trailing(self, before: Pose2D, after: Pose2D, headings: Sequence[float], arm: float) -> list[float]:
        """The trailers' headings once the tractor's point `arm` metres ahead of its pivot has moved."""
        turned = []
        for link, heading in zip(self.links, headings, strict=True):
            before, after = _behind(before, arm + link.overhang), _behind(after, arm + link.overhang)
            dx, dy, turn = after.x - before.x, after.y - before.y, 0.0
            for _ in range(2):  # the midpoint rule
                turn = (dy * cos(heading + turn / 2) - dx * sin(heading + turn / 2)) / link.length
            turned.append(heading + turn)
            before, after, arm = (
                before._replace(heading=heading),
                after._replace(heading=turned[-1]),
                link.length,
            )
        return turned


def _behind(placement: Pose2D, metres: float) -> Pose2D:
    x, y, heading = placement
    return Pose2D(x - metres * cos(heading), y - metres * sin(heading), heading)
