"""What the preview shows of one rig's run, as plain data that a bake can store."""

import json
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from ...physics import Vehicle, vectors
from ...physics.path import Cause, Follower, TrackingError
from ...physics.path.driving.vehicle_model import VehicleModel
from ...physics.vectors import Quat, Vec3
from ...physics.vehicle.layout import front_axle
from ..blender.clock import STEP, Clock
from ..paths import reasons
from .actors import Actor
from .impacts import Touch, describe

MAX_LABELS = 12
MOST_STORED = 2000  # samples


class Sample(NamedTuple):
    step: float
    point: Vec3  # m; under a vehicle's anchor, or a character's feet
    speed: float  # m/s, never below 0
    airborne: bool = False
    sliding: bool = False
    resets: int = 0
    position: Vec3 = vectors.ZERO  # m, of the body
    rotation: Quat = vectors.IDENTITY


class Visit(NamedTuple):
    """How the rig met a mark."""

    frame: float  # of the action
    speed: float  # m/s
    demand: float  # the most g that the way there asks for
    is_strained: bool  # whether that is beyond its grip
    position: Vec3  # m, of the body
    rotation: Quat


class Findings(NamedTuple):
    visits: list[Visit]  # to each of its listed marks so far
    remarks: list[tuple[Vec3, str, bool]]  # a place, what went wrong there, and whether that was intended
    hits: list[tuple[Vec3, str]]


def findings_of(actor: Actor, clock: Clock, samples: Sequence[Sample], touches: Sequence[Touch]) -> Findings:
    found = Findings([], [], [(touch.point, describe(touch)) for touch in touches[:MAX_LABELS]])
    if (follower := actor.follower) and actor.course:
        for number, mark in enumerate(follower.itinerary.marks[: len(follower.passages)]):
            if mark in actor.course.marks:  # The itinerary also has marks for an arrival and for jumps.
                step = clock.steps_at(actor.clock.frame_at(follower.passages[number].time / STEP))
                found.visits.append(_visit(follower, number, clock.frame_at(step), step, samples))
        for error in [each for each in follower.errors if not _is_told_by_mark(each)][:MAX_LABELS]:
            is_intended = error.cause in (Cause.BEND, Cause.KEYED)
            found.remarks.append((error.point, reasons.label(error, actor.shown_frame), is_intended))
    return found


def own_lead(actor: Actor) -> Vec3:
    """The point that follows a path forward, in the frame of the rig's spec."""
    if not isinstance(body := actor.body, Vehicle):
        return vectors.ZERO
    return (
        VehicleModel.of(body).anchor(actor.course.anchor, body)
        if actor.course
        else front_axle(body.spec.wheels)
    )


def packed(samples: Sequence[Sample], findings: Findings) -> str:
    kept = [*samples[: -1 : len(samples) // MOST_STORED + 1], samples[-1]]
    rows = [[round(float(value), 3) for value in (each.step, *each.point, *each[2:6])] for each in kept]
    return json.dumps([rows, findings], separators=(",", ":"), default=float)


def unpacked(text: str) -> tuple[list[Sample], Findings]:
    rows, (visits, remarks, hits) = json.loads(text)
    samples = [Sample(step, (x, y, z), *rest) for step, x, y, z, *rest in rows]
    return samples, Findings([Visit(*each) for each in visits], remarks, hits)


def _is_told_by_mark(error: TrackingError) -> bool:
    """Most drifts ask for more grip than there is, and a line of text for each would hide the marks."""
    return error.cause is Cause.BEYOND_GRIP and error.subject is not None


def _visit(follower: Follower, number: int, frame: float, step: float, samples: Sequence[Sample]) -> Visit:
    index = min(bisect_left(samples, step, key=lambda sample: sample.step), len(samples) - 1)
    before, after, mark = samples[max(index - 1, 0)], samples[index], follower.itinerary.marks[number]
    share = min(max((step - before.step) / (after.step - before.step or 1), 0.0), 1.0)
    return Visit(
        frame,
        follower.passages[number].speed,
        follower.planner.scorer.demands[number],
        any(_is_told_by_mark(error) and error.subject == mark for error in follower.errors),
        vectors.lerp(before.position, after.position, share),
        vectors.slerp(before.rotation, after.rotation, share),
    )
