"""Rig Character from start to finish."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from math import atan2, pi, radians, remainder, sqrt
from os.path import commonprefix

import bpy
import numpy as np
from bpy.types import Action, Object, Scene, ViewLayer
from mathutils import Matrix

from ...physics.arrays import Floats
from ...physics.gait.skeleton import PosedSkeleton
from ..blender.clock import Clock
from ..blender.evaluation import evaluated
from ..blender.units import metres_text
from ..errors import SceneError
from ..figure.body import Body, read_body
from ..figure.clips import KINDS, choose_clips, fitting_actions, named_clips
from ..figure.legs import toe_direction
from ..figure.library import ClipLibrary
from ..figure.reading import FRONT, read_rig_body, read_rig_figure
from ..figure.skin import is_skinned_to
from ..notes import Kind, Note
from ..rig.assemble import assemble_character
from ..rig.rest_state import name_members
from ..rig.rigs import Rig
from ..rig.specs import metres_per_unit
from .build import changes
from .build.model import ancestors, file_titles, gather_objects, home_collection
from .detect.naming import title_among
from .vehicle import FORWARD

PLAUSIBLE_HEIGHT = (0.5, 3.5)  # m
SQUARE = radians(4)  # A front that is this near an axis is on it.
SLIMMEST = 0.14  # The capsule's radius is at least this share of its height.
WHOLE = 0.8  # A mesh of this share of the figure's height is its body.
HEEL = 1.5  # What reaches this many times as far from the ankles as the other end of the feet is no heel.
KNEE_HIGH = 0.37  # It steps up by this share of the height of its hips at least.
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
    library = ClipLibrary(Clock.of(scene).fps)
    obj, *lenders = figure_armatures(selected, scene, library)
    model = gather_objects(
        [obj, *(each for each in scene.objects if is_skinned_to(each, obj))], scene.objects
    )
    with evaluated(view_layer, model):
        frames = {top: changes.frame_of(top, False) for top in model if top.parent not in model}
    unit = scene.unit_settings.scale_length
    own = [action for action in bpy.data.actions if library.source_of(action, obj) == obj]
    frame = Matrix.Scale(unit, 4) @ frames.get(obj, changes.frame_of(obj, False))
    body = read_body(
        obj, frame, model, None, named_clips(own, "idle") + named_clips(own, "walk"), library.shared
    )
    figure, posed = body.figure, PosedSkeleton(body.figure.skeleton, body.standing)
    front = toes = _front(body, posed)
    clips, problems = choose_clips(body, library, fitting_actions(body, library, lenders), toes)
    if (gait := clips.get("walk") or clips.get("run")) and (gait in own or not body.humanoid):
        front = library.clip(body, gait).velocity
    heading = _heading(FORWARD[forward] or (front if any(front) else toes))
    points = body.skin.posed(posed)
    origin = figure.hips(posed)[0] - (0, 0, figure.hip_height)
    modelled = float(posed.skinned(figure.head)[..., 2].max() - origin[2])
    if not modelled > 0:
        raise SceneError(f'"{obj.name}" has no height. Stand it upright, with its head toward +Z.')
    factor = (height or modelled) / modelled

    # The start's scale makes a unit of the rig a metre, whatever a unit of the scene is.
    home = Matrix.Scale(1 / unit, 4) @ Matrix.Translation(origin) @ Matrix.Rotation(heading, 4, "Z")
    rig = assemble_character(home_collection(obj, scene), _rig_name(obj, model, modelled / unit), home)
    rig.start.wheelcaster.rigging.home = rig.start.matrix_basis
    for top, frame in frames.items():
        changes.reparent(top, rig.body, Matrix.Scale(factor, 4) @ home.inverted() @ frame)
    _size_capsule(rig, (points - origin) * factor, modelled * factor, figure.hip_height * factor)
    settings = rig.start.wheelcaster.clips
    feet = sorted(
        (leg.foot for leg in figure.legs[:2]), key=lambda foot: -posed.heads(foot)[0] @ home.col[0][:3]
    )
    settings.left_foot, settings.right_foot = [body.armature.owners[foot].name for foot in feet] or ("", "")
    for kind, action in clips.items():
        setattr(settings, kind, action)
    settings.built_in = rig.start.wheelcaster.character.slow_on_stairs = True
    name_members(rig.start)
    view_layer.update()

    notes = [Note(text, Kind.SETUP, rig.start) for text in problems if "walk" in clips or lenders]
    notes += _take_up_clips(rig, library) + [note for each in lenders for note in _step_aside(each, scene)]
    if not height and not PLAUSIBLE_HEIGHT[0] <= modelled <= PLAUSIBLE_HEIGHT[1]:
        notes.append(
            Note(
                f'"{obj.name}" is {metres_text(modelled)} tall, which is unlikely for a person. '
                "To resize it, set "
                "Height in the Rig Character panel.",
                Kind.GUESS,
                rig.start,
            )
        )
    return RiggedCharacter(rig, modelled * factor, clips, notes)


def find_clips(scene: Scene, rig: Rig) -> tuple[dict[str, Action], list[Note]]:
    """Fills the rig's empty clips from the file's actions, and gives those that it filled."""
    library, settings = ClipLibrary(Clock.of(scene).fps), rig.start.wheelcaster.clips
    size = metres_per_unit(scene, rig)
    body = read_rig_body(rig, size, library)
    taken = [getattr(settings, kind) for kind in KINDS]
    actions = [action for action in fitting_actions(body, library) if action not in taken]
    found, problems = choose_clips(body, library, actions, FRONT)
    clips = {kind: action for kind, action in found.items() if not getattr(settings, kind)}
    for kind, action in clips.items():
        setattr(settings, kind, action)
    return clips, [Note(text, Kind.SETUP, rig.start) for text in problems]


def figure_armatures(selected: Sequence[Object], scene: Scene, library: ClipLibrary) -> list[Object]:
    """Gives that of the figure, and then those that were selected for their clips."""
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
            "Add > Wheelcaster > Person, untick Figure, and parent the model to its body."
        )
    skins = {obj: [each for each in scene.objects if is_skinned_to(each, obj)] for obj in tops}
    figures = [obj for obj in tops if skins[obj]] or tops[:1]
    # A clip often comes with a skin: that of the figure itself, or of a mannequin.
    playing = {obj for owners in library.owners.values() for obj in owners}
    figures = [obj for obj in figures if obj not in playing] or figures
    builds = {tuple(sorted(len(each.data.vertices) for each in skins[obj])) for obj in figures}
    if len(figures) > 1 and (len(builds) > 1 or not playing.issuperset(figures)):
        raise SceneError(
            f'"{figures[0].name}" and "{figures[1].name}" are both selected. Rig one figure at a time.'
        )
    return [figures[0], *(obj for obj in tops if obj != figures[0])]


def _step_aside(lender: Object, scene: Scene) -> list[Note]:
    """The skin that came with a clip stands where the figure does, and would block it."""
    skins = [obj for obj in scene.objects if is_skinned_to(obj, lender)]
    for obj in skins:
        obj.wheelcaster.collide = False
    text = f'"{lender.name}" only lends its clips, so its skin no longer collides. You can delete both.'
    return [Note(text, Kind.CHANGED, lender)] if skins else []


def _front(body: Body, posed: PosedSkeleton) -> Sequence[float]:
    """The skin of the feet tells it. Where they reach as far both ways, a humanoid's bones do."""
    if not body.humanoid:
        return toe_direction(body.figure, posed)
    left, right = (posed.heads(leg.upper)[0] for leg in body.humanoid.bones.legs)
    ahead = np.array([left[1] - right[1], right[0] - left[0]])
    soles = np.concatenate([leg.sole_points(posed)[0] - posed.heads(leg.foot) for leg in body.figure.legs])
    reach = soles[:, :2] @ ahead
    return list(-ahead if -reach.min() > HEEL * reach.max() else ahead)


def _rig_name(armature: Object, model: Sequence[Object], height: float) -> str:
    """Most exporters give an armature a name that says nothing. Then its parents or its file may have one.

    A mesh may be named for a part, such as an eye or a sword. What counts is the start that all their names
    share, or the name of one that is the whole body.
    """
    meshes = [obj for obj in model if obj.type == "MESH"]
    names = [obj.name for obj in (armature, *ancestors(armature), *(meshes if len(meshes) == 1 else ()))]
    shared = re.sub(r"[^\W_]*$", "", commonprefix([obj.name for obj in meshes]))  # noqa: RUF071 (names)
    whole = [
        obj.name for obj in meshes if len(obj.vertex_groups) > 2 and max(obj.dimensions) > WHOLE * height
    ]
    return f"{title_among([*names, *file_titles(armature), shared, *whole]) or 'Character'} Rig"


def _heading(front: Sequence[float]) -> float:
    heading = atan2(front[0], -front[1])
    off_axis = remainder(heading, pi / 2)
    return heading - off_axis if abs(off_axis) < SQUARE else heading


def _size_capsule(rig: Rig, points: Floats, height: float, hip_height: float) -> None:
    """`points` are in metres from the feet. The other settings keep their proportion to the height."""
    settings = rig.start.wheelcaster.character
    hips = points[(points[:, 2] > HIPS[0] * height) & (points[:, 2] < HIPS[1] * height), :2]
    angles = np.linspace(0, 2 * pi, 24, endpoint=False)
    bulk = np.median((hips @ np.array([np.cos(angles), np.sin(angles)])).max(axis=0, initial=0))
    scale = height / settings.bl_rna.properties["height"].default
    settings.height, settings.radius = height, np.clip(bulk, SLIMMEST * height, height / 2)
    settings.step_height = max(
        settings.bl_rna.properties["step_height"].default * scale, KNEE_HIGH * hip_height
    )
    settings.jump_speed = settings.bl_rna.properties["jump_speed"].default * sqrt(scale)


def _take_up_clips(rig: Rig, library: ClipLibrary) -> list[Note]:
    """Gives the character the speeds of its clips, and stops the action that it was playing."""
    try:
        body, clips, notes = read_rig_figure(rig, 1.0, library)
    except SceneError as error:
        return [Note(str(error), Kind.SETUP, rig.start)]
    changes.set_motion_aside(body.armature.obj, bones=not body.armature.controls)
    settings = rig.start.wheelcaster
    if not settings.clips.walk and body.humanoid:
        text = f'"{rig.start.name}" has no walk clip, so it has the built-in one until you import one.'
        notes.append(Note(text, Kind.HINT, rig.start))
        loose = (obj for obj in bpy.data.objects if obj.type == "EMPTY" and obj.animation_data)
        if hips := next((obj for obj in loose if re.search("hips|pelvis", obj.name, re.IGNORECASE)), None):
            text = f'The clip on "{hips.name}" has no armature. Import it again, with Wheelcaster enabled.'
            notes.append(Note(text, Kind.SETUP, hips))
    settings.target_speed = settings.character.walk_speed = round(clips.walk.speed, 2)
    settings.character.run_speed = round(clips.run.speed if clips.run else 2 * clips.walk.speed, 2)
    return notes
