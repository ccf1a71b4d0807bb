"""The rig's outline as an animated, passive member of Blender's rigid-body world."""

import bmesh
import bpy
from bpy.types import Object

from ...blender.rigid_bodies import enrol
from ...notes import Kind, Note
from .objects import emptied_mesh, new_object
from .shot import Shot


def make(shot: Shot) -> Object:
    obj = new_object(shot.rig, "Collider", bpy.data.meshes.new("Collider"), shot.rig.body)
    obj.display_type, obj.hide_render = "WIRE", True
    enrol(obj, shot.scene)
    body = obj.rigid_body
    body.type, body.kinematic, body.collision_shape = "PASSIVE", True, "CONVEX_HULL"
    body.use_margin, body.collision_margin = True, 0  # The default of 4 cm would swamp a toy.
    return obj


def update(obj: Object, shot: Shot) -> list[Note]:
    hull = bmesh.new()
    for point in shot.in_body(shot.outline()):
        hull.verts.new(point)
    bmesh.ops.convex_hull(hull, input=hull.verts)
    bmesh.ops.delete(hull, geom=[vertex for vertex in hull.verts if not vertex.link_faces])
    hull.to_mesh(emptied_mesh(obj))
    hull.free()

    enrol(obj, shot.scene)
    if shot.scene.rigidbody_world.point_cache.is_baked:
        return [
            Note(
                "The rigid-body cache is baked. "
                f'Delete that bake for props to meet "{shot.rig.start.name}" anew.',
                Kind.SETUP,
                shot.rig.start,
            )
        ]
    return []
