"""Lamps that the user has pointed at. A marker is an empty with a kind of lamp and no children.

It lights what lies in its sphere, or in the mirror image of that, and looks like the surface at its middle.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from mathutils.bvhtree import BVHTree
from numpy.typing import NDArray

from .....physics.arrays import Floats
from ....blender.shading import shading_of
from ..material_patches import MaterialPatch
from .lamp import GRAIN, Lamp, Mask, cut

ALIKE = 0.22  # Colours are alike if no channel differs by more than this.
WIDEST = 0.2  # A lamp reaches at most this share of the width from any point on it.
USUAL = 0.06  # This is the radius of a lamp whose edge cannot be told, as a share of the width.


def marked_lamps(patches: Sequence[MaterialPatch], kind: str, sphere: Floats, width: float) -> Iterator[Lamp]:
    """`sphere` is the matrix that takes the unit sphere to the marker's."""
    middle, reach = sphere[:3, 3], np.linalg.norm(sphere[:3, :3], axis=1)
    near = _near(patches, middle, reach, width)
    if not near or not np.linalg.det(sphere):
        return
    (own, colour), inverse = _nearest(near, middle), np.linalg.inv(sphere[:3, :3]).T

    def shows(points: Floats, colours: NDArray[Any]) -> Mask:
        sides = (np.linalg.norm((points * (side, 1, 1) - middle) @ inverse, axis=-1) for side in (1, -1))
        return np.asarray((np.minimum(*sides) <= 1) & _is_like(colours, colour))

    boxes = np.array([[middle * (side, 1, 1) + way * reach for way in (-1, 1)] for side in (1, -1)])
    if abs(middle[0]) < reach[0]:  # The two overlap, and nothing is to be lit twice.
        boxes = np.array([[boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)]])
    for patch in patches:
        if patch.material == own.material:
            shading = shading_of(patch.material)
            yield from (Lamp(kind, patch.obj, patch.corners, shading, box, shows) for box in boxes)


def radius_at(patches: Sequence[MaterialPatch], point: Floats, width: float) -> float | None:
    """That of the sphere about a point which holds the spot of one look there, or None off the model."""
    on = _near(patches, point, np.full(3, USUAL * width), width)
    if not on:
        return None
    own, colour = _nearest(on, point)
    reaches = [np.zeros(1)]
    alike = [patch for patch in patches if patch.material == own.material]
    for patch in _near(alike, point, np.full(3, WIDEST * width), width):
        middles = patch.corners.mean(axis=1)
        like = _is_like(shading_of(patch.material).colours_at(middles[:, 3:]), colour)
        reaches.append(np.linalg.norm(middles[like, :3] - point, axis=1) / width)
    # The spot ends where a whole shell round the point has nothing like it.
    shells = np.append(np.sort(np.concatenate(reaches)), np.inf)[1:]
    edge = shells[(np.diff(shells) > 3 * GRAIN).argmax()] + GRAIN
    return float(width * (edge if edge < WIDEST else USUAL))


def _is_like(colours: NDArray[Any], colour: NDArray[Any]) -> Mask:
    return np.asarray(np.abs(colours - colour).max(axis=-1) < ALIKE)


def _near(
    patches: Sequence[MaterialPatch], point: Floats, reach: Floats, width: float
) -> list[MaterialPatch]:
    """The parts of the patches within a box about the point, cut fine."""
    box = np.array([point - reach, point + reach])
    fine = (patch._replace(corners=cut(patch.corners, box, GRAIN * width)) for patch in patches)
    return [patch for patch in fine if len(patch.corners)]


def _nearest(patches: list[MaterialPatch], point: Floats) -> tuple[MaterialPatch, NDArray[Any]]:
    """The patch under a point, and its colour there."""
    found = []
    for patch in patches:
        tree = BVHTree.FromPolygons(
            patch.corners[..., :3].reshape(-1, 3).tolist(),
            np.arange(3 * len(patch.corners)).reshape(-1, 3).tolist(),
        )
        *_, face, distance = tree.find_nearest(point)
        found.append((distance, face))
    index = found.index(min(found))
    uv = patches[index].corners[found[index][1], :, 3:].mean(axis=0, keepdims=True)
    return patches[index], shading_of(patches[index].material).colours_at(uv)[0]
