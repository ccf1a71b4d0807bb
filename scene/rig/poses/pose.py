"""What a simulation puts out: the pose of a rig and its wheels, in world space and metres."""

from collections.abc import Sequence
from math import nan, remainder, tau
from typing import Any, NamedTuple

import numpy as np

from ....physics import Controls, Hit, vectors
from ....physics.arrays import Flags, Floats
from ....physics.character.platforms import PlatformMotion
from ....physics.vectors import UP, ZERO, Quat, Vec3

_TYRE = ("load", "slip_ratio", "slip_angle", "sliding")


class WheelPose(NamedTuple):
    center: Vec3  # m, in the body's frame
    angles: (
        Vec3  # rad about X, Y and Z of the body: spin that is never wrapped, camber, and steering with toe
    )
    load: float  # N
    slip_ratio: float
    slip_angle: float  # rad
    sliding: float  # 0 while it grips, 1 in a full slide
    contact: tuple[Vec3, Vec3] | None  # the point and the normal; None in the air
    carried: bool  # whether the ground under it is moving
    hit: Hit | None = None  # It tells what the ground is made of.


class Pose(NamedTuple):
    position: Vec3
    rotation: Quat
    speed: float  # m/s; a vehicle's is below 0 in reverse
    grounded: bool
    resets: int  # so far; between poses that differ in it, the rig has jumped
    wheels: tuple[WheelPose, ...] = ()
    rpm: float = 0.0
    gear: int = 0
    height: float = 0.0  # m; of a character, which crouching lowers
    look: tuple[float, float] = (0.0, 0.0)  # rad; a character's gaze, turned about Z from -Y and then up
    controls: Controls = Controls()  # the pedals and the steering as the vehicle really used them
    impact_total: float = 0.0  # m/s by which hits have changed its velocity, summed since the start
    # This tells a character's own walk from how platforms have carried it.
    ride: PlatformMotion = PlatformMotion()
    distance: float = 0.0  # m. A character has gone this far along its path.
    hidden: bool = False  # A car of the traffic is, while it waits to enter its lane.
    indicator: float = nan  # as the traffic's `State` has it


def between(a: Pose, b: Pose, share: float) -> Pose:
    """The pose part of the way through a step. Contacts, switches and pedals are those of the nearer end."""
    nearer = a if share < 0.5 else b
    if a.resets != b.resets:
        return nearer

    def blended(first: tuple[Any, ...], second: tuple[Any, ...], *names: str) -> dict[str, Any]:
        return {name: (own := getattr(first, name)) + (getattr(second, name) - own) * share for name in names}

    turn = remainder(b.look[0] - a.look[0], tau)
    wheels = (
        wheel._replace(
            center=vectors.lerp(first.center, second.center, share),
            angles=vectors.lerp(first.angles, second.angles, share),
            **blended(first, second, *_TYRE) if first.contact and second.contact else {},
        )
        for wheel, first, second in zip(nearer.wheels, a.wheels, b.wheels, strict=True)
    )
    return nearer._replace(
        position=vectors.lerp(a.position, b.position, share),
        rotation=vectors.slerp(a.rotation, b.rotation, share),
        wheels=tuple(wheels),
        ride=a.ride.toward(b.ride, share),
        look=(a.look[0] + turn * share, a.look[1] + (b.look[1] - a.look[1]) * share),
        **blended(a, b, "speed", "rpm", "height", "distance"),
    )


class WheelMotion(NamedTuple):
    """What `WheelPose` holds, as arrays with a row for each moment and a column for each wheel."""

    centers: Floats
    angles: Floats
    load: Floats
    slip_ratio: Floats
    slip_angle: Floats
    sliding: Floats
    touching: Flags
    carried: Flags
    points: Floats  # of contact, in the world. These and the normals count only while it is touching.
    normals: Floats
    hits: Sequence[Sequence[Hit | None]] = ()  # Traffic keeps none.

    @classmethod
    def of(cls, rows: Sequence[Sequence[WheelPose]]) -> "WheelMotion":
        numbers = []
        for wheel in (wheel for row in rows for wheel in row):
            point, normal = wheel.contact or (ZERO, UP)
            tyre = wheel.load, wheel.slip_ratio, wheel.slip_angle, wheel.sliding
            numbers.append(
                (*wheel.center, *wheel.angles, *point, *normal, *tyre, bool(wheel.contact), wheel.carried)
            )
        table = np.array(numbers, np.float64).reshape(len(rows), len(rows[0]), 18)
        centers, angles, points, normals = np.split(table[..., :12], 4, axis=2)
        load, ratio, angle, sliding, touching, carried = np.moveaxis(table[..., 12:], 2, 0)
        hits = [[wheel.hit for wheel in row] for row in rows]
        return cls(
            centers, angles, load, ratio, angle, sliding, touching > 0, carried > 0, points, normals, hits
        )
