"""Puts into words what Rig Vehicle found, chose and could not tell."""

from collections.abc import Sequence

import numpy as np
from bpy.types import Object

from ..blender.units import metres_text
from ..notes import Kind, Note
from ..rig.rigs import Rig
from .build.plan import Plan
from .detect.carriers import GROUND, HELPER
from .detect.detection import Detection

KEEP_SIZE = "to keep that, turn off Life Size"  # It ends the summary of a model that was scaled unasked.
_LIFELIKE = 1.4  # Real vehicles of one kind are within this factor of its stock size.


def facing(start: Object) -> str:
    """The world's axis that is nearest to the way that a vehicle faces, such as '-Y'."""
    x, y = -start.matrix_world.col[1].xy
    return ("+X" if x > 0 else "-X") if abs(x) > abs(y) else ("+Y" if y > 0 else "-Y")


def off_life_size(share: float) -> str:
    """Words for a vehicle that is this share of life size, or an empty string if that is near enough."""
    if 1 / _LIFELIKE <= share <= _LIFELIKE:
        return ""
    figure = np.format_float_positional(max(share, 1 / share), 2, fractional=False, trim="-")
    return f"{figure} times life size" if share > 1 else f"1:{figure} of life size"


def summary(rigs: Sequence[Rig], metres: float, former_share: float) -> str:
    """`former_share` is how large it was beside life size, if it was scaled unasked, and otherwise 1."""
    start = rigs[0].start
    rigging = start.wheelcaster.rigging
    reason = f" (told by {rigging.front_signs})" if rigging.front_signs else ""
    trailers = "".join(
        f'. It tows "{rig.start.name}": {len(rig.wheels)} wheels, as {rig.start.wheelcaster.rigging.preset}'
        for rig in rigs[1:]
    )
    size = off_life_size(former_share)
    scaled = size and f". It was {size}: {KEEP_SIZE}"
    return (
        f'Rigged "{start.name}": {len(rigs[0].wheels)} wheels, {metres_text(metres)} long, '
        f"as {rigging.preset}, "
        f"facing {facing(start)}{reason}{trailers}{scaled}"
    )


def doubts(start: Object, found: Detection, life_share: float) -> list[Note]:
    """What the user should look at, each with the way to change it."""
    rigging, size = start.wheelcaster.rigging, off_life_size(life_share)
    texts = (
        (rigging.front_in_doubt, "The front is a guess: if the arrow points backward, use Flip Front"),
        (rigging.other_preset, f"Its proportions also suit the preset {rigging.other_preset}"),
        (size, f"It is {size}: turn on Life Size, or set Length"),
        (
            any(unit.hitch and not unit.hitch.seen for unit in found.units),
            "The hitch's place is a guess: drag it, or set Trailer to No",
        ),
        (found.may_have_trailer, "Its axles suggest a trailer, but no joint was found: try Trailer on Yes"),
        (found.fork and not found.fork.measured, "The fork's rake is a guess: turn the Fork empty to set it"),
        (
            found.stray_wheels,
            "Some wheels are out of line with the others and do not turn: use Mark as Wheel",
        ),
    )
    return [Note(f"{text}.", Kind.GUESS, start) for applies, text in texts if applies]


def notes(start: Object, found: Detection, plan: Plan, silenced: list[Object]) -> list[Note]:
    """What was done to the model's objects."""
    applied = [obj for obj, pieces in plan.pieces.items() if any(piece.applied for piece in pieces)]
    clips = [obj for obj in silenced if obj in plan.clips]
    texts = (
        (
            [obj for obj in silenced if obj not in plan.clips],
            "The animation of {} is set aside. It is kept, and returns with Remove Rig.",
        ),
        (clips, "The clip that moves {} is set aside. To let it play, turn on Keep Animation."),
        (
            applied,
            "Some modifiers of {} are applied, so that the wheels can move. They return with Remove Rig.",
        ),
        (
            [obj for obj, pieces in plan.pieces.items() if any(piece.is_sawn for piece in pieces)],
            "Faces of {} run from the tractor into its trailer, and are cut. They return with Remove Rig.",
        ),
        (list(plan.realised), "The instances of {} are made real. They return with Remove Rig."),
        ([obj for obj in plan.holding(GROUND) if obj.type == "MESH"], "Left in place as ground: {}."),
        (
            [obj for obj in plan.holding(HELPER) if obj.type == "MESH"],
            "Balls or boxes in {} look like a modeller's helpers. They go along, and touch nothing.",
        ),
    )
    tracks = [
        "It runs on tracks, which stay still. It drives on its road wheels, and steers as a lorry does."
    ]
    stood = ["It lay on its end or its side, and is stood on its wheels."] * (found.tipping is not None)
    named = [
        Note(text.format(_listed(objects)), Kind.CHANGED, objects[0]) for objects, text in texts if objects
    ]
    return [Note(text, Kind.CHANGED, start) for text in stood + tracks * found.on_tracks] + named


def _listed(objects: Sequence[Object], most: int = 4) -> str:
    names = ", ".join(f'"{obj.name}"' for obj in objects[:most])
    return names if len(objects) <= most else f"{names} and {len(objects) - most} more"
