"""Finds the triangles in many upright boxes at once, with no call to a tree for each box.

Triangles are sorted into classes by their sizes along X and Y, then into strips along X by their low
corner, then by X. A box finds one run of them in each strip that it covers, looking back by the size
of that class.
"""

import numpy as np

from ...arrays import Floats, Integers, ranges
from ...tolerances import BORDER, TREE_ERROR
from ..broad_phase.tile import CORNERS, boxes_of

CLASS_RATIO = 4.0  # of the sizes of one class and the next
MAX_TRIED = 300  # triangles for each box on average; past that, a tree finds them faster
FREE_TRIES = 60_000  # So many more take as long as setting up a batch for the trees.
_ALL_EIGHT = np.ones(8, bool).view(np.uint64)[0]


class Columns:
    def __init__(self, rows: Floats, grain: float) -> None:
        """`rows` must not be empty. `grain` is about the size of the boxes that will be asked for."""
        boxes = boxes_of(rows)
        lows, highs = boxes[:2].astype(np.float64), -boxes[3:5].astype(np.float64)
        sizes = highs - lows
        along, across = np.ceil(np.log(np.maximum(sizes / grain, 1.0)) / np.log(CLASS_RATIO)).astype(np.intp)
        ranks = along * (across.max() + 1) + across
        classes = (np.bincount(ranks) > 0).cumsum().take(ranks) - 1
        reaches = np.zeros((2, classes.max() + 1))
        for reach, size in zip(reaches, sizes, strict=True):
            np.maximum.at(reach, classes, size * (1 + TREE_ERROR) + BORDER)
        self._reaches, self._widths = reaches[..., None], np.maximum(reaches[1], grain)[:, None]
        self._corner = lows.min(axis=1)
        self._extent = lows.max(axis=1) - self._corner
        self._firsts = (np.arange(reaches.shape[1]) * (int(self._extent[1] / grain) + 1))[:, None]
        strips = self._firsts.take(classes) + self._strip(lows[1], self._widths.take(classes))
        keys = self._key(strips, lows[0])
        order = keys.argsort(kind="stable")
        self._keys, self._boxes = keys.take(order), _padded(boxes).take(order, 0)
        self._corners = rows[:, CORNERS].take(order, 0)

    def corners(self, triangles: Integers) -> Floats:
        """Gives those triangles as (3 coordinates, 3 corners, N)."""
        return self._corners.take(triangles, 0).reshape(-1, 3, 3).T.copy()

    def in_boxes(self, lows: Floats, highs: Floats) -> tuple[Integers, Integers] | None:
        """Pairs each of (3, N) boxes with the triangles that meet it. It gives None if they are too many."""
        limits = np.concatenate([highs, -lows]).astype(np.float32)  # It rounds as the triangles' bounds did.
        count, (right, far) = limits.shape[1], limits[:2].astype(np.float64)
        left, near = -limits[3:5, None] - self._reaches
        first, last = (self._firsts + self._strip(y, self._widths) for y in (near, far))
        asked, strips = ranges(first.ravel(), last.ravel() + 1)
        keys = self._key(strips, left.take(asked))
        order = keys.argsort()  # The table is then read from front to back, which spares the cache.
        boxes, starts = asked.take(order) % count, self._keys.searchsorted(keys.take(order))
        ends = self._keys.searchsorted(self._key(strips.take(order), right.take(boxes)), "right")
        if (ends - starts).sum() > MAX_TRIED * count + FREE_TRIES:
            return None
        runs, rows = ranges(starts, ends)
        boxes = boxes.take(runs)
        sides = self._boxes.take(rows, 0) <= _padded(limits).take(boxes, 0)
        met = (sides.view(np.uint64) == _ALL_EIGHT).nonzero()[0]
        return boxes.take(met), rows.take(met)

    def _strip(self, y: Floats, widths: Floats) -> Integers:
        return (np.minimum(np.maximum(y - self._corner[1], 0.0), self._extent[1]) / widths).astype(np.intp)

    def _key(self, strips: Integers, x: Floats) -> Floats:
        along = np.minimum(np.maximum(x - self._corner[0], 0.0), self._extent[0])
        return strips * (self._extent[0] + 1.0) + along


def _padded(boxes: Floats) -> Floats:
    """Pads (6, N) boxes to (N, 8), so that the flags of a box's sides can be read as one number."""
    padded = np.zeros((boxes.shape[1], 8), np.float32)
    padded[:, :6] = boxes.T
    return padded
