"""The triangles near a shape that stays where it is."""

from collections.abc import Iterator

import numpy as np

from ...arrays import Floats
from ...tolerances import ROUNDING, TOUCH
from ..broad_phase.tile import CORNERS, INDEX, NORMAL, SERIAL, Rows, TriangleRow, as_lists
from ..shapes.shape import Shape
from .frame import Frame
from .triangle import EDGE, contact
from .triangle_hits import Occluders, TriangleHit

MAX_IN_PYTHON = 24  # triangles; past this many, numpy's bounds repay its overhead


def contacts(shape: Shape, frame: Frame, rows: Rows, reach: float) -> Iterator[TriangleHit]:
    """A hit, with the gap as its distance, for each triangle whose gap is at most `reach`."""
    if not isinstance(rows, list) and len(rows) > MAX_IN_PYTHON:
        rows = rows[_least_gaps(shape, frame, rows) <= reach + ROUNDING]
    for row in as_lists(rows):
        if hit := _meet(shape, frame, row, reach):
            yield hit


def unoccluded(
    shape: Shape, frame: Frame, rows: Floats, reach: float, occluders: Occluders
) -> Iterator[TriangleHit]:
    """As `contacts`, less the triangles that a nearer one occludes."""
    least = _least_gaps(shape, frame, rows)
    for row in rows[least.argsort(kind="stable")[: (least <= reach + ROUNDING).sum()]].tolist():
        if not occluders.hide(frame.local(row)) and (hit := _meet(shape, frame, row, reach)):
            occluders.add(hit)
            yield hit


def deepest(shape: Shape, frame: Frame, rows: Rows) -> list[TriangleHit]:
    """Lists overlaps. The deepest ones are sure to be there, and shallower ones may be."""
    if isinstance(rows, list) or len(rows) <= MAX_IN_PYTHON:
        return list(contacts(shape, frame, rows, -TOUCH))
    least = _least_gaps(shape, frame, rows)
    hits, reach = [], -TOUCH
    for i in least.argsort().tolist():
        if least[i] > reach + ROUNDING:
            break
        if hit := _meet(shape, frame, rows[i].tolist(), reach):
            hits.append(hit)
            reach = min(reach, hit.distance + ROUNDING)
    return hits


def _meet(shape: Shape, frame: Frame, row: TriangleRow, reach: float) -> TriangleHit | None:
    triangle = frame.local(row)
    ax, ay, az, _, _, _, _, _, _, nx, ny, nz = triangle
    if abs(nx * ax + ny * ay + nz * az) - shape.extent(nx, ny, nz) > reach + ROUNDING:
        return None
    found = contact(shape, triangle, reach)
    return found and TriangleHit(*found, EDGE, row[SERIAL], row[INDEX], triangle)


def _least_gaps(shape: Shape, frame: Frame, rows: Floats) -> Floats:
    """A lower bound on each gap: the wider of those along its normal, and along the way to its middle."""
    columns, turn = rows.T, np.array(frame.axes)
    corners = turn @ (columns[CORNERS].reshape(3, 3, -1) - np.array(frame.origin)[:, None])
    normals = turn @ columns[NORMAL]
    ways = shape.ways_to(corners.sum(axis=0) / 3)
    return np.maximum(
        np.abs((corners[0] * normals).sum(axis=0)) - shape.extents(normals),
        (corners * ways).sum(axis=1).min(axis=0) - shape.extents(ways),
    )
