"""A lamp as a set of the model's triangles, and what all the ways of finding one share.

All is in the body's frame, with the nose toward -Y. Colours are as displayed.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object
from numpy.typing import NDArray

from .....physics.arrays import Floats
from ....blender.shading import Shading

Mask = NDArray[np.bool_]
NOSE, TAIL = -1, 1
END = 0.27  # Lamps are within this share of the length from either end.
GRAIN = 6e-3  # A textured lamp is cut into triangles this long, in widths, whose corners carry its pattern.
MAX_TRIANGLES = 20_000  # A lamp is cut no further once it has this many.


class Lamp(NamedTuple):
    kind: str  # a value of the `lamp` setting
    obj: Object
    corners: Floats  # as in `MaterialPatch`
    shading: Shading
    box: Floats | None = None  # (2, 3): if set, the lamp is only what `shows` within this
    shows: Callable[[Floats, NDArray[Any]], Mask] | None = None  # It is given points and their colours.


def has_colour(kind: str, colours: NDArray[Any]) -> Mask:
    """Whether each colour is that of such a lamp: red, amber, or for the others near white."""
    red, green, blue = np.moveaxis(colours, -1, 0)
    if kind == "BRAKE":
        pale = (red > 0.45) & (green < blue + 0.03) & (blue < 0.65 * red)  # as a lens is in a photograph
        return pale | ((red > 0.2) & (green < 0.42 * red) & (blue < 0.5 * red))
    if kind == "INDICATOR":
        return (red > 0.35) & (green >= 0.42 * red) & (green < 0.8 * red) & (blue < 0.45 * red)
    return (colours.max(axis=-1) > 0.62) & (colours.min(axis=-1) > 0.62 * colours.max(axis=-1))


def at_end(corners: Floats, end: int, box: Floats) -> Mask:
    tip = box[int(end == TAIL), 1]
    y = corners[..., 1]
    return end * (tip - (y[:, 0] + y[:, 1] + y[:, 2]) / 3) < END * np.ptp(box[:, 1])


def areas(corners: Floats) -> Floats:
    a, b, c = corners[..., :3].transpose(1, 0, 2)
    return np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2


def cut(corners: Floats, box: Floats | None, longest: float) -> Floats:
    """Halves triangles across their longest edge until none is too long, and drops those outside the box."""
    done = [corners[:0]]
    while len(corners):
        if box is not None:
            a, b, c = corners[..., :3].transpose(1, 0, 2)
            low, high = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
            corners = corners[((high >= box[0]) & (low <= box[1])).all(axis=1)]
        edges = np.linalg.norm(corners[..., :3] - np.roll(corners[..., :3], -1, axis=1), axis=2)
        long = (edges.max(axis=1) > longest) & (len(corners) + sum(map(len, done)) < MAX_TRIANGLES)
        done.append(corners[~long])
        order = (edges[long].argmax(axis=1)[:, None] + np.arange(3)) % 3
        a, b, c = np.take_along_axis(corners[long], order[..., None], axis=1).transpose(1, 0, 2)
        corners = np.concatenate([np.stack([a, (a + b) / 2, c], 1), np.stack([(a + b) / 2, b, c], 1)])
    return np.concatenate(done)
