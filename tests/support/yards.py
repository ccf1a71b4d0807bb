"""Yards of boxes, and vehicles that only just get through them."""

import bpy
import numpy as np

from support.rigs import add_vehicle, matrix_at
from wheelcaster import scene as api
from wheelcaster.scene.rig.rigs import Rig
from wheelcaster.scene.rig.towing import combination

BUS_SIDE, BUS_ROOF, MIRROR_TIP, MIRROR_FOOT = 1.27, 3.1, 1.6, 2.0


def block(name, xs, ys, zs, parent=None):
    bpy.ops.mesh.primitive_cube_add(size=1, location=[sum(each) / 2 for each in (xs, ys, zs)])
    obj = bpy.context.object
    obj.name, obj.scale, obj.parent = name, [abs(b - a) for a, b in (xs, ys, zs)], parent
    return obj


def mirrored_bus():
    """It faces -Y, and its mirrors stand far out from its sides."""
    rig = add_vehicle("bus")
    for side in (1, -1):
        block("Mirror", (side * 1.2, side * MIRROR_TIP), (-5.5, -5.35), (MIRROR_FOOT, 2.5), rig.body)
    return rig


def drive(rig, points, speed, frames, guided=False):
    api.add_path(rig.start, [(x, y, 0) for x, y in points])
    settings = rig.start.wheelcaster
    settings.target_speed = settings.start_speed = speed
    settings.guided, bpy.context.scene.frame_end = guided, frames


def semi():
    """A tractor and its trailer."""
    tractor = add_vehicle("semi_truck")
    bpy.ops.wheelcaster.add_trailer(preset="semi_trailer")
    trailer = Rig.of(combination(tractor.start)[-1])
    trailer.start.wheelcaster.performance.life = 0.0
    return tractor, trailer


def model_points(rig, spacing=0.02):
    """Points along all edges of the body's meshes, in the body's frame."""
    bpy.context.view_layer.update()
    clouds = []
    for part in (part for part in rig.body.children if part.type == "MESH" and part not in rig.wheels):
        matrix = np.array(rig.body.matrix_world.inverted() @ part.matrix_world)
        points = np.array([each.co for each in part.data.vertices]) @ matrix[:3, :3].T + matrix[:3, 3]
        for a, b in (
            points[np.array([edge.vertices for edge in part.data.edges])] if part.wheelcaster.collide else ()
        ):
            clouds.append(np.linspace(a, b, int(np.linalg.norm(b - a) / spacing) + 2))
    return np.concatenate(clouds)


def placed(points, obj, frame):
    matrix = np.array(matrix_at(obj, frame), np.float64)
    return points @ matrix[:3, :3].T + matrix[:3, 3]
