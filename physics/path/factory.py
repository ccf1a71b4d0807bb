"""Checks what `Simulation.follow` is given, and makes the kind of follower that the body needs."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf, tau
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import arrays, checks
from ..character import Character
from ..vectors import DOWN, from_rotation_vector, rotate, sub
from ..vehicle import Vehicle
from .driving.combination_driver import CombinationDriver
from .driving.driver import PathDriver
from .driving.vehicle_model import VehicleModel
from .follower import Arrival, Follower
from .reaction import HitReaction
from .route import Line
from .target import Target, TargetError, directions
from .timing.marks import Mark, MarkError
from .walker import PathWalker

Points = ArrayLike | Line | Sequence[Line] | Target

MIN_TARGET_POINTS = 5
MAX_KICK = 50.0  # m/s
ANCHORS = ("FRONT_AXLE", "REAR_AXLE", "NOSE", "EXACT_REAR_AXLE")


def make_follower(
    body: Vehicle | Character,
    points: Points,
    speed: float,
    marks: Sequence[Mark],
    guided: bool,
    *,
    cornering: float | None = 0.85,
    anchor: str = "FRONT_AXLE",
    heading: float | None = None,
    arrival: Arrival | None = None,
    smoothing: float = 0.0,
    release_on_hit: bool = False,
    after_hit: str = "CARRY_ON",
) -> Follower:
    """`cornering` and `anchor` are for a vehicle. A character that faces `heading` prefers to set off so.

    A line that is well formed, but that this body cannot follow, raises a `ValueError` whose cause says why.
    """
    marks, reaction = _marks(marks), HitReaction(release_on_hit, after_hit)
    top_speed = (PathDriver if isinstance(body, Vehicle) else PathWalker).top_speed
    speed = checks.number("speed", speed, -top_speed, top_speed)
    cornering = None if cornering is None else checks.positive("cornering", cornering)
    heading = None if heading is None else checks.number("heading", heading) - tau / 4
    smoothing = checks.number("smoothing", smoothing, 0.0)
    if anchor not in ANCHORS:
        raise ValueError(f"anchor must be one of {', '.join(ANCHORS)}, not {anchor!r}")
    if guided not in (False, True):
        raise ValueError(f"guided must be True or False, not {guided!r}")
    if isinstance(body, Character) and (
        guided or any(mark.drift or mark.land or mark.kick for mark in marks)
    ):
        raise ValueError("guided, and a drift, land or kick in marks, are only for a vehicle")
    if isinstance(body, Vehicle) and any(mark.jump for mark in marks):
        raise ValueError("a jump in marks is only for a character")
    if isinstance(body, Vehicle) and body.towed_by:
        raise ValueError("body is a hitched trailer. Give the path to its tractor")
    if isinstance(points, Target):
        if marks or arrival:
            raise ValueError("marks and arrival cannot go with a Target, which has its own timing")
        # The track and then its route are smoothed, each by half of what is allowed.
        smoothing, heading = smoothing / 2, None
        points, marks, speed = _take_up(body, points, anchor, smoothing)
    lines = _lines(points)
    follower: Follower
    try:
        if isinstance(body, Character):
            follower = PathWalker(body, lines, heading, speed, arrival, marks, smoothing)
        else:
            kind = CombinationDriver if body.tows else PathDriver
            follower = kind(body, lines, speed, cornering, arrival, marks, anchor, bool(guided), smoothing)
    except MarkError:
        raise
    except ValueError as error:
        raise ValueError(f"the path through points {error}") from error
    follower.target_speed, follower.reaction = speed, reaction
    return follower


def _take_up(
    body: Vehicle | Character, target: Target, anchor: str, smoothing: float
) -> tuple[Line, list[Mark], float]:
    """Stands the body where the target starts. Gives its line, its marks, and the way that it sets off."""
    checks.positive("interval", target.interval)
    points, headings = arrays.finite("points", target.points, (-1, 3)), target.headings
    if len(points) < MIN_TARGET_POINTS:
        raise TargetError(f"needs at least {MIN_TARGET_POINTS} frames to be followed")
    if headings is not None:
        headings = arrays.finite("headings", headings, (len(points),)) if isinstance(body, Vehicle) else None
    model = VehicleModel.of(body) if isinstance(body, Vehicle) else None
    size = model.wheelbase if model else 2 * body.spec.radius  # type: ignore[union-attr]
    found = directions(replace(target, points=points, headings=headings), size, smoothing)
    x, y, z = found.marks[0].point
    # A blocking cube has its origin above the road, and a tracked point may lie a little under it.
    ground = body.world.raycast((x, y, z + size / 2), DOWN, inf)
    ground = ground or body.world.raycast((x, y, max(z, body.position[2]) + 2 * size), DOWN, inf)
    place = ground.point if ground else (x, y, z)
    if isinstance(body, Character):
        body.position = place
        return found.line, found.marks, 1.0
    assert model
    if body.tows and (found.direction < 0 or any(mark.reverse for mark in found.marks)):
        raise TargetError("reverses, which a vehicle with a trailer can do only along a path")
    rotation = from_rotation_vector((0.0, 0.0, found.heading + tau / 4))
    speed = (found.marks[0].speed or 0.0) * found.direction
    body.place(sub(place, rotate(rotation, model.anchor(anchor, body))), rotation, speed)
    return found.line, found.marks, found.direction


def _lines(points: Points) -> list[Line]:
    """Copies them, so that the caller may go on using its arrays."""
    given: Any = points
    if not (isinstance(given, list | tuple) and given and all(isinstance(each, Line) for each in given)):
        given = [given if isinstance(given, Line) else Line(given, False)]
    lines = []
    for corners, closed in given:
        try:
            array = np.array(corners, np.float64)
        except (TypeError, ValueError):
            array = np.empty(0)
        if array.shape[1:] != (3,) or len(array) < 2 or not np.isfinite(array).all():
            raise ValueError("points must be two or more rows of 3 finite numbers, or Lines of such rows")
        lines.append(Line(array, bool(closed)))
    return lines


def _marks(marks: Sequence[Mark]) -> list[Mark]:
    if not (isinstance(marks, Sequence) and all(isinstance(mark, Mark) for mark in marks)):
        raise ValueError(f"marks must be a sequence of Marks, not {marks!r}")
    checked = []
    for mark in marks:
        try:
            checked.append(
                mark._replace(
                    point=checks.vector("point", mark.point),
                    time=None if mark.time is None else checks.number("time", mark.time),
                    speed=None if mark.speed is None else checks.number("speed", mark.speed, 0.0),
                    hold=checks.number("hold", mark.hold, 0.0),
                    reverse=bool(mark.reverse),
                    drift=checks.number("drift", mark.drift),
                    offset=checks.number("offset", mark.offset),
                    land=bool(mark.land),
                    kick=checks.number("kick", mark.kick, -MAX_KICK, MAX_KICK),
                    jump=checks.number("jump", mark.jump, 0.0, PathWalker.top_speed),
                )
            )
        except ValueError as error:
            raise MarkError(mark, f"cannot be used: its {error}") from None
    return checked
