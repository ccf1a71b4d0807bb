"""Adds stop lines to traffic, takes a car out of it, and removes it."""

from collections.abc import Sequence
from math import atan2, pi

import bpy
import numpy as np
from bpy.types import Collection, Depsgraph, Object, Scene
from mathutils import Euler, Matrix, Vector

from ...physics.path import Line
from ..baking import clear_bake
from ..blender import animation
from ..blender.evaluation import unless_deleted
from ..blender.fingerprint import unnumbered
from ..blender.hierarchy import indexed
from ..errors import SceneError
from ..models.finishes import WHITE
from ..models.mesh_builder import MeshBuilder
from ..models.stock import standing_matrix
from ..notes import Kind, Note
from ..paths.bezier import fit_spline
from ..paths.drawing import new_curve
from ..rig import linking
from ..rig.assemble import attach
from ..rig.ownership import BAKED
from ..rig.rigs import Rig, check_format, descendants
from ..rig.traffic import cars_among, is_road, roads_in
from ..simulate.traffic.actor import is_directed
from ..simulate.traffic.roads import Roads
from .copies import ARROW_SIZE

LINE_SIZE = (3.0, 0.4)  # m across the lane and along it
PATH_TOLERANCES = (0.03, 0.1)  # m sideways and in height by which a path may leave the lane that it copies
LINE_LIFT = 0.01  # m above the road


def nearest_lane(
    scene: Scene, depsgraph: Depsgraph, point: Vector, by_kerb: bool = False
) -> tuple[Vector, float] | None:
    """The nearest place on any lane, in metres, and its heading from +X. None if there is no lane."""
    roads = Roads.of(scene, depsgraph, roads_in(scene))
    edges = (edge for edge in roads.plan().edges if not (edge.is_turn or (by_kerb and edge.outer >= 0)))
    corners = [*(line.measured()[0] for line in roads.lines), *(edge.points for edge in edges)]
    if not corners:
        return None
    firsts = np.concatenate([each[:-1] for each in corners])
    sides = np.concatenate([np.diff(each, axis=0) for each in corners])
    offsets = np.array(point, np.float64) - firsts
    along = sides * np.clip((offsets * sides).sum(axis=1) / (sides * sides).sum(axis=1), 0, 1)[:, None]
    nearest = np.linalg.norm(offsets - along, axis=1).argmin()
    return Vector((firsts + along)[nearest]), atan2(sides[nearest, 1], sides[nearest, 0])


def add_stop_line(scene: Scene, depsgraph: Depsgraph, collection: Collection, location: Vector) -> Object:
    """A painted line across the lane that passes nearest to a point, or at the point if there is none."""
    unit, heading = scene.unit_settings.scale_length, 0.0
    if found := nearest_lane(scene, depsgraph, Vector(location) * unit):
        location, heading = found[0] / unit, found[1] + pi / 2
    matrix = standing_matrix(scene, depsgraph, location, Euler((0.0, 0.0, heading)), tilt=True)
    model, (x, y) = MeshBuilder(), np.divide(LINE_SIZE, 2).tolist()
    model.face([(-x, -y, 0), (x, -y, 0), (x, y, 0), (-x, y, 0)], WHITE)
    obj = attach(
        collection, "Stop Line", model.finish("Stop Line", Matrix.Translation((0, 0, LINE_LIFT))), None
    )
    obj.matrix_world, obj.wheelcaster.role, obj.wheelcaster.traffic.stop = matrix, "STOP_LINE", True
    return obj


def take_out_of_traffic(scene: Scene, depsgraph: Depsgraph, start: Object, guided: bool) -> None:
    """From the first frame on it follows its lane as a path, as any driven or guided vehicle does."""
    linking.unlock(start)
    animation.check_not_tweaking(start)
    if (road := unless_deleted(start.wheelcaster.path)) and is_road(road):  # A centre line is no lane.
        home, unit = Rig.of(start).home(), scene.unit_settings.scale_length
        point, way = (
            np.array(home.translation, np.float64),
            -np.array(home.col[1].xy.normalized(), np.float64),
        )
        lane = Roads(scene, [road], depsgraph).plan().straight_on(point * unit, way)
        start.wheelcaster.path = path = new_curve(scene.collection, f"{start.name} Path")
        fit_spline(path.data, Line(lane.points / unit - point, False), *np.divide(PATH_TOLERANCES, unit))
        path.data.splines[0].use_cyclic_u, path.matrix_world = lane.closed, Matrix.Translation(point)
    animation.remove_curves(start, ["wheelcaster.traffic.enabled", "wheelcaster.follow.guided"])
    settings = start.wheelcaster
    settings.traffic.enabled, settings.follow.guided, settings.follow.preview = False, guided, True
    start.empty_display_size /= ARROW_SIZE


def remove_traffic(group: Collection) -> tuple[int, list[Note]]:
    return remove_group(group, cars_among(group.objects))


def remove_group(group: Collection, starts: Sequence[Object]) -> tuple[int, list[Note]]:
    """Deletes a group's cars or people. Returns how many, and notes for the user.

    What the user has hung on them, copied or renamed stays where it is, and their actions stay in the file.
    """
    cars, notes = [], []
    for start in starts:
        try:
            check_format(start)
            cars.append(start)
        except SceneError as error:
            notes.append(Note(str(error), Kind.SKIPPED, start))
    if linking.is_linked(group):
        raise SceneError(f'The collection "{group.name}" is linked. Remove its rigs in its own file.')
    clear_bake([start for start in cars if is_directed(start)])  # It takes their cameras and marks away.
    doomed, kept = set[Object](), []
    with indexed():
        for start in cars:
            settings, parts = start.wheelcaster, list(descendants(start))
            own = _added_parts(start, parts)
            doomed.update([start, *own, *filter(None, [settings.delivery.made.lights])])
            kept += [(part, part.matrix_world.copy()) for part in parts if part not in doomed]
    for part, matrix in kept:
        if part.parent in doomed:
            part.parent, part.matrix_world = None, matrix
    actions = {animation.action_of(obj) for obj in doomed}
    actions |= {strip.action for obj in doomed for strip in animation.strips_of(obj)}
    actions |= {take.action for start in cars for take in start.wheelcaster.takes}
    materials = {slot.material for obj in doomed for slot in obj.material_slots if slot.link == "OBJECT"}
    held = {*actions, *materials, *(obj.data for obj in doomed)}
    bpy.data.batch_remove(doomed)
    theirs = [action for action in actions if action and not (action.users or action.get(BAKED))]
    for action in theirs:
        action.use_fake_user = True
    bpy.data.batch_remove([block for block in held if block and not block.users])
    if (group.wheelcaster.lanes or group.wheelcaster.grounds) and not (group.objects or group.children):
        bpy.data.collections.remove(group)
    names = ", ".join(sorted(f'"{action.name}"' for action in theirs))
    if theirs:
        notes.append(Note(f"Your keys on them stay in the file as actions: {names}.", Kind.KEPT))
    return len(cars), notes


def _added_parts(start: Object, parts: list[Object]) -> list[Object]:
    """Those that were added with it. Duplicating a whole rig, or appending it, changes only their numbers."""
    found: dict[str, Object] = {}
    for part in sorted(parts, key=lambda part: part.session_uid):
        rigging = part.wheelcaster.rigging
        given = rigging.given_name
        is_alike = unnumbered(part.name) == unnumbered(given) or part.wheelcaster.role == "BODY"
        is_first = part.name == given or (is_alike and given not in found)
        if is_first and rigging.rig_id == start.wheelcaster.rigging.rig_id:
            found[given] = part
    return list(found.values())
