"""Finds a vehicle's lamps: by the user's choice, then by name, then by colour and place."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from bpy.types import Object

from .....physics.arrays import Floats
from ....blender.shading import Shading, shading_of
from ..material_patches import MaterialPatch
from .lamp import NOSE, TAIL, Lamp, areas, at_end, has_colour
from .spots import spotted_lamps

_LAMP = (
    r"(?<!high)(?<!sky)(?<!\b[fs])light(?!ning|er|weight|map)|(?<!c)lamp"
    r"|licht|leuchte|faro|phare|feux?\b|\bluz|\bled\b"
)
# The first that a name matches counts. A tail lamp, or just a lamp, is sorted further by its colours.
_NAMES = {
    "REVERSE": r"revers|back ?up",
    "INDICATOR": r"indicat|turn ?(sig|light|lamp)|\bsignal|bling?ker|winker|clignot",
    "BRAKE": rf"^(?=.*(brake|stop|brems))(?=.*({_LAMP}))",
    "HEAD": rf"scheinwerfer|\bdrl\b|(low|high) ?beam|^(?=.*head)(?=.*({_LAMP}))",
    "LAMP": _LAMP,
}
# Beside these words "light" is a shade, unless the name also says which lamp it is.
_SHADE = (
    r"^(?!.*(front|rear|back|tail|fog|lamp)).*(light ?(red|orange|yellow|white)|gr[ae]y|black|blue|green"
    r"|brown|beige|pink|purple|silver|gold|metal|steel|wood|plastic|paint|rubber|leather|fabric|colou?r)"
)
_HOUSING = r"\b(housing|shell|holder|bracket|prop|frame|bezel|guard|grille?|trim|case|switch|lever)s?\b"
LARGEST = 0.2  # The area in squared widths of the car; anything larger is paint or the like.
BLACK = 0.2  # A plain and opaque material that is darker than this is a lamp's housing.
REFLECTOR = 0.65  # A lamp with no white in it has a grey reflector, at least this share as bright.
FLECKS = 0.02  # White in less than this share of a reflector's faces is only a highlight.


def find_lamps(
    patches: Sequence[MaterialPatch], box: Floats, central: bool = False, marked: Sequence[Lamp] = ()
) -> list[Lamp]:
    """`box` holds the low and high corners of the vehicle, from the ground up.

    A two-wheeler's head and brake lamps are `central`, where a car has only badges.
    """
    chosen = [(patch, _choice(patch)) for patch in patches]
    lamps = list(marked) + [
        Lamp(kind, patch.obj, patch.corners, shading_of(patch.material))
        for patch, kind in chosen
        if kind not in ("AUTO", "NONE")
    ]
    free = [patch for patch, kind in chosen if kind == "AUTO"]
    names = _named(free, box)
    # Each source of evidence is asked only for the kinds that the better ones have not given.
    sources = (
        (lamp for patch, kind in names if kind != "LAMP" for lamp in _placed(patch, kind, box)),
        (lamp for patch, kind in names if kind == "LAMP" for lamp in _sorted_by_colour(patch, box, central)),
        spotted_lamps(free, box, central),
    )
    for source in sources:
        known = {lamp.kind for lamp in lamps}
        if not known >= {"HEAD", "BRAKE", "INDICATOR"}:
            lamps += [lamp for lamp in source if lamp.kind not in known]
    if all(lamp.kind != "BRAKE" for lamp in lamps):  # Simple models have only orange lamps at the tail.
        rear = ((lamp, at_end(lamp.corners, TAIL, box)) for lamp in lamps if lamp.kind == "INDICATOR")
        lamps += [lamp._replace(kind="BRAKE", corners=lamp.corners[at]) for lamp, at in rear if at.any()]
    return lamps


def _choice(patch: MaterialPatch) -> str:
    """A material's choice is the finer, so it wins over that of the object and of those above it."""
    owners = filter(None, (patch.material, *_model_above(patch.obj)))
    return next((each.wheelcaster.lamp for each in owners if each.wheelcaster.lamp != "AUTO"), "AUTO")


def _model_above(obj: Object | None) -> Iterator[Object]:
    """The object and its parents, up to the rig."""
    while obj and obj.wheelcaster.role == "NONE":
        yield obj
        obj = obj.parent


def _named(patches: Sequence[MaterialPatch], box: Floats) -> list[tuple[MaterialPatch, str]]:
    """The patches that are named as lamps, or are in a group that is and that holds nothing large."""
    sizes = [areas(patch.corners).sum() / np.ptp(box[:, 0]) ** 2 for patch in patches]
    held, astray = Counter[object](), Counter[object]()
    for patch, size in zip(patches, sizes, strict=True):
        held.update(dict.fromkeys(_model_above(patch.obj.parent), size))
        amid = ~(at_end(patch.corners, NOSE, box) | at_end(patch.corners, TAIL, box))
        held[patch.material] += size
        astray[patch.material] += areas(patch.corners[amid]).sum() / np.ptp(box[:, 0]) ** 2
    named = []
    for patch, size in zip(patches, sizes, strict=True):
        groups = (obj for obj in _model_above(patch.obj.parent) if held[obj] < 5 * LARGEST)
        # Modellers use a lamp's material for trim of its colour too.
        is_own = held[patch.material] < 3 * LARGEST and astray[patch.material] < LARGEST / 2
        material = patch.material if is_own else None
        kind = _kind_among([each.name for each in (material, patch.obj, *groups) if each])
        if kind and size < LARGEST * (1 if kind == "LAMP" else 3):
            named.append((patch, kind, _could_shine(shading_of(patch.material), kind)))
    # Where a lamp has a lens or a bulb, the rest of it is its housing.
    best = {kind: max(rank for _, other, rank in named if other == kind) for _, kind, _ in named}
    return [(patch, kind) for patch, kind, rank in named if rank and rank == best[kind]]


def _kind_among(names: list[str]) -> str | None:
    words = [re.sub(r"(?<=[a-z])(?=[A-Z])|[\W\d_]+", " ", name).lower() for name in names]
    if any(re.search(_HOUSING, each) and re.search(_LAMP, each) for each in words):
        return None
    for kind, rule in _NAMES.items():
        if any(re.search(rule, each) and not (kind == "LAMP" and re.search(_SHADE, each)) for each in words):
            return kind
    return None


def _could_shine(shading: Shading, kind: str) -> int:
    """2 for what may be a lens or a bulb, 0 for black plastic, and otherwise 1."""
    colour = np.array(shading.colour)
    if shading.image or shading.glows or shading.see_through or has_colour(kind, colour):
        return 2
    return int(colour.max() > BLACK) * (1 + (kind == "LAMP"))


def _placed(patch: MaterialPatch, kind: str, box: Floats) -> Iterator[Lamp]:
    """Names mislead: a mirror has an indicator, but a gear lever's "reverse" is no lamp."""
    along = patch.corners[..., 1].mean(axis=1) - box[:, 1].mean()
    fits = {
        "HEAD": along < 0,
        "BRAKE": along > 0,
        "REVERSE": at_end(patch.corners, TAIL, box),
        "INDICATOR": np.abs(patch.corners[..., 0].mean(axis=1)) > 0.1 * box[1, 0],
    }[kind]
    if fits.any():
        yield Lamp(kind, patch.obj, patch.corners[fits], shading_of(patch.material))


def _sorted_by_colour(patch: MaterialPatch, box: Floats, central: bool) -> Iterator[Lamp]:
    shading = shading_of(patch.material)
    colours = shading.colours_at(patch.corners[..., 3:].mean(axis=1))
    nose, tail = (at_end(patch.corners, end, box) for end in (NOSE, TAIL))
    red, amber, white = (has_colour(kind, colours) for kind in ("BRAKE", "INDICATOR", "HEAD"))
    clear = white & (not shading.metallic) & (not shading.see_through)
    # The reflectors to each side of a two-wheeler are those of its indicators.
    ahead = nose & (np.abs(patch.corners[..., 0]).min(axis=1) < 0.3 * box[1, 0]) if central else nose
    grey = ahead & has_colour("HEAD", colours / REFLECTOR)
    head = nose & white if np.count_nonzero(nose & white) > FLECKS * np.count_nonzero(grey) else grey
    kinds = {"HEAD": head, "BRAKE": tail & red, "INDICATOR": (nose | tail) & amber}
    # White beside red is a reverse lamp. White alone is a housing, or a tail lamp that has no colour yet.
    kinds["REVERSE"] = tail & clear & (tail & red).any() & (not central)
    for kind, faces in kinds.items():
        if faces.any():
            yield Lamp(kind, patch.obj, patch.corners[faces], shading)
