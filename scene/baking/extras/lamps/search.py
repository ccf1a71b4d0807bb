"""Finds a vehicle's lamps: by the user's choice, then by name, then by colour and place.

All is in the body's frame, with the nose toward -Y. Colours are as displayed.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object
from numpy.typing import NDArray

from .....physics.arrays import Floats
from ....blender.shading import Shading, shading_of
from ..material_patches import MaterialPatch

Mask = NDArray[np.bool_]
NOSE, TAIL = -1, 1

_LAMP = r"(?<!high)(?<!sky)light(?!ning)|lamp|licht|leuchte|faro|phare|feux?\b|\bluz|\bled\b"
# The first that a name matches counts. A tail lamp, or just a lamp, is sorted further by its colours.
_NAMES = {
    "REVERSE": r"revers|back ?up",
    "INDICATOR": r"indicat|turn ?(sig|light|lamp)|\bsignal|bling?ker|winker|clignot",
    "BRAKE": rf"^(?=.*(brake|stop|brems))(?=.*({_LAMP}))",
    "HEAD": rf"scheinwerfer|\bdrl\b|(low|high) ?beam|^(?=.*head)(?=.*({_LAMP}))",
    "LAMP": _LAMP,
}
END = 0.27  # Lamps are within this share of the length from either end.
LARGEST = 0.2  # The area in squared widths of the car; anything larger is "light blue" paint or the like.
PIXELS = 96  # across the view of an end
LARGEST_SPOT = 0.03  # the share of that view which one lamp may fill
LARGEST_CENTRAL = 0.05  # the area of a two-wheeler's one lamp, in squared heights
WHITEST = 0.85  # That head lamp is at least this near to the whitest that the middle line shows.
REFLECTOR = 0.65  # A lamp with no white in it has a grey reflector, at least this share as bright.
FLECKS = 0.02  # White in less than this share of a reflector's faces is only a highlight.
PAINT = 0.08  # If a material shows red or amber in more of the view than this, that is its paint.
PAINT_TINT = 0.08  # A head lamp on pale paint differs from it at least this much in tint.


class Lamp(NamedTuple):
    kind: str  # a value of the `lamp` setting
    obj: Object
    corners: Floats  # (N, 3, 5): x, y, z, u and v of each triangle's corners
    shading: Shading
    box: Floats | None = None  # (2, 3): if set, the lamp is only what has the colour of its `hue` within this
    hue: str = ""  # the kind that it was found as


def has_colour(kind: str, colours: NDArray[Any]) -> Mask:
    """Whether each colour is that of such a lamp: red, amber, or for the others near white."""
    red, green, blue = np.moveaxis(colours, -1, 0)
    if kind == "BRAKE":
        return (red > 0.2) & (green < 0.42 * red) & (blue < 0.5 * red)
    if kind == "INDICATOR":
        return (red > 0.35) & (green >= 0.42 * red) & (green < 0.8 * red) & (blue < 0.45 * red)
    return (colours.max(axis=-1) > 0.62) & (colours.min(axis=-1) > 0.62 * colours.max(axis=-1))


def find_lamps(patches: Sequence[MaterialPatch], box: Floats, central: bool = False) -> list[Lamp]:
    """`box` holds the low and high corners of the vehicle, from the ground up.

    A two-wheeler's head and brake lamps are `central`, where a car has only badges.
    """
    chosen = [(patch, _choice(patch)) for patch in patches]
    lamps = [
        Lamp(kind, patch.obj, patch.corners, shading_of(patch.material))
        for patch, kind in chosen
        if kind not in ("AUTO", "NONE")
    ]
    free = [patch for patch, kind in chosen if kind == "AUTO"]
    names = [(patch, _named(patch, box)) for patch in free]
    # Each source of evidence is asked only for the kinds that the better ones have not given.
    sources = (
        (
            lamp
            for patch, kind in names
            if kind in _NAMES.keys() - {"LAMP"}
            for lamp in _placed(patch, kind, box)
        ),
        (lamp for patch, kind in names if kind == "LAMP" for lamp in _sorted_by_colour(patch, box, central)),
        (lamp for end in (NOSE, TAIL) for lamp in _seen(free, end, box, central)),
    )
    for source in sources:
        known = {lamp.kind for lamp in lamps}
        if not known >= {"HEAD", "BRAKE", "INDICATOR"}:
            lamps += [lamp for lamp in source if lamp.kind not in known]
    if all(lamp.kind != "BRAKE" for lamp in lamps):  # Simple models have only orange lamps at the tail.
        rear = ((lamp, _at_end(lamp.corners, TAIL, box)) for lamp in lamps if lamp.kind == "INDICATOR")
        lamps += [lamp._replace(kind="BRAKE", corners=lamp.corners[at]) for lamp, at in rear if at.any()]
    return lamps


def _choice(patch: MaterialPatch) -> str:
    """A material's choice is the finer, so it wins over that of the object and of those above it."""
    owners = [patch.material] if patch.material else []
    obj = patch.obj
    while obj and obj.wheelcaster.role == "NONE":
        owners.append(obj)
        obj = obj.parent
    return next((each.wheelcaster.lamp for each in owners if each.wheelcaster.lamp != "AUTO"), "AUTO")


def _named(patch: MaterialPatch, box: Floats) -> str | None:
    names = (patch.material.name if patch.material else "", patch.obj.name)
    words = [re.sub(r"(?<=[a-z])(?=[A-Z])|[\W\d_]+", " ", name).lower() for name in names]
    kind = next((kind for kind, rule in _NAMES.items() if any(re.search(rule, each) for each in words)), None)
    if kind is None:
        return None
    a, b, c = patch.corners[..., :3].transpose(1, 0, 2)
    area = np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2
    return kind if area < LARGEST * np.ptp(box[:, 0]) ** 2 * (1 if kind == "LAMP" else 3) else None


def _at_end(corners: Floats, end: int, box: Floats) -> Mask:
    tip = box[int(end == TAIL), 1]
    y = corners[..., 1]
    return end * (tip - (y[:, 0] + y[:, 1] + y[:, 2]) / 3) < END * np.ptp(box[:, 1])


def _placed(patch: MaterialPatch, kind: str, box: Floats) -> Iterator[Lamp]:
    """Names mislead: a mirror has an indicator, but a gear lever's "reverse" is no lamp."""
    along = patch.corners[..., 1].mean(axis=1) - box[:, 1].mean()
    fits = {
        "HEAD": along < 0,
        "BRAKE": along > 0,
        "REVERSE": _at_end(patch.corners, TAIL, box),
        "INDICATOR": np.abs(patch.corners[..., 0].mean(axis=1)) > 0.1 * box[1, 0],
    }[kind]
    if fits.any():
        yield Lamp(kind, patch.obj, patch.corners[fits], shading_of(patch.material))


def _sorted_by_colour(patch: MaterialPatch, box: Floats, central: bool) -> Iterator[Lamp]:
    shading = shading_of(patch.material)
    colours = shading.colours_at(patch.corners[..., 3:].mean(axis=1))
    nose, tail = (_at_end(patch.corners, end, box) for end in (NOSE, TAIL))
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


class _View(NamedTuple):
    """An end of the car, seen square on. Each array has a row for each height, and then the columns."""

    patches: NDArray[Any]  # the index of the patch that is seen, or -1
    points: Floats
    colours: Floats


def _seen(patches: Sequence[MaterialPatch], end: int, box: Floats, central: bool) -> Iterator[Lamp]:
    """Small spots of a lamp's colour that both sides have. This finds lamps that are only in a texture."""
    shadings = [shading_of(patch.material) for patch in patches]
    pixel = max(np.ptp(box[:, 0]), np.ptp(box[:, 2]) * central) / PIXELS
    view = _look_at(patches, shadings, end, box, pixel)
    filled = np.count_nonzero(view.patches >= 0)
    for kind in ("HEAD" if end == NOSE else "BRAKE", "INDICATOR"):
        mask = has_colour(kind, view.colours) & (view.patches >= 0)
        is_pale = np.count_nonzero(mask) > 3 * PAINT * filled and not central
        if kind == "HEAD" and is_pale:  # The paint itself is pale.
            mask &= np.ptp(view.colours - np.median(view.colours[mask], axis=0), axis=2) > PAINT_TINT
        # An orange lamp in the middle of the tail is a brake lamp.
        is_central = central and (kind != "INDICATOR" or end == TAIL)
        if is_central and kind == "HEAD" and mask.any():  # It is whiter than the metal that holds it.
            whiteness = view.colours.min(axis=2) * mask
            mask &= whiteness > WHITEST * whiteness[:, PIXELS // 2].max()
        for index in np.unique(view.patches[mask]):
            own = mask & (view.patches == index)
            # Bare metal is trim. A texture may hold anything, as glTF makes a material metal by default.
            is_trim = shadings[index].metallic and not shadings[index].image
            # A two-wheeler shows so little that its lamp is a large share of a texture that holds all of it.
            is_paint = np.count_nonzero(own) > PAINT * filled and not (is_central and shadings[index].image)
            if is_trim if kind == "HEAD" else is_paint:
                mask &= ~own
        mirrored = _grown(mask[:, ::-1])
        largest = LARGEST_CENTRAL * PIXELS**2 if is_central else LARGEST_SPOT * filled
        spots = [
            spot
            for spot in _spots(np.where(mask, view.patches, -1))
            if 2 <= len(spot[0]) <= largest and mirrored[spot].mean() > 0.6
        ]
        use = kind
        if is_central:
            outer = _off_centre(spots, view, box, kind) if kind == "INDICATOR" else []
            spots = outer or _central_lamp(spots, view, box)
            use = "BRAKE" if end == TAIL and not outer else kind
        else:
            spots = _off_centre(spots, view, box, kind)
            spots = _head_lamps(spots, view, box) if kind == "HEAD" else spots
        for index in {view.patches[spot][0] for spot in spots}:
            corners = patches[index].corners[_at_end(patches[index].corners, end, box)]
            places = [view.points[spot] for spot in spots if view.patches[spot][0] == index]
            for around in _boxes(places, 1.5 * pixel):
                yield Lamp(use, patches[index].obj, corners, shadings[index], around, kind)


def _boxes(places: list[Floats], margin: float) -> list[Floats]:
    """Boxes round sets of points. Those that overlap are made one, so that nothing is lit twice."""
    waiting = [np.array([each.min(axis=0) - margin, each.max(axis=0) + margin]) for each in places]
    apart: list[Floats] = []
    while waiting:
        box = waiting.pop()
        met = [i for i, other in enumerate(apart) if (box[0] < other[1]).all() and (other[0] < box[1]).all()]
        if met:
            other = apart.pop(met[0])
            waiting.append(np.array([np.minimum(box[0], other[0]), np.maximum(box[1], other[1])]))
        else:
            apart.append(box)
    return apart


def _off_centre(spots: list[Any], view: _View, box: Floats, kind: str) -> list[Any]:
    """The middle has badges and number plates. A brake lamp may be there, if no other is above it."""
    places = [view.points[spot] for spot in spots]
    outer = [np.abs(place[:, 0]).min() > 0.35 * box[1, 0] for place in places]
    heights = [place[:, 2].min() for place, is_outer in zip(places, outer, strict=True) if is_outer]
    lowest = max(heights, default=-np.inf) if kind == "BRAKE" else np.inf
    fitting = zip(spots, places, outer, strict=True)
    return [spot for spot, place, is_outer in fitting if is_outer or place[:, 2].max() > lowest]


def _central_lamp(spots: list[Any], view: _View, box: Floats) -> list[Any]:
    """The largest spot on the middle line that is above the wheel's hub, and no upright stripe."""
    places = [view.points[spot] - (0, 0, box[0, 2]) for spot in spots]
    likely = [
        spot
        for spot, place in zip(spots, places, strict=True)
        if np.abs(place[:, 0]).min() < 0.1 * box[1, 0]
        and place[:, 2].min() > 0.35 * np.ptp(box[:, 2])
        and np.ptp(spot[0]) <= 1.5 * np.ptp(spot[1])
    ]
    return sorted(likely, key=lambda spot: len(spot[0]))[-1:]


def _head_lamps(spots: list[Any], view: _View, box: Floats) -> list[Any]:
    """Trim at a nose is pale too, so only the largest compact spot counts, with those beside it."""
    width = np.ptp(box[:, 0])
    places = [np.abs(view.points[spot][:, [0, 2]] - (0, box[0, 2])) for spot in spots]
    likely = [
        (spot, place.mean(axis=0))
        for spot, place in zip(spots, places, strict=True)
        if np.ptp(place, axis=0).max() < 0.25 * width and 0.17 * width < place[:, 1].mean() < 0.75 * width
    ]
    if not likely:
        return []
    _, best = max(likely, key=lambda each: len(each[0][0]))
    return [spot for spot, middle in likely if (np.abs(middle - best) < (0.14 * width, 0.06 * width)).all()]


def _look_at(
    patches: Sequence[MaterialPatch], shadings: list[Shading], end: int, box: Floats, pixel: float
) -> _View:
    """Clear glass is looked through, since the lamp is what lies behind it."""
    parts = []
    for patch, shading in zip(patches, shadings, strict=True):
        tinted = any(has_colour(kind, np.array(shading.colour)) for kind in ("BRAKE", "INDICATOR"))
        parts.append(patch.corners[_at_end(patch.corners, end, box) & (tinted or not shading.see_through)])
    owners = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
    corners = np.concatenate([np.empty((0, 3, 5)), *parts])
    rows = int(min(np.ptp(box[:, 2]) / pixel + 1, PIXELS))
    on_screen = (corners[..., [0, 2]] - (0, box[0, 2])) / pixel + ((PIXELS - 1) / 2, 0)
    faces, pixels, weights = _rasterised(on_screen, (PIXELS, rows))
    hits = np.einsum("nc,nck->nk", weights, corners[faces])
    by_depth = np.argsort(-end * hits[:, 1], kind="stable")
    found, first = np.unique(pixels[by_depth], return_index=True)
    points, colours, seen = (
        np.zeros((rows * PIXELS, 5)),
        np.zeros((rows * PIXELS, 3)),
        np.full(rows * PIXELS, -1),
    )
    points[found], seen[found] = hits[by_depth[first]], owners[faces[by_depth[first]]]
    for index in np.unique(seen[found]):
        colours[seen == index] = shadings[index].colours_at(points[seen == index, 3:])
    shape = (rows, PIXELS, 3)
    return _View(seen.reshape(shape[:2]), points[:, :3].reshape(shape), colours.reshape(shape))


def _rasterised(triangles: Floats, size: tuple[int, int]) -> tuple[NDArray[Any], NDArray[Any], Floats]:
    """For each pixel in each of (N, 3, 2) triangles: the triangle, the pixel and the corners' weights."""
    a, b, c = triangles.transpose(1, 0, 2)
    low = np.ceil(np.minimum(np.minimum(a, b), c)).clip(0, size).astype(int)
    spans = np.floor(np.maximum(np.maximum(a, b), c) + 1).clip(0, size).astype(int) - low
    counts = spans[:, 0] * spans[:, 1]
    faces = np.repeat(np.arange(len(counts)), counts)
    row, column = np.divmod(np.arange(len(faces)) - (np.cumsum(counts) - counts)[faces], spans[faces, 0])
    pixels = low[faces] + np.column_stack([column, row])
    # Each corner weighs as much as the triangle that the pixel makes with the other two.
    x, y = (triangles[faces] - pixels[:, None]).transpose(2, 0, 1)
    areas = x[:, [1, 2, 0]] * y[:, [2, 0, 1]] - x[:, [2, 0, 1]] * y[:, [1, 2, 0]]
    whole = areas.sum(axis=1, keepdims=True)
    inside = (areas * whole >= 0).all(axis=1) & (whole[:, 0] != 0)
    return faces[inside], pixels[inside] @ (1, size[0]), areas[inside] / whole[inside]


def _grown(mask: Mask) -> Mask:
    return np.lib.stride_tricks.sliding_window_view(np.pad(mask, 1), (3, 3)).sum(axis=(2, 3)) > 0


def _spots(labels: NDArray[Any]) -> Iterator[tuple[Any, ...]]:
    """The rows and the columns of each patch of touching pixels that have one label, other than -1."""
    left = {(row, column): labels[row, column] for row, column in np.argwhere(labels >= 0).tolist()}
    while left:
        first, label = left.popitem()
        spot = [first]
        for row, column in spot:
            for near in ((row + up, column + over) for up in (-1, 0, 1) for over in (-1, 0, 1)):
                if left.get(near) == label:
                    del left[near]
                    spot.append(near)
        yield tuple(np.transpose(spot))
