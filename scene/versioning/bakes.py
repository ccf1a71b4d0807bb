"""Keeps each old bake as stale, or as up to date, as it was.

Its record is compared with the sums of format 2 before the steps, and written anew after them. A record has a
format of its own, since a shot stores that of an overridden rig and the asset stores the rig's.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.types import Object, ViewLayer

from ..blender.hierarchy import indexed
from ..rig.rigs import FORMAT_VERSION, find_start
from ..scenery.rules import may_have_faces
from ..status.checksums import Checksums
from ..status.sources import Sources
from .defaults import RIG_DEFAULTS

_UNCOUNTED = ("rigging.modelled_steer", "rigging.flat_tread", "rigging.lies_flat")  # in format 2
_CHANGED = -1  # No sum is negative.


class _Format2Sources(Sources):
    def __init__(self, layer: ViewLayer) -> None:
        defaults = RIG_DEFAULTS | dict.fromkeys(_UNCOUNTED)
        super().__init__(layer, Checksums({f"wheelcaster.{path}": each for path, each in defaults.items()}))

    def counts(self, part: Object) -> bool:
        return part.wheelcaster.role != "NONE" or (part.wheelcaster.collide and may_have_faces(part))


class _Verdict:
    """What had changed since one rig was baked, as one view layer shows it."""

    def __init__(self, body: Object, layer: ViewLayer, sources: Sources, rigs: dict[int, Object]) -> None:
        self.body, self.layer = body, layer
        self._record: dict[str, Any] = json.loads(body.wheelcaster.rest.record)
        then, now = self._record["sums"], sources.of(find_start(body))
        self.changed = {cause for cause in now if then.get(cause, now[cause]) != now[cause]}
        self._met = [rigs.get(each) for each in self._record.get("met", ())]

    def store(self, sources: Sources) -> None:
        sums = sources.of(find_start(self.body)) | dict.fromkeys(self.changed, _CHANGED)
        met = sorted(sources.of_settings(start) if start else _CHANGED for start in self._met)
        record = json.dumps({"format": FORMAT_VERSION} | self._record | {"sums": sums, "met": met})
        rest, override = self.body.wheelcaster.rest, self.body.override_library
        if override and override.reference.wheelcaster.rest.record == rest.record:
            override.reference.wheelcaster.rest.record = record  # The shot goes on following its asset.
        rest.record = record


@contextmanager
def keeping_status() -> Iterator[None]:
    """A rig that is in no scene yet keeps its old record until it is in one."""
    bodies = {obj for obj in bpy.data.objects if _has_old_record(obj)}
    verdicts: dict[Object, _Verdict] = {}
    for scene in bpy.data.scenes if bodies else ():
        present = bodies.intersection(scene.objects)
        for layer in scene.view_layers if present else ():
            for verdict in _verdicts(layer, present):
                # The record does not say in which view layer it was baked, so the best match is taken.
                best = verdicts.get(verdict.body)
                if best is None or len(verdict.changed) < len(best.changed):
                    verdicts[verdict.body] = verdict
    yield
    for layer in {verdict.layer for verdict in verdicts.values()}:
        with indexed():
            sources = Sources(layer)
            for verdict in verdicts.values():
                if verdict.layer == layer:
                    verdict.store(sources)


def _has_old_record(obj: Object) -> bool:
    """Later records begin with their format. A linked rig is never called stale."""
    settings = obj.wheelcaster
    return settings.role == "BODY" and not obj.library and settings.rest.record.startswith('{"sums"')


@indexed()
def _verdicts(layer: ViewLayer, bodies: set[Object]) -> list[_Verdict]:
    sources = _Format2Sources(layer)
    rigs = {sources.of_settings(start): start for start in sources.parts}
    return [_Verdict(body, layer, sources, rigs) for body in bodies if find_start(body) in sources.parts]
