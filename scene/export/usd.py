"""Writes USD with Blender's exporter, and then mends what it gets wrong."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

import bpy

from ..notes import Kind, Note
from .stage import Stage


def write_usd(stage: Stage, path: Path, skeleton: bool) -> None:
    for modifier in stage.skins():
        if len(modifier.id_data.modifiers) == 1:  # It is written as a skin, so Blender need not bend it.
            modifier.use_vertex_groups = False
    # "TOS" writes quaternions. The default's Euler angles wrap, and a wheel would jump back at each turn.
    bpy.ops.wm.usd_export(filepath=str(path), export_animation=True, xform_op_mode="TOS")
    if not find_spec("pxr") and hasattr(bpy.utils, "expose_bundled_modules"):
        bpy.utils.expose_bundled_modules()
    if find_spec("pxr"):
        _mend(stage, path)
    elif skeleton or stage.properties:  # Only Blender 4.2's Python wheel comes without it.
        stage.notes.append(
            Note(
                f'"{path.name}" has the first key for its rest pose, and for all of each channel. '
                "Install usd-core to mend that.",
                Kind.EXPORT,
                stage.clip.rigs[0].start,
            )
        )


def _mend(stage: Stage, path: Path) -> None:
    """Blender writes the first pose as the rest pose, and of a custom property only the first value."""
    from pxr import Usd, UsdSkel

    file = Usd.Stage.Open(str(path))
    for prim in file.Traverse():
        if skeleton := UsdSkel.Skeleton(prim):
            topology, binds = (
                UsdSkel.Topology(skeleton.GetJointsAttr().Get()),
                skeleton.GetBindTransformsAttr(),
            )
            skeleton.GetRestTransformsAttr().Set(UsdSkel.ComputeJointLocalTransforms(topology, binds.Get()))
        label = prim.GetAttribute("userProperties:blender:object_name")
        owner = label.Get() if label else ""
        if owner in stage.bodies:
            _widen_rotation(prim)
        for name, curve in stage.properties.get(owner, {}).items():
            attribute = prim.GetAttribute(f"userProperties:{name}")
            for frame, value in zip(stage.frames.tolist(), curve.values, strict=True):
                attribute.Set(float(value), frame)
    file.Save()


def _widen_rotation(prim: Any) -> None:
    """USD takes an angle from a quaternion's real part, and a float's is off by 1 mm at a trailer's tail."""
    from pxr import Gf, Sdf

    narrow = prim.GetAttribute("xformOp:orient")
    if samples := {time: narrow.Get(time) for time in (narrow.GetTimeSamples() if narrow else ())}:
        prim.RemoveProperty("xformOp:orient")
        wide = prim.CreateAttribute("xformOp:orient", Sdf.ValueTypeNames.Quatd, custom=False)
        for time, rotation in samples.items():
            wide.Set(Gf.Quatd(rotation).GetNormalized(), time)
