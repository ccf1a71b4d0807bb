"""Where each tyre met the ground, as arrays over a bake's keys."""

from typing import NamedTuple

import numpy as np
from bpy.types import Object

from .....physics import Hit, World
from .....physics.arrays import Flags, Floats
from .....physics.rotations import apply
from ....blender import animation
from ....blender.movement import may_move
from ....rig.rest_state import TRANSFORM_PATHS
from ...motion import Motion

FAINTEST = 0.15  # A tyre that slides less than this leaves no mark and makes no smoke.


class WheelTrack(NamedTuple):
    """One row for each key, in the world and in metres."""

    patches: Floats  # the point on the ground under the middle of the tread
    hubs: Floats
    normals: Floats
    axles: Floats  # toward the vehicle's left
    spins: Floats  # rad
    loads: Floats  # N
    sliding: Floats  # 0 up to the faintest slide that shows, and 1 in a full slide
    touching: Flags
    carried: Flags  # whether the ground is moving
    hits: list[Hit | None]


def track_of(motion: Motion, index: int) -> WheelTrack:
    wheels, axes = motion.wheels, motion.axes
    points, normals = wheels.points[:, index], wheels.normals[:, index]
    spins, lean, turn = wheels.angles[:, index].T
    axles = apply(
        axes, np.column_stack([np.cos(lean) * np.cos(turn), np.cos(lean) * np.sin(turn), -np.sin(lean)])
    )
    hubs = apply(axes, wheels.centers[:, index]) + motion.positions
    # The contact may be at either shoulder of the tyre, so it is slid along the axle to under the hub.
    patches = points + _flattened(axles * ((hubs - points) * axles).sum(axis=1, keepdims=True), normals)
    # It is that of the nearest step, which in slow motion may be several keys ahead or behind.
    ahead = np.cross(axles, normals)
    patches += ahead * ((hubs - patches) * ahead).sum(axis=1, keepdims=True)
    sliding = ((wheels.sliding[:, index] - FAINTEST) / (1 - FAINTEST)).clip(0, 1)
    touching, carried, hits = (
        wheels.touching[:, index],
        wheels.carried[:, index],
        [row[index] for row in wheels.hits],
    )
    return WheelTrack(
        patches, hubs, normals, axles, spins, wheels.load[:, index], sliding, touching, carried, hits
    )


def is_offset(body: Object) -> bool:
    """Whether anything but its baked keys may move the body."""
    return (
        may_move(body, keys=("delta_", "constraints["), parents=False)
        or any((*body.delta_location, *body.delta_rotation_quaternion[1:]))
        or any(curve.modifiers for curve in animation.curves(body) if curve.data_path in TRANSFORM_PATHS)
    )


def moved(track: WheelTrack, patches: Floats, axles: Floats, world: World, radius: float) -> WheelTrack:
    """The track of a wheel that is shown elsewhere than it was simulated. It stays on the ground."""
    patches, normals = (
        track.patches + _flattened(patches - track.patches, track.normals),
        track.normals.copy(),
    )
    # The further it is moved, the higher or lower the ground there may be.
    reach = radius + np.linalg.norm(patches - track.patches, axis=1) / 4
    rows = np.flatnonzero(track.touching & ~track.carried)
    above = (patches + normals * reach[:, None])[rows]
    hits = world.raycast_many(above, -normals[rows], 2 * reach[rows], exclude=list(world.moving))
    patches[rows[hits.found]], normals[rows[hits.found]] = hits.point[hits.found], hits.normal[hits.found]
    return track._replace(patches=patches, normals=normals, axles=axles)


def _flattened(directions: Floats, normals: Floats) -> Floats:
    return directions - normals * (directions * normals).sum(axis=1, keepdims=True)
