"""Queries of a point: the nearest surface, and what it is inside."""

from collections.abc import Mapping
from math import inf

import numpy as np

from ...tolerances import ROUNDING, TREE_ERROR
from ...vectors import ZERO, Vec3, scale, sub
from ..broad_phase.bounds import SweptBox, distance_to, meet
from ..broad_phase.broad_phase import BroadPhase
from ..broad_phase.partition import FARTHEST, Partition
from ..broad_phase.tile import (
    CORNERS,
    INDEX,
    NORMAL,
    SERIAL,
    Excluded,
    Rows,
    Tile,
    TriangleRow,
    merged,
    unseen,
)
from ..collider import Collider
from ..hit import Hit
from ..narrow_phase.frame import Frame
from ..narrow_phase.nearest import rounded_contact
from ..narrow_phase.triangle import EDGE
from ..narrow_phase.triangle_hits import TriangleHit, foremost
from ..shapes.shape import Shape
from .enclosure import RAYS
from .ray import POINT


def encloses(broad_phase: BroadPhase, collider: Collider, point: Vec3) -> bool:
    """Whether a collider is a closed mesh round the point."""
    enclosure = collider.mesh.enclosure
    if enclosure is None:
        return False
    partition = broad_phase.own(collider.proxy)
    for ray in RAYS:
        path = SweptBox(point, ray, POINT, inf)
        crossed = [
            broad_phase.tile(partition, cell).in_box(path.between(first, last))
            for cell, first, last in partition.cells_along(path)
        ]
        inside = enclosure.holds(point, ray, merged(crossed))
        if inside is not None:
            return inside
    return False  # every ray starts on an edge, so the point is on the surface


class Closest:
    """The search for the surface nearest a point."""

    def __init__(self, point: Vec3, distance: float) -> None:
        self._frame = Frame(point)
        self._limit = distance + ROUNDING
        self._hits: list[TriangleHit] = []

    def search(self, broad_phase: BroadPhase, exclude: Excluded) -> None:
        if shared := broad_phase.shared():
            self.search_in(broad_phase, shared, exclude)
        for proxy in broad_phase.loose():
            if proxy.serial not in exclude and distance_to(proxy.bounds, self._frame.origin) <= self._limit:
                self.search_in(broad_phase, broad_phase.own(proxy))

    def search_in(self, broad_phase: BroadPhase, partition: Partition, exclude: Excluded = ()) -> None:
        for cell in partition.cells_round(self._frame.origin, lambda: self._limit):
            self._search_tile(broad_phase.tile(partition, cell), exclude)

    def _search_tile(self, tile: Tile, exclude: Excluded) -> None:
        point = self._frame.origin
        reach = self._limit * (1.0 + TREE_ERROR) + tile.slack
        _, _, _, apart = tile.tree.find_nearest(sub(point, tile.center), min(reach, FARTHEST))
        if apart is None:
            return
        # The nearest cover may be nearer than its triangle, or be excluded. Then the ball has to grow.
        growth, seen = 2 * tile.slack + apart * TREE_ERROR, set[int]()
        while True:
            radius = min(apart + growth, self._limit)
            self.offer(tile.take(unseen(tile.near(point, radius), seen), exclude))
            if self._limit <= radius or len(seen) == len(tile.rows):
                return
            growth *= 8

    def offer(self, rows: Rows) -> None:
        if isinstance(rows, list):
            for row in rows:
                self._try(row)
            return
        columns = rows.T
        a, b, c = columns[CORNERS].reshape(3, 3, -1) - np.array(self._frame.origin)[:, None]
        outside = np.maximum(
            np.maximum(np.minimum(np.minimum(a, b), c), -np.maximum(np.maximum(a, b), c)), 0.0
        )
        least = np.maximum(
            np.sqrt((outside * outside).sum(axis=0)), np.abs((a * columns[NORMAL]).sum(axis=0))
        )
        for i in least.argsort().tolist():
            if least[i] > self._limit:
                break
            self._try(rows[i].tolist())

    def _try(self, row: TriangleRow) -> None:
        triangle = self._frame.local(row)
        ax, ay, az, _, _, _, _, _, _, nx, ny, nz = triangle
        if abs(nx * ax + ny * ay + nz * az) > self._limit:
            return
        distance, point, normal = rounded_contact(triangle, 0.0, 0.0) or (0.0, ZERO, (nx, ny, nz))
        if distance <= self._limit:
            self._hits.append(TriangleHit(distance, point, normal, EDGE, row[SERIAL], row[INDEX], triangle))
            self._limit = min(self._limit, distance + ROUNDING)

    def first(self, colliders: Mapping[int, Collider]) -> Hit | None:
        if not self._hits:
            return None
        hit = foremost(self._hits, ZERO)
        return self._frame.hit(hit, ZERO, hit.distance, 0.0, colliders)


def way_out(broad_phase: BroadPhase, shape: Shape, frame: Frame, collider: Collider) -> Hit | None:
    """For a shape whose centre is inside a solid collider, the move out through the nearest surface."""
    center, proxy = frame.origin, collider.proxy
    if not (
        collider.solid and meet(proxy.bounds, (*center, *center)) and encloses(broad_phase, collider, center)
    ):
        return None
    search = Closest(center, inf)
    search.search_in(broad_phase, broad_phase.own(proxy))
    hit = search.first({proxy.serial: collider})
    if hit is None or not hit.distance:
        return None
    outward = scale(hit.normal, -1.0)
    depth = hit.distance + shape.extent(*frame.local_direction(outward))
    return Hit(0.0, depth, hit.point, outward, scale(hit.face_normal, -1.0), collider, hit.triangle)
