"""Finds the least gap between a body's triangles and those that pass it, by branch and bound.

A gap in one direction is a plain distance in a space that is stretched in the others. Stretch the height, and
the nearest points of two shapes lie level with each other; stretch the plan, and one lies over the other.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Integers, ranges
from ..collision.broad_phase.patches import morton_codes
from ..collision.narrow_phase.sat import cross
from ..rotations import unit
from .distance import nearest_points

STRETCH = 1e4
SCALES = {"side": (1.0, 1.0, STRETCH), "head": (STRETCH, STRETCH, 1.0), "ground": (STRETCH, STRETCH, 1.0)}
BRANCHES = 8  # of each box in the tree
PRECISION = 0.0005  # m; what cannot beat the least gap by this much is passed over
STRIDE = 0.02  # m of travel from one look to the next, between keys
MAX_LOOKS = 128  # from one key to the next
FIRST_BLOCK, BLOCK = 32, 2048  # pairs that are taken at once. A small block soon gives a gap to beat.

ToWorld = Callable[[float, Floats], Floats]  # places points of the body's frame at a key


class Gap(NamedTuple):
    distance: float
    key: float  # with the share of the way to the next
    on_body: Floats  # in the world
    on_other: Floats


class BoxTree:
    """Boxes round triangles. The children of box i are those from i × BRANCHES on, in the next level."""

    def __init__(self, corners: Floats) -> None:
        self.corners = corners[morton_codes(corners.mean(axis=1).T).argsort(kind="stable")]
        low, high = _bounds(self.corners)
        self.levels = [(low, high)]
        while len(low) > 1:
            firsts = np.arange(0, len(low), BRANCHES)
            low, high = np.minimum.reduceat(low, firsts), np.maximum.reduceat(high, firsts)
            self.levels.insert(0, (low, high))
        self.low, self.high = low[0], high[0]


class GapGauge:
    """Keeps the least gap of one kind within `reach`, and that of each other owner within `margin`."""

    def __init__(self, kind: str, reach: float, margin: float) -> None:
        self.kind, self.gaps = kind, dict[int, Gap]()
        self._scale, self._least, self._margin = np.array(SCALES[kind]), max(reach, margin), margin

    @property
    def reach(self) -> float:
        """Nothing that is farther off than this matters any more."""
        return max(self._least, self._margin)

    def measure(
        self,
        tree: BoxTree,
        keys: Integers,
        owners: Integers,
        passing: Floats,
        travels: Floats,
        to_world: ToWorld,
    ) -> None:
        """`passing` is (N, 2, 3, 3): a triangle in the body's frame at a key and at the next.

        It `travels` so many metres past the body in that time.
        """
        passing = passing * self._scale
        low, high = _bounds(passing.reshape(-1, 6, 3))
        normals = unit(cross(passing[:, :, 1] - passing[:, :, 0], passing[:, :, 2] - passing[:, :, 0]))
        # Each edge has an outward normal in the plane of its triangle.
        outward = unit(cross(np.roll(passing, -1, axis=2) - passing, normals[:, :, None]))
        rims = np.einsum("nekc,nekc->nek", outward, passing)
        # Up or down, a normal points away from the side that a body must be on for the gap to count.
        toward = {"side": 0, "head": 1, "ground": -1}[self.kind]
        normals[normals[:, 0, 2] * toward < 0] *= -1
        is_one_sided = (normals[:, :, 2] * toward > 0).all(axis=1)
        offsets = (normals * passing[:, :, 0]).sum(axis=2)
        names, slots = np.unique(owners, return_inverse=True)

        def worthwhile(pairs: Integers, floors: Floats) -> Integers:
            known = [self.gaps[name].distance if name in self.gaps else np.inf for name in names.tolist()]
            return np.flatnonzero(floors < np.minimum(known, self.reach)[slots[pairs]] - PRECISION)

        def bounded(level: int, pairs: Integers, boxes: Integers) -> tuple[int, Integers, Integers, Floats]:
            """The pairs that may hold a smaller gap, by their boxes and the triangle's planes, best first."""
            near, far = (each[boxes] * self._scale for each in tree.levels[level])
            floors = _apart(near, far, low[pairs], high[pairs])
            if self.kind != "side":
                wrong = high[pairs, 2] < near[:, 2] if self.kind == "head" else low[pairs, 2] > far[:, 2]
                floors[wrong] = np.inf
            kept = worthwhile(pairs, floors)
            pairs, boxes, floors, near, far = pairs[kept], boxes[kept], floors[kept], near[kept], far[kept]
            own = normals[pairs]
            if level == len(tree.levels) - 1:
                heights = own @ (tree.corners[boxes] * self._scale).transpose(0, 2, 1)
            else:
                halves = np.einsum("nec,nc->ne", np.abs(own), far - near) / 2
                heights = own @ (near + far)[..., None] / 2 + halves[..., None] * (-1, 1)
            heights = (heights - offsets[pairs, :, None]).reshape(len(pairs), 2 * heights.shape[2]).T.copy()
            floors = np.maximum(floors, np.maximum(heights.min(axis=0), -heights.max(axis=0)))
            sides = outward[pairs]
            beyond = np.einsum("nekc,nc->nek", sides.clip(min=0), near) - rims[pairs]
            beyond += np.einsum("nekc,nc->nek", sides.clip(max=0), far)
            floors = np.maximum(floors, np.minimum(beyond[:, 0], beyond[:, 1]).max(axis=1))
            floors[is_one_sided[pairs] & (heights.min(axis=0) > PRECISION)] = np.inf
            kept = worthwhile(pairs, floors)
            kept = kept[floors[kept].argsort(kind="stable")]
            return level, pairs[kept], boxes[kept], floors[kept]

        stack, block = [bounded(0, np.arange(len(keys)), np.zeros(len(keys), np.intp))], FIRST_BLOCK
        while stack:
            level, pairs, boxes, floors = stack.pop()
            left = worthwhile(pairs, floors)
            if len(rest := left[block:]):
                stack.append((level, pairs[rest], boxes[rest], floors[rest]))
            if not len(left):
                continue
            pairs, boxes = pairs[left[:block]], boxes[left[:block]]
            if level + 1 < len(tree.levels):
                ends = np.minimum((boxes + 1) * BRANCHES, len(tree.levels[level + 1][0]))
                parents, children = ranges(boxes * BRANCHES, ends)
                stack.append(bounded(level + 1, pairs[parents], children))
                continue
            looks = np.ceil(travels[pairs] / STRIDE).astype(np.intp).clip(1, MAX_LOOKS)
            which, steps = ranges(np.zeros_like(looks), looks)
            pairs, own, shares = pairs[which], tree.corners[boxes[which]] * self._scale, steps / looks[which]
            others = passing[pairs, 0] + shares[:, None, None] * (passing[pairs, 1] - passing[pairs, 0])
            if len(left := worthwhile(pairs, _apart(*_bounds(own), *_bounds(others)))):
                pairs = pairs[left]
                self._keep(tree, keys[pairs] + shares[left], owners[pairs], own[left], others[left], to_world)
            block = min(2 * block, BLOCK)

    def _keep(
        self, tree: BoxTree, times: Floats, owners: Integers, own: Floats, others: Floats, to_world: ToWorld
    ) -> None:
        on_body, on_other = nearest_points(own, others)
        distances = np.linalg.norm(on_other - on_body, axis=1)
        if self.kind != "side":
            # What cuts through the body is over its head if that is in its upper half.
            middle = (tree.low[2] + tree.high[2]) / 2
            is_over = on_other[:, 2] > np.where(distances < PRECISION, middle, on_body[:, 2])
            distances[is_over != (self.kind == "head")] = np.inf
        distances[distances < PRECISION] = 0.0
        order = np.lexsort((times, distances))
        for row in order[np.unique(owners[order], return_index=True)[1]].tolist():
            owner, distance = int(owners[row]), float(distances[row])
            if distance < self.reach and (owner not in self.gaps or distance < self.gaps[owner].distance):
                ends = to_world(float(times[row]), np.array([on_body[row], on_other[row]]) / self._scale)
                self.gaps[owner] = Gap(distance, float(times[row]), *ends)
        self._least = min([self._least, *(gap.distance for gap in self.gaps.values())])


def _bounds(points: Floats) -> tuple[Floats, Floats]:
    """The low and high corners of (N, P, 3) points. Reducing the first axis is the fastest."""
    columns = points.transpose(1, 0, 2).copy()
    return columns.min(axis=0), columns.max(axis=0)


def _apart(low: Floats, high: Floats, other_low: Floats, other_high: Floats) -> Floats:
    gaps = np.maximum(np.maximum(low - other_high, other_low - high), 0.0)
    return np.asarray(np.sqrt(np.einsum("ni,ni->n", gaps, gaps)))
