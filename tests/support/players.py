"""Plays exported files in programs that are not Blender: Godot for glTF and FBX, and usd-core for USD."""

import json
import os
import sys
from functools import cache
from itertools import takewhile
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from typing import NamedTuple

import bpy
import numpy as np
import pytest
from scipy.spatial import KDTree

from wheelcaster.scene.blender.bulk import read

from .exports import validate_gltf

HERE = Path(__file__).parent
Y_UP = np.array([[1, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1.0]])  # from Godot's axes to Blender's


class Playback(NamedTuple):
    """In Blender's axes and in metres. Only the model's meshes come from the model's file."""

    clips: list[str]
    length: float  # s
    clip_meshes: int  # how many the clip's own file has
    rests: dict[str, np.ndarray]  # of each bone
    nodes: dict[str, np.ndarray]  # (times, 4, 4) in the world, for each node and each "bone <name>"
    meshes: dict[str, np.ndarray]  # (times, vertices, 3) in the world
    properties: dict[str, list[float]]

    @property
    def points(self):
        return np.concatenate(list(self.meshes.values()), axis=1)


@cache
def _player(is_usd):
    """One process plays all files, since starting it takes longer than playing. It ends with its input."""
    launcher = os.environ.get("WHEELCASTER_GODOT")
    if not (is_usd or launcher):
        message = "needs Godot 4: set WHEELCASTER_GODOT to it, or run .ci/install-blender"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(message)
    godot = [launcher, "--headless", "--quit-after", "10", "--script", "play.gd"]
    command = [sys.executable, "-I", "play_usd.py"] if is_usd else godot
    return Popen(command, cwd=HERE, stdin=PIPE, stdout=DEVNULL, stderr=PIPE, text=True, bufsize=1)


def play(model, times, fps=24, clip=None):
    """`fps` is the rate at which Godot resamples. The clip is the model's own unless `clip` is given."""
    result, is_usd = model.with_suffix(".json"), model.suffix.startswith(".usd")
    job = {
        "model": model,
        "clip": clip or model,
        "result": result,
        "fps": fps,
        "times": list(map(float, times)),
    }
    player = _player(is_usd)
    if job["clip"].suffix == ".glb":
        validate_gltf(job["clip"])
    print(json.dumps(job, default=str), file=player.stdin)
    complaints = "".join(takewhile(lambda line: line != "played\n", player.stderr))
    if "ERROR" in complaints or "Traceback" in complaints:
        _player.cache_clear()
        pytest.fail(complaints)
    found = json.loads(result.read_text())
    axes = np.eye(4) if is_usd else Y_UP
    return Playback(
        found["clips"],
        found["length"],
        found["clip_meshes"],
        {name: np.array(matrix) for name, matrix in found["rests"].items()},
        {name: axes @ matrices for name, matrices in found["nodes"].items()},
        {mesh["name"]: _skinned(mesh, axes) for mesh in found["meshes"]},
        found.get("properties", {}),
    )


def _skinned(mesh, axes):
    points = np.column_stack([mesh["points"], np.ones(len(mesh["points"]))])
    bones = np.reshape(mesh["bones"] or [0] * len(points), (len(points), -1))
    weights = np.reshape(mesh["weights"] or [1] * len(points), bones.shape)
    weights = weights / weights.sum(axis=1, keepdims=True)  # Godot rounds them to 16 bits.
    moved = [
        np.einsum("vk,vkij,vj->vi", weights, (axes @ joints)[bones], points) for joints in mesh["joints"]
    ]
    return np.array(moved)[..., :3]


def shown_points(root, frames):
    """(frames, vertices, 3): where Blender shows each vertex of the meshes under an object, in metres."""
    scene, tracks = bpy.context.scene, []
    parts = {
        obj for obj in root.children_recursive if obj.wheelcaster.role != "WHEEL" and not obj.hide_render
    }
    for frame in frames:
        scene.frame_set(int(frame // 1), subframe=frame % 1)
        points = []
        for item in bpy.context.evaluated_depsgraph_get().object_instances:
            if item.object.type == "MESH" and (item.parent or item.object).original in parts:
                matrix = np.array(item.matrix_world, np.float64)
                points.append(
                    read(item.object.data.vertices, "co", np.float32, 3) @ matrix[:3, :3].T + matrix[:3, 3]
                )
        tracks.append(np.concatenate(points))
    return np.array(tracks) * scene.unit_settings.scale_length


def gap(first, second):
    """The farthest that a vertex of either strays from the vertex of the other that follows it best."""
    worst = 0.0
    for ours, theirs in ((first, second), (second, first)):
        tracks = [points.transpose(1, 0, 2).reshape(points.shape[1], -1) for points in (ours, theirs)]
        nearest = KDTree(tracks[1]).query(tracks[0])[1]
        worst = max(worst, np.linalg.norm(ours - theirs[:, nearest], axis=2).max())
    return worst
