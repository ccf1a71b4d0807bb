"""Finds the scenery that stands in a lane: any steep face within the room that a car needs there."""

from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Floats, Integers
from ..collision import World
from ..collision.broad_phase.tile import CORNERS, NORMAL, SERIAL, Tile
from .spec import Gauge
from .stations import Stations

STEEP = 0.5  # A face whose normal rises by less is a wall, and no road.
# These are in typical car lengths.
CLEARANCE = 0.08  # What is lower is driven over, as a kerb is.
SQUEEZE = 0.01  # the least by which a driver passes something that stands still
LONGEST_BODY = 9.0  # What lies between two faces of one object that are nearer than this is inside it.


class Walls(NamedTuple):
    serials: Integers  # (classes, stations): of the collider between each station and the next, or -1
    blocked: tuple[Integers, ...]  # the classes and stations that have one
    revision: int  # of the world

    @classmethod
    def of(cls, world: World, stations: Stations, gauge: Gauge, earlier: "Walls | None" = None) -> "Walls":
        """It looks again only where the world has changed since the `earlier` ones."""
        if earlier and earlier.revision == world.revision:
            return earlier
        serials = (
            earlier.serials.copy() if earlier else np.full((len(gauge.classes), len(stations.edges)), -1)
        )
        starts, boxes = stations.regions(gauge.width / 2 + 2 * stations.spacing)
        boxes[:, 5] += gauge.height
        steep: dict[Tile, Floats] = {}
        for first, last, box in zip(starts[:-1], starts[1:], map(tuple, boxes.tolist()), strict=True):
            if earlier and not world.changed_in(box, earlier.revision):
                continue
            serials[:, first:last] = -1
            for tile in world.registry.broad_phase.tiles_in(box):
                if tile not in steep:
                    steep[tile] = tile.rows[np.abs(tile.rows[:, NORMAL][:, 2]) < STEEP]
                if len(rows := steep[tile]):
                    _mark(serials, rows, np.arange(first, last), stations, gauge)
        return cls(serials, (serials >= 0).nonzero(), world.revision)

    def covered(self, stations: Stations, gauge: Gauge) -> Flags:
        """The stations that are at a wall, or within what it bounds."""
        serials = self.serials[-1]
        covered, at = serials >= 0, (serials >= 0).nonzero()[0]
        same = (np.diff(serials[at]) == 0) & (np.diff(stations.addresses[at]) < LONGEST_BODY * gauge.size)
        for first, last in zip(at[:-1][same], at[1:][same], strict=True):
            covered[first:last] = True
        return covered


def _mark(serials: Integers, rows: Floats, own: Integers, stations: Stations, gauge: Gauge) -> None:
    corners, points = rows[:, CORNERS].reshape(-1, 3, 3), stations.points[own]
    following = np.minimum(own + 1, stations.firsts[stations.edges[own] + 1] - 1)
    floors = np.minimum(points[:, 2], stations.points[following, 2]) + CLEARANCE * gauge.size
    reach = gauge.width / 2 + stations.spacing
    lows = np.column_stack([points[:, :2] - reach, floors])
    highs = np.column_stack([points[:, :2] + reach, points[:, 2] + gauge.height])
    near = ((corners.max(axis=1) > lows.min(axis=0)) & (corners.min(axis=1) < highs.max(axis=0))).all(axis=1)
    if not near.any():
        return
    rows, corners = rows[near], corners[near]
    at, faces = (
        ((corners.max(axis=1) > lows[:, None]) & (corners.min(axis=1) < highs[:, None])).all(axis=2).nonzero()
    )
    middles = (points + stations.points[following]) / 2
    x, y, _ = (corners[faces] - middles[at, None]).transpose(2, 0, 1)
    c, s = stations.tangents[own[at]].T[..., None]
    for index, size in enumerate(gauge.classes):
        tops = points[at, 2] + size.height
        local = np.stack(
            [x * c + y * s, y * c - x * s, corners[faces, :, 2] - ((floors[at] + tops) / 2)[:, None]], axis=2
        )
        halves = np.full((len(at), 3), (stations.spacing / 2, size.width / 2 + SQUEEZE * gauge.size, 0.0))
        halves[:, 2] = (tops - floors[at]) / 2
        met = _meet_boxes(local, halves)
        serials[index, own[at[met]]] = rows[faces[met], SERIAL]


def _meet_boxes(corners: Floats, halves: Floats) -> Flags:
    """Whether each triangle meets its box round the origin: none of the thirteen axes separates them."""
    sides, units = corners - np.roll(corners, 1, axis=1), np.broadcast_to(np.eye(3), corners.shape)
    crossed = np.cross(sides[:, :, None], units[:, None]).reshape(-1, 9, 3)
    axes = np.concatenate([units, np.cross(sides[:, :1], sides[:, 1:2]), crossed], axis=1)
    spans, reach = axes @ corners.transpose(0, 2, 1), (np.abs(axes) * halves[:, None]).sum(axis=2)
    return ((spans.min(axis=2) <= reach) & (spans.max(axis=2) >= -reach)).all(axis=1)
