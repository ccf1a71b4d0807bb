"""Rigs to export, and Khronos's validator."""

import json
import os
import subprocess
from pathlib import Path

import bpy
import pytest

from .rigs import add_floor, add_vehicle


def baked_car(scene, unit=1.0, speed=12.0, steer=0.3, frames=12, **placement):
    scene.unit_settings.scale_length, scene.frame_end = unit, scene.frame_start + frames - 1
    add_floor(2000 / unit)
    rig = add_vehicle(**{"location": (3 / unit, 2 / unit, 0), "rotation": (0, 0, 0.7)} | placement)
    rig.start.wheelcaster.start_speed, rig.start.wheelcaster.steer = speed, steer
    bpy.ops.wheelcaster.bake()
    return rig


def add_part(name, parent, **transform):
    bpy.ops.mesh.primitive_cube_add(size=0.5, **transform)
    part = bpy.context.object
    part.name, part.parent = name, parent
    return part


def plate(rig, name="Plate"):
    return add_part(name, rig.body, location=(0, 0, 3))


def new_image(name, colour):
    image = bpy.data.images.new(name, 4, 4)
    image.pixels = (*colour, 1) * 16
    return image


def paint(part, image, name="Paint"):
    """Gives the part a new material, and returns its image node."""
    material = bpy.data.materials.new(name)
    if not material.node_tree:
        material.use_nodes = True
    tree = material.node_tree
    texture = tree.nodes.new("ShaderNodeTexImage")
    texture.image = image
    tree.links.new(texture.outputs[0], tree.nodes["Principled BSDF"].inputs[0])
    part.data.materials.clear()
    part.data.materials.append(material)
    return texture


def export(path, **options):
    bpy.ops.wheelcaster.export_rig(filepath=str(path), **options)
    return path


def validate_gltf(path):
    package = os.environ.get("WHEELCASTER_GLTF_VALIDATOR")
    if not package:
        message = "needs npm's gltf-validator: set WHEELCASTER_GLTF_VALIDATOR to its folder"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(message)
    command = ["node", Path(__file__).with_name("validate_gltf.js"), package, path]
    issues = json.loads(subprocess.run(command, capture_output=True, check=True, timeout=120).stdout)
    assert not issues["numErrors"], [each for each in issues["messages"] if each["severity"] == 0]
