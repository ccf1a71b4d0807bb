"""Where each tyre met the ground, as arrays over a bake's keys."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from bpy.types import Object
from numpy.typing import NDArray

from ....physics import Hit, World, vectors
from ...blender import animation
from ...rig.poses import Pose
from ...rig.rest_state import TRANSFORM_PATHS

Floats = NDArray[np.float64]
FAINTEST = 0.15  # A tyre that slides less than this leaves no mark and makes no smoke.
_IN_THE_AIR = (vectors.ZERO, vectors.UP)


class WheelTrack(NamedTuple):
    """One row for each key, in the world and in metres."""

    patches: Floats  # the point on the ground under the middle of the tread
    hubs: Floats
    normals: Floats
    axles: Floats  # toward the vehicle's left
    spins: Floats  # rad
    loads: Floats  # N
    sliding: Floats  # 0 up to the faintest slide that shows, and 1 in a full slide
    touching: NDArray[np.bool_]
    carried: NDArray[np.bool_]  # whether the ground is moving
    hits: list[Hit | None]


def track_of(poses: Sequence[Pose], rotations: Floats, index: int) -> WheelTrack:
    """`rotations` holds the body's 3×3 matrix at each pose."""
    wheels = [pose.wheels[index] for pose in poses]
    points, normals = np.array([wheel.contact or _IN_THE_AIR for wheel in wheels]).transpose(1, 0, 2)
    spins, lean, turn = np.array([wheel.angles for wheel in wheels]).T
    axles = turned(
        rotations, np.column_stack([np.cos(lean) * np.cos(turn), np.cos(lean) * np.sin(turn), -np.sin(lean)])
    )
    hubs = turned(rotations, np.array([wheel.center for wheel in wheels])) + [pose.position for pose in poses]
    # The contact may be at either shoulder of the tyre, so it is slid along the axle to under the hub.
    patches = points + _flattened(axles * ((hubs - points) * axles).sum(axis=1, keepdims=True), normals)
    loads, sliding = np.array([(wheel.load, wheel.sliding) for wheel in wheels]).T
    sliding = ((sliding - FAINTEST) / (1 - FAINTEST)).clip(0, 1)
    touching, carried = np.array([(wheel.contact is not None, wheel.carried) for wheel in wheels]).T
    return WheelTrack(
        patches, hubs, normals, axles, spins, loads, sliding, touching, carried, [each.hit for each in wheels]
    )


def turned(matrices: Floats, directions: Floats) -> Floats:
    return np.einsum("kij,kj->ki", matrices, directions)


def is_offset(body: Object) -> bool:
    """Whether anything but its baked keys may move the body."""
    data = body.animation_data
    return bool(
        body.constraints
        or any((*body.delta_location, *body.delta_rotation_quaternion[1:]))
        or any(not track.mute for track in data.nla_tracks)
        or any(driver.data_path.startswith("delta_") for driver in data.drivers)
        or any(
            curve.modifiers if curve.data_path in TRANSFORM_PATHS else curve.data_path.startswith("delta_")
            for curve in animation.curves(body)
        )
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
