"""Stores what a bake was made from and what it warned of, and reads that back.

A rig's record is in its body's rest record, so it is cleared, copied and deleted with the bake. Warnings
about no baked rig are the scene's. Both are JSON, since an override cannot shorten a list of its asset's.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from bpy.types import Object, ViewLayer

from ..blender.hierarchy import indexed
from ..notes import Kind, Note
from ..rig.rigs import FORMAT_VERSION, Rig, find_start, starts_in
from ..rig.towing import tractor_of
from .sources import Sources


class StoredNote(NamedTuple):
    """A `Note` as a file keeps it, with the name of its subject."""

    text: str
    subject: str
    frame: int | None
    kind: str = Kind.SETUP  # Format 2 stored no kinds, and showed every note as a warning.


class Status(NamedTuple):
    """Rigs are given by the names of their starts. Locked and linked ones are never due."""

    stale: dict[str, str]  # what has changed since each was baked
    unbaked: list[str]
    notes: list[StoredNote]


def record_bake(
    layer: ViewLayer, rigs: Sequence[Rig], notes: Sequence[Note], touches: Iterable[tuple[str, str]] = ()
) -> None:
    """Call it once all is written. `touches` has the names of each two rigs or objects that met."""
    scene, sources = layer.id_data, Sources(layer)
    starts = {start.name: start for start in sources.parts}
    hitches = [(name, tractor.name) for name, start in starts.items() if (tractor := tractor_of(start))]
    met = defaultdict(set)
    for pair in (*touches, *hitches):
        for name, other in (pair, pair[::-1]):
            if other in starts:
                met[name].add(sources.of_settings(starts[other]))
    stored = _notes_by_rig(rigs, notes)
    for rig in rigs:
        record = {
            "format": FORMAT_VERSION,
            "sums": sources.of(rig.start),
            "met": sorted(met[rig.start.name]),
            "notes": stored[rig.start],
        }
        rig.body.wheelcaster.rest.record = json.dumps(record)
    scene.wheelcaster.bake_record = json.dumps({"notes": stored[None]})


def _notes_by_rig(rigs: Sequence[Rig], notes: Sequence[Note]) -> dict[Object | None, list[StoredNote]]:
    stored: dict[Object | None, list[StoredNote]] = {None: [], **{rig.start: [] for rig in rigs}}
    for note in dict.fromkeys(notes):
        starts = [start for obj in (note.subject, note.other) if (start := find_start(obj))]
        owner = next((start for start in starts if start in stored), None)
        subject = starts[0] if starts else note.subject
        stored[owner].append(StoredNote(note.text, subject.name if subject else "", note.frame, note.kind))
    return stored


@indexed()
def status_of(layer: ViewLayer, sources: Sources | None = None) -> Status:
    """A bake from before records were kept counts as up to date."""
    scene, sources = layer.id_data, sources or Sources(layer)
    status, any_baked = Status({}, [], []), False
    for start in starts_in(scene):
        bodies = [part.wheelcaster for part in sources.parts[start] if part.wheelcaster.role == "BODY"]
        rest = next((body.rest for body in bodies if body.rest.held), None)
        record = _parsed(rest.record if rest else "")
        any_baked |= rest is not None
        status.notes.extend(
            StoredNote(*each)._replace(subject=start.name) for each in record.get("notes", ())
        )
        if start.wheelcaster.lock_bake or start.library:
            continue
        if rest is None:
            status.unbaked.append(start.name)
        elif then := record.get("sums"):
            changed = (cause for cause, now in sources.of(start).items() if then.get(cause, now) != now)
            if cause := next(changed, None):
                status.stale[start.name] = cause
            elif not all(each in sources.all_settings for each in record.get("met", ())):
                status.stale[start.name] = "other rigs"
    if any_baked:
        status.notes.extend(
            StoredNote(*each) for each in _parsed(scene.wheelcaster.bake_record).get("notes", ())
        )
    return status


def _parsed(record: str) -> dict[str, Any]:
    return json.loads(record or "{}")
