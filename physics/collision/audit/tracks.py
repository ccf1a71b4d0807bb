"""A body's shape and poses, and the core of that shape, which a mere touch never reaches."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from ...arrays import Flags, Floats
from ...tolerances import TINY
from ..shapes.convex_hull import ConvexHull
from ..shapes.decomposition import PartPoints

SKIN = 0.04  # of a body's middle dimension, so 7 cm for a car. A solver leaves far less overlap than this.


class Core:
    """What is left of a convex hull when its faces move inward by `skin`, or half way if it is thin."""

    def __init__(self, points: PartPoints, skin: float) -> None:
        hull = ConvexHull.of(points)
        self.center = hull.corners.mean(axis=0)
        room = hull.offsets - hull.normals @ self.center
        skin, spokes = min(skin, room.min() / 2), hull.corners - self.center
        self.normals, self.offsets = hull.normals, hull.offsets - skin
        shares = ((room - skin) / np.maximum(spokes @ hull.normals.T, TINY)).min(axis=1)
        self.corners = self.center + spokes * shares[:, None]
        self.spokes = np.stack(np.broadcast_arrays(self.center, self.corners), axis=1)  # (V, 2 ends, 3)
        self.frame = np.concatenate([self.spokes, self.corners[hull.edges]])  # the spokes and the edges

    def is_entered(self, segments: Floats) -> Flags:
        """For (..., 2, 3) segments, whether anything of each is left once all faces have clipped it."""
        first, last = np.moveaxis(segments @ self.normals.T - self.offsets, -2, 0)
        crossing = first / np.where(first == last, 1.0, first - last)
        enters, leaves = np.where(first > 0, crossing, 0.0), np.where(last > 0, crossing, 1.0)
        return np.asarray(
            (enters.max(axis=-1) < leaves.min(axis=-1)) & ~((first > 0) & (last > 0)).any(axis=-1)
        )


core_of = lru_cache(maxsize=512)(Core)


@dataclass(frozen=True, eq=False)
class BodyTrack:
    """Its arrays have a row for each key. Shapes are in the body's frame, and all is in metres."""

    name: str
    hull: PartPoints  # meets the scenery
    parts: tuple[PartPoints, ...]  # meet other bodies
    positions: Floats
    axes: Floats  # (keys, 3, 3) rotations
    shown: Flags
    jumps: Flags  # whether it is put somewhere else by the next key
    wheels: Floats | None = None  # (keys, wheels, 2 ends, 3): a line in each that stays clear of the ground

    @cached_property
    def skin(self) -> float:
        return SKIN * float(np.sort(np.ptp(self.hull, axis=0))[1])

    @cached_property
    def core(self) -> Core:
        return core_of(self.hull, self.skin)

    @cached_property
    def centers(self) -> Floats:
        """The middle of its core, in the world."""
        return self.positions + self.axes @ self.core.center

    @cached_property
    def radius(self) -> float:
        return float(np.linalg.norm(self.core.corners - self.core.center, axis=1).max())

    @cached_property
    def travels(self) -> Floats:
        """About how far its corners go from each key to the next, by moving and by turning."""
        turns = np.linalg.norm(np.diff(self.axes, axis=0), axis=(1, 2)) / np.sqrt(2)
        return np.asarray(np.linalg.norm(np.diff(self.centers, axis=0), axis=1) + turns * self.radius)
