"""Turns a steering wheel with the road wheels."""

from collections.abc import Sequence
from math import copysign

import numpy as np
from mathutils import Vector

from ...physics.vectors import Vec3
from .rigs import Rig, rest_basis
from .specs import CasterMount

AWAY_FROM_DRIVER = Vector((0.0, -1.0, -1.0))  # A kart's column points forward, and a bus's points down.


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
