"""Takes a body past the scenery and other bodies, a stretch at a time, and feeds gauges with what is near."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Flags, Floats, Integers
from ..collision import World
from ..collision.broad_phase.tile import CORNERS, NO_ROWS, NORMAL, SERIAL, boxes_of, merged, without
from .gauge import BoxTree, GapGauge

LEVEL = 0.7  # A surface whose normal has this much Z is a floor or a ceiling, and is never beside anything.
UPRIGHT = 0.1  # One with less counts as over or under a body only if all of it is.
STRETCH, MAX_KEYS = 8.0, 96  # m and keys for which the scenery is gathered together


@dataclass(frozen=True, eq=False)
class MovingShape:
    """Triangles in a frame of their own, and that frame's pose at each key."""

    corners: Floats  # (T, 3, 3)
    positions: Floats
    axes: Floats
    shown: Flags
    nexts: Integers  # the key that each runs on to: itself, at the end or before a jump

    @cached_property
    def tree(self) -> BoxTree:
        return BoxTree(self.corners)

    @cached_property
    def travels(self) -> Floats:
        """About how far its corners go by the next key."""
        turns = np.linalg.norm(self.axes[self.nexts] - self.axes, axis=(1, 2)) / np.sqrt(2)
        radius = np.linalg.norm(np.maximum(self.tree.high, -self.tree.low))
        return np.asarray(
            np.linalg.norm(self.positions[self.nexts] - self.positions, axis=1) + turns * radius
        )

    def boxes(self, keys: Integers, gauge: GapGauge | None = None) -> Floats:
        """(keys, 6) round its way to the next key, and what a gauge sees. The high corner is negated."""
        low, high = self.tree.low, self.tree.high
        if gauge:
            low = low - gauge.reach * np.array([gauge.kind == "side"] * 2 + [gauge.kind == "ground"])
            high = high + gauge.reach * np.array([gauge.kind == "side"] * 2 + [gauge.kind == "head"])
        both = np.array([keys, self.nexts[keys]])
        axes = self.axes[both]
        centers, halves = self.positions[both] + axes @ (low + high) / 2, np.abs(axes) @ (high - low) / 2
        return np.asarray(np.concatenate([centers - halves, -centers - halves], axis=2).min(axis=0))

    def placed(self, keys: Integers, points: Floats) -> Floats:
        return points @ self.axes[keys].swapaxes(-1, -2) + self.positions[keys, None]

    def to_world(self, key: float, points: Floats) -> Floats:
        now, then = self.placed(np.array([int(key), self.nexts[int(key)]]), points)
        return np.asarray(now + key % 1 * (then - now))


def pass_through(
    world: World,
    movers: Sequence[tuple[int, Floats]],
    others: Sequence[MovingShape],
    jobs: Sequence[tuple[MovingShape, GapGauge]],
) -> None:
    """The first job's shape is the body. `movers` has the rows of animated scenery at each key.

    A gap's owner is the serial number of a collider, or for other body i the number -1 - i.
    """
    body, animated = jobs[0][0], [each.proxy.serial for each in world.registry.animated]
    moving_keys = np.array([key for key, rows in movers for _ in range(len(rows))], np.intp)
    moving = np.concatenate([NO_ROWS, *(rows for _, rows in movers)])
    for keys in _stretches(body):
        boxes = [shape.boxes(keys, gauge) for shape, gauge in jobs]
        bounds = tuple((np.min(boxes, axis=(0, 1)) * (1, 1, 1, -1, -1, -1)).tolist())
        still = merged([tile.in_box(bounds) for tile in world.registry.broad_phase.still_tiles_in(bounds)])
        still, is_now = without(still, animated), np.isin(moving_keys, keys)
        steep = still[np.abs(still[:, NORMAL][:, 2]) < LEVEL]
        for (shape, gauge), own in zip(jobs, boxes, strict=True):
            rows = steep if gauge.kind == "side" else still
            at, found = _meeting(own, boxes_of(rows))
            corners = rows[found, CORNERS].reshape(-1, 3, 3)
            _feed(shape, gauge, keys[at], rows[found, SERIAL], corners, shape.nexts[keys[at]])
            at, rows = moving_keys[is_now], moving[is_now]
            _feed(shape, gauge, at, rows[:, SERIAL], rows[:, CORNERS].reshape(-1, 3, 3), at)
            for index, other in enumerate(others):
                is_near = (other.boxes(keys) <= -np.roll(own, 3, axis=1)).all(axis=1) & other.shown[keys]
                if len(near := keys[is_near]):
                    now, then = (
                        other.placed(each, other.corners.reshape(-1, 3)) for each in (near, other.nexts[near])
                    )
                    at = near.repeat(len(other.corners))
                    owners, drift = np.full(len(at), -1 - index), (then - now).reshape(-1, 3, 3)
                    _feed(shape, gauge, at, owners, now.reshape(-1, 3, 3), shape.nexts[at], drift)


def _stretches(body: MovingShape) -> Iterator[Integers]:
    keys = np.flatnonzero(body.shown)
    marks = (
        body.travels[keys].cumsum() // STRETCH + keys // MAX_KEYS + (body.nexts[keys - 1] != keys).cumsum()
    )
    yield from filter(len, np.split(keys, np.flatnonzero(np.diff(marks)) + 1))


def _meeting(own: Floats, boxes: Floats) -> tuple[Integers, Integers]:
    """Which of (K, 6) boxes meets which of a tile's (6, N), in pairs."""
    limits = -np.roll(own, 3, axis=1).astype(np.float32)
    near = np.flatnonzero((boxes <= limits.max(axis=0)[:, None]).all(axis=0))
    at, found = (boxes[:, None, near] <= limits.T[..., None]).all(axis=0).nonzero()
    return at, near[found]


def _feed(
    shape: MovingShape,
    gauge: GapGauge,
    keys: Integers,
    owners: Floats | Integers,
    corners: Floats,
    nexts: Integers,
    drift: Floats | None = None,
) -> None:
    """Each triangle is in the world at one of the `keys`, and has moved by `drift` at the next."""
    if not len(keys):
        return
    ends = (corners, keys), (corners if drift is None else corners + drift, nexts)
    passing = np.stack([(points - shape.positions[at, None]) @ shape.axes[at] for points, at in ends], axis=1)
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    rise, areas = np.abs(normals[:, 2]), np.linalg.norm(normals, axis=1)
    if gauge.kind == "side":
        counts = rise < LEVEL * areas
    else:
        over = (
            (passing[:, 0, :, 2].T > (shape.tree.low[2] + shape.tree.high[2]) / 2).astype(np.intp).sum(axis=0)
        )
        counts = (rise > UPRIGHT * areas) | (over == (3 if gauge.kind == "head" else 0))
    travels = shape.travels[keys] * (nexts != keys) + (0 if drift is None else np.abs(drift).max(axis=(1, 2)))
    if counts.any():
        gauge.measure(
            shape.tree,
            keys[counts],
            owners[counts].astype(np.intp),
            passing[counts],
            travels[counts],
            shape.to_world,
        )
