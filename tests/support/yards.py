"""Yards of boxes, and vehicles that only just get through them."""

import bpy

from support.rigs import add_vehicle
from wheelcaster import scene as api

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
