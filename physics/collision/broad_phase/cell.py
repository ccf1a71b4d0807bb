"""A box of space and what reaches into it. It is halved until it is small enough to be one tile."""

from collections.abc import Container, Sequence
from math import dist
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Integers, join, take
from ...tolerances import FLOAT32_ERROR, TOUCH, TREE_ERROR
from .bounds import Bounds, grown
from .patches import PATCH_SIZE
from .proxy import Proxy
from .tile import NO_ROWS, Tile, make_rows

WHOLE = -1  # A part with this patch number is a whole collider.
LEAF, UNOPENED = -1, -2  # A cell that is not split has one of these for its axis.
COLLIDER_WEIGHT = 48  # what gathering from one more collider costs, in triangles
LIGHTEST = 256  # A cell that weighs this many triangles or fewer is never split.
# A cell wider than this many typical parts is split. Its tree's error grows with its size, and would make
# every query find too many candidates.
WIDEST = 128.0
MARGIN = 4.0  # A cell's bounds reach past its contents by this many times its tree's error.


class Parts(NamedTuple):
    """What reaches into a cell. Each part is a whole collider, or one patch of a collider's mesh."""

    boxes: Floats  # (6, N)
    owners: Integers  # indices into a list of proxies
    patches: Integers
    weights: Integers  # what each costs a tile, in triangles

    def inside(self, bounds: Bounds) -> "Parts":
        limits = np.array(bounds)[:, None]
        meets = (self.boxes[:3] <= limits[3:]) & (self.boxes[3:] >= limits[:3])
        return take(self, np.flatnonzero(meets.all(axis=0)))


class Cell:
    __slots__ = ("axis", "bounds", "halves", "parts", "region", "split")

    halves: tuple["Cell", "Cell"]  # below and above `split`
    split: float

    def __init__(self, region: Bounds, parts: Parts) -> None:
        self.region, self.bounds, self.parts = region, _with_margin(region), parts
        self.axis = UNOPENED

    def open(self, proxies: Sequence[Proxy], capacity: int) -> None:
        """Shrinks it to its contents, and splits it if they weigh too much or are too fine for its size."""
        self.axis = LEAF
        self.parts = parts = self.parts.inside(self.bounds)
        if parts.weights.sum() > LIGHTEST:
            self.parts = parts = self._in_patches(proxies).inside(self.bounds)
        if not len(parts.weights):
            return
        limits = np.array(self.region).reshape(2, 3, 1)
        lows, highs = np.clip(parts.boxes.reshape(2, 3, -1), *limits)
        low, high = lows.min(axis=1), highs.max(axis=1)
        self.region = (*low.tolist(), *high.tolist())
        self.bounds = _with_margin(self.region)
        weight, sides = parts.weights.sum(), high - low
        if weight <= LIGHTEST or sides.max() <= TOUCH + FLOAT32_ERROR**2 * np.abs(limits).max():
            return
        sizes = np.sort((parts.boxes[3:] - parts.boxes[:3])[:, :: len(parts.weights) // 256 + 1])
        typical = sizes[:, sizes.shape[1] // 2]
        # A cut helps along an axis on which several parts lie side by side, and more so along a long one.
        gains = sides / (typical + sides.max() / 8)
        if (weight > capacity and gains.max() > 1.0) or sides.max() > WIDEST * typical.max():
            self.axis = axis = int(gains.argmax())
            self.split = float(low[axis] + high[axis]) / 2
            below, above = high.copy(), low.copy()
            below[axis] = above[axis] = self.split
            self.halves = (
                Cell((*low.tolist(), *below.tolist()), parts),
                Cell((*above.tolist(), *high.tolist()), parts),
            )
            del self.parts

    def _in_patches(self, proxies: Sequence[Proxy]) -> Parts:
        """Its parts, with each detailed collider that is large beside the cell replaced by its patches."""
        parts = self.parts
        side = max(np.subtract(self.region[3:], self.region[:3]))
        large = (parts.patches == WHOLE) & (parts.weights > COLLIDER_WEIGHT + 2 * PATCH_SIZE)
        large &= (parts.boxes[3:] - parts.boxes[:3]).max(axis=0) > side / 4
        if not large.any():
            return parts
        pieces = [take(parts, (~large).nonzero()[0])]
        for owner in parts.owners[large].tolist():
            counts = np.diff(proxies[owner].mesh.patches.starts)
            boxes, numbers = proxies[owner].patch_boxes(), np.arange(len(counts))
            pieces.append(Parts(boxes, np.full(len(counts), owner), numbers, counts).inside(self.bounds))
        return join(pieces)

    def make_tile(self, proxies: Sequence[Proxy], gone: Container[Proxy]) -> Tile:
        """The triangles of a leaf. `proxies` are in the order of their serial numbers."""
        numbers: dict[int, list[int]] = {}
        for owner, patch in zip(self.parts.owners.tolist(), self.parts.patches.tolist(), strict=True):
            numbers.setdefault(owner, []).append(patch)
        found = [
            (proxies[owner], _triangles_of(proxies[owner], numbers[owner]))
            for owner in sorted(numbers)
            if proxies[owner] not in gone
        ]
        if not found:
            return Tile(NO_ROWS, self.bounds)
        corners = np.ascontiguousarray(np.concatenate([proxy.corners(own) for proxy, own in found], axis=2))
        serials = np.repeat([proxy.serial for proxy, _ in found], [len(own) for _, own in found])
        indices = np.concatenate([own for _, own in found])
        low, high = np.array(self.bounds).reshape(2, 3, 1)
        kept = ((corners.min(axis=0) <= high) & (corners.max(axis=0) >= low)).all(axis=0).nonzero()[0]
        return Tile(make_rows(corners.take(kept, 2), serials[kept], indices[kept]), self.bounds)


def _triangles_of(proxy: Proxy, numbers: list[int]) -> Integers:
    if numbers[0] == WHOLE:
        return np.arange(len(proxy.mesh.triangles))
    triangles, starts, _, _ = proxy.mesh.patches
    return np.sort(np.concatenate([triangles[starts[number] : starts[number + 1]] for number in numbers]))


def _with_margin(region: Bounds) -> Bounds:
    return grown(region, MARGIN * (TREE_ERROR * dist(region[:3], region[3:]) / 2 + TOUCH))
