"""Finds where the core of a body, or the way between two of its keys, meets the scenery's triangles."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...arrays import Flags, Floats, Integers
from ..broad_phase.tile import CORNERS, NORMAL, SERIAL, within, without
from ..world import World
from .tracks import BodyTrack

# The triangles along this many radii of a body's way are fetched together. With over CROWDED of them, that
# stretch is taken in shorter ones, and those that lie outside a box that turns with the body are dropped.
STRETCH, SHORT_STRETCH, CROWDED = 12.0, 2.0, 256
MAX_KEYS = 64  # that are fetched for together
BLOCK = 256  # triangles that are solved at once


class SceneryOverlap(NamedTuple):
    key: int  # the first at which it shows
    name: str  # of the collider
    point: Floats  # a corner of the triangle that was met
    normal: Floats  # of that triangle


class MoverLog:
    """The triangles of animated scenery round each body at each key. The world keeps only its last pose."""

    def __init__(self) -> None:
        self.names: dict[int, str] = {}  # of all animated colliders, by serial number
        self.near: dict[str, list[tuple[int, Floats]]] = defaultdict(list)  # keys and rows, by body

    def record(self, world: World, key: int, lead: float, names: list[str], balls: Floats) -> None:
        """The world is `lead` seconds past the key. Each named body is within its (x, y, z, radius) ball."""
        movers = list(world.registry.animated)
        self.names.update((each.proxy.serial, each.name) for each in movers)
        bounds = np.reshape([each.proxy.bounds for each in movers], (-1, 6))
        boxes = np.hstack([balls[:, :3] - balls[:, 3:], balls[:, :3] + balls[:, 3:]])
        meet = (boxes[:, None, :3] <= bounds[:, 3:]) & (boxes[:, None, 3:] >= bounds[:, :3])
        for body, index in np.argwhere(meet.all(axis=2)).tolist():
            mover, box = movers[index], tuple(boxes[body].tolist())
            for tile in world.registry.broad_phase.own_tiles_in([mover.proxy], box):
                rows = tile.in_box(box)
                if lead and len(rows):
                    arms = rows[:, CORNERS].reshape(-1, 3) - mover.matrix[:3, 3]
                    velocities = np.cross(mover.angular_velocity, arms) + mover.velocity
                    rows[:, CORNERS] -= lead * velocities.reshape(-1, 9)
                self.near[names[body]].append((key, rows))


def scenery_overlaps(world: World, movers: MoverLog, track: BodyTrack) -> list[SceneryOverlap]:
    """One for each collider that the body gets into."""
    lines, core = _lines(track), track.core
    ends = lines.reshape(len(lines), -1, 3).transpose(1, 0, 2).copy()
    low = np.minimum(ends.min(axis=0), core.corners.min(axis=0))
    high = np.maximum(ends.max(axis=0), core.corners.max(axis=0))
    near = [(np.full(len(rows), key), rows) for key, rows in movers.near.get(track.name, ())]
    near += _candidates(world, list(movers.names), track, low, high)
    found: dict[str, SceneryOverlap] = {}
    for key in np.flatnonzero(track.shown & np.append(True, track.jumps[:-1])).tolist():
        for solid in world.contains(track.centers[key].tolist(), solid_only=True):
            if solid.proxy.serial not in movers.names:
                found[solid.name] = SceneryOverlap(key, solid.name, track.centers[key], np.zeros(3))
    if not near:
        return list(found.values())
    keys, rows = map(np.concatenate, zip(*near, strict=True))
    corners = (rows[:, CORNERS].reshape(-1, 3, 3) - track.positions[keys, None]) @ track.axes[keys]
    in_box = ((corners.min(axis=1) < high[keys]) & (corners.max(axis=1) > low[keys])).all(axis=1)
    left = np.flatnonzero(in_box & track.shown[keys])
    left = left[keys[left].argsort(kind="stable")]
    while len(left):
        block, left = left[:BLOCK], left[BLOCK:]
        # A triangle whose edges stay out of the core can still cut it in two, and then crosses a spoke.
        own = corners[block]
        met = core.is_entered(np.stack([own, np.roll(own, 1, axis=1)], axis=2)).any(axis=1)
        met |= _crosses(core.spokes[None], own) | _crosses(lines[keys[block]], own)
        for index in block[met].tolist():
            row, serial = rows[index], int(rows[index, SERIAL])
            name = movers.names.get(serial) or world.registry.colliders[serial].name
            found.setdefault(name, SceneryOverlap(int(keys[index]), name, row[:3], row[NORMAL]))
        left = left[~np.isin(rows[left, SERIAL], rows[block[met], SERIAL])]
    return list(found.values())


def _lines(track: BodyTrack) -> Floats:
    """(keys, N, 2 ends, 3) in the body's frame: those in its wheels, and its way from the key before."""
    way = np.tile(track.core.center, (len(track.positions), 1, 2, 1))
    back = (track.centers[:-1] - track.centers[1:]) * ~track.jumps[:-1, None]
    way[1:, 0, 1] += np.einsum("ki,kij->kj", back, track.axes[1:])
    return way if track.wheels is None else np.concatenate([way, track.wheels], axis=1)


def _candidates(
    world: World, movers: list[int], track: BodyTrack, low: Floats, high: Floats
) -> Iterator[tuple[Integers, Floats]]:
    """Keys and still triangles, in pairs: each triangle's plane cuts the body's box at that key."""
    gone = np.append(0.0, track.travels.cumsum())
    has_moved = np.diff(gone // (track.skin / 2), prepend=-1) > 0
    keys = np.flatnonzero((has_moved | np.append(True, track.jumps[:-1])) & track.shown)
    centers = track.positions[keys] + np.einsum("kij,kj->ki", track.axes[keys], (low + high)[keys] / 2)
    arms = track.axes[keys] * (high - low)[keys, None] / 2
    reach = np.einsum("kij->ki", np.abs(arms))
    lows, highs = centers - reach, centers + reach
    waiting = _stretches(gone[keys] // (STRETCH * track.radius) + np.arange(len(keys)) // MAX_KEYS, 0)
    while waiting:
        own = waiting.pop()
        box = (*lows[own].min(axis=0).tolist(), *highs[own].max(axis=0).tolist())
        tiles = world.registry.broad_phase.still_tiles_in(box)
        chosen = [within(tile.boxes, box) for tile in tiles]
        if not (count := sum(map(len, chosen))):
            continue
        if count > CROWDED:
            shorter = _stretches(gone[keys[own]] // (SHORT_STRETCH * track.radius), own.start)
            if shorter[1:]:
                waiting += shorter
                continue
        rows = np.concatenate([tile.rows.take(each, 0) for tile, each in zip(tiles, chosen, strict=True)])
        if count > CROWDED:
            rows = _in_turned_box(
                rows, track.axes[keys[(own.start + own.stop - 1) // 2]], centers[own], arms[own]
            )
        rows = without(rows, movers)
        if not len(rows):
            continue
        a, b, c, normals = rows[:, :12].T.reshape(4, 3, -1)
        gaps = np.abs(centers[own] @ normals - (normals * a).sum(axis=0))
        cuts = gaps < sum(np.abs(arms[own, :, axis] @ normals) for axis in range(3))
        for axis in range(2):
            cuts &= lows[own, axis, None] < np.maximum(np.maximum(a[axis], b[axis]), c[axis])
            cuts &= highs[own, axis, None] > np.minimum(np.minimum(a[axis], b[axis]), c[axis])
        poses, triangles = cuts.nonzero()
        if len(poses):
            yield keys[own][poses], rows[triangles]


def _stretches(labels: Floats, first: int) -> list[slice]:
    """The runs of equal labels, counted from `first`."""
    starts = first + np.flatnonzero(np.diff(labels, prepend=-1))
    return [slice(*ends) for ends in pairwise([*starts.tolist(), first + len(labels)])]


def _in_turned_box(rows: Floats, axes: Floats, centers: Floats, arms: Floats) -> Floats:
    """The triangles that reach into one box with those axes, round all the boxes that are given."""
    middles, reach = centers @ axes, np.abs(axes.T @ arms).sum(axis=2)
    low, high = (middles - reach).min(axis=0), (middles + reach).max(axis=0)
    for axis in (2, 0, 1):  # Height rules out the most.
        a, b, c = (rows[:, corner : corner + 3] @ axes[:, axis] for corner in (0, 3, 6))
        reaches = (np.maximum(np.maximum(a, b), c) > low[axis]) & (
            np.minimum(np.minimum(a, b), c) < high[axis]
        )
        rows = rows.compress(reaches, 0)
    return rows


def _crosses(segments: Floats, triangles: Floats) -> Flags:
    """For (N, 3, 3) triangles, whether any of its (N, S, 2, 3) segments passes through each."""
    a, b, c = np.moveaxis(triangles, 1, 0)
    normals = np.cross(b - a, c - a)
    # An end's height over the plane, and its weights of `b` and `c`, each times the normal's square.
    duals = np.stack([normals, np.cross(c - a, normals), np.cross(normals, b - a)], axis=2)
    first, last = ((segments[:, :, end] - a[:, None]) @ duals for end in range(2))
    through = first[..., 0] * last[..., 0] < 0
    shares = first[..., 0] / np.where(through, first[..., 0] - last[..., 0], 1.0)
    _, u, v = np.moveaxis(first + shares[..., None] * (last - first), -1, 0)
    inside = (u >= 0) & (v >= 0) & (u + v <= (normals * normals).sum(axis=1)[:, None])
    return np.asarray((through & inside).any(axis=1))
