"""A mirrored part is not turned inside out by an export."""

import bmesh
import bpy
from pytest import approx

from support.rigs import add_floor, add_vehicle


def test_a_mirrored_part_of_a_skeleton_keeps_its_faces_outward(scene, tmp_path):
    scene.frame_end = 2
    add_floor()
    rig = add_vehicle()
    bpy.ops.mesh.primitive_cube_add(size=0.5, location=(0, 0, 3))
    part = bpy.context.object
    part.parent, part.scale.x, part.wheelcaster.collide = rig.body, -1, False
    bpy.context.view_layer.objects.active = rig.start
    bpy.ops.wheelcaster.bake()
    bpy.ops.wheelcaster.export_rig(filepath=str(path := tmp_path / "car.glb"), skeleton=True)

    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.import_scene.gltf(filepath=str(path))
    skin, mesh = bpy.data.objects["Mesh"], bmesh.new()
    mesh.from_mesh(skin.data)
    mesh.transform(skin.matrix_world)
    bmesh.ops.delete(mesh, geom=[vertex for vertex in mesh.verts if vertex.co.z < 2.5])
    assert mesh.calc_volume(signed=True) == approx(0.5**3, rel=1e-3)
