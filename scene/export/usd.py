"""Writes USD with Blender's exporter, and then mends what it gets wrong."""

import re
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import bpy
from bpy.types import ID, Object

from ..errors import SceneError
from .materials import stage_materials
from .stage import Stage


def check_pxr() -> None:
    if not find_spec("pxr") and hasattr(bpy.utils, "expose_bundled_modules"):
        bpy.utils.expose_bundled_modules()
    if not find_spec("pxr"):  # Only Blender 4.2's Python wheel comes without it.
        raise SceneError("This Blender needs USD's Python module to export USD. Run: pip install usd-core")


def write_usd(stage: Stage, path: Path, _skeleton: bool) -> Path:
    from pxr import Sdf, Usd, UsdUtils

    for modifier in stage.skins():
        if len(modifier.id_data.modifiers) == 1:  # It is written as a skin, so Blender need not bend it.
            modifier.use_vertex_groups = False
    _name_apart(stage_materials(stage, path.with_name("textures")))
    for parent in (None, *stage.scene.objects):
        siblings = [obj for obj in stage.scene.objects if obj.parent == parent]
        _name_apart(siblings, parent.data.name if parent and parent.data else "")
    # Text is slower, but on Windows USD opens no binary file whose path is outside the system's code page.
    rough = path.with_name("rough.usdc" if str(path).isascii() else "rough.usda")
    # "TOS" writes quaternions. The default's Euler angles wrap, and a wheel would jump back at each turn.
    bpy.ops.wm.usd_export(filepath=str(rough), export_animation=True, xform_op_mode="TOS", allow_unicode=True)
    if not rough.exists():
        raise RuntimeError("USD failed to write the file. Check the room on its disk.")
    file = Usd.Stage.Open(Sdf.Layer.OpenAsAnonymous(str(rough)))
    _mend(stage, file)
    _retime(stage, file)
    layer, folder = file.GetRootLayer(), path.parent.name
    UsdUtils.ModifyAssetPaths(layer, lambda old: re.sub(r"^\.[/\\]", lambda _: f"./{folder}/", old))
    layer.Export(str(path))
    del file, layer  # Windows deletes no file that is open.
    rough.unlink()
    return path


def _name_apart(blocks: list[ID], reserved: str = "") -> None:
    """Blender turns what USD allows in no name into underscores, and before 5.0 drops the twins."""

    def spelt(name: str) -> str:
        return "".join(each if f"_{each}".isidentifier() else "_" for each in re.sub(r"^\d", "_", name))

    taken = {spelt(reserved)}
    for block in sorted(blocks, key=lambda each: each.name):
        stem, number = block.name.encode()[:50].decode(errors="ignore"), 1
        while spelt(block.name) in taken:
            block.name = f"{stem}_{(number := number + 1)}"
        taken.add(spelt(block.name))


def _mend(stage: Stage, file: Any) -> None:
    """Blender writes the first pose as the rest pose, and of a custom property only the first value."""
    from pxr import UsdSkel

    objects: dict[str, Object] = {obj.name: obj for obj in stage.scene.objects}
    for prim in list(file.Traverse()):
        if skeleton := UsdSkel.Skeleton(prim):
            topology, binds = (
                UsdSkel.Topology(skeleton.GetJointsAttr().Get()),
                skeleton.GetBindTransformsAttr(),
            )
            skeleton.GetRestTransformsAttr().Set(UsdSkel.ComputeJointLocalTransforms(topology, binds.Get()))
            if not UsdSkel.Root.Find(prim):  # Blender makes one only round a skin.
                prim.GetParent().SetTypeName("SkelRoot")
        label = prim.GetAttribute("userProperties:blender:object_name")
        owner = objects.get(label.Get()) if label else None
        if owner in stage.bodies:
            _widen_rotation(prim)
        for name, curve in stage.properties.get(owner, {}).items():
            attribute = prim.GetAttribute(f"userProperties:{name}")
            for frame, value in zip(stage.frames.tolist(), curve.values, strict=True):
                attribute.Set(float(value), frame)


def _retime(stage: Stage, file: Any) -> None:
    """Blender writes whole frames only, so each key had one. It reads a time code as a frame of the scene."""
    per_frame = stage.clip.keys_per_frame
    for attribute in (each for prim in file.TraverseAll() for each in prim.GetAuthoredAttributes()):
        if samples := {time: attribute.Get(time) for time in attribute.GetTimeSamples()}:
            attribute.ClearMetadata("timeSamples")
            for time, value in samples.items():
                attribute.Set(value, time / per_frame)
    file.SetTimeCodesPerSecond(stage.clip.fps)
    file.SetFramesPerSecond(stage.clip.fps)
    file.SetEndTimeCode(file.GetEndTimeCode() / per_frame)


def _widen_rotation(prim: Any) -> None:
    """USD takes an angle from a quaternion's real part, and a float's is off by 1 mm at a trailer's tail."""
    from pxr import Gf, Sdf

    narrow = prim.GetAttribute("xformOp:orient")
    if samples := {time: narrow.Get(time) for time in (narrow.GetTimeSamples() if narrow else ())}:
        prim.RemoveProperty("xformOp:orient")
        wide = prim.CreateAttribute("xformOp:orient", Sdf.ValueTypeNames.Quatd, custom=False)
        for time, rotation in samples.items():
            wide.Set(Gf.Quatd(rotation).GetNormalized(), time)
