"""Puts a copy of each of a rig's objects on the stage, with a plain transform that follows the clip."""

from contextlib import ExitStack

import numpy as np
from bpy.types import Collection, Key, Object
from mathutils import Matrix

from ...physics.arrays import Floats
from ..baking.extras.tyres import squash
from ..blender import pointers
from ..rig import ownership
from .clip import Node
from .matrices import SLACK, distortion, inverse, is_sheared
from .parts import PartMesh, has_shape, leave_out_squash, shapes_of, skinning, transform
from .stage import Bone, Stage

# These count in the scene's units whatever the camera's scale, so the start's scale does not convert them.
_CAMERA_LENGTHS = ("clip_start", "clip_end", "ortho_scale", "dof.focus_distance")


def stage_objects(stage: Stage, meshes: bool, deforms: bool, undo: ExitStack) -> dict[Object, Object]:
    """Gives each part's stand-in. A caster's is an empty. `deforms` says whether meshes may change shape."""
    clip = stage.clip
    nodes = [node for node in clip.nodes if not node.bone]
    parts, distortions = {node.obj: node for node in nodes}, _distortions(nodes)
    reshaped = [
        node.obj
        for node in nodes
        if meshes and node.is_shown and has_shape(node.obj)
        if node in distortions or _is_frozen(node, parts, deforms)
    ]
    shapes = shapes_of(clip.scene, clip.first_frame, reshaped, parts, undo)
    names = {part: part.name for part in parts}
    stand_ins: dict[Object, Object] = {}
    for node in nodes:
        part, name = node.obj, names[node.obj]
        if part.type == "ARMATURE":
            obj = stage.add_armature(name, _bones(node, clip.nodes))
        elif part in shapes:
            obj = _reshaped(stage, node, name, shapes[part], distortions.get(node, np.eye(4)))
            for modifier in skinning(part, parts):
                obj.modifiers.new(modifier.name, "ARMATURE").object = modifier.object
        elif node.is_shown and (meshes or not has_shape(part)):
            obj = _copy(stage, node, name, deforms)
        else:
            obj = stage.add_new(name)
        stand_ins[part] = obj
        if node.parent:
            _hang(obj, stand_ins[node.parent.obj], node.parent.bone)
        local = (
            distortions.get(node.parent, np.eye(4)) @ node.local @ inverse(distortions.get(node, np.eye(4)))
        )
        keyed = node.moves and (part.wheelcaster.rest.held or bool(np.ptp(local, axis=0).any()))
        stage.move(obj, local, keyed, node.gone)
    stage.bodies = {stand_ins[rig.body] for rig in clip.rigs}

    def unseen(original: Object, at: Object) -> Object:
        """A copy for modifiers to read, in the frame of the part `at`. It is in no scene, nor in the file."""
        copy = stage.own(_plain_copy(original))
        copy.use_fake_user = True  # Modifiers do not count as users, and Alembic's stage is saved.
        copy.parent, copy.parent_type, copy.matrix_basis = stand_ins[at], "OBJECT", Matrix()
        copy.matrix_parent_inverse = Matrix(distortions.get(parts[at], np.eye(4)))
        return copy

    live = [part for part in parts if deforms and part.data]
    operands = {part: unseen(part, part) for part in live if part in shapes or not stand_ins[part].data}
    for obj in (*stand_ins.values(), *operands.values()):
        for holder in pointers.holders(obj, of_data=False):
            pointers.repoint(holder, (stand_ins | operands).get)
    for part in (part for part in live if stand_ins[part].data):
        squash.copy_modifier(
            part, stand_ins[part], unseen, clip.first_frame, clip.keys_per_frame * stage.step
        )
    return stand_ins


def _is_frozen(node: Node, parts: dict[Object, Node], deforms: bool) -> bool:
    """Whether a part's modifiers are applied in the user's scene, where all that they read is in its place.

    They stay on the stage if the file can show what they change, and they read only parts of the rig.
    """
    obj = node.obj
    ours = (*skinning(obj, parts), *ownership.parts(obj, squash.KIND))
    modifiers = [each for each in obj.modifiers if each not in ours]
    if not deforms:
        return bool(modifiers)
    holders = (holder for modifier in modifiers for holder in pointers.modifier_holders(modifier))
    read = [
        each
        for holder in holders
        for each in pointers.targets(holder)
        if isinstance(each, Object | Collection)
    ]
    if not (read and all(each in parts for each in read)):
        return bool(read)
    return not node.curves and not any(
        parts[each].curves
        or each.pose
        or np.ptp(inverse(node.world) @ parts[each].world, axis=0).max() > SLACK
        for each in read
    )


def _distortions(nodes: list[Node]) -> dict[Node | None, Floats]:
    """No format holds a shear. So it goes into the mesh, as does any uneven scale that could cause one."""
    parents = {node.parent for node in nodes}
    found: dict[Node | None, Floats] = {}
    for node in nodes:
        if node.obj.type != "ARMATURE" and (node in parents or is_sheared(node.world[:1])):
            stretch = distortion(node.world[0])
            if not np.array_equal(stretch, np.eye(4)):
                found[node] = stretch
    return found


def _bones(armature: Node, nodes: list[Node]) -> list[Bone]:
    poses, bones = {armature: np.eye(4)}, []
    for node in nodes:
        if node.obj == armature.obj and node.bone and node.parent:
            bone = node.obj.data.bones[node.bone]
            poses[node], rest = poses[node.parent] @ node.local, np.array(bone.matrix_local, np.float64)
            motion = poses[node] @ inverse(rest)
            bones.append(Bone(node.bone, node.parent.bone, rest, motion, bone.length, bone.use_deform))
    return bones


def _reshaped(stage: Stage, node: Node, name: str, shapes: list[PartMesh], stretch: Floats) -> Object:
    for shape in shapes:
        transform(shape.mesh, stretch @ shape.matrix)
    obj = stage.add_new(name, shapes[0].mesh if shapes else None)
    for index, shape in enumerate(shapes[1:], 2):
        stage.add_new(f"{name} {index}", shape.mesh, obj)
    if keys := getattr(obj.data, "shape_keys", None):
        keys.animation_data_clear()
        for curve in (curve for curve in node.curves if isinstance(curve.owner, Key)):
            stage.key(keys, curve)
    return obj


def _plain_copy(obj: Object) -> Object:
    """It is always there, and nothing moves it."""
    copy = pointers.local_copy(obj)
    leave_out_squash(copy)
    copy.animation_data_clear()
    copy.constraints.clear()
    copy.hide_viewport = copy.hide_render = False
    copy.delta_location, copy.delta_scale = (0, 0, 0), (1, 1, 1)
    copy.delta_rotation_euler, copy.delta_rotation_quaternion = (0, 0, 0), (1, 0, 0, 0)
    for setting in ("wheelcaster", "wheelcaster_stamps"):  # USD and Alembic would write them out.
        copy.property_unset(setting)
    return copy


def _copy(stage: Stage, node: Node, name: str, deforms: bool) -> Object:
    copy = stage.add(_plain_copy(node.obj), name)
    lengths = _CAMERA_LENGTHS if copy.type == "CAMERA" else ()
    if lengths or any(curve.owner != node.obj for curve in node.curves):
        copy.data = stage.own(copy.data.copy().make_local())
        for owner in filter(None, (copy.data, getattr(copy.data, "shape_keys", None))):
            owner.animation_data_clear()
    unit = stage.clip.scene.unit_settings.scale_length
    for path in lengths:
        holder, setting = copy.data.dof if path.startswith("dof.") else copy.data, path.removeprefix("dof.")
        setattr(holder, setting, getattr(holder, setting) * unit)
    for curve in node.curves:
        if curve.data_path in lengths:
            stage.key(copy.data, curve._replace(values=[value * unit for value in curve.values]))
        elif isinstance(curve.owner, Key):
            stage.key(copy.data.shape_keys, curve)
        elif curve.owner != node.obj or (deforms and not curve.channel):
            stage.key(copy if curve.owner == node.obj else copy.data, curve)
    return copy


def _hang(obj: Object, parent: Object, bone: str) -> None:
    obj.parent = parent
    if bone:  # Blender hangs a child from the tail, and the clip's matrices are from the head.
        obj.parent_type, obj.parent_bone = "BONE", bone
        obj.matrix_parent_inverse = Matrix.Translation((0, -parent.data.bones[bone].length, 0))
