"""Makes one note of all that tell of the same event, and information of a crash that was staged."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from math import inf

import numpy as np
from bpy.types import Object, Scene

from ....physics.path.reaction import CRASH
from ...blender.clock import Clock
from ...blender.time_map import TimeMap
from ...notes import Kind, Note, worst_first
from ...rig.towing import leader_of
from ...rig.traffic import is_traffic
from ...simulate.impacts import RESTING, Touch
from ..motion import Motion

SAME_EVENT = 2.0  # s
AFTERMATH = 5.0  # s after a crash, in which a rig's troubles are part of it
_MEETINGS = (Kind.FALL, Kind.OVERLAP, Kind.BLOCKED, Kind.HIT)
_EFFECTS = (Kind.JUMP, Kind.OFF_PATH, Kind.SPEED)


def one_for_each_event(
    told: Sequence[Note],
    audited: Sequence[Note],
    motions: Sequence[Motion],
    touches: Sequence[Touch],
    scene: Scene,
) -> list[Note]:
    """`told` are the notes of the mechanisms, which know the cause and so win over the `audited` ones."""
    time_map = TimeMap.of(scene)

    def seconds_between(first: Note, second: Note) -> float:
        return (time_map.action(second.frame or 0) - time_map.action(first.frame or 0)) / Clock.of(scene).fps

    @cache
    def parties(note: Note) -> set[Object]:
        return {leader_of(each) for each in (note.subject, note.other) if each}

    def is_explained(note: Note, by: Note) -> bool:
        if note.frame is None or by.frame is None or not parties(note) & parties(by):
            return False
        seconds = seconds_between(by, note)
        if by.kind == Kind.CRASH:
            if note.kind == Kind.OVERLAP or (note.kind == Kind.FALL and note.other):
                return False
            is_new = note.kind == Kind.CRASH and parties(note) != parties(by)
            lasts = note.kind == Kind.MISSED or parties(note) == parties(by) or note in stuck
            is_effect = note.kind in (*_MEETINGS, *_EFFECTS, Kind.MISSED, Kind.CRASH) and not is_new
            return is_effect and seconds > -SAME_EVENT / 4 and (lasts or seconds < AFTERMATH)
        is_same = note.subject == by.subject if note.kind == Kind.FALL else parties(note) <= parties(by)
        if note.kind == by.kind and is_same and note in audited:
            return by not in audited or abs(seconds) < SAME_EVENT
        is_own = note.subject and leader_of(note.subject) in parties(by)
        if by.kind not in _MEETINGS or abs(seconds) > SAME_EVENT or not is_own:
            return False
        if note.kind in _EFFECTS:
            return (seconds > -SAME_EVENT / 4 and by.kind != Kind.HIT) or note.kind == Kind.JUMP
        return note.kind in _MEETINGS and (
            parties(note) <= parties(by) or (by.kind == Kind.FALL and note.kind == Kind.HIT and seconds >= 0)
        )

    # A path knows only that its rig falls from the start, where the audit has looked for the cause.
    first = min((motion.times.frames[0] for motion in motions), default=None)
    fallen = {note.subject for note in audited if note.kind == Kind.FALL and note.frame == first}
    told = [note for note in told if note.kind != Kind.FALL or note.other or note.subject not in fallen]
    stuck = [note for note in audited if note.kind == Kind.BLOCKED]
    notes = [_as_staged(note, motions, touches, time_map) if note.kind == Kind.HIT else note for note in told]
    notes += [_with_obstacle(note, told, seconds_between) if note in stuck else note for note in audited]
    stuck = [note for note in notes[len(told) :] if note.kind == Kind.BLOCKED]
    audited, kept = notes[len(told) :], list[Note]()
    for note in sorted(worst_first(notes), key=lambda note: note.kind != Kind.CRASH):
        if not any(is_explained(note, by) for by in kept):
            kept.append(note)
    return worst_first(kept)


def _with_obstacle(stuck: Note, told: Sequence[Note], seconds_between: Callable[[Note, Note], float]) -> Note:
    """Names what a stuck rig last hit, if that was about when it stopped."""
    for hit in reversed(told):
        is_own = hit.kind == Kind.HIT and hit.subject and leader_of(hit.subject) == stuck.subject
        if is_own and hit.other and abs(seconds_between(hit, stuck)) < SAME_EVENT:
            text = stuck.text.replace(" for good", f' against "{hit.other.name}"')
            return replace(stuck, text=text, other=hit.other)
    return stuck


def _as_staged(hit: Note, motions: Sequence[Motion], touches: Sequence[Touch], time_map: TimeMap) -> Note:
    """A hit is staged if a rig was released for it, or if it is hard and the user worked the controls.

    Two rigs that only follow their paths, or traffic, meet by accident.
    """
    if not (hit.subject and hit.other and hit.frame is not None):
        return hit
    rigs = [leader_of(each) for each in (hit.subject, hit.other) if each.wheelcaster.role == "VEHICLE"]
    own, pair = [each for each in motions if each.rig.start in rigs], (hit.subject.name, hit.other.name)
    frame = time_map.action(hit.frame)
    if any(_released_at(motion) <= max(frame + 1, time_map.action(hit.frame + 1)) for motion in own):
        return replace(hit, kind=Kind.CRASH)
    if not any(
        each[1:3] == pair and round(each.frame) == hit.frame and each.speed > CRASH for each in touches
    ):
        return hit
    is_staged = False
    for motion in own:
        if motion.controls.is_animated("guided"):
            first, then = map(motion.controls.at, (float(motion.times.actions[0]), frame))
            is_staged |= bool(first.guided and not then.guided)
        if len(set(rigs)) == 2 and not any(map(is_traffic, rigs)):
            before = motion.times.actions < frame - 0.5
            is_worked = any(map(motion.controls.is_animated, ("throttle", "brake", "steer", "handbrake")))
            is_free = is_worked or not motion.actor.follower
            is_staged |= is_free and bool((abs(motion.speeds[before]) > RESTING).any())
    return replace(hit, kind=Kind.CRASH) if is_staged else hit


def _released_at(motion: Motion) -> float:
    """The action's frame of its first release by a hit or a kick. Its clock may start within the shot."""
    follower = motion.actor.follower
    if not follower or follower.reaction.released_at is None:
        return inf
    seconds = motion.times.seconds[-1] - (follower.time - follower.reaction.released_at)
    return float(np.interp(seconds, motion.times.seconds, motion.times.actions))
