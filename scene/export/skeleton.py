"""Finds the skeleton of a clip: the bones, their names and their rest pose, none of which depend on the shot.

At rest the body stands at the origin and faces −Y, in metres. Every bone has a scale of 1 there.
For Unreal it faces +X, in centimetres, and the rig's own bones have X forward and Z up.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import pi

import numpy as np

from ...physics.arrays import Floats
from ..blender.movement import may_move
from ..notes import Kind, Note
from ..rig.assemble import wheel_labels
from ..rig.rigs import Rig
from .clip import ExportClip, Node
from .matrices import inverse, rigid_part, scaling, size_of
from .parts import asset_name
from .stage import Bone

ARMATURE = "Armature"  # Unreal makes an extra root bone of an armature with any other name.
MESH = "Mesh"
ROOT = "root"
CENTIMETRES = 100.0  # in a metre
_FACING_X = np.array([[0, -1, 0, 0], [1, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1.0]])
_BONE_LENGTH = 0.2  # m; no format stores it
_FASTEST_TURN = pi / 4  # rad a key; the root takes several keys to follow a nose that passes the vertical


@dataclass
class ExportSkeleton:
    unreal: bool
    bones: dict[str, Bone] = field(default_factory=dict)
    carriers: dict[Node, str] = field(default_factory=dict)  # the bone that each body and its parts go with
    rests: dict[Node, Floats] = field(default_factory=dict)  # in the skeleton's frame, with their scale
    notes: list[Note] = field(default_factory=list)

    @property
    def units(self) -> Floats:
        return scaling(CENTIMETRES if self.unreal else 1.0)

    def add(self, node: Node, name: str, parent: str) -> None:
        taken = {each.lower() for each in (*self.bones, ARMATURE, MESH)}  # Unreal ignores case.
        names = (name, *(f"{name}_{number}" for number in range(2, len(taken) + 2)))
        name, rest = next(each for each in names if each.lower() not in taken), self.rests[node]
        pose, motion = rigid_part(rest), self.units @ node.world @ inverse(rest)
        if self.unreal and not node.bone:
            pose[:3, :3] = np.eye(3)
        self.bones[name] = Bone(name, parent, pose, motion, _BONE_LENGTH * self.units[0, 0], gone=node.gone)
        self.carriers[node] = name

    def ordered(self, parent: str = "") -> Iterator[Bone]:
        """Each bone after its parent, and by name, so that the order does not depend on the objects'."""
        for name in sorted(name for name, bone in self.bones.items() if bone.parent == parent):
            yield self.bones[name]
            yield from self.ordered(name)


def skeleton_of(clip: ExportClip, unreal: bool) -> ExportSkeleton:
    skeleton = ExportSkeleton(unreal)
    home = skeleton.units @ (_FACING_X if unreal else np.eye(4))
    motion = skeleton.units @ _root_motion(clip.node(clip.rigs[0].body)) @ inverse(home)
    skeleton.bones[ROOT] = Bone(ROOT, "", np.eye(4), motion, _BONE_LENGTH)
    for index, rig in enumerate(clip.rigs):
        body, prefix = clip.node(rig.body), f"trailer_{index}_" if index else ""
        skeleton.rests[body] = home @ scaling(size_of(body.world[0]))
        if index:
            _line_up(skeleton, clip, clip.rigs[index - 1], rig)
        skeleton.add(body, f"{prefix}body", ROOT)
        wheels = _wheel_names(rig)
        for node in _below(clip, body):
            assert node.parent
            skeleton.rests[node] = skeleton.rests[node.parent] @ node.rest
            if (
                node.bone
                or node.obj.type == "ARMATURE"
                or (node.moves and node.obj.type not in ("CAMERA", "LIGHT"))
            ):
                name = node.bone or prefix + _part_name(rig, node, wheels)
                skeleton.add(node, name, skeleton.carriers[node.parent])
                skeleton.notes += _shot_notes(node)
            else:
                skeleton.carriers[node] = skeleton.carriers[node.parent]
    return skeleton


def _line_up(skeleton: ExportSkeleton, clip: ExportClip, tractor: Rig, trailer: Rig) -> None:
    """At rest a trailer stands straight behind its tractor, at whatever angle the shot starts it."""
    ahead, own = (clip.node(rig.body) for rig in (tractor, trailer))
    ahead_home, home = (
        clip.node(rig.start).world[0] @ clip.node(rig.body).rest for rig in (tractor, trailer)
    )
    hitch = np.array([*trailer.start.wheelcaster.hitch.location, 1.0])
    target = skeleton.rests[ahead] @ inverse(ahead_home) @ home @ hitch
    skeleton.rests[own][:3, 3] = (target - skeleton.rests[own] @ hitch)[:3]


def _below(clip: ExportClip, top: Node) -> Iterator[Node]:
    inside: set[Node | None] = {top}
    for node in clip.nodes:
        if node.parent in inside:
            inside.add(node)
            yield node


def _root_motion(body: Node) -> Floats:
    """The root goes with the body and turns with its heading, and stays level."""
    world = body.world
    turns = np.diff(np.unwrap(np.arctan2(-world[:, 0, 1], world[:, 1, 1])), prepend=0.0)
    headings = np.cumsum(turns)
    if (np.abs(turns[1:]) > _FASTEST_TURN).any():
        for key in range(1, len(headings)):
            headings[key] = np.clip(headings[key], *(headings[key - 1] + (-_FASTEST_TURN, _FASTEST_TURN)))
    motion = np.tile(np.eye(4), (len(world), 1, 1))
    motion[:, 0, 0] = motion[:, 1, 1] = np.cos(headings)
    motion[:, 1, 0], motion[:, 0, 1] = np.sin(headings), -np.sin(headings)
    motion[:, :3, 3] = world[:, :3, 3]
    return motion


def _wheel_names(rig: Rig) -> dict[object, str]:
    """Wheels are named by where they are, so that renaming or copying a rig changes nothing."""
    wheels = [
        (rig.in_body(caster).translation[:], caster.wheelcaster.radius, caster.wheelcaster.width)
        for caster in rig.wheels
    ]
    labels = zip(rig.wheels, wheel_labels(wheels), strict=True)
    return {caster: f"wheel_{label.replace('.', '_')}" for caster, label in labels}


def _part_name(rig: Rig, node: Node, wheels: dict[object, str]) -> str:
    obj = node.obj
    if obj in wheels:
        return wheels[obj]
    if obj in rig.followers and obj.wheelcaster.rigging.is_joint:
        return wheels[obj.wheelcaster.steers_with].replace("wheel", "knuckle")
    if obj.type == "ARMATURE":
        return "figure"
    roles = {rig.fork: "fork", rig.steering_wheel: "steering_wheel"} | dict.fromkeys(rig.shadows, "shadow")
    if obj in roles:
        return roles[obj]
    own, start = (re.sub(r"\.\d{3,}$", "", asset_name(each)) for each in (obj, rig.start))
    return re.sub(r"\W+", "_", own.removeprefix(f"{start} ")).strip("_")[:40] or "part"


def _shot_notes(node: Node) -> list[Note]:
    obj = node.obj
    by_user = not (obj.type == "ARMATURE" or obj.wheelcaster.rest.held)
    if by_user and obj.override_library and not may_move(obj.override_library.reference, parents=False):
        return [
            Note(
                f'"{obj.name}" moves in this shot alone, so other shots lack its bone. '
                "Give it a key in the asset's file.",
                Kind.EXPORT,
                obj,
            )
        ]
    return []
