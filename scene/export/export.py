"""An export from start to finish: it samples the rig, builds a stage, and has Blender write that."""

from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Object, Scene

from ..blender import animation
from ..blender.evaluation import layer_of
from ..blender.files import staged
from ..blender.interrupts import see_through
from ..blender.time_map import TimeMap
from ..errors import SceneError
from ..notes import Kind, Note
from ..rig.riding import as_mounts
from ..rig.rigs import Rig
from ..rig.towing import combination
from ..scenery.libraries import blocked_drivers
from .clip import Curve, ExportClip, sample_clip
from .formats import Format, format_of
from .skeleton import ARMATURE, CENTIMETRES, skeleton_of
from .skin import stage_skin
from .stage import Stage
from .stand_in import stage_objects


class Exported(NamedTuple):
    keys_per_second: float  # An importer that resamples must do so at this rate.
    notes: list[Note]  # for the user


def leaders(starts: Iterable[Object]) -> list[Object]:
    """A combination exports as one, so this gives the first start object of each."""
    return list(dict.fromkeys(combination(start)[0] for start in as_mounts(starts)))


def export_rig(
    scene: Scene, rig: Rig, path: Path, skeleton: bool = False, meshes: bool = True, unreal: bool = False
) -> Exported:
    """Writes the rig's motion over the frame range as one clip, in the format that the suffix names.

    The model is one skinned mesh with `skeleton`, and otherwise a tree of objects. It is left out without
    `meshes`. All that is hitched to the rig goes along. `unreal` implies a skeleton.
    """
    if unreal and path.suffix.lower() != ".fbx":
        raise SceneError(f'The Unreal preset writes FBX. End "{path.name}" in .fbx.')
    skeleton = skeleton or unreal
    kind, rigs = format_of(path, skeleton), [Rig.of(start) for start in combination(*as_mounts([rig.start]))]
    rig, name = rigs[0], rigs[0].start.name
    for each in rigs:
        if not each.is_baked:
            raise SceneError(f'"{each.start.name}" has no motion to export. Bake it first.')
    with staged(path) as target, ExitStack() as undo:
        clip = sample_clip(scene, rigs, squashed=kind.is_sampled and meshes and not skeleton)
        layer_of(scene).update()  # Only this marks the drivers that Blender will not run.
        if blocked := blocked_drivers(scene, (node.obj for node in clip.nodes)):
            raise SceneError(blocked[0])
        stage = Stage(clip, path.stem if skeleton else name, kind.fps(clip), undo)
        if skeleton:
            _stage_skeleton(stage, kind, meshes, unreal, undo)
        else:
            _stage_tree(stage, kind, meshes, undo)
        # Unlike `frame_set`, this updates the matrices that exporters read.
        stage.scene.view_layers[0].update()
        # Exporters choose the names of what they write beside a file, so each file gets a folder for that.
        folder = target.with_name(f"{target.stem}_{target.suffix[1:]}_files")
        folder.mkdir()
        see_through()
        try:
            with stage.as_context():
                kind.write(stage, folder / f"model{path.suffix.lower()}", skeleton).replace(target)
        except RuntimeError as error:
            cause = str(error).partition("\nLocation: ")[0].strip().splitlines()[-1]
            raise SceneError(f'Blender could not export "{name}": {cause}') from error
        with suppress(OSError):  # It stays if it holds anything.
            folder.rmdir()
    return Exported(clip.keys_per_second, stage.notes + _range_notes(scene, rig))


def _stage_skeleton(stage: Stage, kind: Format, meshes: bool, unreal: bool, undo: ExitStack) -> None:
    skeleton = skeleton_of(stage.clip, unreal)
    if unreal:
        stage.for_unreal, stage.scene.unit_settings.scale_length = True, 1 / CENTIMETRES
    stage.notes += skeleton.notes
    armature = stage.add_armature(ARMATURE, list(skeleton.ordered()))
    stage.rename(armature.data, "Skeleton", bpy.data.armatures)
    if meshes:
        stage_skin(stage, skeleton, armature, undo)
    channels = _channels(stage.clip, {node.obj: bone for node, bone in skeleton.carriers.items()})
    if kind.is_sampled:
        stage.key_properties(armature, channels)
    else:
        _stage_channel_nodes(stage, channels)


def _stage_tree(stage: Stage, kind: Format, meshes: bool, undo: ExitStack) -> None:
    stand_ins = stage_objects(stage, meshes, kind.is_sampled, undo)
    if kind.is_sampled:
        for node in stage.clip.nodes:
            stage.key_properties(
                stand_ins[node.obj], {each.channel: each for each in node.curves if each.channel}
            )
    else:
        _stage_channel_nodes(
            stage, _channels(stage.clip, {part: obj.name for part, obj in stand_ins.items()})
        )


def _channels(clip: ExportClip, labels: Mapping[Object, str]) -> dict[str, Curve]:
    """All channels by a name of their own: those of the leading body keep theirs, and others get a label."""
    return {
        curve.channel if node.obj == clip.rigs[0].body else f"{curve.channel}_{labels[node.obj]}": curve
        for node in clip.nodes
        for curve in node.curves
        if curve.channel and node.obj in labels
    }


def _stage_channel_nodes(stage: Stage, channels: Mapping[str, Curve]) -> None:
    """Blender writes no animated property to glTF or FBX, so each channel is the X of an empty."""
    holder = stage.add_new("Channels") if channels else None
    for name, curve in channels.items():
        matrices = np.tile(np.eye(4), (stage.clip.count, 1, 1))
        matrices[:, 0, 3] = curve.values
        stage.move(stage.add_new(name, parent=holder), matrices, keyed=True)


def _range_notes(scene: Scene, rig: Rig) -> list[Note]:
    time_map = TimeMap.of(scene)
    spans = [curve.range() for curve in animation.curves(rig.body) if curve.data_path == "location"]
    if any(low < time_map.first or high > time_map.last for low, high in spans):
        return [
            Note(
                f'The bake of "{rig.start.name}" is longer than the frame range, and only that was exported.',
                Kind.EXPORT,
                rig.start,
            )
        ]
    return []
