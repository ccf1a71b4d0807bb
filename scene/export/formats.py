"""The file formats, what each can hold, and the call of Blender's exporter for it."""

from collections.abc import Callable
from math import ceil
from pathlib import Path
from typing import NamedTuple

import bpy

from ..blender.exiting import clear_at_exit
from ..errors import SceneError
from .clip import ExportClip
from .stage import Stage
from .usd import write_usd


class Format(NamedTuple):
    name: str
    suffixes: tuple[str, ...]
    is_available: Callable[[], bool]
    fps: Callable[[ExportClip], float]  # of the stage
    write: Callable[[Stage, Path, bool], None]  # The flag says whether the stage holds a skeleton.
    has_skeletons: bool = True
    is_sampled: bool = False  # whether it stores custom properties and changing meshes at every key


def _write_gltf(stage: Stage, path: Path, _skeleton: bool) -> None:
    bpy.ops.export_scene.gltf(
        filepath=str(path),
        export_format="GLB" if path.suffix == ".glb" else "GLTF_SEPARATE",
        use_active_scene=True,
        export_apply=True,
        export_cameras=True,
        export_lights=True,
        export_animation_mode="ACTIVE_ACTIONS",
        export_nla_strips_merged_animation_name=stage.scene.name,
        export_anim_single_armature=False,  # Blender 4.2 would merge every bone action of the file into it.
        export_force_sampling=False,  # It would sample whole frames only.
    )
    clear_at_exit("io_scene_gltf2")


def _write_fbx(stage: Stage, path: Path, skeleton: bool) -> None:
    for modifier in stage.skins():  # The exporter still finds them, and Blender bends no mesh at each key.
        modifier.show_viewport = modifier.show_render = False
    if skeleton:
        stage.show_rest()  # Without a mesh, FBX has no rest pose but the pose of the current frame.
    bpy.ops.export_scene.fbx(
        filepath=str(path),
        path_mode="COPY",
        embed_textures=True,
        # By default the file counts in centimetres, and its root has a scale of 100.
        apply_scale_options="FBX_SCALE_ALL" if skeleton else "FBX_SCALE_NONE",
        add_leaf_bones=False,
        bake_anim_use_all_actions=False,
        bake_anim_use_nla_strips=False,
        bake_anim_step=stage.step,
        bake_anim_simplify_factor=0,
    )


def _write_alembic(stage: Stage, path: Path, _skeleton: bool) -> None:
    bpy.ops.wm.alembic_export(filepath=str(path), start=0, end=stage.scene.frame_end, face_sets=True)


def _add_on(exporter: str) -> Callable[[], bool]:
    return lambda: exporter in dir(bpy.ops.export_scene)


def _one_key_a_frame(clip: ExportClip) -> float:
    return clip.keys_per_second


FORMATS = (
    # This exporter multiplies the frame rate by its base where it should divide, so it gets a whole rate.
    Format("glTF", (".glb", ".gltf"), _add_on("gltf"), lambda clip: ceil(clip.keys_per_second), _write_gltf),
    Format("FBX", (".fbx",), _add_on("fbx"), lambda clip: clip.fps, _write_fbx),
    Format(
        "USD",
        (".usd", ".usdc", ".usda"),
        lambda: bpy.app.build_options.usd,
        _one_key_a_frame,
        write_usd,
        is_sampled=True,
    ),
    Format(
        "Alembic",
        (".abc",),
        lambda: bpy.app.build_options.alembic,
        _one_key_a_frame,
        _write_alembic,
        has_skeletons=False,
        is_sampled=True,
    ),
)
SUFFIXES = tuple(suffix for each in FORMATS for suffix in each.suffixes)


def format_of(path: Path, skeleton: bool) -> Format:
    """Refuses a file that this Blender cannot write as asked."""
    found = next((each for each in FORMATS if path.suffix.lower() in each.suffixes), None)
    if found is None:
        raise SceneError(f'Cannot tell the format of "{path.name}". End it in {", ".join(SUFFIXES)}.')
    if skeleton and not found.has_skeletons:
        raise SceneError(
            f"{found.name} cannot hold a skeleton. Choose glTF, FBX or USD, or export without one."
        )
    if not found.is_available():
        raise SceneError(
            f"This Blender has no {found.name} exporter. "
            "Enable it under Preferences > Add-ons, or use a build from blender.org."
        )
    return found
