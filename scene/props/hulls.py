"""The collision shape, the size and the centre of mass of a prop."""

from math import pi
from typing import NamedTuple

import bmesh
import bpy
import numpy as np
from bpy.types import Depsgraph, NodeTree, Object
from mathutils import Matrix, Vector

from ...physics.arrays import Floats
from ..blender.mesh import evaluated_mesh, positions
from ..blender.units import metres_text
from ..errors import SceneError

LARGEST = 8.0  # m; anything longer is taken to be scenery that was selected by mistake.
_FIT = 0.04  # A primitive stands for a shape whose volume is within this share of its own.
_FILLS = {"BOX": 1.0, "CYLINDER": pi / 4, "SPHERE": pi / 6}  # the share of its bounds that each fills
_ABOUT_ORIGIN = ("MIRROR", "SCREW", "SIMPLE_DEFORM", "CAST")  # Their results depend on the origin.
_SHADING = ("NodeGroupInput", "NodeReroute", "GeometryNodeSetShadeSmooth")  # These nodes move nothing.


class Hull(NamedTuple):
    """A prop's convex hull."""

    shape: str
    center: Vector  # of mass, in the object's own space
    area: float  # m²


def hull_of(obj: Object, depsgraph: Depsgraph, unit: float) -> Hull:
    evaluated = obj.evaluated_get(depsgraph)
    points = positions(evaluated_mesh(evaluated) or evaluated.data).astype(np.float64)
    scale = np.abs(obj.matrix_world.to_scale()) * unit
    corners = _hull_triangles(points * scale)
    volumes = np.abs(np.linalg.det(corners - corners.mean(axis=(0, 1)))) / 6 if len(corners) else np.zeros(0)
    sides = np.ptp(points, axis=0) * scale if len(points) else np.zeros(3)
    if sides.max() > LARGEST:
        raise SceneError(
            f'"{obj.name}" is {metres_text(sides.max())} long, which is too large for a prop. Deselect it.'
        )
    if not volumes.sum() > 1e-6 * sides.max() ** 3:
        raise SceneError(f'"{obj.name}" is flat or empty, so it cannot be a prop. Give it some thickness.')
    # The hull is a fan of tetrahedra about a point inside it.
    middles = (corners.sum(axis=1) + corners.mean(axis=(0, 1))) / 4
    center = np.average(middles, axis=0, weights=volumes) / scale
    area = (
        np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1).sum()
        / 2
    )
    # Blender centres a primitive on the origin, and stands a cylinder along Z.
    offset = np.abs(center - (points.min(axis=0) + points.max(axis=0)) / 2) * scale / sides
    radial = np.linalg.norm((corners - center * scale)[..., :2], axis=2).max() * 2
    is_round = {
        "BOX": True,
        "CYLINDER": radial < (1 + _FIT) * sides[:2].min(),
        "SPHERE": np.ptp(sides) < _FIT * sides.max(),
    }
    fill = volumes.sum() / sides.prod()
    fitting = [shape for shape, share in _FILLS.items() if is_round[shape] and abs(fill / share - 1) < _FIT]
    shape = fitting[0] if fitting and offset.max() < _FIT / 2 and _can_centre(obj) else "CONVEX_HULL"
    return Hull(shape, Vector(center), float(area))


def _hull_triangles(points: Floats) -> Floats:
    mesh = bmesh.new()
    for point in points.tolist():
        mesh.verts.new(point)
    if len(points) > 3:
        bmesh.ops.convex_hull(mesh, input=mesh.verts)
    corners = np.array([[loop.vert.co[:] for loop in triangle] for triangle in mesh.calc_loop_triangles()])
    mesh.free()
    return corners.reshape(-1, 3, 3)


def _can_centre(obj: Object) -> bool:
    return not any(
        each.type in _ABOUT_ORIGIN or (each.type == "NODES" and not _only_shades(each.node_group))
        for each in obj.modifiers
    )


def _only_shades(tree: NodeTree | None) -> bool:
    """As that of Shade Auto Smooth does. Its name tells nothing, since Blender translates it."""
    nodes = tree.nodes if tree else ()
    return all(
        node.bl_idname in _SHADING for node in nodes if any(s.type == "GEOMETRY" for s in node.outputs)
    )


def centre_origins(hulls: dict[Object, Hull]) -> None:
    """Blender takes the origin for the centre of mass, so a cone with its origin at its foot would not tip.

    Nothing moves in the world. Props that share a mesh go on sharing one, and other objects keep theirs.
    """
    sharing: dict[bpy.types.Mesh, list[Object]] = {}
    for obj in filter(_can_centre, hulls):
        sharing.setdefault(obj.data, []).append(obj)
    for mesh, users in sharing.items():
        center = hulls[users[0]].center
        if center.length < 1e-4 * max(users[0].dimensions) / max(map(abs, users[0].matrix_world.to_scale())):
            continue
        own = mesh.copy() if mesh.users - mesh.use_fake_user > len(users) else mesh
        own.transform(Matrix.Translation(-center), shape_keys=True)
        for obj in users:
            obj.data = own
            obj.location += obj.matrix_basis.to_3x3() @ center
            for child in obj.children:
                child.matrix_parent_inverse = Matrix.Translation(-center) @ child.matrix_parent_inverse
