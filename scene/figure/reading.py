"""Reads the figure of a character rig, with the clips that its settings name."""

from typing import NamedTuple

from bpy.types import Action, Object
from mathutils import Matrix

from ...physics.gait import Clip, Clips
from ...physics.gait.built_in import BUILT_IN
from ..blender.animation import check_not_tweaking
from ..errors import SceneError
from ..notes import Kind, Note
from ..rig.rigs import Rig, descendants
from .body import Body, read_body
from .clips import KINDS, choose_clips
from .library import ClipLibrary
from .skin import is_skinned_to

FRONT = (0.0, -1.0)


class RigFigure(NamedTuple):
    body: Body
    clips: Clips
    notes: list[Note]


def armature_of(rig: Rig) -> Object | None:
    """Of several armatures under the body, the figure's has most bones."""
    armatures = [part for part in descendants(rig.body) if part.type == "ARMATURE" and part.pose]
    return max(armatures, key=lambda obj: (len(obj.data.bones), obj.name), default=None)


def has_figure(start: Object) -> bool:
    """Whether a bake is to move the character's bones."""
    return any(getattr(start.wheelcaster.clips, name) for name in (*KINDS, "built_in"))


def read_rig_body(rig: Rig, size: float, library: ClipLibrary, place: Matrix | None = None) -> Body:
    """`size` is the metres in a unit of the body's frame, or of one in which the body is at `place`."""
    settings, name, obj = rig.start.wheelcaster.clips, rig.start.name, armature_of(rig)
    if obj is None:
        raise SceneError(f'"{name}" has clips but no armature. Parent one to "{rig.body.name}".')
    check_not_tweaking(obj)
    if obj.library:
        raise SceneError(f'"{obj.name}" is linked from another file, so it cannot be keyed. Override it.')
    members = list(descendants(rig.start))
    if not any(is_skinned_to(each, obj) for each in members):
        raise SceneError(f'"{obj.name}" moves no mesh of "{name}". Parent its skin to "{rig.body.name}".')
    stands = [
        action
        for action, kept in ((settings.idle, settings.idle_source), (settings.walk, settings.walk_source))
        if action and library.source_of(action, obj, kept) == obj
    ]
    frame = Matrix.Scale(size, 4) @ (place or Matrix()) @ rig.parent_in_body(obj)
    return read_body(obj, frame, members, settings, stands, library.shared)


def read_rig_figure(rig: Rig, size: float, library: ClipLibrary) -> RigFigure:
    """A `SceneError` says why it cannot walk."""
    start, body = rig.start, read_rig_body(rig, size, library)
    settings, obj = start.wheelcaster.clips, body.armature.obj
    actions, notes = _actions(start, body, library)
    clips: dict[str, Clip] = {}
    problems = []
    for kind, action in actions.items():
        kept = getattr(settings, f"{kind}_source")
        try:
            clip = library.clip(body, action, kind, kept)
        except SceneError as error:
            problems.append(str(error))
            continue
        if kind in ("walk", "run") and not clip.speed:
            problems.append(
                f'The {kind} clip "{action.name}" of "{start.name}" takes no steps. Choose another.'
            )
            continue
        clips[kind] = clip
        if not body.humanoid and (source := library.source_of(action, obj, kept)) != obj:
            problems.append(
                f'"{source.name}" has another rest pose than "{obj.name}", so its clip "{action.name}" may '
                "bend the figure wrongly. Only a humanoid's clips are retargeted."
            )
    if settings.built_in and body.humanoid and not ("walk" in clips and body.missing()):
        clips |= {kind: library.built_in(body, kind) for kind in BUILT_IN if kind not in clips}
        if body.missing():
            problems.append(
                f'The {body.missing()} of "{start.name}" were not found, so they stay still as it walks. '
                "Pick them under Rig > Figure > Bones."
            )
    elif "walk" not in clips and "run" in clips:
        clips["walk"] = clips.pop("run")
    if "walk" not in clips:
        raise SceneError(" ".join([*problems, _no_walk(start, body)]))
    if settings.plant_feet and not body.figure.can_plant:
        problems.append(
            f'"{obj.name}" has no two or four legs with knees, so its feet are not planted. '
            "Pick its feet under Rig > Figure > Bones, or turn off Plant Feet."
        )
    return RigFigure(body, Clips(**clips), notes + [Note(text, Kind.SETUP, start) for text in problems])


def _actions(start: Object, body: Body, library: ClipLibrary) -> tuple[dict[str, Action], list[Note]]:
    """Clips that were imported after rigging fill the gaps, but for those that the user has emptied."""
    settings = start.wheelcaster.clips
    actions = {kind: action for kind in KINDS if (action := getattr(settings, kind))}
    met = {getattr(settings, f"{kind}_source") for kind in KINDS}
    spare = [
        action
        for action in library.spare_actions
        if action not in actions.values() and met.isdisjoint(library.owners[action])
    ]
    found, problems = choose_clips(body, library, spare, FRONT) if spare and body.humanoid else ({}, [])
    new = {kind: action for kind, action in found.items() if kind not in actions}
    notes = [Note(text, Kind.SETUP, start) for text in problems if "walk" not in actions | new]
    if new:
        names = ", ".join(f'{kind} "{action.name}"' for kind, action in new.items())
        text = f'"{start.name}" plays {names} from a spare armature. Click Find Clips before you delete that.'
        notes.append(Note(text, Kind.HINT, start))
    return actions | new, notes


def _no_walk(start: Object, body: Body) -> str:
    carried = f'"{start.name}" has no walk clip, so it is carried without moving its legs.'
    if body.humanoid:
        return f"{carried} Choose one under Rig > Figure, or turn on Built-in Gaits."
    return (
        f"{carried} Choose one under Rig > Figure. If it is a person, its {body.missing()} were not found: "
        "pick them under Bones there."
    )
