"""Chooses a figure's clips among the actions of the file, and reads the chosen ones."""

import re
from collections.abc import Iterable, Sequence
from math import hypot, sqrt

import bpy
import numpy as np
from bpy.types import Action

from ...physics.gait import Clip, Figure, measure_clip, measure_jump
from ...physics.gait.mixing import RUNNING_FROM
from ...physics.gait.skeleton import PosedSkeleton
from ..blender import animation
from ..rig.ownership import BAKED
from .armature import Armature

MAX_UNNAMED = 12  # So many actions with no telling name are told by how they move.
STOOPED = 0.78  # The hips of a crouch are below this share of their standing height.
SHORTEST_IDLE = 1.0  # s. A flinch or a recoil is shorter.
SWAY = (0.002, 0.15)  # In an idle, the joint that moves most does so by between these shares of a leg.

# Each kind of clip has the words that name it, the best first.
KINDS = {
    "idle": ("idle", "stand", "breath"),
    "walk": ("walk",),
    "run": ("run", "jog", "sprint"),
    "jump": ("jump", "fall"),
    "crouch": ("crouch", "sneak"),
}
_WANTED = ("loop", "cycle", "fwd", "forward")
_UNWANTED = (
    *("back", "bwd", "left", "right", "straf", "side", "turn", "start", "stop", "land", "enter", "exit"),
    *("swim", "sit", "climb", "stair", "crawl", "attack", "shoot", "aim", "hit", "death"),
)


def fitting_actions(armature: Armature) -> list[Action]:
    """Lists the actions for these bones. Where it has actions of its own, those of others come last."""
    own = {animation.action_of(armature.obj), *(strip.action for strip in animation.strips_of(armature.obj))}
    actions = [each for each in bpy.data.actions if not each.get(BAKED) and armature.curves_in(each)]
    return sorted(actions, key=lambda action: action not in own)


def named_clips(actions: Iterable[Action], kind: str) -> list[Action]:
    """Lists the actions whose names say that they are of this kind, the plainest first."""
    # A crouch may be named for the walk that it does, but no other kind for the crouch.
    others = () if kind == "crouch" else KINDS["crouch"] + (() if kind == "jump" else KINDS["jump"])
    others += KINDS["walk"] + KINDS["run"] if kind == "idle" else ()  # as in "Standard Walk"
    costs = {}
    for action in actions:
        words = _words(action.name)
        ranks = [rank for rank, stem in enumerate(KINDS[kind]) if _has(words, (stem,))]
        if ranks and not _has(words, _UNWANTED + others):
            wanted = sum(word.startswith(_WANTED) for word in words)
            costs[action] = ranks[0] + len(words) - 1.5 * wanted
    return sorted(costs, key=costs.__getitem__)


def choose_clips(
    armature: Armature, figure: Figure, actions: list[Action], fps: float, toes: Sequence[float]
) -> dict[str, Action]:
    """Goes by names first, and a gait must also travel. The figure's feet point toward `toes`."""
    chosen = {}
    for kind in KINDS:
        named = named_clips(actions, kind)
        if kind in ("walk", "run", "crouch"):
            travels = (each for each in named if read_clip(armature, figure, each, fps).speed)
            first = next(travels, None)
            named = [first] if first else named
        if named:
            chosen[kind] = named[0]
    stems = (*_UNWANTED, *(stem for kind in KINDS.values() for stem in kind))
    unnamed = [action for action in actions if not _has(_words(action.name), stems)]
    if "walk" in chosen:
        return chosen
    clips = {action: read_clip(armature, figure, action, fps) for action in unnamed[:MAX_UNNAMED]}
    # Steps backward or to the side come last.
    for action in sorted(clips, key=lambda action: not _goes_toward(clips[action], toes)):
        if kind := _kind_by_motion(figure, clips[action]):
            chosen.setdefault(kind, action)
    if "walk" not in chosen and chosen.get("crouch") in clips:  # It is a creature that always stoops.
        chosen["walk"] = chosen.pop("crouch")
    return chosen


def _goes_toward(clip: Clip, way: Sequence[float]) -> bool:
    return bool(np.dot(clip.velocity, way) >= sqrt(0.5) * clip.speed * hypot(*way))


def _kind_by_motion(figure: Figure, clip: Clip) -> str:
    """The kind of a clip, or an empty string if it is none that a character plays."""
    posed = PosedSkeleton(figure.skeleton, clip.poses)
    is_upright = figure.hips(posed)[:, 2].mean() > STOOPED * figure.hip_height
    if clip.stance is not None:
        if clip.speed > RUNNING_FROM * sqrt(figure.leg_length):
            return "run"
        return "walk" if is_upright else "crouch"
    if clip.duration < SHORTEST_IDLE:
        return ""
    sway = max(np.ptp(posed.heads(joint), axis=0).max() for joint in range(len(figure.skeleton.parents)))
    return "idle" if is_upright and SWAY[0] < sway / figure.leg_length < SWAY[1] else ""


def read_clip(armature: Armature, figure: Figure, action: Action, fps: float, kind: str = "") -> Clip:
    poses, frames = armature.sample(action)
    return (measure_jump if kind == "jump" else measure_clip)(figure, poses, frames / fps)


def _words(name: str) -> list[str]:
    """FBX puts the object's name before that of a clip, as in "Hitman|Walk|BaseLayer"."""
    own = re.sub(r"\|(base ?)?layer[\d.]*$", "", name, flags=re.IGNORECASE).rpartition("|")[2]
    return [word.lower() for word in re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", own)]


def _has(words: Iterable[str], stems: tuple[str, ...]) -> bool:
    return any(word.startswith(stems) for word in words)
