"""The file formats, what each can hold, and the call of Blender's exporter for it."""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from math import ceil
from pathlib import Path
from shutil import rmtree
from typing import NamedTuple
from urllib.parse import quote

import bpy

from ..errors import SceneError
from .clip import ExportClip
from .materials import stage_materials
from .stage import Stage
from .usd import check_pxr, write_usd

_ALEMBIC_SCRIPT = """
import os, bpy
bpy.ops.wm.open_mainfile(filepath=os.path.abspath("stage.blend"), load_ui=False)
scene = bpy.data.scenes[os.environ["WHEELCASTER_STAGE"], None]
with bpy.context.temp_override(scene=scene, view_layer=scene.view_layers[0]):
    done = bpy.ops.wm.alembic_export(
        filepath=os.path.abspath("model.abc"), start=0, end=scene.frame_end, face_sets=True
    )
os._exit(done != {"FINISHED"})
"""


class Format(NamedTuple):
    name: str
    suffixes: tuple[str, ...]
    is_available: Callable[[], bool]
    fps: Callable[[ExportClip], float]  # of the stage
    # It writes into an empty folder, and returns a file that is to stand beside that folder. The flag says
    # whether the stage holds a skeleton.
    write: Callable[[Stage, Path, bool], Path]
    has_skeletons: bool = True
    is_sampled: bool = False  # whether it stores custom properties and changing meshes at every key


def _write_gltf(stage: Stage, path: Path, _skeleton: bool) -> Path:
    bpy.ops.export_scene.gltf(
        filepath=str(path),
        export_format="GLB" if path.suffix == ".glb" else "GLTF_SEPARATE",
        use_active_scene=True,
        export_apply=True,
        export_all_influences=True,
        export_cameras=True,
        export_lights=True,
        export_animation_mode="ACTIVE_ACTIONS",
        export_nla_strips_merged_animation_name=stage.scene.name,
        export_anim_single_armature=False,  # Blender 4.2 would merge every bone action of the file into it.
        export_force_sampling=False,  # It would sample whole frames only.
    )
    if path.suffix == ".gltf":
        tree = json.loads(path.read_bytes())
        for item in (*tree.get("buffers", ()), *tree.get("images", ())):
            if "uri" in item:
                item["uri"] = f"{quote(path.parent.name)}/{item['uri']}"
        path.write_text(json.dumps(tree, indent=1), "utf-8")
    return path


def _write_fbx(stage: Stage, path: Path, skeleton: bool) -> Path:
    stage_materials(stage, textures := path.with_name("textures"))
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
        # With Blender's own axes, the root needs no turn.
        **({"axis_forward": "Y", "axis_up": "Z", "mesh_smooth_type": "FACE"} if stage.for_unreal else {}),
    )
    rmtree(textures, ignore_errors=True)
    return path


def _write_alembic(stage: Stage, path: Path, _skeleton: bool) -> Path:
    """Another Blender writes it, since Alembic ends the whole process when a write fails."""
    (work := path.with_name("work")).mkdir()
    bpy.data.libraries.write(str(work / "stage.blend"), {stage.scene}, path_remap="ABSOLUTE")
    blender = [bpy.app.binary_path, "-b", "--factory-startup", "--python-exit-code", "1", "--python-expr"]
    command = [*(blender if bpy.app.binary_path else (sys.executable, "-c")), _ALEMBIC_SCRIPT]
    settings = dict.fromkeys(("TMPDIR", "TEMP"), str(work)) | {"WHEELCASTER_STAGE": stage.scene.name}
    settings["PYTHONPATH"] = str(Path(bpy.utils.resource_path("LOCAL")).parents[1])  # where a wheel is
    if subprocess.run(command, cwd=work, env=os.environ | settings, capture_output=True).returncode:
        raise RuntimeError("Alembic failed to write the file. Check the room on its disk.")
    (work / path.name).replace(path)
    rmtree(work)
    return path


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
    if found.write is write_usd:
        check_pxr()
    return found
