"""The parts that a pose moves indirectly: the steering wheel, and the shadow patch on the road."""

from collections.abc import Sequence
from math import copysign

import numpy as np
from bpy.types import Object
from mathutils import Matrix, Vector

from ....physics.vectors import Vec3
from ..rigs import Rig, rest_basis
from ..specs import CasterMount

AWAY_FROM_DRIVER = Vector((0.0, -1.0, -1.0))  # A kart's column points forward, and a bus's points down.
_NORMAL_SAY = 1e-3  # The road's normal only settles what the wheels leave open, as two in a line do.


class SteeringColumn:
    """The object that carries a rig's steering wheel. Its own X is the column, and may point either way."""

    def __init__(self, rig: Rig, mounts: Sequence[CasterMount]) -> None:
        assert rig.steering_wheel
        self.obj = rig.steering_wheel
        location, rotation, _ = rest_basis(self.obj).decompose()
        self.location: Vec3 = location[:]
        self._rest = rotation.to_euler("XYZ")
        column = rig.parent_in_body(self.obj).to_3x3()
        # A mirrored parent reverses the sense of every turn under it.
        clockwise = (column @ rotation.to_matrix().col[0]).dot(AWAY_FROM_DRIVER) * column.determinant()
        gain = -copysign(rig.start.wheelcaster.steering_ratio, clockwise)
        # The lock is the first axle's turn less the last's, so toe cancels and rear steering counts too.
        along = np.array([mount.matrix.translation.y for mount in mounts])
        front, rear = (np.abs(along - end) < mounts[0].radius / 2 for end in (along.min(), along.max()))
        self._gains = gain * (front / front.sum() - rear / rear.sum())

    def rotation(self, turns: Sequence[float]) -> Vec3:
        """Its Euler angles, given each road wheel's turn to the left. They can hold several whole turns."""
        x, y, z = self._rest
        return (x + float(self._gains @ turns), y, z)


class ShadowPatch:
    """Keeps a vehicle's shadow patch flat on the road while the body rolls and pitches."""

    def __init__(self, rig: Rig, obj: Object, ground: float) -> None:
        """`ground` is the height of the road at rest, in the body's frame."""
        self.obj = obj
        parent = rig.parent_in_body(obj)
        self._from_body = parent.inverted_safe()
        self._on_road = Matrix.Translation((0.0, 0.0, -ground)) @ parent @ rest_basis(obj)

    def basis(self, feet: Sequence[Vector], normal: Vector) -> Matrix:
        """Its transform on the plane through the wheels' feet. All is in the body's frame."""
        middle = np.array(feet, np.float64).mean(axis=0)
        offsets = np.array(feet) - middle
        pull = _NORMAL_SAY * np.ptp(offsets)
        rows = np.vstack([offsets[:, :2], pull * normal.z * np.eye(2)])
        slope = np.linalg.lstsq(rows, np.r_[offsets[:, 2], -pull * normal.x, -pull * normal.y], rcond=None)[0]
        tilt = Vector((0.0, 0.0, 1.0)).rotation_difference((-slope[0], -slope[1], 1.0))
        road = Matrix.LocRotScale((0.0, 0.0, middle[2] - slope @ middle[:2]), tilt, None)
        return self._from_body @ road @ self._on_road
