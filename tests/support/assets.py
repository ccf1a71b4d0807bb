"""Third-party models and levels, read in place from `shared/assets` beside the checkout."""

import json
import os
from functools import cache
from pathlib import Path

import numpy as np
import pytest

CHECKOUT = Path(__file__).resolve().parents[2]
ASSETS = CHECKOUT.parent / "shared" / "assets"


def asset(relative):
    path = ASSETS / relative
    if not path.exists():
        message = f"needs the third-party file ../shared/assets/{relative}"
        if os.environ.get("CI"):
            pytest.fail(message)
        pytest.skip(message)
    return path


def inventory():
    return json.loads(asset("inventory.json").read_text("utf-8"))


def import_asset(relative):
    """Imports with default options into the current scene and returns the new objects."""
    import bpy  # the window tests use this module from a Python without Blender

    path = asset(relative)
    importers = {
        ".glb": bpy.ops.import_scene.gltf,
        ".gltf": bpy.ops.import_scene.gltf,
        ".fbx": bpy.ops.import_scene.fbx,
        ".obj": bpy.ops.wm.obj_import,
    }
    before = set(bpy.data.objects)
    importers[path.suffix](filepath=str(path))
    bpy.context.view_layer.update()
    return [obj for obj in bpy.data.objects if obj not in before]


@cache
def level_meshes(name):
    """A level as a list of (name, world-space vertices, triangles). Empties the current scene."""
    import bpy

    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    meshes = []
    for obj in import_asset(f"levels/{name}"):
        if obj.type == "MESH" and obj.data.polygons:
            vertices = np.empty((len(obj.data.vertices), 3), np.float32)
            triangles = np.empty((len(obj.data.loop_triangles), 3), np.int32)
            obj.data.vertices.foreach_get("co", vertices.ravel())
            obj.data.loop_triangles.foreach_get("vertices", triangles.ravel())
            matrix = np.array(obj.matrix_world, np.float64)
            meshes.append((obj.name, vertices @ matrix[:3, :3].T + matrix[:3, 3], triangles))
    return meshes
