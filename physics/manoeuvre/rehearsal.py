"""Draws a course as a line with marks, and has the bake's own driver take it through the real triangles."""

from collections.abc import Callable, Generator
from math import cos, inf, pi
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, phasors
from ..collision import Collider
from ..collision.audit.scenery import BodyBoxes
from ..collision.broad_phase.tile import CORNERS, SERIAL, merged
from ..collision.narrow_phase.gjk import separation
from ..filters import runs
from ..path import Line, Mark
from ..path.tolerances import ON_PATH, SAME_PLACE
from ..rotations import to_matrices
from ..simulation import Simulation
from ..tolerances import TINY
from ..vehicle import Vehicle
from .floor_map import FloorMap
from .linkage import Linkage, Places, solids_of
from .rasterising import is_steep
from .search import Course

ANCHOR = "EXACT_REAR_AXLE"
DT = 1 / 120  # s, as in a bake
POINTS = 32  # of the line, from one state to the next
LOOKS = 2.0  # at the clearance, in each cell of travel
AT_REST = 0.5  # s that it must have stood at its end
BENEATH = cos(pi / 4)  # What lies more steeply below the body is driven over, and needs no margin.


class Manoeuvre(NamedTuple):
    line: Line
    marks: list[Mark]
    speed: float  # m/s, below 0 if it sets off backward
    seconds: float = 0.0
    scrapes: Collider | None = None  # the ground that its body touches on the way


class Outcome(NamedTuple):
    seconds: float  # inf if it did not get to the end
    lacking: float  # m of clearance, at the worst
    nearest: Collider | None  # what left too little
    touched: Collider | None
    strays: bool  # whether it left the line by enough for a bake to warn of
    place: complex  # of the last unit, at the end
    heading: float


def draw(floors: FloorMap, course: Course, speed: float, hold: float) -> Manoeuvre:
    """The line is the tractor's pivot's going forward, and the last trailer's going back."""
    linkage, pieces, marks = floors.linkage, list[Floats](), []
    pivots, ways = linkage.frames(course.states)
    nodes = floors.node_at(pivots, course.heights, linkage.height)
    heights, facing = np.where(nodes >= 0, floors.heights[nodes], course.heights) + linkage.step, 0j
    for leg in runs(course.directions != 0):
        direction, own = course.directions[leg.start], slice(leg.start, leg.stop + 1)
        places, along, levels = (
            each[own, 0 if direction > 0 else -1] for each in (pivots, ways * direction, heights)
        )
        if pieces:
            x, y, z = pieces[-1][-1].tolist()
            marks.append(Mark("Reverse", (x, y, z), hold=hold, reverse=True))
            if linkage.links:  # The line goes to the combination's other end, and comes in on the leg's bend.
                lead, bend = (
                    abs(complex(x, y) - places[0]) / 5,
                    np.angle(along[1] / along[0]) / abs(places[1] - places[0]),
                )
                half = phasors(-0.5 * bend * lead)
                places = np.append([complex(x, y), places[0] - lead * along[0] * half], places)
                along, levels = (
                    np.append([-facing, along[0] * half**2], along),
                    np.append([z, levels[0]], levels),
                )
        pieces.append(_hermite(places, along, levels.real)[bool(pieces) :])
        facing = along[-1]
    x, y, z = pieces[-1][-1].tolist()
    marks = marks or [Mark("End", (x, y, z), speed=0.0)]  # With no mark at all, a driver stops abruptly.
    return Manoeuvre(Line(np.concatenate(pieces), False), marks, speed * float(course.directions[0]))


def _hermite(places: Places, ways: Places, heights: Floats) -> Floats:
    t = np.linspace(0.0, 1.0, POINTS, endpoint=False)[:, None]
    handles = np.abs(np.diff(places)) / (3 * np.cos(np.angle(ways[1:] / ways[:-1]) / 4) ** 2)
    out, back = places[:-1] + ways[:-1] * handles, places[1:] - ways[1:] * handles
    plan = (1 - t) ** 3 * places[:-1] + 3 * t * (1 - t) * ((1 - t) * out + t * back) + t**3 * places[1:]
    points = np.append(plan.T, places[-1])
    return np.column_stack(
        [points.real, points.imag, np.append((heights[:-1] + t * np.diff(heights)).T, heights[-1])]
    )


def rehearse(
    simulation: Simulation, linkage: Linkage, plan: Manoeuvre, needed: Callable[[Floats], Floats]
) -> Generator[float, None, Outcome]:
    """Yields the share driven. The simulation must be put back before another."""
    vehicle, last = linkage.units[0], linkage.units[-1]
    follower = simulation.follow(vehicle, plan.line, plan.speed, plan.marks, anchor=ANCHOR)
    length, stops = follower.itinerary.legs[-1].ends[1], len(plan.marks)
    patience, apart = 2 * length / abs(plan.speed) + 10 * (stops + 1), linkage.cell / LOOKS / abs(plan.speed)
    worst: tuple[float, Collider | None] = (0.0, None)
    touched, stood, looked, astray = None, 0.0, 0.0, 0.0
    while (
        stood < AT_REST and follower.time < patience and not (worst[0] > linkage.cell or vehicle.has_fallen)
    ):
        simulation.step(DT)
        is_there = (
            len(follower.passages) == stops and length - follower.distance < 2 * SAME_PLACE * follower.size
        )
        stood = stood + DT if is_there and abs(vehicle.speed) < linkage.model.creep / 10 else 0.0
        touched = touched or next(
            (e.obstacle for e in linkage.units if isinstance(e.obstacle, Collider)), None
        )
        astray = max(astray, follower.astray * follower.has_joined)
        if follower.time > looked + apart:
            looked, margin = follower.time, float(needed(np.array([vehicle.position]))[0])
            worst = max(
                worst,
                *(_lacking(unit, margin, linkage.step) for unit in linkage.units),
                key=lambda each: each[0],
            )
            yield min(max(follower.distance / length, 0.0), 1.0)
    x, y, _ = last.chassis.body.axes[1]
    seconds, heading = follower.time if stood >= AT_REST else inf, float(np.arctan2(-y, -x))
    return Outcome(seconds, *worst, touched, astray > ON_PATH, complex(*last.position[:2]), heading)


def _lacking(vehicle: Vehicle, margin: float, step: float) -> tuple[float, Collider | None]:
    """By how much a wall or a roof is nearer than the margin, and whose it is."""
    world, origin, solids = vehicle.world, np.array(vehicle.position), solids_of(vehicle)
    axes = to_matrices(np.array([vehicle.rotation]))[0]
    low, high = np.array([(solid.min(0) - margin, solid.max(0) + margin) for solid in solids]).transpose(
        1, 0, 2
    )
    low, high = np.vstack([low, low.min(0)]), np.vstack([high, high.max(0)])  # The last box holds all.
    low[:, 2] = np.maximum(low[:, 2], step)
    boxes = BodyBoxes(origin + (low + high) / 2 @ axes.T, np.tile(axes, (len(low), 1, 1)), (high - low) / 2)
    center, reach = boxes.centers[-1], np.abs(axes) @ boxes.halves[-1]
    bounds = (*(center - reach).tolist(), *(center + reach).tolist())
    rows = merged([tile.in_box(bounds) for tile in world.registry.broad_phase.tiles_in(bounds)])
    # A level triangle counts if its plane passes over the middle of the body.
    rows = rows[is_steep(rows) | (((rows[:, :3] - center) * rows[:, 9:12]).sum(1) * rows[:, 11] > 0)]
    rows = rows[boxes.take(np.full(len(rows), -1)).is_cut(rows)] if len(rows) else rows
    owners, numbers = np.divmod(np.arange(len(solids) * len(rows)), len(rows) or 1)
    worst: tuple[float, Collider | None] = (0.0, None)
    for pair in np.flatnonzero(boxes.take(owners).is_cut(rows[numbers])).tolist() if len(rows) else ():
        row, solid = rows[numbers[pair]], solids[owners[pair]]
        corners = (row[CORNERS].reshape(3, 3) - origin) @ axes
        guess = solid.mean(0) - corners.mean(0)
        found = separation(
            solid, corners, tuple((guess / (np.linalg.norm(guess) + TINY)).tolist()), step / 100
        )
        is_low = found.axis[2] > BENEATH or found.point[2] - found.axis[2] * found.gap < step
        if margin - found.gap > worst[0] and not is_low:
            worst = margin - found.gap, world.registry.colliders[int(row[SERIAL])]
    return worst
