"""How traffic sees a body that is no part of it, and scenery in its way."""

from collections.abc import Sequence
from math import hypot
from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Floats, Integers, join, take
from ..dynamics.body_shape import BodyShape
from ..vectors import UP, Vec3, add_scaled, dot
from .conflicts import MARGIN
from .lanes import Lanes
from .walls import SQUEEZE, Walls

FORESIGHT = 2.0  # s, for cars of the usual length, for which a driver foresees a body moving into the lane
STANDING = 0.1  # m/s; a slower body stands still


class ObstacleBox(NamedTuple):
    """An upright box."""

    center: Vec3
    across: tuple[float, float]  # the unit direction of its X
    half_size: Vec3
    velocity: Vec3
    is_person: bool = False

    @classmethod
    def of_shape(cls, shape: BodyShape) -> "ObstacleBox":
        """It holds the body however that lies, on its side or on its roof."""
        body, (a, b, c) = shape.body, shape.outline.half_size
        side, back, up = body.axes
        flat = hypot(back[0], back[1])
        x, y = (back[1] / flat, -back[0] / flat) if flat else (1.0, 0.0)
        wide, long, high = (
            a * abs(dot(way, side)) + b * abs(dot(way, back)) + c * abs(dot(way, up))
            for way in ((x, y, 0.0), (-y, x, 0.0), UP)
        )
        return cls(body.point(shape.outline.middle), (x, y), (wide, long, high), body.velocity)

    @classmethod
    def upright(cls, feet: Vec3, radius: float, height: float, velocity: Vec3) -> "ObstacleBox":
        return cls(add_scaled(feet, UP, height / 2), (1.0, 0.0), (radius, radius, height / 2), velocity, True)


class Obstructions(NamedTuple):
    """The stations at which a car would touch something, in order."""

    addresses: Floats  # with the edges of each class of car numbered on from those of the class before
    tails: Floats  # the arc length at which the thing begins
    speeds: Floats  # along the lane
    is_person: Flags

    @classmethod
    def of(cls, lanes: Lanes, walls: Walls, boxes: Sequence[ObstacleBox]) -> "Obstructions":
        classes, at = walls.blocked
        found = [_at(lanes, classes, at, lanes.stations.arc_lengths[at], np.zeros(len(at)), False)]
        whole = join(found + [each for box in boxes for each in _in_lanes(lanes, box)])
        return take(whole, np.lexsort((whole.tails, whole.addresses)))


def _at(
    lanes: Lanes, classes: Integers | int, stations: Integers, tails: Floats, speeds: Floats, is_person: bool
) -> Obstructions:
    addresses = lanes.stations.addresses[stations] + classes * len(lanes.edges) * lanes.span
    return Obstructions(addresses, tails, speeds, np.full(len(tails), is_person))


def _in_lanes(lanes: Lanes, box: ObstacleBox) -> list[Obstructions]:
    """For each class, as the body is now or as it is about to cut in."""
    gauge, stations, foresight = lanes.gauge, lanes.stations, FORESIGHT * lanes.gauge.time_scale
    (east, north, _), (c, s), (wide, long, high) = box.velocity, box.across, box.half_size
    reach = wide + long + gauge.width + hypot(east, north) * foresight
    near = (np.abs(stations.points[:, 0] - box.center[0]) < reach).nonzero()[0]
    near = near[np.abs(stations.points[near, 1] - box.center[1]) < reach]
    if not len(near):
        return []
    offsets, (x, y) = stations.points[near] - box.center, stations.tangents[near].T
    # In the lane's frame at each station, the body covers a rectangle that its sideways speed stretches.
    square, skew = np.abs(x * c + y * s), np.abs(y * c - x * s)
    along, aside = offsets[:, 0] * x + offsets[:, 1] * y, offsets[:, 1] * x - offsets[:, 0] * y
    speeds, drift = east * x + north * y, (north * x - east * y) * foresight
    aside -= np.clip(aside, np.minimum(drift, 0.0), np.maximum(drift, 0.0))
    level = np.abs(along) < wide * square + long * skew + stations.spacing / 2
    margin = (SQUEEZE if hypot(east, north) < STANDING else MARGIN) * gauge.size
    # It is put where its tail is, not at the nearest station, so that the gap to it changes smoothly.
    tails, found = stations.arc_lengths[near] - along - (wide * square + long * skew), []
    for index, size in enumerate(gauge.classes):
        # The rear axle cuts inside a bend by this much.
        cut = np.maximum(-np.sign(aside) * stations.bends[near], 0.0) * size.wheelbase**2 / 2
        met = level & (np.abs(aside) < wide * skew + long * square + size.width / 2 + cut + margin)
        met &= np.abs(offsets[:, 2] + size.height / 2) < high + size.height / 2
        found.append(_at(lanes, index, near[met], tails[met], np.maximum(speeds[met], 0.0), box.is_person))
    return found
