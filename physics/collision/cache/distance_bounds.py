"""Lower bounds on the distances from a point to some triangles, in a few numpy calls."""

import numpy as np

from ...arrays import Floats
from ...vectors import Vec3
from ..broad_phase.tile import CORNERS, NORMAL


class DistanceBounds:
    """A triangle is its own plane and three more that stand on its edges.

    A point is at least as far from it as the hypotenuse of its height over the first, and of how far it is
    outside any of the others. That is the true distance, except beyond a corner.
    """

    def __init__(self, rows: Floats) -> None:
        columns = np.ascontiguousarray(rows.T)
        corners, (nx, ny, nz) = columns[CORNERS].reshape(3, 3, -1).swapaxes(0, 1), columns[NORMAL]
        ex, ey, ez = corners.take((1, 2, 0), 1) - corners
        outward = np.array((ey * nz - ez * ny, ez * nx - ex * nz, ex * ny - ey * nx))
        planes = np.empty((4, 4, len(rows)))  # (x, y, z and the offset; the face and its edges; N)
        planes[:3, 0], planes[:3, 1:] = columns[NORMAL], outward / np.sqrt(ex * ex + ey * ey + ez * ez)
        planes[3] = -np.einsum("ijn,ijn->jn", planes[:3], corners.take((0, 0, 1, 2), 1))
        self._rows, self._planes, self._point = rows, planes.reshape(4, -1), np.ones(4)
        # Every query writes into the same array, because making arrays and views would cost it more.
        self._all = np.empty(4 * len(rows))
        self._each, self._legs = tuple(self._all.reshape(4, -1)), self._all[: 2 * len(rows)]
        self._zeros = np.zeros(len(rows))

    def __reduce__(self) -> tuple[type, tuple[Floats]]:
        """A copy is built anew, because copied views would no longer share their memory."""
        return DistanceBounds, (self._rows,)

    def squares(self, point: Vec3) -> Floats:
        """The square of each bound. The next call overwrites them."""
        height, outside, second, third = self._each
        self._point[:3] = point
        self._point.dot(self._planes, self._all)
        np.maximum(outside, second, out=outside)
        np.maximum(outside, third, out=outside)
        np.maximum(outside, self._zeros, out=outside)
        self._legs *= self._legs
        height += outside
        return height
