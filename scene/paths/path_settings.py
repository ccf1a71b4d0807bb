"""Reads a rig's path, and the settings for following it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from math import isfinite
from typing import Any

import bpy
import numpy as np
from bpy.types import Curve, Depsgraph, Object, Scene
from mathutils import Matrix
from numpy.typing import NDArray

from ...physics.arrays import Floats
from ...physics.path import Arrival, Line, Mark, Target
from ...physics.traffic.network.edges import place_text
from ..blender.bulk import read
from ..blender.clock import Clock
from ..blender.evaluation import evaluated, unless_deleted
from ..blender.mesh import edge_chains, placed_positions
from ..errors import SceneError
from ..notes import Kind, Note
from ..rig.towing import is_trailer
from ..rig.traffic import is_road, is_traffic
from .targets import read_target

RESOLUTION = 64  # points to a segment of a Bézier or NURBS spline, whatever it is drawn with
MAX_POINTS = 2_000_000  # in all; a curve of very many segments is read with fewer to each
# Blender goes through all of a NURBS spline's control points for each point that it works out.
MAX_NURBS_WORK = 200_000_000  # such visits, in all
_read_ahead: ContextVar[Mapping[Object, list[Line]] | None] = ContextVar("read_ahead", default=None)


@dataclass(frozen=True)
class PathSettings:
    name: str  # of the path or the target
    lines: list[Line] | Target
    arrival: Arrival | None
    cornering: float | None
    marks: list[Mark]
    anchor: str
    smoothing: float


def read_course(scene: Scene, start: Object, depsgraph: Depsgraph) -> PathSettings | None:
    path, follow = unless_deleted(start.wheelcaster.path), start.wheelcaster.follow
    cornering = follow.cornering if follow.slow_for_bends else None
    if (target := unless_deleted(follow.target)) and not is_traffic(start):
        track = read_target(scene, start, target)
        return PathSettings(target.name, track, None, cornering, [], follow.anchor, follow.smoothing)
    if path is None:
        return None
    unit = scene.unit_settings.scale_length
    lines, arrival = read_lines(path, depsgraph, unit), None
    if follow.arrive:
        clock = Clock.of(scene)
        if follow.arrive_frame <= clock.first_frame:
            raise SceneError(
                f'"{start.name}" is to arrive at frame {follow.arrive_frame}, and starts at '
                f"{clock.first_frame}. Choose a later frame."
            )
        if target := unless_deleted(follow.arrive_object):
            point = np.array(target.matrix_world.translation, np.float64) * unit
        else:
            point = max(lines, key=lambda line: line.measured()[1][-1]).point_at(follow.arrive_at / 100)
        x, y, z = point.tolist()
        arrival = Arrival(
            (x, y, z), (follow.arrive_frame - clock.first_frame) / clock.fps, follow.arrive_laps
        )
    marks = read_marks(scene, start)
    return PathSettings(path.name, lines, arrival, cornering, marks, follow.anchor, follow.smoothing)


def ignored_directions(start: Object) -> list[Note]:
    """Notes on a path, marks or Guided that can have no effect."""
    path, follow = unless_deleted(start.wheelcaster.path), start.wheelcaster.follow
    is_towed = is_trailer(start)
    if follow.target:
        if not unless_deleted(follow.target):
            text = f'has lost its target, "{follow.target.name}", which was deleted. Choose another'
        elif is_towed or is_traffic(start):
            text = f"is {'a trailer' if is_towed else 'traffic'}, so it ignores its target"
        elif path or follow.marks:
            text = (
                f'follows "{follow.target.name}", so it ignores its path and marks. Clear Target to use them'
            )
        else:
            return []
        return [Note(f'"{start.name}" {text}.', Kind.SETUP, start)]
    if path:
        note = Note(
            f'"{start.name}" is a trailer, so it ignores its path. Give that to its tractor.',
            Kind.SETUP,
            start,
        )
        return [note] if is_towed else []
    if not (follow.marks or follow.guided):
        return []
    unused = "its marks" if follow.marks else "Guided"
    cause, way_out = ("is a trailer", "Direct its tractor") if is_towed else ("has no path", "Click Add Path")
    return [Note(f'"{start.name}" {cause}, so it ignores {unused}. {way_out}.', Kind.SETUP, start)]


def read_marks(scene: Scene, start: Object) -> list[Mark]:
    """One that counts from another mark has no time yet."""
    clock, unit, marks = Clock.of(scene), scene.unit_settings.scale_length, []
    for number, settings in enumerate(start.wheelcaster.follow.marks, 1):
        obj = unless_deleted(settings.object)
        if obj is None:
            was = f', "{settings.object.name}",' if settings.object else ""
            raise SceneError(
                f'Mark {number}{was} of "{start.name}" has no object. Choose one, or remove the mark from '
                "the list in Move > Marks."
            )
        x, y, z = (coordinate * unit for coordinate in obj.matrix_world.translation)
        if not isfinite(x + y + z):
            raise SceneError(f'The mark "{obj.name}" of "{start.name}" is at no finite place. Move it.')
        is_vehicle, is_timed = (
            start.wheelcaster.role == "VEHICLE",
            settings.use_frame and not settings.relative_to,
        )
        marks.append(
            Mark(
                obj.name,
                (x, y, z),
                (settings.frame - clock.first_frame) / clock.fps if is_timed else None,
                abs(settings.speed) if settings.use_speed else None,
                settings.hold / clock.fps,
                settings.reverse,
                settings.drift if is_vehicle else 0.0,
                offset=settings.offset,
                land=is_vehicle and settings.land,
                kick=settings.kick if is_vehicle else 0.0,
                jump=0.0 if is_vehicle else settings.jump * start.wheelcaster.character.run_speed,
            )
        )
    return marks


def read_lines(path: Object, depsgraph: Depsgraph, unit: float) -> list[Line]:
    """The centre line of each spline, in world space and metres, after hooks and shape keys."""
    if path.type != "CURVE" and not is_road(path):
        raise SceneError(f'The path "{path.name}" is not a curve. Use Object > Convert > Curve on it.')
    return (_read_ahead.get() or {}).get(path) or read_all_lines([path], depsgraph, unit)[0]


@contextmanager
def having_read(lines: Mapping[Object, list[Line]]) -> Iterator[None]:
    """Within the block, `read_lines` gives these for their paths."""
    token = _read_ahead.set(lines)
    try:
        yield
    finally:
        _read_ahead.reset(token)


def read_all_lines(paths: Sequence[Object], depsgraph: Depsgraph, unit: float) -> list[list[Line]]:
    """`read_lines` of each. Reading a curve makes Blender rebuild its depsgraph, which this does once."""
    for path in paths:
        if path.mode == "EDIT":
            path.update_from_editmode()
            depsgraph.update()
    copies = {}
    with evaluated(depsgraph.view_layer, paths):
        found = {path: _edge_lines(path, depsgraph, unit) for path in paths if path.type != "CURVE"}
        for path in set(paths).difference(found):
            shown = path.evaluated_get(depsgraph)
            copies[path] = shown.to_curve(depsgraph, apply_modifiers=True).copy(), shown.matrix_world.copy()
            shown.to_curve_clear()
    wires = {path: (*_wire(curve), matrix) for path, (curve, matrix) in copies.items()}
    return [found.get(path) or _lines(path, *wires[path], unit) for path in paths]


def _edge_lines(path: Object, depsgraph: Depsgraph, unit: float) -> list[Line]:
    """Modifiers count unless they make a surface of the edges, as those that build a road do."""
    if path.type != "MESH":
        raise SceneError(f'The path "{path.name}" is not a curve. Use Object > Convert > Curve on it.')
    shown = path.evaluated_get(depsgraph)
    mesh = shown.to_mesh()
    mesh = mesh if mesh and mesh.edges and not mesh.polygons else path.data
    points = placed_positions(mesh, shown.matrix_world) * unit
    lines = [
        Line(points[chain[: len(chain) - (chain[0] == chain[-1])]], chain[0] == chain[-1])
        for chain in edge_chains(mesh)
    ]
    shown.to_mesh_clear()
    if path.data.polygons:
        raise SceneError(f'The line "{path.name}" has faces. Delete those, so that only its edges are left.')
    if not np.isfinite(points).all():
        raise SceneError(f'The line "{path.name}" has points that are not finite. Mend or delete them.')
    return _with_length(path, lines)


def _with_length(path: Object, lines: list[Line]) -> list[Line]:
    if kept := [line for line in lines if np.ptp(line.points[:, :2], axis=0).any()]:
        return kept
    where = f", at {place_text(lines[0].points[0])}" if lines else ""
    raise SceneError(f'The path "{path.name}" has no length, seen from above{where}. Draw it on the ground.')


def _lines(path: Object, points: Floats, edges: NDArray[Any], matrix: Matrix, unit: float) -> list[Line]:
    transform = np.array(matrix, np.float64) * unit
    points = points @ transform[:3, :3].T + transform[:3, 3]
    if not np.isfinite(points).all():
        raise SceneError(f'The path "{path.name}" has points that are not finite. Mend or delete them.')
    # A spline's points are in a row, each joined to the next. The last of a closed one leads back.
    joined = np.zeros(len(points), bool)
    joined[edges.min(axis=1)[np.ptp(edges, axis=1) == 1]] = True
    closing = set(edges.max(axis=1)[np.ptp(edges, axis=1) > 1].tolist())
    ends = np.flatnonzero(~joined).tolist()
    lines = [
        Line(points[before + 1 : end + 1], end in closing)
        for before, end in zip([-1, *ends], ends, strict=False)
    ]
    return _with_length(path, lines)


def _wire(curve: Curve) -> tuple[Floats, NDArray[Any]]:
    """The points and edges of a curve without its surface. The curve is used up."""
    carrier = bpy.data.objects.new("Path", curve)
    try:
        curve.dimensions, curve.bevel_mode, curve.bevel_object = "3D", "ROUND", None
        curve.bevel_depth = curve.extrude = curve.offset = 0.0
        count = sum(len(spline.points) + len(spline.bezier_points) for spline in curve.splines)
        for spline in curve.splines:
            if len(spline.points) ** 2 > MAX_NURBS_WORK:
                spline.type = "POLY"  # A route rounds so fine a polygon much as the spline would.
        work = sum(len(spline.points) ** 2 for spline in curve.splines if spline.type == "NURBS")
        curve.resolution_u = min(RESOLUTION, MAX_POINTS // (count + 1) + 1, MAX_NURBS_WORK // (work + 1) + 1)
        curve.render_resolution_u = 0
        mesh = carrier.to_mesh()
        if not mesh:
            return np.empty((0, 3)), np.empty((0, 2), np.int32)
        points = read(mesh.vertices, "co", np.float32, 3)
        return points.astype(np.float64), read(mesh.edges, "vertices", np.int32, 2)
    finally:
        bpy.data.objects.remove(carrier)
        bpy.data.curves.remove(curve)
