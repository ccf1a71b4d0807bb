"""Whether a mesh is closed, and whether a point is inside it."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Flags, Floats, Integers
from ...tolerances import ROUNDING, WELD
from ...vectors import Vec3, unit
from ..broad_phase.tile import CORNERS, INDEX, NORMAL

# Rays for the inside test, askew to anything that is likely to be modelled. The next is tried when one
# passes too near an edge to be sure which faces it crossed.
RAYS = tuple(unit(ray) for ray in ((0.137, 0.291, 0.947), (0.853, -0.419, 0.311), (-0.367, 0.811, -0.457)))

WELD_PHASE = 0.371  # of a cell; keeps round coordinates off the borders of the welding grid


@dataclass(frozen=True)
class Enclosure:
    counted: Flags  # for each triangle; False for the repeats of a doubled one
    oriented: bool  # neighbours agree on which side is out, so shells that overlap can be told from cavities

    def holds(self, point: Vec3, ray: Vec3, rows: Floats) -> bool | None:
        """Counts those of the triangles that a ray crosses. None if that is in doubt."""
        rows = rows[self.counted[rows[:, INDEX].astype(int)]]
        corners = rows[:, CORNERS].reshape(-1, 3, 3) - point
        normals = rows[:, NORMAL]
        facing = np.sign(normals @ ray)
        across = np.cross(np.roll(corners, -1, axis=1) - corners, ray)
        inset = (across * corners).sum(axis=2) * facing[:, None]
        slack = ROUNDING * np.linalg.norm(across, axis=2)
        met = (inset >= -slack).all(axis=1) & ((normals * corners[:, 0]).sum(axis=1) * facing > 0)
        if (inset <= slack)[met].any():
            return None
        winding = int(facing[met].sum())
        return bool(winding if self.oriented else winding % 2)


def find_enclosure(vertices: Floats, triangles: Integers) -> Enclosure | None:
    """A mesh is closed if, with its vertices welded by position, every edge has an even number of faces."""
    welded = _labels(np.floor(vertices / WELD + WELD_PHASE))[triangles]
    proper = (welded != np.roll(welded, 1, axis=1)).all(axis=1)
    single = np.zeros(len(triangles), bool)
    single[np.unique(_labels(np.sort(welded, axis=1)), return_index=True)[1]] = True
    # A repeated face is a mistake, unless the mesh needs it to close, as where two blocks share a wall.
    for counted in (proper & single, proper):
        starts = welded[counted].ravel()
        ends = np.roll(welded[counted], -1, axis=1).ravel()
        edges = np.sort(np.minimum(starts, ends) * len(vertices) + np.maximum(starts, ends))
        if len(edges) and np.array_equal(edges[::2], edges[1::2]):
            forward, backward = starts * len(vertices) + ends, ends * len(vertices) + starts
            return Enclosure(counted, np.array_equal(np.sort(forward), np.sort(backward)))
    return None


def _labels(rows: Floats | Integers) -> Integers:
    """A number for each row, the same for equal rows. Several times faster than `np.unique(axis=0)`."""
    order = np.lexsort(rows.T)
    ordered = rows[order]
    labels = np.zeros(len(rows), np.int64)
    labels[order[1:]] = (ordered[1:] != ordered[:-1]).any(axis=1).cumsum()
    return labels
