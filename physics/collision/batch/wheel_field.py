"""Keeps the ground under many wheels that are cast again and again, as those of traffic are.

A level is the height of the hub, from its start, when the wheel rests on some point. The highest is the hit.
"""

from collections.abc import Sequence
from functools import cached_property
from math import inf
from typing import NamedTuple

import numpy as np

from ...arrays import Flags, Floats, Integers, take
from ...rotations import to_quaternions
from ...tolerances import BORDER
from ..broad_phase.bounds import Bounds
from ..broad_phase.broad_phase import ANY_CHANGE, KEPT_TRIANGLES
from ..broad_phase.tile import merged
from ..shapes.cylinder import Cylinder
from ..world import World
from .columns import Columns
from .wheel_batch import edge_levels

MAX_READINGS = 4  # Still scenery that changes more often than this is left to the world.
MAX_MOVERS = 256  # A world with more moving colliders does all casts itself.
CHUNK = 512  # wheels; the arrays of more would not stay in the processor's cache


class WheelCasts(NamedTuple):
    """Vectors are (3, N). Each wheel goes against its `ups`, which is square to its axle."""

    origins: Floats
    axles: Floats
    forwards: Floats  # `axles` × `ups`
    ups: Floats
    radii: Floats
    half_widths: Floats
    distances: Floats  # finite


class Landings(NamedTuple):
    distances: Floats  # 0 for a wheel that starts in something, and inf for a miss
    sines: Floats  # how far the contact is ahead of the hub, in radii


class WheelField:
    """It keeps the still triangles in some regions in one table, and leaves all else to its world."""

    def __init__(self, world: World, regions: Sequence[Bounds], grain: float) -> None:
        """`grain` is about the diameter of a wheel."""
        self.world, self._regions, self._grain = world, regions, grain
        self._revision, self._readings = world.registry.broad_phase.revision, 0

    def sweep_many(self, casts: WheelCasts) -> Landings:
        """Casts wheels that lie in the regions. It is far quicker than a `World`, and gives no normals."""
        count, columns = len(casts.radii), self._current()
        distances, sines, left = np.empty(count), np.empty(count), np.ones(count, bool)
        for first in range(0, count, CHUNK):
            rows = slice(first, first + CHUNK)
            chunk = WheelCasts(*(np.ascontiguousarray(each[..., rows]) for each in casts))
            lows, highs = _bounds(chunk)
            if columns and (found := columns.in_boxes(lows, highs)):
                distances[rows], sines[rows] = _land(chunk, found[0], columns.corners(found[1]))
                left[rows] = self._near_movers(lows, highs)
        if left.any():
            distances[left], sines[left] = self._ask_world(take(casts, left.nonzero()[0]))
        return Landings(distances, sines)

    def _near_movers(self, lows: Floats, highs: Floats) -> Flags | bool:
        if not (moved := self.world.registry.broad_phase.moved):
            return False
        bounds = np.array([proxy.bounds for proxy in moved]).T[..., None]
        return ((bounds[:3] <= highs[:, None]) & (bounds[3:] >= lows[:, None])).all(axis=0).sum(axis=0) > 0

    def _ask_world(self, casts: WheelCasts) -> Landings:
        wheels = list(map(Cylinder, casts.radii.tolist(), (2 * casts.half_widths).tolist()))
        rotations = to_quaternions(np.array((casts.axles, -casts.forwards, casts.ups)).T)
        hits = self.world.sweep_many(wheels, casts.origins.T, -casts.ups.T, casts.distances, rotations)
        ahead = ((hits.point.T - casts.origins) * casts.forwards).sum(axis=0) / casts.radii
        return Landings(hits.distance, ahead.clip(-1.0, 1.0) * hits.found)

    def _current(self) -> Columns | None:
        broad_phase = self.world.registry.broad_phase
        changes = broad_phase.changes(ANY_CHANGE.bounds, self._revision)
        self._revision = broad_phase.revision
        if any(change.of_still for change in changes):
            vars(self).pop("_columns", None)
        return self._columns if len(broad_phase.moved) <= MAX_MOVERS else None

    @cached_property
    def _columns(self) -> Columns | None:
        self._readings += 1
        parts, count = {}, 0
        for region in self._regions if self._readings <= MAX_READINGS else ():
            for tile in self.world.registry.broad_phase.still_tiles_in(region):
                count += len(tile.rows) * (tile not in parts)
                parts[tile] = tile.rows
            if count > KEPT_TRIANGLES:
                return None
        return Columns(merged(list(parts.values())), self._grain) if count else None


def _bounds(casts: WheelCasts) -> tuple[Floats, Floats]:
    axles, halfway = np.abs(casts.axles), casts.ups * (casts.distances / 2)
    extents = casts.half_widths * axles + casts.radii * np.sqrt(np.abs(1.0 - axles * axles))
    extents += np.abs(halfway) + BORDER
    return casts.origins - halfway - extents, casts.origins - halfway + extents


def _land(casts: WheelCasts, owners: Integers, corners: Floats) -> Landings:
    """Lands the wheels on (3 coordinates, 3 corners, N) triangles. `owners` pairs each with a wheel."""
    corners -= casts.origins.take(owners, 1)[:, None]
    xs, half = np.einsum("jn,jcn->cn", casts.axles.take(owners, 1), corners), casts.half_widths.take(owners)
    kept = ((xs.min(axis=0) <= half) & (xs.max(axis=0) >= -half)).nonzero()[0]
    owners, corners, xs, half = (each.take(kept, -1) for each in (owners, corners, xs, half))
    ys, zs = (np.einsum("jn,jcn->cn", axis.take(owners, 1), corners) for axis in (casts.forwards, casts.ups))
    radius = casts.radii.take(owners)
    ex, ey, ez = (each.take((1, 2, 0), 0) - each for each in (xs, ys, zs))
    levels, places = np.empty((2, 4, len(owners)))  # of each edge and of the face; a place is the contact's Y
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        levels[:3], places[:3], _, _ = edge_levels((xs, ys, zs), (ex, ey, ez), radius, half)

        # On a plane that rises by `aside` and `along`, the wheel lands on the rim of its uphill side.
        area = ex[0] * ey[1] - ey[0] * ex[1]
        aside, along = (ez[0] * ey[1] - ey[0] * ez[1]) / area, (ex[0] * ez[1] - ez[0] * ex[1]) / area
        secant = np.sqrt(1.0 + along * along)
        x, y = np.copysign(half, aside), radius * along / secant
        inside = ((ex * (y - ys) - ey * (x - xs)) * area).min(axis=0) >= 0.0
        level = zs[0] + aside * (x - xs[0]) - along * ys[0] + radius * secant
        levels[3], places[3] = np.where(inside, level, -inf), y
        levels[~(levels <= 2 * radius)] = -inf  # That is above the wheel, or out of its reach.
    highest = np.full(len(casts.radii), -inf)
    np.maximum.at(highest, owners, levels.max(axis=0))
    features, winners = ((levels == highest.take(owners)) & (levels > -inf)).nonzero()
    sines = np.zeros(len(highest))
    sines[owners.take(winners)] = places[features, winners] / radius.take(winners)
    return Landings(np.where(-highest <= casts.distances, np.maximum(-highest, 0.0), inf), sines)
