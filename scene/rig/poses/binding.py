"""Turns poses into the locations and rotations of a rig's objects."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from bpy.types import Object
from mathutils import Euler, Matrix, Vector

from ....physics.arrays import Floats
from ....physics.rotations import apply, relative_to, to_matrices
from ....physics.vectors import UP, Quat, Vec3
from ..fork import Fork
from ..rigs import Rig, rest_basis
from ..specs import CasterMount
from .fittings import ShadowPatch, SteeringColumn
from .pose import Pose, WheelMotion

_Placed = tuple[Object, Vec3, Vec3 | Quat]  # one row of `TransformTrack`


class TransformTrack(NamedTuple):
    """The location and rotation that one object needs, with a row for each moment."""

    obj: Object
    locations: Floats
    rotations: Floats  # Wheels take Euler angles, which can hold many turns. The others take quaternions.

    @property
    def is_euler(self) -> bool:
        return self.rotations.shape[1] == 3

    @property
    def rotation_path(self) -> str:
        return "rotation_euler" if self.is_euler else "rotation_quaternion"

    def apply(self) -> None:
        """Puts the object as the first row has it."""
        self.apply_to([self.obj])

    def apply_to(self, objects: Sequence[Object]) -> None:
        """Puts each of these objects as its own row has it."""
        mode, path, rows = "XYZ" if self.is_euler else "QUATERNION", self.rotation_path, slice(len(objects))
        for obj, location, rotation in zip(
            objects, self.locations[rows].tolist(), self.rotations[rows].tolist(), strict=True
        ):
            if obj.rotation_mode != mode:
                obj.rotation_mode = mode
            obj.location = location
            setattr(obj, path, rotation)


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

    def show(self, pose: Pose, start_matrix: Matrix) -> None:
        """Puts the rig's objects into a pose, given the start object's world matrix at that moment."""
        positions, rotations = np.array([pose.position]), np.array([pose.rotation])
        self.body_transforms([self._body], positions, rotations, [start_matrix]).apply()
        for part in self.part_transforms(positions, rotations, WheelMotion.of([pose.wheels])):
            part.apply()

    def body_transforms(
        self, bodies: Sequence[Object], positions: Floats, rotations: Floats, start_matrices: Sequence[Matrix]
    ) -> TransformTrack:
        """For rigs built like this one. `bodies` and `start_matrices` each have one item, or one a row."""
        origins = (positions - to_matrices(rotations)[:, :, 2] * (self._ground * self._size)) / self._unit
        # In float64: far from the world's origin, the body's small offset from the start would be lost.
        inverses = np.array([body.matrix_parent_inverse for body in bodies], np.float64)
        parents = np.array(start_matrices, np.float64) @ inverses
        linear, offsets = parents[:, :3, :3], origins - parents[:, :3, 3]
        locations = np.linalg.solve(linear, offsets[..., None])[..., 0]
        turns = np.array([Matrix(each).to_quaternion() for each in linear.tolist()], np.float64)
        return TransformTrack(bodies[0], locations, relative_to(rotations, turns))

    def part_transforms(
        self, positions: Floats, rotations: Floats, wheels: WheelMotion
    ) -> list[TransformTrack]:
        """For all that moves on the body, given the body's own motion in the world."""
        rows = [
            list(self._steered(*each))
            for each in zip(wheels.centers.tolist(), wheels.angles.tolist(), strict=True)
        ]
        if self._shadows:
            for row, road in zip(rows, self._roads(positions, rotations, wheels), strict=True):
                row += (_placed(shadow.obj, shadow.basis(*road)) for shadow in self._shadows)
        columns = (zip(*column, strict=True) for column in zip(*rows, strict=True))
        return [
            TransformTrack(objects[0], np.array(places), np.array(turns))
            for objects, places, turns in columns
        ]

    def _steered(self, hubs: Sequence[Vec3], angles: Sequence[Vec3]) -> Iterator[_Placed]:
        """The wheels at one moment, and all that turns with them."""
        for place, (spin, lean, turn), mount, caster, followers in zip(
            hubs, angles, self._mounts, self._casters, self._followers, strict=True
        ):
            center = Vector(place) / self._size + Vector((0.0, 0.0, self._ground))
            fork = self._fork if self._fork and self._fork.caster == mount.caster else None
            if fork:  # Blending and squashed tyres move a hub straight up, which would take it off the axis.
                swing = fork.swing(lean, turn)
                center = fork.hub_at(swing, center.z)
            hub = Matrix.LocRotScale(center, Euler((0.0, lean, turn)), None)
            basis = caster.from_body @ hub @ caster.from_hub
            # Euler XYZ turns about the caster's own X first, so spin adds to that angle alone.
            x, y, z = basis.to_euler("XYZ", (caster.from_body @ mount.matrix).to_euler())
            yield caster.obj, basis.translation[:], (x + mount.side * spin, y, z)
            if fork:
                # Angles about Y and Z give the axle, but leave a fork's parts turned a little about it.
                swung = swing @ Euler((0.0, *mount.tilt)).to_matrix().to_4x4()
                hub, part = Matrix.Translation(center) @ swung, self._fork_part
                basis = part.from_body @ swung @ part.from_hub
                yield part.obj, fork.location, basis.to_quaternion()[:]
            for follower in followers:
                yield _placed(follower.obj, follower.from_body @ hub @ follower.from_hub)
        if column := self._column:
            yield column.obj, column.location, column.rotation([turn for _, _, turn in angles])

    def _roads(
        self, positions: Floats, rotations: Floats, wheels: WheelMotion
    ) -> Iterator[tuple[list[Vector], Vector]]:
        """Each moment's feet of the wheels and normal of the road, in the body's frame and units."""
        to_body = to_matrices(rotations).transpose(0, 2, 1)[:, None]
        standing = apply(to_body, wheels.points - positions[:, None])
        hanging = wheels.centers - np.outer([mount.radius * self._size for mount in self._mounts], UP)
        feet = np.where(wheels.touching[..., None], standing, hanging) / self._size + (0.0, 0.0, self._ground)
        for places, normals, touching in zip(
            feet, apply(to_body, wheels.normals), wheels.touching, strict=True
        ):
            yield [Vector(place) for place in places], Vector(normals[touching][-1] if touching.any() else UP)


def _placed(obj: Object, basis: Matrix) -> _Placed:
    return obj, basis.translation[:], basis.to_quaternion()[:]
