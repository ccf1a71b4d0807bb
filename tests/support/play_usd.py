"""Plays clips with usd-core, which cannot share a process with Blender's own USD. See players.py."""

import json
import sys
from pathlib import Path

import numpy as np
from pxr import Usd, UsdGeom, UsdSkel


def rows(matrix):
    return np.array(matrix).T.tolist()


def play(job):
    stage, source = Usd.Stage.Open(job["model"]), Usd.Stage.Open(job["clip"])
    assert (UsdGeom.GetStageUpAxis(source), UsdGeom.GetStageMetersPerUnit(source)) == ("Z", 1)
    rate = source.GetTimeCodesPerSecond()
    codes = [time * rate for time in job["times"]]
    result = {
        "clips": [prim.GetName() for prim in source.Traverse() if prim.IsA(UsdSkel.Animation)],
        "length": source.GetEndTimeCode() / rate,
        "clip_meshes": sum(prim.IsA(UsdGeom.Mesh) for prim in source.Traverse()),
        "rests": {},
        "meshes": [],
        "nodes": {},
        "properties": {},
    }
    assert source.GetStartTimeCode() == 0
    cache, poses = UsdSkel.Cache(), {}
    for prim in source.Traverse():
        if prim.IsA(UsdGeom.Xformable):
            matrices = [UsdGeom.Xformable(prim).ComputeLocalToWorldTransform(code) for code in codes]
            result["nodes"].setdefault(prim.GetName(), [rows(matrix) for matrix in matrices])
        for attribute in prim.GetAuthoredPropertiesInNamespace("userProperties"):
            if attribute.GetNumTimeSamples() > 1 or attribute.GetBaseName().startswith("wheelcaster"):
                name = f"{prim.GetName()}.{attribute.GetBaseName()}"
                result["properties"][name] = [attribute.Get(code) for code in codes]
        if prim.IsA(UsdSkel.Skeleton):
            assert UsdSkel.Root.Find(prim)
            query = cache.GetSkelQuery(UsdSkel.Skeleton(prim))
            worlds = [query.ComputeJointWorldTransforms(UsdGeom.XformCache(code)) for code in codes]
            for index, joint in enumerate(query.GetJointOrder()):
                name = joint.rpartition("/")[2]
                poses[joint] = result["nodes"][f"bone {name}"] = [rows(world[index]) for world in worlds]
                result["rests"][name] = rows(query.ComputeJointSkelTransforms(0, atRest=True)[index])
    result["meshes"] = [geometry(prim, codes, poses) for prim in stage.Traverse() if prim.IsA(UsdGeom.Mesh)]
    return result


def geometry(prim, codes, poses):
    mesh, binding = UsdGeom.Mesh(prim), UsdSkel.BindingAPI(prim)
    found = {"name": prim.GetParent().GetName(), "bones": [], "weights": []}
    points = np.array(mesh.GetPointsAttr().Get(0), np.float64)
    if skeleton := binding.GetInheritedSkeleton():
        assert UsdSkel.Root.Find(prim)
        bind = np.array(rows(binding.GetGeomBindTransformAttr().Get()))
        joints = zip(skeleton.GetJointsAttr().Get(), skeleton.GetBindTransformsAttr().Get(), strict=True)
        matrices = [poses[joint] @ np.linalg.inv(rows(rest)) @ bind for joint, rest in joints]
        found["joints"] = np.swapaxes(matrices, 0, 1).tolist()
        found["bones"] = list(binding.GetJointIndicesAttr().Get())
        found["weights"] = list(binding.GetJointWeightsAttr().Get())
    else:
        found["joints"] = [[rows(mesh.ComputeLocalToWorldTransform(code))] for code in codes]
    return found | {"points": points.tolist()}


for job in map(json.loads, sys.stdin):
    Path(job["result"]).write_text(json.dumps(play(job)))
    print("played", file=sys.stderr, flush=True)
