"""Reads the lanes and the stop lines of a scene."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from bpy.types import Depsgraph, Object, Scene
from mathutils import Vector

from ....physics import World
from ....physics.traffic import Gauge, Junctions, LaneError, Lanes, StopLine
from ....physics.vectors import Vec3
from ...blender.evaluation import unless_deleted
from ...blender.hierarchy import indexed
from ...errors import SceneError
from ...notes import Kind, Note
from ...paths.path_settings import read_all_lines
from ...rig.traffic import cars_among, group_of, lanes_of

MAX_LANES = 1000
MAX_LENGTH = 200_000.0  # m of all lanes together
NARROW = 8.0  # car lengths; two lanes that are in each other's way for longer than this are no junction


def lane_curves(cars: Sequence[Object]) -> list[Object]:
    """Those that cars are on, and the others of their groups, which those may lead into."""
    with indexed():
        groups = set(map(group_of, cars))
        paths = {unless_deleted(start.wheelcaster.path) for start in cars}
        return [*filter(None, paths), *(curve for group in groups for curve in lanes_of(group))]


class Roads:
    """Each spline of a curve is a lane."""

    def __init__(self, scene: Scene, curves: Sequence[Object], depsgraph: Depsgraph) -> None:
        curves = sorted(set(curves), key=lambda curve: curve.name)
        found = read_all_lines(curves, depsgraph, scene.unit_settings.scale_length)
        self.by_curve = dict(zip(curves, found, strict=True))
        self.lines = [line for lines in found for line in lines]
        self.curves = [curve for curve, lines in self.by_curve.items() for _ in lines]
        self.indices: dict[Object, list[int]] = {curve: [] for curve in curves}
        for index, curve in enumerate(self.curves):
            self.indices[curve].append(index)
        length = sum(line.length for line in self.lines)
        if len(self.lines) > MAX_LANES or length > MAX_LENGTH:
            raise SceneError(
                f"The traffic has {len(self.lines):,} lanes of {length / 1000:,.0f} km. The limits are "
                f"{MAX_LANES:,} lanes and {MAX_LENGTH / 1000:.0f} km. Use fewer curves, or shorter ones."
            )

    @classmethod
    def of(cls, scene: Scene, depsgraph: Depsgraph, more: Sequence[Object] = ()) -> "Roads":
        """Those of the scene's traffic, and `more`."""
        return cls(scene, [*lane_curves(cars_among(scene.objects)), *more], depsgraph)

    def lay(self, world: World, gauge: Gauge) -> Lanes:
        with self.naming():
            return Lanes(world, self.lines, gauge)

    def narrows(self, lanes: Lanes, junctions: Junctions) -> list[Note]:
        """Notes for the user on lanes that were most likely meant to pass each other."""
        notes = []
        for zone in junctions.sides.reshape(-1, 2, 2):
            if (length := np.ptp(zone, axis=1).min()) > NARROW * lanes.gauge.size:
                one, other = (self.curves[round(first / lanes.span)] for first in zone[:, 0])
                notes.append(
                    Note(
                        f'The lanes "{one.name}" and "{other.name}" are too close for the widest cars '
                        f"to pass for {length:.0f} m, so cars take turns there. Move them apart.",
                        Kind.SETUP,
                        one,
                        other=other,
                    )
                )
        return notes

    @contextmanager
    def naming(self) -> Iterator[None]:
        try:
            yield
        except LaneError as error:
            raise SceneError(f'The lane "{self.curves[error.lane].name}" {error}.') from error


def read_stop_line(obj: Object, unit: float) -> StopLine:
    """It runs along the object's X axis, as far as the object reaches."""
    corners = np.array(obj.bound_box, np.float64)
    low, high = corners.min(axis=0), corners.max(axis=0)
    if low[0] == high[0]:
        low[0], high[0] = -obj.empty_display_size, obj.empty_display_size

    def end(across: float) -> Vec3:
        x, y, z = obj.matrix_world @ Vector((across, (low[1] + high[1]) / 2, low[2])) * unit
        return (x, y, z)

    return StopLine(end(high[0]), end(low[0]))
