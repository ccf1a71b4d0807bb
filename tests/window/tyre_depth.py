"""Run inside Blender on a baked file: prints (distance driven, depth in the level) for each tyre and frame.

Blender's own rays run from the axle out to the tread. One that meets the level first has its end inside it.
"""

import json
from itertools import product
from math import cos, radians, sin

import bpy
from mathutils import Vector
from mathutils.bvhtree import BVHTree

scene = bpy.context.scene
scene.frame_set(scene.frame_start)
rig = bpy.data.objects["Sedan"].children_recursive
casters = [obj for obj in rig if obj.wheelcaster.role == "WHEEL"]

vertices, triangles = [], []
for instance in bpy.context.evaluated_depsgraph_get().object_instances:
    if instance.object.type == "MESH" and instance.object.original not in rig:
        mesh, first = instance.object.data, len(vertices)
        vertices += [instance.matrix_world @ vertex.co for vertex in mesh.vertices]
        triangles += [[first + index for index in triangle.vertices] for triangle in mesh.loop_triangles]
level = BVHTree.FromPolygons(vertices, triangles)


def depth(caster):
    """Below 0 it is the gap under the tyre."""
    radius, width = caster.wheelcaster.radius, caster.wheelcaster.width
    hub, axle = caster.matrix_world.translation, caster.matrix_world.col[0].xyz.normalized()
    ahead = axle.cross(Vector((0, 0, 1))).normalized()
    down = axle.cross(ahead)
    depths = [-radius]
    for across, degrees in product((-0.5, 0, 0.5), range(-60, 61, 2)):
        way = down * cos(radians(degrees)) + ahead * sin(radians(degrees))
        _, normal, _, distance = level.ray_cast(hub + axle * across * width, way, 2 * radius)
        if normal:
            depths.append((radius - distance) * abs(way.dot(normal)))
    return max(depths)


start, body = bpy.data.objects["Sedan"], bpy.data.objects["Sedan Body"]
rows = []
for frame in range(scene.frame_start, scene.frame_end + 1):
    scene.frame_set(frame)
    driven = (body.matrix_world.translation - start.location).length
    rows += [(driven, depth(caster)) for caster in casters]
print("depths:", json.dumps(rows))
