"""Chooses a figure's clips among the actions of the file."""

import re
from collections.abc import Iterable, Iterator, Sequence
from math import hypot, sqrt

import bpy
import numpy as np
from bpy.types import Action, Object

from ...physics.gait import Clip, Figure
from ...physics.gait.mixing import RUNNING_FROM
from ...physics.gait.skeleton import PosedSkeleton
from ..errors import SceneError
from ..rig.ownership import BAKED
from .body import Body
from .library import ClipLibrary

MAX_UNNAMED = 12  # So many actions with no telling name are told by how they move.
STOOPED = 0.78  # The hips of a crouch are below this share of their standing height.
SHORTEST_IDLE = 1.0  # s. A flinch or a recoil is shorter.
LEAP = 0.3  # The hips of a gait rise and fall by less than this share of a leg.
HOP = 0.75  # In a gait, both feet are down or both up for less than this share of the time.
SWAY = (0.002, 0.4)  # In an idle, the joint that moves most does so by between these shares of a leg.

# Each kind of clip has the words that name it, the best first.
KINDS = {
    "idle": ("idle", "stand", "breath"),
    "walk": ("walk",),
    "run": ("run", "jog", "sprint", "gallop", "canter", "trot"),
    "jump": ("jump", "fall"),
    "crouch": ("crouch", "sneak"),
}
_WANTED = ("loop", "cycle", "fwd", "forward")
_UNWANTED = (
    *("back", "bwd", "left", "right", "straf", "side", "turn", "start", "stop", "land", "enter", "exit"),
    *("swim", "sit", "climb", "stair", "crawl", "attack", "shoot", "aim", "hit", "death"),
)


def fitting_actions(body: Body, library: ClipLibrary, lenders: Iterable[Object] = ()) -> list[Action]:
    """Lists its own actions, then those of spare armatures and `lenders`, then others for bones so named."""
    obj, lent = body.armature.obj, set(lenders)
    ranks = {}
    for action in bpy.data.actions:
        owners = library.owners.get(action, [])
        if action.get(BAKED):
            continue
        if lent.intersection(owners) or (body.humanoid and action in library.spare_actions):
            ranks[action] = 1
        elif body.armature.curves_in(action):
            ranks[action] = 0 if obj in owners else 2
    return sorted(ranks, key=ranks.__getitem__)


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
    body: Body, library: ClipLibrary, actions: list[Action], toes: Sequence[float]
) -> tuple[dict[str, Action], list[str]]:
    """Goes by names first, and a gait must also travel. The figure's feet point toward `toes`.

    Also gives the reasons why some of the actions cannot be played.
    """
    problems: dict[str, None] = {}

    def read(some: Iterable[Action]) -> Iterator[tuple[Action, Clip]]:
        for action in some:
            try:
                yield action, library.clip(body, action)
            except SceneError as error:
                problems[str(error)] = None

    def is_lent(action: Action) -> bool:
        return library.source_of(action, body.armature.obj) != body.armature.obj

    def goes_ahead(action: Action, clip: Clip) -> bool:  # A retargeted clip faces -Y.
        return _goes_toward(clip, (0, -1) if body.humanoid and is_lent(action) else toes)

    chosen = {}
    for kind in KINDS:
        named, moves = named_clips(actions, kind), kind in ("walk", "run", "crouch")
        travelling = (action for action, clip in read(named) if clip.speed or not moves)
        if first := next(travelling, None) or next((action for action, _ in read(named)), None):
            chosen[kind] = first
    stems = (*_UNWANTED, *(stem for kind in KINDS.values() for stem in kind))
    unnamed = [action for action in actions if not _has(_words(action.name), stems)]
    if "walk" in chosen:
        unnamed = [action for action in unnamed if action in library.spare_actions]
    clips = dict(read(unnamed[:MAX_UNNAMED]))
    # Steps backward or to the side come last, and a humanoid is better off with our own.
    for action in sorted(clips, key=lambda action: not goes_ahead(action, clips[action])):
        is_askew = body.humanoid and not body.missing() and not goes_ahead(action, clips[action])
        if not is_askew and (kind := _kind_by_motion(body.figure, clips[action])):
            chosen.setdefault(kind, action)
    if "walk" not in chosen and chosen.get("crouch") in clips:  # It is a creature that always stoops.
        chosen["walk"] = chosen.pop("crouch")
    return chosen, list(problems)[:1]


def _goes_toward(clip: Clip, way: Sequence[float]) -> bool:
    return bool(np.dot(clip.velocity, way) >= sqrt(0.5) * clip.speed * hypot(*way))


def _kind_by_motion(figure: Figure, clip: Clip) -> str:
    """The kind of a clip, or an empty string if it is none that a character plays."""
    posed = PosedSkeleton(figure.skeleton, clip.poses)
    heights = figure.hips(posed)[:, 2]
    is_upright = heights.mean() > STOOPED * figure.hip_height
    if clip.stance is not None:
        together = np.mean(np.ptp(np.sign(clip.stance), axis=1) == 0)
        if np.ptp(heights) > LEAP * figure.leg_length or together > HOP:
            return ""
        if clip.speed > RUNNING_FROM * sqrt(figure.leg_length):
            return "run"
        return "walk" if is_upright else "crouch"
    if clip.duration < SHORTEST_IDLE:
        return ""
    sway = max(np.ptp(posed.heads(joint), axis=0).max() for joint in range(len(figure.skeleton.parents)))
    is_put = np.ptp(figure.hips(posed), axis=0).max() < LEAP * figure.leg_length / 2
    return "idle" if is_upright and is_put and SWAY[0] < sway / figure.leg_length < SWAY[1] else ""


def _words(name: str) -> list[str]:
    """FBX puts the object's name before that of a clip, as in "Hitman|Walk|BaseLayer"."""
    own = re.sub(r"\|(base ?)?layer[\d.]*$", "", name, flags=re.IGNORECASE).rpartition("|")[2]
    return [word.lower() for word in re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", own)]


def _has(words: Iterable[str], stems: tuple[str, ...]) -> bool:
    return any(word.startswith(stems) for word in words)
