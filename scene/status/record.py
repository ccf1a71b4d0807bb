"""Stores what a bake was made from and what it warned of, and reads that back.

A rig's record is in its body's rest record, so it is cleared, copied and deleted with the bake. Warnings
about no baked rig are the scene's. Both are JSON, since an override cannot shorten a list of its asset's.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object, Scene, ViewLayer

from ...physics.arrays import Floats
from ..blender.hierarchy import indexed
from ..blender.time_map import TimeMap
from ..notes import Kind, Note
from ..rig.riding import is_passenger
from ..rig.rigs import FORMAT_VERSION, Rig, find_start, starts_in
from ..rig.traffic import listed
from .neighbours import Neighbours
from .sources import Sources

Record = dict[str, Any]
OTHER_RIGS = "other rigs"
_CHANGED = -1  # No sum is negative.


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
    inputs: int = 0  # the sum of all that the rigs' bakes are made from, if Auto Bake needs it


def record_bake(
    layer: ViewLayer, rigs: Sequence[Rig], notes: Sequence[Note], touches: Iterable[tuple[str, str]] = ()
) -> None:
    """Call it once all is written. `touches` has the names of each two rigs or objects that met."""
    # `status_of` works these out anew.
    live, time_map = out_of_time(layer.id_data), TimeMap.of(layer.id_data)
    stored = _notes_by_rig(rigs, [note for note in notes if note not in live])
    touched = {name for pair in touches for name in pair}
    records = {rig.start: {"notes": stored[rig.start], "touched": rig.start.name in touched} for rig in rigs}
    if not time_map.is_plain:
        timing = np.round([frames := _timing_frames(time_map), time_map.action(frames)], 2).tolist()
        records = {start: record | {"timing": timing} for start, record in records.items()}
    store_sums(Sources(layer), records)
    layer.id_data.wheelcaster.bake_record = json.dumps({"notes": stored[None]})


def out_of_time(scene: Scene) -> list[Note]:
    """Warns of locked bakes that were made under another Time Scale. A record with no timing had none."""
    baked = [obj for obj in scene.objects if obj.wheelcaster.role == "BODY" and obj.wheelcaster.rest.held]
    starts = {start: body for body in baked if (start := find_start(body)) and _is_locked(start)}
    if not (starts and TimeMap.is_known(scene)):
        return []
    time_map, late = TimeMap.of(scene), []
    plain = [_timing_frames(time_map)] * 2
    for start, body in starts.items():
        frames, actions = np.array(json.loads(body.wheelcaster.rest.record or "{}").get("timing", plain))
        late += [start] * bool(
            (np.abs(time_map.action(frames) - actions)[frames <= time_map.last] > 0.1).any()
        )
    text = f"The locked bake of {listed(late)} keeps the pace of an earlier Time Scale. Unlock it, and bake."
    return [Note(text, Kind.SETUP, start) for start in late[:1]]


def _timing_frames(time_map: TimeMap) -> Floats:
    return np.linspace(time_map.first, time_map.last, 32).round()


def store_sums(
    sources: Sources, records: Mapping[Object, Record], stale: Mapping[Object, Iterable[str]] | None = None
) -> None:
    """Gives each start's body its record, with the sums as they are now, but for the causes in `stale`."""
    every = {**records_of(sources), **records}
    neighbours = _neighbours(sources, every)
    for start in records:
        sums = _sums(sources, neighbours, start) | dict.fromkeys((stale or {}).get(start, ()), _CHANGED)
        every[start] = {"format": FORMAT_VERSION} | records[start] | {"sums": sums}
    coming = neighbours.once_baked(_due(_changes(sources, neighbours, every)))
    for start in records:
        sources.bodies[start].wheelcaster.rest.record = json.dumps(every[start] | {"coming": coming[start]})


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
    """It may not be called while drawing. A bake from before records were kept counts as up to date."""
    scene, sources = layer.id_data, sources or Sources(layer)
    records = records_of(sources)
    status, stale = Status({}, [], []), changed_rigs(sources, records) if records else {}
    for start in starts_in(scene):
        notes = records.get(start, {}).get("notes", ())
        status.notes.extend(StoredNote(*each)._replace(subject=start.name) for each in notes)
        if _is_locked(start) or is_passenger(start):
            continue
        if start in stale:
            status.stale[start.name] = stale[start]
        elif start not in records:
            status.unbaked.append(start.name)
    if records:
        for note in out_of_time(scene):
            status.notes.append(StoredNote(note.text, note.subject.name if note.subject else "", None))
        status.notes.extend(StoredNote(*each) for each in record_of(scene).get("notes", ()))
    return status


def records_of(sources: Sources) -> dict[Object, Record]:
    """That of each baked rig, by its start."""
    rests = ((start, body.wheelcaster.rest) for start, body in sources.bodies.items())
    return {start: json.loads(rest.record or "{}") for start, rest in rests if rest.held}


def record_of(scene: Scene) -> Record:
    return json.loads(scene.wheelcaster.bake_record or "{}")


def changed_rigs(sources: Sources, records: Mapping[Object, Record]) -> dict[Object, str]:
    """The baked rigs that no longer match, locked or not, each with the first cause.

    One is among them if a rig that is due could now come its way, unless that was so when it was baked.
    """
    neighbours = _neighbours(sources, records)
    changes = _changes(sources, neighbours, records)
    for start, coming in neighbours.once_baked(_due(changes)).items():
        if coming and coming != records.get(start, {}).get("coming", coming):
            changes.setdefault(start, OTHER_RIGS)
    return {start: cause for start, cause in changes.items() if cause}


def _changes(sources: Sources, neighbours: Neighbours, records: Mapping[Object, Record]) -> dict[Object, str]:
    """The rigs that do not match a bake, each with the first cause, or with "" if it has no bake."""
    changes = {}
    for start in sources.bodies:
        then = records.get(start, {}).get("sums", {})
        sums = _sums(sources, neighbours, start)
        cause = next((cause for cause, now in sums.items() if then.get(cause, now) != now), "")
        if cause or start not in records:
            changes[start] = cause
    return changes


def _due(starts: Iterable[Object]) -> set[Object]:
    return {start for start in starts if not (_is_locked(start) or is_passenger(start))}


def _sums(sources: Sources, neighbours: Neighbours, start: Object) -> dict[str, int]:
    return sources.of(start) | {OTHER_RIGS: neighbours.as_played(start)}


def _neighbours(sources: Sources, records: Mapping[Object, Record]) -> Neighbours:
    return Neighbours(
        sources, {s for s, record in records.items() if record.get("touched") and _is_locked(s)}
    )


def _is_locked(start: Object) -> bool:
    return bool(start.wheelcaster.lock_bake or start.library)
