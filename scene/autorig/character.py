"""Rig Character from start to finish."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import atan2, pi, radians, remainder, sqrt

import numpy as np
from bpy.types import Action, Object, Scene, ViewLayer
from mathutils import Matrix

from ...physics.arrays import Floats
from ...physics.gait.skeleton import PosedSkeleton
from ..blender.clock import Clock
from ..blender.evaluation import evaluated
from ..errors import SceneError
from ..figure.armature import Armature
from ..figure.clips import choose_clips, fitting_actions, named_clips, read_clip
from ..figure.legs import read_figure, toe_direction
from ..figure.reading import no_walk_note, read_rig_figure, standing_pose
from ..figure.skin import is_skinned_to, read_skin
from ..notes import Kind, Note
from ..rig.assemble import assemble_character
from ..rig.rest_state import name_members
from ..rig.rigs import Rig
from .build import changes
from .build.model import ancestors, file_titles, gather_objects, home_collection
from .detect.naming import title_among
from .vehicle import FORWARD

PLAUSIBLE_HEIGHT = (0.5, 3.5)  # m
SQUARE = radians(4)  # A front that is this near an axis is on it.
SLIMMEST = 0.14  # The capsule's radius is at least this share of its height.
HIPS = (0.4, 0.6)  # The capsule fits the figure between these shares of its height. Limbs may stick out.


@dataclass(frozen=True)
class RiggedCharacter:
    rig: Rig
    height: float  # m
    clips: dict[str, Action]
    notes: list[Note]


def rig_character(
    scene: Scene,
    view_layer: ViewLayer,
    selected: Sequence[Object],
    forward: str = "AUTO",
    height: float = 0.0,
) -> RiggedCharacter:
    """Rigs the skinned model that the objects are part of. `height` above 0 scales it to so many metres.

    A `SceneError` leaves the scene as it was.
    """
    obj = _armature(selected, scene)
    model = gather_objects(
        [obj, *(each for each in scene.objects if is_skinned_to(each, obj))], scene.objects
    )
    with evaluated(view_layer, model):
        frames = {top: changes.frame_of(top, False) for top in model if top.parent not in model}
    unit, fps = scene.unit_settings.scale_length, Clock.of(scene).fps
    armature = Armature(obj, Matrix.Scale(unit, 4) @ frames.get(obj, changes.frame_of(obj, False)))
    skin, actions = read_skin(armature, model), fitting_actions(armature)
    if not skin:
        raise SceneError(f'"{obj.name}" moves no mesh. Parent one to it With Automatic Weights.')

    standing = standing_pose(armature, *named_clips(actions, "idle"), *named_clips(actions, "walk"))
    figure, posed = read_figure(armature, skin, standing), PosedSkeleton(armature.skeleton, standing)
    toes = toe_direction(figure, posed)
    clips = choose_clips(armature, figure, actions, fps, toes)
    walk = read_clip(armature, figure, clips["walk"], fps).velocity if "walk" in clips else (0.0, 0.0)
    heading = _heading(FORWARD[forward] or (walk if any(walk) else toes))
    points = skin.posed(posed)
    origin = np.append(figure.hips(posed)[0, :2], points[:, 2].min())
    modelled = float(np.ptp(points[:, 2]))
    if not modelled > 0:
        raise SceneError(f'"{obj.name}" has no height. Stand it upright, with its head toward +Z.')
    factor = (height or modelled) / modelled

    # The start's scale makes a unit of the rig a metre, whatever a unit of the scene is.
    home = Matrix.Scale(1 / unit, 4) @ Matrix.Translation(origin) @ Matrix.Rotation(heading, 4, "Z")
    rig = assemble_character(home_collection(obj, scene), _rig_name(obj, model), home)
    rig.start.wheelcaster.rigging.home = rig.start.matrix_basis
    for top, frame in frames.items():
        changes.reparent(top, rig.body, Matrix.Scale(factor, 4) @ home.inverted() @ frame)
    _size_capsule(rig, (points - origin) * factor)
    settings = rig.start.wheelcaster.clips
    feet = sorted((leg.foot for leg in figure.legs), key=lambda foot: -posed.heads(foot)[0] @ home.col[0][:3])
    settings.left_foot, settings.right_foot = [armature.owners[foot].name for foot in feet] or ("", "")
    for kind, action in clips.items():
        setattr(settings, kind, action)
    name_members(rig.start)
    view_layer.update()

    notes = _take_up_clips(rig, fps) if clips else [no_walk_note(rig.start)]
    if not height and not PLAUSIBLE_HEIGHT[0] <= modelled <= PLAUSIBLE_HEIGHT[1]:
        notes.append(
            Note(
                f'"{obj.name}" is {modelled:.3g} m tall, which is unlikely for a person. To resize it, set '
                "Height in the Rig Character panel.",
                Kind.GUESS,
                rig.start,
            )
        )
    return RiggedCharacter(rig, modelled * factor, clips, notes)


def _armature(selected: Sequence[Object], scene: Scene) -> Object:
    chosen = {*selected, *(child for obj in selected for child in obj.children_recursive)}
    armatures = [
        obj
        for obj in scene.objects
        if obj.type == "ARMATURE" and (obj in chosen or any(is_skinned_to(each, obj) for each in chosen))
    ]
    tops = [obj for obj in armatures if set(armatures).isdisjoint(ancestors(obj))]
    if not tops:
        raise SceneError(
            f'"{selected[0].name}" has no armature, so it cannot walk. Select a skinned model, or use '
            "Add > Wheelcaster > Character and parent the model to its body."
        )
    if len(tops) > 1:
        raise SceneError(
            f'"{tops[0].name}" and "{tops[1].name}" are both selected. Rig one figure at a time.'
        )
    return tops[0]


def _rig_name(armature: Object, model: Sequence[Object]) -> str:
    """Most exporters give an armature a name that says nothing. Then its parents or meshes may have one."""
    meshes = [obj for obj in model if obj.type == "MESH"]
    names = [obj.name for obj in (armature, *ancestors(armature), *(meshes if len(meshes) == 1 else ()))]
    return (
        f"{title_among([*names, *file_titles(armature), *(obj.name for obj in meshes)]) or 'Character'} Rig"
    )


def _heading(front: Sequence[float]) -> float:
    heading = atan2(front[0], -front[1])
    off_axis = remainder(heading, pi / 2)
    return heading - off_axis if abs(off_axis) < SQUARE else heading


def _size_capsule(rig: Rig, points: Floats) -> None:
    """`points` are in metres from the feet. The other settings keep their proportion to the height."""
    settings, height = rig.start.wheelcaster.character, float(points[:, 2].max())
    hips = points[(points[:, 2] > HIPS[0] * height) & (points[:, 2] < HIPS[1] * height), :2]
    angles = np.linspace(0, 2 * pi, 24, endpoint=False)
    bulk = np.median((hips @ np.array([np.cos(angles), np.sin(angles)])).max(axis=0, initial=0))
    scale = height / settings.bl_rna.properties["height"].default
    settings.height, settings.radius = height, np.clip(bulk, SLIMMEST * height, height / 2)
    settings.step_height = settings.bl_rna.properties["step_height"].default * scale
    settings.jump_speed = settings.bl_rna.properties["jump_speed"].default * sqrt(scale)


def _take_up_clips(rig: Rig, fps: float) -> list[Note]:
    """Gives the character the speeds of its clips, and stops the action that it was playing."""
    try:
        armature, _, clips, notes = read_rig_figure(rig, 1.0, fps)
    except SceneError as error:
        return [Note(str(error), Kind.SETUP, rig.start)]
    changes.set_motion_aside(armature.obj)
    settings = rig.start.wheelcaster
    settings.target_speed = settings.character.walk_speed = round(clips.walk.speed, 2)
    settings.character.run_speed = round(clips.run.speed if clips.run else 2 * clips.walk.speed, 2)
    return notes
