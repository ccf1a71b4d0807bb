"""Every random shot is sound, or has a note for what is not. `WHEELCASTER_SEEDS=300` tries more of them."""

import os

import pytest

from support import random_shots
from support.shot_judge import TOUCHING, Judge, leader
from wheelcaster import scene as api

# The kinds of note that account for each fault that the judge finds.
ACCOUNTS = {
    "inside": {"OVERLAP", "FALL"},
    "ghosting": {"HINT"},
    "under the ground": {"FALL"},
    "past its lock": {"STEERING"},
    "jumps": {"JUMP", "OVERLAP", "FALL", "BLOCKED", "HIT", "CRASH"},
    "stuck": {"BLOCKED", "OVERLAP", "FALL", "CRASH"},
}


def in_bulk(start):
    return start.wheelcaster.traffic.enabled or start.wheelcaster.crowd.enabled


def is_told(fault, note):
    named = {leader(each) for each in (note.subject, note.other) if each}
    is_shared = " more." in note.text and any(map(in_bulk, named))
    return note.kind in ACCOUNTS[fault.what] and all(
        leader(each) in named or (is_shared and in_bulk(each)) for each in (fault.start, fault.other) if each
    )


def complaints(shot, notes):
    judge = Judge(shot)
    found = [f"untold: {each}" for each in judge.faults() if not any(is_told(each, note) for note in notes)]
    for note in notes:
        one, other = judge.rigs.get(note.subject), judge.rigs.get(note.other)
        if note.kind == "SKIPPED":
            found.append(note.text)
        elif note.kind == "OVERLAP" and other and note.frame in judge.scenery:
            found += [] if judge.meetings(one, other, TOUCHING) else [f"false: {note.text}"]
        elif note.kind == "OVERLAP" and "passes into" in note.text and one and note.frame in one.matrices:
            # The generous hull reaches the ground too, if the wheels have sunk into that.
            is_true = any(judge.meets_scenery(one, each, TOUCHING + 0.2) for each in one.matrices)
            found += [] if is_true else [f"false: {note.text}"]
    return found


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(int(os.environ.get("WHEELCASTER_SEEDS", "8"))))
def test_a_random_shot_is_sound_or_says_what_is_not(addon, seed):
    shot = random_shots.build(seed)
    notes = api.bake().notes
    assert complaints(shot, notes) == [], (shot.recipe, [note.text for note in notes])
