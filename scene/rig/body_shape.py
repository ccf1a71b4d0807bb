"""The collision shapes of a vehicle's model: a hull and a surface for scenery, and parts for other rigs."""

from collections.abc import Iterator
from dataclasses import replace
from hashlib import blake2b
from math import radians, tan
from typing import NamedTuple

import numpy as np
from bpy.types import Depsgraph, Mesh, Object
from mathutils import Matrix
from numpy.typing import NDArray

from ...physics.collision.shapes.decomposition import PartPoints, convex_parts
from ...physics.collision.shapes.surface import BodySurface
from ...physics.vehicle import VehicleSpec, hull_points
from ...physics.vehicle.presets.fitting import cut_off
from ..blender.mesh import evaluated_mesh, placed_positions, triangle_vertices
from .rigs import Rig, attached_to, descendants, holders

# The parts of the latest models, by their content, since the preview asks again after every edit.
_parts: dict[bytes, tuple[PartPoints, ...]] = {}
_MAX_KEPT = 64
_USUAL_LEAN = radians(35)
_TYRE_EDGE = 1.05  # half widths from the middle, past which nothing is tyre


class _Surface(NamedTuple):
    points: NDArray[np.float64]  # (N, 3), in the body's frame and units
    mesh: Mesh  # It lasts only until the next surface is read.


def body_points(rig: Rig, depsgraph: Depsgraph) -> NDArray[np.float64]:
    """(N, 3), in the body's frame and units: of all under it that collides and is no part of a wheel."""
    clouds = [np.empty((0, 3)), *(surface.points for surface in _body_surfaces(rig, depsgraph))]
    return np.array(hull_points(np.concatenate(clouds))).reshape(-1, 3)


def flat_tread(rig: Rig, caster: Object, depsgraph: Depsgraph) -> float:
    """The share of a wheel's model that is flat across, from how far it reaches down in a lean."""
    to_wheel, radius = rig.in_body(caster).inverted_safe(), caster.wheelcaster.radius
    parts = (_surfaces(part, to_wheel @ rig.in_body(part), depsgraph) for part in caster.children_recursive)
    x, y, z = np.concatenate([np.zeros((1, 3)), *(surface.points for part in parts for surface in part)]).T
    out = np.abs(x) / (caster.wheelcaster.width / 2)
    depth = (radius - np.hypot(y, z)) / (caster.wheelcaster.width / 2)
    reach = (np.minimum(out, 1.0) - depth / tan(_USUAL_LEAN))[out < _TYRE_EDGE].max()
    crown = tan(_USUAL_LEAN / 2)
    return float(np.clip((reach - crown) / (1 - crown), 0.0, 1.0))


def body_mesh(
    rig: Rig, size: float, ground: float, depsgraph: Depsgraph
) -> tuple[NDArray[np.float64], NDArray[np.int32]]:
    """The vertices and triangles of the model without its wheels, in the spec's frame.

    A unit of the body is `size` metres, and the spec's origin lies at `ground` on the body's Z axis.
    """
    clouds, faces, count = [np.empty((0, 3))], [np.empty((0, 3), np.int32)], 0
    for points, mesh in _body_surfaces(rig, depsgraph):
        clouds.append((points - (0, 0, ground)) * size)
        faces.append(triangle_vertices(mesh) + count)
        count += len(points)
    return np.concatenate(clouds), np.concatenate(faces)


def with_surface(
    rig: Rig, spec: VehicleSpec, size: float, ground: float, depsgraph: Depsgraph
) -> VehicleSpec:
    """The spec with its model, cut off below as its hull is. A model with no volume leaves it as it is."""
    vertices, triangles = body_mesh(rig, size, ground, depsgraph)
    vertices = cut_off(vertices, spec.wheels, min(z for _, _, z in spec.hull))
    if not (len(triangles) and np.ptp(vertices, axis=0).all()):
        return spec
    return replace(spec, surface=BodySurface.of(vertices, triangles))


def with_parts(rig: Rig, spec: VehicleSpec, size: float, ground: float, depsgraph: Depsgraph) -> VehicleSpec:
    """The spec with the convex parts of its model, which other rigs meet."""
    vertices, triangles = body_mesh(rig, size, ground, depsgraph)
    vertices[:, 2] = np.maximum(vertices[:, 2], min(z for _, _, z in spec.hull))
    key = blake2b(vertices.tobytes() + triangles.tobytes()).digest()
    _parts[key] = parts = _parts.pop(key, None) or convex_parts(vertices, triangles)
    if len(_parts) > _MAX_KEPT:
        del _parts[next(iter(_parts))]
    return replace(spec, parts=parts)


def _body_surfaces(rig: Rig, depsgraph: Depsgraph) -> Iterator[_Surface]:
    unsprung = {part for top in (*rig.wheels, *rig.followers) for part in (top, *top.children_recursive)}
    attached = (part for part in attached_to(rig.body) if unsprung.isdisjoint(holders(part)))
    for part in (rig.body, *descendants(rig.body), *attached):
        if part not in unsprung and part.wheelcaster.role in ("NONE", "BODY"):
            yield from _surfaces(part, rig.in_body(part), depsgraph)


def _surfaces(obj: Object, matrix: Matrix, depsgraph: Depsgraph) -> Iterator[_Surface]:
    if not obj.wheelcaster.collide:
        return
    if obj.instance_type == "COLLECTION" and obj.instance_collection:
        shift = Matrix.Translation(-obj.instance_collection.instance_offset)
        for member in obj.instance_collection.all_objects:
            yield from _surfaces(
                member, matrix @ shift @ member.evaluated_get(depsgraph).matrix_world, depsgraph
            )
    if mesh := evaluated_mesh(obj.evaluated_get(depsgraph)):
        yield _Surface(placed_positions(mesh, matrix), mesh)
