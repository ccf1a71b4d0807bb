"""Names the moving object that makes a bake slow."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from time import process_time

import bpy

from ..notes import Kind, Note
from .parts import SceneryPart
from .sources import Reference

NOTICEABLE = 5.0  # s of processor time
INSTANCE_COST = 50  # triangles that take as long to read as one instance


class Costs:
    """Shares the time spent on moving scenery among its objects, by how much there was to read of each."""

    def __init__(self) -> None:
        self._began = process_time()
        self._seconds = 0.0
        self._sizes: Counter[Reference] = Counter()

    @contextmanager
    def timing(self) -> Iterator[None]:
        began = process_time()
        yield
        self._seconds += process_time() - began

    def count(self, part: SceneryPart, reshaped: bool) -> None:
        triangles = len(part.origin.faces) if reshaped else 0
        self._sizes[part.origin.owner] += INSTANCE_COST * len(part.matrices) + triangles

    def warnings(self) -> list[Note]:
        least = max(NOTICEABLE, (process_time() - self._began) / 2)
        return [
            Note(
                f'Following "{owner.name}" from frame to frame took most of the time. '
                "If no rig needs to touch it, turn off its Collide.",
                Kind.HINT,
                owner.find(bpy.data.objects),
            )
            for owner, size in self._sizes.most_common(1)
            if self._seconds * size / self._sizes.total() > least
        ]
