"""Finds where the core of a body, or the way between two of its keys, meets the scenery's triangles."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...arrays import Flags, Floats, Integers, ranges
from ...tolerances import FLOAT32_ERROR, TINY
from ..broad_phase.tile import CORNERS, NO_ROWS, NORMAL, SERIAL, Tile, within
from ..collider import Collider
from ..world import World
from .tracks import BodyTrack

STRETCH = 8.0  # radii of a body's way, for which the tiles are looked up together
POSES = 50_000  # that are taken at once
PAIRS = 100_000  # of a pose and a block of triangles, whose arrays stay in the processor's cache
FLIP_HIGH = (1.0, 1.0, 1.0, -1.0, -1.0, -1.0)  # turns a box as a tile keeps it into bounds
BLOCK = 256  # triangles that are solved at once


class SceneryOverlap(NamedTuple):
    key: int  # the first at which it shows
    name: str  # of the collider
    point: Floats  # a corner of the triangle that was met
    normal: Floats  # of that triangle


class BodyBoxes(NamedTuple):
    """For each pose, a box that turns with the body and holds all of it that must stay out of the scenery."""

    centers: Floats
    axes: Floats
    halves: Floats

    def take(self, poses: Integers) -> "BodyBoxes":
        return BodyBoxes(*(each.take(poses, 0) for each in self))

    def reached_by(self, upright: Floats) -> Flags:
        """For each pose and each of a tile's (6, N) boxes, whether no face of the pose's box parts them."""
        normals = np.concatenate([self.axes, -self.axes], axis=2).transpose(2, 0, 1)
        offsets = np.einsum("fki,ki->fk", normals, self.centers) + np.tile(self.halves.T, (2, 1))
        offsets += 4 * FLOAT32_ERROR * np.abs(upright).max()
        # Along a normal, a box begins at the low corner where that is positive, and else at the high one.
        weights = np.concatenate([normals, -normals], axis=2, dtype=np.float32).clip(min=0.0)
        return np.asarray((weights @ upright < offsets.astype(np.float32)[..., None]).all(axis=0))

    def is_cut(self, rows: Floats) -> Flags:
        """For a triangle each: whether neither the box's faces nor the triangle's plane part the two."""
        corners = (rows[:, CORNERS].reshape(-1, 3, 3) - self.centers[:, None]) @ self.axes
        (a, b, c), halves = corners.transpose(1, 2, 0).copy(), self.halves.T
        meets = (np.minimum(np.minimum(a, b), c) < halves) & (np.maximum(np.maximum(a, b), c) > -halves)
        u, v = b - a, c - a
        normals = u[[1, 2, 0]] * v[[2, 0, 1]] - u[[2, 0, 1]] * v[[1, 2, 0]]
        is_crossed = np.abs((normals * a).sum(axis=0)) < (np.abs(normals) * halves).sum(axis=0)
        return np.asarray(meets.all(axis=0) & is_crossed)


class MoverLog:
    """The triangles of animated scenery round each body at each key. The world keeps only its last pose."""

    def __init__(self) -> None:
        self.names: dict[int, str] = {}  # of all animated colliders, by serial number
        self.near: dict[str, list[tuple[int, Floats]]] = defaultdict(list)  # keys and rows, by body
        self._poses: dict[tuple[int, int], Floats] = {}  # matrices, by serial number and key

    def record(self, world: World, key: int, lead: float, names: list[str], balls: Floats) -> None:
        """The world is `lead` seconds past the key. Each named body is within its (x, y, z, radius) ball."""
        movers = list(world.registry.animated)
        self.names.update((each.proxy.serial, each.name) for each in movers)
        now = self._keep_poses(movers, key, lead)
        before = [self._poses.get((each.proxy.serial, key - 1), now[at]) for at, each in enumerate(movers)]
        # What has passed through a body since the key before is up to its own travel beyond it.
        travels = (now - np.reshape(before, now.shape))[:, :, 3]
        lows = (balls[:, :3] - balls[:, 3:])[:, None] + travels.clip(max=0.0)
        highs = (balls[:, :3] + balls[:, 3:])[:, None] + travels.clip(min=0.0)
        bounds = np.reshape([each.proxy.bounds for each in movers], (-1, 6))
        for body, index in np.argwhere(
            ((lows <= bounds[:, 3:]) & (highs >= bounds[:, :3])).all(axis=2)
        ).tolist():
            mover, box = movers[index], (*lows[body, index].tolist(), *highs[body, index].tolist())
            for tile in world.registry.broad_phase.own_tiles_in([mover.proxy], box):
                rows = tile.in_box(box)
                if lead and len(rows):
                    arms = rows[:, CORNERS].reshape(-1, 3) - mover.matrix[:3, 3]
                    velocities = np.cross(mover.angular_velocity, arms) + mover.velocity
                    rows[:, CORNERS] -= lead * velocities.reshape(-1, 9)
                self.near[names[body]].append((key, rows))

    def carried(self, serial: int, key: int, point: Floats) -> Floats:
        """Where a point of the key before would be at this key, had it moved with the collider."""
        before, now = self._poses.get((serial, key - 1)), self._poses.get((serial, key))
        if before is None or now is None:
            return point
        return np.asarray(now[:, :3] @ np.linalg.pinv(before[:, :3]) @ (point - before[:, 3]) + now[:, 3])

    def pushes(self, track: BodyTrack, key: int) -> bool:
        """Whether a collider beside the body has come about as far its way since the key before."""
        before, now = track.centers[key - 1 : key + 1]
        near = {
            int(each) for at, rows in self.near.get(track.name, ()) if at == key for each in rows[:, SERIAL]
        }
        way = now - before
        shortfalls = ((now - self.carried(serial, key, before)) @ way for serial in near)
        return any(each < track.radius * np.linalg.norm(way) for each in shortfalls)

    def sweeps(self, track: BodyTrack) -> Iterator[tuple[int, Floats]]:
        """The keys by which a collider has passed through the body's middle, with a triangle that did."""
        room = (track.core.offsets - track.core.normals @ track.core.center).min()
        for key, rows in self.near.get(track.name, ()):
            serial = int(rows[0, SERIAL]) if len(rows) else -1
            before, now = self._poses.get((serial, key - 1)), self._poses.get((serial, key))
            if (
                before is None
                or now is None
                or track.jumps[key - 1]
                or not track.shown[key - 1 : key + 1].all()
            ):
                continue
            way = np.array([self.carried(serial, key, track.centers[key - 1]), track.centers[key]])
            # Seen from a collider that turns, the way is an arc. Its chord will do if it keeps near.
            turn = np.linalg.norm((now - before)[:, :3]) / np.linalg.norm(now[:, :3]).clip(TINY)
            if turn * np.linalg.norm(way[1] - way[0]) / 4 < room:
                met = _crosses(way[None, None], rows[:, CORNERS].reshape(-1, 3, 3))
                yield from ((key, row) for row in rows[met][:1])

    def _keep_poses(self, movers: list[Collider], key: int, lead: float) -> Floats:
        poses = np.reshape([each.matrix[:3] for each in movers], (-1, 3, 4))
        spins = np.reshape([each.angular_velocity for each in movers], (-1, 3, 1))
        poses[:, :, :3] -= lead * np.cross(spins, poses[:, :, :3], axis=1)
        poses[:, :, 3] -= lead * np.reshape([each.velocity for each in movers], (-1, 3))
        self._poses.update(zip([(each.proxy.serial, key) for each in movers], poses, strict=True))
        return poses


def scenery_overlaps(
    world: World, movers: MoverLog, tracks: Sequence[BodyTrack]
) -> Iterator[list[SceneryOverlap]]:
    """For each body, one for each collider that it gets into. Bodies share the work on each tile."""
    count = len(tracks[0].shown) if tracks else 1
    for first in range(0, len(tracks), step := POSES // count + 1):
        batch = tracks[first : first + step]
        poses, rows = _candidates(world, list(movers.names), batch)
        owners, keys = np.divmod(poses, count)
        for index, track in enumerate(batch):
            yield _overlaps(world, movers, track, keys[owners == index], rows[owners == index])


def _overlaps(
    world: World, movers: MoverLog, track: BodyTrack, keys: Integers, rows: Floats
) -> list[SceneryOverlap]:
    """`rows` are the still triangles to try, each at one of the `keys`."""
    near = [(np.full(len(own), key), own) for key, own in movers.near.get(track.name, ())]
    found: dict[str, SceneryOverlap] = {}
    for key in np.flatnonzero(track.shown & np.append(True, track.jumps[:-1])).tolist():
        for solid in world.contains(track.centers[key].tolist(), solid_only=True):
            if solid.proxy.serial not in movers.names:
                found[solid.name] = SceneryOverlap(key, solid.name, track.centers[key], np.zeros(3))
    keys, rows = map(np.concatenate, zip(*near, (keys, rows), strict=True))
    if not len(keys):
        return list(found.values())
    lines, core = _lines(track), track.core
    left = np.flatnonzero(_boxes(track).take(keys).is_cut(rows) & track.shown[keys])
    left = left[keys[left].argsort(kind="stable")]
    while len(left):
        block, left = left[:BLOCK], left[BLOCK:]
        # A triangle whose edges stay out of the core can still cut it in two, and then crosses a spoke.
        own = (rows[block, CORNERS].reshape(-1, 3, 3) - track.positions[keys[block], None]) @ track.axes[
            keys[block]
        ]
        met = core.is_entered(np.stack([own, np.roll(own, 1, axis=1)], axis=2)).any(axis=1)
        met |= _crosses(core.spokes[None], own) | _crosses(lines[keys[block], 1:], own)
        for index in np.flatnonzero(~met & _crosses(lines[keys[block], :1], own)).tolist():
            met[index] = _has_changed_sides(movers, track, int(keys[block[index]]), rows[block[index]])
        for index in block[met].tolist():
            row, serial = rows[index], int(rows[index, SERIAL])
            name = movers.names.get(serial) or world.registry.colliders[serial].name
            found.setdefault(name, SceneryOverlap(int(keys[index]), name, row[:3], row[NORMAL]))
        left = left[~np.isin(rows[left, SERIAL], rows[block[met], SERIAL])]
    for key, row in movers.sweeps(track):
        name = movers.names[int(row[SERIAL])]
        if name not in found or key < found[name].key:
            found[name] = SceneryOverlap(key, name, row[:3], row[NORMAL])
    return list(found.values())


def _has_changed_sides(movers: MoverLog, track: BodyTrack, key: int, row: Floats) -> bool:
    """For a triangle that lies across a body's way. One that pushes the body has only followed it there."""
    a, b, c = row[CORNERS].reshape(3, 3)
    ends = np.array([movers.carried(int(row[SERIAL]), key, track.centers[key - 1]), track.centers[key]])
    return bool(((ends - a) @ np.cross(b - a, c - a)).prod() < 0)


def _lines(track: BodyTrack) -> Floats:
    """(keys, N, 2 ends, 3) in the body's frame: its way from the key before, and then those in its wheels."""
    way = np.tile(track.core.center, (len(track.positions), 1, 2, 1))
    back = (track.centers[:-1] - track.centers[1:]) * ~track.jumps[:-1, None]
    way[1:, 0, 1] += np.einsum("ki,kij->kj", back, track.axes[1:])
    return way if track.wheels is None else np.concatenate([way, track.wheels], axis=1)


def _boxes(track: BodyTrack) -> BodyBoxes:
    lines, corners = _lines(track), track.core.corners
    ends = lines.reshape(len(lines), -1, 3).transpose(1, 0, 2).copy()
    low = np.minimum(ends.min(axis=0), corners.min(axis=0))
    high = np.maximum(ends.max(axis=0), corners.max(axis=0))
    centers = track.positions + np.einsum("kij,kj->ki", track.axes, (low + high) / 2)
    return BodyBoxes(centers, track.axes, (high - low) / 2)


def _candidates(world: World, movers: list[int], tracks: Sequence[BodyTrack]) -> tuple[Integers, Floats]:
    """Poses and the still triangles that may meet their boxes, in pairs. Poses count through all tracks."""
    boxes = BodyBoxes(*map(np.concatenate, zip(*map(_boxes, tracks), strict=True)))
    reach = np.einsum("kij,kj->ki", np.abs(boxes.axes), boxes.halves)
    bounds = np.hstack([boxes.centers - reach, -boxes.centers - reach]).T.astype(np.float32, order="C")
    near: dict[Tile, list[Integers]] = defaultdict(list)
    for index, track in enumerate(tracks):
        gone = np.append(0.0, track.travels.cumsum())
        has_moved = np.diff(gone // (track.skin / 2), prepend=-1) > 0
        keys = np.flatnonzero((has_moved | np.append(True, track.jumps[:-1])) & track.shown)
        cuts = np.flatnonzero(np.diff(gone[keys] // (STRETCH * track.radius))) + 1
        for poses in filter(len, np.split(keys + index * len(gone), cuts)):
            box = bounds[:, poses].min(axis=1) * FLIP_HIGH
            for tile in world.registry.broad_phase.still_tiles_in(tuple(box.tolist())):
                near[tile].append(poses)
    found = [(np.empty(0, np.intp), NO_ROWS)]
    for tile in [tile for tile in near if len(tile.rows)]:
        (order, starts, blocks), poses = tile.blocks, np.concatenate(near[tile])
        poses = poses[within(bounds[:, poses], tuple(blocks.min(axis=1) * FLIP_HIGH))]
        for first in range(0, len(poses), step := PAIRS // len(starts) + 1):
            own = poses[first : first + step]
            which, met = np.divmod(np.flatnonzero(boxes.take(own).reached_by(blocks)), len(starts) - 1)
            runs, triangles = ranges(starts[met], starts[met + 1])
            own, rows = own[which[runs]], tile.rows.take(order[triangles], 0)
            kept = boxes.take(own).is_cut(rows)
            found.append((own[kept], rows[kept]))
    poses, rows = map(np.concatenate, zip(*found, strict=True))
    is_still = ~np.isin(rows[:, SERIAL], movers)
    return poses[is_still], rows[is_still]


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
