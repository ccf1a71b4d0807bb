"""Baking and exporting from one file to another, for the command line."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from os.path import isfile, realpath
from pathlib import Path
from string import digits

import bpy
from bpy.types import Object, Scene

from ..api.results import result_of
from ..baking import Bake
from ..blender.evaluation import layer_of
from ..blender.files import check_writable, scratch_name, staged
from ..blender.interrupts import see_through
from ..errors import SceneError
from ..export import export_rig, leaders, write_telemetry
from ..notes import Kind, Note, worst_first
from ..rig.rigs import Rig, roots_in
from ..scenery.libraries import missing_links
from .report import write_report

Say = Callable[[str], None]

PROGRESS_LINES = 10
SEEK_TABLE_END = b"\xb1\xea\x92\x8f"  # the last bytes of a whole file in seekable Zstandard
STDOUT, STDERR = 1, 2  # the file descriptors


def open_scene(path: Path, name: str | None, run_scripts: bool) -> Scene:
    if not isfile(path):
        raise SceneError(f'Cannot open "{path}": there is no such file.')
    try:
        bpy.ops.wm.open_mainfile(filepath=str(path.absolute()), use_scripts=run_scripts)
    except RuntimeError as error:
        raise SceneError(f'Cannot open "{path}": {_cause(error)}') from error
    if name is None:
        return bpy.context.scene
    if name not in bpy.data.scenes:
        raise SceneError(f'"{path}" has no scene "{name}". It has: {", ".join(bpy.data.scenes.keys())}.')
    return bpy.data.scenes[name]


def chosen_starts(scene: Scene, names: Sequence[str]) -> list[Object]:
    """The start objects of the named rigs, or of all if none is named."""
    starts = roots_in(scene)
    known = [start.name for start in starts]
    for name in names:
        if name not in known:
            raise SceneError(f'"{scene.name}" has no rig "{name}". It has: {", ".join(known) or "none"}.')
    return [start for start in starts if not names or start.name in names]


def bake_to(
    scene: Scene,
    starts: Sequence[Object],
    output: Path | None,
    telemetry: Path | None,
    keys_per_frame: int | None,
    say: Say,
    report: Path | None = None,
    strict: bool = False,
) -> None:
    """Bakes and saves. All places are tried before the simulation, and a failure writes to none.

    If only some rigs are broken, or a `strict` bake has warnings, all is written before the error is raised.
    """
    source = Path(bpy.data.filepath).resolve()
    targets = [output] if output else []
    for what, path, suffix in (("telemetry", telemetry, "csv"), ("report", report, "json")):
        if path and (path.resolve() in (source, *map(Path.resolve, targets)) or _is_blend(path)):
            raise SceneError(f'The {what} would overwrite "{path}". Give it a .{suffix} file of its own.')
        targets += [path] if path else []
    for path in targets:
        check_writable(path)
    about_file = _script_notes() + (_version_notes(output) if output and output.resolve() == source else [])
    _tell(about_file, say)
    job = bake_aloud(scene, starts, keys_per_frame, say)
    result = result_of(scene, job)
    _tell(result.notes, say)
    notes = worst_first([*about_file, *result.notes])
    see_through()
    with ExitStack() as files:
        if telemetry:
            write_telemetry(files.enter_context(staged(telemetry)), job.motions)
        if report:
            write_report(files.enter_context(staged(report)), notes, result.impacts, job.measure_clearances())
        if output:
            save(output)
    for path in targets:
        say(f"Wrote {path}")
    if job.skipped:
        raise SceneError(" ".join(map(str, job.skipped)))
    if strict and (warnings := [note for note in notes if note.is_warning]):
        raise SceneError(f"--strict allows no warning, and the bake has {len(warnings)}. {warnings[0]}")


def bake_aloud(scene: Scene, starts: Sequence[Object], keys_per_frame: int | None, say: Say) -> Bake:
    job, said = Bake(scene, layer_of(scene), starts, keys_per_frame), 0
    for share in job.simulate():
        if int(share * PROGRESS_LINES) > said:
            said = int(share * PROGRESS_LINES)
            say(f"Baking {said / PROGRESS_LINES:.0%}")
    job.write(for_any_frame=True)
    return job


def export_to(
    scene: Scene, starts: Sequence[Object], output: Path, skeleton: bool, meshes: bool, unreal: bool, say: Say
) -> None:
    if not starts:
        raise SceneError(f'"{scene.name}" has no vehicle or character to export.')
    if len(starts := leaders(starts)) > 1:
        names = ", ".join(start.name for start in starts)
        raise SceneError(f'"{scene.name}" has several rigs. Choose one with --rig: {names}.')
    if missing := missing_links(scene):
        raise SceneError(" ".join(map(str, missing)))
    with silenced(
        STDERR
    ):  # An exporter that fails prints a traceback, and the error says the same in a line.
        exported = export_rig(scene, Rig.of(starts[0]), output.absolute(), skeleton, meshes, unreal)
    _tell(_script_notes() + exported.notes, say)
    say(f"Wrote {output}, at {exported.keys_per_second:g} keys a second")


def _script_notes() -> list[Note]:
    text = "The file's scripts and Python drivers were not run. Pass --run-scripts if you trust it."
    return [Note(text, Kind.SETUP)] if bpy.app.autoexec_fail else []


def _version_notes(path: Path) -> list[Note]:
    was, now = ("{}.{}".format(*version) for version in (bpy.data.version, bpy.app.version))
    text = (
        f'"{path}" was saved by Blender {was}, and becomes a file of Blender {now}. '
        f"Blender {was} may not open it whole. To avoid that, bake with {was} or to another file."
    )
    return [Note(text, Kind.SETUP)] if was != now else []


def _tell(notes: Sequence[Note], say: Say) -> None:
    for note in worst_first(notes):
        say(note.line)


def save(path: Path) -> None:
    """The new file lies beside the old until it is whole, so that its relative paths stay right."""
    target = Path(realpath(path))
    new, moves = target.with_name(scratch_name()), target != Path(realpath(bpy.data.filepath))
    try:
        with silenced(STDERR), silenced(STDOUT):
            bpy.ops.wm.save_as_mainfile(filepath=str(new), copy=True, relative_remap=moves)
        if _is_cut_short(new):
            raise RuntimeError("only a part was written. Check the room on its disk.")
        versions = range(bpy.context.preferences.filepaths.save_version, 0, -1) if target.exists() else ()
        for number in versions:  # Blender's own backups
            if isfile(older := f"{target}{number - 1 or ''}"):
                os.replace(older, f"{target}{number}")
        new.replace(target)
    except (RuntimeError, OSError) as error:
        raise SceneError(f'Cannot write "{path}": {_cause(error)}') from error
    finally:
        new.unlink(missing_ok=True)


def _is_cut_short(path: Path) -> bool:
    """Blender reports no failure in writing the end of a compressed file."""
    with path.open("rb") as file:
        start = file.read(4)
        file.seek(max(path.stat().st_size - 4, 0))
        return not start.startswith(b"BLEN") and file.read() != SEEK_TABLE_END


@contextmanager
def silenced(descriptor: int) -> Iterator[None]:
    """Blender prints past Python's own streams."""
    stream = sys.stdout if descriptor == STDOUT else sys.stderr
    stream.flush()
    kept = os.dup(descriptor)
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), descriptor)
    try:
        yield
    finally:
        stream.flush()
        os.dup2(kept, descriptor)
        os.close(kept)


def _is_blend(path: Path) -> bool:
    """Blender's backups end in .blend1 and so on."""
    return path.resolve().suffix.lower().rstrip(digits) == ".blend"


def _cause(error: Exception) -> str:
    return str(error).strip().removeprefix("Error: ")
