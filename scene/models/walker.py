"""The stock figure on an armature, with an idle and a walk, for Rig Character to take up."""

from collections.abc import Callable
from math import acos, asin, cos, pi, sin, tau

import bpy
import numpy as np
from bpy.types import Collection, Mesh, Object, ViewLayer
from mathutils import Quaternion, Vector

from ..blender import animation
from ..rig.assemble import attach
from .figure import ANKLE, HIP, KNEE, SIDES, SUIT, TOE, parts
from .finishes import BLUE, ORANGE, RED, TRIM, WHITE, YELLOW, Finish, material
from .mesh_builder import MeshBuilder

STRIDE, STRIDE_TIME = 1.25, 1.0  # m and s for a step with each foot
REACH = 0.29  # m ahead of the hips at which a foot lands
HEEL_OFF, TOE_OFF = 0.32, 0.6  # shares of the stride since it landed
PUSH = 0.8  # rad by which the heel has risen when the toes leave
STEP_HEIGHT = 0.05  # m
SINK = (0.012, 0.065)  # m by which the hips are below straight legs, at their highest and lowest
ARM_SWING = 0.35  # rad
KEYS = 24  # in a stride
TROUSERS = (SUIT, TRIM, Finish("Khaki", (0.35, 0.27, 0.14)), Finish("Flannel", (0.16, 0.17, 0.18)))
TOPS = (
    *TROUSERS,
    ORANGE,
    RED,
    BLUE,
    YELLOW,
    WHITE,
    Finish("Moss", (0.08, 0.25, 0.07)),
    Finish("Plum", (0.25, 0.04, 0.2)),
)

Pose = tuple[float, dict[str, float]]  # how far the hips sink, and each bone's turn backward about X


def walker(collection: Collection, view_layer: ViewLayer) -> Object:
    """Returns the armature, which stands at the origin, faces -Y and is left active."""
    armature = attach(collection, "Walker", bpy.data.armatures.new("Walker"), None)
    view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    bones, model = armature.data.edit_bones, MeshBuilder()
    weights = model.mesh.verts.layers.deform.new()
    for group, part in enumerate(parts()):
        bone = bones.new(part.name)
        bone.head, bone.parent = part.joint, bones.get(part.parent or "")
        bone.tail = bone.head + Vector((0, 0.1, 0))  # This gives it the armature's own axes.
        part.draw(model)
        for vertex in model.mesh.verts:
            if not vertex[weights].keys():
                vertex[weights][group] = 1.0
    bpy.ops.object.mode_set(mode="OBJECT")
    skin = attach(collection, "Walker Skin", model.finish("Walker Skin"), armature)
    for part in parts():
        skin.vertex_groups.new(name=part.name)
    skin.modifiers.new("Armature", "ARMATURE").object = armature
    fps = view_layer.id_data.render.fps
    _add_clip(armature, "Idle", _standing, fps)
    _add_clip(armature, "Walk", _walking, fps)
    return armature


def built(skin: Mesh, girth: float) -> Mesh:
    """A copy of the walker's mesh, with a trunk and limbs that are so many times as thick."""
    mesh, joints = skin.copy(), list(parts())
    for vertex in mesh.vertices:
        part = joints[vertex.groups[0].group]
        if not part.name.startswith(("Head", "Foot", "Hand")):
            x, y, _ = vertex.co - Vector(part.joint)
            vertex.co.xy += Vector((x / 2, y)) * (girth - 1)
    return mesh


def dress(skin: Object, rng: np.random.Generator) -> None:
    """Gives a walker a top and trousers of its own, on the object so that it still shares its mesh."""
    for own, choices in ((ORANGE, TOPS), (SUIT, TROUSERS)):
        slot = skin.material_slots[skin.data.materials.find(material(own).name)]
        slot.link, slot.material = "OBJECT", material(choices[rng.integers(len(choices))])


def _add_clip(armature: Object, name: str, pose_at: Callable[[float], Pose], fps: float) -> None:
    action, phases = bpy.data.actions.new(name), np.linspace(0, 1, KEYS + 1)
    animation.assign(armature, action)
    frames, (sinks, turns) = phases * STRIDE_TIME * fps, zip(*map(pose_at, phases), strict=True)
    animation.write_rows(armature, 'pose.bones["Hips"].location', frames, np.outer(sinks, (0, 0, -1)))
    for bone in turns[0]:
        rows = [Quaternion((1, 0, 0), each[bone]) for each in turns]
        animation.write_rows(armature, f'pose.bones["{bone}"].rotation_quaternion', frames, rows)


def _standing(_phase: float) -> Pose:
    turns: dict[str, float] = {}
    for side in SIDES:
        turns |= _limbs(side, SINK[0], (0.0, ANKLE, 0.0), 0.0)
    return SINK[0], turns


def _walking(phase: float) -> Pose:
    """The hips are lowest just after each foot lands."""
    sink = SINK[0] + (SINK[1] - SINK[0]) * cos(tau * (phase - 0.02)) ** 2
    turns: dict[str, float] = {}
    for side, own in zip(SIDES, (phase % 1, (phase + 0.5) % 1), strict=True):
        turns |= _limbs(side, sink, _foot(own), ARM_SWING * cos(tau * own))
    return sink, turns


def _foot(phase: float) -> tuple[float, float, float]:
    """The ankle's distance behind the hips, its height, and how far the foot has rolled over its toes."""
    if phase <= TOE_OFF:
        roll = PUSH * max((phase - HEEL_OFF) / (TOE_OFF - HEEL_OFF), 0.0) ** 2
        toes = STRIDE * phase - REACH - TOE
        return toes + TOE * cos(roll) - ANKLE * sin(roll), TOE * sin(roll) + ANKLE * cos(roll), roll
    share = (phase - TOE_OFF) / (1 - TOE_OFF)
    eased = (1 - cos(pi * share)) / 2
    back, height, roll = (a + (b - a) * eased for a, b in zip(_foot(TOE_OFF), _foot(0.0), strict=True))
    return back, height + STEP_HEIGHT * sin(pi * share), roll


def _limbs(side: str, sink: float, foot: tuple[float, float, float], arm: float) -> dict[str, float]:
    """The thigh and the shin are equally long, so they lie equally far either side of the leg's line."""
    back, height, roll = foot
    length = Vector((back, HIP - sink - height)).length
    line, spread = asin(back / length), acos(min(length / (2 * (HIP - KNEE)), 1.0))
    turns = {"Thigh": line - spread, "Shin": 2 * spread, "Foot": roll - line - spread, "Arm": arm}
    return {f"{bone}.{side}": turn for bone, turn in turns.items()}
