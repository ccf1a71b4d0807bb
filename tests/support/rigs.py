"""Scenes with rigs in them, built as a user's script would."""

import bpy
import numpy as np

from wheelcaster.scene.blender import animation
from wheelcaster.scene.rig.rigs import Rig


def add_floor(size=2000.0, location=(0, 0, 0)):
    bpy.ops.mesh.primitive_plane_add(size=size, location=location)
    return bpy.context.object


def add_vehicle(preset="sedan", **placement):
    """It has no life, so that its keys are the simulation's own poses."""
    bpy.ops.wheelcaster.add_vehicle(preset=preset, **placement)
    bpy.context.object.wheelcaster.performance.life = 0.0
    return Rig.of(bpy.context.object)


def add_character(**placement):
    bpy.ops.wheelcaster.add_character(**placement)
    return Rig.of(bpy.context.object)


def key(start, name, values):
    """Keys a control with {frame: value}, as pressing I over its field does."""
    group, _, field = f"wheelcaster.{name}".rpartition(".")
    for frame, value in values.items():
        setattr(start.path_resolve(group), field, value)
        start.keyframe_insert(f"wheelcaster.{name}", frame=frame)


def matrix_at(obj, frame):
    bpy.context.scene.frame_set(int(frame // 1), subframe=frame % 1)
    return obj.matrix_world.copy()


def position_at(obj, frame):
    return np.array(matrix_at(obj, frame).translation, np.float64)


def keys_of(*objects):
    """Every key of the objects, in a form that can be compared."""
    return [
        {
            (curve.data_path, curve.array_index): [tuple(point.co) for point in curve.keyframe_points]
            for curve in animation.curves(obj)
        }
        for obj in objects
    ]
