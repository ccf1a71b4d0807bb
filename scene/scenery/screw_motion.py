"""The motion of one collider between its poses at two frames."""

from math import sin

import numpy as np
from mathutils import Matrix

from ...physics import vectors
from ...physics.arrays import Floats
from ...physics.vectors import Vec3

_IDENTITY = np.eye(3)


class ScrewMotion:
    """A screw motion from one affine matrix to another, with any change of scale spread evenly over it.

    A screw is an even turn about some fixed line with an even slide along it, so whatever rides a turntable
    stays on its circle. Moving the origin in a straight line would cut the corner: by 8 cm at a radius of 9 m
    and 15° a frame.
    """

    def __init__(self, start: Floats, end: Floats, duration: float) -> None:
        self._start = start
        self._duration = duration
        # The polar decomposition of the change: end = turn · stretch · start.
        left, sizes, right = np.linalg.svd(end[:3, :3] @ np.linalg.inv(start[:3, :3]))
        self._growth = ((right.T * sizes) @ right - _IDENTITY) @ start[:3, :3]
        self._turn = vectors.to_rotation_vector(tuple(Matrix((left @ right).tolist()).to_quaternion()))
        self._angle = vectors.length(self._turn)
        chord = tuple((end[:3, 3] - start[:3, 3]).tolist())
        axis = vectors.unit(self._turn) if self._angle else vectors.ZERO
        self._slide = vectors.scale(axis, vectors.dot(axis, chord))
        self._chord = vectors.sub(chord, self._slide)

    def at(self, share: float) -> tuple[Floats, Vec3, Vec3]:
        """The matrix, the velocity of its origin and the angular velocity, a share of the way along.

        On an arc of angle θ, the chord to share s is sin(sθ/2) / sin(θ/2) times the whole chord, turned by
        (s − 1)θ/2. The tangent there is the whole chord turned by (s − 1/2)θ, and the arc is (θ/2) / sin(θ/2)
        times as long as that chord.
        """
        half = self._angle / 2
        reach, pace = (sin(share * half) / sin(half), half / sin(half)) if half else (share, 1.0)
        offset = vectors.add_scaled(vectors.scale(self._slide, share), self._turned((share - 1) / 2), reach)
        velocity = vectors.add_scaled(self._slide, self._turned(share - 0.5), pace)
        turn = vectors.axes(vectors.from_rotation_vector(vectors.scale(self._turn, share)))
        matrix = self._start.copy()
        matrix[:3, :3] = np.array(turn).T @ (matrix[:3, :3] + share * self._growth)
        matrix[:3, 3] += offset
        rate = 1 / self._duration
        return matrix, vectors.scale(velocity, rate), vectors.scale(self._turn, rate)

    def _turned(self, share: float) -> Vec3:
        return vectors.rotate(vectors.from_rotation_vector(vectors.scale(self._turn, share)), self._chord)
