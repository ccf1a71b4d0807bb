"""Tells the user where and why a rig could not follow its path."""

from collections.abc import Callable
from itertools import groupby
from math import radians
from typing import NamedTuple

import bpy
from bpy.types import Object

from ...physics.path import Cause, Follower, PathWalker, TrackingError
from ...physics.path.log import JOINED
from ..blender.units import angle_text, metres_text, number_text, speed_text
from ..notes import Kind, Note

MAX_SCRUB = radians(35)  # by which a guided body may be off its next leg's heading, without a warning


class Wording(NamedTuple):
    kind: Kind
    happened: str  # with the error's worst amount in one of the forms of `_happened`, and its {subject}
    way_out: str
    unnamed: str = ""  # stands in for a subject that has no name


_WORDS = {
    Cause.TIGHT_BEND: Wording(
        Kind.OFF_PATH,
        "runs {metres} off: it cannot turn that tightly",
        "Widen the bend, or to back out of it, put a mark there with Reverse on.",
    ),
    Cause.NO_GRIP: Wording(
        Kind.OFF_PATH, "slides {metres} off: its tyres run out of grip", "Lower the speed or Cornering."
    ),
    Cause.AIRBORNE: Wording(
        Kind.OFF_PATH, "flies {metres} off: it cannot steer in the air", "Straighten the path over the jump."
    ),
    Cause.KEYED: Wording(Kind.OFF_PATH, "is taken {metres} off by its keyed controls", ""),
    Cause.KNOCKED: Wording(
        Kind.OFF_PATH,
        "is knocked {metres} off by {subject}",
        "Turn on Guided if it should keep its line.",
        "another rig",
    ),
    Cause.PUSHED: Wording(Kind.OFF_PATH, "is {metres} off", "Look for scenery in its way."),
    Cause.OTHER_LEVEL: Wording(
        Kind.OFF_PATH,
        "is on another floor than its path, which lies on {subject}, {metres} away",
        "Lead the path there by stairs or a ramp.",
    ),
    Cause.FALLS: Wording(Kind.FALL, "falls off {subject}", "Keep the path over the ground.", "its start"),
    Cause.BEND: Wording(
        Kind.SPEED, "slows by {speed} for a bend", "Widen the bend, or raise Grip or Cornering."
    ),
    Cause.TOO_SLOW: Wording(
        Kind.SPEED, "is {speed} too slow: it lacks power or traction", "Raise Power or Grip."
    ),
    Cause.TOO_FAST: Wording(Kind.SPEED, "is {speed} too fast: it cannot brake that hard", "Slow it earlier."),
    Cause.HELD_BACK: Wording(
        Kind.BLOCKED, "loses {speed} against {subject}", "Clear its way, or move the path.", "another rig"
    ),
    Cause.BLOCKED: Wording(
        Kind.BLOCKED, "is blocked by {subject}", "Clear its way, or move the path.", "another rig"
    ),
    Cause.LATE: Wording(Kind.MISSED, "is {metres} short of {subject}", "Give it more time."),
    Cause.EARLY: Wording(
        Kind.MISSED, "is {metres} past {subject}", "Give it less time, or lower its speed before."
    ),
    Cause.WIDE: Wording(
        Kind.MISSED, "misses {subject} by {metres} to the side", "Slow it before the mark, or turn on Guided."
    ),
    Cause.OVERSHOOT: Wording(
        Kind.MISSED, "stops {metres} past {subject}", "Slow it before the mark, or turn on Guided."
    ),
    Cause.WRONG_SPEED: Wording(
        Kind.MISSED, "misses the speed of {subject} by {speed}", "Give it more room, or turn on Guided."
    ),
    Cause.WRONG_DRIFT: Wording(
        Kind.MISSED, "misses the drift of {subject} by {angle}", "Turn on Guided for an exact drift."
    ),
    Cause.LANDS_SHORT: Wording(
        Kind.MISSED,
        "comes down {metres} short of {subject}, which is the nearest that it can",
        "Give it a longer run-up or more Power, or move the mark.",
    ),
    Cause.LANDS_LONG: Wording(
        Kind.MISSED,
        "comes down {metres} past {subject}, which is the nearest that it can",
        "Give it more room to slow down, or move the mark.",
    ),
    Cause.PAST_LOCK: Wording(
        Kind.STEERING,
        "scrubs round a bend that needs {angle} more steering than it has",
        "Widen the bend, or raise Smoothing.",
    ),
    Cause.SPEED_IN_AIR: Wording(
        Kind.SPEED,
        "changes its speed by {speed} in the air",
        "Move the next mark well beyond the landing, or keep its target's speed even over the jump.",
    ),
    Cause.BEYOND_GRIP: Wording(
        Kind.SPEED,
        "pulls {number} g on the way to {subject}, which is more than its tyres could give",
        "Give it more time or room, if that looks wrong.",
        "the end",
    ),
}


def _happened(error: TrackingError) -> str:
    words, name = _WORDS[error.cause], getattr(error.subject, "name", "")
    is_target = getattr(error.subject, "after", None) is not None
    return words.happened.replace(" on the way to {subject}" * is_target, "").format(
        subject=f'"{name}"' if name else words.unnamed,
        metres=metres_text(error.worst),
        speed=speed_text(error.worst),
        angle=angle_text(radians(error.worst)),
        number=number_text(error.worst, 2),
    )


def _is_moot(error: TrackingError) -> bool:
    """A target asks for places, and not for speeds."""
    return error.cause is Cause.WRONG_SPEED and getattr(error.subject, "after", None) is not None


def label(error: TrackingError, frame_at: Callable[[float], int]) -> str:
    """For the place in the viewport where it happened."""
    return f"Frame {frame_at(error.first)}: {_happened(error)}"


def notes(start: Object, path: str, follower: Follower, frame_at: Callable[[float], int]) -> list[Note]:
    """One for the worst error of each cause and subject. Leaving the path by keyed controls is intended."""

    def topic(error: TrackingError) -> tuple[int, str]:
        return error.cause.value, getattr(error.subject, "name", "")

    def is_news(error: TrackingError) -> bool:
        """Speed lost against what then stops it is no second event, nor is a skid's passing a mark."""
        if error.cause is Cause.BEYOND_GRIP:
            return error is max(next(run for run in strains if error in run), key=lambda each: each.worst)
        if error.cause is Cause.HELD_BACK:
            return not any(
                stop.subject is error.subject and stop.first <= error.first <= stop.last for stop in stops
            )
        return error.cause is not Cause.KEYED and not _is_moot(error)

    stops = [error for error in follower.errors if error.cause is Cause.BLOCKED]
    strains: list[list[TrackingError]] = []
    for error in (each for each in follower.errors if each.cause is Cause.BEYOND_GRIP):
        if not strains or error.first - strains[-1][-1].last > JOINED:
            strains.append([])
        strains[-1].append(error)
    errors = sorted(filter(is_news, follower.errors), key=topic)
    found, rig, last = [], start.name, frame_at(follower.time)
    if not follower.has_joined:
        found.append(
            Note(
                f'"{rig}" does not get onto "{path}": at the last frame, {last}, it is '
                f"{metres_text(follower.astray)} from it. Move it nearer, and turn it the path's way.",
                Kind.OFF_PATH,
                start,
                last,
            )
        )
    elif not any(error.cause in (Cause.BLOCKED, Cause.FALLS) for error in errors):
        found += _unfinished(start, path, follower, frame_at)
    for (_, name), group in groupby(errors, topic):
        alike = list(group)
        worst = max(alike, key=lambda error: error.worst)
        others = {1: "", 2: ", and once more"}.get(len(alike), f", and at {len(alike) - 1} more places")
        words, frame = _WORDS[worst.cause], frame_at(worst.first)
        can_be_guided = not (isinstance(follower, PathWalker) or follower.guided)
        way_out = words.way_out if can_be_guided else words.way_out.replace(", or turn on Guided", "")
        text = f'On "{path}" at frame {frame}{others}, "{rig}" {_happened(worst)}. {way_out}'
        found.append(Note(text, words.kind, start, frame, bpy.data.objects.get(name)))
    return found + _scrubs(start, follower)


def _unfinished(start: Object, path: str, follower: Follower, frame_at: Callable[[float], int]) -> list[Note]:
    itinerary, last = follower.itinerary, frame_at(follower.time)
    when = f'At the last frame, {last}, "{start.name}"'
    for number in range(len(follower.passages), len(itinerary.marks)):
        mark, short = itinerary.marks[number], itinerary.distances[number] - follower.distance
        # A mark whose frame has passed has a note already.
        if mark.after is not None:  # The track of a target goes on past the shot.
            break
        if follower.is_short(short) and (mark.time is None or mark.time > follower.time):
            return [
                Note(
                    f'{when} is {metres_text(short)} short of "{mark.name}". Lengthen the frame range.',
                    Kind.MISSED,
                    start,
                    last,
                    bpy.data.objects.get(mark.name),
                )
            ]
    if isinstance(follower, PathWalker) and follower.is_short(follower.unfinished) and not itinerary.marks:
        return [
            Note(
                f'{when} is {metres_text(follower.unfinished)} short of the end of "{path}". '
                "Lengthen the frame range, or raise its speed.",
                Kind.MISSED,
                start,
                last,
            )
        ]
    return []


def _scrubs(start: Object, follower: Follower) -> list[Note]:
    attitude, turns = follower.planner.attitude, [mark for mark in follower.itinerary.marks if mark.reverse]
    return [
        Note(
            f'After "{mark.name}", "{start.name}" is {angle_text(abs(angle))} off the heading that '
            "its path needs. Draw the path straight for a car's length on both sides of the mark, or set "
            "Anchor to Rear Axle.",
            Kind.OFF_PATH,
            start,
            other=bpy.data.objects.get(mark.name),
        )
        for mark, angle in zip(
            turns, attitude.mismatches[1:] if attitude and not follower.lead_gap else (), strict=False
        )
        if abs(angle) > MAX_SCRUB
    ]
