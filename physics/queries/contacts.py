"""Queries of a shape or a point that stays where it is."""

from collections.abc import Iterator

from ..tolerances import TOUCH
from .frame import Frame, Meeting
from .shape import Shape
from .tile import Batch
from .triangle import EDGE, contact


def contacts(shape: Shape, frame: Frame, batch: Batch, reach: float) -> Iterator[Meeting]:
    """A meeting, with the gap as its distance, for each triangle whose gap is at most `reach`."""
    for triangle, key in zip(frame.local(batch.rows).tolist(), batch.keys.tolist(), strict=True):
        ax, ay, az, _, _, _, _, _, _, nx, ny, nz = triangle
        if abs(nx * ax + ny * ay + nz * az) - shape.extent(nx, ny, nz) <= reach:
            found = contact(shape, triangle, reach)
            if found is not None:
                yield (*found, EDGE, key, triangle)


def deepest(shape: Shape, frame: Frame, batch: Batch) -> list[Meeting]:
    """The overlap that is deepest, among some that are not."""
    return list(contacts(shape, frame, batch, -TOUCH))
