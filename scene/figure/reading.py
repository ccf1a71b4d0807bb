"""Reads the figure of a character rig, with the clips that its settings name."""

from typing import NamedTuple

from bpy.types import Action, Object
from mathutils import Matrix

from ...physics.gait import Clips, Figure, JointPoses
from ..blender.animation import check_not_tweaking
from ..errors import SceneError
from ..notes import Kind, Note
from ..rig.rigs import Rig, descendants
from .armature import Armature
from .clips import KINDS, read_clip
from .legs import read_figure, unbendable_bone
from .skin import read_skin


class RigFigure(NamedTuple):
    armature: Armature
    figure: Figure
    clips: Clips
    notes: list[Note]


def armature_of(rig: Rig) -> Object | None:
    """Of several armatures under the body, the figure's has most bones."""
    armatures = [part for part in descendants(rig.body) if part.type == "ARMATURE" and part.pose]
    return max(armatures, key=lambda obj: (len(obj.data.bones), obj.name), default=None)


def standing_pose(armature: Armature, *actions: Action | None) -> JointPoses:
    """Averages the first action that is given. A model's rest pose may lie down, or be a T."""
    action = next(filter(None, actions), None)
    return armature.sample(action)[0].mean() if action else armature.pose()


def read_rig_figure(rig: Rig, size: float, fps: float) -> RigFigure:
    """`size` is the metres in a unit of the body's frame. A `SceneError` says why it cannot walk."""
    settings, name, obj = rig.start.wheelcaster, rig.start.name, armature_of(rig)
    if obj is None:
        raise SceneError(f'"{name}" has clips but no armature. Parent one to "{rig.body.name}".')
    check_not_tweaking(obj)
    if obj.library:
        raise SceneError(f'"{obj.name}" is linked from another file, so it cannot be keyed. Override it.')
    armature = Armature(obj, Matrix.Scale(size, 4) @ rig.parent_in_body(obj))
    actions = {kind: action for kind in KINDS if (action := getattr(settings.clips, kind))}
    notes = []
    for kind, action in list(actions.items()):
        if not armature.curves_in(action):
            del actions[kind]
            notes.append(
                Note(
                    f'The {kind} clip "{action.name}" is not for the bones of "{obj.name}". Choose another.',
                    Kind.SETUP,
                    rig.start,
                )
            )
    if "walk" not in actions:
        raise SceneError(" ".join(map(str, [*notes, no_walk_note(rig.start)])))
    skin = read_skin(armature, descendants(rig.start))
    if not skin:
        raise SceneError(f'"{obj.name}" moves no mesh of "{name}". Parent its skin to "{rig.body.name}".')
    standing = standing_pose(armature, actions.get("idle"), actions["walk"])
    figure = read_figure(armature, skin, standing, (settings.clips.left_foot, settings.clips.right_foot))
    if bone := unbendable_bone(armature, figure):
        raise SceneError(
            f'"{name}" is carried without walking: the bone "{bone}" has a constraint or does not follow its '
            "parent. Use Pose > Animation > Bake Action on its clips, or bring it in through glTF."
        )
    clips = {kind: read_clip(armature, figure, action, fps, kind) for kind, action in actions.items()}
    for kind in ("walk", "run"):
        if kind in clips and not clips[kind].speed:
            del clips[kind]
            notes.append(
                Note(
                    f'The {kind} clip "{actions[kind].name}" of "{name}" takes no steps. Choose another.',
                    Kind.SETUP,
                    rig.start,
                )
            )
    if "walk" not in clips:
        raise SceneError(" ".join(map(str, notes)))
    if settings.clips.plant_feet and not figure.can_plant:
        notes.append(
            Note(
                f'"{obj.name}" has no two legs with knees, so its feet are not planted. '
                "Choose its feet, or turn off Plant Feet.",
                Kind.SETUP,
                rig.start,
            )
        )
    return RigFigure(armature, figure, Clips(**clips), notes)


def no_walk_note(start: Object) -> Note:
    return Note(
        f'"{start.name}" has no walk clip, so it is carried without moving its legs. '
        "Choose one under Rig > Figure.",
        Kind.SETUP,
        start,
    )
