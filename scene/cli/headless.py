"""Baking and exporting from one file to another, for the command line."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from os.path import isfile
from pathlib import Path
from string import digits

import bpy
from bpy.types import Object, Scene

from ..baking import Bake
from ..blender.evaluation import layer_of
from ..blender.files import check_writable, staged
from ..errors import SceneError
from ..export import export_rig, leaders, write_telemetry
from ..notes import Note, worst_first
from ..rig.rigs import Rig, roots_in
from ..scenery.libraries import missing_links

Say = Callable[[str], None]

PROGRESS_LINES = 10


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
    output: Path,
    telemetry: Path | None,
    keys_per_frame: int | None,
    say: Say,
) -> None:
    """Bakes and saves. Both places are tried before the simulation, and a failure writes to neither.

    If only some rigs are broken, the others are baked and saved before the error is raised.
    """
    source = Path(bpy.data.filepath).resolve()
    if telemetry and (telemetry.resolve() in (output.resolve(), source) or _is_blend(telemetry)):
        raise SceneError(f'The telemetry would overwrite "{telemetry}". Give it a .csv file of its own.')
    if missing := missing_links(scene):
        raise SceneError(" ".join(map(str, missing)))
    targets = [output, telemetry] if telemetry else [output]
    for path in targets:
        check_writable(path)
    was, now = ("{}.{}".format(*version) for version in (bpy.data.version, bpy.app.version))
    if output.resolve() == source and was != now:
        say(
            f'Warning: "{output}" was saved by Blender {was}, and becomes a file of Blender {now}. '
            f"Blender {was} may not open it whole. To avoid that, bake with {was} or to another file."
        )
    job = bake_aloud(scene, starts, keys_per_frame, say)
    with ExitStack() as files:
        if telemetry:
            write_telemetry(files.enter_context(staged(telemetry)), job.motions)
        save(output)
    for path in targets:
        say(f"Wrote {path}")
    if job.skipped:
        raise SceneError(" ".join(map(str, job.skipped)))


def bake_aloud(scene: Scene, starts: Sequence[Object], keys_per_frame: int | None, say: Say) -> Bake:
    job, said = Bake(scene, layer_of(scene), starts, keys_per_frame), 0
    for share in job.simulate():
        if int(share * PROGRESS_LINES) > said:
            said = int(share * PROGRESS_LINES)
            say(f"Baking {said / PROGRESS_LINES:.0%}")
    job.write()
    _warn(job.notes, say)
    return job


def export_to(
    scene: Scene, starts: Sequence[Object], output: Path, skeleton: bool, meshes: bool, say: Say
) -> None:
    if not starts:
        raise SceneError(f'"{scene.name}" has no vehicle or character to export.')
    if len(starts := leaders(starts)) > 1:
        names = ", ".join(start.name for start in starts)
        raise SceneError(f'"{scene.name}" has several rigs. Choose one with --rig: {names}.')
    if missing := missing_links(scene):
        raise SceneError(" ".join(map(str, missing)))
    exported = export_rig(scene, Rig.of(starts[0]), output.absolute(), skeleton, meshes)
    _warn(exported.notes, say)
    say(f"Wrote {output}, at {exported.keys_per_second:g} keys a second")


def _warn(notes: Sequence[Note], say: Say) -> None:
    if bpy.app.autoexec_fail:
        say(
            "Warning: The file's scripts and Python drivers were not run. Pass --run-scripts if you trust it."
        )
    for note in worst_first(notes):
        say(note.line)


def save(path: Path) -> None:
    """Blender writes under another name and then renames, and it mends relative paths for the new folder."""
    try:
        bpy.ops.wm.save_as_mainfile(filepath=str(path.absolute()), check_existing=False, copy=True)
    except RuntimeError as error:
        raise SceneError(f'Cannot write "{path}": {_cause(error)}') from error


def _is_blend(path: Path) -> bool:
    """Blender's backups end in .blend1 and so on."""
    return path.resolve().suffix.lower().rstrip(digits) == ".blend"


def _cause(error: RuntimeError) -> str:
    return str(error).strip().removeprefix("Error: ")
