"""Generated people in the manner of the common skeletons, and a quadruped, with clips of known shape."""

from math import cos, pi, radians, sin, tau

import bpy
import numpy as np
from mathutils import Matrix, Quaternion, Vector

from wheelcaster.scene.blender import animation

from .figures import ANKLE, GAITS, HIP, SIDE, THIGH, _leg_angles
from .geometry import box, joined

PARTS = [
    "hips",
    "spine",
    "chest",
    "neck",
    "head",
    "thigh",
    "shin",
    "foot",
    "toe",
    "collar",
    "arm",
    "forearm",
    "hand",
]
# Each has the names of the parts, and how a side is added to them.
NAMINGS = {
    "mixamo": (
        "Hips Spine Spine2 Neck Head UpLeg Leg Foot ToeBase Shoulder Arm ForeArm Hand",
        "mixamorig:{Side}{}",
    ),
    "ready player me": (
        "Hips Spine Spine2 Neck Head UpLeg Leg Foot ToeBase Shoulder Arm ForeArm Hand",
        "{Side}{}",
    ),
    "vrm": (
        "Hips Spine Chest Neck Head UpperLeg LowerLeg Foot ToeBase Shoulder UpperArm LowerArm Hand",
        "J_Bip_{S}_{}",
    ),
    "unreal": (
        "pelvis spine_01 spine_03 neck_01 head thigh calf foot ball clavicle upperarm lowerarm hand",
        "{}_{s}",
    ),
    "nameless": (" ".join(f"b{index}" for index in range(13)), "{}.{index}"),
}
ARM_SWING, ELBOW = 0.4, 0.3  # rad in the generated walk, whose arms hang straight down


def bone_name(naming, part, side=0):
    """`side` is 1 for the left and -1 for the right."""
    names, pattern = NAMINGS[naming]
    word = ("", "Left", "Right")[side]
    name = dict(zip(PARTS, names.split(), strict=True))[part]
    return pattern.format(name, Side=word, S=word[:1] or "C", s=word[:1].lower(), index=side % 3).rstrip("_")


def add_armature(name, bones, skin=True, seed=None):
    """Each bone is (parent, head, tail). With a `seed` they point any way, as those of an import can."""
    collection, random = bpy.context.scene.collection, np.random.default_rng(seed)
    armature = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    collection.objects.link(armature)
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    for label, (parent, head, tail) in bones.items():
        bone = armature.data.edit_bones.new(label)
        bone.head, bone.tail, bone.parent = head, tail, armature.data.edit_bones.get(parent or "")
        if seed is not None:
            bone.tail = bone.head + Vector(random.normal(size=3)).normalized() * bone.length
            bone.roll = random.uniform(-pi, pi)
    bpy.ops.object.mode_set(mode="OBJECT")
    if skin:
        add_skin(armature, {label: ends for label, (_, *ends) in bones.items() if not label.startswith("ik")})
    return armature


def add_skin(armature, segments):
    """A box lies along each segment. Those that come near the ground stand flat on it."""
    size = max(end[2] for ends in segments.values() for end in ends) / 1.8
    parts = []
    for head, tail in segments.values():
        low, high = np.minimum(head, tail) - 0.035 * size, np.maximum(head, tail) + 0.035 * size
        if max(head[2], tail[2]) < 0.1 * size:
            low[2] = 0
        parts.append(box(low, high))
    mesh = bpy.data.objects.new(f"{armature.name} Skin", bpy.data.meshes.new("Skin"))
    vertices, triangles = joined(*parts)
    mesh.data.from_pydata(np.asarray(vertices).tolist(), [], np.asarray(triangles).tolist())
    for index, name in enumerate(segments):
        mesh.vertex_groups.new(name=name).add(range(8 * index, 8 * index + 8), 1, "REPLACE")
    mesh.parent, mesh.modifiers.new("Armature", "ARMATURE").object = armature, armature
    bpy.context.scene.collection.objects.link(mesh)
    return mesh


def person_bones(naming, droop=0.0, size=1.0):
    """Its arms hang `droop` radians below a T pose. It has hair and a skirt, each longer than a thigh."""
    trunk = [(0, 0, height) for height in (HIP + 0.04, 1.08, 1.25, 1.48, 1.58, 1.765)]
    chains = [(None, [bone_name(naming, part) for part in PARTS[:5]], trunk)]
    for side in (1, -1):
        x, names = side * SIDE, [bone_name(naming, part, side) for part in PARTS]
        leg = [(x, 0, HIP), (x, 0, HIP - THIGH), (x, 0, ANKLE), (x, -0.11, 0.03), (x, -0.16, 0.03)]
        way, shoulder = np.array((side * cos(droop), 0, -sin(droop))), np.array((side * 0.19, 0, 1.43))
        arm = [(side * 0.04, 0, 1.43), *(shoulder + way * length for length in (0, 0.28, 0.54, 0.62))]
        chains += [(bone_name(naming, "hips"), names[5:9], leg), (bone_name(naming, "chest"), names[9:], arm)]
        for finger, y in enumerate((-0.03, 0, 0.03)):
            points = [arm[-1] + way * 0.03 * joint + (0, y, 0) for joint in range(3)]
            chains.append((names[-1], [f"d{side}{finger}{joint}" for joint in range(2)], points))
        for label, part, top in (("hair", "head", 1.7), ("skirt", "hips", 0.95)):
            points = [(side * 0.15, 0.12, top - 0.16 * joint) for joint in range(5)]
            label = "x" + label[0] if naming == "nameless" else label
            chains.append((bone_name(naming, part), [f"{label}{side}{joint}" for joint in range(4)], points))
        if naming == "unreal":
            chains.append((None, [f"ik_root{side}", f"ik_foot{side}"], [(0, 0, 0), *leg[2:4]]))
    return _bones_of(chains, size)


def _bones_of(chains, size=1.0):
    return {
        name: ([parent, *names][index], *(size * np.array(point) for point in points[index : index + 2]))
        for parent, names, points in chains
        for index, name in enumerate(names)
    }


def add_person(naming="mixamo", droop=0.0, size=1.0, skin=True, seed=0, clips=(), name="Person"):
    armature = add_armature(name, person_bones(naming, droop, size), skin, seed)
    for clip in clips:
        add_person_clip(armature, naming, clip, droop, size)
    return armature


def _about(axis, angle):
    return Matrix.Rotation(angle, 3, axis).to_quaternion()


def add_person_clip(armature, naming, kind, droop=0.0, size=1.0):
    """It is named as Mixamo names all its clips."""
    gait = GAITS[kind]

    def turns(phase):
        own = {}
        for side, leg in ((1, phase % 1), (-1, (phase + 0.5) % 1)):
            angles = _leg_angles(gait, gait.speed * gait.frames / 24, leg)
            own |= {(part, side): _about("X", each) for part, each in zip(PARTS[5:8], angles, strict=True)}
            swing = ARM_SWING * cos(tau * leg) * bool(gait.speed) + 0.02 * sin(tau * phase)
            own["arm", side] = _about("X", swing) @ _about("Y", side * (pi / 2 - droop))
            own["forearm", side] = Quaternion((sin(droop), 0, side * cos(droop)), -ELBOW)
        return {bone_name(naming, *key): turn for key, turn in own.items()}

    name = f"{armature.name}|mixamo.com|Layer0"
    return add_clip(armature, name, gait.frames, turns, {bone_name(naming, "hips"): (gait.hip - HIP) * size})


def add_clip(armature, name, count, turns, rises):
    """`turns(phase)` gives each bone's turn from its parent, about the armature's axes."""
    action, frames = bpy.data.actions.new(name), np.arange(count + 1)
    animation.assign(armature, action)
    poses = [turns(frame / count) for frame in frames]
    for bone in poses[0]:
        rest = armature.data.bones[bone].matrix_local.to_quaternion()
        rows = [rest.inverted() @ pose[bone] @ rest for pose in poses]
        animation.write_rows(armature, f'pose.bones["{bone}"].rotation_quaternion', frames, rows)
    for bone, rise in rises.items():
        rest = armature.data.bones[bone].matrix_local.to_quaternion()
        rows = [rest.inverted() @ Vector((0, 0, each)) for each in np.broadcast_to(rise, len(frames))]
        animation.write_rows(armature, f'pose.bones["{bone}"].location', frames, rows)
    return action


def add_quadruped():
    """It trots on legs like a person's. Its feet are "Paw0" to "Paw3"."""
    back = [(0, 0.5, HIP), (0, 0, HIP), (0, -0.5, HIP), (0, -0.7, 1.2), (0, -1.0, 1.5)]
    chains, offsets = [(None, ["Rump", "Back", "Withers", "Skull"], back)], (0, 0.5, 0.5, 0)
    for leg, (x, y) in enumerate(((0.15, 0.5), (-0.15, 0.5), (0.15, -0.5), (-0.15, -0.5))):
        points = [(x, y, HIP), (x, y, HIP - THIGH), (x, y, ANKLE), (x, y - 0.05, 0.03)]
        chains.append(("Rump" if y > 0 else "Withers", [f"Upper{leg}", f"Lower{leg}", f"Paw{leg}"], points))
    armature, gait = add_armature("Beast", _bones_of(chains), seed=1), GAITS["Walk"]

    def turns(phase):
        return {
            f"{bone}{leg}": _about("X", angle)
            for leg, offset in enumerate(offsets)
            for bone, angle in zip(
                ("Upper", "Lower", "Paw"), _leg_angles(gait, 1.2, (phase + offset) % 1), strict=True
            )
        }

    add_clip(armature, "Walk", gait.frames, turns, {"Rump": gait.hip - HIP})
    return armature


def add_rigify(metarig="basic_human"):
    """Generates Blender's own rig, and skins its DEF bones."""
    handlers = list(bpy.app.handlers.load_post)
    bpy.ops.preferences.addon_enable(module="rigify")
    try:
        getattr(bpy.ops.object, f"armature_{metarig}_metarig_add")()
        meta = bpy.context.object
        bpy.ops.pose.rigify_generate()
        rig = meta.data.rigify_target_rig
        bpy.ops.object.mode_set(mode="OBJECT")
    finally:
        bpy.ops.preferences.addon_disable(module="rigify")
        bpy.app.handlers.load_post[:] = handlers  # It leaves its own behind.
    bpy.data.objects.remove(meta)
    add_skin(
        rig, {bone.name: (bone.head_local, bone.tail_local) for bone in rig.data.bones if bone.use_deform}
    )
    return rig


def heads(armature, names, frames):
    """Gives (frames, names, 3) in the world."""
    rows = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        rows.append([armature.matrix_world @ armature.pose.bones[name].head for name in names])
    return np.array(rows)


def bends(points):
    """Gives the degrees by which a limb of three points is bent, in each frame."""
    upper, lower = np.moveaxis(np.diff(points, axis=1), 1, 0)
    cosines = (upper * lower).sum(axis=1) / np.linalg.norm(upper, axis=1) / np.linalg.norm(lower, axis=1)
    return np.degrees(np.arccos(np.clip(cosines, -1, 1)))


A_POSE = radians(55)
