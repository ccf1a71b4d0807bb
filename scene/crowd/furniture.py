"""Add Crossing and Add Door."""

from math import atan2

import numpy as np
from bpy.types import Collection, Depsgraph, Object, Scene
from mathutils import Matrix, Vector

from ...physics.arrays import Floats
from ...physics.filters import arc_lengths_of, points_at
from ...physics.traffic.network.edges import place_text
from ..baking.signal_heads import ground_near, kerb_beside
from ..errors import SceneError
from ..models.finishes import WHITE
from ..models.mesh_builder import MeshBuilder
from ..rig.assemble import attach
from ..rig.traffic import roads_in
from ..scenery import Scenery
from ..simulate.traffic.furniture import ASTRAY
from ..simulate.traffic.roads import DRAWN_LANE, Roads
from ..traffic.editing import LINE_LIFT

STRIPE = 0.5  # m wide, and as far apart
MEDIAN = 3.0  # m; lanes with more room between them belong to two roads
HEADROOM = 2.0  # m; a lane that is further above or below passes on another level


def add_crossing(
    scene: Scene, depsgraph: Depsgraph, collection: Collection, location: Vector, width: float
) -> Object:
    """Stripes from kerb to kerb across the nearest road, clear of its junctions."""
    unit, roads = scene.unit_settings.scale_length, Roads.of(scene, depsgraph, roads_in(scene))
    lanes = [(line.measured()[0], DRAWN_LANE) for line in roads.lines]
    edges = (edge for edge in roads.plan().edges if not edge.is_turn)
    lanes += [(edge.points, roads.roads[edge.owners[0]].lane_width) for edge in edges]
    wanted = np.array(location * unit, np.float64)
    places = [_nearest(points, wanted, width / 2) for points, _ in lanes]
    found = min(places, key=lambda place: np.linalg.norm(place[0] - wanted), default=None)
    if not found or np.linalg.norm((found[0] - wanted)[:2]) > ASTRAY:
        raise SceneError(
            f"No road or lane passes {place_text(wanted)}. Use Make Roads, and put the 3D cursor on one."
        )
    center, along = map(Vector, found)
    world, across = Scenery(scene, depsgraph, follow=False).world, Vector((along.y, -along.x, 0))
    sides = zip(_span(lanes, *found), (-across, across), strict=True)
    left, right = (kerb_beside(world, center + across * offset, way) for offset, way in sides)
    middle, half = ground_near(world, (left + right) / 2) or (left + right) / 2, (right - left).length / 2
    frame = Matrix.Translation(middle) @ Matrix.Rotation(atan2(across.y, across.x), 4, "Z")

    def on_road(x: float, y: float) -> tuple[float, float, float]:
        point = frame @ Vector((x, y, 0))
        return x, y, (ground_near(world, point) or point).z - middle.z + LINE_LIFT

    model, marks = MeshBuilder(), np.linspace(-half, half, 2 * max(round(half / STRIPE), 1)).tolist()
    for a, b in zip(marks[::2], marks[1::2], strict=True):
        for y, z in ((-width / 2, 0.0), (0.0, width / 2)):
            model.face([on_road(a, y), on_road(b, y), on_road(b, z), on_road(a, z)], WHITE)
    obj = attach(collection, "Crossing", model.finish("Crossing"), None)
    obj.matrix_world, obj.wheelcaster.role = Matrix.Scale(1 / unit, 4) @ frame, "CROSSING"
    return obj


def _nearest(points: Floats, wanted: Floats, margin: float) -> tuple[Floats, Floats]:
    """The nearest place on a lane that is at least `margin` from its ends, and its level direction."""
    lengths = arc_lengths_of(points)
    margin = min(margin, lengths[-1] / 2)
    marks = np.linspace(margin, lengths[-1] - margin, int(lengths[-1] / STRIPE * 5) + 2)
    line = points_at(points, lengths, marks)
    nearest = np.linalg.norm(line - wanted, axis=1).argmin()
    way = np.diff(points, axis=0)[max(np.searchsorted(lengths, marks[nearest]) - 1, 0)] * (1, 1, 0)
    return line[nearest], way / np.linalg.norm(way)


def _span(lanes: list[tuple[Floats, float]], center: Floats, along: Floats) -> tuple[float, float]:
    """How far the lanes that lie side by side there reach to the left, below 0, and to the right."""
    axes, met = np.array([along, (along[1], -along[0], 0), (0, 0, 1)]), []
    for points, width in lanes:
        x, y, z = axes @ (points - center).T
        for at in np.flatnonzero((x[:-1] * x[1:] <= 0) & (np.abs(np.diff(x)) > np.abs(np.diff(y)))):
            share = x[at] / (x[at] - x[at + 1])
            if abs(z[at] + (z[at + 1] - z[at]) * share) < HEADROOM:
                met.append((y[at] + (y[at + 1] - y[at]) * share, width / 2))
    low = high = 0.0
    for offset, half in sorted(met, key=lambda each: abs(each[0])):
        if low - MEDIAN < offset + half and offset - half < high + MEDIAN:
            low, high = min(low, offset - half), max(high, offset + half)
    return low, high


def add_door(scene: Scene, depsgraph: Depsgraph, collection: Collection, location: Vector) -> Object:
    """A mark on the ground below a point, which may be on a wall."""
    unit, door = scene.unit_settings.scale_length, attach(collection, "Door", None, None)
    floor = ground_near(Scenery(scene, depsgraph, follow=False, over=location).world, location * unit)
    door.location, door.wheelcaster.role = floor / unit if floor else location, "DOOR"
    door.empty_display_type, door.empty_display_size = "SINGLE_ARROW", 2 / unit
    return door
