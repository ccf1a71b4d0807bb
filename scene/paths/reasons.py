"""Tells the user where and why a rig could not follow its path."""

from itertools import groupby
from math import degrees, radians
from typing import NamedTuple

from ...physics.path import Cause, Follower, PathWalker, TrackingError
from ..blender.clock import Clock

MAX_SCRUB = radians(35)  # by which a guided body may be off its next leg's heading, without a warning


class Wording(NamedTuple):
    happened: str  # with the error's worst amount as {0}, and the name of its subject as {1}
    way_out: str
    unnamed: str = ""  # stands in for a subject that has no name


_WORDS = {
    Cause.TIGHT_BEND: Wording(
        "runs {0:.2f} m off: it cannot turn that tightly",
        "Widen the bend, or to back out of it, put a mark there with Reverse on.",
    ),
    Cause.NO_GRIP: Wording(
        "slides {0:.2f} m off: its tyres run out of grip", "Lower the speed or Cornering."
    ),
    Cause.AIRBORNE: Wording(
        "flies {0:.2f} m off: it cannot steer in the air", "Straighten the path over the jump."
    ),
    Cause.KEYED: Wording("is taken {0:.2f} m off by its keyed controls", ""),
    Cause.KNOCKED: Wording(
        "is knocked {0:.2f} m off by {1}", "Turn on Guided if it should keep its line.", "another rig"
    ),
    Cause.PUSHED: Wording("is {0:.2f} m off", "Look for scenery in its way."),
    Cause.OTHER_LEVEL: Wording(
        "is on another floor than its path, which lies on {1}, {0:.1f} m away",
        "Lead the path there by stairs or a ramp.",
    ),
    Cause.FALLS: Wording("falls off {1}", "Keep the path over the ground.", "its start"),
    Cause.BEND: Wording("slows by {0:.1f} m/s for a bend", "Widen the bend, or raise Grip or Cornering."),
    Cause.TOO_SLOW: Wording("is {0:.1f} m/s too slow: it lacks power or traction", "Raise Power or Grip."),
    Cause.TOO_FAST: Wording("is {0:.1f} m/s too fast: it cannot brake that hard", "Slow it earlier."),
    Cause.HELD_BACK: Wording(
        "loses {0:.1f} m/s against {1}", "Clear its way, or move the path.", "another rig"
    ),
    Cause.BLOCKED: Wording("is blocked by {1}", "Clear its way, or move the path.", "another rig"),
    Cause.LATE: Wording("is {0:.1f} m short of {1}", "Give it more time.", "its point"),
    Cause.EARLY: Wording(
        "is {0:.1f} m past {1}", "Give it less time, or lower its speed before.", "its point"
    ),
    Cause.WIDE: Wording("misses {1} by {0:.1f} m to the side", "Slow it before the mark, or turn on Guided."),
    Cause.OVERSHOOT: Wording("stops {0:.1f} m past {1}", "Slow it before the mark, or turn on Guided."),
    Cause.WRONG_SPEED: Wording(
        "misses the speed of {1} by {0:.1f} m/s", "Give it more room, or turn on Guided."
    ),
    Cause.WRONG_DRIFT: Wording("misses the drift of {1} by {0:.0f}°", "Turn on Guided for an exact drift."),
    Cause.BEYOND_GRIP: Wording(
        "pulls {0:.1f} g on the way to {1}, which is more than its tyres could give",
        "Give it more time or room, if that looks wrong.",
        "the end",
    ),
}


def _happened(error: TrackingError) -> str:
    words, name = _WORDS[error.cause], getattr(error.subject, "name", "")
    return words.happened.format(error.worst, f'"{name}"' if name else words.unnamed)


def _frame(clock: Clock, seconds: float) -> int:
    return round(clock.first_frame + seconds * clock.fps)


def label(error: TrackingError, clock: Clock) -> str:
    """For the place in the viewport where it happened."""
    return f"Frame {_frame(clock, error.first)}: {_happened(error)}"


def notes(rig: str, path: str, follower: Follower, clock: Clock) -> list[str]:
    """One for the worst error of each cause and subject. Leaving the path by keyed controls is intended."""

    def kind(error: TrackingError) -> tuple[bool, int, str]:
        # The status bar shows the last note, so the mildest comes first.
        return error.cause is not Cause.BEND, error.cause.value, getattr(error.subject, "name", "")

    errors = sorted((error for error in follower.errors if error.cause is not Cause.KEYED), key=kind)
    found = []
    if not follower.has_joined:
        found.append(
            f'"{rig}" does not get onto "{path}": at the last frame, {_frame(clock, follower.time)}, it is '
            f"{follower.astray:.1f} m from it. Move it nearer, and turn it the path's way."
        )
    elif not any(error.cause in (Cause.BLOCKED, Cause.FALLS) for error in errors):
        found += _unfinished(rig, path, follower, clock)
    for _, group in groupby(errors, kind):
        alike = list(group)
        worst = max(alike, key=lambda error: error.worst)
        others = {1: "", 2: ", and once more"}.get(len(alike), f", and at {len(alike) - 1} more places")
        where = f'On "{path}" at frame {_frame(clock, worst.first)}{others}'
        found.append(f'{where}, "{rig}" {_happened(worst)}. {_WORDS[worst.cause].way_out}')
    return found + _scrubs(rig, follower)


def _unfinished(rig: str, path: str, follower: Follower, clock: Clock) -> list[str]:
    itinerary, when = follower.itinerary, f"At the last frame, {_frame(clock, follower.time)},"
    for number in range(len(follower.passages), len(itinerary.marks)):
        mark, short = itinerary.marks[number], itinerary.distances[number] - follower.distance
        # A mark whose frame has passed has a note already.
        if follower.is_short(short) and (mark.time is None or mark.time > follower.time):
            return [f'{when} "{rig}" is {short:.1f} m short of "{mark.name}". Lengthen the frame range.']
    timed = follower.is_timed or itinerary.marks
    if isinstance(follower, PathWalker) and follower.is_short(follower.unfinished) and not timed:
        return [
            f'{when} "{rig}" is {follower.unfinished:.1f} m short of the end of "{path}". '
            "Lengthen the frame range, or raise its speed."
        ]
    return []


def _scrubs(rig: str, follower: Follower) -> list[str]:
    attitude, turns = follower.planner.attitude, [mark for mark in follower.itinerary.marks if mark.reverse]
    return [
        f'After "{mark.name}", "{rig}" is {degrees(abs(angle)):.0f}° off the heading that its path needs. '
        "Draw the path straight for a car's length on both sides of the mark, or set Anchor to Rear Axle."
        for mark, angle in zip(
            turns, attitude.mismatches[1:] if attitude and not follower.lead_gap else (), strict=False
        )
        if abs(angle) > MAX_SCRUB
    ]
