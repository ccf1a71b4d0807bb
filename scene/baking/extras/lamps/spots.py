"""Finds lamps that have no name, as spots of their colour. A false lamp is worse than a missing one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .....physics.arrays import Floats
from ....blender.shading import Shading, shading_of
from ..material_patches import MaterialPatch
from .lamp import NOSE, TAIL, Lamp, Mask, areas, at_end, has_colour
from .view import PIXELS, EndView, grown, look_at, spots_of

GLASS = 0.25  # Glass is less than this share of the surface.
LARGEST_SPOT = 0.04  # the share of an end's view which one lamp may fill
LARGEST_CENTRAL = 0.05  # the area of a two-wheeler's one lamp, in squared heights
WHITEST = 0.85  # That head lamp is at least this near to the whitest that the middle line shows.
PAINT = 0.04  # A material that has red or amber on more of the model's surface than this is painted so.
PALE = 0.24  # The paint is pale if more of the nose is than this share.
PAINT_TINT = 0.08  # A head lamp on pale paint differs from it at least this much in tint.
# The greatest width of a lamp, in heights, and the least share of the rectangle round it that it fills.
HEAD_SHAPE, CENTRAL_SHAPE = (8, 0.3), (3, 0.55)
OVERHUNG = 0.06  # What lies this share of the length behind the bodywork above it is running gear.


def spotted_lamps(patches: Sequence[MaterialPatch], box: Floats, central: bool) -> Iterator[Lamp]:
    """Small spots of a lamp's colour that both sides have. This finds lamps that are only in a texture."""
    sizes = [areas(patch.corners) for patch in patches]
    whole = sum(size.sum() for size in sizes)
    # Some importers give every material transmission, so what covers much of the model is no glass.
    shadings = [
        shading._replace(see_through=shading.see_through and size.sum() < GLASS * whole)
        for shading, size in zip((shading_of(patch.material) for patch in patches), sizes, strict=True)
    ]
    pixel = max(np.ptp(box[:, 0]), np.ptp(box[:, 2]) * central) / PIXELS
    mistakable = _mistakable(patches, shadings, [size / whole for size in sizes])
    for end in (NOSE, TAIL):
        view = look_at(patches, shadings, end, box, pixel)
        for hue in ("HEAD" if end == NOSE else "BRAKE", "INDICATOR"):
            spots = _coloured(view, hue, mistakable[hue], central)
            kind, outer = hue, _off_centre(spots, view, box, hue)
            if not central:
                spots = _head_lamps(outer, view, box) if hue == "HEAD" else outer
            elif hue == "INDICATOR" and (outer or end == NOSE):
                spots = outer
            else:  # An orange lamp in the middle of the tail is a brake lamp.
                kind, spots = "HEAD" if end == NOSE else "BRAKE", _central_lamp(spots, view, box)
            for index in {view.patches[spot][0] for spot in spots}:
                patch = patches[index]
                corners = patch.corners[at_end(patch.corners, end, box)]
                places = [view.points[spot] for spot in spots if view.patches[spot][0] == index]
                for around in _boxes(places, 1.5 * pixel):
                    yield Lamp(kind, patch.obj, corners, shadings[index], around, partial(_has_hue, hue))


def _has_hue(hue: str, _points: Floats, colours: NDArray[Any]) -> Mask:
    return has_colour(hue, colours)


def _mistakable(
    patches: Sequence[MaterialPatch], shadings: list[Shading], sizes: list[Floats]
) -> dict[str, Mask]:
    """For each hue, the patches in which it is no sign of a lamp. `sizes` are shares of the whole surface."""
    # Files from CAD have a material for each part, so those that look alike count together.
    shares = defaultdict[Shading, Floats](lambda: np.zeros(2))
    for patch, shading, size in zip(patches, shadings, sizes, strict=True):
        colours = shading.colours_at(patch.corners[..., 3:].mean(axis=1))
        red, amber = (has_colour(hue, colours) for hue in ("BRAKE", "INDICATOR"))
        # Bright red paint has amber highlights.
        shares[shading] += size @ red, size @ (amber | (red & (colours[:, 0] > 0.5)))
    painted = np.reshape([shares[shading] for shading in shadings], (-1, 2))
    red, amber = painted.T > PAINT
    # Bare metal is trim. A texture may hold anything, as glTF makes a material metal by default.
    trim = np.array([each.metallic and not (each.image or each.glows) for each in shadings], bool)
    return {"HEAD": trim, "BRAKE": red, "INDICATOR": amber}


def _coloured(view: EndView, hue: str, mistakable: Mask, central: bool) -> list[Any]:
    filled = np.count_nonzero(view.patches >= 0)
    mask = has_colour(hue, view.colours) & (view.patches >= 0)
    if hue == "HEAD" and central:  # It is whiter than the metal that holds it.
        whiteness = view.colours.min(axis=2) * mask
        mask &= whiteness > WHITEST * whiteness[:, PIXELS // 2].max()
    elif hue == "HEAD" and np.count_nonzero(mask) > PALE * filled:
        mask &= np.ptp(view.colours - np.median(view.colours[mask], axis=0), axis=2) > PAINT_TINT
    mask[mask] = ~mistakable[view.patches[mask]]
    largest = LARGEST_CENTRAL * PIXELS**2 if central else LARGEST_SPOT * filled
    spots = [spot for spot in spots_of(np.where(mask, view.patches, -1)) if 2 <= len(spot[0]) <= largest]
    mask[:] = False
    for spot in spots:
        mask[spot] = True
    mirrored = grown(mask[:, ::-1])
    return [spot for spot in spots if mirrored[spot].mean() > 0.6]


def _is_compact(spot: Any, widest: float, solid: float) -> bool:
    """Unlike a handlebar, a spring or a strip of trim."""
    tall, wide = np.ptp(spot, axis=1) + 1
    return bool(len(spot[0]) > solid * tall * wide and tall / 2 <= wide <= widest * tall)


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


def _off_centre(spots: list[Any], view: EndView, box: Floats, kind: str) -> list[Any]:
    """The middle has badges and number plates. A brake lamp may be there, if no other is above it."""
    places = [view.points[spot] for spot in spots]
    outer = [np.abs(place[:, 0]).min() > 0.35 * box[1, 0] for place in places]
    heights = [place[:, 2].min() for place, is_outer in zip(places, outer, strict=True) if is_outer]
    lowest = max(heights, default=-np.inf) if kind == "BRAKE" else np.inf
    fitting = zip(spots, places, outer, strict=True)
    return [spot for spot, place, is_outer in fitting if is_outer or place[:, 2].max() > lowest]


def _central_lamp(spots: list[Any], view: EndView, box: Floats) -> list[Any]:
    """The largest spot on the middle line that is above the wheel's hub."""
    places = [view.points[spot] - (0, 0, box[0, 2]) for spot in spots]
    likely = [
        spot
        for spot, place in zip(spots, places, strict=True)
        if np.abs(place[:, 0]).min() < 0.1 * box[1, 0]
        and place[:, 2].min() > 0.35 * np.ptp(box[:, 2])
        and _is_compact(spot, *CENTRAL_SHAPE)
    ]
    return sorted(likely, key=lambda spot: len(spot[0]))[-1:]


def _head_lamps(spots: list[Any], view: EndView, box: Floats) -> list[Any]:
    """Trim at a nose is pale too, so only the largest compact spot counts, with those beside it."""
    width = np.ptp(box[:, 0])
    places = [np.abs(view.points[spot][:, [0, 2]] - (0, box[0, 2])) for spot in spots]
    reaches = (np.abs(view.points[..., 0]) * (view.patches >= 0)).max(axis=1)
    flanks = np.maximum.accumulate(np.r_[0, reaches])  # A mirror stands out past all that is below it.
    fronts = np.where(view.patches >= 0, view.points[..., 1], np.inf)
    above = np.minimum.accumulate(fronts[::-1])[::-1]
    likely = [
        (spot, place.mean(axis=0))
        for spot, place in zip(spots, places, strict=True)
        if np.ptp(place, axis=0).max() < 0.25 * width
        and 0.17 * width < place[:, 1].mean() < 0.7 * width
        and place[:, 0].mean() < flanks[spot[0].min()]
        and np.median(fronts[spot] - above[spot]) < OVERHUNG * np.ptp(box[:, 1])
    ]
    if not likely:
        return []
    largest, best = max(likely, key=lambda each: len(each[0][0]))
    if not _is_compact(largest, *HEAD_SHAPE):
        return []
    return [spot for spot, middle in likely if (np.abs(middle - best) < (0.14 * width, 0.06 * width)).all()]
