"""What a simulation puts out: poses in world space and metres, and how they become objects' transforms."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from bpy.types import Object
from mathutils import Euler, Matrix, Quaternion, Vector

from ...physics import Controls, Hit, vectors
from ...physics.character.platforms import PlatformMotion
from ...physics.vectors import Quat, Vec3
from .fork import Fork
from .rigs import Rig, rest_basis
from .shadow import ShadowPatch
from .specs import CasterMount
from .steering_wheel import SteeringColumn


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
    ride: PlatformMotion = (
        PlatformMotion()
    )  # This tells a character's own walk from how platforms have carried it.
    distance: float = 0.0  # m. A character has gone this far along its path.
    hidden: bool = False  # A car of the traffic is, while it waits to enter its lane.


def between(a: Pose, b: Pose, share: float) -> Pose:
    """The pose part of the way through a step. Measurements are those of the nearer end."""
    nearer = a if share < 0.5 else b
    if a.resets != b.resets:
        return nearer
    wheels = (
        wheel._replace(
            center=vectors.lerp(first.center, second.center, share),
            angles=vectors.lerp(first.angles, second.angles, share),
        )
        for wheel, first, second in zip(nearer.wheels, a.wheels, b.wheels, strict=True)
    )
    return nearer._replace(
        position=vectors.lerp(a.position, b.position, share),
        rotation=vectors.slerp(a.rotation, b.rotation, share),
        wheels=tuple(wheels),
        ride=a.ride.toward(b.ride, share),
    )


def jumps(poses: Sequence[Pose]) -> list[bool]:
    """For each pose, whether a reset lies between it and the next, so that keys must not blend them."""
    return [a.resets != b.resets for a, b in pairwise([*poses, poses[-1]])]


class Transform(NamedTuple):
    """The location and rotation that an object needs. Wheels take Euler angles, which can hold many turns."""

    obj: Object
    location: Vec3
    rotation: Vec3 | Quat

    @property
    def rotation_mode(self) -> str:
        return "XYZ" if len(self.rotation) == 3 else "QUATERNION"

    @property
    def rotation_path(self) -> str:
        return "rotation_euler" if len(self.rotation) == 3 else "rotation_quaternion"

    def apply(self) -> None:
        self.obj.rotation_mode = self.rotation_mode
        self.obj.location = self.location
        setattr(self.obj, self.rotation_path, self.rotation)


@dataclass(frozen=True)
class _Part:
    """An object that goes with a wheel."""

    obj: Object
    from_body: Matrix  # from the body's frame to the one that the object's location is in
    from_hub: Matrix  # its rest pose, seen from the unspun wheel


class PoseBinding:
    """Turns poses into the transforms of a rig's objects."""

    def __init__(
        self, rig: Rig, unit: float, size: float, mounts: tuple[CasterMount, ...] = (), ground: float = 0.0
    ) -> None:
        """`unit` and `size` are the metres in a unit of the scene and of the body's frame."""
        self._body, self._unit, self._size, self._ground = rig.body, unit, size, ground
        self._mounts = mounts
        self._casters = [self._part(rig, mount.caster, mount) for mount in mounts]
        self._followers = [
            [
                self._part(rig, obj, mount)
                for obj in rig.followers
                if obj.wheelcaster.steers_with == mount.caster
            ]
            for mount in mounts
        ]
        self._shadows = [ShadowPatch(rig, obj, ground) for obj in rig.shadows]
        self._column = SteeringColumn(rig, mounts) if rig.steering_wheel and mounts else None
        self._fork = fork = Fork.of(rig) if mounts else None
        if fork:
            self._fork_part = self._part(rig, fork.obj, next(m for m in mounts if m.caster == fork.caster))

    @staticmethod
    def _part(rig: Rig, obj: Object, mount: CasterMount) -> _Part:
        hub = Matrix.LocRotScale(mount.matrix.translation, Euler((0.0, *mount.tilt)), None)
        parent = rig.parent_in_body(obj)
        unscaled = rest_basis(obj) @ Matrix.Diagonal([*obj.scale, 1.0]).inverted_safe()
        return _Part(obj, parent.inverted_safe(), hub.inverted() @ parent @ unscaled)

    def transforms(self, pose: Pose, start_matrix: Matrix) -> Iterator[Transform]:
        """The body's first, given the start object's world matrix at the same moment."""
        yield self._body_transform(pose, start_matrix)
        for wheel, mount, caster, followers in zip(
            pose.wheels, self._mounts, self._casters, self._followers, strict=True
        ):
            spin, lean, turn = wheel.angles
            center = Vector(wheel.center) / self._size + Vector((0.0, 0.0, self._ground))
            fork = self._fork if self._fork and self._fork.caster == mount.caster else None
            if fork:  # Blending and squashed tyres move a hub straight up, which would take it off the axis.
                swing = fork.swing(lean, turn)
                center = fork.hub_at(swing, center.z)
            hub = Matrix.LocRotScale(center, Euler((0.0, lean, turn)), None)
            basis = caster.from_body @ hub @ caster.from_hub
            # Euler XYZ turns about the caster's own X first, so spin adds to that angle alone.
            x, y, z = basis.to_euler("XYZ", (caster.from_body @ mount.matrix).to_euler())
            yield Transform(caster.obj, basis.translation[:], (x + mount.side * spin, y, z))
            if fork:
                # Angles about Y and Z give the axle, but leave a fork's parts turned a little about it.
                swung = swing @ Euler((0.0, *mount.tilt)).to_matrix().to_4x4()
                hub, part = Matrix.Translation(center) @ swung, self._fork_part
                basis = part.from_body @ swung @ part.from_hub
                yield Transform(part.obj, fork.location, basis.to_quaternion()[:])
            for follower in followers:
                basis = follower.from_body @ hub @ follower.from_hub
                yield Transform(follower.obj, basis.translation[:], basis.to_quaternion()[:])
        if column := self._column:
            turns = [wheel.angles[2] for wheel in pose.wheels]
            yield Transform(column.obj, column.location, column.rotation(turns))
        for shadow in self._shadows:
            basis = shadow.basis(*self._road(pose))
            yield Transform(shadow.obj, basis.translation[:], basis.to_quaternion()[:])

    def _road(self, pose: Pose) -> tuple[list[Vector], Vector]:
        """Where the wheels stand or hang, and the road's normal, in the body's frame and units."""
        to_body, up = Quaternion(pose.rotation).inverted(), Vector((0.0, 0.0, 1.0))
        feet, normal = [], up.copy()
        for wheel, mount in zip(pose.wheels, self._mounts, strict=True):
            foot = Vector(wheel.center) - up * mount.radius * self._size
            if wheel.contact:
                point, direction = wheel.contact
                foot, normal = (
                    to_body @ Vector(vectors.sub(point, pose.position)),
                    to_body @ Vector(direction),
                )
            feet.append(foot / self._size + up * self._ground)
        return feet, normal

    def _body_transform(self, pose: Pose, start_matrix: Matrix) -> Transform:
        origin = vectors.add(
            pose.position, vectors.rotate(pose.rotation, (0.0, 0.0, -self._ground * self._size))
        )
        # In float64: far from the world's origin, the body's small offset from the start would be lost.
        parent = np.array(start_matrix, np.float64) @ np.array(self._body.matrix_parent_inverse, np.float64)
        x, y, z = np.linalg.solve(parent[:3, :3], np.divide(origin, self._unit) - parent[:3, 3]).tolist()
        turn = Matrix(parent[:3, :3]).to_quaternion().inverted() @ Quaternion(pose.rotation)
        return Transform(self._body, (x, y, z), turn[:])
