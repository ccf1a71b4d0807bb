"""Keeps a bake up to date in another Blender, which has other properties and may round otherwise.

A sum holds only in the build that made it. So a scene is saved with a list of its bakes that are up to date,
and another build sums those anew as it opens the file.
"""

import json
import platform
from pathlib import Path
from zlib import crc32

import bpy
from bpy.types import Object, Scene

from ..blender.background import is_rendering
from ..blender.evaluation import layer_of
from ..blender.hierarchy import indexed
from ..scenery.watch import Watch
from .record import changed_rigs, record_of, records_of, store_sums
from .sources import Sources

BUILD = f"{bpy.app.version_string} {platform.system()} {platform.machine()}"


def hand_over(scene: Scene, watch: Watch | None = None) -> None:
    """Call it before saving. A render must not be disturbed, so during one no bake is listed."""
    sources, record = Sources(layer_of(scene), watch), record_of(scene)
    if scene.is_editable and (baked := records_of(sources)):
        with indexed():
            stale = baked if is_rendering() else changed_rigs(sources, baked)
        good = [_name(sources.bodies[start]) for start in baked if start not in stale]
        saved = {"build": BUILD, "libraries": _libraries(), "good": good}
        scene.wheelcaster.bake_record = json.dumps(record | {"saved": saved})


def take_over(scene: Scene) -> None:
    """Call it once a scene has come in from a file. If a linked file has changed since, all is in doubt."""
    record = record_of(scene)
    saved = record.pop("saved", None)
    if not (saved and saved["build"] != BUILD and scene.is_editable):
        return
    scene.wheelcaster.bake_record = json.dumps(record)
    if saved["libraries"] == _libraries():
        sources, good = Sources(layer_of(scene)), set(saved["good"])
        with indexed():
            own = {start: each for start, each in records_of(sources).items() if not start.library}
            store_sums(sources, {start: own[start] for start in own if _name(sources.bodies[start]) in good})


def _name(body: Object) -> int:
    """A bake is known by its record, since appending may rename its rig."""
    return crc32(body.wheelcaster.rest.record.encode())


def _libraries() -> int:
    paths = (Path(bpy.path.abspath(each.filepath)) for each in bpy.data.libraries if each.users_id)
    return sum(
        crc32(repr((path.stat().st_size, int(path.stat().st_mtime))).encode())
        for path in paths
        if path.is_file()
    )
