"""What is seen of a vehicle from straight ahead or behind, as pixels."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .....physics.arrays import Floats, ranges
from ....blender.shading import Shading
from ..material_patches import MaterialPatch
from .lamp import Mask, at_end, has_colour

PIXELS = 96  # across the view of an end


class EndView(NamedTuple):
    """An end of the car, seen square on. Each array has a row for each height, and then the columns."""

    patches: NDArray[Any]  # the index of the patch that is seen, or -1
    points: Floats
    colours: Floats


def look_at(
    patches: Sequence[MaterialPatch], shadings: list[Shading], end: int, box: Floats, pixel: float
) -> EndView:
    """Clear glass is looked through, since the lamp is what lies behind it."""
    parts = []
    for patch, shading in zip(patches, shadings, strict=True):
        tinted = any(has_colour(kind, np.array(shading.colour)) for kind in ("BRAKE", "INDICATOR"))
        parts.append(patch.corners[at_end(patch.corners, end, box) & (tinted or not shading.see_through)])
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
    return EndView(seen.reshape(shape[:2]), points[:, :3].reshape(shape), colours.reshape(shape))


def _rasterised(triangles: Floats, size: tuple[int, int]) -> tuple[NDArray[Any], NDArray[Any], Floats]:
    """For each pixel in each of (N, 3, 2) triangles: the triangle, the pixel and the corners' weights."""
    a, b, c = triangles.transpose(1, 0, 2)
    low = np.ceil(np.minimum(np.minimum(a, b), c)).clip(0, size).astype(int)
    spans = np.floor(np.maximum(np.maximum(a, b), c) + 1).clip(0, size).astype(int) - low
    counts = spans[:, 0] * spans[:, 1]
    faces, numbers = ranges(np.zeros_like(counts), counts)
    row, column = np.divmod(numbers, spans[faces, 0])
    pixels = low[faces] + np.column_stack([column, row])
    # Each corner weighs as much as the triangle that the pixel makes with the other two.
    x, y = (triangles[faces] - pixels[:, None]).transpose(2, 0, 1)
    areas = x[:, [1, 2, 0]] * y[:, [2, 0, 1]] - x[:, [2, 0, 1]] * y[:, [1, 2, 0]]
    whole = areas.sum(axis=1, keepdims=True)
    inside = (areas * whole >= 0).all(axis=1) & (whole[:, 0] != 0)
    return faces[inside], pixels[inside] @ (1, size[0]), areas[inside] / whole[inside]


def grown(mask: Mask) -> Mask:
    return np.lib.stride_tricks.sliding_window_view(np.pad(mask, 1), (3, 3)).sum(axis=(2, 3)) > 0


def spots_of(labels: NDArray[Any]) -> Iterator[tuple[Any, ...]]:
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
